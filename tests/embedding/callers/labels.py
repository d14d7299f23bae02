"""Right use. Both checkers must pass it, and it runs, so that what is inferred is also what comes back."""

from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from io import StringIO
from typing import TypeVar, assert_never, assert_type

import numpy as np
from numpy.typing import NDArray

import ptree
from ptree import Dataset, DiscreteSplit, Leaf, ThresholdSplit, Tree

L = TypeVar("L")


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


X: list[list[float]] = [[1.0], [2.0]]


def gives(data: Dataset[L], kind: type[L]) -> None:
    assert type(ptree.predict_one(ptree.build(data), [1.0])) is kind


gives(assert_type(ptree.dataset(X, ["a", "b"]), Dataset[str]), str)
gives(assert_type(ptree.dataset(X, [0, 1]), Dataset[int]), int)
gives(assert_type(ptree.dataset(X, range(2)), Dataset[int]), int)
gives(assert_type(ptree.dataset(X, (row[0] > 1 for row in X)), Dataset[bool]), bool)
gives(assert_type(ptree.dataset(X, [False, True]), Dataset[bool]), bool)
gives(assert_type(ptree.dataset(X, [Colour.RED, Colour.BLUE], classes=Colour), Dataset[Colour]), Colour)

# NumPy's scalars come back as Python's.
gives(assert_type(ptree.dataset(np.zeros((2, 1)), np.array([0, 1], np.int64)), Dataset[int]), int)
gives(assert_type(ptree.dataset(X, np.array([0, 1], np.uint8), np.ones(2)), Dataset[int]), int)
gives(assert_type(ptree.dataset(X, np.array(["a", "b"], np.str_)), Dataset[str]), str)
gives(assert_type(ptree.dataset(X, np.zeros(2) > 0), Dataset[bool]), bool)
gives(assert_type(ptree.dataset(X, [np.int64(0), np.int64(1)]), Dataset[int]), int)

# What the checker cannot know is `object`, until the caller states it. Each is assigned first, so that the expected
# type cannot guide the inference.
loaded = np.asarray(memoryview(b"ab"))
unknown = ptree.dataset(X, loaded)
assert_type(unknown, Dataset[object])
objects = ptree.dataset(X, np.array(["a", "b"], np.object_))
assert_type(objects, Dataset[object])
decimals = ptree.dataset(X, [Decimal(1), Decimal(2)])
assert_type(decimals, Dataset[object])
gives(assert_type(ptree.dataset(X, loaded, label_type=int), Dataset[int]), int)

rows: list[dict[str, str | float | None]] = [{"x": 1.0, "colour": "red"}, {"x": 2.0, "colour": "blue"}]
data = ptree.dataset(rows, "colour", label_type=Colour)
gives(assert_type(data, Dataset[Colour]), Colour)

tree = ptree.build(data, ptree.Options(criterion="gini", discrete="subset"))
assert_type(tree, Tree[Colour])
assert_type(ptree.predict_one(tree, rows[0]), Colour)
assert_type(ptree.predict(tree, rows), list[Colour])
assert_type(ptree.predict_proba(tree, X), NDArray[np.float64])
assert_type(ptree.leaves(tree)[0].label, Colour)
assert_type(ptree.pre_prune(tree, data), Tree[Colour])
assert_type(ptree.prune_reduced_error(tree, data), Tree[Colour])
assert_type(ptree.prune_error_based(tree, data), Tree[Colour])
assert_type(ptree.prune_cost_complexity(tree, 0.1), Tree[Colour])
assert_type(ptree.cost_complexity_path(tree)[0].tree, Tree[Colour])
assert_type(ptree.choose_alpha(data, folds=2, seed=0).tree, Tree[Colour])
assert_type(ptree.recount(tree, data), Tree[Colour])
assert_type(ptree.replace(tree, [0], ptree.subtree(tree, [1])), Tree[Colour])
assert_type(ptree.from_json(ptree.to_json(tree), Colour), Tree[Colour])
assert ptree.predict_one(ptree.from_json(ptree.to_json(tree), Colour), [1.0]) is Colour.RED
assert_type(ptree.textbook.load("weather"), Dataset[str])
ptree.Options(criterion=lambda shares: 1 - shares.max())


def learn(labels: Sequence[L]) -> Tree[L]:
    return ptree.build(ptree.dataset(X, labels))


def resampled(data: Dataset[L], chosen: list[int]) -> Dataset[L]:
    whole = ptree.dataset(data.rows, data.labels, data.weights, data.features, classes=data.classes)
    some = ptree.dataset([whole.rows[i] for i in chosen], [whole.labels[i] for i in chosen])
    return ptree.reweigh(ptree.reweigh(some, "balanced"), {some.labels[0]: 2})


gives(resampled(data, [0, 1, 1]), Colour)
assert_type(ptree.dataset(X, [1.5, 2], regression=True), Dataset[float])
assert_type(ptree.read_csv(StringIO("x,y\n1,2.5"), regression=True, separator=","), Dataset[float])
assert_type(ptree.read_csv(StringIO("x,colour\n1,red"), like=tree, missing=["-"]), Dataset[Colour])


def first_label(node: Tree[L]) -> L:
    match node:
        case Leaf(label):
            return label
        case DiscreteSplit(children=children) | ThresholdSplit(children=children):
            return first_label(children[0])
        case _:
            assert_never(node)


assert assert_type(first_label(learn(["a", "b"])), str) == "a"
