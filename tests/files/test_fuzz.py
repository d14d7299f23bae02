"""Whatever a file holds, the reader gives a table or a `PtreeError`; and what is written is what is read."""

import csv
from contextlib import suppress
from io import BytesIO, StringIO

from hypothesis import given
from hypothesis import strategies as st

import ptree
from ptree.cli.output import as_cell
from ptree.data.columns import Numbers
from ptree.data.quantities import from_text, normalized_number
from ptree.data.texts import Texts

TREE = ptree.build(ptree.dataset([[1, "p"], [2, "q"]], ["a", "b"], names=["x", "z"]))
CELLS = st.sampled_from(
    [
        *["", " ", "x", "z", "y", "a", "A", "b", "p", "?", "n/a", "1", "1.0", "-0", "1,5", "1.234", '"1,234"', "1 000"],
        *["1e999", "9" * 17, "9" * 5000, "inf", "5%", "５", "²", '"', '""', "#", "\r", "\ufeff", "\u200b", "Total"],
    ]
) | st.text(max_size=3)
NAMES = st.sampled_from(["x", "z", "y", "", "x0"])
TEXT_ARGUMENTS = {
    "missing": st.lists(CELLS, max_size=2),
    "separator": st.sampled_from(",; .1"),
    "decimal": st.sampled_from(".,"),
    "header": st.integers(0, 3),
    "spelling": st.sampled_from(["exact", "loose"]),
}
LABEL_ARGUMENTS = {"target": NAMES, "weights": NAMES, "drop_unlabelled": st.booleans()}
TRAINING_ARGUMENTS = {name: st.lists(NAMES, max_size=2) for name in ("features", "ignore", "discrete", "classes")}


@st.composite
def files(draw):
    width = draw(st.integers(1, 4))
    rows = draw(st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=5))
    header = draw(st.sampled_from([[], [["x", "z", "y", "w"][:width]], [["x", "z", "y"]]]))
    return "\n".join(map(draw(st.sampled_from(",;\t")).join, header + rows)).encode()


def some_of(arguments):
    one = st.sampled_from(sorted(arguments)).flatmap(lambda name: st.tuples(st.just(name), arguments[name]))
    return st.lists(one, max_size=2).map(dict)


@given(files() | st.binary(max_size=40), some_of(TEXT_ARGUMENTS | LABEL_ARGUMENTS | TRAINING_ARGUMENTS))
def test_training_files(content, arguments):
    with suppress(ptree.PtreeError):
        data = ptree.read_csv(BytesIO(content), **arguments)
        assert len(ptree.predict(ptree.build(data), data)) == len(data) > 0


@given(files(), some_of(TEXT_ARGUMENTS), some_of(LABEL_ARGUMENTS))
def test_files_given_with_a_tree(content, arguments, more):
    with suppress(ptree.PtreeError):
        assert set(ptree.predict(TREE, ptree.read_rows(BytesIO(content), TREE, **arguments))) <= {"a", "b"}
    with suppress(ptree.PtreeError):
        assert ptree.read_csv(BytesIO(content), like=TREE, **arguments, **more).features == ("x", "z")


@given(
    st.lists(st.none() | st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,"]),
)
def test_numbers_are_read_exactly_or_refused_as_ambiguous(numbers, style):
    separator, mark = style
    cells = ["" if number is None else repr(number).replace(".", mark) for number in numbers]
    text = f"x{separator}y\n" + "".join(f"{cell}{separator}a\n" for cell in cells)
    expected = tuple((number,) for number in numbers)
    assert ptree.read_csv(StringIO(text), decimal=mark).rows == expected
    try:
        rows = ptree.read_csv(StringIO(text)).rows
    except ptree.PtreeError:
        assert separator != ","
        assert all(len(cell.partition(mark)[2]) == 3 for cell in cells if mark in cell)
    else:
        assert rows == expected


@given(st.text("019+-eE .,_", min_size=1, max_size=6), st.sampled_from(".,"))
def test_the_quick_way_agrees_with_the_grammar(cell, mark):
    if isinstance(column := from_text("x", Texts(cell), (), mark, ";"), Numbers):
        assert column.cells[0] == float(normalized_number(cell.strip(), mark))


@given(st.text("=+-@1a ,;\t\r\n\"'", max_size=6))
def test_a_written_cell_is_one_cell_and_no_formula(label):
    [[cell]] = csv.reader(StringIO(as_cell(label), newline=""))
    assert cell.replace("'", "") == label.replace("'", "")
    assert not cell.lstrip().startswith(tuple("=+-@")) or cell in "+-" or cell[1:].isdecimal()
