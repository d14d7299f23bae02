"""The figures that growing a case's tree compares: to keep clear of the tolerance's edge, and to aim limits at."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import fsum
from statistics import fmean

from toolz import groupby

from ptree import Leaf, Options, Part, Path, build, explain, partition, walk
from ptree.conformance.cases import Case
from ptree.oracle.explanation import Candidate, Step
from ptree.spec.ties import TOLERANCE

EDGE = TOLERANCE / 10, TOLERANCE * 10
"""Figures that differ by this much are so near rule 8's tolerance that rounding might decide whether they tie."""

LEAST_INTRINSIC_VALUE = 0.01
"""Dividing by less would magnify the rounding error of a plainly computed gain until it reached the edge."""


def root_candidates(case: Case) -> tuple[Candidate, ...]:
    """The candidates at the root, with their figures."""
    leaf = Leaf(case.schema.classes[0], (), case.schema)
    return explain(leaf, case.data, case.options, all_candidates=True).steps[0].candidates


def chosen(candidates: Iterable[Candidate]) -> Candidate | None:
    """The first of those that may win (rule 8.3)."""
    return next((each for each in candidates if each.may_win), None)


def survey(case: Case) -> Iterator[tuple[Step, float]]:
    """Each node of the canonical tree, with its number of rows as rule 7.2 counts them."""
    data, tree = case.data, build(case.data, case.options)
    steps = {step.path: step for step in explain(tree, data, case.options, all_candidates=True).steps}
    live = {i: row.weight for i, row in enumerate(case.rows) if row.weight}
    parts: dict[Path, Part] = {(): Part(tuple(live), tuple(live.values()))}
    is_plain = set(live.values()) == {1}
    for path, node in walk(tree):
        if is_plain:
            yield steps[path], node.weight
            continue
        yield steps[path], fsum(weight / live[row] for row, weight in zip(*parts[path], strict=True))
        if not isinstance(node, Leaf):
            parts |= {(*path, i): part for i, part in enumerate(partition(data, node.test, parts[path]))}


def branch_weights(candidate: Candidate) -> list[float]:
    return [fsum(branch.counts) for branch in candidate.branches]


def is_clear(case: Case) -> bool:
    """Does no rounding decide the case's tree?"""
    options = case.options
    assert isinstance(options, Options)
    return not any(
        _at_edge(_margins(step, rows, options)) or _is_lopsided(step, options) for step, rows in survey(case)
    )


def _margins(step: Step, rows: float, options: Options) -> Iterator[float]:
    """The differences that decide what happens at a node."""
    gains = [each.gain for each in step.candidates]
    yield from (_relative(count, max(step.counts)) for count in step.counts)
    yield _relative(rows, options.min_split_rows)
    yield from (*gains, *(gain - options.min_gain for gain in gains), *_steps_between(gains))
    if options.min_branch_weight:
        weights = (weight for each in step.candidates for weight in branch_weights(each))
        yield from (_relative(weight, options.min_branch_weight) for weight in weights)
    if options.criterion == "gain_ratio" and gains:
        offers = _offers(step.candidates)
        average = fmean(max(each.gain for each in tied) for tied in offers)
        yield from (gain - average for gain in gains)
        yield from _steps_between([each.score for tied in offers for each in tied])


def _is_lopsided(step: Step, options: Options) -> bool:
    offers = _offers(step.candidates) if options.criterion == "gain_ratio" else []
    return any(each.intrinsic_value < LEAST_INTRINSIC_VALUE for tied in offers for each in tied)


def _offers(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """For each feature, the candidates that might be its offer (rule 5.2)."""
    by_feature = groupby(lambda each: each.test.feature, candidates).values()
    best = [max(each.gain for each in own) for own in by_feature]
    return [[each for each in own if each.gain > gain - EDGE[1]] for own, gain in zip(by_feature, best, strict=True)]


def _at_edge(differences: Iterable[float]) -> bool:
    return any(EDGE[0] < abs(each) < EDGE[1] for each in differences)


def _steps_between(scores: Iterable[float]) -> list[float]:
    return [b - a for a, b in pairwise(sorted(scores))]


def _relative(weight: float, other: float) -> float:
    return (weight - other) / max(weight, other) if weight or other else 0
