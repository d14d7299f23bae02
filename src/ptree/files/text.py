"""From a path or an open file to its bytes, and to text."""

import gzip
import zlib
from io import BytesIO
from json import detect_encoding
from os import PathLike, fspath, fstat
from typing import IO, TypeAlias

from ptree.errors import PtreeError

Source: TypeAlias = str | PathLike[str] | IO[bytes] | IO[str]

MAX_FILE_BYTES = 2**30

_BLOCK = 2**24
_ENCODINGS = (
    ", or name its encoding with --encoding "
    "(gbk for Chinese Excel, cp1252 for Western Excel, utf-16 for Excel's Unicode text)"
)


def name_of(source: Source) -> str:
    """What messages call a file."""
    name = fspath(source) if isinstance(source, str | PathLike) else getattr(source, "name", None)
    if name == "<stdin>":
        return "standard input"
    return "the file" if not isinstance(name, str) else name if name.isprintable() and name else repr(name[:80])


def read_content(source: Source) -> str | bytes:
    """A whole file, unpacked if it is gzip."""
    name = name_of(source)
    try:
        if isinstance(source, str | PathLike):
            with open(source, "rb") as stream:
                _check_size(fstat(stream.fileno()).st_size, name)
                return read_content(stream)
        content = _whole(source, name)
        packed = isinstance(content, bytes) and content.startswith(b"\x1f\x8b") and content
        return _whole(gzip.GzipFile(fileobj=BytesIO(packed)), name) if packed else content
    except PtreeError:
        raise
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise PtreeError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def decode(content: str | bytes, name: str, encoding: str = "utf-8", advice: str = _ENCODINGS) -> str:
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
    content = read_content(source)
    return decode(content, name_of(source), detect_encoding(content) if isinstance(content, bytes) else "utf-8", "")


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
