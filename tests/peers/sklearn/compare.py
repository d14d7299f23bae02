"""One comparison of ptree with a fitted model. `python -m tests.peers.sklearn.compare FIRST LAST` runs many."""

import sys
import warnings
from collections import Counter

import numpy as np
import pytest
import sklearn as real
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import ptree
from ptree.peers import sklearn
from tests.peers import numeric, tables

NUMERIC = "squared_error", "absolute_error", "poisson"

needs_1_9 = pytest.mark.skipif(
    tuple(map(int, real.__version__.split(".")[:2])) < (1, 9),
    reason="the dialect is that of scikit-learn 1.9; older ones differ on missing values, near values and medians",
)


def settings(rng, y, criterion):
    """Some parameters, each set now and then. Limits on a gain are shares of the root's impurity, or round."""
    unit = fit(y[:, None], y, criterion=criterion, max_depth=1).tree_.impurity[0] if criterion in NUMERIC else 1
    unit = unit if 0 < unit < np.inf else 1
    choices = {
        "max_depth": [1, 2, 3, 6],
        "min_samples_split": [3, 4, 10, 0.1, 0.3, 1.0],
        "min_samples_leaf": [2, 3, 5, 0.05, 0.1],
        "min_weight_fraction_leaf": [0.02, 0.1, 0.125, 0.25, 0.5],
        "min_impurity_decrease": [1e-9, 0.005 * unit, 0.02 * unit, 0.125],
        "ccp_alpha": [1e-6, 0.005 * unit, 0.02 * unit, 0.125],
        "max_leaf_nodes": [2, 3, 5, 8, 20],
    }
    if criterion not in NUMERIC:
        choices["class_weight"] = ["balanced", {y[0].item(): 3}, {y[0].item(): 0.7}]
    chosen = {name: values[rng.integers(len(values))] for name, values in choices.items() if rng.random() < 0.25}
    return {**chosen, "criterion": criterion, "random_state": int(rng.integers(1000))}


def fit(X, y, weights=None, **parameters):
    kind = DecisionTreeRegressor if parameters.get("criterion") in NUMERIC else DecisionTreeClassifier
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        return kind(**parameters).fit(X, y, weights)


def compare(X, y, weights, parameters, rng, thorough=True):
    """Asserts that ptree agrees with the model, and returns some counts. `thorough` also builds and prunes."""
    model, regression = fit(X, y, weights, **parameters), parameters.get("criterion") in NUMERIC
    data = ptree.dataset(X, y, weights, regression=regression)
    tree, options = sklearn.load(model, data), sklearn.options(**model.get_params())

    rows, copy = numeric.probes(rng, X, tree), ptree.from_json(ptree.to_json(tree))
    assert copy == tree
    assert ptree.predict(copy, rows) == model.predict(rows).tolist()
    if not regression:
        np.testing.assert_allclose(ptree.predict_proba(copy, rows), model.predict_proba(rows), rtol=1e-13, atol=0)
    assert (report := ptree.audit(tree, data, options)).ok, str(report)
    counts = Counter(trees=1, nodes=ptree.size(tree), predictions=len(rows))

    if thorough:
        grown = ptree.build(data, options)
        assert data.cells.size > 2000 or grown == ptree.grow(data, options)
        ours = options.finish(grown, data)
        assert (report := ptree.audit(ours, data, options)).ok, str(report)
        compare_pruning(model, tree, X, y, weights, data, options)
        counts.update(built=1, same_ties=int(shape(ours) == shape(tree)))
    return counts


def compare_pruning(model, tree, X, y, weights, data, options):
    whole = sklearn.load(clone(model).set_params(ccp_alpha=0).fit(X, y, weights), data)
    path, near = clone(model).cost_complexity_pruning_path(X, y, weights), 1e-10
    if data.schema.regression:
        if not whole.impurity:
            return
        near *= whole.impurity + 1e-3 * max(np.abs(y).max(), np.abs(y).max() ** 2)
    steps = ptree.cost_complexity_path(whole, options.cost(data))
    # scikit-learn lists tied links one by one, and ptree as one step.
    apart = np.abs(path.ccp_alphas[:, None] - [step.alpha for step in steps])
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < near
    for step in steps:
        assert np.abs(path.impurities[np.abs(path.ccp_alphas - step.alpha) < near] - step.cost).min() < near
    on_a_tie = np.abs(path.ccp_alphas - model.ccp_alpha).min() < near and model.ccp_alpha  # rounding decides those
    if not on_a_tie:
        assert shape(options.finish(whole, data)) == shape(tree)


def shape(tree):
    return [node.test if node.children else None for node in ptree.subtrees(tree)]


def generated(seed):
    """A table, its weights and some parameters."""
    rng = np.random.default_rng(seed)
    X, y, weights = tables.numeric_table(rng)
    criterion = str(rng.choice(["gini", "gini", "entropy", "log_loss", "squared_error", *NUMERIC]))
    if criterion in NUMERIC:
        y = numeric.targets(rng, X, counts=criterion == "poisson")
    parameters = settings(rng, y, criterion)
    if parameters.get("class_weight") == "balanced" and set(y) != set(y[weights > 0]):  # refused
        del parameters["class_weight"]
    return X, y, weights, parameters


def compare_generated(seed, thorough=True):
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            return compare(*generated(seed), np.random.default_rng(seed), thorough)
    except Exception as error:
        error.add_note(f"on generated table {seed}")
        raise


if __name__ == "__main__":
    print(dict(sum(map(compare_generated, range(*map(int, sys.argv[1:]))), Counter())))
