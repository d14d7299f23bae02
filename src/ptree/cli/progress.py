"""A status line for long jobs, on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

from attrs import define

QUIET_SECONDS = 1.0
"""A job shorter than this shows nothing."""

_REFRESH_SECONDS = 0.2
_CLEAR_LINE = "\r\x1b[K"


@define
class Status:
    """What is being done just now."""

    text: str


@contextmanager
def progress(text: str) -> Iterator[Status]:
    """Show a status and the time spent on standard error, if that is a terminal, and wipe them at the end."""
    status, done, start = Status(text), Event(), monotonic()
    if sys.stderr is None or not sys.stderr.isatty():
        yield status
        return

    def show() -> None:
        if done.wait(QUIET_SECONDS):
            return
        while not done.is_set():
            print(f"{_CLEAR_LINE}{status.text} ({monotonic() - start:.0f} s)", end="", file=sys.stderr, flush=True)
            done.wait(_REFRESH_SECONDS)
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    thread = Thread(target=show, daemon=True)
    thread.start()
    try:
        yield status
    finally:
        done.set()
        thread.join()
