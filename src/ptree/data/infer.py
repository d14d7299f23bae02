"""Training data: the features, values and classes are inferred from the rows."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from math import inf
from typing import TypeAlias, cast

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices, Mask
from ptree.data.columns import BARE, NO_CODE, Coded, Column, Numbers, Places, as_coded, as_numbers, coded
from ptree.data.companions import extra_array, group_numbers, written_out
from ptree.data.dataset import Dataset
from ptree.data.quantities import amount, any_number, as_quantities
from ptree.data.table import Table, read_column
from ptree.data.values import as_label, as_value, in_order, is_number, matcher, plain, sort_key
from ptree.errors import PtreeError
from ptree.limits import MAX_CLASSES
from ptree.tree.notation import DAY, NO_SETTINGS, TableSettings
from ptree.tree.schema import Continuous, Discrete, Feature, L, NumericCriterion, Schema, Value, unknown

Weights: TypeAlias = Iterable[float | np.floating | np.integer]

MAX_TOTAL_WEIGHT = 1e307
"""Near the largest float, sums of the weights could overflow."""

MAX_TARGET = 1e150
"""Past this, the variance of a numeric target could overflow."""

_FEW_CLASSES, _MANY_CLASSES = 5, 20
"""Fewer distinct numbers than the first are always taken for classes, and more than the second only if numbered."""


def from_table(
    source: Table,
    labels: Column,
    weights: Weights | Column | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable[L] | None = None,
    reading: TableSettings = NO_SETTINGS,
) -> Dataset[L]:
    """`ptree.dataset`, for columns that have been read already. `Numbers` as the labels are a numeric target."""
    row_weights = checked_weights(weights, source)
    live = row_weights > 0  # the other rows add no value and no class (rule 1.2)
    if isinstance(labels, Numbers):
        class_list, targets = list[object](), np.zeros(source.size, np.intp)
        numbers = checked_numbers(labels, source, row_weights)
        reading = evolve(reading, unit=labels.written.unit, decimal=labels.written.decimal)
    else:
        if len(labels.codes) != source.size:
            raise PtreeError(f"there are {source.size} rows but {len(labels.codes)} labels")
        if (gaps := labels.codes == NO_CODE).any():
            raise source.places.error(labels.name, int(gaps.argmax()), "the label is missing")
        class_list, targets = _classes(labels, classes, live, source.places)
        numbers = np.empty(0)

    declared = declared_discrete(discrete, source.names)
    features: list[Feature] = []
    originals: dict[str, Column] = {}
    cells = np.empty((len(source.columns), source.size))
    copied = source.matrix is not None and _transpose(source.matrix, cells)
    for each, row in zip(source.columns, cells, strict=True):
        if source.from_frame and each.name not in declared:
            each = as_quantities(each, source.places)
        if each.name in declared or _is_discrete(each):
            given = as_coded(each, source.places)
            values, codes = _distinct(given, live, source.places)
            if not live.all():
                originals[each.name] = given
            features.append(Discrete(each.name, tuple(cast(Value, as_value(value)) for value in values)))
            row[:] = np.where(codes == NO_CODE, np.nan, codes)
        else:
            features.append(feature_of(each))
            if not copied:
                row[:] = as_numbers(each, source.places, "; if the column holds categories, declare it discrete")
            if isinstance(each, Numbers) and each.spelling:
                originals[each.name] = evolve(each, cells=row)

    criterion: NumericCriterion | None = None if class_list else "squared_error"
    schema = Schema(tuple(features), cast(tuple[L, ...], tuple(class_list)), criterion, reading=reading)
    data = Dataset(schema, cells, targets, row_weights, source.named, originals, source.places, numbers)
    return evolve(data, given_labels=labels) if isinstance(labels, Coded) and not live.all() else data


def with_companions(
    data: Dataset[L], groups: Column | None, counts: Column | None, extra: Mapping[str, Column]
) -> Dataset[L]:
    """The same table with its groups and extra columns, and each row as many times as its count says."""
    numbers = None if groups is None else group_numbers(groups, len(data), data.places)
    data = evolve(data, groups=numbers, extra={name: extra_array(each, len(data)) for name, each in extra.items()})
    if counts is None:
        return data
    rows = written_out(counts, len(data), len(data.features), data.places)
    return evolve(data.take(rows), source_rows=rows)


def counted_weights(weights: Weights | Column | None, counts: Column | None, source: Table) -> Floats:
    """A row whose count is 0 is absent, as a row of weight 0 is."""
    checked = checked_weights(weights, source)
    if counts is None:
        return checked
    return checked * np.isin(np.arange(source.size), written_out(counts, source.size, 1, source.places))


def feature_of(source: Column) -> Continuous:
    """The feature that a column of numbers is."""
    written = source.written if isinstance(source, Numbers) else BARE
    clock = isinstance(source, Numbers) and bool(written.dates and (source.cells % DAY > 0).any())
    return Continuous(source.name, written.unit, written.dates, written.decimal, clock)


def are_measurements(distinct: Collection[float], rows: int) -> bool:
    """Are a target's numbers prices, ages or the like, and not the names of classes?

    >>> are_measurements([10.5, 11.25, 30.75, 31.5, 29.1], 5), are_measurements([0.5, 1.5], 9)
    (True, False)
    >>> are_measurements(range(1000), 1000), are_measurements(range(18, 80), 5000)
    (False, True)
    """
    if len(distinct) < _FEW_CLASSES:
        return False
    whole = all(number % 1 == 0 for number in distinct)
    if whole and min(distinct) in (0, 1) and max(distinct) <= 1.25 * len(distinct):  # classes that were numbered
        return False
    return len(distinct) > min(_MANY_CLASSES if whole else _MANY_CLASSES / 2, 0.75 * rows)


def hold_measurements(counts: Counter[str]) -> bool:
    """`are_measurements`, for a target's cells as a file has them."""
    cells = list(counts)[: 2 * MAX_CLASSES]
    amounts = list(filter(None, map(amount, cells)))
    numbers = {float(any_number(text) or 0) for text, _ in amounts}
    have_units = len(numbers) > _MANY_CLASSES and all(unit != "{}" for _, unit in amounts)  # $1 to $99 number nothing
    return 2 * len(amounts) > len(cells) and (have_units or are_measurements(numbers, counts.total()))


def hold_counts(counts: Counter[str]) -> bool:
    """Are these many whole numbers, some far rarer than others? Then they count something, though they start at 0."""
    many = len(counts) > _MANY_CLASSES and all(map(str.isdecimal, counts))
    return many and max(counts.values()) > _MANY_CLASSES * min(counts.values())


def checked_numbers(target: Column, source: Table, weights: Floats) -> Floats:
    """A finite number for each row (rule 15.1)."""
    if isinstance(target, Numbers) and target.written.dates:
        raise PtreeError(f"the target {target.name!r} holds dates, but a numeric target must be numbers")
    numbers = as_numbers(target, source.places, "; a numeric target must be numbers") + 0.0
    if len(numbers) != source.size:
        raise PtreeError(f"there are {source.size} rows but {len(numbers)} targets")
    if not (valid := abs(numbers) <= MAX_TARGET).all():
        row = int(valid.argmin())
        problem = "is missing" if np.isnan(numbers[row]) else f"is past the limit of {MAX_TARGET}; scale it down"
        raise source.places.error(target.name, row, f"the target {problem}")
    if weights / MAX_TOTAL_WEIGHT @ abs(numbers) > 1:
        raise PtreeError(f"the weighted targets come to more than {MAX_TOTAL_WEIGHT}; scale the weights down")
    return numbers


def checked_weights(weights: Weights | Column | None, source: Table) -> Floats:
    """One finite weight, not negative, for each row (rule 1.1)."""
    if not source.size:
        raise PtreeError(f"{source.places.source or 'the table'} has no rows")
    if weights is None:
        return np.ones(source.size)
    given = weights if isinstance(weights, Column) else read_column("weights", weights)
    numbers = as_numbers(given, source.places) + 0.0
    if len(numbers) != source.size:
        raise PtreeError(f"there are {source.size} rows but {len(numbers)} weights")
    if not (valid := numbers >= 0).all():
        row = int(valid.argmin())
        raise source.places.error(given.name, row, f"a weight must be 0 or more, not {numbers[row]}")
    if not numbers.any():
        raise PtreeError("all the weights are zero, so there are no rows")
    if (numbers / MAX_TOTAL_WEIGHT).sum() > 1:
        raise PtreeError(f"the weights come to more than {MAX_TOTAL_WEIGHT}; scale them down")
    return numbers


def declared_discrete(discrete: Collection[str | int], names: tuple[str, ...]) -> set[str]:
    """The names of the columns that `discrete` gives by name or position."""
    if isinstance(discrete, str) or not isinstance(discrete, Iterable):
        raise PtreeError(f"discrete must list the columns, as in discrete=[{discrete!r}]")
    declared = set()
    for key in discrete:
        if is_number(key) and key in range(-len(names), len(names)):
            if str(key) in names and names[int(key)] != str(key):
                raise PtreeError(
                    f"in discrete, {key} could be a column's name or its position; "
                    f"write {str(key)!r} or {names[int(key)]!r}"
                )
            declared.add(names[int(key)])
        elif (isinstance(key, str) or is_number(key)) and str(key) in names:
            declared.add(str(key))
        else:
            raise unknown("column", key, names)
    return declared


def _is_discrete(source: Column) -> bool:
    return isinstance(source, Coded) and (source.ordered or not any(map(is_number, source.values)))


def _transpose(matrix: Floats, cells: Floats) -> bool:
    """Copy a matrix in bands that fit the cache, and say whether it is free of infinities."""
    band = max(16, 2**15 // max(1, matrix.shape[1]))
    for start in range(0, len(matrix), band):
        cells[:, start : start + band] = matrix[start : start + band].T
    return not np.isinf(cells).any()


def _distinct(source: Coded, live: Mask | slice, places: Places) -> tuple[list[object], Indices]:
    """The values that live rows have, in order, and each row's position among them."""
    rows = np.bincount(source.codes[live] + 1, minlength=len(source.values) + 1)[1:]
    present = np.flatnonzero(rows + source.declared).tolist()
    if not source.ordered:
        present.sort(key=lambda code: sort_key(source.values[code]))
    spelt: dict[str, object] = {}
    for code in present:
        value = source.values[code]
        problem = ""
        if plain(value) in (inf, -inf):
            problem = f"{value} is not a finite number"
        elif (twin := spelt.setdefault(str(as_value(value)), value)) is not value:
            problem = f"{value!r} and {twin!r} are different values that read the same; use one type"
        if problem:
            raise places.error(source.name, int((source.codes == code).argmax()), problem)
    recode = np.full(len(source.values) + 1, NO_CODE)
    recode[present] = np.arange(len(present))
    return [source.values[code] for code in present], recode[source.codes]


def _classes(
    labels: Coded, declared: Iterable[object] | None, live: Mask, places: Places
) -> tuple[list[object], Indices]:
    found, targets = _distinct(labels, live, places)
    if len(found) > MAX_CLASSES:
        raise PtreeError(
            f"{labels.name!r} has {len(found):,} classes, past the limit of {MAX_CLASSES:,}; is it the target?"
        )
    classes = found if declared is None else in_order("classes", declared)
    if declared is not None:
        if len(_distinct(coded("classes", classes, Places()), slice(None), Places())[0]) != len(classes):
            raise PtreeError(f"classes must list each class once, but is {declared!r}")
        positions = list(map(matcher(classes, places.loosely), found))
        if None in positions:
            stray = positions.index(None)
            raise places.error(
                labels.name, int((targets == stray).argmax()), f"{found[stray]!r} is not among {classes}"
            )
        targets = np.array([*positions, NO_CODE])[targets]
    return list(map(as_label, classes)), targets
