"""The candidates of one node, and the place of a tree's own test among them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Indices, Mask
from ptree.growing.definition import scored
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import gain_unit, options_of
from ptree.oracle.contracts.contract import Acceptance, Ruling
from ptree.spec.candidates import Candidates, measure
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import TOLERANCE, reaches
from ptree.spec.weights import total
from ptree.tree.questions import NO_BRANCH, Test, bare
from ptree.tree.schema import Feature

KEPT = 32
"""The textbook's rules look only at the best of a feature, so no more are kept, to bound memory."""


@frozen(eq=False, slots=False)
class Contest:
    """What a learner and its audit make of one node. A single candidate is a batch of one."""

    node: Node[object]
    acceptance: Acceptance
    batches: Sequence[Candidates]
    listed: dict[str, int]
    """How many candidates each feature has, kept or not."""
    choice: Choice | None
    ruling: Ruling
    test: Test | None
    """The tree's."""
    alike: Sequence[Candidates]
    """The candidates that divide the rows as it does (rules A2 and A3)."""

    @cached_property
    def theirs(self) -> Candidates | None:
        """The one of those that is the learner's choice, or else might win, or else comes first."""
        return max(self.alike, key=lambda each: (self.is_choice(each), self.ruling.may_win(each).item()), default=None)

    @cached_property
    def best(self) -> Candidates | None:
        """The learner's choice or, failing that, the first that might win."""
        for batch in self.batches:
            if self.choice and batch.feature == self.choice.test.feature:
                for candidate in filter(self.is_choice, singly(batch, batch.score == self.choice.score)):
                    return candidate
        return next(self.winners(), None)

    @property
    def allows(self) -> bool:
        """Might the tree's test win here?"""
        if self.choice and self.choice.test == self.test:
            return True
        return bool(self.theirs and (self.is_choice(self.theirs) or self.ruling.may_win(self.theirs).item()))

    @cached_property
    def unit(self) -> float | None:
        """What the figures are measured in, if the target is a number: the node's impurity."""
        return gain_unit(self.node) if self.node.moments else None

    def is_choice(self, candidate: Candidates) -> bool:
        return bool(self.choice and self.choice.test == candidate.test(0))

    def winners(self) -> Iterator[Candidates]:
        """All that might win, in tie order."""
        return (each for batch in self.batches for each in singly(batch, self.ruling.may_win(batch)))

    def figure(self, candidate: Candidates) -> float:
        return float(self.acceptance.figure(self.node, candidate).item())

    def counts_missing(self, batch: Candidates) -> bool:
        """Were these candidates weighed with rows whose value is missing in their branches (rule 16.2)?"""
        return not batch.missing.any() and bool(np.isnan(self.node.cells(batch.feature)).any())

    def as_weighed(self, candidate: Candidates, test: Test | None = None) -> Test:
        """A candidate's test, or one like it, with a way for missing values only if that is part of its score."""
        test = test or candidate.test(0)
        return test if self.counts_missing(candidate) else bare(test)

    def obstacle(self, candidate: Candidates) -> Stop | None:
        return next((stop for stop, applies in self.ruling.obstacles(candidate).items() if applies.item()), None)


def singly(batch: Candidates, wanted: Mask) -> Iterator[Candidates]:
    """Some of a batch's candidates, each as a batch of one."""
    return (batch.take([i]) for i in wanted.nonzero()[0].tolist())


def contest(
    node: Node[object],
    test: Test | None,
    learner: Learner,
    acceptance: Acceptance,
    tolerance: float = TOLERANCE,
    features: Iterable[Feature] | None = None,
    keep_all: bool = False,
) -> Contest:
    """Weigh the candidates of all the features, or of some."""
    batches, alike, listed = list[Candidates](), list[Candidates](), dict[str, int]()
    for feature, its_batches in groupby(scored(node, learner, features), attrgetter("feature")):
        kept: list[tuple[Candidates, Mask]] = []
        for batch in its_batches:
            listed[feature] = listed.get(feature, 0) + len(batch.score)
            same = np.zeros(len(batch.score), bool)
            if test and feature == test.feature:
                same = _divide_alike(node, test, batch, acceptance)
                alike += singly(batch, same)
            kept.append((batch, same))
            if listed[feature] > KEPT and not keep_all and options_of(learner.choose):
                kept = _only_the_best(kept, tolerance)
        batches += [batch for batch, _ in kept]

    choice = learner.choose(node, batches)
    if test and not alike and (own := acceptance.unlisted(node, test)):
        alike = [evolve(own, score=np.asarray(learner.score(node, own), np.float64))]
    ruling = acceptance.ruling(node, batches, choice, tolerance)
    return Contest(node, acceptance, batches, listed, choice, ruling, test, alike)


def _only_the_best(batches: list[tuple[Candidates, Mask]], tolerance: float) -> list[tuple[Candidates, Mask]]:
    """Of some batches of one feature: the best candidates, and those that are marked."""
    scores = np.concatenate([batch.score for batch, _ in batches])
    wanted = np.concatenate([marked for _, marked in batches]) | reaches(scores, scores.max(), tolerance)
    wanted[np.argsort(-scores.round(12), kind="stable")[:KEPT]] = True
    parts = zip(batches, np.split(wanted, np.cumsum([len(marked) for _, marked in batches])[:-1]), strict=True)
    return [(batch.take(part), marked[part]) for (batch, marked), part in parts if part.any()]


def contests(
    node: Node[object], test: Test | None, learner: Learner, acceptance: Acceptance, tolerance: float = TOLERANCE
) -> Iterator[Contest]:
    """Among the learner's own candidates; and then, if a right program may list others, among the weakest of those."""
    yield (own := contest(node, test, learner, acceptance, tolerance))
    if acceptance.weakest:
        weakest = contest(node, test, evolve(learner, candidates=acceptance.weakest), acceptance, tolerance)
        yield evolve(weakest, alike=weakest.alike or own.alike)


def _divide_alike(node: Node[object], test: Test, batch: Candidates, acceptance: Acceptance) -> Mask:
    """Which candidates make the same groups of the rows as the test does, in any order?"""
    own, found = own_branches(node, test), np.zeros(len(batch.score), bool)
    # Making a test is slow, so first a sieve: by the ends of a run, or by a sum that ignores the branches' order.
    if batch.runs:
        ranks, _, start, stop = batch.runs
        for group in (ranks[own == branch] for branch in np.unique(own[own != NO_BRANCH])[:2]):
            found |= (start == group.min()) & (stop == group.max() + 1)
    else:
        for each in test, bare(test):
            listed, given = (total(total(np.sqrt(table.counts))) for table in (batch, measure(node, each)))
            found |= np.abs(listed - given) <= 1e-9 * given

    route = own_branches if acceptance.accepts_missing(node, test) else branches
    theirs = route(node, test) if found.any() else own
    found[found] = [pairing(theirs, route(node, batch.test(i))) is not None for i in found.nonzero()[0].tolist()]
    return found


def pairing(these: Indices, those: Indices) -> dict[int, int] | None:
    """If two lists of branches make the same groups of the rows: which branch of the second each of the first is."""
    _, rows = np.unique(these * (those.max() + 2) + those, return_index=True)  # one row of each way through the two
    pairs = dict(zip(these[rows].tolist(), those[rows].tolist(), strict=True))
    if len(set(pairs.values())) < len(rows) or any((i == NO_BRANCH) != (j == NO_BRANCH) for i, j in pairs.items()):
        return None
    return {i: j for i, j in pairs.items() if i != NO_BRANCH}
