"""The public formulas, on figures small enough to work by hand."""

from collections import Counter
from math import copysign, log, log2

import numpy as np
import pytest

import ptree
from ptree import DiscreteTest, ThresholdTest
from tests.golden.figures import words
from tests.support import refusal


@pytest.mark.parametrize(
    ("counts", "entropy", "gini"),
    [
        ([], 0, 0),
        ([0, 0], 0, 0),
        ([7, 0], 0, 0),
        ([0.1, 0.1], 1, 1 / 2),
        ([1e308, 1e308], 1, 1 / 2),
        ([5e-324, 5e-324], 1, 1 / 2),
        ([2, 1, 0, 1], 1.5, 5 / 8),
        (Counter([7, 7, 8, 9]), 1.5, 5 / 8),
        ([3] * 8, 3, 7 / 8),
    ],
)
def test_impurities(counts, entropy, gini):
    assert (ptree.entropy(counts), ptree.gini(counts)) == (entropy, gini)
    assert copysign(1, ptree.entropy(counts)) == 1


def test_scores_with_weights_and_a_gap():
    """Branch p holds 2 + and 2 -, branch q holds 4 -, and 8 are missing."""
    data = words("p+ p- q- ?+", [2, 2, 4, 8])
    gain = (2 - 0.75 * log2(3) - 0.5) / 2
    assert ptree.class_counts(data) == (10, 6)
    assert ptree.known_share(data, "A") == 1 / 2
    assert ptree.gain(data, "A") == pytest.approx(gain)
    assert ptree.intrinsic_value(data, "A") == 1.5
    assert ptree.gain_ratio(data, "A") == pytest.approx(gain / 1.5)
    assert ptree.gini_index(data, "A") == 1 / 4
    assert ptree.gain(data, "A", criterion="gini") == (3 / 8 - 1 / 4) / 2
    assert ptree.gain(data, "A", criterion=lambda shares: 1 - shares.max()) == 0


def test_a_test_that_divides_nothing_scores_nothing():
    data, test = words("1+ 2-"), ThresholdTest("A", 5)
    assert [formula(data, test) for formula in (ptree.gain, ptree.intrinsic_value, ptree.gain_ratio)] == [0, 0, 0]


def test_scores_and_thresholds_at_another_node():
    data, at = words("1+ 2+ 4- 8-"), ([0, 2, 3], [1, 0, 1])
    assert ptree.thresholds(data, "A", at) == (4.5,)
    assert ptree.gain(data, ThresholdTest("A", 1.5), at) == 1


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.0, -0.0], "()"),
        ([-1, 1], "(0.0,)"),
        ([-5e-324, 0.0], "(-5e-324,)"),
        ([-5e-324, 5e-324], "(0.0,)"),
        ([-1.7e308, -1e308, 1e308], "(-1.35e+308, 0.0)"),
        ([None, 1], "()"),
    ],
)
def test_thresholds_at_the_edges(values, expected):
    assert repr(ptree.thresholds(ptree.dataset([[x] for x in values], ["a"] * len(values)), "x0")) == expected


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("A", [{0: 1, 3: 1}, {1: 3, 3: 3}, {2: 4, 3: 4}]),
        (DiscreteTest("A", (("q",), None)), [{1: 3, 3: 3}, {0: 1, 2: 4, 3: 5}]),
        (DiscreteTest("A", (("p",), ("q",))), [{0: 1, 2: 1, 3: 2}, {1: 3, 2: 3, 3: 6}]),  # r is in no branch
        (DiscreteTest("A", (("q",), None), missing=0), [{1: 3, 3: 8}, {0: 1, 2: 4}]),
        (ThresholdTest("B", 2), [{0: 1, 1: 3}, {2: 4, 3: 8}]),
        (ThresholdTest("B", 0), [{}, {0: 1, 1: 3, 2: 4, 3: 8}]),
    ],
)
def test_partition(test, expected):
    parts = ptree.partition(words("p1+ q2- r3- ?4+", [1, 3, 4, 8]), test)
    assert [dict(zip(*part, strict=True)) for part in parts] == expected


@pytest.mark.parametrize("as_node", [False, True])
def test_every_formula_takes_another_node(as_node):
    """At the node, branch p holds 1 +, branch q holds 1 -, and 2 are missing."""
    data, at = words("p+ q- ?+ p- q+ q+", [3, 3, 3, 1, 1, 1]), ([0, 1, 2], [1.0, 1.0, 2.0])
    at = ptree.Node(data, *map(np.array, at)) if as_node else at
    assert ptree.class_counts(data, at) == (3, 1)
    formulas = ptree.known_share, ptree.gain, ptree.intrinsic_value, ptree.gain_ratio, ptree.gini_index
    assert [formula(data, "A", at) for formula in formulas] == pytest.approx([1 / 2, 1 / 2, 1.5, 1 / 3, 0])
    assert ptree.partition(data, "A", at) == (((0, 2), (1, 1)), ((1, 2), (1, 1)))


def test_a_row_of_no_weight_in_the_data_is_at_no_node():
    assert ptree.class_counts(words("1+ 2- 3-", [1, 1, 0]), ([0, 1, 2], [1, 1, 1])) == (1, 1)


def test_where_no_row_is_known_the_branches_take_equal_shares():
    assert ptree.partition(words("p+ q- ?+"), "A", ([2], [1])) == (((2,), (0.5,)),) * 2


def test_a_branch_without_rows_is_an_empty_part():
    assert ptree.partition(words("1+ 2-"), ThresholdTest("A", 5))[1] == ((), ())


@pytest.mark.parametrize(
    ("criterion", "gain"), [(None, 9), ("absolute_error", 3), ("poisson", 3.5 * log(7 / 4) - log(2))]
)
def test_the_gain_for_a_numeric_target_is_in_the_unit_of_its_loss(criterion, gain):
    data = ptree.dataset([["p"], ["q"]], [1, 7], regression=True)
    assert ptree.gain(data, "x0", criterion=criterion) == pytest.approx(gain)
    assert ptree.gain(data, "x0", ([], []), criterion) == 0
    assert ptree.gain(data, ptree.DiscreteTest("x0", (("p", "q"), None)), criterion=criterion) == 0


def test_only_a_callers_impurity_can_have_a_negative_gain():
    assert ptree.gain(words("p+ q-"), "A", criterion=lambda shares: shares.max()) == -1 / 2
    for times in range(2, 12):  # both branches have the same shares, and only rounding could make a gain
        assert 0 <= ptree.gain(words("p+ p- q+ q-", [1, 2, times, 2 * times]), "A", criterion="gini") < 1e-15


def test_the_ratio_of_a_test_that_divides_nothing_is_not_minus_zero():
    assert repr(ptree.gain_ratio(words("1+ 2-"), ThresholdTest("A", 5))) == "0.0"


TWO_ROWS = words("p1+ q2-")
NO_SUCH_NODE = "a node needs one weight for each row, and rows from 0 to 1"


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        (ptree.entropy, [[1, -1]], "counts must be 0 or more, but are [1.0, -1.0]"),
        (ptree.class_counts, [TWO_ROWS, ([-1], [1])], "rows must be 0 or more, but are [-1.0]"),
        (ptree.class_counts, [TWO_ROWS, ([0], [-1])], "weights must be 0 or more, but are [-1.0]"),
        (ptree.class_counts, [TWO_ROWS, ([0, 1], [1])], NO_SUCH_NODE),
        (ptree.class_counts, [TWO_ROWS, ([2], [1])], NO_SUCH_NODE),
        (ptree.thresholds, [TWO_ROWS, "A"], "feature 'A' is discrete, so it has no thresholds"),
        (ptree.gain, [TWO_ROWS, ThresholdTest("A", 1)], "feature 'A' is discrete, so it takes no threshold"),
        (ptree.gain, [TWO_ROWS, DiscreteTest("B", ((1,), None))], "feature 'B' is continuous, so it needs a threshold"),
        (ptree.gain, [TWO_ROWS, "B"], "feature 'B' is continuous; give a threshold, as in ThresholdTest('B', 0.5)"),
    ],
)
def test_a_refusal_says_what_is_wrong(formula, arguments, message):
    assert refusal(formula, *arguments) == message


@pytest.mark.parametrize("counts", [[1, "many"], [1, [2]], 3])
def test_counts_that_are_no_list_of_numbers_are_named(counts):
    assert "counts" in refusal(ptree.entropy, counts)
