"""What a run found: the result of each case, the failures by kind, and a grade for each topic."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from attrs import evolve, field, frozen
from toolz import groupby

from ptree import Cause, Conventions, Finding
from ptree.conformance.cases import Task
from ptree.conformance.needs import NEEDS, ORDINARY_NEEDS, REFUSALS, Need
from ptree.conformance.results import OUTCOMES, TOPICS, Outcome, Result, Topic, rank, signature, topic_of
from ptree.conformance.selection import Known
from ptree.conformance.settings import read_only
from ptree.oracle.diagnosing.observations import Settings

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
"""A topic is not called passed if other faults, which might hide its own, are in more than this share of its cases."""


@frozen
class Failure:
    """One kind of fault in one case. A case may have several."""

    fault: Finding
    original: Result
    shrunk: Result | None = None
    cut_short: bool = False
    """The time to shrink it ran out."""

    @property
    def smallest(self) -> Result:
        return self.shrunk or self.original

    @property
    def smallest_fault(self) -> Finding:
        return self.fault_in(self.smallest) or self.fault

    def fault_in(self, result: Result) -> Finding | None:
        """The fault of the same kind in another result, if it has one."""
        return next((each for each in result.faults if signature(each) == signature(self.fault)), None)


@frozen
class Group:
    """The failures of one kind, the plainest first."""

    failures: tuple[Failure, ...]
    only_with: tuple[Need, ...]
    """Unless this is empty, each failing table has one of these needs."""

    @property
    def fault(self) -> Finding:
        return self.failures[0].fault

    @property
    def topic(self) -> Topic:
        return topic_of(self.fault)

    @property
    def rarity(self) -> int:
        """0 if plain tables show the fault, 1 if it needs a feature such as weights, 2 if it needs refusable input."""
        return min((0 if need in ORDINARY_NEEDS else 1 + (need in REFUSALS) for need in self.only_with), default=0)

    @property
    def rank(self) -> tuple[bool, int, int, int]:
        return self.fault.kind == "not_canonical", self.rarity, rank(self.fault), -len(self.failures)

    def blame(self, result: Result) -> set[Topic]:
        """The topics that this fault fails. For example, a fault that shows only with weights fails "weights"."""
        topics = {TOPIC_OF_NEED[need] for need in self.only_with if need in result.needs and need in TOPIC_OF_NEED}
        if self.topic in ("prediction", "pruning") or "continuous" not in result.needs:
            topics.discard("thresholds")
        return topics or {self.topic}


class Found(NamedTuple):
    """The undeclared conventions of a learner, the needs that it does not offer, and the report under those."""

    conventions: Conventions
    without: tuple[Need, ...]
    report: "Report"


class Blame(NamedTuple):
    """Known mistakes that each explain the same failures, and the number of those failures."""

    causes: tuple[Cause, ...]
    explained: int


class Grade(NamedTuple):
    """How many cases got a topic right, how many got it wrong, and in how many another fault hides it."""

    result: Literal["passed", "failed", "unchecked"]
    passed: int
    failed: int
    hidden: int


@frozen(repr=False)
class Report:
    """The outcome of a run of cases. It is `ok` if the learner passes, and `str` gives the verdict in one line."""

    results: tuple[Result, ...] = ()
    failures: tuple[Failure, ...] = ()
    settings: Settings = field(factory=dict, converter=read_only, hash=False)
    """The conventions under which the answers were judged, and `canonical`."""
    expired: tuple[tuple[Known, str], ...] = ()
    """The known failures that no longer hold, each with the reason."""
    unknown_tasks: tuple[Task, ...] = ()
    stopped: str | None = None
    """Why the run ended before its last case."""
    found: Found | None = None
    blames: tuple[Blame, ...] = ()

    def of(self, results: Iterable[Result]) -> "Report":
        """The same report, of other results."""
        results = tuple(results)
        failures = tuple(Failure(fault, each) for each in results if each.failed for fault in each.faults)
        return evolve(self, results=results, failures=failures)

    @property
    def counts(self) -> dict[Outcome, int]:
        """The number of cases with each outcome. Known failures are not counted here."""
        counted = Counter(each.outcome for each in self.results if not each.known)
        return {outcome: counted[outcome] for outcome in OUTCOMES}

    @property
    def outcome(self) -> Literal["pass", "fail", "undecided"]:
        """A run is undecided if no case failed, but a check gave up. A run that skipped every case fails."""
        if self.failures or self.expired:
            return "fail"
        return "undecided" if self.counts["undecided"] else "pass" if self.counts["passed"] else "fail"

    @property
    def ok(self) -> bool:
        return self.outcome == "pass"

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        """The failures by kind, worst first."""
        alike = groupby(lambda each: signature(each.fault), sorted(self.failures, key=_plainness)).values()
        groups = (Group(tuple(failures), tuple(self._only_with(failures))) for failures in alike)
        return tuple(sorted(groups, key=lambda group: group.rank))

    @property
    def topics(self) -> dict[Topic, Grade]:
        # A fault that shows on plain tables takes other forms on other tables, so it is blamed for those forms too.
        plain = {group.topic: group for group in reversed(self.groups) if not group.rarity}
        group_of = {signature(each.fault): plain.get(each.topic, each) if each.rarity else each for each in self.groups}
        tally = Counter[tuple[Topic, str]]()
        for result in (each for each in self.results if each.is_checked and not each.known):
            blamed = {topic for fault in result.faults for topic in group_of[signature(fault)].blame(result)}
            # Faults with missing values, weights or thresholds show only as wrong splits or labels, so any other fault
            # in the same case can hide them. The audit checks the other topics directly.
            indirect = {TOPIC_OF_NEED[need] for need in result.needs & {"gaps", "weights"}}
            hidden = {*(indirect if blamed else ()), *(["thresholds"] if "scores" in blamed else ())}
            checked: set[Topic] = {"answering", *result.topics, *indirect, *blamed}
            for topic in checked:
                tally[topic, "failed" if topic in blamed else "hidden" if topic in hidden else "passed"] += 1
        return {topic: _grade(*(tally[topic, name] for name in Grade._fields[1:])) for topic in TOPICS}

    def __str__(self) -> str:
        known = sum(each.known is not None for each in self.results)
        counts = [*self.counts.items(), ("known to fail", known), ("expired", len(self.expired))]
        listed = ", ".join(f"{count} {name}" for name, count in counts if count or name == "passed")
        return f"{self.outcome.upper()}: {listed}"

    def __repr__(self) -> str:
        return f"<Report: {self}>"

    def _only_with(self, failures: Sequence[Failure]) -> list[Need]:
        """A few needs, such that each failing table has one of them. Shrunk tables count, since they need less."""
        tables, found = [each.smallest.needs for each in failures], []
        answered = [each.needs for each in self.results if each.is_checked]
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
