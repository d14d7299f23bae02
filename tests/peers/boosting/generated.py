"""Awkward tables, and real boosters trained on them. No audit of those may fail.

`python -m tests.peers.boosting.generated FIRST LAST [LIBRARY ...]` runs many.
"""

import sys
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from xgboost import XGBClassifier, XGBRegressor

import ptree
import ptree.peers

LIBRARIES = "hist", "exact", "lightgbm", "sklearn"
"""The first two are XGBoost's tree methods."""

SETTINGS = {
    "hist": {
        "learning_rate": [0.05, 0.0123456789, 1],
        "reg_lambda": [0, 0.1, 10],
        "reg_alpha": [0.1, 2],
        "gamma": [0.01, 0.5, 3],
        "min_child_weight": [0, 0.1, 0.25, 3],
        "max_delta_step": [0.2, 1],
        "max_depth": [1, 3, 12],
        "max_bin": [2, 16, 1000],
        "max_leaves": [2, 5, 12],
        "grow_policy": ["lossguide"],
        "colsample_bytree": [0.3, 0.8],
        "colsample_bylevel": [0.5],
        "colsample_bynode": [0.4, 0.7],
        "num_parallel_tree": [2],
    },
    "exact": {
        "learning_rate": [0.05, 1],
        "reg_lambda": [0, 0.1, 10],
        "reg_alpha": [0.1, 2],
        "gamma": [0.01, 0.5, 3],
        "min_child_weight": [0, 0.1, 0.25, 3],
        "max_delta_step": [0.2, 1],
        "max_depth": [1, 3, 8],
        "colsample_bytree": [0.3, 0.8],
        "colsample_bylevel": [0.5],
    },
    "lightgbm": {
        "learning_rate": [0.0123456789, 0.5, 1],
        "reg_lambda": [0.1, 10, 1.23456789],
        "reg_alpha": [0.1, 2, 1.23456789],
        "min_split_gain": [0.01, 0.5],
        "min_child_samples": [1, 2, 5, 50],
        "min_child_weight": [0.25, 3],
        "max_delta_step": [0.2, 1],
        "max_depth": [1, 3, 12],
        "num_leaves": [2, 5, 100],
        "max_bin": [3, 16, 1000],
        "min_data_in_bin": [1, 10],
        "subsample_for_bin": [50],
        "colsample_bytree": [0.3, 0.8],
        "feature_fraction_bynode": [0.4, 0.7],
        "zero_as_missing": [True],
        "use_missing": [False],
        "boost_from_average": [False],
        "random_state": [1, 2],
    },
    "sklearn": {
        "learning_rate": [0.0123456789, 0.5, 1],
        "l2_regularization": [0.1, 10],
        "min_samples_leaf": [1, 2, 5, 50],
        "max_depth": [1, 3, 12],
        "max_leaf_nodes": [2, 5, None],
        "max_bins": [2, 16],
        "max_features": [0.3, 0.8],
    },
}
"""Values other than the defaults, for the settings that an audit replays."""

UNREPLAYED = {
    "hist": [{"subsample": 0.5}, {"booster": "dart", "rate_drop": 0.5}, {"monotone_constraints": (1,)}, {}],
    "exact": [{"subsample": 0.5}, {"monotone_constraints": (1,)}],
    "lightgbm": [
        {"subsample": 0.5, "subsample_freq": 1},
        {"data_sample_strategy": "goss", "learning_rate": 1},
        {"boosting_type": "dart"},
        {"extra_trees": True},
        {"path_smooth": 1},
        {"min_data_per_group": 2, "cat_smooth": 1},
        {},
    ],
    "sklearn": [{"interaction_cst": "no_interactions"}, {}, {}],
}
"""Settings that an audit cannot replay. They are tried on frames that also have categories, except under `exact`."""


def model_of(library, regression, rounds, **params):
    """An estimator that is not fitted yet, and that uses one thread."""
    if library == "sklearn":
        kind = HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier
        return kind(max_iter=rounds, **params)
    if library == "lightgbm":
        return (LGBMRegressor if regression else LGBMClassifier)(n_estimators=rounds, n_jobs=1, verbose=-1, **params)
    return (XGBRegressor if regression else XGBClassifier)(n_estimators=rounds, n_jobs=1, tree_method=library, **params)


def column(rng, size):
    normal, steps = rng.normal(size=size), rng.integers(0, rng.integers(2, 12), size) * 1.0
    kinds = [
        *[normal] * 4,
        *[steps] * 3,
        normal.round(1),
        -np.exp(normal),
        steps - 3,
        normal * 1e30,
        normal * 1e-30,
        normal * 1e-36,
        2.0**24 + steps,
        1.7e9 + np.arange(size),
        1 + steps * 1e-9,
        np.where(rng.random(size) < 0.9, 0, normal),
        (rng.random(size) < 0.03) * 1.0,
        np.full(size, rng.integers(-1, 2) * 1.0),
    ]
    values = kinds[rng.integers(len(kinds))]
    return np.where(rng.random(size) < rng.choice([0, 0, 0, 0, 0.02, 0.2, 0.5, 0.95, 1]), np.nan, values)


def table(rng, size=None):
    """`X`, `y`, the weights, and whether `y` is a number."""
    size = size or int(rng.choice([rng.integers(2, 12), rng.integers(12, 100), *rng.integers(100, 700, 3)]))
    X = np.column_stack([column(rng, size) for _ in range(rng.integers(1, 9))])
    ranks = np.array([np.unique(each, return_inverse=True)[1] for each in X.T])
    signal = rng.normal(size=len(ranks)) @ np.sin(ranks / (1 + ranks.max(axis=1, keepdims=True)) * 5)
    signal = signal + rng.choice([0, 0.3, 3]) * rng.normal(size=size)
    if regression := bool(rng.random() < 0.4):
        kinds = [signal, signal, signal.round(), 1e6 + signal, 1e9 * signal, 1e-4 * signal, np.exp(signal), 0 * signal]
        y = kinds[rng.integers(len(kinds))]
    else:
        shares = [[0.5], [0.5], [0.97], [0.3, 0.6], [0.01, 0.5, 0.8]][rng.integers(5)]
        y = np.searchsorted(np.quantile(signal, shares), signal)
        y[:2] = 0, 1
        y = np.unique(y, return_inverse=True)[1]
    kinds = [None, None, None, rng.random(size), rng.integers(0, 4, size) * 1.0, np.exp(3 * rng.normal(size=size))]
    if (weights := kinds[rng.integers(len(kinds))]) is not None:
        weights[np.unique(y, return_index=True)[1][:4]] += 1
    return X, y, weights, regression


def audited(library, X, y, weights, regression, rounds, params):
    """The audit of a model, or `None` if the library itself cannot fit the table."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            model = model_of(library, regression, rounds, **params).fit(X, y, sample_weight=weights)
        except Exception:
            return None
    return ptree.peers.audit(model, ptree.dataset(X, y, weights, regression=regression))


def case(library, rng, size=None):
    """A table and some parameters. Half the time, those are the library's defaults."""
    X, y, weights, regression = table(rng, size)
    share = rng.choice([0, 0.3])
    params = {name: each[rng.integers(len(each))] for name, each in SETTINGS[library].items() if rng.random() < share}
    if "reg_alpha" in params and library != "lightgbm":
        params.pop("max_delta_step", None)  # together, the two are not replayed
    if library == "sklearn":
        X[0, np.isnan(X).all(axis=0)] = 1  # version 1.9 cannot fit a column that has no value
    return X, y, weights, regression, params


def counted(result):
    return Counter(not_fitted=1) if result is None else Counter(models=1, trees=len(result.trees), nodes=result.nodes)


def check(library, seed, most_rounds=6, size=None):
    """A model whose settings are all replayed must pass. Returns some counts."""
    rng = np.random.default_rng(seed)
    *rows, params = case(library, rng, size)
    result = audited(library, *rows, int(rng.integers(2, most_rounds + 1)), params)
    assert result is None or result.ok, f"{library}, seed {seed}, {params}\n{result}"
    return counted(result)


def check_unreplayed(library, seed, most_rounds=6):
    """Any other model must not fail."""
    rng = np.random.default_rng(seed)
    X, y, weights, regression, params = case(library, rng)
    params |= UNREPLAYED[library][rng.integers(len(UNREPLAYED[library]))]
    if library != "exact":
        codes = np.where(rng.random(len(y)) < 0.5, y > np.median(y), rng.integers(-1, rng.integers(2, 30), len(y)))
        X = pd.DataFrame(X).add_prefix("x").assign(kind=pd.Categorical.from_codes(codes, [f"k{i}" for i in range(30)]))
        params |= {"enable_categorical": True} if library == "hist" else {}
    result = audited(library, X, y, weights, regression, int(rng.integers(2, most_rounds + 1)), params)
    assert result is None or result.outcome != "fail", f"{library}, seed {seed}, {params}\n{result}"
    return counted(result)


if __name__ == "__main__":
    seeds = range(*map(int, sys.argv[1:3]))
    for name in sys.argv[3:] or LIBRARIES:
        print(name, "passed:", dict(sum((check(name, seed, 20) for seed in seeds), Counter())))
        print(name, "did not fail:", dict(sum((check_unreplayed(name, seed) for seed in seeds[::4]), Counter())))
