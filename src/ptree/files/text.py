"""From a path or an open file to text."""

from os import PathLike, fspath, fstat
from typing import IO, TypeAlias

from ptree.errors import PtreeError

Source: TypeAlias = str | PathLike[str] | IO[bytes] | IO[str]

MAX_FILE_BYTES = 2**30

_BLOCK = 2**24


def name_of(source: Source) -> str:
    """What messages call a file."""
    name = fspath(source) if isinstance(source, str | PathLike) else getattr(source, "name", None)
    if name == "<stdin>":
        return "standard input"
    return "the file" if not isinstance(name, str) else name if name.isprintable() and name else repr(name[:80])


def read_text(source: Source, encoding: str = "utf-8") -> str:
    r"""A whole file, less its byte-order mark.

    >>> from io import BytesIO
    >>> read_text(BytesIO("好瓜\n".encode("gbk")), "gbk")
    '好瓜\n'
    """
    name = name_of(source)
    try:
        content = _content(source, name)
        text = content if isinstance(content, str) else content.decode(encoding)
    except PtreeError:
        raise
    except OSError as error:
        raise PtreeError(f"cannot read {name}: {error.strerror or error}") from None
    except (LookupError, TypeError):
        raise PtreeError(f"there is no text encoding {encoding!r}; try utf-8, gbk, cp1252 or utf-16") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PtreeError(f"{name}, line {line}: this is not {encoding} text; {_ENCODINGS}") from None
    except ValueError as error:
        raise PtreeError(f"cannot read {name}: {error}") from None
    if "\0" in text:
        raise PtreeError(f"{name} holds NUL bytes, so it is not {encoding} text; {_ENCODINGS}")
    return text.removeprefix("\ufeff")


_ENCODINGS = (
    "save it as UTF-8 text, or name its encoding with --encoding "
    "(gbk for Chinese Excel, cp1252 for Western Excel, utf-16 for Excel's Unicode text)"
)


def _content(source: Source, name: str) -> str | bytes:
    if isinstance(source, str | PathLike):
        with open(source, "rb") as stream:
            _check_size(fstat(stream.fileno()).st_size, name)
            return _content(stream, name)
    if not hasattr(source, "read"):
        raise PtreeError(f"expected a path or an open file, not a {type(source).__name__}")
    blocks, size = [], 0
    while block := source.read(_BLOCK):  # a pipe does not say how long it is
        blocks.append(block)
        size += len(block)
        _check_size(size, name)
    return block[:0].join(blocks)  # type: ignore[arg-type]


def _check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise PtreeError(f"{name} is past the limit of {MAX_FILE_BYTES:,} bytes for a file")
