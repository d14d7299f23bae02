"""Does any one right tree give all these answers? If none does, some of them are in conflict.

Once a test has sent each query to a branch, the branches are independent. So a node can give its queries' answers if it
may be a leaf that does, or has a right test below which every child can.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from ptree import Dataset, Discrete, Node, Test, ThresholdTest
from ptree.arrays import Floats, Indices, Mask
from ptree.oracle.auditing.answers import right_numbers
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.auditing.tolerances import prediction_error
from ptree.oracle.contracts.budget import Undecided
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.oracle.contracts.textbook import ZERO_GAIN
from ptree.spec.candidates import midpoint
from ptree.spec.costs import expected_costs
from ptree.spec.leaves import NO_CANDIDATE
from ptree.spec.partition import branches
from ptree.tree.questions import NO_BRANCH

DEEPEST = 100
"""The search uses Python's call stack."""

Queries: TypeAlias = frozenset[int]
NONE = Queries()


class Bounds(NamedTuple):
    """The least and the most that a right tree may answer: its number, or else the expected cost of each label."""

    low: Floats
    high: Floats


class Route(NamedTuple):
    """Where a test sends each query."""

    branch: Indices
    """`NO_BRANCH` if the query is divided."""
    is_free: Mask
    """No row at the node has the query's value, so a right tree may send the query anywhere or nowhere (rule A3)."""
    cells: Floats
    low: float = 0
    high: float = 0
    """A threshold may be anywhere from `low` up to `high` (rule A2)."""


class Strays(NamedTuple):
    """The queries that a split which divides nothing could turn aside at a node (rule A18)."""

    is_beyond: Mask
    """In some feature the query lies beyond the node's rows, so it may reach an empty leaf."""
    is_absent: Mask
    """That feature is discrete, so the query may have no branch, and then it gets no answer."""
    is_free: Mask
    """ID3 does make such a split here, and programs differ in what they then answer, so any answer is right."""


class Conflicts:
    """The search for a right tree that gives a learner's answers to some queries.

    `given` has the answer to each query: a number, or a position among the classes, or NaN if it is neither.
    """

    def __init__(self, judge: Judge, trees: RightTrees, data: Dataset[object], queries: Node[object], given: Floats):
        self.judge, self.trees, self.data, self.queries, self.given = judge, trees, data, queries, given
        self.gave_up: Undecided | None = None
        """Set if some answers had to be taken on trust."""
        self._conflicts = defaultdict[Node[object], list[Queries]](list)
        self._bounds: dict[tuple[Node[object], int | None], Bounds] = {}
        self._as_leaf, self._strays = cache(self._leaf_bounds), cache(self._find_strays)

    def among(self, asked: Queries) -> Queries:
        """Some of the queries whose answers no right tree gives together. There are none if one tree gives them all."""
        found = NONE
        try:
            for root in self.trees.roots(self.data):
                if not (own := self._conflict(root, asked)):
                    return NONE
                found |= own
        except Undecided as reason:
            self.gave_up = reason
            return NONE
        return found

    def _choices(self, node: Node[object]) -> Iterator[Test | None]:
        """Each test that is right at a node, and `None` if a leaf is."""
        if self.judge.allow_early_leaves or self.judge.is_best_first:
            yield None
        if node.depth > DEEPEST:
            raise Undecided(f"predictions cannot be checked below depth {DEEPEST}")
        yield from self.trees.right_tests(node)

    def _leaf_bounds(self, node: Node[object]) -> Bounds:
        costs, tolerance = node.data.schema.costs, self.judge.contract.tolerance
        if node.data.schema.regression:
            (low, high), error = right_numbers(node), prediction_error(self.data.numbers, tolerance)
            return Bounds(np.array([low - error]), np.array([high + error]))
        shares = node.counts / node.weight
        expected = expected_costs(shares, costs) if costs else 1 - shares
        return Bounds(expected, expected + tolerance * np.max(costs or 1))

    def _conflict(self, node: Node[object], asked: Queries) -> Queries:
        """`among`, for the right subtrees of one node."""
        for known in self._conflicts[node]:
            if known <= asked:
                return known
        fits, (is_beyond, is_absent, is_free) = self._fit(*self._as_leaf(node)), self._strays(node)
        asked -= _where(is_free | (is_beyond & fits) | (is_absent & np.isnan(self.given)))
        found = NONE
        try:
            for test in self._choices(node) if asked else ():
                if not (own := self._of_split(node, test, asked) if test else self._of_leaf(fits, asked)):
                    return NONE
                found |= own
        except Undecided as reason:
            self.gave_up = reason
            return NONE
        if found:
            self._conflicts[node].append(found)
        return found

    def _of_leaf(self, fits: Mask, asked: Queries) -> Queries:
        """A leaf says only one label, even if several are tied."""
        if wrong := [i for i in asked if not fits[i]]:
            return Queries([min(wrong)])
        by_answer = {self.given[i]: i for i in sorted(asked, reverse=True)}
        return Queries(by_answer.values()) if len(by_answer) > 1 and self.queries.moments is None else NONE

    def _of_split(self, node: Node[object], test: Test, asked: Queries) -> Queries:
        route, children = self._route(node, test), self.trees.children(node, test)
        asked -= _where(route.is_free)
        if divided := asked & _where(route.branch == NO_BRANCH):
            # Most answers fit the first right subtrees. Only if some do not are all the tied subtrees listed.
            doubtful = divided - _where(self._fit(*self._blend(children, most=1)))
            if doubtful and (wrong := doubtful - _where(self._fit(*self._blend(children, most=None)))):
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

    def _in_children(
        self, children: Sequence[Node[object] | None], branch: Indices, asked: Queries
    ) -> tuple[int, Queries]:
        """A child that has a conflict, and that conflict. The smaller children are quicker to ask."""
        filled = [(i, child) for i, child in enumerate(children) if child]
        for i, child in sorted(filled, key=lambda pair: len(pair[1].rows)):
            if (own := asked & _where(branch == i)) and (found := self._conflict(child, own)):
                return i, found
        return 0, NONE

    def _fit(self, low: Floats, high: Floats) -> Mask:
        """Is each answer within these bounds? A label fits if it may be the cheapest."""
        fits: Mask
        if self.queries.moments:
            fits = (low[..., 0] <= self.given) & (self.given <= high[..., 0])
        else:
            is_given = self.given[:, None] == np.arange(low.shape[-1])
            fits = (is_given & (low <= high.min(axis=-1, keepdims=True))).any(axis=1)
        return fits

    def _blend(self, children: Sequence[Node[object] | None], most: int | None) -> Bounds:
        """The bounds for a query that is divided among these children (rule 9.2)."""
        filled = [child for child in children if child]
        weights = np.array([child.weight for child in filled])
        parts = np.array([self._subtree_bounds(child, most) for child in filled])
        return Bounds(*(parts * (weights / weights.sum())[:, None, None, None]).sum(axis=0))

    def _subtree_bounds(self, node: Node[object], most: int | None) -> Bounds:
        """The bounds over the right subtrees of a node, following at most `most` tied choices at each node below.

        They hold for each query by itself. A blend depends on several branches at once, so no more is checked.
        """
        if (node, most) in self._bounds:
            return self._bounds[node, most]
        shape = len(self.given), len(self._as_leaf(node)[0])
        low, high = np.full(shape, np.inf), np.full(shape, -np.inf)

        def allow(queries: Mask | bool, least: Floats | float = -np.inf, most: Floats | float = np.inf) -> None:
            np.minimum(low, least, out=low, where=np.reshape(queries, (-1, 1)))
            np.maximum(high, most, out=high, where=np.reshape(queries, (-1, 1)))

        is_beyond, _, is_free = self._strays(node)
        allow(is_beyond, *self._as_leaf(node))
        allow(is_free)
        try:
            for test in islice(self._choices(node), most):
                if test is None:
                    allow(True, *self._as_leaf(node))
                    continue
                route, children = self._route(node, test), self.trees.children(node, test)
                is_between = (route.low < route.cells) & (route.cells < route.high)
                for i, child in enumerate(children):
                    if child:
                        allow((route.branch == i) | is_between, *self._subtree_bounds(child, most))
                allow(route.branch == NO_BRANCH, *self._blend(children, most))
                allow(route.is_free)
        except Undecided as reason:
            self.gave_up = reason
            allow(True)
        return self._bounds.setdefault((node, most), Bounds(low, high))

    def _route(self, node: Node[object], test: Test) -> Route:
        theirs, cells = node.cells(test.feature), self.queries.cells(test.feature)
        branch = branches(self.queries, test)
        if not isinstance(test, ThresholdTest):
            return Route(branch, ~_is_among(cells, theirs), cells)
        below, above = theirs[theirs <= test.threshold], theirs[theirs > test.threshold]
        if not len(above):  # "is it missing?" may be written as a threshold beyond either end (rule 16.2)
            return Route(branch, (cells < below.min()) | (cells > below.max()), cells, below.max(), np.inf)
        return Route(branch, np.isnan(cells) & ~np.isnan(theirs).any(), cells, below.max(initial=-np.inf), above.min())

    def _find_strays(self, node: Node[object]) -> Strays:
        is_absent = is_beyond = np.zeros(len(self.given), bool)
        for feature in node.data.schema.features:
            theirs, cells = node.cells(feature.name), self.queries.cells(feature.name)
            if isinstance(feature, Discrete):
                is_absent = is_absent | ~_is_among(cells, theirs)
            else:
                is_within = (np.fmin.reduce(theirs) <= cells) & (cells <= np.fmax.reduce(theirs))
                is_beyond = is_beyond | ~(is_within | (np.isnan(cells) & np.isnan(theirs).any()))
        is_idle = is_absent.any() and self._may_split_idly(node)
        return Strays(is_beyond | is_absent, is_absent, is_absent & bool(is_idle))

    def _may_split_idly(self, node: Node[object]) -> bool:
        """Whether ID3 may make a split here that divides nothing, because no other split gains anything."""
        learner, options = self.judge.contract.learner, self.judge.contract.options
        if not options or options.discrete != "multiway" or learner.stop(node):
            return False
        return next(self.trees.rulings(node)).may_stop in (NO_CANDIDATE, ZERO_GAIN)


def _is_among(cells: Floats, others: Floats) -> Mask:
    """Which discrete cells occur among the others? Here a missing value counts as one more value."""
    return np.isin(np.nan_to_num(cells, nan=-1), np.nan_to_num(others, nan=-1))


def _where(mask: Mask) -> Queries:
    return Queries(mask.nonzero()[0].tolist())
