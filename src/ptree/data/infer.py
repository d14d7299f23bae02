"""Makes a `Dataset` from typed columns, and infers its features, values and classes from the rows."""

from collections.abc import Iterable
from math import inf
from typing import TypeAlias, cast

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices, Mask
from ptree.data.columns import NO_CODE, Coded, Column, Numbers, Places, as_numbers, coded
from ptree.data.dataset import Dataset
from ptree.data.parts import Parts, require_length
from ptree.data.table import Table, read_column
from ptree.data.values import as_label, as_value, in_order, matcher, plain, sort_key
from ptree.errors import PtreeError
from ptree.limits import MAX_CLASSES
from ptree.tree.notation import DAY, TableSettings
from ptree.tree.schema import Continuous, Discrete, Feature, NumericCriterion, Schema, Value

Weights: TypeAlias = Iterable[float | np.floating | np.integer]

MAX_TOTAL_WEIGHT = 1e307
"""Near the largest float, sums of the weights could overflow."""

MAX_TARGET = 1e150
"""Past this, the variance of a numeric target could overflow."""


def infer_dataset(parts: Parts, classes: Iterable[object] | None, reading: TableSettings) -> Dataset[object]:
    """A training table from typed columns. A target of `Numbers` makes it a regression table."""
    source, target, places = parts.features, parts.target, parts.features.places
    weights = checked_weights(parts.weights, source)
    has_weight = weights > 0  # rows of weight 0 add no value and no class (rule 1.2)
    if isinstance(target, Numbers):
        class_list, targets = list[object](), np.zeros(source.size, np.intp)
        numbers = checked_numbers(target, source, weights)
        reading = evolve(reading, unit=target.written.unit, decimal=target.written.decimal)
    else:
        (class_list, targets), numbers = _classes(target, classes, has_weight, places), np.empty(0)

    features: list[Feature] = []
    originals: dict[str, Column] = {}
    cells = np.empty((len(source.columns), source.size))
    if source.matrix is not None and _transpose(source.matrix, cells):
        features = [Continuous(name) for name in source.names]
    else:
        for column, row in zip(source.columns, cells, strict=True):
            feature, row[:] = encoded(column, has_weight, places)
            features.append(feature)
            if isinstance(column, Numbers) and column.text:
                originals[column.name] = evolve(column, cells=row)
            elif isinstance(column, Coded) and not has_weight.all():
                originals[column.name] = column

    criterion: NumericCriterion | None = None if class_list else "squared_error"
    schema = Schema(tuple(features), tuple(class_list), criterion, reading=reading)
    given_labels = target if isinstance(target, Coded) and not has_weight.all() else None
    return parts.attached_to(
        Dataset(schema, cells, targets, weights, source.named, originals, places, numbers, given_labels=given_labels)
    )


def encoded(column: Column, has_weight: Mask, places: Places) -> tuple[Feature, Floats]:
    """A typed column's feature, and its cells as a `Dataset` holds them."""
    if isinstance(column, Numbers):
        clock = bool(column.written.dates and (column.cells % DAY > 0).any())
        return evolve(column.written, name=column.name, clock=clock), as_numbers(column, places)
    values, codes = _used_values(column, has_weight, places)
    feature = Discrete(column.name, tuple(cast(Value, as_value(value)) for value in values))
    return feature, np.where(codes == NO_CODE, np.nan, codes)


def checked_numbers(target: Numbers, source: Table, weights: Floats) -> Floats:
    """The target of each row, which must be a finite number (rule 15.1)."""
    if target.written.dates:
        raise PtreeError(f"the target {target.name!r} holds dates, but a numeric target must be numbers")
    numbers = as_numbers(target, source.places) + 0.0
    if not (valid := abs(numbers) <= MAX_TARGET).all():
        row = int(valid.argmin())
        problem = "is missing" if np.isnan(numbers[row]) else f"is past the limit of {MAX_TARGET}; scale it down"
        raise source.places.error(target.name, row, f"the target {problem}")
    if weights / MAX_TOTAL_WEIGHT @ abs(numbers) > 1:
        raise PtreeError(f"the weighted targets come to more than {MAX_TOTAL_WEIGHT}; scale the weights down")
    return numbers


def checked_weights(weights: Weights | Column | None, source: Table) -> Floats:
    """The weight of each row, which must be finite and not negative (rule 1.1)."""
    if not source.size:
        raise PtreeError(f"{source.places.source or 'the table'} has no rows")
    if weights is None:
        return np.ones(source.size)
    given = weights if isinstance(weights, Column) else read_column("weights", weights)
    numbers = as_numbers(given, source.places) + 0.0
    require_length(len(numbers), source.size, "weights")
    if not (valid := numbers >= 0).all():
        row = int(valid.argmin())
        raise source.places.error(given.name, row, f"a weight must be 0 or more, not {numbers[row]}")
    if not numbers.any():
        raise PtreeError("all the weights are zero, so there are no rows")
    if (numbers / MAX_TOTAL_WEIGHT).sum() > 1:
        raise PtreeError(f"the weights come to more than {MAX_TOTAL_WEIGHT}; scale them down")
    return numbers


def _transpose(matrix: Floats, cells: Floats) -> bool:
    """Copy a matrix into `cells`, transposed, in bands that fit the CPU cache. Return whether no cell is infinite."""
    band = max(16, 2**15 // max(1, matrix.shape[1]))
    for start in range(0, len(matrix), band):
        cells[:, start : start + band] = matrix[start : start + band].T
    return not np.isinf(cells).any()


def _used_values(source: Coded, has_weight: Mask | slice, places: Places) -> tuple[list[object], Indices]:
    """The values that rows of positive weight have, in order, and each row's position among those values."""
    rows = np.bincount(source.codes[has_weight] + 1, minlength=len(source.values) + 1)[1:]
    present = np.flatnonzero(rows + source.declared).tolist()
    if not source.ordered:
        present.sort(key=lambda code: sort_key(source.values[code]))
    by_text: dict[str, object] = {}
    for code in present:
        value = source.values[code]
        problem = ""
        if plain(value) in (inf, -inf):
            problem = f"{value} is not a finite number"
        elif (other := by_text.setdefault(str(as_value(value)), value)) is not value:
            problem = f"{value!r} and {other!r} are different values that read the same; use one type"
        if problem:
            raise places.error(source.name, int((source.codes == code).argmax()), problem)
    kept = source.select(present)
    return list(kept.values), kept.codes


def _classes(
    labels: Coded, declared: Iterable[object] | None, has_weight: Mask, places: Places
) -> tuple[list[object], Indices]:
    """The classes in order, and each row's position among them."""
    found, targets = _used_values(labels, has_weight, places)
    if len(found) > MAX_CLASSES:
        raise PtreeError(
            f"{labels.name!r} has {len(found):,} classes, past the limit of {MAX_CLASSES:,}; is it the target?"
        )
    classes = found if declared is None else in_order("classes", declared)
    if declared is not None:
        if len(_used_values(coded("classes", classes, Places()), slice(None), Places())[0]) != len(classes):
            raise PtreeError(f"classes must list each class once, but is {declared!r}")
        positions = list(map(matcher(classes), found))
        if None in positions:
            unlisted = positions.index(None)
            row = int((targets == unlisted).argmax())
            raise places.error(labels.name, row, f"{found[unlisted]!r} is not among {classes}")
        targets = np.array([*positions, NO_CODE])[targets]
    return list(map(as_label, classes)), targets
