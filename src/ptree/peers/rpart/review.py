"""What an audit asks of an rpart tree beside its splits: its ways with missing values, and its size under `cp`."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from math import inf
from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve, field, frozen

from ptree.data.dataset import Dataset
from ptree.growing.learners import Learner
from ptree.oracle.contracts.choices import contest
from ptree.oracle.contracts.contract import Acceptance
from ptree.peers.rpart import missing, surrogates
from ptree.peers.rpart.complexity import Pruner, Report, require_shallow, risk
from ptree.peers.rpart.table import prepared
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import at_least
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test
from ptree.tree.schema import Discrete
from ptree.tree.traverse import Path, fold, subtrees

if TYPE_CHECKING:
    from ptree.peers.rpart.dialect import Rpart

WOULD_BE_CUT = Stop("cp", "this split saves no more than cp times the root's risk for each split that it adds")
WOULD_BE_KEPT = Stop("cp", "rpart splits here, and saves more than cp times the root's risk for each split")
WRONG_COSTS = Stop("loss", "the tree's costs are not those of the loss matrix")
WRONG_SURROGATES = Stop("maxsurrogate", "its surrogates are not the ones that rpart keeps")
WRONG_SIDE = Stop("usesurrogate", "a row that no test can send goes to the child with more rows, or else stays")

MOST_REGROWN = 2000
"""After this many nodes below one leaf, only the first of tied splits is followed."""


def objection(maxsurrogate: int, node: Node[object], test: Test) -> Stop | None:
    """Where no row needs them, a test may leave out its surrogates and its missing branch. But see `_omissions`."""
    is_needed = NO_BRANCH in own_branches(node, test)
    if (test.surrogates or is_needed) and not surrogates.are_right(node, test, maxsurrogate):
        return WRONG_SURROGATES
    right = missing.larger_child(maxsurrogate, node, test)
    is_empty = test.missing is not None and test.missing not in own_branches(node, test)
    return None if test.missing in (None, right) or (right is None and is_empty) else WRONG_SIDE


def review(rpart: "Rpart", tree: Tree[object], data: Dataset[object]) -> Iterator[tuple[Path, Stop]]:
    """The tree may be from `rpart(cp=)` or from `prune(cp=)`. So its splits face no caps, but its leaves may."""
    require_shallow(tree)
    root, learner = Node(rpart.prepare(data, tree)), evolve(rpart.learner, partition=cache(rpart.learner.partition))
    costs = root.data.schema.costs or 1 - np.eye(len(root.counts))
    if tree.schema.costs and not np.allclose(tree.schema.costs, costs, rtol=1e-9, atol=0):
        yield (), WRONG_COSTS
    alpha, rounding = rpart.cp * risk(root), 1e-9 * risk(root)
    is_exact = prepared(root).exact and not (root.moments or rpart.prior or root.data.schema.costs)
    keeps, cuts = Pruner(learner, alpha - rounding * (not is_exact)), Pruner(learner, alpha + rounding)
    yield from ((each.node.path, WOULD_BE_CUT) for each in keeps.prune(tree, root).leaves if each.was_split)
    leaves, acceptance = keeps.prune(tree, root, cap=risk(root)).leaves, rpart.acceptance
    for node, cap, was_split in leaves[: _until_stalled(rpart, [each.node for each in leaves])]:
        regrower = Regrower(cuts, acceptance, rpart.maxsurrogate)
        if not was_split and not regrower.may_cut(node, cap - node.depth * rounding):
            yield node.path, WOULD_BE_KEPT
    has_surrogates = any(getattr(each, "surrogates", ()) for each in subtrees(tree))
    yield from _omissions(learner, rpart.maxsurrogate, has_surrogates, tree, root)


def _until_stalled(rpart: "Rpart", leaves: list[Node[object]]) -> int | None:
    """The first leaf, in the order of growth, after which rpart may have made no split whatever it met.

    Under a negative `cp` it weighs splits of rows that have one number. If their mean rounds, the improvement can be
    infinite, and beside that all later ones are negligible.
    """
    for i, node in enumerate(leaves if rpart.cp < 0 else ()):
        rounds = node.moments and not node.moments.varies and (not prepared(node).exact or node.targets[0] % 2**-10)
        if rounds and node.size >= rpart.minsplit:
            path = node.path
            if all(later.path[:-1] == path[: len(later.path) - 1] for later in leaves[i:]):
                return i
    return None


def _omissions(
    learner: Learner, maxsurrogate: int, whole: bool, tree: Tree[object], node: Node[object]
) -> Iterator[tuple[Path, Stop]]:
    """A guard must be the right one. And a tree that has any surrogates must be `whole`, and leave nothing out."""
    guard = None
    if not isinstance(tree, Leaf) and missing.is_guard(tree.test):
        guard = tree.test
        tree, node = tree.children[0], learner.partition(node, guard)[0] or node
    if isinstance(tree, Leaf) or missing.is_guard(tree.test):
        yield from [(node.path[:-1], WRONG_SIDE)] if guard else []
        return
    stays = missing.larger_child(maxsurrogate, node, tree.test) is None
    if guard and not (stays and missing.guards(guard, tree.test)):
        yield node.path[:-1], WRONG_SIDE
    elif whole and not tree.surrogates and not surrogates.are_right(node, tree.test, maxsurrogate):
        yield node.path, WRONG_SURROGATES
    elif whole and not guard and tree.missing is None and (not stays or missing.guarded(tree) is not tree):
        yield node.path, WRONG_SIDE
    for child, part in zip(tree.children, learner.partition(node, tree.test), strict=True):
        yield from _omissions(learner, maxsurrogate, whole, child, part) if part else ()


def variations(rpart: "Rpart", tree: Tree[object]) -> Iterator[Mapping[str, object]]:
    """The settings that a tree hints at."""
    tests = [node.test for node in subtrees(tree) if not isinstance(node, Leaf)]
    trials: dict[str, object] = {"maxdepth": fold(tree, _depth), "cp": -1, "loss": tree.schema.costs}
    trials["maxsurrogate"] = max((len(test.surrogates) for test in tests), default=0)
    if not tree.schema.regression:
        trials["split"] = "information" if rpart.split == "gini" else "gini"
    if not tree.schema.regression and any(count % 1 for count in tree.counts):
        trials["prior"] = tuple(round(share, 12) for share in tree.probabilities)
    yield from ({name: value} for name, value in trials.items() if getattr(rpart, name) != value)
    if (rpart.minsplit, rpart.minbucket) != (2, 1):
        yield {"minsplit": 2, "minbucket": 1}

    # An ordered factor is always cut in the order of its levels, and one that is never cut may be ordered too.
    tests += [each.test for test in tests for each in test.surrogates]
    levels = {each.name: each.values for each in tree.schema.features if isinstance(each, Discrete)}
    for test in tests:
        if isinstance(test, DiscreteTest) and sum(filter(None, test.values), ()) != levels.get(test.feature):
            levels.pop(test.feature, None)
    names = [name for name in levels if len(levels[name]) > 2]
    for ordered in dict.fromkeys([tuple(names), *zip(names[:8])]) if names and not rpart.ordered else ():
        yield {"ordered": ordered}


def _depth(node: Tree[object], below: tuple[int, ...]) -> int:
    return 0 if isinstance(node, Leaf) else max(below) + (not missing.is_guard(node.test))


@frozen
class Regrower:
    """Grows on from one leaf, in every way that rpart's ties allow."""

    pruner: Pruner
    acceptance: Acceptance
    maxsurrogate: int
    known: dict[tuple[bytes, int, float], set[Report]] = field(factory=dict)

    def may_cut(self, node: Node[object], cap: float) -> bool:
        """Might rpart leave this node a leaf? Not if its first split alone saves enough."""
        own, alpha = risk(node), self.pruner.alpha
        if min(own, cap) <= alpha:
            return True
        if all(parts and own - sum(map(risk, parts)) > alpha for parts in self._divisions(node)):
            return False
        return any(Report(own) in self._reports(node, each) for each in (cap, inf))  # by `rpart()`, or by `prune()`

    def _reports(self, node: Node[object], cap: float) -> set[Report]:
        """All that a node might report: `Pruner.prune`, over every tree that could grow there."""
        own, pruner = risk(node), self.pruner
        if min(own, cap) <= pruner.alpha:
            return {Report(own)}
        if (key := (node.rows.tobytes(), node.depth, cap if cap == inf else min(own, cap))) not in self.known:
            found = self.known[key] = set()
            for parts in self._divisions(node):
                for left in self._reports(parts[0], pruner.cap_below(cap, own)) if parts else ():
                    rights = self._reports(parts[1], pruner.cap_below(cap, own, left))
                    found.update(pruner.joined(own, left, right) for right in rights)
                found.update([] if parts else [Report(own)])
                if len(self.known) > MOST_REGROWN:
                    break
        return self.known[key]

    def _divisions(self, node: Node[object]) -> Iterator[list[Node[object]]]:
        """The left and right child under each test that rpart might take, and none if it might take none."""
        learner = self.pruner.learner
        rivals = None if learner.stop(node) else contest(node, None, learner, self.acceptance)
        if rivals is None or rivals.ruling.may_stop:
            yield []
        for test in (each.test(0) for each in (rivals.winners() if rivals else ())):
            if self._is_left_to_rounding(node, test):
                yield []  # what grows here is unknown, so it counts for nothing
            parts = [part for part in learner.partition(node, test) if part]
            yield from (parts[::-1] if left else parts for left in surrogates.lefts(node, test))

    def _is_left_to_rounding(self, node: Node[object], test: Test) -> bool:
        """Does a row with a missing value depend on a tie between surrogates, or between the sides?"""
        if prepared(node).exact or not self.maxsurrogate or NO_BRANCH not in own_branches(node, test):
            return False
        offers = [each.agreement for each in surrogates.best_offers(node, test, self.maxsurrogate + 1, left=0)]
        is_left_over = NO_BRANCH in branches(node, evolve(test, missing=None))
        sides = sorted(surrogates.sides(node, test).sum(axis=1).tolist(), reverse=True) if is_left_over else []
        return any(at_least(low, high) for each in (offers, sides) for high, low in pairwise(each))
