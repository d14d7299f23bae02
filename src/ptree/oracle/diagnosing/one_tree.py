"""Why one tree fails: the known mistakes that would give it, and the settings under which it would pass."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, cast

from attrs import asdict, evolve, frozen

from ptree.data.dataset import Dataset
from ptree.growing import ID3, Algorithm, Options
from ptree.oracle.auditing.answers import check_answer
from ptree.oracle.auditing.findings import Finding, undecided
from ptree.oracle.auditing.judge import Judge, judge_for
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import Change
from ptree.oracle.contracts.conventions import SWITCHES, Conventions, with_conventions
from ptree.oracle.contracts.textbook import variations
from ptree.oracle.diagnosing import variants
from ptree.oracle.diagnosing.observations import Cause, Observation, Settings, Variant
from ptree.oracle.diagnosing.search import equivalents, search
from ptree.oracle.following import follow
from ptree.oracle.loading.trees import translated
from ptree.spec.costs import as_mapping, listed
from ptree.spec.partition import path_of
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree

LIMITS = "min_branch_weight", "min_gain", "min_branch_rows", "min_split_weight", "max_leaves"
ARGUMENTS = *SWITCHES, "tolerance"
"""The conventions that are not options of the algorithm."""


@frozen(eq=False, slots=False)
class Diagnosis:
    """A tree, its data under the same schema, how it was judged, and its faults."""

    tree: Tree[object]
    data: Dataset[object]
    algorithm: Algorithm
    conventions: Conventions
    canonical: bool
    features: tuple[str, ...]
    """The features that the tree itself lists."""
    findings: tuple[Finding, ...]
    """All that the audit found, accepted differences included."""

    def causes(self) -> tuple[Cause, ...]:
        """Each known mistake that would give the whole tree (rule A16)."""
        table = (*variants.CONVENTIONS, *variants.FOR_CLASSES, *variants.KNOWN_MISTAKES)
        if not isinstance(self.algorithm, Options):
            table = tuple(each for each in table if each.sign)
        fitting = _fitting(self._observation(), [each for each in table if each.cause])
        return tuple(dict.fromkeys(each.cause for each in fitting if each.cause))

    def alternatives(self) -> tuple[Settings, ...]:
        """Each change of settings that lets the tree pass or, if none does, each pair of changes (rule A17)."""
        costs = as_mapping(self.tree.schema)  # a variant holds them as pairs, since it must be hashable
        observation, table = self._observation(), list(dict.fromkeys(variants.new_to(self._declared, self._changes())))
        fitting = _fitting(observation, table) or _fitting(observation, _pairs(observation, table))
        passing = [dict(each.settings) for each in fitting]
        needed = (each for i, each in enumerate(passing) if not _is_redundant(each, passing[:i], passing))
        return tuple(each | {"costs": costs} if each.get("costs") else each for each in needed)

    def _changes(self) -> Iterator[Variant]:
        """The conventions of any program, and then the changes that only the caller of an audit can make."""
        if isinstance(self.algorithm, Options):
            yield from variants.conventions([self._observation()], self._declared)({})
            yield from (variants.convention(**{name: getattr(ID3, name)}) for name in LIMITS)
            yield variants.convention(costs=listed(as_mapping(self.tree.schema) or None))
        yield from (Variant(tuple(each.items())) for each in variations(self.algorithm, self.tree))
        if self.canonical or len(self.features) < len(self.data.features):
            yield variants.convention(features=self.features)
        yield variants.convention(allow_early_leaves=True)
        if self.conventions.get("tolerance", TOLERANCE) < variants.FLOAT32_TOLERANCE:
            yield variants.convention(tolerance=variants.FLOAT32_TOLERANCE)
        yield variants.convention(canonical=False)

    @cached_property
    def _algorithm(self) -> Algorithm:
        return with_conventions(self.algorithm, self.conventions)

    @property
    def _declared(self) -> Settings:
        options = asdict(self._algorithm) if isinstance(self._algorithm, Options) else {}
        return {**self.conventions, **options, "canonical": self.canonical, "features": self.data.features}

    def _observation(self) -> Observation:
        # A tree's own way with missing values can be wrong under a policy even if the table has no missing value.
        has_policy = self._declared.get("missing_policy", "divide") != "divide"
        return Observation(self.data, self._algorithm, self.tree, self.findings, self._check, ["gaps"] * has_policy)

    def _check(self, settings: Settings, mistake: Change) -> Iterator[Finding]:
        tree, data, options = self.tree, self.data, dict(settings)
        canonical = bool(options.pop("canonical", self.canonical))
        conventions = {name: each for name, each in self.conventions.items() if name in ARGUMENTS}
        conventions |= {name: options.pop(name) for name in ARGUMENTS if name in options}
        if options.pop("features", None):
            kept = list(map(data.schema.position, self.features))
            schema = evolve(data.schema, features=tuple(data.schema.features[j] for j in kept))
            tree, data = translated(tree, schema), evolve(data, schema=schema, cells=data.cells[kept])
        algorithm = evolve(cast(Any, self._algorithm), **options) if options else self._algorithm
        judge = judge_for(algorithm, cast(Conventions, conventions), canonical)
        judge = evolve(judge, contract=mistake(judge.contract))
        yield from self._check_first_fault(judge, tree, data)
        yield from judge.findings(tree, data)

    def _check_first_fault(self, judge: Judge, tree: Tree[object], data: Dataset[object]) -> Iterator[Finding]:
        """Under most variants the tree still fails at its first fault, so looking there first saves the rest."""
        if judge.contract.pruning and judge.contract.pruning.own_tree:
            return  # pruning may have moved a split, so one node proves nothing
        try:
            tree, data = judge.settled(tree, data, Budget(data))
        except Undecided as reason:
            yield undecided(reason)
            return
        learner, path = judge.contract.learner, next(each.path for each in self.findings if each.outcome == "fail")
        way = follow(tree, learner.prepare(data), learner, lambda trail: (own := path_of(trail)) == path[: len(own)])
        visit = deque(way, maxlen=1)[0]
        yield from check_answer(visit, judge.contract)  # far quicker than scoring the candidates
        yield from judge.check_node(visit)


def _fitting(observation: Observation, candidates: Iterable[Variant]) -> list[Variant]:
    """The variants that each explain the tree. The tree is searched as a run of one."""
    table = [each for each in candidates if each.matters_to(observation)]
    chosen = search([observation], lambda _: table)
    return list(equivalents(chosen[0], chosen, [observation], table)) if chosen else []


def _pairs(observation: Observation, table: Sequence[Variant]) -> Iterator[Variant]:
    """Each two changes of different settings, of which at least one makes a difference to the tree's first fault."""
    faults = [each for each in observation.findings(()) if each.outcome == "fail"]
    first_faults = {each.message for each in faults if each.path == faults[0].path}
    looser_gains = [each for each in table if dict(each.settings).get("min_gain")][:-1]
    changes = [each for each in table if each.matters_to(observation) and each not in looser_gains]
    idle = {each for each in changes if any(one.message in first_faults for one in observation.findings((each,)))}
    if not isinstance(observation.algorithm, Options):
        idle.clear()  # two of a peer's pruning steps may each cut the same split, so both must be turned off
    for first, second in combinations(changes, 2):
        if not {first, second} <= idle and dict(first.settings).keys().isdisjoint(dict(second.settings)):
            yield Variant((*first.settings, *second.settings))


def _is_redundant(change: Settings, earlier: Sequence[Settings], every: Sequence[Settings]) -> bool:
    """A change is not reported if part of it is enough, or if it only has a less round value of the same limit."""
    is_limit = all(name.startswith(("min_", "max_")) for name in change)
    if any(other == change or (is_limit and other.keys() == change.keys()) for other in earlier):
        return True
    return any(len(other) < len(change) and all(change.get(k, ...) == v for k, v in other.items()) for other in every)
