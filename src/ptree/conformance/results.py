"""What a run found."""

from collections import Counter

from attrs import field, frozen

from ptree.conformance.cases import Case
from ptree.conformance.known import Known
from ptree.conformance.learners import Answer
from ptree.conformance.shrinking import size
from ptree.conformance.verdicts import OUTCOMES, Outcome, Verdict


@frozen
class Trial:
    """A case, put to the learner once."""

    case: Case
    verdict: Verdict
    answer: Answer | None = field(repr=False)
    """Kept only if it is wrong."""
    seconds: float


@frozen
class Result:
    trial: Trial
    known: Known | None = None
    """The entry that excuses its failure."""
    shrunk: Trial | None = None
    cut_short: bool = False
    """The time to shrink it ran out."""

    @property
    def failed(self) -> bool:
        return self.trial.verdict.failed and self.known is None

    @property
    def smallest(self) -> Trial:
        return self.shrunk or self.trial


@frozen
class Report:
    results: tuple[Result, ...] = field(repr=False)
    expired: tuple[tuple[Known, str], ...] = ()
    """The known failures that no longer hold, each with why."""
    stopped: str | None = None
    """Why the run ended before its last case."""

    @property
    def counts(self) -> dict[Outcome, int]:
        """Known failures are not counted here."""
        counted = Counter(each.trial.verdict.outcome for each in self.results if not each.known)
        return {outcome: counted[outcome] for outcome in OUTCOMES}

    @property
    def ok(self) -> bool:
        return self.counts["passed"] > 0 and not self.expired and not any(each.failed for each in self.results)

    @property
    def failures(self) -> list[list[Result]]:
        """The failures, grouped by what their smallest cases show, with the smallest first."""
        groups: dict[object, list[Result]] = {}
        failed = [each for each in self.results if each.failed]
        for each in sorted(failed, key=lambda each: (each.shrunk is None, size(each.smallest.case))):
            groups.setdefault(symptom(each.smallest), []).append(each)
        return list(groups.values())


def symptom(trial: Trial) -> tuple[str, Outcome, str | None]:
    return trial.case.task, trial.verdict.outcome, trial.verdict.rule
