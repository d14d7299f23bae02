"""How strictly answers are judged."""

from collections.abc import Sequence
from math import isclose

from attrs import frozen

from ptree.errors import PtreeError
from ptree.spec.ties import TOLERANCE, first_heaviest

ROUNDING = 1e-9
"""How far a number in an answer may be from the exact one."""


@frozen
class Standard:
    canonical: bool = False
    tolerance: float = TOLERANCE

    def __attrs_post_init__(self) -> None:
        if not TOLERANCE <= self.tolerance < 1:
            raise PtreeError(f"the tolerance must be from {TOLERANCE} up to 1, not {self.tolerance!r}")

    def same_score(self, theirs: float, ours: float) -> bool:
        return abs(theirs - ours) <= max(ROUNDING, self.tolerance)

    def same_weight(self, theirs: float, ours: float) -> bool:
        return isclose(theirs, ours, rel_tol=max(ROUNDING, self.tolerance))

    def labels(self, weights: Sequence[float]) -> list[int]:
        """The positions of the classes that may be the label."""
        if self.canonical and self.tolerance == TOLERANCE:
            return [first_heaviest(weights)]
        return [k for k, weight in enumerate(weights) if weight >= max(weights) * (1 - self.tolerance)]
