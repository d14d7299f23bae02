"""The records of a CSV file, its separator, and the line that its header is on."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from ptree.errors import PtreeError

Record: TypeAlias = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""

SEPARATORS = ",;\t|"

MAX_LINE = 4_000_000
"""Characters in a line."""

_SAMPLE = 60
"""The layout is judged by this many rows."""

_BLOCK = 2**16
_LINE_BREAK = re.compile(r"\r\n?|\n")
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*[\r\n]', re.IGNORECASE)


class Layout(NamedTuple):
    separator: str
    first_line: int
    """The line of the header, or of the first row where there is no header."""


def records(text: str, name: str, separator: str, first_line: int = 1) -> Iterator[Record]:
    """The rows from `first_line` on, empty ones included."""
    text = _without_space_around_quotes(text, separator)
    lines = islice(chain.from_iterable(_blocks(text, name)), min(first_line - 1, len(text)), None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        problem = "a quote opens a cell here but does not close it"
        if "field limit" in str(error):
            problem = f"a cell is past the limit of {csv.field_size_limit():,} characters, or a quote is not closed"
        raise PtreeError(
            f'{name}, line {line}: {problem}; a quoted cell ends with " right before the separator, '
            'and a quote inside it is written ""'
        ) from None


def _without_space_around_quotes(text: str, separator: str) -> str:
    """`csv` takes only spaces before a quoted cell, and nothing after it."""
    gap = " \t\u00a0\u3000".replace(separator, "")
    if '"' not in text or not any(f'"{each}' in text or (each != " " and f'{each}"' in text) for each in gap):
        return text
    within = rf"[^{re.escape(separator)}\r\n]"
    return re.sub(rf'(?<!{within})[{gap}]*+("(?:[^"]++|"")*+")[{gap}]*+(?!{within})', r"\1", text)


def _blocks(text: str, name: str) -> Iterator[StringIO]:
    """Whole lines, some at a time: one `StringIO` for all would take four bytes a character."""
    start = 0
    while start < len(text):
        end = match.end() if (match := _LINE_BREAK.search(text, start + _BLOCK)) else len(text)
        if end - start > MAX_LINE + _BLOCK:
            line = text.count("\n", 0, end - 1) + 1
            raise PtreeError(f"{name}, line {line}: it is past the limit of {MAX_LINE:,} characters in a line")
        yield StringIO(text[start:end], newline="")
        start = end


def filled(cells: list[str]) -> int:
    """How many cells there are, up to the last that holds anything."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def find_layout(text: str, name: str, separator: str | None, header: int | None) -> Layout:
    r"""The separator under which the first rows make a table, and where that table starts.

    >>> find_layout("Melons, 2016\n\ndensity;good\n0,697;yes\n0,774;no\n", "melons.csv", None, None)
    Layout(separator=';', first_line=3)
    """
    start = header or 1
    if start == 1 and (declared := _DECLARATION.match(text)):  # Excel's own way to name the separator
        separator, start = separator or declared[1], 2
    trials = [_trial(text, name, each, start, header is None) for each in separator or SEPARATORS]
    best = max(trials, key=lambda trial: trial.merit)
    rivals = [trial.layout.separator for trial in trials if trial.merit == best.merit]
    if len(rivals) > 1 and best.merit.is_table:
        raise PtreeError(
            f"{name}, line {best.layout.first_line}: the columns could be separated by {rivals[0]!r} or by "
            f"{rivals[1]!r}; say which with --separator"
        )
    return best.layout


class _Merit(NamedTuple):
    """What speaks for a separator, the weightiest first."""

    is_table: bool = False
    plausible_title: bool = False
    """Under a comma, `a;b` above `1,5;2,5` seems a title, but then the header holds a semicolon."""
    most_rows_fit: bool = False
    well_quoted: bool = False
    rows_that_fit: float = 0
    no_title: bool = False


class _Trial(NamedTuple):
    layout: Layout
    merit: _Merit


def _trial(text: str, name: str, separator: str, start: int, titles: bool) -> _Trial:
    sample: list[Record] = []
    well_quoted = False
    with suppress(PtreeError):  # reading the whole file reports it, if this is the separator
        sample.extend(islice((row for row in records(text, name, separator, start) if filled(row[1])), _SAMPLE))
        well_quoted = True
    widths = Counter(len(cells) for _, cells in sample)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    first = next((i for i, (_, cells) in enumerate(sample) if not (titles and _is_title(cells, usual))), None)
    if first is None or len(sample[first][1]) < 2 or (first and _is_one_column(sample[first:], separator)):
        return _Trial(Layout(separator, start), _Merit())
    (line, names), rows = sample[first], sample[first + 1 :]
    fits = [filled(cells) <= len(names) and len(cells) >= filled(names) for _, cells in rows] or [True]
    share = sum(fits) / len(fits)
    plausible = not first or not any(other in "".join(names) for other in SEPARATORS if other != ",")
    return _Trial(Layout(separator, line), _Merit(True, plausible, share > 0.5, well_quoted, share, not first))


def _is_title(cells: list[str], usual_width: int) -> bool:
    """One cell alone on its line, or a comment that is not as wide as the table."""
    return filled(cells) == 1 or (cells[0].startswith("#") and len(cells) != usual_width)


def _is_one_column(rows: list[Record], separator: str) -> bool:
    """Is what seems a title the header of a single column? Then most rows have no separator, or a decimal comma."""
    if separator == "," and all(re.fullmatch(r"-?[0-9]+(,[0-9]+)?", ",".join(cells)) for _, cells in rows):
        return True
    return 2 * sum(len(cells) == 1 for _, cells in rows) > len(rows)
