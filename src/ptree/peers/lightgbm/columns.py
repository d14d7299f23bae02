"""Which columns of a LightGBM model hold categories, and which categories.

The trees know only whole-number codes. A model that was fitted on a pandas frame also saves the categories of each
`category` column, in the order of the columns, but it does not save which columns those were.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ptree.errors import PtreeError


class Categories(NamedTuple):
    """The values of one column, and the code that stands for each value in the trees."""

    values: Sequence[object]
    codes: Sequence[int]


def categories_of(header: Mapping[str, Any]) -> dict[int, Categories]:
    """The categories of each column that has any."""
    # Each column is described by its range, as in "[0:2.5]", by its codes, as in "-1:2:0", or by "none" if unused.
    infos, saved = header["feature_infos"].split(" "), header["pandas_categorical"]
    declared = header["parameters"].get("categorical_feature", "").split(",")
    columns = [j for j, info in enumerate(infos) if str(j) in declared or not info.startswith(("[", "none"))]
    codes = {j: sorted(int(code) for code in _numbers(infos[j]) if code >= 0) for j in columns}
    found = {j: Categories(each, each) for j, each in codes.items()}
    for j, values in zip(_frame_columns(saved, infos, columns), saved, strict=True):
        found[j] = Categories(values, range(len(values)))
    return found


def _numbers(info: str) -> list[float]:
    return [] if info == "none" else [float(number) for number in info.strip("[]").split(":")]


def _can_hold(info: str, values: Sequence[object]) -> bool:
    """Could a column with this description hold the codes of these values?"""
    least = 0 if info.startswith("[") else -1  # the code -1 stands for the missing and the rare categories
    return all(number.is_integer() and least <= number < len(values) for number in _numbers(info))


def _frame_columns(saved: Sequence[Sequence[object]], infos: Sequence[str], categorical: Sequence[int]) -> list[int]:
    """The column of each saved list of categories."""
    if len(saved) == len(categorical) and all(map(_can_hold, [infos[j] for j in categorical], saved)):
        return list(categorical)  # LightGBM's default

    # An ordered category is not categorical to LightGBM, and a column of integers can be. The lists' columns are
    # then certain only if matching from the first column and matching from the last give the same columns.
    def match(lists: Iterable[Sequence[object]], columns: Iterable[int]) -> list[int | None]:
        remaining = iter(columns)
        return [next((j for j in remaining if _can_hold(infos[j], values)), None) for values in lists]

    earliest, latest = match(saved, range(len(infos))), match(reversed(saved), reversed(range(len(infos))))
    if earliest != latest[::-1] or None in earliest:
        raise PtreeError(
            "this LightGBM model does not say which columns its saved categories belong to; fit it with unordered "
            "category columns only, or replace each ordered category by its code"
        )
    return [j for j in earliest if j is not None]
