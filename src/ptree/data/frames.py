"""pandas, polars and Arrow tables."""

from collections.abc import Sequence

import narwhals as nw

from ptree.data.columns import Places, column
from ptree.data.table import Table


def from_frame(native: object, only: Sequence[str] | None) -> Table:
    """A frame's columns, or `only` those named."""
    frame = nw.from_native(native, eager_only=True)  # type: ignore[call-overload]
    whole = Table(tuple(column(name, frame[name].to_list(), Places()) for name in frame.columns), len(frame), True)
    return whole if only is None else whole.select(only)
