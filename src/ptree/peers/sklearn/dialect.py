"""How scikit-learn's trees, with the best splitter, differ from the textbook's CART. This is version 1.9."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import inf

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset
from ptree.growing.definition import scored
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import best, gain_unit, learner
from ptree.oracle.acceptance import Acceptance, Errors, Peer, Ruling
from ptree.oracle.contest import singly
from ptree.peers.float32 import LEFT, RIGHT, with_gaps, with_thresholds
from ptree.peers.sklearn import review, rounding
from ptree.peers.sklearn.parameters import IMPURITIES, Parameters, as_rows
from ptree.peers.sklearn.rounding import EPSILON, GRID, share, totals
from ptree.pruning import Cost, prune_cost_complexity
from ptree.spec.candidates import Candidates, cuts, midpoint
from ptree.spec.gain import Impurity, entropy, gini, proportions
from ptree.spec.leaves import NO_CANDIDATE, ONE_CLASS, ONE_VALUE, TOO_DEEP, Stop, leaf_for
from ptree.spec.missing import is_it_missing
from ptree.spec.options import NUMERIC_CRITERIA, Options
from ptree.spec.partition import Node, own_branches, partition
from ptree.spec.ties import TOLERANCE, reaches
from ptree.spec.weights import total
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test
from ptree.tree.schema import Feature, L
from ptree.tree.traverse import depth, leaves

FEATURE_THRESHOLD = np.float32(1e-7)
"""No cut falls between neighbours as near as this."""

LEAST_SUM = 10 * EPSILON
"""Under Poisson, the weighted targets of each branch must come to more than this."""

FEW_ROWS = Stop("min_samples_split", "it has fewer rows than min_samples_split")
NO_ROOM = Stop("min_samples_leaf", "it has fewer rows than twice min_samples_leaf")
AS_GOOD_AS_PURE = Stop("7.1", "its impurity may come out as no more than 2.2e-16")
SMALL_DECREASE = Stop("min_impurity_decrease", "the weighted decrease in impurity is below min_impurity_decrease")
ON_THE_LIMIT = Stop("min_impurity_decrease", "the decrease in impurity may round to below min_impurity_decrease")
ZERO_BRANCH = Stop("15.4", "rounding may let a split win whose branch has only zeros, and that one is then dropped")
MAY_BE_PRUNED = Stop("ccp_alpha", "its best split saves no more than ccp_alpha")
WRONG_SIDE = Stop("9.4", "no value is missing here, so one goes to the child with more rows, or right on a tie")


@frozen(kw_only=True)
class ScikitLearn(Parameters, Peer):
    """Make one with `options`."""

    @property
    def learner(self) -> Learner:
        textbook = learner(Options(criterion=IMPURITIES[self.criterion], max_leaves=self.max_leaf_nodes))
        return evolve(textbook, stop=self.stop, candidates=self.candidates, choose=self.choose, prepare=self.prepare)

    def stop(self, node: Node[object]) -> Stop | None:
        """The limits count rows, whatever they weigh."""
        if node.depth == self.max_depth:
            return TOO_DEEP
        if node.size < as_rows(self.min_samples_split, node.data):
            return FEW_ROWS
        if node.size < 2 * as_rows(self.min_samples_leaf, node.data):
            return NO_ROOM
        return None if node.targets.min() < node.targets.max() else ONE_VALUE if node.moments else ONE_CLASS

    def candidates(self, node: Node[object], feature: Feature, margin: int = 0) -> Iterator[Candidates]:
        """Those of rule 16.2, `learned`, in another order, and with no cut between near values."""
        batches = []
        for batch in cuts(node, feature):
            assert batch.runs
            below, above = batch.runs.neighbours
            batch = with_thresholds(batch, midpoint(below, above), _larger_side(*batch.rows.T))
            batches.append(batch.take(above > below.astype(np.float32) + FEATURE_THRESHOLD))
        if np.isnan(node.cells(feature.name)).any():
            left, right = with_gaps(node, batches)
            batches = [*right, *is_it_missing(node, feature), *left]
        for batch in batches:
            fits = self._fits(node, batch, margin)
            if fits.any():
                yield batch if fits.all() else batch.take(fits)

    def _fits(self, node: Node[object], batch: Candidates, margin: int) -> Mask:
        """Are both branches large enough? Rounding decides against them if `margin` is 1, and for them if it is -1."""
        fits: Mask = batch.rows >= as_rows(self.min_samples_leaf, node.data)
        if self.min_weight_fraction_leaf:
            whole = totals(node.data)
            fits &= (
                total(batch.counts) >= (self.min_weight_fraction_leaf + margin * whole.error_in_share) * whole.weight
            )
        if node.moments and self.criterion == "poisson":
            shares = (total(batch.counts) / node.weight + batch.residuals) * (batch.counts[..., 1] > 0)
            fits &= (shares - margin * rounding.error_in_sum(node)) * node.moments.mean * node.weight > LEAST_SUM
        return fits[:, LEFT] & fits[:, RIGHT]

    def choose(self, node: Node[object], batches: Iterable[Candidates]) -> Choice | None:
        """The limit on a gain is weighted by the node's share of the table, and a tiny impurity counts as none."""
        for winner in best(batches)[:1]:
            decrease = share(node) * gain_unit(node) * (winner.score.item(0) + TOLERANCE)
            if decrease + EPSILON >= self.min_impurity_decrease and self.impurity(node) > EPSILON:
                return Choice(winner.test(0), winner.score.item(0))
        return None

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        """Rule 13, with impurity as the cost. An alpha of 0 cuts nothing."""
        return prune_cost_complexity(tree, self.ccp_alpha, self.cost(data)) if self.ccp_alpha else tree

    def cost(self, data: Dataset[object]) -> Cost:
        return "error" if data.schema.regression else "gini" if self.criterion == "gini" else "entropy"

    @property
    def acceptance(self) -> Acceptance:
        has_edges = self.min_weight_fraction_leaf or self.criterion == "poisson"
        return Acceptance(
            ruling=self.ruling,
            weakest=partial(self.candidates, margin=-1) if has_edges else None,
            objection=_wrong_side,
            review=partial(review.faults, self) if self.ccp_alpha or self.max_leaf_nodes else None,
            early_leaves=bool(self.max_leaf_nodes),
            errors=lambda node: Errors(impurity=totals(node.data).error / share(node)) if node else Errors(),
            bound=self.bound,
            score_name="gain",
            impurity=self._class_impurity,
            variations=self.variations,
        )

    def ruling(self, node: Node[object], batches: Sequence[Candidates], _: Choice | None, tolerance: float) -> Ruling:
        """Any split that rounding could make the best may win, and a leaf may stand where it could stop that split."""
        highest = max((each.score[self._fits(node, each, 1)].max(initial=-inf) for each in batches), default=-inf)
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
            return bool((may_win(batch) & ~self._fits(node, batch, 1)).any())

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

    def bound(self, data: Dataset[object]) -> Options | None:
        if np.isnan(data.cells).any():
            return None
        least, criterion = as_rows(self.min_samples_leaf, data), data.schema.criterion or IMPURITIES[self.criterion]
        weight = self.min_weight_fraction_leaf * totals(data).weight
        return Options(criterion=criterion, min_branch_rows=least if least > 1 else 0, min_branch_weight=weight)

    def variations(self, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
        criteria = NUMERIC_CRITERIA if tree.schema.regression else ("gini", "entropy")
        yield from ({"criterion": name} for name in criteria if name != IMPURITIES[self.criterion])
        trials = {"max_depth": depth(tree), "max_leaf_nodes": len(leaves(tree))}
        trials |= {"min_samples_split": 2, "min_samples_leaf": 1, "min_impurity_decrease": 0, "ccp_alpha": 0}
        yield from ({name: value} for name, value in trials.items() if getattr(self, name) != value)

    @property
    def _class_impurity(self) -> Impurity:
        return gini if self.criterion == "gini" else entropy

    def impurity(self, node: Node[object]) -> float:
        return leaf_for(node).impurity or 0 if node.moments else float(self._class_impurity(proportions(node.counts)))


def _larger_side(left_rows: Floats | int, right_rows: Floats | int) -> Indices:
    """Where a missing value goes if the node had none: to the side with more rows, whatever they weigh."""
    return np.where(left_rows > right_rows, LEFT, RIGHT)


def _wrong_side(node: Node[object], test: Test) -> Stop | None:
    left, right = (int(np.sum(own_branches(node, test) == side)) for side in (LEFT, RIGHT))
    is_free = test.missing is None or left + right < len(node.rows)
    return None if is_free or test.missing == _larger_side(left, right) else WRONG_SIDE
