"""A price for each mistake (rule 17)."""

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
from ptree.tree.schema import L, Prices, Schema

Listed: TypeAlias = tuple[tuple[tuple[object, object], float], ...]
"""Each `(actual, predicted)` mistake with its price."""


def listed(costs: object) -> Listed | None:
    """A caller's costs, checked, in a form that can be hashed."""
    if costs is None:
        return None
    pairs = []
    given = costs.items() if isinstance(costs, Mapping) else costs
    for pair in given if isinstance(given, Iterable) else [given]:
        match pair:
            case [actual, predicted], Real() as price if is_amount(price):
                pairs.append(((actual, predicted), float(price)))
            case _:
                raise PtreeError(f"costs must map (actual, predicted) to a finite price, 0 or more, not {pair!r}")
    return tuple(pairs)


def with_costs(schema: Schema[L], costs: Listed) -> Schema[L]:
    """The schema with these prices. Any other mistake costs 1 (rule 17.1).

    >>> with_costs(Schema((), ("ill", "well")), ((("ill", "well"), 5),)).costs
    ((0.0, 5.0), (1.0, 0.0))
    """
    if schema.regression:
        raise PtreeError("costs are the prices of mistaken classes, but the target is a number")
    plain, find = 1 - np.eye(len(schema.classes)), matcher(schema.classes)
    prices = plain.copy()
    for (actual, predicted), price in costs:
        for label in actual, predicted:
            if find(label) is None:
                raise PtreeError(f"costs names {label!r}, which is not among the classes {list(schema.classes[:8])}")
        if price and find(actual) == find(predicted):
            raise PtreeError(f"costs gives a price to predicting {actual!r} rightly; only mistakes have one")
        prices[find(actual), find(predicted)] = price
    return evolve(schema, costs=None if (prices == plain).all() else tuple(map(tuple, prices.tolist())))


def as_mapping(schema: Schema[L]) -> dict[tuple[L, L], float]:
    """The costs that `with_costs` was given, but for those that are 1 anyway."""
    prices = zip(product(schema.classes, repeat=2), chain.from_iterable(schema.costs or ()), strict=False)
    return {(actual, predicted): price for (actual, predicted), price in prices if price != (actual != predicted)}


def expected_costs(counts: Floats, prices: Prices) -> Floats:
    """What each label would cost (rule 17.2)."""
    return np.stack([total(counts * of_label) for of_label in np.transpose(prices)], axis=-1)


def cheapest(counts: Floats, prices: Prices | None) -> Indices:
    """The position of the label for some counts or probabilities (rules 7.7 and 17.2).

    >>> cheapest(np.array([1.0, 4.0]), None).item(), cheapest(np.array([1.0, 4.0]), ((0, 5), (1, 0))).item()
    (1, 0)
    """
    if prices is None:
        return heaviest(counts)
    scaled = share(counts, counts.max(axis=-1, keepdims=True))  # so that no product overflows
    expected = expected_costs(scaled, prices)
    positions: Indices = at_least(expected.min(axis=-1, keepdims=True), expected).argmax(axis=-1)
    return positions


def errors(counts: Floats, prices: Prices | None) -> tuple[Floats, Floats]:
    """The weight outside a leaf's label, and its price. Adding up the rest loses nothing to cancellation.

    >>> errors(np.array([[1.0, 5.0, 2.0], [1e30, 1.0, 0.0]]), None)[0]
    array([3., 1.])
    """
    label = counts.argmax(axis=-1) if prices is None else cheapest(counts, prices)
    wrong = total(counts * (np.arange(counts.shape[-1]) != label[..., None]))
    return wrong, wrong if prices is None else total(counts * np.transpose(prices)[label])


def prices_for(prices: Prices, classes: int) -> Floats:
    """Actual x predicted classes, with the price 1 for a row of a class that the tree does not have (rule 17.3)."""
    return np.concatenate([prices, np.ones((classes - len(prices), len(prices)))])
