"""How a split that is right differs from the one that ptree makes (rules A1 to A5)."""

from collections.abc import Iterator

import numpy as np

from ptree.oracle.auditing.findings import Reading, Seen
from ptree.oracle.auditing.following import Visit
from ptree.oracle.contracts.choices import Contest
from ptree.spec.candidates import distinct_values
from ptree.spec.partition import branch_of_each_value
from ptree.tree.questions import NO_BRANCH, DiscreteTest, ThresholdTest
from ptree.tree.schema import Discrete


def readings(visit: Visit, rivals: Contest) -> Iterator[Seen]:
    """The readings at a node whose test is allowed."""
    test, choice = rivals.test, rivals.choice
    if test is None or rivals.theirs is None or (choice and choice.test == test):
        return
    ours = rivals.theirs.test(0)
    if choice is None:
        yield Seen(Reading.OPTIONAL_SPLIT, visit.trail, rivals.ruling.may_stop)
    elif ours != choice.test:
        yield Seen(Reading.TIE, visit.trail, tests=(test, choice.test))
    if test == ours or visit.lacks_branches:  # a missing branch is a finding of its own
        return
    found, feature = list[Reading](), visit.tree.schema[test.feature]
    match test, ours, feature:
        case ThresholdTest(threshold=cut), ThresholdTest(threshold=own_cut), _ if cut != own_cut:
            found.append(Reading.THRESHOLD)
        case DiscreteTest() as mine, DiscreteTest() as right, Discrete() as discrete:
            present, _ = distinct_values(rivals.node.cells(test.feature))
            found += _regrouped(mine, right, discrete, present.astype(np.intp).tolist())
    if (test.missing, test.surrogates) != (ours.missing, ours.surrogates) and Reading.BRANCH_ORDER not in found:
        found.append(Reading.GAP_BRANCH)
    yield from (Seen(reading, visit.trail, tests=(test, ours)) for reading in found)


def _regrouped(test: DiscreteTest, ours: DiscreteTest, feature: Discrete, present: list[int]) -> list[Reading]:
    """How two tests differ that make the same groups of the present values."""
    # For each value, its branch in ptree's test and in the tree's.
    ways = list(zip(*(branch_of_each_value(each.values, feature) for each in (ours, test)), strict=True))
    pairs = {way for way in ways if NO_BRANCH not in way}
    partner = dict(pairs)
    if len(pairs) == len(set(partner.values())):  # the branches match one to one
        is_added = any(own == NO_BRANCH and theirs != NO_BRANCH for own, theirs in ways)
        is_dropped = any(own in partner and theirs == NO_BRANCH for own, theirs in ways)
        regrouped = is_added or is_dropped
    else:
        regrouped, pairs = True, {ways[code] for code in present}
    order = [theirs for _, theirs in sorted(pairs)]
    applies = {
        Reading.BRANCH_ORDER: order != sorted(order),
        Reading.ABSENT_VALUES: regrouped or test.width > ours.width,
        Reading.EMPTY_BRANCH: not regrouped and test.width < ours.width,
    }
    return [reading for reading, seen in applies.items() if seen]
