"""What a tree answers when pruned with each of many alphas, without pruning it once for each.

As alpha grows, the leaf that answers a row, or a fragment of it, moves up the tree a few times. So the rows go down
once, and only those moves are followed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.engine.flat import Arrivals, Flat
from ptree.engine.segments import begins, running
from ptree.spec.weights import digits


class Answers(NamedTuple):
    """Rows in order, each with the alphas at which its answer changes, and the answer from then on (rule 9.3)."""

    row: Indices
    since: Indices
    answer: Floats


def answers_by_alpha(tree: Flat[object], cells: Floats, since: Indices, answers: Floats) -> Iterator[Answers]:
    """For each node, `since` is the position of the first alpha that makes it a leaf, and `answers` is its answer."""
    next_leaves = _next_leaves(tree.parent.tolist(), since.tolist())
    for arrivals in tree.arrivals_by_block(cells, room=32 * answers.shape[1]):
        yield _moves(arrivals, since, next_leaves, answers)


def _next_leaves(parents: list[int], since: list[int]) -> Indices:
    """For each node, the ancestor that becomes a leaf first. Of tied ancestors, it is the one nearest the root."""
    next_leaves = [0]
    for parent in parents[1:]:
        next_leaves.append(next_leaves[parent] if since[next_leaves[parent]] <= since[parent] else parent)
    return np.array(next_leaves)


def _moves(at: Arrivals, since: Indices, next_leaves: Indices, answers: Floats) -> Answers:
    row, node, share = at
    moves = [(row, since[node], share[:, None] * answers[node])]
    while len(below_root := node.nonzero()[0]):
        row, share, old = row[below_root], share[below_root], moves[-1][2][below_root]
        node = next_leaves[node[below_root]]
        moves += [(row, since[node], -old), (row, since[node], share[:, None] * answers[node])]
    rows, starts, steps = zip(*moves, strict=True)
    row, start, step = np.concatenate(rows), np.concatenate(starts), np.concatenate(steps)

    # Each row's running sum is exact, so that an answer that is taken off leaves nothing behind.
    order = np.lexsort((start, row))
    (firsts,) = (begins(row[order]) | begins(start[order])).nonzero()
    row, start, exact = row[order[firsts]], start[order[firsts]], digits(step[order].T.ravel())
    places = np.ones(step.size, np.int64) if exact.places is None else exact.places
    before = running(places.reshape(len(exact.units), -1, len(step)))
    opening = np.maximum.accumulate(firsts * begins(row))
    sums = before.take(np.append(firsts[1:], len(step)), axis=-1) - before.take(opening, axis=-1)
    return Answers(row, start, exact.rounded(sums, signed=True).T)
