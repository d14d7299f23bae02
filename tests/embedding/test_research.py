"""The examples in examples/research, against results that do not come from them."""

import re
import runpy
from math import dist, sqrt
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from scipy.stats import chi2_contingency
from sklearn.ensemble import BaggingClassifier, GradientBoostingRegressor

import ptree
from examples.research import boosting, causal
from examples.research.bagging import bootstrap, out_of_bag
from examples.research.chi_square import chi_square, p_value
from examples.research.edit import ask_instead
from examples.research.forest import grow_forest, predict, random_features
from examples.research.hellinger import HELLINGER, hellinger
from examples.research.minimum_error import prune_minimum_error
from examples.research.tsallis import tsallis
from tests.embedding.penguins import PATH
from tests.support import chain

PENGUINS = ptree.read_csv(PATH, "species")
WEATHER = ptree.textbook.load("weather")


@pytest.mark.parametrize(("q", "criterion"), [(2, "gini"), (1.001, "gain")])
def test_tsallis_meets_gini_and_entropy(q, criterion):
    ours, known = (evolve(ptree.CART, criterion=each, max_depth=3) for each in (tsallis(q), criterion))
    assert ptree.build(PENGUINS, ours) == ptree.build(PENGUINS, known)


@pytest.mark.parametrize(
    ("left", "right", "size"),
    [
        ("aaaa", "bbbb", 3),  # as a leaf 8 x 5/10, as a split 2 x 4 x 1/6
        ("aaab", "aaab", 1),  # as a leaf 8 x 3/10, as a split 2 x 4 x 2/6
    ],
)
def test_minimum_error_pruning_by_hand(left, right, size):
    tree = ptree.build(ptree.dataset([[0]] * 4 + [[1]] * 4, list(left + right)))
    pruned = prune_minimum_error(tree)
    assert (ptree.size(tree), ptree.size(pruned), pruned.counts) == (3, size, tree.counts)


def test_a_fold_takes_any_depth():
    assert prune_minimum_error(chain(3000)).weight == 3001


def test_an_edited_tree_is_counted_afresh():
    data = ptree.textbook.load("weather-numeric")
    tree = ptree.build(data)
    edited = ask_instead(tree, [2], "temperature", 77, data)
    # The sunny days: 69 yes, 72 no, 75 yes | 80 no, 85 no.
    assert [(each.label, each.counts) for each in edited.children[2].children] == [("yes", (1, 2)), ("no", (2, 0))]
    assert edited.children[:2] == tree.children[:2]


@pytest.mark.parametrize("table", [[[2, 3], [4, 0], [3, 2]], [[0.5, 3, 0], [0, 0, 0], [7, 1.5, 0]], [[4, 0], [9, 0]]])
def test_the_p_value_is_scipys(table):
    filled = [row[:2] for row in table if any(row)]
    expected = chi2_contingency(filled, correction=False).pvalue if filled[0][1] else 1
    assert p_value(np.array(table, float)) == pytest.approx(expected)


@pytest.mark.parametrize(("level", "root"), [(0.09, None), (0.1, "humidity"), (0.17, "outlook")])
def test_only_significant_features_compete(level, root):
    # Outlook gains most, but has 3.547 on two degrees of freedom (p = 0.170); humidity has 2.8 on one (p = 0.094).
    tree = ptree.build(WEATHER, chi_square(ptree.learner(ptree.ID3), level))
    assert getattr(tree, "feature", None) == root


def test_hellinger_by_hand():
    # Of 5 no and 9 yes, 0 and 4 are overcast; 4 and 3 are humid.
    root = ptree.Node(WEATHER)
    overcast = ptree.measure(root, ptree.DiscreteTest("outlook", (("overcast",), None)))
    humid = ptree.measure(root, ptree.DiscreteTest("humidity", (("high",), None)))
    assert hellinger(root, overcast) == pytest.approx([dist([0, 1], [sqrt(4 / 9), sqrt(5 / 9)])])
    assert hellinger(root, humid) == pytest.approx([dist([sqrt(4 / 5), sqrt(1 / 5)], [sqrt(3 / 9), sqrt(6 / 9)])])


def test_the_balance_of_classes_sways_gini_but_not_hellinger():
    data = ptree.textbook.load("watermelon-3.0")

    def tests(data, learner):
        return [node.test for node in ptree.subtrees(ptree.build(data, learner)) if node.children]

    assert tests(data, HELLINGER) == tests(ptree.reweigh(data, {"是": 64}), HELLINGER)
    assert tests(data, ptree.CART) != tests(ptree.reweigh(data, {"是": 64}), ptree.CART)


def test_each_node_draws_its_own_features():
    X = np.random.default_rng(0).normal(size=(80, 6))
    data, cart = ptree.dataset(X, np.arange(80) % 2), ptree.learner(ptree.CART)
    learner = random_features(cart, 2, seed=5)
    steps = ptree.explain(ptree.build(data, learner), data, learner).steps
    drawn = {step.path: frozenset(each.test.feature for each in step.candidates) for step in steps if step.candidates}
    assert set(map(len, drawn.values())) == {2}
    assert len(set(drawn.values())) > 8  # of 15 pairs
    assert ptree.build(data, random_features(cart, 6, seed=5)) == ptree.build(data, cart)


def test_the_forest_is_the_same_in_parallel_and_predicts_well():
    pairs = np.arange(344) // 2 % 2 == 0  # single rows alternate between the sexes
    training, held_out = PENGUINS.take(pairs), PENGUINS.take(~pairs)
    forest = grow_forest(training, count=3, seeds=range(5), jobs=2)
    assert forest == grow_forest(training, count=3, seeds=range(5), jobs=1)
    assert len(set(forest)) == 5
    assert np.mean(np.array(predict(forest, held_out)) == held_out.labels) > 0.9


def test_bagging_on_the_samples_of_scikit_learn_gives_its_out_of_bag_score():
    random = np.random.default_rng(3)
    X = random.normal(size=(120, 1)).astype(np.float32)  # one feature and no limit, so that no tie changes an answer
    y = X[:, 0] + random.normal(size=120) > 0
    peer = BaggingClassifier(n_estimators=25, oob_score=True, random_state=0).fit(X, y)
    data, drawn = ptree.dataset(X, y), np.array([np.bincount(rows, minlength=120) for rows in peer.estimators_samples_])
    assert out_of_bag(ptree.build_many(data, drawn, ptree.CART), data, drawn) == pytest.approx(peer.oob_score_)
    assert bootstrap(120, samples=3, seed=0).sum(axis=1).tolist() == [120] * 3


def test_boosting_predicts_as_scikit_learn_does():
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(400, 3)).astype(np.float32), random.integers(1, 4, 400)
    y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + random.normal(size=400) / 10
    data = ptree.dataset(X, y, weights, regression=True)
    peer = GradientBoostingRegressor(n_estimators=20, max_depth=3, learning_rate=0.1).fit(X, y, weights)
    trees = boosting.boost(data, rounds=20)
    assert boosting.predict(trees, data) == pytest.approx(peer.predict(X), abs=1e-9)
    left = ptree.dataset(X, y - [*peer.staged_predict(X)][-2], weights, regression=True)
    assert ptree.audit(trees[-1], left, boosting.SMALL).ok
    assert not ptree.audit(trees[-1], data, boosting.SMALL).ok


def test_the_causal_tree_takes_its_effects_from_the_other_half():
    random = np.random.default_rng(1)
    X, treated = random.normal(size=(600, 2)), random.random(600) < 0.5
    outcome = 3 * treated * (X[:, 0] > 0) + random.normal(size=600)
    tree = causal.honest_tree(causal.trial(X, treated, outcome), depth=1)
    assert (tree.feature, tree.threshold) == ("x0", pytest.approx(0, abs=0.2))
    for leaf, side in zip(tree.children, (X[:, 0] <= tree.threshold, X[:, 0] > tree.threshold), strict=True):
        rows = side & (np.arange(600) % 2 == 1)
        assert leaf.weight == rows.sum()
        assert leaf.label == pytest.approx(outcome[rows & treated].mean() - outcome[rows & ~treated].mean())


def test_recount_uses_a_learners_own_leaf_for_classes_too():
    cart = ptree.learner(ptree.CART)
    always_no = evolve(cart, leaf=lambda node: evolve(cart.leaf(node), label="no"))
    tree = ptree.build(WEATHER, cart)
    assert ptree.recount(tree, WEATHER, ptree.CART) == tree
    assert ptree.recount(tree, WEATHER, always_no) == ptree.build(WEATHER, always_no) != tree


LEARNERS = {
    "chi-square": chi_square(ptree.learner(ptree.CART), 0.05),
    "hellinger": HELLINGER,
    "random features": random_features(ptree.learner(ptree.CART), 2, seed=0),
}


@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
def test_explain_audit_and_cross_validate_take_a_learner(learner):
    data = ptree.textbook.load("watermelon-2.0a")
    tree = ptree.build(data, learner)
    assert tree.children
    assert ptree.audit(tree, data, learner, canonical=True).ok
    assert not ptree.audit(ptree.build(data, ptree.CART), data, learner).ok

    steps = ptree.explain(tree, data, learner).steps
    taken = [each.test for step in steps for each in step.candidates if each.taken and each.may_win]
    assert taken == [node.test for node in ptree.subtrees(tree) if node.children]

    folds = np.arange(17) % 3
    by_hand = [ptree.evaluate(ptree.build(data.take(folds != k), learner), data.take(folds == k)) for k in range(3)]
    assert list(ptree.cross_validate(data, learner, folds=folds).folds) == by_hand


PRINTED = {
    "bagging": "50 trees, out of bag: ",
    "boosting": "100 rounds: mean squared error 0.0",
    "causal": "chose depth 1;",
    "chi_square": "level 0.01: size 1,",
    "edit": "temperature <= 77: yes (3, 1 wrong)",
    "forest": "15 trees: ",
    "hellinger": "Split on outlook = overcast",
    "minimum_error": "x0 <= 11.5: a (12, 1 wrong)",
    "tsallis": "q = 2: 45 nodes",
}


@pytest.mark.parametrize("file", sorted(Path(boosting.__file__).parent.glob("*.py")), ids=lambda file: file.stem)
def test_each_example_runs_on_public_names(file, capsys):
    runpy.run_path(str(file), run_name="__main__")
    assert PRINTED[file.stem] in capsys.readouterr().out
    assert set(re.findall(r"\bptree\.(\w+)", file.read_text(encoding="utf-8"))) <= {*ptree.__all__, "textbook"}
