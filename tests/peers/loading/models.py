"""Tables, fitted models, and a comparison of a loaded model with the library's own answers."""

import lightgbm
import numpy as np
import pandas as pd
import xgboost

import ptree
from ptree.peers.loading import load_ensemble

TASKS = "number", "two classes", "three classes"


def table(task, seed=0, rows=200, missing=0.15):
    """Columns of short decimals, whole numbers with many zeros, large numbers, and numbers that are never missing."""
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [rng.normal(size=rows).round(2), rng.integers(-2, 3, rows), rng.lognormal(12, 3, rows), rng.random(rows)]
    )
    signal = X[:, 0] + (X[:, 1] == 0) + np.log(X[:, 2]) / 6 + X[:, 3] + rng.normal(0, 0.3, rows)
    X[:, :3][rng.random((rows, 3)) < missing] = np.nan
    return X, target(task, signal + np.isnan(X[:, 0]))


def target(task, signal):
    if task == "number":
        return signal - signal.min() + 0.5
    return signal.argsort().argsort() * (2 if task == "two classes" else 3) // len(signal)


def frame(task, rows=400):
    """A frame with categories of text and of numbers, and with missing values in each column."""
    rng = np.random.default_rng(0)
    town, shop, size = rng.choice(list("qwertyu"), rows), rng.choice([30, 10, 200], rows), rng.normal(size=rows)
    signal = np.isin(town, list("wtu")) * 2 + (shop == 10) + size / 2
    X = pd.DataFrame({"size": size, "town": pd.Categorical(town, list("qwertyu")), "shop": pd.Categorical(shop)})
    X = X.mask(rng.random(X.shape) < 0.1)
    return X, target(task, signal + X["town"].isna().to_numpy())


def xgb(task, **params):
    kind = xgboost.XGBRegressor if task == "number" else xgboost.XGBClassifier
    return kind(**{"n_estimators": 5, "max_depth": 4, "n_jobs": 1} | params)


def lgbm(task, **params):
    kind = lightgbm.LGBMRegressor if task == "number" else lightgbm.LGBMClassifier
    small = {"min_child_samples": 4, "min_data_per_group": 5, "num_leaves": 10}
    return kind(**{"n_estimators": 5, "n_jobs": 1, "verbose": -1} | small | params)


def hard_rows(X, ensemble, special=(0.0, -0.0, 1e-35, -1e-35, 2e-35, -2e-35, -1.0000000180025095e-35, 1e-46, -1e-46)):
    """The table's rows, and copies with one cell at or beside a threshold, in float64 and float32, or near zero."""
    rng, rows = np.random.default_rng(1), [X]
    splits = [node for tree in ensemble.trees for node in ptree.subtrees(tree) if hasattr(node, "threshold")]
    for column, name in enumerate(ensemble.schema.names):
        cuts = np.unique([node.threshold for node in splits if node.feature == name and abs(node.threshold) < 1e38])
        both = cuts, cuts.astype(np.float32)
        near = [*both, *(np.nextafter(cut, side) for cut in both for side in (-np.inf, np.inf))]
        values = np.concatenate([*near, cuts.round(3), special, [] if "missing" in ensemble.refuses else [np.nan]])
        copies = X[rng.integers(len(X), size=8 * len(values))]
        copies[:, column] = np.tile(values, 8)
        rows.append(copies)
    return np.concatenate(rows)


def assert_same(model, rows, loaded=None):
    """The tolerance is far below the difference between two leaves."""
    loaded = loaded or ptree.peers.load(model)
    close = {"rtol": 1e-5, "atol": 2e-6} if "xgboost" in type(model).__module__ else {"rtol": 1e-12, "atol": 1e-14}
    if loaded.schema.regression:
        np.testing.assert_allclose(ptree.predict(loaded, rows), model.predict(rows), **close)
    else:
        np.testing.assert_allclose(ptree.predict_proba(loaded, rows), model.predict_proba(rows), **close)
        assert ptree.predict(loaded, rows) == model.predict(rows).tolist()


def assert_reproduced(model, X, **special):
    ensemble = load_ensemble(model)
    assert_same(model, hard_rows(X, ensemble, **special), ensemble)
