"""Why a tree fails: the known mistakes that reproduce it, and the options under which it would pass."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from decimal import ROUND_FLOOR, Decimal
from functools import cached_property
from itertools import chain, combinations
from math import ceil
from typing import Any, cast, get_args

import numpy as np
from attrs import evolve, frozen
from toolz import merge

from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing import Algorithm
from ptree.growing.learners import Learner
from ptree.growing.textbook import gain_unit
from ptree.oracle.auditing import accepted
from ptree.oracle.auditing.findings import Finding, outcome_of
from ptree.oracle.auditing.judge import Judge, judge_for
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.conventions import SWITCHES, Conventions, as_float32, with_conventions, with_switches
from ptree.oracle.contracts.mistakes import mistakes
from ptree.oracle.contracts.textbook import as_scored, variations
from ptree.oracle.following import Visit, follow
from ptree.oracle.loading.trees import asks_for_the_class, translated
from ptree.spec.candidates import Candidates
from ptree.spec.costs import as_mapping
from ptree.spec.options import NUMERIC_CRITERIA, DiscreteSplits, MissingPolicy, Options
from ptree.spec.partition import Node, path_of
from ptree.spec.weights import total
from ptree.tree.nodes import DiscreteSplit, Leaf, Tree
from ptree.tree.schema import Continuous, Feature
from ptree.tree.traverse import depth, subtrees, walk

FLOAT32_TOLERANCE = 1e-6


@frozen
class Cause:
    """A known mistake that would give this tree."""

    name: str
    description: str

    def __str__(self) -> str:
        return self.description


_HARMLESS = {
    accepted.EMPTY_BRANCH.kind: Cause("no_empty_branches", "branches are made only for the values at the node"),
    accepted.ONE_BRANCH.kind: Cause("constant_feature", "a feature with one value at the node is scored"),
    accepted.TIE.kind: Cause(
        "ties_unsettled", "ties between splits are left to rounding, to chance or to another order"
    ),
}
_WRONG_ANSWERS = "wrong_label", "wrong_counts", "missing_branch"
_CHANGE_ANSWERS = {"tolerance", "missing_policy", "costs", "float32", "impute_unweighted"}
_SHARED_FEATURES = Cause("shared_features", "all branches share one list of features, so each is used only once")
_CLASS_COLUMN = Cause("splits_on_class", 'it splits on the class, as when "no best column" is stored as index -1')


@frozen(eq=False, slots=False)
class Diagnosis:
    """A tree, its data under the same schema, how it was judged, and what was found."""

    tree: Tree[object]
    data: Dataset[object]
    algorithm: Algorithm
    conventions: Conventions
    canonical: bool
    listed: tuple[str, ...]
    """The features that the tree itself lists."""
    findings: tuple[Finding, ...]

    @cached_property
    def judge(self) -> Judge:
        return judge_for(self.algorithm, self.conventions, self.canonical)

    def passes(self, judge: Judge) -> bool:
        """Under another judge. Most fail where this one did, so that node is looked at first."""
        suspect = self.findings[0].path
        try:
            tree, data = judge.settled(self.tree, self.data, Budget(self.data))
            learner = judge.contract.learner
            way = follow(
                tree, learner.prepare(data), learner, lambda trail: (path := path_of(trail)) == suspect[: len(path)]
            )
            moves_splits = judge.contract.pruning and judge.contract.pruning.own_tree
            first = () if moves_splits else judge.check_node(deque(way, maxlen=1)[0])
            return outcome_of(chain(first, judge.findings(tree, self.data))) == "pass"
        except (PtreeError, Undecided):  # these options cannot be used on this table
            return False

    def causes(self) -> tuple[Cause, ...]:
        """Rule A16."""
        judge, found = self.judge, []
        if judge.canonical and self.passes(lenient := evolve(judge, canonical=False)):
            seen = {each.kind for each in lenient.findings(self.tree, self.data)}
            found += [cause for reading, cause in _HARMLESS.items() if reading in seen]
        if isinstance(self.algorithm, Options):
            for name, description, contract in mistakes(with_conventions(self.algorithm, self.conventions)):
                if self.passes(evolve(judge, contract=with_switches(contract, self.conventions))):
                    found.append(Cause(name, description))
            found += [_SHARED_FEATURES] * self._shares_features()
        return tuple(dict.fromkeys(found + [_CLASS_COLUMN] * self._splits_on_class()))

    def alternatives(self) -> tuple[dict[str, object], ...]:
        """Each change that lets the tree pass or, if none does, each pair of changes (rule A17)."""
        changes = [dict(change) for change in self._changes()]
        # Most options cannot mend a wrong label or count, so they are not tried without one that can.
        answers_are_wrong = any(each.kind in _WRONG_ANSWERS for each in self.findings)
        must_change_answers = answers_are_wrong and isinstance(self.algorithm, Options)

        def may_help(group: tuple[dict[str, object], ...]) -> bool:
            merged = merge(group)
            changes_answers = merged.keys() & _CHANGE_ANSWERS or merged.get("criterion") in NUMERIC_CRITERIA
            return sum(map(len, group)) == len(merged) and bool(changes_answers or not must_change_answers)

        for size in 1, 2:
            if found := tuple(filter(self.passes_with, map(merge, filter(may_help, combinations(changes, size))))):
                return found
        return ()

    def passes_with(self, changes: Mapping[str, Any]) -> bool:
        """With other options, other arguments of `audit`, or only the tree's own `features`."""
        case, rest = self, dict(changes)
        canonical = rest.pop("canonical", self.canonical)
        switches = {name: each for name, each in self.conventions.items() if name in (*SWITCHES, "tolerance")}
        switches |= {name: rest.pop(name) for name in (*SWITCHES, "tolerance") if name in rest}
        if rest.pop("features", None):
            kept = list(map(self.data.schema.position, self.listed))
            schema = evolve(self.data.schema, features=tuple(self.data.schema.features[j] for j in kept))
            data = evolve(self.data, schema=schema, cells=self.data.cells[kept])
            case = evolve(self, tree=translated(self.tree, schema), data=data)
        try:
            algorithm = with_conventions(self.algorithm, self.conventions)
            algorithm = evolve(cast(Any, algorithm), **rest) if rest else algorithm
            return case.passes(judge_for(algorithm, cast(Conventions, switches), canonical))
        except PtreeError:
            return False

    def _changes(self) -> Iterator[Mapping[str, object]]:
        judge = self.judge
        if isinstance(self.algorithm, Options):
            options = with_conventions(self.algorithm, self.conventions)
            for trial in self._other_options(options, judge.contract.learner):
                other = evolve(options, **trial)
                if change := {name: trial[name] for name in trial if getattr(other, name) != getattr(options, name)}:
                    yield change
            yield from ({name: True} for name in self._switches() if not self.conventions.get(name))
        yield from variations(self.algorithm, self.tree)
        if self.listed != self.data.features and (judge.canonical or len(self.listed) < len(self.data.features)):
            yield {"features": self.listed}
        if not judge.allow_early_leaves:
            yield {"allow_early_leaves": True}
        if judge.contract.tolerance < FLOAT32_TOLERANCE:
            yield {"tolerance": FLOAT32_TOLERANCE}
        if judge.canonical:
            yield {"canonical": False}

    def _switches(self) -> Iterator[str]:
        """The conventions that could make a difference on this table."""
        if not np.array_equal(as_float32(self.data.cells), self.data.cells, equal_nan=True):
            yield "float32"
        if np.isnan(self.data.cells).any():
            yield from ["missing_in_gain", *["impute_unweighted"] * bool(np.ptp(self.data.weights))]

    def _other_options(self, options: Options, learner: Learner) -> Iterator[Mapping[str, Any]]:
        if self.data.schema.regression:
            yield from ({"criterion": name} for name in NUMERIC_CRITERIA)
        else:
            yield from ({"criterion": name} for name in ("gain", "gini"))
            yield from ({"criterion": "gain_ratio", "average_gain_filter": each} for each in (True, False))
        yield from ({"discrete": style} for style in get_args(DiscreteSplits))
        if np.isnan(self.data.cells).any() or options.missing_policy != "divide":
            yield from ({"missing_policy": policy} for policy in get_args(MissingPolicy))
        if any(isinstance(feature, Continuous) for feature in self.data.schema.features):
            yield {"reuse_continuous": not options.reuse_continuous}
        yield {"costs": as_mapping(self.tree.schema) or None}
        yield {"max_depth": depth(self.tree)}
        yield from self._limits(options, learner)

    def _limits(self, options: Options, learner: Learner) -> Iterator[Mapping[str, object]]:
        """The greatest round limits that all the tree's splits meet, and the least that stop all its leaves."""
        splits, early_leaves, leaf_count = list[Node[object]](), list[Node[object]](), 0
        branch_weights, branch_rows, gains = [], [], []
        for visit in follow(self.tree, learner.prepare(self.data), learner):
            if visit.node and visit.test:
                splits.append(visit.node)
                if visit.test.width > 1 and not visit.is_idle:
                    taken = as_scored(options, visit.node, visit.test)
                    branch_weights.append(np.sort(total(taken.counts[0]))[-2])
                    branch_rows.append(np.sort(taken.rows[0])[-2])
                    gains.append(learner.score(visit.node, taken).item() * gain_unit(visit.node))
            elif visit.node:
                leaf_count += 1
                early_leaves += [visit.node] * (not visit.stop)

        yield from ({"min_branch_weight": least} for least in sorted({0, 2, _whole_below(branch_weights)}))
        yield from ({"min_gain": least} for least in sorted({0, _round_below(gains, self.data.schema.regression)}))
        rows = ceil(max((node.size for node in early_leaves), default=0) - 1e-9)
        if options.min_split_rows < rows < min((node.size for node in splits), default=0):
            yield {"min_split_rows": rows}
        yield from ({"min_branch_rows": least} for least in sorted({0, _whole_below(branch_rows)}))
        yield from ({"min_split_weight": least} for least in sorted({0, _whole_below([n.weight for n in splits])}))
        yield from ({"max_leaves": most} for most in (None, leaf_count))

    def _shares_features(self) -> bool:
        """Is each node right, but for the features that other branches have used up? Their order is not known."""
        used = {node.feature: path for path, node in walk(self.tree) if not isinstance(node, Leaf)}
        if len(used) < sum(bool(node.children) for node in subtrees(self.tree)):
            return False
        right = self.judge.contract.learner

        def is_right(visit: Visit) -> bool:
            def candidates(node: Node[object], feature: Feature) -> Iterable[Candidates]:
                ways = zip(used.get(feature.name, ()), visit.path, strict=False)
                is_elsewhere = any(there != here for there, here in ways)
                return () if is_elsewhere else right.candidates(node, feature)

            contract = self.judge.contract
            ties = evolve(contract.ties, weakest=None)
            judge = evolve(
                self.judge, contract=evolve(contract, learner=evolve(right, candidates=candidates), ties=ties)
            )
            return outcome_of(judge.check_node(visit)) == "pass"

        return all(map(is_right, follow(self.tree, right.prepare(self.data), right)))

    def _splits_on_class(self) -> bool:
        def has_foreign_values(node: DiscreteSplit[object]) -> bool:
            cells = self.data.cells[self.data.schema.position(node.feature)]
            codes = self.data.schema.discrete(node.feature).codes
            return not np.isin([codes[value] for group in node.values for value in group or ()], cells).any()

        splits = (node for node in subtrees(self.tree) if isinstance(node, DiscreteSplit))
        return any(asks_for_the_class(node, self.data.classes) and has_foreign_values(node) for node in splits)


def _whole_below(figures: list[float]) -> int:
    return int(min(figures, default=0) + 1e-9)


def _round_below(gains: list[float], any_size: bool) -> float:
    """The least gain, rounded down to three places or, if it has a numeric target's unit, to three digits."""
    least = Decimal(max(0, min(gains, default=0)) * (1 + 1e-12))
    return float(least.quantize(Decimal(10) ** (least.adjusted() - 2 if any_size else -3), ROUND_FLOOR)) or 0
