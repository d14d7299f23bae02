"""`ptree conform` as one call inside a test."""

import json
import signal
import threading
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import TypeVar, cast

from ptree import Conventions, Finding, PtreeError, peers
from ptree.conformance.cases import Algorithm, Case, Task
from ptree.conformance.needs import REFUSALS, Need, Refusal
from ptree.conformance.offer import Offer, OnRequest
from ptree.conformance.protocol import RESULTS, Answer, CaseDocument, breakdown, from_document, to_line, to_word
from ptree.conformance.report import Failure, Found, Report
from ptree.conformance.reporting.text import Spelling, to_text
from ptree.conformance.running import Run
from ptree.conformance.selection import GENERATED, Selection
from ptree.conformance.settings import unstated
from ptree.formats.json_tree import parse
from ptree.oracle.contracts.conventions import checked
from ptree.oracle.diagnosing.observations import Settings
from ptree.spec.options import PRESETS
from ptree.spec.ties import TOLERANCE
from ptree.testing.models import Fitter
from ptree.tree.schema import unknown

Name = TypeVar("Name", bound=str)


def check_learner(
    learner: Callable[[CaseDocument], object],
    algorithm: Algorithm | str | None = None,
    *,
    conventions: Conventions | None = None,
    gaps: bool = True,
    weights: bool = True,
    discrete: bool = True,
    continuous: bool = True,
    limits: bool = True,
    many_classes: bool = True,
    extremes: bool = True,
    refuses: Iterable[Refusal] = (),
    also: Iterable[OnRequest] = (),
    tasks: Iterable[Task] = ("build",),
    canonical: bool = False,
    tolerance: float = TOLERANCE,
    known_failures: Mapping[str, str] | None = None,
    seed: int = 0,
    generated: int = GENERATED,
    deep: bool = False,
    only: Iterable[str] = (),
    exclude: Iterable[str] = (),
    case: str | None = None,
    timeout: float = 5,
    max_failures: int | None = None,
    shrink_seconds: float = 8,
) -> Report:
    """Raise `AssertionError`, with the smallest failing tables, unless the learner is right on every case.

    `learner` takes a case of docs/protocol.md as a dictionary. It returns the tree (in the tree format, as nested
    dictionaries, or as a ptree tree) or a whole answer, and raises `NotImplementedError` to skip. The other arguments
    are the flags of `ptree conform`: set to false what the learner does not offer, and list in `conventions` what it
    always does. `known_failures` maps ids to reasons.

    >>> def majority(case):
    ...     return max(case["classes"], key=case["labels"].count)
    >>> check_learner(majority, "id3", only=["build/one-class/*"]).counts["passed"]
    1
    >>> check_learner(majority, "id3", only=["build/last-cut/*"])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError:  cases  failure, worst first
         1  a leaf should be a split (rule 7)
    ...
    """
    __tracebackhide__ = True
    if not callable(learner):
        raise PtreeError(f"the learner must be a function from a case to a tree, not a {type(learner).__name__}")
    offered: dict[Need, bool] = {"discrete": discrete, "continuous": continuous, "gaps": gaps, "weights": weights}
    offered |= {"many_classes": many_classes, "limits": limits, "extremes": extremes}
    without = frozenset([*(need for need, has in offered.items() if not has), *_listed(refuses)])
    algorithm, conventions = _named(algorithm) if isinstance(algorithm, str) else algorithm, checked(conventions)
    selection = Selection(
        offer=Offer(algorithm, _listed(tasks), without, frozenset(_listed(also))).under(conventions),
        seed=seed,
        count=generated,
        deep=deep,
        only=_listed(only),
        exclude=_listed(exclude),
        single=None if case is None else from_document(parse(case)),
    )
    known = (f"{name} {reason}" for name, reason in (known_failures or {}).items())
    settings: dict[str, object] = {"canonical": canonical} | (
        {} if tolerance == TOLERANCE else {"tolerance": tolerance}
    )
    name, confirmed = "check_learner", frozenset[Need]()
    if isinstance(learner, Fitter):
        name, confirmed, settings = learner.checker, learner.confirmed, settings | dict(learner.assumed)
    report = Run(
        ask=partial(ask, learner),
        selection=selection,
        settings={**settings, **conventions},
        known=selection.read_known(known, "known_failures"),
        confirmed=confirmed,
        timeout=timeout,
        shrink_seconds=shrink_seconds,
        max_failures=max_failures,
    ).report()
    if not report.ok:
        command = partial(_with_found, name, conventions, _listed(refuses))
        raise AssertionError(to_text(report, Spelling(partial(_replay, name), partial(_switch, confirmed), command)))
    return report


def ask(learner: Callable[[CaseDocument], object], case: Case, timeout: float) -> Answer | Finding:
    """A function's answer to a case or, if none came, why."""
    try:
        with _time_limit(timeout):
            result = learner(json.loads(to_line(case)))
    except _Overdue:
        return breakdown("timed out", f"no answer came in {timeout:.3g} s")
    except NotImplementedError as error:
        return {"skip": str(error)}
    except (Exception, SystemExit) as error:
        frames = traceback.format_tb(error.__traceback__)[1:][-2:]
        return {"error": "".join([*traceback.format_exception_only(error), *frames]).rstrip()}
    return result if isinstance(result, dict) and result.keys() & RESULTS else {"tree": result}


class _Overdue(BaseException):
    """Not an `Exception`, so that a learner's own `except Exception` lets it through."""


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


def _named(name: str) -> Algorithm:
    if name not in (names := (*PRESETS, *peers.MODULES)):
        raise unknown("algorithm", name, names)
    return PRESETS.get(name) or peers.dialect(name)


def _listed(names: Iterable[Name]) -> tuple[Name, ...]:
    """A lone name is not read letter by letter."""
    return (cast(Name, names),) if isinstance(names, str) else tuple(names)


def _replay(name: str, failure: Failure, settings: Settings) -> str:
    if not (case := to_word(failure.smallest.case)):
        return _call(name, {"only": [failure.original.case.id]})
    return _call(name, {"conventions": unstated(failure.smallest.case, settings), "case": case})


def _with_found(name: str, declared: Conventions, refused: Iterable[Need], found: Found) -> str:
    refuses: list[Need] = [need for need in found.without if need in REFUSALS]
    refuses = [*refused, *refuses] if refuses else []
    switches: dict[str, object] = {need: False for need in found.without if need not in REFUSALS}
    arguments = {"conventions": declared | found.conventions, **switches, "refuses": refuses}
    return _call(name, arguments)


def _call(name: str, arguments: Mapping[str, object]) -> str:
    given = {key: value for key, value in arguments.items() if value or value is False}
    return f"{name}(..., {_arguments(given)})"


def _switch(confirmed: Collection[Need], need: Need) -> str | None:
    return None if need in confirmed else _arguments({"refuses": [need]} if need in REFUSALS else {need: False})


def _arguments(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
