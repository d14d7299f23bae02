"""A fitted `DecisionTreeClassifier` as a tree."""

from typing import Protocol, cast

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.data.align import align
from ptree.data.labelled import Dataset, require_dataset
from ptree.errors import PtreeError
from ptree.peers.inputs import spelled_as
from ptree.peers.sklearn.floats import last_to_go_left
from ptree.tree.nodes import Leaf, ThresholdSplit, Tree
from ptree.tree.schema import Continuous, L, Schema


class _Arrays(Protocol):
    """A model's `tree_`. Each array is by node, and children come after their parent."""

    children_left: Indices
    children_right: Indices
    feature: Indices
    threshold: Floats
    missing_go_to_left: NDArray[np.uint8]
    weighted_n_node_samples: Floats
    value: Floats


class _Model(Protocol):
    tree_: _Arrays
    classes_: NDArray[np.generic]
    n_features_in_: int
    n_outputs_: int


def load(model: object, data: Dataset[L]) -> Tree[L]:
    """The tree of a fitted `DecisionTreeClassifier`. It gives the model's labels and probabilities for every row.

    `data` is the table that it was fitted on, and names the features. Classes are in the order of `model.classes_`.
    Each threshold is the largest float64 that the model sends left, so it may look a little off.

    >>> import ptree
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = [[1], [2], [3], [float("nan")]], ["a", "a", "b", "b"]
    >>> load(DecisionTreeClassifier().fit(X, y), ptree.dataset(X, y)).test
    ThresholdTest(feature='x0', threshold=2.5000001192092896, missing=1)
    """
    fitted = _checked(model)
    require_dataset(data)
    features = tuple(map(Continuous, _names(fitted, data)))
    schema = Schema(features, spelled_as(fitted.classes_.tolist(), data.classes))
    align(data, schema)  # refuses a table that the model could not have been fitted on

    arrays = fitted.tree_
    shares = arrays.value[:, 0]
    if not (shares >= 0).all():
        raise PtreeError("the model has negative class weights at a node; negative sample_weight is not supported")
    counts, labels = _counts(shares, arrays.weighted_n_node_samples).tolist(), shares.argmax(axis=1).tolist()
    left, right, feature = arrays.children_left.tolist(), arrays.children_right.tolist(), arrays.feature.tolist()
    threshold, gaps_left = last_to_go_left(arrays.threshold).tolist(), arrays.missing_go_to_left.tolist()

    built: dict[int, Tree[L]] = {}
    for i in reversed(range(len(left))):
        if left[i] < 0:
            built[i] = Leaf(schema.classes[labels[i]], tuple(counts[i]), schema)
        else:
            children, missing = (built.pop(left[i]), built.pop(right[i])), 0 if gaps_left[i] else 1
            built[i] = ThresholdSplit(
                schema.names[feature[i]], threshold[i], children, tuple(counts[i]), schema, missing
            )
    return built[0]


def _checked(model: object) -> _Model:
    if not hasattr(model, "tree_") or not hasattr(model, "classes_"):
        raise PtreeError(f"load needs a fitted DecisionTreeClassifier, and this {type(model).__name__} is not one")
    fitted = cast(_Model, model)
    if fitted.n_outputs_ != 1:
        raise PtreeError(f"the model has {fitted.n_outputs_} outputs; multi-output trees are not supported")
    if getattr(model, "categorical_features", None) is not None:
        raise PtreeError("the model has categorical_features; its splits on categories are not supported")
    return fitted


def _names(model: _Model, data: Dataset[object]) -> tuple[str, ...]:
    """A model that was fitted on a frame knows its columns. Any other has those of the data, in order."""
    if hasattr(model, "feature_names_in_"):
        return tuple(map(str, model.feature_names_in_))
    if len(data.features) != model.n_features_in_:
        raise PtreeError(f"the model has {model.n_features_in_} features, but the data has {len(data.features)}")
    return data.features


def _counts(shares: Floats, weights: Floats) -> Floats:
    """The model keeps only shares. Where whole counts give exactly those, they are the counts."""
    counts = shares * weights[:, None]
    whole = counts.round()
    exact = (whole.sum(axis=1) == weights) & (whole / weights[:, None] == shares).all(axis=1)
    return np.where(exact[:, None], whole, counts)
