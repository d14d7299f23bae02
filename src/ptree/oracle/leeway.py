"""How a split that is right differs from the one that ptree makes (rules A1 to A5)."""

from collections.abc import Iterator
from typing import NamedTuple, cast

from ptree.growing.dialect import Stop
from ptree.oracle.contest import NONE, Contest
from ptree.oracle.findings import Reading
from ptree.oracle.following import Present, Visit
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test, ThresholdTest, branch_of_each_value
from ptree.tree.schema import Discrete


class Seen(NamedTuple):
    """A reading at one node."""

    reading: Reading
    visit: Visit
    because: Stop | None = None
    tests: tuple[Test, Test] | None = None
    """The tree's test and ptree's."""


def readings(visit: Visit, test: Test, present: Present, rivals: Contest, i: int) -> Iterator[Seen]:
    """The readings at node `i` of a contest that allows its test."""
    theirs, winner = rivals.theirs[i], rivals.winner[i]
    if winner == NONE:
        yield Seen(Reading.OPTIONAL_SPLIT, visit, rivals.may_stop(i))
    elif theirs != winner:
        yield Seen(Reading.TIE, visit, tests=(test, rivals.test(winner)))
    ours = rivals.test(theirs)
    if test == ours or test.width > len(visit.tree.children):  # a missing branch is a finding of its own
        return
    found = []
    if isinstance(test, ThresholdTest):
        found += [Reading.THRESHOLD] * (test.threshold != cast(ThresholdTest, ours).threshold)
    else:
        found += _regrouped(test, cast(DiscreteTest, ours), present, cast(Discrete, visit.node.schema[test.feature]))
    if test.missing != ours.missing and Reading.BRANCH_ORDER not in found:
        found.append(Reading.GAP_BRANCH)
    yield from (Seen(reading, visit, tests=(test, ours)) for reading in found)


def _regrouped(test: DiscreteTest, ours: DiscreteTest, present: Present, feature: Discrete) -> list[Reading]:
    """How two tests differ that make the same groups of the present values."""
    ways = list(
        zip(branch_of_each_value(ours.values, feature), branch_of_each_value(test.values, feature), strict=True)
    )
    pairs = sorted({way for way in ways if NO_BRANCH not in way})
    if len(pairs) != len(dict(pairs)) or len(pairs) != len({theirs for _, theirs in pairs}):
        regrouped, pairs = True, sorted({ways[feature.codes[value]] for value in present if value is not None})
    else:
        kept = dict(pairs)
        regrouped = any(mine == NO_BRANCH != theirs or (theirs == NO_BRANCH and mine in kept) for mine, theirs in ways)
    order = [theirs for _, theirs in pairs]
    applies = {
        Reading.BRANCH_ORDER: order != sorted(order),
        Reading.ABSENT_VALUES: regrouped or test.width > ours.width,
        Reading.EMPTY_BRANCH: not regrouped and test.width < ours.width,
    }
    return [reading for reading, seen in applies.items() if seen]
