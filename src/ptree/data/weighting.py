"""Reweights the classes of a table, for when some classes are rare or matter more."""

from collections.abc import Mapping
from math import fsum, inf
from typing import Literal, TypeVar

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.infer import checked_weights
from ptree.data.table import Table
from ptree.data.values import as_float, is_number, matcher
from ptree.errors import PtreeError
from ptree.tree.schema import L

K = TypeVar("K")


def reweigh(data: Dataset[L], factors: Literal["balanced"] | Mapping[K, float]) -> Dataset[L]:
    """The same rows, each with its weight multiplied by the factor of its class. The default factor is 1.

    `"balanced"` gives every class that has rows the same weight, and keeps the total.

    >>> import ptree
    >>> data = ptree.dataset([[1], [2], [3]], ["a", "a", "b"])
    >>> reweigh(data, "balanced").weights.tolist(), reweigh(data, {"b": 5}).weights.tolist()
    ([0.75, 0.75, 1.5], [1.0, 1.0, 5.0])
    """
    require_dataset(data)
    if data.schema.regression:
        raise PtreeError("reweigh needs classes, but the target is numeric; give ptree.dataset weights for the rows")
    if isinstance(factors, Mapping):
        with np.errstate(over="ignore"):  # `checked_weights` refuses an overflow
            weights = data.weights * _factors_by_class(factors, data.classes)[data.targets]
    elif isinstance(factors, str) and factors == "balanced":
        totals = np.array([fsum(data.weights[data.targets == k].tolist()) for k in range(len(data.classes))])
        per_class = fsum(totals) / np.count_nonzero(totals)
        weights = (
            data.weights / np.where(totals, totals, 1)[data.targets] * per_class
        )  # divide first, to avoid overflow
    else:
        raise PtreeError(f'factors must be "balanced", or a mapping from classes to numbers, not {factors!r}')
    return evolve(data, weights=checked_weights(weights, Table((), len(data), data.named, data.places)))


def _factors_by_class(factors: Mapping[K, float], classes: tuple[object, ...]) -> Floats:
    by_position: dict[int, float] = {}
    match = matcher(classes)
    for label, factor in factors.items():
        if (position := match(label)) is None:
            raise PtreeError(f"there is no class {label!r}; there are {list(classes[:12])}")
        if position in by_position:
            raise PtreeError(f"the class {classes[position]!r} is given two factors")
        if not is_number(factor) or not 0 <= as_float(factor) < inf:
            raise PtreeError(f"the factor of class {label!r} must be a finite number, 0 or more, not {factor!r}")
        by_position[position] = float(factor)
    return np.array([by_position.get(position, 1.0) for position in range(len(classes))])
