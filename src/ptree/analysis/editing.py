"""Taking a tree apart and putting it together differently."""

from collections.abc import Sequence
from numbers import Integral

from attrs import evolve

from ptree.errors import PtreeError
from ptree.tree.nodes import Leaf, Split, Tree, require_tree
from ptree.tree.schema import L


def subtree(tree: Tree[L], path: Sequence[int]) -> Tree[L]:
    """The node at the end of a path, which says which child to take at each step.

    >>> import ptree
    >>> subtree(ptree.build(ptree.dataset([[1], [2], [3]], ["a", "b", "a"])), (1, 0))
    Leaf(label='b', counts=(0.0, 1.0))
    """
    return _follow(tree, path)[1]


def replace(tree: Tree[L], path: Sequence[int], subtree: Tree[L]) -> Tree[L]:
    """A tree with another subtree at the end of a path. No counts change: `recount` makes them agree again.

    >>> import ptree
    >>> data = ptree.dataset([[1], [2], [3]], ["a", "b", "a"])
    >>> tree = ptree.build(data)
    >>> ptree.recount(replace(tree, [1], ptree.Leaf("a", (), tree.schema)), data).children[1]
    Leaf(label='a', counts=(1.0, 1.0))
    """
    above, _ = _follow(tree, path)
    require_tree(subtree)
    if subtree.schema != tree.schema:
        raise PtreeError(
            "the subtree has other features, values, classes or costs than the tree, or another criterion; grow it "
            "with the same options on data.take(rows) of the same data, or make its nodes with tree.schema"
        )
    for parent, branch in zip(reversed(above), reversed(path), strict=True):
        subtree = evolve(parent, children=(*parent.children[:branch], subtree, *parent.children[branch + 1 :]))
    return subtree


def _follow(tree: Tree[L], path: Sequence[int]) -> tuple[list[Split[L]], Tree[L]]:
    """The splits along a path, and the node at its end."""
    require_tree(tree)
    if not isinstance(path, Sequence):
        raise PtreeError(f"a path is a sequence of branch numbers, such as (1, 0), not {path!r}")
    above: list[Split[L]] = []
    for branch in path:
        if isinstance(tree, Leaf) or not isinstance(branch, Integral) or not 0 <= branch < len(tree.children):
            has = f"has branches 0 to {len(tree.children) - 1}" if tree.children else "is a leaf"
            raise PtreeError(f"cannot take branch {branch!r}: the node at {tuple(path[: len(above)])} {has}")
        above.append(tree)
        tree = tree.children[branch]
    return above, tree
