"""All the trees that a contract allows. They are listed lazily, a node at a time, as a caller asks for them."""

from collections.abc import Iterator
from copy import copy
from itertools import product, tee

import numpy as np
from toolz import unique

from ptree.data.dataset import Dataset
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import Contract
from ptree.oracle.contracts.missing_values import filled, with_each_right_branch
from ptree.oracle.contracts.ruling import Ruling, rulings, unlisted
from ptree.oracle.contracts.tied_values import unlisted_subsets
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import FEW_ROWS
from ptree.spec.partition import Node
from ptree.tree.questions import Test


class RightTrees:
    """The right choices at the nodes below some roots. Each node that is scored costs one step of the budget.

    Any method may raise `Undecided`, but only after it has given everything that it could list.
    """

    def __init__(self, contract: Contract, budget: Budget) -> None:
        self.contract, self.budget = contract, budget
        self._nodes: dict[object, Node[object]] = {}
        self._rulings: dict[Node[object], Iterator[Ruling]] = {}
        self._tests: dict[Node[object], Iterator[Test | Undecided | None]] = {}
        self._children: dict[tuple[Node[object], Test], tuple[Node[object] | None, ...]] = {}

    def roots(self, data: Dataset[object]) -> Iterator[Node[object]]:
        """The root for each choice of the values that are filled in (rule 16.3). ptree's own choice comes first."""
        for fills in product(*self.contract.ties.fills(data)):
            if (key := (id(data), np.array(fills).tobytes())) not in self._nodes:
                self.budget.spend()
                self._nodes[key] = Node(self.contract.learner.prepare(filled(data, fills)))
            yield self._nodes[key]

    def right_choices(self, node: Node[object]) -> Iterator[Candidates | None]:
        """Each scored candidate that may be the split here, and `None` if a leaf is right. A choice may come twice."""
        if stop := self.contract.learner.stop(node):
            yield None
            if stop is not FEW_ROWS:  # a right program need not have min_split_rows (rule A5)
                return
        for ruling in self.rulings(node):
            if ruling.gave_up:
                raise ruling.gave_up
            if ruling.choice and ruling.best:  # the learner's own choice comes first, since it needs no comparison
                yield ruling.best
            if ruling.allows:
                yield None
            yield from ruling.winners()

    def right_tests(self, node: Node[object]) -> Iterator[Test | None]:
        """The test of each right choice, and each tied test that sends some row down another branch."""
        if node not in self._tests:
            (self._tests[node],) = tee(_keeping_undecided(unique(self._list_tests(node))), 1)
        for test in copy(self._tests[node]):
            if isinstance(test, Undecided):
                raise test
            yield test

    def _list_tests(self, node: Node[object]) -> Iterator[Test | None]:
        options = self.contract.options
        for choice in self.right_choices(node):
            if choice and options:
                yield from with_each_right_branch(options.missing_policy, node, choice.test(0))
            else:
                yield choice.test(0) if choice else None
        if options and self.contract.learner.stop(node) in (None, FEW_ROWS):
            for test in unlisted_subsets(options, node):
                self.budget.spend()
                own = unlisted(self.contract, node, test)
                if own and any(ruling.may_win(own).item() for ruling in self.rulings(node)):
                    yield from with_each_right_branch(options.missing_policy, node, test)

    def rulings(self, node: Node[object]) -> Iterator[Ruling]:
        """The rulings at a node. Each is worked out once."""
        if node not in self._rulings:
            self.budget.spend()
            (self._rulings[node],) = tee(rulings(self.contract, node), 1)
        return copy(self._rulings[node])

    def children(self, node: Node[object], test: Test) -> tuple[Node[object] | None, ...]:
        """The node below each branch. Children with the same rows are the same object, so each is scored only once."""
        if (node, test) not in self._children:
            parts = self.contract.learner.partition(node, test)
            self._children[node, test] = tuple(part and self._nodes.setdefault(self._key(part), part) for part in parts)
        return self._children[node, test]

    def _key(self, node: Node[object]) -> object:
        order, options = node.rows.argsort(), self.contract.options
        used_up = frozenset(node.tested if options and not options.reuse_continuous else ())
        return id(node.data), node.rows[order].tobytes(), node.weights[order].tobytes(), node.depth, used_up


def _keeping_undecided(tests: Iterator[Test | None]) -> Iterator[Test | Undecided | None]:
    """The tests, followed by any error that ended the list. Storing the error lets every later caller raise it too."""
    try:
        yield from tests
    except Undecided as reason:
        yield reason
