"""Ways through a tree. None of them uses the call stack, so depth is no limit."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import TypeAlias, TypeVar

from ptree.recursion import Fork, descend, preorder
from ptree.tree.nodes import Leaf, Tree, require_tree
from ptree.tree.schema import L

R = TypeVar("R")

Path: TypeAlias = tuple[int, ...]
"""The way from the root to a node: which child to take at each step."""


def fold(tree: Tree[L], combine: Callable[[Tree[L], tuple[R, ...]], R]) -> R:
    """Reduce a tree from the leaves up: `combine` gets each node and the results for its children.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"]))
    >>> fold(tree, lambda node, below: f"({' '.join(below)})" if below else node.label)
    '(a (b a))'
    """

    def visit(node: Tree[L]) -> R | Fork[Tree[L], R]:
        return Fork(node.children, partial(combine, node)) if node.children else combine(node, ())

    require_tree(tree)
    return descend(tree, visit)


def subtrees(tree: Tree[L]) -> Iterator[Tree[L]]:
    """Every node, parents first: the order of the printed tree, and of the nodes in its JSON.

    >>> import ptree
    >>> [node.weight for node in subtrees(ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"])))]
    [3.0, 1.0, 2.0, 1.0, 1.0]
    """
    require_tree(tree)
    return preorder(tree, attrgetter("children"))


def walk(tree: Tree[L]) -> Iterator[tuple[Path, Tree[L]]]:
    """Every node with its path, parents first.

    >>> import ptree
    >>> [path for path, node in walk(ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"])))]
    [(), (0,), (1,), (1, 0), (1, 1)]
    """

    def below(visit: tuple[Path, Tree[L]]) -> list[tuple[Path, Tree[L]]]:
        path, node = visit
        return [((*path, branch), child) for branch, child in enumerate(node.children)]

    require_tree(tree)
    return preorder(((), tree), below)


def leaves(tree: Tree[L]) -> tuple[Leaf[L], ...]:
    """The leaves, empty ones included, from first to last.

    >>> import ptree
    >>> [leaf.label for leaf in leaves(ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"])))]
    ['a', 'b', 'a']
    """
    return tuple(node for node in subtrees(tree) if isinstance(node, Leaf))


def size(tree: Tree[L]) -> int:
    """The number of nodes, leaves included.

    >>> import ptree
    >>> size(ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"])))
    5
    """
    return sum(1 for _ in subtrees(tree))


def depth(tree: Tree[L]) -> int:
    """The number of tests on the longest path; 0 for a single leaf.

    >>> import ptree
    >>> depth(ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"])))
    2
    """

    def deepest(node: Tree[L], below: tuple[int, ...]) -> int:
        return max(below, default=-1) + 1

    return fold(tree, deepest)
