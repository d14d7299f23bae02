"""The description of features and classes that a table and all the nodes of its tree share."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import count
from typing import Generic, Literal, TypeAlias, TypeVar

from attrs import field, frozen

from ptree.errors import PtreeError
from ptree.tree.notation import NO_SETTINGS, Stored, TableSettings, WrittenNumbers

T = TypeVar("T")
L = TypeVar("L")
L_co = TypeVar("L_co", covariant=True)

Value: TypeAlias = str | int | float | bool
"""A value of a discrete feature."""

NumericCriterion: TypeAlias = Literal["squared_error", "absolute_error", "poisson"]

CostMatrix: TypeAlias = tuple[tuple[float, ...], ...]
"""`matrix[i][j]` is the cost of taking class `i` for class `j`."""


class _Positions(dict[T, int]):
    """The position of each of some items. To ask for any other is a `PtreeError`."""

    def __init__(self, items: Iterable[T], error: Callable[[T], PtreeError]) -> None:
        super().__init__(zip(items, count()))
        self.error = error

    def __missing__(self, item: T) -> int:
        raise self.error(item)


def _no_such_value(feature: str, value: Value) -> PtreeError:
    return PtreeError(f"feature {feature!r} has no value {value!r}")


@frozen(getstate_setstate=False)
class Continuous(WrittenNumbers):
    """A feature whose values are numbers, split by thresholds.

    Beside its `name`, it remembers how its table wrote the numbers: their `unit`, `dates`, `decimal` and `clock`.

    >>> Continuous("humidity"), Continuous("price", "€{}") == Continuous("price", "${}")
    (Continuous(name='humidity'), False)
    """


@frozen(cache_hash=True, getstate_setstate=False)
class Discrete(Stored):
    """A feature with a fixed list of values, whose order settles ties."""

    name: str
    values: tuple[Value, ...]
    codes: dict[Value, int] = field(init=False, eq=False, repr=False)
    """The position of each value."""

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "codes", _Positions(self.values, partial(_no_such_value, self.name)))


Feature: TypeAlias = Continuous | Discrete
"""A column that a tree may test."""


@frozen(cache_hash=True, getstate_setstate=False)
class Schema(Stored, Generic[L_co]):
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
    costs: CostMatrix | None = field(default=None, repr=False)
    """The cost of each mistake, unless all cost 1 (rule 17)."""
    reading: TableSettings = field(default=NO_SETTINGS, eq=False, repr=False)
    """How the training table was read. `==` ignores it, so that a table gives equal trees from every source."""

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

    @cached_property
    def all_bare(self) -> bool:
        """Whether a row's numbers need no check, because there are no units, dates or markers such as -999."""
        measured = any(isinstance(each, Continuous) and (each.unit or each.dates) for each in self.features)
        return not measured and not self.reading.missing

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


Reading = TableSettings
"""Trees that were pickled by version 0.2.0 look the class up under this name."""
