"""What a run found: each case's verdict, the failures by kind, and a grade for each topic."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from attrs import evolve, field, frozen
from toolz import groupby

from ptree import Conventions
from ptree.conformance.cases import Case, Task
from ptree.conformance.needs import NEEDS, ORDINARY_NEEDS, REFUSALS, Need, needs
from ptree.conformance.protocol import Answer
from ptree.conformance.selection import Known
from ptree.conformance.standard import Standard
from ptree.conformance.verdicts import OUTCOMES, TOPICS, Kind, Outcome, Topic, Verdict

TOPIC_OF_NEED: dict[Need, Topic] = {
    "gaps": "missing values",
    "empty-columns": "missing values",
    "weights": "weights",
    "zero-weights": "weights",
    "extremes": "thresholds",
    "huge-numbers": "thresholds",
    "continuous": "thresholds",
}

MOST_HIDDEN = 0.1
"""A topic is not called passed if other faults spoil more than this share of its cases: they might hide its own."""


@frozen
class Result:
    """A case, put to the learner once."""

    case: Case
    answer: Answer | Verdict = field(repr=False)
    verdict: Verdict
    seconds: float
    known: Known | None = None
    """The entry that allows its failure."""
    standard: Standard = field(factory=Standard)

    @property
    def failed(self) -> bool:
        return self.verdict.failed and self.known is None

    @cached_property
    def needs(self) -> frozenset[Need]:
        return needs(self.case)


@frozen
class Failure:
    """One kind of fault in one case. A case may have several."""

    kind: Kind
    original: Result
    shrunk: Result | None = None
    cut_short: bool = False
    """The time to shrink it ran out."""

    @property
    def smallest(self) -> Result:
        return self.shrunk or self.original


@frozen
class Group:
    """The failures of one kind, the plainest first."""

    kind: Kind
    failures: Sequence[Failure]
    only_with: Sequence[Need]
    """If there are any, each failing table has one of these."""

    @property
    def rarity(self) -> int:
        """0 if plain tables show it, 1 if it takes weights, say, and 2 if it takes tables that may be refused."""
        return min((0 if need in ORDINARY_NEEDS else 1 + (need in REFUSALS) for need in self.only_with), default=0)

    @property
    def rank(self) -> tuple[bool, int, int, int]:
        return self.kind.name == "not_canonical", self.rarity, self.kind.rank, -len(self.failures)

    def blame(self, result: Result) -> set[Topic]:
        """A fault that only tables with weights bring out is a fault with weights, whatever its kind; and so on."""
        topics = {TOPIC_OF_NEED[need] for need in self.only_with if need in result.needs and need in TOPIC_OF_NEED}
        if self.kind.topic in ("prediction", "pruning") or "continuous" not in result.needs:
            topics.discard("thresholds")
        return topics or {self.kind.topic}


class Found(NamedTuple):
    """What a learner seems always to do, and not to offer, beyond what was declared; and the report under that."""

    conventions: Conventions
    without: tuple[Need, ...]
    report: "Report"


class Grade(NamedTuple):
    """How many cases got a topic right, how many got it wrong, and in how many another fault hides it."""

    result: Literal["passed", "failed", "unchecked"]
    passed: int
    failed: int
    hidden: int


@frozen
class Report:
    """The outcome of a run of cases. It is `ok` if the learner passes."""

    results: Sequence[Result] = field(repr=False)
    failures: Sequence[Failure] = field(repr=False)
    standard: Standard
    expired: Sequence[tuple[Known, str]] = ()
    """The known failures that no longer hold, each with why."""
    unknown_tasks: Sequence[Task] = ()
    stopped: str | None = None
    """Why the run ended before its last case."""
    found: Found | None = field(default=None, repr=False)

    def of(self, results: Sequence[Result]) -> "Report":
        """The same report, of these results."""
        failures = [Failure(kind, each) for each in results if each.failed for kind in each.verdict.faults]
        return evolve(self, results=results, failures=failures)

    @property
    def counts(self) -> dict[Outcome, int]:
        """Known failures are not counted here."""
        counted = Counter(each.verdict.outcome for each in self.results if not each.known)
        return {outcome: counted[outcome] for outcome in OUTCOMES}

    @property
    def ok(self) -> bool:
        return self.counts["passed"] > 0 and not self.expired and not self.failures

    @cached_property
    def groups(self) -> list[Group]:
        """The failures by kind, worst first."""
        by_kind = groupby(lambda each: each.kind, sorted(self.failures, key=_plainness))
        groups = (Group(kind, failures, self._only_with(failures)) for kind, failures in by_kind.items())
        return sorted(groups, key=lambda group: group.rank)

    @cached_property
    def topics(self) -> dict[Topic, Grade]:
        # A fault that plain tables show takes other forms on other tables, and is to blame for those too.
        plain = {group.kind.topic: group for group in reversed(self.groups) if not group.rarity}
        group_of = {each.kind: plain.get(each.kind.topic, each) if each.rarity else each for each in self.groups}
        tally = Counter[tuple[Topic, str]]()
        for result in (each for each in self.results if each.verdict.outcome != "skipped" and not each.known):
            blamed = {topic for kind in result.verdict.faults for topic in group_of[kind].blame(result)}
            # These three show only through other faults. The audit checks the rest each on its own.
            indirect = {TOPIC_OF_NEED[need] for need in result.needs & {"gaps", "weights"}}
            hidden = {*(indirect if blamed else ()), *(["thresholds"] if "scores" in blamed else ())}
            checked: set[Topic] = {"answering", *result.verdict.checked, *indirect, *blamed}
            for topic in checked:
                tally[topic, "failed" if topic in blamed else "hidden" if topic in hidden else "passed"] += 1
        return {topic: _grade(*(tally[topic, name] for name in Grade._fields[1:])) for topic in TOPICS}

    def _only_with(self, failures: Sequence[Failure]) -> list[Need]:
        """A few needs, of which each failing table has one. A shrunk table that fails without one clears it."""
        tables, found = [each.smallest.needs for each in failures], []
        answered = [each.needs for each in self.results if each.verdict.outcome != "skipped"]
        telling = [need for need in NEEDS if not all(need in table for table in answered)]
        special = [need for need in telling if need not in ORDINARY_NEEDS]
        if not all(table.intersection(special) for table in tables):
            return [need for need in telling if len(tables) > 2 and all(need in table for table in tables)][:1]
        while tables:
            found.append(max(special, key=lambda need: sum(need in table for table in tables)))
            tables = [table for table in tables if found[-1] not in table]
        return found


def _plainness(failure: Failure) -> tuple[object, ...]:
    return failure.shrunk is None, len(failure.smallest.needs.difference(ORDINARY_NEEDS)), failure.smallest.case.size


def _grade(passed: int, failed: int, hidden: int) -> Grade:
    is_shown = passed and hidden <= MOST_HIDDEN * (passed + hidden)
    return Grade("failed" if failed else "passed" if is_shown else "unchecked", passed, failed, hidden)
