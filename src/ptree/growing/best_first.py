"""Growing the most useful splits first, up to a number of leaves (rule 18)."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from attrs import evolve

from ptree.growing.learners import Choice, Learner
from ptree.spec.options import Options
from ptree.spec.partition import Node
from ptree.spec.turns import Waiting, impurity_shares, split_in_turn
from ptree.tree.traverse import Path


def best_first(root: Node[object], learner: Learner, choose: Callable[[Node[object]], Choice | None]) -> Learner:
    """A learner that makes only those of its splits that fit within `max_leaves`."""
    Options(max_leaves=learner.max_leaves)  # refuses what is no number of leaves
    priority, chosen = priorities(root), dict[Path, Choice]()

    def waiting(nodes: Iterable[Node[object]]) -> Iterator[Waiting]:
        for node in nodes:
            if not learner.stop(node) and (choice := choose(node)):
                children = [part for part in learner.partition(node, choice.test) if part]
                yield Waiting(priority(node, choice.score), len(children), partial(split, node.path, choice, children))

    def split(path: Path, choice: Choice, children: list[Node[object]]) -> Iterator[Waiting]:
        chosen[path] = choice
        return waiting(children)

    split_in_turn(waiting([root]), learner.max_leaves or 1)
    return evolve(learner, stop=lambda node: node.path not in chosen, choose=lambda node, _: chosen[node.path])


def priorities(root: Node[object]) -> Callable[[Node[object], float], float]:
    """From a node and its score: gain × weight, as a share of the root's weight and impurity (rule 18.1)."""

    def priority(node: Node[object], score: float) -> float:
        return score * impurity_shares(root.data.schema.criterion, node, root).item() * node.weight / root.weight

    return priority
