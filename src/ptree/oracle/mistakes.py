"""Known mistakes, each as the textbook's learner with one step changed (rule A16)."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Mask
from ptree.data.labelled import Dataset
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import learner
from ptree.oracle.acceptance import Acceptance, Ruling
from ptree.oracle.textbook import acceptance_of, ratios
from ptree.spec.candidates import Candidates, distinct_values, midpoint
from ptree.spec.gain import Impurity, gain, known_share, proportions, remainder
from ptree.spec.leaves import Stop
from ptree.spec.missing import with_tests
from ptree.spec.options import NUMERIC_CRITERIA, Options
from ptree.spec.partition import Node, own_branches, partition
from ptree.spec.ties import reaches
from ptree.spec.weights import total
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Continuous, Feature, L

Formula: TypeAlias = Callable[[Node[object], Candidates, Impurity], Floats]

Fragment: TypeAlias = Callable[[Floats, Floats, Floats], Floats]
"""From rows' weights at the root, their weights at a node and their shares in a branch, to their weights in it."""


class Mistake(NamedTuple):
    """A mistake in words, a learner that makes it, and what is accepted of that learner."""

    name: str
    description: str
    learner: Learner
    acceptance: Acceptance


def mistakes(options: Options) -> Iterator[Mistake]:
    """The mistakes that a learner with these options could make."""
    right, accepted = learner(options), acceptance_of(options)
    only_listed = evolve(accepted, unlisted=Acceptance().unlisted, weakest=None)

    def reading(change: Callable[[Dataset[L]], Dataset[L]]) -> tuple[Learner, Acceptance]:
        return evolve(right, prepare=lambda data: right.prepare(change(data))), accepted  # type: ignore[arg-type]

    def listing(change: Callable[[Node[object], Candidates], Candidates]) -> tuple[Learner, Acceptance]:
        def candidates(node: Node[object], feature: Feature) -> Iterator[Candidates]:
            return (change(node, batch) for batch in right.candidates(node, feature))

        return evolve(right, candidates=candidates), only_listed

    def seeing(sees: Callable[[Floats, Floats, Mask], Mask]) -> tuple[Learner, Acceptance]:
        return listing(lambda node, batch: batch.take(sees(*_neighbours(batch))) if _is_cuts(node, batch) else batch)

    def placing(place: Callable[[float, float], float]) -> tuple[Learner, Acceptance]:
        steps, _ = listing(lambda node, batch: with_tests(batch, partial(_placed, place, node)))
        return steps, evolve(only_listed, objection=partial(_misplaced, place))

    def scoring(formula: Formula, ties: bool = True) -> tuple[Learner, Acceptance]:
        ruling = partial(_bar_is_optional, accepted) if ties else partial(_only_the_choice, accepted)
        steps = evolve(right, score=lambda node, batch: formula(node, batch, accepted.impurity))
        return steps, evolve(only_listed, ruling=ruling)

    has_classes = options.criterion not in NUMERIC_CRITERIA
    if has_classes:
        yield Mistake("row_counts", "branches are averaged by row counts, not weights", *scoring(_by_row_counts))
        about = "the branches' impurities are added up without their weights"
        yield Mistake("unweighted_branches", about, *scoring(_unweighted_sum))
    yield Mistake("weights_ignored", "the rows' weights are ignored", *reading(_unweighted))
    about = "the gain is not multiplied by the known share"
    yield Mistake("no_known_share", about, *scoring(lambda node, batch, _: _without_known_share(right, node, batch)))
    if has_classes:
        about = "the known rows' class shares are divided by the whole node's weight"
        yield Mistake("shares_of_whole_node", about, *scoring(_by_whole_weight))
    for name, (about, fragment) in _FRAGMENTS.items():
        yield Mistake(name, about, evolve(right, partition=partial(_divide, fragment)), accepted)
    about, _ = _FRAGMENTS["weights_reset"]
    yield Mistake("weights_reset", about, evolve(right, partition=_divide_afresh), accepted)

    about = "thresholds are rounded to three places"
    yield Mistake("rounded_thresholds", about, *placing(lambda threshold, _: round(threshold, 3)))
    yield Mistake("rounded_thresholds", about, *seeing(_survives_rounding))
    yield Mistake("strict_comparison", "the tests mean x < t, but are written as x <= t", *placing(lambda _, b: b))
    about = 'the branch for x <= t is captioned "less than"'
    yield Mistake("less_than_caption", about, *placing(lambda threshold, _: np.nextafter(threshold, -np.inf)))
    about = "each feature's last cut is never tried"
    yield Mistake("last_cut_skipped", about, *seeing(lambda below, above, is_last: ~is_last))
    yield Mistake("float32", "values are rounded to float32, which merges close ones", *reading(_as_float32))

    if has_classes:
        yield Mistake("one_side_only", "only the first branch's impurity is counted", *scoring(_first_only, ties=False))
    about = "the worst split is taken, as when Σp² is minimised in place of 1 − Σp²"
    yield Mistake("worst_split", about, *scoring(lambda node, batch, _: 64 - right.score(node, batch)))
    about = "the first candidate always wins, as when entropy is taken over the column names"
    steps, first = scoring(lambda _, batch, __: batch.score + 1, ties=False)
    by_gain = learner(evolve(options, criterion="gain")).choose
    yield Mistake("scores_ignored", about, evolve(steps, choose=by_gain), first)
    if options.criterion == "gain_ratio":
        steps, _ = listing(lambda _, batch: evolve(batch, missing=0 * batch.missing))
        about = "the missing weight is left out of the intrinsic value"
        scorer, either = scoring(_of_known_rows)
        yield Mistake("intrinsic_value_of_known", about, evolve(steps, score=scorer.score), either)
        about = "a feature's cut is chosen by gain ratio, not by gain"
        yield Mistake("cut_by_ratio", about, *listing(partial(_best_by_ratio, right)))
        if options.average_gain_filter:
            unfiltered = evolve(options, average_gain_filter=False)
            about = "features of below-average gain are not filtered out"
            yield Mistake("no_average_filter", about, learner(unfiltered), acceptance_of(unfiltered))


def _bar_is_optional(
    accepted: Acceptance, node: Node[object], scored: Sequence[Candidates], choice: Choice | None, tolerance: float
) -> Ruling:
    """A wrong formula can give a barred feature some gain, and few programs know rule 7.5."""
    right = accepted.ruling(node, scored, choice, tolerance)
    also = accepted.ruling(node, [evolve(batch, barred=False) for batch in scored], choice, tolerance)
    return right._replace(may_win=lambda batch: right.may_win(batch) | also.may_win(evolve(batch, barred=False)))


def _only_the_choice(
    accepted: Acceptance, node: Node[object], scored: Sequence[Candidates], choice: Choice | None, tolerance: float
) -> Ruling:
    """For a score under which so much ties that, with ties left free, it would fit right trees by chance."""
    right = accepted.ruling(node, scored, choice, tolerance)
    return right._replace(may_win=lambda batch: np.zeros(len(batch.score), bool))


def _less(batch: Candidates, impurity: Impurity, left_over: Floats) -> Floats:
    """Rule 4.4, with another remainder."""
    return known_share(batch.counts, batch.missing) * (impurity(proportions(batch.counts.sum(axis=1))) - left_over)


def _by_row_counts(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    if batch.runs:
        ranks, _, start, stop = batch.runs
        first = np.diff(np.sort(ranks).searchsorted([start, stop]), axis=0)[0]
        rows = np.stack([first, np.count_nonzero(ranks >= 0) - first], axis=1)
    else:
        taken = (own_branches(node, batch.test(i)) for i in range(len(batch.score)))
        rows = np.array([np.unique(each[each >= 0], return_counts=True)[1] for each in taken])
    if rows.shape != batch.rows.shape:  # "is it missing?"
        rows = batch.rows
    return _less(batch, impurity, total(proportions(rows) * impurity(proportions(batch.counts))))


def _unweighted_sum(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    return 64 * len(node.rows) - total(impurity(proportions(batch.counts)))


def _without_known_share(right: Learner, node: Node[object], batch: Candidates) -> Floats:
    return right.score(node, batch) / known_share(batch.counts, batch.missing)


def _by_whole_weight(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    before = impurity(batch.counts.sum(axis=1) / node.weight)
    return known_share(batch.counts, batch.missing) * (before - remainder(batch.counts, impurity))


def _first_only(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    return _less(batch, impurity, (proportions(total(batch.counts)) * impurity(proportions(batch.counts)))[:, 0])


def _of_known_rows(node: Node[object], batch: Candidates, impurity: Impurity) -> Floats:
    return gain(batch.counts, np.maximum(node.weight - total(total(batch.counts)), 0), impurity)


def _best_by_ratio(right: Learner, node: Node[object], batch: Candidates) -> Candidates:
    ratio = ratios(evolve(batch, score=right.score(node, batch)))
    return batch.take(reaches(ratio, ratio.max()))


def _is_cuts(node: Node[object], batch: Candidates) -> bool:
    return batch.runs is not None and isinstance(node.data.schema[batch.feature], Continuous)


def _neighbours(batch: Candidates) -> tuple[Floats, Floats, Mask]:
    """The values below and above each cut, and whether it is the feature's last."""
    assert batch.runs
    return *batch.runs.neighbours, batch.runs.stop == len(batch.runs.values) - 1


def _survives_rounding(below: Floats, above: Floats, _: object) -> Mask:
    fraction, whole = np.modf(midpoint(below, above))
    rounded = whole + fraction.round(3)
    return (below <= rounded) & (rounded < above)


def _placed(place: Callable[[float, float], float], node: Node[object], test: Test) -> Test:
    """The right test, with its threshold placed by what it should be and by the value above it."""
    if not isinstance(test, ThresholdTest):
        return test
    cells = node.cells(test.feature)
    return evolve(test, threshold=place(test.threshold, cells[cells > test.threshold].min(initial=np.inf)))


def _misplaced(place: Callable[[float, float], float], node: Node[object], test: Test) -> Stop | None:
    values, _ = distinct_values(node.cells(test.feature))
    made = map(place, midpoint(values[:-1], values[1:]).tolist(), values[1:].tolist())
    wrong = isinstance(test, ThresholdTest) and test.threshold not in made
    return Stop("2.2", "its threshold is not where this mistake puts it") if wrong else None


def _unweighted(data: Dataset[L]) -> Dataset[L]:
    return evolve(data, weights=np.sign(data.weights))


def _as_float32(data: Dataset[L]) -> Dataset[L]:
    most = np.finfo(np.float32).max
    return evolve(data, cells=data.cells.clip(-most, most).astype(np.float32).astype(np.float64))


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
