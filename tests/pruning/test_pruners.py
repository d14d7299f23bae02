"""What the pruners refuse, and how they do on deep, large and odd trees."""

import pickle

import attrs
import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import ptree
from ptree.engine import pruning
from tests.pruning.cases import case, table
from tests.support import chain

DATA = ptree.dataset([[1], [2], [3], [4]], list("aabb"))
TREE = ptree.build(DATA)
PRUNERS = {
    "pre": ptree.pre_prune,
    "reduced-error": ptree.prune_reduced_error,
    "error-based": ptree.prune_error_based,
    "cost-complexity": lambda tree, data: ptree.prune_cost_complexity(tree, 0.01),
    "path": lambda tree, data: ptree.cost_complexity_path(tree)[-1].tree,
}
each_pruner = pytest.mark.parametrize("prune", PRUNERS.values(), ids=PRUNERS)


def without_counts(tree):
    return ptree.fold(tree, lambda node, below: attrs.evolve(node, counts=(), **({"children": below} if below else {})))


@each_pruner
def test_a_tree_needs_counts(prune):
    with pytest.raises(ptree.PtreeError, match=r"no counts at a split on 'x0'.*ptree\.recount"):
        prune(without_counts(TREE), DATA)
    with pytest.raises(ptree.PtreeError, match="expected a tree"):
        prune(DATA, TREE)


@each_pruner
def test_a_leaf_stays(prune):
    data = ptree.dataset([[1], [1], [1]], list("aab"))
    assert prune(ptree.build(data), data) == ptree.build(data)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        *((lambda x=x: ptree.prune_cost_complexity(TREE, x), "alpha must be") for x in (-1, np.nan, "1", None, True)),
        *((lambda x=x: ptree.prune_error_based(TREE, DATA, x), "confidence must") for x in (0, 0.6, 25, np.nan, "a")),
        (lambda: ptree.prune_error_based(TREE, DATA, subtree_raising="no"), "True or False"),
        (lambda: ptree.cost_complexity_path(TREE, "gain"), "cost must be"),
        (lambda: ptree.cost_complexity_path(TREE, lambda shares: np.nan), "not a finite number"),
        (lambda: ptree.pre_prune(TREE, [[1]]), "expected a Dataset"),
        (lambda: ptree.prune_error_based(TREE, [[1]]), "expected a Dataset"),
        (lambda: ptree.prune_reduced_error(TREE, ptree.dataset([[1]], ["z"])), "no label matches"),
        (lambda: ptree.recount(TREE, ptree.dataset([[1], [2]], ["a", "z"])), "row 1 .* no class 'z'"),
        (lambda: ptree.prune_error_based(TREE, ptree.dataset(DATA.rows, DATA.labels, [0.25] * 4)), "numbers of cases"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ptree.PtreeError, match=message):
        call()


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 6, 7, 8, 9])
def test_recounting_on_the_training_data_gives_the_very_same_tree(seed):
    tree, data, _ = case(seed, rows=200)
    assert ptree.recount(without_counts(tree), data) == tree


def test_validation_rows_of_a_foreign_class_or_no_weight_change_nothing():
    plain = ptree.dataset([[1], [4]], ["a", "a"])
    padded = ptree.dataset([[1], [4], [4], [4]], ["a", "a", "z", "b"], [1, 1, 9, 0])
    assert ptree.prune_reduced_error(TREE, padded) == ptree.prune_reduced_error(TREE, plain) != TREE


@pytest.mark.parametrize("prune", [ptree.pre_prune, ptree.prune_reduced_error])
def test_weight_times_price_may_be_too_large_for_a_float(prune):
    tree = ptree.build(DATA, ptree.Options(costs={("a", "b"): 1e300, ("b", "a"): 2e300}))  # as a leaf it says b
    for labels, size in ("abzy", 3), ("bbzy", 1):
        assert ptree.size(prune(tree, ptree.dataset([[1], [4], [1], [4]], list(labels), [1e100] * 4))) == size


def test_rounding_in_a_long_sum_decides_nothing():
    # 300,000 x 0.1 ties with 30,000; added one by one it is out by more than the tolerance.
    n = 300_000
    for labels in "ab", "ba":
        validation = ptree.dataset(np.full((n + 1, 1), 4.0), [labels[0]] * n + [labels[1]], [0.1] * n + [n / 10])
        assert ptree.prune_reduced_error(TREE, validation) == TREE
        assert ptree.size(ptree.pre_prune(TREE, validation)) == 1


@pytest.mark.parametrize("weight", [1e-320, 1e-200, 1e300])
def test_extreme_weights(weight):
    data = ptree.dataset([[1], [2], [3], [None], [5]], list("ababb"), [weight, 2, weight, weight, 2])
    tree = ptree.build(data)
    for prune in PRUNERS.values():
        assert prune(tree, data).counts == tree.counts


def test_a_float32_alpha_is_compared_as_a_float64():
    data = ptree.dataset([[1], [2]], ["a", "b"], [0.75 - 1e-9, 0.25 + 1e-9])
    assert ptree.size(ptree.prune_cost_complexity(ptree.build(data), np.float32(0.25))) == 3


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_the_path_is_that_of_scikit_learn(criterion):
    random = np.random.default_rng(1)
    X, y, weights = random.normal(size=(300, 1)).astype(np.float32), random.integers(0, 3, 300), random.random(300) + 1
    peer = DecisionTreeClassifier(criterion=criterion).cost_complexity_pruning_path(X, y, weights)
    tree = ptree.build(ptree.dataset(X, y, weights), ptree.Options(criterion="gini" if criterion == "gini" else "gain"))
    path = ptree.cost_complexity_path(tree, criterion)
    first = (peer.ccp_alphas < 1e-15).sum() - 1  # rounding makes it split pure nodes, each a step of alpha 0
    assert [step.alpha for step in path] == pytest.approx(peer.ccp_alphas[first:], abs=1e-12)
    assert [step.cost for step in path] == pytest.approx(peer.impurities[first:], abs=1e-12)


def test_an_impurity_function_as_the_cost():
    tree, _, _ = case(1, rows=100)
    own = ptree.cost_complexity_path(tree, lambda shares: 2 * (1 - shares @ shares))
    assert [step.alpha / 2 for step in own] == pytest.approx(
        [s.alpha for s in ptree.cost_complexity_path(tree, "gini")]
    )


def test_a_path_pickles():
    path = ptree.cost_complexity_path(TREE)
    assert [step.tree for step in pickle.loads(pickle.dumps(path))] == [step.tree for step in path]


@pytest.mark.parametrize("gaps", [0, 0.005, 0.1])
def test_batching_and_row_order_change_no_tree(gaps, monkeypatch):
    random = np.random.default_rng(5)
    data = table(random, 1200, gaps, [0.7, 1, 3.3], 2)
    tree = ptree.build(data, attrs.evolve(ptree.C45, discrete="subset", min_branch_weight=1))
    pruned = ptree.prune_error_based(tree, data, 0.5)
    assert pruned != ptree.prune_error_based(tree, data, 0.5, subtree_raising=False)
    assert pruned == ptree.recount(pruned, data) == ptree.prune_error_based(pruned, data, 0.5)
    monkeypatch.setattr(pruning, "FEW_FRAGMENTS", 100 - 2 * len(data))
    assert ptree.prune_error_based(tree, data.take(random.permutation(1200)), 0.5) == pruned


def test_depth_is_no_limit():
    tree = chain(1100)
    data = ptree.dataset([[x] for x in range(1101)], ["a", "b"] * 550 + ["a"], [10] * 1101, names=["x"])
    assert ptree.prune_reduced_error(tree, data) == ptree.prune_cost_complexity(tree, 0) == tree
    assert ptree.size(ptree.pre_prune(tree, data)) == 1
    assert [step.leaves for step in ptree.cost_complexity_path(tree)] == [1101, 1]
    assert ptree.depth(ptree.prune_error_based(tree, data)) == 1100
