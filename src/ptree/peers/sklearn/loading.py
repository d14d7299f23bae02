"""Reading scikit-learn's single trees, forests and boosters."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from math import inf, nextafter
from sys import float_info
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices
from ptree.errors import PtreeError
from ptree.peers.float32 import last_to_go_left
from ptree.peers.stored import StoredModel, StoredTree, schema_of, set_bits, unsupported
from ptree.tree.ensemble import Link
from ptree.tree.schema import NumericCriterion

FAMILIES = "DecisionTree", "RandomForest", "ExtraTrees", "GradientBoosting", "HistGradientBoosting"
"""Each has a classifier and a regressor. An `ExtraTreeClassifier` is a kind of `DecisionTreeClassifier`."""

CRITERIA: dict[str, NumericCriterion] = {
    "squared_error": "squared_error",
    "friedman_mse": "squared_error",
    "absolute_error": "absolute_error",
    "poisson": "poisson",
}

LINKS: dict[str, Link] = {
    **dict.fromkeys(["squared_error", "absolute_error", "huber", "quantile"], "identity"),
    **dict.fromkeys(["poisson", "gamma"], "exp"),
    **dict.fromkeys(["log_loss", "exponential"], "logistic"),
}
"""The link of each loss. With more than two classes, the logistic link becomes the softmax."""


def family_of(model: object) -> str:
    """Which of the `FAMILIES` a fitted model belongs to."""
    kinds = {kind.__name__.removesuffix("Classifier").removesuffix("Regressor") for kind in type(model).__mro__}
    name, family = type(model).__name__, next((each for each in FAMILIES if each in kinds), None)
    if hasattr(model, "steps"):
        raise PtreeError(f"a {name} is not a tree model; give its last step, which takes the transformed columns")
    if hasattr(model, "best_estimator_"):
        raise PtreeError(f"a {name} is not a tree model; give its best_estimator_")
    if family is None:
        raise PtreeError(f"scikit-learn's {name} is not supported; ptree reads {', '.join(FAMILIES)}")
    if not any(hasattr(model, fitted) for fitted in ("tree_", "estimators_", "n_trees_per_iteration_")):
        raise PtreeError(f"this {name} is not fitted; call its fit first")
    return family


def version_of() -> tuple[int, ...]:
    """The version of scikit-learn that is running, such as (1, 9)."""
    version = import_module("sklearn").__version__
    return tuple(map(int, version.split(".")[:2]))


def read(model: Any) -> StoredModel:
    """The trees of a fitted model, and how they combine."""
    family = family_of(model)
    if getattr(model, "n_outputs_", 1) != 1:
        raise unsupported("scikit-learn", f"multi-output trees (this model has {model.n_outputs_} outputs)")
    if family == "HistGradientBoosting":
        return _as_booster(model, *_histogram_model(model), scale=1.0)
    if family == "GradientBoosting":
        return _gradient_boosting(model)
    members = [model] if family == "DecisionTree" else model.estimators_
    criterion = "squared_error" if hasattr(model, "classes_") else model.criterion
    if not isinstance(criterion, str) or criterion not in CRITERIA:
        raise unsupported("scikit-learn", f"criterion={criterion!r}")
    return _as_forest(model, list(map(stored_tree, members)), {}, CRITERIA[criterion])


def stored_tree(model: Any) -> StoredTree:
    """The arrays of one `DecisionTreeClassifier` or `DecisionTreeRegressor`."""
    if getattr(model, "categorical_features", None) is not None:  # new in 1.10
        raise unsupported("scikit-learn", "splits on categorical_features outside HistGradientBoosting")
    arrays = model.tree_
    if not (arrays.weighted_n_node_samples > 0).all():
        raise PtreeError("the model has a node without positive weight; negative sample_weight is not supported")
    return StoredTree(
        left=arrays.children_left,
        right=arrays.children_right,
        feature=arrays.feature,
        threshold=last_to_go_left(arrays.threshold),
        missing_left=arrays.missing_go_to_left.astype(bool),
        value=arrays.value[:, 0],
        weight=arrays.weighted_n_node_samples,
        rows=arrays.n_node_samples,
        impurity=arrays.impurity,
    )


def _as_forest(
    model: Any,
    trees: Sequence[StoredTree],
    categories: Mapping[int, Sequence[object]],
    criterion: NumericCriterion = "squared_error",
) -> StoredModel:
    names = [str(name) for name in getattr(model, "feature_names_in_", ())]
    classes = model.classes_.tolist() if hasattr(model, "classes_") else None
    answer = model.predict if classes is None else model.predict_proba
    return StoredModel(
        trees=trees,
        schema=schema_of(names, model.n_features_in_, categories, classes, criterion),
        named=bool(names),
        used=len(trees),
        predict=_on_positions(answer, categories),
        label=None if classes is None else _on_positions(model.predict, categories),
        refuses=() if categories or _takes_missing_values(model) else ("missing",),
    )


def _takes_missing_values(model: Any) -> bool:
    """The answer depends on the version and the parameters, in ways that the model's tags do not always show."""
    try:
        with warnings.catch_warnings(action="ignore"):  # the row has no names
            model.predict(np.full((1, model.n_features_in_), np.nan))
    except ValueError:
        return False
    return True


def _on_positions(method: Callable[[Any], Any], categories: Mapping[int, Sequence[object]]) -> Callable[[Floats], Any]:
    """The method, for rows that hold each category's position in place of the category."""

    def call(rows: Floats) -> Any:
        decoded = rows.astype(object if categories else np.float64)
        for column, values in categories.items():
            positions = np.fmin(rows[:, column], len(values)).astype(np.intp)
            decoded[:, column] = np.array([*values, np.nan], object)[positions]
        return method(decoded)

    return call


def _as_booster(
    model: Any,
    trees: Sequence[StoredTree],
    start: Sequence[float],
    categories: Mapping[int, Sequence[object]],
    scale: float,
) -> StoredModel:
    if not isinstance(model.loss, str) or model.loss not in LINKS:
        raise unsupported("scikit-learn", f"loss={model.loss!r}")
    return evolve(
        _as_forest(model, trees, categories),
        combine="sum",
        start=tuple(start),
        outputs=tuple(number % len(start) for number in range(len(trees))),
        scales=(scale,) * len(trees),
        link="softmax" if len(start) > 1 else LINKS[model.loss],
    )


def _gradient_boosting(model: Any) -> StoredModel:
    if model.init_ != "zero" and type(model.init_).__name__ not in ("DummyClassifier", "DummyRegressor"):
        raise unsupported("scikit-learn", f"init={model.init!r}, whose starting value differs from row to row")
    scale = 2.0 if model.loss == "exponential" else 1.0  # that loss has half the logit as its margin
    start = (scale * _starting_values(model)).tolist()
    if hasattr(model, "classes_") and start == [0]:
        start = [nextafter(0, inf)]  # this classifier alone gives a margin of exactly 0 to the second class
    trees = list(map(stored_tree, model.estimators_.ravel()))
    return _as_booster(model, trees, start, {}, scale * float(model.learning_rate))


def _starting_values(model: Any) -> Floats:
    """GradientBoosting's margins before its first tree. This uses a private method."""
    start: Floats = model._raw_predict_init(np.zeros((1, model.n_features_in_), np.float32))[0]
    return start


def _histogram_model(model: Any) -> tuple[list[StoredTree], list[float], dict[int, list[object]]]:
    """HistGradientBoosting's trees, starting values and categories. All of these are private attributes."""
    columns, categories = np.arange(model.n_features_in_), {}
    if model.is_categorical_ is not None:
        columns = np.argsort(~model.is_categorical_, kind="stable")  # the model moves its categorical columns first
        encoder = model._preprocessor.named_transformers_["encoder"]
        for column, found in zip(columns.tolist(), encoder.categories_, strict=False):
            if None in found.tolist():
                raise PtreeError("the model takes None for a category; mark missing values with NaN and fit it again")
            categories[column] = [value for value in found.tolist() if value == value]  # NaN is listed last
    predictors = [each for iteration in model._predictors for each in iteration]
    trees = [_histogram_tree(each.nodes, each.raw_left_cat_bitsets, columns) for each in predictors]
    return trees, model._baseline_prediction.ravel().tolist(), categories


def _histogram_tree(nodes: Any, bitsets: Any, columns: Indices) -> StoredTree:
    is_leaf = nodes["is_leaf"].astype(bool)
    on_categories = np.flatnonzero(nodes["is_categorical"].astype(bool) & ~is_leaf).tolist()
    return StoredTree(
        left=np.where(is_leaf, -1, nodes["left"].astype(np.intp)),
        right=np.where(is_leaf, -1, nodes["right"].astype(np.intp)),
        feature=columns[nodes["feature_idx"]],
        threshold=nodes["num_threshold"].clip(-float_info.max, float_info.max),
        missing_left=nodes["missing_go_to_left"].astype(bool),
        value=nodes["value"][:, None].astype(np.float64),
        weight=nodes["count"].astype(np.float64),
        rows=nodes["count"].astype(np.intp),
        categories={node: set_bits(bitsets[nodes["bitset_idx"][node]]) for node in on_categories},
    )
