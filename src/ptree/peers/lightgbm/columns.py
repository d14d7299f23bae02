"""Which columns of a LightGBM model hold categories, and which categories.

The trees know only whole-number codes. A model that was fitted on a pandas frame also saves the categories of each
`category` column, in the order of the columns, but it does not save which columns those were.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ptree.data.values import meaning_of
from ptree.errors import PtreeError
from ptree.oracle.words import counted
from ptree.tree.schema import unknown


class Categories(NamedTuple):
    """The values of one column, and the code that stands for each value in the trees."""

    values: Sequence[object]
    codes: Sequence[int]


def categories_of(header: Mapping[str, Any], category_columns: Sequence[str] | None) -> dict[int, Categories]:
    """The categories of each column that has any. `category_columns` are those of the frame, if they are known."""
    # Each column is described by its range, as in "[0:2.5]", by its codes, as in "-1:2:0", or by "none" if unused.
    infos, saved = header["feature_infos"].split(" "), header["pandas_categorical"]
    declared = header["parameters"].get("categorical_feature", "").split(",")
    columns = [j for j, info in enumerate(infos) if str(j) in declared or not info.startswith(("[", "none"))]
    codes = {j: sorted(int(code) for code in _numbers(infos[j]) if code >= 0) for j in columns}
    found = {j: Categories(each, each) for j, each in codes.items()}
    of_frame = (
        _inferred_columns(header, columns) if category_columns is None else _named_columns(header, category_columns)
    )
    for j, values in zip(of_frame, saved, strict=True):
        found[j] = Categories(values, range(len(values)))
    return found


def _numbers(info: str) -> list[float]:
    return [] if info == "none" else [float(number) for number in info.strip("[]").split(":")]


def _can_hold(info: str, values: Sequence[object]) -> bool:
    """Could a column with this description hold the codes of these values?"""
    least = 0 if info.startswith("[") else -1  # the code -1 stands for the missing and the rare categories
    return all(number.is_integer() and least <= number < len(values) for number in _numbers(info))


def _named_columns(header: Mapping[str, Any], category_columns: Sequence[str]) -> list[int]:
    """The column of each saved list of categories, when the caller has named those columns."""
    names, infos = header["feature_names"].split(" "), header["feature_infos"].split(" ")
    saved, wanted = header["pandas_categorical"], {str(name).replace(" ", "_") for name in category_columns}
    for name in sorted(wanted.difference(names)):
        raise unknown("column", name, tuple(names))
    columns = [j for j, name in enumerate(names) if name in wanted]
    if not _all_hold(infos, columns, saved):
        raise PtreeError(
            f"this LightGBM model was fitted on {counted(len(saved), 'category column')}, "
            f"and its saved categories do not fit the columns {list(category_columns)}"
        )
    return columns


def _inferred_columns(header: Mapping[str, Any], categorical: Sequence[int]) -> list[int]:
    """The column of each saved list of categories, as far as the model shows it."""
    names, infos = header["feature_names"].split(" "), header["feature_infos"].split(" ")
    saved = header["pandas_categorical"]

    def match(lists: Iterable[Sequence[object]], columns: Iterable[int]) -> list[int]:
        remaining = iter(columns)
        return [next((j for j in remaining if _can_hold(infos[j], values)), -1) for values in lists]

    earliest, latest = match(saved, range(len(infos))), match(reversed(saved), reversed(range(len(infos))))[::-1]
    possible = [
        [j for j in range(first, last + 1) if _can_hold(infos[j], values)]
        for values, first, last in zip(saved, earliest, latest, strict=True)
    ]
    if earliest == latest and -1 not in earliest:
        return earliest
    if _all_hold(infos, categorical, saved) and not any(
        _casts_doubt(infos[j], infos[default], values)
        for values, default, columns in zip(saved, categorical, possible, strict=True)
        for j in columns
        if j not in categorical
    ):
        return list(categorical)
    example = [names[j] for j in (categorical if len(categorical) == len(saved) else latest)]
    raise PtreeError(
        "this LightGBM model does not say which columns its saved categories belong to; name the frame's columns of "
        f"type category, as in ptree.peers.load(model, category_columns={example})"
    )


def _all_hold(infos: Sequence[str], columns: Sequence[int], saved: Sequence[Sequence[object]]) -> bool:
    return len(columns) == len(saved) and all(map(_can_hold, [infos[j] for j in columns], saved))


def _casts_doubt(numeric: str, categorical: str, values: Sequence[object]) -> bool:
    """Must the model be refused because a numeric column, and not the categorical one, could own these values?

    By default, the category columns are exactly LightGBM's categorical features. An explicit `categorical_feature` can
    change that and leave the very same trees, and any column of 0 and 1 could then be the owner. If the values are
    words, such a mistake gives no wrong answer, because `predict` refuses a word in a numeric column. So the default
    stands for words, unless only the numeric column reaches the last code.
    """
    last_code = len(values) - 1
    fits_better = last_code in _numbers(numeric) and last_code not in _numbers(categorical)
    return fits_better or not all(map(_is_word, values))


def _is_word(value: object) -> bool:
    """Is this a text that cannot be read as a number or a truth value?"""
    return isinstance(value, str) and isinstance(meaning_of(value), str)
