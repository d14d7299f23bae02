"""The tables that the algorithms are taught with.

The watermelon tables are from Zhou Zhihua, *Machine Learning* (机器学习), chapter 4. The weather tables are J. Ross
Quinlan's: `weather` as in his 1986 paper, and `weather-numeric` as in his book on C4.5. `students` is a further small
table with a continuous feature.
"""

from collections.abc import Iterable
from importlib.resources import files
from io import BytesIO

from ptree.data.dataset import Dataset
from ptree.files import read_csv
from ptree.tree.schema import unknown

__all__ = ["NAMES", "load", "open_table"]

NAMES = (
    "watermelon-2.0",
    "watermelon-2.0-train",
    "watermelon-2.0-validation",
    "watermelon-2.0a",
    "watermelon-3.0",
    "watermelon-3.0a",
    "students",
    "weather",
    "weather-numeric",
)


def load(name: str, *, features: Iterable[str] | None = None, classes: Iterable[str] | None = None) -> Dataset[str]:
    """One of the tables in `NAMES`. `features` selects and orders the features, and `classes` orders the classes.

    >>> load("watermelon-3.0")
    <Dataset: 17 rows, 8 features, 2 classes>
    >>> load("weather", features=["windy", "outlook"]).rows[0]
    ('false', 'sunny')
    """
    return read_csv(open_table(name), features=features, classes=classes)


def open_table(name: str) -> BytesIO:
    """A table as an open CSV file, for `read_csv` and `read_rows`."""
    if name not in NAMES:
        raise unknown("textbook table", name, NAMES)
    table = BytesIO((files(__name__) / f"{name}.csv").read_bytes())
    table.name = f"textbook:{name}"
    return table
