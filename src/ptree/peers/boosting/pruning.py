"""Pruning a grown tree from the leaves up, by a least gain. A weak split stays if there is a strong one below it."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices, Mask
from ptree.growing.definition import Recursion, run
from ptree.oracle.auditing.findings import Finding, undecided
from ptree.oracle.contracts.bounds import bars, may_win
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.peers.boosting.contract import (
    BoosterContract,
    Change,
    Remarks,
    Scores,
    all_cuts,
    gains,
    scores_of,
    with_steps,
)
from ptree.peers.boosting.newton import LEAST, MOST, Newton
from ptree.peers.boosting.nodes import Nodes, lone_node

WOULD_BE_CUT = Finding("objection", "gamma", "this split gains less than gamma, and has only leaves below it")
WOULD_BE_KEPT = Finding("objection", "gamma", "a split that belongs below this leaf gains gamma or more")


def pruned_below(gamma: float) -> Change:
    """The library removes each split that gains less than `gamma` and has only leaves below it."""

    def faults(contract: BoosterContract, nodes: Nodes, scores: Scores) -> Remarks:
        tree = nodes.tree
        for split in nodes.splits.tolist():
            has_only_leaves = tree.left[tree.left[split]] < 0 and tree.left[tree.right[split]] < 0
            if has_only_leaves and -np.inf < scores.own.high[split] < gamma:
                yield split, WOULD_BE_CUT

        would_split = contract.competitors(scores.least) > contract.learner.least_gain(nodes)
        budget = Budget(nodes.leaf_of_row)
        for leaf in nodes.leaves[would_split[nodes.leaves]].tolist():
            rows = np.flatnonzero(nodes.leaf_of_row == leaf)
            try:
                if not run(_may_be_cut(contract, nodes, rows, nodes.depth.item(leaf), gamma, budget)):
                    yield leaf, WOULD_BE_KEPT
            except Undecided as reason:
                yield leaf, undecided(reason)

    return lambda contract: evolve(contract, pruning=faults)


def _may_be_cut(
    contract: BoosterContract, whole: Nodes, rows: Indices, depth: int, gamma: float, budget: Budget
) -> Recursion[bool]:
    """May the library have grown only weak splits on these rows, whichever way the ties fell?"""
    steps = contract.learner
    # No split gains more than the rows would save if each took a step of its own.
    alone = Newton().bound_on_saving(whole.by_row.take(rows), whole.row_errors.take(rows), MOST)
    if depth >= steps.max_depth or len(rows) < 2 or alone.sum() < gamma:
        return True
    budget.spend()
    here = with_steps(contract, bins=[bins._replace(of_cells=bins.of_cells[:, rows]) for bins in steps.bins])
    node = lone_node(whole, rows)
    least = steps.tried(node, scores_of(here, node).least)
    if contract.competitors(least) <= steps.least_gain(node):
        return True
    for left in _weak_winners(here, node, bars(least, contract.competitors)[0], gamma):
        first, second = (
            _may_be_cut(contract, whole, part, depth + 1, gamma, budget) for part in (rows[left], rows[~left])
        )
        if (yield first) and (yield second):
            return True
    return False


def _weak_winners(contract: BoosterContract, node: Nodes, to_beat: Floats, gamma: float) -> Iterator[Mask]:
    """For each split that may win and may gain less than gamma: which rows it sends left. No division comes twice."""
    seen = set[bytes]()
    for cuts in all_cuts(contract, node):
        least, most = (gains(contract, node, cuts.node, cuts.left, cuts.right, side) for side in (LEAST, MOST))
        for i in np.flatnonzero(cuts.is_possible & may_win(most, to_beat[cuts.feature]) & (least < gamma)):
            values = node.cells[cuts.feature[i]]
            in_order = np.argsort(np.where(np.isnan(values), -np.inf if cuts.missing_left else np.inf, values))
            left = np.isin(np.arange(len(values)), in_order[: int(cuts.left.rows[i])])
            if (division := (left ^ left[0]).tobytes()) not in seen:
                seen.add(division)
                yield left
