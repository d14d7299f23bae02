"""`ptree.dataset`, which turns the caller's rows, array or frame into a table to grow a tree from."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, Unpack, overload

import numpy as np
from attrs import evolve

from ptree.data.columns import NO_CODE, Coded, Column, Numbers, Places, as_coded, as_numbers
from ptree.data.dataset import Dataset
from ptree.data.ids import holds_ids
from ptree.data.infer import Weights, infer_dataset
from ptree.data.kinds import is_continuous, typed
from ptree.data.labels import Scalars, Series, Typed, Untyped, with_label_type
from ptree.data.parsing import as_continuous
from ptree.data.parts import Parts, extra_columns, require_length
from ptree.data.stray_rows import check_rows
from ptree.data.table import NamedColumns, Rows, Table, check_indexes, open_rows, read_codes, read_column, read_table
from ptree.data.targets import holds_measurements
from ptree.data.values import as_label, in_order, is_number
from ptree.errors import PtreeError
from ptree.tree.notation import TableSettings
from ptree.tree.schema import L, unknown

if TYPE_CHECKING:
    from ptree.data.labels import Item

_LIKE_A_FRAME = Places(kind="frame")
"""A target's text is read as a frame's is, whatever `X` is, so that `$5` can be a number to predict."""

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
    `None` and NaN are missing. `names` names unnamed columns, or selects and orders named ones. Without `names`, an id
    column is left out. Classes and values are sorted, unless `classes` or an ordered categorical declares an order.

    >>> data = dataset([["sunny", 85], ["rain", None]], ["no", "yes"], names=["outlook", "humidity"])
    >>> data.schema.features
    (Discrete(name='outlook', values=('rain', 'sunny')), Continuous(name='humidity'))

    `y` and `weights` can name columns of `X`, which are then not features. `label_type` tells a type checker the type
    of the labels, and labels of another type are refused. With `regression`, `y` holds numbers to predict.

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
    extra = extra_columns(extra)
    extras = {name: f"extra[{name!r}]" for name in extra}
    others = {"y": y, "weights": weights, "groups": groups, "counts": counts}
    others |= {extras[name]: cells for name, cells in extra.items()}
    check_indexes(X=X, **others)
    roles = {role: name for role, name in others.items() if isinstance(name, str)}
    columns = X if isinstance(X, Table) else open_rows(X, whole=listed is None)

    if isinstance(columns, NamedColumns):
        source = read_table(columns, _feature_names(columns, listed, roles))
        others |= {role: columns[name] for role, name in roles.items()}
        y = others["y"]
    elif roles and columns.size:
        role, name = roles.popitem()
        raise PtreeError(f"{role} must be a list or another sequence, not the str {name!r}: X has no named columns")
    else:
        source = _renamed(columns, listed)

    if not source.size:
        raise PtreeError("the table has no rows")
    target_name = roles.get("y") or _target_name(y, columns)
    if source.named and listed is None and target_name and target_name in source.names:
        _refuse_copy(read_column(target_name, y), source.columns[source.names.index(target_name)], source.places)
    target = (read_column if regression else read_codes)(roles.get("y", "y"), y)
    require_length(len(target), source.size, "targets" if regression else "labels")
    if isinstance(target, Coded) and not regression:
        target, classes = _checked_labels(target, classes, label_type)
    declared = _declared_discrete(discrete, source.names)
    if source.places.kind == "frame":
        check_rows([*_row_names(X), *source.columns, target], source.places, declared, {})

    chosen = frozenset([*declared, *(listed or ())])
    ids = {each.name for each in source.columns if source.named and each.name not in chosen and holds_ids(each)}
    extra_cells = {name: read_column(role, others[role]) for name, role in extras.items()}
    given = (role for role in ("weights", "groups", "counts") if others[role] is not None)
    companions = {role: read_column(roles.get(role, role), others[role]) for role in given}
    parts = Parts(
        source, target, companions.get("weights"), companions.get("groups"), companions.get("counts"), extra_cells
    )

    def feature(column: Column, places: Places) -> Column:
        if column.name in ids:  # an id keeps its position but has no values, so that rows keep their width
            return Coded(column.name, (), np.full(len(column), NO_CODE))
        return typed(column, places, discrete=column.name in declared)

    parts = parts.typed(feature, _numeric_target if regression else lambda column, _: column)
    data = infer_dataset(
        parts, classes, TableSettings(target_name if source.named and target_name not in source.names else None)
    )
    id_columns = source.select(sorted(ids))  # kept in case another tree uses them as features
    id_columns = id_columns if data.source_rows is None else id_columns.take(data.source_rows)
    return evolve(data, originals={**data.originals, **{each.name: each for each in id_columns.columns}}, chosen=chosen)


def _feature_names(columns: NamedColumns, listed: list[str] | None, roles: dict[str, str]) -> list[str]:
    """The `listed` names or, by default, all the columns that have no other role."""
    for role, name in roles.items():
        if name in (listed or ()) and not role.startswith("extra"):
            raise PtreeError(f"column {name!r} is {role}, so it cannot also be listed in names as a feature")
    return [name for name in columns.features if name not in roles.values()] if listed is None else listed


def _target_name(y: object, columns: NamedColumns | Table) -> str | None:
    """The name that `y` carries. An Arrow column has no name, so it is found in `X` by its address in memory."""

    def address(cells: object) -> object:
        chunks = getattr(cells, "chunks", None)
        return chunks and (chunks[0].offset, [each and each.address for each in chunks[0].buffers()])

    if isinstance(columns, NamedColumns) and hasattr(y, "num_chunks"):
        return next((name for j, name in enumerate(columns.names) if address(columns.at(j)) == address(y)), None)
    return None if (name := getattr(y, "name", None)) in (None, "") else str(name)


def _refuse_copy(target: Column, feature: Column, places: Places) -> None:
    """Refuse a feature that equals the target, as in `dataset(frame, frame["label"])`. It would leak the answer."""
    ours, theirs = as_coded(target, places), as_coded(feature, places)
    if ours.values == theirs.values and np.array_equal(ours.codes, theirs.codes):
        raise PtreeError(f"y is also a feature, column {theirs.name!r} of X; drop it from X, or pass y={theirs.name!r}")


def _checked_labels(
    labels: Coded, classes: Iterable[object] | None, label_type: type[object] | None
) -> tuple[Coded, Iterable[object] | None]:
    """The labels and classes, checked against `label_type`. Labels that look like measurements are refused."""
    if label_type is not None:
        labels = with_label_type(labels, label_type)
    if classes is None and is_continuous(labels, _LIKE_A_FRAME) and holds_measurements(labels):
        raise PtreeError(
            f"the target {labels.name!r} holds {len(labels.values):,} different numbers; pass regression=True to "
            "predict them, or list them in classes if they are classes"
        )
    if classes is not None and label_type is not None:
        given = with_label_type(read_codes("classes", in_order("classes", classes)), label_type)
        classes = [as_label((*given.values, None)[code]) for code in given.codes]
    return labels, classes


def _numeric_target(column: Column, places: Places) -> Numbers:
    if is_continuous(column, _LIKE_A_FRAME):
        return as_continuous(column, places)
    return Numbers(column.name, as_numbers(column, places, "; a numeric target must be numbers"))


def _row_names(frame: object) -> list[Column]:
    """A pandas index of text, as a list of one column. The index is not a feature, but it may name a total."""
    index: Sequence[object] = getattr(frame, "index", [])
    if not len(index) or not isinstance(index[-1], str):
        return []
    with suppress(PtreeError):
        return [read_column("", index)]
    return []


def _declared_discrete(discrete: Collection[str | int], names: tuple[str, ...]) -> set[str]:
    """The names of the columns that `discrete` gives by name or position."""
    if isinstance(discrete, str) or not isinstance(discrete, Iterable):
        raise PtreeError(f"discrete must list the columns, as in discrete=[{discrete!r}]")
    declared = set()
    for key in discrete:
        if is_number(key) and key in range(-len(names), len(names)):
            if str(key) in names and names[int(key)] != str(key):
                raise PtreeError(
                    f"in discrete, {key} could be a column's name or its position; "
                    f"write {str(key)!r} or {names[int(key)]!r}"
                )
            declared.add(names[int(key)])
        elif (isinstance(key, str) or is_number(key)) and str(key) in names:
            declared.add(str(key))
        else:
            raise unknown("column", key, names)
    return declared


def _renamed(source: Table, names: list[str] | None) -> Table:
    """The table under the argument `names`, which selects named columns or gives names to unnamed ones."""
    if names is None or not source.size:
        return source
    if source.named:
        return source.select(names)
    if len(names) != len(source.columns):
        raise PtreeError(f"there are {len(source.columns)} columns, so names must list {len(source.columns)} names")
    return evolve(source.renamed(names), named=True)
