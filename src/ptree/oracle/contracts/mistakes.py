"""Known mistakes, each as the textbook's learner with one step changed (rule A16)."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby, product
from operator import attrgetter
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.growing.learners import Choice, Learner, Prepare
from ptree.growing.textbook import best, learner
from ptree.oracle.contracts.bounds import Bounds
from ptree.oracle.contracts.contract import NOT_LISTED, BoundsOf, Contract, Scored, Ties, same_score_as_choice
from ptree.oracle.contracts.conventions import rounded_to_float32
from ptree.oracle.contracts.ruling import alike_on_known_rows
from ptree.oracle.contracts.textbook import ADDED_TO_THE_WINNER, ZERO_GAIN, contract_of, ratios
from ptree.spec.candidates import Candidates, Runs, distinct_values, midpoint
from ptree.spec.gain import Impurity, gain, intrinsic_value, known_share, proportions, remainder
from ptree.spec.leaves import Stop
from ptree.spec.missing import with_tests
from ptree.spec.options import NUMERIC_CRITERIA, Options
from ptree.spec.partition import Node, branches, own_branches, partition
from ptree.spec.ties import reaches
from ptree.spec.weights import share, total
from ptree.tree.questions import NO_BRANCH, Test, ThresholdTest
from ptree.tree.schema import Continuous, Feature, L

ABOVE_ANY = 64
"""More than any gain."""

Formula: TypeAlias = Callable[[Node[object], Candidates, Impurity], Floats]

Fragment: TypeAlias = Callable[[Floats, Floats, Floats], Floats]
"""From rows' weights at the root, their weights at a node and their shares in a branch, to their weights in it."""


class Mistake(NamedTuple):
    """A mistake in words, a learner that makes it, and what is accepted of that learner."""

    name: str
    description: str
    contract: Contract


def mistakes(options: Options) -> Iterator[Mistake]:
    """The mistakes that a learner with these options could make. One name may stand for several forms."""
    right = Right(options, learner(options), contract_of(options))
    yield from _in_weights(right)
    yield from _in_thresholds(right)
    yield from _in_choosing(right)
    if options.criterion == "gain_ratio":
        yield from _in_gain_ratio(right)


@frozen
class Right:
    """The right learner, and the ways to change one of its steps."""

    options: Options
    learner: Learner
    contract: Contract

    @property
    def has_classes(self) -> bool:
        return self.options.criterion not in NUMERIC_CRITERIA

    def with_steps(self, steps: Learner) -> Contract:
        return evolve(self.contract, learner=steps)

    def only_listed(self, steps: Learner, of_scores: Callable[[Scored], BoundsOf] | None = None) -> Contract:
        """With these steps, and no candidates but the ones that they list."""

        def unlisted(node: Node[object], test: Test) -> Candidates | Stop:
            is_added = self.options.missing_policy in ADDED_TO_THE_WINNER
            return (alike_on_known_rows(steps, node, test) if is_added else None) or NOT_LISTED

        score_error = evolve(self.contract.score_error, of_scores=of_scores or self.contract.score_error.of_scores)
        return evolve(
            self.contract, learner=steps, score_error=score_error, ties=Ties(self.contract.ties.fills, unlisted)
        )

    def reading(self, change: Prepare) -> Contract:
        """With a change to the table."""

        def prepare(data: Dataset[L]) -> Dataset[L]:
            return self.learner.prepare(change(data))

        return self.with_steps(evolve(self.learner, prepare=prepare))

    def listing(self, change: Callable[[Node[object], Candidates], Candidates]) -> Contract:
        """With a change to each batch of candidates."""

        def candidates(node: Node[object], feature: Feature) -> Iterator[Candidates]:
            return (change(node, batch) for batch in self.learner.candidates(node, feature))

        return self.only_listed(evolve(self.learner, candidates=candidates))

    def seeing(self, sees: Callable[[Runs], Mask]) -> Contract:
        """With only some of the cuts of a continuous feature."""

        def seen(node: Node[object], batch: Candidates) -> Candidates:
            is_continuous = isinstance(node.data.schema[batch.feature], Continuous)
            return batch.take(sees(batch.runs)) if batch.runs and is_continuous else batch

        return self.listing(seen)

    def placing(self, place: Callable[[float, float], float]) -> Contract:
        """With each threshold placed by what it should be and by the value above it."""
        contract = self.listing(lambda node, batch: with_tests(batch, partial(_placed, place, node)))
        return evolve(contract, objections=(partial(_misplaced, place), *contract.objections))

    def scoring(self, formula: Formula, ties: bool = True) -> Contract:
        """With another score."""
        steps = evolve(self.learner, score=lambda node, batch: formula(node, batch, self.contract.wording.impurity))
        return self.only_listed(steps, partial(_with_wrong_gains if ties else _only_the_choice, self))


def _in_weights(right: Right) -> Iterator[Mistake]:
    if right.has_classes:
        yield Mistake("row_counts", "branches are averaged by row counts, not weights", right.scoring(_by_row_counts))
    if right.has_classes or right.options.criterion == "squared_error":
        about = "the branches' impurities are added up or averaged without their weights"
        for is_mean, of_known in product((False, True), (False, True) if right.has_classes else (False,)):
            yield Mistake("unweighted_branches", about, right.scoring(partial(_unweighted_gain, is_mean, of_known)))
    yield Mistake("weights_ignored", "the rows' weights are ignored", right.reading(_unweighted))
    about = "the gain is not multiplied by the known share"
    yield Mistake("no_known_share", about, right.scoring(partial(_without_known_share, right.learner)))
    if right.has_classes:
        about = "the known rows' class shares are divided by the whole node's weight"
        yield Mistake("shares_of_whole_node", about, right.scoring(_by_whole_weight))
    for name, (about, fragment) in _FRAGMENTS.items():
        yield Mistake(name, about, right.with_steps(evolve(right.learner, partition=partial(_divide, fragment))))
    about, _ = _FRAGMENTS["weights_reset"]
    yield Mistake("weights_reset", about, right.with_steps(evolve(right.learner, partition=_divide_afresh)))


def _in_thresholds(right: Right) -> Iterator[Mistake]:
    about = "thresholds are rounded to three places"
    yield Mistake("rounded_thresholds", about, right.placing(lambda threshold, _: round(threshold, 3)))
    yield Mistake("rounded_thresholds", about, right.seeing(_survives_rounding))
    about = "the tests mean x < t, but are written as x <= t"
    yield Mistake("strict_comparison", about, right.placing(lambda _, above: above))
    about = 'the branch for x <= t is captioned "less than"'
    yield Mistake("less_than_caption", about, right.placing(lambda threshold, _: np.nextafter(threshold, -np.inf)))
    about = "each feature's last cut is never tried"
    yield Mistake("last_cut_skipped", about, right.seeing(lambda runs: runs.stop < len(runs.values) - 1))
    about = "values are rounded to float32, which merges close ones"
    yield Mistake("float32", about, right.reading(rounded_to_float32))


def _in_choosing(right: Right) -> Iterator[Mistake]:
    if right.has_classes:
        about = "only the first branch's impurity is counted"
        yield Mistake("one_side_only", about, right.scoring(_first_only, ties=False))
    about = "the worst split is taken, as when Σp² is minimised in place of 1 − Σp²"
    yield Mistake(
        "worst_split", about, right.scoring(lambda node, batch, _: ABOVE_ANY - right.learner.score(node, batch))
    )
    about = "the first candidate always wins, as when entropy is taken over the column names"
    by_gain = learner(evolve(right.options, criterion="gain")).choose
    formulas: list[Formula] = [lambda _, batch, __: batch.score + 1]
    for formula in formulas + [_over_column_names] * right.has_classes:
        contract = right.scoring(formula, ties=False)
        yield Mistake("scores_ignored", about, evolve(contract, learner=evolve(contract.learner, choose=by_gain)))


def _in_gain_ratio(right: Right) -> Iterator[Mistake]:
    about = "the missing weight is left out of the intrinsic value"
    listing = right.listing(lambda _, batch: evolve(batch, missing=np.zeros_like(batch.missing)))
    scoring = right.scoring(_of_known_rows)
    yield Mistake(
        "intrinsic_value_of_known", about, evolve(scoring, learner=evolve(listing.learner, score=scoring.learner.score))
    )
    about = "a feature's cut is chosen by gain ratio, not by gain"
    yield Mistake("cut_by_ratio", about, right.listing(partial(_best_by_ratio, right.learner)))
    about = "the intrinsic value is never set back to 0, so it adds up from feature to feature"
    for filtered in {False, right.options.average_gain_filter}:
        steps = evolve(right.learner, choose=partial(_by_running_divisor, filtered))
        yield Mistake("intrinsic_value_not_reset", about, right.only_listed(steps, _any_tied_offer))
    if right.options.average_gain_filter:
        unfiltered = evolve(right.options, average_gain_filter=False)
        about = "features of below-average gain are not filtered out"
        yield Mistake("no_average_filter", about, contract_of(unfiltered))


def _with_wrong_gains(right: Right, scored: Scored) -> BoundsOf:
    """A wrong formula can give a barred feature some gain, or all a gain below 0. Few programs stop for either."""
    of_scores = right.contract.score_error.of_scores
    strict = of_scores(scored)
    unbarred = of_scores(scored._replace(batches=[evolve(batch, barred=False) for batch in scored.batches]))
    highest = max((batch.score.max() for batch in scored.batches if not batch.barred), default=0)

    def bounds(batch: Candidates) -> Bounds:
        own = strict(batch)
        least_bad = reaches(batch.score, highest, scored.tolerance) & (highest < 0 and not right.options.min_gain)
        high = np.maximum(own.high, unbarred(evolve(batch, barred=False)).high)
        return own._replace(high=np.where(least_bad, np.inf, high), may_split=least_bad | own.may_split)

    return bounds


def _only_the_choice(right: Right, scored: Scored) -> BoundsOf:
    """For a score under which so much ties that, with ties left free, it would fit right trees by chance."""
    usual = right.contract.score_error.of_scores(scored)
    return lambda batch: usual(batch)._replace(may_split=False)


def _less(batch: Candidates, impurity: Impurity, left_over: Floats) -> Floats:
    """Rule 4.4, with another remainder."""
    return known_share(batch.counts, batch.missing) * (impurity(proportions(batch.counts.sum(axis=1))) - left_over)


def _any_tied_offer(scored: Scored) -> BoundsOf:
    """Of the chosen feature, any candidate with the same gain; and a leaf, where that is 0."""
    tied, choice = same_score_as_choice(scored), scored.choice
    if choice is None:
        return tied
    stops = {ZERO_GAIN: choice.score <= scored.tolerance}
    return lambda batch: tied(batch)._replace(stops=stops, may_split=batch.feature == choice.test.feature)


def _by_running_divisor(filtered: bool, node: Node[object], batches: Iterable[Candidates]) -> Choice | None:
    offers = [best(own)[0].take([0]) for _, own in groupby(batches, attrgetter("feature"))]
    if not offers:
        return None
    gains = np.concatenate([offer.score for offer in offers])
    ratio = gains / np.cumsum([intrinsic_value(offer.counts, offer.missing) for offer in offers])
    ratio[filtered & ~reaches(gains, gains.mean())] = -np.inf
    first = int(reaches(ratio, ratio.max()).argmax())
    return Choice(offers[first].test(0), gains.item(first))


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


def _by_row_counts(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    rows = _by_branch(node, batch, np.ones(len(node.rows)))
    return _less(batch, impurity, total(proportions(rows) * impurity(proportions(batch.counts))))


def _unweighted_gain(
    is_mean: bool, of_known: bool, node: Node[object], batch: Candidates, impurity: Impurity
) -> Floats:
    if node.moments:  # as shares of the node's variance
        shares, residuals = node.weights / node.weight, node.moments.residuals / node.moments.deviation
        weights, sums, squares = (_by_branch(node, batch, shares * residuals**power) for power in range(3))
        before, after = 1.0, share(squares, weights) - share(sums, weights) ** 2
    else:
        before, after = impurity(proportions(node.counts[None])).item(), impurity(proportions(batch.counts))
    left_over = total(after) / (after.shape[1] if is_mean else 1)
    return _less(batch, impurity, left_over) if of_known else before - left_over


def _without_known_share(right: Learner, node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    return right.score(node, batch) / known_share(batch.counts, batch.missing)


def _by_whole_weight(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    before = impurity(batch.counts.sum(axis=1) / node.weight)
    return known_share(batch.counts, batch.missing) * (before - remainder(batch.counts, impurity))


def _over_column_names(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    """Only missing values then make one feature's gain differ from another's."""
    return ABOVE_ANY + _less(batch, impurity, np.log2(np.full(len(batch.score), len(node.data.features))))


def _first_only(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    return _less(batch, impurity, (proportions(total(batch.counts)) * impurity(proportions(batch.counts)))[:, 0])


def _of_known_rows(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    return gain(batch.counts, np.maximum(node.weight - total(total(batch.counts)), 0), impurity)


def _best_by_ratio(right: Learner, node: Node[object], batch: Candidates) -> Candidates:
    ratio = ratios(evolve(batch, score=right.score(node, batch)))
    return batch.take(reaches(ratio, ratio.max()))


def _survives_rounding(runs: Runs) -> Mask:
    below, above = runs.neighbours
    fraction, whole = np.modf(midpoint(below, above))
    rounded = whole + fraction.round(3)
    return (below <= rounded) & (rounded < above)


def _placed(place: Callable[[float, float], float], node: Node[object], test: Test) -> Test:
    if not isinstance(test, ThresholdTest):
        return test
    cells = node.cells(test.feature)
    return evolve(test, threshold=place(test.threshold, cells[cells > test.threshold].min(initial=np.inf)))


def _misplaced(place: Callable[[float, float], float], node: Node[object], test: Test) -> Stop | None:
    values, _ = distinct_values(node.cells(test.feature))
    made = map(place, midpoint(values[:-1], values[1:]).tolist(), values[1:].tolist())
    if isinstance(test, ThresholdTest) and test.threshold not in made:
        return Stop("2.2", "its threshold is not where this mistake puts it")
    return None


def _unweighted(data: Dataset[L]) -> Dataset[L]:
    return evolve(data, weights=np.sign(data.weights))


_FRAGMENTS: dict[str, tuple[str, Fragment]] = {
    "weights_reset": ("each split discards the weights that rows inherited", lambda root, _, share: root * share),
    "rounded_shares": ("the branches' shares are rounded to three places", lambda _, w, share: w * share.round(3)),
    "gaps_dropped": ("rows with a gap are dropped at the split", lambda _, here, share: here * (share == 1)),
    "gaps_copied": ("rows with a gap enter every branch whole", lambda _, here, share: here),
}


def _divide(fragment: Fragment, node: Node[L], test: Test) -> list[Node[L] | None]:
    """The nodes that `partition` makes, with other weights."""
    order = node.rows.argsort()

    def reweighed(part: Node[L]) -> Node[L]:
        here = node.weights[order[node.rows.searchsorted(part.rows, sorter=order)]]
        weights = fragment(node.data.weights[part.rows], here, part.weights / here)
        return evolve(part, rows=part.rows[weights > 0], weights=weights[weights > 0])

    parts = [part and reweighed(part) for part in partition(node, test)]
    return [part if part and part.weight else None for part in parts]


def _divide_afresh(node: Node[L], test: Test) -> list[Node[L] | None]:
    """The same, with every row first back at its full weight."""
    return partition(evolve(node, weights=node.data.weights[node.rows]), test)
