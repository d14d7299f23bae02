"""Checks on what a caller asks a format to show."""

from numbers import Integral

from ptree.errors import PtreeError
from ptree.tree.nodes import DiscreteSplit, Leaf, ThresholdSplit


def check_tree(tree: object) -> None:
    if not isinstance(tree, Leaf | DiscreteSplit | ThresholdSplit):
        raise PtreeError(f"expected a tree, not {type(tree).__name__}")


def check_max_depth(max_depth: object) -> None:
    is_whole = isinstance(max_depth, Integral) and not isinstance(max_depth, bool) and int(max_depth) >= 0
    if max_depth is not None and not is_whole:
        raise PtreeError(f"max_depth must be a whole number of at least 0, or None, not {max_depth!r}")
