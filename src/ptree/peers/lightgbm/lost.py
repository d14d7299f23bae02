"""The signs that a LightGBM model was trained with a setting that it does not record."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ptree.arrays import Floats
from ptree.peers.boosting import unreplayed
from ptree.peers.boosting.lost import Lost
from ptree.peers.boosting.nodes import Errors, Sums, nodes_of
from ptree.peers.stored import StoredModel
from ptree.peers.training import TrainingRows

OTHER_BINS = unreplayed.CANDIDATES._replace(
    consequence="seems to have given the model the bins of another table, so splits are not checked"
)

TOLERANCE = 1e-5
"""Figures that differ by a smaller share than this may differ only by rounding."""


def _must_be_passed(name: str) -> Lost:
    consequence = f"seems to have been used, but the model does not record it. Pass {name}= to check splits and leaves."
    return {name: unreplayed.GRADIENTS._replace(consequence=consequence)}


def class_weight(stored: StoredModel, rows: TrainingRows, are_rows_sampled: bool) -> Lost:
    """In the first tree, a row's hessian is a constant times its weight. So the leaves show the classes' weights."""
    tree, ones = stored.trees[0], np.ones(len(rows.targets))
    nodes = nodes_of(tree, rows.cells, Sums(ones, rows.weights, ones), Errors(ones, ones))
    stored_weights = tree.weight[nodes.leaves]
    if tree.rows is None or _is_a_mix_of(tree.rows[nodes.leaves, None].astype(np.float64), stored_weights):
        return {}  # all the rows had the same weight
    by_class = np.zeros((len(nodes), len(rows.schema.classes)))
    np.add.at(by_class, (nodes.leaf_of_row, rows.targets.astype(np.intp)), rows.weights)
    if _is_a_mix_of(nodes.sums.hessian[nodes.leaves, None], stored_weights):
        return {}  # the table's own weights explain the leaves
    fits = are_rows_sampled or _is_a_mix_of(by_class[nodes.leaves], stored_weights)
    return _must_be_passed("class_weight") if fits else {}


def _is_a_mix_of(columns: Floats, wanted: Floats) -> bool:
    """Is `wanted` a weighted sum of the columns?"""
    return np.allclose(columns @ np.linalg.lstsq(columns, wanted, rcond=None)[0], wanted, rtol=TOLERANCE, atol=0)


def init_score(stored: StoredModel, base_score: Floats) -> Lost:
    """LightGBM adds a base score to the first trees and sets their shrinkage to 1, unless it is given an init_score."""
    document: Any = stored.document
    first_trees = zip(base_score, document["shrinkages"], strict=False)
    lacks_base_score = any(score and float(shrinkage) != 1 for score, shrinkage in first_trees)
    expects_base_score = document["parameters"].get("boost_from_average") == "1"
    return _must_be_passed("init_score") if expects_base_score and lacks_base_score else {}


def bins(stored: StoredModel, cells: Floats, params: Mapping[str, Any]) -> Lost:
    """The model records each feature's range, as in "[0:2.5]", in the table that its bins were made from."""
    is_sampled = cells.shape[1] > params["bin_construct_sample_cnt"]
    for column, info in zip(cells, str(stored.document["feature_infos"]).split(" "), strict=True):
        if info.startswith("["):
            ends = np.array(info.strip("[]").split(":"), np.float64)
            # LightGBM may read a missing value as 0, and a sample of the rows may lack the table's extremes.
            known, filled = column[~np.isnan(column)], np.nan_to_num(column)
            extremes = [known.min(initial=np.inf), known.max(initial=-np.inf), filled.min(), filled.max()]
            if not np.isclose(ends[:, None], filled if is_sampled else extremes, TOLERANCE, 1e-35).any(axis=1).all():
                return {"reference=, subset() or cv()": OTHER_BINS}
    return {}
