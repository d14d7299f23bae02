"""Columns that are not features but stay with their rows: groups, counts and extra columns."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Indices
from ptree.data.columns import NO_CODE, Column, Numbers, Places, as_coded, as_numbers
from ptree.data.table import check_size
from ptree.data.values import sort_key
from ptree.errors import PtreeError

T = TypeVar("T")


def group_numbers(groups: Column, size: int, places: Places) -> Indices:
    """Each row's group, numbered from 0 in the sorted order of the groups' names."""
    coded = as_coded(groups, places)
    require_length(len(coded.codes), size, "groups")
    if (missing := coded.codes == NO_CODE).any():
        raise places.error(groups.name, int(missing.argmax()), "the group is missing; give the row a group of its own")
    order = sorted(range(len(coded.values)), key=lambda code: sort_key(coded.values[code]))
    return np.unique(np.argsort(order)[coded.codes], return_inverse=True)[1]


def written_out(counts: Column, size: int, width: int, places: Places) -> Indices:
    """The position of each row, as many times as its count says.

    >>> written_out(Numbers("n", np.array([2.0, 0.0, 1.0])), 3, 1, Places())
    array([0, 0, 2])
    """
    numbers = as_numbers(counts, places)
    require_length(len(numbers), size, "counts")
    if not (valid := (numbers >= 0) & (numbers == np.floor(numbers))).all():
        row = int(valid.argmin())
        raise places.error(counts.name, row, f"a count must be a whole number, 0 or more, not {numbers[row]:g}")
    if not numbers.any():
        raise PtreeError("all the counts are zero, so there are no rows")
    check_size(sum(map(int, numbers.tolist())), width, "with its counts written out, a table of ")
    return np.repeat(np.arange(size), numbers.astype(np.intp))


def extra_columns(extra: Mapping[str, T] | Iterable[str] | None) -> dict[str, T | str]:
    """The argument `extra` as a mapping. A list of column names maps each name to itself."""
    if isinstance(extra, str) or not isinstance(extra, Iterable | None):
        raise PtreeError(f"extra must map names to columns, or list the names of columns, as in extra=[{extra!r}]")
    pairs: list[tuple[str, T | str]] = (
        list(extra.items()) if isinstance(extra, Mapping) else [(name, name) for name in extra or ()]
    )
    if not all(isinstance(name, str) for name, _ in pairs):
        raise PtreeError('extra must map names to columns, as in extra={"treated": column}')
    return dict(pairs)


def extra_array(column: Column, size: int) -> NDArray[np.generic]:
    """Numbers as float64 and booleans as booleans. Other cells become objects, with `None` for a missing value."""
    if isinstance(column, Numbers):
        cells = column.cells.copy()
    elif all(isinstance(value, bool | np.bool_) for value in column.values) and NO_CODE not in column.codes:
        cells = np.array(column.values)[column.codes]
    else:
        cells = np.array([*column.values, None], object)[column.codes]
    require_length(len(cells), size, f"cells in the extra column {column.name!r}")
    return cells


def require_length(length: int, size: int, what: str) -> None:
    if length != size:
        raise PtreeError(f"there are {size} rows but {length} {what}")
