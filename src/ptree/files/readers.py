"""`read_csv` and `read_rows`, and the checks of their arguments."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict, Unpack, overload

from ptree.data.dataset import Dataset
from ptree.data.parts import extra_columns
from ptree.data.settings import Order, Settings
from ptree.data.table import Table
from ptree.errors import PtreeError
from ptree.files.opening import Source
from ptree.files.tables import data_like, open_file, rows_like, training_data
from ptree.tree.ensemble import Model
from ptree.tree.notation import Mark, Spelling
from ptree.tree.schema import L, Schema


class _TextArguments(TypedDict, total=False):
    missing: Iterable[str] | None
    encoding: str
    separator: str | None
    decimal: Mark | None
    dates: Order | None
    header: int | None
    spelling: Spelling | None
    sheet: str | None


class _LabelledArguments(_TextArguments, total=False):
    weights: str | None
    groups: str | None
    counts: str | None
    extra: Mapping[str, str] | Iterable[str] | None
    drop_unlabelled: bool


class _TrainingArguments(_LabelledArguments, total=False):
    features: Iterable[str] | None
    ignore: Iterable[str]
    classes: Iterable[str] | None
    discrete: Iterable[str]
    like: None


@overload
def read_csv(
    path: Source, target: str | None = None, *, regression: Literal[False] = False, **more: Unpack[_TrainingArguments]
) -> Dataset[str]: ...
@overload
def read_csv(
    path: Source, target: str | None = None, *, regression: Literal[True], **more: Unpack[_TrainingArguments]
) -> Dataset[float]: ...
@overload
def read_csv(
    path: Source, target: str | None = None, *, like: Model[L] | Dataset[L], **more: Unpack[_LabelledArguments]
) -> Dataset[L]: ...
def read_csv(path: Source, target: str | None = None, **more: object) -> Dataset[object]:
    r"""A labelled table from CSV, a workbook, Parquet or ARFF, given as a path or an open file, and perhaps gzipped.

    A column is continuous if it holds numbers, dates or amounts in one unit, and discrete if it holds mostly words. An
    id is left out. What could be read in two ways is a `PtreeError` that names the line and the fix.

    - `target`: the column of labels, which are text; by default the last. With `regression` it holds numbers.
    - `features` selects and orders the features, and `ignore` leaves columns out. `classes` orders the classes.
    - `discrete`: columns that hold categories, whatever they look like.
    - `weights`: the column of row weights.
    - `counts`: the column that says how many cases each row stands for.
    - `groups`: the column that marks rows that belong together, which cross-validation holds out together.
    - `extra`: columns that are not features but stay with their rows.
    - `drop_unlabelled`: leave out the rows whose label is missing, which are otherwise refused.
    - `like`: a tree, or its training data. The file is read with the same settings, features, classes and target.
    - `missing`: the cells that mark a missing value, in place of `?`, `NA`, `NaN` and `nan`. An empty cell always does.
    - `separator`, `decimal`, and the order of day, month and year in `dates`: by default, those that the file shows.
    - `header`: the line that names the columns, or 0 if none does; by default the first that is not a title.
    - `spelling`: whether `Yes` and `yes` are one value (`"loose"`) or two (`"exact"`). By default, a rare
      variant in a text file or workbook joins the usual spelling.
    - `sheet`: the sheet to read, in a workbook that has several.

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
    settings.refuse(
        ["features", "ignore", "classes", "discrete"], "training; with like=, the tree decides the features and classes"
    )
    if settings.regression and not schema.regression:
        raise PtreeError("regression=True asks for a numeric target, but the tree in like= has classes")
    return data_like(open_file(path, settings, schema), schema).data


read_arff = read_csv
"""Another name for `read_csv`, which recognises an ARFF file by its content."""


def read_rows(path: Source, like: Model[object] | Dataset[object], **more: Unpack[_TextArguments]) -> Table:
    r"""Rows to predict, from a file that needs no labels. The arguments are those of `read_csv`.

    >>> import io, ptree
    >>> tree = ptree.build(ptree.dataset([[60], [90]], ["yes", "no"], names=["humidity"]))
    >>> ptree.predict(tree, read_rows(io.StringIO("day,humidity\nMon,95\nTue,65\n"), like=tree))
    ['no', 'yes']
    """
    return rows_like(open_file(path, _settings(**more), schema := _schema_of(like)), schema)


def _settings(**given: Any) -> Settings:
    for name in "features", "ignore", "classes", "discrete", "missing":
        if (items := given.pop(name, None)) is not None:
            given[name] = _listed(name, items)
    given["extra"] = extra_columns(given.get("extra"))
    return Settings(**given)


def _listed(argument: str, texts: Iterable[str]) -> list[str]:
    """An argument as a list of texts. A single text is refused, because it would be read letter by letter."""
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
