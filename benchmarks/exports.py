"""Exports and probes at two sizes. Ten times the trees or the rows should take about ten times as long."""

import sqlite3
from contextlib import closing
from functools import partial

import numpy as np
from attrs import evolve
from lightgbm import LGBMRegressor

import ptree
from benchmarks.timing import duration, heading, row, side_by_side


def main():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_000_000, 10))
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=len(X))
    X[rng.random(X.shape) < 0.05] = np.nan
    large = ptree.peers.load(LGBMRegressor(n_estimators=500, verbose=-1).fit(X[:5000], y[:5000]))
    small, tiny = (evolve(large, trees=large.trees[:size], outputs=large.outputs[:size]) for size in (50, 5))

    heading("Exports of a booster with 31 leaves in a tree", "Work", "50 trees", "500 trees", "Growth")
    for name, job in (
        ("to_sql", lambda model: ptree.to_sql(model, "cases")),
        ("to_python", ptree.to_python),
        ("to_sql, and the query on 1,000 rows in SQLite", partial(in_sqlite, X=X[:1000])),
        ("probes", lambda model: ptree.probes(model, X[:1000])),
        ("check_export with 10,000 probes", lambda model: checked(model, X[:1000], 10_000)),
    ):
        growth(name, partial(job, small), partial(job, large))

    heading("Probes of 5 trees, with many ordinary rows", "Work", "100,000 rows", "1,000,000 rows", "Growth")
    for name, job in ("probes", ptree.probes), ("check_export", checked):
        growth(name, partial(job, tiny, X[:100_000]), partial(job, tiny, X))


def growth(name, *jobs):
    small, large = side_by_side(*jobs, least=1)
    row(name, duration(small), duration(large), f"{large / small:.1f}x")


def checked(model, X, limit=None):
    """The time includes that of the copy, which here is `ptree.predict`."""
    return ptree.testing.check_export(model, partial(ptree.predict, model), X, limit=limit)


def in_sqlite(model, X):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE cases ({', '.join(model.schema.names)})")
        database.executemany(f"INSERT INTO cases VALUES ({', '.join('?' * X.shape[1])})", X.tolist())
        return database.execute(ptree.to_sql(model, "cases", "sqlite")).fetchall()
