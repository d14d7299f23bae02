"""The audit of an XGBoost model."""

from collections.abc import Iterator, Mapping
from math import exp
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.peers.boosting import gradients, rules, unreplayed
from ptree.peers.boosting.contract import Change
from ptree.peers.boosting.lost import Lost, allowing_for_lost_settings
from ptree.peers.boosting.replay import Boosting, audit_of
from ptree.peers.boosting.unreplayed import Unknown
from ptree.peers.loading import read
from ptree.peers.report import ModelAudit
from ptree.peers.stored import StoredModel
from ptree.peers.training import TrainingRows, in_float32, training_rows
from ptree.peers.xgboost import contract, lost
from ptree.peers.xgboost.loading import LINKS, last_below
from ptree.peers.xgboost.parameters import parameters

LARGEST_SUM = 1e19
"""XGBoost squares a sum of gradients into a float32, which overflows soon after this."""

SPARSE = "the model was fitted on a sparse matrix, whose zeros XGBoost takes for missing values: pass missing=0"
OTHER_CAUSES = (
    "the model was fitted with a base_margin: pass base_margin= with the same numbers",
    "the model was trained with an objective function, or it was read from a file and has lost its parameters",
)


def audit_model(model: Any, data: Dataset[object], given: Mapping[str, object], *more: Change) -> ModelAudit:
    """`more` are rules to apply after XGBoost's own."""
    stored = read(model)
    params, is_from_a_file, unstated = parameters(model, given)
    rows = _as_xgboost_sees(training_rows(stored, data), params)
    if is_from_a_file and "tree_method" in unstated:
        params["tree_method"] = lost.likely_tree_method(stored.trees, rows.cells)

    def audited(unknown: Lost) -> ModelAudit:
        boosting = _boosting(stored, rows, params, unknown)
        return audit_of(type(model).__name__, evolve(boosting, rules=[*boosting.rules, *more]))

    def was_saved(failed: ModelAudit) -> bool:
        return is_from_a_file or lost.contradicts_the_defaults(stored, failed, unstated)

    return allowing_for_lost_settings(
        audited,
        lambda failed: lost.bins(failed) if was_saved(failed) else {},
        lambda _: lost.objective(stored, _boosting(stored, rows, params, {})),
        lambda failed: lost.growth(unstated, failed) if was_saved(failed) else {},
    )


def _as_xgboost_sees(rows: TrainingRows, params: Mapping[str, Any]) -> TrainingRows:
    cells = in_float32(rows.cells)
    for feature, row in np.argwhere(np.isinf(cells))[:1].tolist():
        value, name = rows.cells[feature, row], rows.schema.names[feature]
        raise PtreeError(f"the value {value} of {name!r} is too large for XGBoost's float32")
    if LINKS.get(params["objective"]) == "logistic" and ((rows.targets < 0) | (rows.targets > 1)).any():
        raise PtreeError("the logistic loss needs a target from 0 to 1; give the target that the model was fitted on")
    cells[cells == in_float32(params.get("missing", np.nan))] = np.nan
    return TrainingRows(rows.schema, cells, in_float32(rows.targets), in_float32(rows.weights))


def _boosting(stored: StoredModel, rows: TrainingRows, params: Mapping[str, Any], already_unknown: Lost) -> Boosting:
    start, loss = _start(stored, params, len(rows.targets)), _loss(params)
    unknown = {**already_unknown, **dict(_unreplayed(stored, rows, params, start))}
    cells, method = _tree_method(stored, rows, params, knows_bins=lost.OTHER_BINS not in unknown.values())
    draws = contract.feature_draws(params, len(cells))
    knows_gradients = all(each.knows_gradients for each in unknown.values())
    knows_everything = not any(each.hides for each in unknown.values())
    class_weights = np.where(rows.targets == 1, in_float32(params["scale_pos_weight"]), 1)
    return Boosting(
        rows=rows._replace(cells=cells, weights=in_float32(rows.weights * class_weights)),
        trees=stored.trees,
        outputs=stored.outputs,
        trees_per_round=len(stored.start) * int(params["num_parallel_tree"]),
        start=start,
        margin_type=np.float32,
        loss=loss or gradients.squared_error,
        # The replay adds margins in float32, just as XGBoost does, so only an exponential can differ.
        loss_error=0 if loss is gradients.squared_error else 2.0**-22,
        rules=[
            *contract.growth(params),
            *method,
            rules.sampled_twice(draws),
            rules.objecting(contract.wrong_hessians if knows_gradients else rules.unreached_leaves),
            rules.only_if(knows_everything, contract.default_sides(cells, params["tree_method"])),
        ],
        unreplayed=unknown,
        chance=draws.in_words(),
        causes=[SPARSE, *OTHER_CAUSES] if (rows.cells == 0).any() else OTHER_CAUSES,
    )


def _tree_method(
    stored: StoredModel, rows: TrainingRows, params: Mapping[str, Any], knows_bins: bool
) -> tuple[Floats, list[Change]]:
    """The cells as the tree method sees them, and its rules."""
    if params["tree_method"] == "exact":
        return rows.cells, contract.exact(params, rows.cells)
    if params["tree_method"] not in ("auto", "hist") or params["device"] != "cpu" or params["updater"]:
        return rows.cells, []
    if knows_bins:
        cells, edges = _quantiles(rows, int(params["max_bin"]))
    else:
        cells, edges = rows.cells, stored.thresholds_by_feature()
    return cells, contract.hist(params, cells, [None if j in rows.categorical else e for j, e in enumerate(edges)])


def _quantiles(rows: TrainingRows, max_bin: int) -> tuple[Floats, list[Floats]]:
    """The edges of the bins, from XGBoost's own sketch of the table; and the cells, kept within the outer edges."""
    from xgboost import QuantileDMatrix

    starts, cuts = QuantileDMatrix(rows.cells.T, weight=rows.weights, max_bin=max(2, max_bin)).get_quantile_cut()
    cells, edges = rows.cells.copy(), np.split(last_below(cuts), starts[1:-1].astype(np.intp))
    for j, own in enumerate(edges):
        if len(own) and j not in rows.categorical:  # the sketch leaves out rows of weight 0, which may lie outside
            cells[j] = cells[j].clip(np.nextafter(own[0], np.inf), own[-1])
    return cells, edges


def _start(stored: StoredModel, params: Mapping[str, Any], rows: int) -> Floats:
    """The margins before the first tree."""
    outputs = len(stored.start)
    if "base_margin" in params:
        return gradients.margins_given("base_margin", params["base_margin"], outputs, rows)
    saved: Any = stored.document["learner_model_param"]
    own = in_float32(saved["base_score"].strip("[]").split(","))
    score = in_float32(params.get("base_score", own)).ravel()
    if len(score) in (1, len(own)) and (score == own).all():
        return np.array(stored.start)[:, None]
    margins = gradients.margins_for(score, LINKS.get(params["objective"], "identity")) if outputs == 1 else score
    if len(score) not in (1, outputs) or not np.isfinite(margins).all():
        raise PtreeError(f"base_score={params['base_score']!r} is not a prediction that this model can start from")
    return margins[:, None] + np.zeros((outputs, 1))


def _loss(params: Mapping[str, Any]) -> gradients.Loss | None:
    losses = {
        "reg:squarederror": gradients.squared_error,
        **dict.fromkeys(["binary:logistic", "reg:logistic", "binary:logitraw"], gradients.logistic),
        **dict.fromkeys(["multi:softprob", "multi:softmax"], gradients.with_hessians_scaled(gradients.softmax, 2)),
        "count:poisson": gradients.with_hessians_scaled(gradients.tweedie(1), exp(params["poisson_max_delta_step"])),
        "reg:gamma": gradients.tweedie(2),
        "reg:tweedie": gradients.tweedie(params["tweedie_variance_power"]),
    }
    return losses.get(params["objective"])


def _unreplayed(
    stored: StoredModel, rows: TrainingRows, params: Mapping[str, Any], start: Floats
) -> Iterator[tuple[str, Unknown]]:
    """Each setting that the audit cannot replay, with what it hides."""
    if _loss(params) is None:
        yield f"objective={getattr(params['objective'], '__name__', params['objective'])!r}", unreplayed.GRADIENTS
    if set(stored.scales) != {1}:
        yield "booster='dart'", unreplayed.GRADIENTS
    if params["subsample"] < 1:
        yield f"subsample={params['subsample']:.6g}", unreplayed.ROWS
    if params["device"] != "cpu":
        yield f"device={params['device']!r}", unreplayed.GRADIENTS
    if params["updater"]:
        yield f"updater={params['updater']!r}", unreplayed.GRADIENTS
    if any(type(each).__name__ == "LearningRateScheduler" for each in params.get("callbacks", ())):
        yield "a LearningRateScheduler among the callbacks", unreplayed.STEPS
    if _has_a_constraint(params["monotone_constraints"]):
        yield "monotone_constraints", unreplayed.STEPS
    if _has_a_constraint(params["interaction_constraints"]):
        yield "interaction_constraints", unreplayed.FEATURES
    if params["tree_method"] not in ("auto", "hist", "exact"):
        yield f"tree_method={params['tree_method']!r}", unreplayed.CANDIDATES
    if params["reg_alpha"] and params["max_delta_step"]:  # XGBoost then leaves reg_alpha out of part of the gain
        yield "reg_alpha with max_delta_step", unreplayed.CANDIDATES
    if params["objective"] == "reg:squarederror" and (rows.weights * np.abs(rows.targets - start)).sum() > LARGEST_SUM:
        yield "a target so large that its gains overflow float32", unreplayed.CANDIDATES
    yield from unreplayed.categorical(rows, rows.categorical)


def _has_a_constraint(setting: object) -> bool:
    return any(digit in str(setting) for digit in "123456789")
