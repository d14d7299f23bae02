"""The exact sums of every value of some columns at every node, in few array calls."""

from collections.abc import Iterator

import numpy as np

from ptree.engine.candidates import Bins
from ptree.engine.columns import Ranked
from ptree.engine.level import Level
from ptree.engine.segments import begins, blocks

SMALL_TABLE = 2**17
"""Up to this many cells, it costs little to rank all the columns, in case a level is small."""

FEW_VALUES = 8000
"""Up to this many at a level, it is quicker to score every candidate than to make the array calls of a screen."""


def is_small(level: Level) -> bool:
    """Whether all the columns of this level are best ranked together."""
    cells = len(level.rows) * len(level.data.cells)
    if level.medians or level.data.cells.size > SMALL_TABLE or cells > 8 * FEW_VALUES:
        return False
    values = int(np.minimum(len(level) * level.columns.all_ranked.sizes, len(level.rows)).sum())
    return (values * max(2, level.classes) // 2 + cells // 8) <= FEW_VALUES


def ranked_bins(level: Level, group: Ranked) -> Iterator[Bins]:
    """A bin for each known value of each column at each node."""
    length, span = len(level.rows), len(group.value)
    if span == 1:
        return
    bits, slots = length.bit_length(), group.slots.take(level.rows, axis=0)
    for block in blocks(slots.shape[1], length * level.classes // 8):
        keys = slots[:, block].T + level.node * span
        if len(level) * span * level.classes <= 2 * keys.size:  # a counter for each is no great waste
            sums = level.tally(slice(None), keys, len(level) * span)
            found = np.flatnonzero(sums.any(axis=0))
            sums = sums.take(found, axis=1)
        else:
            packed = ((keys << bits) + np.arange(length)).ravel()
            packed.sort()
            opens = begins(keys := packed >> bits)
            found = keys[opens]
            sums = level.tally(packed & ((1 << bits) - 1), opens.cumsum() - 1, len(found))
        node, slot = np.divmod(found, span)
        if level.columns.has_missing:
            (known,) = (slot < span - 1).nonzero()
            node, slot, sums = node.take(known), slot.take(known), sums.take(known, axis=1)
        yield Bins(node, group.feature.take(slot), group.value.take(slot), sums)
