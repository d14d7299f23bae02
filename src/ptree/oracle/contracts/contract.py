"""What a correct tree may be. A learner says what ptree does; a contract says what else a right program may do.

A convention, a known mistake or another library is a function from one contract to another.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from attrs import evolve, field, frozen

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.growing.learners import Choice, Learner
from ptree.oracle.contracts.bounds import Bounds, Competitors, all_features, any_drawn
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.shortcuts import Shortcut
from ptree.spec.candidates import Candidates
from ptree.spec.gain import Impurity, entropy
from ptree.spec.leaves import Stop
from ptree.spec.options import Options
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test
from ptree.tree.schema import Feature
from ptree.tree.traverse import Path

NOT_LISTED = Stop("3", "the learner does not list it")
NONE_CHOSEN = Stop("5", "the learner chooses none of its candidates")

BoundsOf: TypeAlias = Callable[[Candidates], Bounds]
Objection: TypeAlias = Callable[[Node[object], Test], Stop | None]
Faults: TypeAlias = Iterable[tuple[Path, Stop | Undecided]]
"""The nodes that are wrong or could not be checked, each with the reason."""


class Scored(NamedTuple):
    """The scored candidates of one node, and the learner's choice among them."""

    node: Node[object]
    batches: Sequence[Candidates]
    choice: Choice | None
    tolerance: float


def same_score_as_choice(scored: Scored) -> BoundsOf:
    """A caller's learner may choose by any rule, so a candidate may win only if it has the score of that choice."""

    def bounds(batch: Candidates) -> Bounds:
        if scored.choice is None:
            never = np.full(len(batch.score), -np.inf)
            return Bounds(never, never, stops={NONE_CHOSEN: True})
        is_tied = np.abs(batch.score - scored.choice.score) <= scored.tolerance
        is_tied |= batch.score == scored.choice.score  # the difference of two infinite scores is NaN
        return Bounds(np.zeros(len(is_tied)), np.where(is_tied, 0, -np.inf))

    return bounds


class Errors(NamedTuple):
    """How far each figure of one node can be from the exact figure, besides the usual rounding."""

    weight: float = 0
    value: float = 0
    impurity: float = 0


@frozen
class ScoreError:
    """How far the program's own arithmetic can move a score, or the figures of a node."""

    of_scores: Callable[[Scored], BoundsOf] = same_score_as_choice
    """Takes a scored node, and gives a function that finds the bounds of any candidates at that node."""
    of_figures: Callable[[Node[object] | None], Errors] = lambda node: Errors()
    """The node is `None` if no row reaches it."""
    tolerance: float = TOLERANCE


@frozen
class Ties:
    """Ties that a program settles before it compares scores. Such a tie changes the table or the list of candidates."""

    fills: Callable[[Dataset[object]], Sequence[Sequence[float]]] = lambda data: ()
    """For each feature: the values that may be filled in for its missing values, ptree's own first."""
    unlisted: Callable[[Node[object], Test], Candidates | Stop] = lambda node, test: NOT_LISTED
    """Takes a test that the learner does not list. Gives it as a candidate if another right program may list it, and
    otherwise gives the reason why no program may."""
    weakest: Callable[[Node[object], Feature], Iterable[Candidates]] | None = None
    """The lowest-scoring list of candidates that a right program may have for a feature. A split of another feature
    has to beat only this list. If there are too many lists to compare, this function gives the candidates that are in
    every list and then raises `Undecided`."""


class Pruning(NamedTuple):
    """What a program does to its grown tree."""

    faults: Callable[["Contract", Tree[object], Dataset[object], Budget], Faults]
    """Checks a tree whose splits are all right: are its leaves the ones that pruning gives?"""
    own_tree: Callable[[Dataset[object]], Tree[object]] | None = None
    """The program's finished tree. Subtree raising needs this, since a raised split need not be the best one."""


@frozen
class Wording:
    """How a report shows scores. It has no effect on the outcome."""

    score_name: str = "score"
    figure: Callable[[Node[object], Candidates], Floats] = lambda node, batch: batch.score
    impurity: Impurity = entropy


@frozen
class Contract:
    """What a correct tree may be. The learner's own choice at a node is always one of the right choices."""

    learner: Learner
    score_error: ScoreError = ScoreError()
    competitors: Competitors = all_features
    """Which features the winner had to beat."""
    objections: tuple[Objection, ...] = ()
    """Checks of a split that scores do not cover, such as its surrogates."""
    pruning: Pruning | None = None
    ties: Ties = Ties()
    wording: Wording = Wording()
    options: Options | None = None
    """The textbook's options that the learner was made from, if any. They stay known when a step is replaced."""
    shortcut: Shortcut | None = field(default=None, init=False)
    """How the engine may speed up an audit. `evolve` drops the shortcut, since any change could make it unsound."""

    def with_shortcut(self, shortcut: Shortcut | None) -> Self:
        """The same contract, with a shortcut. The caller must know that it skips only nodes that are right."""
        contract = evolve(self)
        object.__setattr__(contract, "shortcut", shortcut)
        return contract

    def with_tolerance(self, tolerance: float) -> Self:
        """The same contract, with a wider tolerance for ties. No right node becomes wrong, so the shortcut stays."""
        return evolve(self, score_error=evolve(self.score_error, tolerance=tolerance)).with_shortcut(self.shortcut)

    @property
    def tolerance(self) -> float:
        return self.score_error.tolerance

    def objection(self, node: Node[object], test: Test) -> Stop | None:
        """The first objection to a split, if there is one."""
        return next(filter(None, (check(node, test) for check in self.objections)), None)


Change: TypeAlias = Callable[[Contract], Contract]


def sampled(k: int) -> Change:
    """For a program that draws `k` features at each node, and takes the best split of those."""
    return lambda contract: evolve(contract, competitors=any_drawn(k))
