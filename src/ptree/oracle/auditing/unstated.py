"""Ties about missing values that a program settled, but that its tree does not state. The audit has to search them."""

from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from operator import itemgetter
from typing import TypeAlias

import numpy as np
from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.growing.definition import Recursion, run
from ptree.oracle.auditing.findings import Finding, outcome_of
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import Contract
from ptree.oracle.contracts.missing_values import filled, right_ways
from ptree.oracle.contracts.ruling import rulings
from ptree.oracle.following import Visit, follow, visit_of
from ptree.spec.partition import Node
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.traverse import subtrees

CheckNode: TypeAlias = Callable[[Visit], Iterable[Finding]]


def with_missing_branches(
    tree: Tree[object], data: Dataset[object], contract: Contract, check: CheckNode
) -> Tree[object]:
    """Under `majority`, a tree without counts need not say where missing values go (rule A19).

    Each split gets a heaviest branch for them. Of tied branches, it gets the one that leaves the fewest faults below.
    """
    learner, options = contract.learner, contract.learner.textbook_options("stop")
    if tree.counts or not options or options.missing_policy != "majority" or not np.isnan(data.cells).any():
        return tree
    if any(not isinstance(node, Leaf) and node.missing is not None for node in subtrees(tree)):
        return tree

    def sent(
        tree: Tree[object], node: Node[object] | None, parent: Node[object] | None, is_tied: bool
    ) -> Recursion[tuple[int, Tree[object]]]:
        forms, tried = [tree], list[tuple[int, Tree[object]]]()
        if node and not isinstance(tree, Leaf):
            forms = [evolve(tree, missing=each.missing) for each in right_ways("majority", node, tree.test)]
        is_tied = is_tied or len(forms) > 1
        for form in forms:
            visit, children = visit_of(form, node.trail if node else None, node, parent, learner), list(form.children)
            faults = sum(each.outcome == "fail" for each in check(visit)) if is_tied else 0
            for branch, part in enumerate(visit.parts[: len(children)]):
                below, children[branch] = yield sent(children[branch], part, node, is_tied)
                faults += below
            tried.append((faults, form if isinstance(form, Leaf) else evolve(form, children=tuple(children))))
            if not faults:
                break
        return min(tried, key=itemgetter(0))

    recursion: Recursion[tuple[int, Tree[object]]] = sent(tree, Node(learner.prepare(data)), None, False)
    return run(recursion)[1]


def with_fills(
    tree: Tree[object],
    data: Dataset[object],
    contract: Contract,
    check: CheckNode,
    check_whole: Callable[[Dataset[object]], Iterable[Finding]],
    budget: Budget,
) -> Dataset[object]:
    """The table, filled in with other tied values if the tree is right only under those (rule 16.3).

    A fault at a node depends on few features, so only their values are changed. The search goes on from the table under
    which the most nodes have passed.
    """
    fills = contract.ties.fills(data)
    if all(len(values) == 1 for values in fills):
        return data
    own = (0,) * len(fills)  # for each feature, the position of its value in `fills`
    waiting, seen = [(0, 0, own)], {own}
    while waiting:
        *_, picks = heappop(waiting)
        table = data if picks == own else filled(data, [values[i] for values, i in zip(fills, picks, strict=True)])
        passed, suspects = _first_fault(tree, table, contract, check)
        if suspects is None and outcome_of(check_whole(table)) != "fail":
            return table
        try:
            budget.spend(0 if picks == own else 1 + passed)
        except Undecided:
            raise Undecided("there are too many ways to fill in the tied commonest values") from None
        for j in map(data.schema.position, data.features if suspects is None else suspects):
            for other in ((*picks[:j], i, *picks[j + 1 :]) for i in range(len(fills[j]))):
                if other not in seen:
                    seen.add(other)
                    heappush(waiting, (-passed, -len(seen), other))
    return data


def _first_fault(
    tree: Tree[object], data: Dataset[object], contract: Contract, check: CheckNode
) -> tuple[int, list[str] | None]:
    """How many nodes pass before the first fault, and the features on which that fault depends, if there is one."""
    passed = 0
    for visit in follow(tree, contract.learner.prepare(data), contract.learner):
        if outcome_of(check(visit)) == "fail":
            return passed, list(_suspects(visit, contract))
        passed += 1
    return passed, None


def _suspects(visit: Visit, contract: Contract) -> Iterator[str]:
    """The features that lead to a node, the node's own feature, and last the feature of the best candidate."""
    options, node = contract.learner.textbook_options("choose"), visit.node
    if not options or options.criterion == "gain_ratio" or not node:
        yield from visit.tree.schema.names  # under gain ratio, every feature has a say in the average gain
    if node:
        yield from sorted(node.tested)
        yield from [visit.test.feature] if visit.test else []
        yield from (each.best.feature for each in rulings(contract, node) if each.best)
