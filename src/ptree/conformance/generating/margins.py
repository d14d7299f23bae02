"""The figures that growing a case's tree compares: to keep clear of the tolerance's edge, and to aim limits at."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from attrs import evolve

import ptree
from ptree import Candidates, Choice, Node, Options, PtreeError
from ptree.arrays import Floats
from ptree.conformance.cases import Case
from ptree.conformance.reference import has_answer
from ptree.spec.gain import intrinsic_value
from ptree.spec.ties import TOLERANCE

EDGE = TOLERANCE / 10, TOLERANCE * 10
"""Figures that differ by this much are so near rule 8's tolerance that rounding might decide whether they tie."""

LEAST_INTRINSIC_VALUE = 0.01
"""Dividing by less would magnify the rounding error of a plainly computed gain until it reached the edge."""


class Step(NamedTuple):
    """A node of the canonical tree, its candidates if no rule stops it, and the one that is chosen."""

    node: Node[object]
    batches: list[Candidates]
    choice: Choice | None


def steps(case: Case, **changes: int) -> list[Step]:
    """Grow the case's tree, with these changes to its options, and watch."""
    assert isinstance(case.options, Options)
    right, seen = ptree.learner(evolve(case.options, **changes)), list[Step]()  # type: ignore[arg-type]

    def stop(node: Node[object]) -> object:
        if reason := right.stop(node):
            seen.append(Step(node, [], None))
        return reason

    def choose(node: Node[object], scored: Iterable[Candidates]) -> Choice | None:
        seen.append(Step(node, batches := list(scored), right.choose(node, batches)))
        return seen[-1].choice

    ptree.grow(case.data, evolve(right, stop=stop, choose=choose))
    return seen


def at_root(case: Case) -> Step:
    return steps(case, max_depth=1)[0]


def gains(step: Step) -> Floats:
    return np.concatenate([[], *(batch.score for batch in step.batches)])


def is_clear(case: Case) -> bool:
    """Does the case have a right answer that no rounding decides? A peer's audit knows that peer's own rounding."""
    if case.task != "build" or not isinstance(options := case.options, Options):
        return has_answer(case)
    try:
        margins = abs(np.hstack([each for step in steps(case) for each in _margins(step, options)]))
    except PtreeError:
        return False
    return not ((EDGE[0] < margins) & (margins < EDGE[1])).any()


def _margins(step: Step, options: Options) -> Iterator[Floats]:
    """The differences that decide what happens at a node."""
    gain, counts = gains(step), np.array(step.node.counts)
    yield from (gain, gain - options.min_gain, np.diff(np.sort(gain)))
    yield from (counts / counts.max() - 1, np.array(options.min_split_rows / step.node.size - 1))
    if least := options.min_branch_weight:
        yield from (batch.counts.sum(axis=2).ravel() / least - 1 for batch in step.batches)
    if options.criterion == "gain_ratio" and step.batches:
        offers = [batch.take(batch.score > batch.score.max() - EDGE[1]) for batch in step.batches]
        divisors = np.hstack([intrinsic_value(each.counts, each.missing) for each in offers])
        yield np.where(divisors < LEAST_INTRINSIC_VALUE, TOLERANCE, 0)
        yield np.diff(np.sort(np.hstack([each.score for each in offers]) / divisors))
        best = {each.feature: each.score.max() for each in sorted(offers, key=lambda each: each.score.max())}
        yield gain - np.mean(list(best.values()))
