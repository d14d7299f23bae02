"""A tree with its nodes numbered, so that a pruner need only say which splits to cut."""

from collections.abc import Sequence
from functools import partial
from typing import Generic

import numpy as np
from attrs import frozen

from ptree.arrays import Floats
from ptree.errors import PtreeError
from ptree.prediction.flat import flat
from ptree.recursion import Fork, descend
from ptree.tree.nodes import Leaf, Split, Tree, leaf, split
from ptree.tree.schema import L, L_co


@frozen(eq=False)
class Outline(Generic[L_co]):
    """Nodes are numbered depth by depth, and the root is 0."""

    nodes: tuple[Tree[L_co], ...]
    counts: Floats
    """Nodes x classes."""
    bottom_up: list[tuple[int, slice]]
    """Each split and its children, after all the splits below it."""


def outline(tree: Tree[L]) -> Outline[L]:
    """Number the nodes of a tree that has counts."""
    require_tree_counts(tree)
    arrays = flat(tree)
    splits = arrays.routes.width.nonzero()[0][::-1]
    first, width = arrays.first_child[splits], arrays.routes.width[splits]
    children = map(slice, first.tolist(), (first + width).tolist())
    counts = np.array([node.counts for node in arrays.nodes], np.float64)
    return Outline(arrays.nodes, counts, list(zip(splits.tolist(), children, strict=True)))


def require_tree_counts(tree: Tree[L]) -> None:
    """Refuse a tree whose splits could not be made leaves (rule 14.4)."""
    for node in flat(tree).nodes:
        if not node.counts or (node.children and not any(node.counts)):
            place = f"a leaf labelled {node.label!r}" if isinstance(node, Leaf) else f"a split on {node.feature!r}"
            raise PtreeError(f"the tree has no counts at {place}; give it some with ptree.recount(tree, training_data)")


def cut_where(tree: Tree[L], cuts: Sequence[bool]) -> Tree[L]:
    """The tree with a leaf in place of each split that is marked, by its number (rule 10.2)."""
    nodes, first_child = flat(tree).nodes, flat(tree).first_child.tolist()

    def visit(number: int) -> Tree[L] | Fork[int, Tree[L]]:
        node, first = nodes[number], first_child[number]
        if isinstance(node, Leaf):
            return node
        if cuts[number]:
            return leaf(node.counts, node.schema)
        return Fork(range(first, first + len(node.children)), partial(with_children, node))

    # mypy joins the three kinds of node into their private base class.
    return descend(0, visit)  # type: ignore[return-value, arg-type]


def with_children(node: Split[L], children: tuple[Tree[L], ...]) -> Tree[L]:
    """The same split over other children."""
    return split(node.test, node.counts, node.schema, children)


def errors(counts: Floats) -> Floats:
    """The weight outside the heaviest class, for each row of counts. Adding up the rest loses nothing to cancellation.

    >>> errors(np.array([[1.0, 5.0, 2.0], [1e30, 1.0, 0.0]]))
    array([3., 1.])
    """
    rest: Floats = np.sort(counts, axis=1)[:, :-1].sum(axis=1)
    return rest
