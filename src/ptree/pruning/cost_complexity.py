"""Breiman's cost-complexity pruning (rules 13.1 and 13.2)."""

from math import fsum
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np

from ptree.errors import PtreeError
from ptree.pruning.outline import Outline, cut_where, errors, outline
from ptree.splits.impurity import ImpurityFunction, impurity_of
from ptree.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.schema import L

Cost: TypeAlias = Literal["error", "gini", "entropy"] | ImpurityFunction
"""What a leaf costs for each unit of its weight: its error rate, as Breiman has it, or an impurity."""


def prune_cost_complexity(tree: Tree[L], alpha: float, cost: Cost = "error") -> Tree[L]:
    """The smallest subtree that minimises cost + alpha x leaves (rule 13.2).

    The cost is a share of the training weight, so `alpha=0.01` asks each further leaf to get 1% more of it right.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5], [6], [7]], list("aaabbba")))
    >>> [ptree.size(prune_cost_complexity(tree, alpha)) for alpha in (0.1, 0.2, 0.3)]
    [5, 3, 1]
    """
    if not isinstance(alpha, Real) or isinstance(alpha, bool) or not alpha >= 0:
        raise PtreeError(f"alpha must be a number, 0 or more, not {alpha!r}")
    if isinstance(alpha, np.floating):
        alpha = float(alpha)  # or a float32 would round each link that it is compared with
    shape = outline(tree)
    costs, leaves = as_leaves(shape, cost)  # of each subtree as it is pruned so far
    cuts = [False] * len(shape.nodes)
    for node, children in shape.bottom_up:
        cost_below, leaves_below = fsum(costs[children]), sum(leaves[children])
        if link(costs[node] - cost_below, leaves_below - 1) - TOLERANCE <= alpha:
            cuts[node] = True
        else:
            costs[node], leaves[node] = cost_below, leaves_below
    return cut_where(tree, cuts)


def link(saving: float, extra_leaves: int) -> float:
    """The cost that a subtree saves for each leaf that it adds (rule 13.2)."""
    return saving / extra_leaves if extra_leaves > 0 else 0.0


def as_leaves(shape: Outline[L], cost: Cost) -> tuple[list[float], list[int]]:
    """What each node would cost as a leaf, and how many leaves it would count as: 1, or 0 if empty (rule 13.1)."""
    check_cost(cost)
    weights = shape.counts.sum(axis=1)
    filled = weights > 0
    shares = shape.counts[filled] / weights[filled, None]
    rates = errors(shares) if cost == "error" else impurity_of(cost)(shares.T)
    costs = np.zeros(len(weights))
    costs[filled] = rates * (weights[filled] / weights[0])
    return costs.tolist(), filled.astype(int).tolist()


def check_cost(cost: Cost) -> None:
    """Refuse what is not a `Cost`."""
    if not callable(cost) and not (isinstance(cost, str) and cost in ("error", "gini", "entropy")):
        raise PtreeError(f"cost must be 'error', 'gini', 'entropy' or an impurity function, not {cost!r}")
