"""The public readers."""

from collections.abc import Iterable
from typing import Any, Literal, TypedDict, Unpack, overload

from ptree.data.dates import Order
from ptree.data.labelled import Dataset
from ptree.data.table import Table
from ptree.errors import PtreeError
from ptree.files.settings import Settings, listed
from ptree.files.tables import data_like, open_file, rows_like, training_data
from ptree.files.text import Source
from ptree.tree.nodes import Tree
from ptree.tree.schema import L, Mark, Schema, Spelling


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
    """
    return _labelled(path, False, target=target, **more)


@overload
def read_arff(
    path: Source, target: str | None = None, *, regression: Literal[False] = False, **more: Unpack[_Training]
) -> Dataset[str]: ...
@overload
def read_arff(
    path: Source, target: str | None = None, *, regression: Literal[True], **more: Unpack[_Training]
) -> Dataset[float]: ...
@overload
def read_arff(
    path: Source, target: str | None = None, *, like: Tree[L] | Dataset[L], **more: Unpack[_Labelled]
) -> Dataset[L]: ...
def read_arff(path: Source, target: str | None = None, **more: object) -> Dataset[object]:
    r"""`read_csv` for a file that must be ARFF: dense or sparse, with its instance weights.

    Values and classes keep their declared order, whether or not a row has them. A string attribute must be left out or
    listed in `discrete`. `missing` lists markers besides `?`.

    >>> from io import StringIO
    >>> text = "@relation r\n@attribute wind {weak, strong}\n@attribute play {yes, no}\n@data\nweak, no"
    >>> read_arff(StringIO(text)).schema
    Schema(features=(Discrete(name='wind', values=('weak', 'strong')),), classes=('yes', 'no'))
    """
    return _labelled(path, True, target=target, **more)


def read_rows(path: Source, like: Tree[object] | Dataset[object], **more: Unpack[_Text]) -> Table:
    r"""Rows to predict, from a file that needs no labels. The arguments are those of `read_csv`.

    >>> import io, ptree
    >>> tree = ptree.build(ptree.dataset([[60], [90]], ["yes", "no"], names=["humidity"]))
    >>> ptree.predict(tree, read_rows(io.StringIO("day,humidity\nMon,95\nTue,65\n"), like=tree))
    ['no', 'yes']
    """
    return rows_like(open_file(path, _settings(**more), schema := _schema_of(like)), schema)


def read_arff_rows(path: Source, like: Tree[object] | Dataset[object], **more: Unpack[_Text]) -> Table:
    r"""`read_rows` for a file that must be ARFF.

    >>> import io, ptree
    >>> tree = ptree.build(ptree.dataset([[60], [90]], ["yes", "no"], names=["humidity"]))
    >>> ptree.predict(tree, read_arff_rows(io.StringIO("@relation r\n@attribute humidity real\n@data\n95"), tree))
    ['no']
    """
    return rows_like(open_file(path, _settings(**more), schema := _schema_of(like), is_arff=True), schema)


def _labelled(path: Source, is_arff: bool, /, like: object = None, **more: object) -> Dataset[object]:
    settings = _settings(**more)
    if settings.regression not in (True, False):
        raise PtreeError(f"regression must be True or False, not {settings.regression!r}")
    if like is None:
        return training_data(open_file(path, settings, is_arff=is_arff)).data
    schema = _schema_of(like)
    settings.refuse(["features", "ignore", "classes", "discrete"], "training: with like=, the tree settles it")
    if settings.regression and not schema.regression:
        raise PtreeError("regression=True asks for a numeric target, but the tree in like= has classes")
    return data_like(open_file(path, settings, schema, is_arff), schema).data


def _settings(**given: Any) -> Settings:
    lists = ("features", "ignore", "classes", "discrete", "missing")
    given = {name: each for name, each in given.items() if not (each is None and name in lists)}
    given.update({name: listed(name, given[name]) for name in lists if name in given})
    return Settings(**given)


def _schema_of(like: object) -> Schema[object]:
    if not isinstance(schema := getattr(like, "schema", None), Schema):
        raise PtreeError(f"like must be a tree or a Dataset, not a {type(like).__name__}")
    return schema
