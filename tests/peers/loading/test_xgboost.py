import numpy as np
import pytest
import xgboost

import ptree
from tests.peers.loading.models import TASKS, assert_reproduced, assert_same, frame, hard_rows, table, xgb

keeps_categories = pytest.mark.skipif(xgboost.__version__.startswith("3.0"), reason="XGBoost 3.1 added this")


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"tree_method": "exact", "gamma": 1},
        {"booster": "dart", "rate_drop": 0.5},
        {"num_parallel_tree": 2, "subsample": 0.6},
        {"missing": 0},
        {"missing": -1},
    ],
    ids=str,
)
def test_wrappers(task, params):
    X, y = table(task)
    near_markers = [0, 1e-46, -1e-46, 1e-45, -1e-45, -1, -1.00000001, -0.99999999, -1.0000001, -0.9999999]
    assert_reproduced(xgb(task, **params).fit(X, y), X, special=near_markers)


@pytest.mark.parametrize(
    ("task", "params"),
    [
        *[("number", {"objective": name}) for name in ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox")],
        *[("number", {"objective": f"reg:{name}error"}) for name in ("absolute", "squaredlog", "pseudohuber")],
        ("number", {"objective": "reg:quantileerror", "quantile_alpha": 0.8}),
        ("number", {"objective": lambda y, margin: (margin - y, np.ones_like(y))}),
        ("two classes", {"base_score": 1e-7}),
        ("three classes", {"objective": "multi:softmax"}),
    ],
)
def test_objectives(task, params):
    X, y = table(task)
    assert_reproduced(xgb(task, **params).fit(X, y), X)


@pytest.mark.parametrize("suffix", ["json", "ubj"])
@pytest.mark.parametrize("task", TASKS)
def test_early_stopping_and_files(task, suffix, tmp_path):
    X, y = table(task)
    model = xgb(task, n_estimators=50, learning_rate=1, early_stopping_rounds=2)
    model.fit(X, y, eval_set=[table(task, seed=1)], verbose=False).save_model(path := tmp_path / f"model.{suffix}")
    reread, booster = type(model)(), xgboost.Booster(model_file=path)
    reread.load_model(path)
    assert_reproduced(model, X)
    assert ptree.peers.load(reread) == ptree.peers.load(model)

    whole = ptree.peers.load(booster)  # a Booster goes on past the best iteration
    assert len(whole.trees) > len(ptree.peers.load(model).trees)
    rows = hard_rows(X, whole)
    ours = ptree.predict(whole, rows) if task == "number" else ptree.predict_proba(whole, rows)
    theirs = booster.predict(xgboost.DMatrix(rows))
    np.testing.assert_allclose(ours[:, 1] if task == "two classes" else ours, theirs, rtol=1e-5, atol=2e-6)


def test_a_booster_that_gives_only_labels():
    X, y = table("three classes")
    booster = xgboost.train({"objective": "multi:softmax", "num_class": 3, "nthread": 1}, xgboost.DMatrix(X, y), 3)
    assert ptree.predict(ptree.peers.load(booster), X) == booster.predict(xgboost.DMatrix(X)).tolist()


@keeps_categories
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("one_hot", [1, 99])
def test_categories(task, one_hot):
    X, y = frame(task)
    model = xgb(task, enable_categorical=True, max_cat_to_onehot=one_hot).fit(X, y)
    loaded = ptree.peers.load(model)
    assert loaded.schema.features[1:] == (
        ptree.Discrete("town", tuple("qwertyu")),
        ptree.Discrete("shop", (10, 30, 200)),
    )
    assert_same(model, X, loaded)
    assert loaded.refuses == ("unseen",)
    unseen = X.assign(town=X["town"].cat.rename_categories({"q": "zzz"}))
    with pytest.raises(ValueError, match="not in the training set"):
        model.predict(unseen)
    with pytest.raises(ptree.PtreeError, match=r"'town'.*never saw"):
        ptree.predict(loaded, unseen)
    with pytest.raises(ptree.PtreeError, match=r"'town'.*never saw"):
        ptree.predict_one(loaded, [0.5, "zzz", 10])


@keeps_categories
def test_categories_that_are_not_ascii_are_right_or_refused():
    X, y = frame("number")
    X["town"] = X["town"].cat.rename_categories({"u": "Zürich"})
    model = xgb("number", enable_categorical=True).fit(X, y)
    try:
        loaded = ptree.peers.load(model)
    except ptree.PtreeError as error:
        assert "not ASCII" in str(error)  # noqa: PT017
    else:
        assert loaded.schema["town"].values[-1] == "Zürich"
        assert_same(model, X, loaded)


X, y = table("three classes", missing=0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: xgb("number"), "XGBRegressor is not one"),
        (lambda: xgboost.train({}, xgboost.DMatrix(X, y), 0), "no trees"),
        (lambda: xgb("number", booster="gblinear", max_depth=None).fit(X, y), "gblinear"),
        (lambda: xgb("number").fit(X, X[:, :2]), "multi-output"),
        (lambda: xgb("classes", multi_strategy="multi_output_tree").fit(X, y), "multi_output_tree"),
        (lambda: xgb("classes", objective="binary:hinge").fit(X, y > 0), "binary:hinge"),
        (lambda: xgb("classes", objective="binary:logitraw").fit(X, y > 0), "link 'identity' does not fit 2 classes"),
        (lambda: xgb("number", feature_types=["c"], enable_categorical=True).fit(y[:, None], y), "does not list"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ptree.PtreeError, match=message):
        ptree.peers.load(make())


@pytest.mark.parametrize(
    "params", [{"booster": "dart", "rate_drop": 0.5}, {"early_stopping_rounds": 2}, {"missing": 0}]
)
def test_the_trees_for_a_table_add_up_to_the_models_answer(params):
    X, y = table("number")
    model = xgb("number", n_estimators=20, learning_rate=1, base_score=0, **params)
    model.fit(X, y, eval_set=[table("number", seed=1)], verbose=False)
    trees = ptree.peers.xgboost.load(model, ptree.dataset(X, y, names=list("abcd"), regression=True))
    assert trees[0].schema.names == tuple("abcd")
    np.testing.assert_allclose(sum(np.array(ptree.predict(tree, X)) for tree in trees), model.predict(X), atol=1e-5)
