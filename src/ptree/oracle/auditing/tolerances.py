"""How far a figure from another program may be from the exact figure. Audits and conformance runs share these."""

from collections.abc import Sequence
from sys import float_info

import numpy as np

from ptree.arrays import Floats
from ptree.spec.costs import expected_costs
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE
from ptree.tree.schema import CostMatrix

ROUNDING = 1e-9
"""A relative error. Other programs add fragments of rows one by one, and round each time (rule A4)."""

LAST_DIGITS = 1e-14
"""The relative error of a float64 whose last two digits are wrong."""


def allowed(tolerance: float) -> float:
    """The relative error that a weight, a probability or a score may have, given the tolerance for ties."""
    return max(tolerance, ROUNDING)


def tied_labels(
    weights: Sequence[float] | Floats, costs: CostMatrix | None, tolerance: float, slack: float = 0
) -> list[int]:
    """The positions of the classes that may be the label: the heaviest ones or, with costs, the cheapest.

    >>> tied_labels([2, 1, 2], None, 1e-12)
    [0, 2]
    """
    figures = expected_costs(np.asarray(weights), costs) if costs else np.asarray(weights)
    best = figures.min() if costs else figures.max()
    is_tied = np.abs(figures - best) <= tolerance * np.maximum(figures, best) + slack
    return [k for k in np.flatnonzero(is_tied).tolist() if figures[k] or costs]


def summing_error(node: Node[object], tolerance: float) -> float:
    """The relative error of a sum over the rows of a node."""
    return tolerance if tolerance > TOLERANCE else min(TOLERANCE, 4 * float_info.epsilon * len(node.rows))


def leaf_error(node: Node[object], value: float, tolerance: float) -> float:
    """How far a node's number may be from `value`, because of rounding in the sum of its targets.

    If the node's targets are all 0, the error is measured against the targets of the whole table.
    """
    targets = node.data.numbers[node.rows]
    if not targets.any():
        return prediction_error(node.data.numbers, tolerance)
    errors = allowed(tolerance) * np.abs(targets - value) + summing_error(node, tolerance) * np.abs(targets)
    return float(node.weights / node.weight @ errors + 4 * abs(np.spacing(value)))


def prediction_error(targets: Floats, tolerance: float) -> float:
    """How far a predicted number may be off: a small share of the targets' range, plus their last digits."""
    digits = (np.abs(targets).max() or 1) * (tolerance if tolerance > TOLERANCE else LAST_DIGITS)
    return float(np.ptp(targets) * allowed(tolerance) + digits)
