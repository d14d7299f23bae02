"""Results go to standard output or to a file that is never left half written; all else goes to standard error."""

import os
import re
import sys
from argparse import _ActionsContainer
from contextlib import suppress
from pathlib import Path

from ptree.errors import PtreeError
from ptree.formats.wording import safe

_FORMULA = re.compile(r"'*\s*[-+=@＝＋－＠]|'*[\t\r]")
_HARMLESS = re.compile(r"[-+]|[-+](?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_FORMULA_INSIDE = re.compile(r"(?<=[;\t])(?=[ \"]*[-+=@])")
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]|^\s|\s$|^$')


def add_output_argument(parser: _ActionsContainer) -> None:
    """`--output`, for `write_output`."""
    parser.add_argument("-o", "--output", metavar="PATH", help="write the result here, not to standard output")


def note(message: str) -> None:
    """Say something on standard error. A control character from a file is shown, never obeyed."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"ptree: {safe(message)}", file=sys.stderr, flush=True)


def write_output(text: str, path: str | Path | None = None) -> None:
    """Write a result, ending in a line break, to `path`, or to standard output if that is `None` or `-`."""
    text = text if not text or text.endswith("\n") else text + "\n"
    if path is None or path == "-":
        sys.stdout.write(text)
        return
    try:
        _replace(Path(path), text.encode("utf-8", "backslashreplace"))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PtreeError(f"cannot write {path}: {error.strerror or error}") from None


def as_cell(text: str) -> str:
    """One cell of CSV. What a spreadsheet would run as a formula gets an apostrophe before it.

    >>> print(as_cell("=1+1"), as_cell("-1"), as_cell("+"), as_cell("a,b"), as_cell("c"))
    '=1+1 -1 + "a,b" c
    """
    if _FORMULA.match(text) and not _HARMLESS.fullmatch(text):
        text = "'" + text
    text = _FORMULA_INSIDE.sub("'", text)  # a spreadsheet that expects semicolons starts a new cell there
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _replace(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe must stay what it is
        path.write_bytes(content)
        return
    path = Path(os.path.realpath(path))
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError("it is read-only")
    draft = path.with_name(f".ptree-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
