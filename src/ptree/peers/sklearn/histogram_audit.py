"""The audit of scikit-learn's HistGradientBoosting."""

from collections.abc import Iterator, Mapping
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
from ptree.peers.boosting.unreplayed import Unknown
from ptree.peers.inputs import is_within
from ptree.peers.loading import read
from ptree.peers.report import ModelAudit
from ptree.peers.training import TrainingRows, class_weights, training_rows

LEAST_HESSIAN = 1e-3
"""What each branch's hessians must add up to. No parameter sets this."""

ROUNDING = 2.0**-36
"""Gains and steps are in float64, with 1e-15 added to each sum of hessians."""

NUMBERS = "learning_rate", "l2_regularization", "min_samples_leaf", "max_features", "max_bins"
LIMITS = "max_depth", "max_leaf_nodes"


def audit_model(model: Any, data: Dataset[object], given: Mapping[str, object]) -> ModelAudit:
    stored = read(model)
    params = _parameters(model, given)

    rows = training_rows(stored, data)
    rows = rows._replace(weights=rows.weights * class_weights(params.get("class_weight"), rows.targets))
    rows, edges = _as_trained(model, params, rows, int(stored.trees[0].weight[0]))
    outputs, features = len(stored.start), len(rows.cells)
    draws = rules.Draws(features, features, max(1, ceil(params["max_features"] * features)))
    boosting = Boosting(
        rows=rows,
        trees=stored.trees,
        outputs=stored.outputs,
        trees_per_round=outputs,
        start=np.array(stored.start)[:, None],
        loss=_loss(params, outputs) or gradients.squared_error,
        rules=[*_growth(params, rows.cells, edges), rules.sampled(draws.at_a_node)],
        unreplayed=dict([*_unreplayed(params, outputs), *unreplayed.categorical(rows, rows.categorical)]),
        chance=draws.in_words(),
    )
    return audit_of(type(model).__name__, boosting)


def _parameters(model: Any, given: Mapping[str, object]) -> dict[str, Any]:
    own = model.get_params()
    for name, value in given.items():
        if name not in own:
            raise PtreeError(f"{name} is not a parameter of {type(model).__name__}")
        is_no_limit = name in LIMITS and value is None
        if name in (*NUMBERS, *LIMITS) and not is_no_limit and not is_within(value, 0):
            raise PtreeError(f"{name} must be a number, 0 or more, not {value!r}")
    return {**own, **given}


def _growth(params: Mapping[str, Any], cells: Floats, edges: rules.Edges) -> list[Change]:
    """How HistGradientBoosting grows a tree, as a composition of the shared rules."""
    has_missing, knows_loss = np.isnan(cells).sum(axis=1) > 0, _loss(params, 1) is not None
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
        _missing_follows_the_majority(~has_missing),
        rules.only_if(knows_loss, rules.first_scan_decides(dict.fromkeys(np.flatnonzero(has_missing).tolist(), False))),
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
    model: Any, params: Mapping[str, Any], rows: TrainingRows, rows_at_the_root: int
) -> tuple[TrainingRows, rules.Edges]:
    """The rows that early stopping did not hold out, and the edges of their bins. This uses private attributes.

    The edges are worked out afresh from the table, so a feature that the model could not see still competes.
    """
    from sklearn.base import clone
    from sklearn.model_selection import train_test_split
    from sklearn.utils.validation import has_fit_parameter

    try:
        share, size = params["validation_fraction"], len(rows.targets)
        if model.do_early_stopping_ and share is not None and size != rows_at_the_root:  # or it was given X_val
            classes = None if rows.schema.regression else rows.targets
            kept, _ = train_test_split(
                np.arange(size), test_size=share, stratify=classes, random_state=model._random_seed
            )
            rows = TrainingRows(rows.schema, rows.cells.take(kept, axis=1), rows.targets[kept], rows.weights[kept])

        mapper = clone(model._bin_mapper)
        mapper.set_params(n_bins=params["max_bins"] + 1, is_categorical=None, known_categories=None)
        is_weighted = hasattr(model, "_fitted_with_sw") or params.get("class_weight") is not None
        weights = {"sample_weight": rows.weights} if is_weighted and has_fit_parameter(mapper, "sample_weight") else {}
        edges = mapper.fit(rows.cells.T, **weights).bin_thresholds_
    except (AttributeError, TypeError) as error:
        raise PtreeError("this version of scikit-learn hides its bins; use one that ptree's manual lists") from error
    except ValueError as error:
        raise PtreeError(f"scikit-learn cannot fit this table ({error}); give the one that it was fitted on") from error
    return rows, [None if j in rows.categorical else each for j, each in enumerate(edges)]


def _loss(params: Mapping[str, Any], outputs: int) -> gradients.Loss | None:
    losses = {
        "squared_error": gradients.squared_error,
        "log_loss": gradients.softmax if outputs > 1 else gradients.logistic,
        "poisson": gradients.tweedie(1),
        "gamma": gradients.tweedie(2),
    }
    return losses.get(params["loss"])


def _unreplayed(params: Mapping[str, Any], outputs: int) -> Iterator[tuple[str, Unknown]]:
    """Each setting that the audit cannot replay, with what it hides."""
    if _loss(params, outputs) is None:
        yield f"loss={params['loss']!r}", unreplayed.GRADIENTS
    directions = params["monotonic_cst"]
    if np.any(list(directions.values()) if isinstance(directions, dict) else directions):
        yield "monotonic_cst", unreplayed.STEPS
    if params["interaction_cst"] is not None:
        yield "interaction_cst", unreplayed.FEATURES
