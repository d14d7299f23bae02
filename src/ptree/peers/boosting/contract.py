"""What a correct tree of a booster may be.

This is the oracle's `Contract` on another schedule: it has the same five fields and the same ruling, but each step
takes all the nodes of a tree, where the oracle's steps take one node.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from sys import float_info
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import evolve, field, frozen

from ptree.arrays import Floats, Indices
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.contracts.bounds import Competitors, all_features
from ptree.peers.boosting.bins import Bins
from ptree.peers.boosting.cuts import Cuts, Histograms, cuts_of, histograms
from ptree.peers.boosting.newton import LEAST, MOST, Newton, Range, Side
from ptree.peers.boosting.nodes import Nodes, Sums


def any_value(nodes: Nodes) -> Range:
    return Range(np.full(len(nodes), -float_info.max), np.full(len(nodes), float_info.max))


@frozen(kw_only=True, eq=False)
class Steps:
    """How the library grows a tree. The defaults allow any tree."""

    bins: Sequence[Bins] = ()
    """The features whose candidates are known. A split on another feature is scored, but nothing competes there."""
    candidates: Callable[[Nodes, Histograms], Iterable[Cuts]] = cuts_of
    newton: Newton = field(factory=Newton)
    tried: Callable[[Nodes, Floats], Floats] = lambda nodes, least: least
    """From the gains (nodes x features), to the same with minus infinity where the library may skip the feature."""
    least_gain: Callable[[Nodes], Floats] = lambda nodes: np.full(len(nodes), -inf)
    """What a split must gain, by node."""
    step: Callable[[Nodes], Range] = any_value
    """The step that each node would take as a leaf."""
    learning_rate: float = 1
    """The share of its step that a leaf adds to the margin."""
    max_depth: float = inf
    max_leaves: float = inf
    priority: Callable[[Nodes, Floats], Floats] = lambda nodes, gains: gains
    """Which splits come first under `max_leaves`."""


class Scores(NamedTuple):
    """The bounds on the gains that the ruling needs."""

    least: Floats
    """Nodes x features: what the feature's best candidate gains at least. It is minus infinity if there is none."""
    own: Range
    """By node: what its own split gains. Both bounds are minus infinity if that split is not a candidate."""


Remarks: TypeAlias = Iterable[tuple[int, Finding]]
"""Findings, each with the number of its node."""

Objection: TypeAlias = Callable[[Nodes, Scores], Remarks]


@frozen(kw_only=True)
class BoosterContract:
    learner: Steps = Steps()
    score_error: float = 0
    """The share by which the library's rounding can move a saving or a leaf's value. `Nodes` has the sums' errors."""
    competitors: Competitors = all_features
    objections: tuple[Objection, ...] = ()
    pruning: "Callable[[BoosterContract, Nodes, Scores], Remarks] | None" = None
    """If the library prunes its grown tree, this checks the leaves in place of the rule for stopping."""


Change: TypeAlias = Callable[[BoosterContract], BoosterContract]


def with_steps(contract: BoosterContract, **steps: object) -> BoosterContract:
    return evolve(contract, learner=evolve(contract.learner, **steps))  # type: ignore[arg-type]


def all_cuts(contract: BoosterContract, nodes: Nodes) -> Iterator[Cuts]:
    """The candidates of every node that is not too deep to split."""
    steps = contract.learner
    for bins in steps.bins:
        yield from steps.candidates(nodes, histograms(nodes, bins, nodes.depth < steps.max_depth))


def gains(contract: BoosterContract, nodes: Nodes, node: Indices, left: Sums, right: Sums, side: Side) -> Floats:
    """The least or the most that the library can have found each of some splits to gain."""
    newton, error, errors = contract.learner.newton, side * contract.score_error, nodes.errors.take(node)
    after = newton.bound_on_saving(left, errors, side) + newton.bound_on_saving(right, errors, side)
    before = newton.bound_on_saving(nodes.sums, nodes.errors, -side)
    return after * (1 + error) - (before * (1 - error))[node]


def scores_of(contract: BoosterContract, nodes: Nodes) -> Scores:
    """Score every candidate of every node, and find each node's own split among them."""
    tree, splits, sums = nodes.tree, nodes.splits, nodes.sums
    least, own = np.full((len(nodes), len(nodes.cells)), -inf), Range(*np.full((2, len(nodes)), -inf))
    rows_sent_left = np.where(tree.left >= 0, sums.rows[tree.left], -1)
    for cuts in all_cuts(contract, nodes):
        lows = gains(contract, nodes, cuts.node, cuts.left, cuts.right, LEAST)
        np.maximum.at(least.ravel(), cuts.node * len(nodes.cells) + cuts.feature, np.where(cuts.is_certain, lows, -inf))

        # Two cuts of one feature are the same if they send as many rows left, and the missing values the same way.
        alike = cuts.take(np.flatnonzero(cuts.left.rows == rows_sent_left[cuts.node]))
        same_side = ~alike.has_missing | (tree.missing_left[alike.node] == alike.missing_left)
        same = alike.take(np.flatnonzero(alike.is_possible & same_side & (alike.feature == tree.feature[alike.node])))
        for bound, side in zip(own, (LEAST, MOST), strict=True):
            np.maximum.at(bound, same.node, gains(contract, nodes, same.node, same.left, same.right, side))

    is_listed = np.zeros(len(nodes.cells), bool)
    for bins in contract.learner.bins:
        is_listed[bins.feature] = True
    rest = splits[~is_listed[tree.feature[splits]]]
    own.high[rest] = gains(contract, nodes, rest, sums.take(tree.left[rest]), sums.take(tree.right[rest]), MOST)
    return Scores(least, own)
