"""What the user said about a file, and the advice on what else to say when it can be read in two ways."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, get_args

from attrs import field, frozen

from ptree.data.dates import Order
from ptree.errors import PtreeError
from ptree.tree.notation import Mark, Spelling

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
    """`None` leaves it to the target's column."""
    missing: Sequence[str] | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: Mark | None = None
    dates: Order | None = None
    header: int | None = None
    spelling: Spelling | None = None
    sheet: str | None = None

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
        """The columns of groups and counts, and the extra ones."""
        return [name for name in (self.groups, self.counts, *self.extra.values()) if name is not None]

    def refuse(self, names: Iterable[str], only_for: str) -> None:
        """Refuse those of these settings that were given."""
        for name in names:
            if getattr(self, name) not in (None, (), []):
                raise PtreeError(f"--{name} applies only to {only_for}")


class Fix(NamedTuple):
    """A flag, when it is the right one, and what to add to its list and take out of it."""

    flag: str
    when: str
    values: Sequence[str] = ()
    without: Sequence[str] = ()


class Doubt(PtreeError):
    """What is wrong in one column, and the fixes, the likeliest first."""

    def __init__(self, problem: str, *fixes: Fix) -> None:
        super().__init__(problem)
        self.fixes = fixes


def advice(doubts: Sequence[Doubt], given: Mapping[str, Sequence[str]]) -> str:
    """One message for all the columns. A flag that takes a list repeats what it was `given`, or that would be lost.

    >>> advice([Doubt(f"{name} is odd", Fix("ignore", "unwanted", [name])) for name in "bc"], {"ignore": ["a"]})
    'b is odd; c is odd; pass --ignore a,b,c if unwanted'
    """
    likeliest = [doubt.fixes[0] for doubt in doubts if doubt.fixes]

    def written(fix: Fix, among: Iterable[Fix]) -> str:
        if fix.flag not in given:
            return f"--{fix.flag} {fix.when}"
        fixes = [each for each in among if each.flag == fix.flag]
        state = dict.fromkeys(given[fix.flag], True)
        for each in fixes:
            state |= dict.fromkeys(each.values, True) | dict.fromkeys(each.without, False)
        items = as_list(item for item, wanted in state.items() if wanted)
        return f"--{fix.flag} {shlex.quote(items)} if {fix.when}"

    others = [fix for doubt in doubts for fix in doubt.fixes[1:]]
    first = " and ".join(dict.fromkeys(written(fix, likeliest) for fix in likeliest))
    rest = (written(fix, [*likeliest, *(each for each in others if each.when == fix.when)]) for fix in others)
    problems = [*map(str, doubts[:8]), *[f"and {len(doubts) - 8} more columns"] * (len(doubts) > 8)]
    return "; ".join(problems) + (f"; pass {', or '.join(dict.fromkeys([first, *rest]))}" if first else "")


def as_list(items: Iterable[object]) -> str:
    """A list as the command line takes it."""

    def item(text: str) -> str:
        is_like_a_flag = text[:1] == "-" and text[1:2] not in "0123456789."
        return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or is_like_a_flag else text

    return ",".join(item(str(each)) for each in items)


def as_argument(name: str) -> str:
    """One name as it is typed after a flag that takes a list."""
    return shlex.quote(as_list([name]) or '""')
