"""Dates and times as seconds since the start of 1970 in UTC. A time without a zone is taken as UTC."""

from datetime import UTC, date, datetime, time

import numpy as np

from ptree.arrays import Floats
from ptree.tree.notation import TIME_OF_DAY

ISO = "iso"
"""The spelling of unambiguous dates, which start with a four-digit year or name their month. Any other spelling is
an order with its separator, such as `d/m/y`."""

DATE_TYPES = (date, time, np.datetime64)


def seconds(moment: date | time | np.datetime64) -> float:
    """A Python, pandas or NumPy date or time, as seconds.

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
    """An array of NumPy dates as seconds, with NaN for NaT."""
    return np.asarray((np.asarray(moments, "datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def iso_text(number: float, spelling: str) -> str:
    """A number of seconds as a date or a time of day in ISO 8601.

    >>> iso_text(86400, ISO), iso_text(90, ISO), iso_text(90, TIME_OF_DAY)
    ('1970-01-02', '1970-01-01T00:01:30', '00:01:30')
    """
    text = str(np.datetime64(round(number * 1e6), "us")).removesuffix(".000000")
    return text.partition("T")[2] if spelling == TIME_OF_DAY else text.removesuffix("T00:00:00")
