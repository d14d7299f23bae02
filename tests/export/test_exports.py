"""Exported code gives the answers of `ptree.predict`. Each test runs in Python and on the three databases."""

import json
from datetime import date, datetime, time
from io import StringIO
from math import nan, nextafter

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor, RandomForestClassifier

import ptree
from ptree.testing import strategies
from tests.export.shapes import NUMBERS, booster, chain, full, leaf, split
from tests.peers.loading.models import frame, lgbm, table, xgb

POLICIES = "majority", "learned", "impute", "surrogate"

SOME_ROWS = [[0.05, 1.0], [3.0, -1.0], [None, 1.0], [nan, None]]

HOSTILE = [
    "it's",
    'a "b"',
    "x'); DROP TABLE cases; --",
    "*/ /*",
    "a\nb\r\nc\r",
    "\\",
    "\\'",
    '"""',
    "{0} %s ?",
    "好\u2028",
]


@st.composite
def trees_with_rows(draw):
    regression = draw(st.booleans())
    data = draw(strategies.datasets(regression=regression, min_rows=4))
    has_costs = not regression and {"a", "b"} <= set(data.classes)
    chosen = draw(strategies.options(regression=regression, limits=False, also=["costs"] * has_costs))
    tree = ptree.build(data, evolve(chosen, missing_policy=draw(st.sampled_from(["divide", "divide", *POLICIES]))))
    return tree, [*data.rows, *draw(st.lists(strategies.rows(data.schema), max_size=6))]


@settings(max_examples=settings().max_examples // 2)
@given(trees_with_rows())
def test_generated_trees_agree_on_their_own_probes(export, case):
    export.assert_agrees(*case)


@pytest.mark.parametrize("policy", ["divide", *POLICIES])
def test_a_larger_tree_under_each_policy(export, policy):
    X, y = frame("three classes", rows=60)
    options = ptree.Options(discrete="subset", missing_policy=policy, costs={(0, 1): 3, (2, 0): 0.5}, max_depth=4)
    data = ptree.dataset(X, y)
    export.assert_agrees(ptree.build(data, options), data.rows)


def test_a_leafs_own_label_stands_but_a_divided_row_gets_the_first_tied_class(export):
    tree = split("x", 1.0, (evolve(leaf(0), label="b", counts=(0.1, 0.2)), evolve(leaf(0), counts=(0.5, 0.1 + 0.3))))
    assert export.loaded(tree, [[0.0, 0.0], [2.0, 0.0], [None, 0.0]])(False) == ["b", "a", "a"]


def test_a_row_is_not_divided_if_one_branch_has_all_the_weight(export):
    empty = evolve(leaf(0), counts=(0.0, 0.0), inherited=(0.75, 0.25))
    export.assert_agrees(split("x", 1.0, (evolve(leaf(0), label="b"), empty)), SOME_ROWS)


@pytest.mark.parametrize("classes", [(False, True), (-3, 2**40), (0.1 + 0.2, 1e-7), ("a", "NULL")])
def test_values_and_labels_of_each_type(export, classes):
    X = [[a, b, c] for a in (False, True) for b in (1, 2**53 + 1, 2**53) for c in (0.3, 0.1 + 0.2)]
    y = [classes[i * i % 5 % 2] for i in range(len(X))]
    export.assert_agrees(ptree.build(ptree.dataset(X, y, discrete=[0, 1, 2])), X)


def test_names_values_and_labels_stay_text(export):
    X = [[value if i == j else "plain" for j in range(len(HOSTILE))] for i, value in enumerate(HOSTILE)]
    tree = ptree.build(ptree.dataset(X, HOSTILE, names=HOSTILE))
    assert len(ptree.leaves(tree)) == len(HOSTILE)
    export.assert_agrees(tree, X)


@pytest.mark.parametrize(
    "moments",
    [
        [date(1969, 12, 30), date(1970, 1, 1), date(2024, 2, 28), date(2024, 3, 1)],
        [datetime(2024, 1, 1, 0, 0, 0, 999_600), datetime(2024, 1, 1, 0, 0, 0, 999_602), datetime(1960, 5, 5, 7, 8, 9)],
        [time(0, 0), time(9, 30), time(9, 30, 2), time(23, 59, 59)],
    ],
    ids=["dates", "timestamps", "times"],
)
def test_dates(export, moments):
    X = [[each] for each in moments]
    export.assert_agrees(ptree.build(ptree.dataset(X, list("abab")[: len(X)])), X)


def test_a_files_marker_is_a_missing_value_and_its_booleans_match_real_ones(export):
    text = "size,windy,y\n1,TRUE,a\n2,TRUE,b\n3,TRUE,b\n-999,FALSE,c\n1,FALSE,c\n"
    tree = ptree.build(ptree.read_csv(StringIO(text), missing=["-999"]))
    assert export.loaded(tree, [[-999.0, "TRUE"], [-998.0, "TRUE"]])(False) == ["b", "a"]
    if export.name == "python":
        assert export.loaded(tree, [[1.0, True], [1.0, False]])(False) == ["a", "c"]
    else:
        export.database.fill({"size": "INTEGER", "windy": "BOOLEAN"}, [[1, True], [1, False]])
        assert export.database.answers(tree) == ["a", "c"]


def test_thresholds_and_leaves_are_exact(export):
    rng = np.random.default_rng(0)
    ends = [5e-324, 2.2250738585072014e-308, -1e-300, 42.349999999999994, nextafter(1.7976931348623157e308, 0)]
    cuts = sorted([*ends, *(rng.normal(size=40) * 10.0 ** rng.integers(-30, 30, 40)).tolist()])
    tree = evolve(leaf(0, NUMBERS), label=0.0)
    for cut in reversed(cuts):
        tree = split("x", cut, (evolve(leaf(0, NUMBERS), label=cut), tree), missing=0)
    rows = [[x, 0.0] for cut in cuts for x in (cut, nextafter(cut, np.inf))]
    assert export.loaded(tree, rows)(False) == ptree.predict(tree, rows)


@pytest.mark.parametrize("missing", [None, 0])
def test_a_deep_tree(export, missing):
    export.assert_agrees(chain(150, NUMBERS, missing), [*SOME_ROWS, [-7.0, 0.0], [7.0, 0.0]], probe=False)


def test_tiny_shares_do_not_underflow(export):
    tree = evolve(leaf(1, NUMBERS, 1e-200), label=1e-150)
    for level, weight in enumerate([1e-100, 1.0, 1e100]):
        tree = split("x", float(level), (tree, evolve(leaf(0, NUMBERS, weight), label=0.0)))
    export.assert_agrees(tree, SOME_ROWS)


def test_a_tree_without_counts_has_labels_for_complete_rows_only(export):
    document = json.loads(ptree.to_json(full(2)))
    tree = ptree.from_json(
        json.dumps(
            document | {"nodes": [{k: v for k, v in node.items() if k != "counts"} for node in document["nodes"]]}
        )
    )
    assert export.loaded(tree, [[0.0, None], [3.0, None]])(False) == ["a", "b"]
    if export.name == "python":
        with pytest.raises(ValueError, match="no counts"):
            export.loaded(tree, [[None, 0.0]])(False)
    else:
        assert export.loaded(tree, [[None, 0.0]])(False) == [None]


@pytest.mark.parametrize(
    ("link", "classes", "start"),
    [
        ("identity", (), (0.25,)),
        ("exp", (), (-700.5,)),
        ("exp", (), (709.0,)),
        ("logistic", (), (0.25,)),
        ("logistic", ("a", "b"), (-800.0,)),
        ("logistic", ("a", "b"), (1.1 - 0.1 - 1,)),
        ("softmax", ("a", "b", "c"), (0.0, 1.2, -900.0)),
    ],
)
def test_each_link_of_a_booster(export, link, classes, start):
    export.assert_agrees(
        booster([full(2, NUMBERS), chain(3, NUMBERS, 1), leaf(0, NUMBERS)], link, classes, start), SOME_ROWS
    )


def test_a_forests_ties_fall_as_in_predict(export):
    thirds = [evolve(leaf(0), counts=counts) for counts in [(1.0, 2.0), (2.0, 1.0), (1.0, 9.0), (9.0, 1.0)]]
    trees = [split("x", i % 7 + 0.5, (thirds[i % 4], thirds[i % 4 ^ 1])) for i in range(56)]
    export.assert_agrees(ptree.Ensemble(tuple(trees), thirds[0].schema), [[float(x), 0.0] for x in range(8)], False)


def test_a_large_tree_of_classes(export):
    export.assert_agrees(chain(120), [*SOME_ROWS, [-7.0, 0.0], [7.0, 0.0]], probe=False)


FITTED = {
    "forest": lambda: RandomForestClassifier(3, max_depth=3, random_state=0).fit(*table("three classes")),
    "extra trees": lambda: ExtraTreesRegressor(3, max_depth=3, random_state=0).fit(*table("number")),
    "poisson": lambda: HistGradientBoostingRegressor(loss="poisson", max_iter=3).fit(*table("number")),
    "xgboost": lambda: xgb("three classes", n_estimators=2, max_depth=2).fit(*table("three classes")),
    "lightgbm": lambda: lgbm("two classes", n_estimators=2, zero_as_missing=True).fit(*table("two classes")),
}


@pytest.mark.parametrize("name", FITTED)
def test_a_librarys_model_gives_the_librarys_own_answers(export, name):
    fitted, X = FITTED[name](), table("number", rows=20)[0]
    model = ptree.peers.load(fitted)
    rows = np.vstack([X, ptree.probes(model, X)])
    predict = export.loaded(model, rows.tolist())
    if model.schema.regression:
        np.testing.assert_allclose(predict(False), fitted.predict(rows), rtol=1e-12)
    else:
        assert predict(False) == fitted.predict(rows).tolist()
        np.testing.assert_allclose(predict(True), fitted.predict_proba(rows), atol=1e-6)


@pytest.mark.parametrize("names", [["unit_price", "n"], None], ids=["as LightGBM writes them", "unnamed"])
def test_the_tables_own_names_for_its_columns(database, names):
    tree = ptree.build(ptree.dataset([[1, 1], [2, 1], [2, 2]], list("abc"), names=names))
    columns, rows, module = ["unit price", "n"], [[2, 2], [1, 1], [2, 1]], {}
    database.fill(dict.fromkeys(columns, "INTEGER"), rows)
    query = ptree.to_sql(tree, "cases", database.dialect, ["position"], columns=columns)
    assert sorted(database.run(query)) == [(0, "c"), (1, "a"), (2, "b")]
    assert '--   "unit price": a finite number' in query
    exec(ptree.to_python(tree, columns=columns), module)
    assert [module["predict"](dict(zip(columns, row, strict=True))) for row in rows] == ["c", "a", "b"]
    with pytest.raises(ptree.PtreeError, match="column"):
        ptree.to_python(tree, columns=["n"])
