"""The audit of `ccp_alpha` and `max_leaf_nodes`, which decide a node's fate by what other nodes gain."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.growing.textbook import gain_unit
from ptree.oracle.auditing.best_first import best_first_faults
from ptree.oracle.auditing.pruned_leaves import divisions, wrongly_cut
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import Contract, Faults
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.oracle.following import follow
from ptree.peers.sklearn.dialect import ScikitLearn
from ptree.peers.sklearn.rounding import share, totals
from ptree.pruning import prune_cost_complexity
from ptree.spec.candidates import Candidates, measure
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.traverse import Path, differences, leaves

WOULD_BE_CUT = Stop("ccp_alpha", "this split saves no more than ccp_alpha for each leaf that it adds")
WOULD_BE_KEPT = Stop("ccp_alpha", "the splits that belong below this leaf save more than ccp_alpha each")
OUT_OF_TURN = Stop("ccp_alpha", "growth up to max_leaf_nodes and then pruning would not leave it as it is")


def faults(peer: ScikitLearn, contract: Contract, tree: Tree[object], data: Dataset[object], budget: Budget) -> Faults:
    """What is wrong with a tree whose every split is a best one."""
    if (own := peer.shortcut(data)) and not any(differences(tree, peer.finish(own, data))):
        return
    prepared, alpha = peer.prepare(data), peer.ccp_alpha
    unit = gain_unit(Node(prepared))
    error = totals(prepared).error + 2 * TOLERANCE * unit

    if alpha > error:
        pruned = prune_cost_complexity(tree, alpha - error, peer.cost(data))
        yield from ((path, WOULD_BE_CUT) for path, _, _ in differences(tree, pruned))

    if peer.max_leaf_nodes and (not alpha or len(leaves(tree)) >= peer.max_leaf_nodes):  # so nothing was pruned
        yield from best_first_faults(contract, tree, data, budget, error=error / unit)
    elif peer.max_leaf_nodes:
        try:
            wrong = _cut_in_turn(RightTrees(contract, budget), tree, prepared, alpha, error)
            yield from ((path, OUT_OF_TURN) for path in wrong)
        except Undecided as reason:
            yield (), reason
    else:
        # No splits below a node can save more than its impurity.
        grown = evolve(peer.learner, stop=lambda node: peer.stop(node) or share(node) * peer.impurity(node) <= alpha)
        trees = RightTrees(evolve(contract, learner=grown), budget)
        yield from wrongly_cut(trees, tree, prepared, lambda *split: _decrease(*split) - error - alpha, WOULD_BE_KEPT)


def _decrease(node: Node[object], split: Candidates) -> float:
    return share(node) * gain_unit(node) * float(split.score.item())


class _Turn(NamedTuple):
    """A split that waits for its turn."""

    decrease: float
    node: Node[object]
    children: Sequence[Node[object]]


def _cut_in_turn(
    trees: RightTrees, tree: Tree[object], data: Dataset[object], alpha: float, error: float
) -> list[Path]:
    """Splits that were pruned have used up leaves too. So grow the tree again, under each way for the ties to fall."""
    learner = trees.contract.learner
    visits = {visit.node: visit for visit in follow(tree, data, learner) if visit.node}
    root = next(iter(visits))

    @cache
    def turns(node: Node[object]) -> list[_Turn | None]:
        if (visit := visits.get(node)) and visit.test:
            own = measure(node, visit.test)
            own = evolve(own, score=learner.score(node, own))
            return [_Turn(_decrease(node, own), node, [*filter(None, visit.parts)])]
        found = divisions(trees, node)
        return [_Turn(_decrease(node, split), node, children) if split else None for split, children in found]

    # Splits that save more than alpha, all the way from the root, are made before any that is pruned.
    strong = [root]
    for node in strong:
        if all(turn and turn.decrease - error > alpha for turn in turns(node)):
            if not visits[node].test:
                return [visits[node].path]
            strong += filter(None, visits[node].parts)

    for made in _best_first(root, turns, learner.max_leaves or 1, 2 * error):
        kept: dict[Node[object], float] = {}
        for decrease, node, children in reversed(made):
            kept[node] = max(0, decrease - error - alpha + sum(kept.get(child, 0) for child in children))
        wrong = [visit.path for node, visit in visits.items() if (node not in kept if visit.test else kept.get(node))]
        if not wrong:
            return []
        trees.budget.spend()
    return wrong[:1]


def _best_first(
    root: Node[object], turns: Callable[[Node[object]], list[_Turn | None]], most_leaves: int, tolerance: float
) -> Iterator[list[_Turn]]:
    """The splits that rule 18 makes, in order, for each way to settle its ties."""
    states: list[tuple[list[_Turn], list[_Turn], Sequence[Node[object]]]] = [([], [], [root])]
    while states:
        made, waiting, new = states.pop()
        if len(made) + 1 == most_leaves or not (waiting or new):
            yield made
        elif new:
            states += [(made, [*waiting, turn] if turn else waiting, new[1:]) for turn in turns(new[0])]
        else:
            highest = max(turn.decrease for turn in waiting)
            tied = (turn for turn in waiting if turn.decrease >= highest - tolerance)
            states += [([*made, turn], [each for each in waiting if each is not turn], turn.children) for turn in tied]
