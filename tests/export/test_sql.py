"""What is particular to SQL: the types of columns, names, limits, and the size of the text."""

import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from math import inf

import numpy as np
import pytest
from attrs import evolve

import ptree
from ptree import PtreeError, to_python, to_sql
from ptree.export.sql import dialects
from tests.export.runners import InSql
from tests.export.shapes import CLASSES, NUMBERS, booster, chain, full, leaf, split


def stump(threshold):
    return split("x", threshold, (leaf(0), leaf(1)), missing=1)


def grown(names, X=((1, 1), (2, 1), (2, 2)), y="abc"):
    return ptree.build(ptree.dataset(X, list(y), names=names))


def test_literals_are_read_exactly(database):
    rng = np.random.default_rng(0)
    anywhere = rng.integers(0, 0x7FF0_0000_0000_0000, 300).view(np.float64).tolist()
    misread_by_sqlite = [0.0101141, 0.0177214]  # version 3.40, if they are written so
    numbers = [*anywhere, *rng.normal(size=300).tolist(), *misread_by_sqlite, 0.0, 5e-324, sys.float_info.max]
    written = map(dialects.DIALECTS[database.dialect].number, numbers)
    assert list(database.run(f"SELECT {', '.join(written)}")[0]) == numbers


def test_integer_and_decimal_columns_are_compared_as_float64(database):
    database.fill({"x": "DECIMAL(12, 2)"}, [[str(Decimal("42.34"))], ["42.35"], [None]])
    assert database.answers(stump(42.349999999999994)) == ["a", "b", "b"]
    assert database.answers(stump(42.35)) == ["a", "a", "b"]
    database.fill({"x": "BIGINT"}, [[2], [3]])
    assert database.answers(stump(2.5)) == ["a", "b"]


def test_a_real_column_is_compared_by_the_number_that_it_stores(database):
    database.fill({"x": "REAL"}, [[float(np.float32(0.3))]])
    assert database.answers(stump(0.3)) == ["b"]


def test_text_that_is_no_number_is_missing_in_sqlite(databases):
    database = databases("sqlite")
    database.fill({"x": "TEXT"}, [[""], ["NaN"], ["1.5"], ["0"]])
    assert database.answers(stump(2.0)) == ["b", "b", "a", "a"]


def test_dates_and_time_zones(database):
    tree = ptree.build(ptree.dataset([[date(2024, 1, 1)], [date(2024, 1, 2)]], ["a", "b"], names=["x"]))
    database.fill({"x": "DATE"}, [[date(2024, 1, 1)], [date(2024, 1, 2)]])
    assert database.answers(tree) == ["a", "b"]
    database.fill({"x": "TIMESTAMPTZ"}, [["2024-01-01 13:00:00+02:00"], [datetime(2024, 1, 1, 13, tzinfo=UTC)]])
    assert database.answers(tree) == ["a", "b"]


def test_an_absent_column_is_an_error(database):
    database.fill({"other": "TEXT"}, [["a"]])
    with pytest.raises(Exception, match="column"):
        database.answers(stump(1.0))


@pytest.mark.parametrize("table", ["inputs", "step_1", 'a "b"; DROP TABLE c --', "a.b"])
def test_the_querys_own_names_never_clash_with_the_users(database, table):
    tree = grown(["leaf_label", "KEPT_1"])
    database.fill({"leaf_label": "INTEGER", "KEPT_1": "INTEGER"}, [[2, 2], [None, 1]], table)
    assert database.answers(tree, table=table) == ["c", "b"]


def test_a_table_in_a_schema_and_a_kept_feature(database):
    database.fill({"x0": "TEXT"}, [["new"]])
    schema = "public" if database.dialect == "postgres" else "main"
    query = to_sql(grown(None, [["p"], ["q"], ["q"]], "abb"), f"{schema}.cases", database.dialect, keep=["x0"])
    assert database.run(query) == [("new", "b")]


def test_a_mix_of_text_and_numbers_is_text(database):
    database.fill({"x0": "TEXT"}, [["1"], ["3+"]])
    tree = ptree.build(ptree.dataset([[1], ["3+"]], [0, "many"], discrete=[0]))
    assert database.answers(tree) == ["0", "many"]


@pytest.mark.parametrize(("values", "classes"), [(1100, 2), (130, 130)])
def test_more_branches_or_classes_than_an_expression_may_have_operands(database, values, classes):
    tree = ptree.build(
        ptree.dataset([[i] for i in range(values)], [max(0, classes - 1 - i) for i in range(values)], discrete=[0])
    )
    InSql(database).assert_agrees(tree, [[0], [values - 1], [None]], probe=False)


def test_an_exponential_link_overflows_to_infinity(database):
    assert InSql(database).loaded(booster([leaf(0, NUMBERS)], "exp", start=(800.0,)), [[0.0, 0.0]])(False) == [inf]


@pytest.mark.parametrize(("depth", "missing"), [(8, None), (11, 0)])
def test_a_full_tree_fits_sqlites_parser(databases, depth, missing):
    model = booster([full(depth, NUMBERS, missing, surrogates=1)], "identity")
    InSql(databases("sqlite")).assert_agrees(model, [[0.0, 1.0], [2.0**depth, 1.0], [None, None]], probe=False)


def test_a_booster_of_more_trees_than_an_expression_may_be_deep(database):
    InSql(database).assert_agrees(booster([full(1, NUMBERS, 0)] * 1100, "identity"), [[0.0, 0.0], [1.0, 0.0]], False)


@pytest.mark.live
def test_postgres_does_not_compile_a_large_model(databases):
    database = databases("postgres")
    database.fill({"x": "INTEGER"}, [[i] for i in range(100_000)])
    model = booster([full(5, NUMBERS, 0)] * 100, "identity")
    plan = "\n".join(line for (line,) in database.run("EXPLAIN " + to_sql(model, "cases")))
    assert database.run("SHOW jit") == [("on",)]
    assert "JIT" not in plan


@pytest.mark.parametrize("write", [to_python, *(lambda m, d=d: to_sql(m, "t", d) for d in dialects.DIALECTS)])
@pytest.mark.parametrize("missing", [None, 0])
def test_the_size_grows_in_proportion_to_the_tree(write, missing):
    assert len(write(chain(400, missing=missing))) < 4.5 * len(write(chain(100, missing=missing)))


def test_a_plain_tree_is_one_case_expression():
    assert to_sql(stump(42.349999999999994), "t", "sqlite").endswith(
        """
SELECT
  CASE
    WHEN "x" < 42.35 THEN 'a'
    ELSE 'b'
  END AS "prediction"
FROM inputs
"""
    )


def test_the_header_has_each_columns_type_and_unit():
    features = ptree.Continuous("x", "{} kg"), ptree.Continuous("y", dates="iso")
    schema = evolve(CLASSES, features=features)
    tree = split("x", 1.0, (leaf(0, schema), split("y", 86400.0, (leaf(0, schema), leaf(1, schema)))))
    assert '--   "x": a finite number, in "kg"\n--   "y": a date or timestamp' in to_sql(tree, "t")
    assert "/* 1970-01-02 */" in to_sql(tree, "t")
    assert '#   "x": float, in "kg"\n#   "y": date or datetime' in to_python(tree)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: to_sql(stump(1.0), "t", "postgresql"), "did you mean 'postgres'"),
        (lambda: to_sql(stump(1.0), ""), "table must be a name"),
        (lambda: to_sql(stump(1.0), "t", keep="id"), "keep must be a list"),
        (lambda: to_sql(stump(1.0), "t", keep=["prediction"]), "the same name"),
        (lambda: to_sql(grown(["a", "A"]), "t", "duckdb"), "'a' and 'A' are the same name to DuckDB"),
        (lambda: to_sql(grown(["é" * 32 + "1", "é" * 32 + "2"]), "t"), "the same name to PostgreSQL"),
        (lambda: to_sql(grown(None, y=["a", "b\0", "c"]), "t"), "SQL cannot hold the character"),
        (lambda: to_sql(leaf(0, evolve(CLASSES, classes=("a", 1, "1"))), "t"), "cannot tell apart"),
        (lambda: to_sql(leaf(0, NUMBERS), "t", probabilities=True), "predicts a number"),
        (lambda: to_sql("tree.json", "t"), "expected a tree"),
        (lambda: to_sql(stump(1.0), "t", keep=[f"c{i}" for i in range(1700)]), "limit for PostgreSQL is 1,664"),
        (lambda: to_sql(chain(2000, NUMBERS), "t", "sqlite"), "steps, but the limit for SQLite is 300"),
    ],
)
def test_what_cannot_be_exported_is_refused(call, message):
    with pytest.raises(PtreeError, match=message):
        call()


def test_sql_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlglot", None)
    with pytest.raises(PtreeError, match="the `sql` extra"):
        to_sql(stump(1.0), "a table that no other test names")


@pytest.mark.parametrize(
    ("values", "texts"),
    [((7, 35), ["7", "35"]), ((7, 35), ["7.0", "35.0"]), ((0.5, 2.0), ["0.5", "2"]), ((False, True), ["0", "1"])],
)
def test_categories_that_sqlite_stores_as_text(databases, values, texts):
    """pandas writes every categorical column to SQLite as text, and so does an import of a CSV file."""
    rows = [[values[0]], [values[1]], [values[1]]]
    tree = ptree.build(ptree.dataset(rows, list("abb"), names=["x"], discrete=["x"]))
    database = databases("sqlite")
    database.fill({"x": "TEXT"}, [[text] for text in [*texts, "", "other"]])
    assert database.answers(tree) == ["a", "b", "b", "b"]
