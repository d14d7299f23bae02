"""The settings of the textbook's algorithms, and the presets."""

from collections.abc import Mapping
from numbers import Integral
from typing import Literal, TypeAlias, get_args

import numpy as np
from attrs import field, frozen

from ptree.arrays import Floats, Mask
from ptree.data.values import is_amount
from ptree.errors import PtreeError
from ptree.spec.costs import Listed, listed
from ptree.spec.gain import ImpurityFunction
from ptree.spec.ties import at_least
from ptree.spec.weights import total
from ptree.tree.schema import NumericCriterion

ClassCriterion: TypeAlias = Literal["gain", "entropy", "gain_ratio", "gini"]
Criterion: TypeAlias = ClassCriterion | NumericCriterion | ImpurityFunction
DiscreteSplits: TypeAlias = Literal["multiway", "one_vs_rest", "subset", "ordered_subset"]
MissingPolicy: TypeAlias = Literal["divide", "majority", "learned", "impute", "surrogate"]

NUMERIC_CRITERIA: tuple[NumericCriterion, ...] = get_args(NumericCriterion)


def require(options: object, name: str, valid: bool, expected: str) -> None:
    """Refuse one field of some options, ours or a peer's, unless it is valid."""
    if not valid:
        raise PtreeError(f"{name} must be {expected}, not {getattr(options, name)!r}")


@frozen(kw_only=True)
class Options:
    """How to grow a tree. The defaults are ID3's.

    >>> import attrs
    >>> attrs.evolve(C45, min_branch_weight=2).criterion
    'gain_ratio'
    """

    criterion: Criterion = "gain"
    """A name, or your own impurity: a function from an array of class shares to a number (rules 4.1 and 15.2)."""
    discrete: DiscreteSplits = "multiway"
    """How a discrete feature is split (rule 3)."""
    average_gain_filter: bool = False
    """Under gain ratio, only features of at least average gain compete (rule 5.3)."""
    max_depth: int | None = None
    """The root is at depth 0 (rule 7.3)."""
    min_branch_weight: float = 0
    """A candidate needs two branches with this much known weight (rule 3.5)."""
    min_gain: float = 0
    """The chosen split's gain, not its ratio, must be at least this (rule 7.6)."""
    min_split_rows: float = 1
    """A node with no more rows than this is a leaf. A divided row counts its fraction (rule 7.2)."""
    min_split_weight: float = 0
    """A node that weighs less than this is a leaf (rule 7.2)."""
    min_branch_rows: float = 0
    """A candidate needs two branches with this many known rows (rule 3.5)."""
    reuse_continuous: bool = True
    """Whether a continuous feature may be tested again below a test of it (rule 2.4)."""
    missing_policy: MissingPolicy = "divide"
    """What becomes of a row whose value is missing (rules 6 and 16)."""
    costs: Listed | None = field(default=None, converter=listed)
    """A mapping from `(actual, predicted)` to the cost of that mistake. Any other mistake costs 1 (rule 17)."""
    max_leaves: int | None = None
    """Grow best first, up to this many leaves (rule 18)."""

    def __attrs_post_init__(self) -> None:
        named: Mapping[str, tuple[str, ...]] = {
            "criterion": get_args(ClassCriterion) + NUMERIC_CRITERIA,
            "discrete": get_args(DiscreteSplits),
            "missing_policy": get_args(MissingPolicy),
        }
        for name, choices in named.items():
            value, expected = getattr(self, name), f"one of {', '.join(map(repr, choices))}"
            valid = isinstance(value, str) and value in choices
            if name == "criterion":
                valid, expected = valid or callable(value), f"{expected} or an impurity function"
            require(self, name, valid, expected)
        for name in "average_gain_filter", "reuse_continuous":
            require(self, name, getattr(self, name) in (False, True), "True or False")
        for name, least in ("max_depth", 0), ("max_leaves", 1):
            value = getattr(self, name)
            valid = value is None or (is_amount(value) and isinstance(value, Integral) and int(value) >= least)
            require(self, name, valid, f"None or a whole number, {least} or more")
        for name in "min_branch_weight", "min_gain", "min_split_rows", "min_split_weight", "min_branch_rows":
            require(self, name, is_amount(getattr(self, name)), "a finite number, 0 or more")
            if type(getattr(self, name)) is not int:  # a float32 would drag comparisons down to its precision
                object.__setattr__(self, name, float(getattr(self, name)))

    @property
    def restricts_branches(self) -> bool:
        """Whether `allows` can rule out any candidate."""
        return bool(self.min_branch_weight or self.min_branch_rows) or self.criterion == "poisson"

    def allows(self, counts: Floats, rows: Floats) -> Mask:
        """Do two branches have enough known rows (rule 3.5), and under Poisson none only zeros (rule 15.4)?"""
        weights = total(counts)
        enough = (weights > 0) & at_least(weights, self.min_branch_weight) & at_least(rows, self.min_branch_rows)
        allowed: Mask = total(enough.astype(np.float64)) >= 2
        if self.criterion == "poisson":  # its two classes are the zeros and the rest
            allowed &= ~((weights > 0) & (counts[..., 1] == 0)).any(axis=-1)
        return allowed

    def by_ordering(self, classes: int) -> bool:
        """Whether Breiman's theorem holds, so that few of many values' subsets need be tried (rule 3.4)."""
        two_classes = classes == 2 and isinstance(self.criterion, str)
        no_minimum = not self.min_branch_weight and not self.min_branch_rows
        return (two_classes or self.criterion == "squared_error") and no_minimum


ID3 = Options()
"""Information gain, and a branch for each value."""
C45 = Options(criterion="gain_ratio", average_gain_filter=True)
"""Gain ratio, among the features of at least average gain."""
CART = Options(criterion="gini", discrete="one_vs_rest")
"""Gini, and one value against the rest."""
REGRESSION = Options(criterion="squared_error", discrete="ordered_subset")
"""Squared error, and two groups of values in the order of their means."""

PRESETS = {"id3": ID3, "c45": C45, "cart": CART, "regression": REGRESSION}
