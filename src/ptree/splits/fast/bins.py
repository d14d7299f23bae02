"""What counting and sweeping have in common: what they are asked for, and what they give."""

from typing import NamedTuple

from ptree.arrays import Floats, Indices
from ptree.splits.fast.exact import Sums
from ptree.splits.impurity import Impurity
from ptree.splits.level import Level


class Screen(NamedTuple):
    """Which candidates can win, so that a quick estimate of their gains can rule out the rest.

    An estimate rules out only what is further from the best than its own error could explain, and all that is left is
    scored exactly. So a screen never changes a tree.
    """

    impurity: Impurity
    """Entropy or Gini."""
    discrete: str
    least_weight: float
    each_feature: bool
    """Keep the best of each feature at a node, not only the best of all."""
    tolerance: float

    def first_is_enough(self, level: Level[object]) -> bool:
        """Whether a split into pure branches, in a column without gaps, rules out the later columns.

        None can beat it, and ties go to the first. An estimate can tell it for sure when all weights are 1, since an
        impure branch then leaves at least 1 of weight x impurity. An audit, which gives a tolerance, wants the ties.
        """
        return not (self.tolerance or self.each_feature or self.least_weight) and level.digits.places is None


class Bins(NamedTuple):
    """A tally in the making: bins by pair and rising value, with a last one of NaN for a pair's gaps."""

    node: Indices
    feature: Indices
    low: Floats
    high: Floats
    sums: Sums
    rows: Indices
