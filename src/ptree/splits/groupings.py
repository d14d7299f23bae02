"""The candidates of a discrete feature: multiway, one against the rest, or two subsets (rule 3)."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import cast

import numpy as np

from ptree.arrays import Indices, Mask
from ptree.errors import PtreeError
from ptree.limits import MAX_SUBSET_VALUES
from ptree.splits.candidates import Candidates, from_tally, two_branches
from ptree.splits.fast.segments import blocks, offsets, owners
from ptree.splits.tally import Tally
from ptree.tree import questions
from ptree.tree.questions import DiscreteTest
from ptree.tree.schema import Discrete

ALWAYS_ENUMERATED = 8
"""Up to this many present values, every subset is tried (rule 3.4)."""


def multiway(tally: Tally) -> Candidates:
    """One candidate, with a branch for every value (rule 3.1). Only those with rows count towards a score."""
    features, feature_of = tally.level.data.schema.features, tally.feature
    test_of = cache(lambda feature: questions.multiway(cast(Discrete, features[feature])))
    branches = owners(tally.sizes), tally.level.digits.rounded(tally.sums), tally.rows
    return from_tally(tally, np.arange(len(tally.sizes)), lambda i: test_of(feature_of.item(i)), branches)


def one_vs_rest(tally: Tally) -> Candidates:
    """One candidate for each present value (rule 3.2)."""
    pair, starts, rounded = owners(tally.sizes), offsets(tally.sizes)[:-1], tally.level.digits.rounded
    rest = np.add.reduceat(tally.sums, starts, axis=2).take(pair, axis=2) - tally.sums
    rest_rows = np.add.reduceat(tally.rows, starts)[pair] - tally.rows

    features, feature_of, codes = tally.level.data.schema.features, tally.feature[pair], tally.low

    @cache
    def test_of(position: int, code: float) -> DiscreteTest:
        feature = cast(Discrete, features[position])
        return DiscreteTest(feature.name, ((feature.values[int(code)],), None))

    def test(i: int) -> DiscreteTest:
        return test_of(feature_of.item(i), codes.item(i))

    return from_tally(tally, pair, test, two_branches(rounded(tally.sums), rounded(rest), (tally.rows, rest_rows)))


def subsets(tally: Tally, by_ordering: bool) -> Iterator[Candidates]:
    """The ways to make two groups of the present values (rule 3.3), in batches.

    `by_ordering` says that Breiman's theorem holds, so that few of many values' subsets need be tried (rule 3.4).
    """
    for size in np.unique(tally.sizes).tolist()[::-1]:
        (pairs,) = (tally.sizes == size).nonzero()
        if by_ordering and size > ALWAYS_ENUMERATED:
            yield from (_ordered_subsets(tally, pairs[block], size) for block in blocks(len(pairs), size))
        elif size <= MAX_SUBSET_VALUES:
            members = _first_groups(size)
            yield from (_all_subsets(tally, pairs[block], members) for block in blocks(len(pairs), len(members)))
        else:
            raise PtreeError(
                f"feature {_feature(tally, pairs[0]).name!r} has {size} values at one node, and an exact subset search "
                f"stops at {MAX_SUBSET_VALUES} unless there are two classes, a built-in criterion and no minimum "
                "branch weight; merge some values, or split one against the rest"
            )


@cache
def _first_groups(size: int) -> Mask:
    """Subsets x values: who is in the first group, in tie order."""
    batches = []
    for count in range(1, size // 2 + 1):
        groups = np.array([group for group in combinations(range(size), count) if 2 * count < size or group[0] == 0])
        batches.append(np.zeros((len(groups), size), bool))
        np.put_along_axis(batches[-1], groups, True, axis=1)
    return np.concatenate(batches)


def _all_subsets(tally: Tally, pairs: Indices, members: Mask) -> Candidates:
    bins = offsets(tally.sizes)[pairs, None] + np.arange(members.shape[1])
    sums, rows = tally.sums[:, :, bins].astype(np.float64), tally.rows[bins].astype(np.float64)
    sides = members.T.astype(np.float64), (~members.T).astype(np.float64)
    first, second = (tally.level.digits.rounded(sums @ side).reshape(sums.shape[1], -1) for side in sides)
    first_rows, second_rows = ((rows @ side).ravel().astype(np.intp) for side in sides)

    def test(i: int) -> DiscreteTest:
        pair, subset = divmod(i, len(members))
        return _subset_test(tally, pairs[pair], bins[pair], members[subset])

    return from_tally(tally, pairs.repeat(len(members)), test, two_branches(first, second, (first_rows, second_rows)))


def _ordered_subsets(tally: Tally, pairs: Indices, size: int) -> Candidates:
    """Each single value, then each larger group at either end of the values sorted by class share."""
    bins = offsets(tally.sizes)[pairs, None] + np.arange(size)
    rounded = tally.level.digits.rounded
    weights = rounded(tally.sums[:, :, bins])
    by_share = (weights[0] / weights.sum(axis=0)).argsort(axis=1, kind="stable")

    # Each candidate's first group is a slice of `by_share`. Of two of one size, the one with the earlier value leads.
    lengths = np.arange(2, size // 2 + 1)
    earliest_low, earliest_high = (
        np.minimum.accumulate(end, axis=1)[:, lengths - 1] for end in (by_share, by_share[:, ::-1])
    )
    leading = np.where(earliest_low < earliest_high, 0, size - lengths)
    ends = np.stack([leading, size - lengths - leading], axis=2).reshape(len(pairs), -1)
    count = 2 * size - 3  # the two halves of an even number of values are one candidate
    start = np.concatenate([by_share.argsort(axis=1), ends], axis=1)[:, :count]
    stop = start + np.concatenate([np.ones(size, np.intp), lengths.repeat(2)])[:count]

    def sides(values: Indices) -> tuple[Indices, Indices]:
        running = np.zeros((*values.shape[:-1], len(pairs), size + 1), np.int64)
        values[..., np.take_along_axis(bins, by_share, axis=1)].cumsum(axis=-1, out=running[..., 1:])
        each = np.arange(len(pairs))[:, None]
        inside = running[..., each, stop] - running[..., each, start]
        return inside.reshape(*values.shape[:-1], -1), (running[..., -1:] - inside).reshape(*values.shape[:-1], -1)

    def test(i: int) -> DiscreteTest:
        pair, subset = divmod(i, count)
        members = np.zeros(size, bool)
        members[by_share[pair, start[pair, subset] : stop[pair, subset]]] = True
        return _subset_test(tally, pairs[pair], bins[pair], members)

    first, second = sides(tally.sums)
    return from_tally(
        tally, pairs.repeat(count), test, two_branches(rounded(first), rounded(second), sides(tally.rows))
    )


def _subset_test(tally: Tally, pair: int, bins: Indices, members: Mask) -> DiscreteTest:
    feature, codes = _feature(tally, pair), tally.low[bins].astype(np.intp)
    groups = (tuple(feature.values[code] for code in codes[side].tolist()) for side in (members, ~members))
    return DiscreteTest(feature.name, tuple(groups))


def _feature(tally: Tally, pair: int) -> Discrete:
    return cast(Discrete, tally.level.data.schema.features[tally.feature[pair]])
