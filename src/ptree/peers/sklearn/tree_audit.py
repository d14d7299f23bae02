"""The audit of one of scikit-learn's trees, whether it stands alone or belongs to a forest or a booster."""

from collections.abc import Iterable, Iterator, Mapping
from math import log2, sqrt
from numbers import Integral
from typing import Any

import numpy as np
from attrs import fields_dict

from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.oracle.auditing import messages
from ptree.oracle.auditing.audit import Audit
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.contracts.shortcuts import Shortcut
from ptree.peers.converting import nodes_of
from ptree.peers.inputs import is_whole, is_within
from ptree.peers.sklearn.clearing import Clearing
from ptree.peers.sklearn.contract import contract
from ptree.peers.sklearn.dialect import ScikitLearn
from ptree.peers.sklearn.draws import LOST_DRAW, Growing, JudgeOfDraws
from ptree.peers.sklearn.parameters import Parameters, as_rows
from ptree.peers.sklearn.routing import Routed
from ptree.peers.sklearn.sweeping import SortedColumns
from ptree.peers.stored import StoredTree
from ptree.spec.partition import Trail
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Leaf

MOST_FINDINGS = 3
"""The audit of a tree stops at this many faults. With the wrong table, every node of every tree would have some."""


def growing_of(settings: Mapping[str, Any], features: int, random_thresholds: bool) -> Growing:
    """How a model with these parameters grows a tree. Class weights are left to the caller, as weights of rows."""
    own = {name: settings[name] for name in fields_dict(Parameters) if name != "class_weight"}
    return Growing(ScikitLearn(**own), features, _features_drawn(settings["max_features"], features), random_thresholds)


def _features_drawn(max_features: Any, features: int) -> int:
    if max_features is None:
        return features
    if max_features in ("sqrt", "log2"):
        return max(1, int(sqrt(features) if max_features == "sqrt" else log2(features)))
    if is_whole(max_features, 1):
        return min(features, int(max_features))
    if not isinstance(max_features, Integral) and is_within(max_features, 0, 1) and max_features:
        return max(1, int(max_features * features))
    raise PtreeError(f"max_features must be None, 'sqrt', 'log2', an int from 1 or in (0.0, 1.0], not {max_features!r}")


def tree_findings(
    growing: Growing,
    tree: StoredTree,
    data: Dataset[object],
    routed: Routed,
    columns: SortedColumns,
    tolerance: float = TOLERANCE,
) -> Iterator[Finding]:
    """Check every node. `data` is the prepared table with this tree's weights, and `columns` are its sorted columns."""
    peer = growing.peer
    if peer.criterion == "absolute_error":
        shortcut = contract(peer).shortcut  # it clears the nodes that have the best split, which some draw allows
    else:
        cleared = Clearing(growing, tree, data, columns, tolerance).cleared(routed)
        if cleared.all() and not (peer.ccp_alpha or peer.max_leaf_nodes):
            return
        shortcut = Shortcut(lambda tree, data: cleared[routed.by_depth], lambda tree, data: {})
    judge = JudgeOfDraws(growing.contract.with_tolerance(tolerance).with_shortcut(shortcut), growing=growing)
    for finding in judge.findings(nodes_of(tree, data.schema)[0], data):
        # The other notes are about differences from ptree's own tree, which a draw is free to have.
        if finding.outcome != "pass" or finding.message == LOST_DRAW.message:
            yield finding


def size_findings(
    growing: Growing, tree: StoredTree, data: Dataset[object], routed: Routed, is_sample: bool
) -> Iterator[Finding]:
    """What can be checked without a tree's targets: the number of rows at each node, and the limits on growth.

    If `is_sample`, the tree was grown on an unknown part of the table.
    """
    assert tree.rows is not None
    for node in np.flatnonzero(tree.rows > routed.size if is_sample else tree.rows != routed.size).tolist():
        message = f"the node was fitted on {tree.rows[node]:,} rows, but {routed.size[node]:,} come here"
        yield placed(
            Finding("wrong_counts", "6", message, tree.rows.item(node), routed.size.item(node)), tree, node, data
        )
    for stop, applies in growing.peer.stops(data, routed.depth, tree.rows).items():
        for node in np.flatnonzero(applies & (tree.left >= 0)).tolist():
            yield placed(messages.should_be_leaf(stop), tree, node, data)
    for node in np.flatnonzero(tree.rows[1:] < as_rows(growing.peer.min_samples_leaf, data)).tolist():
        message = "this branch has fewer rows than min_samples_leaf"
        yield placed(Finding("objection", "min_samples_leaf", message), tree, node + 1, data)


def placed(finding: Finding, tree: StoredTree, node: int, data: Dataset[object]) -> Finding:
    """The finding, at a node that is given by scikit-learn's number."""
    steps = []
    while node:
        parent = int(np.flatnonzero((tree.left == node) | (tree.right == node))[0])
        steps.append((parent, int(tree.right[parent] == node)))
        node = parent
    trail: Trail = None
    nodes = nodes_of(tree, data.schema)
    for parent, branch in reversed(steps):
        split = nodes[parent]
        assert not isinstance(split, Leaf)
        trail = trail, split.test, branch
    return finding.at(trail, data.schema)


def audit_of(tree: StoredTree, findings: Iterable[Finding]) -> Audit:
    """The report on one tree, from its first few faults. Findings are worked out only as they are needed."""
    found, faults = [], 0
    for finding in findings:
        found.append(finding)
        if (faults := faults + (finding.outcome == "fail")) == MOST_FINDINGS:
            break
    return Audit.of(found, len(tree.left))


def what_is_checked(growing: Growing) -> tuple[str, ...]:
    """For the report."""
    split, not_drawn = "each split is the best one", growing.features - growing.drawn
    if growing.random_thresholds:
        split = "each split is allowed, and is no worse than the worst cuts of enough other features"
    elif not_drawn:
        split = f"each split is the best of its feature, and no more than {not_drawn} other features beat it"
    order = ["the order of growth"] * bool(growing.peer.max_leaf_nodes) + ["the pruning"] * bool(growing.peer.ccp_alpha)
    return split, "each threshold, and each direction for missing values", "where growth stops", *order


def what_is_chance(growing: Growing) -> tuple[str, ...]:
    """For the report."""
    features = [f"which {growing.drawn} of the {growing.features} features are tried at each node"]
    thresholds = ["the threshold that is tried for each feature"]
    return (
        *features * (growing.drawn < growing.features),
        *thresholds * growing.random_thresholds,
        "ties between splits",
    )
