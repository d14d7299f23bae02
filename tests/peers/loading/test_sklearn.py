import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import ptree
from ptree.peers.loading import load_ensemble
from tests.peers.loading.models import TASKS, assert_reproduced, assert_same, frame, table

SIZES = {
    "DecisionTree": {},
    "ExtraTree": {},
    "RandomForest": {"n_estimators": 4, "max_depth": 5},
    "ExtraTrees": {"n_estimators": 4, "max_depth": 5},
    "GradientBoosting": {"n_estimators": 4},
    "HistGradientBoosting": {"max_iter": 4, "min_samples_leaf": 8},
}


def unfitted(family, task, **params):
    kind = getattr(
        tree if family.endswith("Tree") else ensemble, family + ("Regressor" if task == "number" else "Classifier")
    )
    return kind(random_state=0, **SIZES[family] | params)


def fitted(family, task, **params):
    model = unfitted(family, task, **params)
    takes_missing = model.__sklearn_tags__().input_tags.allow_nan and "monotonic_cst" not in params
    X, y = table(task, missing=0.15 * takes_missing)
    return model.fit(X, y, sample_weight=np.linspace(0.5, 2, len(y))), X


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("family", SIZES)
def test_each_family_is_reproduced(family, task):
    model, X = fitted(family, task)
    assert isinstance(ptree.peers.load(model), ptree.Ensemble) != family.endswith("Tree")
    assert_reproduced(model, X)


@pytest.mark.parametrize(
    ("family", "task", "params"),
    [
        ("RandomForest", "number", {"criterion": "poisson"}),
        ("RandomForest", "number", {"criterion": "absolute_error"}),
        ("RandomForest", "two classes", {"monotonic_cst": [1, 0, 0, -1]}),
        ("RandomForest", "three classes", {"class_weight": "balanced_subsample"}),
        ("GradientBoosting", "number", {"loss": "huber", "init": "zero", "subsample": 0.5}),
        ("GradientBoosting", "two classes", {"loss": "exponential"}),
        ("GradientBoosting", "three classes", {"n_estimators": 50, "n_iter_no_change": 1, "tol": 0.1}),
        ("HistGradientBoosting", "number", {"loss": "poisson"}),
        ("HistGradientBoosting", "number", {"loss": "gamma"}),
        ("HistGradientBoosting", "number", {"loss": "quantile", "quantile": 0.8}),
        ("HistGradientBoosting", "two classes", {"max_iter": 50, "early_stopping": True, "tol": 0.1}),
        ("HistGradientBoosting", "number", {"categorical_features": [1]}),
    ],
)
def test_other_settings(family, task, params):
    assert_reproduced(*fitted(family, task, **params))


@pytest.mark.parametrize("task", TASKS)
def test_known_unseen_and_missing_categories(task):
    X, y = frame(task)
    model = unfitted("HistGradientBoosting", task).fit(X, y)
    loaded = ptree.peers.load(model)
    assert loaded.schema.names == ("size", "town", "shop")
    assert loaded.schema["shop"].values == (10, 30, 200)
    assert_same(model, pd.concat([X, X.assign(town="new"), X.assign(shop=7)]), loaded)


@pytest.mark.parametrize("labels", [["b", "a"], [7, -1], [True, False], [2.0, 1.0]])
@pytest.mark.parametrize("family", ["DecisionTree", "RandomForest", "GradientBoosting"])
def test_labels_are_the_models_own(family, labels):
    X, y = [[1], [2]] * 10, labels * 10
    loaded = ptree.peers.load(unfitted(family, "two classes").fit(X, y))
    assert repr(ptree.predict(loaded, X)) == repr(y)
    assert loaded.schema.names == ("x0",)


@pytest.mark.parametrize("family", SIZES)
def test_an_exact_tie_goes_to_the_class_that_the_model_names(family):
    X = np.array([[0.0], [0], [1], [1]])
    assert_same(unfitted(family, "two classes").fit(X, [0, 1, 0, 1]), X)


def test_the_inputs_that_a_model_refuses_are_recorded():
    assert load_ensemble(fitted("DecisionTree", "number")[0]).refuses == ()
    model, X = fitted("RandomForest", "number", monotonic_cst=[1, 0, 0, 0])
    try:
        model.predict(X * np.nan)
    except ValueError:
        with pytest.raises(ptree.PtreeError, match="takes no missing values"):
            ptree.predict(ptree.peers.load(model), X * np.nan)
        with pytest.raises(ptree.PtreeError, match="takes no missing values"):
            ptree.predict_one(ptree.peers.load(model), [1, 2, None, 3])
    else:
        assert load_ensemble(model).refuses == ()


def test_a_negative_impurity_is_kept_and_saved():
    model = tree.DecisionTreeRegressor().fit([[1], [2]], [1, 4])
    model.tree_.impurity[1] = -0.5
    loaded = ptree.peers.load(model)
    assert loaded.children[0].impurity == -0.5
    assert ptree.from_json(ptree.to_json(loaded)) == loaded


X, y = table("number", missing=0, rows=30)


class Shifted(tree.DecisionTreeRegressor):
    def predict(self, X):
        return super().predict(X) * (1 + 1e-9)


class Cautious(tree.DecisionTreeClassifier):
    def predict(self, X):
        return np.zeros(len(X), bool)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (ensemble.RandomForestRegressor, "not fitted"),
        (ensemble.HistGradientBoostingRegressor, "not fitted"),
        (lambda: LinearRegression().fit(X, y), "LinearRegression is not supported"),
        (lambda: ensemble.AdaBoostRegressor(n_estimators=2).fit(X, y), "AdaBoostRegressor is not supported"),
        (lambda: ensemble.IsolationForest(n_estimators=2).fit(X), "IsolationForest is not supported"),
        (lambda: ensemble.RandomForestRegressor(2).fit(X, X), "multi-output"),
        (lambda: ensemble.GradientBoostingRegressor(n_estimators=2, init=LinearRegression()).fit(X, y), "init="),
        (lambda: make_pipeline(tree.DecisionTreeRegressor()).fit(X, y), "last step"),
        (lambda: GridSearchCV(tree.DecisionTreeRegressor(), {}, cv=2).fit(X, y), "best_estimator_"),
        (lambda: Shifted().fit(X, y), "cannot reproduce this model"),
        (lambda: Cautious().fit(X, y > y.mean()), "labels are not the most probable"),
        (lambda: ensemble.HistGradientBoostingClassifier(max_iter=1).fit(X, y > -1), "one class only"),
        (lambda: "model.joblib", "not a file"),
        (lambda: None, "not a NoneType"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.peers.load(make())


def test_a_private_attribute_that_has_gone_is_a_clear_refusal():
    model, _ = fitted("HistGradientBoosting", "number")
    del model._predictors
    with pytest.raises(ptree.PtreeError, match=r"_predictors.*this version of sklearn"):
        ptree.peers.load(model)


@pytest.mark.parametrize("family", ["DecisionTree", "RandomForest", "GradientBoosting"])
def test_a_library_that_compares_in_another_way_is_noticed(family, monkeypatch):
    """The reader is made to forget the rounding to float32, which moves a threshold by about 1e-8 of its size."""
    monkeypatch.setattr("ptree.peers.sklearn.loading.last_to_go_left", lambda thresholds: thresholds.clip(max=1e308))
    with pytest.raises(ptree.PtreeError, match="cannot reproduce this model"):
        ptree.peers.load(fitted(family, "number")[0])


def test_numbers_at_the_end_of_float32():
    X = np.array([[-3.4e38], [-3.3e38], [3.39e38], [3.4028e38]])
    with np.errstate(over="ignore", invalid="ignore"):
        assert_same(tree.DecisionTreeRegressor().fit(X, [0, 1, 2, 3]), X)


def test_a_model_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(ptree.limits, "MAX_ENSEMBLE_NODES", 20)
    with pytest.raises(ptree.PtreeError, match="limit of 20 nodes"):
        ptree.peers.load(fitted("RandomForest", "number")[0])
