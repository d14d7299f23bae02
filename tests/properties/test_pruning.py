"""What each pruner promises, judged by the naive implementation or by brute force."""

from fractions import Fraction

from hypothesis import assume, given
from hypothesis import strategies as st

import ptree
from ptree.testing.strategies import datasets, datasets_like, options, trees
from tests import naive
from tests.properties.agreement import clear_result
from tests.support import assert_same_tree, naive_case, naive_tree

tables = datasets(min_rows=4, max_rows=14)
LEAF_COSTS = {
    "error": lambda counts: sum(counts) - max(counts),
    "gini": lambda counts: sum(counts) * naive.gini(counts),
    "entropy": lambda counts: sum(counts) * naive.entropy(counts),
}


def validation_for(data):
    """Random rows alone would rarely support a split, so half the time they are some of the training rows."""
    live = data.weights.nonzero()[0].tolist()
    return st.lists(st.sampled_from(live), min_size=3, max_size=14).map(data.take) | datasets_like(data.schema)


@given(tables, options(limits=False), st.data())
def test_reduced_error_pruning_never_lowers_the_validation_score(data, chosen, more):
    tree, validation = ptree.build(data, chosen), more.draw(validation_for(data))
    pruned, case = ptree.prune_reduced_error(tree, validation), naive_case(validation)
    before, after = (naive.validation_score(naive_tree(each), case) for each in (tree, pruned))
    assert after >= before
    assert ptree.prune_reduced_error(pruned, validation) == pruned

    expected = clear_result(naive.prune_reduced_error, naive_tree(tree), case)
    assume(expected)
    assert_same_tree(pruned, expected)


@given(tables, options(), st.data())
def test_pre_pruning_equals_stopping_early(data, chosen, more):
    validation = more.draw(validation_for(data))
    expected = clear_result(naive.build, naive_case(data, chosen), validation=naive_case(validation))
    assume(expected)
    assert_same_tree(ptree.pre_prune(ptree.build(data, chosen), validation), expected)


@given(tables, options(limits=False), st.sampled_from([0.25, 0.5, 0.05]), st.booleans())
def test_error_based_pruning_follows_rule_12(data, chosen, confidence, raising):
    tree = ptree.build(data, chosen)
    expected = clear_result(naive.prune_error_based, naive_tree(tree), naive_case(data), confidence, raising)
    assume(expected)
    assert_same_tree(ptree.prune_error_based(tree, data, confidence=confidence, subtree_raising=raising), expected)


@given(
    trees(datasets(min_rows=4, max_rows=12, extreme=False), options(limits=False)),
    st.sampled_from(list(LEAF_COSTS)),
    st.data(),
)
def test_the_cost_complexity_tree_is_the_smallest_optimal_subtree(tree, cost, more):
    assume(ptree.size(tree) <= 21)
    steps = [alpha for alpha, _ in naive.cost_complexity_path(naive_tree(tree), cost)]
    alpha = more.draw(st.sampled_from(steps) | st.integers(0, 300).map(lambda thousandths: thousandths / 1000))

    def objective(document):
        leaves = [list(map(Fraction, node["counts"])) for node in document["nodes"] if node["kind"] == "leaf"]
        return sum(LEAF_COSTS[cost](counts) / tree.weight + alpha for counts in leaves if any(counts))

    subtrees = naive.all_prunings(naive_tree(tree))
    objectives = list(map(objective, subtrees))
    excesses = [each - min(objectives) for each in objectives]
    assume(not any(1e-13 < excess < 1e-10 for excess in excesses))
    optimal = [subtree for subtree, excess in zip(subtrees, excesses, strict=True) if excess < 1e-12]
    smallest = min(optimal, key=lambda subtree: len(subtree["nodes"]))
    assert_same_tree(ptree.prune_cost_complexity(tree, alpha, cost=cost), smallest)
