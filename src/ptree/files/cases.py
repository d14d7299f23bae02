"""Lines that are not cases: headers, comments and totals. No row is dropped on a guess; the file is refused."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from functools import partial
from operator import not_

import numpy as np

from ptree.arrays import Floats, Mask
from ptree.data.quantities import amount, any_number, measure
from ptree.data.spelling import loosely
from ptree.data.texts import Texts
from ptree.data.totals import MANY_TOTALS, MEAN, TOTAL, ends_large, first_total, is_no_name
from ptree.errors import PtreeError
from ptree.files.cells import Reader
from ptree.files.settings import as_argument
from ptree.files.sheet import Sheet

_EXTREME = re.compile(r"(max|min)(imum)?\.?:?|最[大小高低]值?", re.I)
_DIGITS = "0123456789+-.,"
_NOTE = re.compile(r"(#+|//)\s|(%|--|\*+) +\w|(sources?|notes?|注|备注|.{0,2}来源) ?[:：]", re.I)


def check_header(reader: Reader) -> None:
    """Refuse a header that reads like one more row, and a first row that reads like a header."""
    sheet = reader.sheet

    def is_like_its_column(name: str, texts: Texts) -> bool:
        if not name or name in reader.markers:
            return True
        cells, kind = set(texts.first(2000)) - reader.markers, measure(name)
        return name in cells or (kind is not None and all(measure(cell) == kind for cell in cells))

    alike = list(map(is_like_its_column, sheet.names, sheet.columns))
    # Years and positions are fair names, and so is `spam` over a column of `spam` and `ham`.
    numbers = [(len(name), name) for name in sheet.names if measure(name) is not None]
    counting = len(numbers) > 1 and all(name.isdecimal() for _, name in numbers) and numbers == sorted(set(numbers))
    if (2 * sum(alike) > len(alike) and alike[-1]) or (2 * sum(alike) >= len(alike) and numbers and not counting):
        raise sheet.error(
            "this line looks like a row, not like the names of the columns; add a header, or pass --header 0 if "
            f"there is none, --header {sheet.header_line} if this is it, or the header's line if that is further down"
        )
    samples = ((texts, texts.first(2000)) for texts in sheet.columns)
    if all(_repeat(cells[1:]) and _is_name(cells[0], texts, reader.markers) for texts, cells in samples):
        line = (sheet.places.lines or ())[0]
        raise sheet.error(
            f"this line could be a title, since line {line} looks like the names of the columns; "
            f"pass --header {line} if it is, or --header {sheet.header_line} if it is the header"
        )


def _is_name(cell: str, texts: Texts, markers: Container[str]) -> bool:
    """A word that its column has only once."""
    return cell not in markers and measure(cell) is None and texts.where(cell.__eq__).sum() == 1


def _repeat(cells: list[str]) -> bool:
    return len(cells) >= max(4, 2 * len(set(cells)))


def check_rows(reader: Reader, known: Mapping[int, Container[object]]) -> None:
    """Refuse a second header, a comment or a row of totals. The values that a tree has `known` are none of these."""
    sheet = reader.sheet
    if sheet.marker:  # an ARFF header says what every cell can be
        return
    lines = np.asarray(sheet.places.lines or range(sheet.size))
    after_blank = np.diff(lines, prepend=lines[0]) > 1
    _check_second_header(reader, after_blank)
    declared = {j for name in reader.settings.discrete for j in sheet.find(name)}
    words = [j for j, texts in enumerate(sheet.columns) if texts.has_words(reader.markers)]

    def matching(holds: Callable[[str], object], j: int) -> Mask:
        if j in declared or sheet.columns[j].only(_DIGITS):
            return np.zeros(sheet.size, np.bool_)
        return sheet.columns[j].where(lambda cell: holds(cell) and cell not in known.get(j, ()))

    def refuse(row: int, what: str) -> PtreeError:
        texts = [j for j in (0, *words) if j not in declared and not amount(sheet.columns[j][row] or "0")] or words
        name = sheet.names[max(texts, key=lambda j: bool(TOTAL.search(sheet.columns[j][row])), default=0)]
        fix = f"pass --discrete {as_argument(name)}" if texts else "write ? in its gaps and no empty line above it"
        return sheet.places.error(name, row, f"this line seems to be {what}; remove it, or {fix} if it is a case")

    if 0 < 2 * (comments := _comments(sheet, words, matching)).sum() <= sheet.size:
        raise refuse(int(comments.argmax()), "a comment")
    named, means = (np.any([matching(sign.search, j) for j in {0, *words}], axis=0) for sign in (TOTAL, MEAN))
    start = next(filter(None, (texts.last for texts in sheet.columns)), "")
    if named[-1] and named.sum() == 1 < sheet.size - 1 and TOTAL.fullmatch(loosely(start).rstrip(":")):
        raise refuse(sheet.size - 1, "a row of totals")

    for last in range(max(5, sheet.size - 5), sheet.size) if words and not declared else ():
        if _EXTREME.fullmatch(sheet.columns[words[0]][last]) and _is_extreme(reader, words, last):
            raise refuse(last, "a row of largest or smallest values")

    # Other rows need two signs: their name or their place, and their numbers.
    nameless = np.ones(sheet.size, np.bool_)
    for j in words or [0]:
        if nameless.any():
            nameless &= matching(is_no_name, j) if words else sheet.columns[j].where(not_) | matching(MEAN.search, j)
    nameless[:-1] &= nameless.sum() < MANY_TOTALS
    nameless[-1] |= after_blank[-1] and sheet.size > 3 and not declared
    if words and sheet.size > 5 and not declared:  # under any name, in any language
        ends = ([float(any_number(cell) or 0) for cell in (*texts.first(5), texts.last)] for texts in sheet.columns)
        nameless[-1] |= sum(map(ends_large, ends)) > 1
    if (row := first_total(_numbers(reader, words), named, nameless, means)) is not None:
        raise refuse(row, "a row of totals or means")


def _is_extreme(reader: Reader, words: list[int], row: int) -> bool:
    """Is each number of this row the largest or the smallest above it? In a column of few values, that says little."""
    is_telling = False
    for numbers in _numbers(reader, words):
        if not np.isnan(numbers[row]):
            above = np.unique(numbers[:row][~np.isnan(numbers[:row])])
            if numbers[row] not in (*above[:1], *above[-1:]):
                return False
            is_telling |= len(above) > 4
    return is_telling


def _comments(sheet: Sheet, words: list[int], matching: Callable[[Callable[[str], object], int], Mask]) -> Mask:
    """Notes, rows that were commented out, and a last line that holds only a sentence."""
    first, *others = sheet.columns

    def is_commented_out(cell: str) -> bool:
        return cell[:1] == "#" != cell and (cell[1:] in first.distinct if 0 in words else bool(amount(cell[1:])))

    comments = matching(lambda cell: _NOTE.match(cell) or is_commented_out(cell), 0)
    if len(others) > 1 and not any(texts.last for texts in others):
        comments[-1] |= matching(lambda cell: len(cell.split()) > 2, 0)[-1]
    return comments


def _check_second_header(reader: Reader, after_blank: Mask) -> None:
    """It has the header's names in any order; or, after an empty line, most of them or words that come only there."""
    sheet = reader.sheet
    names = {name.casefold() for name in sheet.names if name and sheet.header_line != 0}
    first = sheet.columns[not sheet.names[0] and len(sheet.names) > 1]
    starts = False if first.only(_DIGITS) else first.where(lambda cell: cell.casefold() in names)
    rows = sorted([*np.flatnonzero(starts)[:50], *np.flatnonzero(after_blank)[:10]]) if len(sheet.names) > 1 else []
    for row, *cells in zip(rows, *(texts.at(rows) for texts in sheet.columns), strict=True):
        shared = len(names.intersection(map(str.casefold, cells)))
        again = shared == len(names) > 1 or (after_blank[row] and 2 * shared > len(cells))
        if not again and after_blank[row] and 3 * after_blank.sum() < sheet.size:
            again = all(map(partial(_is_name, markers=reader.markers), cells, sheet.columns)) and any(
                _repeat(texts.first(row)) or not texts.has_words(cells) for texts in sheet.columns
            )
        if again:
            what, fix = "repeats the names of the columns", "remove it"
            if lines := sheet.places.lines:
                what = f"repeats the header on line {sheet.header_line}" if shared else "seems to be another header"
                fix = (
                    f"keep one table in a file; pass --header {lines[row]} if it starts here, or --header 0 if it "
                    "has no header"
                )
            raise PtreeError(f"{sheet.places.source}, {sheet.places.where(row)}: it {what}; {fix}")


def _numbers(reader: Reader, words: list[int]) -> Iterator[Floats]:
    """The columns that can be read as numbers."""
    for j in set(range(len(reader.sheet.names))).difference(words):
        with suppress(PtreeError):
            yield reader.numbers(j).cells
