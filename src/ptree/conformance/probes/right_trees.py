"""All the trees that an audit accepts for a table, listed a node at a time and only as far as anyone looks."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import field, frozen

from ptree import Dataset, Node, Options, Test
from ptree.arrays import Floats
from ptree.oracle.auditing.answers import right_numbers
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.contracts import right_trees
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.textbook import ZERO_GAIN
from ptree.spec.costs import expected_costs
from ptree.spec.leaves import NO_CANDIDATE

DEEPEST = 100
"""The search for conflicts uses Python's call stack."""


@frozen(eq=False, slots=False)
class RightTrees:
    judge: Judge
    options: Options
    data: Dataset[object]
    places: dict[Node[object], "Place"] = field(factory=dict, init=False)

    @cached_property
    def every(self) -> right_trees.RightTrees:
        return right_trees.RightTrees(self.judge.contract, Budget(self.data))

    @property
    def roots(self) -> Iterator["Place"]:
        return map(self.place, self.every.roots(self.data))

    def place(self, node: Node[object]) -> "Place":
        return self.places.setdefault(node, Place(node, self))


@frozen(eq=False, slots=False)
class Place:
    """A node that some right tree has."""

    node: Node[object]
    trees: RightTrees

    def choices(self) -> Iterator[Test | None]:
        """Each test that is right here, and `None` if a leaf is."""
        if self.trees.judge.allow_early_leaves or self.trees.judge.is_best_first:
            yield None
        if self.node.depth > DEEPEST:
            raise Undecided("the tree is too deep")
        yield from self.trees.every.right_tests(self.node)

    def children(self, test: Test) -> list["Place | None"]:
        return [self.trees.place(part) if part else None for part in self.trees.every.children(self.node, test)]

    @cached_property
    def says(self) -> tuple[Floats, Floats]:
        """What a leaf here says, at least and at most: its number, or the expected cost of each label."""
        node, schema, tolerance = self.node, self.node.data.schema, self.trees.judge.contract.tolerance
        if schema.regression:
            low, high = right_numbers(node, tolerance)
            return np.array([low]), np.array([high])
        shares = node.counts / node.weight
        costs = expected_costs(shares, schema.costs) if schema.costs else 1 - shares
        return costs, costs + tolerance * np.max(schema.costs or 1)

    @cached_property
    def gains_nothing(self) -> bool:
        """Whether the rows differ, and yet no split does better than one that divides nothing."""
        if self.trees.judge.contract.learner.stop(self.node):
            return False
        return next(self.trees.every.rulings(self.node)).may_stop in (NO_CANDIDATE, ZERO_GAIN)
