"""The progress of a run, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int], None]
"""Takes what is being counted, how many are done, and how many there are."""

BAR, LINE = 20, 78
"""Widths, in characters."""


@contextmanager
def progress_bar(on_terminal: bool = True, in_log: bool = False) -> Iterator[Progress]:
    """A terminal gets a bar that is redrawn and then erased. A log gets a line every two seconds."""
    is_terminal, due = sys.stderr.isatty(), 0.0
    is_shown = on_terminal if is_terminal else in_log

    def show(what: str, done: int, total: int) -> None:
        nonlocal due
        if not is_shown or monotonic() < due:
            return
        due = monotonic() + (0.1 if is_terminal else 2)
        if is_terminal:
            _draw(f"ptree: [{'#' * (BAR * done // total):{BAR}}] {done} of {total} {what}")
        else:
            print(f"ptree: {done} of {total} {what}", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if is_shown and is_terminal:
            _draw("")


def _draw(line: str) -> None:
    print(f"\r{line:{LINE}}\r", end="", file=sys.stderr, flush=True)
