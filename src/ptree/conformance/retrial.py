"""A run's answers, judged again as if other conventions had been declared. The learner is asked nothing."""

from collections.abc import Mapping
from functools import cached_property
from typing import cast

from attrs import evolve, field, frozen

from ptree import ID3, Conventions, Options, PtreeError, Tree, Value
from ptree.conformance.cases import LIMITS, Case
from ptree.conformance.guesses import Changes
from ptree.conformance.judging import judge, read_tree
from ptree.conformance.needs import Need
from ptree.conformance.offer import Offer
from ptree.conformance.reference import has_answer
from ptree.conformance.report import Report, Result
from ptree.conformance.standard import Standard
from ptree.oracle.auditing.accepted import ONE_BRANCH
from ptree.oracle.auditing.findings import outcome_of
from ptree.oracle.loading.trees import together

IGNORABLE: tuple[Need, ...] = ("limits", "weights")


@frozen(slots=False)
class Retrial:
    report: Report
    offer: Offer
    _judged: dict[object, Result | None] = field(factory=dict, init=False)

    @cached_property
    def built(self) -> list[Result]:
        """The trees that could be judged, the smallest tables first."""
        judged = (each for each in self.report.results if each.verdict.checked and not each.known)
        built = (each for each in judged if each.case.task == "build" and isinstance(each.case.options, Options))
        return sorted(built, key=lambda each: each.case.size)

    @cached_property
    def trees(self) -> dict[str, Tree[Value]]:
        return {
            each.case.id: read_tree(each.case, each.answer, each.standard)
            for each in self.built
            if isinstance(each.answer, Mapping) and each.answer.get("tree") is not None
        }

    def standard(self, changes: Changes) -> Standard:
        return self.report.standard.under(conventions_in(changes))

    def again(self, result: Result, changes: Changes) -> Result | None:
        """The same answer, judged under these changes, unless they rule its case out."""
        changes = {name: value for name, value in changes.items() if name not in IGNORABLE or name in result.needs}
        if changes and (key := (result.case.id, frozenset(changes.items()))) not in self._judged:
            standard, case = self.standard(changes), self._as_taken(result.case, changes)
            answer = {**cast(Changes, result.answer), "tree": tree} if (tree := self.trees.get(case.id)) else None
            verdict = self._keeps(result.case, changes) and judge(case, answer or result.answer, standard)
            self._judged[key] = evolve(result, verdict=verdict, standard=standard) if verdict else None
        return self._judged[key] if changes else result

    def fails(self, result: Result, changes: Changes) -> bool:
        return bool((again := self.again(result, changes)) and (again.failed or _has_come_apart(result, again)))

    def passes(self, result: Result, changes: Changes) -> bool:
        again = self.again(result, changes)
        return bool(again and again.verdict.outcome == "passed" and not _has_come_apart(result, again))

    def mends(self, result: Result, changes: Changes) -> bool:
        """As `passes`, but it looks no further than a tree's first fault."""
        if (tree := self.trees.get(result.case.id)) is None:
            return self.passes(result, changes)
        standard = self.standard(changes)
        case = standard.applied(self._as_taken(result.case, changes))
        try:
            is_right = outcome_of(standard.judge_for(case.options).findings(*together(tree, case.data))) == "pass"
        except PtreeError:
            return False
        return is_right and self.passes(result, changes)

    def can_hold(self, changes: Changes) -> bool:
        try:
            self.offer.under(conventions_in(changes))
        except PtreeError:
            return False
        return True

    def is_judged(self, result: Result, changes: Changes) -> bool:
        """Under a limit, a table's predictions may no longer tell right from wrong."""
        return self._keeps(result.case, changes) if result.case.id in self.trees else self.fails(result, changes)

    def _keeps(self, case: Case, changes: Changes) -> bool:
        """Would a run under these changes have this case?"""
        standard = self.standard(changes)
        is_offered = evolve(self.offer, conventions=tuple(standard.conventions.items())).admits(case)
        return is_offered and has_answer(standard.applied(self._as_taken(case, changes)))

    def _as_taken(self, case: Case, changes: Changes) -> Case:
        """Without what the learner ignores."""
        if "weights" in changes:
            case = evolve(case, rows=tuple(evolve(row, weight=1) for row in case.rows))
        if "limits" in changes and isinstance(case.options, Options):
            own = {name: getattr(self.offer.algorithm or ID3, name) for name in LIMITS}
            case = evolve(case, options=evolve(case.options, **own))
        return case


def conventions_in(changes: Changes) -> Conventions:
    return cast(Conventions, {name: value for name, value in changes.items() if name not in IGNORABLE})


def _has_come_apart(result: Result, again: Result) -> bool:
    """Does a split no longer divide its rows? An audit lets that pass, but the learner did tell the values apart."""
    return not result.failed and ONE_BRANCH.message in {*again.verdict.notes} - {*result.verdict.notes}
