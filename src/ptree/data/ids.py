"""Columns that only tell rows apart: ids, names and free text."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import islice

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.columns import Coded, Column, Numbers
from ptree.data.dataset import Dataset
from ptree.data.infer import from_table
from ptree.data.quantities import amount, text_counts
from ptree.data.spelling import loosely
from ptree.data.values import as_value
from ptree.tree.schema import Continuous, Discrete, Feature, L

_ID = re.compile(
    r"(?i:(^|[\W_])(row|user|case|customer|patient|passenger|student|uu|gu)?id[ _.]*(no\.?|num|number|#)?$|^id_)"
    r"|[a-z]I[Dd]$|[编編序学學工单單番] *[号號]$"
)
_COUNTER = re.compile(
    r"((row|line|case|sample|record|serial|obs|s|sl|sr|roll|student|customer|employee|order|invoice|account|ticket)"
    r"[ _.]*)?(no|nr|num|number|#)"
    r"|row|index|idx|obs|serial|rownames|[rt]?id|s/n|unnamed: 0(\.1)?|__index_level_0__|level_0|\.\.\.1"
)
"""Names that say so only above whole numbers, perhaps with letters before them."""
_NUMBERED = re.compile(r"([A-Za-z]+[-_]?)?[0-9]+(\.0*)?")


def is_id(name: str, counts: Callable[[], Counter[str] | Counter[float]], rows: int) -> bool:
    """Do a column's name and the `counts` of its known cells both say that it only tells rows apart?"""
    if not _is_called_id(name):
        return False
    known, any_code = counts(), _ID.search(name)
    cells = (str(as_value(cell)).strip() for cell in islice(known, 0, None, len(known) // 1000 or 1))
    codes = (_NUMBERED.fullmatch(cell) or (any_code and (cell.isalnum() or not amount(cell))) for cell in cells)
    return len(known) == known.total() > max(1, rows / 2) and all(codes)


def holds_ids(source: Column) -> bool:
    """`is_id`, for a column that has been read."""
    if isinstance(source, Coded):
        return is_id(source.name, lambda: text_counts(source), len(source.codes))
    return is_id(source.name, lambda: Counter[float](source.cells[~np.isnan(source.cells)].tolist()), len(source.cells))


def has_id_name(name: str) -> bool:
    """Does this name say that a column identifies something, as `id`, `patient_id` and `Customer No` do?

    >>> [has_id_name(name) for name in ("patient_id", "PatientID", "Customer No", "paid", "number")]
    [True, True, True, False, False]
    """
    counter = _COUNTER.fullmatch(loosely(name))
    return bool(_ID.search(name) or (counter and counter[1]))


def _is_called_id(name: str) -> bool:
    return bool(_ID.search(name) or _COUNTER.fullmatch(loosely(name)))


def ids(data: Dataset[object]) -> list[str]:
    """Discrete features whose values mostly differ, with no common value; and unique integers under an id's name.

    >>> import ptree
    >>> ids(ptree.dataset([[1, "Ann", 31], [2, "Bo", 45], [3, "Cy", 19]], list("aab"), names=["id", "name", "age"]))
    ['id', 'name']
    """
    pairs = zip(data.schema.features, data.cells, strict=True)
    return [
        feature.name for feature, cells in pairs if _seems_id(feature, cells[(data.weights > 0) & ~np.isnan(cells)])
    ]


def _seems_id(feature: Feature, known: Floats) -> bool:
    if isinstance(feature, Continuous):
        return _is_called_id(feature.name) and not (known % 1).any() and _alone(known) > max(2, 0.8 * len(known))
    rows = np.unique(known, return_counts=True)[1]
    if len(rows) == len(known):
        return len(known) > 2
    has_common_value = rows.max() >= max(5, len(known) ** 0.5 / 3)
    return len(rows) > 10 and 2 * len(rows) >= len(known) and not has_common_value


def _alone(cells: Floats) -> int:
    """How many cells are like no other."""
    return int(np.count_nonzero(np.unique(cells, return_counts=True)[1] == 1))


def with_ids(data: Dataset[L]) -> Dataset[L]:
    """The table with the ids that `dataset` left out as features again, for a model that was fitted on them."""
    source = data.table
    hidden = source.select([name for name in data.schema.left_out if name in data.originals])
    found: Dataset[object] = from_table(hidden, Numbers("y", np.zeros(len(data))))
    features, cells = list(data.schema.features), data.cells.copy()
    for feature, column in zip(found.schema.features, found.cells, strict=True):
        position = data.schema.position(feature.name)
        features[position], cells[position] = feature, column
    return evolve(data, schema=evolve(data.schema, features=tuple(features)), cells=cells)


def emptied(data: Dataset[L], names: Collection[str]) -> Dataset[L]:
    """The table with no values in some features. They keep their places, so that rows keep their shape."""
    if not names:
        return data
    features = tuple(Discrete(each.name, ()) if each.name in names else each for each in data.schema.features)
    cells = np.where([[name in names] for name in data.features], np.nan, data.cells)
    originals = {name: column for name, column in data.originals.items() if name not in names}
    return evolve(data, schema=evolve(data.schema, features=features), cells=cells, originals=originals)
