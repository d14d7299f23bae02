"""The subsets that sorting by mean can miss, under Poisson deviance and absolute error (rule 3.7)."""

from collections.abc import Iterator

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.errors import PtreeError
from ptree.limits import MAX_MEDIAN_PAIRS
from ptree.spec.candidates import Candidates, distinct_values, measure, tabulate, two_sides
from ptree.spec.partition import COUNTS, Node
from ptree.spec.subsets import subset_test
from ptree.spec.ties import reaches
from ptree.spec.weights import digits
from ptree.tree.questions import DiscreteTest
from ptree.tree.schema import Discrete

FEW_LOSSES = 2**13
"""Up to this many terms, it is quicker to try every pair of medians than to halve the search again."""


def extra_subsets(node: Node[object], feature: Discrete, with_missing: bool) -> Iterator[Candidates]:
    """The candidates that follow the prefixes of rule 3.6. `with_missing` is true under the policy `learned`."""
    if node.data.schema.criterion == "poisson":
        yield from _with_the_zeros(node, feature, with_missing)
    elif node.data.schema.criterion == "absolute_error":
        yield from _around_two_medians(node, feature, with_missing)


def _with_the_zeros(node: Node[object], feature: Discrete, with_missing: bool) -> Iterator[Candidates]:
    """Values whose targets are all 0 may not have a branch to themselves, so each other value joins them in turn."""
    codes, ranks = distinct_values(node.cells(feature.name))
    sums, missing = node.tally(ranks, len(codes))
    counts, missing_counts = node.terms.rounded(sums)[:, COUNTS], node.terms.rounded(missing)[COUNTS]
    is_zero, joins = joining_the_zeros(counts, missing_counts * with_missing)
    (others,) = joins.nonzero()

    def test(i: int) -> DiscreteTest:
        return zeros_test(feature, codes, is_zero, others.item(i))

    if len(others):
        first = sums[:, others] + sums[:, is_zero].sum(axis=1, keepdims=True)
        yield tabulate(node, feature.name, test, two_sides(first, whole=sums.sum(axis=1, keepdims=True)), missing)


def joining_the_zeros(counts: Floats, missing: Floats) -> tuple[Mask, Mask]:
    """Which values have only zero targets, and which values make a candidate by joining them.

    `counts` is values x (weight of the zeros, weight of the rest). `missing` is the same for the rows with a missing
    value if they count as known, and otherwise 0.
    """
    is_positive = counts[..., 1] > 0
    is_zero = (counts[..., 0] > 0) & ~is_positive
    has_zeros = is_zero.any(axis=-1) | ((missing[..., 0] > 0) & (missing[..., 1] == 0))
    return is_zero, is_positive & (has_zeros & (is_positive.sum(axis=-1) > 1))[..., None]


def zeros_test(feature: Discrete, codes: Floats, is_zero: Mask, other: int) -> DiscreteTest:
    """The test whose first branch takes the values whose targets are all 0, and the value at position `other`."""
    first = is_zero | (np.arange(len(codes)) == other)
    return subset_test(feature, codes[first], codes[~first])


def _around_two_medians(node: Node[object], feature: Discrete, with_missing: bool) -> Iterator[Candidates]:
    cells = node.cells(feature.name)
    codes, _ = distinct_values(cells)
    if len(codes) > 2:  # two values can be split in only one way
        targets = Targets(node.data.numbers[node.rows], node.weights / node.weight)
        first = by_two_medians(feature, codes, cells, targets, with_missing)
        if first.any() and not first.all():
            yield measure(node, subset_test(feature, codes[first], codes[~first]))


class Targets:
    """The targets of one node, with each row's share of the node's weight. They serve all of the node's features."""

    def __init__(self, numbers: Floats, shares: Floats) -> None:
        self.distinct, self.ranks = np.unique(numbers, return_inverse=True)
        self.shares = digits(shares)
        _, exponent = np.frexp(self.distinct[-1] - self.distinct[0])
        self.steps = np.ldexp(np.diff(self.distinct), -exponent)[:, None]  # scaled, not to underflow
        self.own_loss = self.losses(np.zeros_like(self.ranks), 1).min()

    def losses(self, groups: Indices, width: int) -> Floats:
        """Distinct targets x groups: the loss of a group's rows against a target. `groups` has each row's group."""
        sums = self.shares.tally(self.ranks * width + groups, len(self.distinct) * width)
        weights = self.shares.rounded(sums).reshape(-1, width)
        losses = np.zeros(weights.shape)
        losses[1:] += (weights.cumsum(axis=0)[:-1] * self.steps).cumsum(axis=0)  # of the rows below the target
        losses[-2::-1] += (weights[::-1].cumsum(axis=0)[:-1] * self.steps[::-1]).cumsum(axis=0)  # of those above
        return losses


def by_two_medians(feature: Discrete, codes: Floats, cells: Floats, targets: Targets, with_missing: bool) -> Mask:
    """Which of the present values, `codes`, take the first branch of the best split.

    In that split, each value takes the branch whose median suits it better. So the search is over pairs of medians.
    """
    groups = codes.searchsorted(cells)  # the rows with a missing value are the last group
    has_missing = bool(groups.max() == len(codes))
    width = len(codes) + (has_missing and with_missing)
    if len(targets.distinct) * width > MAX_MEDIAN_PAIRS:
        raise PtreeError(
            f"feature {feature.name!r} has too many values ({width:,}) to find its best subset under absolute_error "
            f"with {len(targets.distinct):,} different targets; split it one_vs_rest, or leave it out"
        )
    losses = targets.losses(groups, len(codes) + has_missing) / (targets.own_loss or 1)
    if has_missing and not with_missing:  # only the known rows count, and only their targets can be medians
        losses = losses[np.unique(targets.ranks[groups < width]), :width]
    low, high = _best_pair(losses)
    first: Mask = reaches(losses[high], losses[low])
    return first[: len(codes)]


def _best_pair(losses: Floats) -> tuple[int, int]:
    """The first two targets a <= b for which the sum, over the groups, of the lesser of the two losses is least.

    The best b never falls as a rises. So the search finds it for the middle a, and then has only half of the
    range of b to try for the lower a's, and the other half for the higher ones.
    """
    by_group = np.ascontiguousarray(losses.T)  # NumPy is slow to add along a short last axis

    def sums_for(lows: Indices | list[int], start: int, stop: int) -> Floats:
        sums: Floats = np.minimum(by_group.take(lows, axis=1)[..., None], by_group[:, None, start:stop]).sum(axis=0)
        return sums

    least, pending = np.empty(len(losses)), [(np.arange(len(losses)), 0, len(losses))]
    while pending:
        lows, start, stop = pending.pop()
        if len(lows) * (stop - start) * losses.shape[1] <= FEW_LOSSES or len(lows) == 1:
            least[lows] = np.where(lows[:, None] <= np.arange(start, stop), sums_for(lows, start, stop), np.inf).min(1)
            continue
        middle = len(lows) // 2
        lowest = max(start, lows.item(middle))
        best = lowest + int(sums_for([lows.item(middle)], lowest, stop).argmin())
        pending += [(lows[:middle], start, best + 1), (lows[middle:], best, stop)]
    a = int(reaches(-least, -least.min()).argmax())
    return a, a + int(reaches(-sums_for([a], a, len(losses)), -least.min()).argmax())
