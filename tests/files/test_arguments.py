"""Choosing columns, and reading a file with a tree."""

from enum import Enum
from io import StringIO

import pytest

import ptree
from ptree import textbook


def read(text, **arguments):
    return ptree.read_csv(StringIO(text), **arguments)


def predict(tree, text, **arguments):
    return ptree.predict(tree, ptree.read_rows(StringIO(text), tree, **arguments))


def test_columns_are_chosen_and_ordered():
    text = "id,y,p,q,w\n1,1,01,5,2\n2,0,02,6,0.5\n"
    data = read(text, target="y", features=["q", "p"], discrete=["p"], classes=["1", "0", "2"], weights="w")
    assert (data.rows, data.labels) == (((5, "01"), (6, "02")), ("1", "0"))
    assert (data.classes, data.weights.tolist()) == (("1", "0", "2"), [2, 0.5])
    assert read(text, target="y", ignore=["id", "w"]).features == ("p", "q")
    assert read(text, weights="w").labels == ("5", "6")


def test_named_markers_replace_the_usual_ones():
    data = read("x,z,y\n-999,NA,a\n-999.0,,b\n1,EU,b\n", missing=["-999"])
    assert data.rows == ((None, "NA"), (None, None), (1, "EU"))


def test_codes_stay_text_in_a_file_that_holds_only_numbers():
    tree = ptree.build(read("doors,y\n01,a\n2,b\n3+,c\n", discrete=["doors"]))
    text = "doors,y\n2,b\n01,a\n"
    assert predict(tree, text) == ["b", "a"]
    assert read(text, like=tree).rows == (("2",), ("01",))
    assert ptree.predict(tree, read(text)) == ptree.predict(tree, read(text).take([0, 1])) == ["b", "a"]


def test_a_plainly_read_file_prunes_as_in_figure_4_7():
    train = textbook.load(
        "watermelon-2.0-train", features=["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"], classes=["是", "否"]
    )
    validation = textbook.load("watermelon-2.0-validation")
    pruned = ptree.prune_reduced_error(ptree.build(train), validation)
    assert (ptree.size(pruned), ptree.evaluate(pruned, validation).correct) == (10, 5)


@pytest.mark.parametrize(
    ("labels", "cells"), [([0, 1], ["0", "1.0"]), ([False, True], ["FALSE", "true"]), (["no", "yes"], ["No", "YES"])]
)
def test_labels_become_the_trees_own(labels, cells):
    tree = ptree.build(ptree.dataset([[1], [2]], labels, names=["x"]))
    data = read(f"y,x\n{cells[0]},1\n{cells[1]},2\n", like=tree)
    assert [(label, type(label)) for label in data.labels] == [(label, type(label)) for label in labels]


def test_enum_labels():
    Play = Enum("Play", {"NO": "no", "YES": "yes"})
    tree = ptree.build(ptree.dataset([[1], [2]], [Play.NO, Play.YES], names=["x"]))
    assert read("x,y\n1,Yes\n", like=tree).labels == (Play.YES,)


def test_names_and_values_may_differ_in_letter_case():
    tree = ptree.build(read("Sky,y\nsunny,a\nrain,b\nrain,b\n"))
    assert predict(tree, "note,SKY\n,Sunny\n,RAIN\n") == ["a", "b"]
    assert predict(tree, "SKY\nSunny\n", spelling="exact") == ["b"]


def test_case_counts_if_it_did_in_training():
    tree = ptree.build(read("g,y\nAa,a\naa,b\nBB,c\n", spelling="exact"))
    assert read("g,y\naa,b\nAA,a\nbb,c\n", like=tree).rows == (("aa",), ("AA",), ("bb",))


def test_what_was_a_value_in_training_is_no_marker():
    tree = ptree.build(read("region,y\nNA,a\nEU,b\nEU,b\n", missing=[]))
    assert predict(tree, "region\nNA\n?\n") == ["a", "b"]


def test_the_labels_are_found_among_extra_columns():
    tree = ptree.build(ptree.dataset([[1], [2]], ["a", "b"], names=["x"]))  # which knows no target's name
    assert read("y,x,note,note,\nb,1,p,q,r\n", like=tree).labels == ("b",)
    with pytest.raises(ptree.PtreeError, match=r"'actual' or 'guess'.*--target"):
        read("x,actual,guess\n1,a,b\n", like=tree)
    assert read("x,actual,guess\n1,a,b\n", like=tree, target="actual").labels == ("a",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,z\n1,a\n", "no column 'y', the tree's target"),
        ("z,y\n1,a\n", "no column 'x'"),
        ("x,y\n1,c\n", "no label matches"),
        ("x,y\nlow,a\n", "line 2, column 'x': 'low' is not a number"),
        ("x,y\n1,a\n2,n/a\n", "line 3"),
    ],
)
def test_a_file_that_does_not_fit_the_tree(text, message):
    with pytest.raises(ptree.PtreeError, match=message):
        read(text, like=ptree.build(read("x,y\n1,a\n2,b\n")))


def test_without_a_header_columns_go_by_position():
    tree = ptree.build(read("x,y\n1,a\n2,b\n"))
    assert predict(tree, "2\n1\n", header=0) == ["b", "a"]
    assert read("2,a\n", like=tree, header=0).labels == ("a",)
    unnamed = ptree.build(read("a,1\nb,2\n", header=0, target="x0"))
    assert predict(unnamed, "?,2\n?,1\n", header=0) == ["b", "a"]


def test_a_quoted_empty_cell_in_a_single_column_is_a_row():
    assert predict(ptree.build(read("x,y\n1,a\n2,b\n2,b\n")), 'x\n1\n""\n\n1\n') == ["a", "b", "a"]


def test_the_shipped_tables():
    assert [len(textbook.load(name)) for name in textbook.NAMES] == [17, 10, 7, 17, 17, 17, 17, 14, 14]
    with pytest.raises(ptree.PtreeError, match="did you mean 'weather'"):
        textbook.load("wether")
