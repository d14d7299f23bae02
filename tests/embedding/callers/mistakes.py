"""Wrong use. Each checker must object to the lines that are marked, and to no others."""

from typing import assert_never

import numpy as np
import polars as pl

import ptree
from ptree.estimator import TreeClassifier

X = [[1.0], [2.0]]
data = ptree.dataset(X, ["a", "b"])
tree = ptree.build(data)
frame = pl.DataFrame({"x": [1], "label": ["a"]})

number: int = ptree.predict_one(tree, [1.0])  # wrong
numbers: list[int] = ptree.predict(ptree.prune_error_based(tree, data), X)  # wrong
other: ptree.Tree[int] = ptree.prune_cost_complexity(tree, 0.1)  # wrong
scalar: np.int64 = ptree.dataset(X, np.array([0, 1], np.int64)).classes[0]  # wrong
unstated: str = ptree.dataset(frame, frame["label"]).classes[0]  # wrong
misstated: str = ptree.dataset(frame, "label", label_type=int).classes[0]  # wrong
named: str = ptree.dataset(frame, "label").classes[0]  # wrong
price: str = ptree.dataset(frame, "x", regression=True).labels[0]  # wrong
ptree.reweigh(data, "even")  # wrong
ptree.read_csv("data.csv", seperator=";")  # wrong
ptree.dataset(frame.lazy(), ["a"])  # wrong
ptree.Options(criterion="giny")  # wrong
ptree.Options(discrete="binary")  # wrong
ptree.Options(maxdepth=3)  # wrong
ptree.Options(missing_policy="drop")  # wrong
ptree.build(X)  # wrong
texts: ptree.Tree[str] = ptree.build(ptree.dataset(X, [1, 2], regression=True), ptree.REGRESSION)  # wrong
ptree.build(data, ptree.learner(ptree.CART).stop)  # wrong
ptree.bulid(data)  # wrong
ptree.leaves(tree)[0].label = "b"  # wrong
print(tree.label)  # wrong
TreeClassifier(prune="error")  # wrong
TreeClassifier().fit(X, [0, 1]).predict_probability(X)  # wrong


def forgets_thresholds(node: ptree.Tree[str]) -> str:
    match node:
        case ptree.Leaf(label):
            return label
        case ptree.DiscreteSplit(feature):
            return feature
        case _:
            assert_never(node)  # wrong
