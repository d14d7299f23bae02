"""How a split that is right differs from the one that ptree makes (rules A1 to A5)."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from ptree.oracle.contest import Contest
from ptree.oracle.findings import Reading, Seen
from ptree.oracle.following import Visit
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
    found = []
    if isinstance(test, ThresholdTest):
        found += [Reading.THRESHOLD] * (test.threshold != cast(ThresholdTest, ours).threshold)
    else:
        cells, feature = rivals.node.cells(test.feature), cast(Discrete, visit.tree.schema[test.feature])
        present = np.unique(cells[~np.isnan(cells)]).astype(np.intp).tolist()
        found += _regrouped(test, cast(DiscreteTest, ours), present, feature)
    if (test.missing, test.surrogates) != (ours.missing, ours.surrogates) and Reading.BRANCH_ORDER not in found:
        found.append(Reading.GAP_BRANCH)
    yield from (Seen(reading, visit.trail, tests=(test, ours)) for reading in found)


def _regrouped(test: DiscreteTest, ours: DiscreteTest, present: list[int], feature: Discrete) -> list[Reading]:
    """How two tests differ that make the same groups of the present values."""
    ways = list(
        zip(branch_of_each_value(ours.values, feature), branch_of_each_value(test.values, feature), strict=True)
    )
    pairs = sorted({way for way in ways if NO_BRANCH not in way})
    if len(pairs) != len(dict(pairs)) or len(pairs) != len({theirs for _, theirs in pairs}):
        regrouped, pairs = True, sorted({ways[code] for code in present})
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
