"""rpart's surrogates. They follow rule 16.4, but each must meet a few more conditions."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import inf, nextafter
from sys import float_info
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats
from ptree.oracle.contracts.missing_values import surrogate_branches
from ptree.peers.rpart.table import prepared
from ptree.spec.partition import Node, own_branches
from ptree.spec.ties import TOLERANCE, at_least, heaviest
from ptree.spec.weights import share
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature

BOTH = np.array([[0], [1]])
"""Comparing a list of branches with this gives one mask of the rows for each branch."""


class Offer(NamedTuple):
    agreement: float
    """The weight that the surrogate sends down the same branch as the split does."""
    surrogate: Surrogate


def less_than(feature: Feature, below: float, above: float) -> Test:
    """rpart asks `x < midpoint`. It cuts the levels of an ordered factor by their numbers, present or not."""
    middle = (below + above) / 2
    if isinstance(feature, Discrete):
        return DiscreteTest(feature.name, (feature.values[: int(middle) + 1], feature.values[int(middle) + 1 :]))
    return ThresholdTest(feature.name, max(nextafter(middle, -inf), -float_info.max))


def sides(node: Node[object], test: Test) -> Floats:
    """For each branch and row: the row's case weight if its own value takes that branch, and otherwise 0."""
    weights: Floats = (own_branches(node, test) == BOTH) * prepared(node).case_weights[node.rows]
    return weights


def lefts(node: Node[object], test: Test) -> tuple[int, ...]:
    """The branch that rpart calls left: the one with the lower mean target or class number. If the means tie, both."""
    altered = node.weights * prepared(node).altered[node.data.targets[node.rows]]
    weights = (own_branches(node, test) == BOTH) * altered
    first, second = share(weights @ (node.moments.residuals if node.moments else node.targets), weights.sum(axis=1))
    if abs(first - second) > TOLERANCE:
        return (int(first > second),)
    highest = int(own_branches(node, test)[np.nanargmax(node.cells(test.feature))] == 1)  # high values go left
    return highest, 1 - highest


def best_offers(node: Node[object], test: Test, most: int, left: int, lean: int = 0) -> list[Offer]:
    """The surrogates that agree most with a test, one for each feature. Each must beat the test's larger side."""
    majority, kept = sides(node, test).sum(axis=1).max(), list[Offer]()
    for offer in _offers(node, test, left, lean) if most else ():
        if not at_least(majority, offer.agreement):
            place = sum(at_least(each.agreement, offer.agreement) for each in kept)
            # If maxsurrogate is 2, rpart drops both of its surrogates when it finds a better one than either.
            kept = [offer] if most == len(kept) == 2 and not place else [*kept[:place], offer, *kept[place:]][:most]
    return kept


def _offers(node: Node[object], test: Test, left: int, lean: int) -> Iterator[Offer]:
    """The best surrogate of each other feature, if that feature has one."""
    weights = sides(node, test)
    for feature in (each for each in node.data.schema.features if each.name != test.feature):
        if isinstance(feature, Discrete) and feature.name not in prepared(node).ordered:
            yield from _best_groups(node, feature, weights, left, lean)
        else:
            yield from _best_cut(node, feature, weights)


def _best_cut(node: Node[object], feature: Feature, weights: Floats) -> Iterator[Offer]:
    """The lowest of the cuts that agree most. Each side needs two rows whose values are known in both features."""
    cells = node.cells(feature.name)
    order = cells.argsort()[: np.count_nonzero(~np.isnan(cells))]
    values, weights = cells[order], weights[:, order]
    running, rows = weights.cumsum(axis=1), weights.any(axis=0).cumsum()
    (places,) = ((values[:-1] < values[1:]) & (rows[:-1] >= 2) & (rows[-1:] - rows[:-1] >= 2)).nonzero()
    if len(places):
        agreement = running[:, places] + (running[::-1, -1:] - running[::-1, places])
        place, low = divmod(int(heaviest(agreement.T.ravel())), 2)
        test = less_than(feature, *values[places[place] :][:2].tolist())
        yield Offer(agreement.item(low, place), Surrogate(test, (low, 1 - low)))


def _best_groups(node: Node[object], factor: Discrete, weights: Floats, left: int, lean: int) -> Iterator[Offer]:
    """Each level goes to the branch that has most of its weight.

    A tied level goes to the branch that has most of the factor's weight. If that is a tie too, the level goes right.
    Rounding can send a tied level to either branch. To follow that, a `lean` of 1 sends the level to the branch that
    has more of its rows, and -1 to the branch that has fewer.
    """
    codes = np.fmin(node.cells(factor.name), size := len(factor.values)).astype(np.intp)
    by_level = np.array([np.bincount(codes, side, size + 1)[:size] for side in weights])
    overall = by_level.sum(axis=1)
    on_tie = 1 - left if at_least(overall.min(), overall.max()) else overall.argmax()
    if lean:
        on_tie = np.argmax([lean * np.bincount(codes, side > 0, size + 1)[:size] for side in weights], axis=0)
    leads_to = np.where(at_least(by_level.min(axis=0), by_level.max(axis=0)), on_tie, by_level.argmax(axis=0))
    # The surrogate must be right for at least two rows, and wrong for at least two. So rpart drops a perfect one.
    sent = np.append(leads_to, NO_BRANCH)[codes] == BOTH
    if min(np.count_nonzero(weights * sent), np.count_nonzero(weights * sent[::-1])) >= 2:
        groups = (np.flatnonzero(by_level.any(axis=0) & (leads_to == side)).tolist() for side in (0, 1))
        test = DiscreteTest(factor.name, tuple(tuple(factor.values[code] for code in group) for group in groups))
        yield Offer(by_level.max(axis=0).sum().item(), Surrogate(test, (0, 1)))


def are_right(node: Node[object], test: Test, most: int) -> bool:
    """Do a test's surrogates send the rows as rpart's do? If rounding settles ties, equal agreement is enough."""

    def routes(surrogates: Iterable[Surrogate]) -> list[tuple[str, list[int]]]:
        return [(each.test.feature, surrogate_branches(node, each).tolist()) for each in surrogates]

    theirs = routes(test.surrogates)
    for left in lefts(node, test):
        if theirs == routes(each.surrogate for each in best_offers(node, test, most, left)):
            return True
    if prepared(node).exact or len(theirs) > min(most, len(dict(theirs))) or test.feature in dict(theirs):
        return False
    weights = sides(node, test)
    majority, size = weights.sum(axis=1).max(), len(node.data.cells)
    # Having no surrogate agrees as much as sending every row with the majority, so both lists are padded with that.
    given = [(weights * (route == BOTH)).sum() for _, route in theirs] + [majority] * size

    def agrees_as_much(lean: int) -> bool:
        wanted = [each.agreement for each in best_offers(node, test, most, left, lean)] + [majority] * size
        # If there is room for two, a tie can decide whether rpart drops the second surrogate; see `best_offers`.
        agreements = (each.agreement for each in _offers(node, test, left, lean))
        compared = 1 if most == 2 and _has_tie([majority, *agreements], majority) else size
        return np.allclose(given[:compared], wanted[:compared], rtol=1e-9, atol=0)

    return min(given) >= majority * (1 - 1e-9) and any(map(agrees_as_much, (0, 1, -1)))


def _has_tie(agreements: list[float], least: float) -> bool:
    """Of the agreements that reach `least`, are two so close that rounding could swap them?"""
    rising = sorted(each for each in agreements if each >= least * (1 - 1e-9))
    return any(low >= high * (1 - 1e-9) for low, high in pairwise(rising))
