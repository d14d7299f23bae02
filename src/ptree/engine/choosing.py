"""The test of each node of a level (rule 5). The definition's formulas score what the estimates leave."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices, Mask
from ptree.engine import candidates
from ptree.engine.candidates import Batch, Bins
from ptree.engine.counting import count
from ptree.engine.forest import Splits
from ptree.engine.level import Level
from ptree.engine.medians import exact_gains
from ptree.engine.missing import (
    ANY_VALUE,
    has_one_known_target,
    is_it_missing,
    missing_branches,
    missing_weight,
    with_each_side,
)
from ptree.engine.ranking import is_small, ranked_bins
from ptree.engine.routes import Lookup, Routes, surrogate_routes
from ptree.engine.segments import BLOCK, begins
from ptree.engine.surrogates import surrogates_of
from ptree.engine.sweeping import screened_cuts
from ptree.spec import numeric
from ptree.spec.candidates import midpoint
from ptree.spec.gain import gain, gain_ratio, impurity_of
from ptree.spec.options import Options
from ptree.spec.ties import reaches
from ptree.spec.weights import total
from ptree.tree.questions import DiscreteTest
from ptree.tree.schema import Discrete

MANY_CANDIDATES = 2**13
"""If a batch has more candidates than this, only its best are kept while the other batches are scored."""

CLEAR_GAIN = 1e-9
"""A gain above this is no rounding error, so the candidate's known rows cannot all have one target."""


class Scored(NamedTuple):
    """Candidates without their tables."""

    node: Indices
    feature: Indices
    gain: Floats
    score: Floats
    """What features are compared by: the gain or its ratio. Minus infinity where the feature is barred (rule 7.5)."""
    low: Floats
    high: Floats
    batch: Indices
    position: Indices
    """In that batch."""

    def take(self, chosen: Indices) -> "Scored":
        return Scored._make([each.take(chosen) for each in self])


Maker: TypeAlias = Callable[[int], DiscreteTest] | None
"""The function that makes the tests of one batch; see `Batch.test`."""


def choose(options: Options, level: Level) -> Splits:
    """The test that the textbook's learner takes at each node."""
    return best_of(options, level, *scored_candidates(options, level))


def best_of(options: Options, level: Level, contenders: Scored, makers: Sequence[Maker]) -> Splits:
    chosen = contenders.take(winners(options, level, contenders))
    splits, sides = splits_of(level, chosen, makers), np.zeros(len(level), np.intp)
    sides[chosen.node] = chosen.position % 2  # see `with_each_side`
    splits.routes.missing = missing_branches(options.missing_policy, level, splits.routes, sides)
    if options.missing_policy == "surrogate" and len(chosen.node):
        splits = splits._replace(surrogates=surrogates_of(level, evolve(splits.routes, missing=None)))
        splits.routes.surrogates = surrogate_routes(splits.surrogates, level.data.schema)
    return splits


def scored_candidates(options: Options, level: Level) -> tuple[Scored, list[Maker]]:
    """Every candidate that could win, and what makes the tests of each batch."""
    if options.min_branch_rows:
        level.count_rows()
    parts: list[Scored] = []
    makers: list[Maker] = []
    for batch in batches(level, options, screened=isinstance(options.criterion, str)):
        batch, figures = with_each_side(level, batch) if _learns(options, level) else (batch, level.rounded(batch.sums))
        parts.append(_score(options, level, batch, figures, len(makers)))
        makers.append(batch.test)
    return joined(parts), makers


def batches(level: Level, options: Options, screened: bool) -> Iterator[Batch]:
    """The candidates of all the features; if `screened`, without those that an estimate rules out."""
    columns, screen = level.columns, options if screened else None
    if is_small(level):
        parts = ranked_bins(level, columns.all_ranked)
    else:
        yield from screened_cuts(level, screen) if screen else ()
        ranked = [columns.many_categories] if screen else [columns.many_categories, columns.many_numbers]
        counted = (count(level, group, screen) for group in columns.counted)
        parts = chain(*counted, *(ranked_bins(level, group) for group in ranked))

    for bins in _in_blocks(parts):
        if options.discrete == "one_vs_rest" or columns.data.schema.all_continuous:
            yield from candidates.cuts_and_singles(level, bins)
            continue
        is_discrete = columns.discrete.take(bins.feature)
        if not is_discrete.all():
            yield from candidates.cuts_and_singles(level, bins.among(~is_discrete))
            bins = bins.among(is_discrete)
        if options.discrete == "multiway":
            yield from candidates.multiway(level, bins)
        elif options.discrete == "subset":
            yield from candidates.all_subsets(level, bins, options.by_ordering(len(level.data.classes)))
        else:
            yield from candidates.ordered_subsets(level, bins, _learns(options, level))
    if _learns(options, level) and len((asking := is_it_missing(level)).node):
        yield asking


def _in_blocks(parts: Iterator[Bins]) -> Iterator[Bins]:
    """Small parts are put together, so that they share their array calls."""
    pending: list[Bins] = []
    for bins in chain(parts, [None]):
        if pending and (bins is None or sum(each.sums.size for each in (*pending, bins)) > BLOCK):
            fields = zip(*pending, strict=True)
            yield Bins._make([np.concatenate(each, axis=-1) for each in fields]) if pending[1:] else pending[0]
            pending = []
        pending += [bins] if bins else []


def _learns(options: Options, level: Level) -> bool:
    return options.missing_policy == "learned" and level.columns.has_missing


def _score(options: Options, level: Level, batch: Batch, figures: list[Floats], number: int) -> Scored:
    (counts, *extras), learns = figures, _learns(options, level)
    missing = np.zeros(len(counts)) if learns else missing_weight(level, batch)
    if level.medians:
        gains = exact_gains(level, level.medians, batch, with_each_side=learns)
    else:
        gains = gains_of(options, level, batch.node, counts, missing, extras[0] if extras else counts)
    if options.restricts_branches:
        gains[~options.allows(counts, extras[-1] if options.min_branch_rows else total(counts))] = -np.inf
    if learns:
        gains[total(counts[:, 1]) == 0] = -np.inf  # "is it missing?" has only one side for those rows
    score = np.where(_are_barred(level, batch, counts, missing, gains), -np.inf, gains) if missing.any() else gains

    positions = np.arange(len(gains))
    scored = Scored(batch.node, batch.feature, gains, score, batch.low, batch.high, 0 * positions + number, positions)
    if options.criterion != "gain_ratio":
        return scored.take(_near_best(batch.node, score, len(level))) if len(gains) > MANY_CANDIDATES else scored

    # Only the best of a feature can be its offer (rule 5.2).
    scored = scored.take(
        kept := _near_best((begins(batch.node) | begins(batch.feature)).cumsum(), gains, len(gains) + 1)
    )
    ratio = gain_ratio(scored.gain, counts.T.take(kept, axis=2).T, missing.take(kept))
    return scored._replace(score=np.where(scored.score > -np.inf, ratio, -np.inf))


def gains_of(
    options: Options, level: Level, node: Indices, counts: Floats, missing: Floats, residuals: Floats
) -> Floats:
    """The textbook's score of some candidates (rule 4.4). Only a numeric target has `residuals`."""
    if level.moments:
        return numeric.gain(options.criterion == "poisson", counts, missing, residuals, level.moments.spread.take(node))
    return gain(counts, missing, impurity_of(options.criterion))


def _near_best(group: Indices, score: Floats, size: int) -> Indices:
    """The positions of the candidates that compete and tie with the best of their group (rule 8.1)."""
    best = np.full(size, -1e300)
    np.maximum.at(best, group, score)
    return reaches(score, best.take(group)).nonzero()[0]


def _are_barred(level: Level, batch: Batch, counts: Floats, missing: Floats, gains: Floats) -> Mask:
    """Rule 7.5."""
    if not level.moments:
        barred: Mask = (counts.T.any(axis=1)).sum(axis=0) < 2
        return barred
    barred = (missing > 0) & (np.abs(gains) < CLEAR_GAIN)
    if barred.any():
        keys, pair = np.unique(batch.feature[barred] * len(level) + batch.node[barred], return_inverse=True)
        feature, node = np.divmod(keys, len(level))
        barred[barred] = has_one_known_target(level, node, feature)[pair]
    return barred


def joined(parts: list[Scored]) -> Scored:
    """Several batches as one."""
    if not parts:
        none = np.empty(0, np.intp)
        return Scored(none, none, np.empty(0), np.empty(0), np.empty(0), np.empty(0), none, none)
    return Scored._make([np.concatenate(each) for each in zip(*parts, strict=True)]) if parts[1:] else parts[0]


def in_tie_order(contenders: Scored, positions: Indices) -> Indices:
    """By node, then by feature (rule 8.3)."""
    return positions.take(np.lexsort((contenders.feature.take(positions), contenders.node.take(positions))))


def winners(options: Options, level: Level, contenders: Scored) -> Indices:
    """The position of the chosen candidate of each node that is to be split."""
    node, score = contenders.node, contenders.score
    if options.criterion == "gain_ratio":
        order, score = in_tie_order(contenders, np.arange(len(node))), np.full(len(node), -np.inf)
        pairs = (begins(node.take(order)) | begins(contenders.feature.take(order))).cumsum()
        tied = _near_best(pairs, contenders.gain.take(order), len(pairs) + 1)
        offers = order.take(tied[begins(pairs.take(tied))])  # rule 5.2
        if options.average_gain_filter:  # rule 5.3
            at, gains = node.take(offers), contenders.gain.take(offers)
            offers = offers[reaches(gains, np.bincount(at, gains).take(at) / np.bincount(at).take(at))]
        score[offers] = contenders.score.take(offers)
    tied = in_tie_order(contenders, _near_best(node, score, len(level)))  # rule 5.1
    chosen = tied[begins(node.take(tied))]
    least: Floats | float = options.min_gain
    if least and level.moments:
        with np.errstate(over="ignore", divide="ignore"):
            least = least / (level.medians or level.moments).impurity.take(node.take(chosen))
    return chosen[reaches(contenders.gain.take(chosen), least)]  # rule 7.6


def splits_of(level: Level, chosen: Scored, makers: Sequence[Maker]) -> Splits:
    """The tests of some candidates, at most one for each node."""
    (feature, width), high = np.zeros((2, len(level)), np.intp), np.full(len(level), np.inf)
    feature[chosen.node], width[chosen.node] = chosen.feature, 2
    gains = np.zeros(len(level))
    gains[chosen.node] = chosen.gain
    routes, discrete = Routes(feature, width, high), level.columns.discrete.take(chosen.feature)
    if (how_many := np.count_nonzero(discrete)) < len(discrete):
        high[chosen.node] = np.where(discrete, np.inf, midpoint(chosen.low, chosen.high))
    if not how_many:
        return Splits(routes, gains)
    is_listed = np.array([make is not None for make in makers]).take(chosen.batch)
    if (single := discrete & ~is_listed).any():
        routes.low = np.full(len(level), -np.inf)
        high[chosen.node[single]] = code = chosen.low[single]
        routes.low[chosen.node[single]] = np.where(code == ANY_VALUE, -np.inf, code)
    if not is_listed.any():
        return Splits(routes, gains)

    node = chosen.node[is_listed]
    places = zip(chosen.batch[is_listed].tolist(), chosen.position[is_listed].tolist(), strict=True)
    tests = [make(position) for batch, position in places if (make := makers[batch])]
    distinct = {id(test): test for test in tests}  # the nodes that split multiway on one feature share a test
    numbers = {key: number for number, key in enumerate(distinct, start=1)}
    routes.listed = np.zeros(len(level), np.intp)
    routes.listed[node], width[node] = [numbers[id(test)] for test in tests], [len(test.values) for test in tests]
    asked = ((level.data.schema[test.feature], test.values) for test in distinct.values())
    routes.lookup = Lookup([(each, groups) for each, groups in asked if isinstance(each, Discrete)])
    return Splits(routes, gains, list(distinct.values()))
