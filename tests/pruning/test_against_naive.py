"""Each pruner gives the tree that the naive implementation gives."""

import pytest

import ptree
from tests import naive
from tests.pruning.cases import case
from tests.support import assert_same_tree, naive_case, naive_tree

SEEDS = range(60)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["pre_prune", "prune_reduced_error", "recount"])
def test_on_other_data(name, seed):
    tree, _, other = case(seed)
    assert_same_tree(getattr(ptree, name)(tree, other), getattr(naive, name)(naive_tree(tree), naive_case(other)))


@pytest.mark.parametrize("seed", SEEDS)
def test_error_based(seed):
    tree, data, other = case(seed, rows=90)
    for rows, *settings in (data, 0.25, True), (data, 0.05, False), (other, 0.5, True):
        expected = naive.prune_error_based(naive_tree(tree), naive_case(rows), *settings)
        assert_same_tree(ptree.prune_error_based(tree, rows, *settings), expected)


@pytest.mark.parametrize("seed", SEEDS[:30])
@pytest.mark.parametrize("cost", ["error", "gini", "entropy"])
def test_cost_complexity(cost, seed):
    tree, _, other = case(seed)
    tree = ptree.recount(tree, other) if seed % 2 else tree  # recounting leaves splits with one filled branch
    path, expected = ptree.cost_complexity_path(tree, cost), naive.cost_complexity_path(naive_tree(tree), cost)
    assert [step.alpha for step in path] == pytest.approx([alpha for alpha, _ in expected], abs=1e-13)
    impurity = {"error": lambda c: 1 - max(c) / sum(c), "gini": ptree.gini, "entropy": ptree.entropy}[cost]
    for step, (alpha, pruned) in zip(path, expected, strict=True):
        assert_same_tree(step.tree, pruned)
        filled = [node["counts"] for node in pruned["nodes"] if node["kind"] == "leaf" and any(node["counts"])]
        assert step.leaves == len(filled)
        assert step.cost == pytest.approx(sum(sum(c) * impurity(c) for c in filled) / tree.weight, abs=1e-13)
        between = naive.prune_cost_complexity(naive_tree(tree), alpha * 0.93, cost)
        assert_same_tree(ptree.prune_cost_complexity(tree, alpha * 0.93, cost), between)
