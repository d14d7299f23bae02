"""A run: put each case to the learner, then shrink those that it failed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, zip_longest
from math import inf
from time import monotonic
from typing import TypeAlias

from attrs import evolve, field, frozen

from ptree import PtreeError
from ptree.conformance.cases import Case, Task
from ptree.conformance.generating import Plan
from ptree.conformance.generating.margins import is_clear
from ptree.conformance.judging import judge
from ptree.conformance.needs import needs
from ptree.conformance.probes import probed
from ptree.conformance.protocol import Answer
from ptree.conformance.reference import has_answer
from ptree.conformance.report import Failure, Report, Result
from ptree.conformance.reporting.progress import Progress
from ptree.conformance.search import explained
from ptree.conformance.selection import Known, Selection
from ptree.conformance.shrinking import shrink
from ptree.conformance.standard import Standard
from ptree.conformance.verdicts import Verdict

Ask: TypeAlias = Callable[[Case, float], Answer | Verdict]
"""From a case and a timeout to the learner's answer or, if none came, why."""

MOST_SHRUNK = 10
"""Failures of one kind."""
OVERTIME = 60
"""Seconds past the budget in which to finish shrinking the failure that is shown first."""


@frozen(kw_only=True)
class Run:
    ask: Ask
    selection: Selection
    standard: Standard = field(factory=Standard)
    known: Mapping[Known, set[str]] = field(factory=dict)
    timeout: float = 5
    """Seconds for one answer."""
    shrink_seconds: float = 8
    max_failures: int | None = None
    """By default there is no limit, but the run stops when breakdowns have cost as long as two timeouts."""
    progress: Progress = lambda doing, done, total: None

    def __attrs_post_init__(self) -> None:
        if not 0 < self.timeout <= 1e6 or not 0 <= self.shrink_seconds < inf:
            raise PtreeError("the timeout must be above 0 and at most 1e6 seconds, and the time to shrink 0 or more")
        if self.max_failures is not None and self.max_failures < 1:
            raise PtreeError(f"the most failures must be 1 or more, not {self.max_failures}")

    def report(self) -> Report:
        results, unknown_tasks, stopped = self._try_all()
        if not results:
            raise PtreeError("no case is left to run: all are excluded, or need what the learner does not offer")
        report = Report((), (), self.standard, tuple(self._expired(results)), unknown_tasks, stopped).of(results)
        if not report.failures or self.selection.single or results[-1].verdict.fatal:
            return report
        found = explained(report, self.selection.offer)
        if found and found.report.failures:  # these are the ones to show
            shrunk = evolve(self, standard=found.report.standard)._shrink_all(found.report)
            return evolve(report, found=found._replace(report=shrunk))
        return evolve(self._shrink_all(report), found=found)

    def _try(self, case: Case, timeout: float) -> Result:
        started = monotonic()
        answer = probed(self.ask, case, timeout)
        seconds, verdict = monotonic() - started, judge(case, answer, self.standard)
        entries = (entry for entry, ids in self.known.items() if case.id in ids and not entry.is_overdue())
        return Result(case, answer, verdict, seconds, next(entries, None) if verdict.failed else None, self.standard)

    def _try_plan(self, plan: Plan) -> Result | None:
        case = (plan.draft or plan.make)()
        result = self._try(case, self.timeout) if case else None
        if result and result.failed and plan.draft and not is_clear(result.case):
            return self._try_plan(plan._replace(draft=None))
        return result

    def _try_all(self) -> tuple[list[Result], list[Task], str | None]:
        """The results, the tasks that the learner does not know, and why the run stopped early if it did."""
        plans, results, unknown = self.selection.plans(), list[Result](), list[Task]()
        failures, lost = 0, 0.0
        for done, plan in enumerate(plans):
            self.progress("cases", done, len(plans))
            if failures == self.max_failures:
                return results, unknown, f"{len(plans) - done} cases were not run, as the most failures was reached"
            if self.max_failures is None and lost >= 2 * self.timeout:
                return results, unknown, f"{len(plans) - done} cases were not run, as breakdowns had cost {lost:.0f} s"
            if plan.task not in unknown and (result := self._try_plan(plan)):
                results.append(result)
                if result.verdict.fatal:
                    return results, unknown, "the adapter ends even when it is sent no case; try running it by itself"
                if isinstance(result.answer, Mapping) and result.answer.get("skip_task") is not None:
                    unknown.append(plan.task)
                failures += result.failed
                lost += result.seconds * (result.failed and result.verdict.outcome != "wrong")
        return results, unknown, None

    def _expired(self, results: Sequence[Result]) -> Iterator[tuple[Known, str]]:
        for entry, ids in self.known.items():
            if entry.is_overdue():
                yield entry, f"its date, {entry.until}, has passed"
            elif {each.verdict.outcome for each in results if each.case.id in ids} - {"skipped"} == {"passed"}:
                yield entry, "it passes now"

    def _shrink_all(self, report: Report) -> Report:
        """Each kind in turn, so that all of them get some of the time."""
        if not self.shrink_seconds:
            return report
        answered = [each.seconds for each in report.results if each.verdict.outcome in ("passed", "wrong")]
        # A hang is recognised sooner on a smaller table, or shrinking one would take minutes.
        timeout = min(self.timeout, max(0.25, 3 * max(answered, default=inf)))

        @cache
        def attempt(case: Case) -> Result | None:
            return self._try(case, timeout) if self.selection.offer.admits(case) and has_answer(case) else None

        deadline = monotonic() + self.shrink_seconds
        failures = {(each.kind, each.original.case.id): each for each in report.failures}
        turns = zip_longest(*(group.failures[:MOST_SHRUNK] for group in report.groups))
        queue = list(filter(None, chain(*turns)))
        for done, failure in enumerate(queue):
            self.progress("failures shrunk", done, len(queue))
            if monotonic() < deadline:
                failures[failure.kind, failure.original.case.id] = self._shrink(failure, attempt, deadline)
        for group in evolve(report, failures=list(failures.values())).groups[:1]:
            if (first := group.failures[0]).cut_short or first.shrunk is None:
                failures[first.kind, first.original.case.id] = self._shrink(first, attempt, monotonic() + OVERTIME)
        return evolve(report, failures=list(failures.values()))

    def _shrink(self, failure: Failure, attempt: Callable[[Case], Result | None], deadline: float) -> Failure:
        found = [failure.smallest]

        def fails(case: Case) -> bool:
            result = attempt(case) if needs(case) <= found[-1].needs else None
            # Few of them fail, so only those are checked for being clear of the tolerance's edge.
            if not (result and failure.kind in result.verdict.faults and is_clear(case)):
                return False
            found.append(result)
            return True

        shrink(evolve(found[0].case, id="shrunk"), fails, lambda: monotonic() < deadline)
        cut_short = monotonic() >= deadline
        if failure.kind.name == "timed out" and len(found) > 1:  # the short timeout may have caught a mere delay
            again = self._try(found[-1].case, min(4 * found[-1].seconds, self.timeout))
            found.append(again if failure.kind in again.verdict.faults else found[0])
        return evolve(failure, shrunk=found[-1], cut_short=cut_short)
