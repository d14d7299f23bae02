"""XGBoost's parameters: those that a model still knows, with those that the caller gives on top."""

import json
from collections.abc import Mapping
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
OF_THE_TRAINER = "device", "updater", "callbacks"
ALIASES = {"eta": "learning_rate", "lambda": "reg_lambda", "alpha": "reg_alpha", "min_split_loss": "gamma"}

IDLE = (
    *("n_estimators", "num_boost_round", "early_stopping_rounds", "eval_metric", "disable_default_eval_metric"),
    *("random_state", "seed", "n_jobs", "nthread", "verbosity", "validate_parameters", "importance_type"),
    *("max_cat_to_onehot", "max_cat_threshold", "enable_categorical", "feature_types", "sampling_method"),
    *("num_class", "multi_strategy", "feature_weights", "rate_drop", "skip_drop", "one_drop", "sample_type"),
    *("normalize_type", "huber_slope", "quantile_alpha", "max_cached_hist_node", "seed_per_iteration", "process_type"),
)
"""These are accepted, so that all of a model's parameters can be passed on, but the audit has no use for them."""


def parameters(model: Any, params: Mapping[str, Any]) -> tuple[dict[str, Any], bool, list[str]]:
    """The model's parameters with the caller's on top, and whether the model is known to come from a file.

    The list names the parameters that a file would have lost, and that the caller has not stated. It is empty if the
    model reports anything but the defaults.
    """
    own, are_defaults, was_trained = _configured(booster_of(model))
    of_wrapper = model.get_params() if hasattr(model, "get_params") else {}
    # A booster never sees some of its wrapper's parameters. A wrapper also keeps its own when it reads a file.
    names = ["missing", "callbacks", *(DEFAULTS if are_defaults else ())]
    given = _given_in({name: of_wrapper.get(name) for name in names}) | _given_in(params)
    if callable(of_wrapper.get("objective")):
        given["objective"] = of_wrapper["objective"]
    elif own["objective"].startswith("multi:"):  # a classifier's parameters name the binary objective regardless
        given.pop("objective", None)
    if "scale_pos_weight" not in own:  # this objective ignores it
        given["scale_pos_weight"] = 1

    # A caller's `None` says that the default was used, unless it only repeats what the wrapper has forgotten.
    stated = {*given, *(ALIASES.get(name, name) for name in params if params != of_wrapper)}
    unstated = [name for name in DEFAULTS if are_defaults and name not in stated]
    return own | given, are_defaults and not was_trained, unstated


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


def _configured(booster: Any) -> tuple[dict[str, Any], bool, bool]:
    """The parameters that a booster reports, whether those of growth are the defaults, and whether it looks trained."""
    learner = json.loads(booster.save_config())["learner"]
    trainer = learner["gradient_booster"].get("gbtree", learner["gradient_booster"])
    written = trainer["tree_train_param"] | trainer["gbtree_train_param"] | trainer["gbtree_model_param"]
    found = {name: written[name] if isinstance(DEFAULTS[name], str) else float(written[name]) for name in DEFAULTS}
    are_defaults = found | {"learning_rate": round(found["learning_rate"], 7)} == DEFAULTS  # it is a float32
    # Training chooses a metric, even if nothing is evaluated. Reading a file does not.
    was_trained = learner["metrics"] or learner["learner_train_param"]["disable_default_eval_metric"] != "0"

    objective = learner["objective"]
    poisson_step = float(objective.get("poisson_regression_param", {}).get("max_delta_step", 0))
    found |= {
        "objective": objective["name"],
        "tweedie_variance_power": float(
            objective.get("tweedie_regression_param", {}).get("tweedie_variance_power", 1.5)
        ),
        "poisson_max_delta_step": poisson_step,
        "max_delta_step": found["max_delta_step"] or poisson_step,
        "num_parallel_tree": int(written["num_parallel_tree"]),
        "device": learner["generic_param"]["device"],
        "updater": written["updater"] if trainer["specified_updater"] else None,
    }
    if "reg_loss_param" in objective:
        found["scale_pos_weight"] = float(objective["reg_loss_param"]["scale_pos_weight"])
    return found, are_defaults, bool(was_trained)
