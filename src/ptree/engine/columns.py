"""How each column is searched, decided once for a table.

A column with few values is *counted*: its rows are tallied by value at each node, and it needs no order. Any other
continuous column is *swept*: it is sorted once, kept sorted through the partitions, and read from low to high. Both
methods have estimates that rule most candidates out. If the criterion has no estimate, or there is too little work for
one to pay, a column is *ranked*: every value at every node gets its exact sums.
"""

from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from toolz import groupby

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.data.ranks import ranks, sample
from ptree.engine.segments import blocks
from ptree.engine.sorting import Order, by_value
from ptree.tree.schema import Discrete

MOST_COUNTED = 64
"""A column with more values is swept, since most of its counters would be 0. Dozens of classes lower the limit."""

ROWS_PER_VALUE = 64
"""With fewer rows than this for each value, a continuous column is swept however few its values."""


@frozen(eq=False)
class Counted:
    """Columns of one kind with about as many values. There is a *slot* for each rank of value and column."""

    features: Indices
    discrete: bool
    values: Floats
    """Ranks x columns: the value of each rank. Missing values, if there are any, have the last rank."""
    has_missing: bool
    slots: NDArray[np.unsignedinteger]
    """For each row, the slots of its cells. A cell with its column's lowest value is left out and counted by
    subtraction, since such cells are most of a one-hot or sparse table. A slot of rank 0 is padding."""


@frozen(eq=False)
class Swept:
    """Columns in sorted order."""

    features: Indices
    order: Order
    has_missing: Mask
    repeats: Mask
    """Whether a column has missing or equal values, so that a cut cannot fall after every entry."""
    ranks: NDArray[np.int32]
    """For the columns with `repeats` only: each row's rank, from 1. A missing value has 0."""

    @cached_property
    def kinds(self) -> dict[int, Indices]:
        """The columns by kind: 0 if all values differ, 1 if some repeat, and 2 if some are missing."""
        kinds = self.repeats.astype(np.intp) + self.has_missing
        return {kind: (kinds == kind).nonzero()[0] for kind in set(kinds.tolist())}


@frozen(eq=False)
class Ranked:
    """Columns with a *slot* for each value, column after column, and one last slot for all the missing values."""

    slots: NDArray[np.int32]
    """Rows x columns."""
    feature: Indices
    """By slot, as is `value`."""
    value: Floats

    @cached_property
    def sizes(self) -> Indices:
        """By feature: how many values it has."""
        return np.bincount(self.feature[:-1])

    @staticmethod
    def of(data: Dataset[object], features: Indices) -> "Ranked":
        slots, owners, distinct = np.empty((len(features), len(data)), np.int32), [features[:0]], [np.empty(0)]
        for block in blocks(*slots.shape):
            order, values = by_value(data.cells[features[block]])
            opens = values == values
            opens[:, 1:] &= values[:, 1:] > values[:, :-1]
            in_order = np.where(values == values, opens.cumsum().reshape(opens.shape) + sum(map(len, owners)) - 1, -1)
            slots[block][np.arange(len(order))[:, None], order] = in_order
            owners.append(features[block].repeat(opens.sum(axis=1)))
            distinct.append(values[opens])
        slots[slots < 0] = sum(map(len, owners))
        return Ranked(slots.T.copy(), np.concatenate([*owners, [-1]]), np.concatenate([*distinct, [np.nan]]))


@frozen(eq=False, slots=False)
class Columns:
    """The features of a table, ready to be searched. Nothing is worked out until it is needed."""

    data: Dataset[object]

    @cached_property
    def discrete(self) -> Mask:
        return np.array([isinstance(feature, Discrete) for feature in self.data.schema.features], bool)

    @cached_property
    def targets(self) -> NDArray[np.integer]:
        """Each row's class, narrow enough to stay in the processor's cache."""
        return self.data.targets.astype(np.min_scalar_type(self.classes))

    @cached_property
    def classes(self) -> int:
        return len(self.data.classes) or int(self.data.targets.max()) + 1

    @cached_property
    def has_missing(self) -> bool:
        """Whether any cell is missing."""
        return bool(np.isnan(self.data.cells.max(initial=0)))

    @cached_property
    def missing_cells(self) -> tuple[Indices, Mask]:
        """The features that have missing values, and for each of them which rows do."""
        is_missing = np.isnan(self.data.cells)
        features = np.flatnonzero(is_missing.any(axis=1))
        return features, is_missing[features]

    @cached_property
    def counted(self) -> tuple[Counted, ...]:
        most = max(2, MOST_COUNTED // (1 + self.classes // 32))
        limits = np.where(self.discrete, most, min(most, len(self.data) // ROWS_PER_VALUE))
        some = np.sort(sample(self.data.cells), axis=1)
        hopeful = np.flatnonzero((some[:, 1:] > some[:, :-1]).sum(axis=1) < limits)
        ranked = [(j, *self._ranks(j)) for j in hopeful.tolist()]
        few = [column for column in ranked if len(column[1]) <= limits[column[0]]]
        alike = groupby(lambda column: (self.discrete[column[0]], self._size_class(len(column[1]))), few)
        return tuple(self._count_together(group) for group in alike.values())

    @cached_property
    def all_ranked(self) -> Ranked:
        return Ranked.of(self.data, np.arange(len(self.discrete)))

    @cached_property
    def many_numbers(self) -> Ranked:
        """The swept columns, for a criterion that has no estimate."""
        return Ranked.of(self.data, (self._uncounted & ~self.discrete).nonzero()[0])

    @cached_property
    def many_categories(self) -> Ranked:
        return Ranked.of(self.data, (self._uncounted & self.discrete).nonzero()[0])

    @cached_property
    def _uncounted(self) -> Mask:
        return ~np.isin(np.arange(len(self.discrete)), [j for group in self.counted for j in group.features])

    @cached_property
    def swept(self) -> Swept:
        (features,) = (self._uncounted & ~self.discrete).nonzero()
        height = len(self.data)
        order = np.empty((len(features), height), np.int32)
        has_missing, repeats = np.zeros((2, len(features)), bool)
        ranked = [np.empty((0, height), np.int32)]
        for block in blocks(*order.shape):
            order[block], values = by_value(self.data.cells[features[block]])
            rises = np.ones(values.shape, bool)
            rises[:, 1:] = values[:, 1:] > values[:, :-1]
            has_missing[block], repeats[block] = np.isnan(values[:, -1]), ~rises.all(axis=1)
            if (tied := repeats[block]).any():
                ranked.append(np.empty((tied.sum(), height), np.int32))
                in_order = rises[tied].cumsum(axis=1, dtype=np.int32) * ~np.isnan(values[tied])
                np.put_along_axis(ranked[-1], order[block][tied], in_order, axis=1)
        return Swept(features, order, has_missing, repeats, np.concatenate(ranked))

    def _ranks(self, position: int) -> tuple[Floats, NDArray[np.integer]]:
        feature, cells = self.data.schema.features[position], self.data.cells[position]
        if not isinstance(feature, Discrete) or len(feature.values) > MOST_COUNTED:
            return ranks(cells)
        codes = np.fmin(cells, len(feature.values)).astype(np.uint8)  # a missing value gets the last rank
        return np.append(np.arange(len(feature.values)), np.nan)[: codes.max() + 1], codes

    def _size_class(self, values: int) -> int:
        """A group is as wide as its widest column, which matters only if there are many nodes."""
        return (values - 1).bit_length() // 2 if len(self.data) > ROWS_PER_VALUE**2 else 0

    def _count_together(self, group: list[tuple[int, Floats, NDArray[np.integer]]]) -> Counted:
        known = [values[~np.isnan(values)] for _, values, _ in group]
        has_missing = any(np.isnan(values[-1]) for _, values, _ in group)
        table = np.full((max(2, *map(len, known)) + has_missing, len(group)), np.nan)
        kind = np.min_scalar_type(table.size)
        slots = np.zeros((len(group), len(self.data)), kind)
        free = np.arange(len(self.data))  # where in `slots` each row's next slot goes
        for column, (_, _, codes) in enumerate(group):
            table[: len(known[column]), column] = known[column]
            slot_of = (np.append(np.arange(len(known[column])), len(table) - 1) * len(group) + column).astype(kind)
            (rows,) = ((codes > 0) | (not len(known[column]))).nonzero()
            places = free.take(rows)
            slots.ravel()[places] = slot_of.take(codes.take(rows))
            free[rows] = places + len(free)
        slots = slots[: max(1, free.max() // len(free))].T.copy()
        features = np.array([feature for feature, _, _ in group])
        return Counted(features, bool(self.discrete[features[0]]), table, has_missing, slots)
