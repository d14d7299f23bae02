"""What an audit accepts of scikit-learn: any tie, and whatever its own rounding can do."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from math import inf

import numpy as np

from ptree.data.dataset import Dataset
from ptree.growing.definition import scored
from ptree.growing.textbook import best, gain_unit
from ptree.oracle.contracts.bounds import Bounds
from ptree.oracle.contracts.contract import BoundsOf, Contract, Errors, Pruning, Scored, ScoreError, Ties, Wording
from ptree.oracle.contracts.ruling import singly
from ptree.oracle.contracts.shortcuts import Shortcut, Shortlist, shortlists
from ptree.oracle.contracts.textbook import contract_of, gain_figure, variations
from ptree.peers.float32 import LEFT, RIGHT
from ptree.peers.sklearn import by_depth, pruning, rounding
from ptree.peers.sklearn.dialect import ScikitLearn
from ptree.peers.sklearn.growth import larger_side
from ptree.peers.sklearn.parameters import IMPURITIES
from ptree.peers.sklearn.rounding import EPSILON, GRID, share, totals
from ptree.spec.candidates import Candidates
from ptree.spec.gain import proportions
from ptree.spec.leaves import Stop
from ptree.spec.options import NUMERIC_CRITERIA
from ptree.spec.partition import Node, own_branches, partition
from ptree.spec.ties import TOLERANCE, reaches
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test
from ptree.tree.traverse import depth, leaves

AS_GOOD_AS_PURE = Stop("7.1", "its impurity may round to at most 2.2e-16, which counts as pure")
SMALL_DECREASE = Stop("min_impurity_decrease", "the weighted decrease in impurity is below min_impurity_decrease")
ON_THE_LIMIT = Stop("min_impurity_decrease", "the decrease in impurity may round to below min_impurity_decrease")
ZERO_BRANCH = Stop("15.4", "rounding may let a split with a branch of zeros win, and scikit-learn then drops it")
WRONG_SIDE = Stop("9.4", "no row here has a missing value, so one must go to the larger child, or right on a tie")


@contract_of.register
def contract(peer: ScikitLearn) -> Contract:
    # Both settings limit the size of a branch. For a branch at the limit, rounding decides if it is a candidate.
    has_rounded_limit = peer.min_weight_fraction_leaf or peer.criterion == "poisson"
    return Contract(
        peer.learner,
        ScoreError(partial(_score_bounds, peer), _errors),
        objections=(_wrong_side,),
        pruning=Pruning(partial(pruning.faults, peer)) if peer.ccp_alpha or peer.max_leaf_nodes else None,
        ties=Ties(weakest=partial(peer.candidates, margin=-1) if has_rounded_limit else None),
        wording=Wording("gain", gain_figure, peer.class_impurity),
    ).with_shortcut(Shortcut(partial(by_depth.cleared, peer), partial(_shortlists, peer)))


@variations.register
def _variations(peer: ScikitLearn, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
    criteria = NUMERIC_CRITERIA if tree.schema.regression else ("gini", "entropy")
    yield from ({"criterion": name} for name in criteria if name != IMPURITIES[peer.criterion])
    trials = {"max_depth": depth(tree), "max_leaf_nodes": len(leaves(tree))}
    trials |= {"min_samples_split": 2, "min_samples_leaf": 1, "min_impurity_decrease": 0, "ccp_alpha": 0}
    yield from ({name: value} for name, value in trials.items() if getattr(peer, name) != value)


def _shortlists(peer: ScikitLearn, tree: Tree[object], data: Dataset[object]) -> dict[int, Shortlist]:
    """The textbook's nearest options give the same scores, but their winner need not be scikit-learn's."""
    return {
        number: hint._replace(winner=None)
        for number, hint in shortlists(tree, data, peer.nearest_options(data)).items()
    }


def _errors(node: Node[object] | None) -> Errors:
    return Errors(impurity=totals(node.data).error / share(node)) if node else Errors()


def _score_bounds(peer: ScikitLearn, scored: Scored) -> BoundsOf:
    """Any split that rounding could make the best may win, and a leaf may stand where rounding could stop that split.

    `scale` turns a score into a decrease in the whole tree's impurity, and `error` is how far a decrease can be off.
    """
    node, batches, _, tolerance = scored
    is_sure = cache(partial(peer.fits, node, margin=1))
    highest = max((batch.score[is_sure(batch)].max(initial=-inf) for batch in batches), default=-inf)
    unit, impurity, least = gain_unit(node), share(node) * peer.impurity(node), peer.least_decrease(node.data)
    ties, scale = tolerance + rounding.error_in_gain(node) / unit, share(node) * unit
    decrease, error = scale * max(float(highest), 0), totals(node.data).error
    if abs(decrease - least) <= error + EPSILON:
        error = rounding.error_in_decrease(node)  # a closer bound, but slower to find
    error += scale * (tolerance - TOLERANCE)
    may_be_mixed = impurity + error > share(node) * EPSILON
    stops = {
        AS_GOOD_AS_PURE: impurity - error <= share(node) * EPSILON,
        SMALL_DECREASE: decrease + error + EPSILON < least,
        ON_THE_LIMIT: abs(decrease + EPSILON - least) <= error and not _is_sure_to_split(peer, node, tolerance),
    }

    def bounds(batch: Candidates) -> Bounds:
        enough = reaches(scale * batch.score, least, error + EPSILON + scale * TOLERANCE) & may_be_mixed
        dropped = {ZERO_BRANCH: enough & ~is_sure(batch)} if peer.criterion == "poisson" else {}
        low = np.where(is_sure(batch), batch.score - ties, -inf)
        return Bounds(low, batch.score, {**stops, **dropped}, enough, {SMALL_DECREASE: ~enough})

    return bounds


def _is_sure_to_split(peer: ScikitLearn, node: Node[object], tolerance: float) -> bool:
    """The decrease equals `min_impurity_decrease`. Is scikit-learn's arithmetic exact enough to reach that limit?"""
    least, criterion = peer.least_decrease(node.data), node.data.schema.criterion
    if not totals(node.data).is_exact or criterion == "poisson":
        return False
    if least and (tolerance > TOLERANCE or peer.criterion == "friedman_mse"):
        return False
    if not least and criterion != "squared_error" and share(node) * peer.impurity(node) <= 1:
        return True  # a gain of 0 is then off by less than EPSILON

    def figures(part: Node[object]) -> list[float]:
        means = part.moments.mean if part.moments and criterion == "squared_error" else proportions(part.counts)
        return [part.weight, part.weight / node.weight, peer.impurity(part), *means]

    def is_enough(winner: Candidates) -> bool:
        gain = round(winner.score.item() * gain_unit(node) / GRID**2) * GRID**2
        parts = node, *filter(None, partition(node, winner.test(0)))
        return share(node) * gain + EPSILON >= least and rounding.have_few_digits(np.array([*map(figures, parts)]))

    tied = best(scored(node, peer.learner), TOLERANCE + rounding.error_in_gain(node) / gain_unit(node))
    return all(is_enough(each) for batch in tied for each in singly(batch, batch.score > -inf))


def _wrong_side(node: Node[object], test: Test) -> Stop | None:
    left, right = (int(np.sum(own_branches(node, test) == side)) for side in (LEFT, RIGHT))
    is_free = test.missing is None or left + right < len(node.rows)
    return None if is_free or test.missing == larger_side(left, right) else WRONG_SIDE
