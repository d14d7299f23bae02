"""What could be misread is refused with its line, its cause and a fix; and the fix works."""

import re
from io import BytesIO, StringIO

import pytest

import ptree
from ptree.data import table
from ptree.files import delimited, layout, opening


def read(content, **arguments):
    return ptree.read_csv(StringIO(content), **arguments)


def column(*cells, separator=","):
    return f"x{separator}y\n" + "".join(f"{cell}{separator}{'ab'[i % 2]}\n" for i, cell in enumerate(cells))


# The file, parts of the message, the arguments that settle it, and the first column that they give.
SETTLED = [
    (
        column('"1,234"', 5),
        ["line 2", "--decimal . if it is 1234", "--decimal , if it is 1.234"],
        {"decimal": "."},
        [1234, 5],
    ),
    (column("1,234", 5, separator=";"), ["line 2", "--decimal"], {"decimal": ","}, [1.234, 5]),
    (column(5, "1.234", separator=";"), ["line 3", "--decimal"], {"decimal": ","}, [5, 1234]),
    (column("1,234", 5, separator="\t"), ["line 2", "--decimal"], {"decimal": "."}, [1234, 5]),
    (column('"1,5"', 2), ["line 2", "a number or a list"], {"decimal": ","}, [1.5, 2]),
    (column('"1,5"', 2), ["--discrete"], {"discrete": ["x"]}, ["1,5", "2"]),
    (column(1, 2, "3+"), ["line 4", "column 'x'", "'3+'", "--discrete"], {"discrete": ["x"]}, ["1", "2", "3+"]),
    (column(1, 2, "n/a"), ["line 4", "--missing n/a"], {"missing": ["n/a"]}, [1, 2, None]),
    (column(1, 2, "-", "-", "-"), ["line 4", "--missing"], {"missing": ["-"]}, [1, 2, None, None, None]),
    (column("p", "q", "N/A"), ["line 4", "--missing"], {"missing": ["N/A"]}, ["p", "q", None]),
    (column("p", "q", "null"), ["line 4"], {"missing": []}, ["p", "q", "null"]),
    (column(2**53, 2**53 + 1), ["line 3", "too large"], {"discrete": ["x"]}, [str(2**53), str(2**53 + 1)]),
    (column("(5)", "(7)"), ["line 2", "'(5)'", "bare number"], {"discrete": ["x"]}, ["(5)", "(7)"]),
    (column("yes", "Yes", "yes"), ["line 3", "line 2", "--spelling"], {"spelling": "loose"}, ["yes"] * 3),
    (column("Polish", "polish"), ["--spelling exact"], {"spelling": "exact"}, ["Polish", "polish"]),
    (column("Polish", "polish"), ["--spelling exact"], {"discrete": ["x"]}, ["Polish", "polish"]),
    (column("Y", "y", "N", "Y"), ["line 3", "--spelling"], {"spelling": "loose"}, ["Y", "Y", "N", "Y"]),
    (column("p", "q", "Total"), ["line 4", "totals"], {"discrete": ["x"]}, ["p", "q", "Total"]),
    ("5.1,3.5,a\n4.9,3,b\n", ["line 1", "--header 0"], {"header": 0}, [5.1, 4.9]),
    ("7,3,a\n4,3,b\n", ["line 1", "--header 0"], {"header": 0}, [7, 4]),
    ("p,yes\nq,yes\np,no\n", ["line 1", "--header 0"], {"header": 0}, ["p", "q", "p"]),
    ("0,1,2\n5,6,1\n7,8,2\n", ["--header 1"], {"header": 1}, [5, 7]),
    ("Made,today\nx,z,y\n1,2,a\n", ["line 2", "title", "--header"], {"header": 2}, [1]),
    ("Made,today,\nx,z,y\np,q,a\n", ["line 1", "no name", "--header"], {"header": 2}, ["p"]),
    ("size, cm;y\n1,5;a\n2,5;b\n", ["line 1", "--separator"], {"separator": ";"}, [1.5, 2.5]),
    ("Made,today\nx,y\n" + "p,a\nq,b\n" * 2, ["line 1", "title", "--header 2"], {"header": 2}, ["p", "q"] * 2),
    ("x,y\nr,c\n" + "p,a\n" * 4, ["--header 1"], {"header": 1}, ["r", *"pppp"]),
    ("x:y\n1:a\n", ["--separator"], {"separator": ":"}, [1]),
    ("x,y\n1,a\n2,\n3,b\n", ["line 3", "column 'y'", "--drop-unlabelled"], {"drop_unlabelled": True}, [1, 3]),
    ("x,z,z,y\n1,2,3,a\n", ["line 1", "columns 2 and 3", "'z'"], {"ignore": ["z"]}, [1]),
]


def assert_refused(content, parts, **arguments):
    with pytest.raises(ptree.PtreeError) as caught:
        read(content, **arguments)
    assert [part for part in parts if part not in str(caught.value)] == [], caught.value


@pytest.mark.parametrize(("content", "parts", "fix", "cells"), SETTLED)
def test_doubt_is_settled_by_an_argument(content, parts, fix, cells):
    assert_refused(content, parts)
    assert [row[0] for row in read(content, **fix).rows] == cells


@pytest.mark.parametrize(
    "cell",
    ["1_000", "inf", "-Infinity", "1e999", "($5)", "(3.5)", "3.5-", "'12", '"12,34,567"', "25:30", "31/31/2024"],
)
@pytest.mark.parametrize("others", [[], [1, 2]])
def test_a_quantity_never_becomes_a_category(cell, others):
    assert_refused(column(*others, cell), [f"line {len(others) + 2}", cell.strip('"')])


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ("", ["is empty"]),
        (",,\n \n", ["is empty"]),
        ("x,y\n", ["no rows"]),
        ("x,y\n1,a\n2\n3,b\n", ["line 3", "1 cell", "has 2"]),
        ("x,y\n1,a\n2,5,b\n3,b\n", ["line 3", "3 cells", "quotes"]),
        ('x,y\n1,a\n2,"b\n3,b\n', ["line 3", "quote"]),
        ('x,y\n1,"a\n2,"b"\n', ["line 2", "quote"]),
        ('x,y\n"p\nq",a\nr\n', ["line 4"]),
        ("x,y\np,a\nx,y\nq,b\n", ["line 3", "second header"]),
        ("x,y\n1,0\n2,1\n3,1.0\n", ["line 4", "'1.0'", "'1'"]),
        ("x,y\n1,a\n2,#N/A\n", ["line 3", "--missing"]),
        ("x,y\n1,maybe\n2,maybe.\n", ["line 3", "--spelling"]),
        ('x;y\n1,5;"a\n2,5;b\n3,5;b\n', ["line 2", "quote"]),
        ("x;z;y\n1,5;a\n2,5;b\n3,5;b\n", ["line 2", "2 cells separated by ';'"]),
        ("x,y\n1,a\0\n", ["NUL"]),
        (column("1,5", "2.5", separator=";"), ["line 3", "'2.5'", "decimal mark ','"]),
        (column("12 kg", "7 kg", "3 lb"), ["line 4", "the unit 'lb'"]),
        (column(1, 2, "$5"), ["line 4", "the unit '$'"]),
        (column(1, 2, "2024-01-31"), ["line 4", "bare number"]),
        (column("1/2/2024", "Jan 3 2024", "31.01.2024"), ["line 4", "date"]),
        (column(*range(12), *["unknown"] * 20), ["line 14", "'unknown'"]),
    ],
)
def test_is_refused(content, parts):
    assert_refused(content, parts)


@pytest.mark.parametrize(
    "cells", [["1st", "2nd", "4th", "5th", "6th"], ["10-19", "20-29"], ["none", "many", "1"], ["+", "-"], ["e", "E1"]]
)
def test_words_with_digits_are_categories(cells):
    assert [row[0] for row in read(column(*cells)).rows] == cells


def test_other_columns_show_the_decimal_mark():
    assert read("x;z;y\n1,234;0,5;a\n").rows == ((1.234, 0.5),)
    assert read("x;z;y\n1.234;0,5;a\n").rows == ((1234, 0.5),)
    assert read('x,z,y\n"1,234",0.5,a\n').rows == ((1234, 0.5),)
    assert read("x,y\n1.234,a\n").rows == read("x\ty\n1.234\ta\n").rows == ((1.234,),)


@pytest.mark.parametrize("header", ["0,1,label", "2019,2020,label", "x,z,spam"])
def test_fair_headers_are_not_taken_for_rows(header):
    assert read(f"{header}\n1,2,spam\n3,4,ham\n").features == tuple(header.split(",")[:2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "labl"}, "did you mean 'label'"),
        ({"target": 1}, "by its name"),
        ({"features": "x"}, "features=['x']"),
        ({"features": ["x", "label"]}, "both the target and a feature"),
        ({"features": ["x"], "ignore": ["x"]}, "both ignored and a feature"),
        ({"discrete": ["q"]}, "no column 'q'"),
        ({"classes": ["a"]}, "line 3"),
        ({"weights": "w"}, "line 3, column 'w': a weight must be 0 or more"),
        ({"separator": ",,"}, "one character"),
        ({"decimal": "'"}, "decimal must be"),
        ({"spelling": "any"}, "spelling must be"),
        ({"header": -1}, "header must be"),
        ({"header": 9}, "empty from line 9"),
        ({"like": "tree.json"}, "like must be a tree"),
    ],
)
def test_bad_arguments(arguments, message):
    assert_refused("x,w,label\n1,1,a\n2,-1,b\n", [message], **arguments)


def test_unreadable_files(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv", "a\0b"):
        with pytest.raises(ptree.PtreeError, match="cannot read"):
            ptree.read_csv(path)
    for encoding in ("utf-9", "hex"):
        with pytest.raises(ptree.PtreeError, match="no text encoding"):
            ptree.read_csv(BytesIO(b"x,y"), encoding=encoding)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "sparse.csv").open("wb") as stream:
        stream.truncate(opening.MAX_FILE_BYTES + 1)
    with pytest.raises(ptree.PtreeError, match=re.escape("limit of 1,073,741,824 bytes")):
        ptree.read_csv(path)


def test_other_limits(monkeypatch):
    assert_refused("x,y\n1,a\n" + "," * 2 * delimited.MAX_LINE, ["line 3", "limit"])
    assert_refused("x,y\n1," + "a" * 200_000, ["line 2", "limit"])
    assert_refused("x," * layout.MAX_COLUMNS + "y\n", ["line 1", "limit"])
    monkeypatch.setattr(table, "MAX_ROWS", 2)
    assert_refused(column(1, 2, 3), ["the file: 3 rows", "limit of 2 rows"])
    monkeypatch.setattr(opening, "MAX_FILE_BYTES", 10)
    assert_refused(column(1, 2), ["limit of 10 bytes"])
