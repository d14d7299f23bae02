"""Reading an XGBoost model, from the JSON that it saves."""

import json
from collections.abc import Mapping
from itertools import pairwise
from math import isfinite
from typing import Any

import numpy as np

from ptree.arrays import Floats
from ptree.errors import PtreeError
from ptree.peers.float32 import last_to_go_left
from ptree.peers.stored import Interval, StoredModel, StoredTree, schema_of, unsupported
from ptree.spec.ensembles import inverse_link
from ptree.tree.ensemble import Link

LINKS: dict[str, Link] = {
    **dict.fromkeys(["reg:squarederror", "reg:squaredlogerror", "reg:pseudohubererror"], "identity"),
    **dict.fromkeys(["reg:absoluteerror", "reg:quantileerror", "binary:logitraw"], "identity"),
    **dict.fromkeys(["rank:pairwise", "rank:ndcg", "rank:map"], "identity"),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"], "exp"),
    **dict.fromkeys(["binary:logistic", "reg:logistic"], "logistic"),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], "softmax"),
}
"""The link of each objective."""


def read(model: Any) -> StoredModel:
    """The trees of a `Booster` or of its scikit-learn wrapper."""
    booster = booster_of(model)
    document = json.loads(booster.save_raw("json"))
    learner = document["learner"]
    sizes, forest, objective = learner["learner_model_param"], _forest(learner), learner["objective"]["name"]
    if int(sizes["num_target"]) > 1:
        raise unsupported("XGBoost", f"multi-output models (num_target={sizes['num_target']})")
    if not forest["trees"]:
        raise PtreeError("this XGBoost model has no trees; train it for at least one round")

    link = LINKS.get(objective, "identity")
    categories, marker = _categories(learner, document["version"]), _missing_interval(model)
    if categories and marker:
        raise unsupported("XGBoost", f"missing={model.missing!r} together with categorical columns")
    trees = [_tree(arrays, categories, marker) for arrays in forest["trees"]]
    classes = _classes(model, objective, int(sizes["num_class"]))
    # After early stopping, a wrapper predicts with the best iteration, but a Booster with all of its trees.
    best = None if model is booster else getattr(model, "best_iteration", None)

    def predict(rows: Floats) -> Floats:
        if model is not booster:
            return np.asarray(getattr(model, "predict_proba", model.predict)(rows, validate_features=False))
        if objective == "multi:softmax":  # that objective gives only labels
            margins = booster.inplace_predict(rows, predict_type="margin", validate_features=False)
            return inverse_link(link, margins.astype(np.float64))
        answers = np.asarray(booster.inplace_predict(rows, validate_features=False))
        return np.column_stack([1 - answers, answers]) if objective == "binary:logistic" else answers

    has_labels = classes is not None and model is not booster
    return StoredModel(
        trees=trees,
        schema=schema_of(learner["feature_names"], int(sizes["num_feature"]), categories, classes),
        named=bool(learner["feature_names"]),
        used=len(trees) if best is None else forest["iteration_indptr"][: best + 2][-1],
        predict=predict,
        label=(lambda rows: model.predict(rows, validate_features=False)) if has_labels else None,
        combine="sum",
        start=_starting_values(booster),
        outputs=tuple(forest["tree_info"]),
        scales=tuple(np.array(_dart_weights(learner) or [1] * len(trees), np.float32).tolist()),
        link=link,
        precision="float32",
        refuses=("unseen",) if categories else (),
        obstacle=None if objective in LINKS else unsupported("XGBoost", f"objective={objective!r}"),
        document=learner,
    )


def booster_of(model: Any) -> Any:
    """The `Booster` inside a fitted wrapper, or the model itself if it is one."""
    booster = model.get_booster() if hasattr(model, "get_booster") and model.__sklearn_is_fitted__() else model
    if not hasattr(booster, "save_raw"):
        raise PtreeError(f"expected a fitted XGBoost model or its Booster, and this {type(model).__name__} is not one")
    return booster


def _forest(learner: Mapping[str, Any]) -> Any:
    """The part of the document that lists the trees."""
    booster = learner["gradient_booster"]
    if booster["name"] not in ("gbtree", "dart"):
        raise unsupported("XGBoost", f"booster={booster['name']!r}, which has no trees")
    return booster.get("gbtree", booster)["model"]


def _dart_weights(learner: Mapping[str, Any]) -> list[float]:
    """The weight of each tree under DART, or else an empty list. XGBoost 3.3 moved the list beside the trees."""
    weights: list[float] = learner["gradient_booster"].get("weight_drop") or _forest(learner).get("weight_drop", [])
    return weights


def _classes(model: Any, objective: str, number: int) -> list[int] | None:
    if hasattr(model, "get_booster"):
        return model.classes_.tolist() if hasattr(model, "predict_proba") else None
    if objective == "binary:logistic":
        return [0, 1]
    return list(range(number)) if number > 1 else None


def _starting_values(booster: Any) -> tuple[float, ...]:
    """The margins of a copy whose leaves are 0. How they follow from `base_score` varies between versions."""
    document = json.loads(booster[:1].save_raw("json"))
    for tree in _forest(document["learner"])["trees"]:
        tree["split_conditions"] = [0.0] * len(tree["split_conditions"])
    copy = type(booster)(model_file=bytearray(json.dumps(document), "utf-8"))
    row = np.full((1, booster.num_features()), np.nan)
    return tuple(copy.inplace_predict(row, predict_type="margin", validate_features=False).ravel().tolist())


def _missing_interval(model: Any) -> Interval | None:
    """The numbers that round to a wrapper's `missing`, such as -999, in float32."""
    marker = getattr(model, "missing", None)
    if marker is None or not isfinite(marker):
        return None
    rounded = np.array([marker], np.float32)
    return last_below(rounded).item(), last_to_go_left(rounded.astype(np.float64)).item()


def last_below(cuts: Any) -> Floats:
    """For XGBoost's test, x < cut in float32: the largest float64 that passes it."""
    with np.errstate(over="ignore"):
        return last_to_go_left(np.nextafter(cuts, np.float32(-np.inf)).astype(np.float64))


def _categories(learner: Mapping[str, Any], version: list[int]) -> dict[int, list[object]]:
    """The values of each categorical column. XGBoost keeps them from version 3.1, if it was fitted on a frame."""
    columns = [column for column, kind in enumerate(learner["feature_types"]) if kind == "c"]
    encodings = _forest(learner).get("cats", {}).get("enc")
    if columns and not encodings:
        # Such a model sends an unknown code left and a missing one either way, and ptree cannot tell those two apart.
        raise PtreeError(
            "this XGBoost model has categorical columns but does not list their categories; "
            "fit it on a data frame, with XGBoost 3.1 or later"
        )
    return {column: _decoded(encodings[column], version) for column in columns}


def _decoded(encoding: Mapping[str, Any], version: list[int]) -> list[object]:
    if "offsets" not in encoding:
        return list(encoding["values"])
    text = bytes(byte % 256 for byte in encoding["values"])
    if not text.isascii() and version < [3, 4]:
        raise PtreeError("XGBoost before 3.4 cuts short the categories that are not ASCII; upgrade it and fit again")
    return [text[start:end].decode() for start, end in pairwise(encoding["offsets"])]


def _tree(arrays: Mapping[str, Any], categories: Mapping[int, list[object]], marker: Interval | None) -> StoredTree:
    if int(arrays["tree_param"]["size_leaf_vector"]) > 1:
        raise unsupported("XGBoost", "multi_strategy='multi_output_tree'")
    # One array has both the thresholds of the splits and the numbers of the leaves.
    numbers = np.array(arrays["split_conditions"], np.float32)
    left, right = np.array(arrays["left_children"], np.intp), np.array(arrays["right_children"], np.intp)
    missing_left = np.array(arrays["default_left"], bool)
    places = zip(arrays["categories_nodes"], arrays["categories_segments"], arrays["categories_sizes"], strict=True)
    going_right = {node: arrays["categories"][start : start + size] for node, start, size in places}
    return StoredTree(
        left=left,
        right=right,
        feature=np.array(arrays["split_indices"], np.intp),
        threshold=last_below(numbers),
        missing_left=missing_left,
        value=numbers.astype(np.float64)[:, None],
        weight=np.array(arrays["sum_hessian"], np.float32).astype(np.float64),
        categories={
            node: sorted(set(range(len(categories[arrays["split_indices"][node]]))).difference(codes))
            for node, codes in going_right.items()
        },
        read_as_missing=dict.fromkeys(np.flatnonzero(left >= 0).tolist(), marker) if marker else {},
    )
