"""The checks of an audit, a node at a time. They follow the tree's own choices, so one fault hides no other."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, starmap
from numbers import Real

import numpy as np
from attrs import evolve, field, frozen

from ptree.analysis.editing import subtree
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing.definition import grow
from ptree.growing.learners import Learner
from ptree.growing.textbook import Algorithm, known_options, learner, options_of
from ptree.oracle import words
from ptree.oracle.auditing import messages as faults
from ptree.oracle.auditing.accepted import readings
from ptree.oracle.auditing.answers import answer_remarks
from ptree.oracle.auditing.best_first import out_of_turn
from ptree.oracle.auditing.findings import Finding, Reading, Remark, Seen
from ptree.oracle.auditing.following import Visit
from ptree.oracle.auditing.shortcuts import Shortlist, to_judge
from ptree.oracle.contracts.choices import Contest, contest, contests
from ptree.oracle.contracts.contract import Acceptance
from ptree.oracle.contracts.conventions import Conventions, adopted, with_conventions
from ptree.oracle.contracts.missing_values import sent_by_majority
from ptree.oracle.contracts.textbook import acceptance_of
from ptree.pruning import recount
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node, Trail, path_of
from ptree.spec.ties import TOLERANCE, reaches
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import Test
from ptree.tree.schema import Schema
from ptree.tree.traverse import Path, differences, subtrees


@frozen
class Judge:
    """A learner, what is accepted of it, and how strictly to hold a tree to that."""

    algorithm: Algorithm
    canonical: bool = False
    allow_early_leaves: bool = False
    tolerance: float = TOLERANCE
    accepts: Acceptance | None = None
    """If that is not what goes with the algorithm."""
    conventions: Conventions = field(factory=Conventions)
    """Of these it follows those that nothing above can say."""

    @cached_property
    def _steps(self) -> tuple[Learner, Acceptance]:
        accepts = self.accepts or acceptance_of(self.algorithm)
        return adopted(self.conventions, learner(self.algorithm), accepts, self.tolerance)

    @property
    def learner(self) -> Learner:
        return self._steps[0]

    @property
    def acceptance(self) -> Acceptance:
        return self._steps[1]

    def __attrs_post_init__(self) -> None:
        learner(self.algorithm)  # refuses what is none
        given: object = self.tolerance
        if not isinstance(given, Real) or not TOLERANCE <= float(given) < 1:
            raise PtreeError(f"tolerance must be a number from {TOLERANCE} up to 1, not {given!r}")

    def under(self, conventions: Conventions) -> "Judge":
        """The same judge, for a program that also has these conventions."""
        every = self.conventions | conventions
        return evolve(
            self,
            algorithm=with_conventions(self.algorithm, every),
            allow_early_leaves=conventions.get("allow_early_leaves", self.allow_early_leaves),
            tolerance=conventions.get("tolerance", self.tolerance),
            conventions=every,
        )

    def prepare(self, data: Dataset[object], tree: Tree[object]) -> Dataset[object]:
        """The table as the learner saw it when it grew this tree."""
        return self.acceptance.prepare(data, tree) if self.acceptance.prepare else self.learner.prepare(data)

    @property
    def is_best_first(self) -> bool:
        """Whether it is rule 18 that judges the leaves. A peer may review them in its own way."""
        return bool(self.learner.max_leaves and not self.acceptance.review)

    def table_for(self, tree: Tree[object], data: Dataset[object]) -> Dataset[object]:
        """The data; or, if the tree is right only once a tie in the table itself is settled otherwise, that table."""
        others = iter(() if self.canonical else self.acceptance.other_tables(data))
        if (second := next(others, None)) is None:
            return data
        return next((each for each in chain([data, second], others) if all_right(self._verdict(tree, each))), data)

    def as_meant(self, tree: Tree[object], data: Dataset[object]) -> Tree[object]:
        """Under `majority`, a tree without counts need not say where missing values go (rule A19)."""
        options = options_of(self.learner.stop)
        if tree.counts or not options or options.missing_policy != "majority" or not np.isnan(data.cells).any():
            return tree
        if any(not isinstance(node, Leaf) and node.missing is not None for node in subtrees(tree)):
            return tree

        def faults_at(visit: Visit) -> int:
            return sum(isinstance(remark, Finding) for remark in self.remarks(visit))

        return sent_by_majority(tree, self.prepare(data, tree), self.learner, faults_at)

    def verdict(self, tree: Tree[object], data: Dataset[object]) -> Iterator[Remark]:
        """Every finding and reading: each node's, then those of the tree as a whole (rule A15)."""
        tree = self.as_meant(tree, data)
        if (table := self.table_for(tree, data)) is not data:
            yield Seen(Reading.OTHER_FILL, None)
        yield from self._verdict(tree, table)

    def _verdict(self, tree: Tree[object], data: Dataset[object]) -> Iterator[Remark]:
        visits = to_judge(tree, self.prepare(data, tree), self.learner, self.acceptance)
        remarks: Iterable[Remark] = chain.from_iterable(starmap(self.remarks, visits))
        if self.acceptance.pruned:
            # A subtree that was raised in pruning was chosen on other rows, so its splits need not be the best ones.
            remarks = list(remarks)
            kinds = {each.kind for each in remarks if isinstance(each, Finding)}
            if kinds and kinds.isdisjoint(_NEVER_EXCUSED) and self._parting(tree, self.acceptance.pruned(data)) is None:
                yield Seen(Reading.PRUNED, None)
                return
        failed = False
        for remark in remarks:
            failed = failed or isinstance(remark, Finding)
            yield remark
        if not failed:
            yield from self.review(tree, data)

    def review(self, tree: Tree[object], data: Dataset[object]) -> Iterator[Remark]:
        """What is wrong with a tree whose every node passes."""
        objections: Iterable[tuple[Path, Stop]] = ()
        has_costs = tree.counts and tree.schema.costs and known_options(self.learner)
        if has_costs and tree.schema.costs != self.prepare(data, tree).schema.costs:  # they label the divided rows
            yield Finding("objection", (), "the root", "17.1", "the tree has other costs than the options")
        if self.acceptance.review:
            has_figures = tree.counts and (tree.impurity is not None or not tree.schema.regression)
            objections = self.acceptance.review(tree if has_figures else recount(tree, self.prepare(data, tree)), data)
        elif self.is_best_first:
            early = self.allow_early_leaves
            objections = list(out_of_turn(self.learner, tree, data, self.tolerance, self.acceptance, early))
            if (
                self.canonical
                and not objections
                and (path := self._parting(tree, grow(data, self.learner))) is not None
            ):
                yield _not_canonical(Seen(Reading.OTHER_TURN, _trail(tree, path)), tree.schema)
        for path, stop in objections:
            if not (self.allow_early_leaves and isinstance(subtree(tree, path), Leaf)):
                where = words.place(_trail(tree, path), tree.schema)
                yield Finding("objection", path, where, stop.rule, f"this node is wrong, because {stop.reason}")

    def remarks(self, visit: Visit, hint: Shortlist | None = None) -> Iterator[Remark]:
        """All that there is to say of one node. Under `canonical`, most readings are faults (rule A14)."""
        answers = answer_remarks(visit, self.learner, self.acceptance, self.tolerance)
        for remark in chain(self._of_choice(visit, hint), answers):
            if self.canonical and isinstance(remark, Seen) and not self._is_canonical(remark.reading):
                yield _not_canonical(remark, visit.tree.schema)
            else:
                yield remark

    def _of_choice(self, visit: Visit, hint: Shortlist | None) -> Iterator[Remark]:
        """Whether a node should be a split, and whether its test is a best one."""
        node, test, stop = visit.node, visit.test, visit.stop
        if node is None or test is None:
            if stop and visit.tree.children:
                yield faults.should_be_leaf(visit, stop)
            elif node and not stop and not self.is_best_first:
                yield from self._of_leaf(visit, self._contest(node, None, hint))
            return
        if self.acceptance.passes_over(test):
            return
        if visit.lacks_branches:
            yield faults.missing_branch(visit)
        if visit.is_idle or (stop and node.targets.min() == node.targets.max()):
            yield Seen(Reading.ONE_BRANCH if visit.is_idle else Reading.NEEDLESS_SPLIT, visit.trail)
            return
        if stop and stop not in self.acceptance.optional_stops:
            yield faults.should_be_leaf(visit, stop)
            return
        if stop:
            yield Seen(Reading.OPTIONAL_SPLIT, visit.trail, Stop(stop.rule, self.acceptance.optional_stops[stop]))
        if hint and hint.winner == test:
            return
        if objection := self.acceptance.objection(node, test):
            yield faults.finding("objection", visit, objection.rule, f"this split is wrong, because {objection.reason}")
        rivals = self._contest(node, test, hint)
        if not rivals.allows:
            yield from faults.of_split(visit, test, rivals)
        elif not objection:
            yield from readings(visit, rivals)

    def _of_leaf(self, visit: Visit, rivals: Contest) -> Iterator[Remark]:
        stop, best = rivals.ruling.may_stop, rivals.best
        if best is None or (stop and rivals.choice is None):
            return
        if stop:
            yield Seen(Reading.OPTIONAL_LEAF, visit.trail, stop)
        elif self.allow_early_leaves or self.acceptance.early_leaves:
            yield Seen(Reading.EARLY_LEAF, visit.trail)
        else:
            yield faults.should_split(visit, rivals, best)

    def _contest(self, node: Node[object], test: Test | None, hint: Shortlist | None) -> Contest:
        """Among the features of the engine's shortlist, if that settles it; else among all."""

        def settles(rivals: Contest) -> bool:
            return rivals.allows if test else rivals.ruling.may_stop is not None

        arguments = node, test, self.learner, self.acceptance, self.tolerance
        if hint and hint.features is not None:
            names = {*hint.features, test and test.feature}
            rivals = contest(*arguments, [each for each in node.data.schema.features if each.name in names])
            highest = max((batch.score.max() for batch in rivals.batches), default=-np.inf)
            if reaches(highest, hint.gain) and (settles(rivals) or not (test or self.acceptance.weakest)):
                return rivals
        each = contests(*arguments)
        rivals = next(each)
        if not settles(rivals) and (other := next(each, None)) and settles(other):
            return evolve(other, choice=rivals.choice, batches=rivals.batches)
        return rivals

    def _parting(self, tree: Tree[object], own: Tree[object]) -> Path | None:
        """The first place where the tree does not have the test of another, unless that is an early leaf."""
        places = differences(tree, own)
        return next((path for path, theirs, _ in places if theirs.children or not self.allow_early_leaves), None)

    def _is_canonical(self, reading: Reading) -> bool:
        if reading is Reading.OPTIONAL_LEAF:
            return self.allow_early_leaves or self.acceptance.early_leaves
        return reading in (Reading.NO_COUNTS, Reading.EARLY_LEAF)


_NEVER_EXCUSED = "wrong_label", "wrong_counts", "not_canonical"


def all_right(remarks: Iterable[Remark]) -> bool:
    """Whether none is a fault."""
    return not any(isinstance(remark, Finding) for remark in remarks)


def _not_canonical(seen: Seen, schema: Schema[object]) -> Finding:
    _, rule, what = seen.reading.value
    message, place = f"right, but not ptree's own tree: {what}", words.place(seen.trail, schema)
    if seen.tests:
        theirs, ours = (words.in_full(test, schema) for test in seen.tests)
        message += f" ({theirs}; ptree has {ours})"
    elif seen.because:
        rule = seen.because.rule
    return Finding("not_canonical", path_of(seen.trail), place, rule, message, *seen.tests or ())


def _trail(tree: Tree[object], path: Path) -> Trail:
    trail: Trail = None
    for branch in path:
        if not isinstance(tree, Leaf):
            trail, tree = (trail, tree.test, branch), tree.children[branch]
    return trail
