"""A model that its library really trained never fails, and it passes unless a setting cannot be replayed."""

import pickle
from collections import Counter

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.sparse import csr_matrix

import ptree
from ptree.peers import audit
from tests.peers import numeric, tables
from tests.peers.boosting import generated, public
from tests.peers.boosting.generated import LIBRARIES, model_of

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 4))
NUMBERS = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.3 * rng.normal(size=300)
X[rng.random(300) < 0.1, 1] = np.nan
TARGETS = {"numbers": NUMBERS, "positive": np.exp(NUMBERS / 3), "two": (NUMBERS > 0) * 1}
TARGETS["three"] = np.digitize(NUMBERS, [-0.5, 0.5])


def fitted(library, target, rows=X, **params):
    y = TARGETS[target]
    regression = y.dtype.kind == "f"
    return model_of(library, regression, 4, **params).fit(rows, y), ptree.dataset(rows, y, regression=regression)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_few_generated_tables(library):
    counts = sum((generated.check(library, seed) for seed in range(15)), Counter())
    assert counts["models"] > 12


def test_the_order_of_growth_passes_where_gains_are_as_small_as_their_errors():
    assert generated.check("sklearn", 7, most_rounds=20)["trees"] == 19


@pytest.mark.live
@pytest.mark.parametrize("library", LIBRARIES)
def test_generated_and_public_tables(library):
    counts = sum((generated.check(library, seed, 10) for seed in range(100, 200)), Counter())
    if library != "hist" or xgboost.__version__ >= "3.1":  # earlier versions do not save the categories
        counts += sum((generated.check_unreplayed(library, seed) for seed in range(20)), Counter())
    counts += generated.check(library, 1, 3, size=12_000)
    examples = [*tables.sklearn_examples().values(), tables.penguins()]
    for data in [*examples, *(ptree.dataset(*each, regression=True) for each in numeric.public())]:
        counts += public.check(data, data, [library], trees=10)
    assert counts["models"] > 100
    print(f"{library}: no false alarm in {dict(counts)}")


@pytest.mark.parametrize(
    ("library", "target", "params"),
    [
        *[("hist", "positive", {"objective": each}) for each in ("count:poisson", "reg:gamma", "reg:tweedie")],
        ("hist", "two", {"scale_pos_weight": 3.3}),
        ("hist", "two", {"base_score": 1e-7}),
        ("hist", "numbers", {"missing": X[0, 0]}),
        *[("lightgbm", "positive", {"objective": each}) for each in ("poisson", "gamma", "tweedie")],
        ("lightgbm", "three", {"class_weight": "balanced"}),
        ("lightgbm", "two", {"is_unbalance": True}),
        ("lightgbm", "two", {"scale_pos_weight": 2.5}),
        ("lightgbm", "two", {"subsample": 0.5}),  # it has no effect without subsample_freq
        *[("sklearn", "positive", {"loss": each}) for each in ("poisson", "gamma")],
        ("sklearn", "three", {"class_weight": "balanced", "early_stopping": True}),
        ("sklearn", "numbers", {"early_stopping": True, "validation_fraction": None}),
    ],
)
def test_a_setting_that_is_replayed_passes(library, target, params):
    model, data = fitted(library, target, **params)
    assert audit(model, data).outcome == "pass"
    assert audit(model, data, **model.get_params()).ok


@pytest.mark.parametrize(
    ("library", "params"),
    [
        ("hist", {"subsample": 0.6}),
        ("exact", {"subsample": 0.6}),
        ("approx", {}),
        ("hist", {"booster": "dart", "rate_drop": 0.5}),
        ("hist", {"monotone_constraints": (1, 0, 0, 0)}),
        ("hist", {"interaction_constraints": "[[0, 1], [2, 3]]"}),
        ("hist", {"objective": "reg:absoluteerror"}),
        ("hist", {"objective": lambda y, margin: (np.tanh(margin - y), np.ones(len(y)))}),
        ("hist", {"callbacks": [xgboost.callback.LearningRateScheduler([0.3, 0.2, 0.1, 0.1])]}),
        ("hist", {"reg_alpha": 1, "max_delta_step": 0.2}),
        ("lightgbm", {"bagging_fraction": 0.5, "bagging_freq": 1}),
        ("lightgbm", {"data_sample_strategy": "goss", "learning_rate": 0.5}),
        ("lightgbm", {"boosting": "rf", "bagging_fraction": 0.5, "bagging_freq": 1}),
        ("lightgbm", {"boosting": "dart"}),
        ("lightgbm", {"linear_tree": True}),
        ("lightgbm", {"extra_trees": True}),
        ("lightgbm", {"path_smooth": 2}),
        ("lightgbm", {"objective": "quantile"}),
        ("sklearn", {"loss": "absolute_error"}),
        ("sklearn", {"monotonic_cst": [1, 0, 0, 0]}),
        ("sklearn", {"interaction_cst": "pairwise"}),
    ],
)
def test_a_setting_that_is_not_replayed_is_named_and_the_wrong_table_still_fails(library, params):
    model, data = fitted(library, "numbers", **params)
    result = audit(model, data)
    assert (result.outcome, result.ok, bool(result)) == ("undecided", False, False)
    assert next(iter(params), "tree_method") in result.undecided[0]
    assert audit(model, ptree.dataset(X + 100, NUMBERS, regression=True)).outcome == "fail"


def test_a_learning_rate_that_changes_is_undecided():
    schedule = lightgbm.reset_parameter(learning_rate=[0.4, 0.3, 0.2, 0.1])
    model = model_of("lightgbm", True, 4).fit(X, NUMBERS, callbacks=[schedule])
    assert "learning_rate" in audit(model, ptree.dataset(X, NUMBERS, regression=True)).undecided[0]


@pytest.mark.parametrize("library", ["hist", "lightgbm", "sklearn"])
def test_categories_are_undecided_but_their_leaves_are_checked(library):
    if library == "hist" and xgboost.__version__ < "3.1":
        pytest.skip("this version does not save the categories")
    shop = pd.Categorical(np.random.default_rng(1).choice([*"abcdefgh", None], 300))
    frame, y = pd.DataFrame(X, columns=[*"pqrs"]).assign(shop=shop), NUMBERS + shop.codes % 3
    params = {"hist": {"enable_categorical": True}, "lightgbm": {"min_data_per_group": 10}, "sklearn": {}}[library]
    model, data = model_of(library, True, 4, **params).fit(frame, y), ptree.dataset(frame, y, regression=True)
    result = audit(model, data)
    assert result.outcome == "undecided"
    assert "categorical feature (shop)" in result.undecided[0]
    assert audit(model, data, learning_rate=0.11).outcome == "fail"


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_frame_is_matched_by_name_and_its_id_is_seen(library):
    frame = pd.DataFrame(X, columns=["a b", "c", "d", "e"]).assign(id=np.arange(300), flag=X[:, 3] > 0)
    y = NUMBERS + 3 * (frame.id > 150)
    model = model_of(library, True, 3).fit(frame, y)
    assert audit(model, ptree.dataset(frame.iloc[:, ::-1], y, regression=True)).ok
    assert not audit(model_of(library, True, 3).fit(frame.assign(id=0), y), ptree.dataset(frame, y, regression=True))


def test_the_target_may_be_classes_their_codes_or_numbers():
    codes, names = TARGETS["three"], np.array(["high", "low", "middle"])[TARGETS["three"]]
    assert audit(fitted("hist", "three")[0], ptree.dataset(X, names)).ok
    assert audit(fitted("hist", "two")[0], ptree.dataset(X, TARGETS["two"], regression=True)).ok
    assert audit(model_of("lightgbm", False, 2).fit(X, names), ptree.dataset(X, names)).ok
    assert audit(model_of("sklearn", True, 2).fit(X, codes), ptree.dataset(X, codes)).ok


def test_boosters_and_pickles_pass():
    data = ptree.dataset(X, TARGETS["three"])
    boosters = [
        xgboost.train({"objective": "multi:softmax", "num_class": 3}, xgboost.DMatrix(X, TARGETS["three"]), 2),
        lightgbm.train(
            {"objective": "multiclass", "num_class": 3, "eta": 0.2, "verbose": -1},
            lightgbm.Dataset(X, TARGETS["three"], params={"max_bin": 20}),
            2,
        ),
    ]
    for booster in boosters:
        assert audit(booster, data).ok
        assert audit(pickle.loads(pickle.dumps(booster)), data).ok


def test_a_lightgbm_file_keeps_its_parameters():
    model, data = fitted("lightgbm", "three", num_leaves=5, reg_lambda=1.23456789)
    assert audit(lightgbm.Booster(model_str=model.booster_.model_to_string()), data).ok


def saved_and_read(model, tmp_path, kind=None):
    model.save_model(tmp_path / "model.json")
    copy = (kind or type(model))()
    copy.load_model(tmp_path / "model.json")
    return copy


@pytest.mark.parametrize("kind", [None, xgboost.Booster])
@pytest.mark.parametrize(
    "params",
    [
        {"max_depth": 3, "learning_rate": 0.1},
        {"max_depth": 9},
        {"max_bin": 16},
        {"gamma": 2},
        {"colsample_bytree": 0.5},
    ],
)
def test_an_xgboost_file_passes_with_its_parameters_and_is_undecided_without(kind, params, tmp_path):
    model, data = fitted("hist", "numbers", **params)
    copy = saved_and_read(model, tmp_path, kind)
    assert audit(copy, data, **params).ok
    assert audit(copy, data, **model.get_params()).ok
    for given in {}, {"reg_lambda": 1}, copy.get_params() if kind is None else {}:
        result = audit(copy, data, **given)
        assert result.outcome == "undecided"
        assert all(name in result.undecided[0] for name in params)


@pytest.mark.parametrize("library", ["hist", "exact"])
def test_an_xgboost_file_at_the_defaults_passes(library, tmp_path):
    model, data = fitted(library, "three")
    assert audit(saved_and_read(model, tmp_path), data).ok


def test_starting_margins_and_sparse_zeros_are_named_as_causes_and_can_be_given():
    data, margins = ptree.dataset(X, NUMBERS, regression=True), X[:, 0]
    for library, name in ("hist", "base_margin"), ("lightgbm", "init_score"):
        model = model_of(library, True, 2).fit(X, NUMBERS, **{name: margins})
        assert f"{name}=" in str(audit(model, data))
        assert audit(model, data, **{name: margins}).ok

    sparse = np.where(np.abs(X) > 0.7, X, 0)
    model, data = (
        model_of("hist", True, 2).fit(csr_matrix(sparse), NUMBERS),
        ptree.dataset(sparse, NUMBERS, regression=True),
    )
    assert "sparse matrix" in str(audit(model, data))
    assert audit(model, data, missing=0).ok


def test_lightgbm_rounds_an_array_of_large_integers():
    rows = 2**25 + np.random.default_rng(1).integers(0, 40, (300, 2))
    for given in rows, pd.DataFrame(rows):
        y = NUMBERS + rows[:, 0] % 40 / 5
        assert audit(model_of("lightgbm", True, 2).fit(given, y), ptree.dataset(given, y, regression=True)).ok


def test_lightgbm_skips_a_feature_that_had_no_gain_above():
    rows, y = np.array([[1, 1], [2, 1], [2, 2], [2, 2]]), [0, 1, 0, 1]
    model = model_of("lightgbm", True, 1, min_child_samples=1, min_data_in_bin=1).fit(rows, y)
    result = audit(model, ptree.dataset(rows, y, regression=True))
    assert result.ok
    assert [note.kind for note in result.notes] == ["skipped_feature"]


def test_lightgbm_estimates_the_rows_of_a_leaf():
    weights = np.exp(2 * np.random.default_rng(1).normal(size=300))
    model = model_of("lightgbm", True, 1).fit(X, NUMBERS, sample_weight=weights)
    assert np.bincount(model.predict(X, pred_leaf=True).ravel()).min() < 20
    result = audit(model, ptree.dataset(X, NUMBERS, weights, regression=True))
    assert result.ok
    assert "estimated_rows" in [note.kind for note in result.notes]


def test_lightgbm_loses_a_cell_where_bundled_features_overlap():
    rows = np.eye(4)[np.arange(20_000) % 4]
    rows[0, 1] = 1
    y = rows @ [1, 2, 4, 8]
    result = audit(model_of("lightgbm", True, 2).fit(rows, y), ptree.dataset(rows, y, regression=True))
    assert result.ok
    assert "bundled_features" in [note.kind for note in result.notes]
