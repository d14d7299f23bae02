"""The `(rows, weights)` of all the nodes at one depth. An *entry* is one row at one node; a divided row has several."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from itertools import pairwise

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.engine.columns import Columns
from ptree.engine.segments import begins, offsets, owners
from ptree.engine.sorting import Lineage, Order, by_key, inherit, resort
from ptree.spec.medians import Medians, medians_by
from ptree.spec.numeric import Moments, moments
from ptree.spec.weights import ONES, Digits, Sums, digits, sums_by, total

MOST_ENTRIES = 2**18
"""Past this many, a depth is finished a part at a time. That bounds memory, and keeps the arrays in cache."""


class Children:
    """Nodes that a partition has just made, empty ones included. Their entries are in no order."""

    def __init__(
        self,
        columns: Columns,
        node: Indices,
        count: int,
        rows: Indices,
        weights: Floats,
        full: Floats | None = None,
        exact: Digits | None = None,
    ) -> None:
        self.columns, self.node, self.rows, self.weights = columns, node, rows, weights
        self.full = full
        """By entry: the row's weight at the root. `None` if no row has been divided."""
        self.digits = exact or digits(weights)
        self.targets = columns.targets.take(rows).astype(np.intp)
        self.sums = self.digits.tally(self.targets * count + node, columns.classes * count)
        self.sums = self.sums.reshape(-1, columns.classes, count)
        self.counts = self.digits.rounded(self.sums)
        """Classes x nodes."""
        self.weight = total(self.counts.T)
        self.entries = np.bincount(node, minlength=count)
        self.moments: Moments | None = None
        self.medians: Medians | None = None
        if criterion := columns.data.schema.criterion:
            numbers = columns.data.numbers.take(rows)
            self.moments = moments(criterion == "poisson", numbers, weights, node, self.weight)
            if criterion == "absolute_error":
                self.medians = medians_by(node, numbers, weights, self.weight)

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def size(self) -> Floats:
        """By node: its number of rows, where a divided row counts its fraction (rule 7.2)."""
        if self.full is None:
            return self.entries.astype(np.float64)
        if (self.full == 1).all():
            return self.digits.rounded(self.sums.sum(axis=1))
        return sums_by(self.node, self.weights / self.full, len(self))

    @cached_property
    def mixed(self) -> Mask:
        """By node: whether its rows differ in their target (rule 7.1)."""
        return self.moments.varies if self.moments else (self.counts > 0).sum(axis=0) > 1


class Level:
    """Some nodes of one depth that may be split. The entries of each lie together."""

    def __init__(
        self, children: Children, nodes: Indices, entries: Indices, lineage: Lineage | None, depth: int
    ) -> None:
        self.columns, self.data, self.classes = children.columns, children.columns.data, children.columns.classes
        self.depth, self.lineage = depth, lineage
        self.sizes = children.entries.take(nodes)
        self.starts, self.node = offsets(self.sizes), owners(self.sizes)
        """Node `i` has the entries from `starts[i]` up to `starts[i + 1]`."""
        self.rows, self.weights = children.rows.take(entries), children.weights.take(entries)
        self.full = None if children.full is None else children.full.take(entries)
        self.targets, self.digits = children.targets.take(entries), children.digits.take(entries)
        self.counts, self.weight = children.counts.take(nodes, axis=1), children.weight.take(nodes)
        self.class_sums, self.mixed = children.sums.take(nodes, axis=2), children.mixed.take(nodes)
        self.moments = children.moments and children.moments.take(nodes, entries)
        self.medians = children.medians and children.medians.take(nodes, entries)
        self.extras = [digits(self.moments.terms)] if self.moments else []
        """What a tally adds up besides the weight of each class: residuals and, after `count_rows`, rows."""

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def order(self) -> Order:
        """The entries of each node sorted by each swept feature."""
        lineage, self.lineage = self.lineage, None  # so that the order of the depth above can be freed
        table = self.columns.swept.order
        return inherit(lineage, self.node, table) if lineage else resort(table, self.rows, self.node)

    @property
    def is_sorted(self) -> bool:
        """Whether `order` has been asked for, so that the children can inherit it."""
        return "order" in vars(self)

    @property
    def fractions(self) -> Floats:
        """By entry: how much of its row it is."""
        return np.ones(len(self.rows)) if self.full is None else self.weights / self.full

    def with_classes(self, targets: Indices, classes: int) -> "Level":
        """The same entries with other classes, for `tally` and `rounded` alone."""
        other = copy(self)
        other.targets, other.classes, other.extras = targets, classes, []
        return other

    def count_rows(self) -> None:
        """From now on, tallies count the rows too."""
        self.extras.append(ONES if self.full is None else digits(self.fractions))

    @cached_property
    def sums(self) -> Sums:
        """The tally of each node."""
        extras = [
            self.sizes[None] if each.places is None else np.add.reduceat(each.places, self.starts[:-1], axis=1)
            for each in self.extras
        ]
        return np.concatenate([self.class_sums.reshape(-1, len(self)), *extras])

    def tally(self, entries: Indices | slice, keys: Indices, size: int) -> Sums:
        """The exact sums of some entries, by key. The first axis has the digits of each class, then of each extra.

        With several rows of keys, each entry is added under one key of each row.
        """

        def add_up(exact: Digits, keys: Indices, size: int) -> Sums:
            terms = exact if isinstance(entries, slice) else exact.take(entries)
            if keys.ndim > 1 and terms.places is not None:
                terms = Digits(np.tile(terms.places, len(keys)), terms.units)
            return terms.tally(keys.ravel(), size)

        by_class = add_up(self.digits, self.targets[entries] * size + keys, self.classes * size)
        sums = by_class.reshape(len(by_class) * self.classes, size)
        return np.concatenate([sums, *(add_up(each, keys, size) for each in self.extras)]) if self.extras else sums

    def rounded(self, sums: Sums, classes: int | None = None) -> list[Floats]:
        """A tally as floats, with its axes reversed as the rules want them: the counts, then each extra."""
        places, classes = len(self.digits.units), classes or self.classes
        figures, start = [self.digits.rounded(sums[: places * classes].reshape(places, classes, *sums.shape[1:])).T], 0
        for each in self.extras:
            figures.append(each.rounded(sums[places * classes + start :][: len(each.units)]).T)
            start += len(each.units)
        return figures


def levels_of(
    children: Children, wanted: Mask, branch: Indices, above: Lineage | None, depth: int
) -> Iterator[tuple[Indices, Level]]:
    """The wanted children, a part at a time: their positions, and their level. `branch` is the one that each is below.

    All first children come first, then all second ones: the layout in which they inherit their parent's order.
    """
    widest = int(branch.max()) + 1
    keys = np.where(wanted, branch, widest)
    nodes = by_key(keys, widest + 1)[: np.count_nonzero(wanted)]
    if not len(nodes):
        return
    starts, entries = offsets(children.entries.take(nodes)), by_key(keys.take(children.node), widest + 1)
    firsts = begins(starts[:-1] // MOST_ENTRIES).nonzero()[0].tolist() if starts[-1] > MOST_ENTRIES else [0]
    for first, last in pairwise([*firsts, len(nodes)]):
        own, lineage = entries[starts.item(first) : starts.item(last)], None
        if above:
            bounds = (
                starts[first:].take(keys.take(nodes[first:last]).searchsorted(np.arange(widest + 1))) - starts[first]
            )
            lineage = Lineage(above.order, above.source.take(own), bounds.tolist(), above.divided)
        yield nodes[first:last], Level(children, nodes[first:last], own, lineage, depth)
