"""`ptree.probes`."""

from typing import TypeVar, overload

import numpy as np

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.data.table import Rows
from ptree.export.probing.boundaries import make_probes
from ptree.export.probing.forms import Form
from ptree.tree.ensemble import Model, Precision, require_model

R = TypeVar("R", bound=Rows)


@overload
def probes(
    model: Model[object], X: Dataset[object], dtype: Precision | None = ..., *, limit: int | None = ...
) -> Rows: ...
@overload
def probes(model: Model[object], X: R, dtype: Precision | None = ..., *, limit: int | None = ...) -> R: ...
def probes(
    model: Model[object], X: Rows | Dataset[object], dtype: Precision | None = None, *, limit: int | None = None
) -> Rows:
    """Rows that reach each split of a model and test its boundary, in the form of `X`.

    A split gets both sides of its threshold, short decimals, zero and a missing value, or each category and an unseen
    one. The other cells come from the ordinary rows in `X`. With `dtype="float32"`, every number is a float32. There
    are at most `limit` rows, by default 100,000.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2]], ["low", "high"]))
    >>> sorted(x for (x,) in probes(tree, [[1], [2]], "float32") if x == x)
    [0.0, 1.0, 1.4999998807907104, 1.5, 1.5000001192092896, 1.5000100135803223, 2.0]
    """
    require_model(model)
    form = Form(X, model.schema, dtype)
    cells = form.cells
    return form.rows(distinct_rows(make_probes(model, cells, form.dtypes, limit).cells))


def distinct_rows(cells: Floats) -> Floats:
    """Features x rows, without the rows that repeat an earlier one."""
    first: dict[bytes, int] = {}
    for position, row in enumerate(np.ascontiguousarray(cells.T)):
        first.setdefault(row.tobytes(), position)
    return cells[:, list(first.values())]
