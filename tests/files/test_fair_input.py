"""Files that look odd but have one reading, and files without a header whose columns could slip."""

from enum import Enum
from io import StringIO

import pytest

import ptree


def read(text, **arguments):
    return ptree.read_csv(StringIO(text), **arguments)


def predict(tree, text, **arguments):
    return ptree.predict(tree, ptree.read_rows(StringIO(text), like=tree, **arguments))


@pytest.mark.parametrize(
    "cells",
    [["AA", "Aa", "aa"], ["a", "A", "y", "Y"], ["mW", "MW", "kW"], ["2WD", "4WD"] * 3, ["36 months", "60 months"] * 3],
)
def test_codes_and_levels_are_categories(cells):
    data = read("x,y\n" + "".join(f"{cell},{cell}\n" for cell in cells))
    assert [row[0] for row in data.rows] == list(data.labels) == cells


@pytest.mark.parametrize("cells", [["12 kg", "15 kg", "19 lb"], ["5%", "7"] * 3, ["A", "a", "Red", "red"]])
def test_mixed_units_and_slips_are_refused(cells):
    with pytest.raises(ptree.PtreeError, match="column 'x'"):
        read("x,y\n" + "".join(f"{cell},p\n" for cell in cells))


@pytest.mark.parametrize(
    "text",
    [
        '"x" , "y" \n"a, ""b"" ,c" , "p" \r\n"d"\t,\t"q"\t',
        '"x" \t "y"\n"a, ""b"" ,c" \tp\n "d"\tq\n',
        'x;y\n"a, ""b"" ,c"\u00a0;p\nd;q\n',
        '| x | y |\n|:---|---:|\n| a, "b" ,c | p |\n| d | q |\n',
        ' x | y\n---+---\n a, "b" ,c | p\n d | q\n',
        'x,y\n===,===\n"a, ""b"" ,c",p\nd,q\n',
    ],
)
def test_padded_quotes_and_underlined_headers(text):
    assert read(text) == ptree.dataset([['a, "b" ,c'], ["d"]], ["p", "q"], names=["x"])


@pytest.mark.parametrize("names", [["a", "b"], ["x0", "x1"]])
def test_columns_without_a_header_keep_their_places(names):
    tree = ptree.build(ptree.dataset([[0, 1], [0, 9]], ["p", "q"], names=names))
    assert predict(tree, ",9\n", header=0) == ["q"]
    assert predict(tree, ",9,q\n,1,?\n,1,p\n", header=0) == ["q", "p", "p"]
    assert predict(tree, "0,9,?\n", header=0) == predict(tree, "0,9,\n", header=0) == ["q"]
    assert predict(tree, "9,\n", header=0) == ["p"]
    for text in ("101,0,9\n102,0,1\n", "9\n"):
        with pytest.raises(ptree.PtreeError, match="the tree has 2 features"):
            predict(tree, text, header=0)


def test_an_id_before_named_features_is_refused_even_with_labels():
    tree = ptree.build(ptree.dataset([[0, 1], [0, 9]], ["p", "q"], names=["a", "b"]))
    with pytest.raises(ptree.PtreeError, match="the rows have 4 cells"):
        read("101,0,9,q\n", like=tree, header=0)


def test_one_column_of_decimal_commas():
    tree = ptree.build(ptree.dataset([[1], [2]], ["p", "q"], names=["x"]))
    with pytest.raises(ptree.PtreeError, match=r"line 2: .* decimal comma, pass --separator ';'"):
        predict(tree, "x\n1,2\n1,7\n")
    assert predict(tree, "x\n1,2\n1,7\n", separator=";") == ["p", "q"]


def test_decimal_commas_match_values_and_classes_that_are_numbers():
    tree = ptree.build(ptree.dataset([[1.5], [2.5]], [0, 1], discrete=[0]))
    data = read("x0;y\n1,5;0,0\n2,50;1\n", like=tree)
    assert (data.rows, data.labels) == (((1.5,), (2.5,)), (0, 1))


def test_enum_labels_by_value_or_name():
    size = Enum("Size", {"SMALL": "s", "LARGE": "l"})
    tree = ptree.build(ptree.dataset([[1], [2]], [size.SMALL, size.LARGE]))
    assert read("x0,y\n1,s\n2,LARGE\n1,Size.SMALL\n", like=tree).labels == (size.SMALL, size.LARGE, size.SMALL)


@pytest.mark.parametrize("arguments", [{"features": {"x"}}, {"classes": {"p", "q"}}])
def test_a_set_cannot_give_an_order(arguments):
    with pytest.raises(ptree.PtreeError, match="not a set"):
        read("x,y\n1,p\n2,q\n", **arguments)


def test_an_encoding_that_is_no_name(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,p\n")
    with pytest.raises(ptree.PtreeError, match="no text encoding None"):
        ptree.read_csv(tmp_path / "t.csv", encoding=None)
