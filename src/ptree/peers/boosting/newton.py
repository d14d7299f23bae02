"""A leaf's value and a split's gain, from the second-order expansion of the loss.

Rows whose gradients add up to G and whose hessians add up to H lose G·v + (H + l2)·v²/2 + l1·|v| when a leaf adds v to
their margins. Newton's step is the v that minimises this. A split's gain is twice what its two steps save, less twice
what the node's own step would save.
"""

from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import frozen

from ptree.arrays import Floats
from ptree.peers.boosting.nodes import Errors, Sums

Side: TypeAlias = int
"""Which end of the range of a figure is wanted: `LEAST` or `MOST`."""

LEAST: Side = -1
MOST: Side = 1


class Range(NamedTuple):
    """The least and the most that a library's own figure can be."""

    low: Floats
    high: Floats


@frozen
class Newton:
    """Newton's step with a library's regularisation.

    >>> gradient, hessian = np.array([-6.0]), np.array([2.0])
    >>> Newton(l2=1).step(gradient, hessian), Newton(l2=1).saving(gradient, hessian)
    (array([2.]), array([12.]))
    """

    l2: float = 0
    l1: float = 0
    longest_step: float = inf

    def step(self, gradient: Floats, hessian: Floats) -> Floats:
        """-G / (H + l2), where `l1` first shrinks G towards 0."""
        length = self._length(self._shrunk(np.abs(gradient)), hessian)
        step: Floats = -np.sign(gradient) * length
        return step

    def saving(self, gradient: Floats, hessian: Floats) -> Floats:
        """Twice the loss that the step saves. With no limit on the step, that is G² / (H + l2)."""
        size = self._shrunk(np.abs(gradient))
        length = self._length(size, hessian)
        return size * length if self.longest_step == inf else (2 * size - (hessian + self.l2) * length) * length

    def _shrunk(self, size: Floats) -> Floats:
        return np.maximum(size - self.l1, 0) if self.l1 else size

    def _length(self, size: Floats, hessian: Floats) -> Floats:
        return np.minimum(size / np.maximum(hessian + self.l2, _NEARLY_ZERO), self.longest_step)

    def bound_on_saving(self, sums: Sums, errors: Errors, side: Side) -> Floats:
        """The least or the most that the saving can be. It grows with |G|, and it shrinks as H grows."""
        size = np.maximum(np.abs(sums.gradient) + side * errors.gradient, 0)
        return self.saving(size, sums.hessian - side * errors.hessian)

    def steps(self, sums: Sums, errors: Errors) -> Range:
        """The least and the most that the step can be."""
        gradients = sums.gradient - errors.gradient, sums.gradient + errors.gradient
        hessians = sums.hessian - errors.hessian, sums.hessian + errors.hessian
        steps = np.array([self.step(gradient, hessian) for gradient in gradients for hessian in hessians])
        return Range(steps.min(axis=0), steps.max(axis=0))


_NEARLY_ZERO = 1e-100
"""Stands in for a denominator of 0, as an empty leaf has without `l2`."""
