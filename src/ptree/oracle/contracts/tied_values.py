"""Ties in rule 3.6, which sorts a feature's values by their share or mean and then cuts the sorted list in two.

ptree keeps tied values in the feature's own order. A program that orders them differently has other candidates.
"""

from collections.abc import Iterator
from itertools import chain, combinations, product
from math import prod

import numpy as np
from attrs import evolve
from toolz import groupby

from ptree.arrays import Floats, Indices, Mask
from ptree.formats.wording import show
from ptree.growing.learners import Learner
from ptree.oracle.contracts import budget
from ptree.spec.candidates import Candidates, distinct_values, tabulate, two_sides
from ptree.spec.extra_subsets import extra_subsets
from ptree.spec.missing import is_it_missing, under_policy
from ptree.spec.options import Options
from ptree.spec.partition import Node, own_branches
from ptree.spec.subsets import ALWAYS_ENUMERATED, sort_keys, subset_test, sums_of_groups, tied_runs
from ptree.spec.weights import Sums
from ptree.tree.questions import Test
from ptree.tree.schema import Discrete, Feature


def may_be_listed(options: Options, node: Node[object], test: Test) -> bool:
    """May a right program list this two-way test of a discrete feature?"""
    if options.discrete != "ordered_subset":
        return options.discrete == "subset"
    # Rule 3.7 finds one best subset if branches have no minimum. Another program may find a tied one.
    has_minimum = options.min_branch_rows or options.min_branch_weight
    return (options.criterion in ("absolute_error", "poisson") and not has_minimum) or _is_prefix(node, test)


def _is_prefix(node: Node[object], test: Test) -> bool:
    """Does this two-way test cut the sorted values in two, under some order of the tied values?"""
    branch = own_branches(node, test)
    codes, ranks = distinct_values(node.cells(test.feature))
    one_side = np.isin(np.arange(len(codes)), ranks[branch == branch.max()])
    places = _places(node, node.tally(ranks, len(codes))[0])
    return any(place[low].max() <= place[~low].min() for place in places for low in (one_side, ~one_side))


def weakest(options: Options, learner: Learner, node: Node[object], feature: Feature) -> Iterator[Candidates]:
    """For each place at which the sorted list can be cut, the worst candidate that any order of tied values gives."""
    codes, ranks = distinct_values(node.cells(feature.name))
    if not isinstance(feature, Discrete) or len(codes) < 2:
        yield from learner.candidates(node, feature)
        return
    sums, missing = node.tally(ranks, len(codes))

    def cuts(prefixes: Mask) -> list[Candidates]:
        def test(i: int) -> Test:
            return subset_test(feature, codes[prefixes[i]], codes[~prefixes[i]])

        sides = two_sides(sums_of_groups(sums, prefixes), whole=sums.sum(axis=1, keepdims=True))
        return with_policy(tabulate(node, feature.name, test, sides, missing))

    def with_policy(batch: Candidates) -> list[Candidates]:
        if options.missing_policy == "divide":
            return [batch]
        batches = list(under_policy(options.missing_policy, node, feature, [batch]))
        return batches[: len(batches) - len(known_or_missing)]

    def scores(batch: Candidates) -> Floats:
        allowed, found = options.allows(batch.counts, batch.rows), np.full(len(batch.score), -np.inf)
        found[allowed] = learner.score(node, batch.take(allowed)) if allowed.any() else 0
        return found

    is_learned = options.missing_policy == "learned"
    known_or_missing = list(is_it_missing(node, feature)) if is_learned else []
    for batch in chain(*map(with_policy, extra_subsets(node, feature, is_learned)), known_or_missing):
        yield batch.take(
            options.allows(batch.counts, batch.rows)
        )  # these do not depend on the order of the tied values
    too_many = False
    for prefixes in (each for place in _places(node, sums) for each in _prefixes_by_length(place, sums)):
        if prefixes is None:
            too_many = True
            continue
        # Under `learned`, a prefix has a candidate for each side that the missing values may take.
        best_side = np.concatenate([*map(scores, cuts(prefixes))]).reshape(len(prefixes), -1).max(axis=1)
        for batch in cuts(prefixes[[best_side.argmin()]]):
            yield batch.take(options.allows(batch.counts, batch.rows))
    if too_many:
        raise budget.Undecided(f"the tied values of {show(feature.name)} have too many orders to try")


def unlisted_subsets(options: Options, node: Node[object]) -> Iterator[Test]:
    """All the two-way tests of each feature whose subsets the learner does not list in full (rules 3.4 and 3.6)."""
    all_listed = {"subset": ALWAYS_ENUMERATED, "ordered_subset": 2}.get(options.discrete, np.inf)
    for feature in node.data.schema.features:
        if not isinstance(feature, Discrete):
            continue
        codes, ranks = distinct_values(node.cells(feature.name))
        sides = (0, 1) if options.missing_policy == "learned" and ranks.min() < 0 else (None,)
        for size in range(1, len(codes)) if len(codes) > all_listed else ():
            for group, side in ((list(each), v) for each in combinations(range(1, len(codes)), size) for v in sides):
                yield evolve(subset_test(feature, codes[group], np.delete(codes, group)), missing=side)


def _places(node: Node[object], sums: Sums) -> Indices:
    """A row for each sorted list, with the place in that list of each value at the node. Tied values share a place."""
    keys = sort_keys(node, sums)
    order = keys.argsort()
    return np.take_along_axis(tied_runs(np.take_along_axis(keys, order, -1)), order.argsort(), -1)


def _prefixes_by_length(place: Indices, sums: Sums) -> Iterator[Mask | None]:
    """For each length, the sets of values that can start the sorted list, as a mask with a row for each set.

    `None` stands for a run of tied values that has too many orders to list.
    """
    for run in np.unique(place):
        below, tied = place < run, np.flatnonzero(place == run)
        # Values with the same sums can stand in for each other, so only the number taken of each kind matters.
        kinds = list(groupby(lambda value: sums[:, value].tobytes(), tied).values())
        if prod(len(kind) + 1 for kind in kinds) > budget.MOST_STEPS:
            yield None
            taken = np.array([[len(kind) for kind in kinds]])
        else:
            taken = np.array([*product(*(range(len(kind) + 1) for kind in kinds))])
        prefixes = np.tile(below, (len(taken), 1))
        for kind, count in zip(kinds, taken.T, strict=True):
            prefixes[:, kind] = np.arange(len(kind)) < count[:, None]
        lengths = prefixes.sum(axis=1)
        for length in np.unique(lengths[(lengths > below.sum()) & (lengths < len(place))]):
            yield prefixes[lengths == length]
