"""The tables that `fit` refuses, because its tree or its score would mislead. Each message names the fix."""

import numpy as np

from ptree.analysis.groups import check_can_hold_out
from ptree.data.columns import Coded
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.ids import emptied, ids
from ptree.data.targets import holds_measurements
from ptree.errors import PtreeError
from ptree.tree.schema import L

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
