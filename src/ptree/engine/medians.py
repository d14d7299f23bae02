"""Absolute error for a whole level: an estimate for every cut, and the exact gain of the candidates that are left."""

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.engine.candidates import Batch
from ptree.engine.estimates import ONE, Estimator, Gains, Sides
from ptree.engine.level import Level
from ptree.engine.missing import ANY_VALUE
from ptree.engine.segments import begins, blocks, offsets, owners, ranges, running
from ptree.spec.absolute_error import Marks, gains_of_runs
from ptree.spec.medians import Medians
from ptree.tree.questions import NO_BRANCH


def exact_gains(level: Level, medians: Medians, batch: Batch, with_each_side: bool) -> Floats:
    """The definition's own gain for two-way candidates. `with_each_side` says that each is listed twice (rule 16.2)."""
    opens = begins(batch.node) | begins(batch.feature)
    if batch.runs:
        opens |= begins(batch.runs.order)
    # Each node and feature gets a list of the node's entries, which is sorted by a key for each entry's value.
    (heads,), own_list = opens.nonzero(), opens.cumsum() - 1
    node, feature = batch.node.take(heads), batch.feature.take(heads)
    sizes = level.sizes.take(node)
    entries, lists = ranges(level.starts.take(node), sizes), owners(sizes)
    cells = level.data.cells[feature.take(lists), level.rows.take(entries)]
    values, ranks = np.unique(np.append(cells, np.nan), return_inverse=True)  # the missing value has the last rank
    ranks, missing = ranks[:-1], len(values) - 1

    if batch.runs:
        ranks = _places_in(batch.runs.codes.take(batch.runs.order.take(heads), axis=0), values, lists, ranks)
        start, stop = batch.runs.start, batch.runs.stop
    else:
        stop = values[:-1].searchsorted(batch.low, "right")
        start = np.where(level.columns.discrete.take(batch.feature) & (batch.low != ANY_VALUE), stop - 1, 0)
    keys = lists * len(values) + ranks
    order = keys.argsort()
    start, stop, known = (
        keys.take(order).searchsorted(own_list * len(values) + each) for each in (start, stop, missing)
    )
    bounds = offsets(sizes)
    side = np.arange(len(opens)) % 2 if with_each_side else np.full(len(opens), NO_BRANCH)
    marks = Marks(bounds.take(own_list), start, stop, known, bounds.take(own_list + 1), side)
    return gains_of_runs(medians, node.take(lists), entries.take(order), marks)


def _places_in(codes: Floats, values: Floats, lists: Indices, ranks: Indices) -> Indices:
    """The place of each entry's value in its list's row of `codes`. A missing value keeps its rank."""
    own_list, place = (~np.isnan(codes)).nonzero()
    keys = own_list * len(values) + values.searchsorted(codes[own_list, place])
    order = keys.argsort()
    found = place.take(order).take(keys.take(order).searchsorted(lists * len(values) + ranks), mode="clip")
    return np.where(ranks == len(values) - 1, ranks, found)


class AbsoluteError(Estimator):
    """The search of `spec.absolute_error` for the rows up to each entry and the rows after it, in fixed point."""

    def __init__(self, level: Level, medians: Medians) -> None:
        super().__init__(level)
        self.ranks = medians.ranks.astype(np.min_scalar_type(medians.ranks.max()))
        distances = medians.distances.take(medians.first.take(level.node) + medians.ranks)
        # In this unit a node's loss is 1. A node whose loss is too small to divide by gets a margin that keeps all.
        self.distances = distances / np.maximum(medians.spread, 1e-30).take(level.node)
        self.terms = (medians.shares * self.distances * ONE).astype(np.int64)
        furthest = np.maximum.reduceat(np.abs(self.distances), level.starts[:-1])
        self.margin = 1e-9 + 16 * (furthest + 1) * (level.sizes / ONE + 1e-15)
        if not level.columns.has_missing and (level.weights == np.floor(level.weights)).all():
            # A branch gains only if its median moves to another target, towards an excess of at least one case.
            steps = np.where(distances == 0, np.inf, np.abs(self.distances))
            self.least_gain = np.minimum.reduceat(steps, level.starts[:-1]) / level.weight

    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        parts = blocks(len(order), 8 * order.shape[1])  # small ones, since the search keeps many arrays at a time
        return np.concatenate([self._gains(order[part], None if known is None else known[part]) for part in parts])

    def _gains(self, order: Indices, known: Mask | None) -> Gains:
        level, entries = self.level, order.ravel()
        weights, terms = self.weights.in_order(order, known).ravel(), self.terms.take(entries)
        terms = terms if known is None else terms * known.ravel()
        after = np.arange(1, order.size + 1)
        first = (np.arange(len(order))[:, None] * order.shape[1] + level.starts.take(level.node)).ravel()
        start, stop = (
            np.append(first, after),
            np.append(after, first + np.tile(level.sizes.take(level.node), len(order))),
        )
        left, right = self._losses(entries, weights, terms, start, stop).reshape(2, *order.shape)
        gains: Gains = left.take(level.starts[1:] - 1, axis=1).repeat(level.sizes, axis=1) - left - right
        return gains

    def _losses(self, entries: Indices, weights: Indices, terms: Indices, start: Indices, stop: Indices) -> Floats:
        def within(before: Indices) -> Indices:
            sums: Indices = before.take(stop)
            sums -= before.take(start)
            return sums

        # For each set of rows: the sums over its rows from the median up, less those over its rows below the median.
        weight, term = within(running(weights)), within(running(terms))
        ranks, places = self.ranks.take(entries), np.arange(len(entries) + 1)
        weights, terms = 2 * weights, 2 * terms
        for bit in reversed(range(int(ranks.max()).bit_length())):
            is_low = ranks & (1 << bit) == 0
            lower = within(running(weights * is_low))
            is_above = (weight > lower).astype(np.intp)
            lower *= is_above
            weight -= lower
            lower = within(running(terms * is_low))
            lower *= is_above
            term -= lower

            lows = running(is_low)
            moved_to = np.concatenate([lows, places - lows + lows[-1]])
            is_above *= len(places)
            start, stop = moved_to.take(start + is_above), moved_to.take(stop + is_above)
            parted = np.concatenate([is_low.nonzero()[0], (~is_low).nonzero()[0]])
            ranks, weights, terms, entries = (each.take(parted) for each in (ranks, weights, terms, entries))
        losses: Floats = (term - self.distances.take(entries).take(start, mode="clip") * weight) / ONE
        return losses
