"""Going through a booster's trees in order, and judging each on the gradients that the trees before it leave."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np
from attrs import evolve, field, frozen
from toolz import pipe

from ptree.arrays import Floats
from ptree.oracle.auditing.audit import Audit
from ptree.oracle.auditing.findings import Finding
from ptree.peers.boosting.contract import BoosterContract, Change, Remarks
from ptree.peers.boosting.gradients import Loss
from ptree.peers.boosting.judging import judged
from ptree.peers.boosting.nodes import Errors, Nodes, Sums, nodes_of
from ptree.peers.boosting.unreplayed import CHECKS, Unknown
from ptree.peers.report import ModelAudit, audited_in_turn
from ptree.peers.stored import StoredTree
from ptree.peers.training import TrainingRows

GRADIENT_ERROR = 2.0**-22
"""All three libraries round each weighted gradient and hessian to float32."""


@frozen(kw_only=True, eq=False)
class Boosting:
    """How a model was trained, as far as the audit can replay it."""

    rows: TrainingRows
    """The table as the library saw it."""
    trees: Sequence[StoredTree]
    outputs: Sequence[int]
    """For each tree, the margin that it adds to."""
    trees_per_round: int
    """The trees of one round are all grown on the same gradients."""
    start: Floats
    """The margins before the first tree: outputs x rows, or outputs x 1."""
    margin_type: type[np.floating] = np.float64
    loss: Loss
    loss_error: float = 2.0**-44
    """The relative error of the library's margins and exponentials."""
    rules: Sequence[Change]
    unreplayed: Mapping[str, Unknown] = field(factory=dict)
    """The settings that cannot be replayed, each as a user would write it."""
    chance: Sequence[str] = ()
    causes: Sequence[str] = ()


def audit_of(title: str, boosting: Boosting) -> ModelAudit:
    """The report on all the trees."""
    hidden = {check for unknown in boosting.unreplayed.values() for check in unknown.hides}
    return ModelAudit(
        model=title,
        trees=audited_in_turn(replay(boosting), len(boosting.trees)),
        nodes=sum(len(tree.left) for tree in boosting.trees),
        checked=tuple(check for check in CHECKS if check not in hidden),
        chance=tuple(boosting.chance),
        undecided=tuple(f"{setting} {unknown.consequence}" for setting, unknown in boosting.unreplayed.items()),
        causes=tuple(boosting.causes),
    )


def replay(boosting: Boosting) -> Iterator[Audit]:
    """The audit of each tree."""
    rows = boosting.rows
    relaxed = (unknown.relax for unknown in boosting.unreplayed.values())
    contract = pipe(BoosterContract(), *boosting.rules, *relaxed)
    margins = (boosting.start + np.zeros(len(rows.targets))).astype(boosting.margin_type)
    for number, (tree, output) in enumerate(zip(boosting.trees, boosting.outputs, strict=True)):
        with np.errstate(all="ignore"):  # the wrong table can overflow anything, and the checks then fail
            if number % boosting.trees_per_round == 0:
                gradients = list(_gradients(boosting, margins.astype(np.float64)))
            nodes = nodes_of(tree, rows.cells, *gradients[output])
            findings = list(_placed(judged(contract, nodes, rows.schema), nodes))
            margins[output] += tree.value[nodes.leaf_of_row, 0].astype(boosting.margin_type)
        yield Audit.of(findings, len(nodes.from_the_top))


def _gradients(boosting: Boosting, margins: Floats) -> Iterator[tuple[Sums, Errors]]:
    """For each output: each row's weighted gradient and hessian, and how far the library's own can be from them."""
    weights, largest_margin = boosting.rows.weights, np.abs(margins).max(axis=0)
    for gradient, hessian, magnitude in zip(*boosting.loss(margins, boosting.rows.targets), strict=True):
        error = boosting.loss_error * weights * (magnitude + hessian * largest_margin)
        gradient, hessian = ((each * weights).astype(np.float32).astype(np.float64) for each in (gradient, hessian))
        # Under squared error the hessian is just the row's weight, which is exact.
        hessian_error = np.where(magnitude > 0, error + GRADIENT_ERROR * hessian, 0)
        gradient_error = error + GRADIENT_ERROR * np.abs(gradient)
        yield Sums(gradient, hessian, np.ones(len(weights))), Errors(gradient_error, hessian_error)


def _placed(remarks: Remarks, nodes: Nodes) -> Iterable[Finding]:
    """Each finding with the path to its node, and that node's number in the library's own model."""
    paths = cache(nodes.paths)
    for node, finding in remarks:
        yield evolve(finding, path=paths()[node], where=f"node {node}" if node else "the root")
