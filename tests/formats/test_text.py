"""The text of a tree, and a reader of it that routes rows by the printed tests alone."""

import enum
import json
import re
import sys
from collections import Counter

import attrs
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import ptree
import ptree.textbook
from ptree.formats.wording import describe_branch, show
from ptree.testing import strategies
from tests.formats.samples import (
    ODD_TEXTS,
    SIGNS,
    nearest,
    steps,
    stored_tree,
    tree_saying,
    with_costs,
    with_surrogates,
    without_counts,
)
from tests.support import chain

WORD = r'"(?:[^"\\]|\\.)*"|[^"]+?'
LINE = re.compile(rf"([│├└─ ]*)({WORD}) (<=|<|>=|>|=|!=|in|not in) (\{{.*\}}|{WORD})(?:: ({WORD}) \([^()]*\))?")


def unquoted(word):
    return json.loads(word) if word.startswith('"') else word


def holds(value, sign, printed):
    if sign in SIGNS:
        return SIGNS[sign](value, float(printed))
    listed = printed[1:-1].split(", ") if sign.endswith("in") else [unquoted(printed)]
    return (value in listed) == (sign in ("=", "in"))


def follow(text, row):
    """The label that a reader of the text gives a complete row, or None if no branch takes it."""
    depth = 0
    for line in text.splitlines():
        margin, name, sign, printed, label = LINE.fullmatch(line).groups()
        if len(margin) < 3 * depth:
            break
        if len(margin) == 3 * depth and holds(row[unquoted(name)], sign, printed):
            if label:
                return unquoted(label)
            depth += 1
    return None


def test_figure_4_8():
    assert ptree.to_text(ptree.build(ptree.textbook.load("watermelon-3.0"))).splitlines() == [
        "纹理 = 模糊: 否 (3)",
        "纹理 = 清晰",
        "├─ 密度 <= 0.3815: 否 (2)",
        "└─ 密度 > 0.3815: 是 (7)",
        "纹理 = 稍糊",
        "├─ 触感 = 硬滑: 否 (4)",
        "└─ 触感 = 软粘: 是 (1)",
    ]


def test_empty_leaves_missing_branches_and_fractions():
    assert ptree.to_text(stored_tree()).splitlines() == [
        "纹理 = 模糊: no (empty)",
        "纹理 = 清晰",
        "├─ humidity <= 0.3: yes (1)",
        "└─ humidity > 0.3 or missing: no (3.5, 0.5 wrong)",
        "纹理 = 稍糊",
        "├─ grade = 2.5: yes (0.5)",
        "└─ grade != 2.5: no (3)",
    ]


@given(strategies.datasets(gaps=False, min_rows=4), strategies.options(limits=False))
def test_printed_tests_route_rows_as_the_tree_does(data, options):
    tree = ptree.build(data, options)
    text = ptree.to_text(tree)
    if isinstance(tree, ptree.Leaf):
        assert text.startswith(f"{tree.label} (")
        return
    splits = [node for node in ptree.subtrees(tree) if isinstance(node, ptree.ThresholdSplit)]
    edges = [{node.feature: x} for node in splits for x in map(float, nearest(node.threshold))]
    rows = [dict(zip(tree.schema.names, row, strict=True)) for row, w in zip(data.rows, data.weights, strict=True) if w]
    for row in rows:
        row |= {name: float(nearest(x)[1]) for name, x in row.items() if isinstance(x, float)}  # to 15 digits
        queries = [row, *(row | edge for edge in edges)]
        # A changed number can take a row to a subset split that has no branch for its value. The row is then divided.
        leaves_reached = Counter(ptree.leaf_shares(tree, queries).row.tolist())
        for i, query in enumerate(queries):
            assert follow(text, query) == (ptree.predict_one(tree, query) if leaves_reached[i] == 1 else None)


@pytest.mark.parametrize(("a", "b"), [(42.3, 42.4), (0.001, 0.003), (0.3, 0.1 + 0.2), (2e-8, 6e-8), (1e308, 1.7e308)])
def test_the_printed_threshold_routes_the_numbers_around_it(a, b):
    tree = ptree.build(ptree.dataset([[a], [b]], ["a", "b"]))
    for x in (a, b, 42.35, *map(float, nearest(tree.threshold))):
        assert follow(ptree.to_text(tree), {"x0": x}) == ptree.predict_one(tree, [x])


@pytest.mark.parametrize("text", ODD_TEXTS, ids=ascii)
def test_odd_text_stays_text(text):
    printed = ptree.to_text(tree_saying(text))
    assert [line.isprintable() for line in printed.splitlines()] == [True, True]
    assert [follow(printed, {text: value}) for value in (text, "other")] == [text, "other"]


@given(st.text('ao r:in=!<>"(){},\\\n1[│') | st.text())
def test_any_text_can_be_read_back(text):
    assert follow(ptree.to_text(tree_saying(text)), {text: text}) == text


def test_text_is_told_from_the_number_or_boolean_it_spells():
    values = (1, "1", 2.5, "2.5", False, "false", "7")
    assert [show(value, values) for value in values] == ["1", '"1"', "2.5", '"2.5"', "false", '"false"', "7"]


def test_a_numbered_enum_shows_its_name():
    assert show(enum.IntEnum("Rank", ["LOW"]).LOW) == "LOW"


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        (ptree.DiscreteTest("c", (("p", "q"), None)), ["c in {p, q}", "c not in {p, q}"]),
        (ptree.DiscreteTest("c", (tuple("pqrs"), None), missing=0), ["c in {p, q, r, s} or missing", "c = t"]),
        (ptree.DiscreteTest("c", (tuple("pqrst"), None), missing=1), ["c in {p, q, r, s, t}", "c is missing"]),
        (ptree.ThresholdTest("x", sys.float_info.max, missing=1), ["x is known", "x is missing"]),
        (ptree.ThresholdTest("x", 75.0, missing=0), ["x <= 75 or missing", "x > 75"]),
    ],
)
def test_branches_in_words(test, expected):
    schema = ptree.Schema((ptree.Discrete("c", tuple("pqrst")), ptree.Continuous("x")), ("a",))
    assert [describe_branch(test, branch, schema) for branch in (0, 1)] == expected


def test_a_tree_without_counts_and_a_single_leaf():
    assert ptree.to_text(without_counts()) == "x <= 1.5: a\nx > 1.5: b"
    assert ptree.to_text(attrs.evolve(without_counts().children[0], counts=(3, 1))) == "a (4, 1 wrong)"


def test_max_depth():
    assert ptree.to_text(stored_tree(), max_depth=0) == "... 5 leaves (8)"
    assert ptree.to_text(stored_tree(), max_depth=1).splitlines()[1] == "纹理 = 清晰: ... 2 leaves (4.5)"
    assert ptree.to_text(stored_tree(), max_depth=2) == ptree.to_text(stored_tree())


@pytest.mark.parametrize("write", [ptree.to_text, ptree.to_svg, ptree.to_dot])
def test_bad_arguments(write):
    for max_depth in (-1, 1.5, "2", True):
        with pytest.raises(ptree.PtreeError, match="max_depth"):
            write(stored_tree(), max_depth=max_depth)
    with pytest.raises(ptree.PtreeError, match="expected a tree, not a str"):
        write("tree.json")


def test_lines_stop_growing_in_a_deep_tree():
    lines = ptree.to_text(chain(3000)).splitlines()
    assert len(lines) == 6000
    assert max(map(len, lines)) < 100
    assert lines[-1].strip() == "[3000] x > 2999.5: a (1)"


def test_a_regression_tree():
    tree = steps(2 / 3, 123456.7, -0.000012346, unit="${}")
    assert ptree.to_text(tree).splitlines() == [
        "x <= 0.5: $0.6667 (1)",
        "x > 0.5",
        "├─ x <= 1.5: $123457 (1)",
        "└─ x > 1.5: -$1.235e-05 (1)",
    ]
    assert str(ptree.rules(tree)[1]) == "if 0.5 < x <= 1.5 then $123457 (1)"


@given(st.floats(-1e150, 1e150), st.lists(st.integers(-17, 1).map(lambda power: 10.0**power), max_size=6))
@example(2.0**40, [2.0**-40, 2.0**-39])
@example(9999.6, [8e-5])
def test_leaves_that_differ_never_look_the_same(first, distances):
    numbers = [first, *(first * (1 + distance) for distance in distances)]
    tree = steps(*numbers)
    svg = ptree.to_svg(tree, max_depth=len(numbers))
    for text in ptree.to_text(tree), str(ptree.rules(tree)):
        printed = re.findall(r"(\S+) \(1\)", text)
        assert len(set(printed)) == len(set(numbers))
        assert list(map(float, printed)) == pytest.approx(numbers, rel=5.1e-4, abs=0)
        assert all(f"{each}</title>" in svg for each in printed)


def test_costs_explain_a_label_that_is_not_the_commonest():
    assert ptree.to_text(with_costs()) == "x <= 1.5: ill (6, 4 wrong, cost 4)\nx > 1.5: well (10, 1 wrong, cost 5)"
    assert str(ptree.rules(with_costs())[0]) == "if x <= 1.5 then ill (6, 4 wrong, cost 4)"


def test_surrogates_and_asking_whether_a_value_is_missing():
    tree = with_surrogates()
    assert ptree.to_text(tree).splitlines() == [
        "(if x is missing: z > 7 | <= 7, then c = p | = q)",
        "x <= 1.5: a (2)",
        "x > 1.5 or still missing",
        "├─ z is known: b (3)",
        "└─ z is missing: a (2)",
    ]
    deeper = ptree.ThresholdSplit("z", 0, (tree, tree.children[0]), (6, 3), tree.schema)
    assert ptree.to_text(deeper).splitlines()[1:3] == [
        "│  (if x is missing: z > 7 | <= 7, then c = p | = q)",
        "├─ x <= 1.5: a (2)",
    ]
    assert str(ptree.rules(tree)).splitlines() == [
        "if x <= 1.5 then a (2)",
        "if x > 1.5 and z is known then b (3)",
        "if x > 1.5 and (z is missing) then a (2)",
        "(surrogates stand in for missing values; the tree's text lists them)",
    ]


def test_weights_are_called_weights():
    rows = [{"x": 1, "y": "a", "w": 2}, {"x": 2, "y": "b", "w": 3}]
    tree = ptree.from_json(ptree.to_json(ptree.build(ptree.dataset(rows, "y", "w"))))
    assert ptree.to_text(tree) == "x <= 1.5: a (weight 2)\nx > 1.5: b (weight 3)"
    assert ptree.rules(tree).to_table().split()[:2] == ["rule", "weight"]
    assert all("weight 5" in draw(tree) and "n = " not in draw(tree) for draw in (ptree.to_svg, ptree.to_dot))
    counted = ptree.dataset(rows, "y", counts="w")
    for same in ptree.build(counted), ptree.recount(tree, counted):
        assert ptree.to_text(same) == "x <= 1.5: a (2)\nx > 1.5: b (3)"


def test_a_saved_tree_of_unnamed_rows_remembers_its_weights():
    tree = ptree.build(ptree.dataset([[1], [2]], ["a", "b"], [2, 3]))
    assert ptree.to_text(ptree.from_json(ptree.to_json(tree))) == "x0 <= 1.5: a (weight 2)\nx0 > 1.5: b (weight 3)"


def test_or_missing_is_not_shown_where_no_missing_value_can_come():
    data = ptree.dataset([[1], [2], [3], [3], [None]], list("abccc"), names=["x"])
    tree = ptree.build(data, ptree.Options(missing_policy="learned"))
    assert ptree.to_text(tree) == "x <= 2.5\n├─ x <= 1.5: a (1)\n└─ x > 1.5: b (1)\nx > 2.5 or missing: c (3)"
    assert ptree.to_dot(tree).count("or missing") == 1


def test_tables_of_leaves_without_a_rate_for_each_class():
    numbers = ptree.build(ptree.dataset([[1], [2]], [1.5, 4], names=["x"], regression=True))
    assert ptree.rules(numbers).to_table().splitlines() == [
        "rule      rows  prediction",
        "x <= 1.5     1         1.5",
        "x > 1.5      1           4",
    ]
    many = ptree.build(ptree.dataset([[1]] * 8, list("aabcdefg")))
    assert ptree.rules(many).to_table().splitlines() == [
        "rule    rows  prediction  its rate",
        "always     8           a     25.0%",
    ]
