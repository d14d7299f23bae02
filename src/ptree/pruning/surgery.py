"""The bookkeeping of error-based pruning: which splits are ready to be judged, and how to cut or raise them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset
from ptree.pruning.draft import Draft, Entries, Visit, joined
from ptree.pruning.recounting import AtLeast
from ptree.splits.fast.segments import BLOCK, offsets, owners
from ptree.tree.nodes import Tree
from ptree.tree.schema import L

FEW_ENTRIES = 200
"""With fewer entries than this for each depth, a trial costs more in array calls than in arithmetic."""

MOST_LOOKAHEAD = 5
"""A wrong guess wastes the trials above it, in time and in memory."""


class Change(NamedTuple):
    """What sending some rows down would change. Only the leaves have `counts` and `estimates`."""

    visit: Visit
    """All depths in one, with the entries of only those nodes that hold their rows."""
    counts: Floats
    estimates: Floats
    depth: int


class Trial(NamedTuple):
    """What would come of raising one child of each of some splits."""

    splits: Indices
    children: Indices
    estimates: Floats
    tried: Indices
    """The positions of the splits whose child is no leaf: the tops of the `change`."""
    change: Change | None


class Surgery(Generic[L]):
    """A draft, with the counts and the estimate of each subtree that is pruned so far."""

    def __init__(self, tree: Tree[L], data: Dataset[object], estimate: Callable[[Floats], Floats]) -> None:
        self.draft, self.estimate = Draft(tree, data), estimate
        size = len(self.draft.width)
        self.counts, self.estimates = np.zeros((size, self.draft.classes)), np.zeros(size)
        self.parent = np.concatenate([[0], owners(self.draft.width)])
        self.settled = np.zeros(size, bool)
        self.maybe_ready: list[Indices] = []
        self.lookahead = 0
        for depths in _in_blocks(self.draft.send_all()):
            self._apply(self._change(depths), np.ones(1, bool))

    def ready(self) -> Indices:
        """The splits to judge next, children before parents, with their counts and estimates made fresh.

        They are those whose children are pruned and, up to `lookahead` steps higher, those whose children would be if
        all of these were kept. `unshaken` finds out whether that guess held.
        """
        layers: list[Indices] = []
        while len(layers) <= self.lookahead and self.maybe_ready:
            splits = np.unique(np.concatenate(self.maybe_ready))
            splits, self.maybe_ready = splits[~self.settled[splits]], []
            children, starts = self._families(splits)
            self.counts[splits] = np.add.reduceat(self.counts[children], starts)
            self.estimates[splits] = np.add.reduceat(self.estimates[children], starts)
            layers.append(splits[np.logical_and.reduceat(self.settled[children], starts)])
            if len(layers[-1]):
                self.settled[layers[-1]] = True
                self.maybe_ready.append(self.parent[layers[-1]])
        return np.concatenate(layers)

    def unshaken(self, splits: Indices, changing: Mask) -> Mask:
        """Which of the splits that were ready have nothing changing below them. The others will be ready again."""
        shaken = set()
        for split, parent, changes in zip(
            splits.tolist(), self.parent[splits].tolist(), changing.tolist(), strict=True
        ):
            if split and (changes or split in shaken):
                shaken.add(parent)
        holds = np.array([split not in shaken for split in splits.tolist()])
        self.settled[splits] = holds
        self.maybe_ready.append(splits[~holds])
        return holds

    def _heaviest_children(self, splits: Indices, at_least: AtLeast) -> Indices:
        """The heaviest child of each split; the last, if some are tied (rule 12.3)."""
        children, starts = self._families(splits)
        weights = self.counts[children].sum(axis=1)
        tied = at_least(weights, np.maximum.reduceat(weights, starts).repeat(self.draft.width[splits]))
        return np.maximum.reduceat(children * tied, starts)

    def try_raising(self, splits: Indices, as_leaves: Floats, at_least: AtLeast) -> Trial:
        """Recount the heaviest child of each split on all the split's rows, on the side."""
        children = self._heaviest_children(splits, at_least)
        draft, estimates = self.draft, as_leaves.copy()  # raising a leaf is the same as cutting
        (tried,) = draft.width[children].nonzero()
        if not len(tried):
            return Trial(splits, children, estimates, tried, None)

        # If a split divides no row, the child lacks just its siblings' rows. Otherwise it starts afresh.
        parents, tops = splits[tried], children[tried]
        adds = ~draft.divides[parents]
        widths = draft.width[parents] * adds
        family, at = draft.children(parents, widths), owners(widths)
        siblings, (afresh,) = family != tops[at], (~adds).nonzero()
        sources = np.concatenate([family[siblings], parents[afresh]])
        change = self._change(draft.send(tops, adds, draft.rows_of(sources, np.concatenate([at[siblings], afresh]))))

        visit = change.visit
        cheap = len(visit.entries.at) < FEW_ENTRIES * change.depth * len(tops)
        self.lookahead = min(change.depth // 2, MOST_LOOKAHEAD) if cheap else 0
        growth = (change.estimates - self.estimates[visit.node]) * (visit.width == 0)
        estimates[tried] = self.estimates[tops] + np.bincount(visit.top, growth, len(tops))
        return Trial(splits, children, estimates, tried, change)

    def lift(self, trial: Trial, chosen: Mask) -> None:
        """Put the recounted child in the place of each chosen split. What got new rows is to be pruned again."""
        if trial.change is None or not chosen.any():
            return
        self._apply(trial.change, chosen[trial.tried])
        draft, splits, children = self.draft, trial.splits[chosen], trial.children[chosen]
        for column in (draft.test, draft.width, draft.divides):
            column[splits] = column[children]
        for split, child in zip(splits.tolist(), children.tolist(), strict=True):
            draft.held.pop(split, None)
            if child in draft.held:
                draft.held[split] = draft.held.pop(child)
        self.parent[self._families(splits)[0]] = splits.repeat(draft.width[splits])
        self.settled[splits], self.settled[children] = False, True  # the children are out of the tree
        self.maybe_ready.append(splits)

    def cut(self, splits: Indices, estimates: Floats) -> None:
        """Make leaves of these splits."""
        if len(splits):
            draft = self.draft
            draft.hold(splits, draft.rows_of(splits, np.arange(len(splits))))
            for child in self._families(splits)[0].tolist():
                draft.held.pop(child, None)
            draft.width[splits], draft.divides[splits], self.estimates[splits] = 0, False, estimates

    def _families(self, splits: Indices) -> tuple[Indices, Indices]:
        """The children of some splits, and where those of each start."""
        widths = self.draft.width[splits]
        return self.draft.children(splits, widths), offsets(widths)[:-1]

    def _change(self, depths: Iterable[Visit]) -> Change:
        by_node, by_entry, seen = [], [], 0
        for *columns, entries in depths:
            node, _, _, width, divides = columns
            at, row, weight = entries.take(((width == 0) | divides).take(entries.at).nonzero()[0])
            by_node.append(columns)
            by_entry.append(Entries(at + seen, row, weight))
            seen += len(node)
        entries = joined(*by_entry)
        visit = Visit._make([*map(np.concatenate, zip(*by_node, strict=True)), entries])
        at_leaves = entries.take((visit.width == 0).take(entries.at).nonzero()[0])
        counts = self.draft.count(at_leaves, seen) + self.counts[visit.node] * visit.adds[:, None]
        return Change(visit, counts, self.estimate(counts), len(by_node))

    def _apply(self, change: Change, tops: Mask) -> None:
        draft, visit = self.draft, change.visit
        chosen, is_leaf = tops[visit.top], visit.width == 0
        holds = chosen & (is_leaf | visit.divides)
        holders, place = visit.node[holds], holds.cumsum() - 1
        at, row, weight = visit.entries.take(holds.take(visit.entries.at).nonzero()[0])
        (keeping,) = visit.adds[holds].nonzero()
        entries = joined(Entries(place.take(at), row, weight), draft.rows_of(holders[keeping], keeping))
        for node in visit.node[chosen & ~holds].tolist():
            draft.held.pop(node, None)
        draft.hold(holders, entries)

        nodes = visit.node[chosen]
        draft.width[nodes], draft.divides[nodes] = visit.width[chosen], visit.divides[chosen]
        self.counts[nodes], self.estimates[nodes] = change.counts[chosen], change.estimates[chosen]
        self.settled[nodes] = is_leaf[chosen]
        self.maybe_ready.append(nodes)


def _in_blocks(depths: Iterable[Visit]) -> Iterator[list[Visit]]:
    """A few depths at a time, so that the entries of them all are never copied at once."""
    block: list[Visit] = []
    entries = 0
    for visit in depths:
        if entries >= BLOCK:
            yield block
            block, entries = [], 0
        block.append(visit)
        entries += len(visit.entries.at)
    yield block
