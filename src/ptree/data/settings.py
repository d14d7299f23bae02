"""The user's settings for reading a table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, get_args

from attrs import field, frozen

from ptree.errors import PtreeError
from ptree.tree.notation import Mark, Spelling

Order: TypeAlias = Literal["dmy", "mdy", "ymd"]
"""Where the day, the month and the year stand in a date such as `01/02/03`."""

_CHOICES = {"decimal": get_args(Mark), "spelling": get_args(Spelling), "dates": get_args(Order)}


@frozen(kw_only=True)
class Settings:
    """The arguments of `read_csv`."""

    target: str | None = None
    features: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    classes: Sequence[str] | None = None
    discrete: Sequence[str] = ()
    weights: str | None = None
    groups: str | None = None
    counts: str | None = None
    extra: Mapping[str, str] = field(factory=dict)
    drop_unlabelled: bool = False
    regression: bool | None = False
    """With `None`, the cells of the target decide between regression and classes."""
    missing: Sequence[str] | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: Mark | None = None
    dates: Order | None = None
    header: int | None = None
    spelling: Spelling | None = None
    sheet: str | None = None
    merge_rare_spellings: bool = True
    """An audit turns this off, because the program under test saw each spelling as a value."""

    def __attrs_post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise PtreeError(f"{name} must be {' or '.join(map(repr, choices))}, not {given!r}")
        mark = self.separator
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n\0'):
            raise PtreeError(f"the separator must be one character, such as ',' or ';', not {mark!r}")
        if (line := self.header) is not None and (type(line) is not int or line < 0):
            raise PtreeError(f"header must be the number of the header's line, or 0 if there is none, not {line!r}")

    @property
    def companions(self) -> list[str]:
        """The columns of weights, groups and counts, and the extra columns."""
        return [name for name in (self.weights, self.groups, self.counts, *self.extra.values()) if name is not None]

    def refuse(self, names: Iterable[str], only_for: str) -> None:
        """Raise an error if the user gave any of these settings. `only_for` says where they do apply."""
        for name in names:
            if getattr(self, name) not in (None, (), []):
                raise PtreeError(f"--{name} applies only to {only_for}")
