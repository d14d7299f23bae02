"""The same tests, with counts and labels from other rows (rule 12.2)."""

from itertools import chain

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.engine.pruning import Pruning
from ptree.errors import PtreeError
from ptree.growing import Algorithm, or_default
from ptree.growing import learner as steps_of
from ptree.growing.definition import Recursion, run
from ptree.growing.learners import MakeLeaf, Partition
from ptree.spec.estimates import ErrorBased
from ptree.spec.leaves import empty_leaf, leaf_for, split
from ptree.spec.numeric import with_criterion
from ptree.spec.partition import Node, partition
from ptree.tree.nodes import Leaf, Tree, derived, require_tree
from ptree.tree.schema import Discrete, L
from ptree.tree.traverse import by_depth


def recount(tree: Tree[L], data: Dataset[object], learner: Algorithm | None = None) -> Tree[L]:
    """Send training rows down a tree, and make its counts and labels afresh. The tests stay (rule 12.2).

    A split that gets no rows becomes an empty leaf. The tree itself needs no counts. With a `learner`, its own `leaf`
    step makes the leaves, and its own `partition` step sends the rows down.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2]], ["a", "b"]))
    >>> recount(tree, ptree.dataset([[0], [1], [5]], ["b", "b", "a"])).children
    (Leaf(label='b', counts=(0.0, 2.0)), Leaf(label='a', counts=(1.0, 0.0)))
    """
    rows = training_data(data, tree)
    if learner is None and not tree.schema.regression:
        return Pruning(tree, rows, ErrorBased()).run(prune=False)
    steps = steps_of(or_default(learner, rows))
    recursion: Recursion[Tree[L]] = recounted(tree, Node(rows), steps.partition, steps.leaf)
    return run(recursion)


def recounted(
    tree: Tree[L], node: Node[L], divide: Partition = partition, make_leaf: MakeLeaf = leaf_for
) -> Recursion[Tree[L]]:
    """The definition: `tree_generate`, with the tree making the choices."""
    leaf = make_leaf(node)
    if isinstance(tree, Leaf):
        return leaf
    children: list[Tree[L]] = []
    for child, part in zip(tree.children, divide(node, tree.test), strict=True):
        children.append((yield recounted(child, part, divide, make_leaf)) if part else empty_leaf(leaf))
    return split(tree.test, leaf, tuple(children))


def training_data(data: Dataset[object], tree: Tree[L]) -> Dataset[L]:
    """The rows under the tree's own schema. A value that the tree lacks becomes missing, and a new class is refused."""
    require_tree(tree)
    rows, schema = align(data, tree.schema), tree.schema
    if schema.regression:
        rows = with_criterion(rows, schema.criterion)
    elif (foreign := (rows.targets >= len(schema.classes)) & (rows.weights > 0)).any():
        problem = f"the tree has no class {rows.classes[rows.targets[foreign][0]]!r}, so the row cannot be counted"
        raise data.places.error("y", int(foreign.argmax()), problem)
    if rows.schema.features != schema.features:
        listed = np.array([[len(each.values) if isinstance(each, Discrete) else np.inf] for each in schema.features])
        rows = evolve(rows, cells=np.where(rows.cells < listed, rows.cells, np.nan))
    return evolve(rows, schema=schema)


def node_counts(tree: Tree[L]) -> Floats:
    """Nodes x classes, in the order of `by_depth`. A tree whose splits could not be made leaves is refused."""
    require_tree(tree)
    return derived(tree, _node_counts)


def _node_counts(tree: Tree[L]) -> Floats:
    nodes, regression = by_depth(tree), tree.schema.regression
    for node in nodes:
        lacks_figures = regression and (node.impurity is None or getattr(node, "value", 0) is None)
        if lacks_figures or not (any(node.counts) or (node.counts and not node.children)):
            place = f"a leaf labelled {node.label!r}" if isinstance(node, Leaf) else f"a split on {node.feature!r}"
            what = "value or impurity" if lacks_figures and node.counts else "counts"
            raise PtreeError(f"the tree has no {what} at {place}; give it some with ptree.recount(tree, training_data)")
    return np.fromiter(chain.from_iterable([node.counts for node in nodes]), np.float64).reshape(-1, len(tree.counts))
