"""All that differs between one tree learner and another, as a value to hand to the builder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from ptree.arrays import Indices
from ptree.data.labelled import Dataset
from ptree.splits.candidates import Candidates
from ptree.splits.level import Level, Node, gather
from ptree.splits.partition import Choice
from ptree.tree.nodes import Tree
from ptree.tree.schema import L


class Stop(NamedTuple):
    """Why a node is a leaf."""

    rule: str
    reason: str


NO_ROWS = Stop("7.8", "no row reaches it")
ONE_CLASS = Stop("7.1", "its rows have one class")
TOO_DEEP = Stop("7.3", "it is at the greatest depth allowed")


class Dialect(ABC):
    """When to stop, which candidates to weigh, and which to take. Their tests say where missing values go."""

    __slots__ = ()

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        """The data as this learner sees it. Raises `PtreeError` if it cannot take it."""
        return data

    @abstractmethod
    def stop(self, node: Node[object]) -> Stop | None:
        """Why this node is a leaf whatever its candidates, if it is. A node without rows always is."""

    @abstractmethod
    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        """The candidates of nodes that have rows, with their gains, in tie order.

        Given a `tolerance`, those that could not win even if scores so far apart were tied may be left out.
        """

    @abstractmethod
    def winners(self, level: Level[object], candidates: Candidates) -> Indices:
        """The position of the chosen candidate of each node that is to be split."""

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        """The tree-to-tree steps, such as pruning, that this learner runs on the tree that `build` gives."""
        return tree

    def choose(self, nodes: Sequence[Node[L]]) -> list[Choice[L] | None]:
        """The test of each of some nodes of one depth, or `None` where it is to be a leaf."""
        level, positions = gather(nodes)
        candidates = self.candidates(level, tolerance=0)
        winners = self.winners(level, candidates)
        tests = dict(zip(candidates.node[winners].tolist(), candidates.tests(winners), strict=True))
        return [Choice(tests[position], level, position) if position in tests else None for position in positions]
