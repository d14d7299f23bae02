"""Absolute error (rule 15.2). A median cannot be found from sums, so this criterion reads the rows themselves."""

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.spec.candidates import Candidates
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import at_least
from ptree.spec.weights import digits, share, sums_by, total
from ptree.tree.questions import NO_BRANCH


def medians(targets: Floats, weights: Floats) -> tuple[float, float]:
    """The lowest and the highest weighted median.

    >>> medians(np.array([4.0, 1.0, 9.0]), np.array([0.1, 0.3, 0.2]))
    (1.0, 4.0)
    """
    values, ranks = np.unique(targets, return_inverse=True)
    exact = digits(weights)
    sums = exact.tally(ranks, len(values))
    below, above = exact.rounded(sums.cumsum(axis=1)), exact.rounded(sums[:, ::-1].cumsum(axis=1))
    low, high = (at_least(2 * side, side[-1]).argmax() for side in (below, above))
    return values[low].item(), values[::-1][high].item()


def median_and_impurity(node: Node[object]) -> tuple[float, float]:
    """What a leaf says, and the mean distance from it."""
    targets = node.data.numbers[node.rows]
    low, high = medians(targets, node.weights)
    distances = node.weights / node.weight * np.abs(targets - low)
    return (low + high) / 2 + 0.0, sums_by(np.zeros_like(node.rows), distances, 1).item()


def gain(node: Node[object], candidates: Candidates) -> Floats:
    """Rule 4.4, as a share of the node's impurity."""
    if candidates.runs is None:
        tests = map(candidates.test, range(len(candidates.score)))
        router = own_branches if candidates.missing.any() else branches
        return np.array([_gain_of_groups(node, router(node, test)) for test in tests])

    # In order of rank, with the missing values last, each branch is up to three stretches of the rows.
    ranks, values, start, stop = candidates.runs
    ranks = np.where(ranks == NO_BRANCH, len(values), ranks)
    order = ranks.argsort()
    start, stop = ranks[order].searchsorted([start, stop])
    none, known = 0 * start, np.full(len(start), np.count_nonzero(ranks < len(values)))
    first_end = second_end = known
    if known[0] < len(ranks) and not candidates.missing.any():  # rule 16.2
        side = np.array([candidates.test(i).missing for i in range(len(start))])
        first_end, second_end = (np.where(side == branch, len(ranks), known) for branch in (0, 1))
    stretches = [
        [[none, np.maximum(first_end, second_end)], [none, none], [none, none]],
        [[start, stop], [none, none], [known, first_end]],
        [[none, start], [stop, known], [known, second_end]],
    ]
    whole, first, second = _distances(node, order, np.array(stretches).transpose(2, 0, 3, 1))
    gains: Floats = np.maximum(whole - first - second, 0)
    return gains


def _gain_of_groups(node: Node[object], branch: Indices) -> float:
    order = branch.argsort()
    edges = branch[order].searchsorted(np.arange(branch.max() + 2))
    distances = _distances(node, order, np.array([[edges[0], *edges[:-1]], [edges[-1], *edges[1:]]])[..., None])
    return max(0.0, float(distances[0] - total(distances[1:]))) if len(distances) > 1 else 0.0


def _distances(node: Node[object], order: Indices, bounds: Indices) -> Floats:
    """For many sets of rows, the weighted distance from their median, as a share of the node's.

    Each set is some stretches of the rows in `order`: `bounds` is (start, stop) x sets x stretches. Its median is found
    a bit of its rank at a time. The rows are parted by that bit and keep their order, so every stretch stays a stretch,
    and one pass of running sums serves all the sets: n log n in all.
    """
    targets = node.data.numbers[node.rows[order]]
    values, ranks = np.unique(targets, return_inverse=True)
    low, _ = medians(targets, node.weights[order])
    values = np.ldexp(values - low, -np.frexp(values[-1] - values[0])[1])
    shares = node.weights[order] / node.weight
    scale = sums_by(0 * order, shares * np.abs(values[ranks]), 1)
    exact = digits(np.concatenate([shares, shares * values[ranks], [0]]))
    assert exact.places is not None
    terms = exact.places[:, :-1].reshape(len(exact.units), 2, -1)

    def sums_within(terms: Indices, bounds: Indices) -> Indices:
        running = np.insert(terms.cumsum(axis=-1), 0, 0, axis=-1)
        sums: Indices = np.einsum("...s->...", running.take(bounds[1], axis=-1) - running.take(bounds[0], axis=-1))
        return sums

    whole = sums_within(terms, bounds)
    below, median = np.zeros_like(whole), np.zeros(whole.shape[2:], np.intp)
    for bit in reversed(range((len(values) - 1).bit_length())):
        is_low = (ranks >> bit) & 1 == 0
        lower = sums_within(terms * is_low, bounds)
        is_above = exact.rounded((whole - 2 * (below + lower))[:, 0], signed=True) > 0
        below, median = below + lower * is_above, 2 * median + is_above
        lows = np.insert(is_low.cumsum(), 0, 0)
        bounds = np.where(is_above[..., None], lows[-1] + bounds - lows[bounds], lows[bounds])
        parted = (~is_low).argsort(kind="stable")
        ranks, terms = ranks[parted], terms.take(parted, axis=-1)
    weight, weighted_sum = exact.rounded(whole - 2 * below, signed=True)
    return share(weighted_sum - values[median] * weight, scale)
