"""Growing the most useful splits first, up to a number of leaves (rule 18)."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from attrs import evolve

from ptree.growing.learners import Choice, Learner
from ptree.spec.medians import median_and_impurity
from ptree.spec.partition import Node
from ptree.spec.ties import reaches
from ptree.tree.traverse import Path


class Waiting(NamedTuple):
    """A leaf, and the split that it would get."""

    node: Node[object]
    choice: Choice
    priority: float


def best_first(root: Node[object], learner: Learner, choose: Callable[[Node[object]], Choice | None]) -> Learner:
    """A learner that makes only those of its splits that fit within `max_leaves`."""
    priority = priorities(root)

    def splittable(nodes: Iterable[Node[object]]) -> Iterator[Waiting]:
        for node in nodes:
            if not learner.stop(node) and (choice := choose(node)):
                yield Waiting(node, choice, priority(node, choice.score))

    chosen: dict[Path, Choice] = {}
    room = (learner.max_leaves or 1) - 1
    waiting = list(splittable([root]))  # always in the order of the printed tree
    while waiting and room:
        highest = max(leaf.priority for leaf in waiting)
        first = next(place for place, leaf in enumerate(waiting) if reaches(leaf.priority, highest))
        node, choice, _ = waiting.pop(first)
        children = [part for part in learner.partition(node, choice.test) if part]
        if len(children) - 1 <= room:
            chosen[node.path] = choice
            room -= len(children) - 1
            waiting[first:first] = splittable(children if room else [])
    return evolve(learner, stop=lambda node: node.path not in chosen, choose=lambda node, _: chosen[node.path])


def priorities(root: Node[object]) -> Callable[[Node[object], float], float]:
    """From a node and its score: gain × weight, as a share of the root's weight and impurity (rules 18.1 and 15.3)."""
    root_spread, root_unit, power = _impurity(root)

    def priority(node: Node[object], score: float) -> float:
        spread, unit, _ = _impurity(node)
        impurity_share: float = spread / (root_spread or 1) * (unit / root_unit) ** power
        return score * impurity_share * node.weight / root.weight

    return priority


def _impurity(node: Node[object]) -> tuple[float, float, int]:
    """What a score of 1 stands for, as spread × unit ** power. Multiplied out, it might underflow."""
    if node.moments is None:
        return 1, 1, 1
    if node.data.schema.criterion == "absolute_error":
        return median_and_impurity(node)[1], 1, 1
    return node.moments.spread.item(), node.moments.unit.item(), 1 if node.data.schema.criterion == "poisson" else 2
