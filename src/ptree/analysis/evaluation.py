"""How often a tree is right, and what it mistakes for what."""

from collections.abc import Sequence
from math import fsum
from typing import Generic

import numpy as np
from attrs import frozen
from toolz import merge_with

from ptree.data.align import align
from ptree.data.labelled import Dataset
from ptree.formats.wording import aligned, percent, show, show_weight
from ptree.prediction.batch import predict_positions
from ptree.prediction.flat import flat
from ptree.splits.fast.exact import sums_by
from ptree.tree.nodes import Tree
from ptree.tree.schema import L, L_co

WIDEST_TABLE = 30
"""With more classes than this, the confusion table is printed as a list of its filled cells."""


@frozen
class Evaluation(Generic[L_co]):
    """The weight of the rows of each actual class that got each predicted class."""

    classes: tuple[L_co, ...]
    """The tree's, followed by any that only the data has."""
    outcomes: tuple[tuple[L_co, L_co, float], ...]
    """Actual class, predicted class and weight, for the pairs that occur."""

    @property
    def weight(self) -> float:
        """The weight of all the rows."""
        return fsum(weight for _, _, weight in self.outcomes)

    @property
    def correct(self) -> float:
        """The weight of the rows that got their own class."""
        return fsum(weight for actual, predicted, weight in self.outcomes if actual == predicted)

    @property
    def accuracy(self) -> float:
        return self.correct / self.weight

    @property
    def confusion(self) -> tuple[tuple[float, ...], ...]:
        """`confusion[i][j]` is the weight of `classes[i]` that was predicted as `classes[j]`."""
        weights = _by_pair(self)
        return tuple(tuple(weights.get((i, j), 0.0) for j in self.classes) for i in self.classes)

    def __str__(self) -> str:
        among = set(self.classes)
        names = {label: show(label, among) for label in self.classes}
        if len(names) > WIDEST_TABLE:
            table = [["actual", "predicted", "weight"]]
            table += [[names[actual], names[guess], show_weight(weight)] for actual, guess, weight in self.outcomes]
        else:
            table = [["actual \\ predicted", *names.values()]]
            table += [[name, *map(show_weight, row)] for name, row in zip(names.values(), self.confusion, strict=True)]
        summary = f"accuracy {percent(self.accuracy)} ({show_weight(self.correct)} of {show_weight(self.weight)})"
        return f"{summary}\n\n{aligned(table)}"


def evaluate(tree: Tree[L], data: Dataset[object]) -> Evaluation[L]:
    """Weighted accuracy and the confusion table of the labels that `predict` gives.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2]], ["low", "high"]))
    >>> print(evaluate(tree, ptree.dataset([[0], [1], [3]], ["low", "high", "high"], weights=[2, 1, 1])))
    accuracy 75.0% (3 of 4)
    <BLANKLINE>
    actual \\ predicted  high  low
    high                   1    1
    low                    0    2
    """
    arrays = flat(tree)
    held = align(data, tree.schema)
    classes, live = held.classes, held.weights > 0  # a row of weight 0 is as if absent (rule 1.2)
    predicted = predict_positions(arrays, held.cells if live.all() else held.cells[:, live])
    pairs, pair = np.unique(held.targets[live] * len(classes) + predicted, return_inverse=True)
    weights = zip(pairs.tolist(), sums_by(pair, held.weights[live], len(pairs)).tolist(), strict=True)
    return Evaluation(classes, tuple((classes[i // len(classes)], classes[i % len(classes)], w) for i, w in weights))


def pooled(evaluations: Sequence[Evaluation[L]]) -> Evaluation[L]:
    """The evaluation of all their rows together."""
    classes = tuple(dict.fromkeys(label for each in evaluations for label in each.classes))
    position = {label: i for i, label in enumerate(classes)}
    weights = merge_with(fsum, *map(_by_pair, evaluations))
    pairs = sorted(weights, key=lambda pair: (position[pair[0]], position[pair[1]]))
    return Evaluation(classes, tuple((*pair, weights[pair]) for pair in pairs))


def _by_pair(evaluation: Evaluation[L]) -> dict[tuple[L, L], float]:
    return {(actual, predicted): weight for actual, predicted, weight in evaluation.outcomes}
