"""Which columns of a sheet are the features, the target and the weights."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from attrs import evolve

from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.files.cells import MISSING, Reader
from ptree.files.numbers import is_number
from ptree.files.sheet import Sheet, Texts
from ptree.files.spelling import loosely, shown, tidy
from ptree.tree.schema import Schema

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计"})


class Roles(NamedTuple):
    """Positions among a sheet's columns."""

    features: list[int]
    target: int
    weights: int | None


def listed(names: Iterable[str], argument: str) -> list[str]:
    """An argument that lists texts. One text alone would be read letter by letter."""
    items = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    if isinstance(names, str) or not all(isinstance(item, str) for item in items):
        if argument not in ("classes", "missing") and not isinstance(names, str):
            raise PtreeError(f"{argument} must be a list of texts: the columns' names, as the header has them")
        raise PtreeError(f"{argument} must be a list of texts, as in {argument}={[str(item) for item in items[:3]]}")
    if argument in ("features", "classes") and isinstance(names, set | frozenset):
        raise PtreeError(f"{argument} must be a list, not a set: its order decides ties")
    return items


def training_roles(
    sheet: Sheet, target: str | None, weights: str | None, features: Sequence[str] | None, ignore: Sequence[str]
) -> Roles:
    """By default the target is the last column, and the features are the others."""
    weight = None if weights is None else sheet.position(weights)
    ignored = {j for name in ignore for j in sheet.positions(name)}
    rest = [j for j in sheet.in_use if j != weight and j not in ignored]
    if len(rest) < 2 and features is None:
        raise sheet.error(
            f"a table needs a feature and a target, but the only columns are {[sheet.names[j] for j in rest]}; "
            "if other characters than , ; | or tab separate them, pass --separator"
        )
    label = sheet.position(target) if target is not None else _named(sheet, rest[-1] if rest else 0)
    if features is None:
        chosen = [_named(sheet, j) for j in rest if j != label and not _holds_row_names(sheet, j)]
    else:
        chosen = [sheet.position(name) for name in features]
    return _distinct(sheet, Roles(chosen, label, weight), ignored)


def roles_like(
    sheet: Sheet, features: Sequence[str], classes: Sequence[object], target: str | None, weights: str | None
) -> Roles:
    """The features are a tree's. By default the target is the other column that holds the tree's classes."""
    chosen = [sheet.position(name) for name in features]
    weight = None if weights is None else sheet.position(weights)
    if target is not None:
        return _distinct(sheet, Roles(chosen, sheet.position(target), weight))
    taken = {*chosen, weight}
    rest = [j for j in sheet.in_use if sheet.names[j] and j not in taken]
    if not rest:
        raise sheet.error("there is no column of labels beside the tree's features")
    likely = rest if len(rest) == 1 else [j for j in rest if _holds_classes(sheet, j, classes)]
    if len(likely) > 1:
        first, second = (shown(sheet.names[j]) for j in likely[:2])
        raise sheet.error(f"the labels could be in column {first} or {second}; say which with --target")
    return _distinct(sheet, Roles(chosen, (likely or rest)[-1], weight))


def named_by_position(sheet: Sheet, schema: Schema[object], others: Container[str | None] = ()) -> Sheet:
    """A file without a header has the tree's features first, unless they are its own `x0`, `x1`, ...

    An id before the features would shift them all unseen. So what follows them must be the labels, or be among the
    `others` that the user named.
    """
    if sheet.header_line:
        return sheet
    width = len(schema.names)
    further = [j for j in sheet.in_use if j >= width]
    expected = [sheet.names[j] in others or _may_be_labels(sheet, j, schema.classes) for j in further] or [True]
    if set(schema.names) <= set(sheet.names):
        fits = any(expected) or set(schema.names) != set(sheet.names[:width])
    else:
        fits = expected[0] and width <= len(sheet.names)
        sheet = evolve(sheet, names=(*schema.names, *sheet.names[width:]))
    if not fits:
        raise sheet.error(
            f"the rows have {len(sheet.columns)} cells, but the tree has {width} features; without a header, they "
            "must come first and be followed by nothing, or by the labels"
        )
    return sheet


def check_header(reader: Reader) -> None:
    """Refuse a header that reads like one more row."""
    sheet = reader.sheet

    def is_like_its_column(j: int) -> bool:
        name = sheet.names[j]
        if not name or name in reader.markers:
            return True
        cells = set(sheet.columns[j].first(2000)) - reader.markers
        return name in cells or (is_number(name) and all(map(is_number, cells)))

    alike = list(map(is_like_its_column, range(len(sheet.names))))
    # Years and positions are fair names, and so is `spam` over a column of `spam` and `ham`.
    numbers = [(len(name), name) for name in sheet.names if is_number(name)]
    counting = len(numbers) > 1 and all(name.isdecimal() for _, name in numbers) and numbers == sorted(set(numbers))
    if (2 * sum(alike) > len(alike) and alike[-1]) or (2 * sum(alike) >= len(alike) and numbers and not counting):
        raise sheet.error(
            "this line looks like a row, not like the names of the columns; add a header, or pass --header 0 if "
            f"there is none or --header {sheet.header_line} if this is it"
        )


def check_first_row(reader: Reader) -> None:
    """Refuse a first row that reads like a header: in every column, a word that comes once above values that repeat."""
    sheet = reader.sheet

    def starts_with_a_name(texts: Texts) -> bool:
        first, *rest = texts.first(2000)
        repeats = len(rest) >= max(4, 2 * len(set(rest)))
        return repeats and first not in reader.markers and not is_number(first) and first not in rest

    if all(map(starts_with_a_name, sheet.columns)):
        line = (sheet.places.lines or ())[0]
        raise sheet.error(
            f"this line could be a title, since line {line} looks like the names of the columns; "
            f"pass --header {line} if it is, or --header {sheet.header_line} if it is the header"
        )


def check_last_row(sheet: Sheet, declared: Container[int]) -> None:
    """Refuse the row of totals that ends many spreadsheets."""
    for j, texts in enumerate(sheet.columns):
        if cell := tidy(texts.packed.rpartition("\0")[2]):
            if loosely(cell).rstrip(":") in _TOTALS and j not in declared and texts.index(cell) == sheet.size - 1 > 1:
                problem = (
                    "seems to start a row of totals; remove it, or pass --discrete with this column if it is a value"
                )
                raise sheet.places.error(sheet.names[j], sheet.size - 1, f"{shown(cell)} {problem}")
            return


def _may_be_labels(sheet: Sheet, j: int, classes: Sequence[object]) -> bool:
    return set(sheet.columns[j].first(200)) <= MISSING or _holds_classes(sheet, j, classes)


def _holds_classes(sheet: Sheet, j: int, classes: Sequence[object]) -> bool:
    match, spellings = matcher(classes), {loosely(str(label)) for label in classes}
    cells = sheet.columns[j].first(200)
    return 2 * sum(match(cell) is not None or loosely(cell) in spellings for cell in cells) > len(cells)


def _holds_row_names(sheet: Sheet, j: int) -> bool:
    """pandas and R write the names of the rows first, under no name."""
    return j == 0 and not sheet.names[0] and len(set(sheet.columns[0].unpack())) == sheet.size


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
        if j is not None:
            if j in uses:
                raise sheet.error(f"column {shown(sheet.names[j])} cannot be both {uses[j]} and {use}")
            uses[j] = use
    return roles
