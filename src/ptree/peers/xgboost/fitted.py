"""A fitted booster's trees, from its own JSON."""

import json
from collections.abc import Mapping
from math import isnan
from typing import Any, NamedTuple, cast

import numpy as np

from ptree.data.align import align
from ptree.data.dataset import Dataset, require_dataset
from ptree.errors import PtreeError
from ptree.peers.float32 import LEFT, RIGHT, from_arrays, leaves_reached, model_schema
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import Schema


class Model(NamedTuple):
    """What a booster says of itself."""

    trees: list[dict[int, Tree[float]]]
    """The nodes of each, by their numbers."""
    schema: Schema[float]
    objective: str
    base_score: float
    settings: Mapping[str, object]
    """Those that it was trained with, unless it has since been through a file, which keeps few of them."""


def load(booster: object, data: Dataset[float]) -> tuple[Tree[float], ...]:
    """The trees of a `Booster`, an `XGBRegressor` or a two-class `XGBClassifier`, in order.

    `data` is the table that it was fitted on, with a numeric target. A leaf's number includes `eta`, so the trees'
    answers and the margin of the base score add up to the booster's margin. A node's weight is its sum of hessians.

    >>> import ptree, xgboost
    >>> X, y = [[1], [2], [3]], [0, 0, 6]
    >>> model = xgboost.XGBRegressor(n_estimators=2, learning_rate=0.5, base_score=0).fit(X, y)
    >>> [ptree.predict_one(tree, [3]) for tree in load(model, ptree.dataset(X, y, regression=True))]
    [1.5, 1.125]
    """
    model = read(booster, data)
    rows = align(data, model.schema)
    for number, nodes in enumerate(model.trees):
        filled = {i for i, node in nodes.items() if not node.children and node.weight > 0}
        if not filled.issubset(leaves_reached(nodes, rows).tolist()):
            raise PtreeError(
                f"the model does not fit the data: no row reaches a leaf of tree {number}; give the very columns and "
                "rows that it was fitted on, after any scaling or encoding"
            )
    return tuple(nodes[0] for nodes in model.trees)


def read(model: Any, data: Dataset[float]) -> Model:
    """Refuses by name what ptree's trees cannot hold."""
    require_dataset(data)
    if not data.schema.regression:
        raise PtreeError("XGBoost's data needs a numeric target, 0 and 1 for the logistic loss; use regression=True")
    booster = model.get_booster() if hasattr(model, "get_booster") and model.__sklearn_is_fitted__() else model
    if not hasattr(booster, "save_raw"):
        raise PtreeError(f"expected a fitted XGBoost model or its Booster, and this {type(model).__name__} is not one")
    if not isnan(missing := getattr(model, "missing", np.nan)):
        raise PtreeError(f"XGBoost's missing={missing!r} is not supported, only NaN")

    learner, config = (json.loads(text)["learner"] for text in (booster.save_raw("json"), booster.save_config()))
    sizes, ensemble, trainer = learner["learner_model_param"], learner["gradient_booster"], config["gradient_booster"]
    if ensemble["name"] != "gbtree":
        raise PtreeError(f"XGBoost's booster={ensemble['name']!r} is not supported, only booster='gbtree'")
    for name in "num_class", "num_target":
        if int(sizes[name]) > 1:
            raise PtreeError(f"XGBoost's {name}={sizes[name]} is not supported, only one output")

    schema = model_schema(data, learner["feature_names"], int(sizes["num_feature"]))
    settings = trainer["tree_train_param"] | trainer["gbtree_model_param"] | trainer["gbtree_train_param"]
    if settings["tree_method"] == "auto" and booster is not model:
        settings["tree_method"] = None  # a wrapper at XGBoost's default, unless it was read from a file
    return Model(
        [_nodes(arrays, schema) for arrays in ensemble["model"]["trees"]],
        schema,
        learner["objective"]["name"],
        float(sizes["base_score"].strip("[]")),
        settings | learner["objective"].get("reg_loss_param", {}),
    )


def _nodes(arrays: Mapping[str, list[float]], schema: Schema[float]) -> dict[int, Tree[float]]:
    if any(arrays["split_type"]):
        raise PtreeError("XGBoost's enable_categorical is not supported: the model has splits on categories")
    # One array has the thresholds of the splits and the numbers of the leaves. A split has no number of its own.
    numbers, weights = (np.array(arrays[name], np.float32) for name in ("split_conditions", "sum_hessian"))
    left, right, feature = (np.array(arrays[name]) for name in ("left_children", "right_children", "split_indices"))
    values = [cast(float, number if child < 0 else None) for number, child in zip(numbers.tolist(), left, strict=True)]
    as_leaves = [Leaf(value, (weight,), schema) for value, weight in zip(values, weights.tolist(), strict=True)]
    last_on_the_left = np.nextafter(numbers, np.float32(-np.inf)).astype(np.float64)  # the test is <
    return from_arrays(
        as_leaves, (left, right), feature, last_on_the_left, np.where(arrays["default_left"], LEFT, RIGHT)
    )
