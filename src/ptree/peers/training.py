"""The table that a model was fitted on, in the model's own terms."""

from typing import NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike, NDArray

from ptree.arrays import Floats
from ptree.data.align import cells_for
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.ids import with_ids
from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.formats.wording import show
from ptree.peers.stored import StoredModel
from ptree.tree.schema import Discrete, Schema, Value


class TrainingRows(NamedTuple):
    """Every row is here, even one of weight 0, since libraries count such rows."""

    schema: Schema[Value]
    """The model's. If the model has no names for its features, they have the table's."""
    cells: Floats
    """Features x rows, in the model's order. A category is its position among the model's, and NaN is missing."""
    targets: Floats
    """Each row's number, or the position of its class among the model's classes."""
    weights: Floats

    @property
    def categorical(self) -> list[int]:
        """The positions of the features that the model has as categories."""
        return [j for j, feature in enumerate(self.schema.features) if isinstance(feature, Discrete)]


def training_rows(model: StoredModel, data: Dataset[object]) -> TrainingRows:
    """Columns are matched by name if both the model and the table have names, and otherwise by position."""
    require_dataset(data)
    data = with_ids(data)
    names = _names_in_table(model, data)
    features = tuple(evolve(each, name=name) for each, name in zip(model.schema.features, names, strict=True))
    schema = evolve(model.schema, features=features)
    return TrainingRows(schema, np.ascontiguousarray(cells_for(data, schema)), _targets(data, schema), data.weights)


def _names_in_table(model: StoredModel, data: Dataset[object]) -> tuple[str, ...]:
    if model.named and data.named:
        return model.schema.names
    if len(model.schema.names) != len(data.features):
        raise PtreeError(
            f"the model has {len(model.schema.names)} features, but the data has {len(data.features)}; "
            "give the columns that it was fitted on, in the same order"
        )
    return data.features


def _targets(data: Dataset[object], schema: Schema[Value]) -> Floats:
    """A table of classes that are numbers will do for a regressor, and a numeric target for the classes 0, 1, ..."""
    are_positions = schema.classes == tuple(range(len(schema.classes)))
    if data.schema.regression and are_positions:
        return data.numbers
    labels = data.labels
    found = dict.fromkeys((*data.classes, *labels))
    if schema.regression:
        if not all(isinstance(label, int | float) for label in found):
            raise PtreeError("the model predicts a number, but the data has classes; give the target it was fitted on")
        return np.array(labels, np.float64)

    position_of = matcher(schema.classes)
    positions = {label: position_of(label) for label in found}
    if are_positions and len(found) == len(schema.classes) and None in positions.values():
        positions = {label: position for position, label in enumerate(found)}  # the model was given their codes
    for label in (label for label, position in positions.items() if position is None):
        known = ", ".join(map(show, schema.classes[:8]))
        raise PtreeError(
            f"the data has the class {show(label)}, but the model has {known}; give the target it was fitted on"
        )
    return np.array([positions[label] for label in labels], np.float64)


def class_weights(class_weight: object, labels: NDArray[np.generic]) -> Floats:
    """What a scikit-learn estimator's `class_weight` multiplies each row's weight by."""
    if class_weight is None:
        return np.ones(len(labels))
    from sklearn.utils.class_weight import compute_sample_weight

    return np.asarray(compute_sample_weight(class_weight, labels), np.float64)


def in_float32(numbers: ArrayLike) -> Floats:
    """The numbers as a library holds them after rounding them to float32."""
    with np.errstate(over="ignore"):
        return np.asarray(numbers, np.float32).astype(np.float64)
