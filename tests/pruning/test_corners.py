"""Corners of pruning that random tables rarely reach."""

from fractions import Fraction

import attrs
import numpy as np
import pytest

import ptree
from ptree.growing.definition import run
from ptree.pruning import error_based
from ptree.spec.estimates import ErrorBased
from tests import naive
from tests.golden.figures import words
from tests.pruning.cases import case
from tests.support import assert_same_tree, naive_case, naive_tree, refusal

DATA = words("1a 2a 3b 4b")
TREE = ptree.build(DATA)


def pruned(tree, data, *settings):
    return naive.prune_error_based(naive_tree(tree), naive_case(data), *settings)


def test_the_default_cost_is_the_error_rate():
    tree = ptree.build(words("1a 2a 3a 4b"))  # as a leaf it has error 0.25 and Gini 0.375
    assert [step.alpha for step in ptree.cost_complexity_path(tree)] == [0, 0.25]
    assert [ptree.size(ptree.prune_cost_complexity(tree, alpha)) for alpha in (0.24, 0.25)] == [3, 1]


def test_a_link_of_exactly_the_tolerance_ties_with_zero():
    def cost(shares):
        return 1e-12 * (shares.max() < 1)

    assert ptree.size(ptree.prune_cost_complexity(TREE, 0, cost)) == 1
    assert [step.leaves for step in ptree.cost_complexity_path(TREE, cost)] == [1]


def test_a_link_just_over_the_tolerance_does_not():
    assert ptree.prune_cost_complexity(TREE, 0, lambda shares: 1.5e-12 * (shares.max() < 1)) == TREE


@pytest.mark.parametrize(("price", "cost", "alpha"), [(1e-15, "error", 0.5e-15), (1e15, "gini", 0.5)])
def test_the_tolerance_follows_the_prices_only_if_the_cost_does(price, cost, alpha):
    tree = ptree.build(DATA, ptree.Options(costs={("a", "b"): price, ("b", "a"): price}))
    assert [step.alpha for step in ptree.cost_complexity_path(tree, cost)] == [0, alpha]
    assert ptree.prune_cost_complexity(tree, 0, cost) == tree


def test_a_light_tree_ends_as_one_leaf():
    assert [step.leaves for step in ptree.cost_complexity_path(ptree.build(words("1a 2b", [0.1, 0.1])))] == [2, 1]


def test_estimates_follow_rule_12_1():
    counts = [[6, 0], [0.2, 0], [5, 0.4], [0.6, 0.6], [9, 1], [9, 1.5], [0.4, 0.4], [20, 13]]
    wanted = [min(each) + naive.pruning.extra_errors(Fraction(sum(each)), Fraction(min(each)), 0.1) for each in counts]
    assert ErrorBased(0.1).estimate(np.array(counts)).tolist() == pytest.approx(wanted, rel=1e-12)


def test_subtrees_are_raised_unless_that_is_turned_off():
    tree, data, _ = case(1, 90)
    with_raising, without = (pruned(tree, data, 0.25, raising) for raising in (True, False))
    assert with_raising != without
    assert_same_tree(ptree.prune_error_based(tree, data), with_raising)
    assert_same_tree(ptree.prune_error_based(tree, data, subtree_raising=False), without)


@pytest.mark.parametrize(("seed", "rows"), [(15, 90), (55, 90), (118, 90), (63, 250)])
def test_raised_subtrees_get_the_right_rows(seed, rows):
    """Tables found by search, on which a slip in the bookkeeping of a raised subtree changes the tree."""
    tree, *tables = case(seed, rows)
    expected = pruned(tree, tables[seed % 2], 0.5, True)
    assert_same_tree(ptree.prune_error_based(tree, tables[seed % 2], 0.5), expected)


def test_refusals_name_what_is_wrong():
    bare = attrs.evolve(TREE, children=(TREE.children[0], attrs.evolve(TREE.children[1], counts=())))
    assert "no counts at a leaf labelled 'b'" in refusal(ptree.pre_prune, bare, DATA)
    assert "no counts at a split on 'A'" in refusal(ptree.pre_prune, attrs.evolve(TREE, counts=(0.0, 0.0)), DATA)
    assert refusal(ptree.prune_error_based, TREE, words("1a 4b", [0.5, 0.5])).startswith("error-based pruning reads")
    assert refusal(ptree.cost_complexity_path, TREE, np.array(["gini"])).startswith("cost must be")


def test_validation_rows_that_do_not_count_displace_no_others():
    assert ptree.pre_prune(TREE, words("1z 1a 4b", [9, 1, 1])) == TREE
    assert ptree.size(ptree.prune_reduced_error(TREE, words("1z 4a"))) == 1


def test_validation_rows_add_up_however_many_come_at_once(monkeypatch):
    monkeypatch.setattr("ptree.engine.flat.BATCH", 1)
    assert ptree.pre_prune(TREE, words("4b 4b 4a", [2, 2, 3])) == TREE


def test_a_split_with_one_branch_is_cut_to_its_own_heaviest_class():
    schema = words("pa pb").schema
    tree = ptree.DiscreteSplit("A", (("p",),), (ptree.Leaf("b", (2.0, 1.0), schema),), (2.0, 1.0), schema)
    assert ptree.prune_reduced_error(tree, words("pa pa pb")) == ptree.Leaf("a", (2.0, 1.0), schema)


def test_a_foreign_class_is_refused_unless_its_row_has_no_weight():
    assert ptree.recount(TREE, words("1a 2a 3b 4b 5z", [1, 1, 1, 1, 0])) == TREE
    assert refusal(ptree.recount, TREE, words("1z 2z 3a", [0, 0.5, 1])) == (
        "row 1 (counting from 0), column 'y': the tree has no class 'z', so the row cannot be counted"
    )


def test_a_recounted_leaf_keeps_the_schema():
    assert [leaf.schema for leaf in ptree.recount(TREE, DATA).children] == [TREE.schema] * 2


def test_leaves_are_counted_in_whole_numbers():
    assert [repr(step.leaves) for step in ptree.cost_complexity_path(TREE)] == ["2", "1"]


def test_the_one_right_row_counts_beside_1e20_free_mistakes():
    """With N - e = 1 and N huge, X is 0.5 - z²/2 + z √(0.5 + z²/4). Rule 17.4 multiplies it by (1/2) / (5/6)."""
    prices = (0, 0, 1), (1, 0, 1), (1, 1, 0)
    assert ErrorBased().estimate(np.array([1e20, 1, 0]), prices) == pytest.approx(0.800935 * 0.6, rel=1e-5)


def test_several_foreign_classes_are_all_wrong():
    assert ptree.pre_prune(TREE, words("1a 4b 1y 1z", [1, 1, 9, 9])) == TREE


def test_a_learners_own_leaves_are_made_at_every_depth():
    steps = ptree.learner(ptree.ID3)
    always_b = attrs.evolve(steps, leaf=lambda node: attrs.evolve(steps.leaf(node), label="b"))
    assert [leaf.label for leaf in ptree.recount(TREE, DATA, always_b).children] == ["b", "b"]


def numbers(*targets):
    return ptree.dataset([[1], [2]], targets, regression=True)


def test_an_impurity_that_underflows_is_refused_unless_the_split_saves_nothing():
    tree = ptree.build(numbers(0, 1e-150))
    message = refusal(ptree.prune_cost_complexity, tree, 0)
    assert message == "the target is so small that its impurity underflows; scale it up"
    assert ptree.size(ptree.prune_cost_complexity(ptree.recount(tree, numbers(3, 3)), 0)) == 1


@pytest.mark.parametrize("lacking", ["value", "impurity"])
def test_a_regression_tree_needs_its_figures(lacking):
    tree = attrs.evolve(ptree.build(numbers(1, 2)), **{lacking: None})
    assert refusal(ptree.pre_prune, tree, numbers(1, 2)).startswith("the tree has no value or impurity at a split on")


def test_poisson_refuses_a_negative_validation_target():
    tree = ptree.build(numbers(1, 2), ptree.Options(criterion="poisson"))
    assert "cannot be negative, but is -2.0" in refusal(ptree.pre_prune, tree, numbers(1, -2))


def test_a_value_that_the_tree_lacks_is_recounted_as_missing():
    tree, seen = ptree.build(words("p1a q1b"), ptree.CART), []
    steps = ptree.learner(ptree.CART)
    watching = attrs.evolve(steps, leaf=lambda node: seen.append(node.cells("A").tolist()) or steps.leaf(node))
    for learner in None, watching:
        recounted = ptree.recount(tree, words("p1a q1b z1a", [1, 3, 4]), learner)
        assert [leaf.counts for leaf in recounted.children] == [(2, 0), (3, 3)]
    np.testing.assert_array_equal(seen[0], [0, 1, np.nan])


def test_a_regression_tree_has_no_errors_to_count():
    data = numbers(1, 2)
    assert refusal(ptree.prune_error_based, ptree.build(data), data) == (
        "error-based pruning counts wrong classes, so it cannot prune a regression tree (rule 15.6)"
    )


def test_a_row_cannot_be_divided_without_counts():
    bare = attrs.evolve(TREE, counts=(), children=tuple(attrs.evolve(leaf, counts=()) for leaf in TREE.children))
    assert refusal(ptree.predict_one, bare, [None]) == (
        "a row must be divided at a split on 'A', but the tree has no counts there; use ptree.recount"
    )


def test_a_peers_rule_drops_small_fragments_in_every_estimate():
    """Of the row with a missing value, the splits keep 19/20 and then 18/19. The raised child keeps 18/20 at once."""
    tree, data = ptree.build(words("1b 2a 3b")), words("1a 2a 3b ?a", [1, 1, 18, 10])
    _, decisions = run(error_based.pruned(tree, ptree.Node(data), ErrorBased(least_share=0.2)))
    assert decisions[0].split.children[1].counts == pytest.approx((9, 18))
    leaves = [(Fraction(2), Fraction(0)), (Fraction(27), Fraction(9))]
    assert decisions[1].raised == pytest.approx(sum(e + naive.pruning.extra_errors(n, e, 0.25) for n, e in leaves))
