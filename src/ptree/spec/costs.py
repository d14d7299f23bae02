"""A cost for each mistake (rule 17)."""

from collections.abc import Iterable, Mapping
from itertools import chain, product
from numbers import Real
from typing import TypeAlias

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices
from ptree.data.values import is_amount, matcher
from ptree.errors import PtreeError
from ptree.spec.ties import at_least, heaviest
from ptree.spec.weights import share, total
from ptree.tree.schema import CostMatrix, L, Schema

Listed: TypeAlias = tuple[tuple[tuple[object, object], float], ...]
"""Each `(actual, predicted)` mistake with its cost."""


def listed(costs: object) -> Listed | None:
    """A caller's costs, checked, in a form that can be hashed."""
    if costs is None:
        return None
    pairs = []
    given = costs.items() if isinstance(costs, Mapping) else costs
    for pair in given if isinstance(given, Iterable) else [given]:
        match pair:
            case [actual, predicted], Real() as cost if is_amount(cost):
                pairs.append(((actual, predicted), float(cost)))
            case _:
                raise PtreeError(f"costs must map (actual, predicted) to a finite cost, 0 or more, not {pair!r}")
    return tuple(pairs)


def with_costs(schema: Schema[L], costs: Listed) -> Schema[L]:
    """The schema with these costs. Any other mistake costs 1 (rule 17.1).

    >>> with_costs(Schema((), ("ill", "well")), ((("ill", "well"), 5),)).costs
    ((0.0, 5.0), (1.0, 0.0))
    """
    if schema.regression:
        raise PtreeError("costs apply to mistaken classes, but the target is a number")
    plain, find = 1 - np.eye(len(schema.classes)), matcher(schema.classes)
    matrix = plain.copy()
    for (actual, predicted), cost in costs:
        for label in actual, predicted:
            if find(label) is None:
                raise PtreeError(f"costs names {label!r}, which is not among the classes {list(schema.classes[:8])}")
        if cost and find(actual) == find(predicted):
            raise PtreeError(f"costs gives a cost to predicting {actual!r} correctly; only mistakes have one")
        matrix[find(actual), find(predicted)] = cost
    return evolve(schema, costs=None if (matrix == plain).all() else tuple(map(tuple, matrix.tolist())))


def as_mapping(schema: Schema[L]) -> dict[tuple[L, L], float]:
    """The costs that `with_costs` was given, except those that are 1 anyway."""
    matrix = zip(product(schema.classes, repeat=2), chain.from_iterable(schema.costs or ()), strict=False)
    return {(actual, predicted): cost for (actual, predicted), cost in matrix if cost != (actual != predicted)}


def expected_costs(counts: Floats, matrix: CostMatrix) -> Floats:
    """What each label would cost (rule 17.2)."""
    return np.stack([total(counts * of_label) for of_label in np.transpose(matrix)], axis=-1)


def cheapest(counts: Floats, matrix: CostMatrix | None) -> Indices:
    """The position of the label for some counts or probabilities (rules 7.7 and 17.2).

    >>> cheapest(np.array([1.0, 4.0]), None).item(), cheapest(np.array([1.0, 4.0]), ((0, 5), (1, 0))).item()
    (1, 0)
    """
    if matrix is None:
        return heaviest(counts)
    scaled = share(counts, counts.max(axis=-1, keepdims=True))  # so that no product overflows
    expected = expected_costs(scaled, matrix)
    positions: Indices = at_least(expected.min(axis=-1, keepdims=True), expected).argmax(axis=-1)
    return positions


def errors(counts: Floats, matrix: CostMatrix | None) -> tuple[Floats, Floats]:
    """The weight outside a leaf's label, and its cost. Adding up the rest loses nothing to cancellation.

    >>> errors(np.array([[1.0, 5.0, 2.0], [1e30, 1.0, 0.0]]), None)[0]
    array([3., 1.])
    """
    label = counts.argmax(axis=-1) if matrix is None else cheapest(counts, matrix)
    wrong = total(counts * (np.arange(counts.shape[-1]) != label[..., None]))
    return wrong, wrong if matrix is None else total(counts * np.transpose(matrix)[label])


def padded_costs(matrix: CostMatrix, classes: int) -> Floats:
    """Actual x predicted classes, with the cost 1 for a row of a class that the tree does not have (rule 17.3)."""
    return np.concatenate([matrix, np.ones((classes - len(matrix), len(matrix)))])
