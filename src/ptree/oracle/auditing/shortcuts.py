"""What the engine can tell the audit of a large tree: which nodes need no judging, and which features to weigh."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import evolve

from ptree.arrays import Mask
from ptree.data.dataset import Dataset
from ptree.engine.flat import flat
from ptree.engine.growing import knows
from ptree.engine.shortlist import Shortlist, same_as_built, shortlists
from ptree.growing.learners import Learner
from ptree.growing.textbook import known_options, learner, options_of
from ptree.oracle.auditing.following import Visit, follow
from ptree.oracle.contracts.contract import Acceptance
from ptree.spec.partition import Trail
from ptree.tree.nodes import Tree

__all__ = ["Shortlist", "to_judge"]

SHORTLIST_CELLS = 2000
"""With no more cells than this in the table, it is quicker to weigh every feature at every node."""

_STEPS_OF_THE_ENGINE = "candidates", "score", "partition"


def to_judge(
    tree: Tree[object], data: Dataset[object], steps: Learner, acceptance: Acceptance
) -> Iterator[tuple[Visit, Shortlist | None]]:
    """As `follow`, but without the nodes that the engine clears, and each with the engine's word on it, if any."""
    if data.cells.size <= SHORTLIST_CELLS:
        yield from ((visit, None) for visit in follow(tree, data, steps))
        return
    cleared, all_cleared = _cleared(tree, data, steps, acceptance)
    if 0 in all_cleared:
        return
    hints, numbers = _shortlists(tree, data, steps, acceptance), [0]  # the engine numbers the nodes a depth at a time
    below: Sequence[int] = ()

    def is_wanted(trail: Trail) -> bool:
        return not (trail and all_cleared and below[trail[-1]] in all_cleared)

    for visit in follow(tree, data, steps, is_wanted):
        number = numbers.pop() if hints or cleared else -1
        if (hints or cleared) and visit.test:  # it knows nothing of the branches that the tree lacks
            first, width = flat(tree).first_child.item(number), len(visit.tree.children)
            below = [-1] * width if number < 0 or visit.lacks_branches else range(first, first + width)
            numbers += [child for child in below[::-1] if child not in all_cleared]
        if number not in cleared:
            yield visit, hints.get(number)


def _cleared(
    tree: Tree[object], data: Dataset[object], steps: Learner, acceptance: Acceptance
) -> tuple[set[int], set[int]]:
    """The numbers of the nodes that are just what the learner makes, and of those below which all are."""
    found: Mask | None
    if tree.counts and (options := known_options(steps)) and knows(options, data.schema):
        found = same_as_built(tree, data, options)
    else:
        found = acceptance.cleared(tree, data)
    if found is None:
        return set(), set()
    whole, parents = found.tolist(), flat(tree).parent.tolist()
    for number in reversed(range(len(whole))):
        whole[parents[number]] &= whole[number]
    return {*found.nonzero()[0].tolist()}, {*np.flatnonzero(whole).tolist()}


def _shortlists(
    tree: Tree[object], data: Dataset[object], steps: Learner, acceptance: Acceptance
) -> dict[int, Shortlist]:
    """By node, if the engine knows the learner or a bound on its scores."""
    own = options_of(steps.choose)
    if own and any(getattr(steps, step) != getattr(learner(own), step) for step in _STEPS_OF_THE_ENGINE):
        own = None
    options = evolve(own, max_leaves=None) if own else acceptance.bound(data)
    if not options or not knows(options, data.schema) or flat(tree).routes.surrogates:
        return {}
    found = shortlists(tree, data, options)
    return found if own else {number: hint._replace(winner=None) for number, hint in found.items()}
