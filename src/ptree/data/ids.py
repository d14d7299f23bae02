"""Finds the columns that only identify rows: ids, names and free text."""

import re
from collections.abc import Collection

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.columns import Column, Numbers
from ptree.data.dataset import Dataset
from ptree.data.infer import encoded
from ptree.data.kinds import typed
from ptree.data.quantities import amount
from ptree.data.spelling import MISSING, loosely
from ptree.tree.schema import Continuous, Discrete, Feature, L

_ID = re.compile(
    r"(?i:(^|[\W_])(row|user|case|customer|patient|passenger|student|uu|gu)?id[ _.]*(no\.?|num|number|#)?$|^id_)"
    r"|[a-z]I[Dd]$|[编編序学學工单單番] *[号號]$"
)
"""Names that mean an id, such as `id` and `patient_id`."""
_COUNTER = re.compile(
    r"((row|line|case|sample|record|serial|obs|s|sl|sr|roll|student|customer|employee|order|invoice|account|ticket)"
    r"[ _.]*)?(no|nr|num|number|#)"
    r"|row|index|idx|obs|serial|rownames|[rt]?id|s/n|unnamed: 0(\.1)?|__index_level_0__|level_0|\.\.\.1"
)
"""Names that mean an id only if the cells are whole numbers, perhaps after a prefix of letters."""
_NUMBERED = re.compile(r"([A-Za-z]+[-_]?)?[0-9]+(\.0*)?")


def holds_ids(column: Column) -> bool:
    """Does a column have a name like `id`, and a different value in every row that has a value?"""
    if not _is_called_id(column.name):
        return False
    keys = column.cells if isinstance(column, Numbers) else column.codes
    is_known = ~np.isnan(keys) if isinstance(column, Numbers) else (keys >= 0) & ~column.where(MISSING.__contains__)
    rows = np.flatnonzero(is_known)
    if not len(np.unique(keys[rows])) == len(rows) > max(1, len(column) / 2):
        return False
    cells, any_code = map(str.strip, column.texts(rows[:: len(rows) // 1000 or 1].tolist())), _ID.search(column.name)
    return all(_NUMBERED.fullmatch(cell) or (any_code and (cell.isalnum() or not amount(cell))) for cell in cells)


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
    """The features that look like ids. This test is broader than `holds_ids`.

    A discrete feature looks like an id if its values mostly differ and none is common. A continuous feature looks like
    an id if it has a name like `id` and holds integers that are mostly unique.

    >>> import ptree
    >>> ids(ptree.dataset([[1, "Ann", 31], [2, "Bo", 45], [3, "Cy", 19]], list("aab"), names=["id", "name", "age"]))
    ['id', 'name']
    """
    pairs = zip(data.schema.features, data.cells, strict=True)
    return [
        feature.name for feature, cells in pairs if _seems_id(feature, cells[(data.weights > 0) & ~np.isnan(cells)])
    ]


def _seems_id(feature: Feature, known: Floats) -> bool:
    if isinstance(feature, Continuous) and (not _is_called_id(feature.name) or (known % 1).any()):
        return False
    rows = np.unique(known, return_counts=True)[1]
    if isinstance(feature, Continuous):
        return int(np.count_nonzero(rows == 1)) > max(2, 0.8 * len(known))
    if len(rows) == len(known):
        return len(known) > 2
    has_common_value = rows.max() >= max(5, len(known) ** 0.5 / 3)
    return len(rows) > 10 and 2 * len(rows) >= len(known) and not has_common_value


def with_ids(data: Dataset[L]) -> Dataset[L]:
    """The table with the ids that `dataset` left out restored as features, for a model that was fitted on them."""
    features, cells = list(data.schema.features), data.cells.copy()
    for name in data.originals.keys() & data.schema.left_out:
        position, column = data.schema.position(name), typed(data.originals[name], data.places)
        features[position], cells[position] = encoded(column, data.weights > 0, data.places)
    return evolve(data, schema=evolve(data.schema, features=tuple(features)), cells=cells)


def emptied(data: Dataset[L], names: Collection[str]) -> Dataset[L]:
    """The table with all values removed from some features. They keep their positions, so rows keep their width."""
    if not names:
        return data
    features = tuple(Discrete(each.name, ()) if each.name in names else each for each in data.schema.features)
    cells = np.where([[name in names] for name in data.features], np.nan, data.cells)
    originals = {name: column for name, column in data.originals.items() if name not in names}
    return evolve(data, schema=evolve(data.schema, features=features), cells=cells, originals=originals)
