"""A target that is a number (rule 15): squared error and Poisson deviance.

Both losses are least at the mean, and under both, a split's gain is the mean loss of its branches' means against the
node's. So a branch needs only its weight and its sum. Those sums must stay precise whatever the target's origin and
unit, so they are sums of *residuals*: distances from the node's mean, in a unit that suits the node. A gain is a share
of the node's impurity, so that gains tie by the same rule as they do for classes (rule 15.3).
"""

from typing import NamedTuple, get_args

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.spec.gain import known_share, proportions
from ptree.spec.weights import share, sums_by, total
from ptree.tree.schema import L, NumericCriterion

HUGE_LOSS = 1e290
"""Stands for the infinite deviance of a count that was predicted to be 0."""


class Moments(NamedTuple):
    """Statistics of the targets of some nodes. The first six fields are by node, and the last two are by row."""

    varies: Mask
    """Whether the targets differ at all."""
    mean: Floats
    impurity: Floats
    unit: Floats
    """The unit of the residuals."""
    spread: Floats
    """The impurity in that unit, where it cannot underflow."""
    deviation: Floats
    """The standard deviation, in that unit."""
    residuals: Floats
    terms: Floats
    """Each residual times the row's share of its node's weight."""

    def take(self, nodes: Indices, rows: Indices) -> "Moments":
        """The statistics of some of the nodes, which have these rows."""
        return Moments._make([*(each.take(nodes) for each in self[:-2]), *(each.take(rows) for each in self[-2:])])


def with_criterion(data: Dataset[L], criterion: object) -> Dataset[L]:
    """The table under a criterion for numbers, if the two suit each other (rule 15.1).

    Under Poisson its rows get two classes, the zeros and the rest, so that tallies show what rule 15.4 needs.
    """
    name = next((name for name in get_args(NumericCriterion) if name == criterion), None)
    if not data.schema.regression:
        raise PtreeError(f"criterion {name!r} needs a numeric target, but the data has classes; use regression=True")
    if name is None:
        raise PtreeError(
            f"criterion {criterion!r} needs classes, but the target is a number; use ptree.REGRESSION, or the "
            "criterion 'squared_error', 'absolute_error' or 'poisson'"
        )
    positive = (data.numbers > 0) & (name == "poisson")
    if name == "poisson":
        require_rates(data)
        if not data.weights[positive].any():
            raise PtreeError("under poisson the target cannot be all zeros, even once a fold is held out")
    return evolve(data, schema=evolve(data.schema, criterion=name), targets=positive.astype(np.intp))


def require_rates(data: Dataset[object]) -> None:
    """Refuse a negative target, which has no Poisson deviance."""
    for row in np.flatnonzero((data.numbers < 0) & (data.weights > 0))[:1].tolist():
        raise data.places.error("y", row, f"under poisson the target cannot be negative, but is {data.numbers[row]}")


def loss(criterion: NumericCriterion, actual: Floats, predicted: Floats) -> Floats:
    """What it costs to predict one number for another (rule 15.2).

    >>> [loss(name, np.array(0.0), np.array(2.0)).item() for name in ("squared_error", "absolute_error", "poisson")]
    [4.0, 2.0, 2.0]
    """
    if criterion == "poisson":
        return np.where(predicted > 0, _deviance(actual, predicted, actual - predicted), HUGE_LOSS * (actual > 0))
    return np.abs(actual - predicted) if criterion == "absolute_error" else np.square(actual - predicted)


def moments(poisson: bool, targets: Floats, weights: Floats, node: Indices, weight: Floats) -> Moments:
    """The mean and impurity of each node. `node` has the node of each row, and `weight` the weight of each node."""

    def add_up(terms: Floats) -> Floats:
        return sums_by(node, terms, len(weight), signed=True)

    shares = weights / weight[node]
    # NumPy's `at` is 20 times slower unless both arrays share one dtype object, and an unpickled array has its own.
    low = np.where(weight > 0, np.inf, 0).astype(targets.dtype)
    high = -low
    np.minimum.at(low, node, targets)
    np.maximum.at(high, node, targets)
    scaled_weight, exponent = np.frexp(weight)  # a power of two rounds nothing, and keeps the products in range
    mean = add_up(np.ldexp(weights, -exponent[node]) * targets) / np.maximum(scaled_weight, 0.5)
    mean = np.minimum(np.maximum(mean, low), high) + 0.0  # rounding must not take it outside the targets

    # The residuals are taken from the mean as rounded, and `offset` is what is then left of their own mean.
    centre = mean
    for _ in range(2):
        unit = centre + (centre == 0) if poisson else np.ldexp(1.0, np.frexp(high - low)[1])
        residuals = (targets - centre[node]) / unit[node]
        terms = shares * residuals
        offset = add_up(terms)
        spread = add_up(shares * divergence(poisson, residuals, offset[node]))
        # If nearly all the weight is on one value, the mean's last digit can be further off than the rows are.
        if not (off_centre := divergence(poisson, offset, 0 * offset) > spread).any():
            break
        centre = centre + off_centre * offset * unit
    impurity = spread * unit if poisson else spread * unit * unit
    deviation = np.sqrt(add_up(terms * residuals) if poisson else spread)
    return Moments(low < high, mean, impurity, unit, spread, deviation, residuals, terms)


def gain(poisson: bool, counts: Floats, missing: Floats, residuals: Floats, spread: Floats) -> Floats:
    """Rule 4.4, as a share of the node's impurity. `residuals` has each branch's sum of `Moments.terms`."""
    weights = total(counts)
    node_shares = share(weights, (total(weights) + missing)[..., None])
    branch_means = share(residuals, node_shares)
    known_mean = share(total(residuals), total(node_shares))
    removed = total(proportions(weights) * divergence(poisson, branch_means, known_mean[..., None]))
    return share(known_share(counts, missing) * removed, spread)


def divergence(poisson: bool, residual: Floats, other: Floats) -> Floats:
    """`loss`, between two residuals. Under Poisson their unit is the mean."""
    return _deviance(1 + residual, 1 + other, residual - other) if poisson else np.square(residual - other)


def _deviance(y: Floats, m: Floats, difference: Floats) -> Floats:
    """y ln(y/m) - y + m. Where y is near m those terms cancel, so the logarithm is written out as a series."""
    y, m = (np.maximum(each, np.finfo(float).tiny) for each in (y, m))
    v = np.clip(difference, -y - m, y + m) / (y + m)  # y/m = (1 + v) / (1 - v)
    series = difference * v + 2 * y * v**3 * np.polyval(1 / np.arange(17, 2, -2), v * v)
    return np.where(np.abs(v) < 0.1, series, y * (np.log(y) - np.log(m)) - difference)
