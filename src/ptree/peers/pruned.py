"""The audit of a leaf where a peer may have grown splits and then pruned them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from math import inf
from typing import NamedTuple

from toolz import unique

from ptree.data.dataset import Dataset
from ptree.growing.definition import Recursion, run
from ptree.growing.learners import Learner
from ptree.oracle.auditing.following import follow
from ptree.oracle.contracts.choices import contest
from ptree.oracle.contracts.contract import Acceptance
from ptree.spec.candidates import Candidates
from ptree.spec.partition import Node
from ptree.tree.nodes import Tree
from ptree.tree.traverse import Path

MOST_TIES = 200
"""Below one leaf, no more of the other tied splits are tried. Any further one is taken to lead to nothing."""


class Way(NamedTuple):
    """What a peer might do at a node: a split and its children, or neither."""

    split: Candidates | None
    children: Sequence[Node[object]]


def ways(node: Node[object], learner: Learner, acceptance: Acceptance) -> Iterator[Way]:
    """A leaf, if that is right here, and then one of each group of winners that divide the rows alike."""
    rivals = None if learner.stop(node) else contest(node, None, learner, acceptance)
    if not rivals or rivals.ruling.may_stop:
        yield Way(None, ())
    if rivals:
        splits = (Way(each, [*filter(None, learner.partition(node, each.test(0)))]) for each in rivals.winners())
        yield from unique(splits, lambda way: frozenset(frozenset(part.rows.tolist()) for part in way.children))


def wrongly_cut(
    tree: Tree[object],
    data: Dataset[object],
    learner: Learner,
    acceptance: Acceptance,
    profit: Callable[[Node[object], Candidates], float],
) -> Iterator[Path]:
    """The leaves that pruning would have left as splits, however the ties below them fell.

    Pruning keeps a split if its `profit`, with that of the splits kept below it, is more than 0. The learner and the
    acceptance are those of the peer before it prunes.
    """

    def least(node: Node[object], enough: float, ties: Iterator[int]) -> Recursion[float]:
        """The least profit that is kept at and below a node; or any figure past `enough`, if it is more than that."""
        lowest = inf
        for split, children in ways(node, learner, acceptance):
            total = profit(node, split) if split else 0
            if lowest < inf and next(ties) >= MOST_TIES:
                return max(0, min(lowest, total))
            for child in children:
                if total <= enough:
                    total += yield least(child, enough - total, ties)
            if (lowest := min(lowest, total)) <= 0:
                return 0
        return lowest

    for visit in follow(tree, data, learner):
        if visit.node and not visit.test and run(least(visit.node, 0, count())) > 0:
            yield visit.path
