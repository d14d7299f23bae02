"""Which rows belong together, and so must be held out together. A table that leaves this unclear is refused."""

from math import inf, prod

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.data.dataset import Dataset
from ptree.data.ids import emptied, has_id_name, ids
from ptree.errors import PtreeError
from ptree.tree.schema import Discrete, Feature

MANY_DIFFERENT_ROWS = 30
"""A table with fewer different rows repeats them because there are few kinds of case, not because it was copied."""

ROWS_PER_COMBINATION = 4
"""The same holds for a table that has this many rows for each possible combination of values."""

MOST_DISAGREEMENT = 0.1
"""Equal rows are separate cases if they differ in their target more often than this."""

MANY_IDS = 20
"""A column such as `product_id` with fewer values is an ordinary category."""

LEAST_REPEATED = 0.2
"""If a smaller share of the rows have a repeated id, the column only tells rows apart, and it is left out."""


def groups_of(data: Dataset[object]) -> Indices:
    """Each row's group, numbered from 0: the caller's groups, or else a row and its copies, or else the row alone.

    >>> import ptree
    >>> twice = ptree.dataset([[x // 2] for x in range(80)], [x // 2 % 2 for x in range(80)])
    >>> groups_of(twice)[:6].tolist(), groups_of(twice.take(range(6))).tolist()
    ([0, 0, 1, 1, 2, 2], [0, 1, 2, 3, 4, 5])
    """
    if data.groups is not None:
        return np.unique(data.groups, return_inverse=True)[1]
    data = emptied(data, ids(data))
    kinds = equal_rows(data.cells)
    return kinds if _are_copies(data, kinds) else np.arange(len(data))


def equal_rows(cells: Floats) -> Indices:
    """A number for each row, which equal rows share. `cells` is columns x rows. Numbers follow the first rows."""
    if not len(cells):
        return np.zeros(cells.shape[1], np.intp)
    rows = np.ascontiguousarray(np.where(np.isnan(cells), inf, cells + 0.0).T)  # one spelling of NaN, and of 0
    _, first_rows, kinds = np.unique(rows.view(f"V{rows[0].nbytes}")[:, 0], return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[kinds]


def _are_copies(data: Dataset[object], kinds: Indices) -> bool:
    """Are the rows with equal features copies of one case, as opposed to separate cases that happen to be alike?"""
    sizes = np.bincount(kinds)
    combinations = prod(map(_possible_values, data.schema.features, data.cells), start=1.0)
    if len(sizes) < MANY_DIFFERENT_ROWS or len(data) >= ROWS_PER_COMBINATION * combinations:
        return False
    targets = data.numbers if data.schema.regression else data.targets
    _, first_rows = np.unique(kinds, return_index=True)
    disagreeing = np.unique(kinds[targets != targets[first_rows][kinds]])
    return bool(len(disagreeing) <= MOST_DISAGREEMENT * np.count_nonzero(sizes > 1))


def _possible_values(feature: Feature, cells: Floats) -> float:
    """How many values a feature could have. Whole numbers could have any between their least and their greatest."""
    if isinstance(feature, Discrete):
        return max(1.0, len(feature.values))
    known = cells[~np.isnan(cells)]
    if (known % 1).any():
        return inf
    return float(known.max()) - float(known.min()) + 1 if len(known) else 1.0


def check_can_hold_out(data: Dataset[object]) -> None:
    """Refuse a table whose held-out rows would not be like new rows."""
    present = data.take(data.weights > 0)
    if present.groups is None:
        _check_repeated_ids(present)
        if _is_table_of_counts(data):
            raise PtreeError(
                "the weights look like numbers of cases, but a weighted row is held out as one case; "
                "give the column as --counts (counts= in Python), not as weights"
            )
    elif len(np.unique(present.groups)) == 1 < len(present):
        raise PtreeError("all the rows are in one group, so none can be held out; check --groups (groups= in Python)")


def _check_repeated_ids(data: Dataset[object]) -> None:
    """If `patient_id` marks a group, a tree that splits on it memorises the patients and still scores well."""
    for name, cells in zip(data.features, data.cells, strict=True):
        if has_id_name(name) and name not in data.chosen:
            values, rows = np.unique(cells[~np.isnan(cells)], return_counts=True)
            repeats = rows[rows > 1].sum() >= LEAST_REPEATED * rows.sum()
            if len(values) >= MANY_IDS and repeats and not (values % 1).any():
                raise PtreeError(
                    f"column {name!r} looks like an id, but its {len(values):,} values repeat; if rows that share a "
                    "value belong together, use --groups; if it is a feature, list all the features in --features "
                    "(groups= or names= in Python)"
                )


def _is_table_of_counts(data: Dataset[object]) -> bool:
    """Are the weights whole numbers, with a row for each outcome of most kinds of case, as in a cross-tabulation?

    To hold out one outcome of such a case leaves only the opposite outcome to learn from.
    """
    if (data.weights % 1).any() or len(np.unique(data.weights[data.weights > 0])) == 1:
        return False
    targets = data.numbers if data.schema.regression else data.targets
    cases = equal_rows(emptied(data, ids(data)).cells)
    outcomes = equal_rows(np.array([cases, targets], np.float64))
    # A cross-tabulation lists each outcome once, or equally often if some of its columns are not features.
    repeats = np.bincount(outcomes)
    if repeats.min() < repeats.max():
        return False
    has_several_outcomes = np.bincount(cases)[cases] > repeats[0]
    return bool(has_several_outcomes.mean() >= 0.5)
