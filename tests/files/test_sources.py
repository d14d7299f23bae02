"""A row gets the same answer from every source, alone or among other rows, or is refused."""

import csv
from contextlib import suppress
from datetime import date, datetime
from io import BytesIO, StringIO

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from sklearn.tree import DecisionTreeClassifier

import ptree


def as_text(columns, **dialect):
    csv.writer(text := StringIO(), **dialect).writerows([columns, *zip(*columns.values(), strict=True)])
    return StringIO(text.getvalue())


def as_german(columns):
    def cell(value):
        if isinstance(value, date):
            return f"{value:%d. %b %Y}" if type(value) is date else value
        return str(value).replace(".", ",") if isinstance(value, float) else value

    return as_text({name: list(map(cell, cells)) for name, cells in columns.items()}, delimiter=";")


def as_workbook(columns, number_format=None):
    book = openpyxl.Workbook()
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    for cell in book.active["A"][1:] if number_format else ():
        cell.number_format = number_format
    book.save(saved := BytesIO())
    return BytesIO(saved.getvalue())


def as_parquet(columns):
    parquet.write_table(pa.table(columns), saved := BytesIO())
    return BytesIO(saved.getvalue())


def as_rows(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


FILES = as_text, as_german, as_workbook, as_parquet
TABLES = as_rows, pd.DataFrame, pl.DataFrame, pa.table


def probabilities(tree, columns, files=FILES):
    """The answers from each source, with `None` where a source is refused."""
    for source in *files, *TABLES:
        try:
            rows = ptree.read_rows(source(columns), tree) if source in files else source(columns)
            yield ptree.predict_proba(tree, rows).tolist()
        except ptree.PtreeError:
            yield None


KINDS = [
    st.integers(-2000, 2000),
    st.integers(-(10**7), 10**7).map(lambda number: number / 1000),
    st.dates(date(1950, 1, 1), date(2050, 1, 1)),
    st.datetimes(datetime(1950, 1, 1), datetime(2050, 1, 1)).map(lambda moment: moment.replace(microsecond=0)),
    st.sampled_from(["red", "dark blue", "a,b", "x;y", 'say "hi"', "O'Neil", "Zürich", "V45"]),
]


@st.composite
def typed_tables(draw):
    size, kinds = draw(st.integers(2, 7)), draw(st.lists(st.sampled_from(KINDS), min_size=1, max_size=3))
    cells = [[draw(kind), *(draw(kind | st.none()) for _ in range(size - 1))] for kind in kinds]
    return dict(zip("pqr", cells, strict=False)) | {"y": [draw(st.sampled_from(["no", "yes"])) for _ in range(size)]}


@given(typed_tables(), st.data())
@settings(max_examples=settings().max_examples // 2, deadline=None)
def test_every_source_gives_the_same_table_and_the_same_answers(columns, data):
    expected = ptree.dataset(as_rows(columns), "y")
    tables = [ptree.dataset(source(columns), "y") for source in TABLES]
    tables += [ptree.read_csv(source(columns), "y") for source in (as_workbook, as_parquet)]
    for source, mark in (as_text, "."), (as_german, ","):
        tables.append(ptree.read_csv(source(columns), "y", decimal=mark))
        with suppress(ptree.PtreeError):  # without the mark, 1.234 may be in doubt
            tables.append(ptree.read_csv(source(columns), "y"))
    assert [table == expected for table in tables] == [True] * len(tables)

    tree = ptree.from_json(ptree.to_json(ptree.build(data.draw(st.sampled_from(tables)))))
    right = ptree.predict_proba(tree, expected).tolist()
    text, german, *typed = probabilities(tree, columns)
    assert (text or right, german or right, typed) == (right, right, [right] * len(typed))


def grow(text, **arguments):
    return ptree.from_json(ptree.to_json(ptree.build(ptree.read_csv(StringIO(text), **arguments))))


NUMBERS = [0.5, 1.5, 20, 80, 1234, -999, "1.234", "1,234", "1,5", "0.5", "950", "1.100,5", " 80", "?", "NA", "", None]
DAYS = ["01/02/2024", "31/01/2024", "01/31/2024", "2024-03-05", date(2024, 3, 5), 20240701, 1711929600, "?", None]
WORDS = ["true", "TRUE", "1", 1, 0, "0", "01234", "1234", 1234, 1234.0, " Male", "MALE", "NA", "", None]
TREES = [
    (grow("x,y\n1,a\n3,b\n1000,c\n1500,d\n-999,d\n", missing=["-999"]), NUMBERS),
    (grow("x;y\n1,5;a\n3;b\n1.000;c\n1.500;d\n"), NUMBERS),
    (grow("x,y\n1%,a\n30%,b\n90%,c\n"), [*NUMBERS, "0.5%", "50%", "5 kg"]),
    (grow("x,y\n15/01/2024,a\n15/02/2024,b\n15/06/2024,c\n"), DAYS),
    (grow("x,y\n15/01/2024,a\n01/02/2024,b\n05/03/2024,c\n", discrete=["x"]), DAYS),
    (grow("x,y\ntrue,a\nfalse,b\n01234,c\nMale,d\nNA,e\n", discrete=["x"], missing=[]), WORDS),
]


@given(st.sampled_from(TREES), st.data(), st.sampled_from([lambda cell: [cell], lambda cell: {"x": cell}]))
def test_predict_one_agrees_with_predict_on_any_batch(example, data, as_row):
    def answers(predict, rows):
        with suppress(ptree.PtreeError):
            return np.array(predict(tree, rows)).tolist()

    tree, cells = example
    rows = list(map(as_row, data.draw(st.lists(st.sampled_from(cells), min_size=1, max_size=4))))
    alone = [answers(ptree.predict_proba_one, row) for row in rows]
    assert [answers(ptree.predict_proba, [row]) for row in rows] == [each and [each] for each in alone]
    for one, among_others in zip(alone, answers(ptree.predict_proba, rows) or alone, strict=True):
        assert one in (None, among_others)


def test_other_rows_do_not_make_a_point_a_thousands_mark():
    for rows in [["1.234"], ["1,5"]], [["1,234"], ["1.234"], ["1,5"]]:
        with pytest.raises(ptree.PtreeError, match=r"could be 1\.?234 or 1\.?234"):
            ptree.predict(TREES[0][0], rows)


def labels(tree, columns, files=FILES):
    """The labels, which every source must give."""
    first, *others = probabilities(tree, columns, files)
    assert others == [first] * len(others)
    return [tree.schema.classes[np.argmax(row)] for row in first]


def test_a_workbooks_percentages_are_not_taken_for_small_ones():
    tree = grow("x,y\n50%,low\n150%,high\n")
    for number_format in "0%", "0.0%":
        with pytest.raises(ptree.PtreeError, match=r"line 2.*1\.5 could be shown as a percentage"):
            ptree.read_rows(as_workbook({"x": [1.5, 1.8, 0.2]}, number_format), tree)
    assert (
        labels(tree, {"x": [150, 180, 20]}) == labels(tree, {"x": ["150%", "180%", "20%"]}) == ["high", "high", "low"]
    )


@pytest.mark.parametrize(
    "text", ["x,k\n950.125,1\n901.375,2\n", "x,k\n950.125,1\n901,2\n", "x\tk\n950.125\t1\n", "x\n950.125\n"]
)
def test_a_trees_decimal_comma_does_not_overrule_a_file(text):
    tree = grow("x;y\n900;a\n950,5;a\n1.100,5;b\n1.300;b\n")
    with pytest.raises(ptree.PtreeError, match=r"--decimal \. if it is 950\.125"):
        ptree.read_rows(StringIO(text), tree)
    assert set(ptree.predict(tree, ptree.read_rows(StringIO(text), tree, decimal="."))) == {"a"}


@pytest.mark.parametrize(
    "cells",
    [
        pd.period_range("2023-01", periods=3, freq="M"),
        pd.Categorical(["NA", "EU", "AS"]),
        pd.Categorical(["lo", "hi", "mid"], ["lo", "mid", "hi"], ordered=True),
        pd.Categorical([3, 1, 2]),
        np.float32([0.1, 0.2, 0.3]),
        ["01234", "7", "?"],
        [True, False, True],
    ],
)
def test_parquet_is_read_as_its_frame(cells):
    frame = pd.DataFrame({"x": cells, "y": list("abb")})
    assert (
        ptree.read_csv(BytesIO(frame.to_parquet())) == ptree.dataset(frame, "y") == ptree.dataset(pa.table(frame), "y")
    )


def test_a_named_marker_is_also_a_number_among_categories():
    for source in FILES:
        data = ptree.read_csv(source({"x": [1, -999], "y": ["a", "b"]}), missing=["-999"], discrete=["x"])
        assert data.rows[1] == (None,)


def test_parquet_leaves_out_what_no_tree_can_use():
    columns = {"tags": [[1], [2]], "point": [{"a": b"1"}, {"a": b"2"}], "x": [b"p", b"q"], "y": ["a", "b"]}
    assert ptree.read_csv(as_parquet(columns)).rows == (("p",), ("q",))


def test_periods_of_any_length_are_dates():
    months = pd.DataFrame({"x": pd.period_range("2023-01", periods=24, freq="M"), "y": ["old"] * 12 + ["new"] * 12})
    days = pd.DataFrame({"x": pd.period_range("2023-01-05", periods=2, freq="D")})
    tree = ptree.build(ptree.read_csv(BytesIO(months.to_parquet())))
    assert ptree.predict(tree, ptree.read_rows(BytesIO(days.to_parquet()), tree)) == ["old", "old"]


def test_an_empty_text_that_was_a_value_stays_one():
    columns = {"x": ["", "p", "p", "q"], "y": list("abbb")}
    assert labels(ptree.build(ptree.dataset(pd.DataFrame(columns), "y")), columns) == list("abbb")


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%b %d %Y", "%Y-%m-%d %H:%M:%S"])
def test_discrete_dates_match_in_any_spelling(spelling):
    days = [date(2024, 1, 31), date(2024, 2, 1), date(2024, 3, 1)]
    columns = {"x": [day.strftime(spelling) for day in days], "y": list("abc")}
    assert labels(ptree.build(ptree.read_csv(as_text(columns), discrete=["x"])), {"x": days}) == list("abc")
    typed = ptree.read_csv(as_parquet(columns | {"x": days}), discrete=["x"])
    assert ptree.predict(ptree.build(typed), ptree.read_rows(as_text(columns), typed, dates="dmy")) == list("abc")


@pytest.mark.parametrize("number", [20240701, 45474.5, 2024, 1719792000000])
def test_a_number_is_no_date_even_alone(number):
    tree = grow("d,y\n2024-01-13,a\n2024-03-14,b\n")
    for row in {"d": number}, [number], np.array([number]):
        with pytest.raises(ptree.PtreeError, match="is not a date"):
            ptree.predict_one(tree, row)
    with pytest.raises(ptree.PtreeError, match="is not a date"):
        ptree.predict(tree, np.array([[1711929600], [number]]))


@pytest.mark.parametrize("cell", ["1", 1, True, "TRUE"])
def test_one_is_true(cell):
    assert labels(grow("x,y\ntrue,a\nfalse,b\nfalse,b\n"), {"x": [cell]}) == ["a"]


@pytest.mark.parametrize("cell", ["01234", "1234", 1234])
def test_a_code_that_lost_its_zero(cell):
    assert labels(grow("x,y\n01234,a\n90210,b\n90210,b\n", discrete=["x"]), {"x": [cell]}) == ["a"]


@pytest.mark.parametrize("source", [*TABLES, lambda columns: list(csv.DictReader(as_text(columns)))])
def test_text_of_many_different_numbers_is_read_as_in_a_file(source):
    columns = {"x": [str(7 * i) for i in range(300)], "y": list("ab") * 150}
    data = ptree.dataset(source(columns), "y")
    assert (data, data.rows[1]) == (ptree.read_csv(as_text(columns)), (7,))
    assert ptree.predict(ptree.build(data), source(columns)) == columns["y"]
    columns["x"][9] = "<5"
    for read in lambda: ptree.read_csv(as_text(columns)), lambda: ptree.dataset(source(columns), "y"):
        with pytest.raises(ptree.PtreeError, match=r"'<5' is not a number.*discrete"):
            read()


def test_a_formula_on_another_sheet_does_not_matter():
    book = openpyxl.load_workbook(as_workbook({"x": [1, None, 3], "y": list("aba")}))
    book.create_sheet("sums", 0)["A3"] = "=1+1"
    book.save(saved := BytesIO())
    assert ptree.read_csv(BytesIO(saved.getvalue()), sheet="Sheet").rows == ((1,), (None,), (3,))


def test_a_row_counter_may_have_holes():
    text = ",height,grade\n1,170,good\n2,182,poor\n3,165,good\n,177,poor\n,160,good\n,190,poor\n"
    assert (
        ptree.read_csv(StringIO(text)).features
        == ptree.dataset(pd.read_csv(StringIO(text)), "grade").features
        == ("height",)
    )


@pytest.mark.parametrize(
    ("cell", "value"),
    [("'part time'", "part time"), ("'a, b'", "a, b"), (r"'O\'Neil'", "O'Neil"), ("'90s", "'90s"), ("5'", "5'")],
)
@pytest.mark.parametrize("above", [0, 100])
def test_wekas_quotes(cell, value, above):
    data = ptree.read_csv(StringIO("job,risk\n" + "retired,good\n" * above + f"{cell},bad\nretired,good\n{cell},bad\n"))
    assert data.rows[-3:] == ((value,), ("retired",), (value,))


PRESSES = "press,y\nNorth press,a\nSouth  Books,b\n" + "North Press,a\nSouth Books,b\n" * 12


def test_a_rare_spelling_joins_the_usual_one(run):
    done = run("build p.csv", p_csv=PRESSES)
    assert done.out == "press = North Press: a (13)\npress = South Books: b (13)\n"
    assert "'North press' was read as 'North Press', and likewise 'South  Books'" in done.err
    assert "'North press' was read as" in run("fit p.csv --folds 0").err
    assert run("build p.csv -o t.json").code == run("audit t.json p.csv").code == 0


def test_spellings_are_not_merged_in_similar_numbers_typed_sources_or_audits(run):
    with pytest.raises(ptree.PtreeError, match="--spelling exact"):
        ptree.read_csv(StringIO("genes,y\n" + "AaBb,a\n" * 8 + "AABB,a\naabb,b\n" * 2))
    frame = pd.read_csv(StringIO(PRESSES))
    for data in ptree.dataset(frame, "y"), ptree.read_csv(BytesIO(frame.to_parquet())):
        assert len(data.schema["press"].values) == 4
    assert "--spelling exact" in run("audit t.txt p.csv", p_csv=PRESSES, t_txt="'a'").err


def test_a_name_may_have_underscores_for_its_spaces():
    tree = ptree.build(ptree.dataset([[1], [2]], ["a", "b"], names=["mean_radius"]))
    assert labels(tree, {"mean radius": [2, 1]}) == ["b", "a"]
    assert ptree.predict_one(tree, {"mean radius": 2}) == "b"


def test_other_rows_can_only_lift_the_refusal_of_a_share():
    tree = grow("x,y\n1%,low\n50%,high\n")
    assert list(probabilities(tree, {"x": [0.5], "z": [1]})) == [None] * (len(FILES) + len(TABLES))
    assert labels(tree, {"x": [0.5, 40, 60], "z": [1, 1, 1]}) == ["low", "high", "high"]
    assert ptree.predict(tree, [{"x": 0.5}, {"x": "60%"}]) == ptree.predict(tree, [[0.5], [60]]) == ["low", "high"]
    assert ptree.predict_one(tree, [0.5]) == ptree.predict_one(tree, {"x": "0.5%"}) == "low"


def test_numbered_columns_are_unnamed_to_a_model_without_names():
    for numbers in [0, 1], [1, 3]:
        frame, y = pd.DataFrame([[0, 5], [1, 5], [1, 6]], columns=numbers), list("abc")
        tree = ptree.peers.load(DecisionTreeClassifier().fit(frame, y))
        for rows in frame, frame.to_dict("records"), ptree.dataset(frame, y):
            assert ptree.predict(tree, rows) == y
        assert ptree.predict_one(tree, frame.iloc[2]) == "c"
        for rows in frame[numbers[::-1]], frame[numbers[:1]], frame.set_axis(["p", "q"], axis=1):
            with pytest.raises(ptree.PtreeError, match="no column 'x0'"):
                ptree.predict(tree, rows)


@pytest.mark.parametrize("cells", [[True, False], ["TRUE", "FALSE"], ["true", "0"], [True, False, None]])
def test_booleans_are_one_and_zero_to_a_continuous_feature(cells):
    frame = pd.DataFrame({"x": [True, False, False]})
    tree = ptree.peers.load(DecisionTreeClassifier().fit(frame, list("abb")))
    assert labels(tree, {"x": cells, "z": [1] * len(cells)}) == list("abb")[: len(cells)]
