"""Predictions for a table."""

from collections.abc import Callable, Iterator

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.data.align import cells_for
from ptree.data.dataset import Dataset
from ptree.data.table import Rows, Table
from ptree.engine.flat import Arrivals, Descent, Flat, flat, flat_ensemble
from ptree.prediction.one import require_classes
from ptree.spec.costs import cheapest
from ptree.spec.ensembles import label_positions, linked, margins, require_accepted
from ptree.tree.ensemble import Ensemble, Model, require_model
from ptree.tree.schema import L


def predict(tree: Model[L], X: Rows | Table | Dataset[object]) -> list[L]:
    """The label or number of each row. By default a missing or unseen value takes every branch (rule 9).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([["p"], ["q"], ["q"]], ["a", "b", "b"]))
    >>> predict(tree, [["p"], ["q"], [None]])
    ['a', 'b', 'b']
    """
    require_model(tree)
    cells = cells_for(X, tree.schema)
    if tree.schema.regression:
        labels: list[L] = answers_for(tree, cells)[:, 0].tolist()
    else:
        labels = np.array(tree.schema.classes, object).take(positions_for(tree, cells)).tolist()
    return labels


def predict_proba(tree: Model[L], X: Rows | Table | Dataset[object]) -> Floats:
    """Rows x classes: the probabilities of each row, in the order of `tree.schema.classes` (rule 9).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([["p"], ["q"], ["q"], ["q"]], ["a", "b", "b", "b"]))
    >>> predict_proba(tree, [["p"], [None]]).tolist()
    [[1.0, 0.0], [0.25, 0.75]]
    """
    require_classes(tree)
    return answers_for(tree, cells_for(X, tree.schema))


def answers_for(model: Model[L], cells: Floats) -> Floats:
    """Each row's probabilities, or its one number. `cells` is features x rows."""
    if isinstance(model, Ensemble):
        return linked(model, margins_for(model, cells))
    return blended(flat(model), cells)


def positions_for(model: Model[L], cells: Floats) -> Indices:
    """The position of each row's label among the classes. `cells` is features x rows."""
    if isinstance(model, Ensemble):
        return label_positions(model, margins_for(model, cells))
    return predict_positions(flat(model), cells)


def margins_for(ensemble: Ensemble[object], cells: Floats, of: Callable[[Floats], Floats] = np.asarray) -> Floats:
    """Each row's means or sums over the trees (rule 19), of the trees' answers or of a function of them."""
    require_accepted(ensemble, cells)
    parts = [
        margins(ensemble, map(of, _answers_of_trees(descent)), descent.count)
        for _, descent in flat_ensemble(ensemble).descents(cells)
    ]
    return np.concatenate(parts) if parts else np.zeros((0, len(ensemble.start or ensemble.schema.classes) or 1))


def _answers_of_trees(descent: Descent) -> Iterator[Floats]:
    for roots in descent.groups():
        yield from _answers(descent, roots).reshape(roots.stop - roots.start, descent.count, -1)


def blended(arrays: Flat[L], cells: Floats) -> Floats:
    """Each row's probabilities, or its one number (rules 9.3 and 15.5)."""
    answers = np.empty((cells.shape[1], arrays.answers.shape[1]))
    for block, descent in arrays.descents(cells):
        answers[block] = _answers(descent, slice(0, 1))
    return answers


def _answers(descent: Descent, roots: slice) -> Floats:
    arrays = descent.trees
    if (leaves := descent.leaves(roots)) is not None:
        return arrays.answers.take(leaves, axis=0)
    answers = np.zeros(((roots.stop - roots.start) * descent.count, arrays.answers.shape[1]))
    for arrivals in descent.arrivals(roots):
        _blend(arrays, arrivals, answers)
    return answers


def predict_positions(arrays: Flat[L], cells: Floats) -> Indices:
    """The position of each row's label among the classes."""
    positions = np.empty(cells.shape[1], np.intp)
    for block, descent in arrays.descents(cells):
        leaves = descent.leaves()
        positions[block] = _positions(descent) if leaves is None else arrays.labels.take(leaves)
    return positions


def _positions(descent: Descent) -> Indices:
    arrays, reached = descent.trees, np.zeros(descent.count, np.intp)
    probabilities = None
    for row, leaf, share in descent.arrivals():
        whole = share == 1
        if whole.all():
            reached[row] = leaf
        else:
            reached[row[whole]] = leaf[whole]
            probabilities = (
                np.zeros((len(reached), arrays.answers.shape[1])) if probabilities is None else probabilities
            )
            _blend(arrays, Arrivals(row[~whole], leaf[~whole], share[~whole]), probabilities)
    positions = arrays.labels.take(reached)  # rule 9.1
    if probabilities is not None:
        divided = probabilities.any(axis=1)  # the largest share of such a row may have rounded to 1
        blend = probabilities[divided] + arrays.answers[reached[divided]]
        positions[divided] = cheapest(blend, arrays.schema.costs)  # rule 9.3
    return positions


def _blend(arrays: Flat[L], arrivals: Arrivals, probabilities: Floats) -> None:
    for total, at_leaves in zip(probabilities.T, arrays.answers.T, strict=True):
        np.add.at(total, arrivals.row, at_leaves.take(arrivals.node) * arrivals.share)
