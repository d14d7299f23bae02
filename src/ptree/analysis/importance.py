"""How much each feature contributes to a tree."""

from itertools import islice
from math import fsum
from typing import Literal

from toolz import valmap

from ptree.errors import PtreeError
from ptree.pruning.cost_complexity import Cost, alpha_tolerance, costs_as_leaves
from ptree.tree.nodes import Leaf, Tree, require_tree
from ptree.tree.schema import NumericCriterion
from ptree.tree.traverse import by_depth


def importances(
    tree: Tree[object], criterion: Cost | Literal["gain", "gain_ratio"] | NumericCriterion | None = None
) -> dict[str, float]:
    """Each feature's share of the impurity that the tree's splits remove from the training data, in feature order.

    They add up to 1, or are all 0 if no split removes any. The impurity of classes is Gini unless you name another
    `criterion`. A regression tree has its own.

    >>> import ptree
    >>> importances(ptree.build(ptree.dataset([[1, 5], [2, 5]], ["a", "b"], names=["size", "age"])))
    {'size': 1.0, 'age': 0.0}
    """
    require_tree(tree)
    cost: Cost
    match criterion:
        case "gain" | "gain_ratio":
            cost = "entropy"
        case None | "squared_error" | "absolute_error" | "poisson":
            if criterion not in (None, tree.schema.criterion):
                raise PtreeError(f"the tree was not grown under {criterion!r}, so it does not have that impurity")
            cost = "error" if tree.schema.regression else "gini"
        case _:
            cost = criterion
    impurities, tolerance = costs_as_leaves(tree, cost), alpha_tolerance(tree, cost) / (tree.weight or 1)
    removed: dict[str, list[float]] = {name: [] for name in tree.schema.names}
    below = iter(impurities[1:])
    for node, impurity in zip(by_depth(tree), impurities, strict=True):
        if not isinstance(node, Leaf):
            decrease = impurity - fsum(islice(below, len(node.children)))
            if decrease > tolerance * node.weight:  # or rounding would give credit for no gain
                removed[node.feature].append(decrease)
    totals = valmap(fsum, removed)
    whole = fsum(totals.values()) or 1.0
    return valmap(lambda total: total / whole, totals)
