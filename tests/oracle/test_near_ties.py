"""How far a score, a label or a number may be from the best one and still pass (rules A1, A4 and A5)."""

from math import ulp

import numpy as np
import pytest
from attrs import evolve

import ptree
from ptree import C45, CART, REGRESSION, Options, audit
from ptree.oracle.auditing.tolerances import tied_labels
from ptree.oracle.contracts.bounds import all_features, any_drawn, may_win
from tests.oracle.tables import at_root, cut, said, seen, table

BY_RATIO = Options(criterion="gain_ratio", max_depth=1)


@pytest.mark.parametrize(
    ("min_gain", "tolerance", "leaf", "split"),
    [
        (0, 0.49, False, True),
        (0, 0.5, True, True),
        (0.4, 0.05, False, True),
        (0.4, 0.15, True, True),
        (0.5, 1e-12, False, True),
        (0.5 + 1e-12, 1e-12, False, True),
        (0.5 + 3e-12, 1e-12, True, False),
        (0.6, 0.05, True, False),
        (0.6, 0.15, True, True),
    ],
)
def test_a_gain_within_the_tolerance_of_min_gain_allows_a_leaf_and_a_split(min_gain, tolerance, leaf, split):
    """The only split has a gain of 0.5."""
    data, options = table("1+ 2-"), evolve(CART, min_gain=min_gain)
    assert [audit(tree, data, options, tolerance=tolerance).ok for tree in ("+", cut(1.5))] == [leaf, split]


@pytest.mark.parametrize(("min_gain", "leaf", "split"), [(3.9, False, True), (4, True, True), (4.1, True, False)])
def test_min_gain_is_in_the_unit_of_the_target(min_gain, leaf, split):
    """The split takes away the whole variance, which is 4."""
    data = ptree.dataset([[1], [2]], [0, 4], names=["A"], regression=True)
    options = evolve(REGRESSION, min_gain=min_gain)
    assert [audit(tree, data, options, tolerance=1e-6).ok for tree in (2, cut(1.5, 0, 4))] == [leaf, split]


def test_min_gain_is_not_the_reason_for_a_leaf_unless_it_is_set():
    report = audit("+", table("pp+ pq- qp- qq+"), tolerance=1e-6)
    assert report.notes[-1].message.endswith("because no split gains anything")


def test_a_feature_whose_known_rows_have_one_class_cannot_win_while_another_gains():
    report = audit(cut(1.5, "+", "+"), table("1p+ 2p+ ?q-"), Options(max_depth=1))
    assert said(report) == [
        "at the root: A <= 1.5 has gain 0.000000, but B has 0.918296; the first cannot win, "
        "because the rows whose value is known have one class (rules 7.5, A7)"
    ]


# A has the gain 0.311 and the ratio 0.384. B has the gain 0.5 and the ratio 0.333. The average gain is 0.406.
TWO_OFFERS = "pp+ pp- pq+ qr-"
# C gains nothing, which lowers the average to 0.270.
THREE_OFFERS = "ppp+ ppp- pqq+ qrq-"
BY_A, BY_B = {"A": {"p": "+", "q": "-"}}, {"B": {"p": "+", "q": "+", "r": "-"}}
# The cuts of A at 3.5, 1.5 and 4.5 gain 0.459, 0.317 and 0.252. Their ratios are 0.459, 0.487 and 0.274.
# B has the ratio 0.168.
THREE_CUTS = "1p+ 2p- 3p+ 4p- 5p- 6q-"


@pytest.mark.parametrize(
    ("tree", "text", "options", "narrow", "wide", "rule"),
    [
        pytest.param(BY_B, TWO_OFFERS, BY_RATIO, 0.05, 0.051, "5.2", id="its ratio ties with the best"),
        pytest.param(BY_A, TWO_OFFERS, C45, 0.09, 0.1, "5.3", id="its gain ties with the average"),
        pytest.param(BY_B, THREE_OFFERS, C45, 0.04, 0.042, "5.2", id="its rival may be below the average"),
        pytest.param(cut(1.5), THREE_CUTS, BY_RATIO, 0.14, 0.15, "5.2", id="it may be its feature's offer"),
        pytest.param(
            {"B": {"p": "-", "q": "-"}}, THREE_CUTS, BY_RATIO, 0.2, 0.21, "5.2", id="its rival has a poor offer"
        ),
    ],
)
def test_under_gain_ratio_a_split_wins_once_the_tolerance_is_wide_enough(tree, text, options, narrow, wide, rule):
    assert at_root(audit(tree, table(text), options, tolerance=narrow)) == [("not_best", rule)]
    assert at_root(audit(tree, table(text), options, tolerance=wide)) == []


def test_under_costs_labels_tie_by_their_cost_and_not_by_their_weight():
    costs = Options(costs={("+", "-"): 2})
    assert seen(audit("-", table("p+ p- p-"), costs)) == [("label_tie", 1)]
    assert at_root(audit("-", table("p+ p-"), costs)) == [("wrong_label", "17.2")]


@pytest.mark.parametrize(("slack", "tied"), [((), [0]), ((0.4,), [0]), ((0.5,), [0, 2]), ((1,), [0, 1, 2])])
def test_labels_tie_within_the_error_of_a_programs_weights(slack, tied):
    assert tied_labels([3, 2, 2.5], None, 1e-12, *slack) == tied


@pytest.mark.parametrize(("rows", "last_places"), [(1, 8), (10, 44), (2000, 4507)])
def test_a_mean_may_have_the_rounding_error_of_its_sum(rows, last_places):
    """Each row allows 4 units in the last place, up to 1e-12 or 4,503 units in all. The division allows 4 more."""
    data = ptree.dataset([[0]] * rows, [1.0] * rows, regression=True)
    assert audit(1 + last_places * ulp(1), data).ok
    assert at_root(audit(1 + (last_places + 1) * ulp(1), data)) == [("wrong_label", "15.2")]


@pytest.mark.parametrize(("drawn", "bars"), [(1, [0.1, 0.3]), (2, [0.2, 0.4]), (3, [0.5, 0.6]), (9, [0.5, 0.6])])
def test_at_each_node_the_winner_had_to_beat_only_the_weakest_features_that_could_be_drawn(drawn, bars):
    assert any_drawn(drawn)(np.array([[0.2, 0.5, 0.1], [0.6, 0.3, 0.4]])).tolist() == bars


def test_at_each_node_the_winner_had_to_beat_the_best_feature_if_there_is_one():
    assert all_features(np.array([[0.2, 0.5], [0.6, 0.3]])).tolist() == [0.5, 0.6]
    assert all_features(np.empty((2, 0))).tolist() == [-np.inf, -np.inf]


@pytest.mark.parametrize(("bar", "winners"), [(0.5, [False, False, True, True]), (-np.inf, [False, True, True, True])])
def test_a_candidate_may_win_if_it_competes_and_reaches_the_bar(bar, winners):
    assert may_win(np.array([-np.inf, 0.4, 0.5, 0.6]), bar).tolist() == winners
