"""Predictions for one row, in plain Python: for a single row, arrays cost more than they save."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from math import fsum, hypot
from typing import cast

import numpy as np

from ptree.data.align import cells_for
from ptree.data.columns import EXACT_INTEGERS
from ptree.data.table import Row
from ptree.errors import PtreeError
from ptree.prediction.flat import NO_COUNTS
from ptree.ties import first_heaviest
from ptree.tree.nodes import Leaf, Split, ThresholdSplit, Tree, require_tree
from ptree.tree.schema import Continuous, Discrete, L, Schema, Value

Cells = Sequence[Value | None]
"""A row as the tree reads it: in feature order, with `None` for a gap or a value that training never saw."""


def predict_one(tree: Tree[L], row: Row) -> L:
    """The label of one row: a sequence in feature order, or a mapping from feature names.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2]], ["low", "high"], names=["size"]))
    >>> predict_one(tree, [1.2]), predict_one(tree, {"size": 7})
    ('low', 'high')
    """
    require_tree(tree)
    cells = read_row(row, tree.schema)
    node = _past_thresholds(tree, cells)
    if isinstance(node, Leaf):
        return node.label
    reached = list(reach(node, cells))
    if len(reached) == 1:
        return reached[0][0].label
    return tree.schema.classes[first_heaviest(_blend(reached))]


def predict_proba_one(tree: Tree[L], row: Row) -> tuple[float, ...]:
    """The probabilities of one row, in the order of `tree.schema.classes`.

    >>> import ptree
    >>> predict_proba_one(ptree.build(ptree.dataset([[1], [2], [2], [2]], list("abbb"))), [None])
    (0.25, 0.75)
    """
    require_tree(tree)
    return _blend(list(reach(tree, read_row(row, tree.schema))))


def reach(tree: Tree[L], cells: Cells) -> Iterator[tuple[Leaf[L], float]]:
    """The leaves that a row reaches, with its share at each."""
    pending = [(tree, 1.0)]
    while pending:
        node, share = pending.pop()
        node = _past_thresholds(node, cells)
        if isinstance(node, Leaf):
            yield node, share
        else:
            taken = branches(node, cells[node.schema.positions[node.feature]])
            pending += [(node.children[branch], share * part) for branch, part in reversed(taken)]


def _past_thresholds(node: Tree[L], cells: Cells) -> Tree[L]:
    """The commonest steps, in a tight loop."""
    positions = node.schema.positions
    while type(node) is ThresholdSplit and (value := cells[positions[node.feature]]) is not None:
        node = node.children[value > node.threshold]  # type: ignore[operator]  # a continuous cell is a float
    return node


def branches(node: Split[L], value: Value | None) -> list[tuple[int, float]]:
    """The branches that a value takes at a split, with the share of the row that each gets (rules 9.1, 9.2, 9.4)."""
    if value is not None:
        if isinstance(node, ThresholdSplit):
            return [(int(cast(float, value) > node.threshold), 1.0)]
        for branch, group in enumerate(node.values):
            if group and value in group:
                return [(branch, 1.0)]
        if None in node.values:
            return [(node.values.index(None), 1.0)]
    if node.missing is not None:
        return [(node.missing, 1.0)]
    weights = [child.weight for child in node.children]
    if not (total := fsum(weights)):
        raise PtreeError(NO_COUNTS.format(node.feature))
    return [(branch, weight / total) for branch, weight in enumerate(weights) if weight]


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
    codes = cells_for([row], schema)[:, 0].tolist()
    return [_decode(feature, code) for feature, code in zip(schema.features, codes, strict=True)]


def _read_plain(row: Sequence[object], schema: Schema[object]) -> Cells | None:
    """The cells of a row that holds only ordinary numbers, known values and gaps."""
    if len(row) != len(schema.features):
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
        if cell is None or (type(cell) is float and cell != cell):
            cells.append(None)
        elif type(feature) is Discrete and type(cell) in (str, int, bool, float) and cell in feature.codes:
            cells.append(cell)
        elif type(feature) is Continuous and isinstance(cell, (float, int)) and abs(cell) < EXACT_INTEGERS:
            cells.append(float(cell))
        else:
            return None
    return cells


def _decode(feature: object, code: float) -> Value | None:
    if isinstance(feature, Discrete):
        return feature.values[int(code)] if code < len(feature.values) else None
    return code if code == code else None


def _blend(reached: list[tuple[Leaf[L], float]]) -> tuple[float, ...]:
    parts = ([share * p for p in leaf.probabilities] for leaf, share in reached)
    return tuple(map(fsum, zip(*parts, strict=True)))
