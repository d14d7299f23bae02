"""Holding one tree of a booster to a contract: its leaves, its splits, where it stops, and its order of growth."""

from math import inf

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.formats.wording import show
from ptree.oracle.auditing.best_first import Turn, out_of_turn
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.contracts.bounds import bars, may_win
from ptree.oracle.words import apart
from ptree.peers.boosting.contract import BoosterContract, Remarks, Scores, scores_of
from ptree.peers.boosting.nodes import Nodes
from ptree.tree.schema import Schema

SMALLEST_VALUE = 1e-35
"""Libraries may round a smaller leaf value to 0."""


def judged(contract: BoosterContract, nodes: Nodes, schema: Schema[object]) -> Remarks:
    """Every finding in the tree, with its node."""
    # The library's `l1` is rounded too, and that has the same effect as an error in each sum of gradients.
    gradient_errors = nodes.errors.gradient + contract.score_error * contract.learner.newton.l1
    nodes = evolve(nodes, errors=nodes.errors._replace(gradient=gradient_errors))
    scores = scores_of(contract, nodes)
    for objection in contract.objections:
        yield from objection(nodes, scores)
    yield from _wrong_values(contract, nodes)

    scores = scores._replace(least=contract.learner.tried(nodes, scores.least))
    yield from _wrong_splits(contract, nodes, scores, schema)
    if len(nodes.leaves) >= contract.learner.max_leaves:
        yield from _wrong_order(contract, nodes, scores)
    elif contract.pruning:
        yield from contract.pruning(contract, nodes, scores)
    else:
        yield from _early_leaves(contract, nodes, scores, schema)


def _wrong_values(contract: BoosterContract, nodes: Nodes) -> Remarks:
    values, steps = nodes.tree.value[:, 0], contract.learner
    low, high = (steps.learning_rate * bound for bound in steps.step(nodes))
    error = contract.score_error * np.abs(values) + SMALLEST_VALUE
    is_right = (low <= values + error) & (values - error <= high) & np.isfinite(values)
    for leaf in nodes.leaves[~is_right[nodes.leaves]].tolist():
        value, nearest = values.item(leaf), float(np.clip(values[leaf], low[leaf], high[leaf]))
        theirs, ours = apart(value, nearest, unit=0)
        message = f"the leaf adds {theirs} to the margin, but the gradients of its rows give {ours}"
        yield leaf, Finding("wrong_label", "15.2", message, value, nearest)


def _wrong_splits(contract: BoosterContract, nodes: Nodes, scores: Scores, schema: Schema[object]) -> Remarks:
    steps, splits = contract.learner, nodes.splits
    features, most, needed = nodes.tree.feature[splits], scores.own.high[splits], steps.least_gain(nodes)[splits]
    to_beat = bars(scores.least, contract.competitors)[splits, features]
    is_too_deep, wins = nodes.depth[splits] >= steps.max_depth, may_win(most, to_beat)
    for i in np.flatnonzero(is_too_deep | ~wins | (most < needed)):
        node, gain, split = splits.item(i), most.item(i), f"the split on {show(schema.names[features[i]])}"
        if is_too_deep[i]:
            yield node, Finding("should_be_leaf", "7.3", f"{split} is deeper than max_depth={steps.max_depth} allows")
        elif gain == -inf:
            left, right = nodes.sums.rows[[nodes.tree.left[node], nodes.tree.right[node]]]
            message = f"{split} has {left:,.0f} and {right:,.0f} rows: a branch is too small, or a bin is divided"
            yield node, Finding("not_a_candidate", "3.5", message)
        elif not wins[i]:
            (theirs, ours), best = apart(gain, to_beat[i], unit=0), _feature_of(to_beat[i], scores.least[node], schema)
            message = f"{split} gains {theirs}, but one on {best} gains {ours}"
            yield node, Finding("not_best", "5.1", message, gain, to_beat.item(i))
        else:
            theirs, ours = apart(gain, needed[i], unit=0)
            yield node, Finding("should_be_leaf", "7.6", f"{split} gains {theirs}, but it must gain {ours}", gain)


def _early_leaves(contract: BoosterContract, nodes: Nodes, scores: Scores, schema: Schema[object]) -> Remarks:
    certain = contract.competitors(scores.least)
    must_split = certain > contract.learner.least_gain(nodes)
    for leaf in nodes.leaves[must_split[nodes.leaves]].tolist():
        gain = certain.item(leaf)
        message = f"this is a leaf, but a split on {_feature_of(gain, scores.least[leaf], schema)} gains {gain:.6g}"
        yield leaf, Finding("should_split", "7.6", message, None, gain)


def _wrong_order(contract: BoosterContract, nodes: Nodes, scores: Scores) -> Remarks:
    """The tree has all the leaves that it may have. Did it make the splits that come first (rule 18)?"""
    steps, leaves = contract.learner, len(nodes.leaves)
    if leaves > steps.max_leaves:
        yield 0, Finding("objection", "18.2", f"the tree has {leaves:,} leaves, but the limit is {steps.max_leaves:,}")
        return
    certain = np.maximum(scores.own.low, contract.competitors(scores.least))
    low = np.where(certain > steps.least_gain(nodes), steps.priority(nodes, certain), -inf)
    # A split that is not a candidate has a finding already, so it may come at any time.
    high = np.where(scores.own.high > -inf, steps.priority(nodes, scores.own.high), inf)
    is_split = nodes.tree.left >= 0
    high = np.where(is_split, np.maximum(low, high), low)

    paths, turns = nodes.paths(), dict[int, Turn]()
    for node in nodes.from_the_top[::-1].tolist():
        below = [turns[nodes.tree.left[node]], turns[nodes.tree.right[node]]] if is_split[node] else []
        turns[node] = Turn(paths[node], is_split.item(node), low.item(node), high.item(node), 1, below)
    if stuck_at := out_of_turn([turns[0]], leaves):
        node = next(node for node, path in paths.items() if path == stuck_at.path)
        yield node, Finding("objection", "18.2", "best-first growth would have split this leaf before other nodes")


def _feature_of(gain: float, by_feature: Floats, schema: Schema[object]) -> str:
    return show(schema.names[int((by_feature == gain).argmax())])
