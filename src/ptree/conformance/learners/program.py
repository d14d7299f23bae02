"""A learner behind an adapter: the exchange of docs/protocol.md, and all the ways in which it can break down."""

import json
import os
import shutil
from collections.abc import Sequence
from time import monotonic
from typing import Self

from ptree.conformance.cases import Case
from ptree.conformance.learners import RESULTS, Answer
from ptree.conformance.learners.process import MAX_OUTPUT, Process
from ptree.conformance.verdicts import Outcome, Verdict
from ptree.conformance.wire import to_line
from ptree.errors import PtreeError

GRACE = 0.5
"""Seconds that an adapter gets to exit by itself."""


class Program:
    """A command that is started when it is first asked, and again whenever it has broken down. Use it in a `with`."""

    def __init__(self, command: Sequence[str]) -> None:
        if os.name != "posix":
            raise PtreeError("running an adapter needs Linux, macOS or WSL; ptree.testing.check_learner runs anywhere")
        if not shutil.which(command[0]):
            hint = "; give each word of the command as an argument of its own" if " " in command[0] else ""
            raise PtreeError(f"cannot run {command[0]!r}: there is no such program, or it is not executable{hint}")
        self.command = tuple(command)
        self.noise = 0
        """How many lines of standard output were not answers."""
        self._process: Process | None = None
        self._startup: float | None = None
        self._crashed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            if self._process and kind is None:
                self._process.close_input()
                self._process.wait(GRACE)
        finally:
            self._stop()

    def ask(self, case: Case, timeout: float) -> Answer | Verdict:
        started, fresh = monotonic(), self._process is None
        process = self._process = self._process or Process(self.command)
        process.send(to_line(case).encode())
        deadline = started + timeout + (2 * (self._startup or 0) if fresh else 0)
        answer, stray = self._listen(process, case, deadline)
        if answer is not None:
            self._startup = monotonic() - started if self._startup is None else self._startup
            return answer
        outcome, message = self._diagnose(process, case, stray, timeout)
        log = f"; its standard error ends:\n{process.log}" if process.log else ""
        self._stop()
        fatal = False
        if outcome == "crashed" and self._startup is None and not self._crashed:
            self._crashed, fatal = True, self._ends_unasked(2 * (monotonic() - started) + GRACE)
        return Verdict(outcome, message + log, fatal=fatal)

    def _ends_unasked(self, seconds: float) -> bool:
        """As a program does that cannot be loaded."""
        self._process = Process(self.command)
        status = self._process.wait(seconds)
        self._stop()
        return status is not None

    def _listen(self, process: Process, case: Case, deadline: float) -> tuple[Answer | None, bytes]:
        """The answer, if it comes in time, and the last line that was something else."""
        stray = b""
        for line in process.lines(deadline):
            content = _parse(line)
            if content.get("id") == case.id:
                return content, stray
            if line.strip():
                self.noise, stray = self.noise + 1, line
            if content.keys() & {"id", "nodes", *RESULTS} or (line.startswith(b"{") and case.id.encode() in line):
                # Probably meant as the answer. If so, the adapter now waits for input, and closing that ends it.
                process.close_input()
                break
        else:
            return None, stray
        for line in process.lines(deadline):
            if (content := _parse(line)).get("id") == case.id:
                self._stop()
                return content, stray
        return None, stray

    def _diagnose(self, process: Process, case: Case, stray: bytes, timeout: float) -> tuple[Outcome, str]:
        instead = f"; in its place came {stray[:200].decode(errors='replace')!r}" if stray else ""
        if process.flooded:
            return "malformed", f"over {MAX_OUTPUT // 2**20} MB of output came without an answer"
        was_waiting = not process.ended
        process.close_input()
        late = was_waiting and any(_parse(line).get("id") == case.id for line in process.lines(monotonic() + GRACE))
        status = process.wait(GRACE if process.ended else 0)
        if late:
            return "timed out", "the answer came only when the input was closed; flush it, with its line break"
        if stray and status == 0:
            return "malformed", f"no line was a JSON object with the id {case.id!r}{instead}"
        if was_waiting:
            return "timed out", f"no answer came in {timeout:.3g} s{instead}"
        how = "closed its standard output" if status is None else f"ended with status {status}"
        return "crashed", f"the adapter {how} without an answer"

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()


def _parse(line: bytes) -> Answer:
    try:
        content = json.loads(line) if line.lstrip().startswith(b"{") else {}
    except (ValueError, RecursionError):
        return {}
    return content
