"""What scikit-learn and XGBoost share: they take only numbers, and round them to float32, to fit and to predict."""

from collections.abc import Mapping, Sequence
from sys import float_info

import numpy as np
from attrs import evolve

from ptree.analysis.destinations import leaf_indices
from ptree.arrays import Floats, Indices
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.oracle.contracts.conventions import as_float32
from ptree.tree.nodes import Tree
from ptree.tree.schema import Continuous, Discrete, L, Schema
from ptree.tree.traverse import leaves

LEFT, RIGHT = 0, 1


def model_schema(data: Dataset[L], names: Sequence[str] | None = None, width: int | None = None) -> Schema[L]:
    """The model's features: its own `names` if it was fitted on a frame, and otherwise the data's features in order."""
    if not names and width not in (None, len(data.features)):
        raise PtreeError(f"the model has {width} features, but the data has {len(data.features)}")
    numeric = {each.name: each for each in data.schema.features if isinstance(each, Continuous)}
    return evolve(data.schema, features=tuple(numeric.get(name, Continuous(name)) for name in names or data.features))


def in_float32(data: Dataset[L], peer: str) -> Dataset[L]:
    """The table with every cell rounded. Booleans, and codes that are numbers, are read as numbers."""
    for feature in data.schema.features:
        if isinstance(feature, Discrete) and any(isinstance(value, str) for value in feature.values):
            raise PtreeError(f"feature {feature.name!r} is discrete, but {peer} takes numbers only; encode it")
    cells = align(data, schema := model_schema(data)).cells
    rounded = np.ascontiguousarray(as_float32(cells))
    for column, row in np.argwhere(np.isinf(rounded))[:1].tolist():
        problem = f"{cells.item(column, row)!r} is too large for {peer}'s float32"
        raise data.places.error(data.features[column], row, problem)
    return evolve(data, schema=schema, cells=rounded)


def last_to_go_left(thresholds: Floats) -> Floats:
    """The largest float64 that is at most the threshold once it has been rounded to float32.

    With that number as `t`, a plain `x <= t` sends every value where the peer does. NaN sends no value left.

    >>> last_to_go_left(np.array([2.5, np.inf, np.nan])).tolist()
    [2.5000001192092896, 1.7976931348623157e+308, -1.7976931348623157e+308]
    """
    with np.errstate(over="ignore", invalid="ignore"):
        nearest = thresholds.astype(np.float32)
        last = np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        halfway = (last.astype(np.float64) + np.nextafter(last, np.float32(np.inf))) / 2
        limit = np.where(halfway.astype(np.float32) == last, halfway, np.nextafter(halfway, -np.inf))
    result: Floats = np.fmin(np.fmax(limit, -float_info.max), float_info.max)
    return result


def leaves_reached(nodes: Mapping[int, Tree[L]], data: Dataset[L]) -> Indices:
    """The number of the leaf at which each row ends."""
    numbers = {id(node): i for i, node in nodes.items()}
    return np.array([numbers[id(leaf)] for leaf in leaves(nodes[0])])[leaf_indices(nodes[0], data)]
