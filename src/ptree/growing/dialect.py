"""All that differs between one tree learner and another, as a value to hand to the builder."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve, field, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset
from ptree.splits.candidates import Candidates
from ptree.splits.impurity import Impurity, entropy
from ptree.splits.level import Level, Node, gather
from ptree.splits.partition import Choice
from ptree.ties import first_heaviest
from ptree.tree.nodes import Tree
from ptree.tree.schema import L
from ptree.tree.traverse import Path


class Stop(NamedTuple):
    """Why a node is a leaf, or why a test is not taken: a rule, and a clause that can follow "because"."""

    rule: str
    reason: str


NO_ROWS = Stop("7.8", "no row reaches it")
ONE_CLASS = Stop("7.1", "its rows have one class")
TOO_DEEP = Stop("7.3", "it is at the greatest depth allowed")
NO_CANDIDATE = Stop("7.4", "no candidate competes")


@frozen(eq=False)
class Ruling:
    """All that a learner might rightly do at the nodes of a level, however ties and rounding fall."""

    may_win: Mask
    """By candidate."""
    may_stop: Mapping[Stop, Mask]
    """By node, for each reason that allows a leaf. The first that applies is reported."""
    obstacles: Mapping[Stop, Mask] = field(factory=dict)
    """By candidate: why it cannot win whatever its score. Only for messages; the first that applies is reported."""


class Dialect(ABC):
    """When to stop, which candidates to weigh, and which to take. Their tests say where missing values go.

    Building needs only the methods down to `choose`. The rest are for `explain` and `audit`.
    """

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

        Given a `tolerance`, those that could not win even if scores so far apart were tied may be left out. With
        a tolerance of 0, which is the builder's, so may those that could only lose a tie.
        """

    @abstractmethod
    def winners(self, level: Level[object], candidates: Candidates) -> Indices:
        """The position of the chosen candidate of each node that is to be split."""

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        """The tree-to-tree steps, such as pruning, that this learner runs on the tree that `build` gives."""
        return tree

    def choose(self, nodes: Sequence[Node[L]]) -> Iterator[Choice[L] | None]:
        """The test of each of some nodes of one depth, or `None` where it is to be a leaf."""
        level, positions = gather(nodes)
        candidates = self.candidates(level, tolerance=0)
        winners = self.winners(level, candidates)
        tests = dict(zip(candidates.node[winners].tolist(), candidates.tests(winners), strict=True))
        return (Choice(tests[position], level, position) if position in tests else None for position in positions)

    @property
    def score_name(self) -> str:
        """What `scores` are called."""
        return "gain"

    @property
    def impurity(self) -> Impurity:
        """The impurity to show."""
        return entropy

    @property
    def prunes(self) -> bool:
        """Whether `finish` may cut splits. An audit then accepts early leaves, and the tree that `finish` gives."""
        return False

    @property
    def follows_tree_order(self) -> bool:
        """Whether the candidates depend on the order of values and classes, so that a tree's own order must be used."""
        return False

    def scores(self, candidates: Candidates) -> Floats:
        """The figure by which features are compared."""
        return candidates.gain

    def ruling(self, level: Level[object], candidates: Candidates, tolerance: float) -> Ruling:
        """By default the winner and those that tie with it may win, and a node without a winner is a leaf."""
        score, winners = self.scores(candidates), self.winners(level, candidates)
        best = np.full(len(level), np.inf)
        best[candidates.node[winners]] = score[winners]
        return Ruling(abs(score - best[candidates.node]) <= tolerance, {NO_CANDIDATE: np.isinf(best)})

    def label(self, node: Node[object]) -> int:
        """The position of the class that a leaf here has (rules 7.7 and 7.8)."""
        return first_heaviest(node.counts if any(node.counts) else node.parent)

    def excuse(self, node: Node[object], stop: Stop) -> str | None:
        """Why a split is accepted, with a note, in spite of this stop; if it is. It must still be a best split."""
        return None

    def unlisted(self, level: Level[object], taken: Candidates) -> Candidates | None:
        """Those of a tree's own tests that are candidates though `candidates` may skip them, with their gains."""
        return None

    def refusal(self, node: Node[object], taken: Candidates) -> Stop:
        """Why the one test in `taken`, which divides the rows of this node, is not among its candidates."""
        return Stop("A8", "these options rule it out")

    def objections(self, level: Level[object], taken: Candidates) -> Iterable[tuple[int, Stop]]:
        """What is wrong with a tree's own tests, even if they divide the rows well: a node of the level, and why."""
        return ()

    def counts_agree(self, theirs: Floats, ours: Floats, tolerance: Floats) -> Mask:
        """For each node, are a tree's counts right? Both are classes x nodes, and the tolerance is relative."""
        agree: Mask = np.logical_and.reduce(abs(theirs - ours) <= tolerance * ours)
        return agree

    def review(self, tree: Tree[L], data: Dataset[L]) -> Iterable[tuple[Path, Stop]]:
        """What is wrong with a tree whose every node passes, such as a split that `finish` would have cut."""
        return ()

    def variations(self, tree: Tree[object]) -> Iterable[Mapping[str, object]]:
        """Changes to try on a tree that fails, in case it was grown with other options. Each is for `vary`."""
        return ()

    def vary(self, changes: Mapping[str, object]) -> "Dialect":
        """This dialect with some options changed."""
        return evolve(self, **changes)  # type: ignore[misc]  # dialects are attrs classes
