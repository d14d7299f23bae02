"""Does any one right tree give all these answers? If none does, some of them are in conflict.

Once a test has sent each query to a branch, the branches are independent. So a node can give its queries' answers if it
may be a leaf that does, or has a right test below which every child can.
"""

from collections import defaultdict
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import field, frozen

from ptree import Discrete, Node, Test, ThresholdTest
from ptree.arrays import Floats, Indices, Mask
from ptree.conformance.probes.right_trees import Place, RightTrees
from ptree.oracle.contracts.budget import Undecided
from ptree.spec.candidates import midpoint
from ptree.spec.partition import branches
from ptree.tree.questions import NO_BRANCH

Queries: TypeAlias = frozenset[int]
NONE = Queries()


class Bounds(NamedTuple):
    """The least and the most that the right subtrees of a node may say to each query, in the terms of `Place.says`."""

    low: Floats
    high: Floats


class Route(NamedTuple):
    """Where a test sends each query."""

    branch: Indices
    """`NO_BRANCH` if the query is divided."""
    is_free: Mask
    """No row at the node has its value, so a right tree may send it anywhere or nowhere (rule A3)."""
    cells: Floats
    low: float = 0
    high: float = 0
    """A threshold may be anywhere from `low` up to `high` (rule A2)."""


class Strays(NamedTuple):
    """The queries that a split which divides nothing could turn aside at a node (rule A18)."""

    is_beyond: Mask
    """In some feature it lies beyond the node's rows, so it may come to an empty leaf."""
    is_absent: Mask
    """That feature is discrete, so there may be no branch for it, and then no answer."""
    is_free: Mask
    """ID3 does make such a split here, and its programs then fall back on anything."""


@frozen(eq=False)
class Answers:
    """What a learner said to some queries."""

    queries: Node[object]
    given: Floats
    """By query: a number, or a position among the classes. NaN if the answer is neither."""
    undecided: list[Undecided] = field(factory=list, init=False)
    """Where the answers had to be taken on trust."""
    _conflicts: dict[Place, list[Queries]] = field(factory=lambda: defaultdict(list), init=False)
    _bounds: dict[Place, Bounds] = field(factory=dict, init=False)

    def conflict_in(self, trees: RightTrees, asked: Queries) -> Queries:
        """Some of the queries whose answers no right tree gives together; none if one gives them all."""
        found = NONE
        try:
            for root in trees.roots:
                if not (own := self.conflict(root, asked)):
                    return NONE
                found |= own
        except Undecided as reason:
            self.undecided.append(reason)
            return NONE
        return found

    def conflict(self, place: Place, asked: Queries) -> Queries:
        """The same, for the right subtrees of one node."""
        for known in self._conflicts[place]:
            if known <= asked:
                return known
        fits, (is_beyond, is_absent, is_free) = self._fit(*place.says), self._strays(place)
        asked -= _where(is_free | (is_beyond & fits) | (is_absent & np.isnan(self.given)))
        found = NONE
        try:
            for test in place.choices() if asked else ():
                if not (own := self._of_split(place, test, asked) if test else self._of_leaf(fits, asked)):
                    return NONE
                found |= own
        except Undecided as reason:
            self.undecided.append(reason)
            return NONE
        if found:
            self._conflicts[place].append(found)
        return found

    def _of_leaf(self, fits: Mask, asked: Queries) -> Queries:
        """Of tied labels, a leaf says only one."""
        if wrong := [i for i in asked if not fits[i]]:
            return Queries([min(wrong)])
        by_answer = {self.given[i]: i for i in sorted(asked, reverse=True)}
        return Queries(by_answer.values()) if len(by_answer) > 1 and self.queries.moments is None else NONE

    def _of_split(self, place: Place, test: Test, asked: Queries) -> Queries:
        route, children = self._route(place, test), place.children(test)
        asked -= _where(route.is_free)
        if divided := asked & _where(route.branch == NO_BRANCH):
            if wrong := divided - _where(self._fit(*self._blend(children))):
                return Queries([min(wrong)])
            asked -= divided
        if not isinstance(test, ThresholdTest):
            return self._in_children(children, route.branch, asked)[1]

        # A conflict in one child shows which way the threshold would have to move.
        found, low, high = NONE, route.low, route.high
        while low < high:
            branch = np.where(np.isnan(route.cells), route.branch, route.cells > midpoint(*np.array([low, high])))
            side, own = self._in_children(children, branch, asked)
            if not own:
                return NONE
            found, cells = found | own, route.cells[list(own)]
            if side == 0:
                high = np.fmax.reduce(cells, initial=low)
            else:
                low = np.fmin.reduce(cells, initial=high)
        return found

    def _in_children(self, children: list[Place | None], branch: Indices, asked: Queries) -> tuple[int, Queries]:
        """A child that has a conflict, and that conflict. The smaller children are quicker to ask."""
        filled = [(i, child) for i, child in enumerate(children) if child]
        for i, child in sorted(filled, key=lambda pair: len(pair[1].node.rows)):
            if (own := asked & _where(branch == i)) and (found := self.conflict(child, own)):
                return i, found
        return 0, NONE

    def _fit(self, low: Floats, high: Floats) -> Mask:
        """Is each answer within these bounds? A label is if it may be the cheapest."""
        fits: Mask
        if self.queries.moments:
            fits = (low[..., 0] <= self.given) & (self.given <= high[..., 0])
        else:
            is_given = self.given[:, None] == np.arange(low.shape[-1])
            fits = (is_given & (low <= high.min(axis=-1, keepdims=True))).any(axis=1)
        return fits

    def _blend(self, children: list[Place | None]) -> Bounds:
        """For a query that is divided among these (rule 9.2)."""
        filled = [child for child in children if child]
        weights = np.array([child.node.weight for child in filled])
        parts = np.array([self.bounds(child) for child in filled])
        return Bounds(*(parts * (weights / weights.sum())[:, None, None, None]).sum(axis=0))

    def bounds(self, place: Place) -> Bounds:
        """These hold for each query by itself, since what a blend comes to depends on several branches at once."""
        if place in self._bounds:
            return self._bounds[place]
        shape = len(self.given), len(place.says[0])
        low, high = np.full(shape, np.inf), np.full(shape, -np.inf)

        def allow(queries: Mask | bool, least: Floats | float = -np.inf, most: Floats | float = np.inf) -> None:
            np.minimum(low, least, out=low, where=np.reshape(queries, (-1, 1)))
            np.maximum(high, most, out=high, where=np.reshape(queries, (-1, 1)))

        is_beyond, _, is_free = self._strays(place)
        allow(is_beyond, *place.says)
        allow(is_free)
        try:
            for test in place.choices():
                if test is None:
                    allow(True, *place.says)
                    continue
                route, children = self._route(place, test), place.children(test)
                is_between = (route.low < route.cells) & (route.cells < route.high)
                for i, child in enumerate(children):
                    if child:
                        allow((route.branch == i) | is_between, *self.bounds(child))
                allow(route.branch == NO_BRANCH, *self._blend(children))
                allow(route.is_free)
        except Undecided as reason:
            self.undecided.append(reason)
            allow(True)
        return self._bounds.setdefault(place, Bounds(low, high))

    def _route(self, place: Place, test: Test) -> Route:
        theirs, cells = place.node.cells(test.feature), self.queries.cells(test.feature)
        branch = branches(self.queries, test)
        if not isinstance(test, ThresholdTest):
            return Route(branch, ~_is_among(cells, theirs), cells)
        below, above = theirs[theirs <= test.threshold], theirs[theirs > test.threshold]
        if not len(above):  # "is it missing?" may be written as a threshold beyond either end (rule 16.2)
            return Route(branch, (cells < below.min()) | (cells > below.max()), cells, below.max(), np.inf)
        return Route(branch, np.isnan(cells) & ~np.isnan(theirs).any(), cells, below.max(), above.min())

    def _strays(self, place: Place) -> Strays:
        is_absent = is_beyond = np.zeros(len(self.given), bool)
        for feature in place.node.data.schema.features:
            theirs, cells = place.node.cells(feature.name), self.queries.cells(feature.name)
            if isinstance(feature, Discrete):
                is_absent = is_absent | ~_is_among(cells, theirs)
            else:
                is_within = (np.fmin.reduce(theirs) <= cells) & (cells <= np.fmax.reduce(theirs))
                is_beyond = is_beyond | ~(is_within | (np.isnan(cells) & np.isnan(theirs).any()))
        is_idle = place.trees.options.discrete == "multiway" and is_absent.any() and place.gains_nothing
        return Strays(is_beyond | is_absent, is_absent, is_absent & bool(is_idle))


def _is_among(cells: Floats, others: Floats) -> Mask:
    """Of discrete cells. Here a missing value is one more value."""
    return np.isin(np.nan_to_num(cells, nan=-1), np.nan_to_num(others, nan=-1))


def _where(mask: Mask) -> Queries:
    return Queries(mask.nonzero()[0].tolist())
