"""How scikit-learn 1.9 grows and prunes a tree with the best splitter, where that differs from the textbook's CART."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.growing.learners import Choice, Dialect, Learner
from ptree.growing.textbook import best, gain_unit, learner
from ptree.oracle.contracts.conventions import can_part
from ptree.peers.float32 import LEFT, RIGHT, last_to_go_left
from ptree.peers.sklearn import rounding
from ptree.peers.sklearn.parameters import IMPURITIES, Parameters, as_rows
from ptree.peers.sklearn.rounding import EPSILON, share, totals
from ptree.pruning import Cost, prune_cost_complexity
from ptree.spec.candidates import Candidates, cuts, midpoint
from ptree.spec.gain import Impurity, entropy, gini, proportions
from ptree.spec.leaves import ONE_CLASS, ONE_VALUE, TOO_DEEP, Stop, leaf_for
from ptree.spec.missing import is_it_missing, with_each_side
from ptree.spec.options import Options
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE
from ptree.spec.weights import total
from ptree.tree.nodes import Tree
from ptree.tree.questions import ThresholdTest
from ptree.tree.schema import Feature, L

LEAST_SUM = 10 * EPSILON
"""Under Poisson, the weighted targets of each branch must come to more than this."""

FEW_ROWS = Stop("min_samples_split", "it has fewer rows than min_samples_split")
NO_ROOM = Stop("min_samples_leaf", "it has fewer rows than twice min_samples_leaf")


@frozen(kw_only=True)
class Growth(Parameters, Dialect):
    """The steps of the learner. `ScikitLearn` adds the engine, which grows the same tree faster."""

    @property
    def learner(self) -> Learner:
        textbook = learner(Options(criterion=IMPURITIES[self.criterion], max_leaves=self.max_leaf_nodes))
        return evolve(textbook, stop=self.stop, candidates=self.candidates, choose=self.choose, prepare=self.prepare)

    def stop(self, node: Node[object]) -> Stop | None:
        if node.targets.min() == node.targets.max():
            return ONE_VALUE if node.moments else ONE_CLASS
        return next((stop for stop, applies in self.stops(node.data, node.depth, node.size).items() if applies), None)

    def stops(
        self, data: Dataset[object], depth: Indices | int, rows: Floats | Indices | float
    ) -> dict[Stop, Mask | bool]:
        """Each limit on growth, and whether it applies. The limits count rows, and not their weight."""
        return {
            TOO_DEEP: depth == self.max_depth,
            FEW_ROWS: rows < as_rows(self.min_samples_split, data),
            NO_ROOM: rows < 2 * as_rows(self.min_samples_leaf, data),
        }

    def candidates(self, node: Node[object], feature: Feature, margin: int = 0) -> Iterator[Candidates]:
        """The candidates of `learned` (rule 16.2), in scikit-learn's order and with no cut between near values."""
        batches = []
        for batch in cuts(node, feature):
            assert batch.runs
            if not (is_parted := can_part(*batch.runs.neighbours)).all():
                batch = batch.take(is_parted)
            batches.append(evolve(batch, test=partial(_own_test, batch)))
        if np.isnan(node.cells(feature.name)).any():
            both = [each for batch in batches if len(batch.score) for each in with_each_side(node, batch)]
            left, right = ([each.take(np.arange(v, len(each.score), 2)) for each in both] for v in (LEFT, RIGHT))
            batches = [*right, *is_it_missing(node, feature), *left]
        for batch in batches:
            fits = self.fits(node, batch, margin)
            if fits.any():
                yield batch if fits.all() else batch.take(fits)

    def fits(self, node: Node[object], batch: Candidates, margin: int) -> Mask:
        """Are both branches large enough? A `margin` of 1 rejects a branch at the limit, and -1 accepts it."""
        fits: Mask = batch.rows >= as_rows(self.min_samples_leaf, node.data)
        if self.min_weight_fraction_leaf:
            least = self.min_weight_fraction_leaf + margin * totals(node.data).error_in_share
            fits &= total(batch.counts) >= least * totals(node.data).weight
        if node.moments and self.criterion == "poisson":
            shares = (total(batch.counts) / node.weight + batch.residuals) * (batch.counts[..., 1] > 0)
            fits &= (shares - margin * rounding.error_in_sum(node)) * node.moments.mean * node.weight > LEAST_SUM
        return fits[:, LEFT] & fits[:, RIGHT]

    def choose(self, node: Node[object], batches: Iterable[Candidates]) -> Choice | None:
        for winner in best(batches)[:1]:
            if self.is_enough(node.data, share(node) * gain_unit(node), winner.score.item(0), self.impurity(node)):
                return Choice(winner.test(0), winner.score.item(0))
        return None

    def is_enough(
        self, data: Dataset[object], scale: Floats | float, score: Floats | float, impurity: Floats | float
    ) -> Mask | bool:
        """Does the gain, times `scale`, reach `min_impurity_decrease`? A node with a tiny impurity counts as pure."""
        return (scale * (score + TOLERANCE) + EPSILON >= self.least_decrease(data)) & (impurity > EPSILON)

    def least_decrease(self, data: Dataset[object]) -> float:
        """`friedman_mse`, which version 1.9 replaced, does not divide a decrease by the weight of the table."""
        return self.min_impurity_decrease / (totals(data).weight if self.criterion == "friedman_mse" else 1)

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        """Rule 13, with impurity as the cost. An alpha of 0 cuts nothing."""
        return prune_cost_complexity(tree, self.ccp_alpha, self.cost(data)) if self.ccp_alpha else tree

    def cost(self, data: Dataset[object]) -> Cost:
        return "error" if data.schema.regression else "gini" if self.criterion == "gini" else "entropy"

    def nearest_options(self, data: Dataset[object]) -> Options:
        """The textbook's options that come nearest: they list all of scikit-learn's candidates, and a few more."""
        rows = as_rows(self.min_samples_leaf, data)
        return Options(
            criterion=data.schema.criterion or IMPURITIES[self.criterion],
            missing_policy="learned" if totals(data).has_missing else "divide",
            min_branch_rows=rows if rows > 1 else 0,
            min_branch_weight=self.min_weight_fraction_leaf * totals(data).weight,
        )

    @property
    def class_impurity(self) -> Impurity:
        return gini if self.criterion == "gini" else entropy

    def impurity(self, node: Node[object]) -> float:
        return (leaf_for(node).impurity or 0) if node.moments else float(self.class_impurity(proportions(node.counts)))


def _own_test(cuts: Candidates, i: int) -> ThresholdTest:
    """A cut as scikit-learn applies it: to values rounded to float32, and with a side for a missing value."""
    assert cuts.runs
    below, above = cuts.runs.values[cuts.runs.stop[i] - 1 :][:2]
    threshold = last_to_go_left(midpoint(below, above)).item()
    return ThresholdTest(cuts.feature, threshold, larger_side(*cuts.rows[i]).item())


def larger_side(left_rows: Floats | Indices | int, right_rows: Floats | Indices | int) -> Indices:
    """Where a missing value goes if the node had none: to the side with more rows, regardless of weight."""
    return np.where(left_rows > right_rows, LEFT, RIGHT)
