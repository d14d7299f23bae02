"""What an audit accepts. A learner says what ptree does; this says what else a right program might do."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.growing.learners import Choice, Dialect
from ptree.growing.textbook import gain_unit
from ptree.spec.candidates import Candidates
from ptree.spec.gain import Impurity, entropy
from ptree.spec.leaves import NO_CANDIDATE, Stop
from ptree.spec.options import Options
from ptree.spec.partition import Node
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test
from ptree.tree.schema import Feature
from ptree.tree.traverse import Path

NOT_LISTED = Stop("3", "the learner does not list it")
NONE_CHOSEN = Stop("5", "the learner chooses none of its candidates")


class Ruling(NamedTuple):
    """All that a learner might rightly do at one node, however ties and rounding fall."""

    may_win: Callable[[Candidates], Mask]
    may_stop: Stop | None = None
    """Why a leaf is right here, if one is."""
    obstacles: Callable[[Candidates], Mapping[Stop, Mask]] = lambda _: {}
    """Why each candidate cannot win whatever its score. Only for messages; the first that applies is reported."""


class Errors(NamedTuple):
    """How far a program's own arithmetic can move the figures of one node, besides the usual rounding."""

    weight: float = 0
    value: float = 0
    impurity: float = 0


def ties_with_choice(
    node: Node[object], scored: Sequence[Candidates], choice: Choice | None, tolerance: float
) -> Ruling:
    """The learner's own choice may win, and any with the same score. Where it makes none, a leaf is right."""
    if choice is None:
        return Ruling(lambda batch: np.zeros(len(batch.score), bool), NONE_CHOSEN if scored else NO_CANDIDATE)
    return Ruling(lambda batch: np.abs(batch.score - choice.score) <= tolerance)


@frozen(kw_only=True)
class Acceptance:
    """How `audit` and `explain` read a learner. Every field has a default, so a peer states only how it differs."""

    ruling: Callable[[Node[object], Sequence[Candidates], Choice | None, float], Ruling] = ties_with_choice
    """From a node, its scored candidates, the learner's choice and the tolerance."""
    optional_stops: Mapping[Stop, str] = field(factory=dict)
    """The stops that a right program may not know, each with the note to make if the tree splits there."""
    unlisted: Callable[[Node[object], Test], Candidates | None] = lambda node, test: None
    """A test as a candidate, if it is one though the learner may not list it."""
    weakest: Callable[[Node[object], Feature], Iterable[Candidates]] | None = None
    """If a right program may list other candidates: some that it is sure to list, or to do as well as."""
    accepts_missing: Callable[[Node[object], Test], bool] = lambda node, test: False
    """Is this test to be matched to a candidate by its known rows alone? Then `objection` sees to the others."""
    refusal: Callable[[Node[object], Test], Stop] = lambda node, test: NOT_LISTED
    """Why a test that divides the rows is no candidate."""
    objection: Callable[[Node[object], Test], Stop | None] = lambda node, test: None
    """What is wrong with a test, even if it divides the rows well."""
    passes_over: Callable[[Test], bool] = lambda test: False
    """Is this test no choice of the learner's, but a way to store what it does? Then `review` judges it."""
    prepare: Callable[[Dataset[object], Tree[object]], Dataset[object]] | None = None
    """In place of the learner's own, if only the tree can show how the program took the table."""
    other_tables: Callable[[Dataset[object]], Iterable[Dataset[object]]] = lambda data: ()
    """The table as a right program may have taken it, if it settles a tie otherwise before it grows."""
    review: Callable[[Tree[object], Dataset[object]], Iterable[tuple[Path, Stop]]] | None = None
    """What is wrong with a tree whose every node passes, such as a split that pruning would have cut."""
    early_leaves: bool = False
    """Whether it is `review` that judges a leaf where growth would go on."""
    pruned: Callable[[Dataset[object]], Tree[object]] | None = None
    """The learner's own finished tree, if pruning can move its splits to where they are no longer the best."""
    slack: float = 0
    """A weight that is as good as nothing."""
    count_tolerance: float = 1e-9
    """Relative. Other programs add fragments of rows one by one, with a rounding error each time (rule A4)."""
    errors: Callable[[Node[object] | None], Errors] = lambda node: Errors()
    """For a node, or for `None` if no row reaches it."""
    follows_tree_order: bool = False
    """Whether the candidates depend on the order of values and classes, so that a tree's own order must be used."""
    bound: Callable[[Dataset[object]], Options | None] = lambda data: None
    """Options that list at least the learner's candidates, with the same scores. A large audit is then far quicker."""
    cleared: Callable[[Tree[object], Dataset[object]], Mask | None] = lambda tree, data: None
    """By node of a large tree, in the order of `by_depth`: whether the engine finds it to be just the learner's own."""

    score_name: str = "score"
    figure: Callable[[Node[object], Candidates], Floats] = lambda node, batch: batch.score * gain_unit(node)
    """The figure that `score_name` names, by which features are compared."""
    impurity: Impurity = entropy
    """The impurity of classes to show."""
    variations: Callable[[Tree[object]], Iterable[Mapping[str, object]]] = lambda tree: ()
    """Changes to a peer's options to try on a tree that fails, in case it was grown with those."""


class Peer(Dialect):
    """Another program: a learner, its later steps, and what its audit accepts."""

    __slots__ = ()

    @property
    @abstractmethod
    def acceptance(self) -> Acceptance: ...
