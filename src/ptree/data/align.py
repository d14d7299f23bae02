"""Reads data for an existing tree, with the tree's own features and classes in place of inferred ones."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices
from ptree.data.columns import NO_CODE, Coded, Column, Numbers, Places, as_numbers
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.doubts import read_each
from ptree.data.ids import holds_ids
from ptree.data.infer import checked_numbers, checked_weights
from ptree.data.kinds import known_categories
from ptree.data.parsing import as_continuous, refuse_shares
from ptree.data.parts import Parts
from ptree.data.table import Rows, Table, table
from ptree.data.values import as_value, sort_key
from ptree.errors import PtreeError
from ptree.tree.notation import TIME_OF_DAY, unit_name
from ptree.tree.schema import Continuous, Discrete, Feature, L, Schema, Value


def align(data: Dataset[object], schema: Schema[L]) -> Dataset[L]:
    """The same rows under a tree's schema. Values and classes that the tree never saw are appended to the tree's own.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([["1"], ["3+"]], [0, 1]))
    >>> aligned = align(ptree.dataset([[1], [2]], ["1", "0"]), tree.schema)
    >>> aligned.schema.features[0].values, aligned.labels
    (('1', '3+', 2), (1, 0))
    """
    require_dataset(data)
    require_same_target(data.schema, schema)
    same_target = data.classes == schema.classes and _numeric_target(data.schema) == _numeric_target(schema)
    if same_target and _is_read_alike(data.schema, schema):
        return cast(Dataset[L], evolve(data, schema=schema))
    target: Column = Coded("y", data.classes, data.targets)
    if schema.regression:
        target = Numbers("y", data.numbers, written=_numeric_target(data.schema))
    source = _typed_like(data.table, schema)
    target = target_like(schema, target, source.places, data.named)
    aligned = dataset_like(Parts(source, target, Numbers("weights", data.weights)), schema)
    return evolve(aligned, groups=data.groups, extra=data.extra, source_rows=data.source_rows, chosen=data.chosen)


def cells_for(rows: Rows | Table | Dataset[object], schema: Schema[object]) -> Floats:
    """Rows to predict, as features x rows. A value that the tree never saw gets a code after the known codes."""
    if isinstance(rows, Dataset):
        return (
            rows.cells if _is_read_alike(rows.schema, schema) else _encoded(_typed_like(rows.table, schema), schema)[1]
        )
    needed = [name for name in schema.names if name not in schema.left_out]
    return _encoded(_typed_like(table(rows, needed), schema), schema)[1]


def dataset_like(parts: Parts, schema: Schema[L]) -> Dataset[L]:
    """A table from columns that `feature_like` and `target_like` have typed."""
    source, target = parts.features, parts.target
    features, cells = _encoded(source, schema)
    weights = checked_weights(parts.weights, source)
    unseen, targets, numbers = list[object](), np.zeros(source.size, np.intp), np.empty(0)
    if isinstance(target, Numbers):
        numbers = checked_numbers(target, source, weights)
    else:
        unseen, targets = _positions(target, schema.classes)
        if not (targets[weights > 0] < len(schema.classes)).any():
            listed = f"the tree has {list(schema.classes[:8])}, but the data has {unseen[:8]}"
            raise PtreeError(f"no label matches a class of the tree: {listed}")
    if unseen or features != schema.features:
        schema = evolve(schema, features=features, classes=(*schema.classes, *cast(list[L], unseen)))
    return parts.attached_to(Dataset(schema, cells.copy(), targets, weights, places=source.places, numbers=numbers))


def require_same_target(data: Schema[object], tree: Schema[object], other: str = "the data") -> None:
    """Refuse a numeric target where the tree has classes, or the reverse."""
    if data.regression != tree.regression:
        own, theirs = ("a numeric target" if each.regression else "classes" for each in (tree, data))
        raise PtreeError(f"the tree has {own}, but {other} has {theirs}")


def places_like(places: Places, schema: Schema[object]) -> Places:
    """The source's `places`, with the missing markers and the spelling that the tree remembers added.

    A tree whose target has a name was grown from a table that people may have typed, so its spelling is loose by
    default.
    """
    own, remembered = places.settings, schema.reading
    missing = (
        own.missing if remembered.missing is None else list(dict.fromkeys([*remembered.missing, *(own.missing or ())]))
    )
    spelling = own.spelling or remembered.spelling or (None if remembered.target is None else "loose")
    if (missing, spelling) == (own.missing, own.spelling):
        return places
    return evolve(places, settings=evolve(own, missing=missing, spelling=spelling))


def feature_like(schema: Schema[object], column: Column, places: Places, named: bool = True) -> Column:
    """A column typed as the tree's feature of the same name. `named` says whether the rows came with names."""
    feature = schema[column.name]
    if isinstance(feature, Continuous):
        return _numbers_like(schema, feature, column, places, named)
    if not feature.values and holds_ids(column):  # an audit must not split on an id that the tree left out
        return Coded(column.name, (), np.full(len(column), NO_CODE))
    return known_categories(column, places, feature.values)


def target_like(schema: Schema[object], column: Column, places: Places, named: bool = True) -> Column:
    """A column typed as the tree's target."""
    if schema.regression:
        return _numbers_like(schema, _numeric_target(schema), column, places, named)
    return known_categories(column, places, schema.classes, labels=True)


def _numbers_like(schema: Schema[object], feature: Continuous, column: Column, places: Places, named: bool) -> Numbers:
    """A column as numbers, which must have the same unit as the tree's feature, or no unit."""
    numbers, bare = as_continuous(column, places, feature), Continuous(feature.name)
    if feature.unit and named:  # rows without names may be a `Dataset`'s own, which are in the tree's unit
        refuse_shares(numbers, feature, places)
    if numbers.written.unit or numbers.written.dates:
        # A tree that was grown on plain Python numbers does not know their unit, so it accepts any unit.
        own = evolve(numbers.written, name=feature.name)
        if own != feature and (feature != bare or schema.reading.target is not None):
            problem = f"holds {_describe_unit(own)}, but the tree was grown on {_describe_unit(feature)}"
            raise PtreeError(f"column {column.name!r} {problem}")
    return numbers


def _describe_unit(feature: Continuous) -> str:
    if feature.dates:
        return "times of day" if feature.dates == TIME_OF_DAY else "dates"
    return f"numbers in {unit_name(feature.unit)}" if feature.unit else "bare numbers"


def _numeric_target(schema: Schema[object]) -> Continuous:
    """A feature that describes how the numbers of a regression target were written."""
    return Continuous("y", schema.reading.unit, decimal=schema.reading.decimal)


def _is_read_alike(data: Schema[object], tree: Schema[object]) -> bool:
    """Was the data read as the tree would read it, so that its cells can be used without conversion?"""
    if data.features != tree.features or tree.reading.missing not in (None, data.reading.missing):
        return False
    ours, theirs = ([getattr(each, "decimal", None) == "," for each in schema.features] for schema in (data, tree))
    return ours == theirs or not any(theirs)


def _typed_like(source: Table, schema: Schema[object]) -> Table:
    """The columns of the tree's features, typed as those features. Named rows may omit the left-out features."""
    if not source.size:
        return source
    if source.named:
        source = source.select([name for name in schema.names if name in source.names or name not in schema.left_out])
    elif len(source.columns) == len(schema.names):
        source = source.renamed(schema.names)
    else:
        raise PtreeError(f"the rows have {len(source.columns)} cells, but the tree has {len(schema.names)} features")
    if source.matrix is not None and schema.all_continuous and schema.all_bare:
        return source
    places = places_like(source.places, schema)
    columns = read_each(source.columns, partial(feature_like, schema, named=source.named), places)
    return Table(tuple(columns), source.size, source.named, places)


def _encoded(source: Table, schema: Schema[object]) -> tuple[tuple[Feature, ...], Floats]:
    """The tree's features, extended by any values that the tree never saw, and the cells as features x rows."""
    if source.matrix is not None and source.size and not np.isinf(source.matrix).any():
        return schema.features, source.matrix.T
    features, cells = list(schema.features), np.full((len(schema.features), source.size), np.nan)
    for column in source.columns if source.size else ():
        j = schema.position(column.name)
        if isinstance(column, Numbers):
            cells[j] = as_numbers(column, source.places)
            continue
        known = schema.discrete(column.name).values
        unseen, codes = _positions(column, known)
        if unseen:
            features[j] = Discrete(column.name, (*known, *(cast(Value, as_value(value)) for value in unseen)))
        cells[j] = np.where(codes == NO_CODE, np.nan, codes)
    return tuple(features), cells


def _positions(column: Coded, known: Sequence[object]) -> tuple[list[object], Indices]:
    """The values that are not among the `known`, and each row's position in the list `[*known, *unseen]`."""
    unseen = sorted(set(column.values).difference(known), key=sort_key)
    position = {value: code for code, value in enumerate([*known, *unseen])}
    return unseen, np.array([*map(position.get, column.values), NO_CODE])[column.codes]
