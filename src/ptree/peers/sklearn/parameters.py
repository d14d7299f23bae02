"""The parameters of a scikit-learn tree, and the table as they have it."""

from math import ceil
from numbers import Integral
from typing import Literal, TypeAlias, get_args

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats
from ptree.data.columns import NO_CODE
from ptree.data.dataset import Dataset
from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.peers.float32 import in_float32
from ptree.peers.inputs import is_whole, is_within
from ptree.spec.numeric import with_criterion
from ptree.spec.options import NUMERIC_CRITERIA, require
from ptree.tree.schema import L, NumericCriterion

Criterion: TypeAlias = Literal[
    "gini", "entropy", "log_loss", "squared_error", "friedman_mse", "absolute_error", "poisson"
]
ClassWeight: TypeAlias = tuple[tuple[object, float], ...] | Literal["balanced"] | None

IMPURITIES: dict[str, Literal["gini", "entropy"] | NumericCriterion] = {
    "gini": "gini",
    "entropy": "entropy",
    "log_loss": "entropy",
    "squared_error": "squared_error",
    "friedman_mse": "squared_error",
    "absolute_error": "absolute_error",
    "poisson": "poisson",
}
"""The textbook's name for each criterion."""


class Unstated(str):
    """The classifier's default criterion, which gives way to the regressor's if the target is a number."""

    __slots__ = ()


@frozen(kw_only=True)
class Parameters:
    """The fields mean what the model's parameters do: a float of rows is a fraction."""

    criterion: str = Unstated("gini")
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity_decrease: float = 0.0
    class_weight: ClassWeight = None
    ccp_alpha: float = 0.0
    max_leaf_nodes: int | None = None

    def __attrs_post_init__(self) -> None:
        def is_fraction(value: float) -> bool:
            return not isinstance(value, Integral) and is_within(value, 0, 1) and value > 0

        def is_listed(pairs: object) -> bool:
            return isinstance(pairs, tuple) and all(is_within(factor, 0) for _, factor in pairs)

        split, leaf, weight = self.min_samples_split, self.min_samples_leaf, self.class_weight
        require(self, "criterion", self.criterion in get_args(Criterion), f"one of {', '.join(map(repr, IMPURITIES))}")
        for name, least in ("max_depth", 1), ("max_leaf_nodes", 2):
            valid = getattr(self, name) is None or is_whole(getattr(self, name), least)
            require(self, name, valid, f"None or an int, {least} or more")
        require(self, "min_samples_split", is_whole(split, 2) or is_fraction(split), "an int from 2, or in (0.0, 1.0]")
        valid = is_whole(leaf, 1) or (is_fraction(leaf) and leaf < 1)
        require(self, "min_samples_leaf", valid, "an int from 1, or in (0.0, 1.0)")
        require(self, "min_weight_fraction_leaf", is_within(self.min_weight_fraction_leaf, 0, 0.5), "from 0 to 0.5")
        valid = weight in (None, "balanced") or is_listed(weight)
        require(self, "class_weight", valid, "None, 'balanced' or a mapping from class to a finite weight, 0 or more")
        for name in "min_impurity_decrease", "ccp_alpha":
            require(self, name, is_within(getattr(self, name), 0), "a finite number, 0 or more")

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        """The table in float32, with each row's weight times its class's."""
        data, impurity = in_float32(data, "scikit-learn"), IMPURITIES[self.criterion]
        if data.schema.regression or impurity in NUMERIC_CRITERIA:
            data = with_criterion(data, "squared_error" if isinstance(self.criterion, Unstated) else impurity)
            require(self, "class_weight", self.class_weight is None, "None, since the target is a number")
        if self.class_weight is None:
            return data
        factors = _balanced(data) if self.class_weight == "balanced" else _listed(data, self.class_weight)
        if not (weights := data.weights * factors[data.targets]).any():
            raise PtreeError("class_weight leaves no row with a positive weight")
        return evolve(data, weights=weights)


def as_rows(limit: float, data: Dataset[object]) -> float:
    """A fraction is of all the rows, those of weight 0 too, and rounds up."""
    return ceil(limit * len(data)) if isinstance(limit, float | np.floating) else limit


def _balanced(data: Dataset[object]) -> Floats:
    """Rows over classes times the rows of the class, where every row counts 1, even one of weight 0."""
    if (data.targets == NO_CODE).any():
        raise PtreeError("class_weight='balanced' is not supported when a class has only rows of weight 0; drop them")
    rows = np.bincount(data.targets)
    factors: Floats = len(data) / (np.count_nonzero(rows) * np.maximum(rows, 1))
    return factors


def _listed(data: Dataset[object], pairs: tuple[tuple[object, float], ...]) -> Floats:
    """A class that is left out weighs 1. A stray key beside one is a slip, which scikit-learn refuses too."""
    find = matcher(data.classes)
    given = {find(label): factor for label, factor in pairs}
    if None in given and len(given) <= len(data.classes) and not (data.targets == NO_CODE).any():
        stray = next(label for label, _ in pairs if find(label) is None)
        raise PtreeError(f"class_weight names {stray!r}, which is not among the classes {list(data.classes[:8])}")
    return np.array([given.get(position, 1.0) for position in range(len(data.classes))], np.float64)
