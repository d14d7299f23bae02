"""The audit of a LightGBM model."""

from collections.abc import Mapping
from math import exp
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.peers.boosting import gradients, rules, unreplayed
from ptree.peers.boosting.replay import Boosting, audit_of
from ptree.peers.lightgbm import contract
from ptree.peers.lightgbm.bins import binning
from ptree.peers.lightgbm.loading import LINKS
from ptree.peers.lightgbm.parameters import DEFAULTS, parameters
from ptree.peers.loading import read
from ptree.peers.report import ModelAudit
from ptree.peers.stored import StoredModel
from ptree.peers.training import TrainingRows, class_weights, in_float32, training_rows

LEAST_PROBABILITY = float(np.float32(1e-15))

CAUSES = (
    "the model was fitted with an init_score, or was saved after a class_weight: pass init_score= or class_weight=",
    "the model took its bins from another table, as it does with reference=, subset() or cv()",
)


def audit_model(model: Any, data: Dataset[object], given: Mapping[str, object]) -> ModelAudit:
    stored = read(model)
    params = parameters(stored.document, {"class_weight": getattr(model, "class_weight", None), **given})
    rows = training_rows(stored, data)
    weights = rows.weights * class_weights(
        params.get("class_weight"),
        np.array(rows.schema.classes or [0])[rows.targets.astype(np.intp) * bool(rows.schema.classes)],
    )
    rows = rows._replace(targets=in_float32(rows.targets), weights=in_float32(weights))

    bin_counts = _categorical_bins(stored)
    bins = binning(rows.cells, list(bin_counts), params, stored.trees)
    outputs, loss = len(stored.start), _loss(params, len(stored.start))
    average = _average_margins(rows, params, outputs)
    base_score = average * (params["boost_from_average"] and "init_score" not in params)
    start = base_score[:, None]
    if "init_score" in params:
        start = gradients.margins_given("init_score", params["init_score"], outputs, len(rows.targets))
    trees = [
        *(evolve(tree, value=tree.value - score) for tree, score in zip(stored.trees, base_score, strict=False)),
        *stored.trees[outputs:],
    ]

    features, unusable = len(rows.cells), len(rows.cells) - bins.usable
    for_the_tree = _drawn(params["feature_fraction"], bins.usable)
    at_a_node = _drawn(params["feature_fraction_bynode"], for_the_tree)
    unknown = _unreplayed(stored, params, loss) | unreplayed.categorical([rows.schema.names[j] for j in bin_counts])
    composed = [
        rules.binned(bins.cells, bins.edges),
        *contract.growth(params),
        rules.lone_leaf_adds(np.abs(average - base_score).max()),  # even without boost_from_average
        contract.smoothed_below(
            [j for j, count in bin_counts.items() if count > params["max_cat_to_onehot"]], params["cat_l2"]
        ),
        contract.steps_within(2.0**-40 * (np.abs(base_score).max() + np.abs(rows.targets).mean())),
        rules.only_if(not params["forcedbins_filename"], rules.thresholds_at(bins.edges)),
        rules.sampled_twice(for_the_tree + unusable, at_a_node + unusable, features),
        rules.objecting(rules.unreached_leaves if unreplayed.ROWS in unknown.values() else rules.wrong_row_counts),
    ]
    boosting = Boosting(
        rows=rows._replace(cells=bins.cells, weights=rows.weights * _label_weights(rows.targets, params)),
        trees=trees,
        outputs=stored.outputs,
        trees_per_round=outputs,
        start=start,
        loss=loss or gradients.squared_error,
        rules=composed,
        unreplayed=unknown,
        chance=rules.feature_draws_in_words(for_the_tree, at_a_node, bins.usable),
        causes=CAUSES,
    )
    return audit_of(type(model).__name__, boosting)


def _categorical_bins(stored: StoredModel) -> dict[int, int]:
    """The number of bins of each categorical feature. A numeric one is described by its range, as in "[0:2.5]"."""
    infos = str(stored.document["feature_infos"]).split(" ")
    return {j: info.count(":") + 1 for j, info in enumerate(infos) if not info.startswith(("[", "none"))}


def _drawn(share: float, of: int) -> int:
    return max(1, int(share * of + 0.5))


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
    """The margins of the mean target. LightGBM adds them to the leaves of its first trees."""
    targets = rows.targets == np.arange(outputs)[:, None] if outputs > 1 else rows.targets[None]
    means: Floats = np.average(targets, axis=1, weights=rows.weights)
    link = LINKS.get(params["objective"], "identity")
    if link == "logistic":
        means = means.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        return np.asarray(np.log(means / (1 - means)))
    return (
        means
        if link == "identity"
        else np.asarray(np.log(np.maximum(means, LEAST_PROBABILITY if outputs > 1 else 1e-300)))
    )


def _label_weights(targets: Floats, params: Mapping[str, Any]) -> Floats:
    """What `is_unbalance` and `scale_pos_weight` multiply each row's weight by. They do not move the base score."""
    if params["objective"] != "binary":
        return np.ones(len(targets))
    counts = np.array([(targets <= 0).sum(), (targets > 0).sum()])
    by_class = counts.max() / counts if params["is_unbalance"] and counts.all() else np.ones(2)
    return np.asarray(np.where(targets > 0, by_class[1] * params["scale_pos_weight"], by_class[0]))


def _unreplayed(
    stored: StoredModel, params: Mapping[str, Any], loss: gradients.Loss | None
) -> dict[str, unreplayed.Unknown]:
    fractions = [name for name in params if name.endswith("bagging_fraction") and params["bagging_freq"] > 0]
    by_setting = {
        "boosting": unreplayed.GRADIENTS,
        "sigmoid": unreplayed.GRADIENTS,
        "reg_sqrt": unreplayed.GRADIENTS,
        "linear_tree": unreplayed.GRADIENTS,
        "use_quantized_grad": unreplayed.GRADIENTS,
        "data_sample_strategy": unreplayed.ROWS,
        **dict.fromkeys(fractions, unreplayed.ROWS),
        **dict.fromkeys(["monotone_constraints", "path_smooth", "device_type", "tree_learner"], unreplayed.STEPS),
        **dict.fromkeys(
            ["extra_trees", "feature_contri", "forcedsplits_filename", "forcedbins_filename"], unreplayed.CANDIDATES
        ),
        **dict.fromkeys([name for name in params if name.startswith("cegb_penalty")], unreplayed.CANDIDATES),
        "interaction_constraints": unreplayed.FEATURES,
    }
    found = {
        f"{name}={params[name]!r}": unknown for name, unknown in by_setting.items() if params[name] != DEFAULTS[name]
    }
    return found if loss else {f"objective={params['objective']!r}": unreplayed.GRADIENTS, **found}
