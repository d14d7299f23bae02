"""`ptree.dataset`: what it infers from each shape of input."""

import copy
import enum
import pickle
from decimal import Decimal
from fractions import Fraction

import attrs
import numpy as np
import pytest

import ptree
from ptree import Continuous, Discrete

NAN = float("nan")


def feature_of(cells, **keywords):
    return ptree.dataset([[cell] for cell in cells], ["a"] * len(cells), **keywords).schema.features[0]


@pytest.mark.parametrize(
    "X",
    [
        [[1, 2.5], [3, None]],
        ((1, 2.5), (3, NAN)),
        [{"x0": 1, "x1": 2.5}, {"x1": None, "x0": 3}],
        [np.array([1, 2.5]), np.array([3, NAN])],
        [[np.int8(1), Fraction(5, 2)], [Decimal(3), Decimal("NaN")]],
        np.array([[1, 2.5], [3, NAN]]),
        np.array([[1, 2.5], [3, NAN]], np.float32, order="F"),
        np.array([[1, 2.5], [3, NAN]], ">f8"),
        np.array([[1, 2.5], [3, None]], object),
        np.ma.array([[1, 2.5], [3, 99]], mask=[[0, 0], [0, 1]]),
        np.array([(1, 2.5), (3, NAN)], [("x0", int), ("x1", float)]),
    ],
)
def test_every_shape_gives_the_same_table(X):
    data = ptree.dataset(X, ["b", "a"])
    assert data.schema == ptree.Schema((Continuous("x0"), Continuous("x1")), ("a", "b"))
    assert (data.rows, data.labels, data.weights.tolist()) == (((1, 2.5), (3, None)), ("b", "a"), [1, 1])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["b", "B", None, "é", "10", "9", NAN], ("10", "9", "B", "b", "é")),
        ([True, None, False], (False, True)),
        (["None", "", "?", "nan"], ("", "?", "None", "nan")),
    ],
)
def test_text_and_booleans_are_discrete_and_sorted(cells, values):
    assert feature_of(cells) == Discrete("x0", values)


@pytest.mark.parametrize("key", ["x0", 0, -1])
def test_a_column_can_be_declared_discrete(key):
    feature = feature_of([10, "3+", 2.0, 2, 0.5, None], discrete=[key])
    assert repr(feature.values) == "(0.5, 2, 10, '3+')"


def test_names_name_unnamed_columns_and_select_named_ones():
    assert ptree.dataset([[1, 2]], ["a"], names=["p", "q"]).features == ("p", "q")
    row = {"q": 1, "p": 2, "unusable": object()}
    assert ptree.dataset([row], ["a"], names=["p", "q"]).rows == ((2, 1),)


def test_mappings_take_the_first_rows_order():
    data = ptree.dataset([{"q": 1, "p": 2}, {"p": 4, "q": 3}], ["a", "b"])
    assert (data.features, data.rows) == (("q", "p"), ((1, 2), (3, 4)))


def test_declared_classes_keep_their_order_with_or_without_rows():
    data = ptree.dataset([[1], [1]], ["a", "b"], classes=["c", "b", "a"])
    assert ptree.build(data) == ptree.Leaf("b", (0, 1, 1), data.schema)


@pytest.mark.parametrize("y", [np.array([2, 1]), np.array(["q", "p"]), np.array([True, False]), np.array([2.5, 0.5])])
def test_labels_become_plain_python_values(y):
    assert repr(ptree.dataset([[1], [2]], y).classes) == repr(tuple(sorted(y.tolist())))


def test_enum_labels_come_back_as_they_went_in():
    colour = enum.Enum("Colour", ["RED", "GREEN"])
    tree = ptree.build(ptree.dataset([[1], [2]], [colour.GREEN, colour.RED]))
    assert ptree.predict(tree, [[1], [2]]) == [colour.GREEN, colour.RED]


def test_a_row_of_weight_zero_adds_no_value_class_or_cut():
    data = ptree.dataset([[1, "p"], [2, "q"], [5, "p"]], ["a", "c", "b"], weights=[1, 0, 1])
    assert data.schema == ptree.Schema((Continuous("x0"), Discrete("x1", ("p",))), ("a", "b"))
    assert ptree.thresholds(data, "x0") == (3,)


def test_a_table_without_features_grows_a_leaf():
    assert ptree.predict(ptree.build(ptree.dataset([[], [], []], ["a", "b", "b"])), [[]]) == ["b"]


def test_a_table_does_not_follow_the_arrays_that_it_came_from():
    X, y, weights = np.array([[1.0], [2.0]]), np.array([0, 1]), np.array([1.0, 2.0])
    data = ptree.dataset(X, y, weights)
    X[:], y[:], weights[:] = 9, 9, 9
    assert (data.rows, data.labels, data.weights.tolist()) == (((1,), (2,)), (0, 1), [1, 2])


@pytest.mark.parametrize("duplicate", [lambda data: data, copy.deepcopy, lambda data: pickle.loads(pickle.dumps(data))])
def test_a_table_and_its_copies_are_equal_and_read_only(duplicate):
    original = ptree.dataset([[1], [None]], ["a", "b"])
    data = duplicate(original)
    assert (data, hash(data)) == (original, hash(original))
    assert not any(array.flags.writeable for array in (data.cells, data.targets, data.weights))
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        data.weights = np.zeros(2)


def test_tables_differ_by_any_cell_label_or_weight():
    data = ptree.dataset([[1], [None]], ["a", "b"])
    assert data != ptree.dataset([[1], [2]], ["a", "b"])
    assert data != ptree.dataset([[1], [None]], ["b", "a"])
    assert data != ptree.dataset([[1], [None]], ["a", "b"], [1, 2])


@pytest.mark.parametrize("rows", [[0, 2], [0, -1], [True, False, True], np.array([0, 2]), range(0, 3, 2)])
def test_taking_rows_keeps_the_schema(rows):
    data = ptree.dataset([["p"], ["q"], ["r"]], ["a", "b", "c"], [1, 2, 3])
    some = data.take(rows)
    assert (some.schema, some.rows, some.weights.tolist()) == (data.schema, (("p",), ("r",)), [1, 3])


def test_a_table_is_rebuilt_from_its_own_labels():
    data = ptree.dataset([[1], [2], [3]], ["a", "rare", "b"], [1, 0, 1])
    assert (data.classes, data.take([2, 1]).labels) == (("a", "b"), ("b", "rare"))
    assert ptree.dataset(data.rows, data.labels, data.weights) == data


def test_reweigh():
    data = ptree.dataset([[1], [2], [3], [4]], list("aabc"), [1, 5, 2, 0], classes=list("abcd"))
    assert ptree.reweigh(data, "balanced").weights.tolist() == pytest.approx([4 / 6, 20 / 6, 4, 0], rel=1e-15)
    assert ptree.reweigh(data, {"a": 0.5, "d": 9}).weights.tolist() == [0.5, 2.5, 2, 0]
    for factors, message in [
        ({"e": 1}, "no class 'e'"),
        ({"a": -1}, "factor of class 'a'"),
        ({"a": "2"}, "factor of class 'a'"),
        ({"a": 0, "b": 0}, "all the weights are zero"),
        ({"a": 1e308}, "inf is not a finite"),
        ("even", '"balanced"'),
    ]:
        with pytest.raises(ptree.PtreeError, match=message):
            ptree.reweigh(data, factors)
    with pytest.raises(ptree.PtreeError, match="the target is numeric"):
        ptree.reweigh(ptree.dataset([[1]], [1], regression=True), "balanced")
