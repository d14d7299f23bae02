"""rpart, with `method="class"` and its default priors and losses, as a dialect."""

from collections.abc import Iterator, Mapping
from math import log
from typing import Literal

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.growing.dialect import NO_CANDIDATE, NO_ROWS, ONE_CLASS, TOO_DEEP, Dialect, Ruling, Stop
from ptree.growing.options import require
from ptree.peers.best import best_gain, lost_splits, near_best
from ptree.peers.inputs import is_whole, is_within
from ptree.peers.rpart import complexity
from ptree.peers.rpart.candidates import batches, with_majority
from ptree.splits import scoring
from ptree.splits.candidates import Candidates, join
from ptree.splits.fast.segments import first_by
from ptree.splits.impurity import Impurity, entropy, gini
from ptree.splits.level import Level, Node
from ptree.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, L
from ptree.tree.traverse import Path, depth

NEGLIGIBLE = 1e-10
"""rpart ignores an improvement of no more than this times the largest that it has met so far."""

FEW_ROWS = Stop("minsplit", "it has fewer rows than minsplit")
NO_IMPROVEMENT = Stop("improve", "rpart makes no split that improves nothing")
WOULD_BE_CUT = Stop("cp", "this split saves no more than cp times the root's errors for each split that it adds")
WRONG_SIDE = Stop("9.4", "a gap or an absent level never goes to the child with fewer rows")


@frozen(kw_only=True)
class Rpart(Dialect):
    """Make one with `options`. The fields mean what the arguments of `rpart.control` and `parms` do."""

    split: Literal["gini", "information"] = "gini"
    minsplit: int = 20
    minbucket: int = 7
    cp: float = 0.01
    maxdepth: int = complexity.MAX_DEPTH
    ordered: tuple[str, ...] = ()
    """The features that are ordered factors in R."""

    def __attrs_post_init__(self) -> None:
        require(self, "split", self.split in ("gini", "information"), "'gini' or 'information'")
        for name in "minbucket", "minsplit":
            require(self, name, is_whole(getattr(self, name), 0), "a whole number, 0 or more")
        require(self, "cp", is_within(self.cp), "a finite number")
        require(self, "maxdepth", is_whole(self.maxdepth, 1, complexity.MAX_DEPTH), "a whole number from 1 to 30")
        require(self, "ordered", all(isinstance(name, str) for name in self.ordered), "a list of feature names")

    @property
    def impurity(self) -> Impurity:
        return gini if self.split == "gini" else entropy

    @property
    def score_name(self) -> str:
        return "improvement"

    @property
    def prunes(self) -> bool:
        return self.cp >= 0

    @property
    def follows_tree_order(self) -> bool:
        """R's order of levels and classes decides which subsets are tried, and only the exported tree knows it."""
        return True

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        require_plain(data)
        for name in self.ordered:
            if not isinstance(data.schema[name], Discrete):
                raise PtreeError(f"feature {name!r} is continuous, so it cannot be an ordered factor")
        return data

    def stop(self, node: Node[object]) -> Stop | None:
        if node.counts.count(0.0) >= len(node.counts) - 1:
            return ONE_CLASS if node.size else NO_ROWS
        if node.depth == self.maxdepth:
            return TOO_DEEP
        return FEW_ROWS if node.size < self.minsplit else None

    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        kept = []
        for batch in batches(level, self.ordered):
            batch = batch.where(scoring.has_two_branches(batch, self.minbucket))
            batch = batch.scored(scoring.gain(batch, self.impurity))
            if tolerance is not None:
                batch = batch.where(near_best(level, batch, tolerance + TOLERANCE))
            kept.append(with_majority(level, batch))
        return join(level, kept)

    def scores(self, candidates: Candidates) -> Floats:
        """What rpart prints as `improve`: rows times gain, in natural logarithms."""
        return candidates.known_weight * candidates.gain * (1 if self.split == "gini" else log(2))

    def winners(self, level: Level[object], candidates: Candidates) -> Indices:
        chosen = first_by(candidates.node, near_best(level, candidates, TOLERANCE) & _improves(candidates))
        _require_midpoints(level, candidates, chosen)
        return chosen

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        return complexity.prune(tree, self.cp)

    def ruling(self, level: Level[object], candidates: Candidates, tolerance: float) -> Ruling:
        allowed = _improves(candidates) | _may_seem_to_improve(level, candidates)
        may_win = allowed & near_best(level, candidates, tolerance)
        _require_midpoints(level, candidates, may_win.nonzero()[0])
        # The largest improvement so far depends on the order of rpart's work, but is below this.
        shares = np.bincount(level.data.targets)[:, None] / len(level.data)
        largest = len(level.data) * self.impurity(shares).item()
        best = best_gain(level, candidates)
        may_stop = {NO_CANDIDATE: np.isinf(best), NO_IMPROVEMENT: level.sizes * best <= NEGLIGIBLE * largest}
        return Ruling(may_win, may_stop, {NO_IMPROVEMENT: ~allowed})

    def objections(self, level: Level[object], taken: Candidates) -> Iterator[tuple[int, Stop]]:
        first = taken.owner.searchsorted(np.arange(len(taken))).tolist()
        for node, test, start in zip(taken.node.tolist(), taken.tests(), first, strict=True):
            if test.missing is not None and 0 < 2 * taken.branch_rows[start + test.missing] < level.sizes[node]:
                yield node, WRONG_SIDE

    def review(self, tree: Tree[L], data: Dataset[L]) -> Iterator[tuple[Path, Stop]]:
        # Without the caps, so that a tree passes whether `cp` was given to rpart() or to prune().
        return ((path, WOULD_BE_CUT) for path in lost_splits(tree, complexity.prune_uncapped(tree, self.cp)))

    def variations(self, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
        yield {"split": "information" if self.split == "gini" else "gini"}
        trials = {"maxdepth": depth(tree), "cp": -1}
        yield from ({name: value} for name, value in trials.items() if getattr(self, name) != value)
        if (self.minsplit, self.minbucket) != (2, 1):
            yield {"minsplit": 2, "minbucket": 1}


def require_plain(data: Dataset[object]) -> None:
    """Refuse gaps and weights."""
    if np.isnan(data.cells).any():
        column, row = np.argwhere(np.isnan(data.cells))[0].tolist()
        problem = "there is a gap, and rpart's surrogate splits are not supported; give it complete rows"
        raise data.places.error(data.features[column], row, problem)
    if (data.weights != 1).any():
        raise PtreeError("rpart's weights are not supported; every row must weigh 1")


def _improves(candidates: Candidates) -> Mask:
    """Do the two sides differ in their class shares? The counts are whole, so this is exact."""
    owner = candidates.owner
    same = candidates.branches * candidates.known_weight[owner] == candidates.known[:, owner] * candidates.branch_weight
    return candidates.sum_branches(~same.all(axis=0)) > 0


def _may_seem_to_improve(level: Level[object], candidates: Candidates) -> Mask:
    """Until rpart has met a real improvement, its own rounding error can pass for one. Four equal cells make none."""
    overall = np.bincount(level.data.targets, minlength=len(level.data.classes))[:, None]
    like_the_root = (level.counts * len(level.data) == overall * level.sizes).all(axis=0)
    quarter = (candidates.branches == 0) | (4 * candidates.branches == candidates.known_weight[candidates.owner])
    result: Mask = like_the_root[candidates.node] & (candidates.sum_branches(~quarter.all(axis=0)) > 0)
    return result


def _require_midpoints(level: Level[object], candidates: Candidates, chosen: Indices) -> None:
    """If a midpoint rounds to the lower value, or overflows, rpart's `<` does not make the split that it scored."""
    below, above = candidates.below[chosen], candidates.above[chosen]
    with np.errstate(over="ignore"):
        middle = (below + above) / 2
    if (broken := (middle <= below) | (middle > above)).any():
        i = broken.argmax()
        raise PtreeError(
            f"feature {level.data.features[candidates.feature[chosen[i]]]!r} is best cut between {below.item(i)!r} and "
            f"{above.item(i)!r}, where rpart's midpoint fails to part them; round or rescale the column"
        )
