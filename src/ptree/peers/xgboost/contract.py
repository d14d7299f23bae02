"""How XGBoost grows a tree, as a composition of the shared rules."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.oracle.auditing.findings import Finding
from ptree.peers.boosting import rules
from ptree.peers.boosting.bins import distinct_values
from ptree.peers.boosting.contract import BoosterContract, Change, Remarks, Scores, with_steps
from ptree.peers.boosting.cuts import Cuts, Histograms
from ptree.peers.boosting.newton import Newton, Range
from ptree.peers.boosting.nodes import Nodes
from ptree.peers.boosting.pruning import pruned_below

LEAST_GAIN = 1e-6
"""A split must gain more than this, whatever `gamma` is."""

ROUNDING = 2.0**-21
"""Gains and leaves' values are in float32, as are the parameters."""


def growth(params: Mapping[str, Any]) -> list[Change]:
    """What every tree method does."""
    newton = Newton(params["reg_lambda"], params["reg_alpha"], params["max_delta_step"] or inf)
    least_hessian = float(np.float32(params["min_child_weight"]))
    return [
        rules.newton_gain(newton, params["learning_rate"] / params["num_parallel_tree"], ROUNDING),
        rules.min_branch_hessian(least_hessian),
        _may_take_no_step_below(least_hessian),
        rules.max_depth(int(params["max_depth"]) or inf),
    ]


def hist(params: Mapping[str, Any], cells: Floats, edges: rules.Edges) -> list[Change]:
    """The default method, which splits between quantiles and stops where the gain is less than `gamma`."""
    return [
        rules.binned(cells, edges),
        rules.thresholds_at(edges),
        rules.min_gain(max(LEAST_GAIN, params["gamma"]) * (1 - ROUNDING)),
        rules.best_first(int(params["max_leaves"]) or inf),
        rules.only_if(params["grow_policy"] == "depthwise", _shallowest_first),
    ]


def exact(params: Mapping[str, Any], cells: Floats) -> list[Change]:
    """The method that splits between any two values, and applies `gamma` afterwards."""
    return [
        rules.binned(cells, [distinct_values(column) for column in cells]),
        _thresholds_may_round_down,
        rules.min_gain(LEAST_GAIN),
        rules.only_if(params["gamma"] > 0, pruned_below(params["gamma"])),
    ]


def feature_draws(params: Mapping[str, Any], features: int) -> rules.Draws:
    def share(name: str, of: int) -> int:
        return max(1, int(np.float32(params[name]) * np.float32(of)))

    for_the_tree = share("colsample_bytree", features)
    return rules.Draws(features, for_the_tree, share("colsample_bynode", share("colsample_bylevel", for_the_tree)))


def _shallowest_first(contract: BoosterContract) -> BoosterContract:
    return with_steps(contract, priority=lambda nodes, gains: -1.0 * nodes.depth)


def _may_take_no_step_below(least: float) -> Change:
    """Some versions take no step at a leaf that is lighter than `min_child_weight`, as a lone root can be."""

    def change(contract: BoosterContract) -> BoosterContract:
        def step(nodes: Nodes) -> Range:
            low, high = contract.learner.step(nodes)
            is_light = nodes.sums.hessian - nodes.errors.hessian < least
            return Range(np.where(is_light, np.minimum(low, 0), low), np.where(is_light, np.maximum(high, 0), high))

        return with_steps(contract, step=step)

    return change


def _thresholds_may_round_down(contract: BoosterContract) -> BoosterContract:
    """Between two float32s in a row, the midpoint can round to the lower, and the test is `<`.

    The lower value then goes right, though the gain counted it on the left. XGBoost guards against that only in the
    scan that sends missing values left.
    """

    def candidates(nodes: Nodes, found: Histograms) -> Iterator[Cuts]:
        next_float = np.nextafter(found.edge.astype(np.float32), np.float32(inf))
        has_neighbour = next_float == np.append(found.edge[1:], np.nan)
        for cuts in contract.learner.candidates(nodes, found):
            yield cuts
            slips = has_neighbour[cuts.last_on_the_left]
            if slips.any():
                cuts = cuts.take(np.flatnonzero(slips & ~(cuts.missing_left & cuts.has_missing)))
                rows = cuts.left.rows - found.sums.rows[cuts.last_on_the_left]
                yield evolve(cuts, left=cuts.left._replace(rows=rows), is_certain=np.zeros(len(rows), bool))

    return with_steps(contract, candidates=candidates)


def wrong_hessians(nodes: Nodes, _: Scores) -> Remarks:
    """The sum of hessians that the model has stored for a node must be that of the rows that reach it."""
    stored, found = nodes.tree.weight, nodes.sums.hessian
    is_right = np.abs(stored - found) <= nodes.errors.hessian + ROUNDING * found + 1e-16 * nodes.sums.rows
    for node in nodes.from_the_top[~is_right[nodes.from_the_top]].tolist():
        message = f"the model's hessians add up to {stored[node]:.7g} here, but the table's to {found[node]:.7g}"
        yield node, Finding("wrong_counts", "14.4", message, stored.item(node), found.item(node))


def default_sides(cells: Floats, tree_method: str) -> Change:
    """The first scan sends missing values right. `exact` skips it if the column is complete or has only one value."""
    has_one_value = np.fmin.reduce(cells, axis=1) == np.fmax.reduce(cells, axis=1)
    goes_left = (~np.isnan(cells).any(axis=1) | has_one_value) & (tree_method == "exact")
    return rules.first_scan_decides(dict(enumerate(goes_left.tolist())))
