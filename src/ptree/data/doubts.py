"""Errors for cells that could be read in two ways. The message names the flag that settles the question."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ptree.data.columns import Column, Places
from ptree.data.values import shown
from ptree.errors import PtreeError


class Fix(NamedTuple):
    """A command-line flag that could settle a doubt."""

    flag: str
    when: str
    """When the flag is the right fix. For a flag that takes one value, the text starts with that value."""
    values: Sequence[str] = ()
    """For a flag that takes a list, the items to add."""
    without: Sequence[str] = ()
    """For a flag that takes a list, the items to remove."""


class Doubt(PtreeError):
    """A cell that cannot be read without more information. The likeliest fix comes first."""

    def __init__(self, cell: str, problem: str, *fixes: Fix) -> None:
        super().__init__(f"{shown(cell)} {problem}")
        self.cell, self.fixes = cell, fixes


def ambiguous(cell: str, flag: str, meanings: Mapping[str, str]) -> Doubt:
    """The doubt about a cell whose meaning depends on a flag. `meanings` maps each value of the flag to a meaning."""
    fixes = (Fix(flag, f"{choice} if it is {meaning}") for choice, meaning in meanings.items())
    return Doubt(cell, f"could be {' or '.join(meanings.values())}", *fixes)


def read_each(columns: Iterable[Column], read: Callable[[Column, Places], Column], places: Places) -> list[Column]:
    """Apply `read` to each column. If some columns raise a `Doubt`, raise one error that has the fixes for them all."""
    results, doubts = [], []
    for column in columns:
        try:
            results.append(read(column, places))
        except Doubt as doubt:
            doubts.append((column, doubt))
    if not doubts:
        return results
    (column, first), others = doubts[0], len(doubts) - 1
    if places.source is None:
        may_be_discrete = any(fix.flag == "discrete" for fix in first.fixes)
        advice = "; convert the column to numbers or dates" + ", or list it in discrete" * may_be_discrete
    else:
        advice = _advice([doubt.fixes for _, doubt in doubts if doubt.fixes], places)
    more = f", and {others} more column{'s are' if others > 1 else ' is'} in doubt" if others else ""
    raise places.error(column.name, column.row_of(first.cell), f"{first}{more}{advice}")


def _advice(fixes: Sequence[Sequence[Fix]], places: Places) -> str:
    """The likeliest fix for every column, and then the other fixes for the first column."""
    if not fixes:
        return ""
    settings, likeliest = places.settings, [each[0] for each in fixes]
    # A list on the command line replaces the one before it, so the advice repeats what is in use.
    lists = {"missing": settings.missing or sorted(places.markers), "discrete": settings.discrete}
    lists["ignore"] = settings.ignore

    def written(fix: Fix, beside: Iterable[Fix]) -> str:
        if fix.flag not in lists:
            return f"--{fix.flag} {fix.when}"
        same_flag = [each for each in beside if each.flag == fix.flag]
        items = dict.fromkeys([*lists[fix.flag], *(value for each in same_flag for value in each.values)])
        removed = {value for each in same_flag for value in each.without}
        return f"--{fix.flag} {shlex.quote(as_list(item for item in items if item not in removed))} if {fix.when}"

    first = " and ".join(dict.fromkeys(written(fix, likeliest) for fix in likeliest))
    others = (written(fix, [*likeliest, fix]) for fix in fixes[0][1:])
    return f"; pass {', or '.join([first, *others])}"


def as_list(items: Iterable[object]) -> str:
    """A list as the command line takes it.

    >>> print(as_list(["a", "b,c"]))
    a,"b,c"
    """

    def item(text: str) -> str:
        is_like_a_flag = text[:1] == "-" and text[1:2] not in "0123456789."
        return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or is_like_a_flag else text

    return ",".join(item(str(each)) for each in items)


def as_argument(name: str) -> str:
    """One name as it is typed after a flag that takes a list."""
    return shlex.quote(as_list([name]) or '""')
