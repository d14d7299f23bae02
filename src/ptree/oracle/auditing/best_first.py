"""The check of best-first growth: under `max_leaves`, did the tree make the splits of highest priority (rule 18)?"""

from collections import defaultdict
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.growing.best_first import priorities
from ptree.growing.definition import Recursion, run
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import Contract, Faults
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.oracle.contracts.ruling import ruling
from ptree.oracle.following import Visit, follow
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node
from ptree.tree.nodes import Tree
from ptree.tree.traverse import Path

PASSED_OVER = Stop("18.2", "best-first growth would split this leaf before it reaches max_leaves")
PAST_THE_LIMIT = Stop("18.2", "this split takes the tree past max_leaves")


class Turn(NamedTuple):
    """A node that the tree splits, or a leaf that would be split if there were room."""

    path: Path
    is_split: bool
    low: float
    """The priority minus its error."""
    high: float
    """The priority plus its error."""
    extra_leaves: int
    """How many leaves the split adds to the tree."""
    below: Sequence["Turn"]


class _Progress(NamedTuple):
    waiting: Sequence[Turn]
    room: int
    """How many more leaves the tree may have."""
    stuck_at: Turn | None = None


def out_of_turn(root: Sequence[Turn], max_leaves: int) -> Turn | None:
    """Make the splits in order of priority. Return the node at which every order of the ties departs from the tree."""
    return run(_take_turns(_Progress(root, max_leaves - 1), -inf)).stuck_at


def _take_turns(progress: _Progress, floor: float) -> Recursion[_Progress]:
    """Follow rule 18.2 for as long as some waiting node is sure to have a priority above `floor`.

    A split's children may have a higher priority than the nodes that tied with the split. Those children must then go
    next, and a leaf among them is right only if the tree has no room left. So each tied node is tried together with
    such children. The room only shrinks, so a node that fits the tree now can be taken, and no choice is ever undone.
    """
    waiting, room, _ = progress
    while waiting and (bar := max(turn.low for turn in waiting)) > floor:
        stuck_at, highest = None, max(turn.high for turn in waiting)
        for turn in (turn for turn in waiting if turn.high >= bar):
            if turn.is_split != (turn.extra_leaves <= room):
                stuck_at = stuck_at or turn
                continue
            after = yield _take_turns(_Progress(turn.below, room - turn.extra_leaves * turn.is_split), highest)
            if not after.stuck_at:
                # The split could also have been made later, so its children hold back no more nodes than it did.
                children = (child._replace(low=min(child.low, turn.low)) for child in after.waiting)
                waiting, room = [*(other for other in waiting if other is not turn), *children], after.room
                break
            stuck_at = stuck_at or after.stuck_at
        else:
            return _Progress(waiting, room, stuck_at)
    return _Progress(waiting, room)


def best_first_faults(
    contract: Contract,
    tree: Tree[object],
    data: Dataset[object],
    budget: Budget,
    early_leaves: bool = False,
    error: float = 0,
) -> Faults:
    """The first node that is out of turn. With `early_leaves`, only the splits are checked.

    `error` is how far a priority can be off, besides the contract's tolerance.
    """
    learner, error = contract.learner, contract.tolerance + error
    root = Node(learner.prepare(data))
    visits = [each for each in follow(tree, root.data, learner) if each.test or not (each.stop or early_leaves)]
    # Most trees pass on ptree's own lists of candidates, which are far quicker to score than the weakest lists.
    for weakest in dict.fromkeys([None, contract.ties.weakest]):
        trees = RightTrees(evolve(contract, ties=evolve(contract.ties, weakest=weakest)), budget)
        gave_up: list[tuple[Path, Undecided]] = []
        turn = out_of_turn(_turns(visits, root, trees, error, gave_up), learner.max_leaves or 1)
        if turn is None:
            return gave_up
    return [(turn.path, PAST_THE_LIMIT if turn.is_split else PASSED_OVER)] if turn else []


def _turns(
    visits: list[Visit], root: Node[object], trees: RightTrees, error: float, gave_up: list[tuple[Path, Undecided]]
) -> list[Turn]:
    """The root's `Turn`, with all the others below it. A leaf that cannot be checked is added to `gave_up` instead."""
    priority, below = priorities(root), defaultdict[Path, list[Turn]](list)
    for visit in visits:
        assert visit.node
        try:
            gain, extra_leaves = _gain_and_leaves(visit, visit.node, trees)
        except Undecided as reason:
            gave_up.append((visit.path, reason))
            continue
        if extra_leaves or visit.test:
            path, high = visit.path, priority(visit.node, gain) if extra_leaves else inf
            turn = Turn(path, bool(visit.test), high - error, high, extra_leaves, below[0, *path])
            below[(0, *path)[:-1]].append(turn)
    return below[()]


def _gain_and_leaves(visit: Visit, node: Node[object], trees: RightTrees) -> tuple[float, int]:
    """A split's gain, and the leaves that it adds. A leaf gets the least gain and the most leaves of any choice."""
    if visit.test:
        theirs = ruling(trees.contract, node, visit.test, [node.data.schema[visit.test.feature]]).theirs
        return theirs.score.item() if theirs else 0.0, sum(part is not None for part in visit.parts) - 1
    gain, widest = inf, 2
    for choice in trees.right_choices(node):
        if choice is None:
            return 0.0, 0
        gain, widest = min(gain, choice.score.item()), max(widest, int((choice.rows > 0).sum()))
    return gain, widest - 1
