"""The two forms of a column, `Numbers` and `Coded`, and the conversions between them."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from datetime import time
from decimal import Decimal
from itertools import count, repeat
from math import isinf, isnan
from numbers import Real
from typing import Literal, TypeAlias, cast

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.data.moments import DATE_TYPES, ISO, all_seconds, iso_text, seconds
from ptree.data.ranks import ranks
from ptree.data.settings import Settings
from ptree.data.spelling import tidy
from ptree.data.texts import Texts, pack
from ptree.data.values import as_float, as_value, is_missing, is_number, plain
from ptree.errors import PtreeError
from ptree.tree.notation import TIME_OF_DAY, Mark
from ptree.tree.schema import Continuous

NO_CODE = -1
"""The code of a missing cell."""

EXACT_INTEGERS = 2**53
"""Above this size, float64 cannot tell neighbouring integers apart."""


BARE = Continuous("")
"""Describes numbers that have no unit and are not dates."""


class UnusableType(PtreeError, TypeError):
    """A column holds something other than numbers, dates, text and booleans."""


@frozen(eq=False)
class Numbers:
    """A column of numbers, with NaN for a missing value."""

    name: str
    cells: Floats
    text: Texts | None = None
    """The cells as they were written, if they were text. A tree may know them as categories, where `01` is not `1`."""
    written: Continuous = BARE
    """The unit, date spelling and decimal mark of the numbers. The name of this feature is not used."""

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Indices) -> "Numbers":
        return evolve(self, cells=self.cells[rows], text=self.text and pack(self.text.at(rows.tolist())))

    def texts(self, rows: Sequence[int]) -> list[str]:
        """The cells of some rows as text. A missing number is an empty text."""
        if self.text:
            return list(map(tidy, self.text.at(rows)))
        numbers, dates = self.cells[list(rows)].tolist(), self.written.dates
        return ["" if isnan(each) else iso_text(each, dates) if dates else str(as_value(each)) for each in numbers]

    def row_of(self, cell: str) -> int:
        """The first row that has this text."""
        return self.texts(range(len(self))).index(cell)


@frozen(eq=False)
class Coded:
    """A column of any other cells: its distinct values, and each row's position among them or `NO_CODE`."""

    name: str
    values: tuple[object, ...]
    codes: Indices
    ordered: bool = False
    """Whether the values are categories, even if they are numbers, and are already in their final order."""
    declared: bool = False
    """Whether the file declares the values, as ARFF does. They are then kept even if no row has them."""

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Indices) -> "Coded":
        return evolve(self, codes=self.codes[rows])

    def texts(self, rows: Sequence[int]) -> list[str]:
        return ["" if code == NO_CODE else str(as_value(self.values[code])) for code in self.codes[list(rows)].tolist()]

    def row_of(self, cell: str) -> int:
        return int(self.where(lambda text: text.strip() == cell).argmax())

    def where(self, test: Callable[[str], object]) -> Mask:
        """The rows whose cell is a text that passes a test."""
        passing = [isinstance(value, str) and bool(test(value)) for value in self.values]
        return np.array([*passing, False])[self.codes] if any(passing) else np.zeros(len(self), np.bool_)

    def counts(self, markers: Container[str] = (), sample: bool = False) -> Counter[str]:
        """How many rows have each value, as text without padding. The `markers` of missing values are left out.

        With `sample`, only about a thousand of the values are counted, which is enough to tell what the column holds.
        """
        counts: Counter[str] = Counter()
        step = max(1, len(self.values) // 1000) if sample else 1
        for value, rows in zip(self.values[::step], np.bincount(self.codes + 1)[1::step].tolist(), strict=False):
            if rows and (text := str(value).strip()) not in markers:
                counts[text] = counts.get(text, 0) + rows
        return counts

    def select(self, kept: Sequence[int]) -> "Coded":
        """The column with only the values at these positions, in this order. Other cells become missing."""
        recode = np.full(len(self.values) + 1, NO_CODE)
        recode[list(kept)] = np.arange(len(kept))
        return evolve(self, values=tuple(self.values[code] for code in kept), codes=recode[self.codes])

    def replaced(self, values: Sequence[object]) -> "Coded":
        """The column with a new value in place of each value. Equal values merge, and `None` is a missing value."""
        distinct = (value for value in dict.fromkeys(values) if value is not None)
        positions = dict(zip(distinct, count()))
        recode = np.array([*map(positions.get, values, repeat(NO_CODE)), NO_CODE])
        return evolve(self, values=tuple(positions), codes=recode[self.codes])


Column: TypeAlias = Numbers | Coded


@frozen(eq=False)
class Places:
    """Where a table came from. This decides how its text is read, and how an error message names a row."""

    source: str | None = None
    """The name of the file, if there is one."""
    lines: Sequence[int] | None = None
    """The line number of each row in the file."""
    kind: Literal["python", "frame", "arff", "sheet"] = "python"
    """Parquet counts as a frame. A sheet is a text file or a workbook, whose text is whatever people typed."""
    settings: Settings = field(default=Settings(), repr=False)
    separator: str | None = None
    """The separator of a text file."""
    marks: frozenset[Mark] = frozenset()
    """The decimal marks that are evident from a sheet's columns of numbers."""
    markers: Mapping[str, int] = field(factory=dict)
    """For each default marker of a missing value, the number of a sheet's columns that contain it."""
    has_percentages: bool = False
    """Whether a workbook may format some numbers as percentages. A workbook stores 50% as 0.5."""

    def where(self, row: int) -> str:
        return f"row {row} (counting from 0)" if self.lines is None else f"line {self.lines[row]}"

    def at(self, row: int) -> str:
        return f"{self.source}, {self.where(row)}" if self.source else self.where(row)

    def error(self, column: str, row: int, problem: str) -> PtreeError:
        return PtreeError(f"{self.at(row)}, column {column!r}: {problem}")

    def take(self, rows: Indices) -> "Places":
        return self if self.lines is None else evolve(self, lines=np.array(self.lines)[rows].tolist())


def column(name: str, cells: Sequence[object] | NDArray[np.generic], places: Places) -> Column:
    """Cells as `Numbers` if float64 holds them all exactly, else as `Coded`.

    >>> column("x", [1, None, 2.5], Places()).cells
    array([1. , nan, 2.5])
    >>> column("x", ["b", None, "a", "b"], Places()).codes
    array([ 0, -1,  1,  0])
    """
    if isinstance(cells, np.ndarray):
        if holds_floats(cells):
            return Numbers(name, cells.astype(np.float64, copy=False))
        if cells.dtype.kind == "M":
            return Numbers(name, all_seconds(cells), written=Continuous("", dates=ISO))
    elif (kinds := set(map(type, cells))) <= {float, int, np.float64, np.float32, np.int64, np.int32, type(None)}:
        try:
            numbers = np.array(cells, dtype=np.float64)
        except OverflowError:
            return coded(name, cells, places)
        if not (np.abs(numbers) >= EXACT_INTEGERS).any():
            return Numbers(name, numbers)
    elif any(issubclass(kind, DATE_TYPES) for kind in kinds):
        return _date_column(name, cells, places)
    return coded(name, cells, places)


def _date_column(name: str, cells: Sequence[object], places: Places) -> Numbers:
    """A column of date objects or of time objects, as seconds. Any other cell is refused."""
    numbers = np.full(len(cells), np.nan)
    known = [(row, cell) for row, cell in enumerate(cells) if not is_missing(cell)]
    times = any(isinstance(cell, time) for _, cell in known)
    for row, cell in known:
        if not isinstance(cell, DATE_TYPES) or isinstance(cell, time) != times:
            raise places.error(name, row, f"{cell!r} is not a {'time' if times else 'date'}, as other cells are")
        numbers[row] = seconds(cell)
    return Numbers(name, numbers, written=Continuous("", dates=TIME_OF_DAY if times else ISO))


def holds_floats(cells: NDArray[np.generic]) -> bool:
    """Is this an array of numbers that float64 holds exactly?"""
    if cells.dtype.kind in "iu":
        return not cells.size or (int(cells.min()) >= -EXACT_INTEGERS and int(cells.max()) <= EXACT_INTEGERS)
    return cells.dtype.kind == "f" and cells.dtype.itemsize <= 8


def coded(name: str, cells: Sequence[object] | NDArray[np.generic], places: Places) -> Coded:
    """Cells as their distinct values and each row's code."""
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind in "biuf":
            distinct, codes = ranks(cells)
            return _without_missing(Coded(name, tuple(distinct.tolist()), codes.astype(np.intp)))
        if cells.dtype.kind not in "OUT":
            raise UnusableType(f"column {name!r} has the type {cells.dtype}; use numbers, text or booleans")
    items: Sequence[object] = cells.tolist() if isinstance(cells, np.ndarray) else cells
    if {"MaskedConstant", "Decimal"}.intersection(
        _checked_type_names(name, items, places)
    ):  # their nulls cannot be hashed
        items = [None if is_missing(cell) else cell for cell in items]
    found = _factorized(name, items)
    for cell in found.values:
        if isinstance(cell, int) and isinf(as_float(cell)):  # such an integer may even be too long to print
            raise places.error(name, items.index(cell), "the number is too large for float64")
    return _without_missing(found)


def _checked_type_names(name: str, cells: Sequence[object], places: Places) -> list[str]:
    """The names of the cells' types. Refuse a type that a tree cannot use, and booleans mixed with numbers."""
    examples = dict(zip(map(type, cells), cells, strict=True))
    for kind, cell in examples.items():
        if plain(cell) is None and not is_missing(cell):
            row = list(map(type, cells)).index(kind)
            problem = f"{cells[row]!r} is a {kind.__name__}; use numbers, text or booleans"
            raise UnusableType(*places.error(name, row, problem).args)
    # True == 1, so a dictionary would merge them.
    if {bool, np.bool_} & examples.keys() and any(map(is_number, examples.values())):
        for row, cell in enumerate(cells):
            if is_number(cell) and not is_missing(cell):
                problem = _why_not_continuous(cell) or f"{cell!r} is a number, but other cells are booleans"
                raise places.error(name, row, problem)
    return [kind.__name__ for kind in examples]


def _factorized(name: str, cells: Sequence[object]) -> Coded:
    """The distinct cells in the order of their first rows, and each row's position among them."""
    positions = dict(zip(dict.fromkeys(cells), count()))
    return Coded(name, tuple(positions), np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells)))


def _without_missing(column: Coded) -> Coded:
    """The column with `NO_CODE` in place of NaN and the other missing values."""
    return column.select([code for code, value in enumerate(column.values) if not is_missing(value)])


def coded_text(name: str, text: Texts) -> Coded:
    """A column of text, with each cell tidied."""
    found = _factorized(name, text.unpack())
    tidied = tuple(tidy(str(value)) for value in found.values)
    return found if tidied == found.values else found.replaced(tidied)


def as_coded(source: Column, places: Places) -> Coded:
    """A column read as discrete. Numbers that were parsed from text become that text, and dates become ISO text."""
    if isinstance(source, Coded):
        return source
    if source.text:
        found = coded_text(source.name, source.text)
        if places.kind == "sheet":  # keep markers such as NA, because the tree may know them as values
            return found
        return evolve(found, codes=np.where(np.isnan(source.cells), NO_CODE, found.codes))
    found, dates = coded(source.name, source.cells, places), source.written.dates
    return evolve(found, values=tuple(iso_text(cast(float, each), dates) for each in found.values)) if dates else found


def as_numbers(source: Column, places: Places, advice: str = "") -> Floats:
    """A column's cells as finite numbers, with NaN for a missing value. Text is refused, with this `advice`."""
    if isinstance(source, Numbers):
        if (infinite := np.isinf(source.cells)).any():
            row = int(infinite.argmax())
            raise places.error(source.name, row, _why_not_continuous(source.cells[row].item()))
        return source.cells
    problems = [_why_not_continuous(value) for value in source.values]
    if (refused := np.array([*map(bool, problems), False])[source.codes]).any():
        row = int(refused.argmax())
        raise places.error(source.name, row, problems[source.codes[row]] + advice)
    first_with: dict[float, object] = {}
    numbers = np.full(len(source.values) + 1, np.nan)
    for code, value in enumerate(source.values):
        if not problems[code]:
            numbers[code] = number = as_float(cast(Real, value))
            if (other := first_with.setdefault(number, value)) is not value:
                row = int((source.codes == code).argmax())
                raise places.error(source.name, row, f"float64 cannot tell {value!r} from {other!r}")
    return numbers[source.codes]


def _why_not_continuous(cell: object) -> str:
    """Why a cell cannot be a continuous value, or an empty text if it can."""
    if not isinstance(cell, Real | Decimal | np.bool_):
        return f"{cell!r} is not a number"
    number = as_float(cell)
    if isinf(number):
        return f"{number} is not a finite number" if number == cell else "the number is too large for float64"
    if abs(number) >= EXACT_INTEGERS and plain(cell) != number:
        return f"{cell} is too large for float64 to tell from its neighbours"
    return ""
