"""Checks on what a caller asks a format to show."""

from numbers import Integral

from ptree.errors import PtreeError


def check_max_depth(max_depth: object) -> None:
    is_whole = isinstance(max_depth, Integral) and not isinstance(max_depth, bool) and int(max_depth) >= 0
    if max_depth is not None and not is_whole:
        raise PtreeError(f"max_depth must be a whole number of at least 0, or None, not {max_depth!r}")
