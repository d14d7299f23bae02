"""The checks of an audit, a node at a time. They follow the tree's own choices, so no fault hides another."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from numbers import Real

import numpy as np
from attrs import evolve, frozen

from ptree.analysis.editing import subtree
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing import Algorithm, grow
from ptree.oracle.auditing import accepted, messages, unstated
from ptree.oracle.auditing.answers import check_answer
from ptree.oracle.auditing.best_first import best_first_faults
from ptree.oracle.auditing.findings import Finding, outcome_of, undecided
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import Contract, Faults
from ptree.oracle.contracts.conventions import Conventions, contract_under
from ptree.oracle.contracts.ruling import Ruling, ruling, rulings
from ptree.oracle.contracts.shortcuts import Shortlist, visits_to_check
from ptree.oracle.following import Visit
from ptree.oracle.loading.trees import together
from ptree.pruning import recount
from ptree.spec.leaves import FEW_ROWS, Stop
from ptree.spec.partition import Node, Trail
from ptree.spec.ties import TOLERANCE, reaches
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import Test
from ptree.tree.traverse import Path, differences

ONLY_FEW_ROWS = Stop(FEW_ROWS.rule, "only min_split_rows would stop it")
OTHER_COSTS = Finding("objection", "17.1", "the tree has other costs than the options")
WRONG_ANSWERS = "wrong_label", "wrong_counts", "not_canonical"

Placed = tuple[Trail, Finding]
"""A finding and its node. Describing a node is slow, so only the findings that are reported get a description."""


@frozen
class Judge:
    """A contract, and how strictly a tree is held to it. The tree and the table must have the same schema."""

    contract: Contract
    canonical: bool = False
    allow_early_leaves: bool = False

    def findings(self, tree: Tree[object], data: Dataset[object]) -> Iterator[Finding]:
        """Each fault as soon as it is found, and at the end each accepted difference once."""
        budget = Budget(data)
        try:
            tree, table = self.settled(tree, data, budget)
        except Undecided as reason:
            yield undecided(reason).at(None, tree.schema)
            return
        placed = chain([(None, accepted.OTHER_FILL)] * (table is not data), self._check_tree(tree, table, budget))
        first, counts = dict[str, Placed](), Counter[str]()
        for trail, finding in placed:
            if finding.outcome == "pass":
                first.setdefault(finding.message, (trail, finding))
                counts[finding.message] += 1
            else:
                yield finding.at(trail, tree.schema)
        for trail, note in sorted(first.values(), key=lambda placed: int(placed[1].rule.removeprefix("A"))):
            yield evolve(note, theirs=None, best=None, count=counts[note.message]).at(trail, tree.schema)

    def settled(
        self, tree: Tree[object], data: Dataset[object], budget: Budget
    ) -> tuple[Tree[object], Dataset[object]]:
        """The tree and the table, with each unstated tie about missing values settled so as to fit the tree best."""
        tree = unstated.with_missing_branches(tree, data, self.contract, self.check_node)
        if self.canonical:
            return tree, data

        def check_whole(table: Dataset[object]) -> Iterator[Finding]:
            return (finding for _, finding in self.check_whole(tree, table, budget))

        return tree, unstated.with_fills(tree, data, self.contract, self.check_node, check_whole, budget)

    def likeliest(self, trees: Sequence[Tree[object]], data: Dataset[object]) -> Tree[object]:
        """Of the trees that one source may mean, the tree with the fewest faults. Any wrong label counts as worst."""

        def badness(tree: Tree[object]) -> tuple[bool, int]:
            faults = [each for each in self.findings(*together(tree, data)) if each.outcome == "fail"]
            return any(each.kind == "wrong_label" for each in faults), len(faults)

        if len(trees) == 1 or outcome_of(self.findings(*together(trees[0], data))) == "pass":
            return trees[0]
        return min(trees, key=badness)

    @property
    def is_best_first(self) -> bool:
        return self.contract.learner.max_leaves is not None

    def _check_tree(self, tree: Tree[object], data: Dataset[object], budget: Budget) -> Iterator[Placed]:
        """Check each node. If no node has a fault, check the tree as a whole."""
        learner, pruning = self.contract.learner, self.contract.pruning
        visits = visits_to_check(tree, learner.prepare(data), learner, self.contract.shortcut)
        found: Iterable[Placed] = ((each.trail, one) for each, hint in visits for one in self.check_node(each, hint))
        if pruning and pruning.own_tree:  # a split that pruning has moved need not be the best for its new rows
            found = list(found)
            kinds = {finding.kind for _, finding in found if finding.outcome == "fail"}
            if (
                kinds
                and kinds.isdisjoint(WRONG_ANSWERS)
                and self._first_difference(tree, pruning.own_tree(data)) is None
            ):
                yield None, accepted.PRUNED
                return
        failed = False
        for trail, finding in found:
            failed = failed or finding.outcome == "fail"
            yield trail, finding
        if not failed:
            yield from self.check_whole(tree, data, budget)

    def check_whole(self, tree: Tree[object], data: Dataset[object], budget: Budget) -> Iterator[Placed]:
        """The checks that need more than one node: costs, pruning and best-first growth (rule A15)."""
        contract, learner = self.contract, self.contract.learner
        # A tree's costs decide the label of a row that is divided among branches, so they must be the options' costs.
        has_costs = tree.counts and tree.schema.costs and contract.options
        if has_costs and tree.schema.costs != learner.prepare(data).schema.costs:
            yield None, OTHER_COSTS
        faults: Faults = ()
        if contract.pruning:
            has_figures = tree.counts and (tree.impurity is not None or not tree.schema.regression)
            counted = tree if has_figures else recount(tree, learner.prepare(data))
            faults = contract.pruning.faults(contract, counted, data, budget)
            if self.allow_early_leaves:
                faults = [(path, reason) for path, reason in faults if subtree(tree, path).children]
                # The check of pruning may have stopped at an early leaf, before it had counted all the splits.
                if self.is_best_first and not faults:
                    faults = best_first_faults(contract, tree, data, budget, early_leaves=True)
        elif self.is_best_first:
            faults = list(best_first_faults(contract, tree, data, budget, self.allow_early_leaves))
            if (
                self.canonical
                and not faults
                and (path := self._first_difference(tree, grow(data, learner))) is not None
            ):
                yield _trail(tree, path), accepted.not_canonical(accepted.OTHER_TURN, tree.schema)
        for path, reason in faults:
            finding = undecided(reason) if isinstance(reason, Undecided) else messages.objection("node", reason)
            yield _trail(tree, path), finding

    def check_node(self, visit: Visit, hint: Shortlist | None = None) -> Iterator[Finding]:
        """The findings at one node, without their `path`. `hint` is the engine's shortlist of features, if any."""
        for finding in chain(self._check_choice(visit, hint), check_answer(visit, self.contract)):
            # Under `canonical`, an accepted difference is a fault (rule A14), unless pruning may have caused it.
            is_excused = finding.kind == accepted.OPTIONAL_LEAF.kind and self._may_be_pruned
            if self.canonical and finding.kind in accepted.CANONICAL_RULES and not is_excused:
                yield accepted.not_canonical(finding, visit.tree.schema)
            else:
                yield finding

    def _check_choice(self, visit: Visit, hint: Shortlist | None) -> Iterator[Finding]:
        node, test, stop = visit.node, visit.test, visit.stop
        if node and test:
            yield from () if visit.is_guard else self._check_split(visit, node, test, hint)
        elif stop and visit.tree.children:
            yield messages.should_be_leaf(stop)
        elif node and not stop and not self.is_best_first:
            yield from self._check_leaf(node, hint)

    def _check_split(self, visit: Visit, node: Node[object], test: Test, hint: Shortlist | None) -> Iterator[Finding]:
        if visit.lacks_branches:
            yield messages.missing_branch(visit)
        if visit.is_idle or (visit.stop and node.targets.min() == node.targets.max()):
            yield accepted.ONE_BRANCH if visit.is_idle else accepted.NEEDLESS_SPLIT
            return
        if visit.stop is FEW_ROWS:  # a right program need not have min_split_rows (rule A5)
            yield accepted.because(accepted.OPTIONAL_SPLIT, ONLY_FEW_ROWS)
        elif visit.stop:
            yield messages.should_be_leaf(visit.stop)
            return
        if hint and hint.winner == test:
            return
        if objection := self.contract.objection(node, test):
            yield messages.objection("split", objection)
        own, allowing = self._rulings(node, test, hint)
        if allowing is None:
            yield from messages.of_split(visit, test, own)
        elif allowing.gave_up:
            yield undecided(allowing.gave_up)
        elif not objection:
            yield from accepted.of_split(visit, allowing, own.choice)

    def _check_leaf(self, node: Node[object], hint: Shortlist | None) -> Iterator[Finding]:
        own, allowing = self._rulings(node, None, hint)
        if own.choice is None or own.best is None:  # ptree makes a leaf here too
            return
        if allowing and not allowing.gave_up:
            yield accepted.because(accepted.OPTIONAL_LEAF, allowing.may_stop)
        elif self._may_be_pruned:
            yield accepted.EARLY_LEAF
        else:
            yield undecided(allowing.gave_up) if allowing else messages.should_split(own, own.best)

    def _rulings(self, node: Node[object], test: Test | None, hint: Shortlist | None) -> tuple[Ruling, Ruling | None]:
        """The ruling on ptree's own candidates, and the first ruling that allows the tree's choice, if one does."""
        if hint and hint.features is not None:
            names = {*hint.features, test and test.feature}
            features = [each for each in node.data.schema.features if each.name in names]
            short = ruling(self.contract, node, test, features)
            # The other features can be skipped only if the learner, too, lists the engine's best candidate.
            has_best = reaches(max((batch.score.max() for batch in short.batches), default=-np.inf), hint.gain)
            if has_best and (short.allows or not (test or self.contract.ties.weakest)):
                return short, short if short.allows else None
        own = next(others := rulings(self.contract, node, test))
        return own, next((each for each in chain([own], others) if each.allows), None)

    @property
    def _may_be_pruned(self) -> bool:
        """May a leaf stand where growth would go on? If the contract prunes, `check_whole` judges that leaf."""
        return self.allow_early_leaves or self.contract.pruning is not None

    def _first_difference(self, tree: Tree[object], own: Tree[object]) -> Path | None:
        """The first node at which a tree differs from the learner's own tree, apart from allowed early leaves."""
        places = differences(tree, own)
        return next((path for path, theirs, _ in places if theirs.children or not self.allow_early_leaves), None)


def judge_for(algorithm: Algorithm, conventions: Conventions | None = None, canonical: bool = False) -> Judge:
    """The judge for a program that follows an algorithm, and departs from it by these conventions."""
    conventions = conventions or {}
    tolerance: object = conventions.get("tolerance", TOLERANCE)
    if not isinstance(tolerance, Real) or not TOLERANCE <= float(tolerance) < 1:
        raise PtreeError(f"tolerance must be a number from {TOLERANCE} up to 1, not {tolerance!r}")
    return Judge(contract_under(algorithm, conventions), canonical, conventions.get("allow_early_leaves", False))


def _trail(tree: Tree[object], path: Path) -> Trail:
    trail: Trail = None
    for branch in path:
        if not isinstance(tree, Leaf):
            trail, tree = (trail, tree.test, branch), tree.children[branch]
    return trail
