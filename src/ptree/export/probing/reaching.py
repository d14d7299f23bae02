"""Making a row that reaches a given split, by changing an ordinary row as little as possible."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import frozen

from ptree.arrays import Floats
from ptree.export.columns import missing_markers
from ptree.export.probing.grids import Grid, grid_of, is_near, thresholds_of
from ptree.prediction.one import own_branch
from ptree.tree.ensemble import Model, Precision
from ptree.tree.nodes import Leaf, Split, ThresholdSplit, Tree
from ptree.tree.schema import Discrete, Feature, Value
from ptree.tree.traverse import Path

Row: TypeAlias = tuple[Value | None, ...]
"""A value for each feature, with `None` for a missing one."""

ROWS_TO_TRY = 12
"""How many rows are tried at a split, in search of one for which the branches give different answers."""


class Allowed(NamedTuple):
    """The values of one feature that reach a node."""

    low: float = -inf
    high: float = inf
    values: tuple[Value, ...] = ()
    """A discrete feature has these values. A continuous feature has the numbers with `low < x <= high`."""
    missing: bool = True


@frozen(eq=False)
class Column:
    """What is known about one feature's inputs."""

    feature: Feature
    grid: Grid | None
    """`None` for a discrete feature."""
    known: Floats
    """The distinct cells of the ordinary rows, sorted."""
    thresholds: list[float]
    anything: Allowed
    markers: Sequence[float] = ()
    """The numbers, such as -999, that the model reads as missing values."""

    def admits(self, allowed: Allowed, value: Value | None) -> bool:
        if value is None:
            return allowed.missing
        if self.grid is None:
            return value in allowed.values
        return (
            allowed.low < float(value) <= allowed.high and self.grid.holds(float(value)) and value not in self.markers
        )

    def is_plain(self, value: Value | None) -> bool:
        """Is a value one that no probe is about? If the rest of a probe is plain, a failure has only one suspect."""
        if value is None or self.grid is None:
            return value is not None
        return value != 0 and not is_near(float(value), self.thresholds)

    def choose(self, allowed: Allowed) -> list[Value | None]:
        """One allowed value, which is plain if any is. The list is empty if nothing is allowed."""
        choices = chain(allowed.values if self.grid is None else self._numbers(allowed, self.grid), [None])
        others: list[Value | None] = []
        for value in choices:
            if self.admits(allowed, value):
                if self.is_plain(value):
                    return [value]
                others.append(value)
        return others[:1]

    def _numbers(self, allowed: Allowed, grid: Grid) -> Iterator[float]:
        """Numbers from the most ordinary to the least: the data's own, then round ones, then those at the bounds."""
        first, past = self.known.searchsorted([allowed.low, allowed.high], "right").tolist()
        middle = self.known[(first + past) // 2 : past][:2].tolist()
        yield from middle
        yield grid.nearest(1.0)
        bounds = [bound for bound in (allowed.low, allowed.high) if grid.holds(bound)]
        for number in *middle, *bounds:
            yield from reversed(grid.short(number))
            yield from (grid.nearest(number + step) for step in (0.5, -0.5))
        if len(bounds) == 2:
            yield grid.nearest(allowed.low / 2 + allowed.high / 2)
        for bound in bounds:
            yield from grid.around(bound)


def columns_of(model: Model[object], cells: Floats, dtypes: Sequence[Precision], missing: bool) -> list[Column]:
    """`cells` has the ordinary rows, as features x rows. `missing` says whether the model takes missing values."""
    columns = []
    for feature, own, thresholds, dtype in zip(model.schema.features, cells, thresholds_of(model), dtypes, strict=True):
        known = np.unique(own[~np.isnan(own)])
        if isinstance(feature, Discrete):
            columns.append(Column(feature, None, known, [], Allowed(values=feature.values, missing=missing)))
        else:
            grid, markers = grid_of(feature, known, dtype), missing_markers(feature, model.schema)
            columns.append(Column(feature, grid, known, thresholds, Allowed(missing=missing), markers))
    return columns


class Visit(NamedTuple):
    """A node, with a row that reaches it."""

    node: Tree[object]
    path: Path
    row: Row
    limits: Mapping[int, Allowed]
    """By position, what is allowed for each feature that the path tests."""


def visits(start: Visit, columns: list[Column]) -> Iterator[Visit]:
    """The nodes that some row can reach, a depth at a time."""
    pending = deque([start])
    while pending:
        yield (visit := pending.popleft())
        node, path, row, limits = visit
        if isinstance(node, Leaf):
            continue
        position = node.schema.position(node.feature)
        column = columns[position]
        for branch, allowed in enumerate(by_branch(node, limits.get(position, column.anything))):
            for value in [row[position]] if column.admits(allowed, row[position]) else column.choose(allowed):
                changed = (*row[:position], value, *row[position + 1 :])
                pending.append(Visit(node.children[branch], (*path, branch), changed, {**limits, position: allowed}))


def by_branch(split: Split[object], allowed: Allowed) -> list[Allowed]:
    """Of the values that reach a split, those that surely take each branch."""
    if isinstance(split, ThresholdSplit):
        cut = split.threshold
        parts = [allowed._replace(high=min(allowed.high, cut)), allowed._replace(low=max(allowed.low, cut))]
    else:
        groups: dict[int | None, list[Value]] = {}
        for value in allowed.values:
            groups.setdefault(own_branch(split, value), []).append(value)
        parts = [Allowed(values=tuple(groups.get(branch, ()))) for branch in range(len(split.children))]
    takes_missing = [
        split.missing == branch or (split.missing is None and child.weight > 0)
        for branch, child in enumerate(split.children)
    ]
    return [
        part._replace(missing=allowed.missing and takes and not split.surrogates)
        for part, takes in zip(parts, takes_missing, strict=True)
    ]


def telling_row(visit: Visit, columns: list[Column]) -> Row:
    """A row that reaches a split, and whose answer depends on the branch. With any other, a wrong turn stays hidden."""
    split = visit.node
    for _, _, row, limits in islice(visits(visit, columns), ROWS_TO_TRY):
        is_plain = all(row[j] == visit.row[j] or columns[j].is_plain(row[j]) for j in limits)
        if is_plain and len({_label(child, row) for child in split.children}) > 1:
            return row
    return visit.row


def _label(node: Tree[object], row: Row) -> object:
    """The label of a complete row. A value that belongs to no branch takes the first."""
    while not isinstance(node, Leaf):
        node = node.children[own_branch(node, row[node.schema.position(node.feature)]) or 0]
    return node.label
