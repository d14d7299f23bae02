"""rpart's surrogates: those of rule 16.4, with a few more demands on each."""

from collections.abc import Iterator
from math import inf, nextafter
from sys import float_info
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats
from ptree.peers.rpart.table import prepared
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import TOLERANCE, at_least, heaviest
from ptree.spec.weights import share
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature

BOTH = np.array([[0], [1]])


class Offer(NamedTuple):
    agreement: float
    """The weight that it sends the same way as the split."""
    surrogate: Surrogate


def less_than(feature: Feature, below: float, above: float) -> Test:
    """rpart asks `x < midpoint`. It cuts the levels of an ordered factor by their numbers, present or not."""
    middle = (below + above) / 2
    if isinstance(feature, Discrete):
        return DiscreteTest(feature.name, (feature.values[: int(middle) + 1], feature.values[int(middle) + 1 :]))
    return ThresholdTest(feature.name, max(nextafter(middle, -inf), -float_info.max))


def sides(node: Node[object], test: Test) -> Floats:
    """Branches x rows: the case weight of a row where its own value sends it, and 0 elsewhere."""
    weights: Floats = (own_branches(node, test) == BOTH) * prepared(node).case_weights[node.rows]
    return weights


def lefts(node: Node[object], test: Test) -> tuple[int, ...]:
    """The branch that is rpart's left: that of the lower mean, of numbers or of class numbers. If they tie, both."""
    altered = node.weights * prepared(node).altered[node.data.targets[node.rows]]
    weights = (own_branches(node, test) == BOTH) * altered
    first, second = share(weights @ (node.moments.residuals if node.moments else node.targets), weights.sum(axis=1))
    if abs(first - second) > TOLERANCE:
        return (int(first > second),)
    highest = int(own_branches(node, test)[np.nanargmax(node.cells(test.feature))] == 1)  # on a tie it goes left
    return highest, 1 - highest


def best_offers(node: Node[object], test: Test, most: int, left: int) -> list[Offer]:
    """The surrogates that agree most with a test, one for each feature. Each must beat the test's larger side."""
    weights, kept = sides(node, test), list[Offer]()
    majority = weights.sum(axis=1).max()
    for feature in (each for each in node.data.schema.features if most and each.name != test.feature):
        if isinstance(feature, Discrete) and feature.name not in prepared(node).ordered:
            offers = _best_groups(node, feature, weights, left)
        else:
            offers = _best_cut(node, feature, weights)
        for offer in (each for each in offers if not at_least(majority, each.agreement)):
            place = sum(at_least(each.agreement, offer.agreement) for each in kept)
            # With room for just two, rpart loses both when a better one comes.
            kept = [offer] if most == len(kept) == 2 and not place else [*kept[:place], offer, *kept[place:]][:most]
    return kept


def _best_cut(node: Node[object], feature: Feature, weights: Floats) -> Iterator[Offer]:
    """The lowest cut of most agreement, of those with two rows on each side that are known in both features."""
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


def _best_groups(node: Node[object], factor: Discrete, weights: Floats, left: int) -> Iterator[Offer]:
    """Each level goes the way of most of its weight. A tied level goes the way of most of the factor, or else right."""
    codes = np.fmin(node.cells(factor.name), size := len(factor.values)).astype(np.intp)
    by_level = np.array([np.bincount(codes, side, size + 1)[:size] for side in weights])
    overall = by_level.sum(axis=1)
    on_tie = 1 - left if at_least(overall.min(), overall.max()) else overall.argmax()
    leads_to = np.where(at_least(by_level.min(axis=0), by_level.max(axis=0)), on_tie, by_level.argmax(axis=0))
    # It must be right for two rows, and wrong for two. So rpart drops a perfect one.
    sent = np.append(leads_to, NO_BRANCH)[codes] == BOTH
    if min(np.count_nonzero(weights * sent), np.count_nonzero(weights * sent[::-1])) >= 2:
        groups = (np.flatnonzero(by_level.any(axis=0) & (leads_to == side)).tolist() for side in (0, 1))
        test = DiscreteTest(factor.name, tuple(tuple(factor.values[code] for code in group) for group in groups))
        yield Offer(by_level.max(axis=0).sum().item(), Surrogate(test, (0, 1)))


def are_right(node: Node[object], test: Test, most: int) -> bool:
    """Do a test's surrogates send the rows as rpart's do? If rounding settles ties, it is enough to agree as much."""

    def ways(each: Surrogate) -> list[int]:
        return [*np.array([*each.branches, NO_BRANCH])[branches(node, each.test)].tolist()]

    theirs = [(each.test.feature, ways(each)) for each in test.surrogates]
    for left in lefts(node, test):
        ours = best_offers(node, test, most, left)
        if theirs == [(each.test.feature, ways(each)) for _, each in ours]:
            return True
    if prepared(node).exact or len(theirs) > min(most, len(dict(theirs))) or test.feature in dict(theirs):
        return False
    weights = sides(node, test)
    padding = [weights.sum(axis=1).max()] * len(node.data.cells)
    given = [(weights * (way == BOTH)).sum() for _, way in theirs] + padding
    wanted = [each.agreement for each in ours] + padding
    size = 1 if most == 2 else len(padding)  # a tie for the first of two can cost the second
    return np.allclose(given[:size], wanted[:size], rtol=1e-9, atol=0) and min(given) >= padding[0] * (1 - 1e-9)
