"""The figures that are compared while a case's tree grows.

A case is *clear* if no two of them are so close that rounding could decide whether they tie. Only clear cases are used.
"""

from collections.abc import Iterable, Iterator
from math import floor, log10
from typing import NamedTuple

import numpy as np
from attrs import evolve

import ptree
from ptree import Candidates, Choice, Node, Options, PtreeError
from ptree.arrays import Floats
from ptree.conformance.cases import Case
from ptree.conformance.reference import has_answer
from ptree.growing.best_first import priorities
from ptree.growing.textbook import gain_unit
from ptree.spec.costs import expected_costs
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


def steps(case: Case, **changes: object) -> list[Step]:
    """Grow the case's tree, with these changes to its options and any number of leaves, and watch."""
    assert isinstance(case.options, Options)
    options = evolve(case.options, max_leaves=None, **changes)  # type: ignore[arg-type]
    right, seen = ptree.learner(options), list[Step]()

    def stop(node: Node[object]) -> object:
        if reason := right.stop(node):
            seen.append(Step(node, [], None))
        return reason

    def choose(node: Node[object], scored: Iterable[Candidates]) -> Choice | None:
        seen.append(Step(node, batches := list(scored), right.choose(node, batches)))
        return seen[-1].choice

    ptree.grow(case.data, evolve(right, stop=stop, choose=choose))
    return seen


def at_root(case: Case, **changes: object) -> Step:
    return steps(case, max_depth=1, **changes)[0]


def gains(step: Step) -> Floats:
    return np.concatenate([[], *(batch.score for batch in step.batches)])


def rounded(score: float, unit: float) -> float:
    """A score that is a share of some unit, without the last digits, in which platforms may differ."""
    return round(score * unit, 15 - floor(log10(unit)))


def is_clear(case: Case) -> bool:
    """Does the case have a right answer that no rounding decides? A peer's audit knows that peer's own rounding."""
    if case.task != "build" or not isinstance(options := case.options, Options):
        return has_answer(case)
    try:
        seen = steps(case)
    except PtreeError:
        return False
    priority = priorities(seen[0].node)
    turns = [priority(node, choice.score) for node, _, choice in seen if choice and options.max_leaves]
    margins = abs(np.hstack([np.diff(np.sort(turns)), *(each for step in seen for each in _margins(step, options))]))
    return not ((EDGE[0] < margins) & (margins < EDGE[1])).any()


def _margins(step: Step, options: Options) -> Iterator[Floats]:
    """The differences that decide what happens at a node."""
    node, gain, costs = step.node, gains(step), step.node.data.schema.costs
    yield from (gain, gain - (options.min_gain and options.min_gain / gain_unit(node)), np.diff(np.sort(gain)))
    votes = expected_costs(node.counts, costs) if costs else node.counts
    if leader := votes.min() if costs else votes.max():
        yield votes / leader - 1
    yield np.array([options.min_split_rows / node.size, options.min_split_weight / node.weight]) - 1
    if least := options.min_branch_weight:
        yield from (batch.counts.sum(axis=2).ravel() / least - 1 for batch in step.batches)
    if least := options.min_branch_rows:
        yield from (batch.rows.ravel() / least - 1 for batch in step.batches)
    if options.criterion == "gain_ratio" and step.batches:
        offers = [batch.take(batch.score > batch.score.max() - EDGE[1]) for batch in step.batches]
        divisors = np.hstack([intrinsic_value(each.counts, each.missing) for each in offers])
        yield np.where(divisors < LEAST_INTRINSIC_VALUE, TOLERANCE, 0)
        yield np.diff(np.sort(np.hstack([each.score for each in offers]) / divisors))
        best = {each.feature: each.score.max() for each in sorted(offers, key=lambda each: each.score.max())}
        yield gain - np.mean(list(best.values()))
