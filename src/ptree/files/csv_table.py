"""`read_csv` and `read_rows`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, overload

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.align import from_table_like
from ptree.data.columns import GAP
from ptree.data.infer import from_table
from ptree.data.labelled import Dataset
from ptree.data.table import Table
from ptree.errors import PtreeError
from ptree.files.cells import Reader, Spelling
from ptree.files.numbers import MARKS, Mark
from ptree.files.roles import (
    check_first_row,
    check_header,
    check_last_row,
    listed,
    named_by_position,
    roles_like,
    training_roles,
)
from ptree.files.sheet import read_sheet
from ptree.files.spelling import loosely, tidy
from ptree.files.text import Source
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, L, Schema


@overload
def read_csv(
    path: Source,
    target: str | None = None,
    *,
    features: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    classes: Iterable[str] | None = None,
    discrete: Iterable[str] = (),
    weights: str | None = None,
    drop_unlabelled: bool = False,
    like: None = None,
    missing: Iterable[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: Mark | None = None,
    header: int | None = None,
    spelling: Spelling | None = None,
) -> Dataset[str]: ...
@overload
def read_csv(
    path: Source,
    target: str | None = None,
    *,
    weights: str | None = None,
    drop_unlabelled: bool = False,
    like: Tree[L] | Dataset[L],
    missing: Iterable[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: Mark | None = None,
    header: int | None = None,
    spelling: Spelling | None = None,
) -> Dataset[L]: ...
def read_csv(
    path: Source,
    target: str | None = None,
    *,
    features: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    classes: Iterable[str] | None = None,
    discrete: Iterable[str] = (),
    weights: str | None = None,
    drop_unlabelled: bool = False,
    like: Tree[object] | Dataset[object] | None = None,
    missing: Iterable[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: Mark | None = None,
    header: int | None = None,
    spelling: Spelling | None = None,
) -> Dataset[object]:
    r"""A labelled table from a CSV file, given as a path or an open file.

    The target is text. Another column is continuous if its known cells are numbers, and discrete if they are mostly
    words. What could be read in two ways is a `PtreeError` that names the line and the argument that settles it.

    - `target`: the column of labels; by default the last.
    - `features` selects and orders the features, and `ignore` leaves columns out. `classes` orders the classes.
    - `discrete`: columns that hold categories, whatever they look like.
    - `weights`: the column of row weights.
    - `drop_unlabelled`: leave out the rows whose label is missing, which are otherwise refused.
    - `like`: a tree, or its training data, whose features and classes the file is read with. Columns are matched by
      name, and the others are ignored.
    - `missing`: the cells that mark a gap, in place of `?`, `NA`, `NaN` and `nan`. An empty cell always does.
    - `separator` and `decimal`: by default, those that the file shows.
    - `header`: the line that names the columns, or 0 if none does; by default the first that is not a title.
    - `spelling`: whether `Yes` and `yes` are one value (`"loose"`) or two (`"exact"`).

    >>> from io import StringIO
    >>> data = read_csv(StringIO("outlook;humidity;play\nsunny;85,5;no\nrain;?;yes\n"))
    >>> data.rows, data.labels
    ((('sunny', 85.5), ('rain', None)), ('no', 'yes'))
    """
    choices = Choices(
        target,
        None if features is None else listed(features, "features"),
        listed(ignore, "ignore"),
        None if classes is None else listed(classes, "classes"),
        listed(discrete, "discrete"),
        weights,
        drop_unlabelled,
    )
    if like is not None and (choices.features is not None or choices.classes or choices.ignore or choices.discrete):
        raise PtreeError(
            "with like=, the tree settles the features and classes: drop features, ignore, classes, discrete"
        )
    schema = None if like is None else schema_of(like)
    reader = open_csv(path, missing, encoding, separator, decimal, header, spelling)
    if schema is not None:
        return data_like(reader, schema, choices)
    if header is None and target is None and features is None:  # else the user has seen the names
        check_header(reader)
        check_first_row(reader)
    return training_data(reader, choices)


def read_rows(
    path: Source,
    like: Tree[object] | Dataset[object],
    *,
    missing: Iterable[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: Mark | None = None,
    header: int | None = None,
    spelling: Spelling | None = None,
) -> Table:
    r"""Rows to predict, from a CSV file that needs no labels. The arguments are those of `read_csv`.

    >>> import io, ptree
    >>> tree = ptree.build(ptree.dataset([[60], [90]], ["yes", "no"], names=["humidity"]))
    >>> ptree.predict(tree, read_rows(io.StringIO("day,humidity\nMon,95\nTue,65\n"), like=tree))
    ['no', 'yes']
    """
    schema = schema_of(like)
    return rows_like(open_csv(path, missing, encoding, separator, decimal, header, spelling), schema)


class Choices(NamedTuple):
    """What the user said about the columns."""

    target: str | None
    features: Sequence[str] | None
    ignore: Sequence[str]
    classes: Sequence[str] | None
    discrete: Sequence[str]
    weights: str | None
    drop_unlabelled: bool


def open_csv(
    path: Source,
    missing: Iterable[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: Mark | None = None,
    header: int | None = None,
    spelling: Spelling | None = None,
) -> Reader:
    """A file's columns, ready to be read as numbers or categories."""
    if decimal not in (None, *MARKS):
        raise PtreeError(f"decimal must be '.' or ',', not {decimal!r}")
    if spelling not in (None, "exact", "loose"):
        raise PtreeError(f"spelling must be 'exact' or 'loose', not {spelling!r}")
    markers = None if missing is None else frozenset(map(tidy, listed(missing, "missing")))
    sheet = read_sheet(path, encoding, separator, header)
    if spelling != "exact":  # for when the table meets a tree later
        sheet = evolve(sheet, places=evolve(sheet.places, loosely=loosely))
    return Reader(sheet, markers, decimal, spelling)


def training_data(reader: Reader, choices: Choices) -> Dataset[str]:
    """The features and classes are inferred from the file."""
    roles = training_roles(reader.sheet, choices.target, choices.weights, choices.features, choices.ignore)
    declared = set(map(reader.sheet.position, choices.discrete))
    check_last_row(reader.sheet, declared)
    reader = _labelled_rows(reader, roles.target, choices.classes or (), choices.drop_unlabelled)
    columns = tuple(reader.categories(j, declared=True) if j in declared else reader.feature(j) for j in roles.features)
    if choices.classes is None:
        labels = reader.categories(roles.target, declared=roles.target in declared)
    else:
        labels = reader.known_categories(roles.target, choices.classes)
    source = Table(columns, reader.sheet.size, True, reader.sheet.places)
    return from_table(source, labels, _weights(reader, roles.weights), classes=choices.classes)


def data_like(reader: Reader, schema: Schema[L], choices: Choices) -> Dataset[L]:
    """The features and classes are a tree's."""
    reader = evolve(reader, sheet=named_by_position(reader.sheet, schema, (choices.target, choices.weights)))
    roles = roles_like(reader.sheet, schema.names, schema.classes, choices.target, choices.weights)
    reader = _labelled_rows(reader, roles.target, schema.classes, choices.drop_unlabelled)
    labels = reader.known_categories(roles.target, schema.classes, labels=True)
    return from_table_like(_features_like(reader, schema), labels, schema, _weights(reader, roles.weights))


def rows_like(reader: Reader, schema: Schema[object], others: Sequence[str | None] = ()) -> Table:
    """The columns of a tree's features. The `others` are columns that the user has another use for."""
    return _features_like(evolve(reader, sheet=named_by_position(reader.sheet, schema, others)), schema)


def _features_like(reader: Reader, schema: Schema[object]) -> Table:
    columns = []
    for feature in schema.features:
        j = reader.sheet.position(feature.name)
        column = reader.known_categories(j, feature.values) if isinstance(feature, Discrete) else reader.numbers(j)
        columns.append(evolve(column, name=feature.name))
    return Table(tuple(columns), reader.sheet.size, True, reader.sheet.places)


def _labelled_rows(reader: Reader, target: int, classes: Sequence[object], drop_others: bool) -> Reader:
    sheet = reader.sheet
    labelled = reader.known_categories(target, classes).codes != GAP
    if labelled.all():
        return reader
    if not drop_others or not labelled.any():
        advice = (
            "fill it in, or leave such rows out with --drop-unlabelled" if labelled.any() else "so are all the others"
        )
        raise sheet.places.error(sheet.names[target], int(labelled.argmin()), f"the label is missing; {advice}")
    return evolve(reader, sheet=sheet.take(labelled.tolist()))


def _weights(reader: Reader, j: int | None) -> Floats | None:
    if j is None:
        return None
    column = reader.numbers(j)
    if not (valid := column.cells >= 0).all():
        row = int(valid.argmin())
        problem = "the weight is missing" if np.isnan(column.cells[row]) else "a weight must be 0 or more"
        raise reader.sheet.places.error(column.name, row, problem)
    return column.cells


def schema_of(like: Tree[object] | Dataset[object]) -> Schema[object]:
    schema = getattr(like, "schema", None)
    if not isinstance(schema, Schema):
        raise PtreeError(f"like must be a tree or a Dataset, not a {type(like).__name__}")
    return schema
