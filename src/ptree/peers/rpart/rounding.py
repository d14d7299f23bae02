"""The splits that an audit accepts, since rpart's rounding errors can choose among them."""

from functools import cache, partial
from math import inf

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Mask
from ptree.oracle.contracts.bounds import Bounds
from ptree.oracle.contracts.contract import BoundsOf, Scored
from ptree.peers.rpart.splits import divides_nothing, is_sorted, negligible
from ptree.peers.rpart.table import prepared
from ptree.spec.candidates import Candidates, distinct_values, measure
from ptree.spec.gain import Impurity, entropy, proportions
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node, own_branches
from ptree.spec.subsets import sort_keys
from ptree.spec.ties import TOLERANCE, reaches
from ptree.spec.weights import share
from ptree.tree.questions import NO_BRANCH, Test, bare
from ptree.tree.schema import Discrete

ROUNDING = 1e-15
"""Rounding can turn a gain of 0 into a gain as large as this."""

NO_IMPROVEMENT = Stop("improve", "rpart makes no split that improves nothing")


def score_bounds(impurity: Impurity, scored: Scored) -> BoundsOf:
    """A split may win if it ties with the best of the splits that rpart is sure to score, or beats that split."""
    node, batches, _, tolerance = scored
    if node.moments:  # rpart assumes that the residuals add up to 0, but the mean is rounded
        error = len(node.rows) * np.spacing(np.abs(node.moments.mean)) / node.moments.unit
        tolerance += share(error, node.moments.deviation).item()
    is_sure = cache(partial(_is_sure, impurity, node))
    highest = max((batch.score[is_sure(batch)].max(initial=-inf) for batch in batches), default=-inf)

    def bounds(batch: Candidates) -> Bounds:
        improves = (batch.score > ROUNDING) | (highest <= ROUNDING and _may_seem_to_improve(node, batch))
        stops = {NO_IMPROVEMENT: divides_nothing(batch) | (highest <= negligible(node))}
        low = np.where(is_sure(batch), batch.score - tolerance, -inf)
        return Bounds(low, batch.score, stops, improves & ~divides_nothing(batch), {NO_IMPROVEMENT: ~improves})

    return bounds


def _is_sure(impurity: Impurity, node: Node[object], batch: Candidates) -> Mask:
    """Which candidates is rpart sure to score, however its sums are rounded?"""
    feature, sure = node.data.schema[batch.feature], np.ones(len(batch.score), bool)
    if impurity is entropy and not (node.moments or prepared(node).exact):
        # rpart gets one side's counts by subtraction. A count of 0 can come out below 0, which has no logarithm.
        is_gone = (batch.counts == 0) & batch.counts.any(axis=1, keepdims=True)
        is_factor = isinstance(feature, Discrete) and feature.name not in prepared(node).ordered
        sure &= ~is_gone[:, 0 if is_factor and not batch.runs else 1 :].any(axis=(1, 2))
    if batch.runs and is_sorted(node, feature):  # tied levels come in any order
        ranks, rows = np.unique(batch.runs.ranks, return_index=True)
        sure &= np.diff(_keys(node, batch.feature)[rows[ranks != NO_BRANCH]])[batch.runs.stop - 1] > TOLERANCE
    return sure


def _may_seem_to_improve(node: Node[object], batch: Candidates) -> Mask | bool:
    """Until rpart has found a real improvement, it can mistake a rounding error for one.

    Sums of exact halves are not rounded, so they cannot mislead rpart.
    """
    root = Node(node.data) if node.depth else node
    if node.moments and root.moments:
        rounds = not prepared(node).exact or np.any(np.fmod(np.append(node.targets, node.moments.mean), 0.5))
        return bool(rounds and abs(node.moments.mean - root.moments.mean) <= 1e-9 * root.moments.unit)
    halves = ((batch.counts == 0) | (4 * batch.counts == node.weight)).all(axis=(1, 2))
    is_like_root = np.allclose(proportions(node.counts), proportions(root.counts), rtol=1e-9, atol=0)
    seems: Mask = is_like_root & (~halves | (not prepared(node).exact or node.data.schema.costs is not None))
    return seems


def _keys(node: Node[object], feature: str) -> Floats:
    """For each row, the share or mean by which its level is sorted. NaN if its level is missing."""
    codes, ranks = distinct_values(node.cells(feature))
    return np.append(sort_keys(node, node.tally(ranks, len(codes))[0])[0], np.nan)[ranks]


def inside_ties(minbucket: int, node: Node[object], test: Test) -> Candidates | None:
    """A test as a candidate, if some order of the tied levels makes it a cut of the sorted list."""
    own = measure(node, bare(test))
    if not is_sorted(node, node.data.schema[test.feature]) or test.width != 2 or own.rows.min() < max(1, minbucket):
        return None
    first, second = (_keys(node, test.feature)[own_branches(node, test) == branch] for branch in (0, 1))
    is_cut = reaches(first.min(), second.max()) or reaches(second.min(), first.max())
    return evolve(own, test=lambda _: test) if is_cut else None
