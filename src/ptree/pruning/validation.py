"""Pruning on validation data (rule 10)."""

from math import fsum

import numpy as np

from ptree.data.align import align
from ptree.data.labelled import Dataset
from ptree.prediction.flat import flat
from ptree.pruning.outline import Outline, cut_where, outline
from ptree.splits.fast.exact import sums_by
from ptree.ties import at_least, first_heaviest_in_rows
from ptree.tree.nodes import Tree
from ptree.tree.schema import L


def pre_prune(tree: Tree[L], validation: Dataset[object]) -> Tree[L]:
    """The tree that stopping early would have given (rule 10.3).

    From the top down, a split stays only if, with its children as leaves, it gets more validation weight right.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5]], list("aabba")))
    >>> ptree.size(tree), ptree.size(pre_prune(tree, ptree.dataset([[1], [4]], ["a", "b"])))
    (5, 3)
    """
    shape = outline(tree)
    as_leaf = scores_as_leaves(shape, validation)
    cuts = [False] * len(shape.nodes)
    for node, children in shape.bottom_up:  # in any order: each split is judged alone, and the highest cut prevails
        cuts[node] = at_least(as_leaf[node], fsum(as_leaf[children]))
    return cut_where(tree, cuts)


def prune_reduced_error(tree: Tree[L], validation: Dataset[object]) -> Tree[L]:
    """From the bottom up, cut each split where a leaf gets more validation weight right (rule 10.4).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5]], list("aabba")))
    >>> ptree.size(tree), ptree.size(prune_reduced_error(tree, ptree.dataset([[1], [5]], ["a", "b"])))
    (5, 3)
    """
    shape = outline(tree)
    as_leaf = scores_as_leaves(shape, validation)
    score, cuts = as_leaf.copy(), [False] * len(shape.nodes)
    for node, children in shape.bottom_up:
        as_split = fsum(score[children])
        cuts[node] = not at_least(as_split, as_leaf[node])
        score[node] = as_leaf[node] if cuts[node] else as_split
    return cut_where(tree, cuts)


def scores_as_leaves(shape: Outline[L], validation: Dataset[object]) -> list[float]:
    """The validation weight that each node would get right as a leaf (rule 10.1).

    Rows are divided by training weight, which no cut changes, so they need to go down only once.
    """
    tree = shape.nodes[0]
    arrays, data, classes = flat(tree), align(validation, tree.schema), len(tree.schema.classes)
    (rows,) = ((data.weights > 0) & (data.targets < classes)).nonzero()  # a row of another class is never right
    targets, weights = data.targets[rows], data.weights[rows]

    reached = np.zeros(shape.counts.shape)
    for row, leaf, share in arrays.descend(data.cells if len(rows) == len(data) else data.cells[:, rows]):
        places, place = np.unique(leaf * classes + targets[row], return_inverse=True)
        reached.flat[places] += sums_by(place, weights[row] * share, len(places))
    for node, children in shape.bottom_up:
        np.add.reduce(reached[children], out=reached[node])

    labels = np.where(arrays.routes.width > 0, first_heaviest_in_rows(shape.counts), arrays.labels)
    scores: list[float] = reached[np.arange(len(labels)), labels].tolist()
    return scores
