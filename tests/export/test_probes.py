"""Probes reach their splits, test both sides, and come in the form of the caller's rows."""

import csv
from datetime import date, datetime
from math import nextafter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import ptree
from ptree.cli import main
from ptree.export.probing.boundaries import make_probes
from ptree.prediction.one import branches, decoded
from ptree.testing import strategies
from tests.export.shapes import NUMBERS, booster, chain, full, leaf, split

ROWS = [
    {"id": 7, "size": 1.5, "town": "p", "open": True, "day": date(2024, 1, 1)},
    {"id": 8, "size": 2.5, "town": "p", "open": True, "day": date(2024, 1, 1)},
    {"id": 9, "size": 2.5, "town": "q", "open": True, "day": date(2024, 1, 1)},
    {"id": 10, "size": 2.5, "town": "q", "open": False, "day": date(2024, 1, 1)},
    {"id": 11, "size": 2.5, "town": "q", "open": False, "day": date(2024, 1, 9)},
]
TREE = ptree.build(ptree.dataset([{k: v for k, v in row.items() if k != "id"} for row in ROWS], list("abcde")))


@given(strategies.datasets(), strategies.options(also=["learned", "majority"]), st.sampled_from(["float64", "float32"]))
def test_each_probe_reaches_its_split(data, options, dtype):
    tree, dtypes = ptree.build(data, options), [dtype] * len(data.features)
    probes = make_probes(tree, data.cells[:, :0], dtypes, None)
    for probe, cells in zip(probes.each, probes.cells.T, strict=True):
        node, row = tree, decoded(cells, tree.schema)
        for branch in probe.path:
            assert branch in dict(branches(node, row))
            node = node.children[branch]
    if dtype == "float32":
        np.testing.assert_array_equal(probes.cells, probes.cells.astype(np.float32))


def test_every_split_of_a_deep_tree_gets_both_neighbours_of_its_threshold():
    tree = chain(60)
    found = {x for x, _ in ptree.probes(tree, [[0.0, 0.0]])}
    cuts = [node.threshold for node in ptree.subtrees(tree) if node.children]
    assert found >= {x for cut in cuts for x in (cut, nextafter(cut, np.inf))} | {0.0}


def test_a_split_that_only_missing_values_reach():
    tree = split("x", 1.7976931348623157e308, (leaf(0), split("y", 2.0, (leaf(0), leaf(1)))), missing=1)
    assert [None, 2.0] in ptree.probes(tree, [[1.0, None]])


def test_the_row_is_one_whose_label_depends_on_the_split():
    tree = split("x", 1.0, (leaf(0), split("y", 5.0, (leaf(0), leaf(1)))))
    assert [1.0, 6.0] in ptree.probes(tree, [[3.0, 3.0]])


def test_what_the_model_refuses_is_not_probed():
    model = evolve(booster([full(2, NUMBERS, 0)], "identity"), refuses=("missing",))
    assert not np.isnan(ptree.probes(model, np.array([[1.0, np.nan]]))).any()


def test_the_number_of_probes_is_bounded():
    assert 40 < len(ptree.probes(full(6), [[0.0, 0.0]], limit=100)) <= 100


def categorical(rows):
    return pd.DataFrame(rows).astype({"town": pd.CategoricalDtype(["z", "q", "p"]), "day": "datetime64[ns]"})


@pytest.mark.parametrize(
    "form",
    [
        list,
        pd.DataFrame,
        categorical,
        pl.DataFrame,
        lambda rows: pl.DataFrame(rows).cast({"town": pl.Enum(["q", "p"])}),
        pa.Table.from_pylist,
        lambda rows: [list(row.values())[1:] for row in rows],
        lambda rows: np.array([list(row.values())[1:] for row in rows], object),
    ],
)
def test_probes_come_in_the_form_of_x(form):
    X, expected = form(ROWS), ptree.probes(TREE, ROWS)
    found = ptree.probes(TREE, X)
    assert type(found) is type(X)
    assert np.shape(found)[1:] == np.shape(X)[1:]
    np.testing.assert_array_equal(ptree.predict_proba(TREE, found), ptree.predict_proba(TREE, expected))


def test_each_kind_of_column_gets_its_own_values():
    found = ptree.probes(TREE, ROWS)
    assert {row["town"] for row in found} == {"p", "q", "unseen", None}
    assert {row["open"] for row in found} == {False, True, None}
    assert {row["day"] for row in found} >= {date(2024, 1, 5), date(2024, 1, 6), None}
    assert ptree.probes(TREE, categorical(ROWS))["town"].cat.categories.tolist() == ["z", "q", "p", "unseen"]
    assert isinstance(ptree.probes(TREE, categorical(ROWS))["day"][0], datetime)


def test_a_float32_column_stays_float32_unless_the_type_is_declared():
    X = pd.DataFrame({"x": np.float32([1]), "y": [1]})
    assert ptree.probes(full(1), X).dtypes.tolist() == [np.float32, np.float64]
    assert ptree.probes(full(1), X.to_numpy(np.float32)).dtype == np.float32
    assert ptree.probes(full(1), X.to_numpy(np.float32), "float64").dtype == np.float64


def test_a_lone_leaf_has_no_probes():
    assert ptree.probes(leaf(0), np.ones((3, 2))).shape == (0, 2)


def test_the_command_writes_every_digit_and_keeps_text_as_text(tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("x,town,y\n0.1,=1+1,@a\n0.2,=1+1,b\n0.2,q,c\n")
    tree = ptree.build(ptree.read_csv(tmp_path / "rows.csv"))
    (tmp_path / "tree.json").write_text(ptree.to_json(tree))
    assert main(["probes", str(tmp_path / "tree.json"), str(tmp_path / "rows.csv")]) == 0
    printed = capsys.readouterr()
    header, *rows = csv.reader(printed.out.splitlines())
    assert header == ["x", "town", "prediction"]
    assert ["0.15000000000000002", "'=1+1", "'@a"] in rows
    assert ["0.15000000000000005", "'=1+1", "b"] in rows
    assert "cover 2 of the 2 splits" in printed.err


def test_the_commands_take_an_ensemble(tmp_path, capsys):
    model = booster([full(2, NUMBERS, 0)], "logistic", ("a", "b"))
    (path := tmp_path / "model.json").write_text(ptree.to_json(model))
    (tmp_path / "rows.csv").write_text("x,y\n1,2\n")
    assert main(["probes", str(path), str(tmp_path / "rows.csv"), "--probabilities", "--dtype", "float32"]) == 0
    _, *rows = csv.reader(capsys.readouterr().out.splitlines())
    golden = np.array([[float(cell or "nan") for cell in row] for row in rows])
    np.testing.assert_array_equal(golden[:, 2:], ptree.predict_proba(model, golden[:, :2]))

    assert main(["show", str(path), "-f", "sql", "--table", "t", "--dialect", "duckdb", "--keep", "id"]) == 0
    assert capsys.readouterr().out == ptree.to_sql(model, "t", "duckdb", ["id"])
    assert main(["show", str(path), "-o", str(tmp_path / "model.py")]) == 0
    assert (tmp_path / "model.py").read_text() == ptree.to_python(model)
    assert main(["show", str(path), "-f", "python", "--table", "t"]) == 2
