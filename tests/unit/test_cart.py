"""Numeric targets, costs, the policies for missing values and the limits, on tables that can be worked by hand."""

import math

import attrs
import pytest

import ptree
from ptree import CART, REGRESSION, Options
from tests.support import refusal

NUMBERS = ptree.dataset([[1], [2], [3], [4]], [0, 1, 5, 10], regression=True)
CLASSES = ptree.dataset([[1], [2], [3], [4]], list("aabb"))


@pytest.mark.parametrize("value", [1.0, "p"])
def test_only_learned_splits_on_whether_a_value_is_missing(value):
    data = ptree.dataset([[value]] * 10 + [[None]] * 10, ["good"] * 10 + ["bad"] * 10)
    for policy in "divide", "majority", "impute", "surrogate":
        assert ptree.size(ptree.build(data, Options(missing_policy=policy))) == 1
    tree = ptree.build(data, Options(missing_policy="learned"))
    assert [(leaf.label, leaf.weight) for leaf in tree.children] == [("good", 10), ("bad", 10)]
    assert ptree.predict(tree, [[value], [None]]) == ["good", "bad"]
    assert ptree.to_text(tree).splitlines() == ["x0 is known: good (10)", "x0 is missing: bad (10)"]


@pytest.mark.parametrize("function", [ptree.build, ptree.grow])
def test_the_default_follows_the_target(function):
    assert function(NUMBERS) == function(NUMBERS, REGRESSION)
    assert function(CLASSES) == function(CLASSES, ptree.ID3)


def test_fifty_states_with_a_minimum_weight():
    states = [f"s{i:02}" for i in range(50)] * 2
    data = ptree.dataset([[state] for state in states], [int(state[1:]) % 3 == 0 for state in states])
    options = attrs.evolve(CART, discrete="subset", min_branch_weight=5)
    assert "use ordered_subset" in refusal(ptree.build, data, options)
    tree = ptree.build(data, attrs.evolve(options, discrete="ordered_subset"))
    assert tree.values[0] == tuple(states[:50:3])
    assert [leaf.counts for leaf in tree.children] == [(0, 34), (66, 0)]


def test_a_class_of_five_percent_is_found_by_weights_or_by_costs():
    # The rare class is a quarter of the rows above 79, and so is never the heaviest.
    data = ptree.dataset(
        [[x // 20] for x in range(100)], ["rare" if x > 79 and x % 4 == 0 else "usual" for x in range(100)]
    )
    assert ptree.size(ptree.prune_error_based(ptree.build(data, CART), data)) == 1

    balanced, priced = ptree.reweigh(data, "balanced"), attrs.evolve(CART, costs={("rare", "usual"): 19})
    for tree, training in (ptree.build(balanced, CART), balanced), (ptree.build(data, priced), data):
        for pruned in ptree.prune_error_based(tree, training), ptree.prune_cost_complexity(tree, 0.01):
            result = ptree.evaluate(pruned, data)
            assert (result.recall, result.precision) == ({"rare": 1, "usual": 80 / 95}, {"rare": 0.25, "usual": 1})
            assert result.balanced_accuracy == (1 + 80 / 95) / 2


def test_max_leaves_does_not_grow_the_whole_tree():
    learner, stopped_at = ptree.learner(attrs.evolve(CART, max_leaves=4)), []
    watched = attrs.evolve(learner, stop=lambda node: stopped_at.append(node.path) or learner.stop(node))
    assert len(ptree.leaves(ptree.build(ptree.dataset([[x] for x in range(200)], [0, 1] * 100), watched))) == 4
    assert len(stopped_at) == 5


def test_a_table_that_was_read_for_a_tree_does_not_bring_its_costs():
    priced = ptree.build(CLASSES, Options(costs={("b", "a"): 9}))
    assert ptree.build(attrs.evolve(CLASSES, schema=priced.schema)) == ptree.build(CLASSES)


@pytest.mark.parametrize(
    ("targets", "criterion", "message"),
    [
        ([1, None], "squared_error", "row 1 .*missing"),
        ([1, math.nan], "squared_error", "row 1 .*missing"),
        ([1, math.inf], "squared_error", "row 1 .*inf"),
        ([1, 2e150], "squared_error", "row 1 .*1e\\+150"),
        ([1, -1], "poisson", "row 1 .*cannot be negative, but is -1"),
        ([0, 0], "poisson", "cannot be all zeros"),
        ([1, 2], "gini", "'gini' needs classes, but the target is a number"),
        ([1, 2], max, "needs classes, but the target is a number"),
    ],
)
@pytest.mark.parametrize("function", [ptree.build, ptree.grow])
def test_a_bad_numeric_target_is_named(function, targets, criterion, message):
    with pytest.raises(ptree.PtreeError, match=message):
        function(ptree.dataset([[1], [2]], targets, regression=True), Options(criterion=criterion))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (CLASSES, {"criterion": "poisson"}, "'poisson' needs a numeric target, but the data has classes"),
        (CLASSES, {"costs": {("a", "z"): 2}}, "costs names 'z', which is not among the classes"),
        (CLASSES, {"costs": {("a", "a"): 2}}, "predicting 'a' correctly"),
        (CLASSES, {"costs": {("a", "b"): -1}}, "finite cost, 0 or more"),
        (CLASSES, {"costs": {"ab": 1}}, "costs must map \\(actual, predicted\\)"),
        (CLASSES, {"costs": 5}, "costs must map \\(actual, predicted\\)"),
        (NUMBERS, {"criterion": "poisson", "costs": {(0, 1): 2}}, "but the target is a number"),
    ],
)
def test_options_that_do_not_suit_the_table_are_named(data, options, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.build(data, Options(**options))


def test_each_kind_of_tree_refuses_what_is_only_for_the_other():
    by_number, by_class = ptree.build(NUMBERS, REGRESSION), ptree.build(CLASSES)
    assert "cannot prune a regression tree" in refusal(ptree.prune_error_based, by_number, NUMBERS)
    assert "needs classes" in refusal(ptree.prune_cost_complexity, by_number, 0, "gini")
    for function in ptree.predict_proba, ptree.predict_proba_one:
        assert "no probabilities" in refusal(function, by_number, [[1]])
    for function in ptree.evaluate, ptree.recount, ptree.pre_prune, ptree.audit, ptree.explain:
        assert refusal(function, by_number, CLASSES) == "the tree has a numeric target, but the data has classes"
        assert refusal(function, by_class, NUMBERS) == "the tree has classes, but the data has a numeric target"
    assert "numeric target" in refusal(ptree.diff, by_number, by_class)


def test_bad_weightings_are_named():
    data = ptree.dataset([[1], [2], [3]], list("abb"), weights=[1, 1, 0])
    assert refusal(ptree.build_many, data, [[1, 1, 0], [1, -1, 0]]).startswith("weighting 1: ")
    assert "it has weight 0 in the data" in refusal(ptree.build_many, data, [[1, 1, 1]])
    assert "a list of weights for each tree" in refusal(ptree.build_many, data, 3)
    assert ptree.build_many(data, []) == []


def test_a_learner_that_goes_wrong_is_told_so():
    cart = ptree.learner(CART)
    for score in (lambda node, batch: 1.0), (lambda node, batch: batch.score * math.nan):
        assert "score must give a number for each candidate" in refusal(
            ptree.build, CLASSES, attrs.evolve(cart, score=score)
        )

    def never_divides(node, batches):
        return list(batches) and ptree.Choice(ptree.ThresholdTest("x0", 9), 1)

    assert "does not stop" in refusal(ptree.build, CLASSES, attrs.evolve(cart, choose=never_divides))


@pytest.mark.parametrize("limit", [0, -1, 2.5, "3"])
def test_a_learners_max_leaves_is_checked_as_that_of_options_is(limit):
    with pytest.raises(ptree.PtreeError, match="max_leaves"):
        ptree.build(ptree.dataset([[1], [2]], ["a", "b"]), attrs.evolve(ptree.learner(ptree.CART), max_leaves=limit))


def test_a_threshold_in_place_of_a_node_is_refused():
    with pytest.raises(ptree.PtreeError, match="ThresholdTest"):
        ptree.gain(ptree.dataset([[1], [2]], ["a", "b"]), "x0", 1.5)


def test_equal_means_are_in_value_order_however_far_from_the_nodes():
    """q and r tie, so the prefixes are q and then q with r. Their gains tie too, and the first wins (rule 3.6)."""
    data = ptree.dataset([["p"], ["p"], ["q"], ["r"]], [0.2, 0.2, 0.1, 0.1], [1, 1e20, 1, 1e-20], regression=True)
    assert ptree.build(data).values == ptree.grow(data).values == (("q",), ("p", "r"))
