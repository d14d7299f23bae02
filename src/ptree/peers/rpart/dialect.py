"""How rpart, with `method="class"` and its default priors and losses, differs from the textbook's CART."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from math import inf, log, nextafter
from typing import Literal, cast

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Mask
from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import FIRST, best, learner
from ptree.limits import MAX_SUBSET_VALUES
from ptree.oracle.acceptance import Acceptance, Peer, Ruling
from ptree.peers.inputs import is_whole, is_within
from ptree.peers.rpart import complexity
from ptree.spec.candidates import Candidates, cuts
from ptree.spec.gain import impurity_of, proportions
from ptree.spec.leaves import NO_CANDIDATE, ONE_CLASS, TOO_DEEP, Stop
from ptree.spec.missing import known_weights, with_tests
from ptree.spec.options import Options, require
from ptree.spec.partition import Node, branch_of_each_value
from ptree.spec.subsets import ordered_subsets, subsets
from ptree.spec.ties import reaches
from ptree.spec.weights import total
from ptree.tree.nodes import Tree
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature, L
from ptree.tree.traverse import Path, depth, differences

NEGLIGIBLE = 1e-10
"""rpart ignores an improvement of no more than this times the largest that it has met so far."""

FEW_ROWS = Stop("minsplit", "it has fewer rows than minsplit")
NO_IMPROVEMENT = Stop("improve", "rpart makes no split that improves nothing")
WOULD_BE_CUT = Stop("cp", "this split saves no more than cp times the root's errors for each split that it adds")
WRONG_SIDE = Stop("9.4", "a gap or an absent level never goes to the child with fewer rows")


@frozen(kw_only=True)
class Rpart(Peer):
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
    def learner(self) -> Learner:
        textbook = learner(Options(criterion=self._criterion))
        return evolve(textbook, stop=self.stop, candidates=self.candidates, choose=choose, prepare=self.prepare)

    @property
    def acceptance(self) -> Acceptance:
        return Acceptance(
            ruling=self.ruling,
            objection=_wrong_side,
            review=self.review,
            early_leaves=self.cp >= 0,
            follows_tree_order=True,  # R's order of levels and classes decides which subsets are tried
            score_name="improvement",
            figure=self.improvement,
            impurity=impurity_of(self._criterion),
            variations=self.variations,
        )

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        require_plain(data)
        for name in self.ordered:
            if not isinstance(data.schema[name], Discrete):
                raise PtreeError(f"feature {name!r} is continuous, so it cannot be an ordered factor")
        return data

    def stop(self, node: Node[object]) -> Stop | None:
        if np.count_nonzero(node.counts) == 1:
            return ONE_CLASS
        if node.depth == self.maxdepth:
            return TOO_DEEP
        return FEW_ROWS if node.size < self.minsplit else None

    def candidates(self, node: Node[object], feature: Feature) -> Iterator[Candidates]:
        batches: Iterable[Candidates]
        if not isinstance(feature, Discrete) or feature.name in self.ordered:
            batches = (with_tests(batch, partial(_as_cut, node)) for batch in cuts(node, feature))
        elif node.data.targets.max() < 2:  # rpart counts the classes up to the last that has a row
            # Only the cuts of the levels sorted by class share. With `minbucket`, the best subset need not be one.
            batches = islice(ordered_subsets(node, feature), 1)
        elif (size := len(np.unique(node.cells(feature.name)))) > MAX_SUBSET_VALUES:
            raise PtreeError(
                f"factor {feature.name!r} has {size} levels at one node; with more than two classes rpart tries every "
                f"subset, and ptree stops at {MAX_SUBSET_VALUES} levels"
            )
        else:
            batches = subsets(node, feature, by_ordering=False)
        for batch in batches:
            yield with_tests(batch.take(batch.rows.min(axis=1) >= self.minbucket), partial(_with_majority, node))

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        return complexity.prune(tree, self.cp)

    def improvement(self, node: Node[object], batch: Candidates) -> Floats:
        """What rpart prints as `improve`: rows times gain, in natural logarithms."""
        return node.weight * batch.score * (1 if self.split == "gini" else log(2))

    def ruling(self, node: Node[object], scored: Sequence[Candidates], _: Choice | None, tolerance: float) -> Ruling:
        highest, overall = (
            max((batch.score.max() for batch in scored), default=-inf),
            np.bincount(node.data.targets, minlength=len(node.counts)).astype(np.float64),
        )

        def allowed(batch: Candidates) -> Mask:
            return _improves(batch) | _may_seem_to_improve(node, batch, overall)

        def may_win(batch: Candidates) -> Mask:
            return allowed(batch) & reaches(batch.score, highest, tolerance)

        for batch in scored:
            _require_midpoints(node, batch.take(may_win(batch)))
        # The largest improvement so far depends on the order of rpart's work, but is below this.
        largest = len(node.data) * impurity_of(self._criterion)(proportions(overall))
        stop = NO_CANDIDATE if not scored else NO_IMPROVEMENT if node.size * highest <= NEGLIGIBLE * largest else None
        return Ruling(may_win, stop, lambda batch: {NO_IMPROVEMENT: ~allowed(batch)})

    def review(self, tree: Tree[L], data: Dataset[L]) -> Iterator[tuple[Path, Stop]]:
        # Without the caps, so that a tree passes whether `cp` was given to rpart() or to prune().
        return ((path, WOULD_BE_CUT) for path, _, _ in differences(tree, complexity.prune_uncapped(tree, self.cp)))

    def variations(self, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
        yield {"split": "information" if self.split == "gini" else "gini"}
        trials = {"maxdepth": depth(tree), "cp": -1}
        yield from ({name: value} for name, value in trials.items() if getattr(self, name) != value)
        if (self.minsplit, self.minbucket) != (2, 1):
            yield {"minsplit": 2, "minbucket": 1}

    @property
    def _criterion(self) -> Literal["gini", "entropy"]:
        return "gini" if self.split == "gini" else "entropy"


def choose(node: Node[object], scored: Iterable[Candidates]) -> Choice | None:
    for batch in best(scored):
        if (improving := _improves(batch)).any():
            winner = batch.take(improving).take(FIRST)
            _require_midpoints(node, winner)
            return Choice(winner.test(0), winner.score.item())
    return None


def require_plain(data: Dataset[object]) -> None:
    """Refuse gaps and weights."""
    if np.isnan(data.cells).any():
        column, row = np.argwhere(np.isnan(data.cells))[0].tolist()
        problem = "there is a gap, and rpart's surrogate splits are not supported; give it complete rows"
        raise data.places.error(data.features[column], row, problem)
    if (data.weights != 1).any():
        raise PtreeError("rpart's weights are not supported; every row must weigh 1")


def _as_cut(node: Node[object], test: Test) -> Test:
    """rpart asks `x < midpoint`. So are an ordered factor's levels cut, by number, present or not."""
    assert isinstance(test, ThresholdTest)
    feature, cells = node.data.schema[test.feature], node.cells(test.feature)
    if isinstance(feature, Discrete):
        low = int(test.threshold) + 1
        return DiscreteTest(feature.name, (feature.values[:low], feature.values[low:]))
    return evolve(test, threshold=max(cells[cells <= test.threshold].max().item(), nextafter(test.threshold, -inf)))


def _with_majority(node: Node[object], test: Test) -> Test:
    """Send gaps and absent levels to the side with more rows. If there is none, an absent level stays at the node."""
    (first, second), feature = known_weights(node, test), node.data.schema[test.feature]
    if first != second:
        return evolve(test, missing=int(second > first))
    if isinstance(test, DiscreteTest) and NO_BRANCH in branch_of_each_value(test.values, cast(Discrete, feature)):
        return DiscreteTest(test.feature, (*test.values, None), missing=2)  # to an empty leaf
    return test


def _wrong_side(node: Node[object], test: Test) -> Stop | None:
    return (
        WRONG_SIDE if test.missing is not None and 0 < 2 * known_weights(node, test)[test.missing] < node.size else None
    )


def _improves(batch: Candidates) -> Mask:
    """Do the two sides differ in their class shares? The counts are whole, so this is exact."""
    first, second = batch.counts.swapaxes(0, 1)
    differ: Mask = (first * total(second)[:, None] != second * total(first)[:, None]).any(axis=1)
    return differ


def _may_seem_to_improve(node: Node[object], batch: Candidates, overall: Floats) -> Mask:
    """Until rpart has met a real improvement, its own rounding error can pass for one. Four equal cells make none."""
    like_the_root = (node.counts * len(node.data) == overall * node.size).all()
    result: Mask = like_the_root & ~((batch.counts == 0) | (4 * batch.counts == node.weight)).all(axis=(1, 2))
    return result


def _require_midpoints(node: Node[object], batch: Candidates) -> None:
    """If a midpoint rounds to the lower value, or overflows, rpart's `<` does not make the split that it scored."""
    if batch.runs is None or isinstance(node.data.schema[batch.feature], Discrete):
        return
    for below, above in zip(*(each.tolist() for each in batch.runs.neighbours), strict=True):
        if not below < (below + above) / 2 <= above:
            raise PtreeError(
                f"feature {batch.feature!r} is best cut between {below!r} and {above!r}, where rpart's midpoint fails "
                "to part them; round or rescale the column"
            )
