"""The candidates of many nodes and features at once, from the exact sums of their values (rules 2 and 3)."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from toolz import groupby

from ptree.arrays import Floats, Indices, Mask
from ptree.engine.level import Level
from ptree.engine.segments import begins, blocks, running
from ptree.spec import subsets
from ptree.spec.extra_subsets import Targets, by_two_medians, joining_the_zeros, zeros_test
from ptree.spec.weights import Sums
from ptree.tree.questions import DiscreteTest
from ptree.tree.schema import Discrete


class Bins(NamedTuple):
    """A bin for each known value of a feature at a node. The bins of one such *pair* lie together, by rising value."""

    node: Indices
    feature: Indices
    value: Floats
    sums: Sums
    """See `Level.tally`."""

    def among(self, wanted: Mask) -> "Bins":
        (kept,) = wanted.nonzero()
        return Bins._make([each.take(kept, axis=-1) for each in self])


class Runs(NamedTuple):
    """Candidates whose first branch takes the values from `start` up to `stop` in a sorted list of values."""

    codes: Floats
    """The lists, padded with NaN."""
    order: Indices
    """By candidate: the number of its list."""
    start: Indices
    stop: Indices

    def take(self, chosen: Indices) -> "Runs":
        return Runs(self.codes, self.order.take(chosen), self.start.take(chosen), self.stop.take(chosen))


class Batch(NamedTuple):
    """Candidates. Those of one node and feature are in tie order (rule 8.3)."""

    node: Indices
    feature: Indices
    sums: Sums
    """Digits x branches x candidates."""
    low: Floats
    """The value below a cut, or the one that is set against the rest."""
    high: Floats
    """The value above a cut."""
    test: Callable[[int], DiscreteTest] | None = None
    """Makes the test of any other kind of candidate."""
    runs: Runs | None = None


def two_way(node: Indices, feature: Indices, first: Sums, known: Sums, low: Floats, high: Floats) -> Batch:
    sums = np.empty((len(first), 2, len(node)), np.int64)
    sums[:, 0] = first
    np.subtract(known, first, out=sums[:, 1])
    return Batch(node, feature, sums, low, high)


def pairs_of(level: Level, bins: Bins) -> tuple[Indices, Indices]:
    """Where the bins of each pair start, and how many they are, for the pairs that have two or more."""
    (starts,) = begins(bins.feature * len(level) + bins.node).nonzero()
    sizes = np.concatenate([starts[1:], [len(bins.node)]])[: len(starts)] - starts
    (kept,) = (sizes > 1).nonzero()
    return starts.take(kept), sizes.take(kept)


def cuts_and_singles(level: Level, bins: Bins) -> Iterator[Batch]:
    """A cut after each value of a continuous feature, and each value of a discrete one against the rest."""
    edges = np.ones(len(bins.node) + 1, bool)  # where each pair starts, and the last ends
    edges[1:-1] = (bins.node[1:] != bins.node[:-1]) | (bins.feature[1:] != bins.feature[:-1])
    discrete = level.columns.discrete.take(bins.feature)
    (last,) = (~edges[1:] | (discrete & ~edges[:-1])).nonzero()
    if not len(last):
        return
    (bounds,), pair, before = edges.nonzero(), edges.cumsum().take(last), running(bins.sums)
    start, end = bounds.take(pair - 1), bounds.take(pair)
    after = last + 1
    first = before.take(after, axis=1) - before.take(np.where(discrete.take(last), last, start), axis=1)
    known = before.take(end, axis=1) - before.take(start, axis=1)
    low, high = bins.value.take(last), bins.value.take(after, mode="clip")
    yield two_way(bins.node.take(last), bins.feature.take(last), first, known, low, high)


def multiway(level: Level, bins: Bins) -> Iterator[Batch]:
    """One candidate for each pair (rule 3.1)."""
    test_of = cache(lambda j: DiscreteTest(_feature(level, j).name, tuple(zip(_feature(level, j).values))))
    for starts, _, sums in _side_by_side(level, bins, exactly=False):
        features = bins.feature.take(starts).tolist()
        yield _listed(bins, starts, sums, lambda i, features=features: test_of(features[i]))  # type: ignore[misc]


def all_subsets(level: Level, bins: Bins, by_ordering: bool) -> Iterator[Batch]:
    """Rules 3.3 and 3.4."""
    for starts, sizes, sums in _side_by_side(level, bins, exactly=True):
        if by_ordering and sizes[0] > subsets.ALWAYS_ENUMERATED:
            order = subsets.sorted_by(_keys(level, bins, starts, sums)[:, 0])
            yield _runs(level, bins, starts, sizes, sums, order, *subsets.shortlisted_runs(order))
            continue
        every = subsets.first_groups(_feature(level, bins.feature.item(starts[0])), sizes.item(0))
        for pairs in blocks(len(starts), len(every) * len(sums)):
            for some in blocks(len(every), len(sums)):
                yield _groups(level, bins, starts[pairs], sums[:, :, pairs], every[some])


def ordered_subsets(level: Level, bins: Bins, with_missing: bool) -> Iterator[Batch]:
    """Rules 3.6 and 3.7."""
    for starts, sizes, sums in _side_by_side(level, bins, exactly=False):
        keys, width = _keys(level, bins, starts, sums), sums.shape[1]
        pairs, orders = np.nonzero(keys.any(axis=2) | bool(level.moments))  # the classes that have known rows
        for block in blocks(len(pairs), len(sums) * width // 4):
            pair = pairs[block]
            order = subsets.sorted_by(np.where(np.arange(width) < sizes[pair, None], keys[pair, orders[block]], np.inf))
            stop = np.broadcast_to(np.arange(1, width), (len(pair), width - 1))
            yield _runs(level, bins, starts[pair], sizes[pair], sums.take(pair, axis=2), order, 0 * stop, stop)
        if level.data.schema.criterion == "poisson":
            yield from _with_the_zeros(level, bins, starts, sizes, sums, with_missing)
        if level.medians:
            yield from _by_two_medians(level, bins, starts, sizes, sums, with_missing)


def _by_two_medians(
    level: Level, bins: Bins, starts: Indices, sizes: Indices, sums: Sums, with_missing: bool
) -> Iterator[Batch]:
    """Rule 3.7 under absolute error. The search is the definition's, for one node and feature at a time."""
    is_first, data = np.zeros((len(starts), sums.shape[1]), bool), level.data
    for node, own_pairs in groupby(bins.node.take(starts).item, (sizes > 2).nonzero()[0].tolist()).items():
        own = slice(*level.starts[node : node + 2])
        rows = level.rows[own]
        targets = Targets(data.numbers.take(rows), level.weights[own] / level.weight[node])
        for pair in own_pairs:
            start, size = starts.item(pair), sizes.item(pair)
            position, codes = bins.feature.item(start), bins.value[start : start + size]
            feature, cells = _feature(level, position), data.cells[position].take(rows)
            is_first[pair, :size] = by_two_medians(feature, codes, cells, targets, with_missing)
    count = is_first.sum(axis=1)
    (pairs,) = ((count > 0) & (count < sizes)).nonzero()
    if len(pairs):
        order, stop = (~is_first[pairs]).argsort(axis=1, kind="stable"), count[pairs, None]
        yield _runs(level, bins, starts[pairs], sizes[pairs], sums.take(pairs, axis=2), order, 0 * stop, stop)


def _with_the_zeros(
    level: Level, bins: Bins, starts: Indices, sizes: Indices, sums: Sums, with_missing: bool
) -> Iterator[Batch]:
    """Rule 3.7 under Poisson deviance."""
    missing = level.rounded(level.sums.take(bins.node.take(starts), axis=1) - sums.sum(axis=1))[0]
    is_zero, joins = joining_the_zeros(level.rounded(sums)[0], missing * with_missing)
    pair, other = joins.nonzero()
    first = sums[:, other, pair] + (sums * is_zero.T).sum(axis=1)[:, pair]

    def test(i: int) -> DiscreteTest:
        start, size = starts.item(pair[i]), sizes.item(pair[i])
        feature, codes = _feature(level, bins.feature.item(start)), bins.value[start : start + size]
        return zeros_test(feature, codes, is_zero[pair[i], :size], other.item(i))

    if len(pair):
        yield _listed(bins, starts[pair], np.stack([first, sums.sum(axis=1)[:, pair] - first], axis=1), test)


def _side_by_side(level: Level, bins: Bins, exactly: bool) -> Iterator[tuple[Indices, Indices, Sums]]:
    """Pairs with about, or `exactly`, as many values: their starts, sizes, and sums x values x pairs, padded."""
    starts, sizes = pairs_of(level, bins)
    kinds = sizes if exactly else np.frexp(sizes - 1)[1] // 2 * (len(sizes) * sizes.max(initial=0) > FEW_BINS)
    for kind in sorted(set(kinds.tolist()), reverse=True):
        (own,) = (kinds == kind).nonzero()
        ranks = np.arange(sizes[own].max())[:, None]
        sums = bins.sums.take(starts[own] + ranks, axis=1, mode="clip") * (ranks < sizes[own])
        yield starts[own], sizes[own], sums


FEW_BINS = 4096
"""Up to this many bins, it is quicker to pad every pair to the size of the largest than to group pairs by size."""


def _keys(level: Level, bins: Bins, starts: Indices, sums: Sums) -> Floats:
    """Pairs x orders x values: what rule 3.6 sorts by."""
    counts, *extras = level.rounded(sums)
    if not level.moments:
        return subsets.class_shares(counts)
    node = bins.node.take(starts)
    return subsets.value_means(counts, extras[0], level.weight[node], level.moments.deviation[node])


def _runs(
    level: Level, bins: Bins, starts: Indices, sizes: Indices, sums: Sums, order: Indices, start: Indices, stop: Indices
) -> Batch:
    """Candidates whose first group is a run of the values in `order`. `order`, `start` and `stop` are by pair."""
    pair, which = (stop - start < sizes[:, None]).nonzero()
    start, stop = start[pair, which], stop[pair, which]
    before = running(sums[:, order, np.arange(len(order))[:, None]])
    first = before[:, pair, stop] - before[:, pair, start]
    codes = np.where(order < sizes[:, None], bins.value.take(starts[:, None] + order, mode="clip"), np.nan)

    def test(i: int) -> DiscreteTest:
        at, run = pair.item(i), slice(start.item(i), stop.item(i))
        others = np.concatenate([codes[at, : run.start], codes[at, run.stop : sizes[at]]])
        return subsets.subset_test(_feature(level, bins.feature.item(starts[at])), codes[at, run], others)

    sides = np.stack([first, before[:, pair, -1] - first], axis=1)
    return _listed(bins, starts[pair], sides, test)._replace(runs=Runs(codes, pair, start, stop))


def _groups(level: Level, bins: Bins, starts: Indices, sums: Sums, groups: Mask) -> Batch:
    first = subsets.sums_of_groups(sums, groups)
    sides = np.stack([first, sums.sum(axis=1, keepdims=True) - first], axis=1).swapaxes(2, 3)

    def test(i: int) -> DiscreteTest:
        start, members = starts[i // len(groups)], groups[i % len(groups)]
        codes = bins.value[start : start + len(members)]
        return subsets.subset_test(_feature(level, bins.feature.item(start)), codes[members], codes[~members])

    return _listed(bins, starts.repeat(len(groups)), sides.reshape(len(sums), 2, -1), test)


def _listed(bins: Bins, starts: Indices, sums: Sums, test: Callable[[int], DiscreteTest]) -> Batch:
    unset = np.full(len(starts), np.nan)
    return Batch(bins.node.take(starts), bins.feature.take(starts), sums, unset, unset, test)


def _feature(level: Level, position: int) -> Discrete:
    return level.data.schema.discrete(level.data.schema.names[position])
