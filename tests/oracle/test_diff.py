import pytest

import ptree
from ptree import PtreeError, diff, from_nested
from tests.oracle.tables import edited, table
from tests.support import chain

THREE = table("pp+ qp+ qq-")


def test_order_does_not_count():
    tree = ptree.build(THREE)
    swapped = edited(tree, 0, values=[["q"], None], children=[2, 1])
    other = ptree.build(
        ptree.dataset([row[::-1] for row in THREE.rows], THREE.labels, names=["B", "A"], classes=["-", "+"])
    )
    assert diff(tree, swapped).same
    assert str(diff(tree, other)) == str(diff(tree, other, THREE)) == "the trees are the same"


def test_with_data_it_says_who_is_wrong_and_which_rows_change():
    found = diff(ptree.build(THREE), {"A": {"p": "+", "q": "+"}}, THREE)
    (only,) = found.differences
    assert (only.kind, only.path, only.tie, only.rows, only.changed) == ("split", (), False, (0, 1, 2), (2,))
    assert str(found) == (
        "at the root: the first has a split on B, the second a split on A\n"
        "  in the second, A has gain 0.251629, but B has 0.918296 (rule 5.1)\n"
        "  the labels differ for 1 of 3 rows: 2 (counting from 0)"
    )


def test_it_goes_on_below_tests_that_divide_the_rows_alike():
    data = table("1+ 3- 3+")
    tree, other = ptree.build(data), from_nested({"A": {"<=1": "+", ">1": "-"}}, data)
    assert [(each.kind, each.tie) for each in diff(tree, other).differences] == [("split", None)]
    found = diff(tree, other, data).differences
    assert [(each.kind, each.path, each.tie) for each in found] == [("same_rows", (), True), ("label", (1,), True)]
    assert (found[1].rows, found[1].changed) == ((1, 2), (1, 2))


def test_branches_leaves_and_counts():
    data = table("p+ q- r-").take([0, 1])
    tree = ptree.build(data)
    assert [each.kind for each in diff(tree, from_nested({"A": {"p": "+", "q": "+"}}, data)).differences] == [
        "branches",
        "label",
    ]
    assert str(diff(tree, from_nested("+", data))) == "at the root: the first has a split on A, the second the leaf +"
    assert str(diff(tree, ptree.build(table("p+ q- r-", weights=[2, 1, 0])))).splitlines()[0] == (
        "at the root: the first has the counts (+ 1, - 1), the second (+ 2, - 1)"
    )


def test_depth_is_no_limit():
    assert [(each.kind, len(each.path)) for each in diff(chain(3000), chain(3000, last="b")).differences] == [
        ("counts", 0),
        ("label", 3000),
    ]


def test_bad_input():
    with pytest.raises(PtreeError, match="'A' is continuous in one tree and discrete in the other"):
        diff(ptree.build(table("1+ 2-")), ptree.build(table("p+ q-")))
    with pytest.raises(PtreeError, match="a nested dictionary can be read only with its data"):
        diff(ptree.build(THREE), {"A": {"p": "+"}})
