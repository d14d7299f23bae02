"""From a path or an open file to its bytes, its kind and its cells. Workbooks and Parquet need an extra each."""

import gzip
import re
import zlib
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO
from json import detect_encoding
from os import PathLike, fspath, fstat
from typing import IO, TypeAlias
from zipfile import ZipFile

from ptree.data.columns import Places
from ptree.data.table import check_size, named_columns, read_codes
from ptree.data.texts import Texts
from ptree.data.values import as_value
from ptree.errors import PtreeError
from ptree.files.arff import read_arff_sheet
from ptree.files.delimited import SAMPLE, filled, past_titles, read_delimited, to_sheet
from ptree.files.settings import Settings
from ptree.files.sheet import Declared, Sheet
from ptree.tree.schema import unknown

Source: TypeAlias = str | PathLike[str] | IO[bytes] | IO[str]

MAX_FILE_BYTES = 2**30

_BLOCK = 2**24
_ENCODINGS = (
    ", or name its encoding with --encoding "
    "(gbk for Chinese Excel, cp1252 for Western Excel, utf-16 for Excel's Unicode text)"
)
_WORKBOOK = re.compile(rb"\xd0\xcf\x11\xe0|PK\x03\x04(?=.*(xl/workbook\.|opendocument\.spreadsheet))", re.DOTALL)
_BARE_FORMULA = re.compile(rb'<c r="([A-Z]+)([0-9]+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_ARFF = re.compile(r"(\s|%[^\r\n]*)*+@(relation|attribute)\s", re.IGNORECASE)
_NOT_TABLES = {
    rb"PK\x03\x04|BZh[1-9]1AY|\xfd7zXZ|7z\xbc|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive; unpack it first",
    rb"%PDF-|SQLite format|ARROW1|\x93NUMPY|\x89(PNG|HDF)|\$FL2@|\x80[\x02-\x05]": "binary; export its table as CSV",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{])': "JSON; export its table as CSV",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML; save its table as CSV",
}


def open_sheet(source: Source, settings: Settings, only: str | None = None) -> Sheet:
    """A file is known by what it holds. `only` is as in `read_delimited`."""
    name, content = name_of(source), _content(source)
    suffix = name.lower().removesuffix(".gz").rpartition(".")[2]
    if isinstance(content, bytes) and _WORKBOOK.match(content):
        if suffix in ("csv", "tsv", "txt"):
            raise PtreeError(f"{name} is an Excel or OpenDocument workbook, not CSV; rename it to end in .xlsx")
        settings.refuse(["separator"], f"CSV files, and {name} is a workbook")
        return _workbook(content, name, settings)
    settings.refuse(["sheet"], f"workbooks, and {name} is none")
    if isinstance(content, bytes) and content.startswith(b"PAR1") and b"\0" in content:
        settings.refuse(["separator", "header"], f"CSV files, and {name} is Parquet")
        return _parquet(content, name, settings.decimal or ".")
    start = content[:1000] if isinstance(content, bytes) else content[:1000].encode(errors="replace")
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, start) and not settings.separator:
            raise PtreeError(f"{name} is not a table that ptree reads, but {what}")
    if suffix == "names":
        raise PtreeError(f"{name} is a C4.5 .names file, which has no rows; give the .data file, with --header 0")
    content = _decode(content, name, settings.encoding)
    if suffix == "arff" or _ARFF.match(content):
        settings.refuse(["weights", "separator", "decimal", "header", "spelling"], f"CSV files, and {name} is ARFF")
        return read_arff_sheet(content, name)
    return read_delimited(content, name, settings.separator, settings.header, only)


@contextmanager
def _library(name: str, kind: str, extra: str, package: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        advice = f"install ptree with its {extra} extra, or pip install {package}"
        raise PtreeError(f"{name} is {kind}; to read it, {advice}") from None
    except (PtreeError, MemoryError):
        raise
    except Exception as error:  # each library has its own, and more than it lists
        raise PtreeError(f"cannot read {name} as {kind}: {' '.join(str(error).split())}") from None


def _workbook(content: bytes, name: str, settings: Settings) -> Sheet:
    with _library(name, "a workbook", "excel", "python-calamine"):
        from python_calamine import CalamineWorkbook, SheetVisibleEnum

        book = CalamineWorkbook.from_filelike(BytesIO(content))
        if settings.sheet not in (None, *book.sheet_names):
            raise PtreeError(f"{name}: {unknown('sheet', settings.sheet, tuple(book.sheet_names))}")
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        wanted = [settings.sheet] if settings.sheet else visible
        is_open = b"opendocument.spreadsheet" in content
        tabs = [book.get_sheet_by_name(each, load_merged_cells=not is_open) for each in wanted]
        # A sheet of one column, beside a table, holds notes.
        if len(used := [tab for tab in tabs if tab.width > 1] or [tab for tab in tabs if tab.start]) > 1:
            raise PtreeError(f"{name} has the sheets {[tab.name for tab in used]}; say which with --sheet")
        grid: list[list[object]] = [
            [*row] for tab in used for row in tab.to_python(skip_empty_area=False, preserve_errors=True)
        ]
        # A merged cell is stored in its first row alone. It belongs to every row that has anything of its own.
        own = [row for row in range(len(grid)) if any(cell != "" for cell in grid[row])]
        merges = [
            (row, top, j, right)
            for tab in used
            for (top, j), (bottom, right) in (_merges(content, tab.name) if is_open else tab.merged_cell_ranges)
            for row in own[bisect(own, top - 1) : bisect(own, bottom)]
            if j < len(grid[0])
        ]
        formulas = list(_bare_formulas(content))
        for row, top, j, _ in merges:
            grid[row][j] = grid[top][j]

    def text(cell: object) -> str:
        if isinstance(cell, bool):
            return str(cell).upper()
        if isinstance(cell, timedelta):
            return text(cell.total_seconds())
        if isinstance(cell, float):
            return str(as_value(cell)).replace(".", settings.decimal or ".")
        return str(getattr(cell, "value", cell)).replace("\0", "")  # an error, such as #DIV/0!, has a value

    left = (used[0].start or (0, 0))[1] if used else 0
    rows = [(line, list(map(text, row[left:]))) for line, row in enumerate(grid, 1) if line >= (settings.header or 1)]
    sample = [row for row in rows if filled(row[1])][:SAMPLE]
    first = past_titles([cells for _, cells in sample]) if settings.header is None else 0
    top, names = sample[first] if first < len(sample) else (0, [])
    table = {line: cells for line, cells in rows if line >= top}
    for row, _, j, right in merges:  # and to each named column, unless it opens its row, as a heading or a note does
        for k in range(j - left + 1, min(right - left + 1, len(names))) if row >= top and j > left else ():
            table[row + 1][k] = names[k] and table[row + 1][j - left]
    for cell, line, j in formulas:
        if line in table and 0 <= j - left < len(names) and names[j - left] and not table[line][j - left]:
            raise PtreeError(f"{name}: the formula in {cell} has no value yet; open the workbook and save it")
    return to_sheet(iter(table.items()), name, settings.header, None, len(grid))


def _bare_formulas(content: bytes) -> Iterator[tuple[str, int, int]]:
    """The name, line and column of each formula that a program wrote with no value. The library reads it as empty."""
    for part in (book := ZipFile(BytesIO(content))).infolist() if content.startswith(b"PK") else ():
        if re.fullmatch(r"xl/worksheets/[^/]*\.xml", part.filename) and part.file_size <= MAX_FILE_BYTES:
            for letters, line in _BARE_FORMULA.findall(book.read(part)):
                column = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
                yield (letters + line).decode(), int(line), column - 1


def _merges(content: bytes, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The corners of an OpenDocument sheet's merged cells, which the library cannot list."""
    from xml.etree.ElementTree import fromstring

    xml, space = ZipFile(BytesIO(content)).read("content.xml"), "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    for table in fromstring(xml).iter(f"{space}table") if b"-spanned" in xml else ():
        top = 0
        for row in table.iter(f"{space}table-row") if table.get(f"{space}name") == sheet else ():
            j, repeats = 0, int(row.get(f"{space}number-rows-repeated", 1))
            for cell in row:
                down, across = (int(cell.get(f"{space}number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
                if down or across:
                    yield (top, j), (top + max(down, repeats - 1), j + across)
                j += int(cell.get(f"{space}number-columns-repeated", 1))
            top += repeats


def _parquet(content: bytes, name: str, mark: str) -> Sheet:
    with _library(name, "Parquet", "parquet", "pyarrow"):
        from pyarrow import BufferReader, parquet, types

        from ptree.data.frames import index_columns

        file = parquet.ParquetFile(BufferReader(content))
        check_size(file.metadata.num_rows, file.metadata.num_columns, f"{name}: ")
        table = file.read()
        named = named_columns(table, whole=True)
        plain = {field.name for field in table.schema if not types.is_nested(field.type)}
        names = [each for each in (named.features if named else ()) if each in plain]
        if not names or not len(table):
            raise PtreeError(f"{name} is empty")
        index = [each for each in index_columns(table) if each in plain and "string" in str(table[each].type)]
        index = index[:1] if index and len(table[index[0]].unique()) == len(table) else []
        names = index + names  # the rows' names are no feature, but may show that a row is a total
        declared, columns = {}, []
        for j, cells in enumerate(map(table.column, names)):
            if types.is_dictionary(cells.type):
                declared[j] = Declared("nominal", tuple(str(value) for value in read_codes(names[j], cells).values))
                texts = ["" if cell is None else str(cell) for cell in cells.to_pylist()]
            elif types.is_duration(cells.type):  # in seconds, whatever unit the file has
                texts = ["" if cell is None else str(cell.total_seconds()) for cell in cells.to_pylist()]
            else:
                texts = cells.cast("large_string").fill_null("").to_pylist()
            if (joined := "\0".join(texts)).count("\0") >= len(texts):
                raise PtreeError(f"{name}: column {names[j]!r} holds NUL bytes")
            has_point = types.is_floating(cells.type) or types.is_decimal(cells.type) or types.is_duration(cells.type)
            columns.append(Texts(joined.replace(".", mark) if has_point else joined, len(texts)))
    return Sheet(("",) * len(index) + tuple(names[len(index) :]), tuple(columns), Places(name), declared=declared)


def name_of(source: Source) -> str:
    """What messages call a file."""
    name = fspath(source) if isinstance(source, str | PathLike) else getattr(source, "name", None)
    if name == "<stdin>":
        return "standard input"
    return "the file" if not isinstance(name, str) else name if name.isprintable() and name else repr(name[:80])


def _content(source: Source) -> str | bytes:
    """A whole file, unpacked if it is gzip."""
    name = name_of(source)
    try:
        if isinstance(source, str | PathLike):
            with open(source, "rb") as stream:
                _check_size(fstat(stream.fileno()).st_size, name)
                return _content(stream)
        content = _whole(source, name)
        packed = isinstance(content, bytes) and content.startswith(b"\x1f\x8b") and content
        return _whole(gzip.GzipFile(fileobj=BytesIO(packed)), name) if packed else content
    except PtreeError:
        raise
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise PtreeError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def _decode(content: str | bytes, name: str, encoding: str = "utf-8", advice: str = _ENCODINGS) -> str:
    """A file's text, less its byte-order mark."""
    try:
        text = content if isinstance(content, str) else content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PtreeError(f"{name}, line {line}: this is not {encoding} text; save it as UTF-8 text{advice}") from None
    except (LookupError, TypeError, ValueError):
        raise PtreeError(f"there is no text encoding {encoding!r}; try utf-8, gbk, cp1252 or utf-16") from None
    if "\0" in text:
        raise PtreeError(f"{name} holds NUL bytes, so it is not {encoding} text; save it as UTF-8 text{advice}")
    return text.removeprefix("\ufeff")


def read_text(source: Source) -> str:
    """A file that is no table, so that `--encoding` is not for it. PowerShell's `>` saves UTF-16, which JSON allows."""
    content = _content(source)
    return _decode(content, name_of(source), detect_encoding(content) if isinstance(content, bytes) else "utf-8", "")


def _whole(stream: IO[bytes] | IO[str] | gzip.GzipFile, name: str) -> str | bytes:
    if not hasattr(stream, "read"):
        raise PtreeError(f"expected a path or an open file, not a {type(stream).__name__}")
    blocks, size = [], 0
    while block := stream.read(_BLOCK):  # a pipe does not say how long it is
        blocks.append(block)
        _check_size(size := size + len(block), name)
    return block[:0].join(blocks)  # type: ignore[arg-type]


def _check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise PtreeError(f"{name} is past the limit of {MAX_FILE_BYTES:,} bytes for a file")
