"""Which conventions a learner has, as far as its answers show.

A convention says what a learner always does, so it is found only if it mends failures and spoils next to no answer.
Almost anything explains a shrunk table, so only the original ones count.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from attrs import asdict, evolve, field, frozen
from toolz import merge, unique

from ptree import Options, depth
from ptree.conformance import guesses
from ptree.conformance.cases import is_numeric
from ptree.conformance.guesses import Changes, Guess
from ptree.conformance.needs import NEEDS, ORDINARY_NEEDS, Need, limits_of
from ptree.conformance.offer import Offer
from ptree.conformance.report import Found, Report, Result
from ptree.conformance.retrial import IGNORABLE, Retrial, conventions_in
from ptree.oracle.auditing.diagnosis import FLOAT32_TOLERANCE

SAMPLE = 10
"""A guess is first tried on so many wrong answers, and as many right ones."""
FEWEST = 30
"""In a run of fewer trees, one table is no evidence, and nor are early leaves."""
LUCKY = 0.05
"""For each answer that it mends, a convention may spoil so many: a learner that also has faults passes some by luck."""
ATTEMPTS = 4
"""After so many false guesses, only what was found before the next is kept."""
MOST_ROWS = 150
"""The splits of larger tables are not measured."""
PRUNED = 0.2
"""Early leaves excuse any fault that stops growth. So they must mend all that is left, and this share of the trees."""


def explained(report: Report, offer: Offer) -> Found | None:
    """The conventions and refusals that explain some of the failures, and the report under them."""
    search = Search(report, offer)
    changes = search.changes()
    without = [need for need in IGNORABLE if need in changes]
    kept = (search.again(each, changes) for each in report.results if each.needs.isdisjoint(without))
    results = list(filter(None, kept))
    for need in NEEDS:
        if _is_refused(need, results):
            without.append(need)
            results = [each for each in results if need not in each.needs]
    if not changes and not without:
        return None
    under = evolve(report, standard=search.standard(changes)).of(results)
    return Found(conventions_in(changes), tuple(without), under)


def _is_refused(need: Need, results: Sequence[Result]) -> bool:
    """Does every case with this need end in an error, and in one that no other case ends in?"""
    answered = [each for each in results if each.verdict.outcome != "skipped" and not each.known]
    having, others = ([each for each in answered if (need in each.needs) is has] for has in (True, False))
    if need == "huge-numbers" or {each.verdict.outcome for each in having} != {"crashed"}:
        return False  # an overflow is a fault, though it may look like a refusal
    errors = {kind for each in having for kind in each.verdict.faults}
    return not all(each.failed for each in others) and all(errors.isdisjoint(each.verdict.faults) for each in others)


class Step(NamedTuple):
    guess: Guess
    mended: list[Result]


@frozen(slots=False)
class Search(Retrial):
    _minimums: dict[object, list[Guess]] = field(factory=dict, init=False)

    @property
    def is_large(self) -> bool:
        return len(self.built) >= FEWEST

    def changes(self) -> Changes:
        """Guesses are weighed on samples. If one proves false on the whole run, the search starts anew without it."""
        barred: list[Changes] = []
        steps = self._steps(barred)
        while steps and (false := self._false_step(steps)):
            barred.append(false.guess.changes)
            steps = self._steps(barred) if len(barred) < ATTEMPTS else steps[: steps.index(false)]
        return _together(steps)

    def _false_step(self, steps: Sequence[Step]) -> Step | None:
        checks = self._spoiling, self._partial_stop, self._partial_policy, self._beside_the_point
        return next(filter(None, (check(steps) for check in checks)), None)

    def _spoiling(self, steps: Sequence[Step]) -> Step | None:
        """A step that spoils answers which had passed before it."""
        spoilt, befores = Counter[int](), [_together(steps[:i]) for i in range(len(steps))]
        for result in (each for each in self.report.results if self.fails(each, _together(steps))):
            for i in [i for i, before in enumerate(befores) if self.passes(result, before)][-1:]:
                spoilt[i] += 1
                if spoilt[i] > LUCKY * len(steps[i].mended):
                    return steps[i]
        return None

    def _partial_stop(self, steps: Sequence[Step]) -> Step | None:
        """A limit that mends fewer trees that stop early than it leaves on tables as plain. Some fault stops them."""
        early = (each for each in self.built if any(kind.name == "should_split" for kind in each.verdict.faults))
        left = [each for each in early if self.fails(each, _together(steps))]
        for step in (step for step in steps if any(name.startswith(("min_", "max_")) for name in step.guess.changes)):
            plain = frozenset.intersection(*(each.needs for each in step.mended)).union(ORDINARY_NEEDS)
            if sum(each.needs <= plain for each in left) >= len(step.mended):
                return step
        return None

    def _partial_policy(self, steps: Sequence[Step]) -> Step | None:
        """A policy that mends fewer tables with missing values than it leaves, though most others pass. It is luck."""
        policy = next((step for step in steps if "missing_policy" in step.guess.changes), None)
        if policy is None:
            return None
        left = Counter(("gaps" in each.needs, self.fails(each, _together(steps))) for each in self.built)
        is_false = left[True, True] > len(policy.mended) and left[False, True] < left[False, False]
        return policy if is_false else None

    def _beside_the_point(self, steps: Sequence[Step]) -> Step | None:
        """The last step, if they leave more failures of a kind than they mend. They then describe a part of a fault."""
        mended = [each for step in steps for each in step.mended]
        kinds = {kind.name for each in mended for kind in each.verdict.faults}
        concerned = (each for each in self.built if any(step.guess.concerns(each) for step in steps))
        left = filter(None, (self.again(each, _together(steps)) for each in concerned))
        alike = sum(any(kind.name in kinds for kind in each.verdict.faults) for each in left)
        return steps[-1] if alike > len(mended) else None

    def _steps(self, barred: Sequence[Changes]) -> list[Step]:
        """Each time the guess that mends most; but in the end, none that later ones have made needless."""
        steps, wrong = list[Step](), [each for each in self.built if each.failed]
        while wrong and (guess := self._best(_together(steps), wrong, [*barred, *(s.guess.changes for s in steps)])):
            changes = {**_together(steps), **guess.changes}
            steps.append(Step(guess, [each for each in wrong if self.mends(each, changes)]))
            ids = {each.case.id for each in steps[-1].mended}
            wrong = [each for each in wrong if each.case.id not in ids and self.is_judged(each, changes)]
        for step in steps[:-1]:
            others = [each for each in steps if each is not step]
            if self.can_hold(_together(others)) and all(self.mends(each, _together(others)) for each in step.mended):
                steps = others
        return steps

    def _best(self, found: Changes, wrong: Sequence[Result], barred: Sequence[Changes]) -> Guess | None:
        ids = {each.case.id for each in wrong}
        right = [each for each in self.built if each.case.id not in ids and len(each.case.rows) > 3]

        def worth(guess: Guess) -> float:
            changes = {**found, **guess.changes}
            gained = _estimate(lambda each: self.mends(each, changes), list(filter(guess.concerns, wrong)))
            lost = gained and _estimate(lambda each: self.fails(each, changes), list(filter(guess.concerns, right)))
            return gained - 3 * lost

        scores = [(worth(each), each) for each in self._guesses(found) if each.changes not in barred]
        for _, guess in sorted((pair for pair in scores if pair[0] > 0), key=lambda pair: -pair[0]):
            mended = (each for each in wrong if self.mends(each, {**found, **guess.changes}))
            tables = unique(mended, attrgetter("case.rows"))
            if len(list(islice(tables, 2))) == (1 if len(wrong) == 1 and self.is_large else 2):  # else it may be chance
                return guess
        return self._as_if_pruned(found, wrong, barred)

    def _as_if_pruned(self, found: Changes, wrong: Sequence[Result], barred: Sequence[Changes]) -> Guess | None:
        early = {"allow_early_leaves": True}
        if early in barred or not self.is_large or len(wrong) < PRUNED * len(self.built):
            return None
        does_grow = any(depth(each) > 1 for each in self.trees.values())
        return Guess(early) if does_grow and all(self.mends(each, {**found, **early}) for each in wrong) else None

    def _guesses(self, found: Changes) -> Iterator[Guess]:
        """Those that would change something. A limit that the user has set is never changed."""
        declared = asdict(self.offer.algorithm) if isinstance(self.offer.algorithm, Options) else {}
        given, now = set(limits_of(self.offer.algorithm)), {**declared, **self.report.standard.conventions, **found}
        usual = guesses.usual(is_numeric(self.offer.algorithm))
        limits = (*guesses.largest(self.trees), *self._least(found)) if self.trees else guesses.round_limits(self.built)
        for guess in (*usual, *limits):
            new = {name: value for name, value in guess.changes.items() if now.get(name) != value}
            if new and given.isdisjoint(new) and self.can_hold({**found, **new}):
                yield guess._replace(changes=new)
        if now.get("float32") and self.report.standard.tolerance < FLOAT32_TOLERANCE:  # else it would only hide faults
            yield Guess({"tolerance": FLOAT32_TOLERANCE})

    def _least(self, found: Changes) -> list[Guess]:
        """From the tables without missing values or weights, so that it does not matter what becomes of those."""
        if (criterion := found.get("criterion")) not in self._minimums:
            standard = self.standard(found)
            plain = (each.case for each in self.built if each.needs.isdisjoint(["gaps", "weights"]))
            cases = (standard.applied(case) for case in plain if case.id in self.trees and len(case.rows) <= MOST_ROWS)
            self._minimums[criterion] = list(guesses.least([(case, self.trees[case.id]) for case in cases]))
        return self._minimums[criterion]


def _together(steps: Sequence[Step]) -> Changes:
    return merge(step.guess.changes for step in steps)


def _estimate(holds: Callable[[Result], bool], results: Sequence[Result]) -> float:
    """For how many it holds, judging by a sample. That leaves out the last third, whose tables are slow to judge."""
    step = 2 * len(results) // (3 * SAMPLE) or 1
    sample = results[: step * SAMPLE : step]
    return sum(map(holds, sample)) * len(results) / max(1, len(sample))
