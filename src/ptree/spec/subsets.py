"""Two groups of a discrete feature's values (rules 3.3, 3.4 and 3.6)."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.errors import PtreeError
from ptree.limits import MAX_SUBSET_VALUES
from ptree.spec.candidates import MOST_CELLS, Candidates, Runs, distinct_values, tabulate, two_sides
from ptree.spec.gain import proportions
from ptree.spec.partition import COUNTS, RESIDUALS, Node
from ptree.spec.ties import TOLERANCE
from ptree.spec.weights import Sums, share, total
from ptree.tree.questions import NO_BRANCH, DiscreteTest
from ptree.tree.schema import Discrete

ALWAYS_ENUMERATED = 8
"""Up to this many present values, every subset is tried (rule 3.4)."""


def subsets(node: Node[object], feature: Discrete, by_ordering: bool) -> Iterator[Candidates]:
    """Every way to make two groups (rule 3.3). `by_ordering` says that Breiman's theorem holds (rule 3.4)."""
    codes, ranks = distinct_values(node.cells(feature.name))
    sums, missing = node.tally(ranks, len(codes))
    if by_ordering and len(codes) > ALWAYS_ENUMERATED:
        order = sorted_by(sort_keys(node, sums)[0])
        yield _from_runs(node, feature, codes, ranks, order, *shortlisted_runs(order))
    elif len(codes) > 1:
        every = first_groups(feature, len(codes))
        batch_size = max(1, MOST_CELLS // sums.shape[-1])
        for start in range(0, len(every), batch_size):
            groups = every[start : start + batch_size]
            sides = two_sides(sums_of_groups(sums, groups), whole=sums.sum(axis=1, keepdims=True))
            yield tabulate(node, feature.name, partial(_group_test, feature, codes, groups), sides, missing)


def ordered_subsets(node: Node[object], feature: Discrete) -> Iterator[Candidates]:
    """The prefixes of the values, sorted by each class's share in turn or by their mean (rule 3.6)."""
    codes, ranks = distinct_values(node.cells(feature.name))
    if len(codes) > 1:
        sums, _ = node.tally(ranks, len(codes))
        stop = np.arange(1, len(codes))
        for order in sorted_by(sort_keys(node, sums)):
            yield _from_runs(node, feature, codes, ranks, order, np.zeros_like(stop), stop)


def sort_keys(node: Node[object], sums: Sums) -> Floats:
    """Orders x values: what rule 3.6 sorts a node's values by, from the sums of each."""
    table = node.terms.rounded(sums)
    counts = table[:, COUNTS]
    if node.moments:
        return value_means(counts, table[:, RESIDUALS], np.array(node.weight), node.moments.deviation[0])
    keys: Floats = class_shares(counts)[counts.any(axis=0)]
    return keys


def class_shares(counts: Floats) -> Floats:
    """From values x classes to classes x values: what rule 3.6 sorts by."""
    return proportions(counts).swapaxes(-1, -2)


def value_means(counts: Floats, residuals: Floats, weight: Floats, deviation: Floats) -> Floats:
    """What rule 3.6 sorts by for a numeric target: each value's mean, in standard deviations of its node."""
    return share(residuals, total(counts) / weight[..., None] * deviation[..., None])[..., None, :]


def sorted_by(keys: Floats) -> Indices:
    """The positions of some keys from low to high. Tied ones stay in the order that they have (rule 3.6).

    >>> sorted_by(np.array([0.5, 0.1 + 0.2, 0.3, 0.0]))
    array([3, 1, 2, 0])
    """
    order = keys.argsort(axis=-1)
    run, size = tied_runs(np.take_along_axis(keys, order, axis=-1)), keys.shape[-1]
    positions: Indices = np.sort(run * size + order, axis=-1) % size  # by run, and within it by position
    return positions


def tied_runs(rising: Floats) -> Indices:
    """The number of the run that each sorted key is in. A run goes on while each is tied with the one before."""
    before = np.roll(rising, 1, axis=-1)
    runs: Indices = (rising > before + TOLERANCE * np.maximum(np.abs(before), 1)).cumsum(axis=-1)
    return runs


def shortlisted_runs(order: Indices) -> tuple[Indices, Indices]:
    """Rule 3.4's first groups, as runs of `order`: each single value, then each larger group at either end."""
    size = order.shape[-1]
    lengths = np.arange(2, size // 2 + 1)
    # Of two groups of one size, the one with the earlier value comes first.
    low, high = (np.minimum.accumulate(end, axis=-1)[..., lengths - 1] for end in (order, order[..., ::-1]))
    leading = np.where(low < high, 0, size - lengths)
    ends = np.stack([leading, size - lengths - leading], axis=-1).reshape(*order.shape[:-1], -1)
    count = 2 * size - 3  # the two halves of an even number of values are one candidate
    start = np.concatenate([order.argsort(axis=-1), ends], axis=-1)[..., :count]
    return start, start + np.concatenate([np.ones(size, np.intp), lengths.repeat(2)])[:count]


def first_groups(feature: Discrete, size: int) -> Mask:
    """Subsets x present values: which values are in the first group, in tie order (rule 3.3)."""
    if size > MAX_SUBSET_VALUES:
        raise PtreeError(
            f"feature {feature.name!r} has {size} values at one node, and an exact subset search stops at "
            f"{MAX_SUBSET_VALUES} unless Breiman's theorem holds (rule 3.4); use ordered_subset, which has no limit"
        )
    return _first_groups(size)


@cache
def _first_groups(size: int) -> Mask:
    batches = []
    for count in range(1, size // 2 + 1):
        groups = np.array([group for group in combinations(range(size), count) if 2 * count < size or group[0] == 0])
        batches.append(np.zeros((len(groups), size), bool))
        np.put_along_axis(batches[-1], groups, True, axis=1)
    return np.concatenate(batches)


def sums_of_groups(sums: Sums, groups: Mask) -> Sums:
    """From values x columns to groups x columns. Floats hold these sums exactly, and multiply far faster."""
    return (groups.astype(np.float64) @ sums.astype(np.float64)).astype(np.int64)


def subset_test(feature: Discrete, first: Floats, second: Floats) -> DiscreteTest:
    """The test for two groups of codes, each listed in value order."""
    groups = (tuple(feature.values[int(code)] for code in sorted(codes.tolist())) for codes in (first, second))
    return DiscreteTest(feature.name, tuple(groups))


def _group_test(feature: Discrete, codes: Floats, groups: Mask, i: int) -> DiscreteTest:
    return subset_test(feature, codes[groups[i]], codes[~groups[i]])


def _from_runs(
    node: Node[object], feature: Discrete, codes: Floats, ranks: Indices, order: Indices, start: Indices, stop: Indices
) -> Candidates:
    """The candidates whose first group is the values from `start` up to `stop` in this order."""
    codes, ranks = codes[order], np.append(order.argsort(), NO_BRANCH)[ranks]
    sums, missing = node.tally(ranks, len(codes))
    running = np.insert(sums.cumsum(axis=1), 0, 0, axis=1)

    def test(i: int) -> DiscreteTest:
        return subset_test(feature, codes[start[i] : stop[i]], np.delete(codes, slice(start[i], stop[i])))

    sides = two_sides(running[:, stop] - running[:, start], running[:, -1:])
    return tabulate(node, feature.name, test, sides, missing, Runs(ranks, codes, start, stop))
