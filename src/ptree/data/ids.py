"""Columns that only tell rows apart: ids, names and free text."""

import re
from collections.abc import Collection

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.labelled import Dataset
from ptree.data.spelling import loosely
from ptree.tree.schema import Continuous, Discrete, Feature, L

ID = re.compile(
    r"(?i:(^|[\W_])(row|user|case|customer|patient|passenger|student|uu|gu)?id([ _.]*(no\.?|num|number))?$)"
    r"|[a-z]I[Dd]$|[编序学工单] *号$"
)
COUNTER = re.compile(
    r"((row|line|case|sample|record|serial|obs|s|sl|sr|roll|student|customer|employee|order|invoice|account|ticket)"
    r"[ _.]*)?(no|nr|num|number|#)"
    r"|row|index|idx|obs|serial|rownames|[rt]?id|s/n|unnamed: 0(\.1)?|__index_level_0__|\.\.\.1"
)
"""Names that say so only above whole numbers."""


def ids(data: Dataset[object]) -> list[str]:
    """Discrete features with many values that only one row has, and such whole numbers under an id's name.

    >>> import ptree
    >>> ids(ptree.dataset([[1, "Ann", 31], [2, "Bo", 45], [3, "Cy", 19]], list("aab"), names=["id", "name", "age"]))
    ['id', 'name']
    """
    pairs = zip(data.schema.features, data.cells, strict=True)
    return [feature.name for feature, cells in pairs if _is_id(feature, cells[(data.weights > 0) & ~np.isnan(cells)])]


def _is_id(feature: Feature, known: Floats) -> bool:
    if isinstance(feature, Continuous):
        called_id = ID.search(feature.name) or COUNTER.fullmatch(loosely(feature.name))
        return bool(called_id and not (known % 1).any() and _alone(known) > max(2, 0.8 * len(known)))
    return (alone := _alone(known)) > max(10, len(known) / 4) or alone == len(known) > 2


def _alone(cells: Floats) -> int:
    """How many cells are like no other."""
    return int(np.count_nonzero(np.unique(cells, return_counts=True)[1] == 1))


def emptied(data: Dataset[L], names: Collection[str]) -> Dataset[L]:
    """The table with no values in some features. They keep their places, so that rows keep their shape."""
    if not names:
        return data
    features = tuple(Discrete(each.name, ()) if each.name in names else each for each in data.schema.features)
    cells = np.where([[name in names] for name in data.features], np.nan, data.cells)
    originals = {name: column for name, column in data.originals.items() if name not in names}
    return evolve(data, schema=evolve(data.schema, features=features), cells=cells, originals=originals)
