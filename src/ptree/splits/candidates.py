"""Candidate splits, each as the table that the textbook draws up: the weight of each class in each branch."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.splits.fast.exact import sums_by
from ptree.splits.fast.segments import offsets, owners
from ptree.splits.level import Level
from ptree.splits.partition import level_branches
from ptree.splits.routing import routes
from ptree.splits.tally import Tally
from ptree.tree.questions import NO_BRANCH, Test


@frozen(eq=False, slots=False)
class Candidates:
    """Candidates for the nodes of one level. Those of one node and feature lie together, in tie order (rule 8.3)."""

    node: Indices
    """By candidate, as is everything down to `tag`."""
    feature: Indices
    known: Floats
    """Classes x candidates: the weight of the rows whose value is known."""
    missing: Floats
    """Classes x candidates: the weight of the others."""
    missing_rows: Indices
    below: Floats
    """For a threshold, the value a just below it (rule 2.1); else NaN."""
    above: Floats
    gain: Floats
    """NaN until a dialect has scored them."""
    maker: NDArray[np.object_]
    """`maker[i](tag[i])` makes the test. Few candidates win, so their tests are made only on demand."""
    tag: Indices
    owner: Indices
    """By branch, as are the rest: its candidate. The branches of one candidate are in order, if not adjacent."""
    branches: Floats
    """Classes x branches: the weight of the known rows that take each branch."""
    branch_rows: Indices

    def __len__(self) -> int:
        return len(self.node)

    @cached_property
    def known_weight(self) -> Floats:
        weight: Floats = self.known.sum(axis=0)
        return weight

    @cached_property
    def missing_weight(self) -> Floats:
        weight: Floats = self.missing.sum(axis=0)
        return weight

    @cached_property
    def branch_weight(self) -> Floats:
        weight: Floats = self.branches.sum(axis=0)
        return weight

    def sum_branches(self, values: Floats | Mask) -> Floats:
        """For each candidate, the sum of a figure over its branches."""
        return np.bincount(self.owner, values, len(self)).astype(np.float64, copy=False)

    def tests(self, chosen: Indices | slice = slice(None)) -> list[Test]:
        return [make(tag) for make, tag in zip(self.maker[chosen].tolist(), self.tag[chosen].tolist(), strict=True)]

    def scored(self, gain: Floats) -> "Candidates":
        return evolve(self, gain=gain)

    def take(self, chosen: Indices) -> "Candidates":
        """These candidates, in this order. None may be chosen twice."""
        renumbered = np.full(len(self), -1)
        renumbered[chosen] = np.arange(len(chosen))
        owner = renumbered[self.owner]
        (kept,) = (owner >= 0).nonzero()
        by_candidate = [getattr(self, name).take(chosen, axis=-1) for name in _BY_CANDIDATE]
        return Candidates(*by_candidate, owner[kept], self.branches.take(kept, axis=1), self.branch_rows[kept])  # type: ignore[call-arg]

    def where(self, wanted: Mask) -> "Candidates":
        return self.take(wanted.nonzero()[0])


_BY_CANDIDATE = ("node", "feature", "known", "missing", "missing_rows", "below", "above", "gain", "maker", "tag")


def join(level: Level[object], batches: Sequence[Candidates]) -> Candidates:
    """Several batches as one, in tie order: by node, then by feature (rule 8.3)."""
    if not batches:
        return measure(level, [None] * len(level))
    whole = batches[0]
    if len(batches) > 1:
        names = (*_BY_CANDIDATE, "branches", "branch_rows")
        fields = {name: np.concatenate([getattr(batch, name) for batch in batches], axis=-1) for name in names}
        firsts = offsets(np.array([len(batch) for batch in batches]))
        owner = np.concatenate([batch.owner + first for batch, first in zip(batches, firsts[:-1], strict=True)])
        whole = Candidates(owner=owner, **fields)
    keys = whole.node * len(level.data.features) + whole.feature
    return whole if (keys[1:] >= keys[:-1]).all() else whole.take(keys.argsort(kind="stable"))


def from_tally(
    tally: Tally,
    pair: Indices,
    make: Callable[[int], Test],
    branches: tuple[Indices, Floats, Indices],
    neighbours: tuple[Floats, Floats] | None = None,
) -> Candidates:
    """One candidate for each element of `pair`; `branches` are its `owner`, `branches` and `branch_rows`."""
    unset = np.full(len(pair), np.nan)
    whole = np.add.reduceat(tally.sums, offsets(tally.sizes)[:-1], axis=2)
    known = tally.level.digits.rounded(whole).take(pair, axis=1)
    node, feature, missing = tally.node[pair], tally.feature[pair], tally.missing.take(pair, axis=1)
    maker, tag = np.full(len(pair), make, object), np.arange(len(pair))
    below, above = neighbours or (unset, unset)
    return Candidates(
        node, feature, known, missing, tally.missing_rows[pair], below, above, unset, maker, tag, *branches
    )


def two_branches(first: Floats, second: Floats, rows: tuple[Indices, Indices]) -> tuple[Indices, Floats, Indices]:
    """The `branches` of `from_tally`, for binary candidates."""
    each = np.arange(first.shape[1])
    return np.concatenate([each, each]), np.concatenate([first, second], axis=1), np.concatenate(rows)


def measure(level: Level[object], tests: Sequence[Test | None]) -> Candidates:
    """Any given tests, one or `None` for each node, as candidates. Empty branches are kept."""
    ways, classes = routes(tests, level.data.schema), len(level.data.classes)
    (node,) = ways.width.nonzero()
    entries, at, cells, branch = level_branches(level, ways)
    candidate = owners(level.sizes[node])
    targets, weights = level.targets[entries], level.weights[entries]
    first_branch, is_known = offsets(ways.width), branch != NO_BRANCH

    def weigh(keys: Indices, size: int, wanted: Mask) -> tuple[Floats, Indices]:
        (chosen,) = wanted.nonzero()
        sums = sums_by(targets[chosen] * size + keys[chosen], weights[chosen], classes * size)
        return sums.reshape(classes, size), np.bincount(keys[chosen], minlength=size)

    below, above = np.full((2, len(node)), np.nan)
    for side, extreme, limit in (0, np.fmax, below), (1, np.fmin, above):
        (on_side,) = ((branch == side) & ~np.isnan(ways.threshold)[at]).nonzero()
        extreme.at(limit, candidate[on_side], cells[on_side])
    return Candidates(
        node,
        ways.feature[node],
        weigh(candidate, len(node), is_known)[0],
        *weigh(candidate, len(node), ~is_known),
        below,
        above,
        np.full(len(node), np.nan),
        np.full(len(node), list(tests).__getitem__, object),
        node,
        owners(ways.width[node]),
        *weigh(first_branch[at] + branch, int(first_branch[-1]), is_known),
    )
