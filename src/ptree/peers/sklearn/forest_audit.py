"""The audit of scikit-learn's single trees, RandomForest and ExtraTrees."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.oracle.auditing.audit import Audit
from ptree.oracle.auditing.findings import Finding
from ptree.peers.report import ModelAudit, audited_in_turn
from ptree.peers.sklearn import gradient_audit
from ptree.peers.sklearn.loading import family_of
from ptree.peers.sklearn.routing import route
from ptree.peers.sklearn.training import Training, training_of
from ptree.peers.sklearn.tree_audit import audit_of, size_findings, what_is_chance, what_is_checked
from ptree.peers.training import class_weights

CONSTRAINED = (
    "monotonic_cst changes the splits and the leaves, so only the rows of each node and the limits are checked"
)

ROW_ORDER = "the rows are in another order, which changes each tree's bootstrap sample"


def audit_model(model: Any, data: Dataset[object], params: Mapping[str, object]) -> ModelAudit:
    """Audit each tree on its own sample of the rows."""
    if family_of(model) == "GradientBoosting":
        return gradient_audit.audit_model(model, data, params)
    training = training_of(model, data, params)
    is_constrained = training.settings.get("monotonic_cst") is not None
    samples = model.estimators_samples_ if training.settings.get("bootstrap") else None

    def audits() -> Iterator[Audit]:
        for number, tree in enumerate(training.stored.trees):
            drawn = None if samples is None else samples[number]
            if drawn is not None and (mismatch := _other_size(training, drawn)):
                yield audit_of(tree, [mismatch.at(None, training.table.schema)])
                continue
            table = evolve(training.table, weights=_weights(training, drawn, family_of(model) != "DecisionTree"))
            routed = route(tree, table)
            if is_constrained:
                yield audit_of(tree, size_findings(training.growing(number), tree, table, routed, is_sample=False))
            else:
                yield audit_of(tree, training.findings(number, tree, table, routed))

    growing = training.growing(0)
    checked = "the counts and the answer of each node", *what_is_checked(growing)
    return ModelAudit(
        model=type(model).__name__,
        trees=audited_in_turn(audits(), len(training.stored.trees)),
        nodes=sum(len(tree.left) for tree in training.stored.trees),
        checked=() if is_constrained else checked,
        chance=("the rows that each tree draws",) * (samples is not None) + what_is_chance(growing),
        undecided=(CONSTRAINED,) * is_constrained,
        causes=(ROW_ORDER,) * (samples is not None) + training.causes,
    )


def _other_size(training: Training, drawn: Any) -> Finding | None:
    """A bootstrap sample shows how many rows the model was fitted on."""
    rows = len(training.table)
    if drawn.max() < rows and (len(drawn) == rows or training.settings["max_samples"] is not None):
        return None
    return Finding("wrong_counts", "6", f"the tree's sample was not drawn from a table of {rows:,} rows")


def _weights(training: Training, drawn: Any, is_forest: bool) -> Floats:
    """The weight of each row in one tree. `drawn` is the tree's bootstrap sample, if it has one."""
    table, class_weight = training.table, training.settings.get("class_weight")
    ones, is_before_1_9 = np.ones(len(table)), training.version < (1, 9)
    times = ones if drawn is None else np.bincount(drawn, minlength=len(table)).astype(np.float64)
    if class_weight == "balanced_subsample" and drawn is not None:
        return times * (table.weights if is_before_1_9 else 1) * _balancing(table, times)
    if drawn is not None and not is_before_1_9:
        return times  # the weights of rows and classes have become the chances of being drawn
    if class_weight in ("balanced", "balanced_subsample"):
        return times * table.weights * _balancing(table, table.weights if is_forest and not is_before_1_9 else ones)
    labels = np.array(table.classes)[table.targets] if table.classes else table.numbers
    return times * table.weights * class_weights(class_weight, labels)


def _balancing(table: Dataset[object], weights: Floats) -> Floats:
    """For each row, the factor that gives all the classes an equal share of these weights."""
    of_class = np.bincount(table.targets, weights)
    factors = np.divide(weights.sum() / np.count_nonzero(of_class), of_class, where=of_class > 0, out=0 * of_class)
    return np.asarray(factors[table.targets])
