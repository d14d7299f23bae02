"""CSV and its kin: the separator, the line that the header is on, and the rows below it."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import chain, islice
from typing import TypeAlias

from ptree.data.columns import Places
from ptree.data.quantities import measure
from ptree.data.spelling import loosely, tidy
from ptree.data.table import check_size
from ptree.data.texts import packed
from ptree.errors import PtreeError
from ptree.files.sheet import Sheet

Record: TypeAlias = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""

SEPARATORS = ",;\t|"

MAX_LINE = 4_000_000
"""Characters in a line."""

MAX_COLUMNS = 100_000

SAMPLE = 60
"""The layout is judged by this many rows."""

_BLOCK = 2**16
_LINE_BREAK = re.compile(r"\r\n?|\n")
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*[\r\n]', re.IGNORECASE)
_QUOTED = r'"(?:[^"]++|"")*+"'
_COMMENT = re.compile(r"(#|//|%)(?![0-9])|-- +\w")
_UNDERLINE = re.compile(r"\s*+(:?-{3}[-+]*:?|={3,})?\s*")
"""What people, Markdown and database shells put below a header."""


def read_delimited(text: str, name: str, separator: str | None, header: int | None, only: str | None = None) -> Sheet:
    r"""The table under whichever separator makes one. `only` names the one column that is wanted, if one would do.

    >>> sheet = read_delimited("Melons, 2016\n\ndensity;good\n0,697;yes\n0,774;no\n", "melons.csv", None, None)
    >>> sheet.separator, sheet.header_line, sheet.names
    (';', 3, ('density', 'good'))
    """
    start = header or 1
    if start == 1 and (declared := _DECLARATION.match(text)):  # Excel's own way to name the separator
        separator, start = separator or declared[1], 2
    lines = filter(str.strip, islice(_lines(text, name), min(start - 1, len(text)), None))
    sample = [re.sub(_QUOTED, '""', line.strip()) for line in islice(lines, SAMPLE) if not _COMMENT.match(line)]
    plain, chinese = (max(_agreeing(sample, each) for each in options) for options in (SEPARATORS, (",，", ";；")))
    if separator is None and chinese > plain and 2 * chinese > len(sample):
        text = re.sub(f"({_QUOTED})|(，)|；", lambda found: found[1] or ("," if found[2] else ";"), text)
    elif separator is None and _are_spaced(sample):
        separator = None if only and (header == 0 or loosely(only) == loosely(sample[0])) else " "
    merits = {each: _merit(text, name, each, start, header is None) for each in separator or SEPARATORS}
    best, *others = sorted(merits, key=lambda each: merits[each][0], reverse=True)
    merit, line = merits[best]
    if merit and others and merits[others[0]][0] == merit:
        problem = f"the columns could be separated by {best!r} or by {others[0]!r}; say which with --separator"
        raise PtreeError(f"{name}, line {line}: {problem}")
    return to_sheet(_records(text, name, best, line), name, header, best, max(map(text.count, "\r\n")))


def _agreeing(lines: list[str], separators: str) -> int:
    """How many lines have the commonest number of these separators, other than none."""
    return max(Counter(filter(None, (sum(map(line.count, separators)) for line in lines))).values(), default=0)


def _are_spaced(lines: list[str]) -> bool:
    """Every line has a space, and none has another separator, unless it is a comma within a number."""
    return bool(lines) and all(" " in line and not re.search(r"[;\t|]|,(?![0-9])|(?<![0-9]),", line) for line in lines)


def _merit(text: str, name: str, separator: str, start: int, titles: bool) -> tuple[tuple[float, ...], int]:
    """What speaks for a separator, the weightiest first, or nothing if it makes no table; and the header's line."""
    sample: list[Record] = []
    well_quoted = False
    with suppress(PtreeError):  # reading the whole file reports it, if this is the separator
        sample.extend(islice((row for row in _records(text, name, separator, start) if filled(row[1])), SAMPLE))
        well_quoted = True
    first = past_titles([cells for _, cells in sample]) if titles else 0
    table = [cells for _, cells in sample[first:]]
    if not table or len(table[0]) < 2 or (first and _is_one_column(table, separator)):
        return (), start if not first or len(sample[0][1]) > 1 else sample[0][0]
    names = table[0]
    fits = [filled(cells) <= len(names) and len(cells) >= filled(names) for cells in table[1:]] or [True]
    share = sum(fits) / len(fits)
    # Under a comma, `a;b` above `1,5;2,5` seems a title, but then the header holds a semicolon.
    plausible = not first or not any(other in "".join(names) for other in SEPARATORS if other != ",")
    return (plausible, share > 0.5, well_quoted, share, not first), sample[first][0]


def _is_one_column(rows: list[list[str]], separator: str) -> bool:
    """Is what seems a title the header of a single column? Then most rows have no separator, or a decimal comma."""
    if separator == "," and all(re.fullmatch(r"-?[0-9]+(,[0-9]+)?", ",".join(cells)) for cells in rows):
        return True
    return 2 * sum(len(cells) == 1 for cells in rows) > len(rows)


def past_titles(rows: list[list[str]]) -> int:
    """How many of the first rows are titles or comments. `# a,b` is a header all the same if none follows it."""
    width = max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=[0])[0]
    first = next((i for i, row in enumerate(rows) if filled(row) > 1 and not _COMMENT.match(row[0])), len(rows))
    above = [i for i in range(first) if filled(rows[i]) > 1 and len(rows[i]) == width]
    return above[-1] if above and not _start_with_names(rows[first:]) else first


def _start_with_names(rows: list[list[str]]) -> bool:
    columns = [[measure(tidy(cell)) is not None or tidy(cell) for cell in cells] for cells in zip(*rows, strict=False)]
    if any(top is not True and top and 2 * rest.count(True) > len(rest) for top, *rest in columns):
        return True  # a word above numbers
    return len(rows) > 1 and not any(top is True or top in rest for top, *rest in columns)


def _records(text: str, name: str, separator: str, first_line: int) -> Iterator[Record]:
    """The rows from `first_line` on, empty ones included."""
    spaces, within = " \t\u00a0\u3000".replace(separator, ""), rf"[^{re.escape(separator)}\r\n]"
    if '"' in text and any(f'"{each}' in text or (each != " " and f'{each}"' in text) for each in spaces):
        # `csv` takes only spaces before a quoted cell, and nothing after it.
        text = re.sub(rf"(?<!{within})[{spaces}]*+({_QUOTED})[{spaces}]*+(?!{within})", r"\1", text)
    lines = islice(_lines(text, name), min(first_line - 1, len(text)), None)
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
        advice = 'a quoted cell ends with " right before the separator, and a quote inside it is written ""'
        raise PtreeError(f"{name}, line {line}: {problem}; {advice}") from None


def _lines(text: str, name: str) -> Iterator[str]:
    """Some lines at a time: one `StringIO` for all would take four bytes a character."""
    start = 0
    while start < len(text):
        end = match.end() if (match := _LINE_BREAK.search(text, start + _BLOCK)) else len(text)
        if end - start > MAX_LINE + _BLOCK:
            line = text.count("\n", 0, end - 1) + 1
            raise PtreeError(f"{name}, line {line}: it is past the limit of {MAX_LINE:,} characters in a line")
        yield from StringIO(text[start:end], newline="")
        start = end


def filled(cells: Sequence[str]) -> int:
    """How many cells there are, up to the last that holds anything."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def to_sheet(rows: Iterator[Record], name: str, header: int | None, separator: str | None, last_line: int) -> Sheet:
    """A header and the rows below it, less comments, empty rows and empty unnamed columns."""
    top, first = next((row for row in rows if filled(row[1])), (0, []))
    if not first:
        raise PtreeError(f"{name} is empty" + (f" from line {header} on" if header else ""))
    if (width := len(first)) > MAX_COLUMNS:
        raise PtreeError(f"{name}, line {top}: {width:,} columns is past the limit of {MAX_COLUMNS:,}")
    check_size(last_line - top, width, f"{name}: ")  # by lines, to refuse before parsing
    if header == 0:
        rows, top = chain([(top, first)], rows), 0
    lines, empty_rows, needed = array("q"), array("q"), filled(first)

    def cases() -> Iterator[list[str]]:
        for line, cells in rows:
            if not any(map(str.strip, cells)) and not (width == 1 and cells):  # in a single column, "" is missing
                if len(cells) > 1 or width == 1:
                    empty_rows.append(line)
                continue
            if not lines and top and width > 1 and all(map(_UNDERLINE.fullmatch, cells)):
                continue
            if len(cells) != width and (len(cells) < needed or filled(cells) > width):
                if _COMMENT.match(cells[0]):
                    continue
                raise PtreeError(f"{name}, line {line}: {_misfit(len(cells), width, top, separator, not lines)}")
            lines.append(line)
            yield cells if len(cells) == width else (cells + [""] * width)[:width]

    columns = packed(cases(), width)
    if not lines:
        raise PtreeError(f"{name} has no rows below its header, on line {top}")
    names = [tidy(cell) if top else f"x{j}" for j, cell in enumerate(first)]
    if not (kept := [j for j, texts in enumerate(columns) if names[j] or not texts.is_blank]):
        raise PtreeError(f"{name} is empty")
    empty = tuple(each for each in empty_rows if each < lines[-1])
    columns = tuple(columns[j] for j in kept)
    places = Places(name, lines, any_mark=separator is not None)
    return Sheet(tuple(names[j] for j in kept), columns, places, separator, top, empty)


def _misfit(cells: int, width: int, header_line: int, separator: str | None, is_first: bool) -> str:
    model = f"the header on line {header_line}" if header_line else "the first row"
    count = f"it has {cells} cell{'s' * (cells != 1)} separated by {separator!r}, but {model} has {width}"
    if cells < width:
        return f"{count}; leave a missing cell empty between its separators, and remove lines that are not rows"
    if width == 1 and separator == ",":
        return f"{count}; if that is a decimal comma, pass --separator ';'"
    short = "if the header is one cell short, add the name that it lacks; else " * (is_first and cells == width + 1)
    may_be_title = is_first or cells > width + 1
    title = f", or, if line {header_line} is a title, give the header's line with --header" * may_be_title
    return f"{count}; {short}put quotes around a cell that holds {separator!r}{title}"
