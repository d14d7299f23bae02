"""A run: send each case to the learner, explain the failures, and shrink them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import chain, zip_longest
from math import inf
from time import monotonic
from typing import TypeAlias

from attrs import evolve, field, frozen

from ptree import ID3, Finding, PtreeError
from ptree.conformance import breakdowns
from ptree.conformance.cases import Case, Task
from ptree.conformance.diagnosis import diagnosed
from ptree.conformance.generating import Plan
from ptree.conformance.generating.margins import is_clear
from ptree.conformance.needs import Need, needs
from ptree.conformance.probes import probed
from ptree.conformance.protocol import Answer, skipped
from ptree.conformance.reference import has_answer
from ptree.conformance.report import Failure, Report
from ptree.conformance.results import Result, judged, signature
from ptree.conformance.selection import Known, Selection
from ptree.conformance.settings import as_taken, conventions_in, read_only
from ptree.conformance.shrinking import shrink
from ptree.oracle.auditing.judge import judge_for
from ptree.oracle.diagnosing.observations import Settings
from ptree.progress import progress

Ask: TypeAlias = Callable[[Case, float], Answer | Finding]
"""From a case and a timeout to the learner's answer or, if none came, the reason."""

Progress: TypeAlias = Callable[[str], AbstractContextManager[Callable[[float], object]]]
"""Shows one stage of a run, as `ptree.progress.progress` does."""

MOST_BREAKDOWNS = 10
"""After this many, the run looks for what sets them off, and skips the other tables that have it."""
MOST_SHRUNK = 10
"""Failures of one kind."""
OVERTIME = 60
"""Seconds past the budget in which to finish shrinking the failure that is shown first."""


@frozen(kw_only=True)
class Run:
    ask: Ask
    selection: Selection
    settings: Settings = field(factory=dict, converter=read_only)
    """The learner's conventions, and `canonical`."""
    known: tuple[Known, ...] = ()
    confirmed: frozenset[Need] = frozenset()
    """What the learner is known to take. The report never suggests leaving these out."""
    timeout: float = 5
    """Seconds for one answer."""
    shrink_seconds: float = 8
    max_failures: int | None = None
    """By default there is no limit, but the run stops when unexplained breakdowns have taken two timeouts."""
    progress: Progress = progress

    def __attrs_post_init__(self) -> None:
        if not 0 < self.timeout <= 1e6 or not 0 <= self.shrink_seconds < inf:
            raise PtreeError("the timeout must be above 0 and at most 1e6 seconds, and the time to shrink 0 or more")
        if self.max_failures is not None and self.max_failures < 1:
            raise PtreeError(f"the most failures must be 1 or more, not {self.max_failures}")
        judge_for(self.selection.offer.algorithm or ID3, conventions_in(self.settings))  # refuses a bad tolerance

    def report(self) -> Report:
        with self.progress("running the cases") as tell:
            report = self._try_all(tell)
        if not report.results:
            raise PtreeError("no case is left to run: all are excluded, or need what the learner does not offer")
        report = evolve(report, expired=tuple(self._expired(report.results)))
        if not report.failures or self.selection.single or _cannot_load(report.results[-1]):
            return report
        with self.progress("looking for the cause of the failures"):
            report = diagnosed(report, self.selection.offer, self.confirmed)
        with self.progress("shrinking the failures"):
            if (found := report.found) and found.report.failures:  # these are the failures to show
                shrunk = evolve(self, settings=found.report.settings)._shrink_all(found.report)
                return evolve(report, found=found._replace(report=shrunk))
            return self._shrink_all(report)

    def _try(self, case: Case, timeout: float) -> Result:
        started = monotonic()
        answer = probed(self.ask, case, timeout)
        seconds, result = monotonic() - started, judged(case, answer, self.settings)
        entries = (entry for entry in self.known if case.id in entry.ids and not entry.is_overdue())
        return evolve(result, seconds=seconds, known=next(entries, None) if result.faults else None)

    def _try_plan(self, plan: Plan, triggers: Sequence[breakdowns.Trigger]) -> Result | None:
        if not (case := (plan.draft or plan.make)()):
            return None
        if trigger := next((each for each in triggers if breakdowns.has(case, each)), None):
            return judged(case, skipped(breakdowns.in_words(trigger)))
        result = self._try(case, self.timeout)
        if result.outcome not in ("passed", "skipped") and plan.draft and not is_clear(as_taken(case, self.settings)):
            return self._try_plan(plan._replace(draft=None), triggers)
        return result

    def _try_all(self, tell: Callable[[float], object]) -> Report:
        plans, results, unknown_tasks = self.selection.plans(), list[Result](), list[Task]()
        failures, stopped = 0, None
        triggers, unexplained = list[breakdowns.Trigger](), list[Result]()
        for done, plan in enumerate(plans):
            tell(done / len(plans))
            if reason := self._reason_to_stop(failures, unexplained):
                stopped = f"{len(plans) - done} cases were not run, because {reason}"
                break
            if plan.task in unknown_tasks or not (result := self._try_plan(plan, triggers)):
                continue
            results.append(result)
            if _cannot_load(result):
                stopped = "the adapter ends even when it is sent no case; try running it by itself"
                break
            if isinstance(result.answer, Mapping) and result.answer.get("skip_task") is not None:
                unknown_tasks.append(plan.task)
            failures += result.failed
            if breakdowns.broke_down(result) and self.max_failures is None:
                unexplained.append(result)
                is_due = len(unexplained) % MOST_BREAKDOWNS == 0 or self._take_too_long(unexplained)
                if is_due and (trigger := breakdowns.trigger_of(result.faults[0], results)):
                    triggers.append(trigger)
                    unexplained = [each for each in unexplained if not breakdowns.has(each.case, trigger)]
        return Report(settings=self.settings, unknown_tasks=tuple(unknown_tasks), stopped=stopped).of(results)

    def _reason_to_stop(self, failures: int, unexplained: Sequence[Result]) -> str | None:
        if failures == self.max_failures:
            return f"{failures} had failed"
        if self._take_too_long(unexplained):
            return f"crashes and hangs had taken {sum(each.seconds for each in unexplained):.0f} s"
        return None

    def _take_too_long(self, broken: Sequence[Result]) -> bool:
        return sum(each.seconds for each in broken) >= 2 * self.timeout

    def _expired(self, results: Sequence[Result]) -> Iterator[tuple[Known, str]]:
        for entry in self.known:
            if entry.is_overdue():
                yield entry, f"its date, {entry.until}, has passed"
            elif {each.outcome for each in results if each.case.id in entry.ids} - {"skipped"} == {"passed"}:
                yield entry, "it passes now"

    def _shrink_all(self, report: Report) -> Report:
        """Shrink one failure of each kind in turn, so that every kind gets some of the time."""
        if not self.shrink_seconds:
            return report
        answered = [each.seconds for each in report.results if each.outcome in ("passed", "wrong")]
        # A hang is recognised sooner on a smaller table, or shrinking one would take minutes.
        timeout = min(self.timeout, max(0.25, 3 * max(answered, default=inf)))

        @cache
        def attempt(case: Case) -> Result | None:
            return self._try(case, timeout) if self.selection.offer.admits(case) and has_answer(case) else None

        deadline = monotonic() + self.shrink_seconds
        failures = {_key(each): each for each in report.failures}
        turns = zip_longest(*(group.failures[:MOST_SHRUNK] for group in report.groups))
        for failure in filter(None, chain(*turns)):
            if monotonic() < deadline:
                failures[_key(failure)] = self._shrink(failure, attempt, deadline)
        for group in evolve(report, failures=tuple(failures.values())).groups[:1]:
            if (first := group.failures[0]).cut_short or first.shrunk is None:
                failures[_key(first)] = self._shrink(first, attempt, monotonic() + OVERTIME)
        return evolve(report, failures=tuple(failures.values()))

    def _shrink(self, failure: Failure, attempt: Callable[[Case], Result | None], deadline: float) -> Failure:
        found = [failure.smallest]

        def fails(case: Case) -> bool:
            result = attempt(case) if needs(case) <= found[-1].needs else None
            # Checking that rounding does not decide a case is slow, so only the few cases that fail are checked.
            if not (result and failure.fault_in(result) and is_clear(case)):
                return False
            found.append(result)
            return True

        shrink(evolve(found[0].case, id="shrunk"), fails, lambda: monotonic() < deadline)
        cut_short = monotonic() >= deadline
        if failure.fault.kind == "timed out" and len(found) > 1:  # the short timeout may have caught a mere delay
            again = self._try(found[-1].case, min(4 * found[-1].seconds, self.timeout))
            found.append(again if failure.fault_in(again) else found[0])
        return evolve(failure, shrunk=found[-1], cut_short=cut_short)


def _key(failure: Failure) -> tuple[object, str]:
    return signature(failure.fault), failure.original.case.id


def _cannot_load(result: Result) -> bool:
    return any(each.kind == "cannot_load" for each in result.findings)
