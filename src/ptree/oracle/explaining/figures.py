"""The figures that an explanation shows for a node and for each of its candidates."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import TypeAlias

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.oracle.explaining.explanation import Branch, Candidate
from ptree.spec.candidates import MOST_CELLS, Candidates
from ptree.spec.gain import Impurity, intrinsic_value, known_share, proportions
from ptree.spec.leaves import Stop, leaf_for
from ptree.spec.medians import medians_by
from ptree.spec.numeric import moments
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.weights import sums_by, total
from ptree.tree.questions import NO_BRANCH, Test

Verdict: TypeAlias = tuple[float, bool, bool, Stop | None, bool]
"""The last fields of a `Candidate`, which say how it fared: `score`, `taken`, `may_win`, `obstacle`, `with_missing`."""

_Parts: TypeAlias = tuple[tuple[Branch, ...], float, float]
"""How one candidate divides the known rows: its branches, the impurity of those rows together, and the remainder."""


def whole_node(node: Node[object], impurity: Impurity) -> Branch:
    """The counts, impurity and value of all of a node's rows."""
    if not node.moments:
        return Branch(0, tuple(node.counts.tolist()), abs(impurity(proportions(node.counts[None])).item()))
    leaf = leaf_for(node)
    return Branch(0, leaf.counts, leaf.impurity or 0.0, leaf.number)


def with_figures(
    node: Node[object], batches: Sequence[Candidates], verdicts: Sequence[Verdict], impurity: Impurity, unit: float
) -> Iterator[Candidate]:
    """Each candidate of these batches, which has the verdict at its position. A gain of 1 stands for `unit`."""
    left = iter(verdicts)
    # Batches with the same number of branches are put together, so that they share their array calls.
    for _, run in groupby(batches, lambda batch: batch.rows.shape[1]):
        alike = list(run)
        counts, missing = (
            np.concatenate([each.counts for each in alike]),
            np.concatenate([each.missing for each in alike]),
        )
        gains = np.concatenate([each.score for each in alike]) * unit
        tests = [batch.test(i) for batch in alike for i in range(len(batch.score))]
        own = list(islice(left, len(tests)))
        parts = _numeric_parts(node, tests, own) if node.moments else _class_parts(node, tests, counts, impurity)
        shares, divisors = known_share(counts, missing).tolist(), intrinsic_value(counts, missing).tolist()
        figures = zip(tests, parts, shares, gains.tolist(), divisors, own, strict=True)
        for test, (its_branches, known, remainder), share, gain, divisor, verdict in figures:
            yield Candidate(test, its_branches, share, known, remainder, gain, divisor, *verdict)


def _class_parts(node: Node[object], tests: list[Test], counts: Floats, impurity: Impurity) -> Iterator[_Parts]:
    with_sum = np.concatenate([counts, counts.sum(axis=1, keepdims=True)], axis=1)
    impurities = np.abs(impurity(proportions(with_sum.reshape(-1, counts.shape[2])))).reshape(len(counts), -1)
    remainders = total(proportions(total(counts)) * impurities[:, :-1]).tolist()
    every_branch, all_have_rows = range(counts.shape[1]), total(counts).all()
    for test, table, (*own, known), remainder in zip(
        tests, counts.tolist(), impurities.tolist(), remainders, strict=True
    ):
        places: Sequence[int] = every_branch
        if test.width != len(own):  # the table of a multiway candidate has only the branches with rows
            places = np.unique(own_branches(node, test))[-len(own) :].tolist()
        parts = tuple(map(Branch, places, map(tuple, table), own))
        yield parts if all_have_rows else tuple(part for part in parts if any(part.counts)), known, remainder


def _numeric_parts(node: Node[object], tests: list[Test], verdicts: list[Verdict]) -> Iterator[_Parts]:
    """A table of sums does not give a branch's impurity, so these figures come from the rows themselves."""
    routes = (branches if with_missing else own_branches for *_, with_missing in verdicts)
    taken = (route(node, test) for route, test in zip(routes, tests, strict=True))
    while some := list(islice(taken, max(1, MOST_CELLS // len(node.rows)))):
        yield from _parts_by_branch(node, np.array(some))


def _parts_by_branch(node: Node[object], branch: Indices) -> Iterator[_Parts]:
    """`branch` is candidates x rows. A candidate has a group for each branch, and one for all its known rows."""
    width = int(branch.max()) + 2
    candidate, row = (branch != NO_BRANCH).nonzero()
    keys = np.concatenate([candidate * width + branch[candidate, row], candidate * width + width - 1])
    keys, group = np.unique(keys, return_inverse=True)
    targets, weights = np.tile(node.data.numbers[node.rows[row]], 2), np.tile(node.weights[row], 2)
    weight = sums_by(group, weights, len(keys))
    if node.medians:
        found = medians_by(group, targets, weights, weight)
        values, impurities = found.value, found.impurity
    else:
        _, values, impurities, *_ = moments(node.data.schema.criterion == "poisson", targets, weights, group, weight)

    parts: list[Branch] = []
    columns = (keys % width).tolist(), weight.tolist(), impurities.tolist(), values.tolist()
    for position, its_weight, impurity, value in zip(*columns, strict=True):
        if position < width - 1:
            parts.append(Branch(position, (its_weight,), impurity, value))
        else:
            yield tuple(parts), impurity, sum(part.counts[0] / its_weight * part.impurity for part in parts)
            parts = []
