"""Predictions for one row, in plain Python: for a single row, arrays cost more than they save."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from math import fsum, hypot, isnan
from typing import cast

import numpy as np

from ptree.arrays import Floats
from ptree.data.align import cells_for
from ptree.data.columns import EXACT_INTEGERS
from ptree.data.table import Row
from ptree.errors import PtreeError
from ptree.spec.ensembles import label_positions, linked, margins, require_accepted
from ptree.spec.leaves import leaf
from ptree.spec.partition import no_counts
from ptree.tree.ensemble import Ensemble, Model, require_model
from ptree.tree.nodes import Leaf, Split, ThresholdSplit, Tree
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Continuous, Discrete, Feature, L, Schema, Value

Cells = Sequence[Value | None]
"""A row as the tree reads it: in feature order, with `None` for a missing value or one that training never saw."""


def predict_one(tree: Model[L], row: Row) -> L:
    """The label of one row: a sequence in feature order, or a mapping from feature names.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2]], ["low", "high"], names=["size"]))
    >>> predict_one(tree, [1.2]), predict_one(tree, {"size": 7})
    ('low', 'high')
    """
    require_model(tree)
    if not isinstance(tree, Ensemble):
        return _label(tree, read_row(row, tree.schema))
    sums = _margins(tree, row)
    if tree.schema.regression:
        return cast(L, linked(tree, sums).item())
    return tree.schema.classes[label_positions(tree, sums).item()]


def _label(tree: Tree[L], cells: Cells) -> L:
    node = _past_thresholds(tree, cells)
    if isinstance(node, Leaf):
        return node.label
    reached = list(reach(node, cells))
    if len(reached) == 1:
        return reached[0][0].label
    if tree.schema.regression:  # rule 15.5
        return cast(L, fsum([share * end.number for end, share in reached]))
    return leaf(_blend(reached), tree.schema).label  # rule 9.3


def predict_proba_one(tree: Model[L], row: Row) -> tuple[float, ...]:
    """The probabilities of one row, in the order of `tree.schema.classes`.

    >>> import ptree
    >>> predict_proba_one(ptree.build(ptree.dataset([[1], [2], [2], [2]], list("abbb"))), [None])
    (0.25, 0.75)
    """
    require_classes(tree)
    if isinstance(tree, Ensemble):
        return tuple(linked(tree, _margins(tree, row))[0].tolist())
    return _blend(list(reach(tree, read_row(row, tree.schema))))


def _margins(ensemble: Ensemble[object], row: Row) -> Floats:
    """One row's means or sums over the trees (rule 19)."""
    cells = read_row(row, ensemble.schema)
    if None in cells:  # a value is missing, or was never seen
        require_accepted(ensemble, cells_for([row], ensemble.schema))
    trees: tuple[Tree[object], ...] = ensemble.trees
    answers = [[_label(tree, cells)] if tree.schema.regression else _blend(list(reach(tree, cells))) for tree in trees]
    return margins(ensemble, np.array(answers)[:, None], rows=1)


def reach(tree: Tree[L], cells: Cells) -> Iterator[tuple[Leaf[L], float]]:
    """The leaves that a row reaches, with its share at each."""
    pending = [(tree, 1.0)]
    while pending:
        node, share = pending.pop()
        node = _past_thresholds(node, cells)
        if isinstance(node, Leaf):
            yield node, share
        else:
            pending += [(node.children[branch], share * part) for branch, part in reversed(branches(node, cells))]


def _past_thresholds(node: Tree[L], cells: Cells) -> Tree[L]:
    """The commonest steps, in a tight loop."""
    positions = node.schema.positions
    while type(node) is ThresholdSplit and (value := cells[positions[node.feature]]) is not None:
        node = node.children[value > node.threshold]  # type: ignore[operator]  # a continuous cell is a float
    return node


def branches(node: Split[L], cells: Cells) -> list[tuple[int, float]]:
    """The branches that a row takes at a split, with the share of it that each gets (rules 9.1 to 9.5)."""
    positions = node.schema.positions
    if (branch := own_branch(node, cells[positions[node.feature]])) is not None:
        return [(branch, 1.0)]
    for surrogate in node.surrogates:
        if (branch := own_branch(surrogate.test, cells[positions[surrogate.test.feature]])) is not None:
            return [(surrogate.branches[branch], 1.0)]
    if node.missing is not None:
        return [(node.missing, 1.0)]
    weights = [child.weight for child in node.children]
    if not (total := fsum(weights)):
        raise no_counts(node.feature)
    return [(branch, weight / total) for branch, weight in enumerate(weights) if weight]


def own_branch(test: Test | Split[L], value: Value | None) -> int | None:
    """The branch of a test that takes this value, if any does."""
    if value is None:
        return None
    if isinstance(test, (ThresholdSplit, ThresholdTest)):
        return int(cast(float, value) > test.threshold)
    for branch, group in enumerate(test.values):
        if group and value in group:
            return branch
    return test.values.index(None) if None in test.values else None


def require_classes(tree: Model[object]) -> None:
    """Refuse a tree that has no probabilities."""
    require_model(tree)
    if tree.schema.regression:
        raise PtreeError("the tree predicts a number, so it has no probabilities; use predict")


def read_row(row: Row, schema: Schema[object]) -> Cells:
    """A row, checked and read with the tree's features."""
    given = row.tolist() if type(row) is np.ndarray else row
    if type(given) is not list and type(given) is not tuple:
        if isinstance(given, dict | Mapping):
            given = [given.get(name, ...) for name in schema.names]
        elif hasattr(given, "to_dict") and getattr(given, "ndim", None) == 1:  # a row of a pandas frame
            return read_row(cast(Row, given.to_dict()), schema)
    if isinstance(given, (list, tuple)) and (cells := _read_plain(given, schema)):
        return cells
    # Anything less plain is read as a table of one row, which also words the errors.
    return decoded(cells_for([row], schema)[:, 0], schema)


def decoded(codes: Floats, schema: Schema[object]) -> Cells:
    """One row of what `cells_for` gives."""
    return [_decode(feature, code) for feature, code in zip(schema.features, codes.tolist(), strict=True)]


def _read_plain(row: Sequence[object], schema: Schema[object]) -> Cells | None:
    """The cells of a row that holds only ordinary numbers, known values and missing values."""
    if len(row) != len(schema.features) or not schema.all_bare:
        return None
    if schema.all_continuous:
        try:
            numbers = array("d", cast(Sequence[float], row))
        except (TypeError, ValueError, OverflowError):
            pass
        else:
            if hypot(*numbers) < EXACT_INTEGERS:  # so none is NaN, infinite or too large
                return numbers
    cells: list[Value | None] = []
    for feature, cell in zip(schema.features, row, strict=True):
        if cell is None or (type(cell) is float and isnan(cell)):
            cells.append(None)
        elif type(feature) is Discrete and type(cell) in (str, int, bool, float) and cell in feature.codes:
            cells.append(cell)
        elif type(feature) is Continuous and isinstance(cell, (float, int)) and abs(cell) < EXACT_INTEGERS:
            cells.append(float(cell))
        else:
            return None
    return cells


def _decode(feature: Feature, code: float) -> Value | None:
    if isinstance(feature, Discrete):
        return feature.values[int(code)] if code < len(feature.values) else None
    return None if isnan(code) else code


def _blend(reached: list[tuple[Leaf[L], float]]) -> tuple[float, ...]:
    parts = ([share * p for p in end.probabilities] for end, share in reached)
    return tuple(map(fsum, zip(*parts, strict=True)))
