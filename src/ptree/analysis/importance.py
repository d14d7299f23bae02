"""How much each feature does to sort out the classes."""

from math import fsum
from typing import Literal, cast

from toolz import valmap

from ptree.pruning.cost_complexity import Cost, as_leaves
from ptree.pruning.outline import outline
from ptree.ties import TOLERANCE
from ptree.tree.nodes import Split, Tree


def importances(tree: Tree[object], criterion: Cost | Literal["gain", "gain_ratio"] = "gini") -> dict[str, float]:
    """Each feature's share of the impurity that the tree's splits remove from the training data, in feature order.

    They add up to 1, or are all 0 if no split removes any. A tree does not know what grew it, so name the `criterion`.

    >>> import ptree
    >>> importances(ptree.build(ptree.dataset([[1, 5], [2, 5]], ["a", "b"], names=["size", "age"])))
    {'size': 1.0, 'age': 0.0}
    """
    shape = outline(tree)
    impurities, _ = as_leaves(shape, "entropy" if criterion in ("gain", "gain_ratio") else criterion)
    weights = shape.counts.sum(axis=1).tolist()
    removed: dict[str, list[float]] = {name: [] for name in tree.schema.names}
    for node, children in shape.bottom_up:
        decrease = impurities[node] - fsum(impurities[children])
        if decrease > TOLERANCE * (weights[node] / weights[0]):  # or rounding would give credit for no gain
            removed[cast(Split[object], shape.nodes[node]).feature].append(decrease)
    totals = valmap(fsum, removed)
    whole = fsum(totals.values()) or 1.0
    return valmap(lambda total: total / whole, totals)
