"""A learner behind an adapter: the exchange of docs/protocol.md, and all the ways in which it can break down."""

import json
import os
import shutil
import signal
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from subprocess import PIPE, Popen, run
from threading import Thread
from time import monotonic
from typing import IO

from ptree.conformance.cases import Case
from ptree.conformance.protocol import RESULTS, Answer, breakdown, to_line
from ptree.errors import PtreeError
from ptree.oracle import Finding

MAX_OUTPUT = 16 * 2**20
"""Bytes of standard output for one case."""
LOG_TAIL = 2000
"""Bytes of standard error that are kept."""
GRACE = 0.5
"""Seconds that an adapter gets to exit by itself."""


class Adapter:
    """A command that is started when it is first asked, and again whenever it has broken down. Close it after use."""

    def __init__(self, command: Sequence[str]) -> None:
        if not shutil.which(command[0]):
            hint = "; give each word of the command as an argument of its own" if " " in command[0] else ""
            raise PtreeError(f"cannot run {command[0]!r}: there is no such program, or it is not executable{hint}")
        self.command = command
        self.noise = 0
        """How many lines of standard output were not answers."""
        self._process: Process | None = None
        self._startup: float | None = None
        self._has_crashed = False

    def ask(self, case: Case, timeout: float) -> Answer | Finding:
        """The answer to a case or, if none came, why."""
        started, restart = monotonic(), 0 if self._process else 2 * (self._startup or 0)
        process = self._process or self._start()
        process.send(to_line(case).encode())
        stray = b""
        for line in process.lines(started + timeout + restart):
            if (answer := _parse(line)).get("id") == case.id:
                self._startup = self._startup or monotonic() - started
                process.received, process.log = 0, b""
                if not process.is_listening:
                    self.close()
                return answer
            if line.strip() and process.is_listening:
                self.noise, stray = self.noise + 1, line
            if answer.keys() & {"id", "nodes", *RESULTS} or (line.startswith(b"{") and case.id.encode() in line):
                # Probably meant as the answer. If so, the adapter now waits for input, and closing that ends it.
                process.close_input()
        kind, message = _why_unanswered(process, case, stray, timeout)
        self.close(patience=0)
        is_first_crash = kind == "crashed" and not self._startup and not self._has_crashed
        self._has_crashed |= kind == "crashed"
        if is_first_crash and self._ends_unasked(2 * (monotonic() - started) + GRACE):
            kind = "cannot_load"
        log = process.log.decode(errors="replace").strip()
        return breakdown(kind, f"{message}\nIts standard error ends:\n{log}" if log else message)

    def close(self, patience: float = GRACE) -> None:
        if process := self._process:
            try:
                process.close_input()
                process.wait(patience)
            finally:
                self._process = None
                process.kill()

    def _start(self) -> "Process":
        self._process = Process(self.command)
        self._process.start()
        return self._process

    def _ends_unasked(self, seconds: float) -> bool:
        """Whether the command ends even without a case, as a program does that cannot be loaded."""
        status = self._start().wait(seconds)
        self.close(patience=0)
        return status is not None


def _why_unanswered(process: "Process", case: Case, stray: bytes, timeout: float) -> tuple[str, str]:
    if process.received > MAX_OUTPUT:
        return "malformed", f"over {MAX_OUTPUT // 2**20} MB of output came without an answer"
    instead = f"\nIn its place came {stray[:200].decode(errors='replace').strip()!r}" if stray else ""
    was_waiting = not process.has_ended
    process.close_input()
    if any(_parse(line).get("id") == case.id for line in process.lines(monotonic() + GRACE)):
        return "timed out", "the answer came only when the input was closed; flush it, with its line break"
    status = process.wait(GRACE if process.has_ended else 0)
    if stray and status == 0:
        return "malformed", f"no line was a JSON object with the id of the case{instead}"
    if was_waiting:
        return "timed out", f"no answer came in {timeout:.3g} s{instead}"
    how = "closed its standard output" if status is None else f"ended with status {status}"
    return "crashed", f"the adapter {how} without an answer"


def _parse(line: bytes) -> Answer:
    try:
        answer: Answer = json.loads(line) if line.removeprefix(BOM_UTF8).lstrip().startswith(b"{") else {}
    except (ValueError, RecursionError):
        return {}
    return answer


class Process:
    """A running command. A thread serves each of its pipes, so whatever it does, it cannot block ptree."""

    def __init__(self, command: Sequence[str]) -> None:
        self.received, self.log = 0, b""
        """Since its last answer: how many bytes came on standard output, and the last ones on standard error."""
        self.is_listening, self.has_ended = True, False
        """Whether its standard input is still open, and whether its standard output has been read to the end."""
        self._unsent, self._unread = SimpleQueue[bytes](), Queue[bytes](maxsize=1000)
        self._child: Popen[bytes] | None = None
        self._is_killed = False
        # Ctrl-C interrupts only the main thread, so it cannot come between starting the command and noting it.
        self._runner = Thread(target=self._run, args=[command], daemon=True)

    def start(self) -> None:
        self._runner.start()

    def send(self, line: bytes) -> None:
        self._unsent.put(line + b"\n")

    def close_input(self) -> None:
        self.is_listening = False
        self._unsent.put(b"")

    def lines(self, deadline: float) -> Iterator[bytes]:
        """Its lines of output, until the deadline, their end, or too many bytes."""
        while not self.has_ended and (left := deadline - monotonic()) > 0:
            with suppress(Empty):
                line = self._unread.get(timeout=min(left, GRACE))  # Ctrl-C does not always end a wait
                self.has_ended = not line
                yield line

    def wait(self, seconds: float) -> int | None:
        """Its exit status as a shell reports it, if it ends in time."""
        self._runner.join(seconds)
        status = self._child.returncode if self._child else None if self._runner.is_alive() else 127
        return status if status is None or status >= 0 else 128 - status

    def kill(self) -> None:
        self._is_killed = True
        if self._child and self._child.returncode is None:
            _kill_with_descendants(self._child)
        self._runner.join()
        for _ in self.lines(monotonic() + GRACE):  # lets the reader finish
            pass

    def _run(self, command: Sequence[str]) -> None:
        try:
            words = [shutil.which(command[0]) or command[0], *command[1:]]
            self._child = child = Popen(words, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True)
        except OSError as error:
            self.log = f"cannot run {command[0]}: {error.strerror}".encode()
            self._unread.put(b"")
            return
        for serve, pipe in (self._write, child.stdin), (self._read, child.stdout), (self._read_log, child.stderr):
            (thread := Thread(target=serve, args=[pipe], daemon=True)).start()
        if not self._is_killed:
            child.wait()
        _kill_with_descendants(child)  # what it leaves running would hold its pipes open
        child.wait()
        thread.join(GRACE)  # for the end of the log

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while line := self._unsent.get():
                pipe.write(line)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while self.received <= MAX_OUTPUT and (line := pipe.readline(MAX_OUTPUT + 1)):
                self.received += len(line)
                self._unread.put(line)
        self._unread.put(b"")

    def _read_log(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 2**16):
                self.log = (self.log + chunk)[-LOG_TAIL:]


def _kill_with_descendants(child: Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(child.pid, signal.SIGKILL)
        elif child.returncode is None:
            run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
    child.kill()
