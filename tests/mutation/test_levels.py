"""What the steps of building hand on to each other."""

import attrs
import numpy as np
import pytest

import ptree
from ptree.growing import textbook
from ptree.splits import impurity, scoring, thresholds
from ptree.splits.candidates import measure
from ptree.splits.fast.bins import Screen
from ptree.splits.level import root
from ptree.splits.partition import Choice, _are_whole, branch_shares, divide, partition
from ptree.splits.tally import tallies
from ptree.tree.questions import NO_BRANCH
from tests.golden.figures import words
from tests.mutation.test_building_edges import SUBSET, candidates, with_values
from tests.mutation.test_pruning_edges import refusal


def below(level, feature):
    return next(partition([Choice(ptree.ThresholdTest(feature, 1.5), level, 0)]))[0].level


def test_only_a_built_in_criterion_with_a_tolerance_is_screened(monkeypatch):
    screens, data = [], words("1a 2b")
    monkeypatch.setattr(textbook, "tallies", lambda level, screen: screens.append(screen) or [])
    candidates(data, attrs.evolve(ptree.C45, min_branch_weight=2), 1e-6)
    candidates(data, ptree.C45)
    candidates(data, ptree.Options(criterion=max), 1e-6)
    assert screens == [Screen(impurity.entropy, "multiway", 2, True, 1e-6), None, None]


def test_a_level_knows_that_its_rows_are_whole_until_one_is_divided():
    top = root(words("11a 21b 12b 1?a")).level
    assert below(top, "A").whole
    assert below(top, "A").lineage.source.tolist() == [0, 2, 3, 1]
    assert not below(top, "B").whole
    assert not below(below(top, "B"), "A").whole


@pytest.mark.parametrize(
    ("source", "weights", "whole"), [([0, 1], [1, 1], True), ([0, 1], [1, 0.5], False), ([0, 1, 1], [1, 1, 1], False)]
)
def test_whole_rows_keep_their_weight_and_have_one_heir(source, weights, whole):
    assert _are_whole(root(words("1a 2b")).level, np.array(source), np.array(weights)) is whole


def test_the_limit_on_nodes_counts_every_node_of_a_depth(monkeypatch):
    monkeypatch.setattr("ptree.splits.partition.MAX_NODES", 6)
    assert "limit of 6 nodes" in refusal(ptree.build, words("ppa pqb qpb qqa"))


def test_a_family_without_weight_has_equal_shares():
    assert branch_shares(np.array([4, 2]), np.array([0.0, 0, 0, 0, 1, 3])).tolist() == [0.25] * 5 + [0.75]


def test_impurities():
    assert ptree.gini([1, 3]) == 0.375
    bits = impurity.information(np.array([0, 0.5], np.float32))
    assert (bits.tolist(), bits.dtype) == ([0, 0.5], np.float32)


def test_a_gap_enters_the_branches_with_more_than_the_least_share():
    entries = np.array([2]), np.array([0, 0, 0]), np.array([0, 1, NO_BRANCH]), np.ones(3)
    assert divide(*entries)[2].tolist() == [1, 1, 0.5, 0.5]
    assert divide(*entries, least_share=0.5)[2].tolist() == [1, 1]


@pytest.mark.parametrize("text", ["pa pb", "?a ?b"])
def test_a_test_that_divides_nothing(text):
    data = ptree.dataset(words(text + " qa").rows, list("aba"), names=["A"]).take([0, 1])
    assert repr(ptree.gain_ratio(data, "A")) == "0.0"


def test_an_empty_branch_is_not_a_second_one():
    taken = measure(root(words("1a 2b")).level, [ptree.ThresholdTest("A", 2)])
    assert scoring.has_two_branches(taken, 0).tolist() == [False]


def test_a_cut_knows_its_neighbours():
    found = candidates(words("1a 2b 4a"), ptree.ID3)
    assert (found.below.tolist(), found.above.tolist()) == ([1, 2], [2, 4])


def test_running_sums_stay_exact_past_the_digits_of_a_float():
    (tally,) = tallies(root(words("11a 22b")).level)
    sums = tally.sums.astype(np.int64)
    sums[0, 0, 0] = 2**60
    cuts = thresholds.cuts(attrs.evolve(tally, sums=sums))
    assert cuts.branches[:, cuts.owner == 1].tolist() == [[1, 0], [0, 1]]


def test_rows_are_counted_in_whole_numbers():
    assert candidates(words("pa qb"), SUBSET).branch_rows.dtype == np.intp


def test_the_feature_with_most_values_is_refused_before_any_search(monkeypatch):
    monkeypatch.setattr("ptree.splits.groupings.MAX_SUBSET_VALUES", 4)
    assert "'x1' has 6 values" in refusal(ptree.build, with_values(5, 6), SUBSET)
