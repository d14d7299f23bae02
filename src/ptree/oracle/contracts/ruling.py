"""What is right at one node: which candidates may win, whether a leaf may stand, and where a tree's test ranks."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.growing.definition import scored
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import gain_unit
from ptree.oracle.contracts.bounds import Reasons, bars, may_win
from ptree.oracle.contracts.budget import Undecided
from ptree.oracle.contracts.contract import BoundsOf, Contract, Scored
from ptree.spec.candidates import Candidates, measure
from ptree.spec.leaves import NO_CANDIDATE, Stop
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import reaches
from ptree.spec.weights import total
from ptree.tree.questions import NO_BRANCH, Test, bare
from ptree.tree.schema import Feature

MOST_KEPT = 32
"""The textbook's rules need only a feature's best candidates. To save memory, a ruling keeps this many, plus ties."""


@frozen(eq=False, slots=False)
class Ruling:
    """What a contract allows at one node. Where a method takes or gives one candidate, that is a batch of length 1."""

    contract: Contract
    node: Node[object]
    batches: tuple[Candidates, ...]
    listed: tuple[tuple[str, int], ...]
    """How many candidates each feature has, including any that `batches` leaves out."""
    choice: Choice | None
    """The split that the learner chooses, or `None` if the learner makes a leaf."""
    test: Test | None = None
    """The tree's test, or `None` if the tree has a leaf here."""
    alike: tuple[Candidates, ...] = ()
    """The candidates that divide the rows as the tree's test does (rules A2 and A3)."""
    gave_up: Undecided | None = None
    """Set if some competitors were not scored. The ruling can then reject a choice, but it cannot accept one."""

    def may_win(self, batch: Candidates) -> Mask:
        """Which of these candidates may be the split here?"""
        bounds = self._bounds(batch)
        return may_win(bounds.high, self._bar(batch)) & bounds.may_split

    @cached_property
    def may_stop(self) -> Stop | None:
        """Why a leaf is right here, if it is: the program may reject its best split, or may have no candidate."""
        for batch in self.batches:
            bounds = self._bounds(batch)
            leads = bounds.high >= self._bar(batch)
            for stop, applies in bounds.stops.items() if leads.any() else ():
                if (leads & applies).any():
                    return stop
        may_draw_none = self.batches and (self._bars == -np.inf).any()
        return NO_CANDIDATE if self.choice is None or may_draw_none else None

    @property
    def allows(self) -> bool:
        """Is the tree's choice right, be it a split or a leaf?"""
        if self.test is None:
            return self.choice is None or self.may_stop is not None
        if self.choice and self.choice.test == self.test:
            return True
        return bool(self.theirs and (self.is_choice(self.theirs) or self.may_win(self.theirs).item()))

    def winners(self) -> Iterator[Candidates]:
        """Every listed candidate that may win, in tie order."""
        return (each for batch in self.batches for each in singly(batch, self.may_win(batch)))

    @cached_property
    def theirs(self) -> Candidates | None:
        """The tree's test as a candidate. If several match, this prefers the learner's choice, and then a winner."""
        if len(self.alike) == 1:
            return self.alike[0]
        return max(self.alike, key=lambda each: (self.is_choice(each), self.may_win(each).item()), default=None)

    @cached_property
    def best(self) -> Candidates | None:
        """The learner's choice or, if it makes none, the first candidate that may win."""
        if self.choice is None:
            return next(self.winners(), None)
        test, score = self.choice
        batches = (batch for batch in self.batches if batch.feature == test.feature)
        listed = (each for batch in batches for each in singly(batch, batch.score == score) if self.is_choice(each))
        # A caller's learner may choose a test, or report a score, that is not among its candidates.
        return next(listed, None) or evolve(measure(self.node, test), test=lambda _: test, score=np.array([score]))

    def is_choice(self, candidate: Candidates) -> bool:
        return bool(self.choice and self.choice.test == candidate.test(0))

    def obstacles(self, batch: Candidates) -> Reasons:
        return self._bounds(batch).obstacles

    def obstacle(self, candidate: Candidates) -> Stop | None:
        """Why a candidate cannot be taken whatever its score, if there is such a reason."""
        return next((stop for stop, applies in self.obstacles(candidate).items() if np.any(applies)), None)

    @cached_property
    def unit(self) -> float | None:
        """The node's impurity if the target is a number. Scores are then shares of that impurity."""
        return gain_unit(self.node) if self.node.moments else None

    def figure(self, candidate: Candidates) -> float:
        """The candidate's score as a report shows it."""
        return float(self.contract.wording.figure(self.node, candidate).item())

    def counts_missing(self, batch: Candidates) -> bool:
        """Do the branches of these candidates include the rows whose value is missing (rule 16.2)?"""
        return not batch.missing.any() and bool(np.isnan(self.node.cells(batch.feature)).any())

    def as_scored(self, candidate: Candidates, test: Test | None = None) -> Test:
        """The candidate's test, or else `test`, without its branch for missing values unless that affects the score."""
        test = test or candidate.test(0)
        return test if self.counts_missing(candidate) else bare(test)

    @cached_property
    def _bounds(self) -> BoundsOf:
        contract = self.contract
        return cache(contract.score_error.of_scores(Scored(self.node, self.batches, self.choice, contract.tolerance)))

    @cached_property
    def _bars(self) -> Floats:
        schema = self.node.data.schema
        lows = np.full(len(schema.features), -np.inf)
        for batch in self.batches:
            position = schema.positions[batch.feature]
            lows[position] = self._bounds(batch).low.max(initial=lows[position])
        return bars(lows, self.contract.competitors)

    def _bar(self, batch: Candidates) -> float:
        return self._bars.item(self.node.data.schema.positions[batch.feature])


def ruling(
    contract: Contract,
    node: Node[object],
    test: Test | None = None,
    features: Iterable[Feature] | None = None,
    keep_all: bool = False,
) -> Ruling:
    """Score the learner's candidates, for all the features or for some, and find a tree's test among them."""
    return ruling_among(scored(node, contract.learner, features), contract, node, test, keep_all)


def ruling_among(
    candidates: Iterable[Candidates], contract: Contract, node: Node[object], test: Test | None, keep_all: bool
) -> Ruling:
    """The ruling on some candidates that are already scored, and in tie order."""
    learner, batches, alike, listed = contract.learner, list[Candidates](), list[Candidates](), []
    most = np.inf if keep_all or not learner.textbook_options("choose") else MOST_KEPT
    for feature, own_batches in groupby(candidates, attrgetter("feature")):
        kept, count = list[tuple[Candidates, Mask]](), 0
        for batch in own_batches:
            same = np.zeros(len(batch.score), bool)
            if test and feature == test.feature:
                same = divide_alike(node, test, batch)
                alike += singly(batch, same)
            kept.append((batch, same))
            if (count := count + len(batch.score)) > most:
                kept = _only_the_best(kept, contract.tolerance)
        batches += [batch for batch, _ in kept]
        listed.append((feature, count))
    if test and not alike and (own := unlisted(contract, node, test)):
        alike = [own]
    return Ruling(contract, node, tuple(batches), tuple(listed), learner.choose(node, batches), test, tuple(alike))


def rulings(contract: Contract, node: Node[object], test: Test | None = None) -> Iterator[Ruling]:
    """The ruling on the learner's candidates and then, if ties can change that list, the ruling on `Ties.weakest`."""
    yield (own := ruling(contract, node, test))
    if not (weakest := contract.ties.weakest):
        return
    gave_up: list[Undecided] = []

    def candidates(node: Node[object], feature: Feature) -> Iterator[Candidates]:
        try:
            yield from weakest(node, feature)
        except Undecided as reason:
            gave_up.append(reason)

    other = ruling(evolve(contract, learner=evolve(contract.learner, candidates=candidates)), node, test)
    yield evolve(other, alike=other.alike or own.alike, gave_up=next(iter(gave_up), None))


def unlisted(contract: Contract, node: Node[object], test: Test) -> Candidates | None:
    """A test that the learner does not list, with its score, if another right program may list it."""
    own = contract.ties.unlisted(node, test)
    if isinstance(own, Stop):
        return None
    return evolve(own, score=np.asarray(contract.learner.score(node, own), np.float64))


def alike_on_known_rows(learner: Learner, node: Node[object], test: Test) -> Candidates | None:
    """The listed candidate that differs from a test only in where it sends the rows whose value is missing."""
    batches = learner.candidates(node, node.data.schema[test.feature])
    found = (each for batch in batches for each in singly(batch, divide_alike(node, test, batch, own_branches)))
    return next(found, None)


def singly(batch: Candidates, wanted: Mask) -> Iterator[Candidates]:
    """Some of a batch's candidates, each as a batch of one."""
    return (batch.take([i]) for i in wanted.nonzero()[0].tolist())


def _only_the_best(batches: list[tuple[Candidates, Mask]], tolerance: float) -> list[tuple[Candidates, Mask]]:
    """Shrink one feature's batches to the best candidates, and the candidates that each batch's mask marks."""
    scores = np.concatenate([batch.score for batch, _ in batches])
    wanted = np.concatenate([marked for _, marked in batches]) | reaches(scores, scores.max(), tolerance)
    wanted[np.argsort(-scores.round(12), kind="stable")[:MOST_KEPT]] = True
    parts = zip(batches, np.split(wanted, np.cumsum([len(marked) for _, marked in batches])[:-1]), strict=True)
    return [(batch.take(part), marked[part]) for (batch, marked), part in parts if part.any()]


def divide_alike(
    node: Node[object], test: Test, batch: Candidates, route: Callable[[Node[object], Test], Indices] = branches
) -> Mask:
    """Which candidates make the same groups of the rows as the test does, in any order?"""
    own, found = own_branches(node, test), np.zeros(len(batch.score), bool)
    # Making a candidate's test is slow. So first keep only the candidates that have the same run of values as one of
    # the test's branches, or the same counts in some order.
    if batch.runs:
        ranks, _, start, stop = batch.runs
        for group in (ranks[own == branch] for branch in np.unique(own[own != NO_BRANCH])[:2]):
            found |= (start == group.min()) & (stop == group.max() + 1)
    else:
        for each in test, bare(test):
            listed, given = (total(total(np.sqrt(table.counts))) for table in (batch, measure(node, each)))
            found |= np.abs(listed - given) <= 1e-9 * given

    theirs = route(node, test) if found.any() else own
    found[found] = [pairing(theirs, route(node, batch.test(i))) is not None for i in found.nonzero()[0].tolist()]
    return found


def pairing(first: Indices, second: Indices) -> dict[int, int] | None:
    """Map each branch in `first` to the branch in `second` that has the same rows. `None` if the groups differ.

    >>> pairing(np.array([0, 0, 1]), np.array([1, 1, 0])), pairing(np.array([0, 0, 1]), np.array([0, 1, 1]))
    ({0: 1, 1: 0}, None)
    """
    _, rows = np.unique(first * (second.max() + 2) + second, return_index=True)  # one row for each pair of branches
    pairs = dict(zip(first[rows].tolist(), second[rows].tolist(), strict=True))
    if len(set(pairs.values())) < len(rows) or any((i == NO_BRANCH) != (j == NO_BRANCH) for i, j in pairs.items()):
        return None
    return {i: j for i, j in pairs.items() if i != NO_BRANCH}
