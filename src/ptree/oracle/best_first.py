"""Whether a tree spent its `max_leaves` on the right splits (rule 18)."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from attrs import evolve

from ptree.data.labelled import Dataset
from ptree.growing.best_first import priority
from ptree.growing.definition import scored
from ptree.growing.learners import Learner
from ptree.growing.textbook import best
from ptree.oracle.following import follow
from ptree.spec.candidates import measure
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.traverse import Path

PASSED_OVER = Stop("18.2", "this leaf's split comes before others that were made, or there is room for it")
PAST_THE_LIMIT = Stop("18.2", "this split takes the tree past max_leaves")


class _Turn(NamedTuple):
    """A node that the tree splits, or that the learner would."""

    priority: float
    extra_leaves: int
    is_split: bool


def out_of_turn(
    learner: Learner, tree: Tree[object], data: Dataset[object], tolerance: float = TOLERANCE
) -> Iterator[tuple[Path, Stop]]:
    """Make the tree's splits in their turn, and say where that cannot go on. Any order of tied ones will do."""
    turns = dict(_turns(learner, tree, learner.prepare(data), tolerance))
    below: dict[Path, list[Path]] = {path: [] for path in turns}
    pressing: dict[Path, float] = {}  # how soon a leaf at or below each node would be due, once the node is reached
    for path in sorted(turns, key=len, reverse=True):
        own, soonest = turns[path], max((pressing[child] for child in below[path]), default=-inf)
        pressing[path] = min(own.priority, soonest if own.is_split else inf)
        if path:
            below[path[:-1]].append(path)

    room, waiting = (learner.max_leaves or 1) - 1, [path for path in turns if not path]
    while waiting:
        highest = max(turns[path].priority for path in waiting)
        tied = [path for path in waiting if turns[path].priority >= highest - tolerance]
        if possible := [path for path in tied if turns[path].is_split == (turns[path].extra_leaves <= room)]:
            waiting.remove(path := min(possible, key=lambda path: (not turns[path].is_split, pressing[path])))
            room -= turns[path].extra_leaves * turns[path].is_split
            waiting += below[path]
        else:
            yield tied[0], PAST_THE_LIMIT if turns[tied[0]].is_split else PASSED_OVER
            return


def _turns(
    learner: Learner, tree: Tree[object], data: Dataset[object], tolerance: float
) -> Iterator[tuple[Path, _Turn]]:
    root = Node(data)
    for visit in follow(tree, data, learner):
        node, test = visit.node, visit.test
        if node is None or (test is None and visit.stop):
            continue
        batches = [] if visit.stop else list(scored(node, learner))
        choice = learner.choose(node, batches)
        if test:
            # Tied ratios need not have one gain, so it is that of the tree's own feature.
            gain = max((batch.score.max() for batch in batches if batch.feature == test.feature), default=0.0)
            extra_leaves = sum(part is not None for part in visit.parts) - 1
            yield visit.path, _Turn(gain and priority(node, gain, root) if extra_leaves else inf, extra_leaves, True)
        elif choice and choice.score > tolerance:  # where nothing is gained, a leaf is right too (rule A5)
            tied = [choice.test, *(batch.test(0) for batch in best(batches, tolerance))]
            widest = max(measure(node, evolve(each, surrogates=())).counts[0].any(axis=1).sum() for each in tied)
            yield visit.path, _Turn(priority(node, choice.score, root), int(widest) - 1, False)
