"""The table as scikit-learn sees it: float32 numbers, and weights that include `class_weight`."""

from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.align import align
from ptree.data.columns import GAP
from ptree.data.labelled import Dataset
from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.tree.schema import Continuous, Discrete, L, Schema

ClassWeight: TypeAlias = tuple[tuple[object, float], ...] | Literal["balanced"] | None


def as_numbers(data: Dataset[L]) -> Dataset[L]:
    """Every cell in float32. Booleans and codes that are numbers are read as numbers, as scikit-learn reads them."""
    for feature in data.schema.features:
        if isinstance(feature, Discrete) and any(isinstance(value, str) for value in feature.values):
            raise PtreeError(
                f"feature {feature.name!r} is discrete, which scikit-learn does not support; encode it as numbers"
            )
    cells = align(data, Schema(tuple(map(Continuous, data.features)), data.classes)).cells
    with np.errstate(over="ignore"):
        rounded = cells.astype(np.float32).astype(np.float64, order="C")
    if np.isinf(rounded).any():
        column, row = np.argwhere(np.isinf(rounded))[0].tolist()
        problem = f"{cells.item(column, row)!r} is too large for scikit-learn's float32"
        raise data.places.error(data.features[column], row, problem)
    return evolve(data, schema=Schema(tuple(map(Continuous, data.features)), data.classes), cells=rounded)


def weighted(data: Dataset[L], class_weight: ClassWeight) -> Dataset[L]:
    """Each row's weight times its class's."""
    if class_weight is None:
        return data
    factors = _balanced(data) if class_weight == "balanced" else _listed(data, class_weight)
    weights = data.weights * factors[data.targets]
    if not weights.any():
        raise PtreeError("class_weight leaves no row with a positive weight")
    return evolve(data, weights=weights)


def _balanced(data: Dataset[object]) -> Floats:
    """Rows over classes times the rows of the class, where every row counts 1, even one of weight 0."""
    if (data.targets == GAP).any():
        raise PtreeError("class_weight='balanced' is not supported when a class has only rows of weight 0; drop them")
    rows = np.bincount(data.targets)
    factors: Floats = len(data) / (np.count_nonzero(rows) * np.maximum(rows, 1))
    return factors


def _listed(data: Dataset[object], pairs: tuple[tuple[object, float], ...]) -> Floats:
    """A class that is left out weighs 1. A stray key beside one is a slip, which scikit-learn refuses too."""
    find = matcher(data.classes)
    given = {find(label): factor for label, factor in pairs}
    if None in given and len(given) <= len(data.classes) and not (data.targets == GAP).any():
        stray = next(label for label, _ in pairs if find(label) is None)
        raise PtreeError(f"class_weight names {stray!r}, which is not among the classes {list(data.classes[:8])}")
    return np.array([given.get(position, 1.0) for position in range(len(data.classes))], np.float64)
