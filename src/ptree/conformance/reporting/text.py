"""The report that people read: first what kinds of failure there are, then the smallest case of each."""

from collections import Counter
from collections.abc import Callable, Iterator
from textwrap import indent
from typing import NamedTuple

from toolz import groupby

from ptree.conformance.needs import NEEDS, Need
from ptree.conformance.protocol import vector_documents
from ptree.conformance.report import Failure, Found, Group, Report
from ptree.conformance.reporting.evidence import evidence
from ptree.conformance.results import FAULTS, headline, in_words
from ptree.formats.wording import aligned, printable, safe
from ptree.oracle.diagnosing.observations import Settings
from ptree.oracle.words import WHERE_RULES_ARE

MOST_SHOWN = 5
"""Kinds of failure that are shown with a case, and reasons for skipping."""
FEWEST, MOST = 5, 0.6
"""A learner seems to lack a feature if it fails at least this many of the cases that need it, and this share."""

ONLY_IF_PRUNED = "Allow early leaves only if your learner prunes. If it does not, it stops too soon, and that is a bug."
"""No tree can contradict early leaves, so declaring them would also hide such a bug."""


class Spelling(NamedTuple):
    """How the user would say things: as flags of the command, or as arguments of the function."""

    replay: Callable[[Failure, Settings], str]
    switch: Callable[[Need], str | None]
    """`None` if the learner is known to offer the need, so that leaving it out would only hide a fault."""
    command: Callable[[Found], str]
    """The whole run again, with what was found."""


def to_text(report: Report, spell: Spelling) -> str:
    """If conventions were found, the failures that are shown in full are those that they leave, if any."""
    found = report.found
    if found and found.report.failures:
        left = _failures(found.report, spell, "failure under them")
        parts = [_lead(report, found, spell), *left, _kinds(report, "failure without them")]
    else:
        parts = [_lead(report, found, spell) if found else "", *_failures(report, spell, "failure")]
    return safe("\n\n".join(filter(None, [*parts, "\n".join([*_remarks(report), str(report)])])))


def _lead(report: Report, found: Found, spell: Spelling) -> str:
    failed, left = ({result.case.id for result in each.results if result.failed} for each in (report, found.report))
    share = f"{len(failed - left)} of the {len(failed)}" if failed & left else f"all {len(failed)}"
    title = f"Conventions explain {share} failures. If your learner is meant to have them, declare them:"
    caution = [ONLY_IF_PRUNED] if found.conventions.get("allow_early_leaves") else []
    return "\n".join([title, f"  {spell.command(found)}", *caution])


def _failures(report: Report, spell: Spelling, title: str) -> Iterator[str]:
    yield _kinds(report, title)
    yield "\n".join(_causes(report) if report.blames else _switches(report, spell) if not report.found else ())
    yield _topics(report)
    for i, group in enumerate(report.groups[:MOST_SHOWN]):
        yield account(group.failures[0], report.settings, spell, worked=i == 0)


def describe(group: Group) -> str:
    fault = group.fault
    about = f" (rule {fault.rule})" if fault.rule else f": {headline(fault.message)[:200]}"
    only = f", only with {' or '.join(NEEDS[need] for need in group.only_with)}" if group.only_with else ""
    return printable(f"{FAULTS[fault.kind][1]}{about}{only}")


def account(failure: Failure, settings: Settings, spell: Spelling, worked: bool = False) -> str:
    """A failure's smallest case, what is wrong with the answer, and how to see it again."""
    case, smallest = failure.original.case, failure.smallest
    heading = f"{smallest.outcome.upper()}: {case.id}"
    if len(smallest.case.rows) < len(case.rows):
        heading += f", shrunk from {len(case.rows)} rows to {len(smallest.case.rows)}"
    heading += " (the time to shrink it ran out)" * failure.cut_short
    body = [in_words(failure.smallest_fault), *evidence(smallest, settings, worked)]
    if vector := vector_documents().get(case.id):
        body.append(f"This fixed case can fail for many reasons. It was written to show:\n{vector['purpose']}")
    body.append(f"To replay it:\n{spell.replay(failure, settings)}")
    return safe("\n\n".join([heading, *(indent(part, "  ") for part in body)]))


def _kinds(report: Report, title: str) -> str:
    lines = [f"{len(group.failures):6}  {describe(group)}" for group in report.groups]
    for i, group in enumerate(report.groups[MOST_SHOWN:], start=MOST_SHOWN):
        lines[i] += f"; see {group.failures[0].original.case.id}"
    return "\n".join([f" cases  {title}, worst first", *lines]) if lines else ""


def _causes(report: Report) -> Iterator[str]:
    failed = sum(each.failed for each in report.results)
    for causes, explained in report.blames:
        share = f"explains {explained} of the {failed} failures"
        title = f"Likely cause, which {share}:" if len(causes) == 1 else f"Each of these known mistakes {share}:"
        yield "\n  ".join([title, *map(str, causes)])


def _switches(report: Report, spell: Spelling) -> Iterator[str]:
    """A learner that gets most tables of some kind right does offer them, and a switch would only hide its fault."""
    for need in (need for need in NEEDS if need != "huge-numbers"):  # an overflow is always a fault
        groups = (group for group in report.groups if need in group.only_with)
        failed = {each.original.case.id for group in groups for each in group.failures if need in each.original.needs}
        asked = sum(need in each.needs for each in report.results if failed and each.is_checked)
        if len(failed) >= FEWEST and len(failed) >= MOST * asked and (switch := spell.switch(need)):
            yield f"{len(failed)} of {asked} cases with {NEEDS[need]} fail. If that is not offered, add {switch}."


def _topics(report: Report) -> str:
    rows = [["topic", "passed", "failed", ""]]
    for topic, grade in report.topics.items():
        unchecked = "hidden by other faults" if grade.hidden else "never checked"
        result = {"passed": "passed", "failed": "FAILED", "unchecked": unchecked}[grade.result]
        rows.append([topic, str(grade.passed), str(grade.failed), result])
    lines = aligned([row[:-1] for row in rows]).split("\n")
    return "\n".join(f"{line}  {row[-1]}".rstrip() for line, row in zip(lines, rows, strict=True))


def _remarks(report: Report) -> Iterator[str]:
    if report.counts["wrong"]:
        yield WHERE_RULES_ARE
    for note, count in Counter(note for each in report.results for note in each.notes).most_common():
        yield f"Accepted in {count} of the cases: {note}"
    asked = (each for each in report.results if each.case.task not in report.unknown_tasks)
    skipped = (each for each in asked if each.outcome == "skipped")
    by_reason = groupby(lambda each: each.message, skipped)
    for reason, results in sorted(by_reason.items(), key=lambda item: -len(item[1]))[:MOST_SHOWN]:
        tasks = Counter(each.case.task for each in results)
        yield f"Skipped {', '.join(f'{count} {task}' for task, count in tasks.items())}: {printable(reason)}"
    for each in [each for each in report.results if each.outcome == "undecided"][:MOST_SHOWN]:
        yield f"Undecided: {each.case.id}: {printable(each.message)}. To leave it out, exclude its id."
    if report.unknown_tasks:
        yield f"Tasks that the learner does not know: {', '.join(report.unknown_tasks)}"
    for entry, why in report.expired:
        yield f"The known failure {entry.pattern} has expired: {why}"
    if report.stopped:
        yield f"Stopped early: {report.stopped}."
    if report.counts["skipped"] == len(report.results):
        yield "No case passed, and a run in which all are skipped is no pass."
