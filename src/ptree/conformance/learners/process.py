"""A running command, with lines going in and out in bounded time and memory."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from selectors import EVENT_READ, EVENT_WRITE, DefaultSelector
from time import monotonic

MAX_OUTPUT = 16 * 2**20
"""Bytes of standard output for one case."""
LOG_TAIL = 2000
"""Bytes of standard error that are kept."""


class Process:
    """It is started through `keeper.py`, so `kill` ends all that it started."""

    def __init__(self, command: Sequence[str]) -> None:
        (stdin, self._input), (self._output, stdout), (self._errors, stderr) = os.pipe(), os.pipe(), os.pipe()
        lifeline, self._lifeline = os.pipe()
        keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")), str(lifeline)]
        # In a session of its own, so that Ctrl-C reaches ptree alone and the keeper lives to clear up.
        self._keeper = subprocess.Popen(
            [*keeper, *command], stdin=stdin, stdout=stdout, stderr=stderr, pass_fds=[lifeline], start_new_session=True
        )
        for theirs in (stdin, stdout, stderr, lifeline):
            os.close(theirs)
        self._open = {self._input, self._output, self._errors, self._lifeline}
        self._selector = DefaultSelector()
        self._selector.register(self._output, EVENT_READ)
        self._selector.register(self._errors, EVENT_READ)
        os.set_blocking(self._input, False)
        self._unsent, self._unread, self._log, self._received = b"", bytearray(), b"", 0
        self._searched = 0

    @property
    def ended(self) -> bool:
        """Has it closed its standard output?"""
        return self._output not in self._open

    @property
    def flooded(self) -> bool:
        return self._received > MAX_OUTPUT

    @property
    def log(self) -> str:
        """The end of what it wrote to standard error since the last `send`."""
        return self._log.decode(errors="replace").strip()

    def send(self, line: bytes) -> None:
        """Queue a line. It goes out while `lines` waits, so a command that never reads blocks nothing."""
        if self._input in self._open and not self._unsent:
            self._selector.register(self._input, EVENT_WRITE)
        self._unsent, self._log, self._received = self._unsent + line + b"\n", b"", 0

    def lines(self, deadline: float) -> Iterator[bytes]:
        """Its lines of output, until the deadline, their end, or a flood."""
        while monotonic() < deadline:
            if (end := self._unread.find(b"\n", self._searched)) >= 0 or (self.ended and self._unread):
                line = bytes(self._unread[:end] if end >= 0 else self._unread)
                del self._unread[: len(line) + 1]
                self._searched = 0
                yield line
            elif self.ended or self.flooded:
                return
            else:
                self._searched = len(self._unread)
                self._pump(deadline)

    def close_input(self) -> None:
        self._close(self._input)

    def wait(self, seconds: float) -> int | None:
        """Its exit status, if it ends in time."""
        deadline = monotonic() + seconds
        while self._errors in self._open and not self.flooded and monotonic() < deadline:
            self._pump(deadline)
        with suppress(subprocess.TimeoutExpired):
            self._keeper.wait(max(0, deadline - monotonic()))
        return self._keeper.returncode

    def kill(self) -> None:
        for descriptor in (self._lifeline, self._input, self._output, self._errors):
            self._close(descriptor)
        self._selector.close()
        self._keeper.wait()

    def _pump(self, deadline: float) -> None:
        for key, _ in self._selector.select(min(deadline - monotonic(), 60)):
            if key.fd == self._input:
                self._write()
            elif not (chunk := os.read(key.fd, 2**16)):
                self._close(key.fd)
            elif key.fd == self._errors:
                self._log = (self._log + chunk)[-LOG_TAIL:]
            else:
                self._unread += chunk
                self._received += len(chunk)

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BrokenPipeError:
            self.close_input()
        else:
            if not self._unsent:
                self._selector.unregister(self._input)

    def _close(self, descriptor: int) -> None:
        if descriptor in self._open:
            self._open.remove(descriptor)
            with suppress(KeyError):
                self._selector.unregister(descriptor)
            os.close(descriptor)
