"""Why a tree fails: the known mistakes that reproduce it, and the options under which it would pass."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from math import ceil
from typing import cast

import numpy as np
from attrs import evolve, frozen

from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.growing.options import Options
from ptree.growing.textbook import Textbook
from ptree.oracle.findings import Finding, Reading
from ptree.oracle.following import follow
from ptree.oracle.judging import Judge
from ptree.oracle.leeway import Seen
from ptree.oracle.mistakes import mistakes
from ptree.oracle.reading import asks_for_the_class, translated
from ptree.oracle.verdict import verdict
from ptree.splits import scoring
from ptree.splits.candidates import measure
from ptree.tree.nodes import DiscreteSplit, Tree
from ptree.tree.schema import Discrete, Schema
from ptree.tree.traverse import depth, subtrees

FLOAT32_TOLERANCE = 1e-6


@frozen
class Cause:
    """A known mistake that would give this tree."""

    name: str
    description: str

    def __str__(self) -> str:
        return self.description


_HARMLESS = {
    Reading.EMPTY_BRANCH: Cause("no_empty_branches", "branches are made only for the values at the node"),
    Reading.TIE: Cause("ties_unsettled", "ties between splits are left to rounding, to chance or to another order"),
}
_WHATEVER_THE_OPTIONS = "wrong_label", "wrong_counts", "missing_branch"
_CLASS_COLUMN = Cause("splits_on_class", 'it splits on the class, as when "no best column" is stored as index -1')


@frozen(eq=False)
class Trial:
    """A tree, its data under the same schema, and how it is judged."""

    tree: Tree[object]
    data: Dataset[object]
    judge: Judge
    listed: tuple[str, ...]
    """The features that the tree itself lists."""

    def passes(self) -> bool:
        try:
            return not any(isinstance(remark, Finding) for remark in verdict(self.judge, self.tree, self.data))
        except PtreeError:  # these options cannot be used on this table
            return False

    def causes(self) -> tuple[Cause, ...]:
        """Rule A16."""
        judge, found = self.judge, []
        if judge.canonical and (lenient := evolve(self, judge=evolve(judge, canonical=False))).passes():
            seen = {each.reading for each in verdict(lenient.judge, self.tree, self.data) if isinstance(each, Seen)}
            found += [cause for reading, cause in _HARMLESS.items() if reading in seen]
        if isinstance(judge.dialect, Textbook):
            for name, description, dialect, divide in mistakes(judge.dialect.options):
                if evolve(self, judge=evolve(judge, dialect=dialect, divide=divide)).passes():
                    found.append(Cause(name, description))
        return tuple(dict.fromkeys(found + [_CLASS_COLUMN] * self._splits_on_class()))

    def alternatives(self, findings: Iterable[Finding]) -> tuple[dict[str, object], ...]:
        """Each change that lets the tree pass or, if none does, each pair of changes (rule A17)."""
        changes = [dict(change) for change in self._changes()]
        if isinstance(self.judge.dialect, Textbook) and any(each.kind in _WHATEVER_THE_OPTIONS for each in findings):
            changes = [change for change in changes if "tolerance" in change]
        for size in 1, 2:
            sets = [group for group in combinations(changes, size) if sum(map(len, group)) == len(_merged(group))]
            if found := tuple(merged for merged in map(_merged, sets) if self._passes_with(merged)):
                return found
        return ()

    def _passes_with(self, changes: Mapping[str, object]) -> bool:
        trial, rest = self, dict(changes)
        strictness = {name: rest.pop(name) for name in ("canonical", "allow_early_leaves", "tolerance") if name in rest}
        if rest.pop("features", None):
            schema = Schema(tuple(map(self.data.schema.__getitem__, self.listed)), self.data.classes)
            kept = list(map(self.data.schema.position, self.listed))
            trial = evolve(
                self,
                tree=translated(self.tree, schema),
                data=evolve(self.data, schema=schema, cells=self.data.cells[kept]),
            )
        try:
            dialect = self.judge.dialect.vary(rest) if rest else self.judge.dialect
        except PtreeError:
            return False
        return evolve(trial, judge=evolve(self.judge, dialect=dialect, **strictness)).passes()  # type: ignore[arg-type]

    def _changes(self) -> Iterator[Mapping[str, object]]:
        judge = self.judge
        if isinstance(judge.dialect, Textbook):
            yield from self._other_options(judge.dialect.options)
        yield from judge.dialect.variations(self.tree)
        if self.listed != self.data.features and (judge.canonical or len(self.listed) < len(self.data.features)):
            yield {"features": self.listed}
        if not judge.allow_early_leaves:
            yield {"allow_early_leaves": True}
        if judge.tolerance < FLOAT32_TOLERANCE:
            yield {"tolerance": FLOAT32_TOLERANCE}
        if judge.canonical:
            yield {"canonical": False}

    def _other_options(self, options: Options) -> Iterator[Mapping[str, object]]:
        weight, gain = self._least_split(Textbook(options))
        trials: list[Mapping[str, object]] = [
            {"criterion": "gain"},
            {"criterion": "gini"},
            {"criterion": "gain_ratio", "average_gain_filter": True},
            {"criterion": "gain_ratio", "average_gain_filter": False},
            *({"discrete": style} for style in ("multiway", "one_vs_rest", "subset")),
            {"max_depth": depth(self.tree)},
            *({"min_branch_weight": least} for least in sorted({0, 2, weight})),
            *({"min_gain": least} for least in sorted({0, gain})),
            {"min_split_rows": self._largest_leaf(options)},
        ]
        for trial in trials:
            if change := {name: value for name, value in trial.items() if getattr(options, name) != value}:
                yield change

    def _least_split(self, dialect: Textbook) -> tuple[int, float]:
        """The greatest whole `min_branch_weight` and the greatest round `min_gain` that all the tree's splits meet."""
        weights, gains = [], []
        for stage in follow(self.tree, self.data, dialect):
            if any(stage.tests):
                taken = measure(stage.level, stage.tests)
                gains.append(scoring.gain(taken, dialect.impurity).min())
                heaviest_first = np.lexsort((-taken.branch_weight, taken.owner))
                second = taken.owner[heaviest_first].searchsorted(np.arange(len(taken))) + 1
                weights.append(taken.branch_weight[heaviest_first].take(second, mode="clip").min())
        return int(min(weights, default=0) + 1e-9), max(0, int(min(gains, default=0) * 1000 + 1e-9) / 1000)

    def _largest_leaf(self, options: Options) -> float:
        """The least whole `min_split_rows` that would stop every leaf that nothing else stops."""
        stages = follow(self.tree, self.data, Textbook(options))
        sizes = [(visit.node.size, bool(visit.tree.children)) for stage in stages for visit in stage.open]
        rows = ceil(max((size for size, is_split in sizes if not is_split), default=0) - 1e-9)
        smallest_split = min((size for size, is_split in sizes if is_split), default=0)
        return rows if options.min_split_rows < rows < smallest_split else options.min_split_rows

    def _splits_on_class(self) -> bool:
        def has_foreign_values(node: DiscreteSplit[object]) -> bool:
            cells = self.data.cells[self.data.schema.position(node.feature)]
            codes = cast(Discrete, self.data.schema[node.feature]).codes
            return not np.isin([codes[value] for group in node.values for value in group or ()], cells).any()

        splits = (node for node in subtrees(self.tree) if isinstance(node, DiscreteSplit))
        return any(asks_for_the_class(node, self.data.classes) and has_foreign_values(node) for node in splits)


def _merged(changes: Iterable[Mapping[str, object]]) -> dict[str, object]:
    return {name: value for change in changes for name, value in change.items()}
