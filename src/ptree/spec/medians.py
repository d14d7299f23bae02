"""The weighted median of each node's targets, which a leaf predicts under absolute error (rule 15.2)."""

from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.spec.ties import at_least
from ptree.spec.weights import digits, sums_by


class Medians(NamedTuple):
    """What absolute error needs to know about the targets of some nodes."""

    low: Floats
    """By node: the lowest median."""
    high: Floats
    """By node: the highest median."""
    impurity: Floats
    """By node: the mean distance of the targets from their median."""
    spread: Floats
    """By node: the impurity in the unit of `distances`, where it cannot underflow."""
    first: Indices
    """By node: where its own `distances` start."""
    ranks: Indices
    """By row: the rank of its target among the distinct targets of its node."""
    shares: Floats
    """By row: its share of its node's weight."""
    distances: Floats
    """Each node's distinct targets in rising order, less the node's lowest median, in a unit that suits the node."""

    @property
    def value(self) -> Floats:
        """By node: what a leaf there predicts."""
        return (self.low + self.high) / 2 + 0.0

    def take(self, nodes: Indices, rows: Indices) -> "Medians":
        """The figures of some of the nodes, which have these rows."""
        by_node = [each.take(nodes) for each in self[:5]]
        return Medians._make([*by_node, self.ranks.take(rows), self.shares.take(rows), self.distances])


def medians_by(node: Indices, targets: Floats, weights: Floats, weight: Floats) -> Medians:
    """The medians of each node. `node` says which node each row is in, and `weight` what each node weighs."""
    # List each node's distinct targets in rising order, one node after another.
    distinct, ranks = np.unique(targets, return_inverse=True)
    keys, places = np.unique(node * len(distinct) + ranks, return_inverse=True)
    owner, values = keys // len(distinct), distinct[keys % len(distinct)]
    bounds = owner.searchsorted(np.arange(len(weight) + 1))
    first, last = bounds[:-1], bounds[1:] - 1

    exact = digits(weights)
    before = exact.tally(places + 1, len(values) + 1).cumsum(axis=1)
    start, end = before[:, first[owner]], before[:, last[owner] + 1]
    whole = exact.rounded(end - start)

    def short_of_half(sums: Indices) -> Indices:
        return np.bincount(owner[~at_least(2 * exact.rounded(sums), whole)], minlength=len(weight))

    # A node without rows gets the figures of a neighbour, or 0 if it has none. Nothing reads them.
    padded = np.append(values, 0)
    low = padded.take(first + short_of_half(before[:, 1:] - start))
    high = padded.take(last - short_of_half(end - before[:, :-1]))
    _, exponent = np.frexp(padded.take(last) - padded.take(first))
    distances, shares = np.ldexp(values - low[owner], -exponent[owner]), weights / weight[node]
    impurity = sums_by(node, shares * np.abs(targets - low[node]), len(weight))
    spread = sums_by(node, shares * np.abs(distances[places]), len(weight))
    return Medians(low, high, impurity, spread, first, places - first[node], shares, distances)


def medians(targets: Floats, weights: Floats) -> tuple[float, float]:
    """The lowest and the highest weighted median of some rows.

    >>> medians(np.array([4.0, 1.0, 9.0]), np.array([0.1, 0.3, 0.2]))
    (1.0, 4.0)
    """
    found = medians_by(np.zeros(len(targets), np.intp), targets, weights, weights.sum(keepdims=True))
    return found.low.item(), found.high.item()
