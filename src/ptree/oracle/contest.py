"""The candidates of some nodes, and the place of a tree's own tests among them."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import cast

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices
from ptree.growing.dialect import Dialect, Ruling, Stop
from ptree.oracle.following import Present
from ptree.splits.candidates import Candidates, join, measure
from ptree.splits.level import Level
from ptree.tree.questions import DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Value

NONE = -1


@frozen(eq=False, slots=False)
class Contest:
    """What a dialect makes of the nodes of a level. Lists are by node, and hold positions in `candidates` or `NONE`."""

    dialect: Dialect
    candidates: Candidates
    ruling: Ruling
    winner: list[int]
    """The candidate that ptree takes."""
    theirs: list[int]
    """The candidate that divides the rows as the tree's test does (rules A2 and A3)."""
    same: list[bool]
    """Whether the tree's test is the winner's, to the letter."""
    taken: Candidates
    """The tree's tests, measured."""

    @cached_property
    def scores(self) -> Floats:
        return self.dialect.scores(self.candidates)

    def at(self, node: int) -> range:
        """The candidates of one node."""
        return range(*self.candidates.node.searchsorted([node, node + 1]).tolist())

    def test(self, candidate: int) -> Test:
        return self.candidates.tests(slice(candidate, candidate + 1))[0]

    def best(self, node: int) -> int:
        """The winner or, failing that, the first that might win."""
        if self.winner[node] != NONE:
            return self.winner[node]
        return next((i for i in self.at(node) if self.ruling.may_win[i]), NONE)

    def may_stop(self, node: int) -> Stop | None:
        return next((stop for stop, applies in self.ruling.may_stop.items() if applies[node]), None)

    def obstacle(self, candidate: int) -> Stop | None:
        return next((stop for stop, applies in self.ruling.obstacles.items() if applies[candidate]), None)

    def allows(self, node: int) -> bool:
        """Might the tree's test win here?"""
        return self.same[node] or (self.theirs[node] != NONE and bool(self.ruling.may_win[self.theirs[node]]))


def contest(
    dialect: Dialect,
    level: Level[object],
    tests: Sequence[Test | None],
    present: Sequence[Present],
    tolerance: float,
    complete: bool,
) -> Contest:
    """Weigh the candidates: all of them if `complete`, else only those that might win."""
    candidates, taken = (
        dialect.candidates(level, None if complete else tolerance),
        measure(level, tests),
    )
    if complete:
        candidates = _with_unlisted(dialect, level, candidates, taken, tests, present)
    ruling, winners = dialect.ruling(level, candidates, tolerance), dialect.winners(level, candidates)
    winner, same = [NONE] * len(level), [False] * len(level)
    for node, i, test in zip(
        candidates.node[winners].tolist(), winners.tolist(), candidates.tests(winners), strict=True
    ):
        winner[node], same[node] = i, test == tests[node]

    theirs = [i if equal else NONE for i, equal in zip(winner, same, strict=True)]
    unsettled = [None if equal else test for test, equal in zip(tests, same, strict=True)]
    for node, i in _matches(candidates, taken, unsettled, present):
        if theirs[node] == NONE or i == winner[node] or ruling.may_win[i] > ruling.may_win[theirs[node]]:
            theirs[node] = i
    return Contest(dialect, candidates, ruling, winner, theirs, same, taken)


def _with_unlisted(
    dialect: Dialect,
    level: Level[object],
    candidates: Candidates,
    taken: Candidates,
    tests: Sequence[Test | None],
    present: Sequence[Present],
) -> Candidates:
    listed = [node for node, _ in _matches(candidates, taken, tests, present)]
    more = dialect.unlisted(level, taken.where(~np.isin(taken.node, listed)))
    return join(level, [candidates, more]) if more else candidates


def _matches(
    candidates: Candidates, taken: Candidates, tests: Sequence[Test | None], present: Sequence[Present]
) -> list[tuple[int, int]]:
    """Each node that has a test, with each candidate that divides its rows in the same way."""
    if not any(tests):
        return []
    place = np.full(len(tests), NONE)
    place[taken.node] = np.arange(len(taken))
    place[[test is None for test in tests]] = NONE
    own = place[candidates.node]
    (alike,) = ((own != NONE) & (_outline(candidates) == _outline(taken)[:, own]).all(axis=0)).nonzero()
    below, above = taken.below.tolist(), taken.above.tolist()
    same_first = (_first_rows(candidates)[alike] == _first_rows(taken)[own[alike]]).tolist()

    @cache
    def groups_at(node: int) -> tuple[frozenset[Value | None], set[frozenset[Value | None]]]:
        values = frozenset(present[node])
        return values, _groups(cast(DiscreteTest, tests[node]), values)

    def divides_alike(node: int, at: int, other: Test, as_many_first: bool) -> bool:
        if isinstance(other, ThresholdTest):
            # If the known rows go the same ways and the first branches are as large, the gaps go the same way too.
            return as_many_first and not (other.threshold < below[at] or other.threshold >= above[at])
        values, groups = groups_at(node)
        return _groups(other, values) == groups

    trials = zip(candidates.node[alike].tolist(), own[alike].tolist(), candidates.tests(alike), same_first, strict=True)
    return [(trial[0], i) for i, trial in zip(alike.tolist(), trials, strict=True) if divides_alike(*trial)]


def _outline(candidates: Candidates) -> Floats:
    """Figures that two tests share if they divide the rows alike, whatever the order of their branches."""
    squares = candidates.sum_branches(np.square(candidates.branch_rows, dtype=np.float64))
    return np.stack([candidates.feature, candidates.missing_rows, squares])


def _first_rows(candidates: Candidates) -> Indices:
    """The number of rows in each candidate's first branch."""
    first = np.full(len(candidates), len(candidates.owner))
    np.minimum.at(first, candidates.owner, np.arange(len(candidates.owner)))
    return candidates.branch_rows.take(first)


def _groups(test: DiscreteTest, present: frozenset[Value | None]) -> set[frozenset[Value | None]]:
    """The present values of each branch that has some; `None` stands for the gaps."""
    groups = [present.intersection(group or ()) for group in test.values]
    if None in test.values:
        groups[test.values.index(None)] = present.difference([None], *groups)
    if test.missing is not None:
        groups[test.missing] |= present.difference(*groups)
    return set(filter(None, groups))
