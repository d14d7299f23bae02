import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import ptree
from ptree.peers import sklearn
from tests.peers.numeric import probes
from tests.peers.sklearn.compare import fit

rng = np.random.default_rng(0)
X, y = rng.normal(size=(80, 3)), rng.choice(["p", "q", "r"], 80)
DATA = ptree.dataset(X, y)


def test_whole_weights_give_the_very_same_probabilities():
    weights = np.arange(80) % 7
    model = fit(X, y, weights, max_depth=3)
    tree = sklearn.load(model, ptree.dataset(X, y, weights))
    assert tree.counts == tuple(weights[y == label].sum() for label in "pqr")
    assert (ptree.predict_proba(tree, X) == model.predict_proba(X)).all()


@pytest.mark.parametrize("parameters", [{"splitter": "random"}, {"max_features": 1}])
def test_a_model_that_cannot_be_audited_still_predicts(parameters):
    model = fit(X, y, random_state=0, **parameters)
    tree = sklearn.load(model, DATA)
    rows = probes(rng, X, tree)
    assert (ptree.predict_proba(tree, rows) == model.predict_proba(rows)).all()
    assert [ptree.predict_one(tree, row) for row in rows[-50:]] == model.predict(rows[-50:]).tolist()


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_are_matched_by_name_and_booleans_are_numbers(library):
    frame = library.DataFrame({"size": X[:, 0], "wet": X[:, 1] > 0, "code": (X[:, 2] * 2).astype(int)})
    model = fit(frame, y, min_samples_leaf=3)
    if not hasattr(model, "feature_names_in_"):
        pytest.skip("scikit-learn before 1.9 does not see the names of a polars 2 frame")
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
        (DecisionTreeRegressor().fit(X, X[:, 0]), DATA, "regression=True"),
        (fit(X, y), ptree.dataset(X, X[:, 0], regression=True), "regression=False"),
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


@pytest.mark.parametrize("labels", [[1, 2, 3], [2, 1, 0], ["b", "a", "C"]])
@pytest.mark.parametrize(
    "ensemble",
    [
        RandomForestClassifier(3, class_weight="balanced"),
        RandomForestClassifier(1, class_weight="balanced_subsample", bootstrap=False, min_samples_split=99),
        ExtraTreesClassifier(3),
        BaggingClassifier(DecisionTreeClassifier(max_depth=2), 3),
        BaggingClassifier(n_estimators=3, bootstrap=False, max_samples=0.5),
    ],
)
def test_the_members_of_an_ensemble_have_its_labels(ensemble, labels):
    target = np.array(labels)[np.unique(y, return_inverse=True)[1]]
    model = ensemble.set_params(random_state=0).fit(X, target)
    for member in model.estimators_:
        tree = sklearn.load(member, ptree.dataset(X, target, classes=labels))
        assert ptree.predict(tree, X) == model.classes_[member.predict(X).astype(int)].tolist()


def test_a_member_passes_the_audit_with_its_own_sample():
    target = np.where(np.arange(80) == 1, "a", y)
    model = RandomForestClassifier(6, max_depth=2, max_features=None, random_state=0).fit(X, target)
    assert not all(1 in rows for rows in model.estimators_samples_)  # so a class has weight 0
    for member, rows in zip(model.estimators_, model.estimators_samples_, strict=True):
        data = ptree.dataset(X, target, np.bincount(rows, minlength=80))
        assert ptree.audit(sklearn.load(member, data), data, sklearn.options(**member.get_params())).ok


@pytest.mark.parametrize("target", [y, X[:, 0] + X[:, 1]])
@pytest.mark.parametrize("depth", [1, None])
def test_a_model_of_other_data_is_refused(target, depth):
    regression = target is not y
    forest = (RandomForestRegressor if regression else RandomForestClassifier)(1, max_depth=depth, random_state=0)
    alone = fit(X, target, criterion="squared_error" if regression else "gini", max_depth=depth, random_state=0)
    member = forest.fit(X, target).estimators_[0]
    others = [(X * 1.01, target), (X + 0.01, target), (X[:, [1, 2, 0]], target), (X[:20], target[:20])]
    others += [(X, target + 1000)] if regression else []
    for model, tables in (
        (member, others),
        (alone, [*others, (X, target[::-1]), (X[[*range(80), 0]], [*target, target[0]])]),
    ):
        assert sklearn.load(model, ptree.dataset(X, target, regression=regression)).children
        for rows, labels in tables:
            with pytest.raises(ptree.PtreeError, match="does not fit the data"):
                sklearn.load(model, ptree.dataset(rows, labels, regression=regression))


def test_a_model_of_other_classes_is_refused():
    codes = np.unique(y, return_inverse=True)[1]
    with pytest.raises(ptree.PtreeError, match="other classes"):
        sklearn.load(fit(X, codes, random_state=0), ptree.dataset(X, codes + 1))


def test_a_threshold_of_nan_sends_every_number_right():
    """scikit-learn 1.6 to 1.8 fit such a model by themselves."""
    rows, labels = np.array([[2, 2], [np.nan, np.nan], [np.nan, 3]]), [1, 0, 0]
    model = fit(rows, labels, random_state=0)
    assert ptree.predict(sklearn.load(model, ptree.dataset(rows, labels)), rows) == labels
    model.tree_.threshold[0] = np.nan
    assert ptree.predict(sklearn.load(model, ptree.dataset(rows, labels)), rows) == model.predict(rows).tolist()


def test_a_model_that_splits_on_categories_is_refused():
    X, y = [[0], [1], [2]], ["a", "b", "a"]
    model = DecisionTreeClassifier().fit(X, y)
    model.categorical_features = [0]  # a parameter from 1.10 on
    with pytest.raises(ptree.PtreeError, match="categorical_features"):
        ptree.peers.sklearn.load(model, ptree.dataset(X, y))
