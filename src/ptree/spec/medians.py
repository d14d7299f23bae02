"""Absolute error (rule 15.2). A median cannot be found from sums, so this criterion reads the rows themselves."""

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.spec.candidates import Candidates, Runs
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import at_least
from ptree.spec.weights import Sums, digits, share, sums_by, total
from ptree.tree.questions import NO_BRANCH


def medians(targets: Floats, weights: Floats) -> tuple[float, float]:
    """The lowest and the highest weighted median.

    >>> medians(np.array([4.0, 1.0, 9.0]), np.array([0.1, 0.3, 0.2]))
    (1.0, 4.0)
    """
    values, ranks = np.unique(targets, return_inverse=True)
    exact = digits(weights)
    sums = exact.tally(ranks, len(values))

    def first_to_reach_half(values: Floats, sums: Sums) -> float:
        so_far = exact.rounded(sums.cumsum(axis=1))
        return values.item(at_least(2 * so_far, so_far[-1]).argmax())

    return first_to_reach_half(values, sums), first_to_reach_half(values[::-1], sums[:, ::-1])


def median_and_impurity(node: Node[object]) -> tuple[float, float]:
    """What a leaf says, and the mean distance from it."""
    targets = node.data.numbers[node.rows]
    low, high = medians(targets, node.weights)
    distances = node.weights / node.weight * np.abs(targets - low)
    return (low + high) / 2 + 0.0, sums_by(np.zeros_like(node.rows), distances, 1).item()


def gain(node: Node[object], candidates: Candidates) -> Floats:
    """Rule 4.4, as a share of the node's impurity: the distance from one median, less that from each branch's own."""
    if candidates.runs:
        order, stretches = _stretches(node, candidates, candidates.runs)
        whole, first, second = _distances(node, order, stretches)
        gains: Floats = np.maximum(whole - first - second, 0)
        return gains
    route = own_branches if candidates.missing.any() else branches
    tests = map(candidates.test, range(len(candidates.score)))
    return np.array([_gain_of_groups(node, route(node, test)) for test in tests])


def _gain_of_groups(node: Node[object], branch: Indices) -> float:
    order = branch.argsort()
    edges = branch[order].searchsorted(np.arange(branch.max() + 2))
    starts, stops = [edges[0], *edges[:-1]], [edges[-1], *edges[1:]]  # all the known rows, and then each branch
    distances = _distances(node, order, np.array([starts, stops])[..., None])
    return max(0.0, float(distances[0] - total(distances[1:]))) if len(distances) > 1 else 0.0


# The rest is only for speed: it finds the medians on both sides of all a feature's cuts at once.


def _stretches(node: Node[object], candidates: Candidates, runs: Runs) -> tuple[Indices, Indices]:
    """The rows in order of rank, the missing values last; and where in that order the rows of each branch lie."""
    ranks = np.where(runs.ranks == NO_BRANCH, len(runs.values), runs.ranks)
    order = ranks.argsort()
    start, stop = ranks[order].searchsorted([runs.start, runs.stop])
    zero = np.zeros_like(start)
    known = zero + np.count_nonzero(runs.ranks != NO_BRANCH)

    first_end = second_end = known
    if known[0] < len(ranks) and not candidates.missing.any():  # one branch takes the missing values (rule 16.2)
        # It is the one with more rows than its stretches hold. To make each test and ask would take most of the time.
        before = np.append(0, (node.weights / node.data.weights[node.rows])[order].cumsum())
        to_first = candidates.rows[:, 0] - (before[stop] - before[start]) > (before[-1] - before[known]) / 2
        first_end, second_end = np.where(to_first, len(ranks), known), np.where(to_first, known, len(ranks))
    whole = [[zero, np.maximum(first_end, second_end)], [zero, zero], [zero, zero]]
    first = [[start, stop], [zero, zero], [known, first_end]]
    second = [[zero, start], [stop, known], [known, second_end]]
    return order, np.array([whole, first, second]).transpose(2, 0, 3, 1)


def _distances(node: Node[object], order: Indices, bounds: Indices) -> Floats:
    """For many sets of rows, the weighted distance from their median, as a share of the node's.

    Each set is some stretches of the rows in `order`: `bounds` is (start, stop) x sets x stretches. Its median is found
    a bit of its rank at a time, as in a wavelet tree. The rows are parted by that bit and keep their order, so every
    stretch stays a stretch, and one pass of running sums serves all the sets: n log n in all.
    """
    targets, shares = node.data.numbers[node.rows[order]], node.weights[order] / node.weight
    values, ranks = np.unique(targets, return_inverse=True)
    centre, _ = medians(targets, node.weights[order])
    values = np.ldexp(values - centre, -np.frexp(values[-1] - values[0])[1])
    node_distance = sums_by(np.zeros_like(order), shares * np.abs(values[ranks]), 1)
    exact = digits(np.concatenate([shares, shares * values[ranks], [0]]))  # with the 0, not all the terms are 1
    assert exact.places is not None
    terms = exact.places[:, :-1].reshape(len(exact.units), 2, -1)  # places x (weight, weighted target) x rows

    def sums_within(terms: Sums, bounds: Indices) -> Sums:
        running = np.concatenate([0 * terms[..., :1], terms.cumsum(axis=-1)], axis=-1)
        sums: Sums = np.einsum("...s->...", running.take(bounds[1], axis=-1) - running.take(bounds[0], axis=-1))
        return sums

    whole = sums_within(terms, bounds)
    below, median = np.zeros_like(whole), np.zeros(whole.shape[2:], np.intp)
    for bit in reversed(range((len(values) - 1).bit_length())):
        is_low = (ranks >> bit) & 1 == 0
        lower = sums_within(terms * is_low, bounds)
        is_above = exact.rounded((whole - 2 * (below + lower))[:, 0], signed=True) > 0
        below, median = below + lower * is_above, 2 * median + is_above
        lows = np.concatenate([[0], is_low.cumsum()])
        bounds = np.where(is_above[..., None], lows[-1] + bounds - lows[bounds], lows[bounds])
        parted = (~is_low).argsort(kind="stable")
        ranks, terms = ranks[parted], terms.take(parted, axis=-1)
    # Σ w |y - m| is Σ w (y - m) over the rows from the median up, less the same over those below it.
    weight, weighted_sum = exact.rounded(whole - 2 * below, signed=True)
    return share(weighted_sum - values[median] * weight, node_distance)
