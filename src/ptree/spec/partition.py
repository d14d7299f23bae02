"""The `(rows, weights)` of a node, and how a test divides them among its branches (rule 6)."""

from collections.abc import Iterator
from functools import partial
from typing import Generic, TypeAlias

import numpy as np
from attrs import Factory, field, frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.spec.medians import Medians, medians_by
from ptree.spec.numeric import Moments, moments
from ptree.spec.weights import Digits, Sums, digits, total
from ptree.tree.questions import NO_BRANCH, Groups, Test, ThresholdTest, bare
from ptree.tree.schema import Discrete, L, L_co
from ptree.tree.traverse import Path

Trail: TypeAlias = "tuple[Trail, Test, int] | None"
"""The steps from the root to a node, last step first: its parent's trail, the parent's test, and the branch taken."""

ROWS, RESIDUALS, COUNTS = 0, 1, slice(2, None)
"""The columns of a tally: the number of rows (rule 7.2), the sum of residuals if the target is a number (rule 15), and
the weight of each class."""


@frozen(eq=False)
class Node(Generic[L_co]):
    """A node of a tree that is being grown: some rows of the data, and what is left of each one's weight.

    `Node(data)` is the root, which holds every row of positive weight (rule 1.2).

    >>> import ptree
    >>> root = Node(ptree.dataset([["p"], ["q"], [None]], list("abb"), weights=[3, 1, 1]))
    >>> first, second = partition(root, ptree.DiscreteTest("x0", (("p",), ("q",))))
    >>> first.rows, first.weights, first.counts, first.size, first.path
    (array([0, 2]), array([3.  , 0.75]), array([3.  , 0.75]), 1.75, (0,))
    """

    data: Dataset[L_co]
    """The whole table that the tree is grown on. In cross-validation, that can be only some of the caller's rows."""
    rows: Indices = Factory(lambda node: node.data.weights.nonzero()[0], takes_self=True)
    """The positions of the node's rows in `data`. To look up a column that is not a feature, use `extra`."""
    weights: Floats = Factory(lambda node: node.data.weights[node.rows], takes_self=True)
    """The weight of each of `rows` here. A row that was divided has only a fraction of its weight (rule 6.2)."""
    depth: int = 0
    """The root is at depth 0."""
    trail: Trail = field(default=None, repr=False)
    """The tests and branches that led here. `path` and `tested` are read from it."""

    targets: Indices | Floats = field(init=False, repr=False)
    """Each row's position among the classes, or its number."""
    counts: Floats = field(init=False)
    """The weight of each class. A numeric target has one class; under Poisson two, the zeros and the rest."""
    weight: float = field(init=False)
    """The sum of `weights`."""
    size: float = field(init=False)
    """The number of rows, where a divided row counts its fraction (rule 7.2)."""
    moments: Moments | None = field(init=False, repr=False)
    """The mean and more, if the target is a number."""
    medians: Medians | None = field(init=False, repr=False)
    """The median and more, under absolute error."""
    terms: Digits = field(init=False, repr=False)
    """What the rows add to a tally."""
    columns: Indices = field(init=False, repr=False)
    """Where in a tally they add it."""

    def __attrs_post_init__(self) -> None:
        data, criterion = self.data, self.data.schema.criterion
        classes = data.targets.take(self.rows)
        class_count = len(data.schema.classes) or (2 if criterion == "poisson" else 1)
        zeros = np.zeros(len(self.rows), np.intp)

        # A row adds the fraction of it that is here to the number of rows, and its weight to its class.
        terms = [self.weights / data.weights.take(self.rows), self.weights]
        columns = [zeros + ROWS, classes + COUNTS.start]
        exact = digits(np.concatenate(terms))
        sums = exact.rounded(exact.tally(np.concatenate(columns), COUNTS.start + class_count))
        weight = float(total(sums[COUNTS]))

        numbers = figures = medians = None
        if criterion:  # it adds its residual too
            numbers = data.numbers.take(self.rows)
            figures = moments(criterion == "poisson", numbers, self.weights, zeros, np.array([weight]))
            exact = digits(np.concatenate([*terms, figures.terms]))
            columns.append(zeros + RESIDUALS)
            if criterion == "absolute_error":
                medians = medians_by(zeros, numbers, self.weights, np.array([weight]))

        set_field = partial(object.__setattr__, self)
        set_field("targets", classes if numbers is None else numbers)
        set_field("counts", sums[COUNTS])
        set_field("weight", weight)
        set_field("size", sums.item(ROWS))
        set_field("moments", figures)
        set_field("medians", medians)
        set_field("terms", exact)
        set_field("columns", np.array(columns))

    @property
    def path(self) -> Path:
        """The branch taken at each step from the root."""
        return path_of(self.trail)

    @property
    def tested(self) -> set[str]:
        """The features that were tested on the way here."""
        return {test.feature for test, _ in steps_back(self.trail)}

    @property
    def extra(self) -> dict[str, NDArray[np.generic]]:
        """The data's extra columns, with one cell for each of this node's `rows`."""
        return {name: cells[self.rows] for name, cells in self.data.extra.items()}

    def cells(self, feature: str) -> Floats:
        """Each row's value. A discrete one is its position among the feature's values, and a missing one is NaN."""
        column: Floats = self.data.cells[self.data.schema.positions[feature]]
        return column.take(self.rows)

    def tally(self, groups: Indices, size: int) -> tuple[Sums, Sums]:
        """The exact sums of each of `size` groups of rows, and those of the rows whose group is `NO_BRANCH`."""
        width = COUNTS.start + len(self.counts)
        keys = (groups + 1) * width + self.columns
        sums = self.terms.tally(keys.ravel(), (size + 1) * width).reshape(-1, size + 1, width)
        return sums[:, 1:], sums[:, 0]


def path_of(trail: Trail) -> Path:
    """The branches of a trail, from the root down."""
    return tuple(branch for _, branch in steps_back(trail))[::-1]


def steps_back(trail: Trail) -> Iterator[tuple[Test, int]]:
    """Each test and the branch taken, from a node back to the root."""
    while trail:
        trail, test, branch = trail
        yield test, branch


def partition(node: Node[L], test: Test, least_share: float = 0) -> list[Node[L] | None]:
    """The node below each branch, or `None` where no row goes. A peer may drop the fragments of a `least_share`."""
    branch = branches(node, test)
    width = 2 if isinstance(test, ThresholdTest) else len(test.values)
    order = branch.argsort(kind="stable")
    edges = branch[order].searchsorted(np.arange(width + 1))
    missing, known = order[: edges[0]], order[edges[0] :]

    shares = np.zeros(width)
    if len(missing):
        exact = digits(node.weights[known])
        known_weights = exact.rounded(exact.tally(branch[known], width))
        shares = branch_shares(known_weights, total(known_weights), width, least_share)

    parts: list[Node[L] | None] = [None] * width
    for v in ((edges[:-1] < edges[1:]) | (shares > 0)).nonzero()[0].tolist():
        # A known row enters its own branch whole (rule 6.1), and any other enters with the branch's share (rule 6.2).
        entering = np.sort(np.concatenate([order[edges[v] : edges[v + 1]], missing]))
        rows = node.rows[entering]
        weights = node.weights[entering] * np.where(branch[entering] == NO_BRANCH, shares[v], 1)
        if (kept := weights > 0).any():
            parts[v] = Node(node.data, rows[kept], weights[kept], node.depth + 1, (node.trail, test, v))
    return parts


def branch_shares(weights: Floats, known: Floats, width: Indices | int, least_share: float = 0) -> Floats:
    """r̃ᵥ: each branch's share of the known weight (rule 6.2); equal shares if there is none (rule 12.2).

    >>> branch_shares(np.array([1.0, 3.0]), np.array(4.0), 2), branch_shares(np.zeros(2), np.array(0.0), 2)
    (array([0.25, 0.75]), array([0.5, 0.5]))
    """
    shares = np.where(known > 0, weights / (known + (known == 0)), 1 / width)
    return shares * (shares > least_share)


def no_counts(feature: str) -> PtreeError:
    """The error for a row that must be divided by training weights that a tree does not have (rule 14.4)."""
    return PtreeError(
        f"a row must be divided at a split on {feature!r}, but the tree has no counts there; use ptree.recount"
    )


def branches(node: Node[object], test: Test) -> Indices:
    """The branch that each row takes whole, or `NO_BRANCH` if it is to be divided (rules 2.3, 9.2, 9.4 and 9.5)."""
    schema = node.data.schema
    feature, cells = schema.features[schema.positions[test.feature]], node.cells(test.feature)
    if isinstance(test, ThresholdTest):
        if isinstance(feature, Discrete):
            raise PtreeError(f"feature {test.feature!r} is discrete, so it takes no threshold")
        branch = np.where(np.isnan(cells), NO_BRANCH, cells > test.threshold)
    elif isinstance(feature, Discrete):
        taken = np.array([*branch_of_each_value(test.values, feature), NO_BRANCH])
        branch = taken.take(np.fmin(cells, len(feature.values)).astype(np.intp))  # NaN takes the last entry
    else:
        raise PtreeError(f"feature {test.feature!r} is continuous, so it needs a threshold")

    for surrogate in test.surrogates:
        leads_to = np.array([*surrogate.branches, NO_BRANCH])
        branch = np.where(branch == NO_BRANCH, leads_to[branches(node, surrogate.test)], branch)
    return branch if test.missing is None else np.where(branch == NO_BRANCH, test.missing, branch)


def own_branches(node: Node[object], test: Test) -> Indices:
    """The branch that each row's own value takes, or `NO_BRANCH` if it is missing or has none."""
    return branches(node, bare(test))


def branch_of_each_value(groups: Groups, feature: Discrete) -> list[int]:
    """The branch that each of the feature's values takes, or `NO_BRANCH`.

    >>> branch_of_each_value((("rain",), None), Discrete("outlook", ("overcast", "rain", "sunny")))
    [1, 0, 1]
    """
    taken = [groups.index(None) if None in groups else NO_BRANCH] * len(feature.values)
    for branch, group in enumerate(groups):
        for value in group or ():
            taken[feature.codes[value]] = branch
    return taken
