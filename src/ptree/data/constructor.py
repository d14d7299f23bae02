"""`dataset`: from what a caller gives, in any of its shapes, to a table to grow a tree from."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, Unpack, cast, overload

import numpy as np
from attrs import evolve

from ptree.data.columns import Coded, Column, Numbers, Places, as_coded, as_numbers
from ptree.data.companions import extra_columns
from ptree.data.dataset import Dataset
from ptree.data.ids import emptied, holds_ids
from ptree.data.infer import (
    Weights,
    are_measurements,
    counted_weights,
    declared_discrete,
    from_table,
    hold_measurements,
    with_companions,
)
from ptree.data.labels import Scalars, Series, Typed, Untyped, stated
from ptree.data.quantities import as_quantities, hold_quantities, text_counts
from ptree.data.table import NamedColumns, Rows, Table, check_indexes, opened, read, read_codes, read_column
from ptree.data.totals import check_frame
from ptree.data.values import as_float, as_label, in_order, is_number
from ptree.errors import PtreeError
from ptree.tree.notation import TableSettings
from ptree.tree.schema import L

if TYPE_CHECKING:
    from ptree.data.labels import Item

_Cells: TypeAlias = str | Iterable[object] | Series
"""A column, or the name of a column of `X`."""


class _Companions(TypedDict, total=False):
    groups: _Cells | None
    counts: _Cells | None
    extra: Mapping[str, _Cells] | Iterable[str] | None


@overload
def dataset(
    X: Rows,
    y: str | Iterable[object] | Series,
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    *,
    regression: Literal[True],
    **companions: Unpack[_Companions],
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
    regression: Literal[False] = False,
    **companions: Unpack[_Companions],
) -> Dataset[L]: ...
@overload
def dataset(
    X: Rows,
    y: str | Untyped,
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable[object] | None = None,
    *,
    regression: Literal[False] = False,
    **companions: Unpack[_Companions],
) -> Dataset[object]: ...
@overload
def dataset(
    X: Rows,
    y: "Scalars[Item]",
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable["Item"] | None = None,
    *,
    regression: Literal[False] = False,
    **companions: Unpack[_Companions],
) -> "Dataset[Item]": ...
@overload
def dataset(
    X: Rows,
    y: "Typed[Item]",
    weights: Weights | str | None = None,
    names: Sequence[str] | None = None,
    discrete: Collection[str | int] = (),
    classes: Iterable["Item"] | None = None,
    *,
    regression: Literal[False] = False,
    **companions: Unpack[_Companions],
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
    groups: _Cells | None = None,
    counts: _Cells | None = None,
    extra: Mapping[str, _Cells] | Iterable[str] | None = None,
) -> Dataset[object]:
    """A table to grow a tree from. `X` is a sequence of rows, a 2-D array, or a pandas, polars or Arrow table.

    Numbers and dates are continuous, and so is a frame's text if it is dates or amounts such as `50%`. Other text,
    booleans, categorical columns and those named or indexed in `discrete` are discrete.
    `None` and NaN are missing. `names` names unnamed columns, or selects and orders named ones; without it, an id is
    left out. Classes and values are sorted, unless `classes` or an ordered categorical type declares an order.

    >>> data = dataset([["sunny", 85], ["rain", None]], ["no", "yes"], names=["outlook", "humidity"])
    >>> data.schema.features
    (Discrete(name='outlook', values=('rain', 'sunny')), Continuous(name='humidity'))

    `y` and `weights` can name columns of `X`, which are then no features. No type checker can see into a column, but
    it believes a `label_type`, which the labels are checked against. With `regression`, `y` holds numbers to predict.

    >>> days = [{"humidity": 85, "play": "no"}, {"humidity": 70, "play": "yes"}]
    >>> dataset(days, "play").features, dataset(days, "humidity", regression=True).labels
    (('humidity',), (85.0, 70.0))

    Three more arguments take a column, or the name of one. `groups` marks rows that belong together, such as one
    patient's, which cross-validation holds out together. `counts` says how many cases each row stands for, and gives
    the same table as writing each row out so many times. `extra` maps names to columns that stay with their rows.

    >>> data = dataset([[1], [2]], ["a", "b"], counts=[2, 1], extra={"treated": [True, False]})
    >>> data.labels, data.extra["treated"].tolist()
    (('a', 'a', 'b'), [True, True, False])
    """
    listed = None if names is None else [str(name) for name in in_order("names", names)]
    if listed is not None and len(set(listed)) < len(listed):
        raise PtreeError(f"names must list each column once, but is {listed}")
    if regression not in (True, False):
        raise PtreeError(f"regression must be True or False, not {regression!r}")
    if regression and (classes is not None or label_type not in (None, float)):
        raise PtreeError("with regression=True the target is a number, so it has no classes and no label_type")
    extras = {name: f"extra[{name!r}]" for name in extra_columns(extra)}
    others = {"y": y, "weights": weights, "groups": groups, "counts": counts}
    others |= {extras[name]: cells for name, cells in extra_columns(extra).items()}
    check_indexes(X=X, **others)
    roles = {role: name for role, name in others.items() if isinstance(name, str)}
    columns = X if isinstance(X, Table) else opened(X, whole=listed is None)

    if isinstance(columns, NamedColumns):
        source = read(columns, _features(columns, listed, roles))
        others |= {role: columns[name] for role, name in roles.items()}
        y = others["y"]
    elif roles and columns.size:
        role, name = roles.popitem()
        raise PtreeError(f"{role} must be a list or another sequence, not the str {name!r}: X has no named columns")
    else:
        source = _renamed(columns, listed)

    if not source.size:
        raise PtreeError("the table has no rows")
    name = roles.get("y", "y")
    own = roles.get("y") or _own_name(y, columns)
    if source.named and listed is None and own and own in source.names:
        _refuse_copy(read_column(own, y), source.columns[source.names.index(own)], source.places)
    labels: Column
    if regression:
        labels = as_quantities(read_column(name, y), source.places)
        if isinstance(labels, Coded):
            labels = Numbers(name, as_numbers(labels, source.places, "; a numeric target must be numbers"))
    else:
        labels = read_codes(name, y) if label_type is None else stated(read_codes(name, y), label_type)
        if classes is None:
            _refuse_measurements(labels)
        elif label_type is not None:
            given = stated(read_codes("classes", in_order("classes", classes)), label_type)
            classes = [as_label((*given.values, None)[code]) for code in given.codes]
    reading = TableSettings(own if source.named and own not in source.names else None)
    declared = declared_discrete(discrete, source.names)
    if source.from_frame and len(labels.cells if isinstance(labels, Numbers) else labels.codes) == source.size:
        index = getattr(X, "index", ())
        check_frame([*source.columns, labels], list(index[-6:]), source.size, declared)
    free = [each for each in source.columns if source.named and listed is None and each.name not in declared]
    ids = {each.name: each for each in free if holds_ids(each)}
    more = {role: read_column(role, cells) for role, cells in others.items() if role != "y" and cells is not None}
    row_weights = counted_weights(more.get("weights"), more.get("counts"), source)
    data = emptied(from_table(source, labels, row_weights, declared, classes, reading), ids)
    data = evolve(data, originals={**data.originals, **ids}, chosen=frozenset([*declared, *(listed or ())]))
    return with_companions(data, more.get("groups"), more.get("counts"), {name: more[extras[name]] for name in extras})


def _features(columns: NamedColumns, listed: list[str] | None, roles: dict[str, str]) -> list[str]:
    for role, name in roles.items():
        if name in (listed or ()) and not role.startswith("extra"):
            raise PtreeError(f"column {name!r} is {role}, so it cannot be among the features in names")
    return [name for name in columns.features if name not in roles.values()] if listed is None else listed


def _own_name(y: object, columns: NamedColumns | Table) -> str | None:
    """The name of a table's column. Arrow's have none, but are known by their memory."""

    def address(cells: object) -> object:
        chunks = getattr(cells, "chunks", None)
        return chunks and (chunks[0].offset, [each and each.address for each in chunks[0].buffers()])

    if isinstance(columns, NamedColumns) and hasattr(y, "num_chunks"):
        return next((name for j, name in enumerate(columns.names) if address(columns.at(j)) == address(y)), None)
    return None if (name := getattr(y, "name", None)) in (None, "") else str(name)


def _refuse_copy(target: Column, namesake: Column, places: Places) -> None:
    """With `dataset(frame, frame["label"])`, the tree would only read the answer off."""
    ours, theirs = as_coded(target, places), as_coded(namesake, places)
    if ours.values == theirs.values and np.array_equal(ours.codes, theirs.codes):
        raise PtreeError(f"y is also a feature, column {theirs.name!r} of X; drop it from X, or pass y={theirs.name!r}")


def _refuse_measurements(labels: Coded) -> None:
    """A categorical column has declared its classes."""
    if all(map(is_number, labels.values)):
        measured = are_measurements([as_float(cast(Real, label)) for label in labels.values], len(labels.codes))
    else:
        measured = hold_quantities(labels) and hold_measurements(text_counts(labels))
    if measured and not labels.ordered:
        raise PtreeError(
            f"the target {labels.name!r} holds {len(labels.values):,} different numbers; pass regression=True to "
            "predict them, or list them in classes if they are classes"
        )


def _renamed(source: Table, names: list[str] | None) -> Table:
    if names is None or not source.size:
        return source
    if source.named:
        return source.select(names)
    if len(names) != len(source.columns):
        raise PtreeError(f"there are {len(source.columns)} columns, so names must list {len(source.columns)} names")
    return evolve(source.renamed(names), named=True)
