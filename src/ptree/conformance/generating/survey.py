"""The figures that growing a case's tree compares: to keep clear of the tolerance's edge, and to aim limits at."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.conformance.cases import Case
from ptree.growing import Options
from ptree.growing.textbook import dialect_of
from ptree.splits import scoring
from ptree.splits.candidates import Candidates
from ptree.splits.level import Node, gather, root
from ptree.splits.partition import Choice, partition
from ptree.tree import Value

EDGE = 1e-13, 1e-11
"""Figures that differ by this much are so near rule 8's tolerance that rounding might decide whether they tie."""

LEAST_INTRINSIC_VALUE = 0.01
"""Dividing by less would magnify the rounding error of a plainly computed gain until it reached the edge."""


def levels(case: Case) -> Iterator[tuple[list[Node[Value]], Candidates | None, Indices]]:
    """At each depth of the canonical tree: the nodes, the candidates of those that no rule stops, and the winners."""
    dialect = dialect_of(case.options)
    nodes = [root(dialect.prepare(case.data))]
    while growing := [node for node in nodes if not dialect.stop(node)]:
        level, _ = gather(growing)
        candidates = dialect.candidates(level)
        winners = dialect.winners(level, candidates)
        yield nodes, candidates, winners
        if not len(winners):
            return
        chosen = zip(candidates.tests(winners), candidates.node[winners].tolist(), strict=True)
        nodes = list(chain(*partition([Choice(test, level, position) for test, position in chosen])))
    yield nodes, None, np.empty(0, np.intp)


def is_clear(case: Case) -> bool:
    """Does no rounding decide the case's tree?"""
    options = case.options
    assert isinstance(options, Options)
    return all(
        _nodes_are_clear(nodes, options) and (not candidates or _scores_are_clear(candidates, options))
        for nodes, candidates, _ in levels(case)
    )


def _nodes_are_clear(nodes: list[Node[Value]], options: Options) -> bool:
    counts, sizes = np.array([node.counts for node in nodes]), np.array([node.size for node in nodes])
    return _are_clear(counts, counts.max(axis=1, keepdims=True)) and _are_clear(sizes, options.min_split_rows)


def _scores_are_clear(candidates: Candidates, options: Options) -> bool:
    node, gain = candidates.node, candidates.gain
    if _at_edge(gain) or _at_edge(gain - options.min_gain) or _any_at_edge(node, gain):
        return False
    if options.criterion == "gain_ratio":
        offer = np.full((node.max() + 1, candidates.feature.max() + 1), -np.inf)
        np.maximum.at(offer, (node, candidates.feature), gain)
        made = np.isfinite(offer)
        average = offer.sum(axis=1, where=made) / np.maximum(made.sum(axis=1), 1)
        offers = candidates.where(gain > offer[node, candidates.feature] - EDGE[1])
        if scoring.intrinsic_value(offers).min() < LEAST_INTRINSIC_VALUE or _at_edge(gain - average[node]):
            return False
        if _any_at_edge(offers.node, scoring.gain_ratio(offers)):
            return False
    return _are_clear(candidates.branch_weight, options.min_branch_weight)


def _at_edge(differences: Floats) -> bool:
    return bool(((abs(differences) > EDGE[0]) & (abs(differences) < EDGE[1])).any())


def _any_at_edge(node: Indices, scores: Floats) -> bool:
    """Are any two scores of one node at the edge?"""
    order = np.lexsort((scores, node))
    return _at_edge(np.diff(scores[order])[np.diff(node[order]) == 0])


def _are_clear(weights: Floats, others: Floats | float) -> bool:
    return not _at_edge(scoring.share(weights - others, np.maximum(weights, others)))
