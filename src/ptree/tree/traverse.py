"""Functions that traverse a tree. None of them uses the call stack, so depth is no limit."""

from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import TypeAlias, TypeVar

from ptree.tree.nodes import Leaf, Tree, preorder, require_tree
from ptree.tree.schema import L

R = TypeVar("R")

Path: TypeAlias = tuple[int, ...]
"""Where a node is: which child to take at each step."""


def fold(tree: Tree[L], combine: Callable[[Tree[L], tuple[R, ...]], R]) -> R:
    """Reduce a tree from the leaves up: `combine` gets each node and the results for its children.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"]))
    >>> fold(tree, lambda node, below: f"({' '.join(below)})" if below else node.label)
    '(a (b a))'
    """
    results = deque[R]()  # going backwards, the children of each node are the oldest results left
    for node in reversed(by_depth(tree)):
        below = tuple([results.pop() for _ in node.children][::-1]) if node.children else ()
        results.appendleft(combine(node, below))
    return results[0]


def by_depth(tree: Tree[L]) -> list[Tree[L]]:
    """Every node, a depth at a time."""
    require_tree(tree)
    nodes = [tree]
    for node in nodes:
        nodes += node.children
    return nodes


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
    return len(by_depth(tree))


def depth(tree: Tree[L]) -> int:
    """The number of tests on the longest path; 0 for a single leaf.

    >>> import ptree
    >>> depth(ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"])))
    2
    """
    return fold(tree, lambda _, below: max(below, default=-1) + 1)


def differences(tree: Tree[L], other: Tree[L]) -> Iterator[tuple[Path, Tree[L], Tree[L]]]:
    """The highest places where two trees have different tests, or only one has a test; with the node of each."""

    def differ(a: Tree[L], b: Tree[L]) -> bool:
        return getattr(a, "test", None) != getattr(b, "test", None)

    def below(visit: tuple[Path, Tree[L], Tree[L]]) -> list[tuple[Path, Tree[L], Tree[L]]]:
        path, a, b = visit
        pairs = () if differ(a, b) else zip(a.children, b.children, strict=True)
        return [((*path, branch), *pair) for branch, pair in enumerate(pairs)]

    return (visit for visit in preorder((Path(), tree, other), below) if differ(*visit[1:]))
