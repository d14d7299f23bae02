"""The losses of GradientBoosting: their gradients, and the step that each leaf takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.peers.boosting.gradients import Derivatives, logistic, softmax, squared_error
from ptree.peers.sklearn.rounding import EPSILON

CLOSE = 1e-9
"""Relative. Two programs add up a leaf's rows in different orders."""

PROBABILITY_ERROR = 8 * EPSILON

LEAST_HESSIAN = 1e-150
"""Below this, scikit-learn takes no step."""


def means_by(keys: Indices, figures: Floats, weights: Floats, size: int) -> Floats:
    """The weighted mean of the figures that have each key, or 0 if there are none."""
    weight = np.bincount(keys, weights, size)
    return np.bincount(keys, weights * figures, size) / np.where(weight > 0, weight, 1)


@frozen(eq=False)
class Loss:
    """A model's loss on its training rows. Margins are outputs x rows."""

    settings: Mapping[str, Any]
    targets: Floats
    weights: Floats

    @property
    def quantile(self) -> float | None:
        """The quantile of the residuals that a leaf takes, if it does not take a Newton step."""
        return {"absolute_error": 0.5, "quantile": self.settings.get("alpha")}.get(self.settings["loss"])

    def derivatives(self, margins: Floats) -> Derivatives:
        name, zeros = self.settings["loss"], np.zeros_like(margins)
        if self.quantile is not None:
            slopes = np.where(self.targets >= margins, -self.quantile, 1 - self.quantile)
            return Derivatives(slopes * (2 if name == "absolute_error" else 1), zeros, zeros)
        if name == "exponential":
            signs = 2 * self.targets - 1
            losses = np.exp(-signs * margins)
            return Derivatives(-signs * losses, losses, zeros)
        if name == "squared_error":
            return squared_error(margins, self.targets)
        return (softmax if len(margins) > 1 else logistic)(margins, self.targets)

    def steps(
        self, derivatives: Derivatives, margins: Floats, output: int, leaf_of_row: Indices, values: Floats
    ) -> tuple[Mask, Floats]:
        """For each node: whether its value is a right step for the rows that end there, and one such step."""
        if self.quantile is not None:
            return self._quantiles(self.quantile, self.targets - margins[0], leaf_of_row, values)
        by_row = derivatives.gradients[output], derivatives.hessians[output], np.abs(derivatives.gradients[output])
        gradient, hessian, size = (means_by(leaf_of_row, each, self.weights, len(values)) for each in by_row)
        if (classes := len(margins)) > 1:
            gradient *= (classes - 1) / classes
        rounding = PROBABILITY_ERROR if self.settings["loss"] == "log_loss" else 0
        is_right = np.abs(values * hessian + gradient) <= CLOSE * size + rounding * (1 + np.abs(values))
        is_flat = hessian <= rounding + LEAST_HESSIAN
        return is_right | (is_flat & (values == 0)), -gradient / np.where(is_flat, np.inf, hessian)

    def is_best_constant(self, margins: Floats) -> Mask:
        """For each output, where all rows have the same margins: is that the constant that has the least loss?"""
        start = margins[:, 0]
        if self.quantile is not None:
            is_quantile, _ = self._quantiles(self.quantile, self.targets, np.zeros(len(self.targets), np.intp), start)
            # Without weights, scikit-learn interpolates between two targets.
            return is_quantile | np.isclose(start, np.quantile(self.targets, self.quantile), rtol=CLOSE, atol=0)
        gradients = self.derivatives(margins).gradients
        mean, size = (np.average(each, axis=1, weights=self.weights) for each in (gradients, np.abs(gradients)))
        cancels: Mask = np.abs(mean) <= CLOSE * size + 1e-12 * np.abs(start)
        return cancels

    def _quantiles(self, share: float, residuals: Floats, leaf_of_row: Indices, values: Floats) -> tuple[Mask, Floats]:
        """A value is a quantile if at most that share of the weight is below it, and at most the rest is above it."""
        theirs = values[leaf_of_row]
        room = 4 * np.spacing(np.abs(theirs))
        below = means_by(leaf_of_row, (residuals < theirs - room) * 1.0, self.weights, len(values))
        above = means_by(leaf_of_row, (residuals > theirs + room) * 1.0, self.weights, len(values))
        is_right, steps = (below <= share + CLOSE) & (above <= 1 - share + CLOSE), values.copy()
        for leaf in np.flatnonzero(~is_right):
            here = leaf_of_row == leaf
            steps[leaf] = np.quantile(residuals[here], share, weights=self.weights[here], method="inverted_cdf")
        return is_right, steps
