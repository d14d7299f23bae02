"""Dates and times as ordered numbers: seconds since 1970 began in UTC. One that names no zone is taken as UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np

from ptree.arrays import Floats
from ptree.tree.notation import TIME_OF_DAY

Order: TypeAlias = Literal["dmy", "mdy", "ymd"]
"""Where the day, the month and the year stand in a date such as `01/02/03`."""

CLEAR = "iso"
"""The spelling of dates that have one reading anywhere: the year is first and has four digits, or the month is named.
Any other spelling is an order with its separator, such as `d/m/y`."""

DATE_TYPES = (date, time, np.datetime64)

_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, None)}
_FIELD = r"([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_DAY = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"{_FIELD}([-/. ,年] ?'?){_FIELD}(?:([-/. ,月] ?)([0-9]{{1,4}})日?|月)?"
)
_QUARTER = re.compile(r"(?P<y>[0-9]{4})[- ]?q(?P<q>[1-4])|q(?P<q2>[1-4])[-/ ](?P<y2>[0-9]{4})")
_CLOCK = re.compile(
    r"(?:^|[ t]|, | at )([01]?[0-9]|2[0-3])(?::([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?|(?= ?[ap]\.?m))"
    r" ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)?(?:([-+])([0-9]{2}):?([0-9]{2})?)?$"
)
_ORDERS = {"Ynn": "ymd", "nnY": "dmy mdy", "nnn": "dmy mdy ymd", "Yn": "ym", "nY": "my", "Yb": "ym", "bY": "my"}
_ORDERS |= {"nbY": "dmy", "nbn": "dmy", "bnY": "mdy", "bnn": "mdy", "Ybn": "ymd", "bn": "my"}
"""For each run of fields, what it can mean: Y has four digits, n has one or two, and b is a month's name."""


def readings(text: str) -> dict[str, float]:
    """What a text means under each spelling that it fits. Libraries guess one cell at a time; a column must agree.

    >>> readings("2 Jan 1970, 00:01"), readings("10-19")
    ({'iso': 86460.0}, {})
    >>> readings("01/02/1970")
    {'d/m/y': 2678400.0, 'm/d/y': 86400.0}
    """
    if re.match("[0-9]{4}-?W|[0-9]{8}T", text):  # ISO's weeks, and its short form
        with suppress(ValueError):
            return {CLEAR: seconds(datetime.fromisoformat(text))}
    if not (clock := _CLOCK.search(text := text.lower())):
        return _days(text)
    hours, minutes, second, half, sign, zone_hours, zone_minutes = clock.groups()
    hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours)
    ahead = (60 * int(zone_hours) + int(zone_minutes or 0)) * int(f"{sign}1") if sign else 0
    since_midnight = 60 * (60 * hour + int(minutes or 0) - ahead) + float(second or 0)
    days = _days(text[: clock.start()]) if clock.start() else {TIME_OF_DAY: 0.0}
    return {spelling: day + since_midnight for spelling, day in days.items()}


@lru_cache(maxsize=2**14)
def _days(text: str) -> dict[str, float]:
    if quarter := _QUARTER.fullmatch(text):
        text = f"{quarter['y'] or quarter['y2']}-{3 * int(quarter['q'] or quarter['q2']) - 2}-1"
    if not (match := _DAY.fullmatch(re.sub("^([0-9]{2})([a-z]{3})(?=[0-9])", r"\1-\2-", text))):  # as in 31jan2024
        return {}
    fields, mark = [field for field in match.group(1, 3, 5) if field], match[2].strip()
    shape = "".join("b" if field in _MONTH else {1: "n", 2: "n", 4: "Y"}.get(len(field), "?") for field in fields)
    if shape in ("Yn", "nY"):  # not the number 2024.1, nor the odds 1/1000
        fits = mark in ("-", "/", "年") and max(fields, key=len).startswith(("19", "20"))
    elif shape == "bn":  # Jan-24 is a month as spreadsheets write it, but Jan 24 is a day in no year
        fits = mark in ("-", "/", "'") and len(fields[1]) == 2
    else:
        fits = "b" in shape or mark + (match[4] or "").strip() in ("--", "//", "..", "年月")
    orders = ["ymd"] if mark == "年" and shape == "nnn" else _ORDERS.get(shape, "").split()
    found = {order: _midnight(dict(zip(order, fields, strict=True))) for order in orders if fits}
    return {mark.join(order) if len(orders) > 1 else CLEAR: day for order, day in found.items() if day is not None}


def _midnight(fields: dict[str, str]) -> float | None:
    try:
        year, month = int(fields["y"]), _MONTH.get(fields["m"]) or int(fields["m"])
        if len(fields["y"]) == 2 and year not in range(50, 69):  # 65 is 2065 to computers, and 1965 to people
            year += 2000 if year < 50 else 1900
        return seconds(date(year, month, int(fields.get("d", 1)))) if year >= 1000 else None
    except ValueError:
        return None


def seconds(moment: date | time | np.datetime64) -> float:
    """A date or a time of Python's, pandas' or NumPy's as a number.

    >>> seconds(date(1970, 1, 2)), seconds(np.datetime64("1970-01-01T01:00")), seconds(time(0, 30))
    (86400.0, 3600.0, 1800.0)
    """
    if isinstance(moment, np.datetime64):
        return float(all_seconds(moment))
    if isinstance(moment, time):
        moment = datetime.combine(date(1970, 1, 1), moment)
    elif not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def all_seconds(moments: object) -> Floats:
    """An array of NumPy's dates as numbers, with NaN for NaT."""
    return np.asarray((np.asarray(moments, "datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def in_words(numbers: Iterable[float], spelling: str) -> list[str]:
    """Dates in ISO's spelling, for a column whose dates are its categories."""
    texts = (str(np.datetime64(round(number * 1e6), "us")).removesuffix(".000000") for number in numbers)
    return [text.partition("T")[2] if spelling == TIME_OF_DAY else text.removesuffix("T00:00:00") for text in texts]
