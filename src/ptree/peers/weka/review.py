"""Whether a tree was collapsed and pruned as J48 would have, given the tests that it chose."""

from collections.abc import Iterator, Sequence
from functools import partial

from ptree.data.labelled import Dataset
from ptree.growing.builder import build, grow
from ptree.growing.dialect import Dialect, Stop
from ptree.recursion import Fork, Recursion, ask, preorder, run, run_all
from ptree.splits.level import Node, root
from ptree.splits.partition import Choice, partition
from ptree.tree.nodes import Leaf, Tree, split
from ptree.tree.schema import L
from ptree.tree.traverse import Path

KEPT = Stop("J48", "J48 keeps a split here, after collapsing and pruning")
CUT = Stop("J48", "J48 makes a leaf here, by collapsing or pruning")
RAISED = Stop("J48", "J48 raises the heaviest child into this split's place")


def wrongly_pruned(tree: Tree[L], data: Dataset[L], dialect: Dialect) -> Iterator[tuple[Path, Stop]]:
    """Grow the tree's leaves on, finish the result, and say where that is not the tree."""
    from_own = list(_differences(tree, dialect.finish(build(data, dialect), data)))
    if not from_own:
        return  # J48's own tree, whose raised subtrees would grow on differently
    found = list(_differences(tree, dialect.finish(_grown_on(tree, dialect.prepare(data), dialect), data)))
    # For the same reason, J48's own tree with more splits cut has no other fault than that.
    yield from from_own if found and all(stop is KEPT for _, stop in from_own) else found


def _grown_on(tree: Tree[L], data: Dataset[L], dialect: Dialect) -> Tree[L]:
    def follow(given: Tree[L], node: Node[L]) -> Recursion[Tree[L]]:
        if isinstance(given, Leaf) or not any(node.counts):
            return (yield from ask(grow_each, node))
        parts = yield from ask(partition, Choice(given.test, node.level, node.position))
        return Fork(list(map(follow, given.children, parts)), partial(split, given.test, node.counts, node.schema))

    def grow_each(nodes: Sequence[Node[L]]) -> Sequence[Tree[L]]:
        return run_all(grow(node, dialect) for node in nodes)

    # mypy joins the three kinds of node into their private base class.
    return run(follow(tree, root(data)))  # type: ignore[return-value, arg-type]


def _differences(theirs: Tree[L], ours: Tree[L]) -> Iterator[tuple[Path, Stop]]:
    def fault(a: Tree[L], b: Tree[L]) -> Stop | None:
        if isinstance(a, Leaf):
            return None if isinstance(b, Leaf) else KEPT
        return CUT if isinstance(b, Leaf) else RAISED if a.test != b.test else None

    def below(visit: tuple[Path, Tree[L], Tree[L]]) -> list[tuple[Path, Tree[L], Tree[L]]]:
        path, a, b = visit
        pairs = () if fault(a, b) else zip(a.children, b.children, strict=True)
        return [((*path, branch), *pair) for branch, pair in enumerate(pairs)]

    top: Path = ()
    return ((path, stop) for path, a, b in preorder((top, theirs, ours), below) if (stop := fault(a, b)))
