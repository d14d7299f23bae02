"""What the tables have in common on which a learner crashes, hangs or gives a malformed answer."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from ptree import Finding
from ptree.conformance.cases import Case
from ptree.conformance.needs import NEEDS, Need, has_conflicting_rows, needs
from ptree.conformance.results import BREAKDOWNS, Result, signature

Trigger: TypeAlias = Need | Literal["conflicting-rows"]
TRIGGERS: dict[Trigger, str] = {"conflicting-rows": "identical rows that have different labels"}
TRIGGERS.update(NEEDS.items())

NEARLY_ALL = 0.85


def has(case: Case, trigger: Trigger) -> bool:
    return has_conflicting_rows(case) if trigger == "conflicting-rows" else trigger in needs(case)


def broke_down(result: Result) -> bool:
    return result.failed and result.faults[0].kind in BREAKDOWNS


def trigger_of(fault: Finding, results: Sequence[Result]) -> Trigger | None:
    """What sets off this kind of breakdown: nearly all its tables have it, and most tables that have it break down."""
    checked = [each for each in results if each.is_checked and not each.known]
    alike = [each for each in checked if broke_down(each) and signature(each.faults[0]) == signature(fault)]
    for trigger in TRIGGERS:
        if sum(has(each.case, trigger) for each in alike) > NEARLY_ALL * len(alike):
            having = [each for each in checked if has(each.case, trigger)]
            # A run may have only tables with some need, so that says nothing unless another table has been answered.
            is_telling = trigger not in NEEDS or any(
                not each.failed and not has(each.case, trigger) for each in checked
            )
            if is_telling and 2 * sum(map(broke_down, having)) > len(having):
                return trigger
    return None


def in_words(trigger: Trigger) -> str:
    return f"the learner breaks down on tables with {TRIGGERS[trigger]}"
