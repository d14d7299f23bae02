"""Reading a LightGBM model, from the text that it saves."""

import json
import re
from collections.abc import Mapping, Sequence
from math import inf, nextafter
from sys import float_info
from typing import Any

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.errors import PtreeError
from ptree.peers.lightgbm.columns import Categories, categories_of
from ptree.peers.stored import StoredModel, StoredTree, schema_of, set_bits, unsupported
from ptree.tree.ensemble import Link

LINKS: dict[str, Link] = {
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair", "quantile", "mape"], "identity"),
    **dict.fromkeys(["lambdarank", "rank_xendcg"], "identity"),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "exp"),
    **dict.fromkeys(["binary", "cross_entropy"], "logistic"),
    "multiclass": "softmax",
}
"""The link of each objective."""

NEAR_ZERO = float(np.float32(1e-35))
ZEROS = nextafter(-NEAR_ZERO, -inf), NEAR_ZERO
"""LightGBM reads every number in this interval as 0."""

IS_CATEGORICAL, MISSING_GOES_LEFT = 1, 2
"""The two lowest bits of a split's `decision_type`. The next two bits say what counts as missing there."""
NOTHING_IS_MISSING, ZERO_IS_MISSING = 0, 1


def read(model: Any, category_columns: Sequence[str] | None = None) -> StoredModel:
    """The trees of a `Booster` or of its scikit-learn wrapper."""
    booster = booster_of(model)
    header, blocks = _parsed(booster.model_to_string(num_iteration=-1))
    objective, *settings = header.get("objective", "custom").split()
    width = int(header["num_tree_per_iteration"])
    used = min(len(blocks), booster.best_iteration * width if booster.best_iteration > 0 else len(blocks))
    scale = next((float(each.removeprefix("sigmoid:")) for each in settings if each.startswith("sigmoid:")), 1.0)
    if "average_output" in header:  # boosting="rf"
        scale /= max(1, used // width)
    names = header["feature_names"].split(" ")
    named = names != [f"Column_{column}" for column in range(len(names))]
    categories, classes = categories_of(header, category_columns), _classes(model, objective, width)
    values = {column: each.values for column, each in categories.items()}

    def with_codes(rows: Floats) -> Floats:
        coded = rows.copy()
        for column, each in categories.items():
            positions = np.fmin(rows[:, column], len(each.codes)).astype(np.intp)
            coded[:, column] = np.array([*each.codes, np.nan])[positions]
        return coded

    def predict(rows: Floats) -> Floats:
        answers = np.asarray(getattr(model, "predict_proba", model.predict)(with_codes(rows)))
        return np.column_stack([1 - answers, answers]) if classes and answers.ndim == 1 else answers

    return StoredModel(
        trees=[_tree(block, categories) for block in blocks],
        schema=schema_of(names if named else None, len(names), values, classes),
        named=named,
        used=used,
        predict=predict,
        label=(lambda rows: model.predict(with_codes(rows))) if hasattr(model, "predict_proba") else None,
        combine="sum",
        start=(0.0,) * width,  # the first trees include the base score
        outputs=tuple(number % width for number in range(len(blocks))),
        scales=(scale,) * len(blocks),
        link=LINKS.get(objective, "identity"),
        obstacle=_obstacle(objective, settings, blocks),
        document=header,
    )


def booster_of(model: Any) -> Any:
    """The `Booster` inside a fitted wrapper, or the model itself if it is one."""
    booster = model.booster_ if getattr(model, "fitted_", False) else model
    if not hasattr(booster, "model_to_string") or not hasattr(booster, "num_trees") or hasattr(booster, "boosters"):
        raise PtreeError(f"expected a fitted LightGBM model or its Booster, and this {type(model).__name__} is not one")
    return booster


def _parsed(text: str) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """The model's own `key=value` lines, with its `parameters` and `pandas_categorical`; and those of each tree."""
    trees, _, rest = text.partition("\nend of trees\n")
    header, *blocks = (
        dict(line.partition("=")[::2] for line in block.split("\n") if line) for block in trees.split("\nTree=")
    )
    parameters = dict(re.findall(r"^\[(\w+): (.*)\]$", rest, re.MULTILINE))
    frame_categories = json.loads(rest.rpartition("\npandas_categorical:")[2])
    more = {"parameters": parameters, "shrinkages": [block.get("shrinkage") for block in blocks]}
    return {**header, **more, "pandas_categorical": frame_categories or []}, blocks


def _obstacle(objective: str, settings: Sequence[str], blocks: Sequence[Mapping[str, str]]) -> PtreeError | None:
    if objective not in LINKS:
        return unsupported("LightGBM", f"objective={objective!r}")
    if "sqrt" in settings:
        return unsupported("LightGBM", "reg_sqrt=True")
    if any(block.get("is_linear") == "1" for block in blocks):
        return unsupported("LightGBM", "linear_tree=True, whose leaves are linear models")
    return None


def _classes(model: Any, objective: str, width: int) -> Sequence[object] | None:
    if hasattr(model, "booster_"):
        return model.classes_.tolist() if hasattr(model, "predict_proba") else None
    return {"binary": [0, 1], "multiclass": list(range(width))}.get(objective)


def _tree(block: Mapping[str, str], categories: Mapping[int, Categories]) -> StoredTree:
    """The splits keep their numbers, which are the order in which they were made. The leaves follow them."""

    def numbers(key: str) -> Floats:
        return np.array(block.get(key, "").split(), np.float64)

    def by_node(of_splits: Any, of_leaves: Any) -> Any:
        return np.concatenate([of_splits, np.broadcast_to(of_leaves, leaves)])

    def children(key: str) -> Indices:
        listed = numbers(key).astype(np.intp)  # leaf 0 is written as -1, leaf 1 as -2, and so on
        return np.asarray(by_node(np.where(listed < 0, leaves - 2 - listed, listed), -1))

    leaves = int(block["num_leaves"])
    feature, decision = numbers("split_feature").astype(np.intp), numbers("decision_type").astype(np.intp)
    threshold, missing_left, is_zero_missing = _routing(numbers("threshold"), decision)
    left_positions = {}
    for node in np.flatnonzero(np.isin(feature, list(categories))).tolist():
        codes = np.array(categories[feature[node]].codes)
        if decision[node] & IS_CATEGORICAL:
            bitset = int(numbers("threshold")[node])
            start, end = numbers("cat_boundaries")[bitset : bitset + 2].astype(np.intp)
            goes_left = np.isin(codes, set_bits(numbers("cat_threshold")[start:end].tolist()))
        else:  # an ordered category, which LightGBM compares by its code
            goes_left = np.where(is_zero_missing[node] & (codes == 0), missing_left[node], codes <= threshold[node])
        left_positions[node] = np.flatnonzero(goes_left).tolist()

    rows = by_node(numbers("internal_count"), numbers("leaf_count") if block.get("leaf_count") else 0)
    return StoredTree(
        left=children("left_child"),
        right=children("right_child"),
        feature=by_node(feature, -1),
        threshold=by_node(threshold, 0.0),
        missing_left=by_node(missing_left, False),
        value=by_node(numbers("internal_value"), numbers("leaf_value"))[:, None],
        weight=by_node(numbers("internal_weight"), numbers("leaf_weight")) if leaves > 1 else rows,
        rows=rows.astype(np.intp),
        categories=left_positions,
        read_as_missing={
            node: ZEROS for node in np.flatnonzero(is_zero_missing).tolist() if node not in left_positions
        },
    )


def _routing(stored: Floats, decision: Indices) -> tuple[Floats, Any, Any]:
    """For each split: its threshold, whether a missing value goes left, and whether 0 counts as missing."""
    is_numeric, what_is_missing = (decision & IS_CATEGORICAL) == 0, (decision >> 2) & 3
    low, high = ZEROS
    among_zeros = (low < stored) & (stored <= high)
    threshold = np.where(among_zeros, np.where(stored < 0, low, high), stored).clip(-float_info.max, float_info.max)
    # Where training saw no missing value, LightGBM reads NaN as 0. At a categorical split, NaN always goes right.
    missing_left = np.where(what_is_missing == NOTHING_IS_MISSING, stored >= 0, (decision & MISSING_GOES_LEFT) > 0)
    return threshold, missing_left & is_numeric, (what_is_missing == ZERO_IS_MISSING) & is_numeric
