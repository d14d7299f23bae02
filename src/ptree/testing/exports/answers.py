"""What a copy answered, and whether that agrees with its model to within the rounding of the sums."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.table import is_frame, named_columns
from ptree.data.values import is_missing, matcher
from ptree.errors import PtreeError
from ptree.export.choices import can_divide
from ptree.prediction.batch import positions_for
from ptree.prediction.rounding import EXTRA_ROUNDINGS
from ptree.spec.costs import cheapest, expected_costs
from ptree.testing.exports.tolerances import (
    EPSILON,
    FLOAT64_SCALE,
    FLOAT64_TOLERANCE,
    adds_in_float64,
    with_float32_error,
)
from ptree.tree.ensemble import Model, trees_of
from ptree.tree.schema import Schema
from ptree.tree.traverse import leaves

NO_CLASS = -1


@frozen(eq=False)
class Answers:
    """A copy's answers, with a row for each row that it was given."""

    given: Any
    """An array of what the copy returned."""
    numbers: Floats | None = None
    """Rows x classes of probabilities, or one column of numbers."""
    positions: Indices | None = None
    """If the copy gives labels: the position of each among the classes, or `NO_CLASS`."""

    def is_absent(self, row: int) -> bool:
        return is_missing(self.given[row]) if self.numbers is None else bool(np.isnan(self.numbers[row]).any())


def read_answers(returned: Any, rows: int, schema: Schema[object]) -> Answers:
    """Labels, numbers or probabilities. With two classes, one number is the probability of the second class."""
    classes, given = schema.classes, _as_array(returned, schema.classes)
    given = given[:, 0] if given.ndim == 2 and given.shape[1] == 1 and len(classes) != 1 else given
    if given.shape not in ((rows,), (rows, len(classes))):
        wanted = "a number" if schema.regression else f"a label or {len(classes)} probabilities"
        raise PtreeError(f"predict must return {wanted} for each of {rows:,} rows, but its shape is {given.shape}")
    if given.ndim == 1 and classes:
        match, distinct = matcher(classes), set(given.tolist())
        codes = {each: match(each) for each in distinct if not is_missing(each)}
        is_share = len(classes) == 2 and all(isinstance(each, float) and 0 <= each <= 1 for each in codes)
        if None not in codes.values() or not is_share:
            found = [codes.get(each) for each in given.tolist()]
            return Answers(given, positions=np.array([NO_CLASS if each is None else each for each in found], np.intp))
    try:
        numbers = given.astype(np.float64).reshape(rows, -1)
    except (TypeError, ValueError) as error:
        raise PtreeError(f"predict must return numbers for this model: {error}") from None
    return Answers(given, np.hstack([1 - numbers, numbers]) if given.ndim == 1 and classes else numbers)


def _as_array(returned: Any, classes: Sequence[object]) -> Any:
    """Probabilities that come under the names of their classes are put in the order of the classes."""
    returned = list(returned) if hasattr(returned, "__next__") else returned
    is_named = is_frame(returned) or (isinstance(returned, list) and returned and isinstance(returned[0], Mapping))
    if not is_named or not (named := named_columns(returned, whole=False)):
        return returned if isinstance(returned, np.ndarray) else np.array(returned, object)
    positions = list(map(matcher(classes), named.names))
    order = np.argsort(positions) if None not in positions else range(len(positions))  # type: ignore[arg-type]
    return np.array([np.array(named.at(int(j)), object) for j in order]).T


@frozen(eq=False)
class Comparison:
    """The model's answers to some rows, beside the copy's."""

    model: Model[object]
    copy: Answers
    expected: Floats
    """The model's probabilities or number for each row."""
    error: Floats
    """How far float32's rounding can move each of those."""
    labels: Indices | None
    wrong: Mask
    scale: float = 1.0
    """The part of `error` that this copy is allowed."""

    def largest_rounding(self) -> float:
        """The largest difference that passed as float32's rounding, or 0 if the copy is as exact as float64."""
        if self.copy.numbers is None or self.scale < 1:
            return 0.0
        with np.errstate(invalid="ignore"):
            differences = abs(self.copy.numbers - self.expected)
            is_rounded = (differences > FLOAT64_SCALE * self.error) & ~self.wrong[:, None]
        return float(differences.max(initial=0.0, where=is_rounded))

    def explained_by(self, numbers: Floats, row: int) -> Mask:
        """Which of some other probabilities or numbers would give the copy's answer to this row?"""
        if self.copy.positions is not None:
            return np.asarray(cheapest(numbers, self.model.schema.costs) == self.copy.positions[row])
        assert self.copy.numbers is not None
        error = np.maximum(self.error[row], EXTRA_ROUNDINGS * EPSILON * abs(numbers))
        return _close(self.copy.numbers[row], numbers, self.scale * error)


def compare(model: Model[object], cells: Floats, copy: Answers) -> Comparison:
    """`cells` has the rows, as features x rows."""
    if copy.numbers is not None:
        expected, error = with_float32_error(model, cells)
        scale = FLOAT64_TOLERANCE if adds_in_float64(model, cells, expected, error, copy.numbers) else 1.0
        wrong = ~_close(copy.numbers, expected, scale * error) | _is_another_leaf(model, copy.numbers, expected)
        return Comparison(model, copy, expected, error, None, wrong, scale)
    assert copy.positions is not None
    labels, (first, *others) = positions_for(model, cells), trees_of(model)
    wrong, expected, error = copy.positions != labels, np.empty(0), np.empty(0)
    if others or (first.counts and can_divide(first)):  # the label then comes from a sum, and may be nearly tied
        expected, error = with_float32_error(model, cells)
        is_sum = bool(others) | _is_incomplete(model.schema, cells)
        may_win = _may_win(expected, error, model.schema)[np.arange(len(labels)), copy.positions]
        wrong &= ~(is_sum & may_win & (copy.positions != NO_CLASS))
    return Comparison(model, copy, expected, error, labels, wrong)


def _close(found: Floats, expected: Floats, error: Floats) -> Mask:
    with np.errstate(invalid="ignore", over="ignore"):
        return np.asarray(((abs(found - expected) <= error) | (found == expected)).all(axis=-1))


def _is_another_leaf(model: Model[object], found: Floats, expected: Floats) -> Mask:
    """Two leaves of a regression tree can be nearer than float32's rounding. To give the other's number is wrong."""
    (tree, *others) = trees_of(model)
    numbers = [leaf.number for leaf in leaves(tree)] if model.schema.regression and not others else []
    with np.errstate(over="ignore"):
        is_rounded = (found == expected) | (found == expected.astype(np.float32))
    return np.asarray((np.isin(found, numbers) & np.isin(expected, numbers) & ~is_rounded).any(axis=1))


def _is_incomplete(schema: Schema[object], cells: Floats) -> Mask:
    past_the_values = np.array([len(getattr(each, "values", ())) or np.inf for each in schema.features])
    used = [name not in schema.left_out for name in schema.names]
    return np.asarray(~(cells < past_the_values[:, None])[used].all(axis=0))


def _may_win(probabilities: Floats, error: Floats, schema: Schema[object]) -> Mask:
    """Rows x classes: whether rounding could make the class the label."""
    low, high = probabilities - error, probabilities + error
    if schema.costs:
        low, high = -expected_costs(high, schema.costs), -expected_costs(low, schema.costs)
    return np.asarray(high >= low.max(axis=1, keepdims=True))
