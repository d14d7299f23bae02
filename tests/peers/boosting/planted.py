"""Faults planted in real boosters. `python -m tests.peers.boosting.planted TABLES` counts how many are caught."""

import copy
import json
import re
import sys

import lightgbm
import numpy as np
import xgboost

import ptree
from ptree.peers.loading import read
from tests.peers.boosting.generated import LIBRARIES, model_of

ROUNDS = 5
BINS = {"hist": ("max_bin", 256), "lightgbm": ("max_bin", 255), "sklearn": ("max_bins", 255)}
SAMPLING = {
    "hist": "colsample_bynode",
    "exact": "colsample_bylevel",
    "lightgbm": "feature_fraction_bynode",
    "sklearn": "max_features",
}


def table(rng):
    """600 rows and 8 columns, with a tenth of the cells missing. The target is a number, or has 2 or 3 classes."""
    X = rng.normal(size=(600, 8))
    y = np.sin(2 * X) @ rng.uniform(0.5, 1.5, 8) + 0.3 * rng.normal(size=600)
    X[rng.random(X.shape) < 0.1] = np.nan
    cuts = [None, [0], [-1, 1]][rng.integers(3)]
    return X, y if cuts is None else np.digitize(y, cuts), cuts is None


def edited(model, library, tree, node, field, change):
    """A copy with a change to a node's "value", its "threshold" or its "side" for missing values."""
    if library == "sklearn":
        model = copy.deepcopy(model)
        nodes = [each for iteration in model._predictors for each in iteration][tree].nodes
        column = nodes[{"value": "value", "threshold": "num_threshold", "side": "missing_go_to_left"}[field]]
        column[node] = change(column[node])
        return model
    if library == "lightgbm":
        header, *blocks = re.sub(r"tree_sizes=.*\n", "", model.booster_.model_to_string()).split("\nTree=")
        key = {"value": "leaf_value", "threshold": "threshold", "side": "decision_type"}[field]
        line = re.search(rf"^{key}=(.*)$", blocks[tree], re.MULTILINE)
        cells = line[1].split()
        i = node - (len(cells) - 1) if field == "value" else node
        cells[i] = str(int(cells[i]) ^ 2 if field == "side" else float(change(float(cells[i]))))
        blocks[tree] = blocks[tree].replace(line[0], f"{key}={' '.join(cells)}")
        return lightgbm.Booster(model_str="\nTree=".join([header, *blocks]))
    document = json.loads(model.get_booster().save_raw("json"))
    arrays = document["learner"]["gradient_booster"]["model"]["trees"][tree]
    column = arrays["default_left" if field == "side" else "split_conditions"]
    column[node] = type(column[node])(change(column[node]))
    booster = xgboost.Booster(model_file=bytearray(json.dumps(document), "ascii"))
    booster.load_config(model.get_booster().save_config())
    return booster


def at_a_random_node(field, change):
    def fault(library, X, y, regression, rng):
        model = model_of(library, regression, ROUNDS).fit(X, y)
        trees = read(model).trees
        tree = rng.integers(len(trees))
        node = rng.choice(np.flatnonzero((trees[tree].left < 0) == (field == "value")))
        return edited(model, library, tree, node, field, change), {}

    return fault


def fewer_bins(library, X, y, regression, rng):
    name, default = BINS[library]
    return model_of(library, regression, ROUNDS, **{name: 64}).fit(X, y), {name: default}


def hidden_column(library, X, y, regression, rng):
    is_hidden = np.arange(X.shape[1]) == rng.integers(X.shape[1])
    return model_of(library, regression, ROUNDS).fit(np.where(is_hidden, 0, X), y), {}


def drawn(really, claimed):
    def fault(library, X, y, regression, rng):
        name = SAMPLING[library]
        return model_of(library, regression, ROUNDS, **{name: really}).fit(X, y), {name: claimed}

    return fault


FAULTS = {
    "a leaf times 1.001": at_a_random_node("value", lambda value: value * 1.001),
    "a threshold moved by 0.1": at_a_random_node("threshold", lambda threshold: threshold + 0.1),
    "a missing direction flipped": at_a_random_node("side", lambda side: 1 - side),
    "64 bins in place of the default": fewer_bins,
    "a hidden column": hidden_column,
    "7 of 8 features drawn, 8 claimed": drawn(7 / 8, 1.0),
    "4 of 8 features drawn, 5 claimed": drawn(4 / 8, 5 / 8),
}


def is_caught(library, fault, seed):
    rng = np.random.default_rng(seed)
    X, y, regression = table(rng)
    model, params = FAULTS[fault](library, X, y, regression, rng)
    return ptree.peers.audit(model, ptree.dataset(X, y, regression=regression), **params).outcome == "fail"


CASES = [
    (library, fault) for fault in FAULTS for library in LIBRARIES if library in BINS or FAULTS[fault] is not fewer_bins
]

if __name__ == "__main__":
    for library, fault in CASES:
        caught = sum(is_caught(library, fault, seed) for seed in range(int(sys.argv[1])))
        print(f"{fault:36}{library:10}{caught} of {sys.argv[1]}")
