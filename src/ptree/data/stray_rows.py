"""Finds rows that are not cases: second headers, comments and totals. The table is refused; no row is dropped.

In a small table, a row often equals a sum by chance. So a total also needs a second sign, such as its name or its
position.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.columns import NO_CODE, Coded, Column, Numbers, Places
from ptree.data.doubts import as_argument
from ptree.data.parsing import as_continuous
from ptree.data.quantities import amount, any_number, unit_of
from ptree.data.spelling import MISSING, loosely
from ptree.errors import PtreeError

_TOTAL = re.compile(
    r"\b((sub|grand ?)?total[se]?|sum(me)?|gesamt(summe)?|zwischensumme|median|std(ev)?|count)\b"
    r"|[合总總小共][计計]|总和|汇总",
    re.I,
)
_MEAN = re.compile(r"\b(average|avg|mean|all|overall|mittelwert|durchschnitt|moyenne)\b|平均|均值", re.I)
_EXTREME = re.compile(r"(max|min)(imum)?\.?:?|最[大小高低]值?", re.I)
_NOTE = re.compile(r"(#+|//)\s|(%|--|\*+) +\w|(sources?|notes?|注|备注|.{0,2}来源) ?[:：]", re.I)

_MANY_ROWS = 1000
"""If this many rows of a sheet have no name, a missing name is not a sign of a total."""


def check_rows(
    columns: Sequence[Column], places: Places, discrete: Container[str], known: Mapping[str, Container[object]]
) -> None:
    """Refuse a row that is not a case.

    The cells of the `discrete` columns never count as signs of such a row. Nor do the values that a tree already has
    for a column, which `known` lists.
    """
    rows = _Rows(columns, places, discrete, known)
    if (row := rows.second_header()) is not None:
        fix = f"keep one table in a file, or pass --header {places.lines[row]}" if places.lines else "remove it"
        raise PtreeError(f"{places.at(row)}: this seems to be a second header; {fix}")
    checks = {"a comment": rows.comment, "a row of extremes": rows.extremes, "a row of totals or means": rows.total}
    for what, find in checks.items():
        if (row := find()) is not None:
            raise rows.refusal(row, what)


def could_be_name(cell: str, column: Column) -> bool:
    """Could this cell be a column's name? It must be a word that the column has only once."""
    is_word = cell not in MISSING and unit_of(cell) is None
    return is_word and isinstance(column, Coded) and column.where(cell.__eq__).sum() == 1


def repeat_often(cells: Sequence[str]) -> bool:
    """Are there at least four cells, and does each value come at least twice on average?"""
    return len(cells) >= max(4, 2 * len(set(cells)))


def _is_text_column(column: Column, skipped: Container[str] = MISSING) -> bool:
    """Does a column hold dates, or are most of its first cells text that is not an amount?"""
    if isinstance(column, Numbers):
        return bool(column.written.dates)
    cells = [cell for cell in column.texts(range(min(20, len(column)))) if cell not in skipped]
    return not all(map(any_number, cells[:3])) and 2 * sum(not amount(cell) for cell in cells) > len(cells)


@frozen(eq=False)
class _Rows:
    """The searches for stray rows. Each search returns the first row that it suspects, or `None`."""

    columns: Sequence[Column]
    places: Places
    discrete: Container[str]
    known: Mapping[str, Container[object]]

    @cached_property
    def size(self) -> int:
        return len(self.columns[0])

    @cached_property
    def words(self) -> list[Column]:
        """The columns that could name a row."""
        return list(filter(_is_text_column, self.columns))

    @cached_property
    def after_blank(self) -> Mask:
        """The rows that follow an empty line."""
        lines = np.arange(self.size) if self.places.lines is None else np.asarray(self.places.lines)
        return np.diff(lines, prepend=lines[0]) > 1

    @cached_property
    def any_discrete(self) -> bool:
        return any(each.name in self.discrete for each in self.columns)

    def where(self, test: Callable[[str], object], column: Column) -> Mask:
        """The rows whose cell passes a test. A missing value is tested as an empty text, unless it is categorical."""
        if column.name in self.discrete:
            return np.zeros(self.size, np.bool_)
        if isinstance(column, Numbers):
            return np.isnan(column.cells) & bool(test(""))
        if (found := column.where(test)).any():
            found &= ~column.where(self.known.get(column.name, ()).__contains__)
        if test("") and not column.ordered:
            found |= column.codes == NO_CODE
        return found

    def numbers(self) -> Iterator[Floats]:
        """The columns that can be read as numbers."""
        for column in self.columns:
            if column not in self.words:
                with suppress(PtreeError):
                    yield as_continuous(column, self.places).cells

    def second_header(self) -> int | None:
        """A row that has all the header's names, in any order.

        After an empty line, a row is also a header if it has most of the names, or if all its cells are new words.
        """
        names, after_blank = {each.name.casefold() for each in self.columns} - {""}, self.after_blank
        if len(self.columns) < 2 or self.places.settings.header == 0:
            return None
        first = self.columns[not self.columns[0].name]
        starts = first.where(lambda cell: cell.casefold() in names) if isinstance(first, Coded) else False
        rows: list[int] = sorted([*np.flatnonzero(starts)[:50].tolist(), *np.flatnonzero(after_blank)[:10].tolist()])
        for row, cells in zip(rows, zip(*(each.texts(rows) for each in self.columns), strict=True), strict=True):
            shared = len(names.intersection(map(str.casefold, cells)))
            if shared == len(names) > 1 or (after_blank[row] and 2 * shared > len(cells)):
                return row
            is_new = (
                after_blank[row] and 3 * after_blank.sum() < self.size and all(map(could_be_name, cells, self.columns))
            )
            differs = (
                repeat_often(each.texts(range(row))) or not _is_text_column(each, cells) for each in self.columns
            )
            if is_new and any(differs):
                return row
        return None

    def comment(self) -> int | None:
        """A note, a row that was commented out, or a last line that holds only a sentence."""
        first, *others = self.columns
        if self.places.kind != "sheet" or isinstance(first, Numbers):
            return None
        values = cache(lambda: set(first.values))

        def is_commented_out(cell: str) -> bool:
            return cell[:1] == "#" != cell and (cell[1:] in values() if first in self.words else bool(amount(cell[1:])))

        comments = self.where(lambda cell: _NOTE.match(cell) or is_commented_out(cell), first)
        if len(others) > 1 and not any(each.texts([-1])[0] for each in others):
            comments[-1] |= self.where(lambda cell: len(cell.split()) > 2, first)[-1]
        return int(comments.argmax()) if 0 < 2 * comments.sum() <= self.size else None

    def extremes(self) -> int | None:
        """One of the last rows that is called Max or Min, and holds the extremes of the rows above it."""
        for row in range(max(5, self.size - 5), self.size) if self.words and not self.any_discrete else ():
            if _EXTREME.fullmatch(self.words[0].texts([row])[0]):
                filled = (each for each in self.numbers() if not np.isnan(each[row]))
                pairs = [(each[row], np.unique(each[:row][~np.isnan(each[:row])])) for each in filled]
                is_extreme = all(own in (*above[:1], *above[-1:]) for own, above in pairs)
                if is_extreme and any(len(above) > 4 for _, above in pairs):
                    return row
        return None

    def total(self) -> int | None:
        """A last row called Total, or a suspect row whose numbers are the sums or means of other rows.

        A row is suspect if it has a name like Total or Mean, or no name. The last row is also suspect if it follows an
        empty line, or if it has large numbers.
        """
        first, words, size = self.columns[0], self.words, self.size
        name_columns = words if first in words else [first, *words]
        named, means = (
            np.any([self.where(sign.search, each) for each in name_columns], axis=0) for sign in (_TOTAL, _MEAN)
        )
        if named[-1] and named.sum() == 1 < size - 1 and self.places.source:
            start = next(filter(None, (each.texts([-1])[0] for each in self.columns)))
            if _TOTAL.fullmatch(loosely(start).rstrip(":")):
                return size - 1

        is_sheet = self.places.kind == "sheet"
        nameless = np.full(size, bool(words) or is_sheet)
        for column in words or [first]:
            if nameless.any():
                nameless &= self.where(MISSING.__contains__, column) | (means & self.where(_MEAN.search, column))
        if is_sheet:
            nameless[:-1] &= nameless.sum() < _MANY_ROWS
        else:  # frames often have missing values, so a missing name is a sign only if no other row lacks one
            nameless &= means | (nameless.sum() == 1)
        if not self.any_discrete:
            nameless[-1] |= self.after_blank[-1] and size > 3
            nameless[-1] |= bool(words) and size > 5 and sum(map(_could_end_in_sum, self.columns)) > 1
        # Few frames have totals, so in a frame a fit in only one column is taken for chance.
        return _first_total(self.numbers(), named, nameless, means, needed=1 if is_sheet else 2)

    def refusal(self, row: int, what: str) -> PtreeError:
        """The error for a stray row. It advises declaring the column with the row's name discrete."""
        candidates = [each for each in (self.columns[0], *self.words) if each.name not in self.discrete]
        texts = [each for each in candidates if not amount(each.texts([row])[0] or "0")] or self.words
        name = max(texts or self.columns[:1], key=lambda each: bool(_TOTAL.search(each.texts([row])[0]))).name
        if self.places.source is None:
            fix = f"list {name!r} in discrete" if name else "reset the index with drop=True"
        else:
            fix = f"pass --discrete {as_argument(name)}" if texts else "remove any empty line above it and fill it in"
        return PtreeError(f"{self.places.at(row)}: this seems to be {what}; remove it, or {fix} if it is a case")


def _could_end_in_sum(column: Column) -> bool:
    """Is the last cell at least as large as the first five cells together?"""
    *firsts, last = (abs(float(any_number(cell) or 0)) for cell in column.texts(range(5)) + column.texts([-1]))
    return last >= sum(firsts) > 0


def _first_total(columns: Iterable[Floats], named: Mask, nameless: Mask, means: Mask, needed: int) -> int | None:
    """The first suspect row whose numbers are mostly the sums or means of other rows.

    The rows in `named` have a name like Total, and those in `means` have a name like Mean. The rows in `nameless` are
    suspect for a weaker reason, so they must have a convincing fit in `needed` columns.
    """
    rows, size = np.flatnonzero(named | nameless), len(named)
    filled, equal, convincing = np.zeros((3, len(rows)), np.intp)
    may_be_means = means[rows] | ((rows == size - 1) & (nameless[:-1].sum() < 2))
    for numbers in columns if rows.size else ():
        if np.fmin.reduce(numbers) == np.fmax.reduce(numbers):  # in a constant column, every row equals the mean
            continue
        fits = _are_sums_or_means(numbers, rows, np.where(named[rows] | (rows == size - 1), 2, 3), means[rows])
        filled += ~np.isnan(numbers[rows])
        equal += fits
        if fits.any():
            # A fit can be chance. It convinces if the number is the largest, or is a mean that no other row has.
            own, others = numbers[rows], np.delete(numbers, rows)
            is_largest = abs(own) > np.fmax.reduce(abs(others), initial=0)
            convincing += fits & (is_largest | (may_be_means & ~np.isin(own, others)))
    totals = np.where(named[rows], (equal > 0) & (2 * equal >= filled), (convincing >= needed) & (2 * equal > filled))
    for sign in named[rows], nameless[rows]:  # a sign counts if most of its rows are totals, or the last one is
        if (found := rows[totals & sign]).size and (2 * len(found) > sign.sum() or found[-1] == size - 1):
            return int(found[0])
    return None


def _are_sums_or_means(numbers: Floats, rows: Indices, least_rows: Indices, called_means: Mask) -> Mask:
    """For each of the suspect `rows`, is its number the sum or the mean of a block of other rows?

    Four blocks are tried: the rows back to the previous suspect, the rows on to the next suspect, all the rows that are
    not suspect, and all the other rows. A sum must have at least `least_rows` terms, and a mean at least three.
    """
    own, parts = numbers[rows], np.stack([np.nan_to_num(numbers), ~np.isnan(numbers)])
    with np.errstate(all="ignore"):
        everything = parts.sum(axis=1, keepdims=True) - parts[:, rows]
        parts[:, rows] = 0
        groups = np.add.reduceat(parts, [0, *rows], axis=1)
        blocks = np.broadcast_arrays(groups[:, :-1], groups[:, 1:], parts.sum(axis=1, keepdims=True), everything)
        sums, counts = np.stack(blocks, axis=1)
        rounded = np.any([own == np.round(sums / counts, places) for places in range(1, 7)], axis=0)
        rounded |= called_means & (abs(own - sums / counts) <= 0.5) & (own % 1 == 0)
        is_sum, is_mean = np.isclose(own, [sums, sums / counts], rtol=1e-6, atol=0)
        fits = (is_sum & (counts >= least_rows)) | ((is_mean | rounded) & (counts >= 3))
        return np.asarray(fits.any(axis=0) & (own != 0))
