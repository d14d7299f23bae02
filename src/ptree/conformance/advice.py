"""What would explain a run's failures. Almost anything explains a shrunk table, so only the original ones count."""

from collections import Counter
from collections.abc import Iterator, Mapping

from attrs import evolve, fields_dict

from ptree import Audit, Cause, Options
from ptree.conformance.capabilities import NEEDS, Need
from ptree.conformance.judging import Standard, judge
from ptree.conformance.report import ORDINARY_NEEDS, Report, Result

SAMPLE, SAMPLE_ROWS = 16, 60
"""Known mistakes and settings are tried on about so many wrong trees, of at most so many rows."""
FEWEST = 3
"""Fewer failures than this are evidence of nothing."""
MOST = 0.85
"""The share of the wrong trees that a mistake or a setting must explain."""
MANY = 0.3
"""A learner that ignores weights, say, still gets many trees right. One that lacks a kind of feature does not."""


def sample(report: Report) -> list[Audit]:
    """The audits of wrong trees from all over the run."""
    tables = {each.case.rows: each.verdict.audit for each in report.results if each.failed}
    audits = [audit for rows, audit in tables.items() if audit is not None and len(rows) <= SAMPLE_ROWS]
    return audits[:: len(audits) // SAMPLE or 1] if len(audits) >= FEWEST else []


def causes(audits: list[Audit]) -> tuple[list[Cause], int]:
    """The known mistakes that give the most of these trees, if that is nearly all, and how many they give."""
    counts = Counter(cause for audit in audits for cause in audit.causes)
    most = max(counts.values(), default=0)
    return [cause for cause, count in counts.items() if count == most >= MOST * len(audits)], most


def settings(report: Report, audits: list[Audit]) -> Iterator[tuple[Mapping[str, object], int, int]]:
    """Changes under which few trees are wrong, now that all are judged again; how many are, and how many were."""
    trees = [each for each in report.results if each.case.task == "build" and each.verdict.checked and not each.known]
    wrong = sum(each.verdict.audit is not None for each in trees)
    offered = Counter(tuple(changes.items()) for audit in audits for changes in audit.passes_under)
    for changes in (dict(items) for items, count in offered.items() if count >= MOST * len(audits)):
        left = 0
        for result in trees:
            left += not _passes_with(changes, result, report.standard)
            if left > (1 - MOST) * wrong:
                break
        else:
            yield changes, left, wrong


def _passes_with(changes: Mapping[str, object], result: Result, standard: Standard) -> bool:
    options = {name: value for name, value in changes.items() if name in fields_dict(Options)}
    strictness = {name: value for name, value in changes.items() if name in fields_dict(Standard)}
    if len(options) + len(strictness) < len(changes) or (options and not isinstance(result.case.options, Options)):
        return False  # a run has no such setting
    case = evolve(result.case, options=evolve(result.case.options, **options))  # type: ignore[misc]
    return judge(case, result.answer, evolve(standard, **strictness)).audit is None  # type: ignore[arg-type]


def lacking(report: Report) -> Iterator[tuple[Need, int, int]]:
    """Needs that the learner may not offer: how many cases with each fail as none does without, and how many ran."""
    for need in NEEDS:
        groups = (group for group in report.groups if need in group.only_with)
        failed = {each.original.case.id for group in groups for each in group.failures if need in each.original.needs}
        asked = sum(need in each.needs for each in report.results if failed and each.verdict.outcome != "skipped")
        if failed and len(failed) >= (MOST if need in ORDINARY_NEEDS else MANY) * asked:
            yield need, len(failed), asked
