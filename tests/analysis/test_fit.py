"""`ptree.fit`, on tables whose true rule is known. `benchmarks/accuracy.py` compares it with J48 and rpart."""

import re
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from attrs import evolve

import ptree


def table(size=400, seed=0):
    """`y` is `a > 0.5 and b == "p"`, with 8% of the labels flipped; `price` has the same two steps."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.random(size), "b": random.choice(list("pqr"), size), "c": random.random(size)})
    rule = (frame.a > 0.5) & (frame.b == "p")
    return frame.assign(y=rule ^ (random.random(size) < 0.08), price=10 * rule + random.normal(size=size))


def data_of(frame, target="y", weights=None):
    return ptree.dataset(frame.drop(columns=["y", "price"]), frame[target], weights, regression=target == "price")


def used(tree):
    return {name for name, share in ptree.importances(tree).items() if share}


def asked(tree):
    return [node.test for node in ptree.subtrees(tree) if node.children]


@pytest.mark.parametrize("target", ["y", "price"])
def test_it_finds_the_rule_and_not_the_noise(target):
    tree = ptree.fit(data_of(table(), target))
    assert (len(ptree.leaves(tree)), used(tree)) == (3, {"a", "b"})


@pytest.mark.parametrize(("size", "target"), [(60, "y"), (200, "y"), (200, "price")])
def test_row_order_weightless_rows_and_the_scale_of_weights_change_nothing(size, target):
    frame, weights = table(size, seed=3), np.random.default_rng(0).uniform(0.5, 2, size)
    frame.loc[::7, "a"] = None
    data = data_of(frame, target, weights)
    tree = ptree.fit(data)
    assert tree.children
    assert ptree.to_json(ptree.fit(data.take(np.random.default_rng(1).permutation(size)))) == ptree.to_json(tree)
    assert ptree.fit(data_of(pd.concat([frame, table(50)]), target, [*weights, *[0] * 50])) == tree
    for scale in 1e-9, 1e12:
        scaled = ptree.fit(evolve(data, weights=weights * scale))
        assert (asked(scaled), scaled.weight) == (asked(tree), pytest.approx(tree.weight * scale))


@pytest.mark.parametrize("target", ["y", "price"])
@pytest.mark.parametrize("size", [25, 300])
def test_ids_and_free_text_are_left_out(size, target):
    plain = table(size).sort_values(target)
    notes = [f"note {i // 2 if i < 4 else i}" for i in range(size)]
    frame = plain.assign(CustomerID=range(size), name=[f"n{i}" for i in range(size)], note=notes)
    data = data_of(frame, target)
    tree = ptree.from_json(ptree.to_json(ptree.fit(data)))
    assert tree.schema.left_out == ("CustomerID", "name", "note")
    assert asked(tree) == asked(ptree.fit(data_of(plain, target)))

    answers = ptree.predict(tree, frame)
    for rows in plain, data, data.rows, ptree.read_rows(StringIO(plain.to_csv(index=False)), tree):
        assert ptree.predict(tree, rows) == answers
    assert ptree.predict_one(tree, plain.iloc[0]) == ptree.predict_one(tree, data.rows[0]) == answers[0]
    assert ptree.evaluate(tree, data_of(plain, target)) == ptree.evaluate(tree, data)


def test_a_counter_under_another_name_is_a_feature():
    tree = ptree.fit(ptree.dataset([{"year": 1900 + i, "store_id": i % 4} for i in range(100)], [0] * 30 + [1] * 70))
    assert (tree.feature, tree.threshold, tree.schema.left_out) == ("year", 1929.5, ())


def test_hundreds_of_categories_are_used_only_if_they_matter():
    frame, town = table(2000), np.random.default_rng(1).integers(200, size=2000)
    frame["town"] = [f"t{each}" for each in town]
    noise = ptree.fit(data_of(frame, "price"))
    assert used(noise) == {"a", "b"}
    tree = ptree.fit(data_of(frame.assign(y=town % 3 == 0)))
    assert {*min(tree.values, key=len)} == {f"t{each}" for each in town if each % 3 == 0}


def test_half_of_the_cells_may_be_missing():
    frame = table(1500)
    frame[["a", "b", "c"]] = frame[["a", "b", "c"]].mask(np.random.default_rng(2).random((1500, 3)) < 0.5)
    tree = ptree.fit(data_of(frame))
    assert (tree.values, tree.children[0].threshold) == ((("p",), ("q", "r")), pytest.approx(0.5, abs=0.01))
    assert len(ptree.leaves(tree)) < 20


def test_a_rare_class():
    frame, lots = table(2000), np.random.default_rng(1).random(2000)
    data = data_of(frame.assign(y=lots < np.where(frame.c > 0.88, 0.35, 0.01)))
    tree = ptree.fit(data)
    assert (tree.feature, tree.threshold) == ("c", pytest.approx(0.88, abs=0.01))
    assert (tree.weight, {leaf.label for leaf in ptree.leaves(tree)}) == (2000, {False})
    for eager in ptree.fit(data, class_weight="balanced"), ptree.fit(data, costs={(True, False): 10}):
        assert ptree.evaluate(eager, data).recall[True] > 0.7
    assert not ptree.fit(data_of(frame.assign(y=lots < 0.05))).children


@pytest.mark.parametrize("regression", [False, True])
def test_eight_rows_are_enough_for_a_clear_rule(regression):
    assert ptree.fit(ptree.dataset([[x] for x in range(8)], [1] * 4 + [9] * 4, regression=regression)).threshold == 3.5


def test_noise_seldom_gets_a_split():
    sizes = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        sizes.append(len(ptree.leaves(ptree.fit(ptree.dataset(random.random((150, 3)), random.integers(2, size=150))))))
    assert sizes.count(1) >= 10


@pytest.mark.parametrize("tick", ["x", 1.0])
def test_a_column_that_is_ticked_or_blank(tick):
    frame = table()
    data = data_of(frame.assign(smoker=[tick if ill else None for ill in frame.y]))
    tree = ptree.fit(data)
    ill = frame.y.sum()
    assert ptree.to_text(tree) == f"smoker is known: true ({ill})\nsmoker is missing: false ({400 - ill})"


@pytest.mark.parametrize("yes", [["Lima", "Oslo"], ["Lima", "Oslo", "Rome"]])
def test_a_category_with_a_long_tail(yes):
    random = np.random.default_rng(0)
    big = random.choice(["Lima", "Oslo", "Rome", "Suva"], 800)
    city = np.where(random.random(800) < 0.73, big, [f"town{i}" for i in range(800)])
    data = ptree.dataset(pd.DataFrame({"city": city, "z": random.random(800)}), np.isin(city, yes))
    assert ptree.cross_validate(data, ptree.fit, folds=2, seed=0).accuracy == 1
    assert "town" not in ptree.to_text(ptree.fit(data))


@pytest.mark.parametrize(("size", "rare", "flipped"), [(1000, 10, 0.15), (20_000, 15, 0), (20_000, 15, 0.15)])
def test_a_rare_class_that_one_threshold_separates(size, rare, flipped):
    x, z, lots = np.random.default_rng(0).random((3, size))
    labels = np.where(z >= np.sort(z)[-rare], "rare", np.where((x > 0.5) ^ (lots < flipped), "a", "b"))
    data = ptree.dataset(np.column_stack([x, z]), labels)
    assert ptree.evaluate(ptree.fit(data), data).recall["rare"] == 1


def test_no_leaf_of_a_large_table_is_two_rows():
    frame = table(2000)
    frame.loc[frame.c.nlargest(2).index, "price"] = 100
    assert min(leaf.weight for leaf in ptree.leaves(ptree.fit(data_of(frame, "price")))) >= 5


def test_the_limits():
    x = np.random.default_rng(0).random((300, 2))
    data = ptree.dataset(x, x.sum(axis=1), regression=True)
    assert len(ptree.leaves(ptree.fit(data))) > 20
    assert len(ptree.leaves(ptree.fit(data, max_leaves=5))) == 5
    assert ptree.depth(ptree.fit(data, max_depth=2)) == 2
    assert 40 <= min(leaf.weight for leaf in ptree.leaves(ptree.fit(data, min_branch_rows=40))) < 80
    for name, value in ("max_leaves", 0), ("max_depth", 1.5), ("min_branch_rows", 0.1), ("min_branch_rows", "5"):
        with pytest.raises(ptree.PtreeError, match=name):
            ptree.fit(data, **{name: value})


@pytest.mark.parametrize("class_weight", ["balanced", {"bad": 15}])
def test_class_weights_move_the_labels_and_keep_the_true_counts(class_weight):
    x, lots = np.random.default_rng(0).random((2, 2000))
    bad = lots < np.where(x > 0.6, 0.12, 0.02)
    data = ptree.dataset(x[:, None], np.where(bad, "bad", "good"))
    tree, weighted = ptree.fit(data, class_weight=class_weight), ptree.fit(ptree.reweigh(data, class_weight))
    assert (asked(tree), ptree.predict(tree, data)) == (asked(weighted), ptree.predict(weighted, data))

    reached = ptree.leaf_indices(tree, data)
    for position, leaf in enumerate(ptree.leaves(tree)):
        assert leaf.counts == (bad[reached == position].sum(), (~bad)[reached == position].sum())
    assert ptree.predict_one(tree, [0.9]) == "bad"
    assert ptree.predict_proba_one(tree, [0.9])[0] == pytest.approx(0.12, abs=0.03)
    assert "weight " not in ptree.to_text(tree) + ptree.to_svg(tree)
    assert f">{ptree.predict_proba_one(tree, [0.9])[0]:.1%} bad<" in ptree.to_svg(tree)
    assert "weight" in ptree.to_text(weighted)
    assert ptree.predict(ptree.from_json(ptree.to_json(tree)), data) == ptree.predict(tree, data)


def test_class_weights_multiply_the_costs():
    tree = ptree.fit(data_of(table(100)), class_weight={True: 3}, costs={(True, False): 2, (False, True): 5})
    assert tree.schema.costs == ((0, 5), (6, 0))


def test_or_missing_is_shown_only_for_features_that_had_missing_values():
    frame = table()
    frame.loc[::5, "a"] = None
    tree = ptree.from_json(ptree.to_json(ptree.fit(data_of(frame))))
    assert [node.missing is not None for node in ptree.subtrees(tree) if node.children if node.feature == "b"] == [True]
    lines = [line for line in ptree.to_text(tree).splitlines() if "missing" in line]
    assert lines
    assert not any("b " in line for line in lines)
    assert ptree.to_dot(tree).count("missing") == len(lines)
    assert {each.split()[0] for each in re.findall(r"\((.*?) or missing", str(ptree.rules(tree)))} == {"a"}
    assert "or missing" not in str(ptree.why(tree, [0.1, "q", 0.5]))
    assert "or missing" in str(ptree.why(tree, [0.1, None, 0.5]))


@pytest.mark.parametrize("size", [1, 2, 60])
@pytest.mark.parametrize("regression", [False, True])
def test_one_answer_is_one_leaf(size, regression):
    tree = ptree.fit(ptree.dataset([[x] for x in range(size)], [7] * size, regression=regression))
    assert (tree.label, tree.weight) == (7, size)


@pytest.mark.parametrize(
    "job",
    [
        ptree.fit,
        lambda data, **more: ptree.choose_alpha(data, seed=0, **more),
        lambda data, **more: ptree.cross_validate(data, seed=0, **more),
        lambda data, **more: ptree.cross_validate(data, ptree.fit, folds=3, seed=0, **more),
    ],
)
def test_progress_rises_to_one(job):
    shares = []
    job(data_of(table(100)), progress=shares.append)
    assert len(shares) > 2
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)
