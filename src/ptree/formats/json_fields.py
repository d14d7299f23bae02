"""Checked access to parsed JSON, which may hold anything."""

import sys
from collections.abc import Mapping, Sequence
from typing import TypeVar

from ptree.data.values import plain
from ptree.errors import PtreeError
from ptree.tree.schema import Value

T = TypeVar("T")

LARGEST = sys.float_info.max


def brief(found: object) -> str:
    """What was found, in a few words however large it is.

    >>> brief("yes"), brief(None), brief([[]]), brief(10**5000)
    ("'yes'", 'null', 'a list', 'a huge number')
    """
    match found:
        case None:
            return "null"
        case bool():
            return str(found).lower()
        case int() if abs(found) > 10**30:
            return "a huge number"
        case int() | float():
            return repr(found)
        case str():
            return repr(found[:60]) + "..." * (len(found) > 60)
    return "an object" if isinstance(found, Mapping) else f"a {type(found).__name__}"


def wrong(what: str, expected: str, found: object) -> PtreeError:
    return PtreeError(f"{what} must be {expected}, not {brief(found)}")


def required(entry: Mapping[str, object], key: str) -> object:
    if key not in entry:
        raise PtreeError(f'"{key}" is missing')
    return entry[key]


def as_object(found: object, what: str) -> Mapping[str, object]:
    if not isinstance(found, dict | Mapping):
        raise wrong(what, "an object", found)
    return found


def as_list(found: object, what: str) -> Sequence[object]:
    if not isinstance(found, list | tuple):
        raise wrong(what, "a list", found)
    return found


def as_text(found: object, what: str) -> str:
    if not isinstance(found, str):
        raise wrong(what, "a string", found)
    return found


def as_choice(found: object, what: str, choices: Sequence[T]) -> T:
    """One of some words. `None` among them makes it optional."""
    if not isinstance(found, str | None) or found not in choices:
        *others, last = (f'"{each}"' for each in choices if each)
        raise wrong(what, f"{', '.join(others)} or {last}", found)
    return choices[choices.index(found)]


def as_number(found: object, what: str) -> float:
    if isinstance(found, bool) or not isinstance(found, int | float) or not abs(found) <= LARGEST:
        raise wrong(what, "a finite number", found)
    return float(found)


def as_position(found: object, what: str, size: int) -> int:
    """A place in a list of this size. JSON has one kind of number, so 2.0 will do for 2."""
    if isinstance(found, bool) or not isinstance(found, int | float) or not 0 <= found < size or found % 1:
        raise wrong(what, f"a whole number from 0 to {size - 1}", found)
    return int(found)


def as_value(found: object, what: str) -> Value:
    """A class or a discrete value (rule 14.2)."""
    if not (isinstance(found, str) or (isinstance(found, int | float) and abs(found) <= LARGEST)):
        raise wrong(what, "a string, a finite number or a boolean", found)
    return found


def stored(value: object) -> Value:
    """A class or a discrete value as JSON holds it."""
    simple = plain(value)
    return as_value(value if simple is None else simple, "a class or value to be stored")


def identity(value: Value | None) -> tuple[bool, Value | None]:
    """What makes two values the same: 1 and 1.0 are one value, but `true` is another."""
    return isinstance(value, bool), value


def distinct(items: Sequence[T], what: str) -> tuple[T, ...]:
    seen: set[T] = set()
    for item in items:
        if item in seen:
            raise PtreeError(f"{what} {brief(item)} is listed twice")
        seen.add(item)
    return tuple(items)
