"""C4.5's pessimistic estimate of the errors of a leaf, and what it decides (rules 12.1 and 12.4)."""

from collections.abc import Callable
from math import log
from statistics import NormalDist

import numpy as np
from attrs import Factory, field, frozen

from ptree.arrays import Floats, Mask
from ptree.spec import ties
from ptree.spec.costs import cheapest, errors
from ptree.spec.weights import share, total
from ptree.tree.schema import CostMatrix

ALLOWANCE = 0.1
"""The smaller tree is taken even if it is estimated to make this many more errors (rule 12.4)."""


@frozen
class ErrorBased:
    """The settings of error-based pruning. The last three are for a peer that has its own."""

    confidence: float = 0.25
    subtree_raising: bool = True
    z: float = field(default=Factory(lambda self: -NormalDist().inv_cdf(self.confidence), takes_self=True))
    at_least: Callable[[Floats, Floats], Mask] = ties.at_least
    least_share: float = 0

    def estimate(self, counts: Floats, costs: CostMatrix | None = None) -> Floats:
        """A leaf's errors, and as many more as chance could have hidden (rules 12.1 and 17.4).

        >>> ErrorBased().estimate(np.array([[6.0, 0.0], [15.0, 1.0], [9.0, 5.0], [0.0, 0.0]])).round(6)
        array([1.237797, 2.475715, 6.76112 , 0.      ])
        """
        n, (e, cost), label = total(counts), errors(counts, costs), cheapest(counts, costs)
        right = np.take_along_axis(counts, label[..., None], axis=-1)[..., 0]  # N - e, which could cancel
        none = -n * np.expm1(log(self.confidence) / np.maximum(n, 1e-300))  # N (1 - CF^(1/N)), with no cancellation
        some = self._extra_errors(np.maximum(e, 1), np.where(e < 1, n - 1, right))
        extra: Floats = np.where(e < 1, none + np.minimum(e, 1) * (some - none), some)
        if costs:
            mean_costs = np.sum(costs, axis=0) / (len(costs) - 1)
            return share(cost + extra * mean_costs[label], mean_costs.mean())
        return cost + extra

    def _extra_errors(self, e: Floats, right: Floats) -> Floats:
        """X(N, e) for e of 1 or more. N U - e is multiplied out, so that no N² overflows and no e cancels."""
        n, z = e + np.maximum(right, 0.5), self.z
        root = np.sqrt((e + 0.5) / n * np.maximum(right - 0.5, 0) + z * z / 4)
        extra = (0.5 + z * z * (0.5 - e / n) + z * root) / (1 + z * z / n)
        return np.where(right <= 0.5, np.maximum(right, 0), extra)

    def decide(self, as_leaf: Floats, as_split: Floats, raised: Floats) -> tuple[Mask, Mask]:
        """From L, T and B: whether to cut a split, and whether to raise its heaviest child (rule 12.4)."""
        cut = self.at_least(np.minimum(as_split, raised) + ALLOWANCE, as_leaf)
        return cut, ~cut & self.at_least(as_split + ALLOWANCE, raised)
