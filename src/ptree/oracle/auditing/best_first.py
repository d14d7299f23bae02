"""Whether a tree spent its `max_leaves` on the right splits (rule 18)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from ptree.data.dataset import Dataset
from ptree.growing.best_first import priorities
from ptree.growing.definition import Recursion, run
from ptree.growing.learners import Learner
from ptree.oracle.auditing.following import Visit, follow
from ptree.oracle.contracts.choices import contest, contests
from ptree.oracle.contracts.contract import Acceptance
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE, reaches
from ptree.tree.nodes import Tree
from ptree.tree.traverse import Path

PASSED_OVER = Stop("18.2", "this leaf's split comes before others that were made, or there is room for it")
PAST_THE_LIMIT = Stop("18.2", "this split takes the tree past max_leaves")


class Turn(NamedTuple):
    """A node that the tree splits, or that the learner would."""

    path: Path
    is_split: bool
    priority: float
    extra_leaves: int
    below: Sequence["Turn"]


class Progress(NamedTuple):
    """How far best-first growth has come."""

    waiting: Sequence[Turn]
    room: int
    """How many more leaves the tree may have."""
    stuck_at: Turn | None = None


def out_of_turn(
    learner: Learner,
    tree: Tree[object],
    data: Dataset[object],
    tolerance: float = TOLERANCE,
    acceptance: Acceptance | None = None,
    early_leaves: bool = False,
) -> Iterator[tuple[Path, Stop]]:
    """Make the tree's splits in their turn, and say where that cannot go on. Any order of tied ones will do."""
    root = Node(learner.prepare(data))
    priority, below = priorities(root), defaultdict[Path, list[Turn]](list)
    for visit in follow(tree, root.data, learner):
        if visit.node and (visit.test or not (visit.stop or early_leaves)):
            gain, extra_leaves = _weigh(visit, visit.node, learner, acceptance or Acceptance())
            if extra_leaves or visit.test:
                path, due = visit.path, priority(visit.node, gain) if extra_leaves else inf
                below[(0, *path)[:-1]].append(Turn(path, bool(visit.test), due, extra_leaves, below[0, *path]))
    growth = take_turns(Progress(below[()], (learner.max_leaves or 1) - 1), -inf, tolerance)
    if turn := run(growth).stuck_at:
        yield turn.path, PAST_THE_LIMIT if turn.is_split else PASSED_OVER


def take_turns(progress: Progress, floor: float, tolerance: float) -> Recursion[Progress]:
    """Rule 18.2, for as long as a priority is above `floor`.

    A split may open up nodes that must come before its tied rivals, and a leaf among those is right only once there is
    no room to split it. Room only shrinks. So any tied node that can go now, with all that it opens up, may as well.
    """
    waiting, room, _ = progress
    while waiting and not reaches(floor, highest := max(turn.priority for turn in waiting), tolerance):
        stuck_at = None
        for turn in (turn for turn in waiting if reaches(turn.priority, highest, tolerance)):
            if turn.is_split != (turn.extra_leaves <= room):
                stuck_at = stuck_at or turn
                continue
            after = yield take_turns(Progress(turn.below, room - turn.extra_leaves * turn.is_split), highest, tolerance)
            if not after.stuck_at:
                waiting, room = [*(other for other in waiting if other is not turn), *after.waiting], after.room
                break
            stuck_at = stuck_at or after.stuck_at
        else:
            return Progress(waiting, room, stuck_at)
    return Progress(waiting, room)


def _weigh(visit: Visit, node: Node[object], learner: Learner, acceptance: Acceptance) -> tuple[float, int]:
    """The gain of a node's split, and the leaves that it adds. For a leaf: the least and the most that those can be."""
    if visit.test:
        theirs = contest(node, visit.test, learner, acceptance, features=[node.data.schema[visit.test.feature]]).theirs
        return theirs.score.item() if theirs else 0.0, sum(part is not None for part in visit.parts) - 1
    gain, widest = inf, 2
    for rivals in contests(node, None, learner, acceptance):
        if rivals.ruling.may_stop or not rivals.choice:
            return 0.0, 0
        gain = min(gain, rivals.choice.score)
        for winner in rivals.winners():
            gain, widest = min(gain, winner.score.item()), max(widest, int((winner.rows > 0).sum()))
    return gain, widest - 1
