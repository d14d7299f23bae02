"""The list of right choices at a node, on tables small enough to list them by hand."""

from itertools import combinations, islice

import numpy as np
import pytest
from attrs import evolve

import ptree
from ptree.oracle.auditing import tolerances
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.oracle.contracts.textbook import contract_of
from ptree.oracle.contracts.tied_values import unlisted_subsets
from ptree.spec.partition import Node
from ptree.tree.questions import DiscreteTest, ThresholdTest

ABA = ptree.dataset([[1], [2], [3]], list("aba"))
XOR = ptree.dataset([[0, 0], [0, 1], [1, 0], [1, 1]], list("abba"))


def at_the_root(data, options):
    trees = RightTrees(contract_of(options), Budget(data))
    return trees, next(trees.roots(data))


def right_tests(data, options):
    trees, root = at_the_root(data, options)
    return list(trees.right_tests(root))


def steps_spent(trees):
    return trees.budget.limit - trees.budget.left


def test_tied_thresholds_are_listed_once_each_with_ptrees_own_first():
    assert right_tests(ABA, ptree.CART) == [ThresholdTest("x0", 1.5), ThresholdTest("x0", 2.5)]


def test_a_leaf_is_the_only_choice_at_a_limit_but_a_program_need_not_have_min_split_rows():
    assert right_tests(ABA, evolve(ptree.CART, max_depth=0)) == [None]
    assert right_tests(ABA, evolve(ptree.CART, min_split_rows=4)) == [None, *right_tests(ABA, ptree.CART)]


def test_no_order_of_tied_values_gives_a_split_at_a_limit():
    data = ptree.dataset([["p"], ["q"], ["r"]], [0, 5, 5], regression=True)
    assert right_tests(data, evolve(ptree.REGRESSION, max_depth=0)) == [None]


def test_a_leaf_and_both_features_are_right_where_nothing_gains():
    assert set(right_tests(XOR, ptree.CART)) == {None, ThresholdTest("x0", 0.5), ThresholdTest("x1", 0.5)}


@pytest.mark.parametrize(("weights", "sides"), [([1, 1, 1], {0, 1}), ([2, 1, 1], {0}), ([1, 2, 1], {1})])
def test_missing_values_may_take_any_heaviest_branch(weights, sides):
    data = ptree.dataset([[1], [2], [None]], list("aba"), weights)
    found = right_tests(data, evolve(ptree.CART, missing_policy="majority"))
    assert set(found) == {ThresholdTest("x0", 1.5, missing=side) for side in sides}


def test_a_split_without_missing_values_is_listed_without_a_branch_for_them():
    for policy in "majority", "learned", "surrogate":
        assert right_tests(ABA, evolve(ptree.CART, missing_policy=policy)) == right_tests(ABA, ptree.CART)


def test_the_list_gives_up_after_ptrees_own_surrogates_each_time_that_it_is_read():
    data = ptree.dataset([[1, 1], [2, 3], [3, 4], [4, 2], [None, 1], [1, 5]], list("abbbaa"))
    options = evolve(ptree.CART, missing_policy="surrogate")
    trees, root = at_the_root(data, options)
    for _ in range(2):
        tests = trees.right_tests(root)
        assert next(tests) == ptree.build(data, options).test
        with pytest.raises(Undecided, match=r"^ptree does not try the other orders of tied surrogates$"):
            next(tests)


def test_ptrees_own_leaf_comes_before_a_split_that_gains_nothing():
    data = ptree.dataset([[1], [2], [None]], list("aab"))
    assert right_tests(data, ptree.CART) == [None, ThresholdTest("x0", 1.5)]


def test_a_callers_learner_has_the_tests_that_tie_with_its_choice():
    cart = ptree.learner(ptree.CART)
    mine = evolve(cart, stop=lambda node: node.depth > 0, candidates=lambda *given: cart.candidates(*given))
    assert right_tests(ABA, mine) == [ThresholdTest("x0", 1.5), ThresholdTest("x0", 2.5)]


def groups_of(test):
    return frozenset(map(frozenset, test.values))


def test_every_order_of_tied_means_gives_its_splits():
    """q and r have the same mean. With three rows in a branch, p must have exactly one of them beside it."""
    data = ptree.dataset([[value] for value in "ppqqrrss"], [0, 0, 5, 5, 5, 5, 10, 10], regression=True)
    found = right_tests(data, evolve(ptree.REGRESSION, min_branch_rows=3))
    assert set(map(groups_of, found)) == {groups_of(DiscreteTest("x0", each)) for each in [("pq", "rs"), ("pr", "qs")]}


def test_a_split_from_another_order_may_send_missing_values_down_either_heaviest_branch():
    data = ptree.dataset([["p"], ["q"], ["r"], ["s"], [None]], [0, 5, 5, 10, 5], regression=True)
    found = right_tests(data, evolve(ptree.REGRESSION, min_branch_rows=2, missing_policy="majority"))
    assert {test.missing for test in found if frozenset("pr") in groups_of(test)} == {0, 1}


@pytest.mark.parametrize(
    ("policy", "more", "sides"),
    [("divide", [[0, None]], {None}), ("learned", [], {None}), ("learned", [[0, None]], {0, 1})],
)
def test_the_unlisted_subsets_are_all_the_two_way_tests(policy, more, sides):
    rows = [[number, value] for number, value in enumerate("pqrs")] + more
    node = Node(ptree.dataset(rows, range(len(rows)), regression=True))
    found = list(unlisted_subsets(evolve(ptree.REGRESSION, missing_policy=policy), node))
    groups = [frozenset(each) for size in (1, 2, 3) for each in combinations("qrs", size)]
    assert len(found) == 7 * len(sides)
    assert {(test.feature, groups_of(test), test.missing) for test in found} == {
        ("x1", frozenset([group, frozenset("pqrs") - group]), side) for group in groups for side in sides
    }


@pytest.mark.parametrize(
    ("discrete", "values", "has_any"),
    [
        ("ordered_subset", 2, False),
        ("ordered_subset", 3, True),
        ("subset", 4, False),
        ("multiway", 40, False),
        ("subset", 40, True),
    ],
)
def test_a_feature_whose_subsets_are_all_listed_has_no_unlisted_ones(discrete, values, has_any):
    node = Node(ptree.dataset([[f"v{i}"] for i in range(values)] * 2, [0, 1] * values))
    assert bool(list(islice(unlisted_subsets(evolve(ptree.CART, discrete=discrete), node), 1))) == has_any


def test_a_node_costs_one_step_however_it_is_reached():
    trees, root = at_the_root(XOR, ptree.CART)
    first, second = ThresholdTest("x0", 0.5), ThresholdTest("x1", 0.5)
    assert (next(trees.roots(XOR)), steps_spent(trees)) == (root, 1)
    corner = trees.children(trees.children(root, first)[0], second)[0]
    assert corner.rows.tolist() == [0]
    assert trees.children(trees.children(root, second)[0], first)[0] is corner
    assert trees.children(root, first)[0] is not trees.children(root, second)[0]
    for _ in range(2):
        assert len(list(trees.rulings(root))) == 1
    assert steps_spent(trees) == 2


@pytest.mark.parametrize("reuse", [True, False])
def test_the_same_rows_are_another_node_at_another_depth_or_with_other_features_used_up(reuse):
    data = ptree.dataset([[1, 1], [2, 2], [3, 3]], list("aba"))
    trees, root = at_the_root(data, evolve(ptree.CART, reuse_continuous=reuse))
    first_row = trees.children(root, ThresholdTest("x0", 1.5))[0]
    assert (trees.children(root, ThresholdTest("x1", 1.5))[0] is first_row) == reuse
    assert trees.children(trees.children(root, ThresholdTest("x0", 2.5))[0], ThresholdTest("x0", 1.5))[0].depth == 2


def test_the_same_rows_are_another_node_with_other_weights():
    data = ptree.dataset([[1, None], [None, 1], [2, 2]], list("aba"), weights=[1, 3, 1])
    trees, root = at_the_root(data, ptree.CART)
    lefts = [trees.children(root, ThresholdTest(name, 1.5))[0] for name in ("x0", "x1")]
    assert [node.weights[node.rows.argsort()].tolist() for node in lefts] == [[1, 1.5], [0.75, 3]]


def test_the_same_rows_are_another_node_in_another_table():
    trees, root = at_the_root(ABA, ptree.CART)
    other = next(trees.roots(ptree.dataset([[1], [2], [3]], list("bab"))))
    firsts = [trees.children(each, ThresholdTest("x0", 1.5))[0] for each in (root, other)]
    assert [node.counts.tolist() for node in firsts] == [[1, 0], [0, 1]]


def test_there_is_a_root_for_each_value_that_may_be_filled_in():
    data = ptree.dataset([["p"], ["q"], [None]], list("aba"))
    trees, _ = at_the_root(data, ptree.Options(missing_policy="impute"))
    assert [root.cells("x0").tolist() for root in trees.roots(data)] == [[0, 1, 0], [0, 1, 1]]


def test_the_budget_grows_with_the_rows_and_may_be_spent_to_the_last_step():
    budget = Budget(range(10))
    budget.spend(5_039)
    budget.spend()
    with pytest.raises(Undecided, match="in 5,040 steps"):
        budget.spend()


@pytest.mark.parametrize(
    ("targets", "tolerance", "error"),
    [([100, 300], 1e-12, 200e-9 + 300e-14), ([-300, 100], 1e-3, 0.4 + 0.3), ([0, 0], 1e-12, 1e-14)],
)
def test_a_prediction_may_be_off_by_a_share_of_the_range_and_by_the_last_digits(targets, tolerance, error):
    assert tolerances.prediction_error(np.array(targets, float), tolerance) == pytest.approx(error, rel=1e-9, abs=0)


def test_a_leaf_of_zeros_is_measured_against_the_whole_table():
    data = ptree.dataset([[1], [2], [3]], [0, 100, 300], weights=[1, 1, 3], regression=True)
    trees, root = at_the_root(data, ptree.REGRESSION)
    zeros, others = trees.children(root, ThresholdTest("x0", 1.5))
    assert tolerances.leaf_error(zeros, 0, 1e-3) == pytest.approx(0.3 + 0.3)
    # The mean distance from 250 is 75, and the mean size is 250.
    assert tolerances.leaf_error(others, 250, 1e-3) == pytest.approx(0.075 + 0.25)


@pytest.mark.parametrize(("leaf", "passes"), [(1.9, False), (2, True), (3.5, True), (5, True), (5.1, False)])
def test_any_number_between_the_two_middle_targets_is_a_median(leaf, passes):
    data = ptree.dataset([[0]] * 4, [9, 2, 5, 1], weights=[0.25, 0.5, 0.5, 0.25], regression=True)
    assert ptree.audit(leaf, data, evolve(ptree.REGRESSION, criterion="absolute_error")).ok == passes
