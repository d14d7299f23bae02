"""Reads pandas, polars and Arrow tables. The cells stay in arrays, and only distinct values become Python objects."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from attrs import evolve
from narwhals import dependencies as libraries

from ptree.data.columns import EXACT_INTEGERS, NO_CODE, Coded, Column, Numbers, Places, UnusableType, coded, column
from ptree.data.values import is_missing, plain, sort_key
from ptree.errors import PtreeError

Native: TypeAlias = Any
"""A table or a column of pandas, polars or Arrow. It has no static type, because ptree imports none of them."""


def open_frame(frame: Native) -> tuple[list[str], int, Callable[[int], Native]]:
    """The names of a table's columns, its number of rows, and a function that gives the column at a position."""
    # narwhals refuses a table in which two columns share a name, even if neither is wanted.
    if libraries.is_pandas_like_dataframe(frame):
        return list(map(str, frame.columns)), len(frame), lambda j: frame.iloc[:, j]
    if hasattr(frame, "column_names") and hasattr(frame, "column"):
        return frame.column_names, len(frame), frame.column
    if libraries.is_polars_dataframe(frame):  # by position, since polars takes a name such as ^a$ for a pattern
        return frame.columns, len(frame), lambda j: frame.to_series(j).alias("cells")
    if isinstance(nw.from_native(frame, pass_through=True), nw.LazyFrame):
        raise PtreeError("X is a lazy frame, whose rows have no fixed order yet; collect it first")
    raise PtreeError(f"X is a {type(frame).__name__}, not a pandas, polars or Arrow table")


def index_columns(frame: Native) -> list[str]:
    """The columns in which pandas put its index when it wrote this table for Arrow or Parquet."""
    notes = getattr(frame.schema, "pandas_metadata", None) if hasattr(frame, "column_names") else None
    return [name for name in (notes or {}).get("index_columns", ()) if isinstance(name, str)]


def from_series(name: str, native: Native, as_codes: bool) -> Column:
    """A library's column as `Numbers` or `Coded`. With `as_codes` it is always `Coded`, as labels must be."""
    series = nw.from_native(_as_series(native), series_only=True, pass_through=True)
    if not isinstance(series, nw.Series) or _holds_objects(series):
        cells = series.to_list() if isinstance(series, nw.Series) else list(native)
        return (coded if as_codes else column)(name, cells, Places())
    dtype = series.dtype
    if dtype in (nw.Categorical, nw.Enum):
        return _categories(name, series)
    if dtype.is_float() or (dtype.is_integer() and not as_codes and _fits_floats(series)):
        numbers = series.cast(nw.Float64).to_numpy()
        return coded(name, numbers, Places()) if as_codes else Numbers(name, numbers)
    if dtype.is_integer() or dtype in (nw.Boolean, nw.String):
        return _factorized(name, series)
    if dtype in (nw.Date, nw.Datetime) and not as_codes:
        if getattr(dtype, "time_zone", None):
            series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return column(name, (series.cast(nw.Datetime("us")) if dtype == nw.Date else series).to_numpy(), Places())
    raise UnusableType(f"column {name!r} has the type {dtype}; use numbers, text or booleans, or leave it out")


def _as_series(native: Native) -> Native:
    """A column in a form that narwhals accepts. It rejects pandas indexes, and arrays like those of `pandas.cut`."""
    if (pandas := libraries.get_pandas()) and isinstance(native, pandas.Index | pandas.api.extensions.ExtensionArray):
        native = pandas.Series(native)
    if getattr(getattr(native, "type", None), "extension_name", None) == "pandas.period":
        native = native.to_pandas()
    if pandas and isinstance(getattr(native, "dtype", None), pandas.PeriodDtype):
        return native.dt.to_timestamp()
    if not (arrow := libraries.get_pyarrow()) or not isinstance(native, arrow.Array | arrow.ChunkedArray):
        return native
    # Arrow can do little with string views, and its older releases cannot even convert them.
    if str(native.type) == "string_view":
        return arrow.chunked_array([native.to_pylist()], arrow.large_string())
    return arrow.chunked_array([native]) if isinstance(native, arrow.Array) else native


def _holds_objects(series: nw.Series[Native]) -> bool:
    """Must this column be read one Python object at a time?

    narwhals takes a pandas column of objects for text if its first few cells are text. And when pandas 2 factorizes
    Python strings, it cuts each string at its first NUL.
    """
    own = getattr(series.to_native(), "dtype", None)
    in_python = str(own) == "object" or getattr(own, "storage", None) == "python"
    return in_python or series.dtype in (nw.Object, nw.Unknown, nw.Decimal, nw.Time)


def _fits_floats(series: nw.Series[Native]) -> bool:
    return all(is_missing(end) or abs(int(end)) <= EXACT_INTEGERS for end in (series.min(), series.max()))


def _factorized(name: str, series: nw.Series[Native]) -> Coded:
    if series.implementation.is_pandas_like():
        positions, distinct = series.to_native().factorize()
        return Coded(name, tuple(distinct.tolist()), np.asarray(positions, np.intp))
    known = series.drop_nulls()
    values = known.unique(maintain_order=True).to_list()
    codes = np.full(len(series), NO_CODE)
    if values:
        numbered = known.replace_strict(values, list(range(len(values))), return_dtype=nw.Int64)
        codes[~series.is_null().to_numpy()] = numbered.to_numpy()
    return Coded(name, tuple(values), codes)


def _categories(name: str, series: nw.Series[Native]) -> Coded:
    """A categorical column: discrete even if it holds numbers, and with only the values that some row has."""
    declared = _declared_order(name, series)
    if series.implementation.is_pyarrow():  # each chunk has a dictionary of its own
        arrow, native = libraries.get_pyarrow(), series.to_native()
        chunks = [_as_series(each.dictionary).take(each.indices).combine_chunks() for each in native.chunks]
        found = from_series(name, arrow.chunked_array(chunks or [arrow.array([], arrow.string())]), as_codes=True)
    else:
        found = _factorized(name, series)
    assert isinstance(found, Coded)
    values = [str(value) if type(value).__name__ == "Interval" else value for value in found.values]  # pandas.cut
    for value in values:
        if plain(value) is None:
            raise UnusableType(f"column {name!r} has the category {value!r}; use numbers, text or booleans")
    rank = {value: position for position, value in enumerate(declared)}
    order = sorted(range(len(values)), key=lambda code: (rank.get(found.values[code], 0), sort_key(values[code])))
    return evolve(found, values=tuple(values), ordered=True).select(order)


def _declared_order(name: str, series: nw.Series[Native]) -> Sequence[object]:
    """The categories in order, if the type is ordered. An unordered type may list them in the order of the rows."""
    if isinstance(series.dtype, nw.Enum):  # also pandas' ordered categoricals
        return series.dtype.categories
    native = series.to_native()
    if hasattr(getattr(native, "dtype", None), "pyarrow_dtype"):  # Arrow inside pandas
        native = native.array.__arrow_array__()
    if not libraries.is_pyarrow_chunked_array(native) or not native.type.ordered:
        return ()
    orders = {tuple(chunk.dictionary.to_pylist()) for chunk in native.chunks if len(chunk.dictionary)}
    if len(orders) > 1:
        raise PtreeError(f"column {name!r} is ordered, but its chunks list different categories; give them one list")
    return next(iter(orders), ())
