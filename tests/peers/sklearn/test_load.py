import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import ptree
from ptree.peers import sklearn
from tests.peers.sklearn.compare import fit, probes

rng = np.random.default_rng(0)
X, y = rng.normal(size=(80, 3)), rng.choice(["p", "q", "r"], 80)
DATA = ptree.dataset(X, y)


def test_whole_weights_give_the_very_same_probabilities():
    weights = np.arange(80) % 7
    model = fit(X, y, weights, max_depth=3)
    tree = sklearn.load(model, ptree.dataset(X, y, weights))
    assert tree.counts == tuple(weights[y == label].sum() for label in "pqr")
    assert (ptree.predict_proba(tree, X) == model.predict_proba(X)).all()


@pytest.mark.parametrize("parameters", [{"splitter": "random"}, {"max_features": 1}, {"max_leaf_nodes": 6}])
def test_a_model_that_cannot_be_audited_still_predicts(parameters):
    model = fit(X, y, random_state=0, **parameters)
    rows = probes(rng, X, model)
    tree = sklearn.load(model, DATA)
    assert (ptree.predict_proba(tree, rows) == model.predict_proba(rows)).all()
    assert [ptree.predict_one(tree, row) for row in rows[-50:]] == model.predict(rows[-50:]).tolist()


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_are_matched_by_name_and_booleans_are_numbers(library):
    frame = library.DataFrame({"size": X[:, 0], "wet": X[:, 1] > 0, "code": (X[:, 2] * 2).astype(int)})
    model = fit(frame, y, min_samples_leaf=3)
    data = ptree.dataset(frame, y, names=["code", "wet", "size"], discrete=["code"], classes=["r", "q", "p"])
    tree, options = sklearn.load(model, data), sklearn.options(min_samples_leaf=3)
    assert tree.schema.names == ("size", "wet", "code")
    assert (ptree.predict_proba(tree, frame) == model.predict_proba(frame)).all()
    assert ptree.audit(tree, data, options).ok
    assert ptree.audit(ptree.build(data, options), data, options).ok


def test_a_model_fitted_on_an_array_takes_the_names_of_the_data():
    assert sklearn.load(fit(X, y), ptree.dataset(X, y, names=["a", "b", "c"])).schema.names == ("a", "b", "c")


def test_a_deep_chain():
    rows, labels = np.arange(3000.0)[:, None], np.arange(3000) % 2
    tree = sklearn.load(fit(rows, labels), ptree.dataset(rows, labels))
    assert ptree.depth(tree) > 1000
    assert ptree.predict(tree, rows) == labels.tolist()


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (DecisionTreeClassifier(), DATA, "fitted DecisionTreeClassifier"),
        (DecisionTreeRegressor().fit(X, X[:, 0]), DATA, "DecisionTreeRegressor is not one"),
        (RandomForestClassifier(2).fit(X, y), DATA, "RandomForestClassifier is not one"),
        (fit(X, np.column_stack([y, y])), DATA, "multi-output"),
        (fit(X[:, :2], y), DATA, "2 features, but the data has 3"),
        (fit(X, y == "p"), DATA, "no label matches"),
        (fit(pd.DataFrame({"a": X[:, 0]}), y), ptree.dataset(X[:, :1], y, names=["b"]), "no column 'a'"),
        (fit(X, y), X, "Dataset"),
    ],
)
def test_refusals(model, data, message):
    with pytest.raises(ptree.PtreeError, match=message):
        sklearn.load(model, data)


def test_options_need_no_scikit_learn():
    script = "import sys, ptree.peers; ptree.peers.dialect('sklearn', max_depth=2); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_model_that_splits_on_categories_is_refused():
    X, y = [[0], [1], [2]], ["a", "b", "a"]
    model = DecisionTreeClassifier().fit(X, y)
    model.categorical_features = [0]  # a parameter from 1.10 on
    with pytest.raises(ptree.PtreeError, match="categorical_features"):
        ptree.peers.sklearn.load(model, ptree.dataset(X, y))
