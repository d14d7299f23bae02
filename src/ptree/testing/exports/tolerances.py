"""How far a right copy's numbers may be from the model's. That depends on the type in which the copy adds."""

import numpy as np

from ptree.arrays import Floats
from ptree.prediction.batch import answers_for, margins_for
from ptree.prediction.rounding import EXTRA_ROUNDINGS, answers_with_error
from ptree.spec.ensembles import linked
from ptree.tree.ensemble import Ensemble, Model
from ptree.tree.traverse import depth, leaves

EPSILON = float(np.finfo(np.float32).eps)

FLOAT64_SCALE = float(np.finfo(np.float64).eps) / EPSILON
"""float64's rounding, as a part of float32's."""

FLOAT64_TOLERANCE = 2**13 * FLOAT64_SCALE
"""What a copy that adds in float64 is allowed. The margin is for numbers that lose a few digits as text."""

ROWS_TO_STUDY = 1000


def with_float32_error(model: Model[object], cells: Floats) -> tuple[Floats, Floats]:
    """Each row's probabilities or number, and how far float32's rounding can move them. `cells` is features x rows."""
    if isinstance(model, Ensemble):
        return answers_with_error(model, cells, "float32")
    expected, roundings = answers_for(model, cells), EXTRA_ROUNDINGS + 2 * depth(model)
    if not model.schema.regression:
        return expected, np.full_like(expected, roundings * EPSILON)
    numbers = np.array([leaf.number for leaf in leaves(model)])
    is_whole = np.isin(expected, numbers)
    return expected, EPSILON * np.where(is_whole, EXTRA_ROUNDINGS * abs(expected), roundings * abs(numbers).max())


def adds_in_float64(model: Model[object], cells: Floats, expected: Floats, error: Floats, found: Floats) -> bool:
    """Are most of the copy's numbers as exact as float64, among those that float32 would have changed?

    Rounding changes nearly every such number, whereas a wrong leaf or a wrong branch changes only some.
    """
    sample = slice(None, None, 1 + len(expected) // ROWS_TO_STUDY)
    cells, expected, found, error = cells[:, sample], expected[sample], found[sample], FLOAT64_SCALE * error[sample]
    with np.errstate(invalid="ignore", over="ignore"):
        # These are the answers of three right copies: in float32, in float32 as text, and with leaves in float32.
        rounded = [_in_float32(expected), expected.astype(np.float32).astype(str).astype(np.float64)]
        if isinstance(model, Ensemble):
            rounded.append(linked(model, margins_for(model, cells, _in_float32)))
        would_change = np.all([abs(each - expected) > error for each in rounded], axis=0)
        is_exact = abs(found - expected) <= error
    return bool(2 * (is_exact & would_change).sum() > would_change.sum())


def _in_float32(numbers: Floats) -> Floats:
    return numbers.astype(np.float32).astype(np.float64)
