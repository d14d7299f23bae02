"""A learner that is a Python function."""

import json
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from attrs import frozen

from ptree.conformance.cases import Case
from ptree.conformance.learners import RESULTS, Answer
from ptree.conformance.verdicts import Verdict
from ptree.conformance.wire import CaseDocument, to_line


class _Overdue(BaseException):
    """Not an `Exception`, so that a learner's own `except Exception` lets it through."""


@frozen
class Function:
    """It takes a case as plain data, and returns the answer, or just the tree. `NotImplementedError` is a skip."""

    function: Callable[[CaseDocument], object]

    def ask(self, case: Case, timeout: float) -> Answer | Verdict:
        try:
            with _time_limit(timeout):
                result = self.function(json.loads(to_line(case)))
        except _Overdue:
            return Verdict("timed out", f"no answer came in {timeout:.3g} s")
        except NotImplementedError as error:
            return {"skip": str(error)}
        except (Exception, SystemExit) as error:
            frames = traceback.format_tb(error.__traceback__)[1:][-2:]
            return {"error": "".join([*traceback.format_exception_only(error), *frames]).rstrip()}
        return result if isinstance(result, dict) and result.keys() & RESULTS else {"tree": result}


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Only the main thread of a POSIX system can be interrupted; elsewhere there is no limit."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise _Overdue

    started, handler = monotonic(), signal.signal(signal.SIGALRM, interrupt)
    outer, interval = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if outer:  # such as that of a test runner
            signal.setitimer(signal.ITIMER_REAL, max(1e-3, outer - (monotonic() - started)), interval)
