"""What a column of text holds: numbers, or categories. Where that is in doubt, the answer is an error."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from attrs import frozen

from ptree.arrays import Floats
from ptree.data.columns import EXACT_INTEGERS, GAP, Coded, Column, Numbers
from ptree.data.values import matcher, plain
from ptree.errors import PtreeError
from ptree.files.numbers import (
    MARKS,
    Mark,
    disguise,
    is_ambiguous,
    is_number,
    marks_shown,
    plain_numbers,
    standard,
    unit,
)
from ptree.files.sheet import Sheet
from ptree.files.spelling import are_codes, differ_in_case, loosely, respeller, shown, tidy

Spelling: TypeAlias = Literal["exact", "loose"]

MISSING = frozenset({"", "?", "NA", "NaN", "nan"})

_PERHAPS_MISSING = frozenset(
    {"n/a", "N/A", "N/a", "n.a.", "N.A.", "na", "NAN", "null", "NULL", "Null", "<NA>", "NaT", "\\N", "？"}
    | {"#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
"""Other programs' markers. In a column of categories they could as well be values."""

_MANY_NUMBERS = 10
"""More distinct numbers than this are not codes, however often a word such as `unknown` stands between them."""

_REPEATS = 3
"""Values that each come this often, on average, are levels and not measurements."""


@frozen(eq=False)
class Reader:
    """Reads the columns of one sheet. `None` means that the user did not say."""

    sheet: Sheet
    missing: frozenset[str] | None = None
    decimal: Mark | None = None
    spelling: Spelling | None = None

    @cached_property
    def markers(self) -> frozenset[str]:
        return MISSING if self.missing is None else self.missing | {""}

    def feature(self, j: int) -> Column:
        """A column of a training file: continuous if its known cells are numbers, discrete if mostly words."""
        if (numbers := self._plain_numbers(j)) is not None:
            return self._checked(j, numbers)
        counts = self._counts(j)
        words = [cell for cell in counts if not is_number(cell)]
        if not words or _are_quantities(counts, words):
            return self.numbers(j, "; if the column holds categories, declare it discrete with --discrete")
        return self.categories(j)

    def numbers(self, j: int, advice: str = "") -> Numbers:
        """A column that must hold numbers."""
        if (numbers := self._plain_numbers(j)) is not None:
            return self._checked(j, numbers)
        cells = list(self._counts(j))
        mark = self._mark(j, cells, advice)
        values = {}
        for cell in cells:
            if (text := standard(cell, mark)) is None:
                raise self._error(j, cell, _not_a_number(cell, mark) + advice)
            values[cell] = float(text)
        column = self.sheet.columns[j]
        return self._checked(j, np.array([values.get(cell, np.nan) for cell in column]))

    def categories(self, j: int, declared: bool = False) -> Coded:
        """A discrete column of a training file. If the user `declared` it so, its words are taken as written."""
        counts = self._counts(j)
        if not declared:
            self._refuse_other_markers(j, counts)
        usual: dict[str, str] = {}
        commonest_first = sorted(counts, key=lambda cell: (-counts[cell], cell))
        twins = [(cell, twin) for cell in commonest_first if (twin := usual.setdefault(loosely(cell), cell)) != cell]
        if declared and self.spelling is None:
            twins = [pair for pair in twins if not differ_in_case(*pair)]
        if twins and self.spelling is None and not are_codes(twins):
            cell, twin = next((pair for pair in twins if not differ_in_case(*pair)), twins[0])
            raise self._error(
                j,
                cell,
                f"{shown(cell)} is nearly the {shown(twin)} of line {self._line(j, twin)}; spell them alike, "
                "or pass --spelling loose if they are one value or --spelling exact if they are two",
            )
        respelt = dict(twins) if self.spelling == "loose" else {}
        return self._coded(j, self.markers, lambda cell: respelt.get(cell, cell))

    def known_categories(self, j: int, known: Sequence[object], labels: bool = False) -> Coded:
        """A discrete column whose values are `known`. Cells are respelt as those are; the rest stay as they are."""
        texts = {text for value in known if isinstance(text := plain(value), str)}
        # What training took for a value is a value here too.
        markers = self.markers.difference(texts) | {""} if self.missing is None else self.markers
        spellings = respeller(texts)
        if self.spelling == "exact" or (self.spelling is None and len(spellings) < len(texts)):
            spellings = {}
        match = matcher(known)

        def respell(cell: str) -> str:
            if match(cell) is not None:
                return cell
            number = self._only_reading(cell)  # `1,5` is the value 1.5, though not the text "1.5"
            if number and number not in texts and match(number) is not None:
                return number
            return spellings.get(loosely(cell), cell)

        column = self._coded(j, markers, respell)
        if labels:
            self._refuse_other_markers(j, (str(cell) for cell in column.values if match(cell) is None))
        return column

    def _only_reading(self, cell: str) -> str | None:
        """The number in a cell, unless that depends on a decimal mark which the user did not give."""
        readings = {standard(cell, mark) for mark in ([self.decimal] if self.decimal else MARKS)} - {None}
        return readings.pop() if len(readings) == 1 else None

    def _refuse_other_markers(self, j: int, cells: Iterable[str]) -> None:
        for cell in cells if self.missing is None else ():
            if cell in _PERHAPS_MISSING:
                raise self._error(
                    j,
                    cell,
                    f"{shown(cell)} could be a value or mark a missing one; pass {_with_marker(cell)} if it is a "
                    "marker, or --missing '?,NA,NaN,nan' if it is a value",
                )

    def _counts(self, j: int) -> Counter[str]:
        """The known cells, in the order that they first appear."""
        counts: Counter[str] = Counter()
        for raw, count in Counter(self.sheet.columns[j].unpack()).items():
            if (cell := tidy(raw)) not in self.markers:
                counts[cell] += count
        return counts

    def _coded(self, j: int, markers: frozenset[str], respell: Callable[[str], str]) -> Coded:
        cells = self.sheet.columns[j].unpack()
        values: dict[str, int] = {}
        codes = {
            raw: GAP if (cell := tidy(raw)) in markers else values.setdefault(respell(cell), len(values))
            for raw in dict.fromkeys(cells)
        }
        return Coded(self.sheet.names[j], tuple(values), np.fromiter(map(codes.__getitem__, cells), np.intp))

    def _plain_numbers(self, j: int) -> Floats | None:
        texts, separator = self.sheet.columns[j], self.sheet.separator
        mark = self.decimal or ("," if "," in texts.packed and separator != "," else ".")
        numbers = plain_numbers(texts, mark, self.markers)
        if numbers is None or self.decimal or separator == "," or mark not in texts.packed:
            return numbers
        # The mark is a decimal one for sure only if some cell shows it.
        return numbers if any(mark in cell and marks_shown([cell.strip()]) for cell in texts.unpack()) else None

    def _mark(self, j: int, cells: list[str], advice: str) -> Mark:
        """The decimal mark of a column: the user's, or the one that its cells show, or the one that the file's do."""
        if self.decimal:
            return self.decimal
        separator = self.sheet.separator
        marks = marks_shown(cells)
        if len(marks) > 1:
            point = f"{shown(marks['.'])} on line {self._line(j, marks['.'])} has a decimal point"
            raise self._error(j, marks[","], f"{shown(marks[','])} has a decimal comma, but {point}; use one{advice}")
        if "," in marks and separator == ",":
            problem = "could be a number or a list; if it has a decimal comma, pass --decimal ,"
            raise self._error(j, marks[","], f"{shown(marks[','])} {problem}{advice}")
        doubtful = next((cell for cell in cells if is_ambiguous(cell) and (separator != "," or "," in cell)), None)
        if marks or doubtful is None:
            return next(iter(marks), ".")
        if len(self._marks_of_file) == 1 and (separator != "," or "." in self._marks_of_file):
            return next(iter(self._marks_of_file))
        if separator != ";" and not self._marks_of_file and not any("," in cell for cell in cells):
            return "."
        readings = " or ".join(f"{standard(doubtful, mark)} (--decimal {mark})" for mark in MARKS)
        raise self._error(j, doubtful, f"{shown(doubtful)} could be {readings}; say which{advice}")

    @cached_property
    def _marks_of_file(self) -> set[Mark]:
        """The marks shown by the first cells of the columns that hold only numbers there."""
        samples = (set(texts.first(1000)) - self.markers for texts in self.sheet.columns)
        return {mark for cells in samples if all(map(is_number, cells)) for mark in marks_shown(cells)}

    def _checked(self, j: int, numbers: Floats) -> Numbers:
        """Refuse numbers that float64 cannot hold, and blank those that equal a marker such as -999."""
        texts, name = self.sheet.columns[j], self.sheet.names[j]
        for marker in self.markers:
            if text := standard(marker, self.decimal or "."):
                numbers[numbers == float(text)] = np.nan
        for row in np.flatnonzero(np.abs(numbers) >= EXACT_INTEGERS).tolist():
            written = standard(texts[row], ".") or standard(texts[row], ",") or ""
            if np.isinf(numbers[row]):
                raise self.sheet.places.error(name, row, f"{shown(texts[row])} is too large for float64")
            if written.lstrip("+-").isdecimal() and Decimal(written) != Decimal(numbers[row]):
                raise self.sheet.places.error(
                    name,
                    row,
                    f"{shown(texts[row])} is too large for float64 to tell from its neighbours; if it is a code, "
                    "declare the column discrete with --discrete, or leave it out with --ignore",
                )
        return Numbers(name, numbers, texts)

    def _line(self, j: int, cell: str) -> int:
        return (self.sheet.places.lines or ())[self.sheet.columns[j].index(cell)]

    def _error(self, j: int, cell: str, problem: str) -> PtreeError:
        return self.sheet.places.error(self.sheet.names[j], self.sheet.columns[j].index(cell), problem)


def _are_quantities(counts: Counter[str], words: list[str]) -> bool:
    """Is this a column of numbers with something wrong in it, sooner than one of words?"""
    if len(words) == len(counts) <= min(_MANY_NUMBERS, counts.total() / _REPEATS) and not any(map(disguise, words)):
        return False  # a few levels, such as `2WD` and `4WD`, or `36 months` and `60 months`
    units = Counter(filter(None, map(unit, words)))
    shared = {name for name, count in units.items() if count > 1 and 2 * count > len(words)}
    true_words = [word for word in words if not disguise(word) and unit(word) not in shared]
    quantities = len(counts) - len(true_words)
    return (
        2 * sum(counts[word] for word in true_words) <= counts.total()
        or quantities > max(_MANY_NUMBERS, len(true_words))
        or (quantities > 1 and len(true_words) == 1 and not any(map(str.isalnum, true_words[0])))
    )


def _not_a_number(cell: str, mark: Mark) -> str:
    if is_number(cell):
        return f"{shown(cell)} is not a number when the decimal mark is {mark!r}; correct it, or change --decimal"
    if seems := disguise(cell) or (unit(cell) and "a number with a unit or a suffix"):
        return f"{shown(cell)} looks like {seems}; write it as a bare number, or leave the column out of the features"
    return f"{shown(cell)} is not a number; correct it, or pass {_with_marker(cell)} if it marks a missing value"


def _with_marker(cell: str) -> str:
    """The flag that adds a marker. It repeats the usual ones, which it would otherwise replace."""
    return f"--missing '?,NA,NaN,nan,{cell}'" if len(cell) < 20 and not set(cell) & set("'\",") else "--missing"
