"""A progress bar for long jobs, on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from shutil import get_terminal_size
from threading import Event, Thread

QUIET_SECONDS = 1.0
"""A job shorter than this shows nothing."""

_WITHOUT_SHARE = "{desc} ({elapsed})"
_WITH_SHARE = "{desc}: {percentage:.0f}% done |{bar:20}| {elapsed}"


@contextmanager
def progress(text: str) -> Iterator[Callable[[float], object]]:
    """Show a job on standard error, if that is a terminal, and wipe it at the end. Gives the job's `progress=`."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda share: None
        return
    from tqdm import tqdm  # slow to import

    columns, rows = get_terminal_size()  # by itself, tqdm draws nothing on a terminal that states no size
    look = {"desc": text, "bar_format": _WITHOUT_SHARE, "ncols": columns - 1, "nrows": rows}
    with tqdm(total=1, delay=QUIET_SECONDS, miniters=0, leave=False, **look) as bar:

        def tell(share: float) -> None:
            bar.n, bar.bar_format = share, _WITH_SHARE

        def keep_time() -> None:  # many jobs cannot tell how far they are
            while not done.wait(0.2):
                bar.update(0)

        done, clock = Event(), Thread(target=keep_time, daemon=True)
        clock.start()
        try:
            yield tell
        finally:
            done.set()
            clock.join()
