"""Which columns of a sheet are the features, the target and the weights."""

import re
from collections.abc import Callable, Container, Iterable
from shlex import quote
from typing import NamedTuple, TypeAlias

from attrs import evolve

from ptree.data.ids import is_id
from ptree.data.spelling import MISSING, loosely
from ptree.data.values import matcher, shown
from ptree.files.cells import Reader
from ptree.files.sheet import Sheet
from ptree.tree.schema import Schema

_TARGET = re.compile(r"class|label|target|class[ _]?label|类别|标签")


Wanted: TypeAlias = Callable[[str], bool] | None
"""Says of an id's name whether to keep it all the same."""


class Roles(NamedTuple):
    """Positions among a sheet's columns."""

    features: list[int]
    target: int
    weights: int | None
    ids: list[int]
    """The columns that were left out because they only tell rows apart."""


def training_roles(reader: Reader, wanted: Wanted = None) -> Roles:
    """By default the target is the last column, and the features are the others, less any ids that are not `wanted`."""
    sheet, settings = reader.sheet, reader.settings
    weight = None if settings.weights is None else sheet.position(settings.weights)
    ignored = {j for name in settings.ignore for j in sheet.find(name) or [sheet.position(name)]}
    companions = set(map(sheet.position, settings.companions))
    rest = [j for j in sheet.in_use if j != weight and j not in ignored and j not in companions]
    if len(rest) < 2 and settings.features is None:
        raise sheet.error(
            f"a table needs a feature and a target, but the only columns are {[sheet.names[j] for j in rest]}; "
            "if there are more, say what parts them with --separator"
        )
    listed = None if settings.features is None else [sheet.position(name) for name in settings.features]
    if settings.target is not None:
        target = sheet.position(settings.target)
    else:
        target = _named(sheet, rest[-1] if rest else 0)
        called = [j for j in rest if _TARGET.fullmatch(loosely(sheet.names[j])) and j not in (listed or ())]
        if called and target not in called:
            other, last = sheet.names[called[0]], sheet.names[target]
            problem = f"the target could be {shown(other)} or the last column, {shown(last)}"
            raise sheet.error(f"{problem}; pass --target {quote(other)} or --target {quote(last)}")
        if less_ids(reader, [target])[1]:
            raise sheet.error(f"the last column, {shown(sheet.names[target])}, is an id; name the target with --target")
    features, ids = (listed, []) if listed is not None else less_ids(reader, [j for j in rest if j != target], wanted)
    return _distinct(sheet, Roles(features, target, weight, ids), ignored)


def less_ids(reader: Reader, columns: list[int], wanted: Wanted = None) -> tuple[list[int], list[int]]:
    """The columns that are features, and those whose name and cells both say that they only tell rows apart."""
    sheet = reader.sheet
    declared = set(map(sheet.position, reader.settings.discrete))

    def is_left_out(j: int) -> bool:
        name = sheet.names[j]
        if not name:  # pandas and R write the names of the rows first, under no name
            return j == 0 and len(set(sheet.columns[0].unpack())) == sheet.size
        return j not in declared and is_id(name, lambda: reader.counts(j), sheet.size) and not (wanted and wanted(name))

    ids = list(filter(is_left_out, columns))
    return [_named(sheet, j) for j in columns if j not in ids], [j for j in ids if sheet.names[j]]


def features_in(sheet: Sheet, schema: Schema[object]) -> list[str]:
    """A tree's features, less those that it left out and the file lacks."""
    return [name for name in schema.names if name not in schema.left_out or sheet.find(name)]


def roles_like(reader: Reader, schema: Schema[object]) -> Roles:
    """The features are a tree's. If it does not know its target's name, that is the column that holds its classes."""
    sheet, target, weights = reader.sheet, reader.settings.target, reader.settings.weights
    chosen = [sheet.position(name) for name in features_in(sheet, schema)]
    weight = None if weights is None else sheet.position(weights)
    if target is None and (own := schema.reading.target) is not None and sheet.header_line != 0:
        if not sheet.find(own):
            raise sheet.error(f"there is no column {own!r}, the tree's target; add it, or name another with --target")
        target = own
    if target is not None:
        return _distinct(sheet, Roles(chosen, sheet.position(target), weight, []))
    taken = {*chosen, weight, *map(sheet.position, reader.settings.companions)}
    if not (rest := [j for j in sheet.in_use if sheet.names[j] and j not in taken]):
        raise sheet.error("there is no column of labels beside the tree's features")
    likely = rest if len(rest) == 1 else [j for j in rest if _holds_labels(sheet, j, schema)]
    if len(likely) > 1:
        first, second = (shown(sheet.names[j]) for j in likely[:2])
        raise sheet.error(f"the labels could be in column {first} or {second}; say which with --target")
    return _distinct(sheet, Roles(chosen, (likely or rest)[-1], weight, []))


def named_by_position(sheet: Sheet, schema: Schema[object], others: Container[str | None] = ()) -> Sheet:
    """A file without a header has the tree's features first, unless they are its own `x0`, `x1`, ...

    An id before the features would shift them all unseen. So what follows them must be the labels, or be among the
    `others` that the user named.
    """
    if sheet.header_line != 0:
        return sheet
    width = len(schema.names)
    expected = [
        sheet.names[j] in others or set(sheet.columns[j].first(200)) <= MISSING or _holds_labels(sheet, j, schema)
        for j in sheet.in_use
        if j >= width
    ] or [True]
    if set(schema.names) <= set(sheet.names):
        fits = any(expected) or set(schema.names) != set(sheet.names[:width])
    else:
        fits = expected[0] and width <= len(sheet.names)
        sheet = evolve(sheet, names=(*schema.names, *sheet.names[width:]))
    if not fits:
        raise sheet.error(
            f"the rows have {len(sheet.columns)} cells, but the tree has {width} features; without a header, they "
            f"must come first and be followed by nothing, or by the labels{' that --target names' * schema.regression}"
        )
    return sheet


def _holds_labels(sheet: Sheet, j: int, schema: Schema[object]) -> bool:
    """Numbers could be anything, so a numeric target is known only by its name."""
    if schema.regression:
        return sheet.header_line != 0 or sheet.names[j] == schema.reading.target
    match, spellings = matcher(schema.classes), {loosely(str(label)) for label in schema.classes}
    cells = sheet.columns[j].first(200)
    return 2 * sum(match(cell) is not None or loosely(cell) in spellings for cell in cells) > len(cells)


def _named(sheet: Sheet, j: int) -> int:
    if not sheet.names[j]:
        cell = next(filter(None, sheet.columns[j]), "")
        raise sheet.error(
            f"column {j + 1} holds {shown(cell)} but has no name; name it or remove it, or, if this line is a title, "
            "give the header's line with --header"
        )
    return sheet.position(sheet.names[j])


def _distinct(sheet: Sheet, roles: Roles, ignored: Iterable[int] = ()) -> Roles:
    uses = dict.fromkeys(ignored, "ignored")
    wanted = [(roles.target, "the target"), (roles.weights, "the weights"), *((j, "a feature") for j in roles.features)]
    for j, use in wanted:
        if j in uses:
            raise sheet.error(f"column {shown(sheet.names[j])} cannot be both {uses[j]} and {use}")
        if j is not None:
            uses[j] = use
    return roles
