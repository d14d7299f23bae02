"""Which cases a run has, in order: the vectors, then generated ones."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import TypeAlias

from attrs import evolve, frozen

from ptree.conformance.cases import Case
from ptree.conformance.generating import generated, is_usable
from ptree.conformance.needs import Offer
from ptree.conformance.vectors import vector_cases
from ptree.errors import PtreeError
from ptree.growing import ID3
from ptree.spec.options import PRESETS

Maker: TypeAlias = Callable[[], Case | None]
"""Cases are made only when their turn comes, so that a run starts at once."""

GENERATED = 1000


@frozen(kw_only=True)
class Selection:
    offer: Offer = Offer()  # noqa: RUF009  # frozen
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
        if self.single and not is_usable(self.single):
            raise PtreeError(f"the case {self.single.id!r} is not valid input, or rounding would decide its answer")

    def makers(self) -> list[Maker]:
        if self.single:
            return [partial(evolve, self.single)]
        everything = (*self._vectors(), *generated(self.offer, self.seed, self.count, self.deep))
        for pattern in self.only:
            if not any(fnmatchcase(name, pattern) for name, _ in everything):
                is_vector = any(fnmatchcase(case.id, pattern) for case in vector_cases())
                why = " among those that the learner offers" if is_vector else "; `ptree vectors --list` has the ids"
                raise PtreeError(f"no case has the id {pattern!r}{why}")
        chosen = [
            make for name, make in everything if _matches(name, self.only or ("*",)) > _matches(name, self.exclude)
        ]
        if not chosen:
            raise PtreeError("no case is left to run")
        return chosen

    def _vectors(self) -> Iterator[tuple[str, Maker]]:
        algorithm = self.offer.algorithm
        for case in vector_cases():
            if self.offer.admits(case):
                yield case.id, partial(evolve, case)
            elif algorithm and algorithm not in PRESETS.values() and case.task == "build" and case.options == ID3:
                # Few vectors have these options, but their tables are hard under any.
                name = f"generated/borrowed/{case.id.removeprefix('build/').removesuffix('/id3')}"
                if self.offer.admits(borrowed := evolve(case, id=name, options=algorithm, queries=())):
                    yield name, partial(_if_usable, borrowed)


def _if_usable(case: Case) -> Case | None:
    return case if is_usable(case) else None


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
