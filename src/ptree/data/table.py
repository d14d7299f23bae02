"""The shapes that `X` can take, read into one: a list of columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Protocol, TypeAlias

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from ptree.arrays import Floats
from ptree.data.columns import Column, Numbers, Places, column, holds_floats
from ptree.errors import PtreeError
from ptree.limits import MAX_CELLS, MAX_ROWS
from ptree.tree.schema import unknown


class Frame(Protocol):
    """A pandas, polars or Arrow table."""

    @property
    def columns(self) -> object: ...
    @property
    def shape(self) -> tuple[int, int]: ...


Row: TypeAlias = Sequence[object] | Mapping[str, object] | NDArray[np.generic]
Rows: TypeAlias = Sequence[Row] | NDArray[np.generic] | Frame


@frozen(eq=False)
class Table:
    """Columns of one length."""

    columns: tuple[Column, ...]
    size: int
    named: bool
    """Whether the columns came with names. If not, they are `x0`, `x1`, ... and are matched by position."""
    places: Places = field(factory=Places)
    matrix: Floats | None = None
    """If the columns are slices of one array, that array (rows x columns): whole, it is far quicker to work on."""

    def __attrs_post_init__(self) -> None:
        check_size(self.size, len(self.columns))
        if len(set(self.names)) < len(self.names):
            raise PtreeError(f"two columns are named {Counter(self.names).most_common(1)[0][0]!r}")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.columns)

    def renamed(self, names: Sequence[str]) -> "Table":
        if tuple(names) == self.names:
            return self
        columns = tuple(evolve(each, name=name) for each, name in zip(self.columns, names, strict=True))
        return evolve(self, columns=columns)

    def select(self, names: Sequence[str]) -> "Table":
        """These columns, in this order."""
        by_name = {each.name: each for each in self.columns}
        for name in names:
            if name not in by_name:
                raise unknown("column", name, self.names)
        if tuple(names) == self.names:
            return self
        return Table(tuple(by_name[name] for name in names), self.size, self.named, self.places)


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is past the limits."""
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise PtreeError(
            f"{rows:,} rows x {columns:,} columns is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells"
        )


def table(rows: Rows | Table, only: Sequence[str] | None = None) -> Table:
    """Read `X`. Of named columns, `only` says which are wanted: the others need not be of a usable type.

    >>> table([{"a": 1, "b": "x"}, {"b": "y", "a": 2}]).names, table(np.zeros((5, 2))).names
    (('a', 'b'), ('x0', 'x1'))
    """
    if isinstance(rows, Table):
        return rows.select(only) if rows.named and only is not None else rows
    if isinstance(rows, np.ndarray):
        return _from_array(rows, only)
    if hasattr(rows, "columns"):
        from ptree.data.frames import from_frame  # narwhals is loaded only for those who bring a frame

        return from_frame(rows, only)
    if (
        isinstance(rows, str | bytes | Mapping | set | frozenset)
        or not isinstance(rows, Iterable)
        or hasattr(rows, "toarray")
    ):
        raise PtreeError(f"X must be a sequence of rows, a 2-D array or a data frame, not a {type(rows).__name__}")
    listed = list(rows)
    return _from_mappings(listed, only) if listed and isinstance(listed[0], Mapping) else _from_sequences(listed)


def _from_array(array: NDArray[np.generic], only: Sequence[str] | None) -> Table:
    if array.dtype.names and array.ndim == 1:
        return _from_mappings([dict(zip(array.dtype.names, row, strict=True)) for row in array.tolist()], only)
    if array.ndim != 2:
        raise PtreeError(f"X must have two dimensions, rows and columns; its shape is {array.shape}")
    size, width = array.shape
    check_size(size, width)
    if isinstance(array, np.ma.MaskedArray):
        return _from_sequences(array.tolist())
    array = np.asarray(array)
    if holds_floats(array):
        matrix = array.astype(np.float64, copy=False)
        return Table(tuple(Numbers(f"x{j}", cells) for j, cells in enumerate(matrix.T)), size, False, matrix=matrix)
    columns = (
        column(f"x{j}", cells.tolist() if cells.dtype == object else cells, Places()) for j, cells in enumerate(array.T)
    )
    return Table(tuple(columns), size, False)


def _from_sequences(rows: list[Row]) -> Table:
    for index, row in enumerate(rows):
        if type(row) not in (list, tuple) and not _is_sequence(row):
            raise PtreeError(f"row {index} (counting from 0) is {row!r}; each row must be a sequence of cells")
        if len(row) != len(rows[0]):
            raise PtreeError(f"row {index} (counting from 0) has {len(row)} cells, but the first has {len(rows[0])}")
    columns = (column(f"x{j}", cells, Places()) for j, cells in enumerate(zip(*rows, strict=True)))
    return Table(tuple(columns), len(rows), False)


def _is_sequence(row: object) -> bool:
    return (
        row.ndim == 1 if isinstance(row, np.ndarray) else isinstance(row, Sequence) and not isinstance(row, str | bytes)
    )


def _from_mappings(rows: Sequence[Row], only: Sequence[str] | None) -> Table:
    mappings = [row for row in rows if isinstance(row, dict | Mapping)]
    if len(mappings) < len(rows):
        raise PtreeError("some rows are mappings and some are not")
    keys = {str(key): key for key in mappings[0]} if mappings else {}
    wanted = {name: keys.get(name, name) for name in (keys if only is None else only)}
    needed = set(wanted.values())
    for index, row in enumerate(mappings):
        if not row.keys() >= needed:
            absent = next(key for key in wanted.values() if key not in row)
            raise PtreeError(f"row {index} (counting from 0): {unknown('column', absent, tuple(map(str, row)))}")
        if only is None and len(row) > len(needed):
            extra = next(key for key in row if key not in needed)
            raise PtreeError(f"row {index} (counting from 0) has the column {extra!r}, but the first row does not")
    columns = (column(name, list(map(itemgetter(key), mappings)), Places()) for name, key in wanted.items())
    return Table(tuple(columns), len(rows), True)
