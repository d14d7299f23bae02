"""A fitted `DecisionTreeClassifier` or `DecisionTreeRegressor` as a tree."""

from collections.abc import Iterator
from numbers import Integral
from typing import Protocol, cast

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.data.align import align
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.values import sort_key
from ptree.errors import PtreeError
from ptree.peers.converting import nodes_of
from ptree.peers.float32 import leaves_reached, model_schema
from ptree.peers.inputs import spelled_as
from ptree.peers.sklearn.loading import CRITERIA, stored_tree, version_of
from ptree.tree.nodes import Tree
from ptree.tree.schema import L, Schema

OWN_SEEDS = 10_000
"""An ensemble draws each member's `random_state` from 0 to 2**31, while people give no seed or a small one."""

CHECKED_THRESHOLDS = 15
"""Checking a threshold takes a pass over its column, and a few checks are enough to tell one table from another."""


class _Arrays(Protocol):
    """A model's `tree_`. Each array has one entry for each node."""

    children_left: Indices
    children_right: Indices
    feature: Indices
    threshold: Floats
    missing_go_to_left: NDArray[np.uint8]
    n_node_samples: Indices
    weighted_n_node_samples: Floats
    value: Floats
    impurity: Floats


class _Model(Protocol):
    tree_: _Arrays
    classes_: NDArray[np.generic]
    n_features_in_: int
    n_outputs_: int
    criterion: object
    splitter: object
    random_state: object


def load(model: object, data: Dataset[L]) -> Tree[L]:
    """The tree of a fitted classifier or regressor. It gives the model's answer for every row.

    `data` is the table that the model, or its ensemble, was fitted on; any other is refused. Classes are in the order
    of `model.classes_`. Each threshold is the largest float64 that the model sends left, so it may look a little off.

    >>> import ptree
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X, y = [[1], [2], [3], [float("nan")]], ["a", "a", "b", "b"]
    >>> load(DecisionTreeClassifier().fit(X, y), ptree.dataset(X, y)).test
    ThresholdTest(feature='x0', threshold=2.5000001192092896, missing=1)
    """
    fitted = _checked(model)
    require_dataset(data)
    schema = _schema(fitted, data)
    rows, nodes = align(data, schema), nodes_of(stored_tree(fitted), schema)
    rows = rows.take(rows.weights > 0)
    for problem in _misfits(fitted, rows, leaves_reached(nodes, rows)):
        raise PtreeError(
            f"the model does not fit the data: {problem}; give the very columns, rows and sample weights that it was "
            "fitted on, after any scaling or encoding"
        )
    return nodes[0]


def _checked(model: object) -> _Model:
    if not hasattr(model, "tree_"):
        kind = type(model).__name__
        raise PtreeError(f"load needs a fitted DecisionTreeClassifier or Regressor, and this {kind} is not one")
    fitted = cast(_Model, model)
    if fitted.n_outputs_ != 1:
        raise PtreeError(f"the model has {fitted.n_outputs_} outputs; multi-output trees are not supported")
    return fitted


def _schema(model: _Model, data: Dataset[L]) -> Schema[L]:
    schema = model_schema(data, [*map(str, getattr(model, "feature_names_in_", ()))], model.n_features_in_)
    if schema.regression == hasattr(model, "classes_"):
        kind, flag = ("a classifier", False) if schema.regression else ("a regressor", True)
        raise PtreeError(f"the model is {kind}, so its data must be read with regression={flag}")
    if schema.regression:
        if criterion := CRITERIA.get(str(model.criterion)):
            return evolve(schema, criterion=criterion)
        raise PtreeError(f"scikit-learn's criterion={model.criterion!r} is not supported")
    # An ensemble hands its members each label's position among the sorted labels.
    theirs, ours = model.classes_.tolist(), sorted(set(data.labels), key=sort_key)
    is_coded = _may_be_a_sample(model) and theirs == list(range(len(ours)))
    return evolve(schema, classes=tuple(ours) if is_coded else spelled_as(theirs, data.classes))


def _has_own_weights(model: _Model) -> bool:
    """Might the model's weights differ from the data's? They do under `class_weight`, and in an ensemble's member."""
    is_member = isinstance(model.random_state, Integral) and int(model.random_state) > OWN_SEEDS
    return is_member or bool(getattr(model, "class_weight", None))


def _may_be_a_sample(model: _Model) -> bool:
    """An ensemble fits each member on all its rows, with weight 0 for those that were not drawn."""
    return _has_own_weights(model) or bool((model.tree_.weighted_n_node_samples != model.tree_.n_node_samples).any())


def _misfits(model: _Model, data: Dataset[object], leaf: Indices) -> Iterator[str]:
    """The signs that a model was not fitted on these rows, or on a sample of them. `leaf` is where each row ends."""
    arrays = model.tree_
    is_leaf = arrays.children_left < 0
    unsure = np.logical_and(np.isnan(data.cells).any(axis=1), _is_before_1_9(model))
    splits = np.flatnonzero(~is_leaf & np.isfinite(arrays.threshold) & (model.splitter == "best"))
    for i in splits[~unsure[arrays.feature[splits]]][:CHECKED_THRESHOLDS]:
        if not _is_midway(threshold := arrays.threshold[i], data.cells[column := arrays.feature[i]]):
            yield f"its threshold {threshold:.6g} is not midway between two values of {data.features[column]!r}"
    if unsure.any():
        return

    theirs, ours = arrays.n_node_samples * is_leaf, np.bincount(leaf, minlength=len(is_leaf))
    for i in np.flatnonzero(ours < theirs if _may_be_a_sample(model) else ours != theirs)[:1]:
        yield f"{ours[i]:,} rows reach a leaf that was fitted on {theirs[i]:,}"
    if getattr(model, "monotonic_cst", None) is None and not _answers_fit(model, data, leaf):
        yield f"the rows that reach a leaf have other {'targets' if data.schema.regression else 'classes'}"


def _is_before_1_9(model: _Model) -> bool:
    """In older versions, a training row with a missing value could reach another leaf in prediction than in growing."""
    return version_of() < (1, 9) or bool(np.isnan(model.tree_.threshold).any())


def _is_midway(threshold: float, cells: Floats) -> bool:
    with np.errstate(over="ignore"):
        values = cells.astype(np.float32).astype(np.float64)
        mirrored = (2 * threshold - values).astype(np.float32).astype(np.float64)
    return bool(np.isin(mirrored[values / 2 + mirrored / 2 == threshold], values).any())


def _answers_fit(model: _Model, data: Dataset[object], leaf: Indices) -> bool:
    """Is each leaf's answer the mean of its targets? If the weights are unknown, it must be within their range."""
    arrays, (reached, leaf) = model.tree_, np.unique(leaf, return_inverse=True)
    weight, answers = arrays.weighted_n_node_samples[reached], arrays.value[reached, 0]
    has_all_rows = (np.bincount(leaf) == arrays.n_node_samples[reached]).all()
    is_known = has_all_rows and np.allclose(np.bincount(leaf, data.weights), weight, rtol=1e-9, atol=0)
    is_known = is_known and not _has_own_weights(model) and data.schema.criterion != "absolute_error"

    def column_fits(targets: Floats, said: Floats) -> bool:
        low, high = np.full(len(said), np.inf), np.full(len(said), -np.inf)
        np.minimum.at(low, leaf, targets)
        np.maximum.at(high, leaf, targets)
        error = 1e-9 * np.maximum(np.abs(low), np.abs(high))
        if is_known:
            low = high = np.bincount(leaf, data.weights / weight[leaf] * targets)
        return bool(((low - error <= said) & (said <= high + error)).all())

    if data.schema.regression:
        return column_fits(data.numbers, answers[:, 0])
    return all(column_fits((data.targets == c) * 1.0, shares) for c, shares in enumerate(answers.T))
