"""Bad input gets a `PtreeError` that names the place. Each case lists the pieces that its message must hold."""

import json
from decimal import Decimal

import attrs
import numpy as np
import pytest

import ptree
from ptree import DiscreteTest, Options, ThresholdTest
from ptree.data.align import align
from tests.golden.figures import words
from tests.support import naive_tree

INF, NAN = float("inf"), float("nan")
DATA = words("p1+ p3- q1-")
TREE = ptree.build(DATA)


def assert_refused(pieces, function, *arguments, **keywords):
    with pytest.raises(ptree.PtreeError) as caught:
        function(*arguments, **keywords)
    message = str(caught.value)
    assert [piece for piece in pieces.split("|") if piece not in message] == [], message


def test_the_error_is_a_value_error():
    assert issubclass(ptree.PtreeError, ValueError)


@pytest.mark.parametrize(
    ("changes", "pieces"),
    [
        ({"X": [], "y": []}, "no rows"),
        ({"X": np.zeros((0, 2)), "y": []}, "no rows"),
        ({"X": [[1], [2, 3]]}, "row 1|2 cells|first has 1"),
        ({"X": [1, 2]}, "row 0|sequence"),
        ({"X": ["ab", "cd"]}, "row 0|'ab'"),
        ({"X": None}, "X must be|NoneType"),
        ({"X": {"a": [1, 2]}}, "X must be|dict"),
        ({"X": {(1,), (2,)}}, "X must|set"),
        ({"X": np.zeros(2)}, "two dimensions|(2,)"),
        ({"X": [{"a": 1}, {"b": 2}]}, "row 1|'a'"),
        ({"X": [{"a": 1}, {"a": 2, "b": 2}]}, "row 1|'b'"),
        ({"X": [{"a": 1}, [2]]}, "mappings"),
        ({"X": [[1], [INF]]}, "row 1|'x0'|inf"),
        ({"X": np.array([[1, 1], [1, -INF]])}, "row 1|'x1'|-inf"),
        ({"X": [[1], [INF]], "discrete": [0]}, "row 1|'x0'|inf"),
        ({"X": [[1], ["n/a"]], "names": ["age"]}, "row 1|'age'|'n/a'|discrete"),
        ({"X": [[1], [10**400]]}, "row 1|'x0'"),
        ({"X": np.array([[2**53], [2**53 + 1]])}, "row 1|'x0'|9007199254740993"),
        ({"X": [[Decimal(2**53)], [Decimal(2**53 + 1)]]}, "'x0'|900719925474099"),
        ({"X": [[True], [2]]}, "row 1|'x0'|booleans"),
        ({"X": [[1], ["1"]], "discrete": [0]}, "row 1|'x0'|'1'"),
        ({"X": [["a"], [b"b"]]}, "row 1|'x0'|bytes"),
        ({"X": np.array([[1j], [2]])}, "'x0'|complex128"),
        ({"y": ["a", None]}, "row 1|label is missing"),
        ({"y": np.array([NAN, 1])}, "row 0|label is missing"),
        ({"y": ["a"]}, "2 rows|1 label"),
        ({"y": "ab"}, "y must|str"),
        ({"y": {"a", "b"}}, "y must|set"),
        ({"y": {0: "a", 1: "b"}}, "y must|dict"),
        ({"y": np.zeros((2, 1))}, "y must|(2, 1)"),
        ({"y": [["a"], ["b"]]}, "row 0|'y'|list"),
        ({"y": [True, 1]}, "row 1|'y'|booleans"),
        ({"weights": [1, -2]}, "row 1|weight|-2"),
        ({"weights": [NAN, 1]}, "row 0|weight|nan"),
        ({"weights": [1, INF]}, "row 1|weight|inf"),
        ({"weights": [1, "2"]}, "row 1|weight|'2'"),
        ({"weights": np.ma.array([1, 2], mask=[0, 1])}, "row 1|weight"),
        ({"weights": {0: 5, 1: 7}}, "weights must"),
        ({"weights": 2}, "weights must"),
        ({"weights": [1]}, "2 rows|1 weight"),
        ({"weights": [0, 0]}, "weights are zero"),
        ({"weights": [1e308, 1e308]}, "weights|1e+307"),
        ({"names": ["p", "q"]}, "1 column|names"),
        ({"names": 5}, "names"),
        ({"X": [[1, 2], [3, 4]], "names": ["p", "p"]}, "'p'"),
        ({"X": [{"colour": 1}, {"colour": 2}], "names": ["color"]}, "'color'|did you mean 'colour'"),
        ({"discrete": ["size"]}, "no column 'size'|'x0'"),
        ({"discrete": [1]}, "no column 1"),
        ({"discrete": "x0"}, "discrete=['x0']"),
        ({"classes": ["a"]}, "row 1|'b'|['a']"),
        ({"classes": ["a", "b", "a"]}, "classes|once"),
        ({"classes": {"a", "b"}}, "classes|set"),
        ({"classes": ["a", "b", INF]}, "classes|inf"),
        ({"X": np.zeros((10_001, 1)), "y": range(10_001)}, "10,001 classes|10,000"),
        ({"X": np.broadcast_to(0.0, (30_000_001, 1))}, "30,000,001 rows|limit"),
    ],
)
def test_tables(changes, pieces):
    assert_refused(pieces, ptree.dataset, **{"X": [[1], [2]], "y": ["a", "b"]} | changes)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("criterion", "entropie"),
        ("criterion", None),
        ("discrete", "binary"),
        ("average_gain_filter", "no"),
        *(("max_depth", value) for value in (-1, 1.5, True, "3")),
        *((name, v) for name in ("min_branch_weight", "min_gain", "min_split_rows") for v in (-1, NAN, INF, None, "1")),
    ],
)
def test_options(name, value):
    assert_refused(f"{name} must be|{value!r}", attrs.evolve, ptree.ID3, **{name: value})


MANY_VALUES = ptree.dataset([[i] for i in range(21)], [i % 3 for i in range(21)], names=["town"], discrete=[0])


@pytest.mark.parametrize(
    ("data", "options", "pieces"),
    [
        ([[1]], ptree.ID3, "Dataset|list"),
        (DATA, "id3", "ptree.ID3|'id3'"),
        (DATA, Options(criterion=lambda shares: NAN), "impurity function|nan"),
        (DATA, Options(criterion=lambda shares: None), "impurity function|None"),
        (DATA, Options(criterion=ptree.Vectorized(np.max)), "Vectorized|each row"),
        (words("p+ q-", [0.5, 0.5]), Options(min_branch_weight=2), "min_branch_weight|numbers of cases|scale"),
        (MANY_VALUES, Options(discrete="subset"), "'town'|21 values|20"),
    ],
)
def test_building(data, options, pieces):
    assert_refused(pieces, ptree.build, data, options)


@pytest.mark.parametrize(
    ("row", "pieces"),
    [
        (["p"], "1 cell|2 features"),
        (["p", 1, 1], "3 cells|2 features"),
        ({"A": "p"}, "no column 'B'"),
        (["p", "high"], "row 0|'B'|'high'"),
        (["p", INF], "row 0|'B'|inf"),
        ([["p"], 1], "row 0|list"),
        ("p1", "row 0|'p1'"),
        (None, "row 0|None"),
    ],
)
def test_rows_to_predict(row, pieces):
    for function in (ptree.predict, ptree.predict_proba):
        assert_refused(pieces, function, TREE, [row])
    for function in (ptree.predict_one, ptree.predict_proba_one):
        assert_refused(pieces, function, TREE, row)


@pytest.mark.parametrize("function", [ptree.predict, ptree.predict_proba, ptree.predict_one, ptree.predict_proba_one])
def test_something_other_than_a_tree(function):
    assert_refused("tree|Dataset", function, DATA, [])


def test_a_tree_without_counts_labels_whole_rows_but_cannot_blend():
    bare = ptree.fold(TREE, lambda node, below: attrs.evolve(node, counts=(), **{"children": below} if below else {}))
    assert ptree.predict(bare, DATA) == ["+", "-", "-"]
    assert_refused("'A'|no counts|recount", ptree.predict, bare, [[None, 1]])
    assert_refused("'A'|no counts|recount", ptree.predict_one, bare, [None, 1])
    assert_refused("no counts|recount", ptree.predict_proba, bare, DATA)


@pytest.mark.parametrize(
    ("data", "pieces"),
    [(words("p1y q1n"), "no label matches|'+'|'y'"), (words("p+"), "no column 'B'"), (words("pq+"), "row 0|'B'|'q'")],
)
def test_data_given_with_a_tree(data, pieces):
    assert_refused(pieces, align, data, TREE.schema)


@pytest.mark.parametrize(
    ("function", "arguments", "pieces"),
    [
        (ptree.entropy, [[1, -1]], "counts|-1"),
        (ptree.gini, [[1, NAN]], "counts|nan"),
        (ptree.entropy, [["a"]], "counts|'a'"),
        (ptree.gain, [None, "A"], "Dataset|NoneType"),
        (ptree.gain, [DATA, "C"], "no feature 'C'|'A', 'B'"),
        (ptree.gain, [DATA, "B"], "'B' is continuous"),
        (ptree.gain, [DATA, ThresholdTest("A", 1)], "'A' is discrete"),
        (ptree.gain, [DATA, ThresholdTest("B", NAN)], "threshold|nan"),
        (ptree.gain, [DATA, DiscreteTest("A", (("z",), None))], "'A'|'z'"),
        (ptree.gain, [DATA, DiscreteTest("A", (("p",), ("p", "q")))], "no value twice|('p', 'q')"),
        (ptree.gain, [DATA, "A", ([3], [1])], "rows|0 to 2"),
        (ptree.gain, [DATA, "A", None, "variance"], "criterion|'variance'"),
        (ptree.partition, [DATA, ThresholdTest("B", 2, missing=5)], "missing|5"),
        (ptree.thresholds, [DATA, "A"], "'A' is discrete"),
        (DATA.take, [[3]], "rows|below 3"),
        (DATA.take, [[]], "no row"),
    ],
)
def test_formulas(function, arguments, pieces):
    assert_refused(pieces, function, *arguments)


@pytest.mark.parametrize(
    ("changes", "pieces"),
    [
        ({"children": [0, 3]}, "node 1|0"),  # a cycle
        ({"children": [2, 99]}, "node 1|99"),
        ({"feature": "C"}, "node 1|'C'"),
        ({"threshold": NAN}, "node 1|threshold"),
        ({"counts": [1]}, "node 1|counts"),
    ],
)
def test_a_damaged_tree_file(changes, pieces):
    document = naive_tree(TREE)
    document["nodes"][1] |= changes
    assert_refused(pieces, ptree.from_json, json.dumps(document))
