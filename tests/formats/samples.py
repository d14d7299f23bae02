"""Trees that the tests of every format share."""

import math
import operator
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from pathlib import Path
from statistics import mean, pvariance

import ptree
from ptree import (
    Continuous,
    Discrete,
    DiscreteSplit,
    DiscreteTest,
    Leaf,
    Schema,
    Surrogate,
    ThresholdSplit,
    ThresholdTest,
)
from ptree.tree.notation import TableSettings

STORED = Path(__file__).with_name("stored-format-1.json").read_text(encoding="utf-8")

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

ODD_TEXTS = [
    *("O'Neil", '"', "<b>", "1,5", "a\nb", "a\r", "", " ", " a", "&amp;", "]]>", "]", "\\", "\\N", "\\G\\n", "{a}"),
    *("\x00", "\x1b[2J", "\x7f", "\x85", "\u2028", "\u202e", "\ud800", "\uffff", "a or missing", "a: b", "a (3)"),
    *("</text><script>alert(1)</script>", '"]; n0 -> n9 [label="', "好瓜", "😀", "... 2 leaves", "[25] x", "└─ x"),
]


def nearest(number):
    """Numbers of 15 digits on both sides of this one. If a test routes them rightly, it routes them all."""
    down, up = Context(15, ROUND_FLOOR), Context(15, ROUND_CEILING)
    low, high = down.plus(Decimal(number)), up.plus(Decimal(number))
    return [x for x in (down.next_minus(low), low, high, up.next_plus(high)) if math.isfinite(x)]


def stored_tree():
    """The tree of stored-format-1.json, which uses every part of the format."""
    features = Discrete("纹理", ("模糊", "清晰", "稍糊")), Continuous("humidity"), Discrete("grade", (1, 2.5, "3+"))
    schema = Schema(features, ("no", "yes"))
    empty = Leaf("no", (0, 0), schema, (0.75, 0.25))
    below = Leaf("yes", (0, 1), schema), Leaf("no", (3, 0.5), schema)
    humidity = ThresholdSplit("humidity", 0.1 + 0.2, below, (3, 1.5), schema, missing=1)
    below = Leaf("yes", (0, 0.5), schema), Leaf("no", (3, 0), schema)
    grade = DiscreteSplit("grade", ((2.5,), None), below, (3, 0.5), schema)
    return DiscreteSplit("纹理", (("模糊",), ("清晰",), ("稍糊",)), (empty, humidity, grade), (6, 2), schema)


def without_counts():
    schema = Schema((Continuous("x"),), ("a", "b"))
    return ThresholdSplit("x", 1.5, (Leaf("a", (), schema), Leaf("b", (), schema)), (), schema)


def tree_saying(text):
    """A stump in which the feature's name, its first value and the first class are all this text."""
    schema = Schema((Discrete(text, (text, "other")),), (text, "other"))
    children = Leaf(text, (1, 0), schema), Leaf("other", (0, 1), schema)
    return DiscreteSplit(text, ((text,), ("other",)), children, (1, 1), schema)


def fan(branches):
    """One split on a column of ids, where id i weighs i + 1."""
    ids = range(branches)
    return ptree.build(ptree.dataset([[f"id{i:05}"] for i in ids], [i % 2 for i in ids], [i + 1 for i in ids]))


def full(depth):
    """Every branch goes down to this depth."""
    schema = Schema((Continuous("x"),), ("a", "b"))
    tree = Leaf("a", (2, 1), schema)
    for level in range(depth):
        tree = ThresholdSplit("x", level, (tree, tree), tuple(2 * count for count in tree.counts), schema)
    return tree


def steps(*numbers, unit=None):
    """A regression tree that says each of these numbers in turn, for x = 0, 1, 2 and so on."""
    schema = Schema((Continuous("x"),), (), "squared_error", reading=TableSettings("y", unit=unit))
    tree = Leaf(float(numbers[-1]), (1,), schema, impurity=0.0)
    for x in reversed(range(len(numbers) - 1)):
        first, rest = Leaf(float(numbers[x]), (1,), schema, impurity=0.0), numbers[x:]
        figures = {"value": float(mean(rest)), "impurity": float(pvariance(rest))}
        tree = ThresholdSplit("x", x + 0.5, (first, tree), (len(rest),), schema, **figures)
    return tree


def with_costs():
    """Taking the ill for well costs 5."""
    schema = Schema((Continuous("x"),), ("ill", "well"), costs=((0, 5), (1, 0)))
    return ThresholdSplit("x", 1.5, (Leaf("ill", (2, 4), schema), Leaf("well", (1, 9), schema)), (3, 13), schema)


def with_surrogates():
    """x has two surrogates, and the second has no branch for "r". Below it, the tree asks whether z is missing."""
    schema = Schema((Continuous("x"), Continuous("z"), Discrete("c", tuple("pqr"))), ("a", "b"))
    a, b = Leaf("a", (2, 0), schema), Leaf("b", (0, 3), schema)
    asks = ThresholdSplit("z", sys.float_info.max, (b, a), (2, 3), schema, missing=1)
    surrogates = Surrogate(ThresholdTest("z", 7), (1, 0)), Surrogate(DiscreteTest("c", (("p",), ("q",))), (0, 1))
    return ThresholdSplit("x", 1.5, (a, asks), (4, 3), schema, missing=1, surrogates=surrogates)
