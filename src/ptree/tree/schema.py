"""The description of features and classes that a table and all the nodes of its tree share."""

from difflib import get_close_matches
from functools import cached_property
from typing import Generic, TypeAlias, TypeVar

from attrs import frozen

from ptree.errors import PtreeError

L = TypeVar("L")
L_co = TypeVar("L_co", covariant=True)

Value: TypeAlias = str | int | float | bool
"""A value of a discrete feature."""


@frozen
class Continuous:
    """A feature whose values are numbers, split by thresholds."""

    name: str


@frozen(cache_hash=True)
class Discrete:
    """A feature with a fixed list of values, whose order settles ties."""

    name: str
    values: tuple[Value, ...]

    @cached_property
    def codes(self) -> dict[Value, int]:
        """The position of each value."""
        return {value: code for code, value in enumerate(self.values)}

    def code(self, value: Value) -> int:
        if value not in self.codes:
            raise PtreeError(f"feature {self.name!r} has no value {value!r}")
        return self.codes[value]


Feature: TypeAlias = Continuous | Discrete


@frozen(cache_hash=True)
class Schema(Generic[L_co]):
    """Features and classes, each in the order that settles ties.

    >>> schema = Schema((Discrete("windy", (False, True)), Continuous("humidity")), ("no", "yes"))
    >>> schema.names, schema.position("humidity"), schema["windy"].values
    (('windy', 'humidity'), 1, (False, True))
    """

    features: tuple[Feature, ...]
    classes: tuple[L_co, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def all_continuous(self) -> bool:
        return all(isinstance(feature, Continuous) for feature in self.features)

    def position(self, name: str) -> int:
        if name not in self.positions:
            raise unknown("feature", name, self.names)
        return self.positions[name]

    def __getitem__(self, name: str) -> Feature:
        return self.features[self.position(name)]


def unknown(what: str, name: object, names: tuple[str, ...]) -> PtreeError:
    """The error for a name that is not among `names`."""
    if close := get_close_matches(str(name), names, n=1):
        return PtreeError(f"there is no {what} {name!r}; did you mean {close[0]!r}?")
    listed = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
    return PtreeError(f"there is no {what} {name!r}; there are {listed or 'none'}")
