"""One comparison of ptree with a trained booster. `python -m tests.peers.xgboost.compare FIRST LAST` runs many."""

import sys
from collections import Counter

import numpy as np
import xgboost as real

import ptree
from ptree.peers import xgboost
from tests.peers import numeric, tables


def train(X, y, weights=None, rounds=3, **params):
    matrix = real.DMatrix(X, y, weight=weights, nthread=1)
    return real.train({"tree_method": "exact", "nthread": 1, **params}, matrix, rounds)


def compare(X, y, weights, rounds, params, rng):
    """Asserts that each loaded tree gives the booster's numbers and passes the audit, and returns some counts."""
    booster, data = train(X, y, weights, rounds, **params), ptree.dataset(X, y, weights, regression=True)
    trees = xgboost.load(booster, data)
    rows = np.concatenate([numeric.probes(rng, X, tree) for tree in trees])
    margins = np.zeros(len(rows), np.float32)
    for tree in trees:
        margins += np.array(ptree.predict(ptree.from_json(ptree.to_json(tree)), rows), np.float32)
    matrix = real.DMatrix(rows, base_margin=np.zeros(len(rows)), nthread=1)
    assert (margins == booster.predict(matrix, output_margin=True)).all()

    audits = xgboost.audit(booster, data, **params)
    assert audits.ok, str(audits)
    assert len(audits) == rounds
    return Counter(boosters=1, trees=rounds, nodes=sum(map(ptree.size, trees)), predictions=len(rows))


def generated(seed, most_rounds=3):
    """A table, its weights, a number of rounds and some parameters."""
    rng = np.random.default_rng(seed)
    X, y, weights = tables.numeric_table(rng)
    logistic = rng.random() < 0.5
    y = y % 2 * 1.0 if logistic else numeric.targets(rng, X)
    weights = weights * rng.choice([1, 1, 1, 10, 1000])
    unit = 1 if logistic else y.var()
    choices = {
        "eta": [0.05, 0.5, 1],
        "reg_lambda": [0, 0, 0.1, 10],
        "gamma": [0.01 * unit, 0.5 * unit, 2 * unit, 0.5],
        "min_child_weight": [0, 0, 0.1, 0.5, 3],
        "base_score": [0.5, 0.5, 0.2, 0.9],
    }
    params = {name: values[rng.integers(len(values))] for name, values in choices.items() if rng.random() < 0.5}
    if logistic:
        params["objective"] = "binary:logistic"
        if len(set(y[weights > 0])) == 1:  # XGBoost cannot estimate one
            params.setdefault("base_score", 0.5)
    params["max_depth"] = int(rng.choice([1, 2, 2, 3, 3, 6]))
    return X, y, weights, int(rng.integers(2, most_rounds + 1)), params


def compare_generated(seed, most_rounds=3):
    try:
        return compare(*generated(seed, most_rounds), np.random.default_rng(seed))
    except Exception as error:
        error.add_note(f"on generated table {seed}")
        raise


if __name__ == "__main__":
    print(dict(sum((compare_generated(seed, 12) for seed in range(*map(int, sys.argv[1:]))), Counter())))
