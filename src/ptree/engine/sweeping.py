"""Columns of many values are kept sorted, and read from low to high. A *place* is a flat position in `Level.order`."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.engine.candidates import Batch, two_way
from ptree.engine.estimates import SHARE_MARGIN, Estimator, Gains, Sides, estimator, minimums, unbeatable
from ptree.engine.level import Level
from ptree.engine.medians import AbsoluteError
from ptree.engine.segments import BLOCK, begins, blocks, owners, ranges, running, uneven_blocks
from ptree.spec.options import Options
from ptree.spec.weights import Sums


def screened_cuts(level: Level, options: Options) -> Iterator[Batch]:
    """The cuts of the swept continuous columns, except those that an estimate rules out."""
    if not len(level.columns.swept.features):
        return
    cuts, known = _promising(level, options)
    column, entry = np.divmod(cuts, len(level.rows))
    node = level.node.take(entry)
    if len(cuts) * len(level.sums) + level.order.size <= BLOCK:
        parts = [slice(None)] if len(cuts) else []
    else:
        parts = list(uneven_blocks(len(level.sums) + level.sizes.take(node) * begins(cuts - entry + node) // 2))
    for part in parts:
        yield _cuts(level, cuts[part], column[part], node[part], known)


def _cuts(level: Level, cuts: Indices, column: Indices, node: Indices, known: Indices | None) -> Batch:
    """The exact tables of the cuts after some places, which are in rising order."""
    first = column * len(level.rows) + level.starts.take(node)
    opens, sizes = begins(first), level.sizes.take(node)
    (heads,), pair = opens.nonzero(), opens.cumsum() - 1
    whole = level.sums.take(node, axis=1)
    if known is not None:
        count = known[column, node]
        whole -= _add_up(level, (first + count).take(heads), (sizes - count).take(heads)).take(pair, axis=1)
        sizes = count

    # Each cut adds the entries since the one before. A first cut past the middle is read from the other end.
    since = np.where(opens, first, np.concatenate([cuts[:1], cuts[:-1]]) + 1)
    length = cuts + 1 - since
    backwards = opens & (2 * length > sizes)
    steps = _add_up(level, np.where(backwards, cuts + 1, since), np.where(backwards, sizes - length, length))
    before = running(np.where(backwards, whole - steps, steps))
    left = before[:, 1:] - before.take(heads.take(pair), axis=1)

    feature = level.columns.swept.features.take(column)
    low, high = _values(level, feature, level.order.take([cuts, cuts + 1]))
    return two_way(node, feature, left, whole, low, high)


def _add_up(level: Level, places: Indices, sizes: Indices) -> Sums:
    return level.tally(level.order.take(ranges(places, sizes)).astype(np.intp), owners(sizes), len(sizes))


def _values(level: Level, features: Indices, entries: NDArray[np.signedinteger]) -> Floats:
    return level.data.cells.take(level.rows.take(entries) + features * len(level.data))


def _promising(level: Level, options: Options) -> tuple[Indices, Indices | None]:
    """The places after which a cut may be its node's best or, under gain ratio, its feature's.

    The second result is the number of known entries, columns x nodes, if any column has missing values.
    """
    estimate, each_feature = _estimator(level, options), options.criterion == "gain_ratio"
    length, best = len(level.rows), np.zeros(len(level))
    known = np.tile(level.sizes, (len(level.order), 1)) if level.columns.swept.has_missing.any() else None
    found, gains, are_sure = [], [], []
    for block, gain, possible, sure, is_known in _estimates(level, estimate, options):
        highest = np.maximum.reduceat(gain if sure is None else gain * sure, level.starts[:-1], axis=1)
        np.maximum(best, highest.max(axis=0), out=best)
        bar = ((highest if each_feature else best[None]) - estimate.margin).astype(gain.dtype)
        (good,) = ((gain >= bar.repeat(level.sizes, axis=1)) & possible).ravel().nonzero()
        found.append(good + ((block - np.arange(len(block))) * length).take(good // length))
        gains.append(gain.take(good))
        are_sure.append(np.ones(len(good), bool) if sure is None else sure.take(good, mode="wrap"))
        if known is not None and is_known is not None:
            known[block] = np.add.reduceat(is_known, level.starts[:-1], axis=1, dtype=np.intp)

    cuts = np.concatenate(found)
    if not each_feature:
        node, gain = level.node.take(cuts % length), np.concatenate(gains)
        wanted = gain >= (best - estimate.margin).take(node)
        if len(cuts) > 2 * len(level) and known is None:
            # Ties go to the first, so a cut that none can beat rules out those after it.
            perfect = gain > (unbeatable(level, options) + estimate.margin).take(node)
            if estimate.least_gain is not None:  # where no cut gains anything, they all tie
                has_gain = np.zeros(len(level), bool)
                has_gain[node[gain >= (estimate.least_gain - 2 * estimate.margin).take(node)]] = True
                perfect |= np.concatenate(are_sure) & ~has_gain.take(node)
            last = np.full(len(level), level.order.size)
            np.minimum.at(last, node[perfect], cuts[perfect])
            wanted &= cuts <= last.take(node)
        cuts = cuts[wanted]
    cuts.sort(kind="stable")  # a merge: they are in a few sorted runs
    return cuts[begins(cuts)] if options.missing_policy == "learned" else cuts, known


def _estimator(level: Level, options: Options) -> Estimator:
    return AbsoluteError(level, level.medians) if level.medians else estimator(level, options)


class _Estimates(NamedTuple):
    """A block of columns. The other fields describe a cut after each entry of those columns."""

    block: Indices
    gain: Gains
    possible: Mask
    """Whether the cut may be a candidate."""
    sure: Mask | None
    """Whether the cut is sure to be a candidate, or `None` if every possible cut is."""
    known: Mask | None
    """Whether the entry's value is known; `None` if all are."""


def _estimates(level: Level, estimate: Estimator, options: Options) -> Iterator[_Estimates]:
    swept, limits = level.columns.swept, minimums(level, options, estimate)
    inside = np.ones((1, len(level.rows)), bool)
    inside[0, level.starts[1:] - 1] = False  # the gain after a node's last entry is 0, so it sets no bar

    def room(each_sides: list[Sides]) -> list[Mask]:
        """Whether each cut may leave both sides their minimums, and whether it surely does."""
        spares = [np.minimum(own.left, own.right) - least for own, (_, least) in zip(each_sides, limits, strict=True)]
        return [reduce(np.minimum, spares) >= margin for margin in (-SHARE_MARGIN, SHARE_MARGIN) if spares]

    common = [amounts.common for amounts, _ in limits if amounts.common]
    common_room = room(common) if len(common) == len(limits) else None

    def estimated(order: Indices, known: Mask | None) -> tuple[Gains, list[Mask]]:
        sides = estimate.weights.sides(order, known)
        gains = estimate.gains(order, known, sides)
        if known is None and common_room is not None:
            return gains, common_room
        return gains, room([sides if each is estimate.weights else each.sides(order, known) for each, _ in limits])

    for kind, alike in swept.kinds.items():
        for part in blocks(len(alike), len(level.rows)):
            block = alike[part]
            order = level.order[block].astype(np.intp)
            possible, sure, known = inside, None, None
            if kind:
                places = level.rows.take(order)
                places += (swept.repeats.cumsum()[block, None] - 1) * len(level.data)
                ranks = swept.ranks.take(places)
                possible = sure = _rises(ranks) & inside
                known = ranks > 0 if kind == 2 else None

            if known is None or options.missing_policy != "learned":
                variants = [estimated(order, known)]
            else:  # the missing rows count as known, and lie at one end or the other
                moved, other = _with_missing_first(level, known), np.empty_like(order)
                other.ravel()[moved] = order
                gain, masks = estimated(other, None)
                moved_back = gain.take(moved), [np.broadcast_to(each, order.shape).take(moved) for each in masks]
                variants = [estimated(order, None), moved_back]
            for gain, masks in variants:
                may_be, is_sure = [possible & each for each in masks] or (possible, sure)
                yield _Estimates(block, gain, may_be, is_sure, known)


def _with_missing_first(level: Level, known: Mask) -> Indices:
    """The flat position that each entry of some columns would have, if each node's missing values came first."""
    missing = np.add.reduceat(~known, level.starts[:-1], axis=1, dtype=np.intp).repeat(level.sizes, axis=1)
    places: Indices = np.arange(known.size).reshape(known.shape) + missing - ~known * level.sizes.repeat(level.sizes)
    return places


def _rises(values: NDArray[np.int32]) -> Mask:
    """Whether the next value is greater."""
    rises = np.zeros(values.shape, bool)
    np.greater(values.ravel()[1:], values.ravel()[:-1], out=rises.ravel()[:-1])
    return rises
