"""What J48 does to a tree once it is grown, and whether a given tree had that done to it."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from ptree.data.dataset import Dataset
from ptree.engine.pruning import Pruning
from ptree.growing.building import build
from ptree.growing.definition import Recursion, run, tree_generate
from ptree.growing.learners import Dialect, Learner
from ptree.peers.weka.scoring import SLACK, exceeds, majority
from ptree.pruning.recounting import training_data
from ptree.spec.estimates import ErrorBased
from ptree.spec.leaves import Stop, cut, empty_leaf, split
from ptree.spec.partition import Node
from ptree.tree.nodes import Counts, Leaf, Tree, shares, with_children
from ptree.tree.schema import L, Schema
from ptree.tree.traverse import Path, differences, fold

LEAST_SAVING = 1e-3
"""A subtree must save more training errors than this, or it is collapsed."""

KEPT = Stop("J48", "J48 keeps a split here, after collapsing and pruning")
CUT = Stop("J48", "J48 makes a leaf here, by collapsing or pruning")
RAISED = Stop("J48", "J48 raises the heaviest child into this split's place")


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
    """Rules 7.7 and 7.8 with J48's slack: a leaf that weighs no more than that counts as empty."""
    if exceeds(sum(counts), 0):
        return Leaf(schema.classes[majority(counts)], counts, schema)
    return Leaf(schema.classes[majority(parent)], counts, schema, shares(parent))


def errors(counts: Counts) -> float:
    """The weight outside the majority class."""
    return sum(counts) - counts[majority(counts)]


def wrongly_pruned(tree: Tree[L], data: Dataset[L], dialect: Dialect) -> Iterator[tuple[Path, Stop]]:
    """Grow the tree's leaves on, finish the result, and say where that is not the tree."""
    from_own = list(_differences(tree, dialect.finish(build(data, dialect), data)))
    if not from_own:
        return  # J48's own tree, whose raised subtrees would grow on differently
    whole: Tree[L] = run(_grown_on(tree, Node(data), dialect.learner))
    found = list(_differences(tree, dialect.finish(whole, data)))
    # For the same reason, J48's own tree with more splits cut has no other fault than that.
    yield from from_own if found and all(stop is KEPT for _, stop in from_own) else found


def _grown_on(tree: Tree[L], node: Node[L], learner: Learner) -> Recursion[Tree[L]]:
    if isinstance(tree, Leaf):
        return (yield tree_generate(node, learner))
    leaf, children = learner.leaf(node), list[Tree[L]]()
    for child, part in zip(tree.children, learner.partition(node, tree.test), strict=True):
        children.append((yield _grown_on(child, part, learner)) if part else empty_leaf(leaf))
    return split(tree.test, leaf, tuple(children))


def _differences(theirs: Tree[L], ours: Tree[L]) -> Iterator[tuple[Path, Stop]]:
    return (
        (path, KEPT if not a.children else RAISED if b.children else CUT) for path, a, b in differences(theirs, ours)
    )
