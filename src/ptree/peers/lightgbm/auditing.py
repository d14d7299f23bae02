"""The audit of a LightGBM model."""

from collections.abc import Iterator, Mapping
from math import exp
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.data.ids import with_ids
from ptree.peers.boosting import gradients, rules, unreplayed
from ptree.peers.boosting.lost import Lost, allowing_for_lost_settings
from ptree.peers.boosting.replay import Boosting, audit_of
from ptree.peers.boosting.unreplayed import Unknown
from ptree.peers.lightgbm import contract, lost
from ptree.peers.lightgbm.bins import Binning, binning
from ptree.peers.lightgbm.loading import LINKS, booster_of
from ptree.peers.lightgbm.parameters import DEFAULTS, parameters
from ptree.peers.loading import read
from ptree.peers.report import ModelAudit
from ptree.peers.stored import StoredModel
from ptree.peers.training import TrainingRows, class_weights, in_float32, training_rows
from ptree.tree.schema import Discrete

EPSILON = float(np.float32(1e-15))
"""LightGBM keeps a probability this far from 0 and 1, and takes a smaller base score for 0."""

CAUSES = (
    "the model was fitted with an init_score: pass init_score= with the same numbers",
    "the model took its bins from another table, as it does with reference=, subset() or cv()",
)

UNREPLAYED = {
    **dict.fromkeys(["boosting", "sigmoid", "reg_sqrt", "linear_tree", "use_quantized_grad"], unreplayed.GRADIENTS),
    **dict.fromkeys(["bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction"], unreplayed.ROWS),
    "data_sample_strategy": unreplayed.ROWS,
    **dict.fromkeys(["monotone_constraints", "path_smooth"], unreplayed.STEPS),
    **dict.fromkeys(["device_type", "tree_learner"], unreplayed.GRADIENTS),
    **dict.fromkeys(["extra_trees", "feature_contri", "cegb_penalty_split"], unreplayed.CANDIDATES),
    **dict.fromkeys(["cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"], unreplayed.CANDIDATES),
    **dict.fromkeys(["forcedsplits_filename", "forcedbins_filename"], unreplayed.CANDIDATES),
    "interaction_constraints": unreplayed.FEATURES,
}
"""The parameters that can be replayed only at their defaults, with what each hides otherwise."""


def audit_model(model: Any, data: Dataset[object], given: Mapping[str, object]) -> ModelAudit:
    stored = read(model, _category_columns(model, data))
    params = parameters(stored.document, {"class_weight": getattr(model, "class_weight", None), **given})
    rows = _as_lightgbm_sees(training_rows(stored, data), params)

    def audited(unknown: Lost) -> ModelAudit:
        result = audit_of(type(model).__name__, _boosting(stored, rows, params, unknown))
        if not result.findings:
            return result
        # LightGBM rounds an array of integers to float32, but not a frame of them. The table does not say which it was.
        rounded = in_float32(rows.cells)
        if (rows.cells % 1 == 0).all() and (rounded != rows.cells).any():
            as_array = audit_of(type(model).__name__, _boosting(stored, rows._replace(cells=rounded), params, unknown))
            return result if as_array.findings else as_array
        return result

    def lost_gradients(_: ModelAudit) -> Lost:
        """Class weights move the base score, so they are looked for first."""
        if rows.schema.classes and not hasattr(model, "class_weight") and "class_weight" not in given:
            are_rows_sampled = unreplayed.ROWS in dict(_unreplayed(stored, params)).values()
            if found := lost.class_weight(stored, rows, are_rows_sampled):
                return found
        if "init_score" in given:
            return {}
        return lost.init_score(stored, _average_margins(rows, params, len(stored.start)))

    return allowing_for_lost_settings(audited, lambda _: lost.bins(stored, rows.cells, params), lost_gradients)


def _category_columns(model: Any, data: Dataset[object]) -> list[str] | None:
    """The columns that had the type `category` in training, if the table shows them."""
    discrete = [each for each in with_ids(data).schema.features if isinstance(each, Discrete)]
    names = [each.name for each in discrete if not all(isinstance(value, bool) for value in each.values)]
    return names if data.named and len(names) == len(booster_of(model).pandas_categorical or ()) else None


def _as_lightgbm_sees(rows: TrainingRows, params: Mapping[str, Any]) -> TrainingRows:
    weights = rows.weights
    if classes := rows.schema.classes:
        weights = weights * class_weights(params.get("class_weight"), np.array(classes)[rows.targets.astype(np.intp)])
    return rows._replace(targets=in_float32(rows.targets), weights=in_float32(weights))


def _boosting(stored: StoredModel, rows: TrainingRows, params: Mapping[str, Any], already_unknown: Lost) -> Boosting:
    outputs, categorical = len(stored.start), _bins_of_categorical_features(stored)
    bins = binning(rows.cells, list(categorical), params, stored.thresholds_by_feature())
    if lost.OTHER_BINS in already_unknown.values():
        usable = sum(info != "none" for info in str(stored.document["feature_infos"]).split(" "))
        bins = Binning(bins.cells if params["zero_as_missing"] else rows.cells, [None] * len(rows.cells), usable, 0)
    draws = contract.feature_draws(params, bins.usable)
    unknown = dict([*already_unknown.items(), *_unreplayed(stored, params), *unreplayed.categorical(rows, categorical)])

    # LightGBM starts from the margins of the mean target, and adds them to the leaves of its first trees.
    average = _average_margins(rows, params, outputs)
    base_score = average * (params["boost_from_average"] and "init_score" not in params)
    first = [evolve(tree, value=tree.value - score) for tree, score in zip(stored.trees, base_score, strict=False)]
    start = base_score[:, None]
    if "init_score" in params:
        start = gradients.margins_given("init_score", params["init_score"], outputs, len(rows.targets))

    return Boosting(
        rows=rows._replace(cells=bins.cells, weights=rows.weights * _label_weights(rows.targets, params)),
        trees=[*first, *stored.trees[outputs:]],
        outputs=stored.outputs,
        trees_per_round=outputs,
        start=start,
        loss=_loss(params, outputs) or gradients.squared_error,
        rules=[
            *contract.growth(params, bins, categorical),
            rules.lone_leaf_adds(np.abs(average - base_score).max()),  # a first tree with no split has the average
            contract.leaves_within(2.0**-40 * (np.abs(base_score).max() + np.abs(rows.targets).mean())),
            rules.sampled_twice(draws),
            rules.objecting(rules.unreached_leaves if unreplayed.ROWS in unknown.values() else rules.wrong_row_counts),
        ],
        unreplayed=unknown,
        chance=draws.in_words(),
        causes=CAUSES,
    )


def _bins_of_categorical_features(stored: StoredModel) -> dict[int, int]:
    """The model lists their bins, as in "-1:2:0". It describes a numeric feature by its range, as in "[0:2.5]"."""
    infos = str(stored.document["feature_infos"]).split(" ")
    return {j: info.count(":") + 1 for j, info in enumerate(infos) if not info.startswith(("[", "none"))}


def _loss(params: Mapping[str, Any], outputs: int) -> gradients.Loss | None:
    losses = {
        "regression": gradients.squared_error,
        "binary": gradients.logistic,
        "cross_entropy": gradients.logistic,
        "multiclass": gradients.with_hessians_scaled(gradients.softmax, outputs / max(1, outputs - 1)),
        "poisson": gradients.with_hessians_scaled(gradients.tweedie(1), exp(params["poisson_max_delta_step"])),
        "gamma": gradients.tweedie(2),
        "tweedie": gradients.tweedie(params["tweedie_variance_power"]),
    }
    return losses.get(params["objective"])


def _average_margins(rows: TrainingRows, params: Mapping[str, Any], outputs: int) -> Floats:
    link = LINKS.get(params["objective"], "identity")
    targets = rows.targets == np.arange(outputs)[:, None] if outputs > 1 else rows.targets[None]
    means = np.average(targets, axis=1, weights=rows.weights)
    margins = gradients.margins_for(
        means.clip(EPSILON, 1 - EPSILON) if link in ("logistic", "softmax") else means, link
    )
    return np.where(np.abs(margins) > EPSILON, margins, 0)


def _label_weights(targets: Floats, params: Mapping[str, Any]) -> Floats:
    """What `is_unbalance` and `scale_pos_weight` multiply each row's weight by. They do not move the base score."""
    if params["objective"] != "binary":
        return np.ones(len(targets))
    counts = np.array([(targets <= 0).sum(), (targets > 0).sum()])
    by_class = counts.max() / counts if params["is_unbalance"] and counts.all() else np.ones(2)
    return np.where(targets > 0, float(by_class[1] * params["scale_pos_weight"]), float(by_class[0]))


def _unreplayed(stored: StoredModel, params: Mapping[str, Any]) -> Iterator[tuple[str, Unknown]]:
    """Each setting that the audit cannot replay, with what it hides."""
    if _loss(params, len(stored.start)) is None:
        yield f"objective={params['objective']!r}", unreplayed.GRADIENTS
    for name, unknown in UNREPLAYED.items():
        is_switched_off = name.endswith("bagging_fraction") and params["bagging_freq"] <= 0
        if params[name] != DEFAULTS[name] and not is_switched_off:
            yield f"{name}={params[name]!r}", unknown

    # Each tree after the first round records its own learning rate, and the parameters have only the last.
    document: Any = stored.document
    later = list(zip(stored.trees, document["shrinkages"], strict=True))[len(stored.start) :]
    if len({rate for tree, rate in later if len(tree.left) > 1}) > 1 and params["boosting"] == "gbdt":
        yield "a learning_rate that differs from tree to tree", unreplayed.STEPS
    if not document["parameters"]:
        yield "a model file without its parameters", unreplayed.GRADIENTS
