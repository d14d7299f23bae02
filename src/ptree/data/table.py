"""The shapes that `X` can take, read into one: a list of columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeAlias, cast

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from ptree.arrays import Floats
from ptree.data.columns import Column, Numbers, Places, column, holds_floats
from ptree.data.named import Named, is_frame, named, read_column
from ptree.errors import PtreeError
from ptree.limits import MAX_CELLS, MAX_ROWS
from ptree.tree.schema import unknown


class Frame(Protocol):
    """A pandas, polars or Arrow table."""

    @property
    def columns(self) -> object: ...
    @property
    def shape(self) -> tuple[int, int]: ...


class FrameRow(Protocol):
    """A row of a pandas table."""

    def to_dict(self) -> object: ...


Row: TypeAlias = Sequence[object] | Mapping[str, object] | NDArray[np.generic] | FrameRow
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
    given = opened(rows, whole=only is None)
    return read(given, only) if isinstance(given, Named) else given


def opened(rows: Rows, whole: bool) -> Named | Table:
    """`X` as columns to choose from, if they have names, or else as a table."""
    if isinstance(rows, np.ndarray):
        return named(rows, whole) or _from_array(rows)
    if is_frame(rows) and (columns := named(rows, whole)):
        return columns
    if (
        isinstance(rows, str | bytes | Mapping | set | frozenset)
        or not isinstance(rows, Iterable)
        or hasattr(rows, "toarray")
    ):
        raise PtreeError(f"X must be a sequence of rows, a 2-D array or a data frame, not a {type(rows).__name__}")
    listed: list[object] = list(rows)
    if listed and is_frame(listed[0]) and len(getattr(listed[0], "shape", ())) == 2:
        raise PtreeError("a row must be a sequence or a mapping, not a table; ptree.predict takes a table whole")
    if listed and hasattr(listed[0], "to_dict") and not isinstance(listed[0], Mapping | Sequence):
        listed = [row.to_dict() if hasattr(row, "to_dict") else row for row in listed]
    return named(listed, whole) or _from_sequences(cast(list[Sequence[object]], listed))


def read(columns: Named, only: Sequence[str] | None) -> Table:
    """Named columns as a table: all of them, or `only` these."""
    names = columns.names if only is None else only
    check_size(columns.size, len(names))
    return Table(tuple(read_column(name, columns[name]) for name in names), columns.size, True)


def _from_array(array: NDArray[np.generic]) -> Table:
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


def _from_sequences(rows: list[Sequence[object]]) -> Table:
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
