"""What is legal in a table but probably not meant. These go to standard error, and change no result."""

from collections.abc import Iterator, Sequence

import numpy as np

from ptree.arrays import Floats
from ptree.data.align import places_like
from ptree.data.columns import Coded, Numbers, as_coded
from ptree.data.dataset import Dataset
from ptree.data.ids import ids
from ptree.data.kinds import known_categories
from ptree.data.spelling import loosely
from ptree.data.table import Table
from ptree.data.values import shown
from ptree.files.sheet import Sheet
from ptree.files.tables import Loaded
from ptree.tree.schema import Continuous, Discrete, Feature, Schema

_FEW_ROWS = 10
"""In fewer rows than this, all-different values are no sign of anything."""


def about_training(data: Dataset[object]) -> Iterator[str]:
    """Features that are empty or look like ids, values spelt nearly alike, and a target that looks like an id."""
    apart, is_exact = ids(data), data.places.kind != "sheet" or data.places.settings.spelling == "exact"
    for feature, cells in zip(data.schema.features, data.cells, strict=True):
        if len(data) >= _FEW_ROWS and (feature.name in apart or _counts_up(feature, cells)):
            yield (
                f"column {shown(feature.name)} looks like an id: few rows share a value, so a split on it "
                "fits these rows and no others; leave it out with --ignore"
            )
        if isinstance(feature, Continuous) and np.isnan(cells).all():
            yield f"column {shown(feature.name)} is empty"
        if isinstance(feature, Discrete) and not is_exact:
            yield from _twins(f"column {shown(feature.name)}", feature.values)
    if not is_exact:
        yield from _twins("the target", data.classes)
    if len(data.classes) >= _FEW_ROWS and 2 * len(data.classes) > len(data):
        yield f"the target has {len(data.classes):,} classes in {len(data):,} rows; is --target the right column?"


def about_spelling(sheet: Sheet, loaded: Loaded) -> Iterator[str]:
    """The rare spellings that were taken for the usual one."""
    columns = {each.name: each.values for each in loaded.data.schema.features if isinstance(each, Discrete)}
    if sheet.places.kind != "sheet" or sheet.settings.spelling:
        return
    for name, values in (columns | {loaded.target: loaded.data.classes}).items():
        if values and len(written := as_coded(sheet[name], sheet.places).values) > len(values):
            usual, kept = {loosely(str(value)): str(value) for value in values}, set(map(str, values))
            if rare := [text for text in map(str, written) if text not in kept and loosely(text) in usual]:
                more = f", and likewise {_some(rare[1:])}" if rare[1:] else ""
                merged = f"{shown(rare[0])} was read as {shown(usual[loosely(rare[0])])}{more}"
                yield f"column {shown(name)}: {merged}; --spelling exact keeps them apart"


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
            read = known_categories(column, places_like(rows.places, schema), feature.values)
            present = (read.values[code] for code in np.unique(read.codes[read.codes >= 0]))
            if unseen := [value for value in present if value not in feature.codes]:
                yield f"column {shown(column.name)}: the tree never saw {_some(unseen)}; such cells count as missing"


def about_labelled(data: Dataset[object], schema: Schema[object]) -> Iterator[str]:
    """Values and classes that a tree never saw, in data that was read with it."""
    yield from about_rows(data.table, schema)
    if unseen := data.classes[len(schema.classes) :]:
        yield f"the tree has no class {_some(unseen)}; such rows count as wrong"


def _some(values: Sequence[object]) -> str:
    more = f" and {len(values) - 3:,} more" if len(values) > 3 else ""
    return ", ".join(shown(str(value)) for value in values[:3]) + more
