"""The audit of a model that was read from a file, which keeps none of the parameters of growth."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from toolz import identity

from ptree.arrays import Floats
from ptree.peers.boosting import unreplayed
from ptree.peers.boosting.unreplayed import Unknown
from ptree.peers.report import ModelAudit
from ptree.peers.stored import StoredTree
from ptree.peers.xgboost.parameters import DEFAULTS

UNKNOWN_BINS = -1
"""As `max_bin`, this says that the only edges known are the thresholds that the model uses."""

OTHER_BINS = Unknown(
    "gave this model other bins than the table gets here, so splits are compared only with the model's own thresholds",
    hides=(),
    relax=identity,
)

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


def most_checked(
    audited: Callable[[Mapping[str, object], Mapping[str, Unknown]], ModelAudit], lost: Sequence[str]
) -> ModelAudit:
    """Audit with XGBoost's defaults for the lost parameters. If that fails, assume only what the model cannot dispute.

    `audited` takes some changes to the parameters, and the settings that are to count as unknown.
    """
    changes: dict[str, object] = {}
    unknown: dict[str, Unknown] = {}
    result = audited(changes, unknown)
    if any(each.rule == "2.2" for each in result.findings):  # versions of XGBoost differ in their quantiles
        changes["max_bin"], unknown["max_bin, or the version of XGBoost,"] = UNKNOWN_BINS, OTHER_BINS
        result = audited(changes, unknown)
    if result.outcome == "fail" and lost:
        changes |= {"max_depth": 0} if "max_depth" in lost else {}
        result = audited(changes, {", ".join(lost): _hidden_by(lost, result)})
    return result


def _hidden_by(lost: Sequence[str], failed: ModelAudit) -> Unknown:
    """What the lost parameters hide, judging by the first tree that fails when they have their defaults."""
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
    return unknown._replace(consequence=consequence)
