"""How LightGBM grows a tree, as a composition of the shared rules."""

from collections.abc import Collection, Mapping
from math import inf
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Mask
from ptree.oracle.auditing.findings import Finding
from ptree.peers.boosting import rules
from ptree.peers.boosting.contract import BoosterContract, Change, Remarks, Scores, with_steps
from ptree.peers.boosting.cuts import Cuts
from ptree.peers.boosting.newton import Newton, Range
from ptree.peers.boosting.nodes import Nodes
from ptree.peers.lightgbm.bins import Binning

ROUNDING = 1e-5
"""LightGBM reports its parameters to six digits."""

SKIPPED = Finding(
    "skipped_feature",
    "5.1",
    "LightGBM misses a better split, because it skips a feature below a node where that feature had no gain",
    outcome="pass",
)
UNDERSIZED = Finding(
    "estimated_rows",
    "3.5",
    "a leaf has fewer rows than min_data_in_leaf, because LightGBM estimates that number from the hessians",
    outcome="pass",
)
BUNDLED = Finding(
    "bundled_features",
    "2.1",
    "a few cells count as 0, because LightGBM bundles sparse features and keeps one value where two share a row",
    outcome="pass",
)


def growth(params: Mapping[str, Any], bins: Binning, categorical: Mapping[int, int]) -> list[Change]:
    """`categorical` has the number of bins of each categorical feature."""
    newton = Newton(params["lambda_l2"], params["lambda_l1"], max(params["max_delta_step"], 0) or inf)
    with_many_categories = [j for j, count in categorical.items() if count > params["max_cat_to_onehot"]]
    return [
        rules.newton_gain(newton, params["learning_rate"], ROUNDING),
        _smoothed_below(with_many_categories, params["cat_l2"]),
        rules.binned(bins.cells, bins.edges),
        rules.only_if(not params["forcedbins_filename"], rules.thresholds_at(bins.edges)),
        rules.only_if(params["zero_as_missing"], rules.limiting(_may_not_set_zeros_apart)),
        rules.only_if(bins.overwritten > 0, rules.objecting(lambda nodes, scores: [(0, BUNDLED)])),
        rules.min_branch_hessian(params["min_sum_hessian_in_leaf"]),
        _min_estimated_rows(params["min_data_in_leaf"]),
        rules.min_gain(params["min_gain_to_split"]),
        rules.max_depth(params["max_depth"] if params["max_depth"] > 0 else inf),
        rules.best_first(params["num_leaves"]),
        _skips_features_without_gain,
    ]


def feature_draws(params: Mapping[str, Any], usable: int) -> rules.Draws:
    def share(name: str, of: int) -> int:
        return min(of, max(1, int(params[name] * of + 0.5)))

    for_the_tree = share("feature_fraction", usable)
    return rules.Draws(usable, for_the_tree, share("feature_fraction_bynode", for_the_tree))


def _may_not_set_zeros_apart(nodes: Nodes, cuts: Cuts) -> tuple[Mask, Mask]:
    """Under `zero_as_missing`, zeros against all other values is a candidate only if an outer bin is empty."""
    found, last = cuts.histograms, cuts.last_on_the_left
    zeros = found.totals(found.sums.rows * found.is_missing)[last]
    return (cuts.left if cuts.missing_left else cuts.right).rows > zeros, np.ones(len(last), bool)


def _min_estimated_rows(least: int) -> Change:
    """LightGBM does not count a branch's rows. It gives each bin a rounded share of the node's rows, by its hessian.

    It adds up those shares for one branch, which is the right one unless it is trying where the missing values go. The
    other branch gets the rest of the node's rows.
    """

    def has_rows_enough(nodes: Nodes, cuts: Cuts) -> tuple[Mask, Mask]:
        found, last, rows = cuts.histograms, cuts.last_on_the_left, nodes.sums.rows[cuts.node]
        rows_per_hessian = (nodes.sums.rows / nodes.sums.hessian)[found.node]
        error = 2 * nodes.errors.hessian[found.node]
        shares = [np.floor((found.sums.hessian + each) * rows_per_hessian + 0.5) for each in (-error, error)]
        on_the_left = [found.on_the_left(share, cuts.missing_left)[last] for share in shares]
        on_the_right = [found.totals(share)[last] - left for share, left in zip(shares, on_the_left, strict=True)]

        def fits(fewest: Floats, most: Floats) -> Mask:
            return (fewest >= least) & (rows - most >= least)

        certainly = fits(*on_the_right) & (fits(*on_the_left) | ~cuts.has_missing)
        return certainly, fits(*on_the_right[::-1]) | fits(*on_the_left[::-1])

    def undersized(nodes: Nodes, scores: Scores) -> Remarks:
        leaves = nodes.leaves[scores.own.high[nodes.parent[nodes.leaves]] > -inf]
        return ((leaf, UNDERSIZED) for leaf in leaves[nodes.sums.rows[leaves] < least].tolist())

    return lambda contract: rules.objecting(undersized)(rules.limiting(has_rows_enough)(contract))


def _skips_features_without_gain(contract: BoosterContract) -> BoosterContract:
    """A feature that has no gain at a node is never tried below that node."""

    def tried(nodes: Nodes, least: Floats) -> Floats:
        has_gain = least > contract.learner.least_gain(nodes)[:, None]
        is_tried = np.ones(least.shape, bool)
        for node in nodes.from_the_top[1:].tolist():
            is_tried[node] = is_tried[nodes.parent[node]] & has_gain[nodes.parent[node]]
        return np.where(is_tried, least, -inf)

    def missed(nodes: Nodes, scores: Scores) -> Remarks:
        least_tried = tried(nodes, scores.least)
        has_room = len(nodes.leaves) < contract.learner.max_leaves
        as_leaf = contract.learner.least_gain(nodes) if has_room else inf
        best_tried = np.maximum(np.where(nodes.tree.left >= 0, scores.own.high, as_leaf), least_tried.max(axis=1))
        return ((node, SKIPPED) for node in np.flatnonzero(scores.least.max(axis=1) > best_tried).tolist())

    return rules.objecting(missed)(with_steps(contract, tried=tried))


def _smoothed_below(features: Collection[int], more_l2: float) -> Change:
    """The branches of a split among many categories take their steps with `cat_l2` added to `lambda_l2`."""

    def change(contract: BoosterContract) -> BoosterContract:
        def step(nodes: Nodes) -> Range:
            newton = contract.learner.newton
            smoothed = evolve(newton, l2=newton.l2 + more_l2).steps(nodes.sums, nodes.errors)
            applies = np.isin(nodes.tree.feature[nodes.parent], list(features))
            return Range(*np.where(applies, smoothed, contract.learner.step(nodes)))

        return with_steps(contract, step=step)

    return change


def leaves_within(error: float) -> Change:
    """The first trees store their leaves with the base score added, and it cannot be taken away again exactly."""

    def change(contract: BoosterContract) -> BoosterContract:
        def step(nodes: Nodes) -> Range:
            low, high = contract.learner.step(nodes)
            return Range(low - error / contract.learner.learning_rate, high + error / contract.learner.learning_rate)

        return with_steps(contract, step=step)

    return change
