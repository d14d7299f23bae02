"""Growing the most useful splits first, up to a number of leaves (rule 18)."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from attrs import evolve

from ptree.growing.learners import Choice, Learner
from ptree.spec.medians import median_and_impurity
from ptree.spec.partition import Node
from ptree.spec.ties import reaches
from ptree.tree.schema import L
from ptree.tree.traverse import Path


def best_first(top: Node[L], learner: Learner, choose: Callable[[Node[L]], Choice | None]) -> Learner:
    """A learner that makes only those of its splits that fit within `max_leaves`."""

    def splittable(nodes: Iterable[Node[L]]) -> Iterator[tuple[float, Node[L], Choice]]:
        for node in nodes:
            if not learner.stop(node) and (choice := choose(node)):
                yield priority(node, choice.score, top), node, choice

    chosen: dict[Path, Choice] = {}
    room, waiting = (learner.max_leaves or 1) - 1, list(splittable([top]))  # in the order of the printed tree
    while waiting and room:
        priorities = np.array([each for each, _, _ in waiting])
        first = int(reaches(priorities, priorities.max()).argmax())
        _, node, choice = waiting.pop(first)
        parts = [part for part in learner.partition(node, choice.test) if part]
        if len(parts) - 1 <= room:
            chosen[node.path], room = choice, room - (len(parts) - 1)
            waiting[first:first] = splittable(parts if room else [])
    return evolve(learner, stop=lambda node: node.path not in chosen, choose=lambda node, _: chosen[node.path])


def priority(node: Node[object], gain: float, top: Node[object]) -> float:
    """Gain × weight, as a share of the root's weight and, for a numeric target, of its impurity (rules 18.1, 15.3)."""
    if top.data.schema.criterion == "absolute_error":
        gain *= median_and_impurity(node)[1] / median_and_impurity(top)[1]
    elif (here := node.moments) and (there := top.moments):
        power = 1 if top.data.schema.criterion == "poisson" else 2
        gain *= (here.spread / there.spread * (here.unit / there.unit) ** power).item()
    return gain * node.weight / top.weight
