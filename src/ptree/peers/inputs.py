"""Checks of what a user gives to a peer's `options` and `load`."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from numbers import Integral
from typing import Any, TypeAlias, TypeVar, cast

from attrs import Attribute

from ptree.data.values import is_number, matcher
from ptree.errors import PtreeError

T = TypeVar("T")
Validator: TypeAlias = Callable[[object, "Attribute[Any]", object], None]


def is_whole(value: object, least: float, most: float = inf) -> bool:
    return isinstance(value, Integral) and is_within(value, least, most)


def is_within(value: object, least: float = -inf, most: float = inf) -> bool:
    """Is this a finite number from `least` to `most`, inclusive?"""
    number = cast(float, value)
    return is_number(value) and least <= number <= most and abs(number) < inf


def must_be(expected: str, is_valid: Callable[[Any], object], flag: str = "") -> Validator:
    """An attrs validator that refuses a parameter by its name, and by its command-line flag if it has one."""

    def validate(instance: object, attribute: "Attribute[Any]", value: object) -> None:
        if not is_valid(value):
            raise PtreeError(f"{attribute.name}{f' ({flag})' if flag else ''} must be {expected}, not {value!r}")

    return validate


def one_of(*choices: object) -> Validator:
    listed = [repr(each) for each in choices if each is not None]
    return must_be(" or ".join(listed) if len(listed) < 3 else f"one of {', '.join(listed)}", choices.__contains__)


def refuse_others(peer: str, given: Mapping[str, object], ignored: Sequence[str], fixed: Mapping[str, object]) -> None:
    """Refuse each given option, unless it is `ignored` because it changes no tree, or has its `fixed` default."""
    for name, value in given.items():
        if name in fixed and not (type(value) is type(fixed[name]) and value == fixed[name]):
            raise PtreeError(f"{peer}'s {name}={value!r} is not supported, only {name}={fixed[name]!r}")
        if name not in fixed and name not in ignored:
            raise PtreeError(f"{name} is not a supported option of {peer}")


def spelled_as(theirs: Sequence[object], ours: Sequence[T]) -> tuple[T, ...]:
    """A peer's classes or values in its own order, each replaced by our spelling of it if we have one.

    >>> spelled_as(["2", "1", "3+"], [1, 2])
    (2, 1, '3+')
    """
    find = matcher(theirs)
    matches = {find(value): value for value in ours}
    return tuple(matches.get(position, cast(T, value)) for position, value in enumerate(theirs))
