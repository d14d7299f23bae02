"""`check_export` against real converters, and their commands in docs/faults.md. `make converters` runs these."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor

from ptree.testing import check_export
from ptree.testing.exports import causes
from tests.peers.loading.models import lgbm, xgb

pytestmark = pytest.mark.skipif("CONVERTERS" not in os.environ, reason="needs the converters: make converters")

PAGE = (Path(__file__).parents[2] / "docs/faults.md").read_text("utf-8").partition("\n## Converters\n")[2]
COMMANDS = re.findall(r"```sh\n(.*?)```\n```text\n(.*?)```", PAGE, re.DOTALL)


def through_onnx(converted, output):
    import onnxruntime

    session = onnxruntime.InferenceSession(converted.SerializeToString())
    return lambda X: session.run(None, {"X": X.astype(np.float32)})[output]


def skl2onnx(model):
    from skl2onnx import to_onnx

    return through_onnx(to_onnx(model, np.zeros((1, model.n_features_in_), np.float32)), -1)


def onnxmltools(model):
    import onnxmltools
    from onnxmltools.convert.common.data_types import FloatTensorType

    convert = onnxmltools.convert_xgboost if hasattr(model, "get_booster") else onnxmltools.convert_lightgbm
    return through_onnx(convert(model, initial_types=[("X", FloatTensorType([None, model.n_features_in_]))]), -1)


def m2cgen(model):
    import m2cgen

    module = {}
    exec("from math import nan\n" + m2cgen.export_to_python(model), module)
    return lambda X: [module["score"](row) for row in X.tolist()]


def treelite(model):
    import treelite

    if hasattr(model, "get_booster"):
        converted = treelite.frontend.from_xgboost(model.get_booster())
    elif hasattr(model, "booster_"):
        converted = treelite.frontend.from_lightgbm(model.booster_)
    else:
        converted = treelite.sklearn.import_model(model)
    return lambda X: treelite.gtil.predict(converted, X).reshape(len(X), -1)


def orbital(model):
    import duckdb
    import orbital
    from sklearn.pipeline import Pipeline

    names = [f"x{j}" for j in range(model.n_features_in_)]
    parsed = orbital.parse_pipeline(
        Pipeline([("model", model)]), dict.fromkeys(names, orbital.types.DoubleColumnType())
    )
    query = orbital.export_sql("cases", parsed, dialect="duckdb")

    def predict(X):
        with duckdb.connect() as database:
            database.register("cases", pd.DataFrame(X, columns=names))
            return [float(row[0]) for row in database.execute(query).fetchall()]

    return predict


def table(classes=0):
    """Ordinary rows: short decimals, with no missing value, no zero and no new category."""
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(1, 400, 300) / 50, rng.integers(1, 40, 300) / 10, rng.integers(1, 5, 300)])
    y = np.sin(X[:, 0]) + X[:, 1] * (X[:, 2] == 2) + rng.normal(0, 0.1, 300)
    return X, y.argsort().argsort() * classes // len(y) if classes else y


def forest():
    return RandomForestRegressor(5, max_depth=5, random_state=0).fit(*table())


def with_categories():
    X = np.array([[0.0]] * 20 + [[1.0]] * 40)
    return HistGradientBoostingRegressor(categorical_features=[0]).fit(X, X[:, 0]), X


def zero_as_missing():
    X, y = table()
    X[::4, 1], y[::4] = 0, 9
    return lgbm("number", zero_as_missing=True).fit(X, y)


def report(convert, model, X=None, dtype=None):
    with pytest.raises(AssertionError) as failure:
        check_export(model, convert(model), table()[0] if X is None else X, dtype)
    print(failure.value)
    return {each.kind: each.cause for each in failure.value.args[0].mismatches}


@pytest.mark.parametrize("convert", [skl2onnx, m2cgen, orbital])
def test_a_forests_side_for_missing_values_is_ignored(convert):
    assert report(convert, forest(), dtype="float32")["missing value"].startswith("the side for missing values")


@pytest.mark.parametrize("convert", [m2cgen, orbital, treelite])
def test_the_cast_to_float32_is_skipped(convert):
    assert report(convert, forest())["short decimal"] == causes.SKIPS_FLOAT32


def test_onnxmltools_rounds_lightgbms_thresholds():
    X, y = table()
    X = X.astype(np.float32)
    assert report(onnxmltools, lgbm("number").fit(X, y), X)["short decimal"] == causes.USES_FLOAT32


def test_treelite_does_not_treat_an_unseen_category_as_missing():
    assert report(treelite, *with_categories())["unseen category"] == causes.UNSEEN


def test_m2cgen_compares_xgboosts_thresholds_in_float64():
    assert report(m2cgen, xgb("number", base_score=0.5).fit(*table()))["last bit"] == causes.SKIPS_FLOAT32


@pytest.mark.parametrize("convert", [onnxmltools, treelite])
def test_zero_as_missing_is_ignored(convert):
    assert report(convert, zero_as_missing(), dtype="float32")["zero"] == causes.ZERO


def test_m2cgen_returns_nan_for_a_default_xgboost_regressor():
    assert report(m2cgen, xgb("number").fit(*table())) == {"ordinary row": causes.NO_ANSWER}


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("convert", [onnxmltools, treelite])
def test_xgboost_is_converted_rightly(convert, classes):
    X, y = table(classes)
    model = xgb("classes" if classes else "number", n_estimators=100, max_depth=6).fit(X, y)
    assert check_export(model, convert(model), X, "float32").covered > 100


@pytest.mark.parametrize(
    "model",
    [
        RandomForestRegressor(100, max_depth=6),
        RandomForestClassifier(100, max_depth=6),
        HistGradientBoostingRegressor(),
    ],
    ids=["forest", "forest of classes", "booster"],
)
def test_treelite_converts_scikit_learn_rightly_on_float32(model):
    X, y = table(3 * hasattr(model, "predict_proba"))
    model.set_params(random_state=0).fit(X, y)
    assert check_export(model, treelite(model), X, "float32").covered > 100


@pytest.mark.parametrize(("command", "printed"), COMMANDS, ids=range(len(COMMANDS)))
def test_each_command_shows_its_fault(tmp_path, command, printed):
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, cwd=tmp_path, env=os.environ | path, capture_output=True, text=True)
    assert done.stdout == printed, done.stderr
