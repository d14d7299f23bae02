"""Rows whose columns have names: mappings, structured arrays and data frames. Only what is asked for is read."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, repeat
from operator import contains, itemgetter

import numpy as np
from attrs import field, frozen

from ptree.data.columns import Coded, Column, Places, coded, column
from ptree.data.values import in_order
from ptree.errors import PtreeError
from ptree.tree.schema import unknown


@frozen
class Named:
    """Columns that have not been read yet. Their names need not differ, nor their types be of any use."""

    names: Sequence[str]
    size: int
    at: Callable[[int], object]
    """The cells of the column at a position."""
    positions: dict[str, int | None] = field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        for position, name in enumerate(self.names):
            self.positions[name] = None if name in self.positions else position

    def __getitem__(self, name: str) -> object:
        if name not in self.positions:
            raise unknown("column", name, tuple(self.names))
        if (position := self.positions[name]) is None:
            raise PtreeError(f"two columns are named {name!r}")
        return self.at(position)


def named(rows: object, whole: bool) -> Named | None:
    """The columns of `rows`, if they have names. With `whole` all are wanted, so every row must have the same ones."""
    if isinstance(rows, np.ndarray):
        fields = rows.dtype.names
        return Named(fields, len(rows), lambda j: rows[fields[j]]) if fields and rows.ndim == 1 else None
    if isinstance(rows, Sequence):
        return _mappings(rows, whole) if len(rows) and isinstance(rows[0], Mapping) else None
    if is_frame(rows):
        from ptree.data.frames import open_frame  # narwhals is loaded only for those who bring a frame

        return Named(*open_frame(rows))
    return None


def is_frame(rows: object) -> bool:
    """The type is asked first, because a lazy frame would start work to answer."""
    return hasattr(type(rows), "columns") or hasattr(rows, "columns")


def read_column(name: str, cells: object) -> Column:
    """A list, an array or a table's own column, as `Numbers` or `Coded`."""
    return _read(name, cells, as_codes=False)


def read_codes(name: str, cells: object) -> Coded:
    """The same, as distinct values that keep their type: 1 does not become 1.0."""
    codes = _read(name, cells, as_codes=True)
    assert isinstance(codes, Coded)
    return codes


def _read(name: str, cells: object, as_codes: bool) -> Column:
    if len(shape := getattr(cells, "shape", ())) > 1:
        raise PtreeError(f"{name} must be one column, not a {type(cells).__name__} of shape {shape}")
    if hasattr(cells, "to_numpy"):
        from ptree.data.frames import from_series

        return from_series(name, cells, as_codes)
    is_array = type(cells) is np.ndarray and cells.ndim == 1 and cells.dtype != object
    return (coded if as_codes else column)(name, cells if is_array else in_order(name, cells), Places())  # type: ignore[arg-type]


def check_indexes(**arguments: object) -> None:
    """We pair rows by position and pandas by index. Where the two would differ, either could be meant."""
    indexes = {name: getattr(each, "index", None) for name, each in arguments.items()}
    indexed = [(name, index) for name, index in indexes.items() if index is not None and hasattr(index, "equals")]
    for (first, expected), (name, index) in pairwise(indexed):
        # Equal indexes of different types, such as int64 and Int64, only compare equal as lists.
        if len(index) == len(expected) and not (index.equals(expected) or index.tolist() == expected.tolist()):
            raise PtreeError(
                f"{name} and {first} have different indexes; pass {name}.loc[{first}.index] to pair the rows by "
                f"index, or {name}.set_axis({first}.index) to pair them by position"
            )


def _mappings(rows: Sequence[Mapping[object, object]], whole: bool) -> Named:
    if not all(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        raise PtreeError("some rows are mappings and some are not")
    keys = list(rows[0])
    if whole and max(map(len, rows)) > len(keys):
        index, extra = next((i, key) for i, row in enumerate(rows) for key in row if key not in rows[0])
        raise PtreeError(f"row {index} (counting from 0) has the column {extra!r}, but the first row does not")

    def at(position: int) -> list[object]:
        key = keys[position]
        if not all(map(contains, rows, repeat(key))):  # asked first, or a defaultdict would make the cell up
            index, row = next((i, row) for i, row in enumerate(rows) if key not in row)
            raise PtreeError(f"row {index} (counting from 0): {unknown('column', key, tuple(map(str, row)))}")
        return list(map(itemgetter(key), rows))

    return Named(list(map(str, keys)), len(rows), at)
