"""Single cells: which are missing, how they sort, and when two of them mean the same."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum
from math import inf, nan
from numbers import Real
from typing import SupportsFloat, TypeVar

import numpy as np

from ptree.errors import PtreeError
from ptree.tree.schema import Value

T = TypeVar("T")


def is_missing(cell: object) -> bool:
    """Is this `None`, NaN, or a null of pandas or of a masked array?

    >>> [is_missing(cell) for cell in (None, float("nan"), "None", 0)]
    [True, True, False, False]
    """
    if isinstance(cell, Decimal):
        return cell.is_nan()
    if isinstance(cell, float | np.floating | np.datetime64):
        return bool(cell != cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant")


def is_number(cell: object) -> bool:
    """Booleans and Enum members are not numbers here, though Python can add them."""
    return isinstance(cell, Real | Decimal) and not isinstance(cell, bool | Enum)


def is_amount(value: object) -> bool:
    """Is this a finite number, 0 or more?"""
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= as_float(value) < inf


def plain(cell: object) -> Value | None:
    """A cell as a str, int, float or bool, which JSON can hold. A cell of any other kind gives `None`.

    >>> plain(np.int64(3)), plain(Enum("Colour", {"RED": "red"}).RED), plain([1])
    (3, 'red', None)
    """
    if type(cell) is str or type(cell) is float or type(cell) is int:
        return cell
    if isinstance(cell, Enum):
        return cell.value if isinstance(cell.value, Value) else cell.name
    if isinstance(cell, np.bool_ | np.str_ | np.integer):
        return plain(cell.item())
    if isinstance(cell, Value) and not isinstance(cell, np.floating):
        return cell
    if not isinstance(cell, Real | Decimal):
        return None
    number = as_float(cell)
    return int(cell) if 2**53 <= abs(number) < inf and number != cell else number  # type: ignore[arg-type]


def as_float(number: SupportsFloat) -> float:
    """The nearest float64, which may be infinite."""
    try:
        return float(number)
    except OverflowError:
        return inf
    except ValueError:  # a signalling NaN
        return nan


def in_order(name: str, items: Iterable[T]) -> list[T]:
    """An argument whose order matters, as a list. A set, a mapping or a text is refused."""
    if isinstance(items, np.ndarray) and items.ndim == 1:
        listed: list[T] = items.tolist()
        return listed
    unfit = isinstance(items, str | bytes | Mapping | set | frozenset) or getattr(items, "ndim", 1) != 1
    if unfit or not isinstance(items, Iterable):
        shape = f" of shape {items.shape}" if hasattr(items, "shape") else ""
        raise PtreeError(f"{name} must be a list or another sequence, not a {type(items).__name__}{shape}")
    return list(items)


def as_value(cell: object) -> Value | None:
    """A cell as a discrete value. 2.0 becomes 2, so that a column means the same with and without a NaN in it."""
    value = plain(cell)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53 else value


def as_label(cell: object) -> object:
    """A cell as a class: a plain Python value, or a member of an Enum."""
    return cell if isinstance(cell, Enum) else plain(cell)


def shown(cell: str) -> str:
    """A cell as a message quotes it."""
    return repr(cell if len(cell) <= 60 else cell[:57] + "...")


def sort_key(cell: object) -> tuple[bool, Value | None]:
    """The key that sorts numbers first, by size, and then texts by code point."""
    value = plain(cell)
    return isinstance(value, str), value


def matcher(
    known: Sequence[object], loosely: Callable[[str], str] | None = None, by_number: bool = False
) -> Callable[[object], int | None]:
    """A function that gives a cell's position among the `known` values or classes, or `None` if none matches.

    A text matches the number that it spells. Two texts that spell one number, such as `1` and `01`, match only with
    `by_number`. As a last resort, texts are compared after `loosely` has been applied to them. That step is skipped if
    it would make two known values equal.

    >>> matcher([0, 1])("1"), matcher(["1", "2", "3+"])(2.0), matcher(["false", "true"])("1"), matcher(["1"])("01")
    (1, 1, 1, None)
    >>> matcher(["no", "yes"], str.lower)("YES"), matcher(["a", "A", "yes"], str.lower)("YES")
    (1, None)
    """
    values = [plain(value) for value in known]
    exact = {value: code for code, value in enumerate(values)}
    meanings: dict[Value | None, int | None] = {}
    for code, value in enumerate(values):
        meaning = meaning_of(value)
        meanings[meaning] = None if meaning in meanings else code
    texts = {value: code for value, code in exact.items() if isinstance(value, str)}
    members = [(code, member) for code, member in enumerate(known) if isinstance(member, Enum)]
    # A file has an Enum member as its value, its name, or `Size.SMALL` as pandas writes it.
    names = {name: code for code, member in members for name in (member.name, f"{type(member).__name__}.{member.name}")}
    forms: dict[str, int] = {}

    def match(cell: object) -> int | None:
        value = plain(cell)
        if value in exact:
            return exact[value]
        if value in names:
            return names[value]
        meaning = meaning_of(value)
        code = meanings.get(meaning)
        if code is not None:
            is_truth = isinstance(meaning, bool) or isinstance(meaning_of(values[code]), bool)
            if by_number or is_truth or not (isinstance(value, str) and isinstance(values[code], str)):
                return code
        if not loosely or not isinstance(value, str):
            return None
        if not forms:  # built on first use, because most tables never need it
            forms.update((loosely(unquoted(text)), code) for text, code in texts.items())
        return forms.get(loosely(unquoted(value))) if len(forms) == len(texts) else None

    return match


def unquoted(text: str) -> str:
    """A text without its single quotes. Weka writes `'part time'`, and most programs keep those quotes."""
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text


def meaning_of(value: Value | None) -> Value | None:
    """The number or boolean that a text spells. Any other value is returned unchanged."""
    if not isinstance(value, str):
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    try:
        return int(value) if value.lstrip("+-").isdecimal() else float(value)
    except ValueError:
        return value
