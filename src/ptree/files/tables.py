"""Turns a file's columns into a training table, or into a table with the features and classes of a tree."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from ptree.data.align import dataset_like, feature_like, places_like, target_like
from ptree.data.columns import Coded, Column, Numbers, Places, as_coded
from ptree.data.dataset import Dataset
from ptree.data.doubts import as_argument, read_each
from ptree.data.infer import encoded, infer_dataset
from ptree.data.kinds import categories, known_categories, typed
from ptree.data.parsing import as_continuous, missing_markers
from ptree.data.parts import Parts
from ptree.data.quantities import is_word
from ptree.data.settings import Settings
from ptree.data.stray_rows import check_rows
from ptree.data.table import Table
from ptree.data.targets import holds_measurements
from ptree.data.values import as_value, shown
from ptree.errors import PtreeError
from ptree.files.layout import check_header
from ptree.files.opening import Source, open_sheet
from ptree.files.roles import (
    Wanted,
    features_in,
    free_columns,
    named_by_position,
    roles_like,
    training_roles,
    without_ids,
)
from ptree.files.sheet import Sheet
from ptree.tree.notation import NO_SETTINGS, TableSettings
from ptree.tree.schema import Continuous, Discrete, Schema

NO_TREE: Schema[object] = Schema((), ())


class Loaded(NamedTuple):
    """A table, and the names of the columns that were taken for its target and for ids."""

    data: Dataset[object]
    target: str
    ids: list[str]


def open_file(path: Source, settings: Settings, like: Schema[object] = NO_TREE) -> Sheet:
    """A file's columns, with the user's settings and the missing markers that the tree remembers."""
    if like.reading.missing is not None:  # the markers are needed early, to tell which columns hold only numbers
        settings = evolve(settings, missing=[*like.reading.missing, *(settings.missing or ())])
    return open_sheet(path, settings, like.names[0] if len(like.names) == 1 else None)


def training_data(sheet: Sheet, tree: Schema[object] = NO_TREE, wanted: Wanted = None) -> Loaded:
    """A training table, whose features and classes are inferred. A column that `tree` knows keeps its kind."""
    sheet = _with_settings(sheet, spelling=sheet.settings.spelling or tree.reading.spelling)
    if sheet.settings.target is None and tree.reading.target and sheet.find(tree.reading.target):
        sheet = _with_settings(sheet, target=tree.reading.target)
    settings = sheet.settings
    _check_rows(sheet, tree)
    if sheet.header_line and (settings.header, settings.target, settings.features) == (None, None, None):
        check_header(sheet)  # a user who names a column or the header has checked the header
    roles = training_roles(sheet, wanted)
    declared = {sheet[name].name for name in settings.discrete}
    for name in (sheet.names[j] for j in roles.features if j in sheet.strings):
        if name not in declared and name not in tree.positions:
            fixes = f"pass --ignore {as_argument(name)}, or --discrete {as_argument(name)} if it holds categories"
            raise sheet.error(f"column {name!r} is a string attribute; {fixes}")
    labels = sheet.columns[roles.target]
    is_numeric = tree.regression or _is_numeric(sheet, labels, labels.name in declared)

    def feature(column: Column, places: Places) -> Column:
        own = tree[column.name] if column.name in tree.positions else None
        if isinstance(own, Continuous) and tree.reading != NO_SETTINGS and column.name not in declared:
            return as_continuous(column, places, own)
        return typed(column, places, discrete=column.name in declared or isinstance(own, Discrete))

    def target(column: Column, places: Places) -> Column:
        if is_numeric:
            return as_continuous(column, places)
        if settings.classes is None:
            return categories(_as_text(column, places), places, column.name in declared)
        return known_categories(_as_text(column, places), places, settings.classes, labels=True)

    parts = _with_one_mark(_parts(sheet, [sheet.columns[j] for j in roles.features], labels).typed(feature, target))
    markers = None if settings.missing is None else tuple(sorted(set(settings.missing)))
    data = infer_dataset(parts, settings.classes, TableSettings(labels.name, markers, settings.spelling))
    chosen = frozenset([*declared, *(sheet[name].name for name in settings.features or ())])
    return Loaded(evolve(data, chosen=chosen), labels.name, [sheet.names[j] for j in roles.ids])


def data_like(sheet: Sheet, schema: Schema[object], all_columns: bool = False) -> Loaded:
    """A table with a tree's features and classes. With `all_columns`, the file's other features are appended."""
    sheet = named_by_position(sheet, schema, [sheet.settings.target, *sheet.settings.companions])
    roles = roles_like(sheet, schema)
    _check_rows(sheet, schema)
    labels = sheet.columns[roles.target]
    others = [j for j in free_columns(sheet, [*roles.features, roles.target]) if sheet.names[j]] if all_columns else []
    added, ids = without_ids(sheet, others)
    own_places = _with_settings(sheet, target=labels.name).places

    def feature(column: Column, places: Places) -> Column:
        return feature_like(schema, column, places) if column.name in schema.positions else typed(column, own_places)

    columns = [*_features_of(sheet, schema), *(sheet.columns[j] for j in added)]
    parts = _parts(evolve(sheet, places=places_like(own_places, schema)), columns, labels)
    parts = parts.typed(feature, partial(target_like, schema))
    has_weight = np.ones(parts.features.size, np.bool_)
    added_features = [
        encoded(each, has_weight, own_places)[0] for each in parts.features.columns[len(roles.features) :]
    ]
    schema = evolve(schema, features=(*schema.features, *added_features))
    return Loaded(dataset_like(parts, schema), labels.name, [sheet.names[j] for j in ids])


def rows_like(sheet: Sheet, schema: Schema[object], others: Sequence[str | None] = ()) -> Table:
    """Rows to predict: the columns of a tree's features. `others` names the columns that have another use."""
    sheet = named_by_position(sheet, schema, others)
    columns, places = _features_of(sheet, schema), places_like(sheet.places, schema)
    _check_rows(sheet, schema)
    typed_columns = read_each(columns, partial(feature_like, schema), places)
    return Table(tuple(typed_columns), sheet.size, True, places)


def _features_of(sheet: Sheet, schema: Schema[object]) -> list[Column]:
    return [evolve(sheet[name], name=name) for name in features_in(sheet, schema)]


def _with_settings(sheet: Sheet, **settings: Any) -> Sheet:
    return evolve(sheet, places=evolve(sheet.places, settings=evolve(sheet.settings, **settings)))


def _parts(sheet: Sheet, features: Sequence[Column], target: Column) -> Parts:
    settings = sheet.settings
    weights, groups, counts = (
        None if name is None else sheet[name] for name in (settings.weights, settings.groups, settings.counts)
    )
    extra = {name: sheet[column] for name, column in settings.extra.items()}
    source = Table(tuple(features), sheet.size, True, sheet.places)
    return Parts(source, target, weights or sheet.weights, groups, counts, extra)


def _check_rows(sheet: Sheet, schema: Schema[object]) -> None:
    if sheet.places.kind != "arff":  # an ARFF header declares what every cell can be
        discrete = {sheet.names[j] for name in sheet.settings.discrete for j in sheet.find(name)}
        features = [each for each in schema.features if isinstance(each, Discrete)]
        known = {sheet.names[j]: each.codes for each in features for j in sheet.find(each.name)}
        check_rows(sheet.columns, sheet.places, discrete, known)


def _is_numeric(sheet: Sheet, target: Column, declared: bool) -> bool:
    """Is the target numeric? A target of measurements is refused if the user asked for classes."""
    settings, places = sheet.settings, sheet.places
    if declared or settings.classes is not None:
        if settings.regression:
            raise PtreeError("a numeric target has no classes and cannot be discrete; drop those, or regression")
        return False
    if settings.regression:
        cells = target.counts(missing_markers(places), sample=True) if isinstance(target, Coded) else []
        if cells and all(map(is_word, cells)):
            problem = f"regression needs numbers, but the target {target.name!r} holds {shown(next(iter(cells)))}"
            raise sheet.error(f"{problem}; name another with --target")
        return True
    if places.kind == "arff":
        is_numeric = isinstance(target, Numbers) and not target.written.dates
    else:
        known = known_categories(target, places, ())  # without the markers of missing values
        is_numeric = holds_measurements(known, guessing=settings.regression is None)
    if is_numeric and settings.regression is False:
        raise sheet.error(
            f"the target {target.name!r} is numeric; pass --algorithm regression (in Python, regression=True) to "
            f"predict it, --discrete {as_argument(target.name)} if each number is a class, "
            "or --target for another column"
        )
    return is_numeric


def _as_text(labels: Column, places: Places) -> Coded:
    """The labels as text, which `read_csv` promises. A boolean is TRUE in a workbook, and true in Parquet."""
    coded, case = as_coded(labels, places), str.upper if places.kind == "sheet" else str.lower
    return coded.replaced([case(str(each)) if isinstance(each, bool) else str(as_value(each)) for each in coded.values])


def _with_one_mark(parts: Parts) -> Parts:
    """Give every numeric column the file's decimal mark, even a column of whole numbers, for the tree to remember."""
    columns = [*parts.features.columns, parts.target]
    if len(marks := {each.written.decimal for each in columns if isinstance(each, Numbers)} - {None}) != 1:
        return parts
    (mark,) = marks
    *features, target = (
        evolve(each, written=evolve(each.written, decimal=mark)) if isinstance(each, Numbers) else each
        for each in columns
    )
    return evolve(parts, features=evolve(parts.features, columns=tuple(features)), target=target)
