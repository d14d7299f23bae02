"""A CSV file as named columns of text, before anything is known about what they hold."""

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress
from typing import overload

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from ptree.data.columns import Places
from ptree.data.table import check_size
from ptree.errors import PtreeError
from ptree.files.layout import SEPARATORS, Record, filled, find_layout, records
from ptree.files.spelling import loosely, shown, tidy
from ptree.files.text import Source, name_of, read_text
from ptree.tree.schema import unknown

MAX_COLUMNS = 100_000

_CELLS_AT_ONCE = 50_000
_UNDERLINE = re.compile(r"\s*+(:?-{3}[-+]*:?|={3,})?\s*")
"""What people, Markdown and database shells put below a header."""


@frozen(eq=False, repr=False)
class Texts(Sequence[str]):
    """A column's cells, packed into one string: a string each would take several times the memory of the file."""

    packed: str
    """The cells with NUL between them, which no file holds."""
    size: int

    def unpack(self) -> list[str]:
        return self.packed.split("\0") if self.size else []

    def first(self, count: int) -> list[str]:
        """The first cells, as a sample of the column."""
        return list(map(tidy, self.packed.split("\0", count)[:count]))

    @property
    def is_blank(self) -> bool:
        return not self.packed.replace("\0", "").strip()

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[str]:
        return map(tidy, self.unpack())

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[np.object_]:
        return np.array(list(self), object)

    @cached_property
    def _cells(self) -> list[str]:
        return list(self)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self._cells[index]


@frozen(eq=False)
class Sheet:
    """The header and columns of a file. A name can be empty or repeated, which matters only if that column is used."""

    names: tuple[str, ...]
    columns: tuple[Texts, ...]
    places: Places
    separator: str
    header_line: int
    """0 if there is no header."""
    empty_rows: tuple[int, ...]
    """The lines, above the last row, that could be rows of nothing but gaps."""

    @property
    def size(self) -> int:
        return self.columns[0].size

    @property
    def in_use(self) -> list[int]:
        """The columns that have a name in the header, or anything in them."""
        return [j for j, texts in enumerate(self.columns) if self.header_line or not texts.is_blank]

    def take(self, wanted: Sequence[bool]) -> "Sheet":
        """Some of the rows."""
        lines = list(compress(self.places.lines or (), wanted))
        columns = tuple(Texts("\0".join(compress(texts.unpack(), wanted)), len(lines)) for texts in self.columns)
        return evolve(self, columns=columns, places=evolve(self.places, lines=lines))

    def error(self, problem: str) -> PtreeError:
        """An error about the header."""
        line = f", line {self.header_line}" if self.header_line else ""
        return PtreeError(f"{self.places.source}{line}: {problem}")

    def positions(self, name: str) -> list[int]:
        """The columns of this name or, failing that, those whose name is spelt nearly so."""
        if not isinstance(name, str):
            raise PtreeError(f"a column is given by its name, not by {name!r}")
        found = self._exact.get(name) or self._loose.get(loosely(name))
        if not found:
            raise self.error(str(unknown("column", name, self.names)))
        return found

    def position(self, name: str) -> int:
        """The one column of this name."""
        found = self.positions(name)
        if len(found) > 1:
            raise self.error(f"columns {found[0] + 1} and {found[1] + 1} are both named {shown(name)}; rename one")
        return found[0]

    @cached_property
    def _exact(self) -> dict[str, list[int]]:
        return _positions(self.names)

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        return _positions([loosely(name) for name in self.names])


def _positions(names: Sequence[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, []).append(position)
    return positions


def read_sheet(source: Source, encoding: str, separator: str | None, header: int | None) -> Sheet:
    """Read a file, less its title, its empty rows and its empty unnamed columns."""
    if separator is not None and (not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n\0'):
        raise PtreeError(f"the separator must be one character, such as one of {list(SEPARATORS)}, not {separator!r}")
    if header is not None and (type(header) is not int or header < 0):
        raise PtreeError(f"header must be the number of the header's line, or 0 if there is none, not {header!r}")
    name, text = name_of(source), read_text(source, encoding)
    separator, start = find_layout(text, name, separator, header)
    rows = records(text, name, separator, start)
    line, first = next((row for row in rows if filled(row[1])), (0, []))
    if not first:
        raise PtreeError(f"{name} is empty" + (f" from line {header} on" if header else ""))
    if len(first) > MAX_COLUMNS:
        raise PtreeError(f"{name}, line {line}: {len(first):,} columns is past the limit of {MAX_COLUMNS:,}")
    try:
        check_size(max(text.count("\n"), text.count("\r")) - line, len(first))  # by lines, to refuse before parsing
    except PtreeError as error:
        raise PtreeError(f"{name}: {error}") from None
    if header == 0:
        rows, line = chain([(line, first)], rows), 0
    columns, lines, empty_rows = _columns(rows, first, line, name, separator)
    if not lines:
        raise PtreeError(f"{name} has no rows below its header, on line {line}")
    names = [tidy(cell) if line else "" for cell in first]
    # Without a header, a column is known by its position, so one that is all gaps must keep its place.
    kept = [j for j, texts in enumerate(columns) if not line or names[j] or not texts.is_blank]
    if not kept:
        raise PtreeError(f"{name} is empty")
    return Sheet(
        tuple(names[j] if line else f"x{j}" for j in kept),
        tuple(columns[j] for j in kept),
        Places(name, lines),
        separator,
        line,
        tuple(each for each in empty_rows if each < lines[-1]),
    )


def _columns(
    rows: Iterator[Record], first: list[str], header_line: int, name: str, separator: str
) -> tuple[list[Texts], Sequence[int], Sequence[int]]:
    """The columns, the line of each row, and the lines of the empty rows."""
    width, needed = len(first), filled(first)
    pieces: list[list[str]] = [[] for _ in first]
    lines, empty_rows = array("q"), array("q")
    batch: list[list[str]] = []

    def pack() -> None:
        for piece, cells in zip(pieces, zip(*batch, strict=True), strict=False):
            piece.append("\0".join(cells))
        batch.clear()

    for line, cells in rows:
        if not any(map(str.strip, cells)) and not (width == 1 and cells):  # in a single column, "" is a gap
            if len(cells) > 1 or width == 1:
                empty_rows.append(line)
            continue
        if not lines and header_line and width > 1 and all(map(_UNDERLINE.fullmatch, cells)):
            continue
        if len(cells) != width:
            if len(cells) < needed or filled(cells) > width:
                raise PtreeError(f"{name}, line {line}: {_misfit(cells, width, header_line, separator)}")
            cells = (cells + [""] * width)[:width]
        if cells == first and header_line and width > 1:
            raise PtreeError(
                f"{name}, line {line}: it repeats the header on line {header_line}; remove it, or pass --header 0 "
                "if the file has no header"
            )
        lines.append(line)
        batch.append(cells)
        if len(batch) * width >= _CELLS_AT_ONCE and len(batch) >= 64:
            pack()
    pack()
    pieces.reverse()  # so that each column's pieces are freed as soon as they are joined
    return [Texts("\0".join(pieces.pop()), len(lines)) for _ in first], lines, empty_rows


def _misfit(cells: list[str], width: int, header_line: int, separator: str) -> str:
    model = f"the header on line {header_line}" if header_line else "the first row"
    count = f"it has {len(cells)} cell{'s' * (len(cells) != 1)} separated by {separator!r}, but {model} has {width}"
    if len(cells) < width:
        return f"{count}; leave a missing cell empty between its separators, and remove lines that are not rows"
    if width == 1 and separator == ",":
        return f"{count}; if that is a decimal comma, pass --separator ';'"
    advice = f"put quotes around a cell that holds {separator!r}"
    return f"{count}; {advice}, or, if line {header_line} is a title, give the header's line with --header"
