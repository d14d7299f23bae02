"""Small tables against scikit-learn: one tree, and the many trees of cross-validation and bagging."""

from functools import partial

import numpy as np
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

import ptree
from benchmarks.build import ours, theirs
from benchmarks.tables import SMALL, Table, numbers
from benchmarks.timing import compare, heading
from tests.peers.weka.runner import EXAMPLES

WEKA_TABLES = "glass", "diabetes", "segment-challenge", "credit-g", "vote", "soybean"


def weka_table(name):
    data = ptree.read_arff(EXAMPLES / f"{name}.arff")
    discrete = tuple(j for j, feature in enumerate(data.schema.features) if isinstance(feature, ptree.Discrete))
    return Table(data.cells.T.copy(), data.targets, discrete=discrete)


def bagged(X, y, trees):
    times_drawn = np.random.default_rng(0).multinomial(len(y), np.full(len(y), 1 / len(y)), trees)
    return ptree.build_many(ptree.dataset(X, y), times_drawn, ptree.CART)


def main():
    heading("Small tables, Gini", "Table", "scikit-learn", "ptree", "Ratio")
    tables = {name: make() for name, make in SMALL.items()}
    for name in WEKA_TABLES:
        X = (table := weka_table(name)).X
        missing = f" with {np.isnan(X).mean():.0%} missing" * bool(np.isnan(X).any())
        tables[f"{name}{missing}, {len(X):,} x {X.shape[1]}"] = table
    for name, table in tables.items():
        compare(name, partial(theirs, table, "gini"), partial(ours, table, "gini"))

    heading("Many trees, 1,000 x 18", "Work", "scikit-learn", "ptree", "Ratio")
    X, y, *_ = numbers(1_000, 18, noise=0.1)
    compare(
        "Ten-fold cross-validation",
        lambda: cross_val_score(DecisionTreeClassifier(), X, y, cv=10),
        lambda: ptree.cross_validate(ptree.dataset(X, y), ptree.CART, seed=0),
    )
    compare(
        "100 bootstrap trees",
        lambda: BaggingClassifier(DecisionTreeClassifier(), 100).fit(X, y),
        lambda: bagged(X, y, 100),
    )
