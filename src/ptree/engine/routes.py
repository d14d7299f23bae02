"""Which branch each of many rows takes at each of many tests, and the rows of the children (rules 6, 9.4 and 9.5)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import define

from ptree.arrays import Floats, Indices
from ptree.engine.segments import offsets, owners, ranges, rough_sums
from ptree.errors import PtreeError
from ptree.limits import MAX_CELLS, MAX_ROWS
from ptree.spec.partition import branch_shares
from ptree.spec.weights import sums_by
from ptree.tree.nodes import Split
from ptree.tree.questions import NO_BRANCH, Groups, Test
from ptree.tree.schema import Continuous, Discrete, Schema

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
        self.first, self.last = offsets(sizes).astype(np.float64), sizes - 1.0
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
        places: Indices = (np.fmin(np.fmax(cells, 0), self.last.take(tests)) + self.first.take(tests)).astype(np.intp)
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
        """Some of the tests, none of which may have surrogates."""
        listed, missing = (None if each is None else each[tests] for each in (self.listed, self.missing))
        low = None if self.low is None else self.low[tests]
        return Routes(self.feature[tests], self.width[tests], self.high[tests], low, listed, self.lookup, missing)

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


def routes_of(tests: Sequence[Test | Split[object] | None], schema: Schema[object]) -> Routes:
    """Tests, or the splits that ask them, as arrays. `None` stands for a leaf."""
    rows, listed = [], dict[tuple[Discrete, Groups], int]()
    for test in tests:
        if test is None:
            rows.append((0, 0, np.inf, -np.inf, 0, 0))
            continue
        position, missing = schema.position(test.feature), NO_BRANCH if test.missing is None else test.missing
        feature, groups = schema.features[position], getattr(test, "values", None)
        if isinstance(feature, Continuous) != (groups is None):
            kind = "continuous, so it needs a" if groups else "discrete, so it takes no"
            raise PtreeError(f"feature {test.feature!r} is {kind} threshold")
        if isinstance(feature, Continuous) or groups is None:
            rows.append((position, 2, getattr(test, "threshold"), -np.inf, 0, missing))  # noqa: B009
        elif groups[1:] == (None,) and len(groups[0]) == 1:
            rows.append((position, 2, code := feature.codes[groups[0][0]], code, 0, missing))
        else:
            place = listed.setdefault((feature, groups), len(listed) + 1)
            rows.append((position, len(groups), np.inf, -np.inf, place, missing))
    table = np.array(rows, np.float64).T.copy()
    features, width, places, sides = table[[0, 1, 4, 5]].astype(np.intp)
    routes = Routes(features, width, table[2], table[3] if (table[3] >= 0).any() else None)
    if listed:
        routes.listed, routes.lookup = places, Lookup(list(listed))
    if (sides[width > 0] != NO_BRANCH).any() or not width.all():
        routes.missing = sides
    for rank in range(max(len(test.surrogates) if test else 0 for test in tests)):
        stand_ins = [test.surrogates[rank] if test and rank < len(test.surrogates) else None for test in tests]
        leads_to = np.array([branch for each in stand_ins if each for branch in each.branches])
        other = routes_of([each.test if each else None for each in stand_ins], schema)
        routes.surrogates = (*routes.surrogates, (other, leads_to))
    return routes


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
    (gaps,) = (branch == NO_BRANCH).nonzero()
    if not len(gaps):
        return None, child, weights
    child[gaps], parent = first[-1], owners(widths)
    known = (sums_by if exact else rough_sums)(child, weights, first.item(-1) + 1)[:-1]
    shares = branch_shares(known, rough_sums(parent, known)[parent], widths[parent], least_share)

    (takers,) = shares.nonzero()
    first_taker = takers.searchsorted(first)
    copies = (first_taker[1:] - first_taker[:-1]).take(node.take(gaps))
    if len(node) - len(gaps) + copies.sum() > (most := min(MAX_ROWS, MAX_CELLS // features)):
        raise PtreeError(f"dividing the rows with missing values makes over {most:,} fragments; {SMALLER_TREE}")
    each = np.ones(len(node), np.intp)
    each[gaps] = copies
    source, places = owners(each), ranges(offsets(each).take(gaps), copies)
    child, weights = child.take(source), weights.take(source)
    child[places] = taken = takers.take(ranges(first_taker.take(node.take(gaps)), copies))
    weights[places] *= shares.take(taken)
    left = slice(None) if weights.all() else weights > 0  # a fragment can underflow
    return source[left], child[left], weights[left]
