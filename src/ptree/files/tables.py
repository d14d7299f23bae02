"""The readers: from a file to a table for training, or to one with the features and classes of a tree."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, TypedDict, Unpack, overload

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.align import from_table_like
from ptree.data.columns import NO_CODE, Column, Numbers
from ptree.data.companions import extra_columns
from ptree.data.dataset import Dataset
from ptree.data.dates import Order
from ptree.data.infer import counted_weights, from_table, hold_counts, hold_measurements, with_companions
from ptree.data.quantities import is_word, with_one_mark
from ptree.data.spelling import loosely
from ptree.data.table import Table
from ptree.data.values import shown
from ptree.errors import PtreeError
from ptree.files.cases import check_header, check_rows
from ptree.files.cells import Reader
from ptree.files.opening import Source, open_sheet
from ptree.files.roles import Roles, Wanted, features_in, less_ids, named_by_position, roles_like, training_roles
from ptree.files.settings import Doubt, Settings, as_argument
from ptree.tree.nodes import Tree
from ptree.tree.notation import NO_SETTINGS, Mark, Spelling, TableSettings
from ptree.tree.schema import Continuous, Discrete, Feature, L, Schema

NO_TREE: Schema[object] = Schema((), ())


class _Text(TypedDict, total=False):
    missing: Iterable[str] | None
    encoding: str
    separator: str | None
    decimal: Mark | None
    dates: Order | None
    header: int | None
    spelling: Spelling | None
    sheet: str | None


class _Labelled(_Text, total=False):
    weights: str | None
    groups: str | None
    counts: str | None
    extra: Mapping[str, str] | Iterable[str] | None
    drop_unlabelled: bool


class _Training(_Labelled, total=False):
    features: Iterable[str] | None
    ignore: Iterable[str]
    classes: Iterable[str] | None
    discrete: Iterable[str]
    like: None


@overload
def read_csv(
    path: Source, target: str | None = None, *, regression: Literal[False] = False, **more: Unpack[_Training]
) -> Dataset[str]: ...
@overload
def read_csv(
    path: Source, target: str | None = None, *, regression: Literal[True], **more: Unpack[_Training]
) -> Dataset[float]: ...
@overload
def read_csv(
    path: Source, target: str | None = None, *, like: Tree[L] | Dataset[L], **more: Unpack[_Labelled]
) -> Dataset[L]: ...
def read_csv(path: Source, target: str | None = None, **more: object) -> Dataset[object]:
    r"""A labelled table from CSV, a workbook, Parquet or ARFF, given as a path or an open file, and perhaps gzipped.

    A column is continuous if it holds numbers, dates or amounts in one unit, and discrete if it holds mostly words. An
    id is left out. What could be read in two ways is a `PtreeError` that names the line and the fix.

    - `target`: the column of labels, which are text; by default the last. With `regression` it holds numbers.
    - `features` selects and orders the features, and `ignore` leaves columns out. `classes` orders the classes.
    - `discrete`: columns that hold categories, whatever they look like.
    - `weights`: the column of row weights.
    - `drop_unlabelled`: leave out the rows whose label is missing, which are otherwise refused.
    - `like`: a tree, or its training data. The file is read as that one was, with its features, classes and target.
    - `missing`: the cells that mark a missing value, in place of `?`, `NA`, `NaN` and `nan`. An empty cell always does.
    - `separator`, `decimal`, and the order of day, month and year in `dates`: by default, those that the file shows.
    - `header`: the line that names the columns, or 0 if none does; by default the first that is not a title.
    - `spelling`: whether `Yes` and `yes` are one value (`"loose"`) or two (`"exact"`).
    - `sheet`: the one to read, in a workbook that has several.

    >>> from io import StringIO
    >>> data = read_csv(StringIO("outlook;humidity;play\nsunny;85,5%;no\nrain;?;yes\n"))
    >>> data.rows, data.labels
    ((('sunny', 85.5), ('rain', None)), ('no', 'yes'))

    ARFF may be dense or sparse, and have instance weights. Its values and classes keep their declared order, whether
    or not a row has them. A string attribute must be left out or listed in `discrete`.

    >>> text = "@relation r\n@attribute wind {weak, strong}\n@attribute play {yes, no}\n@data\nweak, no"
    >>> read_csv(StringIO(text)).schema
    Schema(features=(Discrete(name='wind', values=('weak', 'strong')),), classes=('yes', 'no'))
    """
    like, settings = more.pop("like", None), _settings(target=target, **more)
    if settings.regression not in (True, False):
        raise PtreeError(f"regression must be True or False, not {settings.regression!r}")
    if like is None:
        return training_data(open_file(path, settings)).data
    schema = _schema_of(like)
    settings.refuse(["features", "ignore", "classes", "discrete"], "training: with like=, the tree settles it")
    if settings.regression and not schema.regression:
        raise PtreeError("regression=True asks for a numeric target, but the tree in like= has classes")
    return data_like(open_file(path, settings, schema), schema).data


read_arff = read_csv
"""Another name for `read_csv`, which knows an ARFF file by what it holds."""


def read_rows(path: Source, like: Tree[object] | Dataset[object], **more: Unpack[_Text]) -> Table:
    r"""Rows to predict, from a file that needs no labels. The arguments are those of `read_csv`.

    >>> import io, ptree
    >>> tree = ptree.build(ptree.dataset([[60], [90]], ["yes", "no"], names=["humidity"]))
    >>> ptree.predict(tree, read_rows(io.StringIO("day,humidity\nMon,95\nTue,65\n"), like=tree))
    ['no', 'yes']
    """
    return rows_like(open_file(path, _settings(**more), schema := _schema_of(like)), schema)


class Loaded(NamedTuple):
    """A table, and the names of the columns that were taken for its target and for ids."""

    data: Dataset[object]
    target: str
    ids: list[str]


def open_file(path: Source, settings: Settings, like: Schema[object] = NO_TREE) -> Reader:
    """A file's columns, ready to be read as the user says and as the tree's own file was."""
    sheet = open_sheet(path, settings, like.names[0] if len(like.names) == 1 else None)
    if like.reading.missing is not None:
        settings = evolve(settings, missing=[*like.reading.missing, *(settings.missing or ())])
    settings = evolve(settings, spelling=settings.spelling or like.reading.spelling)
    if settings.spelling != "exact" and (like.features or not sheet.marker):  # an ARFF header spells its own values
        sheet = evolve(sheet, places=evolve(sheet.places, loosely=loosely))
    return Reader(sheet, settings)


def training_data(reader: Reader, tree: Schema[object] = NO_TREE, wanted: Wanted = None) -> Loaded:
    """The features and classes are inferred, though columns that a `tree` knows are of its kinds."""
    sheet, settings = reader.sheet, reader.settings
    if settings.target is None and tree.reading.target and sheet.find(tree.reading.target):
        reader = evolve(reader, settings=(settings := evolve(settings, target=tree.reading.target)))
    check_rows(reader, _values(reader, tree))
    if sheet.header_line and (settings.header, settings.target, settings.features) == (None, None, None):
        check_header(reader)  # else the user has seen the names
    roles = training_roles(reader, wanted)
    declared = set(map(sheet.position, settings.discrete))
    numeric = tree.regression or _is_numeric(reader, roles.target, roles.target in declared)
    if numeric and (cells := reader.counts(roles.target)) and all(map(is_word, cells)):
        name, cell = sheet.names[roles.target], shown(next(iter(cells)))
        raise sheet.error(f"regression needs numbers, but the target {name!r} holds {cell}; name another with --target")

    def feature(j: int) -> Column:
        own = tree[sheet.names[j]] if sheet.names[j] in tree.positions else None
        if j in declared or isinstance(own, Discrete):
            return reader.categories(j, declared=True)
        return reader.numbers(j, own) if own and tree.reading != NO_SETTINGS else reader.feature(j)

    def target(reader: Reader) -> Column:
        if numeric:
            return reader.numbers(roles.target)
        if settings.classes is None:
            return reader.categories(roles.target, declared=roles.target in declared)
        return reader.known_categories(roles.target, settings.classes)

    reader = _labelled_rows(reader, target, guessed=settings.target is None)
    readings = [*(partial(feature, j) for j in roles.features), partial(target, reader)]
    *columns, labels = with_one_mark(reader.together(readings))
    markers = None if settings.missing is None else tuple(sorted(set(settings.missing)))
    reading = TableSettings(sheet.names[roles.target], markers, settings.spelling)
    source = _table(reader, columns)
    data: Dataset[object] = from_table(source, labels, _weights(reader, roles), (), settings.classes, reading)
    chosen = frozenset(sheet.names[sheet.position(name)] for name in [*(settings.features or ()), *settings.discrete])
    data = _with_companions(reader, evolve(data, chosen=chosen))
    return Loaded(data, sheet.names[roles.target], [sheet.names[j] for j in roles.ids])


def data_like(reader: Reader, schema: Schema[object], all_columns: bool = False) -> Loaded:
    """The features and classes are a tree's. With `all_columns`, the file's other features follow its own."""
    settings = reader.settings
    reader = evolve(reader, sheet=named_by_position(reader.sheet, schema, (settings.target, settings.weights)))
    roles, names = roles_like(reader, schema), reader.sheet.names
    check_rows(reader, _values(reader, schema))
    used = {*roles.features, roles.target, roles.weights, *map(reader.sheet.position, settings.companions)}
    others = [j for j in reader.sheet.in_use if names[j] and j not in used]
    added, ids = less_ids(reader, others) if all_columns else ([], [])

    def target(reader: Reader) -> Column:
        if schema.regression:
            return reader.numbers(roles.target, Continuous("", schema.reading.unit, decimal=schema.reading.decimal))
        return reader.known_categories(roles.target, schema.classes, labels=True)

    reader = _labelled_rows(reader, target)
    readings = _like(reader, schema) + [partial(reader.feature, j) for j in added]
    *columns, labels = reader.together([*readings, partial(target, reader)])
    if added:
        further = from_table(_table(reader, columns[-len(added) :]), labels).schema.features
        schema = evolve(schema, features=schema.features + further)
    source = _table(reader, columns)
    data = from_table_like(source, labels, _weights(reader, roles), schema)
    data = _with_companions(reader, data)
    return Loaded(data, names[roles.target], [names[j] for j in ids])


def rows_like(reader: Reader, schema: Schema[object], others: Sequence[str | None] = ()) -> Table:
    """The columns of a tree's features. The `others` are columns that the user has another use for."""
    reader = evolve(reader, sheet=named_by_position(reader.sheet, schema, others))
    readings = _like(reader, schema)
    check_rows(reader, _values(reader, schema))
    return _table(reader, reader.together(readings))


def _like(reader: Reader, schema: Schema[object]) -> list[Callable[[], Column]]:
    def read(j: int, own: Feature) -> Column:
        if isinstance(own, Discrete):
            return evolve(reader.known_categories(j, own.values), name=own.name)
        return evolve(reader.numbers(j, own), name=own.name, spelling=None)  # the tree need not read them again

    return [partial(read, reader.sheet.position(name), schema[name]) for name in features_in(reader.sheet, schema)]


def _values(reader: Reader, schema: Schema[object]) -> dict[int, Container[object]]:
    discrete = [each for each in schema.features if isinstance(each, Discrete)]
    return {j: each.codes for each in discrete for j in reader.sheet.find(each.name)}


def _table(reader: Reader, columns: Sequence[Column]) -> Table:
    return Table(tuple(columns), reader.sheet.size, True, reader.sheet.places)


def _is_numeric(reader: Reader, j: int, declared: bool) -> bool:
    """Is the target a number? One that plainly is one must not become thousands of classes."""
    settings, sheet = reader.settings, reader.sheet
    if settings.regression or declared or settings.classes is not None:
        if settings.regression and (declared or settings.classes is not None):
            raise PtreeError("a numeric target has no classes and cannot be discrete; drop those, or regression")
        return bool(settings.regression)
    numeric = sheet.declared[j].kind == "numeric" if j in sheet.declared else hold_measurements(reader.counts(j))
    if settings.regression is None:
        return numeric or (j not in sheet.declared and hold_counts(reader.counts(j)))
    if numeric:
        raise sheet.error(
            f"the target {sheet.names[j]!r} is numeric; pass --algorithm regression (in Python, regression=True) to "
            f"predict it, --discrete {as_argument(sheet.names[j])} if each number is a class, "
            "or --target for another column"
        )
    return False


def _labelled_rows(reader: Reader, target: Callable[[Reader], Column], guessed: bool = False) -> Reader:
    try:
        labels = target(reader)
    except Doubt:  # it is reported with those of the other columns
        return reader
    labelled = ~np.isnan(labels.cells) if isinstance(labels, Numbers) else labels.codes != NO_CODE
    if labelled.all():
        return reader
    if not reader.settings.drop_unlabelled or not labelled.any():
        guess = "the target was guessed to be the last column, so use --target if it is another; else " * guessed
        fix = "fill it in, or leave such rows out with --drop-unlabelled" if labelled.any() else "so are all the others"
        raise reader.sheet.places.error(labels.name, int(labelled.argmin()), f"the label is missing; {guess}{fix}")
    return evolve(reader, sheet=reader.sheet.take(labelled))


def _weights(reader: Reader, roles: Roles) -> Floats:
    weights = reader.sheet.weights if roles.weights is None else _numbers(reader, roles.weights)
    return counted_weights(weights, _counts(reader), _table(reader, []))


def _numbers(reader: Reader, j: int) -> Column:
    return reader.together([partial(reader.numbers, j)])[0]


def _counts(reader: Reader) -> Column | None:
    name = reader.settings.counts
    return None if name is None else _numbers(reader, reader.sheet.position(name))


def _with_companions(reader: Reader, data: Dataset[object]) -> Dataset[object]:
    settings, position = reader.settings, reader.sheet.position
    groups = None if settings.groups is None else reader.known_categories(position(settings.groups), ())
    extra = reader.together(partial(reader.feature, position(name)) for name in settings.extra.values())
    return with_companions(data, groups, _counts(reader), dict(zip(settings.extra, extra, strict=True)))


def _settings(**given: Any) -> Settings:
    for name in "features", "ignore", "classes", "discrete", "missing":
        if (items := given.pop(name, None)) is not None:
            given[name] = _listed(name, items)
    given["extra"] = extra_columns(given.get("extra"))
    return Settings(**given)


def _listed(argument: str, texts: Iterable[str]) -> list[str]:
    """One text alone would be read letter by letter."""
    items = [texts] if isinstance(texts, str) or not isinstance(texts, Iterable) else list(texts)
    if isinstance(texts, str) or not all(isinstance(item, str) for item in items):
        by_name = argument not in ("classes", "missing") and not isinstance(texts, str)
        example = ": the columns' names" if by_name else f", as in {argument}={[str(item) for item in items[:3]]}"
        raise PtreeError(f"{argument} must be a list of texts{example}")
    if argument in ("features", "classes") and isinstance(texts, set | frozenset):
        raise PtreeError(f"{argument} must be a list, not a set: its order decides ties")
    return items


def _schema_of(like: object) -> Schema[object]:
    if not isinstance(schema := getattr(like, "schema", None), Schema):
        raise PtreeError(f"like must be a tree or a Dataset, not a {type(like).__name__}")
    return schema
