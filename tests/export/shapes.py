"""Trees of a given shape, made by hand."""

from itertools import count

import ptree
from ptree import Continuous, Leaf, Schema, Surrogate, ThresholdSplit, ThresholdTest

CLASSES = Schema((Continuous("x"), Continuous("y")), ("a", "b"))
NUMBERS = Schema(CLASSES.features, (), "squared_error")


def leaf(number, schema=CLASSES, weight=1.0):
    if schema.regression:
        return Leaf((-1) ** number * (number + 0.1), (weight,), schema)
    return Leaf("ab"[number % 2], ((3 * weight, weight), (weight, 2 * weight))[number % 2], schema)


def split(feature, threshold, children, missing=None, surrogates=()):
    counts = tuple(map(sum, zip(*(child.counts for child in children), strict=True)))
    return ThresholdSplit(feature, threshold, children, counts, children[0].schema, missing, surrogates)


def chain(depth, schema=CLASSES, missing=None, surrogates=0):
    """Each split has one leaf, on alternate sides."""
    tree = leaf(0, schema)
    for level in range(1, depth + 1):
        children = (leaf(level, schema), tree) if level % 2 else (tree, leaf(level, schema))
        others = (Surrogate(ThresholdTest("y", 1e-300), (1, 0)),) * surrogates
        tree = split("x", (-1) ** level * level / 10, children, missing, others)
    return tree


def full(depth, schema=CLASSES, missing=None, surrogates=0):
    """Every leaf is at this depth, and `x` = 0, 1, 2, ... reach them in turn."""
    numbers = count()
    level = [(start, leaf(next(numbers), schema)) for start in range(2**depth)]
    others = (Surrogate(ThresholdTest("y", 1e-300), (1, 0)),) * surrogates
    while len(level) > 1:
        pairs = zip(level[::2], level[1::2], strict=True)
        level = [(start, split("x", cut - 0.5, (a, b), missing, others)) for (start, a), (cut, b) in pairs]
    return level[0][1]


def booster(trees, link, classes=(), start=(0.25,)):
    schema = Schema(CLASSES.features, classes) if classes else NUMBERS
    return ptree.Ensemble(tuple(trees), schema, "sum", start, tuple(i % len(start) for i in range(len(trees))), link)
