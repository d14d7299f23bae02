import lightgbm
import numpy as np
import pandas as pd
import pytest

import ptree
from tests.peers.loading.models import TASKS, assert_reproduced, assert_same, frame, hard_rows, lgbm, table

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"zero_as_missing": True},
        {"use_missing": False},
        {"boosting_type": "dart", "drop_rate": 0.5, "skip_drop": 0},
        {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1},
        {"min_child_samples": 500},
    ],
    ids=str,
)
def test_wrappers(task, params):
    X, y = table(task)
    model = lgbm(task, **params).fit(X, y if task == "number" else np.array(["c", "a", "b"])[y])
    assert_reproduced(model, X)
    assert ptree.peers.load(model).schema.names == ("x0", "x1", "x2", "x3")


@pytest.mark.parametrize(
    "objective", ["l1", "huber", "fair", "quantile", "mape", "poisson", "gamma", "tweedie", "xentropy"]
)
def test_objectives(objective):
    X, y = table("number")
    assert_reproduced(lgbm("number", objective=objective).fit(X, y / y.max()), X)


def test_the_slope_of_the_sigmoid():
    X, y = table("two classes")
    assert_reproduced(lgbm("two classes", sigmoid=0.7).fit(X, y), X)


@pytest.mark.parametrize("task", TASKS)
def test_early_stopping_and_files(task, tmp_path):
    X, y = table(task)
    objective = {"number": {}, "two classes": {"objective": "binary"}}.get(
        task, {"objective": "multiclass", "num_class": 3}
    )
    params, stop = (
        objective | {"learning_rate": 1, "verbose": -1, "num_threads": 1},
        lightgbm.early_stopping(2, verbose=False),
    )
    held_out = [lightgbm.Dataset(*table(task, seed=1))]
    booster = lightgbm.train(params, lightgbm.Dataset(X, y), 50, held_out, callbacks=[stop], keep_training_booster=True)
    assert booster.best_iteration < booster.current_iteration()
    loaded = ptree.peers.load(booster)
    rows = hard_rows(X, loaded)
    ours = ptree.predict(loaded, rows) if task == "number" else ptree.predict_proba(loaded, rows)
    np.testing.assert_allclose(ours[:, 1] if task == "two classes" else ours, booster.predict(rows), rtol=1e-12)
    booster.save_model(tmp_path / "model.txt")
    assert ptree.peers.load(lightgbm.Booster(model_file=tmp_path / "model.txt")) == loaded


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("zero_as_missing", [False, True])
def test_the_categories_of_a_frame(task, ordered, zero_as_missing):
    X, y = frame(task)
    X["town"] = X["town"].cat.set_categories(list("qwertyuz"), ordered=ordered)
    model = lgbm(task, zero_as_missing=zero_as_missing).fit(X, y)
    loaded = ptree.peers.load(model)
    assert loaded.schema["town"].values == tuple("qwertyuz")
    assert_same(model, X, loaded)
    assert_same(model, X.assign(town=X["town"].cat.rename_categories({"w": "new", "t": "z", "z": "t"})), loaded)


def test_categories_that_are_codes():
    rng = np.random.default_rng(0)
    codes = rng.choice([0, 3, 31, 32, 70, 500, np.nan, -1], (400, 1))
    model = lgbm("number").fit(
        codes, np.isin(codes[:, 0], [0, 32, 500]) + np.isnan(codes[:, 0]), categorical_feature=[0]
    )
    assert_same(model, np.array([[*range(-2, 600), np.nan]]).T)


def with_another_categorical_feature(values):
    """The category column is compared by its codes, and a column of integers is the categorical feature."""
    rng = np.random.default_rng(0)
    codes, grade = rng.integers(0, len(values), 300), rng.integers(0, 3, 300)
    X = pd.DataFrame({"shoe size": pd.Categorical.from_codes(codes, values), "grade": grade})
    y = codes + 5.0 * (grade == 1)
    return lgbm("number").fit(X, y, categorical_feature=["grade"]), X, y


@pytest.mark.parametrize("values", [[38, 40, 42], [38, 40, 42, 44], ["38", "40", "42"], ["s", "m", "l", "xl"]], ids=str)
def test_categories_that_two_columns_could_own_must_be_named(values):
    model, X, y = with_another_categorical_feature(values)
    with pytest.raises(ptree.PtreeError, match="which columns"):
        ptree.peers.load(model)
    assert_same(model, X, ptree.peers.load(model, category_columns=["shoe size"]))
    assert ptree.peers.audit(model, ptree.dataset(X, y, regression=True)).outcome == "undecided"


def test_words_that_were_given_to_the_wrong_column_give_no_answer():
    model, X, _ = with_another_categorical_feature(["s", "m", "l"])
    with pytest.raises(ptree.PtreeError, match="not a number"):
        ptree.predict(ptree.peers.load(model), X)
    assert_same(model, X, ptree.peers.load(model, category_columns=["shoe size"]))


@pytest.mark.parametrize(
    ("named", "message"),
    [([], "do not fit"), (["shoe size", "grade"], "do not fit"), (["x"], "no column"), ("x", "list")],
)
def test_wrong_category_columns(named, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.peers.load(with_another_categorical_feature([38, 40, 42])[0], category_columns=named)


def test_words_beside_a_column_of_0_and_1_load_by_default():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"member": rng.random(200) < 0.5, "sex": pd.Categorical(rng.choice(["f", "m"], 200))})
    model = lgbm("number").fit(X, X.member + 2.0 * (X.sex == "f"))
    assert_same(model, X)


@pytest.mark.parametrize("labels", [[1, 2, 3], [-1, 0, 1], [1, 2, 5]], ids=str)
def test_a_booster_is_audited_with_the_labels_of_its_wrapper(labels):
    X, y = table("three classes")
    y = np.array(labels)[y]
    assert ptree.peers.audit(lgbm("three classes").fit(X, y).booster_, ptree.dataset(X, y)).ok


X, y = table("three classes", missing=0)
UNCLEAR = pd.DataFrame({"a": y % 2, "b": pd.Categorical(np.where(y > 0, "p", "q"), ordered=True)})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lgbm("number"), "LGBMRegressor is not one"),
        (lambda: lgbm("number", linear_tree=True).fit(X, y), "linear_tree"),
        (lambda: lgbm("number", reg_sqrt=True).fit(X, y), "reg_sqrt"),
        (lambda: lgbm("classes", objective="multiclassova").fit(X, y), "multiclassova"),
        (lambda: lgbm("number", objective=lambda y, margin: (margin - y, np.ones_like(y))).fit(X, y), "custom"),
        (lambda: lgbm("number").fit(UNCLEAR, y), "which columns"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.peers.load(make())


def test_a_model_that_was_not_loaded_is_told_the_fix():
    with pytest.raises(ptree.PtreeError, match=r"pass ptree\.peers\.load\(model\)"):
        ptree.to_python(lgbm("number").fit(X, y))
