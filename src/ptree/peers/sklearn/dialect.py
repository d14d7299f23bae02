"""What an audit accepts of scikit-learn: any tie, and whatever its own rounding can do."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import inf

import numpy as np
from attrs import frozen

from ptree.arrays import Mask
from ptree.data.dataset import Dataset
from ptree.growing.definition import scored
from ptree.growing.learners import Choice
from ptree.growing.textbook import best, gain_unit
from ptree.oracle.contracts.choices import singly
from ptree.oracle.contracts.contract import Acceptance, Errors, Peer, Ruling
from ptree.peers.float32 import LEFT, RIGHT
from ptree.peers.sklearn import by_depth, review, rounding
from ptree.peers.sklearn.growth import Growth, larger_side
from ptree.peers.sklearn.parameters import IMPURITIES
from ptree.peers.sklearn.rounding import EPSILON, GRID, share, totals
from ptree.spec.candidates import Candidates
from ptree.spec.gain import proportions
from ptree.spec.leaves import NO_CANDIDATE, Stop
from ptree.spec.options import NUMERIC_CRITERIA
from ptree.spec.partition import Node, own_branches, partition
from ptree.spec.ties import TOLERANCE, reaches
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test
from ptree.tree.schema import L
from ptree.tree.traverse import depth, leaves

AS_GOOD_AS_PURE = Stop("7.1", "its impurity may come out as no more than 2.2e-16")
SMALL_DECREASE = Stop("min_impurity_decrease", "the weighted decrease in impurity is below min_impurity_decrease")
ON_THE_LIMIT = Stop("min_impurity_decrease", "the decrease in impurity may round to below min_impurity_decrease")
ZERO_BRANCH = Stop("15.4", "rounding may let a split win whose branch has only zeros, and that one is then dropped")
MAY_BE_PRUNED = Stop("ccp_alpha", "its best split saves no more than ccp_alpha")
WRONG_SIDE = Stop("9.4", "no value is missing here, so one goes to the child with more rows, or right on a tie")


@frozen(kw_only=True)
class ScikitLearn(Growth, Peer):
    """Make one with `options`."""

    def shortcut(self, data: Dataset[L]) -> Tree[L] | None:
        return by_depth.grow(self, self.prepare(data))

    @property
    def acceptance(self) -> Acceptance:
        # At these two limits, rounding decides which candidates there are.
        has_edges = self.min_weight_fraction_leaf or self.criterion == "poisson"
        return Acceptance(
            ruling=self.ruling,
            weakest=partial(self.candidates, margin=-1) if has_edges else None,
            objection=_wrong_side,
            review=partial(review.faults, self) if self.ccp_alpha or self.max_leaf_nodes else None,
            early_leaves=bool(self.max_leaf_nodes),
            errors=lambda node: Errors(impurity=totals(node.data).error / share(node)) if node else Errors(),
            bound=self.bound,
            cleared=partial(by_depth.cleared, self),
            score_name="gain",
            impurity=self.class_impurity,
            variations=self.variations,
        )

    def ruling(self, node: Node[object], batches: Sequence[Candidates], _: Choice | None, tolerance: float) -> Ruling:
        """Any split that rounding could make the best may win, and a leaf may stand where it could stop that split.

        `scale` turns a score into a decrease in the whole tree's impurity, and `error` is how far that can be off.
        """
        highest = max((each.score[self.fits(node, each, 1)].max(initial=-inf) for each in batches), default=-inf)
        unit, impurity, least = gain_unit(node), share(node) * self.impurity(node), self.min_impurity_decrease
        ties, scale = tolerance + rounding.error_in_gain(node) / unit, share(node) * unit
        decrease, error = scale * max(float(highest), 0), totals(node.data).error
        if min(abs(decrease - least), abs(decrease - self.ccp_alpha)) <= error + EPSILON:
            error = rounding.error_in_decrease(node)  # closer, but slower
        error += scale * (tolerance - TOLERANCE)

        def enough(batch: Candidates) -> Mask:
            may_be_mixed = impurity + error > share(node) * EPSILON
            return reaches(scale * batch.score, least, error + EPSILON + scale * TOLERANCE) & may_be_mixed

        def may_win(batch: Candidates) -> Mask:
            return enough(batch) & reaches(batch.score, highest, ties)

        def may_be_dropped(batch: Candidates) -> bool:
            return bool((may_win(batch) & ~self.fits(node, batch, 1)).any())

        stops = {
            NO_CANDIDATE: highest == -inf,
            AS_GOOD_AS_PURE: impurity - error <= share(node) * EPSILON,
            SMALL_DECREASE: decrease + error + EPSILON < least,
            ON_THE_LIMIT: abs(decrease + EPSILON - least) <= error and not self._is_sure_to_split(node, tolerance),
            ZERO_BRANCH: self.criterion == "poisson" and any(map(may_be_dropped, batches)),
            MAY_BE_PRUNED: self.ccp_alpha > 0 and decrease - error <= self.ccp_alpha,
        }
        may_stop = next((stop for stop, applies in stops.items() if applies), None)
        return Ruling(may_win, may_stop, lambda batch: {SMALL_DECREASE: ~enough(batch)})

    def _is_sure_to_split(self, node: Node[object], tolerance: float) -> bool:
        """Where the decrease is on the limit: is it worked out so exactly that it does not fall short?"""
        least, criterion = self.min_impurity_decrease, node.data.schema.criterion
        if not totals(node.data).is_exact or criterion == "poisson" or (least and tolerance > TOLERANCE):
            return False
        if not least and criterion != "squared_error" and share(node) * self.impurity(node) <= 1:
            return True  # a gain of 0 is then off by less than EPSILON

        def figures(part: Node[object]) -> list[float]:
            means = part.moments.mean if part.moments and criterion == "squared_error" else proportions(part.counts)
            return [part.weight, part.weight / node.weight, self.impurity(part), *means]

        def is_enough(winner: Candidates) -> bool:
            gain = round(winner.score.item() * gain_unit(node) / GRID**2) * GRID**2
            parts = node, *filter(None, partition(node, winner.test(0)))
            return share(node) * gain + EPSILON >= least and rounding.are_short(np.array([*map(figures, parts)]))

        tied = best(scored(node, self.learner), TOLERANCE + rounding.error_in_gain(node) / gain_unit(node))
        return all(is_enough(each) for batch in tied for each in singly(batch, batch.score > -inf))

    def variations(self, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
        criteria = NUMERIC_CRITERIA if tree.schema.regression else ("gini", "entropy")
        yield from ({"criterion": name} for name in criteria if name != IMPURITIES[self.criterion])
        trials = {"max_depth": depth(tree), "max_leaf_nodes": len(leaves(tree))}
        trials |= {"min_samples_split": 2, "min_samples_leaf": 1, "min_impurity_decrease": 0, "ccp_alpha": 0}
        yield from ({name: value} for name, value in trials.items() if getattr(self, name) != value)


def _wrong_side(node: Node[object], test: Test) -> Stop | None:
    left, right = (int(np.sum(own_branches(node, test) == side)) for side in (LEFT, RIGHT))
    is_free = test.missing is None or left + right < len(node.rows)
    return None if is_free or test.missing == larger_side(left, right) else WRONG_SIDE
