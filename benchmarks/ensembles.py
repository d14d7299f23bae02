"""Loading and predicting with other libraries' ensembles, and auditing scikit-learn's forests."""

from functools import partial

from lightgbm import LGBMClassifier
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from xgboost import XGBClassifier

import ptree
from benchmarks.tables import friedman, numbers
from benchmarks.timing import compare, duration, heading, row, side_by_side


def passing_audit(model, data):
    assert ptree.peers.audit(model, data).ok


def audits():
    heading("Auditing 20 trees on 6,000 x 14", "Model", "Training", "Audit", "Ratio")
    for kind in RandomForestClassifier, RandomForestRegressor, ExtraTreesClassifier, GradientBoostingClassifier:
        regression = kind is RandomForestRegressor
        table = (friedman if regression else numbers)(6000)
        X, model = table.X[:, :14], kind(n_estimators=20, random_state=0)
        data = ptree.dataset(X, table.y, regression=regression)
        compare(kind.__name__, partial(model.fit, X, table.y), partial(passing_audit, model, data))


def loading():
    columns = "Model", "Trees", "Nodes", "`peers.load`", "Its own `predict`", "ptree's", "Ratio"
    heading("Loading a model, and predicting 10,000 rows", *columns)
    table = numbers(10_000)
    for kind in partial(RandomForestClassifier, max_depth=8), XGBClassifier, partial(LGBMClassifier, verbose=-1):
        for trees in 50, 500:
            model = kind(n_estimators=trees, n_jobs=1).fit(table.X, table.y)
            loaded = ptree.peers.load(model)
            jobs = partial(model.predict, table.X), partial(ptree.predict, loaded, table.X)
            *times, theirs, ours = side_by_side(partial(ptree.peers.load, model), *jobs)
            sizes = len(loaded.trees), f"{sum(map(ptree.size, loaded.trees)):,}"
            row(type(model).__name__, *sizes, *map(duration, [*times, theirs, ours]), f"{theirs / ours:.2f}x")


def main():
    audits()
    loading()
