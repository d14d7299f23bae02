"""What a tree remembers of how its table was written, so that new rows are read in the same way.

Growing and pruning use none of this. Skip this file if you are here for the algorithm.
"""

from typing import Literal, TypeAlias

from attrs import field, frozen

Mark: TypeAlias = Literal[".", ","]
"""A decimal mark."""

Spelling: TypeAlias = Literal["exact", "loose"]
"""Whether `Yes` and `yes` are two values or one."""

TIME_OF_DAY = "time"

DAY = 24 * 60 * 60


class Stored:
    """Unpickles through the constructor, so that a field that is newer than the pickle gets its default."""

    __slots__ = ()

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in getattr(self, "__match_args__", ())}

    def __setstate__(self, state: dict[str, object]) -> None:
        type(self).__init__(self, **state)


def unit_name(unit: str | None) -> str:
    """A unit without its position, its spacing and its plural ending.

    >>> unit_name("{} years"), unit_name("€{}"), unit_name("{} €"), unit_name("{}ms"), unit_name(None)
    ('year', '€', '€', 'ms', '')
    """
    name = (unit or "").replace("{}", "").replace(" ", "").removesuffix(".")
    return name.removesuffix("s") if len(name) > 2 and name.isalpha() else name


@frozen(getstate_setstate=False)
class WrittenNumbers(Stored):
    """How a column's numbers were written. `==` compares what they measure, and ignores how they are spelt."""

    name: str
    unit: str | None = field(default=None, eq=unit_name, repr=False)
    """The unit, with `{}` in the number's place: `{}%`, `${}` or `{} kg`."""
    dates: str | None = field(default=None, eq=lambda spelling: spelling and spelling == TIME_OF_DAY, repr=False)
    """Set if the numbers are dates, as seconds since 1970 in UTC. It is an order such as `d/m/y`, or `iso` if no order
    was needed, or `time` for times of day, which fall on the first day of 1970."""
    decimal: Mark | None = field(default=None, eq=False, repr=False)
    """The decimal mark of the training file, which settles what `1.200` means in the next file."""
    clock: bool = field(default=False, eq=False, repr=False)
    """Whether the dates have times of day. If not, a threshold at noon is printed as a day."""


@frozen(getstate_setstate=False)
class TableSettings(Stored):
    """The settings that the training table was read with. A setting that nobody gave is `None`."""

    target: str | None = None
    """The name of the target's column."""
    missing: tuple[str, ...] | None = None
    """The cells that marked a missing value."""
    spelling: Spelling | None = None
    unit: str | None = None
    """The unit of a numeric target."""
    decimal: Mark | None = None
    """The decimal mark of a numeric target."""
    weighted: bool = False
    """Whether the rows had weights, so that the tree's counts are not numbers of rows."""
    complete: tuple[str, ...] | None = None
    """Features that had no missing value. Text and pictures do not say which branch a missing value would take."""


NO_SETTINGS = TableSettings()
