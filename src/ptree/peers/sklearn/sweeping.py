"""The scores of scikit-learn's cuts at many nodes at once, for clearing them in bulk."""

from typing import NamedTuple, Self

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.engine.segments import offsets, owners, ranges, running
from ptree.oracle.contracts.conventions import can_part
from ptree.peers.float32 import LEFT
from ptree.peers.sklearn.draws import Growing, is_constant
from ptree.peers.sklearn.growth import larger_side
from ptree.peers.sklearn.parameters import as_rows
from ptree.peers.sklearn.rounding import totals
from ptree.spec import numeric
from ptree.spec.gain import remainder
from ptree.spec.weights import total

ONE = 2.0**58
"""A node's whole weight in fixed point. Running sums are then exact, so one node cannot blur the next."""

UNSURE = 1e-9
"""A branch whose weight is this near to its limit, relatively, gets the score NaN. No check passes on that score."""


class SortedColumns(NamedTuple):
    """Each array is features x rows. Missing values are last."""

    values: Floats
    rows: Indices
    places: Indices
    """Where each row is in the sorted column."""

    @classmethod
    def of(cls, cells: Floats) -> Self:
        rows = cells.argsort(axis=1)
        places = np.empty_like(rows)
        np.put_along_axis(places, rows, np.arange(cells.shape[1])[None], axis=1)
        return cls(np.take_along_axis(cells, rows, axis=1), rows, places)


class Nodes(NamedTuple):
    """The training rows of each node of a tree, and what they add up to. All but `rows` are by node."""

    rows: Indices
    """In an order in which the rows of each node lie together."""
    start: Indices
    size: Indices
    weight: Floats
    impurity: Floats
    mean: Floats
    unit: Floats
    spread: Floats
    """The last three are for a numeric target, as in `Moments`."""


class Cuts(NamedTuple):
    """The cuts of some pairs of a node and a feature. All but the last two fields are by cut."""

    pair: Indices
    below: Floats
    above: Floats
    """The values on both sides of the cut. NaN is above the cut that asks whether a value is missing."""
    missing_left: Mask
    score: Floats
    """Minus infinity if a branch is too small."""
    is_constant: Mask
    has_one_value: Mask
    """One known value, and missing values."""


def cuts_of(
    growing: Growing,
    data: Dataset[object],
    columns: SortedColumns,
    nodes: Nodes,
    node: Indices,
    feature: Indices,
    only_at: Floats | None = None,
    at_most: int | None = None,
) -> Cuts:
    """Every cut that the splitter can make in each pair of a node and a feature.

    Two arguments leave out cuts between known values. `only_at` has a threshold for each pair, and keeps the cut at
    that threshold. `at_most` keeps that many cuts of each pair, evenly spread.
    """
    sizes = nodes.size[node]
    bounds, pair_of_row = offsets(sizes), owners(sizes)
    starts, ends = bounds[:-1], bounds[1:]
    rows, values = _sorted_by(columns, nodes.rows.take(ranges(nodes.start[node], sizes)), sizes, feature)
    missing_rows = np.add.reduceat(np.isnan(values), starts, dtype=np.intp)
    lowest, highest = values[starts], values[np.maximum(ends - missing_rows - 1, starts)]
    constant, has_one_value = is_constant(lowest, highest, missing_rows > 0), (missing_rows > 0) & (lowest == highest)

    # A cut is named by the place of the first row on its right.
    is_cut = values[:-1] < values[1:] if growing.random_thresholds else can_part(values[:-1], values[1:])
    is_cut[starts[1:] - 1] = False
    if only_at is not None:
        goes_left = values <= only_at.repeat(sizes)
        is_cut &= goes_left[:-1] & ~goes_left[1:]
    between = is_cut.nonzero()[0] + 1
    if at_most is not None:
        between = between.take(_evenly_spread(between.searchsorted(bounds), at_most))
    may_ask = has_one_value if growing.random_thresholds else (missing_rows > 0) & ~constant
    doubled = between[missing_rows.take(pair_of_row.take(between)) > 0] if missing_rows.any() else between[:0]
    place = np.concatenate([between, (ends - missing_rows)[may_ask], doubled])
    pair, with_missing = pair_of_row.take(place), slice(len(place) - len(doubled), None)

    sums = running(_amounts(data, nodes, node, rows))
    left, left_rows = sums.take(place, axis=1) - sums.take(starts.take(pair), axis=1), place - starts.take(pair)
    left[:, with_missing] += (sums[:, ends] - sums[:, ends - missing_rows]).take(pair[with_missing], axis=1)
    left_rows[with_missing] += missing_rows.take(pair[with_missing])
    right, right_rows = (sums[:, ends] - sums[:, starts]).take(pair, axis=1) - left, sizes.take(pair) - left_rows

    missing_left = (larger_side(left_rows, right_rows) == LEFT) & (missing_rows.take(pair) == 0)
    missing_left[with_missing] = True
    score = _scores(growing, data, nodes, node.take(pair), np.stack([left, right], axis=1).T / ONE)
    score[(np.minimum(left_rows, right_rows) < as_rows(growing.peer.min_samples_leaf, data)) | constant[pair]] = -np.inf
    return Cuts(pair, values.take(place - 1), values.take(place), missing_left, score, constant, has_one_value)


def _evenly_spread(bounds: Indices, at_most: int) -> Indices:
    """Some positions from each range between two bounds.

    >>> _evenly_spread(np.array([0, 2, 11]), 3)
    array([0, 1, 2, 5, 8])
    """
    sizes = np.diff(bounds)
    kept = np.minimum(sizes, at_most)
    owner = owners(kept)
    return bounds.take(owner) + ranges(0 * kept, kept) * sizes.take(owner) // kept.take(owner)


def _sorted_by(columns: SortedColumns, rows: Indices, sizes: Indices, feature: Indices) -> tuple[Indices, Floats]:
    """The rows of each pair in the order of its feature, and their values. One sort serves all the pairs."""
    height = columns.rows.shape[1]
    column_start, pair_start = (feature * height).repeat(sizes), (np.arange(len(sizes)) * height).repeat(sizes)
    places = np.sort(pair_start + columns.places.take(column_start + rows)) - pair_start + column_start
    return columns.rows.take(places), columns.values.take(places)


def _amounts(data: Dataset[object], nodes: Nodes, node: Indices, rows: Indices) -> Indices:
    """For each row: its share of the node's weight under each class and then, for a number, its residual's term."""
    sizes = nodes.size[node]
    shares = data.weights.take(rows) * (ONE / nodes.weight[node]).repeat(sizes)
    classes = len(data.classes) or 1 + (data.schema.criterion == "poisson")
    amounts = np.zeros((classes + data.schema.regression, len(rows)), np.int64)
    amounts.ravel()[data.targets.take(rows) * len(rows) + np.arange(len(rows))] = shares
    if data.schema.regression:
        residuals = data.numbers.take(rows) - nodes.mean[node].repeat(sizes)
        amounts[-1] = shares * residuals / nodes.unit[node].repeat(sizes)
    return amounts


def _scores(growing: Growing, data: Dataset[object], nodes: Nodes, node: Indices, table: Floats) -> Floats:
    """The gain of each cut. `table` is cuts x branches x the amounts of `_amounts`."""
    counts, is_poisson = table[..., :-1] if data.schema.regression else table, data.schema.criterion == "poisson"
    if data.schema.regression:
        score = numeric.gain(is_poisson, counts, np.zeros(len(node)), table[..., -1], nodes.spread.take(node))
    else:
        score = nodes.impurity.take(node) - remainder(counts, growing.peer.class_impurity)
    if is_poisson:
        score[(counts[..., 1] == 0).any(axis=1)] = -np.inf  # rule 15.4
    if least := growing.peer.min_weight_fraction_leaf * totals(data).weight:
        excess = total(counts).min(axis=1) * nodes.weight.take(node) / least - 1
        score = np.where(np.abs(excess) < UNSURE, np.nan, np.where(excess > 0, score, -np.inf))
    return score
