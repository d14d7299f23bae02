"""The columns of a labelled table, sorted by their roles."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from ptree.arrays import Indices
from ptree.data.columns import NO_CODE, Column, Numbers, Places, as_numbers
from ptree.data.dataset import Dataset
from ptree.data.doubts import Doubt, read_each
from ptree.data.kinds import known_categories, typed
from ptree.data.parsing import as_continuous
from ptree.data.table import Table, check_size
from ptree.data.values import sort_key
from ptree.errors import PtreeError
from ptree.tree.schema import L

T = TypeVar("T")

ColumnReader = Callable[[Column, Places], Column]


@frozen(eq=False)
class Parts:
    """The features, the target, and the other columns that have a cell for each row."""

    features: Table
    target: Column
    weights: Column | None = None
    groups: Column | None = None
    counts: Column | None = None
    extra: Mapping[str, Column] = field(factory=dict)
    source_rows: Indices | None = None
    """After `counts` have been applied, the row of the caller's table that each row is a copy of."""

    def __attrs_post_init__(self) -> None:
        roles = {"weights": self.weights, "groups": self.groups, "counts": self.counts}
        for role, column in (roles | {f"cells in extra[{name!r}]": each for name, each in self.extra.items()}).items():
            if column is not None:
                require_length(len(column), self.features.size, role)

    def typed(self, feature: ColumnReader, target: ColumnReader) -> "Parts":
        """Repeat each row by its count, drop or refuse unlabelled rows, and type the columns with these functions."""
        parts = self if self.counts is None else self._repeated(self.counts)
        with suppress(Doubt):  # a doubt about the target is reported below, with those about the features
            parts = evolve(parts, target=target(parts.target, parts.features.places))._labelled()
        source, places, weights = parts.features, parts.features.places, parts.weights

        def read(column: Column, places: Places) -> Column:
            return (target if column is parts.target else feature)(column, places)

        *columns, labels = read_each([*source.columns, parts.target], read, places)
        extra = parts.extra
        if places.source:  # only a file gives these as text
            weights = weights and read_each([weights], as_continuous, places)[0]
            extra = dict(zip(extra, read_each(extra.values(), typed, places), strict=True))
        matrix = source.matrix if all(isinstance(each, Numbers) for each in columns) else None
        features = evolve(source, columns=tuple(columns), matrix=matrix)
        return evolve(parts, features=features, target=labels, weights=weights, extra=extra)

    def attached_to(self, data: Dataset[L]) -> Dataset[L]:
        """The table with these groups and extra columns."""
        groups = None if self.groups is None else _group_numbers(self.groups, self.features.places)
        extra = {name: _as_array(column) for name, column in self.extra.items()}
        return evolve(data, groups=groups, extra=extra, source_rows=self.source_rows)

    def take(self, rows: Indices) -> "Parts":
        weights, groups = (None if each is None else each.take(rows) for each in (self.weights, self.groups))
        extra = {name: each.take(rows) for name, each in self.extra.items()}
        source_rows = None if self.source_rows is None else self.source_rows[rows]
        return Parts(self.features.take(rows), self.target.take(rows), weights, groups, None, extra, source_rows)

    def _repeated(self, counts: Column) -> "Parts":
        """The table with each row repeated as many times as its count says."""
        places = self.features.places
        numbers = as_numbers(read_each([counts], as_continuous, places)[0], places)
        if not (valid := (numbers >= 0) & (numbers == np.floor(numbers))).all():
            row = int(valid.argmin())
            raise places.error(counts.name, row, f"a count must be a whole number, 0 or more, not {numbers[row]:g}")
        if not numbers.any():
            raise PtreeError("all the counts are zero, so there are no rows")
        check_size(sum(map(int, numbers.tolist())), len(self.features.columns), "with its counts written out, ")
        rows = np.arange(len(numbers))
        return evolve(self, source_rows=rows).take(np.repeat(rows, numbers.astype(np.intp)))

    def _labelled(self) -> "Parts":
        """The table without its unlabelled rows, if the user asked for that. Otherwise such rows are refused."""
        target, places = self.target, self.features.places
        labelled = ~np.isnan(target.cells) if isinstance(target, Numbers) else target.codes != NO_CODE
        if labelled.all():
            return self
        if places.settings.drop_unlabelled and labelled.any():
            return self.take(np.flatnonzero(labelled))
        problem = f"the {'target' if isinstance(target, Numbers) else 'label'} is missing"
        if not labelled.any():
            problem += " in every row"
        elif places.source:
            problem += "; fill it in, or pass --drop-unlabelled to leave such rows out"
        if places.source and places.settings.target is None:
            problem += "; if the target is another column, name it with --target"
        raise places.error(target.name, int(labelled.argmin()), problem)


def _group_numbers(groups: Column, places: Places) -> Indices:
    """Each row's group, numbered from 0 in the sorted order of the groups' names."""
    coded = known_categories(groups, places, ())
    if (missing := coded.codes == NO_CODE).any():
        raise places.error(groups.name, int(missing.argmax()), "the group is missing; give the row a group of its own")
    order = sorted(range(len(coded.values)), key=lambda code: sort_key(coded.values[code]))
    return np.unique(coded.select(order).codes, return_inverse=True)[1]


def _as_array(column: Column) -> NDArray[np.generic]:
    """Numbers as float64 and booleans as booleans. Other cells become objects, with `None` for a missing value."""
    if isinstance(column, Numbers):
        return column.cells.copy()
    if all(isinstance(value, bool | np.bool_) for value in column.values) and NO_CODE not in column.codes:
        return np.array(column.values)[column.codes]
    return np.array([*column.values, None], object)[column.codes]


def extra_columns(extra: Mapping[str, T] | Iterable[str] | None) -> dict[str, T | str]:
    """The argument `extra` as a mapping. A list of column names maps each name to itself."""
    if isinstance(extra, str) or not isinstance(extra, Iterable | None):
        raise PtreeError(f"extra must map names to columns, or list the names of columns, as in extra=[{extra!r}]")
    names = list(() if extra is None else extra)
    if not all(isinstance(name, str) for name in names):
        raise PtreeError('extra must map names to columns, as in extra={"treated": column}')
    return dict(extra) if isinstance(extra, Mapping) else {name: name for name in names}


def require_length(length: int, size: int, what: str) -> None:
    if length != size:
        raise PtreeError(f"there are {size} rows but {length} {what}")
