"""What is legal in a table but probably not meant. These go to standard error, and change no result."""

from collections.abc import Iterator, Sequence

import numpy as np

from ptree.arrays import Floats
from ptree.data.align import matcher_of
from ptree.data.columns import Coded, Numbers
from ptree.data.dataset import Dataset
from ptree.data.ids import ids
from ptree.data.table import Table
from ptree.data.values import shown
from ptree.tree.schema import Continuous, Discrete, Feature, Schema

_FEW_ROWS = 10
"""In fewer rows than this, all-different values are no sign of anything."""


def about_training(data: Dataset[object]) -> Iterator[str]:
    """Features that are empty or look like ids, values spelt nearly alike, and a target that looks like an id."""
    apart = ids(data)
    for feature, cells in zip(data.schema.features, data.cells, strict=True):
        if len(data) >= _FEW_ROWS and (feature.name in apart or _counts_up(feature, cells)):
            yield (
                f"column {shown(feature.name)} looks like an id: few rows share a value, so a split on it "
                "fits these rows and no others; leave it out with --ignore"
            )
        if isinstance(feature, Continuous) and np.isnan(cells).all():
            yield f"column {shown(feature.name)} is empty"
        if isinstance(feature, Discrete) and data.places.loosely:
            yield from _twins(f"column {shown(feature.name)}", feature.values)
    if data.places.loosely:  # else the user, or an ARFF header, has said that spelling is exact
        yield from _twins("the target", data.classes)
    if len(data.classes) >= _FEW_ROWS and 2 * len(data.classes) > len(data):
        yield f"the target has {len(data.classes):,} classes in {len(data):,} rows; is --target the right column?"


def _twins(place: str, values: Sequence[object]) -> Iterator[str]:
    first: dict[str, str] = {}
    for text in map(str, values):
        if (twin := first.setdefault(text.casefold(), text)) != text:
            yield f"{place}: {shown(twin)} and {shown(text)} are two values; --spelling loose would make them one"
            return


def _counts_up(feature: Feature, cells: Floats) -> bool:
    return isinstance(feature, Continuous) and not (cells % 1).any() and bool((np.diff(cells) == 1).all())


def about_rows(rows: Table, schema: Schema[object]) -> Iterator[str]:
    """Values that a tree never saw, and columns that have none."""
    for column in rows.columns:
        feature = schema[column.name]
        is_empty = np.isnan(column.cells).all() if isinstance(column, Numbers) else not column.values
        if is_empty and rows.size >= _FEW_ROWS and column.name not in schema.left_out:
            yield f"column {shown(column.name)} is empty"
        if isinstance(column, Coded) and isinstance(feature, Discrete) and feature.values:
            match = matcher_of(feature.values, schema, rows.places)
            present = (column.values[code] for code in np.unique(column.codes[column.codes >= 0]))
            if unseen := [value for value in present if match(value) is None]:
                yield f"column {shown(column.name)}: the tree never saw {_some(unseen)}; such cells count as missing"


def about_labelled(data: Dataset[object], schema: Schema[object]) -> Iterator[str]:
    """Values and classes that a tree never saw, in data that was read with it."""
    yield from about_rows(data.table, schema)
    if unseen := data.classes[len(schema.classes) :]:
        yield f"the tree has no class {_some(unseen)}; such rows count as wrong"


def _some(values: Sequence[object]) -> str:
    more = f" and {len(values) - 3:,} more" if len(values) > 3 else ""
    return ", ".join(shown(str(value)) for value in values[:3]) + more
