"""The audit of `ccp_alpha` and `max_leaf_nodes`, under which a node depends on the gains of other nodes."""

from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.growing.textbook import gain_unit
from ptree.oracle.auditing.best_first import best_first_faults
from ptree.oracle.auditing.pruned_leaves import wrongly_cut
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import Contract, Faults
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.peers.sklearn.dialect import ScikitLearn
from ptree.peers.sklearn.regrowing import decrease, wrong_after_regrowing
from ptree.peers.sklearn.rounding import share, totals
from ptree.pruning import prune_cost_complexity
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.traverse import differences, leaves

WOULD_BE_CUT = Stop("ccp_alpha", "this split saves no more than ccp_alpha for each leaf that it adds")
WOULD_BE_KEPT = Stop("ccp_alpha", "the splits that belong below this leaf save more than ccp_alpha each")
OUT_OF_TURN = Stop("ccp_alpha", "growing to max_leaf_nodes and then pruning would not give this node")


def faults(peer: ScikitLearn, contract: Contract, tree: Tree[object], data: Dataset[object], budget: Budget) -> Faults:
    """The nodes that should, or should not, be leaves. Each split is already known to be a best one."""
    if (own := peer.shortcut(data)) and not any(differences(tree, peer.finish(own, data))):
        return
    prepared, alpha = peer.prepare(data), peer.ccp_alpha
    unit, error = gain_unit(Node(prepared)), _error(prepared)
    yield from wrongly_kept(peer, tree, prepared)
    if peer.max_leaf_nodes and (not alpha or len(leaves(tree)) >= peer.max_leaf_nodes):  # so nothing was pruned
        yield from best_first_faults(contract, tree, data, budget, error=error / unit)
    elif peer.max_leaf_nodes:
        try:
            wrong = wrong_after_regrowing(RightTrees(contract, budget), tree, prepared, alpha, error)
            yield from ((path, OUT_OF_TURN) for path in wrong)
        except Undecided as reason:
            yield (), reason
    else:
        # No splits below a node can save more than its impurity.
        grown = evolve(peer.learner, stop=lambda node: peer.stop(node) or share(node) * peer.impurity(node) <= alpha)
        trees = RightTrees(evolve(contract, learner=grown), budget)
        yield from wrongly_cut(trees, tree, prepared, lambda *split: decrease(*split) - error - alpha, WOULD_BE_KEPT)


def wrongly_kept(peer: ScikitLearn, tree: Tree[object], prepared: Dataset[object]) -> Faults:
    """The splits that `ccp_alpha` should have pruned."""
    if (alpha := peer.ccp_alpha - _error(prepared)) > 0:
        pruned = prune_cost_complexity(tree, alpha, peer.cost(prepared))
        yield from ((path, WOULD_BE_CUT) for path, _, _ in differences(tree, pruned))


def _error(prepared: Dataset[object]) -> float:
    """How far a decrease in impurity can be off."""
    return totals(prepared).error + 2 * TOLERANCE * gain_unit(Node(prepared))
