"""What a column of text holds: numbers, or categories. Where that is in doubt, the answer is an error."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from decimal import Decimal
from functools import cached_property, partial

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats
from ptree.data.align import missing_numbers
from ptree.data.columns import BARE, EXACT_INTEGERS, NO_CODE, Coded, Column, Numbers
from ptree.data.quantities import (
    MARKS,
    Unreadable,
    any_number,
    are_quantities,
    have_few_commas,
    is_word,
    marks_shown,
    read_cells,
    standard,
)
from ptree.data.spelling import (
    MISSING,
    could_be_a_code,
    doubtful_markers,
    likely_slip,
    seems_missing,
    tidy,
    twins_among,
)
from ptree.data.texts import Texts, bare_numbers
from ptree.data.values import matcher, plain, shown
from ptree.errors import PtreeError
from ptree.files.settings import Doubt, Fix, Settings, advice
from ptree.files.sheet import Declared, Sheet
from ptree.tree.notation import Mark
from ptree.tree.schema import Continuous

_MISSING, _VALUES, _CATEGORIES = "that marks a missing value", "that is a value", "the cells are categories"


@frozen(eq=False)
class Reader:
    """Reads the columns of one sheet."""

    sheet: Sheet
    settings: Settings

    @cached_property
    def markers(self) -> frozenset[str]:
        named, own = self.settings.missing, self.sheet.marker
        return MISSING if named is None and own is None else frozenset([own or "", *map(self._clean, named or ())])

    def together(self, readings: Iterable[Callable[[], Column]]) -> list[Column]:
        """Several columns, or one error that names all that are in doubt."""
        columns, doubts = [], []
        for read in readings:
            try:
                columns.append(read())
            except Doubt as doubt:
                doubts.append(doubt)
        if not doubts:
            return columns
        settings, present = self.settings, sorted(self._columns_with_marker)
        given = {"missing": settings.missing or present, "discrete": settings.discrete, "ignore": settings.ignore}
        raise PtreeError(f"{self.sheet.places.source}, {advice(doubts, given)}")

    def feature(self, j: int) -> Column:
        """A column of a training file: continuous if it holds numbers, amounts or dates, discrete if mostly words."""
        kind = self.sheet.declared[j].kind if j in self.sheet.declared else None
        if kind in (None, "numeric", "date") and (numbers := self._bare_numbers(j)):
            return numbers
        if kind == "numeric" or (kind in (None, "date") and are_quantities(self.counts(j))):
            return self.numbers(j, choosing=True)
        if kind in ("string", "date"):
            raise Doubt(f"column {self.sheet.names[j]!r} is a {kind} attribute", *self._not_numbers(j))
        return self.categories(j)

    def numbers(self, j: int, like: Continuous | None = None, choosing: bool = False) -> Numbers:
        """A column that must hold numbers. If we are `choosing` the features, it could be made discrete or left out."""
        if not (like and (like.unit or like.dates)) and (numbers := self._bare_numbers(j, like)):
            return numbers
        markers, decimal = self._markers_of_numbers(like), self.settings.decimal
        cells = list(self.counts(j, markers))
        order = self.settings.dates or self.sheet.declared.get(j, Declared("date")).order
        others = self._not_numbers(j) if choosing else []
        try:
            values, written = read_cells(cells, like, partial(self._likely_mark, j, like), decimal, order)
        except Unreadable as error:
            raise self._doubt(j, error.cell, str(error), *_fixes(error, cells, others)) from None
        may_list = self.sheet.separator == "," or (not self.sheet.separator and have_few_commas(cells))
        if written.decimal == "," and may_list and not (decimal or written.unit or (like and like.decimal)):
            cell, fix = marks_shown(cells)[","], Fix("decimal", ", if it has a decimal comma")
            raise self._doubt(j, cell, f"{shown(cell)} could be a number or a list", fix, *others[1:])
        number_of = dict(zip(cells, values, strict=True))
        return self._checked(j, np.array([number_of.get(cell, np.nan) for cell in self.sheet.columns[j]]), written)

    def categories(self, j: int, declared: bool = False) -> Coded:
        """A discrete column of a training file. If the user `declared` it so, its words are taken as written."""
        if j in self.sheet.declared:
            values = [value for value in self.sheet.declared[j].values if value not in self.markers]
            return evolve(self._coded(j, self.markers, str, values), ordered=bool(values), declared=True)
        counts, spelling = self.counts(j), self.settings.spelling
        self._refuse_doubtful_markers(j, counts, declared)
        if spelling is None and (slip := likely_slip(twins_among(counts), case_counts=declared)):
            cell, twin = slip
            problem = f"{shown(cell)} is nearly the {shown(twin)} of {self._place(j, twin)}"
            fixes = Fix("spelling", "loose if they are one value"), Fix("spelling", "exact if they are two")
            raise self._doubt(j, cell, problem, *fixes)
        respelt = twins_among(counts) if spelling == "loose" else {}
        return self._coded(j, self.markers, lambda cell: respelt.get(cell, cell))

    def known_categories(self, j: int, known: Sequence[object], labels: bool = False) -> Coded:
        """A discrete column whose values are `known`. A cell that is none of them stays as it is."""
        texts = {text for value in known if isinstance(text := plain(value), str)}
        match = matcher(known, self.sheet.places.loosely)

        def respell(cell: str) -> str:
            # `1,5` is the value 1.5, though not the text "1.5".
            numbers = {standard(cell, self.settings.decimal or mark) for mark in MARKS} - {None}
            number = numbers.pop() if len(numbers) == 1 else None
            is_that_number = match(cell) is None and number not in texts and match(number) is not None
            return number if number and is_that_number else cell

        # What training took for a value is a value here too.
        markers = (MISSING - texts) | {"", *map(tidy, self.settings.missing or ())}
        column = self._coded(j, self.markers if self.sheet.marker else markers, respell)
        if labels and self.sheet.marker is None:
            self._refuse_doubtful_markers(j, [str(cell) for cell in column.values if match(cell) is None], False)
        return column

    def counts(self, j: int, markers: frozenset[str] | None = None) -> Counter[str]:
        """The known cells, in the order that they first appear."""
        counts: Counter[str] = Counter()
        for raw, count in self.sheet.columns[j].distinct.items():
            if (cell := self._clean(raw)) not in (markers or self.markers):
                counts[cell] += count
        return counts

    def _clean(self, raw: str) -> str:
        return raw if self.sheet.marker else tidy(raw)

    def _coded(self, j: int, marks: Container[str], respell: Callable[[str], str], known: Iterable[str] = ()) -> Coded:
        texts, values = self.sheet.columns[j], {value: code for code, value in enumerate(known)}
        codes = {
            raw: NO_CODE if (cell := self._clean(raw)) in marks else values.setdefault(respell(cell), len(values))
            for raw in texts.distinct
        }
        return Coded(self.sheet.names[j], tuple(values), np.fromiter(map(codes.__getitem__, texts.unpack()), np.intp))

    def _refuse_doubtful_markers(self, j: int, cells: Collection[str], declared: bool) -> None:
        named, columns = self.settings.missing, self.sheet.columns
        if not declared and (doubtful := doubtful_markers(cells, named)):
            fixes = Fix("missing", _MISSING, doubtful), Fix("discrete", _VALUES, [self.sheet.names[j]])
        elif named is None and "NA" in columns[j] and could_be_a_code(cells, self._columns_with_marker["NA"] > 1):
            doubtful, fixes = ["NA"], (Fix("missing", _VALUES, without=["NA"]), Fix("missing", _MISSING, ["NA"]))
        else:
            return
        raise self._doubt(j, doubtful[0], f"{shown(doubtful[0])} could be a value or mark a missing one", *fixes)

    @cached_property
    def _columns_with_marker(self) -> Counter[str]:
        usual = MISSING & self.markers - {""}
        return Counter(marker for marker in usual for texts in self.sheet.columns if marker in texts)

    def _markers_of_numbers(self, like: Continuous | None) -> frozenset[str]:
        """NA may be a value in another column, but not here."""
        return self.markers | (MISSING if like or self.sheet.marker else {"NA"})

    def _bare_numbers(self, j: int, like: Continuous | None = None) -> Numbers | None:
        """The quick way for the usual column: nothing but bare numbers whose decimal mark is sure, and markers."""
        texts, separator, decimal = self.sheet.columns[j], self.sheet.separator or ",", self.settings.decimal
        mark = decimal or ("," if "," in texts.packed and separator != "," else ".")
        numbers = bare_numbers(texts, mark, self._markers_of_numbers(like))
        is_point = separator == "," and not (like.decimal if like else _has_hundreds(texts))
        if numbers is None or decimal or mark not in texts.packed or is_point:
            return None if numbers is None else self._checked(j, numbers, BARE)
        if not any(mark in cell and marks_shown([cell.strip()]) for cell in texts.unpack()):
            return None
        return self._checked(j, numbers, Continuous("", decimal=mark) if mark == "," or separator == ";" else BARE)

    def _likely_mark(self, j: int, like: Continuous | None, cell: str) -> Mark | None:
        """For a cell such as `1,234`: the tree's decimal mark, or the file's."""
        separator = self.sheet.separator
        if like and like.decimal and (separator or "," in cell):
            return like.decimal if like.decimal in (self._marks_of_file or {like.decimal}) else None
        if separator and not like and not self._marks_of_file and _has_hundreds(self.sheet.columns[j]):
            return None
        if separator in (",", None):
            return "." if "," not in cell or self._marks_of_file == {"."} else None
        if len(self._marks_of_file) == 1:
            return next(iter(self._marks_of_file))
        return "." if separator != ";" and not self._marks_of_file and "," not in cell else None

    @cached_property
    def _marks_of_file(self) -> set[Mark]:
        """The marks shown by the first cells of the columns that hold only numbers there."""
        samples = (set(texts.first(1000)) - self.markers for texts in self.sheet.columns)
        return {mark for cells in samples if all(map(any_number, cells)) for mark in marks_shown(cells)}

    def _checked(self, j: int, numbers: Floats, written: Continuous) -> Numbers:
        """Refuse numbers that float64 cannot hold, and blank those that equal a marker such as -999."""
        texts, decimal = self.sheet.columns[j], self.settings.decimal
        numbers[np.isin(numbers, missing_numbers(self.settings.missing, decimal))] = np.nan
        for row in np.flatnonzero(np.abs(numbers) >= EXACT_INTEGERS).tolist():
            digits = any_number(texts[row]) or ""
            if np.isinf(numbers[row]) or (digits.lstrip("+-").isdecimal() and Decimal(digits) != Decimal(numbers[row])):
                problem = f"{shown(texts[row])} is too large for float64 to hold exactly"
                raise self._doubt(j, texts[row], problem, *self._not_numbers(j))
        written = evolve(written, decimal=decimal or written.decimal)
        return Numbers(self.sheet.names[j], numbers, evolve(texts), written)  # a copy, less what it has cached

    def _not_numbers(self, j: int) -> list[Fix]:
        name = [self.sheet.names[j]]
        return [Fix("ignore", "the tree can do without", name), Fix("discrete", _CATEGORIES, name)]

    def _place(self, j: int, cell: str) -> str:
        return self.sheet.places.where(self.sheet.columns[j].index(tidy(cell)))

    def _doubt(self, j: int, cell: str, problem: str, *fixes: Fix) -> Doubt:
        return Doubt(f"{self._place(j, cell)}, column {self.sheet.names[j]!r}: {problem}", *fixes)


def _has_hundreds(texts: Texts) -> bool:
    """Beside `950`, the point of `1.050` may part thousands, whatever the separator."""
    return bool(re.search(r"\0[^-0-9\0]*[1-9][0-9]{2}[^0-9\0]*\0", f"\0{texts.packed[:10_000]}\0"))


def _fixes(error: Unreadable, cells: list[str], others: list[Fix]) -> list[Fix]:
    """What may settle a column of numbers, the likeliest first. The `others` leave it out, or make it discrete."""
    if error.choices:
        return [*(Fix(error.argument, f"{each} if it is {error.choices[each]}") for each in error.choices), *others[1:]]
    words = list(filter(is_word, cells))
    missing = [Fix("missing", _MISSING, words)] if error.cell in words and len(words) <= 5 else []
    if missing and all(map(seems_missing, words)):
        return missing + others[1:]
    if len(words) == len(cells):
        return others
    return others[::-1] + missing if len(cells) <= 20 else missing + others
