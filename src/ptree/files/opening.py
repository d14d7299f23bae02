"""Opens a path or a file, recognises its format, and hands its content to the reader of that format."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from json import detect_encoding
from os import PathLike, fspath, fstat
from typing import IO, TypeAlias

from attrs import evolve

from ptree.data.columns import Places
from ptree.data.settings import Settings
from ptree.errors import PtreeError
from ptree.files.arff import read_arff_sheet
from ptree.files.delimited import read_delimited
from ptree.files.parquet import read_parquet
from ptree.files.sheet import Sheet
from ptree.files.workbook import read_workbook
from ptree.limits import MAX_FILE_BYTES

Source: TypeAlias = str | PathLike[str] | IO[bytes] | IO[str]

_BLOCK = 2**24
_ENCODING_ADVICE = (
    ", or name its encoding with --encoding "
    "(gbk for Chinese Excel, cp1252 for Western Excel, utf-16 for Excel's Unicode text)"
)
_WORKBOOK = re.compile(rb"\xd0\xcf\x11\xe0|PK\x03\x04(?=.*(xl/workbook\.|opendocument\.spreadsheet))", re.DOTALL)
_ARFF = re.compile(r"(\s|%[^\r\n]*)*+@(relation|attribute)\s", re.IGNORECASE)
_NOT_TABLES = {
    rb"PK\x03\x04|BZh[1-9]1AY|\xfd7zXZ|7z\xbc|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive; unpack it first",
    rb"%PDF-|SQLite format|ARROW1|\x93NUMPY|\x89(PNG|HDF)|\$FL2@|\x80[\x02-\x05]": "binary; export its table as CSV",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{])': "JSON; export its table as CSV",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML; save its table as CSV",
}


def open_sheet(source: Source, settings: Settings, only: str | None = None) -> Sheet:
    """A file's columns. The format is recognised from the content, not the name. `only` is as in `read_delimited`."""
    name, content = name_of(source), _content(source)
    suffix = name.lower().removesuffix(".gz").rpartition(".")[2]
    if isinstance(content, bytes) and _WORKBOOK.match(content):
        if suffix in ("csv", "tsv", "txt"):
            raise PtreeError(f"{name} is an Excel or OpenDocument workbook, not CSV; rename it to end in .xlsx")
        settings.refuse(["separator"], f"CSV files, and {name} is a workbook")
        with _library_errors(name, "a workbook", "excel", "python-calamine"):
            return read_workbook(content, Places(name, kind="sheet", settings=settings))
    settings.refuse(["sheet"], f"workbooks, and {name} is not a workbook")
    if isinstance(content, bytes) and content.startswith(b"PAR1") and b"\0" in content:
        settings.refuse(["separator", "header"], f"CSV files, and {name} is Parquet")
        with _library_errors(name, "Parquet", "parquet", "pyarrow"):
            return read_parquet(content, Places(name, kind="frame", settings=settings))
    start = content[:1000] if isinstance(content, bytes) else content[:1000].encode(errors="replace")
    for pattern, what in _NOT_TABLES.items():
        if re.match(pattern, start) and not settings.separator:
            raise PtreeError(f"{name} is not a table that ptree reads, but {what}")
    if suffix == "names":
        raise PtreeError(f"{name} is a C4.5 .names file, which has no rows; give the .data file, with --header 0")
    content = _decode(content, name, settings.encoding)
    if suffix == "arff" or _ARFF.match(content):
        settings.refuse(["weights", "separator", "decimal", "header"], f"CSV files, and {name} is ARFF")
        return read_arff_sheet(content, Places(name, kind="arff", settings=evolve(settings, decimal=".")))
    return read_delimited(content, Places(name, kind="sheet", settings=settings), only)


@contextmanager
def _library_errors(name: str, kind: str, extra: str, package: str) -> Iterator[None]:
    """Turn a missing optional library, or any failure inside the library, into a `PtreeError`."""
    try:
        yield
    except ImportError as error:
        advice = f"install ptree with its {extra} extra, or pip install {package}"
        advice = "pip install pandas" if error.name == "pandas" else advice
        raise PtreeError(f"{name} is {kind}; to read it, {advice}") from None
    except (PtreeError, MemoryError):
        raise
    except Exception as error:  # the libraries raise more kinds of exception than they document
        raise PtreeError(f"cannot read {name} as {kind}: {' '.join(str(error).split())}") from None


def name_of(source: Source) -> str:
    """The name of a file in error messages."""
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
        content = _read_all(source, name)
        compressed = isinstance(content, bytes) and content.startswith(b"\x1f\x8b") and content
        return _read_all(gzip.GzipFile(fileobj=BytesIO(compressed)), name) if compressed else content
    except PtreeError:
        raise
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise PtreeError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def _decode(content: str | bytes, name: str, encoding: str = "utf-8", advice: str = _ENCODING_ADVICE) -> str:
    """A file's text, without its byte-order mark."""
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
    """The text of a file that is not a table, such as a tree. It may be UTF-16, which PowerShell's `>` writes."""
    content = _content(source)
    return _decode(content, name_of(source), detect_encoding(content) if isinstance(content, bytes) else "utf-8", "")


def _read_all(stream: IO[bytes] | IO[str] | gzip.GzipFile, name: str) -> str | bytes:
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
