"""Which cases a run has, in order: the vectors, then generated ones. And which of them are known to fail."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from fnmatch import fnmatchcase
from functools import cached_property, partial

from attrs import evolve, field, frozen

from ptree import ID3, REGRESSION, PtreeError
from ptree.conformance.cases import PRESETS, Case
from ptree.conformance.generating import Plan, generated
from ptree.conformance.generating.depths import depth_cases
from ptree.conformance.generating.margins import is_clear
from ptree.conformance.offer import Offer
from ptree.conformance.protocol import vector_cases

GENERATED = 1000


@frozen
class Known:
    """Vectors that a learner is known to fail. An entry expires, so that it cannot hide a fix."""

    pattern: str
    reason: str = ""
    until: date | None = None
    ids: frozenset[str] = frozenset()
    """The vectors that match the pattern."""

    def is_overdue(self) -> bool:
        return self.until is not None and self.until < date.today()


@frozen(kw_only=True)
class Selection:
    offer: Offer = field(factory=Offer)
    seed: int = 0
    count: int = GENERATED
    """How many cases to generate."""
    deep: bool = False
    only: tuple[str, ...] = ()
    """Patterns of ids, as is `exclude`."""
    exclude: tuple[str, ...] = ()
    single: Case | None = None
    """One case to run in place of all the others."""

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.count <= 1_000_000:
            raise PtreeError(f"the number of generated cases must be from 0 to 1,000,000, not {self.count}")
        if self.deep and not (self.offer.has("continuous") and "build" in self.offer.tasks):
            raise PtreeError("the deep case is a tree to build from a continuous feature")
        if self.single and not is_clear(self.single):
            raise PtreeError(f"the case {self.single.id!r} is not valid input, or rounding would decide its answer")

    def plans(self) -> list[Plan]:
        if self.single:
            return [Plan(self.single.id, self.single.task, partial(evolve, self.single))]
        depths = filter(self.offer.admits, depth_cases(self.offer))
        everything = [*self.vectors, *(Plan(case.id, case.task, partial(_if_clear, case)) for case in depths)]
        everything += generated(self.offer, self.seed, self.count, self.deep)
        for pattern in self.only:
            _require_match(pattern, everything, "case")
        wanted = [plan for plan in everything if _matches(plan.id, self.only or ["*"])]
        return [plan for plan in wanted if not _matches(plan.id, self.exclude)]

    @cached_property
    def vectors(self) -> tuple[Plan, ...]:
        return () if self.single else tuple(self._vectors())

    def _vectors(self) -> Iterator[Plan]:
        algorithm = self.offer.algorithm
        ids = {case.id for case in vector_cases()}
        for case in vector_cases():
            if self.offer.admits(case):
                yield Plan(case.id, case.task, partial(evolve, case))
            elif algorithm and algorithm not in PRESETS and _lends(case, ids):
                # Few vectors have the learner's options, but their tables are hard under any options.
                name = f"generated/borrowed/{case.id.removeprefix('build/').removesuffix('/id3')}"
                queries = () if self.offer.peer else case.queries
                if self.offer.admits(borrowed := evolve(case, id=name, queries=queries).under(algorithm)):
                    yield Plan(name, case.task, partial(_if_clear, borrowed))

    def read_known(self, lines: Iterable[str], source: str) -> tuple[Known, ...]:
        """The known failures. A line has an id, then perhaps `until` and a date, and then the reason.

        >>> (entry,) = Selection().read_known(["# ours", "build/xor/c4* until 2031-01-31 no gain"], "known.txt")
        >>> entry.reason, str(entry.until), entry.ids
        ('no gain', '2031-01-31', frozenset({'build/xor/c45'}))
        """
        entries = []
        for number, line in enumerate([] if self.single else lines, start=1):
            if found := re.fullmatch(r"([^#\s]\S*)(?:\s+until\s+(\d\S*))?[\s#]*(.*)", line.strip()):
                pattern, until, reason = found.groups()
                try:
                    _require_match(pattern, self.vectors, "vector")
                    last_day = date.fromisoformat(until) if until else None
                except ValueError as error:
                    raise PtreeError(f"{source}, line {number}: {error}") from None
                ids = frozenset(plan.id for plan in self.vectors if fnmatchcase(plan.id, pattern))
                entries.append(Known(pattern, reason, last_day, ids))
        return tuple(entries)


def _require_match(pattern: str, plans: Iterable[Plan], what: str) -> None:
    if any(fnmatchcase(plan.id, pattern) for plan in plans):
        return
    if any(fnmatchcase(case.id, pattern) for case in vector_cases()):
        why = " among those that the learner offers; under options of your own, ids start with generated/borrowed/"
    elif what == "vector" and pattern.startswith("generated"):
        why = "; only vectors can be known failures, but generated cases can be excluded"
    else:
        why = "; `ptree vectors --list` has the ids"
    raise PtreeError(f"no {what} has the id {pattern!r}{why}")


def _lends(case: Case, ids: set[str]) -> bool:
    """Several vectors may share a table. Is this the one whose table is borrowed?"""
    has_twin = f"{case.id.rpartition('/')[0]}/id3" in ids
    return case.task == "build" and (case.options in (ID3, REGRESSION) or (case.options in PRESETS and not has_twin))


def _if_clear(case: Case) -> Case | None:
    return case if is_clear(case) else None


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
