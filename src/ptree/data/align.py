"""Data given with a tree: it is read with the tree's features and classes, never inferred afresh."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices
from ptree.data.columns import NO_CODE, Coded, Column, Numbers, Places, as_coded, as_numbers, without_missing
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.ids import holds_ids
from ptree.data.infer import checked_numbers, feature_of
from ptree.data.quantities import SHARE, as_quantities, first_share, standard
from ptree.data.spelling import loosely, tidy
from ptree.data.table import Rows, Table, table
from ptree.data.values import as_value, matcher, sort_key
from ptree.errors import PtreeError
from ptree.tree.notation import TIME_OF_DAY, Mark, unit_name
from ptree.tree.schema import Continuous, Discrete, Feature, L, Schema, Value


def align(data: Dataset[object], schema: Schema[L]) -> Dataset[L]:
    """The same rows under a tree's schema. Values and classes that the tree never saw follow its own.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([["1"], ["3+"]], [0, 1]))
    >>> aligned = align(ptree.dataset([[1], [2]], ["1", "0"]), tree.schema)
    >>> aligned.schema.features[0].values, aligned.labels
    (('1', '3+', 2), (1, 0))
    """
    require_dataset(data)
    require_same_target(data.schema, schema)
    if schema.regression:
        theirs = Continuous("y", schema.reading.unit, decimal=schema.reading.decimal)
        target = Numbers("y", data.numbers, written=Continuous("y", data.schema.reading.unit))
        numbers = _numbers(target, theirs, schema, data.places)
        if data.named:
            _check_bare(target, numbers, theirs, data.places)
    if _is_read_alike(data.schema, schema) and data.classes == schema.classes:
        return cast(Dataset[L], evolve(data, schema=schema))
    labels = Numbers("y", numbers) if schema.regression else Coded("y", data.classes, data.targets)
    aligned = from_table_like(data.table, labels, data.weights, schema)
    return evolve(aligned, groups=data.groups, extra=data.extra, source_rows=data.source_rows, chosen=data.chosen)


def require_same_target(data: Schema[object], tree: Schema[object], other: str = "the data") -> None:
    """Refuse a numeric target where the tree has classes, or the reverse."""
    if data.regression != tree.regression:
        own, theirs = ("a numeric target" if each.regression else "classes" for each in (tree, data))
        raise PtreeError(f"the tree has {own}, but {other} has {theirs}")


def from_table_like(source: Table, labels: Column, weights: Floats, schema: Schema[L]) -> Dataset[L]:
    """`align`, for columns that are not a `Dataset` yet."""
    features, cells = _encode(source, schema)
    unseen, targets, numbers = list[object](), np.zeros(source.size, np.intp), np.empty(0)
    if isinstance(labels, Numbers):
        numbers = checked_numbers(labels, source, weights)
    else:
        unseen, targets = _recode(labels, matcher_of(schema.classes, schema, source.places), len(schema.classes))
        if not (targets[weights > 0] < len(schema.classes)).any():
            listed = f"it has {list(schema.classes[:8])}, the data {unseen[:8]}"
            raise PtreeError(f"no label matches a class of the tree: {listed}")
    if unseen or features != schema.features:
        schema = evolve(schema, features=features, classes=(*schema.classes, *cast(list[L], unseen)))
    return Dataset(schema, cells.copy(), targets, weights, places=source.places, numbers=numbers)


def cells_for(rows: Rows | Table | Dataset[object], schema: Schema[object]) -> Floats:
    """Rows to predict, as features x rows. A value that the tree never saw gets a code past those of its own."""
    if isinstance(rows, Dataset):
        return rows.cells if _is_read_alike(rows.schema, schema) else _encode(rows.table, schema)[1]
    needed = [name for name in schema.names if name not in schema.left_out] if schema.left_out else schema.names
    return _encode(table(rows, needed), schema)[1]


def missing_numbers(markers: Iterable[str] | None, mark: Mark | None = None) -> list[float]:
    """The numbers, such as -999, among the cells that mark a missing value."""
    return [float(text) for marker in markers or () if (text := standard(marker, mark or "."))]


def _is_read_alike(data: Schema[object], tree: Schema[object]) -> bool:
    if data.features != tree.features or tree.reading.missing not in (None, data.reading.missing):
        return False
    ours, theirs = ([getattr(each, "decimal", None) == "," for each in schema.features] for schema in (data, tree))
    return ours == theirs or not any(theirs)


def _encode(source: Table, schema: Schema[object]) -> tuple[tuple[Feature, ...], Floats]:
    width = len(schema.features)
    if not source.size:
        return schema.features, np.empty((width, 0))
    if source.named and (absent := [name for name in schema.left_out if name not in source.names]):
        blanks = (Coded(name, (), np.full(source.size, NO_CODE)) for name in absent)
        source = evolve(source, columns=(*source.columns, *blanks), matrix=None)
    source = table(source, schema.names)
    if len(source.columns) != width:
        raise PtreeError(f"the rows have {len(source.columns)} cells, but the tree has {width} features")
    has_names, source = source.named, source.renamed(schema.names)
    matrix = None if schema.reading.missing else source.matrix
    if schema.all_continuous and matrix is not None and not np.isinf(matrix).any():
        return schema.features, matrix.T

    features = list(schema.features)
    cells = np.empty((width, source.size))
    for j, (feature, each) in enumerate(zip(schema.features, source.columns, strict=True)):
        if isinstance(feature, Continuous):
            cells[j] = _numbers(each, feature, schema, source.places)
            # Plain rows may be a `Dataset`'s own, which are in the tree's unit.
            if source.from_frame or (has_names and source.size > 1):
                _check_bare(each, cells[j], feature, source.places)
        elif not feature.values and holds_ids(each):  # or it would compete in an audit
            cells[j] = np.nan
        else:
            match = matcher_of(feature.values, schema, source.places)
            unseen, codes = _recode(as_coded(each, source.places), match, len(feature.values))
            features[j] = Discrete(feature.name, (*feature.values, *(cast(Value, as_value(v)) for v in unseen)))
            cells[j] = np.where(codes == NO_CODE, np.nan, codes)
    return tuple(features), cells


def _numbers(source: Column, feature: Continuous, schema: Schema[object], places: Places) -> Floats:
    markers = schema.reading.missing
    if markers and isinstance(source, Coded):
        values = [None if isinstance(value, str) and value.strip() in markers else value for value in source.values]
        source = without_missing(source.name, values, source.codes)
    unsure = places.any_mark and isinstance(source, Numbers) and source.spelling and not source.written.decimal
    if unsure and feature.decimal == ",":
        source = as_coded(source, places)  # its own file did not show whether 1.200 has a decimal point
    if feature.unit or feature.dates or feature.decimal or schema.reading.target is not None:
        source = as_quantities(source, places, feature)  # its own table may have had them as text
    if isinstance(source, Numbers):
        _check_measure(feature_of(source), feature, schema)
    numbers = as_numbers(source, places)
    marked = missing_numbers(markers, feature.decimal)
    return np.where(np.isin(numbers, marked), np.nan, numbers) if marked else numbers


def _check_bare(source: Column, numbers: Floats, feature: Continuous, places: Places) -> None:
    """Refuse a column of bare numbers that cannot well be in the tree's unit."""
    if not isinstance(source, Numbers) or source.written.unit or source.written.dates:
        return
    if (row := first_share(numbers, feature)) is not None:
        raise places.error(feature.name, row, f"{numbers[row]} {SHARE}")
    # Years, a workbook's days, 20240131 and milliseconds are all far from the seconds of most dates.
    row = int(np.nan_to_num(abs(numbers)).argmax())
    if feature.dates not in (None, TIME_OF_DAY) and (abs(numbers[row]) < 1e8 or abs(numbers[row]) > 1e11):
        raise places.error(feature.name, row, f"{as_value(numbers[row])} is not a date; convert the column to dates")


def _check_measure(ours: Continuous, theirs: Continuous, schema: Schema[object]) -> None:
    """Bare numbers are taken to be in the tree's unit, and a tree that came from no file may not know its own."""
    bare = Continuous(theirs.name)
    if ours not in (theirs, bare) and (theirs != bare or schema.reading.target is not None):
        raise PtreeError(f"column {theirs.name!r} holds {_measure(ours)}, but the tree was grown on {_measure(theirs)}")


def _measure(feature: Continuous) -> str:
    if feature.dates:
        return "times of day" if feature.dates == TIME_OF_DAY else "dates"
    return f"numbers in {unit_name(feature.unit)}" if feature.unit else "bare numbers"


def matcher_of(known: Sequence[object], schema: Schema[object], places: Places) -> Callable[[object], int | None]:
    """Padding never counts. Nor does spelling, if people may have typed these rows or those of the tree's own table."""
    is_typed = schema.reading.target is not None and schema.reading.spelling != "exact" and places.source is None
    return matcher(known, places.loosely or (loosely if is_typed else lambda text: tidy(text) or text))


def _recode(source: Coded, match: Callable[[object], int | None], known: int) -> tuple[list[object], Indices]:
    """The values that are not among the `known`, and each row's position in the known followed by those."""
    codes = list(map(match, source.values))
    unseen = sorted((i for i, code in enumerate(codes) if code is None), key=lambda i: sort_key(source.values[i]))
    for code, i in enumerate(unseen, start=known):
        codes[i] = code
    return [source.values[i] for i in unseen], np.array([*codes, NO_CODE])[source.codes]
