"""The surrogates of all the splits of a level (rule 16.4)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.engine.candidates import Bins, pairs_of
from ptree.engine.level import Level
from ptree.engine.ranking import ranked_bins
from ptree.engine.routes import Cells, Routes
from ptree.engine.segments import first_by, owners, ranges, rough_sums, running
from ptree.spec.candidates import midpoint
from ptree.spec.surrogates import MOST_SURROGATES, agreement_of_cuts, beats_the_heaviest, grouped
from ptree.spec.ties import at_least, heaviest
from ptree.tree.questions import NO_BRANCH, Surrogate, ThresholdTest


class Offers(NamedTuple):
    """The offers of some features at some nodes. A threshold comes with the branches that its two sides lead to."""

    node: Indices
    feature: Indices
    agreement: Floats
    threshold: Floats
    below: Indices
    above: Indices


def surrogates_of(level: Level, routes: Routes) -> list[tuple[Surrogate, ...]]:
    """By node: the surrogates of its test, best first."""
    branch, width = routes.branches(level.node, level.rows, Cells.of(level.data.cells)), int(routes.width.max())
    # A surrogate is a split that predicts the branch. So tally by branch, with one more class for the other entries.
    is_counted = (branch != NO_BRANCH) & (routes.width.take(level.node) > 0)
    by_branch = level.with_classes(np.where(is_counted, branch, width), width + 1)
    known_weights = by_branch.rounded(by_branch.tally(slice(None), level.node, len(level)))[0][:, :width]

    shape = len(level), len(level.data.cells)
    (agreement, threshold), (below, above) = np.zeros((2, *shape)), np.zeros((2, *shape), np.intp)
    groups: dict[tuple[int, int], tuple[Floats, Indices]] = {}
    for bins in _bins(by_branch, width):
        is_discrete = level.columns.discrete.take(bins.feature)
        if is_discrete.any():
            _add_groups(level, bins.among(is_discrete), agreement, groups)
            bins = bins.among(~is_discrete)
        if len(bins.node):
            offers = _best_cuts(level, bins)
            for table, figures in zip((agreement, threshold, below, above), offers[2:], strict=True):
                table[offers.node, offers.feature] = figures

    everyone, schema = np.arange(len(level)), level.data.schema
    agreement[everyone, routes.feature] = 0
    agreement *= beats_the_heaviest(agreement, known_weights)
    chosen: list[list[Surrogate]] = [[] for _ in everyone]
    for _ in range(MOST_SURROGATES):
        node = np.flatnonzero(agreement.any(axis=1))
        best = node, heaviest(agreement[node])
        agreement[best] = 0
        columns = (each.tolist() for each in (*best, threshold[best], below[best], above[best]))
        for i, j, cut, *leads_to in zip(*columns, strict=True):
            if (i, j) in groups:
                chosen[i].append(grouped(schema.discrete(schema.names[j]), *groups[i, j]))
            else:
                chosen[i].append(Surrogate(ThresholdTest(schema.names[j], cut), tuple(leads_to)))
    return list(map(tuple, chosen))


def _bins(by_branch: Level, width: int) -> Iterator[Bins]:
    """A bin for each value among the rows that are known in both features. Its sums are places x branches x bins."""
    for bins in ranked_bins(by_branch, by_branch.columns.all_ranked):
        bins = bins._replace(sums=bins.sums.reshape(len(by_branch.digits.units), width + 1, -1)[:, :width])
        is_present = bins.sums.sum(axis=(0, 1)) > 0
        yield bins if is_present.all() else bins.among(is_present)


def _best_cuts(level: Level, bins: Bins) -> Offers:
    starts, sizes = pairs_of(level, bins)
    cuts, pair, before = ranges(starts + 1, sizes - 1), owners(sizes - 1), running(bins.sums)
    so_far = before.take(cuts, axis=2)
    below = level.digits.rounded(so_far - before.take(starts, axis=2).repeat(sizes - 1, axis=2)).T
    above = level.digits.rounded(before.take(starts + sizes, axis=2).repeat(sizes - 1, axis=2) - so_far).T
    agreement = agreement_of_cuts(below, above)
    most = np.maximum.reduceat(agreement, (sizes - 1).cumsum() - (sizes - 1))
    best = first_by(pair, at_least(agreement, most.repeat(sizes - 1)))
    threshold = midpoint(bins.value.take(cuts.take(best) - 1), bins.value.take(cuts.take(best)))
    node, feature = bins.node.take(starts), bins.feature.take(starts)
    return Offers(node, feature, agreement.take(best), threshold, heaviest(below[best]), heaviest(above[best]))


def _add_groups(
    level: Level, bins: Bins, agreement: Floats, groups: dict[tuple[int, int], tuple[Floats, Indices]]
) -> None:
    """Fill in each discrete feature's agreement at each node, and its values with the branch that each leads to."""
    starts, sizes = pairs_of(level, bins)
    weights, node, feature = level.digits.rounded(bins.sums).T, bins.node.take(starts), bins.feature.take(starts)
    agreement[node, feature] = rough_sums(owners(sizes), weights.max(axis=1).take(ranges(starts, sizes)), len(sizes))
    leads_to, pairs = heaviest(weights), zip(node.tolist(), feature.tolist(), strict=True)
    for pair, own in zip(pairs, map(slice, starts.tolist(), (starts + sizes).tolist()), strict=True):
        groups[pair] = bins.value[own], leads_to[own]
