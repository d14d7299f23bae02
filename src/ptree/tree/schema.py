"""The description of features and classes that a table and all the nodes of its tree share."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import count
from typing import Generic, Literal, TypeAlias, TypeVar

from attrs import field, frozen

from ptree.errors import PtreeError

T = TypeVar("T")
L = TypeVar("L")
L_co = TypeVar("L_co", covariant=True)

Value: TypeAlias = str | int | float | bool
"""A value of a discrete feature."""

NumericCriterion: TypeAlias = Literal["squared_error", "absolute_error", "poisson"]

Prices: TypeAlias = tuple[tuple[float, ...], ...]
"""`prices[i][j]` is the cost of taking class `i` for class `j`."""


Mark: TypeAlias = Literal[".", ","]
"""A decimal mark."""

Spelling: TypeAlias = Literal["exact", "loose"]
"""Whether `Yes` and `yes` are two values or one."""

TIME_OF_DAY = "time"

DAY = 24 * 60 * 60


class _Positions(dict[T, int]):
    """The position of each of some items. To ask for any other is a `PtreeError`."""

    def __init__(self, items: Iterable[T], error: Callable[[T], PtreeError]) -> None:
        super().__init__(zip(items, count()))
        self.error = error

    def __missing__(self, item: T) -> int:
        raise self.error(item)


def _no_such_value(feature: str, value: Value) -> PtreeError:
    return PtreeError(f"feature {feature!r} has no value {value!r}")


class _Stored:
    """Unpickles through the constructor, so that a field that is younger than the pickle gets its default."""

    __slots__ = ()

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in getattr(self, "__match_args__", ())}

    def __setstate__(self, state: dict[str, object]) -> None:
        type(self).__init__(self, **state)


def unit_name(unit: str | None) -> str:
    """What is left of a unit when its place, its spacing and a plural do not count.

    >>> unit_name("{} years"), unit_name("€{}"), unit_name("{} €"), unit_name("{}ms"), unit_name(None)
    ('year', '€', '€', 'ms', '')
    """
    name = (unit or "").replace("{}", "").replace(" ", "").removesuffix(".")
    return name.removesuffix("s") if len(name) > 2 and name.isalpha() else name


@frozen(getstate_setstate=False)
class Continuous(_Stored):
    """A feature whose values are numbers, split by thresholds. What they measure counts in `==`; spelling does not.

    >>> Continuous("x", "€{}") == Continuous("x", "{} €", decimal=","), Continuous("x", "€{}") == Continuous("x", "${}")
    (True, False)
    """

    name: str
    unit: str | None = field(default=None, eq=unit_name, repr=False)
    """How a number was written, with `{}` in its place: `{}%`, `${}` or `{} kg`."""
    dates: str | None = field(default=None, eq=lambda spelling: spelling and spelling == TIME_OF_DAY, repr=False)
    """If the numbers are dates, as seconds since 1970 in UTC, their spelling: an order such as `d/m/y`, `iso` if none
    was needed, or `time` for times of day, which fall on the first day of 1970."""
    decimal: Mark | None = field(default=None, eq=False, repr=False)
    """The decimal mark of its file, which settles what `1.200` is in the next one."""
    clock: bool = field(default=False, eq=False, repr=False)
    """Whether its dates have times of day, so that a cut at noon is not one between two days."""


@frozen(cache_hash=True, getstate_setstate=False)
class Discrete(_Stored):
    """A feature with a fixed list of values, whose order settles ties."""

    name: str
    values: tuple[Value, ...]
    codes: dict[Value, int] = field(init=False, eq=False, repr=False)
    """The position of each value."""

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "codes", _Positions(self.values, partial(_no_such_value, self.name)))


Feature: TypeAlias = Continuous | Discrete
"""A column that a tree may test."""


@frozen(getstate_setstate=False)
class Reading(_Stored):
    """How a tree's file was read, so that new rows are read in the same way. `None` is for what nobody said."""

    target: str | None = None
    """The name of the target's column."""
    missing: tuple[str, ...] | None = None
    """The cells that marked a missing value."""
    spelling: Spelling | None = None
    unit: str | None = None
    decimal: Mark | None = None
    """These two are a numeric target's, as in `Continuous`."""


NO_FILE = Reading()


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
    reading: Reading = field(default=NO_FILE, eq=False, repr=False)
    """It does not count in `==`: a table gives one tree, whatever file or frame it came from."""

    positions: dict[str, int] = field(init=False, eq=False, repr=False)
    """The position of each feature."""

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "positions", _Positions(self.names, partial(unknown, "feature", names=self.names)))

    @property
    def regression(self) -> bool:
        """Whether the target is a number."""
        return self.criterion is not None

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def left_out(self) -> tuple[str, ...]:
        """The features that have no values. They decide nothing, so named rows need not have them."""
        return tuple(each.name for each in self.features if isinstance(each, Discrete) and not each.values)

    @cached_property
    def all_continuous(self) -> bool:
        return all(isinstance(feature, Continuous) for feature in self.features)

    def position(self, name: str) -> int:
        return self.positions[name]

    def __getitem__(self, name: str) -> Feature:
        return self.features[self.position(name)]

    def discrete(self, name: str) -> Discrete:
        """The feature of this name, which must be discrete."""
        if not isinstance(feature := self[name], Discrete):
            raise PtreeError(f"feature {name!r} is continuous, so it needs a threshold")
        return feature


def unknown(what: str, name: object, names: tuple[str, ...]) -> PtreeError:
    """The error for a name that is not among `names`."""
    if close := get_close_matches(str(name), names, n=1):
        return PtreeError(f"there is no {what} {name!r}; did you mean {close[0]!r}?")
    listed = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
    return PtreeError(f"there is no {what} {name!r}; there are {listed or 'none'}")
