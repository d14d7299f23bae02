"""LightGBM's parameters: those that a model has saved, with those that the caller gives on top."""

from collections.abc import Mapping
from typing import Any

from ptree.errors import PtreeError

DEFAULTS: dict[str, Any] = {
    **{"boosting": "gbdt", "data_sample_strategy": "bagging", "tree_learner": "serial", "device_type": "cpu"},
    **{"learning_rate": 0.1, "num_leaves": 31, "max_depth": -1, "min_gain_to_split": 0.0},
    **{"min_data_in_leaf": 20, "min_sum_hessian_in_leaf": 1e-3},
    **{"lambda_l1": 0.0, "lambda_l2": 0.0, "max_delta_step": 0.0, "cat_l2": 10.0, "max_cat_to_onehot": 4},
    **{"feature_fraction": 1.0, "feature_fraction_bynode": 1.0},
    **{"bagging_freq": 0, "bagging_fraction": 1.0, "pos_bagging_fraction": 1.0, "neg_bagging_fraction": 1.0},
    **{"max_bin": 255, "max_bin_by_feature": "", "min_data_in_bin": 3},
    **{"bin_construct_sample_cnt": 200_000, "data_random_seed": 1},
    **dict.fromkeys(["use_missing", "feature_pre_filter", "enable_bundle", "is_enable_sparse"], True),
    **dict.fromkeys(["zero_as_missing", "extra_trees", "linear_tree", "use_quantized_grad", "reg_sqrt"], False),
    **{"boost_from_average": True, "is_unbalance": False, "scale_pos_weight": 1.0, "sigmoid": 1.0},
    **{"poisson_max_delta_step": 0.7, "tweedie_variance_power": 1.5, "path_smooth": 0.0, "cegb_penalty_split": 0.0},
    **dict.fromkeys(["monotone_constraints", "interaction_constraints", "feature_contri"], ""),
    **dict.fromkeys(["forcedsplits_filename", "forcedbins_filename"], ""),
    **dict.fromkeys(["cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"], ""),
}
"""The parameters that the audit reads. The type of each default is the type of the parameter."""

ALIASES = {
    **{"boosting_type": "boosting", "eta": "learning_rate", "max_leaves": "num_leaves", "device": "device_type"},
    **{"min_split_gain": "min_gain_to_split", "min_child_samples": "min_data_in_leaf", "min_data": "min_data_in_leaf"},
    **{"min_child_weight": "min_sum_hessian_in_leaf", "reg_alpha": "lambda_l1", "reg_lambda": "lambda_l2"},
    **{"colsample_bytree": "feature_fraction", "colsample_bynode": "feature_fraction_bynode"},
    **{"subsample": "bagging_fraction", "subsample_freq": "bagging_freq"},
    "subsample_for_bin": "bin_construct_sample_cnt",
}

NEVER_SAVED = "class_weight", "init_score"
IDLE = (
    "n_estimators",
    "num_boost_round",
    "n_jobs",
    "random_state",
    "importance_type",
    "verbose",
    "early_stopping_rounds",
)


def parameters(header: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """`None` stands for a default, as it does in `get_params()`."""
    saved = header["parameters"]
    found = DEFAULTS | {name: _typed(name, saved[name]) for name in DEFAULTS if name in saved}
    found["objective"] = header.get("objective", "custom").split()[0]
    for written, value in given.items():
        name = ALIASES.get(written, written)
        if name not in (*found, *saved, *NEVER_SAVED, *IDLE):
            raise PtreeError(
                f"{written} is not a parameter of LightGBM that ptree knows; use the parameter's main name"
            )
        if value is not None and name in (*DEFAULTS, *NEVER_SAVED):
            found[name] = _typed(name, value) if name in DEFAULTS else value
    return found


def _typed(name: str, value: Any) -> object:
    kind = type(DEFAULTS[name])
    if kind is str:
        return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    try:
        return kind(float(value))
    except (TypeError, ValueError, OverflowError):
        raise PtreeError(f"{name} must be a number, not {value!r}") from None
