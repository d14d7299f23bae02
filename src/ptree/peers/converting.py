"""From a library's arrays to ptree's own trees. All of the library's routing ends up in ordinary splits."""

import numpy as np
from attrs import evolve

from ptree import limits
from ptree.arrays import Floats
from ptree.errors import PtreeError
from ptree.peers.float32 import LEFT, RIGHT
from ptree.peers.stored import Interval, StoredModel, StoredTree
from ptree.tree.ensemble import Ensemble, for_numbers
from ptree.tree.nodes import DiscreteSplit, Leaf, ThresholdSplit, Tree
from ptree.tree.schema import L, Schema, Value


def ensemble_of(model: StoredModel) -> Ensemble[Value]:
    """The trees that the model predicts with, and how they combine."""
    used = model.trees[: model.used]
    if sum(map(_most_nodes, used)) > limits.MAX_ENSEMBLE_NODES:
        has_marker = any(tree.read_as_missing for tree in used)
        advice = "mark missing values with NaN in place of a number" if has_marker else "use fewer or smaller trees"
        raise PtreeError(f"the model needs more than the limit of {limits.MAX_ENSEMBLE_NODES:,} nodes; {advice}")
    trees: list[Tree[Value]]
    if model.combine == "sum":
        schema = for_numbers(model.schema)
        scaled = (as_addend(tree, scale) for tree, scale in zip(used, model.scales, strict=False))
        trees = [nodes_of(tree, schema)[0] for tree in scaled]
    else:
        trees = [nodes_of(tree, model.schema)[0] for tree in used]
    how = model.combine, model.start, model.outputs[: model.used], model.link
    return Ensemble(tuple(trees), model.schema, *how, model.precision, model.refuses)


def as_addend(tree: StoredTree, scale: float) -> StoredTree:
    """A booster's tree with the numbers that it adds. Only its leaves have numbers, and no node has an impurity."""
    return evolve(tree, value=np.where(tree.left[:, None] < 0, tree.value * scale, np.nan), impurity=None)


def nodes_of(tree: StoredTree, schema: Schema[L]) -> dict[int, Tree[L]]:
    """Each node that can be reached, by its number in the library's arrays."""
    left, right, feature, threshold = (each.tolist() for each in (tree.left, tree.right, tree.feature, tree.threshold))
    missing = np.where(tree.missing_left, LEFT, RIGHT).tolist()
    labels, counts = _labels_and_counts(tree, schema)
    absent = [None] * len(left)
    values = _known(tree.value[:, 0]) if schema.regression else absent
    impurities = _known(tree.impurity) if schema.regression and tree.impurity is not None else absent

    nodes: dict[int, Tree[L]] = {}
    for i in _children_first(left, right):
        if left[i] < 0:
            nodes[i] = Leaf(labels[i], counts[i], schema, None, impurities[i])
            continue
        name = schema.names[feature[i]]
        rest = (nodes[left[i]], nodes[right[i]]), counts[i], schema, missing[i], (), values[i], impurities[i]
        if i in tree.categories:
            listed = schema.discrete(name).values
            nodes[i] = DiscreteSplit(name, (tuple([listed[code] for code in sorted(tree.categories[i])]), None), *rest)
        elif i in tree.read_as_missing:
            nodes[i] = _with_missing_interval(ThresholdSplit(name, threshold[i], *rest), tree.read_as_missing[i])
        else:
            nodes[i] = ThresholdSplit(name, threshold[i], *rest)
    return nodes


def _children_first(left: list[int], right: list[int]) -> list[int]:
    order = [0]
    for node in order:
        if left[node] >= 0:
            order += left[node], right[node]
    return order[::-1]


def _known(figures: Floats) -> list[float | None]:
    known: list[float | None] = np.where(np.isfinite(figures), figures, np.array(None)).tolist()
    return known


def _labels_and_counts(tree: StoredTree, schema: Schema[L]) -> tuple[list[L], list[tuple[float, ...]]]:
    if not np.isfinite(tree.value[tree.left < 0]).all():
        raise PtreeError("a leaf of the model is NaN or infinite; its training has overflowed")
    if (tree.weight < 0).any() or not (schema.regression or (tree.value >= 0).all()):
        raise PtreeError("the model has a node without positive weight; negative sample_weight is not supported")
    if schema.regression:
        return tree.value[:, 0].tolist(), list(zip(tree.weight.tolist()))
    # The model keeps only shares. Where whole counts give exactly those shares, they are the counts.
    weights = tree.weight[:, None]
    whole = (tree.value * weights).round()
    is_exact = ((whole.sum(axis=1, keepdims=True) == weights) & (whole / weights == tree.value)).all(axis=1)
    counts = np.where(is_exact[:, None], whole, tree.value * weights)
    return [schema.classes[c] for c in tree.value.argmax(axis=1).tolist()], list(map(tuple, counts.tolist()))


def _with_missing_interval(split: ThresholdSplit[L], interval: Interval) -> Tree[L]:
    """The splits that send an interval of numbers, such as those that round to 0, the way of a missing value.

    If the interval lies within the other branch's side of the threshold, the number line falls into four parts, which
    go left, right, left and right. Each child then appears twice.
    """
    (low, high), threshold = interval, split.threshold
    if not _cuts_a_side(threshold, split.missing == LEFT, interval):
        return evolve(split, threshold=max(threshold, high) if split.missing == LEFT else min(threshold, low))
    first, middle, last = sorted([threshold, low, high])
    halves = evolve(split, threshold=first), evolve(split, threshold=last)
    return evolve(split, threshold=middle, children=halves)


def _cuts_a_side(threshold: float, missing_left: bool, interval: Interval) -> bool:
    low, high = interval
    return threshold < low if missing_left else high < threshold


def _most_nodes(tree: StoredTree) -> int:
    """The size of the converted tree, where a child that appears twice counts twice."""
    if not tree.read_as_missing:
        return len(tree.left)
    left, right, sizes = tree.left.tolist(), tree.right.tolist(), dict[int, int]()
    for i in _children_first(left, right):
        sizes[i] = 1 if left[i] < 0 else 1 + sizes[left[i]] + sizes[right[i]]
        if i in tree.read_as_missing and _cuts_a_side(tree.threshold[i], tree.missing_left[i], tree.read_as_missing[i]):
            sizes[i] = 1 + 2 * sizes[i]
    return sizes[0]
