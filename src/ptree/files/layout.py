"""Finds the titles, the header and the cases among the lines of a text file or the rows of a workbook."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np
from attrs import evolve

from ptree.data.columns import Coded, Column, Places
from ptree.data.parsing import missing_markers, numeric_missing_markers
from ptree.data.quantities import any_number, evident_mark, from_text, unit_of
from ptree.data.spelling import MISSING, tidy
from ptree.data.stray_rows import could_be_name, repeat_often
from ptree.data.table import check_size
from ptree.data.texts import packed_columns
from ptree.errors import PtreeError
from ptree.files.sheet import Sheet
from ptree.tree.notation import Mark

Record: TypeAlias = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""

TypedColumn: TypeAlias = Callable[[str, int, Sequence[int]], Column | None]
"""Takes a column's name, its position and the lines of the cases. Returns `None` if all its cells are text."""

MAX_COLUMNS = 100_000

SAMPLE = 60
"""The layout is judged by this many rows."""

COMMENT = re.compile(r"(#|//|%)(?![0-9])|-- +\w")
UNDERLINE = re.compile(r"\s*+(:?-{3}[-+]*:?|={3,})?\s*")
"""Matches the dashes that people, Markdown and database shells put below a header."""


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells in a row, not counting the empty cells at its end."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def count_titles(rows: list[list[str]]) -> int:
    """How many of the first rows are titles or comments. A comment like `# a,b` is the header if none follows."""
    width = max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=[0])[0]
    first = next((i for i, row in enumerate(rows) if filled_width(row) > 1 and not COMMENT.match(row[0])), len(rows))
    above = [i for i in range(first) if filled_width(rows[i]) > 1 and len(rows[i]) == width]
    return above[-1] if above and not _start_with_names(rows[first:]) else first


def _start_with_names(rows: list[list[str]]) -> bool:
    """Does the first of these rows look like a header for the others?"""
    columns = [[unit_of(tidy(cell)) is not None or tidy(cell) for cell in cells] for cells in zip(*rows, strict=False)]
    if any(top is not True and top and 2 * rest.count(True) > len(rest) for top, *rest in columns):
        return True  # a word above numbers
    return len(rows) > 1 and not any(top is True or top in rest for top, *rest in columns)


def to_sheet(rows: Iterator[Record], places: Places, last_line: int, typed_column: TypedColumn | None = None) -> Sheet:
    """A header and the rows below it, without comments, empty rows and empty unnamed columns."""
    name, settings = places.source, places.settings
    top, first = next((row for row in rows if filled_width(row[1])), (0, []))
    if not first:
        raise PtreeError(f"{name} is empty" + (f" from line {settings.header} on" if settings.header else ""))
    if (width := len(first)) > MAX_COLUMNS:
        raise PtreeError(f"{name}, line {top}: {width:,} columns is past the limit of {MAX_COLUMNS:,}")
    check_size(last_line - top, width, f"{name}: ")  # count lines, so as to refuse before parsing
    if settings.header == 0:
        rows, top = chain([(top, first)], rows), 0
    lines, empty_rows, needed = array("q"), array("q"), filled_width(first)

    def cases() -> Iterator[list[str]]:
        for line, cells in rows:
            if lines and len(cells) == width and cells[0].strip():  # as nearly every row is
                pass
            elif not any(map(str.strip, cells)) and not (width == 1 and cells):  # in a single column, "" is missing
                if len(cells) > 1 or width == 1:
                    empty_rows.append(line)
                continue
            elif not lines and top and width > 1 and all(map(UNDERLINE.fullmatch, cells)):
                continue
            elif len(cells) >= needed and filled_width(cells) <= width:
                cells = (cells + [""] * width)[:width]
            elif COMMENT.match(cells[0]):
                continue
            else:
                raise PtreeError(
                    f"{name}, line {line}: {_wrong_width(len(cells), width, top, places.separator, not lines)}"
                )
            lines.append(line)
            yield cells

    texts = packed_columns(cases(), width)
    if not lines:
        raise PtreeError(f"{name} has no rows below its header, on line {top}")
    names = [tidy(cell) if top else f"x{j}" for j, cell in enumerate(first)]
    blank = {j for j in range(width) if not (top and names[j]) and not texts[j].packed.replace("\0", "").strip()}
    markers = numeric_missing_markers(places, with_tree=False)
    columns = tuple(
        (typed_column and typed_column(names[j], j, lines))
        or from_text(names[j], texts[j], markers, settings.decimal, places.separator or ",")
        for j in range(width)
        if not top or j not in blank
    )
    if not columns:
        raise PtreeError(f"{name} is empty")
    marks = frozenset(filter(None, (_mark_of(each, markers) for each in columns)))
    used = Counter(
        marker for marker in MISSING & missing_markers(places) - {""} for each in columns if _has_marker(each, marker)
    )
    places = evolve(places, lines=lines, marks=marks, markers=used)
    return Sheet(columns, places, top, tuple(each for each in empty_rows if each < lines[-1]), () if top else blank)


def _mark_of(column: Column, markers: frozenset[str]) -> Mark | None:
    """The decimal mark that is evident from a column, if its first cells are all numbers."""
    if isinstance(column, Coded):
        cells = [cell for cell in column.values[:1000] if isinstance(cell, str) and cell not in markers]
        return evident_mark(cells) if all(map(any_number, cells)) else None
    return evident_mark(column.text.first(1000)) if column.text else None


def _has_marker(column: Column, marker: str) -> bool:
    if isinstance(column, Coded):
        return marker in column.values
    return bool(column.text and np.isnan(column.cells).any() and marker in column.text.packed)


def _wrong_width(cells: int, width: int, header_line: int, separator: str | None, is_first: bool) -> str:
    """The message for a row that has the wrong number of cells. `is_first` is true for the first case."""
    reference = f"the header on line {header_line}" if header_line else "the first row"
    count = f"the row has {cells} cell{'s' * (cells != 1)} separated by {separator!r}, but {reference} has {width}"
    if cells < width:
        return f"{count}; write an empty cell for a missing value, and remove lines that are not rows"
    if width == 1 and separator == ",":
        return f"{count}; if that is a decimal comma, pass --separator ';'"
    fixes = [f"put quotes around a cell that holds {separator!r}"]
    if is_first and cells == width + 1:
        fixes.insert(0, "add a name if the header is one cell short")
    if is_first or cells > width + 1:
        fixes.append(f"give the header's line with --header if line {header_line} is a title")
    return f"{count}; {', or '.join(fixes)}"


def check_header(sheet: Sheet) -> None:
    """Refuse a header that reads like one more row, and a first row that reads like a header."""
    markers = missing_markers(sheet.places)

    def is_like_its_column(j: int, name: str) -> bool:
        if name in markers:
            return True
        cells, kind = set(sheet.first(j, 2000)) - markers, unit_of(name)
        return name in cells or (kind is not None and all(unit_of(cell) == kind for cell in cells))

    alike = [is_like_its_column(j, name) for j, name in enumerate(sheet.names)]
    # Rising numbers, such as years, can be real names. So can `spam` above a column of `spam` and `ham`.
    numbers = [(len(name), name) for name in sheet.names if unit_of(name) is not None]
    are_rising_numbers = (
        len(numbers) > 1 and all(name.isdecimal() for _, name in numbers) and numbers == sorted(set(numbers))
    )
    if (2 * sum(alike) > len(alike) and alike[-1]) or (
        2 * sum(alike) >= len(alike) and numbers and not are_rising_numbers
    ):
        raise sheet.error(
            f"this line looks like a row, not like a header; pass --header 0 if there is none, "
            f"--header {sheet.header_line} if this is it, or the header's line if that is further down"
        )
    samples = ((column, sheet.first(j, 2000)) for j, column in enumerate(sheet.columns))
    if all(repeat_often(cells[1:]) and could_be_name(cells[0], column) for column, cells in samples):
        line = (sheet.places.lines or ())[0]
        raise sheet.error(
            f"this line could be a title, because line {line} looks like a header; "
            f"pass --header {line} or --header {sheet.header_line}"
        )
