"""Pruning on validation data (rule 10)."""

from collections.abc import Sequence
from math import fsum

import numpy as np

from ptree.arrays import Floats
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.engine.flat import flat
from ptree.pruning.cutting import Verdict, bottom_up, splits, top_down, with_cuts
from ptree.pruning.recounting import node_counts
from ptree.spec.costs import cheapest, padded_costs
from ptree.spec.leaves import cut
from ptree.spec.numeric import loss, require_rates
from ptree.spec.ties import at_least
from ptree.spec.weights import sums_by, total
from ptree.tree.nodes import Tree
from ptree.tree.schema import L


def pre_prune(tree: Tree[L], validation: Dataset[object]) -> Tree[L]:
    """The tree that stopping early would have given (rule 10.3).

    From the top down, a split stays only if, with its children as leaves, it does better on the validation rows.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5]], list("aabba")))
    >>> ptree.size(tree), ptree.size(pre_prune(tree, ptree.dataset([[1], [4]], ["a", "b"])))
    (5, 3)
    """
    return with_cuts(tree, top_down(tree, scores_as_leaves(tree, validation), cut_unless_split_is_better))


def prune_reduced_error(tree: Tree[L], validation: Dataset[object]) -> Tree[L]:
    """From the bottom up, cut each split where a leaf does better on the validation rows (rule 10.4).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5]], list("aabba")))
    >>> ptree.size(tree), ptree.size(prune_reduced_error(tree, ptree.dataset([[1], [5]], ["a", "b"])))
    (5, 3)
    """
    return with_cuts(tree, bottom_up(tree, scores_as_leaves(tree, validation), cut_if_leaf_is_better))


def cut_unless_split_is_better(as_leaf: float, children: Sequence[float]) -> Verdict[float]:
    """Rule 10.3."""
    as_split = fsum(children)
    return not is_better(as_split, as_leaf), as_leaf, as_split


def cut_if_leaf_is_better(as_leaf: float, children: Sequence[float]) -> Verdict[float]:
    """Rule 10.4."""
    as_split = fsum(children)
    return is_better(as_leaf, as_split), as_leaf, as_split


def is_better(score: float, other: float) -> bool:
    """Is one score higher than another, and not tied with it? Losses are negative scores (rule 8.2)."""
    return score > other and not at_least(min(abs(score), abs(other)), max(abs(score), abs(other)))


def scores_as_leaves(tree: Tree[L], validation: Dataset[object]) -> list[float]:
    """What each node would score as a leaf: the weight that it gets right, or minus its loss (rules 10.1, 15.6, 17.3).

    Rows are divided by training weight, which no cut changes, so they need to go down only once. A loss is over the
    weight of all the rows, so that no product overflows.
    """
    counts, arrays, schema = node_counts(tree), flat(tree), tree.schema
    data = align(validation, schema)
    data = data if data.weights.all() else data.take(data.weights > 0)
    if criterion := schema.criterion:
        if criterion == "poisson":
            require_rates(data)
        shares = data.weights / data.weights.sum()
        values = np.array([cut(node).label for node in arrays.nodes], np.float64)
        sums = -arrays.add_up(data.cells, lambda row, at: shares[row] * loss(criterion, data.numbers[row], values[at]))
    else:
        labels = np.where(arrays.routes.width > 0, cheapest(counts, schema.costs), arrays.labels)
        reaching = weights_by_class(tree, data)
        if schema.costs:
            sums = -total(reaching / data.weights.sum() * padded_costs(schema.costs, len(schema.classes) + 1).T[labels])
        else:
            sums = reaching[np.arange(len(labels)), labels]
    scores: list[float] = sums.tolist()
    return scores


def weights_by_class(tree: Tree[L], data: Dataset[object]) -> Floats:
    """Nodes x classes: the weight of the rows and fragments that reach each node. Other classes come last, as one."""
    arrays, classes = flat(tree), len(tree.schema.classes) + 1
    weights = np.zeros((len(arrays.nodes), classes))
    for row, leaf, share in arrays.descend(data.cells):
        places, place = np.unique(leaf * classes + np.minimum(data.targets[row], classes - 1), return_inverse=True)
        weights.flat[places] += sums_by(place, data.weights[row] * share, len(places))
    for node, children in reversed(splits(tree).items()):
        np.add.reduce(weights[children], out=weights[node])
    return weights
