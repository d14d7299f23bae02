"""The two questions that a node can ask of a row."""

from typing import TypeAlias

from attrs import frozen

from ptree.tree.schema import Discrete, Value

Groups: TypeAlias = tuple[tuple[Value, ...] | None, ...]
"""The values that each branch takes. `None` stands for the feature's other values."""


@frozen
class ThresholdTest:
    """`feature <= threshold` takes the first branch, and a greater value the second (rule 2.3)."""

    feature: str
    threshold: float
    missing: int | None = None
    """The branch that takes a gap whole; by default a gap is divided among the branches (rule 9.4)."""

    @property
    def width(self) -> int:
        """The number of branches."""
        return 2


@frozen
class DiscreteTest:
    """Each branch takes a group of values. A value in no group goes the way of a gap (rule 9.2)."""

    feature: str
    values: Groups
    missing: int | None = None
    """The branch that takes a gap whole; by default a gap is divided among the branches (rule 9.4)."""

    @property
    def width(self) -> int:
        """The number of branches."""
        return len(self.values)


Test: TypeAlias = ThresholdTest | DiscreteTest

NO_BRANCH = -1


def multiway(feature: Discrete) -> DiscreteTest:
    """The test with a branch for every value (rule 3.1).

    >>> multiway(Discrete("windy", (False, True))).values
    ((False,), (True,))
    """
    return DiscreteTest(feature.name, tuple((value,) for value in feature.values))


def branch_of_each_value(groups: Groups, feature: Discrete) -> list[int]:
    """The branch that each of the feature's values takes, or `NO_BRANCH`.

    >>> branch_of_each_value((("rain",), None), Discrete("outlook", ("overcast", "rain", "sunny")))
    [1, 0, 1]
    """
    branches = [groups.index(None) if None in groups else NO_BRANCH] * len(feature.values)
    for branch, group in enumerate(groups):
        for value in group or ():
            branches[feature.code(value)] = branch
    return branches
