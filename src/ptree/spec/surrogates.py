"""Breiman's surrogates: tests of other features that stand in for a split where its own is missing (rule 16.4)."""

from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.spec.candidates import distinct_values, midpoint
from ptree.spec.partition import Node, own_branches
from ptree.spec.ties import at_least, first_heaviest, heaviest
from ptree.spec.weights import digits, sums_by, total
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature

MOST_SURROGATES = 5


class Offer(NamedTuple):
    """A feature's best stand-in for a split."""

    surrogate: Surrogate
    agreement: float
    """The weight that the surrogate sends down the same branch as the split does."""


def best_surrogates(node: Node[object], test: Test) -> tuple[Surrogate, ...]:
    """The surrogates that agree most with a test, best first.

    >>> import ptree
    >>> node = Node(ptree.dataset([[1, 9], [2, 8], [3, 2], [4, 1]], list("aabb")))
    >>> best_surrogates(node, ThresholdTest("x0", 2.5))
    (Surrogate(test=ThresholdTest(feature='x1', threshold=5.0, missing=None), branches=(1, 0)),)
    """
    left, chosen = offers(node, test), list[Surrogate]()
    while left and len(chosen) < MOST_SURROGATES:
        best = left.pop(first_heaviest([offer.agreement for offer in left]))
        chosen.append(best.surrogate)
    return tuple(chosen)


def offers(node: Node[object], test: Test) -> list[Offer]:
    """Each other feature's offer, if it does better than sending every row down the heaviest branch."""
    branch = own_branches(node, test)
    known = branch != NO_BRANCH
    known_weights = sums_by(branch[known], node.weights[known], test.width)
    made = (offer_of(node, feature, branch) for feature in node.data.schema.features if feature.name != test.feature)
    return [offer for offer in made if offer and beats_the_heaviest(np.array([offer.agreement]), known_weights).item()]


def beats_the_heaviest(agreements: Floats, known_weights: Floats) -> Mask:
    """Which offers agree with a split more than the rule that sends every row down its heaviest branch?"""
    return ~at_least(known_weights.max(axis=-1, keepdims=True), agreements)


def offer_of(node: Node[object], feature: Feature, branch: Indices) -> Offer | None:
    """The test of one feature that best tells which `branch` each row takes, from the rows that are known in both."""
    cells = node.cells(feature.name)
    both = (branch != NO_BRANCH) & ~np.isnan(cells)
    values, rank = distinct_values(cells[both])
    if len(values) < 2:
        return None
    taken, column = np.unique(branch[both], return_inverse=True)
    exact = digits(node.weights[both])
    sums = exact.tally(rank * len(taken) + column, len(values) * len(taken)).reshape(-1, len(values), len(taken))

    if isinstance(feature, Discrete):
        weights = exact.rounded(sums)  # values x branches
        return Offer(grouped(feature, values, taken[heaviest(weights)]), float(total(weights.max(axis=1))))

    running = sums.cumsum(axis=1)
    below, above = exact.rounded(running[:, :-1]), exact.rounded(running[:, -1:] - running[:, :-1])  # cuts x branches
    agreement = agreement_of_cuts(below, above)
    best = int(heaviest(agreement))
    cut = ThresholdTest(feature.name, midpoint(values[best], values[best + 1]).item())
    return Offer(
        Surrogate(cut, (taken.item(heaviest(below[best])), taken.item(heaviest(above[best])))), agreement.item(best)
    )


def agreement_of_cuts(below: Floats, above: Floats) -> Floats:
    """Each side of a cut leads to the branch that most of its weight takes. Both arguments are cuts x branches."""
    agreement: Floats = below.max(axis=-1) + above.max(axis=-1)
    return agreement


def grouped(feature: Discrete, codes: Floats, leads_to: Indices) -> Surrogate:
    """The surrogate that leads each of some values to a branch. It has a group for each branch that gets a value."""
    values, branches = [feature.values[int(code)] for code in codes.tolist()], leads_to.tolist()
    used = tuple(sorted(set(branches)))
    groups = [tuple(value for value, to in zip(values, branches, strict=True) if to == branch) for branch in used]
    return Surrogate(DiscreteTest(feature.name, tuple(groups)), used)
