"""The public formulas, on figures small enough to work by hand."""

from collections import Counter
from math import copysign, log2

import pytest

import ptree
from ptree import DiscreteTest, ThresholdTest
from tests.golden.figures import words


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
