"""The tables that `fit` refuses, because its tree or its score would mislead. Each message names the fix."""

import numpy as np

from ptree.analysis.folds import equal_rows
from ptree.data.columns import Coded
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.ids import emptied, has_id_name, ids
from ptree.data.targets import holds_measurements
from ptree.errors import PtreeError
from ptree.tree.schema import L

MANY_IDS = 20
"""A column such as `product_id` with fewer values is an ordinary category."""

LEAST_REPEATED = 0.2
"""If a smaller share of the rows have a repeated id, the column only tells rows apart, and it is left out."""

MANY_NUMBERS = 30
"""Fewer whole numbers than this are taken as the class codes that the caller made of them."""

MANY_CLASSES = 50
LEAST_ROWS_PER_CLASS = 4
"""Many classes with fewer rows than this, on average, are ids or measurements."""


def checked(data: Dataset[L]) -> Dataset[L]:
    """The table without its ids, unless `fit` would misread it."""
    require_dataset(data)
    _check_classes(data.take(data.weights > 0))
    check_can_hold_out(data)
    return emptied(data, ids(data))


def check_can_hold_out(data: Dataset[object]) -> None:
    """Refuse a table whose held-out rows would not be like new rows."""
    present = data.take(data.weights > 0)
    if present.groups is None:
        _check_repeated_ids(present)
        if _is_table_of_counts(emptied(data, ids(data))):
            raise PtreeError(
                "the weights look like numbers of cases, but a weighted row is held out as one case; "
                "give the column as --counts (counts= in Python), not as weights"
            )
    elif len(np.unique(present.groups)) == 1 < len(present):
        raise PtreeError("all the rows are in one group, so none can be held out; check --groups (groups= in Python)")


def _check_classes(data: Dataset[object]) -> None:
    classes = len(np.unique(data.targets))
    if classes >= MANY_CLASSES and len(data) < LEAST_ROWS_PER_CLASS * classes:
        raise PtreeError(
            f"the target has {classes:,} classes in {len(data):,} rows, too many to learn; choose another --target, "
            "or predict it as a number with --regression (regression=True in Python)"
        )


def check_not_measurements(data: Dataset[object]) -> None:
    """`dataset` takes whole numbers that count from 0 or 1 as classes, but a hundred of them are more likely ages."""
    known = data.targets[data.weights > 0]
    are_numbers = len(data.classes) >= MANY_NUMBERS and all(type(label) in (int, float) for label in data.classes)
    if are_numbers and holds_measurements(Coded("y", data.classes, known), guessing=True):
        raise PtreeError(
            f"the target's {len(data.classes):,} classes look like numbers; give dataset or read_csv regression=True, "
            "or make the labels text if they are class codes"
        )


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
    cases = equal_rows(data.cells)
    outcomes = equal_rows(np.array([cases, targets], np.float64))
    # A cross-tabulation lists each outcome once, or equally often if some of its columns are not features.
    repeats = np.bincount(outcomes)
    if repeats.min() < repeats.max():
        return False
    has_several_outcomes = np.bincount(cases)[cases] > repeats[0]
    return bool(has_several_outcomes.mean() >= 0.5)
