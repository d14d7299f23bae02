"""Where a right split sends a missing value, under each policy (rules 16 and A3)."""

from math import nextafter

import pytest
from attrs import evolve

import ptree
from ptree import Options, audit
from ptree.oracle.contracts.missing_values import tied_fills
from tests.oracle.tables import at_root, cut, edited, said, table

MAJORITY, LEARNED, IMPUTE, SURROGATE = (
    Options(missing_policy=name, max_depth=1) for name in ("majority", "learned", "impute", "surrogate")
)

# A separates the classes. B agrees with A on 6 of these 7 rows, and C on 5. The heavier branch has 4.
KNOWN = "1pp+ 1pp+ 1pq+ 2pp- 2qq- 2qq- 2qq-"
BY_B, BY_C = ({"kind": "discrete", "feature": name, "values": [["p"], ["q"]], "branches": [0, 1]} for name in "BC")
TURNED_B = BY_B | {"branches": [1, 0]}


def split_on_a(data, **changes):
    return edited(ptree.build(data, Options(max_depth=1)), 0, **changes) | {"format": "ptree-tree/2"}


@pytest.mark.parametrize(
    ("options", "more", "missing", "surrogates", "faults"),
    [
        (MAJORITY, "?qp-", 1, [], []),
        (MAJORITY, "?qp-", 0, [], [("objection", "16.1")]),
        (MAJORITY, "?qp-", None, [], [("objection", "16.1")]),
        (MAJORITY, "?qp-", 1, [BY_B, BY_C], [("objection", "16.1")]),
        (LEARNED, "?qp-", 1, [], []),
        (LEARNED, "?qp-", 0, [], [("not_best", "5.1")]),
        (LEARNED, "?qp-", None, [], [("not_a_candidate", "16.2")]),
        (LEARNED, "?qp- ?pp+", 1, [BY_B], [("not_a_candidate", "16.2")]),
        (SURROGATE, "?qp-", 1, [BY_B, BY_C], []),
        (SURROGATE, "?qp-", None, [BY_B, BY_C], []),
        (SURROGATE, "???-", None, [BY_B, BY_C], [("objection", "16.1")]),
        (SURROGATE, "?qp-", 1, [], [("objection", "16.4")]),
        (SURROGATE, "?qp-", 1, [BY_B], [("objection", "16.4")]),
        (SURROGATE, "?qp-", 1, [BY_C, BY_B], [("objection", "16.4")]),
        (SURROGATE, "?qp-", 1, [TURNED_B, BY_C], [("objection", "16.4")]),
        (SURROGATE, "", 1, [], []),
        (SURROGATE, "", 1, [BY_C, BY_B], [("objection", "16.4")]),
    ],
)
def test_each_policy_has_its_own_way_for_missing_values(options, more, missing, surrogates, faults):
    data = table(f"{KNOWN} {more}")
    assert at_root(audit(split_on_a(data, missing=missing, surrogates=surrogates), data, options)) == faults


@pytest.mark.parametrize(("missing", "rule"), [(None, "16.2"), (0, "3.5")])
def test_a_learned_branch_may_be_too_small_even_with_the_missing_values(missing, rule):
    data = table("1+ 2- 2- 2- 2- 2- ?+")
    report = audit(split_on_a(data, missing=missing), data, evolve(LEARNED, min_branch_rows=3))
    assert at_root(report) == [("not_a_candidate", rule)]


@pytest.mark.parametrize(("options", "faults"), [(LEARNED, []), (MAJORITY, [("not_a_candidate", "3.5")])])
def test_missing_values_count_towards_the_size_of_a_branch_only_if_it_is_learned(options, faults):
    data = table("1+ 1+ 2- 2- ?+ ?+", weights=[2, 2, 1, 1, 1, 1])
    small = table("1+ 2- 2- 2- ?+", weights=[4, 1, 1, 1, 1])
    options = evolve(options, min_branch_rows=2)
    assert at_root(audit(split_on_a(data, missing=0), data, options)) == []
    assert at_root(audit(split_on_a(small, missing=0), small, options)) == faults


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (MAJORITY, "A <= 2.5 has gain 0.188722, but A <= 1.5 has 0.688722"),
        (LEARNED, "A <= 2.5 or missing has gain 0.311278, but A <= 1.5 or missing has 1.000000"),
    ],
)
def test_a_finding_names_the_branch_for_missing_values_only_if_it_affects_the_gain(options, message):
    data = table("1+ 2- 3- ?+")
    assert said(audit(split_on_a(data, threshold=2.5, missing=0), data, options))[0] == (
        f"at the root: {message} (rules 5.1, A7)"
    )


@pytest.mark.parametrize(
    ("text", "missing", "is_right"),
    [("p+ q-", 0, True), ("p+ q-", 1, True), ("p+ p+ q-", 0, True), ("p+ p+ q-", 1, False)],
)
def test_a_missing_value_may_go_as_any_commonest_value_does(text, missing, is_right):
    report = audit(split_on_a(table(text), missing=missing), table(text), IMPUTE)
    assert at_root(report) == ([] if is_right else [("objection", "16.3")])


@pytest.mark.parametrize(
    ("values", "threshold", "is_right"),
    [([1, 3], 2, True), ([1, 3], 2.5, False), ([-4, 4], 4e-12, True), ([-4, 4], 5e-12, False)],
)
def test_a_missing_value_may_go_above_a_threshold_only_if_rounding_could_put_the_mean_there(
    values, threshold, is_right
):
    data = ptree.dataset([[value] for value in values], list("+-"), names=["A"])
    report = audit(split_on_a(data, threshold=threshold, missing=1), data, IMPUTE)
    assert at_root(report) == ([] if is_right else [("objection", "16.3")])


@pytest.mark.parametrize(("text", "threshold"), [("1+ 2- 3- ?+", nextafter(2, 0)), ("1+ 2+ 3- ?-", 2)])
def test_a_cut_may_fall_between_a_value_and_the_mean_that_equals_it(text, threshold):
    assert audit(cut(threshold), table(text), Options(missing_policy="impute")).ok


@pytest.mark.parametrize(
    ("values", "others"),
    [
        ([1, 2, 3, None], [2 - 3e-12, 2, 2 + 3e-12]),
        ([1, 2, 2, 3, None], [2 - 3e-12, 2, 2 + 3e-12]),
        ([1, 2, 3], []),
        ([1, 2, 4, None], []),
        ([-1, -2e-12, 1e-12, 1e-12, 1, None], [0, 1e-12, 2e-12]),
        # The mean is a third of the middle value, so the two are 0.93e-12 apart, and then 1.07e-12.
        ([-1, 1.4e-12, 1, None], [0.4e-12, 1.4e-12, 2.4e-12]),
        ([-1, 1.6e-12, 1, None], []),
    ],
)
def test_a_mean_within_rounding_of_a_value_may_be_filled_in_below_it_at_it_or_above_it(values, others):
    ((_, *fills),) = tied_fills(ptree.dataset([[value] for value in values], ["+"] * len(values)))
    assert sorted(fills) == pytest.approx(others, rel=1e-14, abs=0)
