"""Reads each shape that `X` can have into a `Table`, which is a list of columns."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise, repeat
from operator import contains, itemgetter
from typing import Protocol, TypeAlias, cast

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.data.columns import Coded, Column, Numbers, Places, coded, column, holds_floats
from ptree.data.values import in_order
from ptree.errors import PtreeError
from ptree.limits import MAX_CELLS, MAX_ROWS
from ptree.tree.schema import unknown

SAVED_INDEX = re.compile(r"__index_level_[0-9]+__")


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
    """The array (rows x columns) that the columns are slices of, if any. Working on it whole is far faster."""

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

    def take(self, rows: Indices) -> "Table":
        columns = tuple(each.take(rows) for each in self.columns)
        return Table(columns, len(rows), self.named, self.places.take(rows))

    def select(self, names: Sequence[str]) -> "Table":
        """These columns, in this order."""
        if tuple(names) == self.names:
            return self
        by_name = {each.name: each for each in self.columns}
        columns = tuple(by_name[own_name] for own_name in _columns_named(names, by_name))
        return evolve(self, columns=columns, matrix=None).renamed(names)


@frozen
class NamedColumns:
    """Columns that have not been read yet. They may share names, and may have types that no tree can use."""

    names: Sequence[str]
    size: int
    at: Callable[[int], object]
    """The cells of the column at a position."""
    index: Collection[str] | None = None
    """The columns in which a frame has saved its pandas index. This is `None` if the source is not a frame."""
    positions: dict[str, int | None] = field(init=False, factory=dict)
    """The position of each name, or `None` if several columns share the name."""

    def __attrs_post_init__(self) -> None:
        for position, name in enumerate(self.names):
            self.positions[name] = None if name in self.positions else position

    def __getitem__(self, name: str) -> object:
        if (position := self.positions[column_named(name, self.positions)]) is None:
            raise PtreeError(f"two columns are named {name!r}")
        return self.at(position)

    @property
    def features(self) -> list[str]:
        """The names of all columns except a saved pandas index. From CSV, that is an unnamed first column."""
        names = [name for name in self.names if name not in (self.index or ()) and not SAVED_INDEX.fullmatch(name)]
        unnamed = self.index is not None and names[:1] in ([""], ["Unnamed: 0"])
        return names[1:] if unnamed and are_row_names(read_column("", self[names[0]])) else names


def column_named(name: str, names: Collection[str]) -> str:
    """The table's own name for a column. LightGBM saves a name with underscores in place of its spaces."""
    alike = [name] if name in names else [each for each in names if each.replace(" ", "_") == name]
    if len(alike) != 1:
        raise unknown("column", name, tuple(names))
    return alike[0]


def _columns_named(wanted: Sequence[str], names: Collection[str]) -> list[str]:
    """The table's own name for each wanted column.

    pandas numbers the columns that have no names, and ptree calls them `x0`, `x1`, ... These are matched by position.
    The numbers must rise, so that the order of a mapping's keys cannot change an answer.

    >>> _columns_named(["x0", "x1"], ["0", "1"])
    ['0', '1']
    """
    is_numbered = all(map(str.isdecimal, names)) and all(int(left) < int(right) for left, right in pairwise(names))
    if is_numbered and list(wanted) == [f"x{j}" for j in range(len(names))]:
        return list(names)
    return [column_named(name, names) for name in wanted]


def are_row_names(column: Column) -> bool:
    """Could this column hold row names, which pandas and R write first? They must differ, but may be missing."""
    if isinstance(column, Coded):
        return len(column.values) == len(column)
    numbers = column.cells[~np.isnan(column.cells)]
    return len(np.unique(numbers)) == len(numbers)


def check_size(rows: int, columns: int, place: str = "") -> None:
    """Refuse a table that is past the limits."""
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        size = f"{rows:,} rows x {columns:,} columns"
        raise PtreeError(f"{place}{size} is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")


def table(rows: Rows | Table, only: Sequence[str] | None = None) -> Table:
    """`X` as a table. If its columns have names, `only` selects some, and the others may have any type.

    >>> table([{"a": 1, "b": "x"}, {"b": "y", "a": 2}]).names, table(np.zeros((5, 2))).names
    (('a', 'b'), ('x0', 'x1'))
    """
    if isinstance(rows, Table):
        return rows.select(only) if rows.named and only is not None else rows
    given = open_rows(rows, whole=only is None)
    return read_table(given, only) if isinstance(given, NamedColumns) else given


def open_rows(rows: Rows, whole: bool) -> NamedColumns | Table:
    """`X` as columns to choose from if they have names, or else as a table. `whole` is as in `named_columns`."""
    if isinstance(rows, np.ndarray):
        return named_columns(rows, whole) or _from_array(rows)
    if is_frame(rows) and (columns := named_columns(rows, whole)):
        return columns
    _refuse_sparse("X", rows)
    if isinstance(rows, str | bytes | Mapping | set | frozenset) or not isinstance(rows, Iterable):
        raise PtreeError(f"X must be a sequence of rows, a 2-D array or a data frame, not a {type(rows).__name__}")
    listed: list[object] = list(rows)
    if listed and is_frame(listed[0]) and len(getattr(listed[0], "shape", ())) == 2:
        raise PtreeError("a row must be a sequence or a mapping, not a table; ptree.predict takes a table whole")
    if listed and hasattr(listed[0], "to_dict") and not isinstance(listed[0], Mapping | Sequence):
        listed = [row.to_dict() if hasattr(row, "to_dict") else row for row in listed]
    return named_columns(listed, whole) or _from_sequences(cast(list[Sequence[object]], listed))


def _refuse_sparse(name: str, cells: object) -> None:
    if hasattr(cells, "toarray"):
        raise PtreeError(f"{name} is a sparse matrix, but ptree reads only dense tables; convert it with .toarray()")


def read_table(columns: NamedColumns, only: Sequence[str] | None) -> Table:
    """Named columns as a table: all of them, or `only` these."""
    names = columns.features if only is None else only
    check_size(columns.size, len(names))
    own_names = _columns_named(names, columns.positions)
    chosen = tuple(read_column(name, columns[own_name]) for name, own_name in zip(names, own_names, strict=True))
    return Table(chosen, columns.size, True, Places(kind="python" if columns.index is None else "frame"))


def named_columns(rows: object, whole: bool) -> NamedColumns | None:
    """The columns of `rows`, if they have names. With `whole`, every row must have exactly the same columns."""
    if isinstance(rows, np.ndarray):
        fields = rows.dtype.names
        return NamedColumns(fields, len(rows), lambda j: rows[fields[j]]) if fields and rows.ndim == 1 else None
    if isinstance(rows, Sequence):
        return _from_mappings(rows, whole) if len(rows) and isinstance(rows[0], Mapping) else None
    if is_frame(rows):
        from ptree.data.frames import index_columns, open_frame  # narwhals is loaded only for those who bring a frame

        return NamedColumns(*open_frame(rows), index_columns(rows))
    return None


def is_frame(rows: object) -> bool:
    """Is this a pandas, polars or Arrow table? Check the type first, as a lazy frame must work to list its columns."""
    return hasattr(type(rows), "columns") or hasattr(rows, "columns")


def read_column(name: str, cells: object) -> Column:
    """A list, an array or a table's own column, as `Numbers` or `Coded`."""
    return _read(name, cells, as_codes=False)


def read_codes(name: str, cells: object) -> Coded:
    """A column as `Coded`, even if it holds numbers. The values keep their type, so 1 does not become 1.0."""
    codes = _read(name, cells, as_codes=True)
    assert isinstance(codes, Coded)
    return codes


def _read(name: str, cells: object, as_codes: bool) -> Column:
    _refuse_sparse(name, cells)
    if len(shape := getattr(cells, "shape", ())) > 1:
        advice = "flatten it with numpy.ravel" if shape[1:] == (1,) else "choose one of its columns"
        raise PtreeError(f"{name} must be one column with one dimension, but its shape is {shape}; {advice}")
    if hasattr(cells, "to_numpy"):
        from ptree.data.frames import from_series

        return from_series(name, cells, as_codes)
    if not (type(cells) is np.ndarray and cells.ndim == 1 and cells.dtype != object):
        cells = in_order(name, cast(Iterable[object], cells))
    return (coded if as_codes else column)(name, cells, Places())


def check_indexes(**arguments: object) -> None:
    """Refuse pandas arguments whose indexes differ, because ptree pairs rows by position and pandas by index."""
    indexes = {name: getattr(each, "index", None) for name, each in arguments.items()}
    indexed = [(name, index) for name, index in indexes.items() if index is not None and hasattr(index, "equals")]
    for (first, expected), (name, index) in pairwise(indexed):
        # Equal indexes of different types, such as int64 and Int64, only compare equal as lists.
        if len(index) == len(expected) and not (index.equals(expected) or index.tolist() == expected.tolist()):
            raise PtreeError(
                f"{name} and {first} have different indexes; pass {name}.loc[{first}.index] to pair the rows by "
                f"index, or {name}.set_axis({first}.index) to pair them by position"
            )


def _from_mappings(rows: Sequence[Mapping[object, object]], whole: bool) -> NamedColumns:
    if not all(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        raise PtreeError("some rows are mappings and some are not")
    keys = list(rows[0])
    if whole and max(map(len, rows)) > len(keys):
        index, extra = next((i, key) for i, row in enumerate(rows) for key in row if key not in rows[0])
        raise PtreeError(f"row {index} (counting from 0) has the column {extra!r}, but the first row does not")

    def at(position: int) -> list[object]:
        key = keys[position]
        if not all(map(contains, rows, repeat(key))):  # check first, or a defaultdict would invent the cell
            index, row = next((i, row) for i, row in enumerate(rows) if key not in row)
            raise PtreeError(f"row {index} (counting from 0): {unknown('column', key, tuple(map(str, row)))}")
        return list(map(itemgetter(key), rows))

    return NamedColumns(list(map(str, keys)), len(rows), at)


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
    columns = (read_column(f"x{j}", cells) for j, cells in enumerate(array.T))
    return Table(tuple(columns), size, False)


def _from_sequences(rows: list[Sequence[object]]) -> Table:
    for index, row in enumerate(rows):
        if type(row) not in (list, tuple) and not _is_sequence(row):
            _refuse_sparse(f"row {index} (counting from 0)", row)
            raise PtreeError(f"row {index} (counting from 0) is {row!r}; each row must be a sequence of cells")
        if len(row) != len(rows[0]):
            raise PtreeError(f"row {index} (counting from 0) has {len(row)} cells, but the first has {len(rows[0])}")
    columns = (column(f"x{j}", cells, Places()) for j, cells in enumerate(zip(*rows, strict=True)))
    return Table(tuple(columns), len(rows), False)


def _is_sequence(row: object) -> bool:
    if isinstance(row, np.ndarray):
        return row.ndim == 1
    return isinstance(row, Sequence) and not isinstance(row, str | bytes)
