"""Which branch each of many rows takes at each of many tests, and the rows of the children (rules 6, 9.4 and 9.5)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import define
from toolz import groupby

from ptree.arrays import Floats, Indices
from ptree.engine.segments import offsets, owners, ranges, rough_sums
from ptree.errors import PtreeError
from ptree.limits import MAX_CELLS, MAX_ROWS
from ptree.spec.partition import branch_shares
from ptree.spec.weights import sums_by
from ptree.tree.nodes import DiscreteSplit, ThresholdSplit, Tree
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Groups, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Discrete, Schema

SMALLER_TREE = "set min_branch_weight or max_depth, or leave out columns that are ids or mostly missing"

MOST_PLACES = 2**22
"""Past this many values in all, those of the discrete tests are searched for instead of being laid out in a table."""


class Cells(NamedTuple):
    """A features x rows array, flat, in whichever order it came."""

    flat: Floats
    feature_step: int
    row_step: int

    @staticmethod
    def of(cells: Floats) -> "Cells":
        if cells.flags.f_contiguous and not cells.flags.c_contiguous:
            return Cells(cells.ravel(order="F"), 1, len(cells))
        return Cells(cells.ravel(), cells.shape[1], 1)

    def at(self, features: Indices, rows: Indices) -> Floats:
        places = features * self.feature_step + rows if self.row_step == 1 else rows * self.row_step + features
        return self.flat.take(places)


class Lookup:
    """The branch of each value at some discrete tests. Test 0 stands for any other test, and always gives 0."""

    def __init__(self, tests: Sequence[tuple[Discrete, Groups]]) -> None:
        sizes = np.array([1, *(len(feature.values) for feature, _ in tests)])
        self.first, self.last = offsets(sizes), sizes - 1.0
        self.others = np.array([0, *(groups.index(None) if None in groups else NO_BRANCH for _, groups in tests)])
        listed = {
            start + feature.codes[value]: branch
            for start, (feature, groups) in zip(offsets(sizes)[1:].tolist(), tests, strict=False)
            for branch, group in enumerate(groups)
            for value in group or ()
        }
        self.places, self.branches = np.array(sorted({0: 0, **listed}.items())).T
        self.table: Indices | None = self.others.repeat(sizes) if self.first[-1] <= MOST_PLACES else None
        if self.table is not None:
            self.table[self.places] = self.branches

    def __call__(self, tests: Indices, cells: Floats) -> Indices:
        places: Indices = np.fmin(np.abs(cells), self.last.take(tests)).astype(np.intp)
        places += self.first.take(tests)
        if self.table is not None:
            return self.table.take(places)
        found = self.places.searchsorted(places, "right") - 1
        return np.where(self.places[found] == places, self.branches[found], self.others[tests])


@define
class Routes:
    """Some tests as arrays, each with one element for each test."""

    feature: Indices
    width: Indices
    """The number of branches; 0 where there is no test, and every cell takes branch 0."""
    high: Floats
    """A cell above this takes the second branch: the threshold, or the one value that is set against the rest."""
    low: Floats | None = None
    """So does a cell below this."""
    listed: Indices | None = None
    """For any other discrete test, its place in `lookup`."""
    lookup: Lookup | None = None
    missing: Indices | None = None
    """The branch of a missing value, or `NO_BRANCH` if it is divided."""
    surrogates: "Sequence[tuple[Routes, Indices]]" = ()
    """The first surrogate of each test, then the second ...; each with where its branches lead, end to end."""

    def take(self, tests: Indices) -> "Routes":
        """Some of the tests."""
        listed, missing = (None if each is None else each[tests] for each in (self.listed, self.missing))
        low = None if self.low is None else self.low[tests]
        surrogates = [
            (other.take(tests), leads_to[ranges(offsets(other.width)[tests], other.width[tests])])
            for other, leads_to in self.surrogates
        ]
        feature, width, high = self.feature[tests], self.width[tests], self.high[tests]
        return Routes(feature, width, high, low, listed, self.lookup, missing, surrogates)

    def own_branches(self, tests: Indices, cells: Floats) -> Indices:
        """The branch that each cell takes at its test, or `NO_BRANCH`."""
        second = cells > self.high.take(tests)
        if self.low is not None:
            second |= cells < self.low.take(tests)
        branch = second.astype(np.intp)
        if self.lookup and self.listed is not None:
            branch += self.lookup(self.listed.take(tests), cells)
        np.putmask(branch, np.isnan(cells), NO_BRANCH)
        return branch

    def branches(self, tests: Indices, rows: Indices, cells: Cells) -> Indices:
        """The branch that each row takes whole at its test, or `NO_BRANCH` if it is to be divided."""
        branch = self.own_branches(tests, cells.at(self.feature.take(tests), rows))
        for other, leads_to in self.surrogates:
            (lost,) = ((branch == NO_BRANCH) & (other.width.take(tests) > 0)).nonzero()
            taken = other.branches(tests[lost], rows[lost], cells)
            branch[lost] = np.where(taken < 0, taken, leads_to[offsets(other.width)[tests[lost]] + taken])
        if self.missing is not None:
            (lost,) = (branch == NO_BRANCH).nonzero()
            branch[lost] = self.missing.take(tests.take(lost))
        return branch


def routes_of(tests: Sequence[Test | Tree[object] | None], schema: Schema[object]) -> Routes:
    """Tests, or the nodes that ask them, as arrays. A leaf asks none."""
    cuts = {i: each for i, each in enumerate(tests) if isinstance(each, _CUTS)}
    groupings = {i: each for i, each in enumerate(tests) if isinstance(each, _GROUPINGS)}
    asking, places = [*cuts.values(), *groupings.values()], np.array([*cuts, *groupings], np.intp)

    (feature, width, missing), high = np.zeros((3, len(tests)), np.intp), np.full(len(tests), np.inf)
    feature[places], width[places] = list(map(schema.positions.__getitem__, [test.feature for test in asking])), 2
    missing[places] = [NO_BRANCH if test.missing is None else test.missing for test in asking]
    high[places[: len(cuts)]] = [test.threshold for test in cuts.values()]
    routes = Routes(feature, width, high, missing=missing)

    is_discrete = np.array([isinstance(each, Discrete) for each in schema.features], bool).take(feature.take(places))
    for i in np.flatnonzero(is_discrete != (np.arange(len(places)) >= len(cuts))):
        kind = "discrete, so it takes no" if is_discrete[i] else "continuous, so it needs a"
        raise PtreeError(f"feature {asking[i].feature!r} is {kind} threshold")
    _add_groupings(routes, {i: (test.feature, test.values) for i, test in groupings.items()}, schema)

    routes.surrogates = surrogate_routes([getattr(test, "surrogates", ()) for test in tests], schema)
    return routes


def surrogate_routes(surrogates: Sequence[Sequence[Surrogate]], schema: Schema[object]) -> list[tuple[Routes, Indices]]:
    """`Routes.surrogates`, from the surrogates of each test."""
    routes = []
    for rank in range(max(map(len, surrogates), default=0)):
        tests = [own[rank].test if rank < len(own) else None for own in surrogates]
        leads_to = [branch for own in surrogates if rank < len(own) for branch in own[rank].branches]
        routes.append((routes_of(tests, schema), np.array(leads_to)))
    return routes


_CUTS, _GROUPINGS = (ThresholdTest, ThresholdSplit), (DiscreteTest, DiscreteSplit)


def _add_groupings(routes: Routes, groupings: dict[int, tuple[str, Groups]], schema: Schema[object]) -> None:
    """One value against the rest is a pair of bounds. Any other discrete test is listed."""
    listed: list[tuple[Discrete, Groups]] = []
    low, numbers = np.full(len(routes.high), -np.inf), np.zeros_like(routes.width)
    for (name, groups), places in groupby(groupings.__getitem__, groupings).items():
        feature = schema.discrete(name)
        if groups[1:] == (None,) and len(first := groups[0] or ()) == 1:
            routes.low = low
            low[places] = routes.high[places] = feature.codes[first[0]]
        else:
            listed.append((feature, groups))
            routes.width[places], numbers[places] = len(groups), len(listed)
    if listed:
        routes.listed, routes.lookup = numbers, Lookup(listed)


def divide(
    widths: Indices,
    node: Indices,
    branch: Indices,
    weights: Floats,
    least_share: float = 0,
    exact: bool = True,
    features: int = 1,
) -> tuple[Indices | None, Indices, Floats]:
    """The entries of the children: the entry that each came from (`None` if its own), its child, and its weight.

    Node `i` has `widths[i]` children, numbered on from those of the nodes before it. An entry with a branch enters it
    whole (rule 6.1). Any other enters every branch, with that child's share of the known weight (rule 6.2).

    >>> divide(np.array([2]), np.array([0, 0, 0]), np.array([0, 1, NO_BRANCH]), np.array([3.0, 1.0, 1.0]))
    (array([0, 1, 2, 2]), array([0, 1, 0, 1]), array([3.  , 1.  , 0.75, 0.25]))
    """
    first = offsets(widths)
    child = first.take(node) + branch
    (divided,) = (branch == NO_BRANCH).nonzero()
    if not len(divided):
        return None, child, weights
    child[divided], parent = first[-1], owners(widths)
    known = (sums_by if exact else rough_sums)(child, weights, first.item(-1) + 1)[:-1]
    shares = branch_shares(known, rough_sums(parent, known)[parent], widths[parent], least_share)

    (takers,) = shares.nonzero()
    first_taker = takers.searchsorted(first)
    copies = (first_taker[1:] - first_taker[:-1]).take(node.take(divided))
    if len(node) - len(divided) + copies.sum() > (most := min(MAX_ROWS, MAX_CELLS // features)):
        raise PtreeError(f"dividing the rows with missing values makes over {most:,} fragments; {SMALLER_TREE}")
    each = np.ones(len(node), np.intp)
    each[divided] = copies
    source, places = owners(each), ranges(offsets(each).take(divided), copies)
    child, weights = child.take(source), weights.take(source)
    child[places] = taken = takers.take(ranges(first_taker.take(node.take(divided)), copies))
    weights[places] *= shares.take(taken)
    left = slice(None) if weights.all() else weights > 0  # a fragment can underflow
    return source[left], child[left], weights[left]
