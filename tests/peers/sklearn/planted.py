"""Faults planted in scikit-learn models. `python -m tests.peers.sklearn.planted 20` counts the caught ones."""

import sys

import numpy as np

import ptree
from tests.peers.sklearn.models import FAMILIES, unfitted


def table(rng, regression, missing):
    X = rng.normal(size=(300, 9))
    signal = 2 * X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=300)
    X[:, 1:][rng.random((300, 8)) < 0.1 * missing] = np.nan
    return X, signal if regression else (signal > 0) * 1


def some_node(rng, model, is_leaf):
    """The arrays of one of the model's trees, which can be written to, and one of its nodes."""
    members = list(np.ravel(model.estimators_)) if hasattr(model, "estimators_") else [model]
    arrays = members[rng.integers(len(members))].tree_
    return arrays, rng.choice(np.flatnonzero((arrays.children_left < 0) == is_leaf))


def leaf(rng, model, X, y):
    arrays, node = some_node(rng, model.fit(X, y), is_leaf=True)
    arrays.value[node, 0, arrays.value[node, 0].argmax()] *= 1.001


def threshold(rng, model, X, y):
    arrays, node = some_node(rng, model.fit(X, y), is_leaf=False)
    arrays.threshold[node] = np.clip(arrays.threshold[node], -2, 2) + 0.05


def missing_direction(rng, model, X, y):
    arrays, node = some_node(rng, model.fit(X, y), is_leaf=False)
    arrays.missing_go_to_left[node] ^= 1


def one_label(rng, model, X, y):
    other = y.copy()
    other[0] = 1 - y[0]
    model.fit(X, other)


def hidden_column(rng, model, X, y):
    model.fit(X * (np.arange(X.shape[1]) > 0), y)


def fewer_features(rng, model, X, y):
    model.set_params(max_features=2).fit(X, y).set_params(max_features=3)


def shallower(rng, model, X, y):
    model.set_params(max_depth=3).fit(X, y).set_params(max_depth=4)


def larger_leaves(rng, model, X, y):
    model.set_params(min_samples_leaf=3).fit(X, y).set_params(min_samples_leaf=1)


FAULTS = leaf, threshold, missing_direction, one_label, hidden_column, fewer_features, shallower, larger_leaves


def outcome(fault, family, seed):
    rng, regression = np.random.default_rng(seed), seed % 2 == 0
    model = unfitted(family, regression, random_state=seed, **{"n_estimators": 10} if "Tree" not in family[-4:] else {})
    X, y = table(rng, regression, missing=model.__sklearn_tags__().input_tags.allow_nan and seed % 4 < 2)
    fault(rng, model, X, y)
    return ptree.peers.audit(model, ptree.dataset(X, y, regression=regression)).outcome


if __name__ == "__main__":
    print("| Fault |", " | ".join(FAMILIES), "|")
    for fault in FAULTS:
        caught = (sum(outcome(fault, each, seed) == "fail" for seed in range(int(sys.argv[1]))) for each in FAMILIES)
        print(f"| {fault.__name__} |", " | ".join(map(str, caught)), "|", flush=True)
