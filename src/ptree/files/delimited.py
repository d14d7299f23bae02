"""CSV and similar text. `csv.Sniffer` finds the separator, and `csv.reader` splits the cells.

The sniffer needs a clean table: it fails on titles, rows that end unevenly, aligned spaces and Chinese commas.
So most of this file prepares its sample. CleverCSV needs less help, but on Python 3.15 it needs a compiler to install.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice

from attrs import evolve

from ptree.data.columns import Places
from ptree.data.spelling import loosely
from ptree.errors import PtreeError
from ptree.files.layout import COMMENT, SAMPLE, Record, count_titles, filled_width, to_sheet
from ptree.files.sheet import Sheet

SEPARATORS = ",;\t|"

MAX_LINE = 4_000_000
"""The most characters that a line may have."""

_BLOCK = 2**16
_LINE_BREAK = re.compile(r"\r\n?|\n")
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*[\r\n]', re.IGNORECASE)
_QUOTED = r'"(?:[^"]++|"")*+"'


def read_delimited(text: str, places: Places, only: str | None = None) -> Sheet:
    r"""The table in a text. `only` is the name of a tree's only feature, whose file may have just one column.

    >>> sheet = read_delimited("Melons, 2016\n\ndensity;good\n0,697;yes\n0,774;no\n", Places("melons.csv"))
    >>> sheet.places.separator, sheet.header_line, sheet.names
    (';', 3, ('density', 'good'))
    """
    name, given, header = str(places.source), places.settings.separator, places.settings.header
    start = header or 1
    if start == 1 and (declared := _DECLARATION.match(text)):  # Excel's own way to name the separator
        given, start = given or declared[1], 2
    lines = islice(filter(str.strip, islice(_lines(text, name), min(start - 1, len(text)), None)), SAMPLE)
    unquoted = re.sub(rf"(?<![^\s,;|，；]){_QUOTED}", '"quoted"', "".join(lines))
    sample = [line for line in _LINE_BREAK.split(unquoted) if line.strip() and not COMMENT.match(line)]
    if given is None and _has_chinese_separators(sample):
        text, *sample = (re.sub(f"({_QUOTED})|(，)|；", _in_ascii, each) for each in (text, *sample))
    if (
        given is None
        and _are_space_separated(sample)
        and not (only and (header == 0 or loosely(only) == loosely(sample[0])))
    ):
        given = " "
    separator, *others = [given] if given else _separators(sample)
    quote = _quote_character(text, separator)

    rows: list[Record] = []
    with suppress(PtreeError):  # the same error is raised below, when the whole file is read
        rows.extend(
            islice((row for row in _records(text, name, separator, quote, start) if filled_width(row[1])), SAMPLE)
        )
    if header is None and (first := count_titles([cells for _, cells in rows])):
        if first < len(rows) and not _is_one_column([cells for _, cells in rows[first:]], separator):
            start = rows[first][0]
        elif len(rows[0][1]) == 1:
            separator, others, start = given or ",", [], rows[0][0]
    if others:
        problem = f"the columns could be separated by {separator!r} or by {others[0]!r}; say which with --separator"
        raise PtreeError(f"{name}, line {start}: {problem}")
    records = _records(text, name, separator, quote, start)
    return to_sheet(records, evolve(places, separator=separator), max(map(text.count, "\r\n")))


def _make_a_table(lines: Sequence[str], separator: str) -> bool:
    """Does the sniffer find that these lines make a table under this separator?"""
    rows = [line.split(separator)[:100] for line in lines]  # the sniffer is slow on long lines
    unpadded = (cells[: max(filled_width(rows[0]), filled_width(cells))] for cells in rows)
    try:
        csv.Sniffer().sniff("\n".join(map(separator.join, unpadded)), separator)
    except csv.Error:
        return False
    return True


def _separators(sample: Sequence[str]) -> list[str]:
    """The separators that make a table. The sniffer fails on a title, so it is tried from each line in turn."""
    lines = [line for line in sample if re.search(f"[{SEPARATORS}]", line)]
    for top, line in enumerate(lines):
        if found := [each for each in SEPARATORS if each in line and _make_a_table(lines[top : top + 10], each)]:
            # If the line above shares a separator with this line, it is a row of the wrong width and not a title.
            # Prefer the shared separator, or decimal commas in the later rows could pass for separators.
            return [each for each in ";\t|" if top and each in line and each in lines[top - 1]][:1] or found
    return [","]


def _quote_character(text: str, separator: str) -> str:
    """Weka quotes with apostrophes, but only where it must, so the whole text is searched for them.

    The sniffer is not asked, because its answer for an escaped apostrophe depends on the version of Python.
    """
    mark, closed = re.escape(separator), r"'(?:[^'\\\r\n]|\\.|'')*+'"
    cell_start = rf"(?<![^{mark}\r\n]) *+"
    if "'" not in text or not re.search(f"{cell_start}'", text):
        return '"'
    # An apostrophe that is left open, as in '90s, is not a quote.
    is_irregular = re.search(rf"""{cell_start}(?:"|(?!{closed}(?![^{mark}\r\n]))')""", text)
    return '"' if is_irregular else "'"


def _has_chinese_separators(sample: Sequence[str]) -> bool:
    """Do more lines agree on their number of cells if the full-width comma or semicolon separates them too?"""

    def agreeing(separators: str) -> int:
        return max(Counter(filter(None, (sum(map(line.count, separators)) for line in sample))).values(), default=0)

    return max(agreeing(",，"), agreeing(";；")) > max(len(sample) / 2, *map(agreeing, SEPARATORS))


def _in_ascii(found: re.Match[str]) -> str:
    return found[1] or ("," if found[2] else ";")


def _are_space_separated(lines: list[str]) -> bool:
    """Does every line have a space and no other separator, apart from commas within numbers?"""
    return bool(lines) and all(" " in line and not re.search(r"[;\t|]|,(?![0-9])|(?<![0-9]),", line) for line in lines)


def _is_one_column(rows: list[list[str]], separator: str) -> bool:
    """Is a line that looks like a title really the header of a single column? `rows` are the rows below it."""
    if separator == "," and all(re.fullmatch(r"-?[0-9]+(,[0-9]+)?", ",".join(cells)) for cells in rows):
        return True
    return 2 * sum(len(cells) == 1 for cells in rows) > len(rows)


def _records(text: str, name: str, separator: str, quote: str, first_line: int) -> Iterator[Record]:
    """The rows from `first_line` on, empty ones included."""
    spaces, within = " \t\u00a0\u3000".replace(separator, ""), rf"[^{re.escape(separator)}\r\n]"
    if '"' in text and any(f'"{each}' in text or (each != " " and f'{each}"' in text) for each in spaces):
        # `csv` takes only spaces before a quoted cell, and nothing after it.
        text = re.sub(rf"(?<!{within})[{spaces}]*+({_QUOTED})[{spaces}]*+(?!{within})", r"\1", text)
    lines = islice(_lines(text, name), min(first_line - 1, len(text)), None)
    escape = "\\" if quote == "'" and "\\'" in text else None
    reader = csv.reader(
        lines, delimiter=separator, quotechar=quote, escapechar=escape, skipinitialspace=True, strict=True
    )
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
    """The lines of a text, split block by block. One `StringIO` of the whole text would take four bytes a character."""
    start = 0
    while start < len(text):
        end = match.end() if (match := _LINE_BREAK.search(text, start + _BLOCK)) else len(text)
        if end - start > MAX_LINE + _BLOCK:
            line = text.count("\n", 0, end - 1) + 1
            raise PtreeError(f"{name}, line {line}: the line is past the limit of {MAX_LINE:,} characters")
        yield from StringIO(text[start:end], newline="")
        start = end
