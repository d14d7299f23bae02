"""C4.5's error-based pruning, with subtree raising (rules 12.3 and 12.4)."""

from numbers import Real

import numpy as np

from ptree.arrays import Floats
from ptree.data.labelled import Dataset
from ptree.engine.pruning import Pruning
from ptree.errors import PtreeError
from ptree.growing.definition import Recursion
from ptree.pruning.recounting import node_counts, recounted, training_data
from ptree.spec.estimates import ErrorBased
from ptree.spec.leaves import empty_leaf, leaf_for, split
from ptree.spec.partition import Node, partition
from ptree.spec.weights import require_counts
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import L
from ptree.tree.traverse import leaves


def prune_error_based(
    tree: Tree[L], data: Dataset[object], confidence: float = 0.25, subtree_raising: bool = True
) -> Tree[L]:
    """Prune on the training data, by a pessimistic estimate of each leaf's errors (rule 12).

    A lower `confidence` prunes more. With `subtree_raising`, a split can also give way to its heaviest child.

    >>> import ptree
    >>> data = ptree.dataset([[x] for x in range(12)], list("aaabaabbbbbb"))
    >>> tree = ptree.build(data, ptree.C45)
    >>> ptree.size(tree), ptree.size(prune_error_based(tree, data))
    (7, 3)
    """
    rule, rows = checked(tree, data, confidence, subtree_raising)
    return Pruning(tree, rows, rule).run(prune=True)  # the same as `pruned`, a depth at a time


def pruned(tree: Tree[L], node: Node[L], rule: ErrorBased) -> Recursion[Tree[L]]:
    """The definition: prune the children, then take a leaf, the heaviest child or the split, whichever looks best."""
    leaf = leaf_for(node)
    if isinstance(tree, Leaf):
        return leaf
    children: list[Tree[L]] = []
    for child, part in zip(tree.children, partition(node, tree.test, rule.least_share), strict=True):
        children.append((yield pruned(child, part, rule)) if part else empty_leaf(leaf))
    kept = split(tree.test, leaf, tuple(children))

    weights = np.array([child.weight for child in children])
    heaviest = children[rule.at_least(weights, weights.max()).nonzero()[0][-1]]
    raised = (yield recounted(heaviest, node, rule.least_share)) if rule.subtree_raising else None

    cut, lift = rule.decide(estimate(leaf, rule), estimate(kept, rule), estimate(raised, rule))
    if cut:
        return leaf
    return (yield pruned(heaviest, node, rule)) if lift else kept


def estimate(tree: Tree[L] | None, rule: ErrorBased) -> Floats:
    """The sum of the estimates of a tree's leaves; infinite if there is no tree."""
    if tree is None:
        return np.array(np.inf)
    return np.array(rule.estimate(np.array([leaf.counts for leaf in leaves(tree)]), tree.schema.costs).sum())


def checked(
    tree: Tree[L], data: Dataset[object], confidence: float, subtree_raising: bool
) -> tuple[ErrorBased, Dataset[L]]:
    """A caller's arguments, as a rule and the rows to apply it to."""
    if not isinstance(confidence, Real) or not 0 < confidence <= 0.5:
        raise PtreeError(f"confidence must be more than 0 and at most 0.5, not {confidence!r}")
    if not isinstance(subtree_raising, bool | np.bool_):
        raise PtreeError(f"subtree_raising must be True or False, not {subtree_raising!r}")
    node_counts(tree)
    if tree.schema.regression:
        raise PtreeError("error-based pruning counts wrong classes, so it cannot prune a regression tree (rule 15.6)")
    rows = training_data(data, tree)
    require_counts(rows, "error-based pruning")
    return ErrorBased(float(confidence), bool(subtree_raising)), rows
