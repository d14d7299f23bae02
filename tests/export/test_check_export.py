"""`check_export` passes right copies, and names the cause and the node of each planted fault."""

from io import StringIO
from math import inf, nextafter

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from hypothesis import given
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import ptree
from ptree import PtreeError
from ptree.testing import check_export, strategies
from ptree.testing.exports import causes
from tests.export.shapes import NUMBERS, booster, full, leaf, split
from tests.peers.loading.models import frame, lgbm, table, xgb
from tests.peers.loading.test_xgboost import keeps_categories

X, Y = table("number", missing=0)
TREE = ptree.build(
    ptree.dataset(X, Y, regression=True), evolve(ptree.REGRESSION, max_depth=4, missing_policy="majority")
)
BOOSTER = ptree.peers.load(lgbm("number", n_estimators=8).fit(*table("number")))


def mismatches(model, predict, rows=X, **keywords):
    with pytest.raises(AssertionError) as failure:
        check_export(model, predict, rows, **keywords)
    return failure.value.args[0].mismatches


def answers(model):
    return lambda rows: ptree.predict(model, rows)


def planted(model, path, change):
    """The model with one node changed, in its only tree or in tree 5."""
    if isinstance(model, ptree.Ensemble):
        return evolve(model, trees=(*model.trees[:5], planted(model.trees[5], path, change), *model.trees[6:]))
    if not path:
        return change(model)
    children = [planted(c, path[1:], change) if i == path[0] else c for i, c in enumerate(model.children)]
    return evolve(model, children=tuple(children))


@given(strategies.trees(strategies.datasets() | strategies.datasets(regression=True)))
def test_a_tree_agrees_with_its_own_export(tree):
    module = {}
    exec(ptree.to_python(tree), module)
    report = check_export(tree, lambda rows: list(map(module["predict"], rows)), [dict.fromkeys(tree.schema.names)])
    assert report.splits == sum(bool(node.children) for node in ptree.subtrees(tree))


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (RandomForestClassifier(6, max_depth=4, random_state=0), table("three classes")),
        (GradientBoostingRegressor(n_estimators=5), table("number", missing=0)),
        (xgb("two classes", n_estimators=30), table("two classes")),
        pytest.param(xgb("three classes", enable_categorical=True), frame("three classes"), marks=keeps_categories),
        (lgbm("number"), frame("number")),
        (lgbm("two classes"), (pd.DataFrame(X, columns=["a b", "c", "d", "e"]), Y > 3)),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_librarys_model_agrees_with_itself(model, data):
    model.fit(*data)
    for predict in model.predict, getattr(model, "predict_proba", model.predict):
        assert check_export(model, predict, data[0]).covered


def test_columns_are_matched_as_the_library_matches_them():
    named = pd.DataFrame(X, columns=["a b", "c", "d", "e"])
    model = lgbm("number").fit(named, Y)
    check_export(model, lambda rows: model.predict(rows.drop(columns="id")), named.assign(id=1))
    unnamed = DecisionTreeRegressor(max_depth=2).fit(X, Y)
    check_export(unnamed, lambda rows: unnamed.predict(rows.to_numpy()), named)


def test_a_number_that_marks_a_missing_value_is_not_probed_as_a_number():
    tree = ptree.build(ptree.read_csv(StringIO("x,y\n1,a\n2,b\n3,b\n0,b\n"), missing=["0"]))
    check_export(tree, answers(tree), [[1.0], [0.0]])


def test_sums_in_float32_and_in_another_order_pass():
    model = evolve(BOOSTER, trees=BOOSTER.trees * 25, outputs=(0,) * 200, start=(1e4,))

    def in_float32(rows):
        terms = [np.float32(ptree.predict(tree, rows)) for tree in BOOSTER.trees[::-1]]
        return sum(terms * 25, np.float32(1e4))

    assert check_export(model, in_float32, X, limit=2000).is_cut_short


def test_a_nearly_tied_label_may_go_either_way_but_a_leafs_label_may_not():
    tied = evolve(leaf(0), counts=(1.0, 1.0))
    check_export(ptree.Ensemble((tied, tied), tied.schema), lambda rows: ["b"] * len(rows), [[1.0, 1.0]])
    assert mismatches(tied, lambda rows: ["b"] * len(rows), [[1.0, 1.0]])


@pytest.mark.parametrize(
    "form",
    [
        lambda p: p[:, 1],
        lambda p: p.astype(np.float32).tolist(),
        lambda p: pd.DataFrame({"b": p[:, 1], "a": p[:, 0]}),
        lambda p: [{"b": b, "a": a} for a, b in p],
        lambda p: pd.Series(np.where(p[:, 1] > 0.5, "b", "a")),
        lambda p: np.where(p[:, 1:] > 0.5, "b", "a"),
    ],
)
def test_each_form_of_answer(form):
    tree = full(2, missing=0)
    check_export(tree, lambda rows: form(ptree.predict_proba(tree, rows)), [[1.0, 1.0]])
    assert mismatches(tree, lambda rows: form(ptree.predict_proba(tree, rows)[:, ::-1]), [[1.0, 1.0]])


FAULTS = {
    causes.STRICT: lambda node: evolve(node, threshold=nextafter(node.threshold, -inf)),
    causes.USES_FLOAT32: lambda node: evolve(node, threshold=node.threshold * (1 + 3e-8)),
    causes.THRESHOLD: lambda node: evolve(node, threshold=node.threshold + 2e-5 * abs(node.threshold)),
    "the side for missing values": lambda node: evolve(node, missing=1 - node.missing),
}


@pytest.mark.parametrize("cause", FAULTS, ids=["strict", "float32", "threshold", "missing"])
@pytest.mark.parametrize("model", [TREE, BOOSTER], ids=["tree", "booster"])
def test_a_planted_fault_gets_its_cause_and_its_node(model, cause):
    first = mismatches(model, answers(planted(model, (0,), FAULTS[cause])))[0]
    assert first.cause.startswith(cause)
    assert first.place.startswith("tree 5, " * (model is BOOSTER) + "the node at path (0,), which tests")


@pytest.mark.parametrize("model", [TREE, BOOSTER], ids=["tree", "booster"])
def test_a_wrong_leaf(model):
    path = next(path for path, node in ptree.walk(getattr(model, "trees", [model] * 6)[5]) if not node.children)
    (found,) = mismatches(model, answers(planted(model, path, lambda node: evolve(node, label=node.label + 0.01))))
    assert (found.kind, found.cause) == ("ordinary row", causes.LEAF)
    assert found.place.endswith(f"the leaf at path {path}")


@pytest.mark.parametrize("model", [TREE, BOOSTER], ids=["tree", "booster"])
def test_a_leaf_that_is_wrong_by_less_than_float32s_rounding(model):
    path = next(path for path, node in ptree.walk(getattr(model, "trees", [model] * 6)[5]) if not node.children)
    (found,) = mismatches(model, answers(planted(model, path, lambda node: evolve(node, label=node.label + 1e-8))))
    assert (found.cause, found.place.endswith(f"the leaf at path {path}")) == (causes.LEAF, True)


def test_a_wrong_leaf_that_only_a_special_value_reaches():
    leaves = [evolve(leaf(0, NUMBERS), label=label) for label in (1.0, 2.0, 3.0)]
    tree = split("x", -5e-324, (leaves[0], split("x", 0.0, tuple(leaves[1:]), 1)), 0)
    (found,) = mismatches(tree, answers(planted(tree, (1, 0), lambda node: evolve(node, label=2.5))), [[1.0, 1.0]])
    assert (found.cause, found.place) == (causes.LEAF, "the leaf at path (1, 0)")


ROUNDINGS = {
    "float32": np.float32,
    "float32 as text": lambda numbers: np.float32(numbers).astype(str).astype(float),
    **{f"{n} digits": np.vectorize(lambda x, n=n: float(f"{x:.{n}g}")) for n in (7, 9, 12, 14, 15)},
}


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_rounded_answers_pass_even_if_most_need_no_rounding(rounding):
    few = [evolve(leaf(0, NUMBERS), label=label) for label in (1 / 3, 0.1, 0.5)]
    mostly_short = split("x", -9.0, (few[0], split("x", 1.0, tuple(few[1:]), 0)), 1)
    for model, rows in (TREE, X), (BOOSTER, X), (mostly_short, [[0.5, 1.0], [2.0, 1.0]] * 9):
        check_export(model, lambda rows, model=model: ROUNDINGS[rounding](ptree.predict(model, rows)), rows)


def test_leaves_in_float32_pass_though_the_mean_is_in_float64():
    def forest(rare):
        one, zero, other = (evolve(leaf(0, NUMBERS), label=label) for label in (1.0, 0.0, rare))
        return ptree.Ensemble((split("x", -9.0, (other, one), 1), zero, zero), one.schema)

    check_export(forest(1 / 7), answers(forest(float(np.float32(1 / 7)))), [[1.0, 1.0]] * 20)


def test_the_report_says_how_much_rounding_it_allowed():
    assert "rounding" not in str(check_export(TREE, answers(TREE), X, dtype="float64"))
    report = check_export(TREE, lambda rows: np.float32(ptree.predict(TREE, rows)), X)
    assert 0 < report.rounding < 1e-6
    assert str(report).endswith("within float32's rounding.")


def test_a_cast_to_float32_is_not_taken_for_less_than_where_a_threshold_is_a_short_decimal():
    tree = split("x", 23.87, (leaf(0), leaf(1)), 0)
    found = mismatches(tree, lambda rows: ptree.predict(tree, np.float32(rows)), [[1.0, 1.0]])
    assert {each.cause for each in found} == {causes.USES_FLOAT32}


def test_a_fault_in_several_trees_is_placed_at_a_threshold_that_the_input_touches():
    def model(cut):
        leaves = tuple(evolve(leaf(0, NUMBERS), label=label) for label in (1.0, 2.0))
        trees = tuple(split("x", threshold, leaves, 0) for threshold in (37.0, cut, cut))
        return ptree.Ensemble(trees, leaves[0].schema)

    found = mismatches(model(0.0), answers(model(-5e-324)), [[1.0, 1.0]])
    assert (found[0].cause, found[0].place) == (causes.STRICT, "tree 1, the root, which tests x <= 0")


def test_a_wrong_starting_value_is_not_blamed_on_a_node():
    (found,) = mismatches(BOOSTER, answers(evolve(BOOSTER, start=(0.5,))))
    assert (found.cause, found.place) == (causes.ELSEWHERE, "")


def test_leaves_that_float32_cannot_tell_apart():
    tree = split("x", 1.0, (evolve(leaf(0, NUMBERS), label=1.7e9), evolve(leaf(0, NUMBERS), label=1.7e9 + 1)), 0)
    assert mismatches(tree, answers(evolve(tree, missing=1)), [[0.0, 0.0]])[0].kind == "missing value"
    check_export(tree, lambda rows: np.float32(ptree.predict(tree, rows)), [[0.0, 0.0]])


def test_a_copy_that_works_in_float32_passes_only_for_float32_inputs():
    def copy(rows):
        return ptree.predict(TREE, rows.astype(np.float32))

    assert {each.cause for each in mismatches(TREE, copy)} == {causes.USES_FLOAT32}
    check_export(TREE, copy, X, "float32")


def test_less_than_in_a_model_that_rounds_to_float32():
    model = DecisionTreeRegressor().fit([[1], [2]], [0, 1])
    found = mismatches(model, lambda rows: 1.0 * ~(rows[:, 0].astype(np.float32) < 1.5), np.array([[1.0]]))
    assert [(each.kind, each.cause) for each in found] == [
        ("short decimal", causes.STRICT),
        ("last bit", causes.STRICT),
    ]
    assert (found[0].row, found[0].expected, found[0].found) == ({"x0": 1.5}, 0, 1)


def test_rows_that_are_special_in_the_same_way_are_not_called_ordinary():
    rows, y = table("three classes")
    forest = RandomForestClassifier(3, random_state=0).fit(rows, y)
    (found,) = mismatches(forest, lambda rows: forest.predict(np.nan_to_num(rows)), rows)
    assert found.kind == "missing value"
    model = xgb("two classes").fit(rows, y > 0)
    found = mismatches(model, lambda rows: model.predict_proba(np.nextafter(np.float32(rows), np.float32(-inf))), rows)
    assert {each.cause for each in found} == {causes.STRICT}


def test_a_fault_that_only_the_callers_rows_show():
    tree = full(1, missing=0)
    (found,) = mismatches(
        tree,
        lambda rows: ["ab"[0.5 < x < 900] for x, _ in rows],
        [[1.0, 1.0]] * 2 + [[2.0, 1.0], [3.0, 1.0], [999.0, 1.0]],
    )
    assert (found.kind, found.row) == ("ordinary row", {"x": 999.0, "y": 1.0})


def test_missing_values_that_are_read_as_zero():
    (found,) = mismatches(BOOSTER, lambda rows: ptree.predict(BOOSTER, np.nan_to_num(rows)), table("number")[0])
    assert found.cause.endswith("reads them as 0")


def test_zero_that_is_read_as_missing():
    found = mismatches(BOOSTER, lambda rows: ptree.predict(BOOSTER, np.where(rows == 0, np.nan, rows)))
    assert [(each.kind, each.cause) for each in found] == [("zero", causes.ZERO)]


def test_unseen_and_misplaced_categories():
    rows = [["p"], ["q"], ["q"], ["r"]]
    tree = ptree.build(ptree.dataset(rows, list("abbc")))
    (found,) = mismatches(
        tree, lambda rows: ptree.predict(tree, [["p" if x == "unseen" else x] for (x,) in rows]), rows
    )
    assert (found.kind, found.cause, found.row) == ("unseen category", causes.UNSEEN, {"x0": "unseen"})
    (found,) = mismatches(tree, lambda rows: ptree.predict(tree, [["q" if x == "r" else x] for (x,) in rows]), rows)
    assert (found.kind, found.cause, found.row) == ("category", causes.BRANCH, {"x0": "r"})


def test_a_copy_that_returns_null_for_missing_values():
    (found,) = mismatches(full(1), lambda rows: [None if x != x else "ab"[x > 0.5] for x, _ in rows], [[1.0, 1.0]])
    assert (found.kind, found.cause) == ("missing value", causes.NO_ANSWER)


def test_a_copy_that_raises_for_missing_values():
    with pytest.raises(AssertionError, match=r"Missing values: the copy raises TypeError.*'x': None"):
        check_export(full(1), lambda rows: ["ab"[x > 0.5] for x, _ in rows], [[1.0, None]])
    with pytest.raises(ZeroDivisionError):
        check_export(full(1), lambda rows: 1 / 0, [[1.0, None]])


def test_the_report_says_what_was_left_out():
    model = booster([full(3, NUMBERS, 0)] * 2, "logistic", ("a", "b"))
    text = str(check_export(model, answers(model), [[1.0, 1.0]], limit=30))
    assert "cover 2 of 14 splits.\nThe other splits were not checked" in text
    assert "return probabilities" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TREE, "query.sql", X), "predict must be a function"),
        ((TREE, lambda rows: [1.0], X), "must return a number for each of"),
        ((TREE, lambda rows: ["a"] * len(rows), X), "must return numbers"),
        ((TREE, answers(TREE), X, "float16"), "dtype must be"),
        ((TREE, answers(TREE), X[:, :2]), "2 cells"),
        (("model.json", answers(TREE), X), "not a file"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(PtreeError, match=message):
        check_export(*arguments)
