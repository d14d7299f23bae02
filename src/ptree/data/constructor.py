"""`dataset`: from what a caller gives, in any of its shapes, to a table to grow a tree from."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, cast, overload

import numpy as np
from attrs import evolve

from ptree.data.columns import Coded, Numbers, as_numbers
from ptree.data.infer import Weights, from_table
from ptree.data.labelled import Dataset
from ptree.data.labels import Scalars, Series, Typed, Untyped, stated
from ptree.data.table import NamedColumns, Rows, Table, check_indexes, opened, read, read_codes, read_column
from ptree.data.values import as_label, in_order
from ptree.errors import PtreeError
from ptree.tree.schema import L

if TYPE_CHECKING:
    from ptree.data.labels import Item


@overload
def dataset(
    X: Rows,
    y: str | Iterable[object] | Series,
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    *,
    regression: Literal[True],
) -> Dataset[float]: ...
@overload
def dataset(
    X: Rows,
    y: str | Iterable[object] | Series,
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable[L] | None = None,
    *,
    label_type: type[L],
) -> Dataset[L]: ...
@overload
def dataset(
    X: Rows,
    y: Untyped,
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable[object] | None = None,
) -> Dataset[object]: ...
@overload
def dataset(
    X: Rows,
    y: "Scalars[Item]",
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable["Item"] | None = None,
) -> "Dataset[Item]": ...
@overload
def dataset(
    X: Rows,
    y: "Typed[Item]",
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable["Item"] | None = None,
) -> "Dataset[Item]": ...
def dataset(
    X: Rows,
    y: object,
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable[object] | None = None,
    *,
    label_type: type[object] | None = None,
    regression: bool = False,
) -> Dataset[object]:
    """A table to grow a tree from. `X` is a sequence of rows, a 2-D array, or a pandas, polars or Arrow table.

    Numbers are continuous. Text, booleans, categorical columns and those named or indexed in `discrete` are discrete.
    `None` and NaN are missing. `names` names unnamed columns, or selects and orders named ones. Classes and values are
    sorted, unless `classes` or an ordered categorical type declares an order.

    >>> data = dataset([["sunny", 85], ["rain", None]], ["no", "yes"], names=["outlook", "humidity"])
    >>> data.schema.features
    (Discrete(name='outlook', values=('rain', 'sunny')), Continuous(name='humidity'))

    `y` and `weights` can name columns of `X`, which are then no features. No type checker can see into a column, so
    state its `label_type`; the labels are checked against it.

    >>> dataset([{"humidity": 85, "play": "no"}, {"humidity": 70, "play": "yes"}], "play", label_type=str).features
    ('humidity',)
    """
    listed = None if names is None else [str(name) for name in in_order("names", names)]
    if listed is not None and len(set(listed)) < len(listed):
        raise PtreeError(f"names must list each column once, but is {listed}")
    check_indexes(X=X, y=y, weights=weights)
    roles = {role: name for role, name in (("y", y), ("weights", weights)) if isinstance(name, str)}
    columns = X if isinstance(X, Table) else opened(X, whole=listed is None)

    if isinstance(columns, NamedColumns):
        source = read(columns, _features(columns, listed, roles))
        y, weights = (columns[each] if isinstance(each, str) else each for each in (y, weights))  # type: ignore[assignment]
    elif roles and columns.size:
        role, name = roles.popitem()
        raise PtreeError(f"{role} must be a list or another sequence, not the str {name!r}: X has no named columns")
    else:
        source = _renamed(columns, listed)

    if not source.size:
        raise PtreeError("the table has no rows")
    if regression:
        target = read_column(roles.get("y", "y"), y)
        numbers = Numbers(target.name, as_numbers(target, source.places, "; a numeric target must be numbers"))
        return from_table(source, numbers, cast(Weights | None, weights), discrete)
    if "y" in roles and label_type is None:
        raise PtreeError(f"state the type of the labels in column {roles['y']!r}, as in label_type=str")
    labels = read_codes(roles.get("y", "y"), y)
    if isinstance(columns, NamedColumns) and listed is None and (name := str(getattr(y, "name", None))) in source.names:
        _refuse_copy(labels, read_codes(name, columns[name]))
    if label_type is not None:
        labels = stated(labels, label_type)
        if classes is not None:
            classes = in_order("classes", classes)
            given = stated(read_codes("classes", classes), label_type)
            classes = [as_label((*given.values, None)[code]) for code in given.codes]
    return from_table(source, labels, cast(Weights | None, weights), discrete, classes)


def _features(columns: NamedColumns, listed: list[str] | None, roles: dict[str, str]) -> list[str]:
    for role, name in roles.items():
        if name in (listed or ()):
            raise PtreeError(f"column {name!r} is {role}, so it cannot be among the features in names")
    return [name for name in columns.names if name not in roles.values()] if listed is None else listed


def _refuse_copy(labels: Coded, namesake: Coded) -> None:
    """With `dataset(frame, frame["label"])`, the tree would only read the answer off."""
    if labels.values == namesake.values and np.array_equal(labels.codes, namesake.codes):
        raise PtreeError(
            f"y is also a feature, column {namesake.name!r} of X; drop it from X, or pass y={namesake.name!r} "
            "with a label_type"
        )


def _renamed(source: Table, names: list[str] | None) -> Table:
    if names is None or not source.size:
        return source
    if source.named:
        return source.select(names)
    if len(names) != len(source.columns):
        raise PtreeError(f"there are {len(source.columns)} columns, so names must list {len(source.columns)} names")
    return evolve(source.renamed(names), named=True)
