"""New columns in a pandas, polars or Arrow table that is otherwise like a caller's own."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from narwhals import dependencies as libraries

from ptree.arrays import Floats
from ptree.errors import PtreeError

Native: TypeAlias = Any
"""A table or a column of one of the libraries, none of which ptree imports."""

Cells: TypeAlias = Floats | list[object]


def frame_like(frame: Native, columns: Mapping[str, Cells], size: int) -> Native:
    """A table of `size` rows with these columns. The other columns repeat the frame's own rows."""
    if not len(frame):
        raise PtreeError("X has no rows; give at least one ordinary row")
    repeated = np.arange(size) % len(frame)
    if libraries.is_pandas_like_dataframe(frame):
        own = frame.iloc[repeated].reset_index(drop=True)
        parts = [
            _pandas(columns[str(name)], own[name]) if str(name) in columns else own.iloc[:, j]
            for j, name in enumerate(own.columns)
        ]
        return libraries.get_pandas().concat(parts, axis=1).set_axis(frame.columns, axis=1)
    if libraries.is_polars_dataframe(frame):
        parts = [_polars(columns[each.name], each) if each.name in columns else each.gather(repeated) for each in frame]
        return libraries.get_polars().DataFrame(parts)
    pairs = zip(frame.column_names, frame.columns, strict=True)
    parts = [_arrow(columns[name], each) if name in columns else each.take(repeated) for name, each in pairs]
    return libraries.get_pyarrow().table(parts, names=frame.column_names)


def _with_new_values(categories: list[object], cells: Cells) -> list[object]:
    """An unseen category comes last, so that the others keep their codes."""
    return list(dict.fromkeys([*categories, *(cell for cell in cells if cell is not None)]))


def _pandas(cells: Cells, like: Native) -> Native:
    pandas = libraries.get_pandas()
    if isinstance(like.dtype, pandas.CategoricalDtype) and isinstance(cells, list):
        categories = _with_new_values(like.cat.categories.tolist(), cells)
        return pandas.Series(pandas.Categorical(cells, categories, like.cat.ordered))
    return pandas.Series(cells)


def _polars(cells: Cells, like: Native) -> Native:
    polars = libraries.get_polars()
    if not isinstance(cells, list):
        return polars.Series(like.name, cells, nan_to_null=True)
    if like.dtype == polars.Enum:
        return polars.Series(like.name, cells, polars.Enum(_with_new_values(like.dtype.categories.to_list(), cells)))
    return polars.Series(like.name, cells, like.dtype if like.dtype == polars.Categorical else None, strict=False)


def _arrow(cells: Cells, like: Native) -> Native:
    arrow = libraries.get_pyarrow()
    column = arrow.array(cells, from_pandas=True)
    return column.dictionary_encode() if arrow.types.is_dictionary(like.type) else column
