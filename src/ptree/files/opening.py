"""What kind of file this is, and the kinds that are not text: workbooks and Parquet, which need an extra each."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO

from ptree.data.columns import Places
from ptree.data.table import check_size, named_columns, read_codes
from ptree.data.texts import Texts
from ptree.data.values import as_value
from ptree.errors import PtreeError
from ptree.files.arff import read_arff_sheet
from ptree.files.delimited import SAMPLE, filled, past_titles, read_delimited, to_sheet
from ptree.files.settings import Settings
from ptree.files.sheet import Declared, Sheet
from ptree.files.text import Source, decode, name_of, read_content
from ptree.tree.schema import unknown

_WORKBOOK = re.compile(rb"\xd0\xcf\x11\xe0|PK\x03\x04(?=.*(xl/workbook\.|opendocument\.spreadsheet))", re.DOTALL)
_ARFF = re.compile(r"(\s|%[^\r\n]*)*+@(relation|attribute)\s", re.IGNORECASE)
_NOT_TABLES = {
    rb"PK\x03\x04|BZh[1-9]1AY|\xfd7zXZ|7z\xbc|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive; unpack it first",
    rb"%PDF-|SQLite format|ARROW1|\x93NUMPY|\x89(PNG|HDF)|\$FL2@|\x80[\x02-\x05]": "binary; export its table as CSV",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{])': "JSON; export its table as CSV",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML; save its table as CSV",
}


def open_sheet(source: Source, settings: Settings, only: str | None = None) -> Sheet:
    """A file is known by what it holds. `only` is as in `read_delimited`."""
    name, content = name_of(source), read_content(source)
    suffix = name.lower().removesuffix(".gz").rpartition(".")[2]
    if isinstance(content, bytes) and _WORKBOOK.match(content):
        if suffix in ("csv", "tsv", "txt"):
            raise PtreeError(f"{name} is an Excel or OpenDocument workbook, not CSV; rename it to end in .xlsx")
        settings.refuse(["separator"], f"CSV files, and {name} is a workbook")
        return _workbook(content, name, settings)
    settings.refuse(["sheet"], f"workbooks, and {name} is none")
    if isinstance(content, bytes) and content.startswith(b"PAR1") and b"\0" in content:
        settings.refuse(["separator", "decimal", "header"], f"CSV files, and {name} is Parquet")
        return _parquet(content, name)
    start = content[:1000] if isinstance(content, bytes) else content[:1000].encode(errors="replace")
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, start) and not settings.separator:
            raise PtreeError(f"{name} is not a table that ptree reads, but {what}")
    if suffix == "names":
        raise PtreeError(f"{name} is a C4.5 .names file, which has no rows; give the .data file, with --header 0")
    content = decode(content, name, settings.encoding)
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
        tabs = [book.get_sheet_by_name(each, load_merged_cells=False) for each in wanted]
        # A sheet of one column, beside a table, holds notes.
        if len(used := [tab for tab in tabs if tab.width > 1] or [tab for tab in tabs if tab.start]) > 1:
            raise PtreeError(f"{name} has the sheets {[tab.name for tab in used]}; say which with --sheet")
        grid = [row for tab in used for row in tab.to_python(skip_empty_area=False, preserve_errors=True)]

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
    top = sample[first][0] if first < len(sample) else 0
    return to_sheet((row for row in rows if row[0] >= top), name, settings.header, None, len(grid))


def _parquet(content: bytes, name: str) -> Sheet:
    with _library(name, "Parquet", "parquet", "pyarrow"):
        from pyarrow import BufferReader, parquet, types

        file = parquet.ParquetFile(BufferReader(content))
        check_size(file.metadata.num_rows, file.metadata.num_columns, f"{name}: ")
        table = file.read()
        named = named_columns(table, whole=True)
        plain = {field.name for field in table.schema if not types.is_nested(field.type)}
        names = [each for each in (named.features if named else ()) if each in plain]
        if not names or not len(table):
            raise PtreeError(f"{name} is empty")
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
            columns.append(Texts(joined, len(texts)))
    return Sheet(tuple(names), tuple(columns), Places(name), declared=declared)
