"""The check of a leaf under rpart's `cp`: could rpart have grown a subtree there and then pruned it?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from math import inf
from typing import TypeAlias

from attrs import evolve
from toolz import unique

from ptree.oracle.contracts.budget import Undecided
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.peers.rpart import surrogates
from ptree.peers.rpart.complexity import Pruner, Report, risk
from ptree.peers.rpart.table import prepared
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import at_least
from ptree.tree.questions import NO_BRANCH, Test

Children: TypeAlias = Sequence[Node[object]]
"""The left child and the right child, or nothing for a leaf."""


def may_be_cut(trees: RightTrees, pruner: Pruner, maxsurrogate: int, leaf: Node[object], cap: float) -> bool:
    """Might rpart leave this node a leaf, either as it grows the tree or in `prune()`?"""
    own, unknown = risk(leaf), set[Node[object]]()

    def divisions(node: Node[object]) -> Iterator[Children]:
        for choice in trees.right_choices(node):
            if choice is None:
                yield ()
                continue
            if _is_left_to_rounding(maxsurrogate, node, test := choice.test(0)):
                unknown.add(node)
            parts = tuple(filter(None, trees.children(node, test)))
            yield from (parts[::-1] if left else parts for left in surrogates.lefts(node, test))

    def first(node: Node[object]) -> Iterable[Children]:
        return islice(divisions(node), 1)

    def every(node: Node[object]) -> Iterable[Children]:
        return unique(divisions(node))

    def is_cut(choices: Callable[[Node[object]], Iterable[Children]]) -> bool:
        if all(parts and own - sum(map(risk, parts)) > pruner.alpha for parts in choices(leaf)):
            return False  # the first split alone saves enough
        reports = _reporter(trees, pruner, choices)
        return any(Report(own) in reports(leaf, each) for each in (cap, inf))

    if min(own, cap) <= pruner.alpha or any(choice is None for choice in trees.right_choices(leaf)):
        return True  # rpart may have grown nothing here
    # Taking the first choice in each tie is nearly always enough, and is far quicker than trying every choice.
    if is_cut(first) or is_cut(every):
        return True
    if unknown and is_cut(lambda node: [*every(node), *[()] * (node in unknown)]):
        raise Undecided("rounding decides where rpart sends some missing values below it")
    return False


def _reporter(
    trees: RightTrees, pruner: Pruner, choices: Callable[[Node[object]], Iterable[Children]]
) -> Callable[[Node[object], float], set[Report]]:
    """A function that takes a node and its cap, and gives the `Report` of each subtree that could grow there."""

    @cache
    def reports(node: Node[object], cap: float) -> set[Report]:
        own, found = risk(node), set[Report]()
        if min(own, cap) <= pruner.alpha:
            return {Report(own)}
        if own < cap < inf:  # every cap above the node's own risk has the same effect
            return reports(node, own)
        trees.budget.spend()
        for parts in choices(node):
            for left in reports(parts[0], pruner.cap_below(cap, own)) if parts else ():
                rights = reports(parts[1], pruner.cap_below(cap, own, left))
                found.update(pruner.joined(own, left, right) for right in rights)
            found.update([] if parts else [Report(own)])
        return found

    return reports


def _is_left_to_rounding(maxsurrogate: int, node: Node[object], test: Test) -> bool:
    """Does a row with a missing value depend on a tie between surrogates, or between the sides?"""
    if prepared(node).exact or not maxsurrogate or NO_BRANCH not in own_branches(node, test):
        return False
    offers = [each.agreement for each in surrogates.best_offers(node, test, maxsurrogate + 1, left=0)]
    is_left_over = NO_BRANCH in branches(node, evolve(test, missing=None))
    sides = sorted(surrogates.sides(node, test).sum(axis=1).tolist(), reverse=True) if is_left_over else []
    return any(at_least(low, high) for each in (offers, sides) for high, low in pairwise(each))
