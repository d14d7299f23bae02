"""Error-based pruning a depth at a time (rule 12). It sends rows down a subtree at nearly every split."""

from functools import partial
from itertools import islice
from typing import Generic, NamedTuple

import numpy as np
from attrs import define, field

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.engine.flat import flat
from ptree.engine.routes import divide
from ptree.engine.segments import offsets, owners, ranges, rough_sums, uneven_blocks
from ptree.spec.costs import cheapest
from ptree.spec.estimates import ErrorBased
from ptree.spec.leaves import empty_leaf
from ptree.spec.weights import sums_by, total
from ptree.tree.nodes import Leaf, Tree, with_children
from ptree.tree.questions import NO_BRANCH
from ptree.tree.schema import L

FEW_FRAGMENTS = 2**16
"""A depth with more fragments than this, and than twice the rows, is finished a part at a time, to bound memory."""

ROUGH = 1e-9
"""Relative: far more than plain float sums can move an estimate."""


class Entries(NamedTuple):
    """Rows, or fragments of rows, each `at` a position in some list of nodes."""

    at: Indices
    row: Indices
    weight: Floats
    since: Indices
    """The depth at which it got this weight."""

    def take(self, which: Indices) -> "Entries":
        return Entries._make([each.take(which) for each in self])

    def among(self, wanted: Mask) -> "Entries":
        """Those at the wanted nodes, with their positions among those."""
        if wanted.all():
            return self
        kept = self.take(wanted.take(self.at).nonzero()[0])
        return kept._replace(at=(wanted.cumsum() - 1).take(kept.at))


@define
class Depth:
    """Some nodes of one depth, on their way down or back up.

    While they wait for their children, they hold only the entries that are divided here. The children hand the others
    back, so no row is held at every depth.
    """

    nodes: Indices
    held: list[Entries]
    depth: int = 0
    above: "Depth | None" = None
    parents: Indices = field(factory=lambda: np.empty(0, np.intp))
    """Positions in `above`."""
    counted: bool = False


class Pruning(Generic[L]):
    """A tree whose tests stay where they are in its flat form, while its nodes are recounted, cut and raised."""

    def __init__(self, tree: Tree[L], data: Dataset[L], rule: ErrorBased) -> None:
        self.flat, self.data, self.rule, self.schema = flat(tree), data, rule, data.schema
        self.cells, size = self.flat.readable(data.cells), len(self.flat.nodes)
        self.test = np.arange(size)
        """The node of the original whose test, and whose children, each node has now."""
        self.width = self.flat.routes.width.copy()
        self.counts = np.zeros((size, len(tree.schema.classes)))
        self.estimate = np.zeros(size)
        """Of the subtree, as far as it is pruned."""
        self.divides = np.zeros(size, bool)
        """Whether a row is divided here or below."""

    def run(self, prune: bool) -> Tree[L]:
        """Count on the way down, and judge on the way up. A subtree that is raised goes down again."""
        (rows,) = self.data.weights.nonzero()
        pending = [Depth(np.zeros(1, np.intp), [Entries(0 * rows, rows, self.data.weights[rows], 0 * rows)])]
        while pending:
            level = pending.pop()
            if not level.counted:
                pending += [level] * prune + self._count(level)
                continue
            entries = Entries._make(map(np.concatenate, zip(*level.held, strict=True)))
            if level.above:
                whole = entries.take((entries.since < level.depth).nonzero()[0])
                level.above.held.append(whole._replace(at=level.parents.take(whole.at)))
            if (raised := self._judge(level.nodes, entries)).any():
                again = entries.among(raised)
                pending.append(Depth(level.nodes[raised], [again._replace(since=0 * again.at)]))
        return self._tree()

    def _count(self, level: Depth) -> list[Depth]:
        """Recount some nodes (rule 12.2), and send their rows on to their children."""
        nodes, (entries,) = level.nodes, level.held
        self.counts[nodes] = counts = self._tally(entries, len(nodes), exact=True)
        self.width[nodes] *= counts.any(axis=1)
        children, below, branch = self._step(nodes, entries, level.depth)
        (staying,) = (branch == NO_BRANCH).nonzero()
        level.held, level.counted = [entries.take(staying)], True
        self.divides[nodes] = (np.bincount(level.held[0].at, minlength=len(nodes)) > 0) & (self.width[nodes] > 0)

        parts, parents = [], owners(self.width[nodes])
        for part in uneven_blocks(np.bincount(below.at, minlength=len(children)), FEW_FRAGMENTS + 2 * len(self.data)):
            wanted = np.zeros(len(children), bool)
            wanted[part] = True
            parts.append(Depth(children[part], [below.among(wanted)], level.depth + 1, level, parents[part]))
        return parts

    def _step(self, nodes: Indices, entries: Entries, depth: int) -> tuple[Indices, Entries, Indices]:
        """The children of some nodes, their entries, and the branch of each entry: `NO_BRANCH` at a leaf too."""
        width, branch = self.width.take(nodes), np.full(len(entries.at), NO_BRANCH)
        (going,) = width.take(entries.at).nonzero()
        at, row, weight, since = entries = entries.take(going) if len(going) < len(branch) else entries
        branch[going] = taken = self._branches(nodes, entries)
        source, child, weight = divide(width, at, taken, weight, self.rule.least_share)
        if source is not None:
            row, since = row.take(source), np.where(taken == NO_BRANCH, depth + 1, since).take(source)
        return self._children(nodes), Entries(child, row, weight, since), branch

    def _children(self, nodes: Indices) -> Indices:
        return ranges(self.flat.first_child.take(self.test.take(nodes)), self.width.take(nodes))

    def _tally(self, entries: Entries, nodes: int, exact: bool) -> Floats:
        keys, classes = entries.at * self.counts.shape[1] + self.data.targets.take(entries.row), self.counts.shape[1]
        counts = (sums_by if exact else rough_sums)(keys, entries.weight, nodes * classes)
        return counts.reshape(nodes, classes)

    def _judge(self, nodes: Indices, entries: Entries) -> Mask:
        """Cut, raise or keep the splits among some nodes, whose children are pruned (rule 12.4). Which are raised?"""
        self.estimate[nodes] = self.rule.estimate(self.counts[nodes], self.schema.costs)
        is_split = self.width.take(nodes) > 0
        if not is_split.any():
            return is_split
        splits = nodes[is_split]
        children, starts = self._children(splits), offsets(self.width.take(splits))[:-1]
        as_leaf, as_split = self.estimate.take(splits), np.add.reduceat(self.estimate.take(children), starts)
        self.divides[splits] |= np.logical_or.reduceat(self.divides.take(children), starts)
        weights = total(self.counts[children])
        tied = self.rule.at_least(weights, np.maximum.reduceat(weights, starts).repeat(self.width.take(splits)))
        heaviest = np.maximum.reduceat(children * tied, starts)

        raised = as_leaf.copy() if self.rule.subtree_raising else np.full(len(splits), np.inf)
        in_doubt = (self.width.take(heaviest) > 0) & self.rule.subtree_raising  # to raise a leaf is to cut
        rough, exact = partial(self._trial, exact=False), partial(self._trial, exact=True)
        # Each method is slower than the one before, and settles the cases that the one before leaves in doubt.
        # Under costs, a tie moves an estimate.
        for trial in (exact,) if self.schema.costs else (self._trial_by_adding, rough, exact):
            if (tried := in_doubt if trial in (rough, exact) else in_doubt & ~self.divides.take(splits)).any():
                is_tried = is_split.copy()
                is_tried[is_split] = tried
                raised[tried] = trial(splits[tried], heaviest[tried], entries.among(is_tried))
                low, high = (self.rule.decide(as_leaf, as_split, raised * (1 + error)) for error in (-ROUGH, ROUGH))
                in_doubt = in_doubt & (~tried | np.isnan(raised) | (low[0] != high[0]) | (low[1] != high[1]))

        cut, lift = self.rule.decide(as_leaf, as_split, raised)
        self.estimate[splits] = np.where(cut, as_leaf, as_split)
        self.width[splits[cut]], self.divides[splits[cut]] = 0, False
        self.test[splits[lift]], self.width[splits[lift]] = self.test[heaviest[lift]], self.width[heaviest[lift]]
        is_split[is_split] = lift
        return is_split

    def _trial(self, splits: Indices, tops: Indices, entries: Entries, exact: bool) -> Floats:
        """B: the estimate of each top's subtree, recounted on the entries of its parent (rule 12.3)."""
        nodes, top, ends = tops, np.arange(len(tops)), []
        while len(entries.at):
            is_leaf = self.width.take(nodes) == 0
            if is_leaf.any():
                ends.append((top[is_leaf], self._tally(entries, len(nodes), exact)[is_leaf]))
            going = ~is_leaf & (np.bincount(entries.at, minlength=len(nodes)) > 0)
            nodes, top, entries = nodes[going], top[going], entries.among(going)
            branch, width = self._branches(nodes, entries), self.width.take(nodes)
            source, child, weight = divide(width, entries.at, branch, entries.weight, self.rule.least_share, exact)
            row = entries.row if source is None else entries.row.take(source)
            nodes, top, entries = self._children(nodes), top.repeat(width), Entries(child, row, weight, child)
        top, counts = map(np.concatenate, zip(*ends, strict=True))
        return rough_sums(top, self.rule.estimate(counts, self.schema.costs), len(tops))

    def _trial_by_adding(self, splits: Indices, tops: Indices, entries: Entries) -> Floats:
        """B, where no row was divided: only the rows that the top lacks go down. NaN if one of those is divided."""
        child = self.flat.first_child.take(self.test.take(splits)).take(entries.at) + self._branches(splits, entries)
        entries = entries.take((child != tops.take(entries.at)).nonzero()[0])
        estimates, node, going = self.estimate.take(tops), tops.take(entries.at), np.arange(len(entries.at))
        while len(going):
            test = self.test.take(node.take(going))
            branch = self.flat.routes.branches(test, entries.row.take(going), self.cells)
            if branch.min() == NO_BRANCH:
                estimates[entries.at[going[branch == NO_BRANCH]]] = np.nan
                branch = np.maximum(branch, 0)
            node[going] = below = self.flat.first_child.take(test) + branch
            going = going[self.width.take(below) > 0]
        leaves, first, at = np.unique(node, return_index=True, return_inverse=True)
        counts = self.counts[leaves] + self._tally(entries._replace(at=at), len(leaves), exact=False)
        growth = self.rule.estimate(counts) - self.estimate.take(leaves)
        return estimates + rough_sums(entries.at.take(first), growth, len(tops))

    def _branches(self, nodes: Indices, entries: Entries) -> Indices:
        return self.flat.routes.branches(self.test.take(nodes).take(entries.at), entries.row, self.cells)

    def _tree(self) -> Tree[L]:
        depths = [np.zeros(1, np.intp)]
        while len(below := self._children(depths[-1])):
            depths.append(below)
        built: list[Tree[L] | None] = []
        for nodes in reversed(depths):
            children, built = iter(built), []
            labels = cheapest(self.counts[nodes], self.schema.costs).tolist()
            figures = self.test[nodes].tolist(), self.width[nodes].tolist(), map(tuple, self.counts[nodes].tolist())
            for label, test, width, counts in zip(labels, *figures, strict=True):
                if not width:
                    built.append(Leaf(self.schema.classes[label], counts, self.schema) if any(counts) else None)
                    continue
                own = tuple(islice(children, width))
                if not all(own):
                    empty = empty_leaf(Leaf(self.schema.classes[label], counts, self.schema))
                    own = tuple([child or empty for child in own])
                built.append(with_children(self.flat.nodes[test], own, counts))  # type: ignore[arg-type]
        assert built[0]
        return built[0]
