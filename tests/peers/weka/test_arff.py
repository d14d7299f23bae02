import pytest

import ptree
from ptree import Continuous, Discrete, PtreeError
from ptree.files import read_arff

HEADER = """% A comment.
@relation r
@attribute sky {sunny, 'light rain', snow}
@attribute heat integer
@attribute play {yes, no, maybe}
@data
"""
ROWS = "'light rain', 1.5, no\n?, 2, yes\nsunny, ?, yes\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **arguments):
        (tmp_path / "t.arff").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_arff(tmp_path / "t.arff", **arguments)

    return read


def test_declared_order_and_unused_values_are_kept(read):
    data = read(HEADER + ROWS)
    assert data.schema.features == (Discrete("sky", ("sunny", "light rain", "snow")), Continuous("heat"))
    assert data.classes == ("yes", "no", "maybe")
    assert data.rows == (("light rain", 1.5), (None, 2), ("sunny", None))
    assert data.labels == ("no", "yes", "yes")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " % why\n\n"),
        ("% A", "\ufeff% A"),
        ("@attribute ", "@ATTRIBUTE\t"),
        ("sky {", "'sky'{"),
        ("integer", "REAL [0, 10]"),
        (", ", ","),
        (", ", " "),
        (", yes\n", ",,yes,\n"),
        ("snow}", "snow} {2}"),
        ("'", '"'),
        ("sunny, ?", "sunny, NaN"),
    ],
)
def test_other_spellings_read_the_same(read, old, new):
    assert read((HEADER + ROWS).replace(old, new)) == read(HEADER + ROWS)


def test_quoted_text_stays_text(read):
    data = read(r"""@relation r
        @attribute 'it\'s 5%' {'?', '50%', 'a,b', 'x {2}', 好}
        @attribute y {'x {2}', b}
        @data
        '?', 'x {2}'
        '50%', b % not this
        ?, b""")
    assert data.schema.features == (Discrete("it's 5%", ("?", "50%", "a,b", "x {2}", "好")),)
    assert (data.rows, data.weights.tolist()) == ((("?",), ("50%",), (None,)), [1, 1, 1])


def test_sparse_rows_and_instance_weights(read):
    data = read(HEADER + "{1 3, 2 no}\n{}, {0.5}\n{0 ?} {3}\nsnow, 1, no, { 2 }\n{2 maybe}")
    assert data.rows == (("sunny", 3), ("sunny", 0), (None, 0), ("snow", 1), ("sunny", 0))
    assert data.labels == ("no", "yes", "yes", "no", "maybe")
    assert data.weights.tolist() == [1, 0.5, 3, 2, 1]


def test_arguments_select_and_order(read):
    data = read(HEADER + ROWS, features=["heat", "sky"], classes=["no", "yes"], discrete=["heat"], missing=["sunny"])
    assert data.schema.features == (Discrete("heat", ("1.5", "2")), Discrete("sky", ("light rain", "snow")))
    assert (data.classes, data.rows[2]) == (("no", "yes"), (None, None))
    assert read(HEADER + ROWS, ignore=["sky"]).features == ("heat",)
    data = read(HEADER + ROWS, target="sky", drop_unlabelled=True)
    assert (data.features, data.labels) == (("heat", "play"), ("light rain", "sunny"))


def test_like_reads_with_the_trees_schema(read):
    tree = ptree.build(ptree.dataset([[2, "sunny"], [3, "x"]], ["no", "yes"], names=["heat", "sky"], discrete=[0]))
    data = read(HEADER + "sunny, 2, no", like=tree)
    assert (data.rows, data.schema) == (((2, "sunny"),), tree.schema)


def test_strings_must_be_left_out_or_declared_discrete(read):
    text = HEADER.replace("integer", "string") + "sunny, 'C:\\data\\t\\101', no\n{0 snow}"
    with pytest.raises(PtreeError, match="'heat' is a string attribute; pass --ignore heat"):
        read(text)
    assert read(text, ignore=["heat"]).rows == (("sunny",), ("snow",))
    # Weka 3.9.7 drops the backslash of an unknown escape, and gives a sparse row the file's first string.
    assert read(text, discrete=["heat"]).rows == (("sunny", "C:data\tA"), ("snow", "C:data\tA"))


@pytest.mark.parametrize(("pattern", "cell"), [("", "1970-02-01T00:00:00"), ("dd/MM/yyyy", "01/02/1970")])
def test_dates_are_ordered_as_their_pattern_says(read, pattern, cell):
    text = HEADER.replace("integer", f"date {pattern}") + f"sunny, {cell}, no\n{{}}"
    assert read(text).rows == (("sunny", 31 * 86400), ("sunny", 0))
    assert read(text, discrete=["heat"]).rows[0] == ("sunny", cell)


def test_a_numeric_target(read):
    data = read(HEADER + ROWS, target="heat", regression=True, drop_unlabelled=True)
    assert (data.features, data.labels) == (("sky", "play"), (1.5, 2))
    assert read(HEADER + ROWS, like=data, drop_unlabelled=True) == data


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (HEADER + ROWS + "'5% hail', 1, no", {}, "line 10, column 'sky': '5% hail' is not among"),
        (HEADER + "sunny, 1", {}, "line 7: expected 3 values"),
        (HEADER + "{3 1}", {}, "line 7: expected 3 values"),
        (HEADER + "'sunny, 1, no", {}, "line 7: a quote is not closed"),
        (HEADER + "sunny, 1_0, no", {}, "line 7, column 'heat': '1_0' is not a number"),
        (HEADER + "sunny, 1e999, no", {}, "line 7, column 'heat': '1e999' is too large"),
        (HEADER + "sunny, 1, ?", {}, "line 7, column 'play': the label is missing"),
        (HEADER + "sunny, 1, no, {x}", {}, "line 7: the instance weight"),
        (HEADER + "sunny, 1, no, {-1}", {}, "line 7, column 'weights'"),
        (HEADER, {}, "has no rows"),
        (HEADER.replace("integer", "relational"), {}, "line 4: .*relational"),
        (HEADER.replace("@attribute heat", "@atribute heat"), {}, "line 4: expected @relation"),
        (HEADER.replace("heat", "sky"), {}, "line 4: an earlier attribute"),
        (HEADER.replace("snow", "sunny"), {}, "line 3: .* each value once"),
        (HEADER.replace("snow}", "snow"), {}, "line 3: the type"),
        (HEADER + "sunny,,no", {}, "line 7: expected 3 values"),
        (HEADER + "{1 3, 1 4}", {}, "line 7: .* no position twice"),
        ("a,b\n1,2", {}, "line 1: expected @relation"),
        ("", {}, "expected @relation"),
        (b"\xff\xfe", {}, "name its encoding"),
        (HEADER + ROWS, {"encoding": "nope"}, "no text encoding"),
        (HEADER + ROWS, {"target": "heat"}, "the target 'heat' is numeric"),
        (HEADER + ROWS, {"target": "plays"}, "did you mean 'play'"),
        (HEADER + ROWS, {"features": ["play"]}, "both the target and a feature"),
        (HEADER + ROWS, {"features": "sky"}, "must be a list"),
        (HEADER + ROWS, {"classes": ["yes"]}, "line 7, column 'play': 'no' is not among"),
        (HEADER + ROWS, {"like": 3}, "like must be a tree"),
    ],
    ids=lambda value: "" if not isinstance(value, str) else value[-24:],
)
def test_bad_input_is_refused_by_place(read, text, arguments, message):
    with pytest.raises(PtreeError, match=message):
        read(text, **arguments)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(PtreeError, match="cannot read"):
        read_arff(tmp_path / "none.arff")
