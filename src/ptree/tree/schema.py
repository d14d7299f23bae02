"""The description of features and classes that a table and all the nodes of its tree share."""

from difflib import get_close_matches
from functools import cached_property
from typing import Generic, Literal, TypeAlias, TypeVar

from attrs import field, frozen

from ptree.errors import PtreeError

L = TypeVar("L")
L_co = TypeVar("L_co", covariant=True)

Value: TypeAlias = str | int | float | bool
"""A value of a discrete feature."""

NumericCriterion: TypeAlias = Literal["squared_error", "absolute_error", "poisson"]

Prices: TypeAlias = tuple[tuple[float, ...], ...]
"""`prices[i][j]` is the cost of taking class `i` for class `j`."""


class _Stored:
    """Unpickles through the constructor, so that a field that is younger than the pickle gets its default."""

    __slots__ = ()

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in getattr(self, "__match_args__", ())}

    def __setstate__(self, state: dict[str, object]) -> None:
        type(self).__init__(self, **state)


@frozen(getstate_setstate=False)
class Continuous(_Stored):
    """A feature whose values are numbers, split by thresholds."""

    name: str
    unit: str | None = field(default=None, repr=False)
    """How a number was written, with `{}` in its place: `{}%`, `${}` or `{} kg`."""
    dates: str | None = field(default=None, repr=False)
    """If the numbers are dates, as seconds since 1970 in UTC: how they were spelt."""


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


@frozen(cache_hash=True, getstate_setstate=False)
class Schema(_Stored, Generic[L_co]):
    """Features and classes, each in the order that settles ties.

    >>> schema = Schema((Discrete("windy", (False, True)), Continuous("humidity")), ("no", "yes"))
    >>> schema.names, schema.position("humidity"), schema["windy"].values
    (('windy', 'humidity'), 1, (False, True))
    """

    features: tuple[Feature, ...]
    classes: tuple[L_co, ...]
    """Empty if the target is a number."""
    criterion: NumericCriterion | None = field(default=None, repr=False)
    """If the target is a number: what a leaf's answer minimises (rule 15.2)."""
    costs: Prices | None = field(default=None, repr=False)
    """The price of each mistake, unless all cost 1 (rule 17)."""

    @property
    def regression(self) -> bool:
        """Whether the target is a number."""
        return self.criterion is not None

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
