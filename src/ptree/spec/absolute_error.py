"""Gain under absolute error (rule 15.3). A median cannot be found from sums, so this criterion reads the rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.spec.candidates import Candidates, Runs
from ptree.spec.medians import Medians
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.weights import Sums, digits, share, total
from ptree.tree.questions import NO_BRANCH


def gain(node: Node[object], medians: Medians, candidates: Candidates) -> Floats:
    """Rule 4.4, as a share of the node's impurity: the loss around one median, less that around each branch's own."""
    if candidates.runs:
        order, marks = _marks(node, candidates, candidates.runs)
        return gains_of_runs(medians, np.zeros_like(order), order, marks)
    groups = _losses_of_groups(node, medians, candidates)
    return np.array([max(0.0, float(each[0] - total(each[1:]))) if len(each) > 1 else 0.0 for each in groups])


def branch_losses(node: Node[object], medians: Medians, candidates: Candidates) -> Floats:
    """Candidates x branches: the loss of each branch around its own median, as a share of the node's loss."""
    if candidates.runs:
        order, marks = _marks(node, candidates, candidates.runs)
        return _losses_of_runs(medians, np.zeros_like(order), order, marks)[1:].T
    return np.array([each[1:] for each in _losses_of_groups(node, medians, candidates)])


def _losses_of_groups(node: Node[object], medians: Medians, candidates: Candidates) -> Iterator[Floats]:
    """For each candidate: the loss of all the known rows, and then of each branch that has rows."""
    route = own_branches if candidates.missing.any() else branches
    for branch in (route(node, candidates.test(i)) for i in range(len(candidates.score))):
        order = branch.argsort()
        edges = np.unique(branch[order].searchsorted(np.arange(branch.max() + 2)))
        bounds = np.array([[edges[0], *edges[:-1]], [edges[-1], *edges[1:]]])[..., None]
        yield _losses(medians, np.zeros_like(order), order, bounds, np.zeros(len(edges), np.intp))


# The rest is only for speed: it finds the medians on both sides of many two-way candidates at once.


class Marks(NamedTuple):
    """By candidate: places in a list of rows, which has the known rows of its node by rank and then the others."""

    begin: Indices
    """Where the rows of the node begin."""
    start: Indices
    """The first branch takes the rows from `start` up to `stop`, and the second takes the other known rows."""
    stop: Indices
    known: Indices
    """Where the known rows end."""
    end: Indices
    """Where the rows of the node end."""
    side: Indices
    """The branch that takes the rows with a missing value (rule 16.2), or `NO_BRANCH` if they do not count."""


def gains_of_runs(medians: Medians, node: Indices, order: Indices, marks: Marks) -> Floats:
    """The gain of each candidate. `order` is the list of rows, and `node` has the node of each place in that list."""
    of_whole, of_first, of_second = _losses_of_runs(medians, node, order, marks)
    gains: Floats = np.maximum(of_whole - of_first - of_second, 0)
    return gains


def _losses_of_runs(medians: Medians, node: Indices, order: Indices, marks: Marks) -> Floats:
    """The loss of each candidate's known rows, of its first branch, and of its second."""
    begin, start, stop, known, end, side = marks
    whole = [[begin, np.where(side == NO_BRANCH, known, end)], [end, end]]
    first = [[start, stop], [known, np.where(side == 0, end, known)]]
    second = [[stop, np.where(side == 1, end, known)], [begin, start]]
    bounds = np.array([whole, first, second]).transpose(2, 0, 3, 1)
    is_used = (bounds[0] < bounds[1]).any(axis=(0, 1))
    return _losses(medians, node, order, bounds[..., is_used], node.take(begin))


def _marks(node: Node[object], candidates: Candidates, runs: Runs) -> tuple[Indices, Marks]:
    """The rows in order of rank with the missing values last, and where the rows of each branch lie in that order."""
    ranks = np.where(runs.ranks == NO_BRANCH, len(runs.values), runs.ranks)
    order = ranks.argsort()
    start, stop = ranks[order].searchsorted([runs.start, runs.stop])
    known = np.full_like(start, np.count_nonzero(runs.ranks != NO_BRANCH))

    side = np.full_like(start, NO_BRANCH)
    if known[0] < len(ranks) and not candidates.missing.any():  # one branch takes the missing values (rule 16.2)
        # That is the branch with more rows than its run holds. To make each test and ask would take most of the time.
        before = np.append(0, (node.weights / node.data.weights[node.rows])[order].cumsum())
        to_first = candidates.rows[:, 0] - (before[stop] - before[start]) > (before[-1] - before[known]) / 2
        side = np.where(to_first, 0, 1)
    return order, Marks(np.zeros_like(start), start, stop, known, np.full_like(start, len(ranks)), side)


def _losses(medians: Medians, node: Indices, order: Indices, bounds: Indices, owner: Indices) -> Floats:
    """For many sets of rows, the weighted distance from the set's median, as a share of the loss of its `owner` node.

    Each set is some stretches of the rows in `order`: `bounds` is (start, stop) x sets x stretches. The rank of its
    median is found one bit at a time, as in a wavelet tree. The rows are parted by that bit and keep their order, so
    every stretch stays a stretch, and one pass of running sums serves all the sets. That takes n log n steps in all.
    """
    ranks, shares = medians.ranks.take(order), medians.shares.take(order)
    distances = medians.distances.take(medians.first.take(node) + ranks)
    exact = digits(np.concatenate([shares, shares * distances, [0]]))  # with the 0, not all the terms are 1
    assert exact.places is not None
    terms = exact.places[:, :-1].reshape(len(exact.units), 2, -1)  # places x (weight, weighted distance) x rows

    def sums_within(terms: Sums, bounds: Indices) -> Sums:
        running = np.zeros((*terms.shape[:-1], len(order) + 1), np.int64)
        terms.cumsum(axis=-1, out=running[..., 1:])
        sums: Sums = np.einsum("...s->...", running.take(bounds[1], axis=-1) - running.take(bounds[0], axis=-1))
        return sums

    whole = sums_within(terms, bounds)
    below, median = np.zeros_like(whole), np.zeros(whole.shape[2:], np.intp)
    for bit in reversed(range(int(ranks.max()).bit_length())):
        is_low = (ranks >> bit) & 1 == 0
        lower = sums_within(terms * is_low, bounds)
        is_above = exact.rounded((whole - 2 * (below + lower))[:, 0], signed=True) > 0
        below, median = below + lower * is_above, 2 * median + is_above
        lows = np.concatenate([[0], is_low.cumsum()])
        bounds = np.where(is_above[..., None], lows[-1] + bounds - lows[bounds], lows[bounds])
        parted = (~is_low).argsort(kind="stable")
        ranks, terms = ranks[parted], terms.take(parted, axis=-1)
    # Σ w |y - m| is Σ w (y - m) over the rows from the median up, less the same over the rows below it.
    weight, weighted_sum = exact.rounded(whole - 2 * below, signed=True)
    at_median = medians.distances.take(medians.first.take(owner) + median)
    return share(weighted_sum - at_median * weight, medians.spread.take(owner))
