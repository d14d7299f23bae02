"""A run: put each case to the learner, then shrink those that it failed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from math import inf
from time import monotonic
from typing import TypeAlias

from attrs import evolve, frozen

from ptree.conformance.cases import Case
from ptree.conformance.generating import is_usable, is_valid
from ptree.conformance.judging import Standard, judge
from ptree.conformance.known import Known
from ptree.conformance.learners import Learner
from ptree.conformance.needs import needs
from ptree.conformance.results import Report, Result, Trial, symptom
from ptree.conformance.selection import Selection
from ptree.conformance.shrinking import shrink, size
from ptree.conformance.verdicts import Verdict
from ptree.errors import PtreeError

Progress: TypeAlias = Callable[[str, int, int], None]
"""Takes what is being done, how many of those are done, and how many there are."""

OVERTIME = 60
"""Seconds past the budget in which to finish shrinking the failure that is shown first."""


@frozen(kw_only=True)
class Budget:
    timeout: float = 5
    """Seconds for one answer."""
    shrink_seconds: float = 8
    max_failures: int | None = None
    """By default there is no limit, but the run stops when breakdowns have cost as long as two timeouts."""

    def __attrs_post_init__(self) -> None:
        if not 0 < self.timeout <= 1e6 or not 0 <= self.shrink_seconds < inf:
            raise PtreeError("the timeout must be above 0 and at most 1e6 seconds, and the time to shrink 0 or more")
        if self.max_failures is not None and self.max_failures < 1:
            raise PtreeError(f"the most failures must be 1 or more, not {self.max_failures}")


@frozen
class Run:
    learner: Learner
    selection: Selection
    standard: Standard = Standard()  # noqa: RUF009  # frozen
    budget: Budget = Budget()
    known: tuple[Known, ...] = ()
    progress: Progress = lambda doing, done, total: None

    def report(self) -> Report:
        today = date.today()
        results, stopped = self._try_all([entry for entry in self.known if not entry.is_overdue(today)])
        return Report(tuple(self._shrink_all(results)), tuple(self._expired(results, today)), stopped)

    def _try(self, case: Case, timeout: float) -> Trial:
        started = monotonic()
        answer = self.learner.ask(case, timeout)
        seconds, verdict = monotonic() - started, judge(case, answer, self.standard)
        kept = answer if verdict.outcome == "wrong" and not isinstance(answer, Verdict) else None
        return Trial(case, verdict, kept and {"tree": kept.get("tree")}, seconds)

    def _try_all(self, known: Sequence[Known]) -> tuple[list[Result], str | None]:
        results: list[Result] = []
        makers, failures, lost = self.selection.makers(), 0, 0.0
        for done, make in enumerate(makers):
            self.progress("cases", done, len(makers))
            if failures == self.budget.max_failures:
                return results, f"{len(makers) - done} cases were not run, as the most failures allowed was reached"
            if self.budget.max_failures is None and lost >= 2 * self.budget.timeout:
                return results, f"{len(makers) - done} cases were not run, as breakdowns had cost {lost:.0f} s"
            if case := make():
                trial = self._try(case, self.budget.timeout)
                excuse = next((entry for entry in known if trial.verdict.failed and entry.covers(case.id)), None)
                results.append(result := Result(trial, excuse))
                if trial.verdict.fatal:
                    return results, "the adapter ends even when it is sent no case; try running it by itself"
                failures += result.failed
                lost += trial.seconds * (result.failed and trial.verdict.outcome != "wrong")
        if not results:
            raise PtreeError("no case is left to run: none of those chosen can be made from what the learner offers")
        return results, None

    def _expired(self, results: Sequence[Result], today: date) -> Iterator[tuple[Known, str]]:
        for entry in self.known:
            verdicts = [each.trial.verdict for each in results if entry.covers(each.trial.case.id)]
            if entry.is_overdue(today):
                yield entry, f"its date, {entry.until}, has passed"
            elif any(each.outcome == "passed" for each in verdicts) and not any(each.failed for each in verdicts):
                yield entry, "it passes now"

    def _shrink_all(self, results: list[Result]) -> list[Result]:
        """Smallest first, and each symptom in turn, so that all of them get some of the time."""
        if self.selection.single or not self.budget.shrink_seconds or any(each.trial.verdict.fatal for each in results):
            return results
        deadline, turns = monotonic() + self.budget.shrink_seconds, Counter[object]()
        queue: list[tuple[int, int, int]] = []
        for i in sorted(
            (i for i, each in enumerate(results) if each.failed), key=lambda i: size(results[i].trial.case)
        ):
            turns[key := symptom(results[i].trial)] += 1
            queue.append((turns[key], len(queue), i))
        answered = [each.trial.seconds for each in results if each.trial.verdict.outcome in ("passed", "wrong")]
        # A hang is recognised sooner on a smaller table, or shrinking one would take minutes.
        timeout = min(self.budget.timeout, max(0.25, 3 * max(answered, default=inf)))
        seen: dict[Case, Trial | None] = {}
        for done, (*_, i) in enumerate(sorted(queue)):
            self.progress("failures shrunk", done, len(queue))
            if monotonic() < deadline:
                results[i] = self._shrink(results[i], timeout, deadline, seen)
        for first, *_ in Report(tuple(results)).failures[:1]:
            if first.cut_short or first.shrunk is None:  # it can only get smaller, so it stays first
                results[results.index(first)] = self._shrink(first, timeout, monotonic() + OVERTIME, seen)
        return results

    def _shrink(self, result: Result, timeout: float, deadline: float, seen: dict[Case, Trial | None]) -> Result:
        trial = result.smallest
        start, offer = evolve(trial.case, id="shrunk"), self.selection.offer
        allowed, outcome = needs(start), trial.verdict.outcome

        def fails(case: Case) -> bool:
            if not needs(case) <= allowed:
                return False
            if case not in seen:
                tried = self._try(case, timeout) if offer.admits(case) and is_valid(case) else None
                # Few of them fail, so only those are checked for being clear of the tolerance's edge.
                seen[case] = tried if tried and tried.verdict.failed and is_usable(case) else None
            return (found := seen[case]) is not None and found.verdict.outcome == outcome

        smallest = shrink(start, fails, lambda: monotonic() < deadline)
        found, cut_short = None if smallest is start else seen[smallest], monotonic() >= deadline
        if found and outcome == "timed out":  # the short timeout may have caught a mere delay
            found = self._try(smallest, min(4 * timeout, self.budget.timeout))
        return evolve(
            result, shrunk=found if found and found.verdict.outcome == outcome else trial, cut_short=cut_short
        )
