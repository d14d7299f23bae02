"""Editing a tree: put a test of your own in place of a subtree, and let the data fill in the counts and labels."""

from collections.abc import Sequence
from typing import TypeVar

import ptree
from ptree import Dataset, Tree

L = TypeVar("L")


def ask_instead(tree: Tree[L], path: Sequence[int], feature: str, threshold: float, data: Dataset[L]) -> Tree[L]:
    """The tree with one threshold test, and two leaves, at the end of a path."""
    blank = ptree.Leaf(tree.schema.classes[0], (), tree.schema)
    test = ptree.ThresholdSplit(feature, threshold, (blank, blank), (), tree.schema)
    return ptree.recount(ptree.replace(tree, path, test), data)


if __name__ == "__main__":
    data = ptree.textbook.load("weather-numeric")
    sunny = (2,)
    print(ptree.to_text(ask_instead(ptree.build(data), sunny, "temperature", 77, data)))
