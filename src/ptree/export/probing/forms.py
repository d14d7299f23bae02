"""Cells turned back into rows, in the form in which a caller gave `X`: an array, a frame, or a list of rows."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import cycle, islice
from math import isnan, nan
from typing import Any, cast

import numpy as np
from attrs import define

from ptree.arrays import Floats
from ptree.data.align import cells_for
from ptree.data.dataset import Dataset
from ptree.data.table import NamedColumns, Rows, is_frame, named_columns, table
from ptree.data.values import is_missing, is_number
from ptree.errors import PtreeError
from ptree.export.columns import column_names, is_matched_by_position
from ptree.export.probing.boundaries import unseen_value
from ptree.export.probing.grids import FLOAT32_MAX
from ptree.tree.ensemble import Precision
from ptree.tree.notation import DAY, TIME_OF_DAY
from ptree.tree.schema import Discrete, Feature, Schema

ROWS_TO_LOOK_AT = 1000
"""The type of a column of Python values is taken from so many rows."""


@define(slots=False)
class Form:
    """A caller's rows, read for a model. `rows` writes other cells in the same form."""

    X: Any
    schema: Schema[object]
    dtype: Precision | None
    """The type of all the numbers. By default a float32 column stays float32, and any other becomes float64."""

    def __attrs_post_init__(self) -> None:
        if self.dtype not in (None, "float32", "float64"):
            raise PtreeError(f"dtype must be 'float32' or 'float64', not {self.dtype!r}")
        if isinstance(data := self.X, Dataset):
            columns = [
                values_of(*each, example=date.min) for each in zip(data.schema.features, data.cells, strict=True)
            ]
            rows = list(zip(*columns, strict=True))
            self.X = [dict(zip(data.features, row, strict=True)) for row in rows] if data.named else rows
        elif isinstance(self.X, np.ndarray) and self.X.dtype.names:
            self.X = [dict(zip(self.X.dtype.names, row, strict=True)) for row in self.X.tolist()]
        elif hasattr(self.X, "__next__"):
            self.X = list(self.X)

    @cached_property
    def cells(self) -> Floats:
        """The caller's own rows as features x rows, rounded to their declared types."""
        by_position = self._named and is_matched_by_position(self.schema, self._named.names)
        rows = table(self.X).renamed(self.schema.names) if by_position else self.X
        return as_declared(cells_for(rows, self.schema), self.schema, self.dtypes)

    @cached_property
    def dtypes(self) -> list[Precision]:
        own = [str(getattr(column, "dtype", getattr(column, "type", ""))).lower() for column in self._columns]
        return [self.dtype or ("float32" if each in ("float32", "float") else "float64") for each in own]

    def rows(self, cells: Floats) -> Rows:
        """Columns of `X` that the model does not use repeat the caller's own cells."""
        X, size, features = self.X, cells.shape[1], self.schema.features
        columns = {
            name: self._written(feature, cells[j], j)
            for j, (name, feature) in enumerate(zip(self._names, features, strict=True))
            if self._named is None or feature.name not in self.schema.left_out
        }
        if is_frame(X):
            from ptree.export.probing.frames import frame_like  # narwhals is loaded only for those who bring a frame

            return cast(Rows, frame_like(X, columns, size))
        if isinstance(X, np.ndarray) and X.dtype.kind in "biuf":
            dtype = "float32" if "float32" in self.dtypes else "float64"
            return np.array([np.array(each, dtype) for each in columns.values()]).reshape(len(columns), size).T.copy()
        listed = [self._listed(each) for each in columns.values()]
        rows = list(zip(*listed, strict=True)) if listed else [()] * size
        if isinstance(X, np.ndarray):
            return np.array(rows, object).reshape(size, len(listed))
        if self._named is None:
            return rows if len(X) and isinstance(X[0], tuple) else list(map(list, rows))
        return [{**own, **dict(zip(columns, row, strict=True))} for own, row in zip(cycle(X), rows)]

    @cached_property
    def _named(self) -> NamedColumns | None:
        return named_columns(self.X, whole=False)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        """What `X` calls each feature."""
        used = [each for each in self.schema.features if each.name not in self.schema.left_out]
        given = column_names(self.schema, used, self._named.names if self._named else None)
        return tuple(given.get(name, name) for name in self.schema.names)

    @cached_property
    def _columns(self) -> list[Any]:
        """The caller's column for each feature, or its first cells."""
        if named := self._named:
            return [named[name] if name in named.positions else [] for name in self._names]
        if isinstance(self.X, np.ndarray):
            return list(self.X.T)
        first = list(islice(self.X, ROWS_TO_LOOK_AT))
        return [[row[j] for row in first] for j in range(len(self._names))]

    @cached_property
    def _uses_none(self) -> bool:
        return any(cell is None for column in self._columns for cell in column)

    def _written(self, feature: Feature, cells: Floats, position: int) -> Floats | list[object]:
        """A column of plain numbers stays an array."""
        if not isinstance(feature, Discrete) and not feature.dates:
            return cells.astype(self.dtypes[position])
        own = (cell.as_py() if hasattr(cell, "as_py") else cell for cell in self._columns[position])
        return values_of(feature, cells, next((cell for cell in own if not is_missing(cell)), ""))

    def _listed(self, column: Floats | list[object]) -> Sequence[object]:
        """A missing number is NaN, unless the caller's rows have `None`."""
        if isinstance(column, list):
            return column
        return [(None if self._uses_none else nan) if isnan(cell) else cell for cell in column.tolist()]


def as_declared(cells: Floats, schema: Schema[object], dtypes: Sequence[Precision]) -> Floats:
    """Features x rows, with numbers rounded to their types, and with one code for all of a feature's unseen values."""
    cells = cells.copy()
    for feature, dtype, own in zip(schema.features, dtypes, cells, strict=True):
        if isinstance(feature, Discrete):
            np.minimum(own, len(feature.values), out=own)
        elif dtype == "float32" and not feature.dates:
            if (abs(own) > FLOAT32_MAX).any():
                raise PtreeError(f"column {feature.name!r} has a number that is too large for float32")
            own[:] = own.astype(np.float32)
    return cells


def values_of(feature: Feature, cells: Floats, example: object = "") -> list[object]:
    """A column's cells as values, with `None` for a missing one. A date gets the type of the `example`."""
    if isinstance(feature, Discrete):
        values = [*feature.values, unseen_value(feature)]
        return [None if isnan(code) else values[int(code)] for code in cells.tolist()]
    if not feature.dates or is_number(example):
        return [None if isnan(number) else number for number in cells.tolist()]
    is_time, whole_days = feature.dates == TIME_OF_DAY, not (cells[~np.isnan(cells)] % DAY).any()
    return [None if isnan(each) else _moment(each, is_time, whole_days, example) for each in cells.tolist()]


def _moment(seconds: float, is_time: bool, whole_days: bool, example: object) -> date | time | str:
    moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    if not is_time and isinstance(example, datetime | np.datetime64):
        return moment.replace(tzinfo=UTC if getattr(example, "tzinfo", None) else None)
    typed = moment.time() if is_time else moment.date() if whole_days else moment
    return str(typed) if isinstance(example, str) else typed
