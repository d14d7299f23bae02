"""`ccp_alpha`: cost-complexity pruning with impurity as the cost (rule 13), and the audit of a tree so pruned."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from ptree.data.labelled import Dataset
from ptree.growing.definition import run, tree_generate
from ptree.growing.learners import Choice
from ptree.oracle.acceptance import Peer
from ptree.oracle.following import follow
from ptree.peers.sklearn.floats import ROUNDING
from ptree.pruning import Cost, prune_cost_complexity
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.schema import L
from ptree.tree.traverse import Path, differences

WOULD_BE_CUT = Stop("ccp_alpha", "this split saves no more than ccp_alpha for each leaf that it adds")
WOULD_BE_KEPT = Stop("ccp_alpha", "the splits that belong below this leaf save more than ccp_alpha each")


def wrongly_kept(tree: Tree[L], alpha: float, cost: Cost) -> Iterator[tuple[Path, Stop]]:
    """The splits that this alpha cuts, whatever rounding does."""
    if alpha > ROUNDING:
        pruned = prune_cost_complexity(tree, alpha - ROUNDING, cost)
        yield from ((path, WOULD_BE_CUT) for path, _, _ in differences(tree, pruned))


def wrongly_cut(
    tree: Tree[L], data: Dataset[L], unpruned: Peer, alpha: float, cost: Cost
) -> Iterator[tuple[Path, Stop]]:
    """The leaves that this alpha leaves as splits, however the ties below them fall.

    What grew below a leaf is gone, and depended on chance. But it began with all the splits that no tie decides, and if
    those alone are worth keeping, so was the whole.
    """

    def forced(node: Node[object], scored: Iterable[Candidates]) -> Choice | None:
        choice = unpruned.learner.choose(node, batches := list(scored))
        ruling = unpruned.acceptance.ruling(node, batches, choice, TOLERANCE)
        return None if ruling.may_stop or sum(ruling.may_win(batch).sum() for batch in batches) > 1 else choice

    learner, whole = evolve(unpruned.learner, choose=forced), data.weights.sum()
    for visit in follow(tree, data, learner):
        if visit.node and not visit.test:
            below: Tree[object] = run(tree_generate(visit.node, learner))
            if prune_cost_complexity(below, (alpha + ROUNDING) * whole / below.weight, cost).children:
                yield visit.path, WOULD_BE_KEPT
