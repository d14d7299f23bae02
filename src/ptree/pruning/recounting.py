"""The same tests, with counts and labels from other rows (rule 12.2)."""

from collections.abc import Callable
from itertools import islice
from typing import TypeAlias

from ptree.arrays import Floats, Mask
from ptree.data.labelled import Dataset
from ptree.pruning.draft import Draft
from ptree.splits.fast.segments import owners
from ptree.ties import at_least
from ptree.tree.nodes import Leaf, Tree, shares, split
from ptree.tree.schema import L

AtLeast: TypeAlias = Callable[[Floats, Floats], Mask]
"""Is each weight greater than the other, or tied with it? Rule 8.2 is one answer, and a peer may have its own."""


def recount(tree: Tree[L], data: Dataset[object]) -> Tree[L]:
    """Send training rows down a tree, and make its counts and labels afresh. The tests stay (rule 12.2).

    A split that gets no rows becomes an empty leaf. The tree itself needs no counts.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2]], ["a", "b"]))
    >>> recount(tree, ptree.dataset([[0], [1], [5]], ["b", "b", "a"])).children
    (Leaf(label='b', counts=(0.0, 2.0)), Leaf(label='a', counts=(1.0, 0.0)))
    """
    return counted(Draft(tree, data), at_least)


def counted(draft: Draft[L], at_least: AtLeast) -> Tree[L]:
    """A draft as a tree, counted on its data."""
    depths = [
        (draft.test[each.node], each.width, draft.count(each.entries, len(each.node))) for each in draft.send_all()
    ]
    original, schema = draft.original.nodes, draft.original.nodes[0].schema

    below: list[Tree[L]] = []
    while depths:
        tests, widths, counts = depths.pop()
        answers, empty = counts, counts.max(axis=1) == 0
        if empty.any():  # rule 7.8
            _, widths_above, counts_above = depths[-1]
            answers = counts + counts_above[owners(widths_above)] * empty[:, None]
        labels = at_least(answers, answers.max(axis=1, keepdims=True)).argmax(axis=1).tolist()  # rule 7.7
        children, below = iter(below), []
        for i, (test, width, own) in enumerate(zip(tests.tolist(), widths.tolist(), counts.tolist(), strict=True)):
            if width:
                below.append(split(original[test].test, tuple(own), schema, tuple(islice(children, width))))
            else:
                inherited = None if any(own) else shares(answers[i].tolist())
                below.append(Leaf(schema.classes[labels[i]], tuple(own), schema, inherited))
    return below[0]
