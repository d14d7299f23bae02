"""The report that people read."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from textwrap import indent
from typing import TypeAlias

from toolz import unique

from ptree.conformance.needs import Need, needs
from ptree.conformance.reporting.evidence import as_settings, evidence
from ptree.conformance.results import Report, Result, Trial
from ptree.conformance.vectors import vector_documents
from ptree.conformance.wire import to_document
from ptree.formats.wording import printable, safe
from ptree.oracle.words import WHERE_RULES_ARE

Replay: TypeAlias = Callable[[Result], str]
"""Gives the command, or the call, that runs a failure again."""

MOST_SHOWN = 5
WITNESSES, WITNESS_ROWS = 6, 60
"""A cause is tried on about so many other failures, of at most so many rows."""
LONGEST_INLINE = 4000
"""A case whose JSON is longer is replayed by its id."""


def to_text(report: Report, replay: Replay, switches: Mapping[Need, str]) -> str:
    """`switches` says how to declare that the learner lacks each capability."""
    groups = report.failures
    parts = [account(group, replay) + _others(group[1:]) for group in groups[:MOST_SHOWN]]
    if unshown := [each for group in groups[MOST_SHOWN:] for each in group]:
        parts.append(f"{len(unshown)} more failed in other ways: {_listed(unshown)}")
    parts.append("\n".join([*_remarks(report, switches), summary(report)]))
    return safe("\n\n".join(parts))


def summary(report: Report) -> str:
    counts = [f"{count} {outcome}" for outcome, count in report.counts.items() if count or outcome == "passed"]
    if known := sum(each.known is not None for each in report.results):
        counts.append(f"{known} known to fail")
    if report.expired:
        counts.append(f"{len(report.expired)} expired")
    return f"{'PASS' if report.ok else 'FAIL'}: {', '.join(counts)}"


def account(group: Sequence[Result], replay: Replay, worked: bool = True) -> str:
    """The first of some like failures: its smallest case, what is wrong with the answer, and how to see it again."""
    result = group[0]
    case, smallest = result.trial.case, result.smallest
    heading = f"{smallest.verdict.outcome.upper()}: {case.id}"
    if len(smallest.case.rows) < len(case.rows):
        heading += f", shrunk from {len(case.rows)} rows to {len(smallest.case.rows)}"
    heading += " (the time to shrink it ran out)" * result.cut_short
    if vector := vector_documents().get(case.id):
        heading += f"\n  The vector shows: {vector['purpose']}"
    body = [smallest.verdict.message, *evidence(smallest, worked)]
    if worked:
        body[1:1] = _diagnosis([smallest, *(each.trial for each in group)])
    return safe("\n\n".join([heading, *(indent(part, "  ") for part in body), f"  To replay it:\n  {replay(result)}"]))


def inline(result: Result) -> str | None:
    """The smallest case as one word of JSON, if it is short enough for a command line."""
    text = json.dumps(to_document(result.smallest.case), separators=(",", ":"))
    return text if len(text) <= LONGEST_INLINE else None


def _diagnosis(trials: Sequence[Trial]) -> Iterator[str]:
    """Many mistakes give the same tree on a tiny table, so one must explain several tables to be called likely.

    The trials are the smallest failure, that failure before it was shrunk, and others like it.
    """
    audits = [each.verdict.audit for each in unique(trials, key=_table_of) if len(each.case.rows) <= WITNESS_ROWS]
    found = [audit for audit in audits if audit is not None]
    found[2:] = found[2 :: len(found) // WITNESSES + 1]
    if not found:
        return
    causes = [cause for cause in found[0].causes if all(cause in audit.causes for audit in found)]
    if len(causes) == 1 and len(found) > 2:
        yield f"Likely cause, as it gives your tree on all {len(found)} failing tables tried: {causes[0]}"
    elif causes:
        title = "Known mistakes that would give this tree, though yours may be another:"
        yield "\n  ".join([title, *map(str, causes)])
    for changes in found[0].passes_under:
        if "allow_early_leaves" not in changes and all(changes in audit.passes_under for audit in found):
            yield f"It would pass with {as_settings(changes)}"


def _table_of(trial: Trial) -> Hashable:
    return trial.case.rows, trial.case.options


def _others(results: list[Result]) -> str:
    return f"\n\n  {len(results)} more failed in the same way: {_listed(results)}" if results else ""


def _listed(results: list[Result]) -> str:
    return ", ".join(each.trial.case.id for each in results[:3]) + ", ..." * (len(results) > 3)


def _remarks(report: Report, switches: Mapping[Need, str]) -> Iterator[str]:
    if report.counts["wrong"]:
        yield WHERE_RULES_ARE
    readings = Counter(reading for each in report.results for reading in each.trial.verdict.readings)
    for reading, count in readings.most_common():
        yield f"Accepted in {count} of the cases: {reading}"
    yield from _skips(report)
    for entry, why in report.expired:
        yield f"The known failure {entry.pattern} has expired: {why}"
    for need, switch in switches.items():
        if _is_lacking(report, need):
            yield f"Many cases with {need.replace('_', ' ')} fail. If the learner does not offer that, add {switch}."
    if report.stopped:
        yield f"Stopped early: {report.stopped}."
    if not report.counts["passed"] and not report.failures:
        yield "No case passed, and a run in which all are skipped is no pass."


def _skips(report: Report) -> Iterator[str]:
    """A line for each of the commonest reasons."""
    tasks: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for trial in (each.trial for each in report.results if each.trial.verdict.outcome == "skipped"):
        tasks[printable(trial.verdict.message)][trial.case.task] += 1
    reasons = sorted(tasks, key=lambda reason: -tasks[reason].total())
    for reason in reasons[:MOST_SHOWN]:
        yield f"Skipped {', '.join(f'{count} {task}' for task, count in tasks[reason].items())}: {reason}"
    if others := sum(tasks[reason].total() for reason in reasons[MOST_SHOWN:]):
        yield f"Skipped {others} more for other reasons."


def _is_lacking(report: Report, need: Need) -> bool:
    """Do cases with this need, and with no other that is optional, fail far more often than those with none?"""
    optional = {need, "gaps", "weights", "limits", "extremes"}
    outcomes: dict[frozenset[Need], list[bool]] = {frozenset([need]): [], frozenset(): []}
    for each in report.results if report.failures else ():
        if each.trial.case.task == "build" and each.trial.verdict.outcome != "skipped":
            outcomes.get(needs(each.trial.case) & optional, []).append(each.failed)
    if min(map(len, outcomes.values())) < 2:
        return False
    asked, plain = (sum(failed) / len(failed) for failed in outcomes.values())
    return asked > (0.2 if need in ("gaps", "weights", "limits", "extremes") else 0.7) and asked > 2 * plain
