"""Predictions for a table."""

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.data.align import cells_for
from ptree.data.labelled import Dataset
from ptree.data.table import Rows, Table
from ptree.prediction.flat import Arrivals, Flat, flat
from ptree.ties import first_heaviest_in_rows
from ptree.tree.nodes import Tree
from ptree.tree.schema import L


def predict(tree: Tree[L], X: Rows | Table | Dataset[object]) -> list[L]:
    """The label of each row. A gap, or a value that training never saw, takes every branch (rule 9).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([["p"], ["q"], ["q"]], ["a", "b", "b"]))
    >>> predict(tree, [["p"], ["q"], [None]])
    ['a', 'b', 'b']
    """
    positions = predict_positions(flat(tree), cells_for(X, tree.schema))
    labels: list[L] = np.array(tree.schema.classes, object).take(positions).tolist()
    return labels


def predict_proba(tree: Tree[L], X: Rows | Table | Dataset[object]) -> Floats:
    """Rows x classes: the probabilities of each row, in the order of `tree.schema.classes` (rule 9).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([["p"], ["q"], ["q"], ["q"]], ["a", "b", "b", "b"]))
    >>> predict_proba(tree, [["p"], [None]]).tolist()
    [[1.0, 0.0], [0.25, 0.75]]
    """
    arrays, cells = flat(tree), cells_for(X, tree.schema)
    probabilities = np.zeros((cells.shape[1], len(tree.schema.classes)))
    for arrivals in arrays.descend(cells):
        _blend(arrays, arrivals, probabilities)
    return probabilities


def predict_positions(arrays: Flat[L], cells: Floats) -> Indices:
    """The position of each row's label among the classes."""
    positions = np.full(cells.shape[1], -1)
    blended = None
    for row, leaf, share in arrays.descend(cells):
        whole = share == 1
        if whole.all():
            positions[row] = arrays.labels.take(leaf)  # rule 9.1
        else:
            positions[row[whole]] = arrays.labels[leaf[whole]]
            blended = np.zeros((len(positions), arrays.probabilities.shape[1])) if blended is None else blended
            _blend(arrays, Arrivals(row[~whole], leaf[~whole], share[~whole]), blended)
    if blended is not None:
        divided = positions < 0
        positions[divided] = first_heaviest_in_rows(blended[divided])  # rule 9.3
    return positions


def _blend(arrays: Flat[L], arrivals: Arrivals, probabilities: Floats) -> None:
    for total, at_leaves in zip(probabilities.T, arrays.probabilities.T, strict=True):
        np.add.at(total, arrivals.row, at_leaves.take(arrivals.node) * arrivals.share)
