"""scikit-learn's rules on the engine, for speed only. `Growth` is the definition, and gives the same tree."""

from functools import partial, reduce
from operator import or_

import numpy as np

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.engine import growing
from ptree.engine.choosing import scored_candidates, splits_of
from ptree.engine.columns import Columns
from ptree.engine.flat import flat
from ptree.engine.forest import Splits
from ptree.engine.level import Children, Level, levels_of
from ptree.engine.missing import ANY_VALUE
from ptree.engine.routes import Cells
from ptree.engine.segments import begins
from ptree.growing.definition import scored
from ptree.oracle.contracts.conventions import can_part
from ptree.peers.float32 import LEFT, RIGHT, last_to_go_left
from ptree.peers.sklearn.growth import LEAST_SUM, Growth, larger_side
from ptree.peers.sklearn.rounding import totals
from ptree.spec.gain import proportions
from ptree.spec.partition import Node
from ptree.spec.ties import heaviest, reaches
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import NO_BRANCH, ThresholdTest
from ptree.tree.schema import L

SPLIT = -1
"""Takes the place of the class at a node that is not a leaf."""


def grow(peer: Growth, data: Dataset[L]) -> Tree[L] | None:
    if peer.max_leaf_nodes or not growing.knows(peer.nearest_options(data), data.schema):
        return None
    return growing.grow(data, data.weights[None], partial(_may_split, peer), partial(_choose, peer))[0]


def cleared(peer: Growth, tree: Tree[object], data: Dataset[object]) -> Mask | None:
    """For each node, in the order of `by_depth`: is it exactly what the learner makes of its rows?

    `clearing` does a similar job for a forest. It also clears the tied splits, which `ptree.audit` has to list.
    """
    given = flat(tree)
    if not (growing.knows(peer.nearest_options(data), data.schema) and tree.counts and tree.schema.all_continuous):
        return None
    routes, figures, found = given.routes, _figures(given.nodes), np.zeros(len(given.nodes), bool)
    if routes.surrogates or routes.missing is None or figures is None:
        return None
    pending = [(np.zeros(1, np.intp), 0, *growing.roots_of(Columns(data), data.weights[None]))]
    while pending:
        numbers, depth, nodes, branch, lineage = pending.pop()
        if not nodes.entries.all():
            return None
        goes_on = _may_split(peer, nodes, depth)
        found[numbers] = _agree(figures[numbers], nodes, data) & (goes_on | (routes.width[numbers] == 0))
        for positions, level in levels_of(nodes, goes_on, branch, lineage, depth):
            theirs, ours = routes.take(here := numbers[positions]), _choose(peer, level).routes
            same = (theirs.feature == ours.feature) & (theirs.high == ours.high) & (theirs.missing == ours.missing)
            found[here] &= (theirs.width == ours.width) & (same | (ours.width == 0))
            if theirs.width.any():
                children, sides, origin = growing.partition(level, theirs)
                pending.append(
                    (given.first_child[here].repeat(theirs.width) + sides, depth + 1, children, sides, origin)
                )
    return found


def _figures(nodes: list[Tree[object]]) -> Floats | None:
    """A row for each node: its counts, followed by its class, or by its number and impurity."""
    schema = nodes[0].schema
    if any(len(node.counts) != (len(schema.classes) or 1) or len(node.children) not in (0, 2) for node in nodes):
        return None
    if schema.regression:
        return np.array([(*n.counts, n.label if isinstance(n, Leaf) else n.value, n.impurity) for n in nodes], float)
    positions = {label: c for c, label in enumerate(schema.classes)}
    return np.array([(*n.counts, positions.get(n.label) if isinstance(n, Leaf) else SPLIT) for n in nodes], float)


def _agree(theirs: Floats, nodes: Children, data: Dataset[object]) -> Mask:
    """Are these figures the nodes' own, to well within what an audit allows?"""
    if medians := nodes.medians:
        ours = np.column_stack([nodes.weight, medians.value, medians.impurity])
        room = np.column_stack([1e-10 * nodes.weight, 0 * nodes.weight, 1e-10 * medians.impurity])
    elif own := nodes.moments:
        ours = np.column_stack([nodes.weight, own.mean, own.impurity])
        in_mean = 1e-15 * np.abs(own.mean) + 1e-12 * own.unit * own.deviation
        room = np.column_stack([1e-10 * nodes.weight, in_mean, 1e-10 * own.impurity + totals(data).error])
    else:
        ours = np.column_stack([nodes.counts.T, np.where(theirs[:, -1] == SPLIT, SPLIT, heaviest(nodes.counts.T))])
        room = 1e-10 * np.abs(ours)
    agree: Mask = np.logical_and.reduce(np.abs(theirs - ours) <= room, axis=1)
    return agree


def _may_split(peer: Growth, nodes: Children, depth: int) -> Mask:
    stopped: Mask = reduce(or_, peer.stops(nodes.columns.data, depth, nodes.size).values(), ~nodes.mixed)
    return ~stopped


def _choose(peer: Growth, level: Level) -> Splits:
    """Take the textbook's best split under `learned`. If scikit-learn might not list that split, ask `Growth`."""
    data, size = level.data, len(level)
    candidates, makers = scored_candidates(peer.nearest_options(data), level)
    highest = np.full(size, -1e300)
    np.maximum.at(highest, candidates.node, candidates.score)
    candidates = candidates.take(reaches(candidates.score, highest[candidates.node]).nonzero()[0])
    missing_left = (candidates.position % 2 == LEFT) & totals(data).has_missing  # see `with_each_side`
    order = np.lexsort((candidates.low, missing_left, candidates.feature, candidates.node))
    chosen = candidates.take(order[begins(candidates.node[order])])
    splits = splits_of(level, chosen, makers)
    routes, sides = splits.routes, np.zeros(size, np.intp)
    routes.high, sides[chosen.node] = last_to_go_left(routes.high), chosen.position % 2

    branch = routes.branches(level.node, level.rows, Cells.of(data.cells))
    missing, left, right = (np.bincount(level.node, branch == each, size) for each in (NO_BRANCH, LEFT, RIGHT))
    routes.missing = np.where(missing > 0, sides, larger_side(left, right))

    numeric = level.medians or level.moments
    unit = numeric.impurity if numeric else 1
    impurity = numeric.impurity if numeric else peer.class_impurity(proportions(level.counts.T))
    routes.width *= peer.is_enough(data, level.weight / totals(data).weight * unit, splits.gains, impurity)

    unsure = np.zeros(size, bool)
    cuts = chosen.take((chosen.low < ANY_VALUE).nonzero()[0])
    unsure[cuts.node] = ~can_part(cuts.low, cuts.high)
    keys = 2 * level.node + np.where(branch == NO_BRANCH, routes.missing[level.node], branch)
    if least := peer.min_weight_fraction_leaf * totals(data).weight:
        unsure |= np.bincount(keys, level.weights, 2 * size).reshape(-1, 2).min(axis=1) < least * (1 + 1e-9)
    if data.schema.criterion == "poisson":
        sums = np.bincount(keys, level.weights * data.numbers[level.rows], 2 * size).reshape(-1, 2)
        unsure |= sums.min(axis=1) < 2 * LEAST_SUM + 1e-9 * sums.max(axis=1)
    for i in np.flatnonzero(unsure & (routes.width > 0)).tolist():
        entries = slice(level.starts[i], level.starts[i + 1])
        node = Node(data, level.rows[entries], level.weights[entries], level.depth)
        choice = peer.choose(node, scored(node, peer.learner))
        routes.width[i] = 2 if choice else 0
        if choice and isinstance(test := choice.test, ThresholdTest):
            routes.feature[i], routes.high[i] = data.schema.position(test.feature), test.threshold
            routes.missing[i] = RIGHT if test.missing else LEFT
    return splits
