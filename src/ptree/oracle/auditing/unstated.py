"""Ties about missing values that a program settled, but that its tree does not state. The audit tries each choice."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import itemgetter
from typing import TypeAlias

import numpy as np
from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.growing.definition import Recursion, run
from ptree.oracle.auditing.findings import Finding, outcome_of
from ptree.oracle.contracts.budget import Budget
from ptree.oracle.contracts.contract import Contract
from ptree.oracle.contracts.missing_values import filled, with_each_right_branch
from ptree.oracle.contracts.ruling import rulings
from ptree.oracle.following import Visit, follow, visit_of
from ptree.spec.partition import Node, steps_back
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.traverse import subtrees

CheckNode: TypeAlias = Callable[[Visit], Iterable[Finding]]
Picks: TypeAlias = dict[str, int]
"""For some features: which of the tied values is filled in. ptree's own value is 0."""


def with_missing_branches(
    tree: Tree[object], data: Dataset[object], contract: Contract, check: CheckNode
) -> Tree[object]:
    """Under `majority`, a tree without counts need not say where missing values go (rule A19).

    This sends them down each split's heaviest branch. If branches tie, it takes the one with the fewest faults below.
    """
    learner, options = contract.learner, contract.options
    if tree.counts or not options or options.missing_policy != "majority" or not np.isnan(data.cells).any():
        return tree
    if any(not isinstance(node, Leaf) and node.missing is not None for node in subtrees(tree)):
        return tree

    def sent(
        tree: Tree[object], node: Node[object] | None, parent: Node[object] | None, is_tied: bool
    ) -> Recursion[tuple[int, Tree[object]]]:
        forms, tried = [tree], list[tuple[int, Tree[object]]]()
        if node and not isinstance(tree, Leaf):
            forms = [evolve(tree, missing=each.missing) for each in with_each_right_branch("majority", node, tree.test)]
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
    """The table, with other tied values filled in if the tree is right only under those values (rule 16.3).

    A fault at a node depends on only a few features. So when one table fails, every table that fills in those features
    with the same values is ruled out too, and few tables have to be tried.
    """
    fills = contract.ties.fills(data)
    if all(len(values) == 1 for values in fills):
        return data
    tested = (node.feature for node in subtrees(tree) if not isinstance(node, Leaf))
    sizes = {name: len(fills[data.schema.position(name)]) for name in (*tested, *data.features)}
    options = contract.learner.textbook_options("choose")
    # Under gain ratio, every feature affects the average gain. So a second search blames each fault on all of them.
    for blames_all in (False,) if options and options.criterion != "gain_ratio" else (False, True):
        ruled_out: list[Picks] = []
        while (picks := _first_allowed(sizes, ruled_out, budget)) is not None:
            values = [own[picks[name]] for name, own in zip(data.features, fills, strict=True)]
            table = filled(data, values) if any(picks.values()) else data
            fault = _first_fault(tree, table, contract, check, budget)
            if fault is None and outcome_of(check_whole(table)) != "fail":
                return table
            blamed = _features_behind(fault, contract) if fault and not blames_all else data.features
            ruled_out.append({name: picks[name] for name in blamed})
    return data


def _first_allowed(sizes: Mapping[str, int], ruled_out: list[Picks], budget: Budget) -> Picks | None:
    """The first picks for all the features that contain none of the partial picks in `ruled_out`.

    If every value of a feature is ruled out, the earlier picks that caused this are ruled out too.
    """
    picks: Picks = {}
    while {} not in ruled_out:
        if (name := next((each for each in sizes if each not in picks), None)) is None:
            return picks
        causes: Picks = {}
        for value in range(sizes[name]):
            picks[name] = value
            clash = next((each for each in reversed(ruled_out) if each.items() <= picks.items()), None)
            if clash is None:
                break
            causes |= clash
        else:
            budget.spend()
            causes.pop(name, None)
            ruled_out[:] = [*(each for each in ruled_out if not causes.items() <= each.items()), causes]
            picks = {}
    return None


def _first_fault(
    tree: Tree[object], data: Dataset[object], contract: Contract, check: CheckNode, budget: Budget
) -> Visit | None:
    for visit in follow(tree, contract.learner.prepare(data), contract.learner):
        budget.spend()
        if outcome_of(check(visit)) == "fail":
            return visit
    return None


def _features_behind(visit: Visit, contract: Contract) -> Iterator[str]:
    """The features that lead to a node, the node's own feature, and the feature of the best candidate."""
    yield from (test.feature for test, _ in steps_back(visit.trail))
    if visit.node:
        yield from [visit.test.feature] if visit.test else []
        yield from (each.best.feature for each in rulings(contract, visit.node) if each.best)
