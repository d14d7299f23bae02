"""Where rpart sends a row whose value is missing: it follows a surrogate if it can, and otherwise the majority.

In growing, the majority is the side with more known weight. In prediction, it is the child with more training rows.
If the two sides tie, the row stays at the node, and gets the node's own answer.
"""

from sys import float_info

import numpy as np
from attrs import evolve

from ptree.arrays import Indices
from ptree.peers.rpart.surrogates import best_offers, lefts, sides
from ptree.peers.rpart.table import prepared
from ptree.spec.leaves import cut, empty_leaf, split
from ptree.spec.partition import Node, branches, steps_back
from ptree.spec.ties import at_least
from ptree.tree.nodes import Leaf, Split, Tree
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Surrogate, Test, ThresholdTest
from ptree.tree.schema import L


def completed(maxsurrogate: int, node: Node[object], test: Test) -> Test:
    """The test with its surrogates and its missing branch."""
    offers = best_offers(node, test, maxsurrogate, lefts(node, test)[0])
    test = evolve(test, surrogates=tuple(each.surrogate for each in offers))
    return evolve(test, missing=larger_child(maxsurrogate, node, test))


def larger_child(maxsurrogate: int, node: Node[object], test: Test) -> int | None:
    """The branch for a new row that no surrogate can send."""
    rows = np.bincount(_training_branches(maxsurrogate, node, test) + 1, minlength=3)[1:]
    return int(rows.argmax()) if (rows == rows.max()).sum() == 1 else None


def partition(maxsurrogate: int, node: Node[L], test: Test) -> list[Node[L] | None]:
    """The rows of each branch. No row is divided, and a row that stays at the node is in no branch."""
    if is_guard(test):
        return [evolve(node, trail=(node.trail, test, 0)), None]
    takes = _training_branches(maxsurrogate, node, test) == np.arange(test.width)[:, None]
    return [
        Node(node.data, node.rows[own], node.weights[own], node.depth + 1, (node.trail, test, v)) if own.any() else None
        for v, own in enumerate(takes)
    ]


def _training_branches(maxsurrogate: int, node: Node[object], test: Test) -> Indices:
    branch = branches(node, evolve(test, missing=None))
    if not maxsurrogate or NO_BRANCH not in branch:  # rpart finds the majority only as it looks for surrogates
        return branch
    known = sides(node, test).sum(axis=1)
    majority = _by_rounding(node, branch) if at_least(known.min(), known.max()) else known.argmax()
    return np.where(branch == NO_BRANCH, majority, branch)


def _by_rounding(node: Node[object], branch: Indices) -> int:
    """Rounding chooses between sides of equal weight. In the fitted tree, the chosen child has extra weight."""
    tree = None if prepared(node).exact else prepared(node).fitted
    steps = [step for test, step in steps_back(node.trail) if not is_guard(test)]
    while tree and not isinstance(tree, Leaf) and (steps or is_guard(tree.test)):
        tree = tree.children[0 if is_guard(tree.test) else steps.pop()]
    least = node.weights[branch == NO_BRANCH].sum() / 2
    children = enumerate(tree.children[:2] if tree else ())
    return next((v for v, child in children if child.weight > node.weights[branch == v].sum() + least), NO_BRANCH)


def guarded(tree: Split[L]) -> Tree[L]:
    """The split, below a guard if some row could stay at it.

    ptree's trees answer only at their leaves. A *guard* is an extra split that sends the rows that would stay to an
    empty leaf, which has the node's own answer. No guard is needed above two leaves that hold all of the node's rows,
    since blending those leaves gives the same answer (rule 9.3).
    """
    two_leaves = all(isinstance(child, Leaf) for child in tree.children) and not tree.schema.regression
    if tree.missing is not None or (two_leaves and at_least(sum(each.weight for each in tree.children), tree.weight)):
        return tree
    return split(guard(tree.test), cut(tree), (tree, empty_leaf(cut(tree))))


def guard(test: Test) -> Test:
    """The test of a guard. It asks whether `test`, or one of its surrogates, has a branch for the row."""
    surrogates = tuple(Surrogate(each.test, (0,) * len(each.branches)) for each in test.surrogates)
    if isinstance(test, ThresholdTest):
        return ThresholdTest(test.feature, float_info.max, 1, surrogates)
    return DiscreteTest(test.feature, (sum((group or () for group in test.values), ()), ()), 1, surrogates)


def is_guard(test: Test) -> bool:
    takes_all = test.threshold == float_info.max if isinstance(test, ThresholdTest) else test.values[1:] == ((),)
    return takes_all and test.missing == 1


def guards(given: Test, test: Test) -> bool:
    """Is `given` the guard of `test`? The order of its values does not matter."""
    own = guard(test)
    if isinstance(given, DiscreteTest) and isinstance(own, DiscreteTest):
        return {*(given.values[0] or ())} == {*(own.values[0] or ())} and evolve(given, values=own.values) == own
    return given == own
