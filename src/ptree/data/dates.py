"""Parses dates and times as people write them.

dateutil parses each cell. A *spelling* is an order of day, month and year with its separator, such as `d/m/y`. All the
ambiguous cells of a column must fit one spelling.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import takewhile

from ptree.data.doubts import Doubt, Fix, ambiguous
from ptree.data.moments import ISO, iso_text, seconds
from ptree.data.settings import Order
from ptree.tree.notation import DAY, TIME_OF_DAY
from ptree.tree.schema import Continuous

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CLOCK = re.compile(
    r"(?:^|[ t]|, | at )([01]?[0-9]|2[0-3])(?:(:[0-9]{2})(?::([0-5][0-9](?:\.[0-9]+)?))?|(?= ?[ap]\.?m))"
    r"( ?[ap]\.?m\.?)? ?(?:z|utc|gmt)?([-+][0-9]{2}:?(?:[0-9]{2})?)?$"
)
_ANY_ORDER = re.compile(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{1,2}|[0-9]{4})")
# dateutil also makes dates of `May`, `1st` and `10-19`, so it is given only texts that have a year and a month.
_ONE_ORDER = re.compile(
    rf"[1-9][0-9]{{3}}([-/.]) ?[0-9]{{1,2}}\1 ?[0-9]{{1,2}}|(19|20)[0-9]{{2}}[-/][0-9]{{1,2}}"
    rf"|[0-9]{{1,2}}[-/](19|20)[0-9]{{2}}|(?=.*\b{_MONTH})(?=.*\b[1-9][0-9]{{3}}\b)[-/., a-z0-9]{{7,30}}"
)


def _full_year(digits: str) -> str:
    """A two-digit year in full. 65 is 2065 to computers but 1965 to people, so 50 to 68 are left as they are."""
    if len(digits) != 2 or 50 <= int(digits) <= 68:
        return digits
    return ("20" if int(digits) < 50 else "19") + digits


def _for_dateutil(text: str) -> str:
    """A date rewritten for dateutil, which knows neither quarters nor Chinese, and takes Jan-24 for a day."""
    if found := re.fullmatch(r"(?=.*q([1-4]))(?=.*?((?<!q)[0-9]{4}))(?:\2[- ]?q\1|q\1[-/ ]\2)", text):
        return f"{found[2]}-{3 * int(found[1]) - 2}-1"
    if found := re.fullmatch(r"([0-9]+)年 ?([0-9]+)(?:月 ?([0-9]+)日?|月)?", text):
        return f"{_full_year(found[1])}-{found[2]}-{found[3] or 1}"
    text = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "", text)
    text = re.sub(rf"^([0-9]{{2}})({_MONTH})(?=[0-9])", r"\1-\2-", text)
    short_year = rf"({_MONTH}(?= ?'|[-/])|[0-9]{{1,2}}\D+{_MONTH}|{_MONTH}\W+[0-9]{{1,2}}[a-z]*)[-/., ']+([0-9]{{2}})"
    return f"{found[1]} {_full_year(found[2])}" if (found := re.fullmatch(short_year, text)) else text


@lru_cache(maxsize=2**16)
def _parsed(text: str) -> float | None:
    with suppress(ValueError):  # for ISO text this is twenty times as fast as dateutil, and it reads week dates
        return seconds(datetime.fromisoformat(text))
    from dateutil.parser import parse  # only a table that has such dates pays for the import

    try:
        return seconds(parse(text, default=datetime(1970, 1, 1)))
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=2**16)
def _day_meanings(text: str) -> dict[str, float]:
    """`date_meanings` for a text in lower case that has no time of day."""
    texts = {ISO: text} if _ONE_ORDER.fullmatch(text := _for_dateutil(text)) else {}
    if found := _ANY_ORDER.fullmatch(text):
        for order in ("dmy", "mdy", "ymd"):
            fields = dict(zip(order, found.group(1, 3, 4), strict=True))
            if len(year := _full_year(fields["y"])) == 4 and year >= "1000":
                texts[found[2].join(order)] = f"{year}-{fields['m']:0>2}-{fields['d']:0>2}"
    days = {spelling: _parsed(each) for spelling, each in texts.items()}
    return {spelling: day for spelling, day in days.items() if day is not None and day % DAY == 0}


def date_meanings(text: str) -> dict[str, float]:
    """The date or time that a text means under each spelling that it fits.

    >>> date_meanings("2 Jan 1970, 00:01"), date_meanings("10-19")
    ({'iso': 86460.0}, {})
    >>> date_meanings("01/02/1970")
    {'d/m/y': 2678400.0, 'm/d/y': 86400.0}
    """
    if not re.search("[0-9]", text):
        return {}
    if re.match("[0-9]{4}-?W|[0-9]{8}T", text):  # ISO week dates, and the compact form 20240131T0930
        return {} if (moment := _parsed(text)) is None else {ISO: moment}
    if not (clock := _CLOCK.search(text := text.lower())):
        return _day_meanings(text)
    # A column has few different days and minutes. So these are parsed apart and cached, and the seconds are added.
    hour, minute, second, am_pm, zone = clock.groups("")
    if (since_midnight := _parsed(f"1970-01-01 {hour}{minute}{am_pm}{zone}")) is None:
        return {}
    since_midnight += float(second or 0)
    days = _day_meanings(text[: clock.start()]) if clock.start() else {TIME_OF_DAY: 0.0}
    return {spelling: day + since_midnight for spelling, day in days.items()}


def read_dates(cells: Sequence[str], spelling: str | None, order: Order | None) -> tuple[list[float], Continuous]:
    """The seconds of each of a column's distinct cells, and a feature that records their spelling.

    `spelling` is the spelling of the tree's training table, and `order` is the user's argument `dates`.
    """
    found = {cell: date_meanings(cell) for cell in cells}
    times = spelling == TIME_OF_DAY if spelling else TIME_OF_DAY in next(filter(None, found.values()), {})
    for cell, each in found.items():
        if not each or (TIME_OF_DAY in each) != times:
            century = "; write its year with four digits" * bool(re.search(r"[-/.](5[0-9]|6[0-8])\b", cell))
            raise Doubt(cell, "is not a time of day" if times else f"is not a date{century}")
    # Jan-24 means January 2024, unless the numbers after the months run from about 1 to 30 or 31, as days do.
    ends = [int(cell[4:]) for cell in cells if len(cell) == 6 and re.fullmatch(r"[A-Za-z]{3}[-/][0-9]{2}", cell)]
    if ends and not spelling and min(ends) < 10 and max(ends) in (30, 31):
        raise Doubt(cells[0], "could be a month, or a day without a year; write its year with four digits")

    ambiguous_cells = {cell: each for cell, each in found.items() if ISO not in each}
    spellings = list(dict.fromkeys(name for each in ambiguous_cells.values() for name in each))
    if order and not times:
        spellings = [name for name in spellings if name[::2] == order]
    elif spelling and any(
        name[1] == spelling[1] for name in spellings
    ):  # the tree's order, if the separator is its own
        spellings = [spelling]
    for cell, each in ambiguous_cells.items():
        if not (fitting := [name for name in spellings if name in each]):
            raise Doubt(cell, f"is not a date in the spelling {' or '.join(spellings) or order}")
        spellings = fitting
    if len(spellings) > 1 and spellings[-1][0] == "y" and not _could_start_with_years(ambiguous_cells):
        spellings.pop()
    for cell, each in ambiguous_cells.items():
        if len({each[name] for name in spellings}) > 1:
            raise ambiguous(cell, "dates", {name[::2]: iso_text(each[name], name) for name in spellings})
    values = [each[ISO] if ISO in each else each[spellings[0]] for each in found.values()]
    return values, Continuous("", dates=spellings[0] if len(spellings) == 1 else ISO)


def _could_start_with_years(cells: Collection[str]) -> bool:
    """Could `31/01/24` be in 2031? Only if the first field varies less than the last field, as years do."""
    fields = [re.findall("[0-9]+", cell) for cell in cells]
    return len({each[0] for each in fields}) < len({each[2] for each in fields})


def same_dates(cells: Sequence[str], known: Sequence[str], order: Order | None) -> dict[str, str]:
    """Map each cell to the `known` category that is the same date. Nothing matches unless all of `known` are dates.

    >>> same_dates(["2024-01-31", "2024-02-01"], ["31/01/2024"], None)
    {'2024-01-31': '31/01/2024'}
    """
    known_meanings = list(takewhile(bool, map(date_meanings, known)))
    if not known_meanings or len(known_meanings) < len(known):
        return {}
    ambiguous_cells = [set(each) for each in known_meanings if ISO not in each]
    spellings = _preferred(set.intersection(*ambiguous_cells), order) if ambiguous_cells else {ISO}
    known_at = {
        name: {each.get(name, each.get(ISO)): text for each, text in zip(known_meanings, known, strict=True)}
        for name in spellings
    }
    found: dict[str, str] = {}
    for cell, own in zip(cells, map(date_meanings, cells), strict=True):
        pairs = [(name, each) for name in spellings for each in ([name] if name in own else _preferred(own, order))]
        if len(matches := {known_at[name].get(own[each]) for name, each in pairs}) > 1:
            raise Doubt(cell, "could be more than one of the tree's dates", Fix("dates", "dmy, mdy or ymd"))
        if text := next(iter(matches), None):
            found[cell] = text
    return found


def _preferred(spellings: Collection[str], order: Order | None) -> set[str]:
    """The spellings that have the user's order or, if none has, all the spellings."""
    return {name for name in spellings if name[::2] == order} or set(spellings)
