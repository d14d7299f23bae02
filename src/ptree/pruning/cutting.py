"""What the pruners that only cut have in common: each gives a verdict on some splits, and then the cuts are made.

Nodes are numbered in the order of `by_depth`, so the root is 0 and the children of a split lie side by side.
"""

from __future__ import annotations  # or the annotations of `rebuilt` are evaluated at every call

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, TypeVar

from ptree.growing.definition import Recursion, run
from ptree.spec.leaves import cut
from ptree.tree.nodes import Leaf, Tree, derived, with_children
from ptree.tree.schema import L

F = TypeVar("F")

Verdict: TypeAlias = tuple[bool, F, F]
"""Whether a split is cut, and the figures that decide it: as a leaf, and as a split."""

Verdicts: TypeAlias = dict[int, Verdict[F]]
"""By the number of the split."""

Judge: TypeAlias = Callable[[F, Sequence[F]], Verdict[F]]
"""The verdict on a split, from its figure as a leaf and the figures of its children."""


def top_down(tree: Tree[L], as_leaves: Sequence[F], judge: Judge[F]) -> Verdicts[F]:
    """Judge each split against its children as leaves, and go on below those that stay."""
    children, verdicts, waiting = splits(tree), {}, [0]
    for node in waiting:
        if node in children:
            is_cut, _, _ = verdicts[node] = judge(as_leaves[node], as_leaves[children[node]])
            waiting += () if is_cut else range(children[node].start, children[node].stop)
    return verdicts


def bottom_up(tree: Tree[L], as_leaves: Iterable[F], judge: Judge[F]) -> Verdicts[F]:
    """A fold: judge each split against its children as they are once pruned."""
    figures, verdicts = list(as_leaves), {}
    for node, children in reversed(splits(tree).items()):
        is_cut, as_leaf, as_split = verdicts[node] = judge(figures[node], figures[children])
        figures[node] = as_leaf if is_cut else as_split
    return verdicts


def with_cuts(tree: Tree[L], verdicts: Verdicts[F]) -> Tree[L]:
    """The tree with a leaf in place of each split that is cut (rule 10.2)."""
    below = splits(tree)

    def rebuilt(node: Tree[L], number: int) -> Recursion[Tree[L]]:
        if isinstance(node, Leaf) or verdicts[number][0]:
            return cut(node)
        children: list[Tree[L]] = []
        for its_number, child in enumerate(node.children, below[number].start):
            children.append((yield rebuilt(child, its_number)) if child.children else child)
        return with_children(node, tuple(children))

    recursion: Recursion[Tree[L]] = rebuilt(tree, 0)
    return run(recursion)


def splits(tree: Tree[L]) -> dict[int, slice]:
    """The number of each split, with those of its children.

    >>> import ptree
    >>> splits(ptree.build(ptree.dataset([[1], [2], [3]], list("aba"))))
    {0: slice(1, 3, None), 2: slice(3, 5, None)}
    """
    return derived(tree, _splits)


def _splits(tree: Tree[L]) -> dict[int, slice]:
    nodes, found = [tree], {}
    for number, node in enumerate(nodes):
        if children := node.children:
            found[number] = slice(len(nodes), len(nodes) + len(children))
            nodes += children
    return found
