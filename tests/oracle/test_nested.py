import json

import pytest

import ptree
from ptree import PtreeError, audit, from_nested
from ptree.oracle.loading.trees import together
from tests.oracle.tables import table

SURROGATE = {"kind": "discrete", "feature": "B", "values": [["1"], ["2"]], "branches": [0, 1]}


def test_the_students_tree_in_a_tutorials_spelling():
    def chinese(question, answer):
        feature, _, number = question.rstrip("?").partition("小于")
        return feature, {"小于": f"<={number}", "大于": f">{number}"}.get(answer, answer)

    role = "担任班委情况"
    coast = {role: {"团支书": "是", "其他": "否", "班长": {"绩点小于4.232?": {"小于": "否", "大于": "是"}}}}
    origin = {"贫困县": "是", "山区": {role: {"班长": "是", "团支书": "是", "其他": "否"}}, "沿海": coast}
    data = ptree.textbook.load("students")
    tree = from_nested({"绩点小于3.346?": {"小于": "否", "大于": {"生源地": origin}}}, data, chinese)
    assert (tree.threshold, ptree.size(tree)) == (3.346, 14)
    assert audit(tree, data).ok


def test_keys_and_labels_are_read_with_the_data():
    data = ptree.dataset([[1, 1], [1, 0], [0, 1]], [1, 0, 0], names=["a", "b"])
    nested = {"a": {1: {1: {0: 0, 1: 1}}, 0: 0}}
    assert audit(nested, data, canonical=True).ok
    assert audit(json.dumps(nested), data, canonical=True).ok
    assert (
        audit(nested, data).notes[0].message == "the numbers of a, b are read as discrete values, as the tree has them"
    )


def test_a_value_that_looks_like_a_comparison_is_a_value():
    data = ptree.dataset([["<=30"], [">30"]], list("+-"), names=["age"])
    assert from_nested({"age": {">30": "-", "<=30": "+"}}, data).values == (("<=30",), (">30",))


def test_less_than_excludes_the_number():
    tree = from_nested({"A": {"≥ 2": "-", "< 2": "+"}}, table("1+ 2-"))
    assert list(ptree.predict(tree, [[1.9999999], [2]])) == ["+", "-"]


def test_depth_is_no_limit():
    nested = "+"
    for x in range(3000):
        nested = {"A": {f"<={x}": nested, f">{x}": "-"}}
    assert ptree.depth(from_nested(nested, table("1+ 2-"))) == 3000


def looped():
    nested = {"A": {}}
    nested["A"]["p"] = nested
    return nested


@pytest.mark.parametrize(
    ("nested", "message"),
    [
        ({}, "neither a label nor a split"),
        ({"A": {"p": "+"}, "B": {1: "+"}}, "neither a label nor a split"),
        ({"A": {"p": None}}, "None is neither a label nor a split"),
        ({"Z": {"p": "+"}}, "there is no feature 'Z'"),
        ({"B": {"<=1": "+", ">2": "-"}}, "a threshold on 'B' needs two answers"),
        ({"B": {"<1": "+", "<=1": "-"}}, "a threshold on 'B' needs two answers"),
        ({"B": {"<=1": "+", ">1": {"B": {2: "-"}}}}, "'B' is split both by a threshold and by its values"),
        ({"A": {"p": "+", ("p", "q"): "-"}}, "two answers about 'A' take the same value"),
        ({"A": {None: "+"}}, "None cannot be a value of 'A'"),
        (looped(), "contains itself"),
    ],
)
def test_bad_input(nested, message):
    with pytest.raises(PtreeError, match=message):
        from_nested(nested, table("p1+ q2-"))


def test_a_tree_keeps_its_surrogates_and_costs_under_the_datas_spelling():
    document = {
        "format": "ptree-tree/2",
        "features": [{"name": "A", "kind": "continuous"}, {"name": "B", "kind": "discrete", "values": ["2", "1"]}],
        "classes": ["1", "0"],
        "costs": [[0, 5], [2, 0]],
        "nodes": [
            {"kind": "threshold", "feature": "A", "threshold": 1.5, "children": [1, 2], "surrogates": [SURROGATE]},
            {"kind": "leaf", "label": "0"},
            {"kind": "leaf", "label": "1"},
        ],
    }
    data = ptree.dataset([[1, 1], [2, 2], [3, 2]], [0, 1, 2], names=["A", "B"], discrete=["B"])
    tree, read = together(document, data)
    assert tree.surrogates == (ptree.Surrogate(ptree.DiscreteTest("B", ((1,), (2,))), (0, 1)),)
    assert tree.schema.costs == read.schema.costs == ((0, 2, 1), (5, 0, 1), (1, 1, 0))


def test_a_numeric_tree_keeps_its_figures():
    schema = ptree.Schema((ptree.Discrete("A", ("q", "p")),), (), "absolute_error")
    leaves = ptree.Leaf(1.0, (1.0,), schema, impurity=0.0), ptree.Leaf(3.5, (2.0,), schema, impurity=0.5)
    given = ptree.DiscreteSplit("A", (("p",), ("q",)), leaves, (3.0,), schema, value=3.0, impurity=1.0)
    tree, data = together(given, ptree.dataset([["p"], ["q"], ["q"]], [1, 3, 4], names=["A"], regression=True))
    assert repr(tree) == repr(given)
    assert tree.schema == data.schema == ptree.Schema((ptree.Discrete("A", ("p", "q")),), (), "absolute_error")
