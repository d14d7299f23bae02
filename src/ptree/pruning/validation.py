"""Pruning on validation data (rule 10)."""

from math import fsum

import numpy as np

from ptree.data.align import align
from ptree.data.labelled import Dataset
from ptree.engine.flat import flat
from ptree.pruning.recounting import node_counts
from ptree.spec.costs import cheapest, prices_for
from ptree.spec.leaves import cut
from ptree.spec.numeric import loss, require_rates
from ptree.spec.ties import at_least
from ptree.tree.nodes import Leaf, Tree, with_children
from ptree.tree.schema import L
from ptree.tree.traverse import fold_with


def pre_prune(tree: Tree[L], validation: Dataset[object]) -> Tree[L]:
    """The tree that stopping early would have given (rule 10.3).

    From the top down, a split stays only if, with its children as leaves, it does better on the validation rows.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5]], list("aabba")))
    >>> ptree.size(tree), ptree.size(pre_prune(tree, ptree.dataset([[1], [4]], ["a", "b"])))
    (5, 3)
    """

    # Each split is judged alone and the highest cut prevails, so a fold from the leaves up gives the same tree.
    def prune(node: Tree[L], as_leaf: float, below: tuple[tuple[Tree[L], float], ...]) -> tuple[Tree[L], float]:
        if isinstance(node, Leaf):
            return node, as_leaf
        children, scores = zip(*below, strict=True)
        return (with_children(node, children) if is_better(fsum(scores), as_leaf) else cut(node)), as_leaf

    return fold_with(tree, scores_as_leaves(tree, validation), prune)[0]


def prune_reduced_error(tree: Tree[L], validation: Dataset[object]) -> Tree[L]:
    """From the bottom up, cut each split where a leaf does better on the validation rows (rule 10.4).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5]], list("aabba")))
    >>> ptree.size(tree), ptree.size(prune_reduced_error(tree, ptree.dataset([[1], [5]], ["a", "b"])))
    (5, 3)
    """

    def prune(node: Tree[L], as_leaf: float, below: tuple[tuple[Tree[L], float], ...]) -> tuple[Tree[L], float]:
        if isinstance(node, Leaf):
            return node, as_leaf
        children, scores = zip(*below, strict=True)
        as_split = fsum(scores)
        return (cut(node), as_leaf) if is_better(as_leaf, as_split) else (with_children(node, children), as_split)

    return fold_with(tree, scores_as_leaves(tree, validation), prune)[0]


def is_better(score: float, other: float) -> bool:
    """Is one score higher than another, and not tied with it? Losses are negative scores (rule 8.2)."""
    return score > other and not at_least(min(abs(score), abs(other)), max(abs(score), abs(other)))


def scores_as_leaves(tree: Tree[L], validation: Dataset[object]) -> list[float]:
    """What each node would score as a leaf: the weight that it gets right, or minus its loss (rules 10.1, 15.6, 17.3).

    Rows are divided by training weight, which no cut changes, so they need to go down only once.
    """
    counts, arrays, schema = node_counts(tree), flat(tree), tree.schema
    data = align(validation, schema)
    data = data if data.weights.all() else data.take(data.weights > 0)
    if criterion := schema.criterion:
        if criterion == "poisson":
            require_rates(data)
        shares = data.weights / data.weights.sum()  # so that no product overflows
        values = np.array([cut(node).label for node in arrays.nodes], np.float64)
        sums = -arrays.add_up(data.cells, lambda row, at: shares[row] * loss(criterion, data.numbers[row], values[at]))
    else:
        labels = np.where(arrays.routes.width > 0, cheapest(counts, schema.costs), arrays.labels)
        weights, targets = data.weights, data.targets
        if schema.costs:
            prices = prices_for(schema.costs, len(data.classes))
            sums = -arrays.add_up(data.cells, lambda row, at: weights[row] * prices[targets[row], labels[at]])
        else:
            sums = arrays.add_up(data.cells, lambda row, at: weights[row] * (targets[row] == labels[at]))
    scores: list[float] = sums.tolist()
    return scores
