"""Auditing a booster, against training it."""

from functools import partial

from lightgbm import LGBMRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from xgboost import XGBRegressor

import ptree
from benchmarks.tables import friedman
from benchmarks.timing import compare, heading


def audit(model, X, y):
    assert ptree.peers.audit(model, ptree.dataset(X, y, regression=True)).ok


def main():
    heading("Audits of boosters", "Model", "Training", "Audit", "Ratio")
    cases = [
        ("XGBoost", XGBRegressor(n_estimators=30, n_jobs=1), 30, 60_000),
        ("XGBoost", XGBRegressor(n_estimators=500, n_jobs=1), 500, 60_000),
        ("XGBoost", XGBRegressor(n_estimators=30, n_jobs=1), 30, 1_000_000),
        ("XGBoost", XGBRegressor(n_estimators=100, n_jobs=1), 100, 1_000),
        ("XGBoost `exact`", XGBRegressor(n_estimators=30, n_jobs=1, tree_method="exact"), 30, 6_000),
        ("LightGBM", LGBMRegressor(n_estimators=30, n_jobs=1, verbose=-1), 30, 60_000),
        ("HistGradientBoosting", HistGradientBoostingRegressor(max_iter=30), 30, 60_000),
    ]
    for name, model, trees, rows in cases:
        table = friedman(rows)
        X, y = table.X[:, :12], table.y
        compare(f"{name}, {trees} trees, {rows:,} x 12", partial(model.fit, X, y), partial(audit, model, X, y))
