"""What the engine can tell the audit of a large tree. Nodes are numbered in the order of `by_depth`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from ptree.arrays import Mask
from ptree.data.dataset import Dataset
from ptree.engine import shortlist as engine
from ptree.engine.flat import flat
from ptree.engine.growing import knows
from ptree.engine.shortlist import Shortlist as Shortlist
from ptree.growing.learners import Learner
from ptree.oracle.following import Visit, follow
from ptree.spec.options import Options
from ptree.spec.partition import Trail
from ptree.tree.nodes import Tree

SHORTLIST_CELLS = 2000
"""On a table with at most this many cells, scoring every feature at every node is quicker than the engine."""


class Shortcut(NamedTuple):
    """What lets an audit skip work. Both functions take a tree and its prepared table."""

    cleared: Callable[[Tree[object], Dataset[object]], Mask | None]
    """For each node: is it exactly what the learner makes of its rows? Such a node needs no other check."""
    shortlists: Callable[[Tree[object], Dataset[object]], Mapping[int, Shortlist]]
    """For some nodes: the features that have the best candidates."""


def textbook_shortcut(learner: Learner) -> Shortcut:
    """The engine can do the work of a learner's steps only where they are still the textbook's steps."""
    whole = learner.textbook_options()
    choosing = learner.textbook_options("candidates", "score", "choose", "partition")

    def cleared(tree: Tree[object], data: Dataset[object]) -> Mask | None:
        can_build = whole and tree.counts and knows(whole, data.schema)
        return engine.same_as_built(tree, data, whole) if whole and can_build else None

    return Shortcut(cleared, lambda tree, data: shortlists(tree, data, choosing) if choosing else {})


def shortlists(tree: Tree[object], data: Dataset[object], options: Options) -> dict[int, Shortlist]:
    """The best features at each node. The result is empty if the engine does not support the options or the tree."""
    options = evolve(options, max_leaves=None)
    if not knows(options, data.schema) or flat(tree).routes.surrogates:
        return {}
    return engine.shortlists(tree, data, options)


def visits_to_check(
    tree: Tree[object], data: Dataset[object], learner: Learner, shortcut: Shortcut | None
) -> Iterator[tuple[Visit, Shortlist | None]]:
    """The visits of `follow`, each with its shortlist if it has one. Nodes that the engine has cleared are skipped."""
    if shortcut is None or data.cells.size <= SHORTLIST_CELLS:
        yield from ((visit, None) for visit in follow(tree, data, learner))
        return
    cleared, all_cleared = _numbers(tree, shortcut.cleared(tree, data))
    if 0 in all_cleared:
        return
    hints, numbers = shortcut.shortlists(tree, data), [0]
    below: Sequence[int] = ()

    def is_wanted(trail: Trail) -> bool:
        return not (trail and all_cleared and below[trail[-1]] in all_cleared)

    for visit in follow(tree, data, learner, is_wanted):
        number = numbers.pop() if hints or cleared else -1
        if (hints or cleared) and visit.test:
            # The engine knows nothing of the rows below a split that lacks a branch, so those nodes get no number.
            first, width = flat(tree).first_child.item(number), len(visit.tree.children)
            below = [-1] * width if number < 0 or visit.lacks_branches else range(first, first + width)
            numbers += [child for child in below[::-1] if child not in all_cleared]
        if number not in cleared:
            yield visit, hints.get(number)


def _numbers(tree: Tree[object], is_cleared: Mask | None) -> tuple[set[int], set[int]]:
    """The numbers of the cleared nodes, and of the nodes whose whole subtree is cleared."""
    if is_cleared is None:
        return set(), set()
    whole, parents = is_cleared.tolist(), flat(tree).parent.tolist()
    for number in reversed(range(len(whole))):
        whole[parents[number]] &= whole[number]
    return {*is_cleared.nonzero()[0].tolist()}, {*np.flatnonzero(whole).tolist()}
