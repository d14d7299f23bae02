"""The audit passes real boosters, and fails those that the stated settings could not have produced."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xgboost as real

import ptree
from ptree.peers import xgboost
from tests.peers.xgboost.compare import compare, train

rng = np.random.default_rng(0)
X = rng.random((120, 3))
y = np.sin(6 * X[:, 0]) + X[:, 1] * X[:, 2] + rng.normal(0, 0.3, 120)
X[rng.random(120) < 0.1, 1] = np.nan
DATA = ptree.dataset(X, y, regression=True)
TARGETS = {"reg:squarederror": y, "binary:logistic": (y > 0.3) * 1.0}
XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1], [1, 1]], float), np.array([0, 4, 4, 0, 0], float)


def changed(booster, document):
    """A booster with other trees and the same parameters."""
    copy = real.Booster(model_file=bytearray(json.dumps(document), "ascii"))
    copy.load_config(booster.save_config())
    return copy


@pytest.mark.parametrize("objective", TARGETS)
@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("eta", 0.3, 0.301),
        ("reg_lambda", 1, 1.01),
        ("gamma", 0, 3),
        ("gamma", 3, 30),
        ("min_child_weight", 1, 6),
        ("max_depth", 2, 3),
        ("base_score", 0.5, 0.501),
    ],
)
def test_a_wrong_setting_fails_either_way(objective, name, one, other):
    data, common = ptree.dataset(X, TARGETS[objective], regression=True), {"objective": objective, "max_depth": 3}
    for true, wrong in (one, other), (other, one):
        booster = train(X, TARGETS[objective], rounds=2, **{**common, name: true})
        assert xgboost.audit(booster, data, **{**common, name: true})
        assert not xgboost.audit(booster, data, **{**common, name: wrong})


def test_the_wrong_loss_or_weights_fail():
    target, weights = TARGETS["binary:logistic"], rng.random(120)
    booster = train(X, target, weights, 2, objective="binary:logistic", max_depth=2)
    data = ptree.dataset(X, target, weights, regression=True)
    assert xgboost.audit(booster, data, max_depth=2).ok
    assert not xgboost.audit(booster, data, max_depth=2, objective="reg:squarederror").ok
    assert not xgboost.audit(booster, ptree.dataset(X, target, regression=True), max_depth=2).ok


def test_every_change_fails_in_its_own_tree():
    booster = train(X, y, rounds=2, max_depth=2)
    arrays = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"][1]
    for i, child in enumerate(arrays["left_children"]):
        changes = {"split_conditions": lambda x: x * 1.001, "sum_hessian": lambda h: h + 1}
        if child >= 0:
            changes |= {"split_conditions": lambda x: x * 0.8, "default_left": lambda side: 1 - side}
            changes |= {"split_indices": lambda j: (j + 1) % 3}
        for name, change in changes.items():
            document = json.loads(booster.save_raw("json"))
            document["learner"]["gradient_booster"]["model"]["trees"][1][name][i] = change(arrays[name][i])
            audits = xgboost.audit(changed(booster, document), DATA)
            assert [each.ok for each in audits] == [True, False], (i, name)
    assert str(audits).startswith("FAIL: 1 of 2 trees. Tree 1:")


def test_gamma_keeps_a_weak_split_above_a_strong_one():
    """The root's split, on either feature, gains 0.53. Those below it gain 8 and 10.7."""
    data, common = ptree.dataset(*XOR, regression=True), {"reg_lambda": 0, "base_score": 0.5}
    boosters = {gamma: train(*XOR, rounds=1, gamma=gamma, **common) for gamma in (5, 9, 11)}
    assert [ptree.size(xgboost.load(each, data)[0]) for each in boosters.values()] == [7, 5, 1]
    for true, booster in boosters.items():
        assert [each for each in boosters if xgboost.audit(booster, data, gamma=each, **common)] == [true]


def test_a_threshold_between_two_float32s_in_a_row_may_part_no_rows():
    rows, target = np.array([[2**24], [2**24 + 2], [np.nan]]), np.array([0.0, 9, 9])
    booster = train(rows, target, rounds=1, max_depth=2)
    assert 0 in [
        leaf.weight for leaf in ptree.leaves(xgboost.load(booster, ptree.dataset(rows, target, regression=True))[0])
    ]
    compare(rows, target, None, 1, {"max_depth": 2}, rng)


def test_a_row_of_weight_0_can_make_the_last_cut_slip():
    rows, target = np.array([[0], [2**24], [2**24 + 2], [np.nan]]), np.array([0.0, 0, 0, 9])
    weights = np.array([1.0, 1, 0, 1])
    (tree,) = xgboost.load(train(rows, target, weights, 1, max_depth=1), ptree.dataset(rows, target, regression=True))
    assert [leaf.weight for leaf in tree.children] == [1, 2]
    compare(rows, target, weights, 1, {"max_depth": 1}, rng)


def test_where_a_node_has_no_missing_value_but_its_column_has_they_go_right():
    rows, target = (
        np.array([[0, np.nan], [0, np.nan], [0, 1], [0, 2], [1, 1], [1, 2]]),
        np.array([0.0, 0, 0, 0, 50, 90]),
    )
    booster, data = train(rows, target, rounds=1, reg_lambda=0), ptree.dataset(rows, target, regression=True)
    document = json.loads(booster.save_raw("json"))
    sides = document["learner"]["gradient_booster"]["model"]["trees"][0]["default_left"]
    assert (sides[0], sides[2]) == (1, 0)
    assert xgboost.audit(booster, data, reg_lambda=0)
    sides[2] = 1
    assert not xgboost.audit(changed(booster, document), data)


@pytest.mark.parametrize(
    ("kind", "target"), [(real.XGBRegressor, y), (real.XGBClassifier, TARGETS["binary:logistic"].astype(int))]
)
def test_the_wrappers_and_their_frames(kind, target):
    frame = pd.DataFrame({"size": X[:, 0], "depth": X[:, 1], "wet": X[:, 2] > 0.5})
    model = kind(tree_method="exact", n_estimators=2, max_depth=2, learning_rate=0.5, n_jobs=1).fit(frame, target)
    data = ptree.dataset(frame, target, names=["wet", "size", "depth"], regression=True)
    assert str(xgboost.audit(model, data, **model.get_params())) == "PASS: 2 trees"
    assert not xgboost.audit(model, data, learning_rate=0.3)
    margins = sum(np.array(ptree.predict(tree, frame)) for tree in xgboost.load(model, data))
    assert np.ptp(model.predict(frame, output_margin=True) - margins) < 1e-6


def test_no_tree_passes_under_a_setting_that_cannot_be_replayed():
    audits = xgboost.audit(train(X, y, rounds=2, subsample=0.5), DATA)
    assert [each.outcome for each in audits] == ["undecided"] * 2
    assert "subsample=0.5" in str(audits)


def test_early_leaves_can_be_allowed():
    booster = train(X, y, rounds=2, max_depth=2)
    assert not xgboost.audit(booster, DATA, max_depth=3)
    assert xgboost.audit(booster, DATA, max_depth=3, allow_early_leaves=True)


@pytest.mark.parametrize(
    "wrong",
    [
        {"depth": 2},
        {"max_depth": -1},
        {"gamma": -1},
        {"eta": "a"},
        {"eta": 1, "learning_rate": 2},
        {"base_score": np.inf},
    ],
)
def test_a_bad_option_is_refused_by_name(wrong):
    with pytest.raises(ptree.PtreeError, match=next(iter(wrong))):
        xgboost.audit(train(X, y, rounds=1), DATA, **wrong)


def test_a_model_or_data_that_cannot_be_read_is_refused():
    booster = train(X, y, rounds=1)
    for model, data, message in [
        (real.XGBRegressor(), DATA, "XGBRegressor is not one"),
        (train(X, np.arange(120) % 3, objective="multi:softprob", num_class=3), DATA, "num_class=3"),
        (booster, ptree.dataset(X, y > 0), "regression=True"),
        (booster, ptree.dataset(X[:, :2], y, regression=True), "3 features, but the data has 2"),
        (booster, ptree.dataset(X * 100, y, regression=True), "does not fit the data"),
    ]:
        with pytest.raises(ptree.PtreeError, match=message):
            xgboost.load(model, data)
    with pytest.raises(ptree.PtreeError, match="target from 0 to 1"):
        xgboost.audit(booster, DATA, objective="binary:logistic", base_score=0.5)


def test_no_peer_imports_its_program():
    script = (
        "import sys, ptree.peers as p; p.xgboost, p.sklearn; sys.exit(bool({'xgboost', 'sklearn'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
