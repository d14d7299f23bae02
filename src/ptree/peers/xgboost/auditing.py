"""The audit of an XGBoost model."""

from collections.abc import Mapping
from math import exp
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.peers.boosting import gradients, rules, unreplayed
from ptree.peers.boosting.contract import Change
from ptree.peers.boosting.replay import Boosting, audit_of
from ptree.peers.boosting.unreplayed import Unknown
from ptree.peers.loading import read
from ptree.peers.report import ModelAudit
from ptree.peers.stored import StoredModel
from ptree.peers.training import TrainingRows, in_float32, training_rows
from ptree.peers.xgboost import contract
from ptree.peers.xgboost.loading import LINKS, last_below
from ptree.peers.xgboost.lost import NO_LIMITS, hidden_by, likely_tree_method
from ptree.peers.xgboost.parameters import parameters
from ptree.tree.schema import Discrete

LARGEST_SUM = 1e18
"""XGBoost squares a sum of gradients into a float32, which overflows soon after this."""

CAUSES = (
    "the model was fitted on a sparse matrix, whose zeros XGBoost takes for missing values: pass missing=0",
    "the model was fitted with a base_margin: pass base_margin= with the same numbers",
    "the model was fitted with an objective function of its own, which a Booster does not record",
)


def audit_model(model: Any, data: Dataset[object], params: Mapping[str, object], *more: Change) -> ModelAudit:
    """`more` are rules to apply after XGBoost's own."""
    stored = read(model)
    rows = training_rows(stored, data)
    known, lost = parameters(model, params)
    if "tree_method" in lost:
        known["tree_method"] = likely_tree_method(stored.trees, in_float32(rows.cells))

    def audited(settings: Mapping[str, Any], unknown: Mapping[str, Unknown]) -> ModelAudit:
        boosting = _boosting(stored, rows, settings, unknown)
        return audit_of(type(model).__name__, evolve(boosting, rules=[*boosting.rules, *more]))

    result = audited(known, {})
    if result.outcome != "fail" or not lost:
        return result
    # The defaults do not explain this model, but the parameters that its file has lost may.
    no_limits = {name: value for name, value in NO_LIMITS.items() if name in lost}
    return audited(known | no_limits, hidden_by(lost, result))


def _boosting(
    stored: StoredModel, rows: TrainingRows, params: Mapping[str, Any], lost: Mapping[str, Unknown]
) -> Boosting:
    rows, start, loss = _as_xgboost_sees(rows, params), _start(stored, params, len(rows.targets)), _loss(params)
    unknown = {**lost, **_unreplayed(stored, rows, params, start)}
    composed = contract.growth(params)
    if params["tree_method"] == "exact":
        composed += contract.exact(params, rows.cells)
    elif (
        params["tree_method"] in ("auto", "hist")
        and params["device"] == "cpu"
        and params["max_bin"]
        and not params["updater"]
    ):
        cells, edges = _quantiles(rows, int(params["max_bin"]))
        rows = rows._replace(cells=cells)
        composed += contract.hist(params, cells, edges)

    features = len(rows.cells)
    for_the_tree, at_a_node = contract.feature_draws(params, features)
    composed.append(rules.sampled_twice(for_the_tree, at_a_node, features))
    knows_gradients = all(each.knows_gradients for each in unknown.values())
    composed.append(rules.objecting(contract.wrong_hessians if knows_gradients else rules.unreached_leaves))
    if not any(each.hides for each in unknown.values()):
        composed.append(contract.default_sides(_default_sides(rows.cells) & (params["tree_method"] == "exact")))

    is_positive = rows.targets == 1
    return Boosting(
        rows=rows._replace(
            weights=in_float32(rows.weights * np.where(is_positive, in_float32(params["scale_pos_weight"]), 1))
        ),
        trees=stored.trees,
        outputs=stored.outputs,
        trees_per_round=len(stored.start) * int(params["num_parallel_tree"]),
        start=start,
        margin_type=np.float32,
        loss=loss or gradients.squared_error,
        # Margins are added in float32 here just as XGBoost adds them, so only an exponential can differ.
        loss_error=0 if loss is gradients.squared_error else 2.0**-22,
        rules=composed,
        unreplayed=unknown,
        chance=rules.feature_draws_in_words(for_the_tree, at_a_node, features),
        causes=CAUSES,
    )


def _as_xgboost_sees(rows: TrainingRows, params: Mapping[str, Any]) -> TrainingRows:
    cells = in_float32(rows.cells)
    for feature, row in np.argwhere(np.isinf(cells))[:1].tolist():
        raise PtreeError(
            f"{rows.cells[feature, row]} in {rows.schema.names[feature]!r} is too large for XGBoost's float32"
        )
    if LINKS.get(params["objective"]) == "logistic" and ((rows.targets < 0) | (rows.targets > 1)).any():
        raise PtreeError("the logistic loss needs a target from 0 to 1; give the target that the model was fitted on")
    cells[cells == in_float32(params.get("missing", np.nan))] = np.nan
    return TrainingRows(rows.schema, cells, in_float32(rows.targets), in_float32(rows.weights))


def _default_sides(cells: Floats) -> Any:
    """The exact method scans a column from the right alone if it is complete, or if it has only one value."""
    return ~np.isnan(cells).any(axis=1) | (np.fmin.reduce(cells, axis=1) == np.fmax.reduce(cells, axis=1))


def _quantiles(rows: TrainingRows, max_bin: int) -> tuple[Floats, rules.Edges]:
    """The edges of the bins, from XGBoost's own sketch of the table; and the cells, kept within the outer edges."""
    from xgboost import QuantileDMatrix

    starts, cuts = QuantileDMatrix(rows.cells.T, weight=rows.weights, max_bin=max(2, max_bin)).get_quantile_cut()
    by_feature = np.split(last_below(cuts), starts[1:-1].astype(np.intp))
    cells, edges = rows.cells.copy(), list[Floats | None]()
    for column, feature, own in zip(cells, rows.schema.features, by_feature, strict=True):
        edges.append(None if isinstance(feature, Discrete) else own)
        if len(own) and not isinstance(feature, Discrete):  # the sketch leaves out the rows of weight 0
            column.clip(np.nextafter(own[0], np.inf), own[-1], out=column)
    return cells, edges


def _start(stored: StoredModel, params: Mapping[str, Any], rows: int) -> Floats:
    if "base_margin" in params:
        return gradients.margins_given("base_margin", params["base_margin"], len(stored.start), rows)
    saved: Any = stored.document["learner_model_param"]
    own = in_float32(saved["base_score"].strip("[]").split(","))
    score = in_float32(params.get("base_score", own)).ravel()
    if len(score) in (1, len(own)) and (score == own).all():
        return np.array(stored.start)[:, None]
    with np.errstate(all="ignore"):
        margins = {"logistic": np.log(score / (1 - score)), "exp": np.log(score)}.get(
            LINKS.get(params["objective"], ""), score
        )
    if len(score) not in (1, len(stored.start)) or not np.isfinite(margins).all():
        raise PtreeError(f"base_score={params['base_score']!r} is not a prediction that this model can start from")
    return margins[:, None] + np.zeros((len(stored.start), 1))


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
) -> dict[str, Unknown]:
    def setting(name: str) -> str:
        return f"{name}={params.get(name)!r}"

    def has_constraint(name: str) -> bool:
        return any(character in str(params[name]) for character in "123456789")

    schedules = [each for each in params.get("callbacks", ()) if type(each).__name__ == "LearningRateScheduler"]
    too_large = (
        params["objective"] == "reg:squarederror" and (rows.weights * np.abs(rows.targets - start)).sum() > LARGEST_SUM
    )
    conditions = [
        (_loss(params) is None, setting("objective"), unreplayed.GRADIENTS),
        (set(stored.scales) != {1}, "booster='dart'", unreplayed.GRADIENTS),
        (params["subsample"] < 1, f"subsample={params['subsample']:.6g}", unreplayed.ROWS),
        (has_constraint("monotone_constraints"), "monotone_constraints", unreplayed.STEPS),
        (has_constraint("interaction_constraints"), "interaction_constraints", unreplayed.FEATURES),
        (params["tree_method"] not in ("auto", "hist", "exact"), setting("tree_method"), unreplayed.CANDIDATES),
        (params["device"] != "cpu", setting("device"), unreplayed.STEPS),
        (params["updater"] or params["process_type"] != "default", setting("updater"), unreplayed.STEPS),
        (schedules, "a LearningRateScheduler among the callbacks", unreplayed.STEPS),
        (params["reg_alpha"] and params["max_delta_step"], "reg_alpha with max_delta_step", unreplayed.CANDIDATES),
        (too_large, "a target whose gains overflow float32", unreplayed.CANDIDATES),
    ]
    return {name: unknown for applies, name, unknown in conditions if applies} | unreplayed.categorical(
        [each.name for each in rows.schema.features if isinstance(each, Discrete)]
    )
