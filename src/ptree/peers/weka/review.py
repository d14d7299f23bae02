"""Whether a tree was collapsed and pruned as J48 would have, given the tests that it chose."""

from collections.abc import Iterator

from ptree.data.labelled import Dataset
from ptree.growing.building import build
from ptree.growing.definition import Recursion, run, tree_generate
from ptree.growing.learners import Dialect, Learner
from ptree.spec.leaves import Stop, empty_leaf, split
from ptree.spec.partition import Node
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import L
from ptree.tree.traverse import Path, differences

KEPT = Stop("J48", "J48 keeps a split here, after collapsing and pruning")
CUT = Stop("J48", "J48 makes a leaf here, by collapsing or pruning")
RAISED = Stop("J48", "J48 raises the heaviest child into this split's place")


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
