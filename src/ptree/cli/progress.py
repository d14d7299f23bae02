"""A status line for long jobs, on a terminal. The builder stays pure: it is handed a dialect that keeps count."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

from attrs import define, frozen

from ptree.arrays import Indices
from ptree.data.labelled import Dataset
from ptree.growing.dialect import Dialect, Stop
from ptree.splits.candidates import Candidates
from ptree.splits.level import Level, Node
from ptree.splits.partition import Choice
from ptree.tree.nodes import Tree
from ptree.tree.schema import L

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


@frozen(eq=False)
class Watched(Dialect):
    """Grows what `dialect` grows, and says how far it has come."""

    dialect: Dialect
    status: Status
    task: str

    def choose(self, nodes: Sequence[Node[L]]) -> Iterator[Choice[L] | None]:
        self.status.text = f"{self.task}: depth {nodes[0].depth}, {len(nodes):,} nodes to split"
        return self.dialect.choose(nodes)

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        return self.dialect.prepare(data)

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        return self.dialect.finish(tree, data)

    def stop(self, node: Node[object]) -> Stop | None:
        return self.dialect.stop(node)

    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        return self.dialect.candidates(level, tolerance)

    def winners(self, level: Level[object], candidates: Candidates) -> Indices:
        return self.dialect.winners(level, candidates)
