"""The audit of `ccp_alpha` together with `max_leaf_nodes`.

The splits that were pruned counted towards `max_leaf_nodes` too, so the pruned tree does not show where growth ended.
The audit grows the tree again with other choices in the ties, until pruning gives the same tree.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.growing.textbook import gain_unit
from ptree.oracle.auditing.pruned_leaves import divisions
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.oracle.following import follow
from ptree.peers.sklearn.rounding import share
from ptree.spec.candidates import Candidates, measure
from ptree.spec.partition import Node
from ptree.tree.nodes import Tree
from ptree.tree.traverse import Path

QUICK_TRIES = 200
"""Each quick try changes only the ties below the wrong nodes. After these tries, every choice is tried in turn."""


class _Split(NamedTuple):
    decrease: float
    node: Node[object]
    children: Sequence[Node[object]]


def decrease(node: Node[object], split: Candidates) -> float:
    """By how much a split lowers the impurity of the whole tree."""
    return share(node) * gain_unit(node) * float(split.score.item())


def wrong_after_regrowing(
    trees: RightTrees, tree: Tree[object], data: Dataset[object], alpha: float, error: float
) -> list[Path]:
    """Nothing if growth and pruning can give this tree. Otherwise, one node at which they give another tree."""
    learner = trees.contract.learner
    visits = {visit.node: visit for visit in follow(tree, data, learner) if visit.node}
    root = next(iter(visits))

    @cache
    def choices(node: Node[object]) -> list[_Split | None]:
        if (visit := visits.get(node)) and visit.test:
            own = measure(node, visit.test)
            own = evolve(own, score=learner.score(node, own))
            return [_Split(decrease(node, own), node, [*filter(None, visit.parts)])]
        found = divisions(trees, node)
        return [_Split(decrease(node, split), node, children) if split else None for split, children in found]

    def wrong_nodes(made: list[_Split]) -> list[Node[object]]:
        kept: dict[Node[object], float] = {}
        for saved, node, children in reversed(made):
            kept[node] = max(0, saved - error - alpha + sum(kept.get(child, 0) for child in children))
        return [node for node, visit in visits.items() if (node not in kept if visit.test else kept.get(node))]

    # Splits that save more than alpha, all the way from the root, are made before any split that is pruned.
    strong = [root]
    for node in strong:
        if all(split and split.decrease - error > alpha for split in choices(node)):
            if not visits[node].test:
                return [visits[node].path]
            strong += filter(None, visits[node].parts)

    random = Random(0)  # the order of the search is arbitrary but fixed, so that the outcome is always the same
    preference = defaultdict[Node[object], float](random.random, {node: 1 for node in visits if visits[node].test})
    leaves = [node for node, visit in visits.items() if not visit.test]
    wrong: list[Node[object]] = []
    for _ in range(QUICK_TRIES):
        made = next(_best_first(root, choices, learner.max_leaves or 1, 2 * error, preference))
        before, wrong = wrong, wrong_nodes(made)
        if not wrong:
            return []
        # A node may also be wrong because the other leaves grew too many splits, or too few.
        others = random.sample(leaves, len(leaves) // 3) if wrong == before else []
        for node in _below(made, [each for each in leaves if each in wrong] + others):
            preference.pop(node, None)
    for made in _best_first(root, choices, learner.max_leaves or 1, 2 * error, preference):
        trees.budget.spend()
        if not (wrong := wrong_nodes(made)):
            return []
    return [visits[wrong[0]].path]


def _below(made: list[_Split], nodes: list[Node[object]]) -> set[Node[object]]:
    """Some nodes, and the nodes that were grown below them."""
    found = set(nodes)
    for split in made:
        found.update(split.children if split.node in found else ())
    return found


def _best_first(
    root: Node[object],
    choices: Callable[[Node[object]], list[_Split | None]],
    most_leaves: int,
    tolerance: float,
    preference: Mapping[Node[object], float],
) -> Iterator[list[_Split]]:
    """The splits that rule 18 makes, in order, for each set of choices in the ties.

    Each node has a `preference` from 0 to 1. That number picks which of the node's choices is tried first. Among tied
    nodes, the one with the highest preference is split first.
    """
    states: list[tuple[list[_Split], list[_Split], Sequence[Node[object]]]] = [([], [], [root])]
    while states:
        made, waiting, new = states.pop()
        if len(made) + 1 == most_leaves or not (waiting or new):
            yield made
        elif new:
            own = choices(new[0])
            last = int(preference[new[0]] * len(own))
            states += [(made, [*waiting, each] if each else waiting, new[1:]) for each in own[last:] + own[:last]]
        else:
            highest = max(split.decrease for split in waiting)
            tied = [split for split in waiting if split.decrease >= highest - tolerance]
            for split in sorted(tied, key=lambda split: preference[split.node]):
                states.append(([*made, split], [each for each in waiting if each is not split], split.children))
