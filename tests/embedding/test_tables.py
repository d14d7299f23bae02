"""pandas, polars and Arrow tables are read as the same rows in lists are."""

import datetime
import io
import pickle
from collections import defaultdict
from decimal import Decimal
from enum import Enum, IntEnum
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import csr_matrix

import ptree

COLUMNS = {
    "text": ["b", None, "a", "b", "", "é", "a", "b"],
    "whole": [3, 1, None, 7, 1, 2, 2, 9],
    "real": [0.5, None, 2.25, -1.0, 3.0, None, 0.0, 8.0],
    "truth": [True, False, None, True, True, False, None, False],
    "label": [1, 0, 1, 2, 0, 2, 1, 0],
}
ROWS = [dict(zip(COLUMNS, cells, strict=True)) for cells in zip(*COLUMNS.values(), strict=True)]
ARROW = pa.table(COLUMNS)


def chunked(table):
    return pa.concat_tables([table.slice(0, 3), table.slice(3, 0), table.slice(3)])


def dictionaries(cells):
    """Each chunk numbers the values in its own way."""
    return pa.chunked_array([pa.array(part).dictionary_encode() for part in (cells[:3], cells[3:])])


TABLES = {
    "pandas": pd.DataFrame(COLUMNS),
    "pandas objects": pd.DataFrame(COLUMNS, dtype=object),
    "pandas nullable": pd.DataFrame(COLUMNS).convert_dtypes(),
    "pandas on Arrow": chunked(ARROW).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas categorical": pd.DataFrame(COLUMNS).astype(
        {"text": pd.CategoricalDtype(["é", "unused", "b", "", "a"]), "truth": "category", "label": "category"}
    ),
    "pandas with an index": pd.DataFrame(COLUMNS, index=list("zzyxwvut")),
    "pandas sparse": pd.DataFrame(COLUMNS).astype({"real": "Sparse[float]"}),
    "polars": pl.DataFrame(COLUMNS),
    "polars narrow": pl.DataFrame(COLUMNS).cast({"whole": pl.UInt8, "real": pl.Float32, "text": pl.Categorical}),
    "polars NaN": pl.DataFrame(COLUMNS).with_columns(pl.col("real").fill_null(float("nan"))),
    "polars decimal": pl.DataFrame(COLUMNS).cast({"real": pl.Decimal(10, 2)}),
    "polars chunks": pl.from_arrow(chunked(ARROW), rechunk=False),
    "Arrow": ARROW,
    "Arrow chunks": chunked(ARROW),
    "Arrow batch": ARROW.to_batches()[0],
    "Arrow dictionaries": ARROW.set_column(0, "text", dictionaries(COLUMNS["text"])),
    "Arrow large text": ARROW.set_column(0, "text", pa.array(COLUMNS["text"], pa.large_string())),
    "pandas rows": [row for _, row in pd.DataFrame(COLUMNS, dtype=object).iterrows()],
}
LIBRARIES = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table], ids=["pandas", "polars", "Arrow"])


def refused(text):
    return pytest.raises(ptree.PtreeError, match=text)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_every_table_gives_the_tree_of_the_plain_rows(table):
    plain = [list(row.values())[:-1] for row in ROWS]
    expected = ptree.dataset(plain, COLUMNS["label"], names=list(COLUMNS)[:-1])
    data = ptree.dataset(table, "label", label_type=int)
    assert data == expected == ptree.dataset(ROWS, "label", label_type=int)
    tree = ptree.build(data, ptree.C45)
    saved = ptree.to_json(tree).replace(' "reading": {"target": "label"},\n', "")
    assert saved == ptree.to_json(ptree.build(expected, ptree.C45))  # which tells 1 from 1.0 and true
    assert ptree.predict_proba(tree, table).tolist() == ptree.predict_proba(tree, plain).tolist()


def ordered_arrow(cells, order):
    return pa.DictionaryArray.from_arrays([None if x is None else order.index(x) for x in cells], order, ordered=True)


ORDERED = {
    "pandas": lambda cells, order: pd.DataFrame({"c": pd.Categorical(cells, order, ordered=True)}),
    "polars": lambda cells, order: pl.DataFrame({"c": cells}, {"c": pl.Enum(order)}),
    "Arrow": lambda cells, order: chunked(pa.table({"c": ordered_arrow(cells, order)})),
    "pandas on Arrow": lambda *given: pa.table({"c": ordered_arrow(*given)}).to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.mark.parametrize("make", ORDERED.values(), ids=ORDERED)
def test_an_ordered_type_orders_the_values_and_classes_that_are_there(make):
    order = ["low", "unused", "mid", "high"]
    data = ptree.dataset(make(["high", None, "low", "mid"], order), make(["mid", "high", "low", "low"], order)["c"])
    assert data.schema == ptree.Schema((ptree.Discrete("c", ("low", "mid", "high")),), ("low", "mid", "high"))
    assert data.rows == (("high",), (None,), ("low",), ("mid",))
    assert data.labels == ("mid", "high", "low", "low")


@pytest.mark.parametrize("wrap", [pd.Categorical, pd.CategoricalIndex])
def test_ordered_labels_need_not_be_a_series(wrap):
    assert ptree.dataset([[1], [2]], wrap(pd.cut([2, 1], 2, labels=["low", "high"]))).classes == ("low", "high")


UNORDERED = {
    "pandas": lambda cells: pa.table({"c": pa.array(cells).dictionary_encode()}).to_pandas(),
    "polars": lambda cells: pl.DataFrame({"c": cells}, {"c": pl.Categorical}),
    "Arrow": lambda cells: pa.table({"c": pa.array(cells).dictionary_encode()}),
}


@pytest.mark.parametrize("make", UNORDERED.values(), ids=UNORDERED)
@pytest.mark.parametrize("cells", ["qrp", "rpq"])
def test_a_dictionary_in_the_order_of_the_rows_declares_nothing(make, cells):
    table = make(list(cells))
    data = ptree.dataset(table, table["c"], names=["c"])
    assert data.schema == ptree.Schema((ptree.Discrete("c", tuple("pqr")),), tuple("pqr"))


def test_ordered_chunks_must_agree():
    cells = pa.chunked_array([ordered_arrow(["a"], ["a", "b"]), ordered_arrow(["b"], ["b", "a"])])
    with refused("'c' is ordered"):
        ptree.dataset(pa.table({"c": cells}), [0, 1])


def test_categories_that_are_numbers_or_intervals_are_discrete():
    frame = pd.DataFrame({"code": pd.Categorical([10, 2, None]), "band": pd.cut([15, 1, 7], [0, 5, 10, 20])})
    data = ptree.dataset(frame, list("abc"))
    assert [feature.values for feature in data.schema.features] == [(2, 10), ("(0, 5]", "(5, 10]", "(10, 20]")]
    assert ptree.predict(ptree.build(ptree.dataset(frame, list("abc"), names=["band"])), frame) == list("abc")


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"n": pd.array([2**53, 2**53 + 1, None], "Int64")}),
        pl.DataFrame({"n": [2**53, 2**53 + 1, None]}),
        pa.table({"n": pa.array([2**53, 2**53 + 1, None], pa.uint64())}),
    ],
)
def test_large_integers_are_never_merged(table):
    with refused(r"row 1 .*'n'.*too large"):
        ptree.dataset(table, list("abc"))
    assert ptree.dataset(table, list("abc"), discrete=["n"]).rows == ((2**53,), (2**53 + 1,), (None,))


@pytest.mark.parametrize("make", [pd.DataFrame, partial(pd.DataFrame, dtype="string[python]"), pl.DataFrame, pa.table])
def test_texts_that_differ_after_a_nul_stay_apart(make):
    assert ptree.dataset(make({"c": ["a\0b", "a\0c"]}), [0, 1]).rows == (("a\0b",), ("a\0c",))


def test_objects_are_checked_past_the_first_rows():
    with refused(r"row 501 .*other cells are booleans"):
        ptree.dataset(pd.DataFrame({"c": ["a"] * 500 + [True, 1]}), [0] * 502)


@LIBRARIES
@pytest.mark.parametrize("cell", [datetime.timedelta(1), b"x", [1], {"a": 1}])
def test_an_unusable_column_is_refused_only_if_it_is_wanted(make, cell):
    table = make({"odd": [cell, cell], "x": [1, 2]})
    with refused("column 'odd'"):
        ptree.dataset(table, ["a", "b"])
    assert ptree.predict(ptree.build(ptree.dataset(table, ["a", "b"], names=["x"])), table) == ["a", "b"]


@LIBRARIES
def test_columns_are_matched_by_name(make):
    tree = ptree.build(ptree.dataset(make({"p": [1, 2], "q": [5, 5]}), ["a", "b"]))
    assert ptree.predict(tree, make({"extra": ["u", "v"], "q": [1, 2], "p": [2, 1]})) == ["b", "a"]
    assert ptree.predict(tree, make({"q": [1.0], "p": [None]})) == ["a"]
    assert ptree.predict(tree, make({"q": [1], "p": [2]})[:0]) == []
    with refused("no column 'p'"):
        ptree.predict(tree, make({"P": [1], "q": [1]}))


@pytest.mark.parametrize(
    "table", [pd.DataFrame([[1, 2, 3]], columns=list("aab")), pa.table([[1], [2], [3]], names=list("aab"))]
)
def test_a_repeated_name_is_refused_only_if_it_is_wanted(table):
    with refused("two columns are named 'a'"):
        ptree.dataset(table, [0])
    assert ptree.dataset(table, [0], names=["b"]).rows == ((3.0,),)


def test_integer_names_are_read_as_text():
    frame = pd.DataFrame({1: [7, 8], 2: [4, 4], 0: ["a", "b"]})
    tree = ptree.build(ptree.dataset(frame, "0", label_type=str))
    assert tree.schema.names == ("1", "2")
    assert ptree.predict(tree, frame[[2, 1]]) == ["a", "b"]
    assert ptree.predict_one(tree, frame.iloc[1]) == "b"
    with refused("name or its position"):
        ptree.dataset(frame, "0", label_type=str, discrete=[1])


def test_a_lazy_frame_must_be_collected():
    with refused("collect it first"):
        ptree.dataset(pl.LazyFrame({"x": [1]}), ["a"])


def test_a_structured_array_has_names():
    array = np.array([(1.5, "a"), (2.5, "b")], [("x", "f8"), ("label", "U1")])
    data = ptree.dataset(array, "label", label_type=str)
    assert (data.features, data.rows, data.labels) == (("x",), ((1.5,), (2.5,)), ("a", "b"))


def test_a_default_dictionary_is_not_filled_in():
    rows = [{"x": 1}, defaultdict(int)]
    with refused(r"row 1 .*no column 'x'"):
        ptree.dataset(rows, ["a", "b"])
    assert rows[1] == {}


@pytest.mark.parametrize("series", [pd.Series, pd.array, pd.Index, pl.Series, pa.array, np.array, list])
@pytest.mark.parametrize("labels", [["b", "a"], [2, 1], [True, False], [1.5, 0.5], [2**53 + 1, 2**53]])
def test_labels_come_back_as_python_values(series, labels):
    tree = ptree.build(ptree.dataset([[1], [2]], series(labels), series([3, 1])))
    assert [(label, type(label)) for label in ptree.predict(tree, [[1], [2]])] == [(x, type(x)) for x in labels]
    assert tree.counts == (1, 3)


@pytest.mark.parametrize("series", [pd.Series, pd.array, pl.Series, pa.array])
def test_a_gap_is_no_label_and_no_weight(series):
    with refused(r"row 1 .*label is missing"):
        ptree.dataset([[1], [2]], series([1, None]))
    with refused(r"row 1 .*weight"):
        ptree.dataset([[1], [2]], [0, 1], series([1, None]))


def test_indexes_that_disagree_are_refused():
    X, y = pd.DataFrame({"x": [1, 2, 3]}), pd.Series(list("abc"))
    with refused("y and X have different indexes"):
        ptree.dataset(X[::-1], y)
    with refused("weights and y have different indexes"):
        ptree.dataset(X.to_numpy(), y, X["x"][::-1])
    with refused("3 rows but 2 labels"):
        ptree.dataset(X, y[:2])
    assert ptree.dataset(X[::-1], y.loc[X[::-1].index]).labels == tuple("cba")
    assert ptree.dataset(X[::-1], y.set_axis(X[::-1].index)).labels == tuple("abc")
    assert ptree.dataset(X, y.set_axis(pd.Index([0, 1, 2], "Int64"))).labels == tuple("abc")


@LIBRARIES
def test_the_target_and_the_weights_are_no_features(make):
    table = make({"w": [2, 1], "label": ["a", "b"], "x": [1, 2]})
    data = ptree.dataset(table, "label", "w", label_type=str)
    assert (data.features, data.weights.tolist()) == (("x",), [2, 1])
    with refused("'label' is y"):
        ptree.dataset(table, "label", names=["x", "label"], label_type=str)
    assert ptree.dataset(table, "label", "w") == data
    with refused("did you mean 'label'"):
        ptree.dataset(table, "lable", label_type=str)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_target_left_among_the_features_is_refused(make):
    table = make({"x": [1, 2], "label": [5, 6]})
    with refused("y is also a feature, column 'label'"):
        ptree.dataset(table, table["label"])
    assert ptree.dataset(table, table["x"] > 1).features == ("x", "label")


@LIBRARIES
def test_a_table_is_neither_a_row_nor_a_column(make):
    table = make({"x": [1]})
    with refused("y must be one column"):
        ptree.dataset([[1]], table)
    with refused("ptree.predict takes a table"):
        ptree.predict_one(ptree.build(ptree.dataset(table, ["a"])), table)


def test_a_sparse_matrix_and_a_column_vector_are_named_as_the_cause():
    dense = np.eye(2)
    tree, sparse = ptree.build(ptree.dataset(dense, [0, 1])), csr_matrix(dense)
    for attempt in partial(ptree.dataset, sparse, [0, 1]), partial(ptree.predict, tree, sparse):
        with refused(r"X is a sparse matrix.*\.toarray\(\)"):
            attempt()
    with refused("row 0 .* is a sparse matrix"):
        ptree.predict_one(tree, sparse[0])
    with refused(r"y must be one column with one dimension, but its shape is \(2, 1\); flatten it"):
        ptree.dataset(dense, dense[:, :1])
    with refused(r"its shape is \(2, 2\); choose one of its columns"):
        ptree.dataset(dense, dense)


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


Size = IntEnum("Size", ["SMALL", "LARGE"])


@pytest.mark.parametrize(
    ("labels", "label_type"),
    [([1], str), (["1"], int), ([1.0], int), ([True], int), ([1], bool), (["green"], Colour), ([True], Size)],
)
def test_a_stated_type_is_checked(labels, label_type):
    with refused(f"row 0 .*'label'.*label_type is {label_type.__name__}"):
        ptree.dataset(pl.DataFrame({"x": [0], "label": labels}), "label", label_type=label_type)


def test_a_stated_type_holds_for_the_classes_too():
    with refused("'classes'.*label_type is int"):
        ptree.dataset([[0], [1]], [0, 1], classes=["0", "1"], label_type=int)
    with refused("label_type must be"):
        ptree.dataset([[0]], [Decimal(1)], label_type=Decimal)


def test_an_enum_is_read_from_its_values():
    table = pl.DataFrame({"x": [1, 2], "colour": ["red", "blue"], "size": [2, 1]})
    assert ptree.dataset(table, "colour", label_type=Colour).labels == (Colour.RED, Colour.BLUE)
    assert ptree.dataset(table, "colour", classes=Colour, label_type=Colour).classes == (Colour.RED, Colour.BLUE)
    assert ptree.dataset(table, "size", label_type=Size).labels[0] is Size.LARGE
    assert ptree.dataset([[1], [2]], ["red", Colour.RED], label_type=Colour).classes == (Colour.RED,)


def test_a_file_is_matched_loosely_as_the_tree_or_the_caller_says():
    def accuracy(data, values="pqq", target=None):
        labels = pd.Series(["no", "yes", "yes"], name=target)
        tree = ptree.build(ptree.dataset(pd.DataFrame({"c": list(values)}), labels))
        return ptree.evaluate(tree, data).accuracy

    def file(**arguments):
        return ptree.read_csv(io.StringIO("c,label\nP,no\nq,YES\n"), "label", **arguments)

    loose = file(spelling="loose")
    assert accuracy(loose) == accuracy(pickle.loads(pickle.dumps(loose.take([1, 0])))) == 1
    assert accuracy(file(), target="label") == 1
    with pytest.raises(ptree.PtreeError, match="'P' could be the tree's 'p' or a new value; pass --spelling loose"):
        accuracy(file())
    assert accuracy(file(spelling="exact")) == 0
    assert accuracy(ptree.dataset([["P"], ["q"]], ["no", "YES"])) == 0
    assert accuracy(loose, values="pqQ") == 0.5  # to this tree, case matters


def test_an_index_that_was_saved_as_a_column_is_no_feature():
    frame = pd.DataFrame({"x": [1, 2, 3], "label": list("abb")}, index=[5, 0, 2])
    saved = [
        pa.table(frame),
        pa.table(frame.rename_axis("key")),
        pl.read_parquet(frame.to_parquet()),
        pd.read_csv(io.StringIO(frame.to_csv())),
    ]
    assert [ptree.dataset(table, "label").features for table in saved] == [("x",)] * 4
    assert ptree.dataset(saved[1], "label", names=["key"]).rows == ((5,), (0,), (2,))


def test_what_only_one_library_makes():
    expected = ptree.dataset([["b"], [None], ["a"]], [0, 1, 1], names=["^a$"])
    cells = ["b", None, "a"]
    for table in (
        pl.DataFrame({"^a$": cells}),
        pa.table(pl.DataFrame({"c": pl.Series(cells, dtype=pl.Categorical)})).rename_columns(["^a$"]),
        pa.table({"^a$": pa.array(cells, pa.string_view())}),
    ):
        assert ptree.dataset(table, [0, 1, 1]) == expected


@LIBRARIES
def test_a_numeric_target(make):
    table = make({"x": [1, 2], "price": [3, 7], "text": ["$3", "$7"], "gap": [1.5, None], "word": ["p", "q"]})
    for target in "price", "text", table["price"], [3, 7]:
        assert ptree.dataset(table, target, names=["x"], regression=True).labels == (3, 7)
    for target, arguments, message in [
        (table["price"], {}, "y is also a feature"),
        ("gap", {}, "row 1 .*'gap': the target is missing"),
        ("word", {}, "'p' is not a number"),
        ([1, float("inf")], {}, "inf is not a finite"),
        ([1], {}, "2 rows but 1 targets"),
        ("price", {"classes": [3, 7]}, "no classes"),
    ]:
        with refused(message):
            ptree.dataset(table, target, regression=True, **arguments)
