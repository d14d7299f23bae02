"""rpart's candidates: cuts of numbers and of ordered factors, and two groups of a factor's levels."""

from collections.abc import Collection, Iterator
from math import inf, nextafter
from typing import cast

import numpy as np
from attrs import evolve

from ptree.arrays import Indices
from ptree.errors import PtreeError
from ptree.limits import MAX_SUBSET_VALUES
from ptree.splits import groupings, thresholds
from ptree.splits.candidates import Candidates
from ptree.splits.fast.segments import offsets, owners, ranges
from ptree.splits.level import Level
from ptree.splits.tally import Tally, tallies
from ptree.tree.questions import DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Discrete


def batches(level: Level[object], ordered: Collection[str]) -> Iterator[Candidates]:
    """Every candidate, with tests that do not yet say where a gap goes."""
    is_ordered = np.array([name in ordered for name in level.data.features], bool)
    two_classes = level.data.targets.max() < 2  # rpart counts the classes up to the last that has a row
    for tally in tallies(level):
        if not tally.discrete:
            yield _cuts(tally)
            continue
        if (ranked := is_ordered[tally.feature]).any():
            yield _ordered_cuts(_only(tally, ranked.nonzero()[0]))
        if not ranked.all():
            factors = _only(tally, (~ranked).nonzero()[0])
            yield from [_prefixes(factors)] if two_classes else _subsets(factors)


def with_majority(level: Level[object], batch: Candidates) -> Candidates:
    """Send gaps and absent levels to the side with more rows. If there is none, an absent level stays at the node."""
    first, second = batch.branch_rows.reshape(2, -1)
    maker, tag, schema = batch.maker, batch.tag, level.data.schema

    def test(i: int) -> Test:
        plain: Test = maker[i](tag.item(i))
        if first[i] != second[i]:
            return evolve(plain, missing=int(second[i] > first[i]))
        if isinstance(plain, DiscreteTest):
            listed = sum(len(group or ()) for group in plain.values)
            if listed < len(cast(Discrete, schema[plain.feature]).values):
                return DiscreteTest(plain.feature, (*plain.values, None), missing=2)  # to an empty leaf
        return plain

    return evolve(batch, maker=np.full(len(batch), test, object), tag=np.arange(len(batch)))


def _cuts(tally: Tally) -> Candidates:
    """rpart asks `x < midpoint`, which is `x <=` the float just before it."""
    cuts, names = thresholds.cuts(tally), tally.level.data.features
    feature, below, above = cuts.feature, cuts.below, cuts.above

    def test(i: int) -> ThresholdTest:
        a, b = below.item(i), above.item(i)
        return ThresholdTest(names[feature.item(i)], max(a, nextafter(thresholds.midpoint(a, b), -inf)))

    return evolve(cuts, maker=np.full(len(cuts), test, object))


def _ordered_cuts(tally: Tally) -> Candidates:
    """The levels are numbered and cut at a midpoint, so an absent one has a side too."""
    cuts = thresholds.cuts(tally)
    feature, low_levels = cuts.feature, ((cuts.below + cuts.above) // 2 + 1).astype(np.intp)

    def test(i: int) -> DiscreteTest:
        factor = _factor(tally, feature.item(i))
        return DiscreteTest(factor.name, (factor.values[: low_levels[i]], factor.values[low_levels[i] :]))

    return _discrete(cuts, test)


def _prefixes(tally: Tally) -> Candidates:
    """With two classes, the levels are sorted by their share of the first, and only the cuts of that list are tried.

    Breiman's theorem says that the best subset is among those. It need not be once `minbucket` has ruled some out.
    """
    order = np.lexsort((tally.sums[0, 0] / tally.rows, owners(tally.sizes)))
    tally = evolve(tally, low=tally.low[order], sums=tally.sums[:, :, order], rows=tally.rows[order])
    pairs, bounds = owners(tally.sizes - 1), offsets(tally.sizes)

    def test(i: int) -> DiscreteTest:
        pair = pairs.item(i)
        factor, cut = _factor(tally, tally.feature.item(pair)), i + pair + 1
        sides = tally.low[bounds[pair] : cut], tally.low[cut : bounds[pair + 1]]
        return DiscreteTest(factor.name, tuple(tuple(factor.values[int(c)] for c in np.sort(side)) for side in sides))

    return _discrete(thresholds.cuts(tally), test)


def _subsets(tally: Tally) -> Iterator[Candidates]:
    if (size := tally.sizes.max()) > MAX_SUBSET_VALUES:
        raise PtreeError(
            f"factor {_factor(tally, tally.feature[tally.sizes.argmax()]).name!r} has {size} levels at one node; with "
            f"more than two classes rpart tries every subset, and ptree stops at {MAX_SUBSET_VALUES} levels"
        )
    return groupings.subsets(tally, by_ordering=False)


def _discrete(cuts: Candidates, test: object) -> Candidates:
    unset = np.full(len(cuts), np.nan)
    return evolve(cuts, maker=np.full(len(cuts), test, object), below=unset, above=unset)


def _only(tally: Tally, pairs: Indices) -> Tally:
    bins = ranges(offsets(tally.sizes)[pairs], tally.sizes[pairs])
    node, feature, sizes = tally.node[pairs], tally.feature[pairs], tally.sizes[pairs]
    by_bin = tally.low[bins], tally.high[bins], tally.sums[:, :, bins], tally.rows[bins]
    return Tally(tally.level, True, node, feature, sizes, tally.missing[:, pairs], tally.missing_rows[pairs], *by_bin)


def _factor(tally: Tally, feature: int) -> Discrete:
    return cast(Discrete, tally.level.data.schema.features[feature])
