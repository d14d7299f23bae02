"""What can be said of a model that was read from a file, which keeps none of the parameters of growth."""

from collections.abc import Sequence

import numpy as np

from ptree.arrays import Floats
from ptree.peers.boosting import unreplayed
from ptree.peers.boosting.unreplayed import Unknown
from ptree.peers.report import ModelAudit
from ptree.peers.stored import StoredTree
from ptree.peers.xgboost.parameters import DEFAULTS

NO_LIMITS = {"max_depth": 0, "max_bin": 0, "min_child_weight": 0}
"""The values under which these parameters rule out no tree."""

OF_LEAVES = "learning_rate", "reg_lambda", "reg_alpha", "max_delta_step", "monotone_constraints"


def likely_tree_method(trees: Sequence[StoredTree], cells: Floats) -> str:
    """At a root, `hist` puts its cut on a value of the table, and `exact` puts it between two values."""
    roots = [
        (cells[tree.feature[0]], tree.threshold[0]) for tree in trees[:10] if tree.left[0] >= 0 and not tree.categories
    ]
    cuts = [(column, np.float32(np.nextafter(threshold, np.inf))) for column, threshold in roots]
    between = [cut not in column for column, cut in cuts if (column < cut).any() and (column >= cut).any()]
    return "exact" if between and all(between) else "hist"


def hidden_by(lost: Sequence[str], under_defaults: ModelAudit) -> dict[str, Unknown]:
    """What the lost parameters hide, judging by the first tree that fails when they have their defaults."""
    first = next(tree for tree in under_defaults.trees if tree.findings)
    wrong_leaves = [each for each in first.findings if each.kind == "wrong_label"]
    if "subsample" in lost and any(each.kind == "wrong_counts" and not each.path for each in first.findings):
        unknown = unreplayed.GRADIENTS
    elif len(lost) == len(DEFAULTS) or (
        len(wrong_leaves) > 1 and first is under_defaults.trees[0] and {*lost} & {*OF_LEAVES}
    ):
        unknown = unreplayed.STEPS
    else:
        unknown = unreplayed.CANDIDATES
    unchecked = "splits and leaves" if unreplayed.LEAVES in unknown.hides else "splits"
    consequence = (
        f"are not saved in a model file, and their defaults do not give this model, so {unchecked} are not checked. "
        "Pass the values that the model was trained with."
    )
    return {", ".join(lost): unknown._replace(consequence=consequence)}
