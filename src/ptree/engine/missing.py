"""Where the rows with missing values go, under the policies that do not divide them (rule 16)."""

from sys import float_info

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.engine.candidates import Batch, two_way
from ptree.engine.level import Level
from ptree.engine.routes import Cells, Routes
from ptree.engine.segments import first_by, largest_by, offsets, owners, ranges
from ptree.spec.options import MissingPolicy
from ptree.spec.ties import at_least
from ptree.spec.weights import total
from ptree.tree.questions import NO_BRANCH

ANY_VALUE = float_info.max
"""The bound of the test "is it missing?", whatever the kind of its feature."""


def missing_figures(level: Level, batch: Batch) -> list[Floats]:
    """By candidate: the counts and extras of the rows whose value is missing."""
    return level.rounded(level.sums.take(batch.node, axis=1) - batch.sums.sum(axis=1))


def missing_weight(level: Level, batch: Batch) -> Floats:
    return total(missing_figures(level, batch)[0]) if level.columns.has_missing else np.zeros(len(batch.node))


def has_one_known_target(level: Level, node: Indices, feature: Indices) -> Mask:
    """For some nodes, each with a feature: whether the rows that are known in it all have one target (rule 7.5)."""
    sizes, data = level.sizes.take(node), level.data
    rows = level.rows.take(ranges(level.starts.take(node), sizes))
    targets = (data.numbers if level.moments else data.targets).take(rows)
    known_targets = targets + 0 * data.cells[feature.repeat(sizes), rows]  # NaN where the value is missing
    low, high = (extreme.reduceat(known_targets, offsets(sizes)[:-1]) for extreme in (np.fmin, np.fmax))
    same: Mask = low == high
    return same


def with_each_side(level: Level, batch: Batch) -> tuple[Batch, list[Floats]]:
    """Each two-way candidate twice, with its figures: once for each branch that can take the missing values."""
    candidate = np.arange(len(batch.node)).repeat(2)
    figures = [each.take(candidate, axis=0) for each in level.rounded(batch.sums)]
    for known, missing in zip(figures, missing_figures(level, batch), strict=True):
        known[0::2, 0] += missing
        known[1::2, 1] += missing
    node, feature = batch.node.take(candidate), batch.feature.take(candidate)
    low, high, test = batch.low.take(candidate), batch.high.take(candidate), batch.test
    runs = batch.runs and batch.runs.take(candidate)
    return Batch(node, feature, batch.sums, low, high, (lambda i: test(i // 2)) if test else None, runs), figures


def is_it_missing(level: Level) -> Batch:
    """All the known rows against none, for each node and feature that has rows of both kinds (rule 16.2)."""
    features, is_missing = level.columns.missing_cells
    column, entry = np.divmod(np.flatnonzero(is_missing.take(level.rows, axis=1)), len(level.rows))
    feature = features.take(column)
    pairs, pair, sizes = np.unique(feature * len(level) + level.node.take(entry), False, True, True)
    feature, node = np.divmod(pairs, len(level))
    (kept,) = (sizes < level.sizes.take(node)).nonzero()
    known = (level.sums.take(node, axis=1) - level.tally(entry, pair, len(pairs))).take(kept, axis=1)
    bound = np.full(len(kept), ANY_VALUE)
    return two_way(node.take(kept), feature.take(kept), known, known, bound, bound)


def missing_branches(policy: MissingPolicy, level: Level, routes: Routes, sides: Indices) -> Indices | None:
    """By node: the branch of a missing value. `sides` has the branches that the policy `learned` has chosen."""
    if policy == "divide" or not routes.width.any():
        return None
    if policy == "impute":
        return routes.own_branches(np.arange(len(level)), np.array(level.data.imputed)[routes.feature])
    branch, first = routes.branches(level.node, level.rows, Cells.of(level.data.cells)), offsets(routes.width)
    (known,) = ((branch != NO_BRANCH) & (routes.width.take(level.node) > 0)).nonzero()
    sums = level.tally(known, (first.take(level.node) + branch).take(known), first.item(-1))
    weights, parent = total(level.rounded(sums)[0]), owners(routes.width)
    heaviest, missing = first_by(parent, at_least(weights, largest_by(parent, weights))), np.zeros(len(level), np.intp)
    missing[parent[heaviest]] = heaviest - first[parent[heaviest]]
    if policy == "learned":
        with_missing = level.node[branch == NO_BRANCH]
        missing[with_missing] = sides[with_missing]
    return missing
