"""One comparison of ptree with a fitted model. `python -m tests.peers.sklearn.compare FIRST LAST` runs many."""

import sys
import warnings
from collections import Counter

import numpy as np
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

import ptree
from ptree.peers import sklearn
from tests.peers import tables


def settings(rng, y):
    """Some parameters, each set now and then."""
    choices = {
        "criterion": ["entropy", "entropy", "log_loss"],
        "max_depth": [1, 2, 3, 6],
        "min_samples_split": [3, 4, 10, 0.1, 0.3, 1.0],
        "min_samples_leaf": [2, 3, 5, 0.05, 0.1],
        "min_weight_fraction_leaf": [0.02, 0.1, 0.125, 0.25, 0.5],
        "min_impurity_decrease": [1e-9, 0.005, 0.02, 0.125],
        "class_weight": ["balanced", {y[0].item(): 3}, {y[0].item(): 0.7}],
        "ccp_alpha": [1e-6, 0.005, 0.02, 0.125],
    }
    chosen = {name: values[rng.integers(len(values))] for name, values in choices.items() if rng.random() < 0.25}
    return {**chosen, "random_state": int(rng.integers(1000))}


def fit(X, y, weights=None, **parameters):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        return DecisionTreeClassifier(**parameters).fit(X, y, weights)


def probes(rng, X, model):
    """The rows, new ones with gaps anywhere, and for every split a row that reaches it, moved about its threshold."""
    mixed = np.column_stack([rng.choice(column, 50) for column in X.T])
    mixed[rng.random(mixed.shape) < 0.2] = np.nan
    arrays, rows = model.tree_, [X, mixed]
    visitors = np.asarray(model.decision_path(X).argmax(axis=0)).ravel()
    for node in np.flatnonzero((arrays.children_left >= 0) & np.isfinite(arrays.threshold)):
        near = np.float32(arrays.threshold[node])
        floats = np.array(
            [np.nextafter(near, np.float32(-np.inf)), near, np.nextafter(near, np.float32(np.inf))], float
        )
        edges = np.array([*floats, *(floats[1:] + floats[:-1]) / 2, arrays.threshold[node]])
        values = [*edges, *np.nextafter(edges, np.inf), *np.nextafter(edges, -np.inf), np.nan]
        rows.append(np.tile(X[visitors[node]], (len(values), 1)))
        rows[-1][:, arrays.feature[node]] = values
    return np.concatenate(rows)


def compare(X, y, weights, parameters, rng):
    """Asserts that ptree agrees with the model in every way, and returns some counts."""
    model = fit(X, y, weights, **parameters)
    data = ptree.dataset(X, y, weights)
    tree, options = sklearn.load(model, data), sklearn.options(**model.get_params())

    rows, copy = probes(rng, X, model), ptree.from_json(ptree.to_json(tree))
    assert copy == tree
    np.testing.assert_allclose(ptree.predict_proba(copy, rows), model.predict_proba(rows), rtol=1e-13, atol=0)
    assert ptree.predict(copy, rows) == model.predict(rows).tolist()

    report = ptree.audit(tree, data, options)
    assert report.ok, str(report)
    ours = options.finish(ptree.build(data, options), data)
    assert (report := ptree.audit(ours, data, options)).ok, str(report)

    whole = sklearn.load(fit(X, y, weights, **{**parameters, "ccp_alpha": 0}), data)
    path = clone(model).cost_complexity_pruning_path(X, y, weights)
    steps = ptree.cost_complexity_path(whole, "gini" if model.criterion == "gini" else "entropy")
    # scikit-learn lists tied links one by one, and ptree as one step.
    last = np.abs(path.ccp_alphas[:, None] - [step.alpha for step in steps])[::-1]
    assert max(last.min(axis=0).max(), last.min(axis=1).max()) < 1e-10
    for step in steps:
        assert np.abs(path.impurities[np.abs(path.ccp_alphas - step.alpha) < 1e-10] - step.cost).min() < 1e-10
    on_a_tie = np.abs(path.ccp_alphas - model.ccp_alpha).min() < 1e-10 and model.ccp_alpha  # rounding decides those
    if not on_a_tie:
        assert shape(options.finish(whole, data)) == shape(tree)
    return Counter(trees=1, nodes=ptree.size(tree), predictions=len(rows), same_ties=int(shape(ours) == shape(tree)))


def shape(tree):
    return [node.test if node.children else None for node in ptree.subtrees(tree)]


def compare_generated(seed):
    rng = np.random.default_rng(seed)
    X, y, weights = tables.numeric_table(rng)
    parameters = settings(rng, y)
    if parameters.get("class_weight") == "balanced" and set(y) != set(y[weights > 0]):  # refused
        del parameters["class_weight"]
    try:
        return compare(X, y, weights, parameters, rng)
    except Exception as error:
        error.add_note(f"on generated table {seed}")
        raise


if __name__ == "__main__":
    print(dict(sum(map(compare_generated, range(*map(int, sys.argv[1:]))), Counter())))
