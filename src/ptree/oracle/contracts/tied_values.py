"""Rule 3.6 puts tied values in value order. A program that puts them in another lists other candidates."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from attrs import evolve

from ptree.arrays import Indices
from ptree.growing.learners import Learner
from ptree.growing.textbook import best
from ptree.spec.candidates import Candidates, distinct_values, measure
from ptree.spec.missing import is_it_missing, under_policy
from ptree.spec.options import Options
from ptree.spec.partition import Node, own_branches
from ptree.spec.subsets import sort_keys, subset_test, tied_runs
from ptree.tree.questions import Test
from ptree.tree.schema import Discrete, Feature

MOST_TIED_VALUES = 8
"""The orders of more tied values than this are not tried one by one; any cut among them is taken on trust."""


def is_prefix(node: Node[object], test: Test) -> bool:
    """Does this two-way test cut the sorted values in two, under some order of the tied ones?"""
    branch = own_branches(node, test)
    codes, ranks = distinct_values(node.cells(test.feature))
    one_side = np.isin(np.arange(len(codes)), ranks[branch == branch.max()])
    places = _places(node, ranks, len(codes))
    return any(place[low].max() <= place[~low].min() for place in places for low in (one_side, ~one_side))


def weakest(options: Options, learner: Learner, node: Node[object], feature: Feature) -> Iterator[Candidates]:
    """A feature's candidates under the least lucky order: of the cuts at each place among tied values, the worst."""
    if not isinstance(feature, Discrete):
        yield from learner.candidates(node, feature)
        return
    codes, ranks = distinct_values(node.cells(feature.name))

    def candidate(prefix: Indices) -> Candidates | None:
        batch = measure(node, subset_test(feature, codes[prefix], np.delete(codes, prefix)))
        if options.missing_policy != "divide":
            batch = next(under_policy(options.missing_policy, node, feature, [batch]))
        batch = batch.take(options.allows(batch.counts, batch.rows))
        return best([evolve(batch, score=learner.score(node, batch))])[0].take([0]) if len(batch.score) else None

    for place in _places(node, ranks, len(codes)) if len(codes) > 1 else ():
        for prefixes in _prefixes_by_length(place):
            if len(cuts := list(filter(None, map(candidate, prefixes)))) == len(prefixes):
                yield min(cuts, key=lambda cut: cut.score.item())
    if options.missing_policy == "learned":
        yield from (each for each in is_it_missing(node, feature) if options.allows(each.counts, each.rows))


def _places(node: Node[object], ranks: Indices, size: int) -> Indices:
    """Orders x present values: each value's place in each sorted list, where tied ones share a place."""
    sums, _ = node.tally(ranks, size)
    keys = sort_keys(node, sums)
    order = keys.argsort()
    return np.take_along_axis(tied_runs(np.take_along_axis(keys, order, -1)), order.argsort(), -1)


def _prefixes_by_length(place: Indices) -> Iterator[list[Indices]]:
    """For each length, all the prefixes that some order of the tied values gives."""
    for run in np.unique(place):
        below, tied = np.flatnonzero(place < run), np.flatnonzero(place == run)
        for size in range(1, len(tied) + 1) if len(tied) <= MOST_TIED_VALUES else [len(tied)]:
            if len(below) + size < len(place):
                yield [np.append(below, more) for more in combinations(tied, size)]
