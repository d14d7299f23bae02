"""What would explain a run's failures. Almost anything explains a shrunk table, so only the original ones count."""

from collections import Counter
from collections.abc import Iterator, Mapping

from attrs import evolve

from ptree import Audit, Cause, Options
from ptree.conformance.judging import read_tree
from ptree.conformance.needs import NEEDS, ORDINARY_NEEDS, REFUSALS, Need
from ptree.conformance.report import Report, Result
from ptree.oracle.auditing.findings import outcome_of
from ptree.oracle.contracts.conventions import with_switches
from ptree.oracle.contracts.mistakes import mistakes
from ptree.oracle.loading.trees import together

SAMPLE, SAMPLE_ROWS = 16, 60
"""Known mistakes are tried on about so many wrong trees, of at most so many rows."""
FEWEST = 3
"""Fewer failures than this are evidence of nothing."""
MOST = 0.85
"""The share of the wrong trees that a mistake must explain."""
MANY = 0.3
"""A learner that ignores weights, say, still gets many trees right. One that lacks a kind of feature does not."""
SHARE_TO_LACK: dict[Need, float] = dict.fromkeys(ORDINARY_NEEDS, MOST) | dict.fromkeys([*REFUSALS, "extremes"], 0)
"""Odd input comes in many forms, and a learner may stumble on only one."""


def sample(report: Report) -> list[Audit]:
    """The audits of wrong trees from all over the run."""
    tables = {each.case.rows: each.verdict.audit for each in report.results if each.failed}
    audits = [audit for rows, audit in tables.items() if audit is not None and len(rows) <= SAMPLE_ROWS]
    return audits[:: len(audits) // SAMPLE or 1] if len(audits) >= FEWEST else []


def causes(report: Report, audits: list[Audit]) -> tuple[list[Cause], int]:
    """The known mistakes that give the most of these trees, if that is nearly all, and how many they give."""
    counts = Counter(cause for audit in audits for cause in audit.causes)
    most = max(counts.values(), default=0)
    likely = [cause for cause, count in counts.items() if count == most >= MOST * len(audits)]
    return [cause for cause in likely if _gives_right_trees(cause, report)], most


def _gives_right_trees(cause: Cause, report: Report) -> bool:
    """A learner that makes a mistake makes it everywhere, so also on tables like those it fails, where it passes."""
    wrong = [each for each in report.results if each.verdict.audit is not None]
    needs, options = frozenset.intersection(*(each.needs for each in wrong)), {each.case.options for each in wrong}
    alike = (each for each in report.results if needs <= each.needs and each.case.options in options)
    right = (each for each in alike if each.verdict.outcome == "passed")
    trees = [each for each in right if each.case.task == "build" and 3 < len(each.case.rows) <= SAMPLE_ROWS]
    trees = trees[:: len(trees) // (2 * SAMPLE) or 1]
    return sum(not _fits(cause, each) for each in trees) <= 1


def _fits(cause: Cause, result: Result) -> bool:
    case, answer = result.standard.applied(result.case), result.answer
    if not (isinstance(case.options, Options) and isinstance(answer, Mapping) and "tree" in answer):
        return True
    right = result.standard.judge_for(case.options)
    tree, data = together(read_tree(case, answer, result.standard), case.data)
    forms = [each for each in mistakes(case.options) if each.name == cause.name]
    judges = (evolve(right, contract=with_switches(each.contract, result.standard.switches)) for each in forms)
    return not forms or any(outcome_of(judge.findings(tree, data)) == "pass" for judge in judges)


def lacking(report: Report) -> Iterator[tuple[Need, int, int]]:
    """Needs that the learner may not offer: how many cases with each fail as none does without, and how many ran."""
    for need in NEEDS:
        groups = (group for group in report.groups if need in group.only_with)
        failed = {each.original.case.id for group in groups for each in group.failures if need in each.original.needs}
        asked = sum(need in each.needs for each in report.results if failed and each.verdict.outcome != "skipped")
        if failed and len(failed) >= SHARE_TO_LACK.get(need, MANY) * asked:
            yield need, len(failed), asked
