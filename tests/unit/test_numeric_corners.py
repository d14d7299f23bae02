"""Corners of numeric targets and of filled-in means, worked by hand (rules 15 and 16.3)."""

from fractions import Fraction
from itertools import permutations
from math import log, nan

import numpy as np
import pytest

import ptree
from ptree import Options
from ptree.spec.medians import medians, medians_by
from ptree.spec.missing import branch_of_fill
from ptree.spec.numeric import loss
from tests.golden.figures import words
from tests.support import refusal

POISSON, IMPUTE = Options(criterion="poisson"), Options(missing_policy="impute")


def targets(numbers, weights=None):
    """A table that cannot be split."""
    return ptree.dataset([[0]] * len(numbers), numbers, weights, regression=True)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (
            targets([1, 2]),
            ptree.CART,
            "criterion 'gini' needs classes, but the target is a number; use ptree.REGRESSION, or the criterion "
            "'squared_error', 'absolute_error' or 'poisson'",
        ),
        (targets([0, 0]), POISSON, "under poisson the target cannot be all zeros, even once a fold is held out"),
        (
            targets([-1, 2, -3], [0, 1, 1]),
            POISSON,
            "row 2 (counting from 0), column 'y': under poisson the target cannot be negative, but is -3.0",
        ),
        (
            targets([1, 2]),
            Options(criterion="squared_error", costs={(1, 2): 3}),
            "costs apply to mistaken classes, but the target is a number",
        ),
    ],
)
def test_options_that_do_not_suit_the_target_are_refused(data, options, message):
    assert refusal(ptree.build, data, options) == message


@pytest.mark.parametrize(
    ("numbers", "weights", "mean"),
    [
        ([2048, -1024, -1024, 4e-30], None, "1e-30"),  # the large terms cancel exactly
        ([-5e-324, 0], [1, 3], "0.0"),
        ([-0.0, -0.0], None, "0.0"),
        ([1, 3], [0.25, 0.25], "2.0"),
    ],
)
def test_the_mean_of_a_leaf(numbers, weights, mean):
    assert repr(ptree.build(targets(numbers, weights)).label) == mean


def test_rounding_takes_no_mean_outside_its_targets():
    for tenths in range(1, 9):
        tree = ptree.build(targets([0.7, 0.7], [0.1, tenths / 10]))
        assert (tree.label, tree.impurity) == (0.7, 0)


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
def test_a_feature_without_known_values_gains_nothing(criterion):
    data = ptree.dataset([["p"], ["q"], [None], [None]], [1, 2, 3, 4], regression=True)
    assert ptree.gain(data, "x0", ([2, 3], [1, 1]), criterion) == 0


@pytest.mark.filterwarnings("error")
def test_known_rows_that_are_all_zero_gain_nothing_under_poisson():
    for weights in permutations([0.1, 0.3, 0.7, 1.1], 3):
        data = ptree.dataset([["p"], ["q"], [None]], [0, 0, 3], weights, regression=True)
        assert ptree.gain(data, "x0", criterion="poisson") == pytest.approx(0, abs=1e-13)


@pytest.mark.parametrize("grow", [ptree.build, ptree.grow])
def test_a_gain_that_underflows_is_below_min_gain(grow):
    data = ptree.dataset([[1], [2]], [0, 1e-200], regression=True)
    assert [ptree.size(grow(data, Options(criterion="squared_error", min_gain=x))) for x in (0, 1e-20)] == [3, 1]


def test_an_empty_leaf_has_the_schema_and_the_number_of_its_parent():
    data = ptree.dataset([["p"], ["q"], ["r"]], [1, 3, 9], regression=True).take([0, 1])
    tree = ptree.grow(data, Options(criterion="squared_error"))
    assert (tree.children[2].label, tree.children[2].schema) == (2, tree.schema)


@pytest.mark.parametrize(("options", "counts"), [(ptree.REGRESSION, [6]), (POISSON, [1, 5])])
def test_the_counts_of_a_node_tell_the_zeros_apart_only_under_poisson(options, counts):
    assert ptree.Node(ptree.learner(options).prepare(targets([0, 4, 7], [1, 2, 3]))).counts.tolist() == counts


def test_poisson_loss_is_zero_for_a_zero_that_was_predicted():
    actual, predicted = np.array([0.0, 0.0, 2.0]), np.array([0.0, 3.0, 1.0])
    assert loss("poisson", actual, predicted) == pytest.approx([0, 3, 2 * log(2) - 1])


@pytest.mark.parametrize(("weights", "expected"), [([1, 1, 1], (4, 4)), ([1, 3, 2], (1, 4)), ([1, 1, 3], (9, 9))])
def test_the_lowest_and_the_highest_median(weights, expected):
    assert medians(np.array([4.0, 1.0, 9.0]), np.array(weights, float)) == expected


def test_nodes_without_rows_do_not_disturb_the_medians_of_others():
    found = medians_by(np.array([1, 1]), np.array([2.0, 6.0]), np.ones(2), np.array([0.0, 2.0, 0.0]))
    assert (found.value[1], found.impurity[1]) == (4, 2)


def test_squared_error_allows_subsets_of_many_values():
    data = ptree.dataset([[i] for i in range(30)], [i % 3 // 2 for i in range(30)], discrete=[0], regression=True)
    assert ptree.build(data, Options(criterion="squared_error", discrete="subset")).values[0] == tuple(range(2, 30, 3))


@pytest.mark.parametrize("grow", [ptree.build, ptree.grow])
def test_a_filled_in_mean_on_the_threshold_takes_the_first_branch(grow):
    below = grow(words("p1a p3b q?c q2c"), IMPUTE).children[0]
    assert below.test == ptree.ThresholdTest("B", 2, missing=0)


@pytest.mark.parametrize(
    ("cells", "weights", "filled"), [([-5e-324, 0, None], [1, 3, 1], "0.0"), ([7, None, None], [0, 1, 1], "None")]
)
def test_what_is_filled_in(cells, weights, filled):
    data = ptree.dataset([[cell] for cell in cells], list("aab"), weights)
    assert repr(ptree.learner(IMPUTE).prepare(data).rows[2][0]) == filled


def test_a_filled_in_mean_is_the_float_nearest_to_the_exact_one():
    cells, weights = [0.1, 0.7, -0.3], [0.3, 0.9, 2.2]  # the terms cancel, all but their rounding
    exact = sum(Fraction(x) * Fraction(w) for x, w in zip(cells, weights, strict=True)) / sum(map(Fraction, weights))
    data = ptree.dataset([[cell] for cell in [*cells, None]], list("aabb"), [*weights, 1])
    assert ptree.learner(IMPUTE).prepare(data).rows[3] == (float(exact),)


def test_a_feature_with_no_known_value_has_no_missing_branch():
    assert branch_of_fill(ptree.DiscreteTest("A", (("p",), None)), ptree.Discrete("A", ("p", "q")), nan) is None
