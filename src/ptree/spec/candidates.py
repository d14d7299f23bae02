"""The ways to split a node on one feature, each with its table of weights (rules 2 and 3)."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.spec.partition import COUNTS, RESIDUALS, ROWS, Node, branches
from ptree.spec.weights import Sums, total
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature

MOST_CELLS = 2**17
"""A feature with more figures than this in its candidates' tables gives them in several batches, to bound memory."""


class Runs(NamedTuple):
    """Two-way candidates, as runs of ranks: the first branch takes the rows from `start` up to `stop`."""

    ranks: Indices
    """By row of the node; `NO_BRANCH` if its value is missing."""
    values: Floats
    """By rank."""
    start: Indices
    """By candidate, as is `stop`."""
    stop: Indices

    @property
    def neighbours(self) -> tuple[Floats, Floats]:
        """For cuts: the value below each, and the value above it."""
        return self.values[self.stop - 1], self.values[self.stop]


@frozen(eq=False)
class Candidates:
    """Some ways to split one node on one feature, in tie order (rule 8.3).

    >>> import ptree
    >>> node = Node(ptree.dataset([[1], [2], [4], [None]], list("abba")))
    >>> (each,) = cuts(node, node.data.schema["x0"])
    >>> each.test(1), each.counts[1].tolist(), each.missing[1].item()
    (ThresholdTest(feature='x0', threshold=3.0, missing=None), [[1.0, 1.0], [0.0, 1.0]], 1.0)
    """

    feature: str
    test: Callable[[int], Test]
    """Makes the test of a candidate. Few candidates win, so a test is made only when it is needed."""
    counts: Floats
    """Candidates x branches x classes: the weight of the known rows. Branches that have none may be left out."""
    rows: Floats
    """Candidates x branches: the number of those rows, counted as in rule 7.2."""
    residuals: Floats
    """Candidates x branches, if the target is a number: see `spec.numeric`."""
    missing: Floats
    """By candidate: the weight of the rows whose value is missing."""
    barred: bool
    """Whether the known rows all have one class or value, so that the feature does not compete (rule 7.5)."""
    score: Floats
    """By candidate; 0 until a learner has scored them."""
    runs: Runs | None = None

    def take(self, chosen: Indices | Mask | list[int]) -> "Candidates":
        """Some of the candidates, by position or by mask."""
        kept, test, runs = np.arange(len(self.score))[chosen], self.test, self.runs
        return Candidates(
            self.feature,
            lambda i: test(kept.item(i)),
            self.counts.take(kept, axis=0),
            self.rows.take(kept, axis=0),
            self.residuals.take(kept, axis=0),
            self.missing[kept],
            self.barred,
            self.score[kept],
            runs and Runs(runs.ranks, runs.values, runs.start[kept], runs.stop[kept]),
        )


def tabulate(
    node: Node[object],
    feature: str,
    test: Callable[[int], Test],
    sums: Sums,
    missing_sums: Sums,
    runs: Runs | None = None,
) -> Candidates:
    """Candidates, from the exact sums of their branches and of the rows whose value is missing."""
    table = node.terms.rounded(sums)
    missing = total(node.terms.rounded(missing_sums)[COUNTS])
    known_targets = node.targets[~np.isnan(node.cells(feature))] if missing else node.targets
    return Candidates(
        feature,
        test,
        counts=table[..., COUNTS],
        rows=table[..., ROWS],
        residuals=table[..., RESIDUALS],
        missing=np.full(len(table), missing),
        barred=bool((known_targets == known_targets[:1]).all()),
        score=np.zeros(len(table)),
        runs=runs,
    )


def measure(node: Node[object], test: Test) -> Candidates:
    """Any test as the one candidate of a batch. Rows that it sends down a branch whole count as known there.

    >>> import ptree
    >>> measure(Node(ptree.dataset([[1], [2], [4]], list("abb"))), ThresholdTest("x0", 1.2)).counts.tolist()
    [[[1.0, 0.0], [0.0, 2.0]]]
    """
    sums, missing = node.tally(branches(node, test), test.width)
    return tabulate(node, test.feature, lambda _: test, sums[:, None], missing)


def distinct_values(cells: Floats) -> tuple[Floats, Indices]:
    """The known values from low to high, and each cell's rank among them or `NO_BRANCH`."""
    values, ranks = np.unique(cells, return_inverse=True)
    return values[~np.isnan(values)], np.where(np.isnan(cells), NO_BRANCH, ranks)


def midpoint(a: Floats, b: Floats) -> Floats:
    """The threshold between two values: a <= t < b, whatever rounding or overflow would do (rule 2.2).

    >>> midpoint(np.array([1, 0.3, 1e308]), np.array([2, 0.1 + 0.2, 1.7e308])).tolist()
    [1.5, 0.3, 1.35e+308]
    """
    with np.errstate(over="ignore"):
        middle = np.where(np.isinf(a + b), a / 2 + b / 2, (a + b) / 2)
    return np.where(middle < b, middle, a) + 0.0  # adding 0 turns -0 into 0


def cuts(node: Node[object], feature: Feature, most_cells: int | None = None) -> Iterator[Candidates]:
    """A threshold between each two neighbouring values (rule 2.1)."""
    values, ranks = distinct_values(node.cells(feature.name))
    batch_size = max(1, (most_cells or MOST_CELLS) // (COUNTS.start + len(node.counts)))
    for first in range(0, len(values) - 1, batch_size):
        # All the values below this batch's cuts are tallied as one, and so are those above.
        last = min(first + batch_size, len(values) - 1)
        groups = np.where(ranks == NO_BRANCH, NO_BRANCH, ranks.clip(first, last) - first)
        sums, missing = node.tally(groups, last - first + 1)
        running = sums.cumsum(axis=1)
        sides = two_sides(running[:, :-1], whole=running[:, -1:])
        stop = np.arange(first, last) + 1

        def test(i: int, stop: Indices = stop) -> Test:
            return ThresholdTest(feature.name, midpoint(values[stop[i] - 1], values[stop[i]]).item())

        yield tabulate(node, feature.name, test, sides, missing, Runs(ranks, values, np.zeros_like(stop), stop))


def multiway(node: Node[object], feature: Discrete) -> Iterator[Candidates]:
    """One candidate, with a branch for every value (rule 3.1)."""
    codes, ranks = distinct_values(node.cells(feature.name))
    if len(codes) > 1:
        sums, missing = node.tally(ranks, len(codes))
        name, values = feature.name, feature.values
        yield tabulate(
            node, name, lambda _: DiscreteTest(name, tuple([(value,) for value in values])), sums[:, None], missing
        )


def one_vs_rest(node: Node[object], feature: Discrete) -> Iterator[Candidates]:
    """One candidate for each value that is present (rule 3.2)."""
    codes, ranks = distinct_values(node.cells(feature.name))
    if len(codes) > 1:
        sums, missing = node.tally(ranks, len(codes))
        sides = two_sides(sums, whole=sums.sum(axis=1, keepdims=True))
        runs = Runs(ranks, codes, np.arange(len(codes)), np.arange(len(codes)) + 1)
        yield tabulate(node, feature.name, lambda i: one_vs_rest_test(feature, int(codes[i])), sides, missing, runs)


def one_vs_rest_test(feature: Discrete, code: int) -> DiscreteTest:
    """The test that sets one value against all the others."""
    return DiscreteTest(feature.name, ((feature.values[code],), None))


def two_sides(first: Sums, whole: Sums) -> Sums:
    """The sums of both branches, from those of the first."""
    return np.stack([first, whole - first], axis=-2)
