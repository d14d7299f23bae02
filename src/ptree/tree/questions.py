"""The two questions that a node can ask of a row."""

from math import isfinite
from numbers import Real
from typing import TypeAlias

from attrs import evolve, field, frozen

from ptree.errors import PtreeError
from ptree.tree.schema import Value

Groups: TypeAlias = tuple[tuple[Value, ...] | None, ...]
"""The values that each branch takes. `None` stands for the feature's other values."""


@frozen
class ThresholdTest:
    """`feature <= threshold` takes the first branch, and a greater value the second (rule 2.3)."""

    feature: str
    threshold: float
    missing: int | None = None
    """The branch that takes a missing value whole; by default it is divided among the branches (rule 9.4)."""
    surrogates: "tuple[Surrogate, ...]" = field(default=(), repr=False)
    """Other tests to ask first, if the value is missing (rule 9.5)."""

    @property
    def width(self) -> int:
        """The number of branches."""
        return 2


@frozen
class DiscreteTest:
    """Each branch takes a group of values. A value in no group is treated as a missing one (rule 9.2)."""

    feature: str
    values: Groups
    missing: int | None = None
    """The branch that takes a missing value whole; by default it is divided among the branches (rule 9.4)."""
    surrogates: "tuple[Surrogate, ...]" = field(default=(), repr=False)
    """Other tests to ask first, if the value is missing (rule 9.5)."""

    @property
    def width(self) -> int:
        """The number of branches."""
        return len(self.values)


Test: TypeAlias = ThresholdTest | DiscreteTest
"""What a split asks, without its children."""

NO_BRANCH = -1


@frozen
class Surrogate:
    """A test of another feature that stands in for a split's own: its branch `i` leads to `branches[i]` (rule 9.5)."""

    test: Test
    branches: tuple[int, ...]


def bare(test: Test) -> Test:
    """The test without its missing branch and its surrogates."""
    return test if test.missing is None and not test.surrogates else evolve(test, missing=None, surrogates=())


def checked(test: Test) -> Test:
    """A caller's test, if it makes sense."""
    if isinstance(test, ThresholdTest):
        if not isinstance(test.threshold, Real) or not isfinite(test.threshold):
            raise PtreeError(f"a threshold must be a finite number, not {test.threshold!r}")
    elif isinstance(test, DiscreteTest):
        if not isinstance(test.values, tuple) or not all(isinstance(group, tuple | None) for group in test.values):
            raise PtreeError(f"values must be a tuple with a tuple or None for each branch, not {test.values!r}")
        listed = [value for group in test.values for value in ((None,) if group is None else group)]
        if len(test.values) < 2 or len(set(listed)) < len(listed):
            raise PtreeError(f"values must have two or more branches and no value twice, but is {test.values!r}")
    else:
        raise PtreeError(f"expected a ThresholdTest, a DiscreteTest or the name of a feature, not {test!r}")
    if test.missing not in (None, *range(test.width)):
        raise PtreeError(f"missing must be one of the {test.width} branches, not {test.missing!r}")
    return test
