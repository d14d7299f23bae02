"""Data given with a tree: it is read with the tree's features and classes, never inferred afresh."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices
from ptree.data.columns import GAP, Coded, Column, Numbers, Places, as_coded, as_numbers
from ptree.data.infer import Weights, check_labels, checked_numbers, checked_weights
from ptree.data.labelled import Dataset, require_dataset
from ptree.data.table import Rows, Table, table
from ptree.data.values import as_value, matcher, sort_key
from ptree.errors import PtreeError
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
    if data.schema.regression != schema.regression:
        kinds = ("classes", "a numeric target") if data.schema.regression else ("a numeric target", "classes")
        raise PtreeError("the tree has {}, but the data has {}".format(*kinds))
    if (data.schema.features, data.classes) == (schema.features, schema.classes):
        return cast(Dataset[L], evolve(data, schema=schema))
    if schema.regression:
        return from_table_like(data.table, Numbers("y", data.numbers), schema, data.weights)
    return _labelled(data.table, Coded("y", data.classes, data.targets), data.weights, schema)


def from_table_like(source: Table, labels: Column, schema: Schema[L], weights: Weights | None = None) -> Dataset[L]:
    """`align`, for columns that are not a `Dataset` yet."""
    row_weights = checked_weights(weights, source)
    if schema.regression:
        features, cells = _encode(source, schema)
        numbers, targets = checked_numbers(labels, source, row_weights), np.zeros(source.size, np.intp)
        extended = evolve(schema, features=features)
        return Dataset(extended, cells.copy(), targets, row_weights, places=source.places, numbers=numbers)
    labels = as_coded(labels, source.places)
    check_labels(labels, source)
    return _labelled(source, labels, row_weights, schema)


def cells_for(rows: Rows | Table | Dataset[object], schema: Schema[object]) -> Floats:
    """Rows to predict, as features x rows. A value that the tree never saw gets a code past those of its own."""
    if isinstance(rows, Dataset):
        return rows.cells if rows.schema.features == schema.features else _encode(rows.table, schema)[1]
    return _encode(table(rows, schema.names), schema)[1]


def _labelled(source: Table, labels: Coded, weights: Floats, schema: Schema[L]) -> Dataset[L]:
    features, cells = _encode(source, schema)
    unseen, targets = _recode(labels, schema.classes, source.places)
    if not (targets[weights > 0] < len(schema.classes)).any():
        raise PtreeError(
            f"no label matches a class of the tree: it has {list(schema.classes[:8])}, the data {unseen[:8]}"
        )
    extended = evolve(schema, features=features, classes=(*schema.classes, *cast(list[L], unseen)))
    return Dataset(schema if extended == schema else extended, cells.copy(), targets, weights, places=source.places)


def _encode(source: Table, schema: Schema[object]) -> tuple[tuple[Feature, ...], Floats]:
    width = len(schema.features)
    if not source.size:
        return schema.features, np.empty((width, 0))
    source = table(source, schema.names)
    if len(source.columns) != width:
        raise PtreeError(f"the rows have {len(source.columns)} cells, but the tree has {width} features")
    source = source.renamed(schema.names)
    if schema.all_continuous and source.matrix is not None and not np.isinf(source.matrix).any():
        return schema.features, source.matrix.T

    features = list(schema.features)
    cells = np.empty((width, source.size))
    for j, (feature, each) in enumerate(zip(schema.features, source.columns, strict=True)):
        if isinstance(feature, Continuous):
            cells[j] = as_numbers(each, source.places)
        else:
            unseen, codes = _recode(as_coded(each, source.places), feature.values, source.places)
            features[j] = Discrete(feature.name, (*feature.values, *(cast(Value, as_value(v)) for v in unseen)))
            cells[j] = np.where(codes == GAP, np.nan, codes)
    return tuple(features), cells


def _recode(source: Coded, known: Sequence[object], places: Places) -> tuple[list[object], Indices]:
    """The values that are not among the `known`, and each row's position in the known followed by those."""
    codes = list(map(matcher(known, places.loosely), source.values))
    unseen = sorted((i for i, code in enumerate(codes) if code is None), key=lambda i: sort_key(source.values[i]))
    for code, i in enumerate(unseen, start=len(known)):
        codes[i] = code
    return [source.values[i] for i in unseen], np.array([*codes, GAP])[source.codes]
