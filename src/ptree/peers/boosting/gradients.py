"""The losses that boosters minimise, each as its first and second derivatives with respect to a row's margin."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ptree.arrays import Floats
from ptree.errors import PtreeError
from ptree.tree.ensemble import Link


class Derivatives(NamedTuple):
    """Each field is outputs x rows."""

    gradients: Floats
    hessians: Floats
    magnitudes: Floats
    """The size of the terms that a library computes with an exponential. Its rounding errors scale with them."""


Loss: TypeAlias = Callable[[Floats, Floats], Derivatives]
"""From the margins (outputs x rows) and the targets. The target of a classifier is the position of the row's class."""


def squared_error(margins: Floats, targets: Floats) -> Derivatives:
    """Half the squared difference between the margin and the target.

    >>> squared_error(np.array([[1.0, 1.0]]), np.array([0.0, 3.0])).gradients
    array([[ 1., -2.]])
    """
    return Derivatives(margins - targets, np.ones_like(margins), np.zeros_like(margins))


def logistic(margins: Floats, targets: Floats) -> Derivatives:
    """The log loss of two classes, where the margin is the log-odds of the second.

    >>> gradients, hessians, _ = logistic(np.zeros((1, 2)), np.array([0.0, 1.0]))
    >>> gradients.tolist(), hessians.tolist()
    ([[0.5, -0.5]], [[0.25, 0.25]])
    """
    probabilities = np.exp(-np.logaddexp(0, -margins))
    return _log_loss(probabilities, targets)


def softmax(margins: Floats, targets: Floats) -> Derivatives:
    """The log loss of several classes, with one margin for each. The hessians are the diagonal of the full matrix.

    >>> softmax(np.zeros((4, 1)), np.array([2.0])).gradients.ravel().tolist()
    [0.25, 0.25, -0.75, 0.25]
    """
    powers = np.exp(margins - margins.max(axis=0))
    is_own_class = np.arange(len(margins))[:, None] == targets
    return _log_loss(powers / powers.sum(axis=0), is_own_class.astype(np.float64))


def _log_loss(probabilities: Floats, targets: Floats) -> Derivatives:
    return Derivatives(probabilities - targets, probabilities * (1 - probabilities), probabilities)


def tweedie(power: float) -> Loss:
    """The Tweedie deviance, where the margin is the logarithm of the mean. Power 1 is Poisson's, and 2 is gamma's.

    >>> tweedie(1)(np.zeros((1, 2)), np.array([0.0, 3.0])).gradients
    array([[ 1., -2.]])
    """

    def loss(margins: Floats, targets: Floats) -> Derivatives:
        predicted, observed = np.exp((2 - power) * margins), targets * np.exp((1 - power) * margins)
        return Derivatives(predicted - observed, (2 - power) * predicted - (1 - power) * observed, predicted + observed)

    return loss


def with_hessians_scaled(loss: Loss, factor: float) -> Loss:
    """Libraries enlarge the hessians of some losses, to take shorter steps."""

    def scaled(margins: Floats, targets: Floats) -> Derivatives:
        gradients, hessians, magnitudes = loss(margins, targets)
        return Derivatives(gradients, hessians * factor, magnitudes * factor)

    return scaled


def margins_for(predictions: Floats, link: Link) -> Floats:
    """The margins at which a model predicts these means or probabilities.

    >>> margins_for(np.array([0.5]), "logistic")
    array([0.])
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = predictions / (1 - predictions) if link == "logistic" else predictions
        return predictions if link == "identity" else np.asarray(np.log(odds))


def margins_given(name: str, numbers: ArrayLike, outputs: int, rows: int) -> Floats:
    """A caller's starting margins, which are rows x outputs, as outputs x rows."""
    try:
        return np.asarray(numbers, np.float64).reshape(rows, outputs).T
    except (TypeError, ValueError):
        raise PtreeError(
            f"{name} must have {outputs} for each of the {rows:,} rows, and they must be numbers"
        ) from None
