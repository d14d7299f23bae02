"""What an audit accepts of J48: its own choices, and any choice that ties with one of them."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from ptree.arrays import Mask
from ptree.data.dataset import Dataset
from ptree.growing.building import build
from ptree.growing.definition import Recursion, run, tree_generate
from ptree.growing.learners import Learner
from ptree.oracle.contracts.bounds import Bounds
from ptree.oracle.contracts.budget import Budget
from ptree.oracle.contracts.contract import BoundsOf, Contract, Errors, Faults, Pruning, Scored, ScoreError, Wording
from ptree.oracle.contracts.textbook import BELOW_AVERAGE, contract_of, variations
from ptree.peers.weka.dialect import J48
from ptree.peers.weka.growth import AVERAGE_ALLOWANCE, ratios_of
from ptree.peers.weka.scoring import SLACK, exceeds
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import Stop, empty_leaf, split
from ptree.spec.partition import Node
from ptree.spec.ties import reaches
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import L
from ptree.tree.traverse import Path, differences

NO_WINNER = Stop("J48", "no candidate has both enough weight in two branches and enough gain")
NO_GAIN = Stop("J48", "it has no gain, after any MDL correction")
NOT_OFFERED = Stop("5.2", "another cut of its feature has more gain")
NO_AVERAGE = Stop("J48", "only features with many values have a candidate")

KEPT = Stop("J48", "J48 keeps a split here, after collapsing and pruning")
CUT = Stop("J48", "J48 makes a leaf here, by collapsing or pruning")
RAISED = Stop("J48", "J48 raises the heaviest child into this split's place")


@contract_of.register
def contract(j48: J48) -> Contract:
    prunes = j48.collapse_tree or not j48.unpruned
    return Contract(
        j48.learner,
        ScoreError(partial(_score_bounds, j48), lambda node: Errors(weight=SLACK)),
        pruning=Pruning(partial(_wrongly_pruned, j48), partial(_own_tree, j48)) if prunes else None,
        wording=Wording("gain ratio", lambda node, batch: ratios_of(batch)),
    )


@variations.register
def _variations(j48: J48, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
    for switch in "unpruned", "subtree_raising", "collapse_tree", "use_mdl_correction":
        yield {switch: not getattr(j48, switch)}
    yield from ({"min_num_obj": least} for least in (1, 2) if least != j48.min_num_obj)


def _score_bounds(j48: J48, scored: Scored) -> BoundsOf:
    """J48 treats scores within `SLACK` as equal, both among the cuts of a feature and among the features."""
    tolerance = scored.tolerance + SLACK
    average = j48.average(scored.node, j48.offers(scored.node, scored.batches)).item()
    most = {batch.feature: batch.score.max() for batch in scored.batches}  # a feature has only one batch

    def bounds(batch: Candidates) -> Bounds:
        ratios = ratios_of(batch)
        obstacles: dict[Stop, Mask] = {
            NO_GAIN: ~exceeds(batch.score, 0) | ~exceeds(ratios, 0),
            NOT_OFFERED: ~reaches(batch.score, most[batch.feature], tolerance),
            NO_AVERAGE: np.full(len(ratios), average == np.inf),
            BELOW_AVERAGE: batch.score < average - AVERAGE_ALLOWANCE,
        }
        competes = ~np.any(list(obstacles.values()), axis=0)
        # Of its tied cuts, a feature may have offered the one with the lowest ratio.
        low = np.where(competes, ratios[competes].min(initial=np.inf) - tolerance, -np.inf)
        return Bounds(low, np.where(competes, ratios, -np.inf), {NO_WINNER: not scored.choice}, obstacles=obstacles)

    return bounds


def _own_tree(j48: J48, data: Dataset[object]) -> Tree[object]:
    return j48.finish(build(data, j48), data)


def _wrongly_pruned(j48: J48, contract: Contract, tree: Tree[object], data: Dataset[object], budget: Budget) -> Faults:
    """Grow a subtree at each leaf, prune the result as J48 does, and say where that differs from the given tree."""
    from_own = list(_differences(tree, _own_tree(j48, data)))
    if not from_own:
        return []  # this is J48's own tree; a raised subtree has new rows, so growing it again would be wrong
    whole: Tree[object] = run(_grown_on(tree, Node(data), contract.learner))
    found = list(_differences(tree, j48.finish(whole, data)))
    # For the same reason, if the tree is J48's own tree pruned further, only the extra pruning is reported.
    return from_own if found and all(stop is KEPT for _, stop in from_own) else found


def _grown_on(tree: Tree[L], node: Node[L], learner: Learner) -> Recursion[Tree[L]]:
    if isinstance(tree, Leaf):
        return (yield tree_generate(node, learner))
    leaf, children = learner.leaf(node), list[Tree[L]]()
    for child, part in zip(tree.children, learner.partition(node, tree.test), strict=True):
        children.append((yield _grown_on(child, part, learner)) if part else empty_leaf(leaf))
    return split(tree.test, leaf, tuple(children))


def _differences(theirs: Tree[L], ours: Tree[L]) -> Iterator[tuple[Path, Stop]]:
    return (
        (path, KEPT if not a.children else RAISED if b.children else CUT) for path, a, b in differences(theirs, ours)
    )
