"""The signs that an XGBoost model was trained with a setting that it no longer reports.

A model file keeps none of the parameters of growth, and no `Booster` keeps an objective function.
"""

from collections.abc import Sequence
from math import inf
from typing import Any

import numpy as np
from toolz import identity

from ptree.arrays import Floats
from ptree.peers.boosting import rules, unreplayed
from ptree.peers.boosting.contract import BoosterContract
from ptree.peers.boosting.lost import Lost
from ptree.peers.boosting.replay import Boosting
from ptree.peers.boosting.unreplayed import Unknown
from ptree.peers.report import ModelAudit
from ptree.peers.stored import StoredModel, StoredTree
from ptree.peers.xgboost.parameters import DEFAULTS

OTHER_BINS = Unknown(
    "gave this model other bins than the table gets here, so splits are compared only with the model's own thresholds",
    hides=(),
    relax=identity,
)

TOLERANCE = 1e-4
"""Sums that differ by a smaller share than this may differ only by rounding."""

OF_LEAVES = {"learning_rate", "reg_lambda", "reg_alpha", "max_delta_step", "monotone_constraints"}
"""The parameters that change a leaf's value."""


def likely_tree_method(trees: Sequence[StoredTree], cells: Floats) -> str:
    """At a root, `hist` puts its threshold on a value of the table, and `exact` puts it between two values."""
    is_between = []
    for tree in trees[:10]:
        if tree.left[0] >= 0 and not tree.categories:
            column, first_on_the_right = cells[tree.feature[0]], np.float32(np.nextafter(tree.threshold[0], np.inf))
            if (column < first_on_the_right).any() and (column >= first_on_the_right).any():
                is_between.append(first_on_the_right not in column)
    return "exact" if any(is_between) else "hist"


def objective(stored: StoredModel, boosting: Boosting) -> Lost:
    """XGBoost fits its base score so that the gradients cancel. Under an objective function, it leaves it at 0.5."""
    saved: Any = stored.document["learner_model_param"]
    scores = [float(each) for each in saved["base_score"].strip("[]").split(",")]
    if saved.get("boost_from_average") != "1" or scores != [0.5] * len(stored.start):
        return {}
    rows = boosting.rows
    gradients = boosting.loss(boosting.start + np.zeros(len(rows.targets)), rows.targets).gradients * rows.weights
    if len(scores) == 1 and abs(gradients.sum()) <= TOLERANCE * np.abs(gradients).sum():
        return {}
    return {"an objective function, passed to train() as obj,": unreplayed.GRADIENTS}


def contradicts_the_defaults(stored: StoredModel, failed: ModelAudit, unstated: Sequence[str]) -> bool:
    """After `Booster.eval`, a model from a file claims to be trained with the defaults. Do its trees show otherwise?"""
    is_at_one_depth = len({(each.kind, len(each.path)) for each in failed.findings}) == 1
    stops_early = is_at_one_depth and failed.findings[0].kind == "should_split"
    depth = max(map(_depth, stored.trees))
    has_other_depth = depth > DEFAULTS["max_depth"] or (stops_early and len(failed.findings[0].path) == depth)
    return ("max_depth" in unstated and has_other_depth) or (bool(unstated) and _has_other_steps(stored))


def _depth(tree: StoredTree) -> int:
    depth, level = 0, np.array([0])
    while len(splits := level[tree.left[level] >= 0]):
        depth, level = depth + 1, np.concatenate([tree.left[splits], tree.right[splits]])
    return depth


def _has_other_steps(stored: StoredModel) -> bool:
    """A node's step gives back its sum of gradients, and a split's sum must be that of its two branches.

    A faulty leaf breaks this at one split. Another learning rate or penalty breaks it above nearly every leaf.
    """
    is_broken: list[bool] = []
    learner: Any = stored.document["gradient_booster"]
    saved = learner.get("gbtree", learner)["model"]
    rate = DEFAULTS["learning_rate"] / int(saved["gbtree_model_param"]["num_parallel_tree"])
    for tree, arrays in zip(stored.trees, saved["trees"], strict=True):
        is_leaf = tree.left < 0
        steps = np.where(is_leaf, tree.value[:, 0] / rate, arrays["base_weights"])
        sums = steps * (tree.weight + DEFAULTS["reg_lambda"])
        splits = np.flatnonzero(~is_leaf & is_leaf[tree.left] & is_leaf[tree.right])
        left, right = sums[tree.left[splits]], sums[tree.right[splits]]
        is_broken += (np.abs(left + right - sums[splits]) > TOLERANCE * (np.abs(left) + np.abs(right))).tolist()
    return sum(is_broken) > max(1, len(is_broken) / 2)


def bins(failed: ModelAudit) -> Lost:
    """A file may come from another version of XGBoost, and the versions differ in their quantiles."""
    has_other_edges = any(each.rule == "2.2" for each in failed.findings)
    return {"max_bin, or the version of XGBoost,": OTHER_BINS} if has_other_edges else {}


def growth(lost: Sequence[str], failed: ModelAudit) -> Lost:
    """What the lost parameters of growth hide, judging by the first tree that fails when they have their defaults."""
    first = next(tree for tree in failed.trees if tree.findings)
    has_other_rows = any(each.kind == "wrong_counts" and not each.path for each in first.findings)
    has_other_steps = first is failed.trees[0] and sum(each.kind == "wrong_label" for each in first.findings) > 1
    if has_other_rows and "subsample" in lost:
        unknown = unreplayed.GRADIENTS
    elif len(lost) == len(DEFAULTS) or (has_other_steps and OF_LEAVES.intersection(lost)):
        unknown = unreplayed.STEPS
    else:
        unknown = unreplayed.CANDIDATES
    unchecked = "splits and leaves" if unreplayed.LEAVES in unknown.hides else "splits"
    consequence = (
        f"are not saved in a model file, and their defaults do not give this model, so {unchecked} are not checked. "
        "Pass the values that the model was trained with, and check that this is the table that it was fitted on."
    )

    def relax(contract: BoosterContract) -> BoosterContract:
        return unknown.relax(rules.max_depth(inf)(contract) if "max_depth" in lost else contract)

    return {", ".join(lost): unknown._replace(consequence=consequence, relax=relax)} if lost else {}
