"""The settings of the textbook's algorithms, and the three presets."""

from math import inf
from numbers import Integral, Real
from typing import Literal

from attrs import frozen

from ptree.data.values import as_float
from ptree.errors import PtreeError
from ptree.splits.formulas import Criterion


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
    """Or your own impurity: a function from an array of class shares to a number (rule 4.1)."""
    discrete: Literal["multiway", "one_vs_rest", "subset"] = "multiway"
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

    def __attrs_post_init__(self) -> None:
        def is_amount(value: object, kind: type = Real) -> bool:
            return isinstance(value, kind) and not isinstance(value, bool) and 0 <= as_float(value) < inf  # type: ignore[arg-type]

        known = callable(self.criterion) or str(self.criterion) in ("gain", "gain_ratio", "gini")
        require(self, "criterion", known, "'gain', 'gain_ratio', 'gini' or an impurity function")
        require(
            self,
            "discrete",
            self.discrete in ("multiway", "one_vs_rest", "subset"),
            "'multiway', 'one_vs_rest' or 'subset'",
        )
        require(self, "average_gain_filter", self.average_gain_filter in (False, True), "True or False")
        require(
            self,
            "max_depth",
            self.max_depth is None or is_amount(self.max_depth, Integral),
            "None or a whole number, 0 or more",
        )
        for name in ("min_branch_weight", "min_gain", "min_split_rows"):
            require(self, name, is_amount(getattr(self, name)), "a finite number, 0 or more")
            if type(getattr(self, name)) is not int:  # a float32 would drag comparisons down to its precision
                object.__setattr__(self, name, float(getattr(self, name)))


ID3 = Options()
C45 = Options(criterion="gain_ratio", average_gain_filter=True)
CART = Options(criterion="gini", discrete="one_vs_rest")

PRESETS = {"id3": ID3, "c45": C45, "cart": CART}
