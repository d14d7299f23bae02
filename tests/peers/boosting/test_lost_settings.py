"""A model that shows a sign of a setting that it has lost is undecided, and the report names the setting."""

import lightgbm
import numpy as np
import pytest
import xgboost

import ptree
from ptree.peers import audit
from tests.peers.boosting import planted
from tests.peers.boosting.generated import model_of
from tests.peers.boosting.test_correct_models import NUMBERS, TARGETS, X, fitted

WEIGHTS = np.random.default_rng(2).uniform(0.5, 2, len(X))
QUIET = {"verbose": -1, "num_threads": 1}


def table(target, rows=X, weights=None):
    return ptree.dataset(rows, TARGETS[target], weights, regression=target == "numbers")


def assert_is_undecided(model, target, name, weights=None):
    """The checks that remain must still fail the wrong table."""
    result = audit(model, table(target, weights=weights))
    assert result.outcome == "undecided", result
    assert name in result.undecided[0]
    assert audit(model, table(target, X + 100, weights)).outcome == "fail"


def read_and_evaluated(model, target):
    booster = xgboost.Booster(model_file=model.get_booster().save_raw("json"))
    booster.eval(xgboost.DMatrix(X, TARGETS[target]))
    return booster


@pytest.mark.parametrize("target", ["numbers", "three"])
@pytest.mark.parametrize(
    ("library", "params"),
    [
        ("hist", {"learning_rate": 0.1, "max_bin": 16, "subsample": 0.7}),
        ("hist", {"max_depth": 3}),
        ("hist", {"max_depth": 9}),
        ("hist", {"reg_lambda": 5}),
        ("exact", {"learning_rate": 0.1, "gamma": 1}),
    ],
)
def test_an_xgboost_file_that_was_evaluated(target, library, params):
    model, data = fitted(library, target, **params)
    booster = read_and_evaluated(model, target)
    assert_is_undecided(booster, target, next(iter(params)))
    assert audit(booster, data, **model.get_params()).outcome == audit(model, data).outcome


def test_without_a_sign_the_failure_names_the_likely_cause():
    model, data = fitted("hist", "numbers", min_child_weight=8)
    report = str(audit(read_and_evaluated(model, "numbers"), data))
    assert report.startswith("FAIL")
    assert "lost its parameters" in report


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(("target", "params"), [("numbers", {}), ("two", {"objective": "binary:logistic", "eta": 0.1})])
def test_an_xgboost_booster_with_an_objective_function(target, params, is_saved):
    def objective(margins, _):
        return np.tanh(margins - TARGETS[target]), WEIGHTS

    booster = xgboost.train(params | {"nthread": 1}, xgboost.DMatrix(X, TARGETS[target]), 3, obj=objective)
    if is_saved:
        booster = xgboost.Booster(model_file=booster.save_raw("json"))
    assert_is_undecided(booster, target, "objective function")


def test_a_base_score_of_one_half_is_no_sign_if_the_classes_are_balanced():
    y = (np.median(NUMBERS) < NUMBERS) * 1
    model = model_of("hist", False, 2).fit(X, y)
    assert audit(model, ptree.dataset(X, y[::-1])).outcome == "fail"


@pytest.mark.parametrize("params", [{}, {"feature_fraction": 0.5}, {"zero_as_missing": True}])
def test_lightgbm_with_the_bins_of_another_table(params):
    rows, y = np.vstack([X, 1.5 * X[::-1]]), np.tile(NUMBERS, 2)
    whole = lightgbm.Dataset(rows, y, params=QUIET | params)
    for part in lightgbm.Dataset(X, NUMBERS, reference=whole), whole.subset(range(len(X))):
        booster = lightgbm.train(QUIET | params, part, 3)
        assert_is_undecided(booster, "numbers", "reference=")
        assert audit(booster, table("numbers"), learning_rate=0.11).outcome == "fail"


@pytest.mark.parametrize(("target", "outputs"), [("numbers", 1), ("two", 1), ("three", 3)])
def test_lightgbm_with_an_init_score(target, outputs):
    scores = X[:, [0, 2, 3][:outputs]].squeeze()
    model = model_of("lightgbm", target == "numbers", 2).fit(X, TARGETS[target], init_score=scores)
    for each in model, model.booster_:
        assert_is_undecided(each, target, "init_score")
    assert audit(model, table(target), init_score=2 * scores).outcome == "fail"


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(("target", "class_weight"), [("two", "balanced"), ("two", {1: 3}), ("three", "balanced")])
def test_a_lightgbm_file_with_class_weights(target, class_weight, weights):
    model = model_of("lightgbm", False, 2, class_weight=class_weight).fit(X, TARGETS[target], sample_weight=weights)
    booster = lightgbm.Booster(model_str=model.booster_.model_to_string())
    assert_is_undecided(booster, target, "class_weight", weights)
    assert audit(booster, table(target, weights=weights), class_weight=class_weight).ok


def test_row_weights_and_faulty_leaves_are_not_taken_for_class_weights():
    model = model_of("lightgbm", False, 2).fit(X, TARGETS["two"], sample_weight=WEIGHTS)
    assert audit(model.booster_, table("two")).outcome == "fail"
    last_leaf = 2 * model.booster_.dump_model()["tree_info"][0]["num_leaves"] - 2
    faulty = planted.edited(model, "lightgbm", 0, last_leaf, "value", lambda value: value * 1.001)
    assert audit(faulty, table("two", weights=WEIGHTS)).outcome == "fail"
