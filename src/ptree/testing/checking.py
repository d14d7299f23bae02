"""`ptree conform` as one call inside a test."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar, cast

from ptree import peers
from ptree.conformance.cases import Task
from ptree.conformance.judging import Standard
from ptree.conformance.known import read_known
from ptree.conformance.learners.function import Function
from ptree.conformance.needs import NEEDS, Need, Offer
from ptree.conformance.reporting import text
from ptree.conformance.results import Report, Result
from ptree.conformance.running import Budget, Run
from ptree.conformance.selection import GENERATED, Selection
from ptree.conformance.wire import CaseDocument, from_document
from ptree.errors import PtreeError
from ptree.formats.json_tree import parse
from ptree.growing import Dialect, Options
from ptree.spec.options import PRESETS
from ptree.spec.ties import TOLERANCE
from ptree.tree.schema import unknown

Name = TypeVar("Name", bound=str)


def check_learner(
    learner: Callable[[CaseDocument], object],
    algorithm: Options | Dialect | str | None = None,
    *,
    gaps: bool = True,
    weights: bool = True,
    discrete: bool = True,
    continuous: bool = True,
    limits: bool = True,
    many_classes: bool = True,
    extremes: bool = True,
    tasks: Iterable[Task] = ("build",),
    canonical: bool = False,
    tolerance: float = TOLERANCE,
    known_failures: Mapping[str, str] | None = None,
    seed: int = 0,
    generated: int = GENERATED,
    deep: bool = False,
    only: Iterable[str] = (),
    exclude: Iterable[str] = (),
    case: str | None = None,
    timeout: float = 5,
    max_failures: int | None = None,
    shrink_seconds: float = 8,
) -> Report:
    """Raise `AssertionError`, with the smallest failing tables, unless the learner is right on every case.

    `learner` takes a case of docs/protocol.md as a dictionary. It returns the tree (in the tree format, as nested
    dictionaries, or as a ptree tree) or a whole answer, and raises `NotImplementedError` to skip. The other arguments
    are the flags of `ptree conform`: set to false what the learner does not offer. `known_failures` maps ids to
    reasons.

    >>> def majority(case):
    ...     return max(case["classes"], key=case["labels"].count)
    >>> check_learner(majority, "id3", only=["build/one-class/*"]).counts["passed"]
    1
    >>> check_learner(majority, "id3", only=["build/last-cut/*"])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: WRONG: build/last-cut/id3, shrunk from 5 rows to 2
    ...
    """
    __tracebackhide__ = True
    if not callable(learner):
        raise PtreeError(f"the learner must be a function from a case to a tree, not a {type(learner).__name__}")
    offered = (discrete, continuous, gaps, weights, many_classes, limits, extremes)
    without = frozenset(need for need, has in zip(NEEDS, offered, strict=True) if not has)
    selection = Selection(
        offer=Offer(_algorithm(algorithm), _listed(tasks), without),
        seed=seed,
        count=generated,
        deep=deep,
        only=_listed(only),
        exclude=_listed(exclude),
        single=None if case is None else from_document(parse(case)),
    )
    known = read_known((f"{name} {reason}" for name, reason in (known_failures or {}).items()), "known_failures")
    budget = Budget(timeout=timeout, shrink_seconds=shrink_seconds, max_failures=max_failures)
    report = Run(Function(learner), selection, Standard(canonical, tolerance), budget, known).report()
    if not report.ok:
        switches: dict[Need, str] = {need: f"{need}=False" for need in NEEDS}
        raise AssertionError(text.to_text(report, _replay, switches))
    return report


def _algorithm(given: Options | Dialect | str | None) -> Options | Dialect | None:
    if isinstance(given, str):
        if given not in (names := (*PRESETS, *peers.MODULES)):
            raise unknown("algorithm", given, names)
        return PRESETS.get(given) or peers.dialect(given)
    if not isinstance(given, Options | Dialect | None):
        raise PtreeError(f"the algorithm must be a name, ptree.Options(...) or a peer's dialect, not {given!r}")
    return given


def _listed(names: Iterable[Name]) -> tuple[Name, ...]:
    """A lone name is not read letter by letter."""
    return (cast(Name, names),) if isinstance(names, str) else tuple(names)


def _replay(result: Result) -> str:
    case = text.inline(result)
    return f"check_learner(..., case={case!r})" if case else f"check_learner(..., only=[{result.trial.case.id!r}])"
