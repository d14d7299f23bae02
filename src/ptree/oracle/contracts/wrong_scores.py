"""The known mistakes in scoring and choosing a split. `mistakes` names them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import TypeAlias, cast

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import best, learner
from ptree.oracle.contracts.bounds import Bounds
from ptree.oracle.contracts.contract import NOT_LISTED, BoundsOf, Change, Contract, Scored, Ties, same_score_as_choice
from ptree.oracle.contracts.ruling import alike_on_known_rows
from ptree.oracle.contracts.textbook import ADDED_TO_THE_WINNER, ZERO_GAIN, ratios
from ptree.spec import absolute_error
from ptree.spec.candidates import Candidates
from ptree.spec.gain import intrinsic_value, known_share, proportions, remainder
from ptree.spec.leaves import Stop
from ptree.spec.numeric import divergence
from ptree.spec.options import Options
from ptree.spec.partition import Node, branches, own_branches
from ptree.spec.ties import reaches
from ptree.spec.weights import share, total
from ptree.tree.questions import NO_BRANCH, Test
from ptree.tree.schema import Feature

ABOVE_ANY = 64
"""More than any gain."""

Formula: TypeAlias = Callable[[Contract, Node[object], Candidates], Floats]
"""A wrong score. It is given the right contract."""


def options_of(contract: Contract) -> Options:
    """Mistakes are sought only under the textbook's options, so the contract has some."""
    return cast(Options, contract.options)


# Ways to change one step of a contract.


def listing(change: Callable[[Node[object], Candidates], Candidates], right: Contract) -> Contract:
    """A program that changes each batch of candidates."""

    def candidates(node: Node[object], feature: Feature) -> Iterator[Candidates]:
        return (change(node, batch) for batch in right.learner.candidates(node, feature))

    return _with_steps(right, evolve(right.learner, candidates=candidates))


def scoring(formula: Formula, ties: bool = True) -> Change:
    """A program with another score. Without `ties`, only the first of its best candidates may win.

    That is for a score under which so many candidates tie that it would fit right trees by chance.
    """

    def change(right: Contract) -> Contract:
        steps = evolve(right.learner, score=partial(formula, right))
        return _with_steps(right, steps, partial(_with_wrong_gains if ties else _only_the_choice, right))

    return change


def _with_steps(right: Contract, steps: Learner, of_scores: Callable[[Scored], BoundsOf] | None = None) -> Contract:
    """A contract with other steps, which allows no candidates but the ones that those steps list."""

    def unlisted(node: Node[object], test: Test) -> Candidates | Stop:
        is_added = options_of(right).missing_policy in ADDED_TO_THE_WINNER
        return (alike_on_known_rows(steps, node, test) if is_added else None) or NOT_LISTED

    score_error = evolve(right.score_error, of_scores=of_scores or right.score_error.of_scores)
    return evolve(right, learner=steps, score_error=score_error, ties=Ties(right.ties.fills, unlisted))


def _with_wrong_gains(right: Contract, scored: Scored) -> BoundsOf:
    """A wrong formula can give a barred feature some gain, or make all gains negative. Few programs stop for either."""
    strict = right.score_error.of_scores(scored)
    unbarred = right.score_error.of_scores(
        scored._replace(batches=[evolve(each, barred=False) for each in scored.batches])
    )
    highest = max((batch.score.max() for batch in scored.batches if not batch.barred), default=0)

    def bounds(batch: Candidates) -> Bounds:
        own = strict(batch)
        least_bad = reaches(batch.score, highest, scored.tolerance) & (highest < 0 and not options_of(right).min_gain)
        high = np.maximum(own.high, unbarred(evolve(batch, barred=False)).high)
        return own._replace(high=np.where(least_bad, np.inf, high), may_split=least_bad | own.may_split)

    return bounds


def _only_the_choice(right: Contract, scored: Scored) -> BoundsOf:
    usual = right.score_error.of_scores(scored)
    return lambda batch: usual(batch)._replace(may_split=False)


# Wrong formulas for the gain. They hold under every criterion.


def by_row_counts(right: Contract, node: Node[object], batch: Candidates) -> Floats:
    shares = proportions(_by_branch(node, batch, np.ones(len(node.rows))))
    return _with_remainder(lambda impurities: total(shares * impurities), right, node, batch)


def unweighted(combine: Callable[..., Floats], right: Contract, node: Node[object], batch: Candidates) -> Floats:
    before = 1.0 if node.moments else right.wording.impurity(proportions(node.counts[None])).item()
    return before - combine(_impurities(right, node, batch), axis=1)


def unweighted_on_known_rows(
    combine: Callable[..., Floats], right: Contract, node: Node[object], batch: Candidates
) -> Floats:
    return _with_remainder(partial(combine, axis=1), right, node, batch)


def first_only(right: Contract, node: Node[object], batch: Candidates) -> Floats:
    return _with_remainder(lambda each: (proportions(total(batch.counts)) * each)[:, 0], right, node, batch)


def without_known_share(right: Contract, node: Node[object], batch: Candidates) -> Floats:
    return right.learner.score(node, batch) / known_share(batch.counts, batch.missing)


def by_whole_weight(right: Contract, node: Node[object], batch: Candidates) -> Floats:
    if node.moments:  # a numeric target has no class shares to get wrong
        return right.learner.score(node, batch)
    before = right.wording.impurity(batch.counts.sum(axis=1) / node.weight)
    return known_share(batch.counts, batch.missing) * (before - remainder(batch.counts, right.wording.impurity))


def reversed_order(right: Contract, node: Node[object], batch: Candidates) -> Floats:
    return ABOVE_ANY - right.learner.score(node, batch)


def all_equal(right: Contract, node: Node[object], batch: Candidates) -> Floats:
    return np.ones(len(batch.score))


def over_column_names(right: Contract, node: Node[object], batch: Candidates) -> Floats:
    """Every remainder is the same, so only missing values make one feature's gain differ from another's."""
    same = np.log2(np.full(len(batch.score), len(node.data.features)))
    return ABOVE_ANY + _with_remainder(lambda _: same, right, node, batch)


def _with_remainder(
    wrong: Callable[[Floats], Floats], right: Contract, node: Node[object], batch: Candidates
) -> Floats:
    """Rule 4.4, with a remainder that is worked out from the branches' impurities in another way."""
    impurities = _impurities(right, node, batch)
    excess = wrong(impurities) - total(proportions(total(batch.counts)) * impurities)
    return right.learner.score(node, batch) - known_share(batch.counts, batch.missing) * excess


def _impurities(right: Contract, node: Node[object], batch: Candidates) -> Floats:
    """Candidates x branches: the impurity of each branch. For a numeric target, it is a share of the node's."""
    if not node.moments:
        return right.wording.impurity(proportions(batch.counts))
    criterion, shares, residuals = options_of(right).criterion, node.weights / node.weight, node.moments.residuals
    weights = _by_branch(node, batch, shares)
    if node.medians:
        return share(absolute_error.branch_losses(node, node.medians, batch), weights)

    def loss(residuals: Floats) -> Floats:
        return divergence(criterion == "poisson", residuals, 0 * residuals)

    # A branch's loss against its own mean is its loss against the node's mean, less the loss of its mean.
    means, losses = (share(_by_branch(node, batch, shares * each), weights) for each in (residuals, loss(residuals)))
    return share(losses - loss(means), node.moments.spread)


def _by_branch(node: Node[object], batch: Candidates, terms: Floats) -> Floats:
    """Candidates x branches: the sum of a term of each row that counts as known."""
    if batch.runs and (batch.missing.any() or batch.runs.ranks.min() != NO_BRANCH):
        ranks, values, start, stop = batch.runs
        running = np.bincount(ranks + 1, terms * (ranks != NO_BRANCH), len(values) + 1).cumsum()
        first = running[stop] - running[start]
        return np.stack([first, running[-1] - first], axis=1)
    route = own_branches if batch.missing.any() else branches
    taken = (route(node, batch.test(i)) for i in range(len(batch.score)))
    return np.array([np.bincount(each + 1, terms)[np.unique(each[each != NO_BRANCH]) + 1] for each in taken])


# Wrong ways to choose.


def taking_the_first(formula: Formula, right: Contract) -> Contract:
    """A program whose scores say so little that the first candidate wins, whatever its gain ratio would be.

    Such a program does not look at the classes, so it does not pass over a feature that rule 7.5 bars.
    """
    wrong = scoring(formula, ties=False)(listing(lambda _, batch: evolve(batch, barred=False), right))
    by_gain = learner(evolve(options_of(right), criterion="gain")).choose
    return evolve(wrong, learner=evolve(wrong.learner, choose=by_gain))


def intrinsic_value_of_known(right: Contract) -> Contract:
    def true_gain(_: Contract, node: Node[object], batch: Candidates) -> Floats:
        missing = np.maximum(node.weight - total(total(batch.counts)), 0)
        return right.learner.score(node, evolve(batch, missing=missing))

    if options_of(right).criterion != "gain_ratio":
        return right
    return scoring(true_gain)(listing(lambda _, batch: evolve(batch, missing=np.zeros_like(batch.missing)), right))


def cut_by_ratio(right: Contract) -> Contract:
    def best_by_ratio(node: Node[object], batch: Candidates) -> Candidates:
        ratio = ratios(evolve(batch, score=right.learner.score(node, batch)))
        return batch.take(reaches(ratio, ratio.max()))

    return listing(best_by_ratio, right) if options_of(right).criterion == "gain_ratio" else right


def running_divisor(may_filter: bool, right: Contract) -> Contract:
    options = options_of(right)

    def choose(node: Node[object], batches: Iterable[Candidates]) -> Choice | None:
        offers = [best(own)[0].take([0]) for _, own in groupby(batches, attrgetter("feature"))]
        if not offers:
            return None
        gains = np.concatenate([offer.score for offer in offers])
        ratio = gains / np.cumsum([intrinsic_value(offer.counts, offer.missing) for offer in offers])
        ratio[(may_filter and options.average_gain_filter) & ~reaches(gains, gains.mean())] = -np.inf
        first = int(reaches(ratio, ratio.max()).argmax())
        is_enough = reaches(gains.item(first), options.min_gain)
        return Choice(offers[first].test(0), gains.item(first)) if is_enough else None

    if options.criterion != "gain_ratio":
        return right
    return _with_steps(right, evolve(right.learner, choose=choose), _any_tied_offer)


def _any_tied_offer(scored: Scored) -> BoundsOf:
    """Any candidate of the chosen feature with the same gain may win. If that gain is 0, a leaf is right too."""
    tied, choice = same_score_as_choice(scored), scored.choice
    if choice is None:
        return tied
    stops = {ZERO_GAIN: choice.score <= scored.tolerance}
    return lambda batch: tied(batch)._replace(stops=stops, may_split=batch.feature == choice.test.feature)
