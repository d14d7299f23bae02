"""Decides which columns of a file are the features and which is the target."""

import re
from collections.abc import Callable, Container, Iterable
from shlex import quote
from typing import NamedTuple, TypeAlias

from attrs import evolve

from ptree.data.ids import holds_ids
from ptree.data.spelling import MISSING, loosely
from ptree.data.table import are_row_names
from ptree.data.values import matcher, shown
from ptree.files.sheet import Sheet
from ptree.tree.schema import Schema

_TARGET = re.compile(r"class|label|target|class[ _]?label|类别|标签")

Wanted: TypeAlias = Callable[[str], bool] | None
"""Given the name of an id, says whether to keep it as a feature."""


class Roles(NamedTuple):
    """Positions among a file's columns."""

    features: list[int]
    target: int
    ids: list[int]
    """The columns that were left out because they only identify rows."""


def training_roles(sheet: Sheet, wanted: Wanted = None) -> Roles:
    """By default the target is the last column, and the features are the others, except ids that are not `wanted`."""
    settings = sheet.settings
    ignored = {j for name in settings.ignore for j in sheet.find(name) or [sheet.position(name)]}
    rest = free_columns(sheet, ignored)
    if len(rest) < 2 and settings.features is None:
        raise sheet.error(
            f"a table needs a feature and a target, but the only columns are {[sheet.names[j] for j in rest]}; "
            "if there are more, pass --separator"
        )
    listed = None if settings.features is None else [sheet.position(name) for name in settings.features]
    if settings.target is not None:
        target = sheet.position(settings.target)
    else:
        target = _require_name(sheet, rest[-1] if rest else 0)
        named_like_target = [j for j in rest if _TARGET.fullmatch(loosely(sheet.names[j])) and j not in (listed or ())]
        if named_like_target and target not in named_like_target:
            other, last = sheet.names[named_like_target[0]], sheet.names[target]
            problem = f"the target could be {shown(other)} or the last column, {shown(last)}"
            raise sheet.error(f"{problem}; pass --target {quote(other)} or --target {quote(last)}")
        if without_ids(sheet, [target])[1]:
            raise sheet.error(f"the last column, {shown(sheet.names[target])}, is an id; name the target with --target")
    others = [j for j in rest if j != target]
    features, ids = (listed, []) if listed is not None else without_ids(sheet, others, wanted)
    return _refuse_two_roles(sheet, Roles(features, target, ids), ignored)


def free_columns(sheet: Sheet, taken: Iterable[int]) -> list[int]:
    """The columns that are not `taken`, and are not the weights, groups, counts or extra columns."""
    used = {*taken, *map(sheet.position, sheet.settings.companions)}
    return [j for j in sheet.in_use if j not in used]


def without_ids(sheet: Sheet, columns: list[int], wanted: Wanted = None) -> tuple[list[int], list[int]]:
    """Divide these columns into the features and the ids. An unnamed first column of row names is in neither list."""
    declared = set(map(sheet.position, sheet.settings.discrete))

    def is_left_out(j: int) -> bool:
        if not (name := sheet.names[j]):
            return j == 0 and are_row_names(sheet.columns[0])
        return j not in declared and holds_ids(sheet.columns[j]) and not (wanted and wanted(name))

    ids = list(filter(is_left_out, columns))
    return [_require_name(sheet, j) for j in columns if j not in ids], [j for j in ids if sheet.names[j]]


def features_in(sheet: Sheet, schema: Schema[object]) -> list[str]:
    """The names of a tree's features, except any left-out ids that the file lacks."""
    return [name for name in schema.names if name not in schema.left_out or sheet.find(name)]


def roles_like(sheet: Sheet, schema: Schema[object]) -> Roles:
    """The columns of a tree's features and target. An unnamed target is the column that holds the tree's classes."""
    chosen, target = [sheet.position(name) for name in features_in(sheet, schema)], sheet.settings.target
    if target is None and sheet.header_line != 0 and (target := schema.reading.target) and not sheet.find(target):
        raise sheet.error(f"there is no column {target!r}, the tree's target; add it, or name another with --target")
    if target is not None:
        return _refuse_two_roles(sheet, Roles(chosen, sheet.position(target), []))
    if not (rest := [j for j in free_columns(sheet, chosen) if sheet.names[j]]):
        raise sheet.error("there is no column of labels beside the tree's features")
    likely = rest if len(rest) == 1 else [j for j in rest if _holds_labels(sheet, j, schema)]
    if len(likely) > 1:
        first, second = (shown(sheet.names[j]) for j in likely[:2])
        raise sheet.error(f"the labels could be in column {first} or {second}; say which with --target")
    return _refuse_two_roles(sheet, Roles(chosen, (likely or rest)[-1], []))


def named_by_position(sheet: Sheet, schema: Schema[object], others: Container[str | None] = ()) -> Sheet:
    """Give the tree's feature names to the first columns of a file that has no header.

    If the features are called `x0`, `x1`, ..., the columns have those names already. An id before the features would
    silently shift them all. So the column after the features must hold the labels, or be among the `others` that the
    user named.
    """
    if sheet.header_line != 0:
        return sheet
    width = len(schema.names)
    expected = [
        sheet.names[j] in others or set(sheet.first(j, 200)) <= MISSING or _holds_labels(sheet, j, schema)
        for j in sheet.in_use
        if j >= width
    ] or [True]
    if set(schema.names) <= set(sheet.names):
        fits = any(expected) or set(schema.names) != set(sheet.names[:width])
    else:
        fits = expected[0] and width <= len(sheet.names)
        renamed = (evolve(column, name=name) for column, name in zip(sheet.columns, schema.names, strict=False))
        sheet = evolve(sheet, columns=(*renamed, *sheet.columns[width:]))
    if not fits:
        raise sheet.error(
            f"the rows have {len(sheet.columns)} cells, but the tree has {width} features; without a header, they "
            f"must come first and be followed by nothing, or by the labels{' that --target names' * schema.regression}"
        )
    return sheet


def _holds_labels(sheet: Sheet, j: int, schema: Schema[object]) -> bool:
    """Could column `j` be the tree's target? Any numbers could be a numeric target, so only its name can tell."""
    if schema.regression:
        return sheet.header_line != 0 or sheet.names[j] == schema.reading.target
    match, spellings = matcher(schema.classes), {loosely(str(label)) for label in schema.classes}
    cells = sheet.first(j, 200)
    return 2 * sum(match(cell) is not None or loosely(cell) in spellings for cell in cells) > len(cells)


def _require_name(sheet: Sheet, j: int) -> int:
    """The position `j`, after checking that the column has a name and that no other column shares it."""
    if not sheet.names[j]:
        cell = next(filter(None, sheet.first(j, sheet.size)), "")
        raise sheet.error(
            f"column {j + 1} holds {shown(cell)} but has no name; name it or remove it, or, if this line is a title, "
            "give the header's line with --header"
        )
    return sheet.position(sheet.names[j])


def _refuse_two_roles(sheet: Sheet, roles: Roles, ignored: Iterable[int] = ()) -> Roles:
    """Refuse a column that has two roles."""
    settings, uses = sheet.settings, dict.fromkeys(ignored, "ignored")
    named = {"the weights": settings.weights, "the groups": settings.groups, "the counts": settings.counts}
    wanted = [(roles.target, "the target")]
    wanted += [(sheet.position(name), use) for use, name in named.items() if name is not None]
    for j, use in [*wanted, *((j, "a feature") for j in roles.features)]:
        if j in uses:
            raise sheet.error(f"column {shown(sheet.names[j])} cannot be both {uses[j]} and {use}")
        uses[j] = use
    return roles
