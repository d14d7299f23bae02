"""A quick look at every cut of the swept columns, to find the few that are worth scoring exactly.

Scoring a cut from its table costs a logarithm for each class and side. But as the cut moves past one row, only the
term of that row's class changes, and how it changes depends only on the weight of that class that went before. So the
changes are worked out class by class, put back in the column's order, and accumulated: the cost is the same for any
number of classes. With equal weights and no gaps, the changes are even the same for every column.

The result is only used to rule out cuts that are further than `MARGIN` from the best, so it never changes a tree.
Running sums are kept in fixed point, where they are exact: a large node cannot blur the small one after it.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.splits.fast.segments import blocks, offsets
from ptree.splits.impurity import Impurity, gini, information
from ptree.splits.level import Level

Fixed: TypeAlias = NDArray[np.int64]

ONE = 2.0**58
"""A node's whole weight in fixed point. Sums over many nodes wrap around, which does their differences no harm."""

FLOOR = 2.0**-28
"""Added to a side's share before dividing by it. It moves a gain by at most this much, and tames tiny sides."""

MARGIN = 1e-7
"""A bound on the error of a gain here, with room to spare; each class adds `FLOOR` to it."""


class Sides(NamedTuple):
    """For each place in a segment: the share of the node's weight up to and including it, after it, and in all."""

    left: Floats
    right: Floats
    whole: Floats


Estimate: TypeAlias = Callable[[Indices], Floats]
"""From where the entries of each class lie in some columns' order, to the gain of a cut after each place."""


def promising_cuts(
    level: Level[object], impurity: Impurity, least_weight: float, each_feature: bool, tolerance: float
) -> Indices:
    """The positions in `level.order` after which a cut may be within `tolerance` of the best.

    That is the best at its node or, with `each_feature`, of its feature there. `impurity` is entropy or Gini.
    """
    sizes, starts, length = level.sizes, level.starts, len(level.rows)
    margin = tolerance + MARGIN + FLOOR * len(level.data.classes)
    best = np.full(len(level), -1.0)
    places, gains = [np.empty(0, np.intp)], [np.empty(0)]
    for columns, gain, sure in _estimates(level, impurity, least_weight):
        highest = np.maximum.reduceat(gain if sure is None else np.where(sure, gain, -1), starts[:-1], axis=1)
        np.maximum(best, highest.max(axis=0), out=best)
        bar = np.maximum(highest if each_feature else best[None], 0) - margin
        (found,) = (gain >= bar.repeat(sizes, axis=1)).ravel().nonzero()
        places.append(columns[found // length] * length + found % length)
        gains.append(gain.take(found))

    cuts = np.concatenate(places)
    if not each_feature:
        cuts = cuts[np.concatenate(gains) >= best[level.node[cuts % length]] - margin]
    return np.sort(cuts)


def _estimates(level: Level[object], impurity: Impurity, least: float) -> Iterator[tuple[Indices, Floats, Mask | None]]:
    """Blocks of columns, the gain of each cut (-1 where there is none), and which cuts surely have weight enough."""
    plan, classes = level.columns, len(level.data.classes)
    continuous = ~plan.discrete[plan.swept]
    if not continuous.any():
        return
    node_weight = level.counts.sum(axis=0).repeat(level.sizes)
    shares = (level.weights / node_weight * ONE).astype(np.int64)
    targets = level.targets.astype(np.min_scalar_type(classes))
    class_sizes = np.bincount(level.targets * len(level) + level.node)
    class_sizes = class_sizes[class_sizes > 0]
    estimator = _gini if impurity is gini else _entropy
    least_share = np.minimum(least, node_weight) / node_weight if least else None

    def prepare(in_order: Fixed, by_class: Fixed) -> tuple[Estimate, Mask | None, Mask | None]:
        sides = _sides(in_order, level.sizes)
        estimate = estimator(sides, _sides(by_class, class_sizes), level.sizes, class_sizes)
        if least_share is None:
            return estimate, None, None
        spare = np.minimum(sides.left, sides.right) - least_share
        return estimate, spare >= -MARGIN, spare >= MARGIN

    equal_weights = level.weights.min() == level.weights.max()
    shared = None
    kinds = plan.repeats[plan.swept].astype(np.intp) + plan.gaps[plan.swept]
    for kind in np.unique(kinds[continuous]).tolist():
        (group,) = (continuous & (kinds == kind)).nonzero()
        for block in blocks(len(group), len(level.rows)):
            columns = group[block]
            order = level.order[columns].astype(np.intp)
            by_class = _by_class(targets.take(order), classes)
            values = _values(level, columns, order) if kind else None
            if equal_weights and kind < 2:
                shared = shared or prepare(shares[None], shares.take(by_class[:1]))
                estimate, possible, sure = shared
            else:
                in_order = shares.take(order)
                if values is not None and kind == 2:
                    in_order *= ~np.isnan(values)
                estimate, possible, sure = prepare(in_order, in_order.take(by_class))

            gain = estimate(by_class)
            gain[:, level.starts[1:] - 1] = -1
            if values is not None:
                gain[:, :-1] -= 16 * ~(values[:, 1:] > values[:, :-1])
            if possible is not None:
                gain -= 16 * ~possible
            yield columns, gain, sure


def _values(level: Level[object], columns: Indices, order: Indices) -> Floats:
    places = level.rows.take(order)
    places += level.columns.swept[columns, None] * len(level.data)
    return level.data.cells.take(places)


def _by_class(targets: NDArray[np.generic], classes: int) -> Indices:
    """The flat positions of each column's entries: those of the first class in order, then those of the second ..."""
    if classes > 4:
        return targets.argsort(axis=1, kind="stable") + np.arange(0, targets.size, targets.shape[1])[:, None]
    return np.concatenate(
        [(targets == c).ravel().nonzero()[0].reshape(len(targets), -1) for c in range(classes)], axis=1
    )


def _running(values: Fixed, sizes: Indices) -> tuple[Fixed, Fixed]:
    """Within each segment, the sum up to and including each place, and the sum after it."""
    running = values.cumsum(axis=1)
    at_end = running[:, offsets(sizes)[1:] - 1]
    before = np.zeros_like(at_end)
    before[:, 1:] = at_end[:, :-1]
    return running - before.repeat(sizes, axis=1), at_end.repeat(sizes, axis=1) - running


def _sides(shares: Fixed, sizes: Indices) -> Sides:
    left, right = (side * np.float64(1 / ONE) for side in _running(shares, sizes))
    return Sides(left, right, left[:, offsets(sizes)[1:] - 1])


def _steps(terms: Floats) -> Fixed:
    """How each term differs from the one before, in fixed point."""
    steps = (terms * ONE).astype(np.int64)
    steps[:, 1:] -= steps[:, :-1].copy()
    return steps


def _in_column_order(steps: Fixed, by_class: Indices) -> Fixed:
    result = np.empty(by_class.shape, np.int64)
    result.ravel()[by_class] = steps
    return result


def _entropy(node: Sides, each_class: Sides, sizes: Indices, class_sizes: Indices) -> Estimate:
    """Gain is the information in the side that a row takes, less that which is left once its class is known."""

    def of_side(sides: Sides, sizes: Indices) -> Floats:
        return information(sides.left) + information(sides.right) - information(sides.whole).repeat(sizes, axis=1)

    # A class's term is 0 before its first row and after its last, so the running sum starts each node afresh.
    in_all, steps = of_side(node, sizes), _steps(of_side(each_class, class_sizes))

    def estimate(by_class: Indices) -> Floats:
        gain: Floats = _in_column_order(steps, by_class).cumsum(axis=1) * np.float64(-1 / ONE)
        gain += in_all
        return gain

    return estimate


def _gini(node: Sides, each_class: Sides, sizes: Indices, class_sizes: Indices) -> Estimate:
    """Gain is Σ share² / side's share on each side, less the same for the known rows together."""
    class_starts, ends = offsets(class_sizes)[:-1], offsets(sizes)[1:] - 1
    left_steps, right_steps = _steps(np.square(each_class.left)), -_steps(np.square(each_class.right))
    whole = (np.square(each_class.whole) * ONE).astype(np.int64)
    left_steps[:, class_starts[1:]] += whole[:, :-1]
    right_steps[:, class_starts] += whole
    per_left, per_right, per_whole = (1 / ONE / (side + FLOOR) for side in node)

    def estimate(by_class: Indices) -> Floats:
        left = _running(_in_column_order(left_steps, by_class), sizes)[0]
        right = _running(_in_column_order(right_steps, by_class), sizes)[1]
        return left * per_left + right * per_right - (left[:, ends] * per_whole).repeat(sizes, axis=1)

    return estimate
