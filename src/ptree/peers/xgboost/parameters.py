"""XGBoost's parameters: those that a model still knows, with those that the caller gives on top."""

import json
from collections.abc import Mapping
from math import isclose
from typing import Any

from ptree.errors import PtreeError
from ptree.peers.inputs import is_within
from ptree.peers.xgboost.loading import booster_of

DEFAULTS: dict[str, Any] = {
    "learning_rate": 0.3,
    "max_depth": 6,
    "min_child_weight": 1,
    "gamma": 0,
    "reg_lambda": 1,
    "reg_alpha": 0,
    "max_delta_step": 0,
    "max_bin": 256,
    "max_leaves": 0,
    "subsample": 1,
    "colsample_bytree": 1,
    "colsample_bylevel": 1,
    "colsample_bynode": 1,
    "tree_method": "auto",
    "grow_policy": "depthwise",
    "monotone_constraints": "()",
    "interaction_constraints": "",
}
"""The parameters of growth. A model file keeps none of them."""

KEPT = "objective", "base_score", "scale_pos_weight", "tweedie_variance_power", "num_parallel_tree", "booster"
OF_THE_DATA = "missing", "base_margin"
OF_THE_TRAINER = "device", "updater", "process_type", "callbacks"
ALIASES = {"eta": "learning_rate", "lambda": "reg_lambda", "alpha": "reg_alpha", "min_split_loss": "gamma"}

IDLE = (
    *("n_estimators", "num_boost_round", "early_stopping_rounds", "eval_metric", "disable_default_eval_metric"),
    *("random_state", "seed", "n_jobs", "nthread", "verbosity", "validate_parameters", "importance_type"),
    *("max_cat_to_onehot", "max_cat_threshold", "enable_categorical", "feature_types", "sampling_method"),
    *("num_class", "multi_strategy", "feature_weights", "rate_drop", "skip_drop", "one_drop", "sample_type"),
    *("normalize_type", "huber_slope", "quantile_alpha", "max_cached_hist_node", "seed_per_iteration"),
)
"""These are accepted, so that all of a model's parameters can be passed on, but the audit has no use for them."""


def parameters(model: Any, params: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The model's parameters with the caller's on top, and the names of those that nobody knows."""
    found, is_from_a_file = _configured(booster_of(model))
    of_wrapper = model.get_params() if hasattr(model, "get_params") else {}
    # A wrapper has a few parameters that its booster never sees, and it keeps the rest if it reads a file after a fit.
    kept = {
        name: value
        for name, value in of_wrapper.items()
        if name in ("missing", "callbacks")
        or (name == "objective" and callable(value))
        or (is_from_a_file and name in DEFAULTS)
    }
    given = _given_in(kept) | _given_in(params)
    # The caller's `None` says that the default was used, unless it only repeats what the wrapper has forgotten.
    stated = {*given, *(ALIASES.get(name, name) for name in params if params != of_wrapper)}
    return found | given, [name for name in DEFAULTS if is_from_a_file and name not in stated]


def _given_in(params: Mapping[str, Any]) -> dict[str, Any]:
    """The caller's parameters under one name each. `None` stands for a default, as it does in `get_params()`."""
    found: dict[str, Any] = {}
    for written, value in params.items():
        name = ALIASES.get(written, written)
        if value is None or name in IDLE:
            continue
        if name not in (*DEFAULTS, *KEPT, *OF_THE_DATA, *OF_THE_TRAINER):
            raise PtreeError(f"{written} is not a parameter of XGBoost that ptree knows")
        if isinstance(DEFAULTS.get(name), int | float) and not is_within(value, 0):
            raise PtreeError(f"{written} must be a number, 0 or more, not {value!r}")
        if name in found and found[name] != value:
            names = " and ".join(each for each in params if ALIASES.get(each, each) == name)
            raise PtreeError(f"{names} are the same parameter, but they have different values; give only one")
        found[name] = value
    return found


def _configured(booster: Any) -> tuple[dict[str, Any], bool]:
    """The parameters that a booster reports, and whether those of growth are only the defaults that a file leaves."""
    learner = json.loads(booster.save_config())["learner"]
    outer = learner["gradient_booster"]
    trainer, objective = outer.get("gbtree", outer), learner["objective"]
    written = trainer["tree_train_param"] | trainer["gbtree_train_param"] | trainer["gbtree_model_param"]
    found = {
        name: written[name] if isinstance(default, str) else float(written[name]) for name, default in DEFAULTS.items()
    }
    are_defaults = all(
        value == DEFAULTS[name] or (isinstance(value, float) and isclose(value, DEFAULTS[name], rel_tol=1e-7))
        for name, value in found.items()
    )
    # Training chooses a metric, even if nothing is evaluated. Reading a file does not.
    was_trained = learner["metrics"] or learner["learner_train_param"]["disable_default_eval_metric"] != "0"

    of_the_loss = {
        name: float(value)
        for part in objective.values()
        if isinstance(part, dict)
        for name, value in part.items()
        if name in ("scale_pos_weight", "tweedie_variance_power", "max_delta_step")
    }
    found |= {
        "objective": objective["name"],
        "scale_pos_weight": of_the_loss.get("scale_pos_weight", 1),
        "tweedie_variance_power": of_the_loss.get("tweedie_variance_power", 1.5),
        "poisson_max_delta_step": of_the_loss.get("max_delta_step", 0),
        "num_parallel_tree": int(written["num_parallel_tree"]),
        "device": learner["generic_param"]["device"],
        "process_type": written["process_type"],
        "updater": written["updater"] if trainer["specified_updater"] else None,
    }
    return found, are_defaults and not was_trained
