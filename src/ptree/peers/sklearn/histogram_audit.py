"""The audit of scikit-learn's HistGradientBoosting."""

from collections.abc import Mapping
from math import ceil, inf
from typing import Any

import numpy as np

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.peers.boosting import gradients, rules, unreplayed
from ptree.peers.boosting.contract import BoosterContract, Change, Remarks, Scores, with_steps
from ptree.peers.boosting.newton import Newton
from ptree.peers.boosting.nodes import Nodes
from ptree.peers.boosting.replay import Boosting, audit_of
from ptree.peers.loading import read
from ptree.peers.report import ModelAudit
from ptree.peers.training import TrainingRows, class_weights, training_rows
from ptree.tree.schema import Discrete

LEAST_HESSIAN = 1e-3
"""What each branch's hessians must add up to. No parameter sets this."""

ROUNDING = 2.0**-36
"""Gains and steps are in float64, with 1e-15 added to each sum of hessians."""

LOSSES = {"squared_error": gradients.squared_error, "poisson": gradients.tweedie(1), "gamma": gradients.tweedie(2)}


def audit_model(model: Any, data: Dataset[object], given: Mapping[str, object]) -> ModelAudit:
    stored = read(model)
    for name in given.keys() - model.get_params().keys():
        raise PtreeError(f"{name} is not a parameter of {type(model).__name__}")
    params = {**model.get_params(), **given}

    rows = training_rows(stored, data)
    rows = rows._replace(weights=rows.weights * class_weights(params.get("class_weight"), rows.targets))
    rows, edges = _as_trained(model, params, rows, stored.trees[0].weight[0])
    outputs, features = len(stored.start), len(rows.cells)
    at_a_node = max(1, ceil(params["max_features"] * features))
    loss = (
        LOSSES.get(params["loss"])
        if rows.schema.regression
        else gradients.softmax
        if outputs > 1
        else gradients.logistic
    )
    boosting = Boosting(
        rows=rows,
        trees=stored.trees,
        outputs=stored.outputs,
        trees_per_round=outputs,
        start=np.array(stored.start)[:, None],
        loss=loss or gradients.squared_error,
        rules=[*_growth(params, rows.cells, edges), rules.sampled(at_a_node)],
        unreplayed=_unreplayed(params, loss)
        | unreplayed.categorical([each.name for each in rows.schema.features if isinstance(each, Discrete)]),
        chance=rules.feature_draws_in_words(features, at_a_node, features),
    )
    return audit_of(type(model).__name__, boosting)


def _growth(params: Mapping[str, Any], cells: Floats, edges: rules.Edges) -> list[Change]:
    """How HistGradientBoosting grows a tree, as a composition of the shared rules."""
    return [
        rules.newton_gain(Newton(params["l2_regularization"]), params["learning_rate"], ROUNDING),
        rules.lone_leaf_adds(0),
        rules.binned(cells, edges),
        rules.thresholds_at(edges),
        rules.min_branch_rows(params["min_samples_leaf"]),
        rules.min_branch_hessian(LEAST_HESSIAN),
        _any_gain_counts,
        rules.max_depth(params["max_depth"] or inf),
        rules.best_first(params["max_leaf_nodes"] or inf),
        rules.objecting(rules.wrong_row_counts),
        _missing_follows_the_majority(np.isnan(cells).sum(axis=1) == 0),
    ]


def _any_gain_counts(contract: BoosterContract) -> BoosterContract:
    """A split must gain more than 0. The root takes no step of its own, so its split need not do better than one."""

    def least_gain(nodes: Nodes) -> Floats:
        return np.where(nodes.depth == 0, -contract.learner.newton.saving(nodes.sums.gradient, nodes.sums.hessian), 0)

    return with_steps(contract, least_gain=least_gain)


def _missing_follows_the_majority(is_complete: Mask) -> Change:
    """If a feature has no missing value in training, a missing value will go to the branch that has more rows."""

    def objection(nodes: Nodes, _: Scores) -> Remarks:
        tree, rows = nodes.tree, nodes.sums.rows
        splits = nodes.splits[is_complete[tree.feature[nodes.splits]]]
        return rules.wrong_sides(nodes, splits, rows[tree.left[splits]] > rows[tree.right[splits]])

    return rules.objecting(objection)


def _as_trained(
    model: Any, params: Mapping[str, Any], rows: TrainingRows, trained_on: float
) -> tuple[TrainingRows, rules.Edges]:
    """The rows that early stopping did not hold out, and the edges of their bins.

    The edges are worked out afresh, so that the audit does not depend on the model's. This uses private attributes.
    """
    from sklearn.model_selection import train_test_split
    from sklearn.utils.validation import has_fit_parameter

    try:
        seed, mapper = model._random_seed, type(model._bin_mapper)
    except AttributeError as error:
        raise PtreeError(
            "this version of scikit-learn does not show its bins; use one that ptree's manual lists"
        ) from error
    if model.do_early_stopping_ and params["validation_fraction"] is not None and len(rows.targets) != trained_on:
        classes = None if rows.schema.regression else rows.targets
        kept, _ = train_test_split(
            np.arange(len(rows.targets)), test_size=params["validation_fraction"], stratify=classes, random_state=seed
        )
        rows = TrainingRows(rows.schema, rows.cells.take(kept, axis=1), rows.targets[kept], rows.weights[kept])

    numeric = [j for j, feature in enumerate(rows.schema.features) if not isinstance(feature, Discrete)]
    is_weighted = hasattr(model, "_fitted_with_sw") or params.get("class_weight") is not None
    weights = {"sample_weight": rows.weights} if is_weighted and has_fit_parameter(mapper, "sample_weight") else {}
    found = (
        mapper(n_bins=params["max_bins"] + 1, random_state=seed, n_threads=1)
        .fit(rows.cells[numeric].T, **weights)
        .bin_thresholds_
        if numeric
        else []
    )
    by_feature = dict(zip(numeric, found, strict=True))
    return rows, [by_feature.get(j) for j in range(len(rows.cells))]


def _unreplayed(params: Mapping[str, Any], loss: gradients.Loss | None) -> dict[str, unreplayed.Unknown]:
    monotonic = params["monotonic_cst"]
    conditions = [
        (loss is None, f"loss={params['loss']!r}", unreplayed.GRADIENTS),
        (
            monotonic is not None and np.any([*monotonic.values()] if isinstance(monotonic, dict) else monotonic),
            "monotonic_cst",
            unreplayed.STEPS,
        ),
        (params["interaction_cst"] is not None, "interaction_cst", unreplayed.FEATURES),
    ]
    return {name: unknown for applies, name, unknown in conditions if applies}
