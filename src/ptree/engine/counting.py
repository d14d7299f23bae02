"""Columns of few values need no sorting: each node has a counter for each class and value."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Indices, Mask
from ptree.engine.candidates import Bins
from ptree.engine.columns import Counted
from ptree.engine.estimates import information, unbeatable
from ptree.engine.level import Level
from ptree.engine.segments import blocks, owners, ranges, uneven_blocks
from ptree.spec.options import Options
from ptree.spec.weights import Digits, Sums

Rough: TypeAlias = NDArray[np.float32]

FEW_COUNTERS = 512
"""Screening no more counters than this costs more than it saves."""

MANY_COUNTERS = 100_000
"""Past this many at a level, it pays to give small nodes counters only for the classes that they have."""

MARGIN = 1e-3
"""Several times the error of a gain worked out in float32 from up to `MOST_COUNTED` values."""


def count(level: Level, group: Counted, screen: Options | None) -> Iterator[Bins]:
    """The bins of some counted columns; under a `screen`, only where a column may have its node's best candidate."""
    for nodes, classes in _alike(level, group):
        work = level.sizes[nodes] * group.slots.shape[1] + len(classes) * group.values.size
        for block in uneven_blocks(work // 3):
            yield _bins(level, group, nodes[block], classes[:, block], screen)


def _skips_classes(level: Level, group: Counted) -> bool:
    return level.classes > 2 and len(level) * level.classes * group.values.size > MANY_COUNTERS


def _alike(level: Level, group: Counted) -> Iterator[tuple[Indices, Indices]]:
    """Groups of nodes that have about as many classes. With each node come its classes, padded with absent ones."""
    if not _skips_classes(level, group):
        yield np.arange(len(level)), np.arange(level.classes)[:, None].repeat(len(level), axis=1)
        return
    absent = level.counts == 0
    present_first, present = absent.argsort(axis=0, kind="stable"), level.classes - absent.sum(axis=0)
    size_class = np.frexp(np.maximum(present, 2) - 1)[1]
    for each in set(size_class.tolist()):
        (nodes,) = (size_class == each).nonzero()
        yield nodes, present_first[: max(1, present[nodes].max()), nodes]


def _bins(level: Level, group: Counted, nodes: Indices, classes: Indices, screen: Options | None) -> Bins:
    counters, places = _counters(level, group, nodes, classes), len(level.digits.units)
    # Which of a tally's sums the counters have.
    lines = (np.arange(places)[:, None, None] * level.classes + classes).reshape(-1, len(nodes))
    extra_lines = np.arange(places * level.classes, len(level.sums))[:, None].repeat(len(nodes), axis=1)
    lines = np.concatenate([lines, extra_lines])
    totals = level.sums[lines, nodes]

    wanted = np.ones((len(nodes), len(group.features)), bool)
    if screen and counters[0].size * len(classes) > FEW_COUNTERS and _can_screen(level, group, screen):
        wanted = _promising(level, group, nodes, counters.swapaxes(1, 2), totals, len(classes), screen)

    node, column = wanted.nonzero()
    slots = node * group.values.size + column + np.arange(0, group.values.size, len(group.features))[:, None]
    kept = counters.reshape(len(counters), -1).take(slots, axis=1)  # sums x ranks x pairs
    kept[:, 0] = totals.take(node, axis=1) - kept[:, 1:].sum(axis=1)
    pair, rank = np.nonzero(kept[: places * len(classes), : len(group.values) - group.has_missing].any(axis=0).T)
    sums = kept.reshape(len(kept), -1).take(rank * len(node) + pair, axis=1)
    node, column = node.take(pair), column.take(pair)
    if _skips_classes(level, group):
        sums, counted = np.zeros((len(level.sums), len(pair)), np.int64), sums
        sums[lines.take(node, axis=1), np.arange(len(pair))] = counted
    return Bins(nodes.take(node), group.features.take(column), group.values[rank, column], sums)


def _counters(level: Level, group: Counted, nodes: Indices, classes: Indices) -> Sums:
    """Sums x nodes x ranks x columns, as in `Level.tally` but for these classes only. Rank 0 is not filled in."""
    sizes, width, span = level.sizes[nodes], group.slots.shape[1], group.values.size
    entries, node = ranges(level.starts[nodes], sizes), owners(sizes)
    place = np.zeros((level.classes, len(nodes)), np.intp)
    place[classes, np.arange(len(nodes))] = np.arange(classes.size).reshape(classes.shape)
    class_and_node = place.take(level.targets.take(entries) * len(nodes) + node)

    def add_up(exact: Digits, owner: Indices, size: int) -> Sums:
        sums = np.zeros((len(exact.units), size * span), np.int64)
        for part in blocks(len(entries), width // 3):
            keys = (owner[part] * span).repeat(width).reshape(-1, width)
            keys += group.slots.take(level.rows.take(entries[part]), axis=0)
            for i, own in enumerate(sums):
                np.add.at(
                    own, keys.ravel(), 1 if exact.places is None else exact.places[i, entries[part]].repeat(width)
                )
        return sums.reshape(-1, len(nodes), *group.values.shape)

    sums = add_up(level.digits, class_and_node, classes.size)
    return np.concatenate([sums, *(add_up(each, node, len(nodes)) for each in level.extras)]) if level.extras else sums


def _can_screen(level: Level, group: Counted, options: Options) -> bool:
    in_subsets = group.discrete and options.discrete in ("subset", "ordered_subset")
    learns = group.has_missing and options.missing_policy == "learned"
    return not (in_subsets or learns or options.criterion in ("gain_ratio", "poisson", "absolute_error"))


def _promising(
    level: Level, group: Counted, nodes: Indices, counters: Sums, totals: Sums, classes: int, options: Options
) -> Mask:
    """Nodes x columns: whether the column may have the node's best candidate. `counters` has ranks before nodes."""
    weight, margin = level.weight[nodes, None], np.array(MARGIN)

    def rough(sums: Sums) -> Rough:
        """Classes and extras x ranks x nodes x columns, as shares: float32 holds those whatever the weights."""
        if level.digits.places is None and not level.extras:
            figures = sums.astype(np.float32, order="C")
            return np.multiply(figures, (1 / weight).astype(np.float32), out=figures)
        counts, *extras = (each.T for each in level.rounded(sums, classes))
        units = [level.moments.deviation[nodes, None]] if level.moments else []
        scaled = [each[None] / unit for each, unit in zip(extras, [*units, size], strict=False)]
        return np.concatenate([counts / weight, *scaled], dtype=np.float32)

    size = np.add.reduceat(level.fractions, level.starts[:-1])[nodes, None] if options.min_branch_rows else weight
    by_rank, whole = rough(counters), rough(totals[:, None, :, None])
    if group.has_missing:
        by_rank, whole = by_rank[:, :-1], whole - by_rank[:, -1:]

    kind = options.discrete if group.discrete else "threshold"
    side = by_rank[:, 1:] if kind == "threshold" else by_rank
    if kind == "threshold":  # all that lies above each cut; the loop is quicker than cumsum along an outer axis
        for above, below in pairwise(side.swapaxes(0, 1)[::-1]):
            below += above
    else:
        side[:, :1] = whole - side[:, 1:].sum(axis=1, keepdims=True)

    def cost_and_room(figures: Rough) -> tuple[Rough, Mask | None]:
        """Weight x impurity, up to a constant; and whether a branch is surely large enough."""
        counts = np.abs(figures[:classes], out=figures[:classes])  # rounding can take them a little below 0
        share, room = counts.sum(axis=0), None
        if options.min_branch_weight:
            room = share >= np.minimum(options.min_branch_weight, weight) / weight + MARGIN
        if options.min_branch_rows:
            room = (figures[-1] >= np.minimum(options.min_branch_rows, size) / size + MARGIN) & (room is None or room)
        if level.moments:
            return -np.square(figures[classes]) / (share + np.float32(1e-7)), room
        if options.criterion == "gini":
            return share - np.einsum("k...,k...->...", counts, counts) / (share + np.float32(1e-30)), room
        return information(counts).sum(axis=0) - information(share), room

    left_over, sure = cost_and_room(side)
    if kind == "multiway":
        left_over = left_over.sum(axis=0, keepdims=True)
        sure = None if sure is None else sure.sum(axis=0) >= 2
    else:
        other_cost, other_room = cost_and_room(np.subtract(whole, side, out=side))
        left_over += other_cost
        sure = None if sure is None or other_room is None else sure & other_room

    if level.moments:  # the error of a light side's share is multiplied by the square of its mean
        furthest = np.maximum.reduceat(np.abs(level.moments.residuals), level.starts[:-1]) / level.moments.deviation
        margin = margin + MARGIN / 10 * np.square(np.minimum(furthest[nodes, None], 1e9))
    before = cost_and_room(whole)[0]
    best_of_column = before[0] - left_over.min(axis=0)
    best = best_of_column if sure is None else ((before - left_over) * sure).max(axis=0)
    wanted: Mask = best_of_column >= best.max(axis=1, keepdims=True) - margin
    if (
        not group.has_missing and not level.moments
    ):  # ties go to the first, so a column that none can beat rules out the rest
        perfect = best_of_column > np.maximum(unbeatable(level, options)[nodes, None], 0) + margin
        wanted[:, 1:] &= ~np.logical_or.accumulate(perfect[:, :-1], axis=1)
    return wanted
