"""XGBoost's parameters: those that an audit follows, those that change no tree, and those that it refuses."""

from collections.abc import Mapping
from typing import Any

from ptree.errors import PtreeError
from ptree.peers.xgboost.dialect import XGBoost
from ptree.peers.xgboost.fitted import Model
from ptree.peers.xgboost.gradients import IS_LOGISTIC

FOLLOWED = "eta", "reg_lambda", "gamma", "min_child_weight", "max_depth", "objective", "base_score"
ALIASES = {"learning_rate": "eta", "lambda": "reg_lambda", "min_split_loss": "gamma"}

IDLE = (
    *("n_estimators", "num_boost_round", "early_stopping_rounds", "eval_metric", "disable_default_eval_metric"),
    *("random_state", "seed", "n_jobs", "nthread", "verbosity", "validate_parameters", "importance_type"),
    *("max_bin", "max_cat_to_onehot", "max_cat_threshold", "enable_categorical", "feature_types", "sampling_method"),
)

FIXED: dict[str, str | float] = {
    "tree_method": "exact",
    "booster": "gbtree",
    "device": "cpu",
    "process_type": "default",
    "grow_policy": "depthwise",
    "multi_strategy": "one_output_per_tree",
    "monotone_constraints": "()",
    "interaction_constraints": "",
    "missing": "nan",
    **dict.fromkeys(["reg_alpha", "alpha", "max_delta_step", "max_leaves"], 0),
    **dict.fromkeys(["subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode"], 1),
    **dict.fromkeys(["scale_pos_weight", "num_parallel_tree"], 1),
}
"""Each is supported at this value only."""


def stated(params: Mapping[str, Any], model: Model) -> tuple[XGBoost, str, float]:
    """The learner, the objective and the base score. `None` stands for a default, as in `get_params()`."""
    given = {name: value for name, value in params.items() if value is not None}
    # A booster that was read from a file has forgotten its tree_method, and says "auto".
    own = {name: value for name, value in model.settings.items() if name in FIXED and value not in ("auto", None)}
    if model.settings["tree_method"] is None and "tree_method" not in given:
        raise PtreeError(
            "XGBoost's default tree_method, 'hist', is not supported; train with tree_method='exact', and give that "
            "here too if the model was read from a file"
        )
    found: dict[str, Any] = {}
    for name, value in (*given.items(), *own.items()):
        if name in FIXED:
            if value != FIXED[name] and str(value) != str(FIXED[name]):
                raise PtreeError(f"XGBoost's {name}={value} is not supported, only {name}={FIXED[name]!r}")
        elif (known := ALIASES.get(name, name)) in FOLLOWED:
            if found.setdefault(known, value) != value:
                raise PtreeError(f"{known} is given twice, as {found[known]!r} and as {name}={value!r}")
        elif name not in IDLE:
            raise PtreeError(f"{name} is not a supported option of XGBoost")

    objective, base_score = found.pop("objective", model.objective), found.pop("base_score", model.base_score)
    for name in objective, model.objective:
        if not isinstance(name, str) or name not in IS_LOGISTIC:
            raise PtreeError(f"XGBoost's objective={name!r} is not supported, only {', '.join(map(repr, IS_LOGISTIC))}")
    return XGBoost(**found), objective, base_score
