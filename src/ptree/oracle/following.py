"""Sending the data down a given tree, a node at a time, with the learner's own partition."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing.definition import scored
from ptree.growing.learners import Learner
from ptree.spec.leaves import NO_ROWS, Stop
from ptree.spec.partition import Node, Trail, own_branches, path_of
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test
from ptree.tree.schema import Discrete
from ptree.tree.traverse import Path

OWN_RULE = Stop("stop", "the learner's own rule stops it")


class Visit(NamedTuple):
    """A node of the tree, with the rows that reach it."""

    tree: Tree[object]
    trail: Trail
    node: Node[object] | None
    """`None` if no row reaches the node."""
    parent: Node[object] | None
    stop: Stop | None
    """Why the learner makes a leaf here before it scores any split, if it does."""
    test: Test | None = None
    """The tree's test, with one more branch for each value that has rows but no branch."""
    parts: Sequence[Node[object] | None] = ()
    """The rows that go down each branch of `test`."""
    is_idle: bool = False
    """Whether the test sends every row the same way, and so changes no answer (rule A18)."""

    @property
    def path(self) -> Path:
        return path_of(self.trail)

    @property
    def lacks_branches(self) -> bool:
        return len(self.parts) > len(self.tree.children)

    @property
    def is_guard(self) -> bool:
        """Is this test only there to store a prediction? Such a test adds no depth; see `rpart.missing.guarded`."""
        return bool(
            self.node and not self.is_idle and any(part and part.depth == self.node.depth for part in self.parts)
        )


def follow(
    tree: Tree[object], data: Dataset[object], learner: Learner, wanted: Callable[[Trail], bool] = lambda _: True
) -> Iterator[Visit]:
    """Every node that rows reach, and its empty children, in the order of the printed tree.

    The tree and the prepared data must have the same features and classes. A node that is not `wanted` is left out,
    and so is its subtree.
    """
    pending: list[tuple[Tree[object], Trail, Node[object] | None, Node[object] | None]] = [
        (tree, None, Node(data), None)
    ]
    while pending:
        yield (visit := visit_of(*pending.pop(), learner))
        if visit.test:
            for branch, child in reversed(list(enumerate(visit.tree.children))):
                if wanted(trail := (visit.trail, visit.test, branch)):
                    pending.append((child, trail, visit.parts[branch], visit.node))


def visit_of(
    tree: Tree[object], trail: Trail, node: Node[object] | None, parent: Node[object] | None, learner: Learner
) -> Visit:
    """Whether the learner stops at one node of a tree, and how the tree's test divides the rows there."""
    if node is None:
        return Visit(tree, trail, None, parent, NO_ROWS)
    stop = learner.stop(node)
    if not isinstance(stop, Stop):  # a caller's step may just say yes or no
        stop = OWN_RULE if stop else None
    visit = Visit(tree, trail, node, parent, stop)
    if isinstance(tree, Leaf):
        return visit
    test, width = tree.test, len(tree.children)
    if test.width != width or not (test.missing is None or 0 <= test.missing < width):
        raise PtreeError(f"the node at path {visit.path} has {width} children, which does not fit {test}")
    test = completed(test, node)
    visit = visit._replace(test=test, parts=learner.partition(node, test))
    sizes = [len(part.rows) for part in visit.parts if part]
    divides = len(sizes) > 1 and min(sizes) < len(node.rows)
    if divides or visit.is_guard or (not stop and _is_own_choice(test, node, learner)):
        return visit
    # This split sends every row the same way, so its subtree is judged as if the split were not there.
    parts = [part and evolve(part, depth=node.depth, trail=node.trail) for part in visit.parts]
    return visit._replace(parts=parts, is_idle=True)


def _is_own_choice(test: Test, node: Node[object], learner: Learner) -> bool:
    """A caller's learner may choose a split that divides nothing. The textbook's learner never does."""
    choice = None if learner.textbook_options("candidates") else learner.choose(node, scored(node, learner))
    return choice is not None and choice.test == test


def completed(test: Test, node: Node[object]) -> Test:
    """The test, with a new branch for each value that has rows but no branch, so that every row goes somewhere."""
    feature = node.data.schema[test.feature]
    if not isinstance(test, DiscreteTest) or not isinstance(feature, Discrete):
        return test
    if test.missing is not None or test.surrogates or None in test.values:
        return test
    lost = node.cells(test.feature)[own_branches(node, test) == NO_BRANCH]
    added = tuple((feature.values[int(code)],) for code in np.unique(lost[~np.isnan(lost)]))
    return DiscreteTest(test.feature, test.values + added) if added else test
