"""Results go to standard output or to a file that is never left half written; all else goes to standard error."""

import os
import sys
from argparse import _ActionsContainer
from contextlib import suppress
from pathlib import Path

from ptree.errors import PtreeError
from ptree.formats.wording import safe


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
