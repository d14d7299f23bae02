"""The rules that boosters share. Each gives a function from one contract to another, and a library composes a few."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from attrs import evolve
from toolz import identity

from ptree.arrays import Floats, Indices, Mask
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.contracts.bounds import any_drawn
from ptree.peers.boosting.bins import in_bins
from ptree.peers.boosting.contract import BoosterContract, Change, Objection, Remarks, Scores, with_steps
from ptree.peers.boosting.cuts import Cuts, Histograms
from ptree.peers.boosting.newton import Newton, Range
from ptree.peers.boosting.nodes import Nodes, Sums

Edges = Sequence[Floats | None]
"""The edges between the bins of each feature, or `None` for a categorical feature."""


def newton_gain(newton: Newton, learning_rate: float, rounding: float) -> Change:
    """Splits are scored by Newton's gain, and leaves take Newton's step. `rounding` is the relative error of both."""

    def step(nodes: Nodes) -> Range:
        return newton.steps(nodes.sums, nodes.errors)

    def change(contract: BoosterContract) -> BoosterContract:
        return evolve(with_steps(contract, newton=newton, step=step, learning_rate=learning_rate), score_error=rounding)

    return change


def binned(cells: Floats, edges: Edges) -> Change:
    """The candidates are the cuts between bins."""
    return lambda contract: with_steps(contract, bins=in_bins(cells, edges))


def thresholds_at(edges: Edges) -> Change:
    """A threshold is the edge of a bin, unless it has all the known values on one side."""
    known = [None if each is None else {*each.tolist()} for each in edges]

    def off_the_edges(nodes: Nodes, _: Scores) -> Remarks:
        tree = nodes.tree
        for node in nodes.splits.tolist():
            feature, threshold = tree.feature.item(node), tree.threshold.item(node)
            if node in tree.categories or (allowed := known[feature]) is None or threshold in allowed:
                continue
            if (nodes.cells[feature] <= threshold).any() and (nodes.cells[feature] > threshold).any():
                yield node, Finding("not_a_candidate", "2.2", f"the threshold {threshold:.9g} is not the edge of a bin")

    return objecting(off_the_edges)


def min_gain(gain: float) -> Change:
    return lambda contract: with_steps(contract, least_gain=lambda nodes: np.full(len(nodes), gain))


def max_depth(depth: float) -> Change:
    return lambda contract: with_steps(contract, max_depth=depth)


def best_first(max_leaves: float) -> Change:
    """The split that gains most is made first, until the tree has `max_leaves`."""
    return lambda contract: with_steps(contract, max_leaves=max_leaves)


def limiting(condition: Callable[[Nodes, Cuts], tuple[Mask, Mask]]) -> Change:
    """Only some cuts are candidates. `condition` gives those that certainly are, and those that possibly are."""

    def change(contract: BoosterContract) -> BoosterContract:
        def candidates(nodes: Nodes, found: Histograms) -> Iterator[Cuts]:
            return (cuts.limited(*condition(nodes, cuts)) for cuts in contract.learner.candidates(nodes, found))

        return with_steps(contract, candidates=candidates)

    return change


def min_branch_hessian(least: float) -> Change:
    def is_heavy_enough(nodes: Nodes, cuts: Cuts) -> tuple[Mask, Mask]:
        lighter, error = np.minimum(cuts.left.hessian, cuts.right.hessian), nodes.errors.hessian[cuts.node]
        return lighter - error >= least, lighter + error >= least

    return limiting(is_heavy_enough)


def min_branch_rows(least: int) -> Change:
    def has_rows_enough(nodes: Nodes, cuts: Cuts) -> tuple[Mask, Mask]:
        enough = np.minimum(cuts.left.rows, cuts.right.rows) >= least
        return enough, enough

    return limiting(has_rows_enough)


def sampled(k: int) -> Change:
    """Each node draws `k` features."""
    return lambda contract: evolve(contract, competitors=any_drawn(k))


class Draws(NamedTuple):
    """How many features there are to draw from, how many a tree draws, and how many of those each node draws."""

    pool: int
    for_the_tree: int
    at_a_node: int

    def in_words(self) -> list[str]:
        draws = {"tree": (self.for_the_tree, self.pool), "node": (self.at_a_node, self.for_the_tree)}
        return [f"which {some} of {of} features each {who} draws" for who, (some, of) in draws.items() if some < of]


def sampled_twice(draws: Draws) -> Change:
    """The library draws some of the features for the whole tree, and each node draws some of those."""

    def used(nodes: Nodes) -> Indices:
        return np.unique(nodes.tree.feature[nodes.splits])

    def too_many(nodes: Nodes, _: Scores) -> Remarks:
        if (count := len(used(nodes))) > draws.for_the_tree:
            message = f"the tree uses {count} features, but it may draw only {draws.for_the_tree}"
            yield 0, Finding("objection", "5.1", message)

    def change(contract: BoosterContract) -> BoosterContract:
        def tried(nodes: Nodes, least: Floats) -> Floats:
            """The features that the tree uses were drawn. The draw may have missed the strongest of the others."""
            least = contract.learner.tried(nodes, least).copy()
            unused = np.setdiff1d(np.arange(least.shape[1]), used(nodes))
            strongest_first = unused[np.argsort(-least[:, unused], axis=1)]
            np.put_along_axis(least, strongest_first[:, : draws.pool - draws.for_the_tree], -inf, axis=1)
            return least

        def competitors(least: Floats) -> Floats:
            """The node's own draw may in turn have missed the strongest of the tree's."""
            return any_drawn(least.shape[-1] - (draws.for_the_tree - draws.at_a_node))(least)

        return objecting(too_many)(evolve(with_steps(contract, tried=tried), competitors=competitors))

    return only_if(draws.at_a_node < draws.pool, change)


def lone_leaf_adds(most: float) -> Change:
    """A tree that has no split takes no step. Its leaf adds nothing to the margin, give or take `most`."""

    def change(contract: BoosterContract) -> BoosterContract:
        def step(nodes: Nodes) -> Range:
            limit = np.array([most]) / contract.learner.learning_rate
            return contract.learner.step(nodes) if len(nodes) > 1 else Range(-limit, limit)

        return with_steps(contract, step=step)

    return change


def early_leaves_allowed(contract: BoosterContract) -> BoosterContract:
    """Any leaf may be what is left of a subtree that was pruned."""
    return evolve(contract, pruning=lambda *_: ())


def only_if(condition: bool, change: Change) -> Change:
    return change if condition else identity


def objecting(objection: Objection) -> Change:
    return lambda contract: evolve(contract, objections=(*contract.objections, objection))


def wrong_sides(nodes: Nodes, splits: Indices, should_go_left: Mask) -> Remarks:
    """Where no training row lacks a value, no gain can choose the side for one, so the library has a fixed rule."""
    for node in splits[nodes.tree.missing_left[splits] != should_go_left].tolist():
        side = "right" if nodes.tree.missing_left[node] else "left"
        yield node, Finding("objection", "9.4", f"no value is missing here, so a missing value should go {side}")


def first_scan_decides(goes_left: Mapping[int, bool]) -> Change:
    """A library scans a feature once with the missing values on each side. If a node has none, the first scan wins.

    `goes_left` has that scan's side for each feature that this applies to.
    """

    def objection(nodes: Nodes, _: Scores) -> Remarks:
        tree = nodes.tree
        sides = {node: goes_left.get(tree.feature.item(node)) for node in nodes.splits if node not in tree.categories}
        differ = [node for node, side in sides.items() if side not in (None, tree.missing_left[node])]
        if differ and _add_up_exactly(nodes.by_row):
            splits = np.array(differ)[~nodes.has_missing(np.array(differ))]
            yield from wrong_sides(nodes, splits, ~tree.missing_left[splits])

    return objecting(objection)


def _add_up_exactly(by_row: Sums) -> bool:
    """If the sums are not exact, the second scan can win by rounding alone.

    A float64 has 29 more bits than a float32. A library may hold another tiny number where our hessian is nearly 0.
    """
    sizes = np.abs([by_row.gradient, by_row.hessian])
    return by_row.hessian.min() > 1e-6 and all(each.sum() < 2**28 * each[each > 0].min(initial=inf) for each in sizes)


def wrong_row_counts(nodes: Nodes, _: Scores) -> Remarks:
    """The number of rows that the model has stored for a node must be the number that reach it."""
    stored, found = nodes.tree.rows, nodes.sums.rows
    if stored is not None and len(nodes) > 1:
        for node in nodes.from_the_top[(stored != found)[nodes.from_the_top]].tolist():
            theirs, ours = stored.item(node), int(found[node])
            message = f"the model has counted {theirs:,} rows here, but the table has {ours:,}"
            yield node, Finding("wrong_counts", "14.4", message, theirs, ours)


def unreached_leaves(nodes: Nodes, _: Scores) -> Remarks:
    """Whatever rows and gradients a tree was grown on, a leaf that has some weight has some of the table's rows."""
    for leaf in nodes.leaves[((nodes.tree.weight > 0) & (nodes.sums.rows == 0))[nodes.leaves]].tolist():
        yield leaf, Finding("wrong_counts", "14.4", "no row of the table reaches this leaf")
