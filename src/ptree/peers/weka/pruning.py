"""What J48 does to a tree once it is grown."""

from statistics import NormalDist

import numpy as np

from ptree.data.dataset import Dataset
from ptree.engine.pruning import Pruning
from ptree.peers.weka.scoring import SLACK, exceeds, majority
from ptree.pruning.recounting import training_data
from ptree.spec.estimates import ErrorBased
from ptree.spec.leaves import cut
from ptree.tree.nodes import Counts, Leaf, Tree, shares, with_children
from ptree.tree.schema import L, Schema
from ptree.tree.traverse import fold

LEAST_SAVING = 1e-3
"""A subtree must save more training errors than this, or it is collapsed."""


def collapse(tree: Tree[L]) -> Tree[L]:
    """Make a leaf of each subtree that gets no more training weight right than that leaf would.

    >>> import ptree
    >>> collapse(ptree.build(ptree.dataset([[1], [2], [2], [2]], ["a", "a", "a", "b"])))
    Leaf(label='a', counts=(3.0, 1.0))
    """

    def collapsed(node: Tree[L], below: tuple[tuple[Tree[L], float], ...]) -> tuple[Tree[L], float]:
        """The node, and the errors of the leaves that it had before any were collapsed."""
        if isinstance(node, Leaf):
            return node, errors(node.counts)
        children, errors_below = zip(*below, strict=True)
        if sum(errors_below) >= errors(node.counts) - LEAST_SAVING:
            return cut(node), sum(errors_below)
        return with_children(node, children), sum(errors_below)

    return fold(tree, collapsed)[0]


def prune(tree: Tree[L], data: Dataset[L], confidence_factor: float, subtree_raising: bool) -> Tree[L]:
    """Error-based pruning (rule 12), with J48's slack in every comparison and its confidence factor in float32."""
    confidence = np.float32(confidence_factor)
    z = NormalDist().inv_cdf(float(np.float32(1) - confidence))
    rule = ErrorBased(float(confidence), subtree_raising, z, lambda a, b: ~exceeds(b, a), SLACK)
    return Pruning(tree, training_data(data, tree), rule).run(prune=True)


def relabel(tree: Tree[L]) -> Tree[L]:
    """Give every leaf the answer that J48 would."""

    def relabelled(node: Tree[L], parent: Counts) -> Tree[L]:
        return labelled_leaf(node.counts, node.schema, parent) if isinstance(node, Leaf) else node

    def with_leaves(node: Tree[L], below: tuple[Tree[L], ...]) -> Tree[L]:
        if isinstance(node, Leaf):
            return node
        return with_children(node, tuple([relabelled(child, node.counts) for child in below]))

    return relabelled(fold(tree, with_leaves), tree.counts)


def labelled_leaf(counts: Counts, schema: Schema[L], parent: Counts) -> Leaf[L]:
    """Rules 7.7 and 7.8 with J48's slack: a leaf that weighs no more than `SLACK` counts as empty."""
    if exceeds(sum(counts), 0):
        return Leaf(schema.classes[majority(counts)], counts, schema)
    return Leaf(schema.classes[majority(parent)], counts, schema, shares(parent))


def errors(counts: Counts) -> float:
    """The weight outside the majority class."""
    return sum(counts) - counts[majority(counts)]
