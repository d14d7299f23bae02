"""The audit of scikit-learn's GradientBoosting. Each tree is an ordinary regression tree of the negative gradients."""

from collections.abc import Iterator, Mapping
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.formats.wording import show_number
from ptree.oracle.auditing.audit import Audit
from ptree.oracle.auditing.findings import Finding
from ptree.peers.report import ModelAudit, audited_in_turn
from ptree.peers.sklearn.losses import Loss, means_by
from ptree.peers.sklearn.routing import Routed, route
from ptree.peers.sklearn.training import Training, training_of
from ptree.peers.sklearn.tree_audit import audit_of, placed, size_findings, what_is_chance, what_is_checked
from ptree.peers.stored import StoredTree
from ptree.spec.ties import TOLERANCE
from ptree.tree.ensemble import for_numbers

TOLERANCE_OF_CLASSES = 1e-7
"""Two programs' probabilities differ by about 1e-16, and a node is split only if its gradients spread over 1e-8."""


def audit_model(model: Any, data: Dataset[object], params: Mapping[str, object]) -> ModelAudit:
    """Audit each tree on the gradients that the trees before it leave."""
    training = training_of(model, data, params)
    obstacles = list(_obstacles(training.settings))
    audits = _sizes_only(training) if obstacles else _replay(_without_held_out_rows(training))
    growing = training.growing(0)
    checked = (
        "the starting values, and the gradients of each round",
        "the value of each leaf",
        *what_is_checked(growing),
    )
    return ModelAudit(
        model=type(model).__name__,
        trees=audited_in_turn(audits, len(training.stored.trees)),
        nodes=sum(len(tree.left) for tree in training.stored.trees),
        checked=() if obstacles else checked,
        chance=what_is_chance(growing),
        undecided=tuple(f"{each}, so only the rows of each node and the limits are checked" for each in obstacles),
        causes=training.causes,
    )


def _obstacles(settings: Mapping[str, Any]) -> Iterator[str]:
    if settings["subsample"] < 1:
        yield f"subsample={settings['subsample']} draws the rows of each tree"
    if settings["n_iter_no_change"] is not None and not isinstance(settings["random_state"], Integral):
        yield "n_iter_no_change holds out rows that cannot be found again without a whole number as random_state"
    if settings["loss"] == "huber":
        yield "loss='huber' is not replayed"


def _sizes_only(training: Training) -> Iterator[Audit]:
    table = evolve(training.table, schema=for_numbers(training.table.schema))
    is_held_out = training.settings["n_iter_no_change"] is not None
    is_sample = is_held_out or training.settings["subsample"] < 1
    if is_held_out:  # a limit that is a fraction is then a fraction of fewer rows, so it is not checked
        least = {"min_samples_split": 2, "min_samples_leaf": 1}
        lifted = {name: rows for name, rows in least.items() if isinstance(training.settings[name], float)}
        training = evolve(training, settings={**training.settings, **lifted})
    for number, tree in enumerate(training.stored.trees):
        yield audit_of(tree, size_findings(training.growing(number), tree, table, route(tree, table), is_sample))


def _without_held_out_rows(training: Training) -> Training:
    """Early stopping holds out some rows, which are drawn again here."""
    settings, table = training.settings, training.table
    if settings["n_iter_no_change"] is None:
        return training
    from sklearn.model_selection import train_test_split

    rows, _ = train_test_split(
        np.arange(len(table)),
        test_size=settings["validation_fraction"],
        random_state=settings["random_state"],
        stratify=None if table.schema.regression else table.targets,
    )
    numbers = table.numbers[rows] if table.schema.regression else table.numbers
    kept = Dataset(table.schema, table.cells[:, rows].copy(), table.targets[rows], table.weights[rows], numbers=numbers)
    return evolve(training, table=kept)


def _replay(training: Training) -> Iterator[Audit]:
    settings, table, stored = training.settings, training.table, training.stored
    targets = table.numbers if table.schema.regression else table.targets.astype(np.float64)
    loss = Loss(settings, targets, table.weights)
    numeric = evolve(table, schema=for_numbers(table.schema), targets=np.zeros(len(table), np.intp))
    tolerance = TOLERANCE if table.schema.regression else TOLERANCE_OF_CLASSES
    start = np.array(stored.start) / (2 if settings["loss"] == "exponential" else 1)  # the loader doubles those margins
    margins = start[:, None].repeat(len(table), axis=1)
    for number, (tree, output) in enumerate(zip(stored.trees, stored.outputs, strict=True)):
        if output == 0:  # all the trees of one round see the same margins
            derivatives = loss.derivatives(margins)
        residuals = evolve(numeric, numbers=-derivatives.gradients[output])
        routed, values = route(tree, residuals), tree.value[:, 0]
        is_right, steps = loss.steps(derivatives, margins, output, routed.leaf_of_row, values)
        wrong_leaves = np.flatnonzero((tree.left < 0) & (routed.size > 0) & ~is_right).tolist()
        findings = chain(
            _start_findings(loss, margins, numeric) if number == 0 and settings["init"] is None else (),
            training.findings(number, _as_grown(tree, residuals, routed), residuals, routed, tolerance),
            (placed(_wrong_step(values, steps, leaf), tree, leaf, numeric) for leaf in wrong_leaves),
        )
        yield audit_of(tree, findings)
        margins[output] += settings["learning_rate"] * values[routed.leaf_of_row]


def _as_grown(tree: StoredTree, residuals: Dataset[object], routed: Routed) -> StoredTree:
    """The tree before its leaves were replaced by steps: each node has the mean of its residuals."""
    rows, node = routed.rows_at(np.arange(len(tree.left)))
    return evolve(tree, value=means_by(node, residuals.numbers[rows], residuals.weights[rows], len(tree.left))[:, None])


def _start_findings(loss: Loss, margins: Floats, table: Dataset[object]) -> Iterator[Finding]:
    for output in np.flatnonzero(~loss.is_best_constant(margins))[:1].tolist():
        start = margins.item(output, 0)
        message = f"the starting value {show_number(start)} is not the constant that has the least loss"
        yield Finding("wrong_label", "loss", message, start).at(None, table.schema)


def _wrong_step(values: Floats, steps: Floats, leaf: int) -> Finding:
    message = f"the leaf should be {show_number(steps.item(leaf))}, not {show_number(values.item(leaf))}"
    return Finding("wrong_label", "loss", message, values.item(leaf), steps.item(leaf))
