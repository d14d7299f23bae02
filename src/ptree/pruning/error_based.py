"""C4.5's error-based pruning, with subtree raising (rules 12.3 and 12.4)."""

from functools import partial
from itertools import chain
from math import fsum, inf
from numbers import Real
from typing import Generic, Literal, NamedTuple, TypeAlias

import numpy as np

from ptree.data.dataset import Dataset
from ptree.engine.pruning import Pruning
from ptree.errors import PtreeError
from ptree.growing.definition import Recursion, run
from ptree.pruning.recounting import node_counts, recounted, training_data
from ptree.spec.estimates import ErrorBased
from ptree.spec.leaves import empty_leaf, leaf_for, split
from ptree.spec.partition import Node, Trail, partition
from ptree.spec.weights import require_counts
from ptree.tree.nodes import Leaf, Split, Tree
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


class Estimates(NamedTuple, Generic[L]):
    """A split whose children are pruned, the errors that are expected of it, and what becomes of it (rule 12.3)."""

    trail: Trail
    split: Split[L]
    as_leaf: float
    as_split: float
    raised: float
    action: Literal["cut", "raise", "keep"]


Pruned: TypeAlias = tuple[Tree[L], tuple[Estimates[L], ...]]
"""A pruned tree, and the decisions that led to it, in order."""


def pruned(tree: Tree[L], node: Node[L], rule: ErrorBased) -> Recursion[Pruned[L]]:
    """The definition: prune the children, then take a leaf, the heaviest child or the split, whichever looks best."""
    leaf = leaf_for(node)
    if isinstance(tree, Leaf):
        return leaf, ()
    below: list[Pruned[L]] = []
    divide = partial(partition, least_share=rule.least_share)
    for child, part in zip(tree.children, divide(node, tree.test), strict=True):
        below.append((yield pruned(child, part, rule)) if part else (empty_leaf(leaf), ()))
    kept = split(tree.test, leaf, tuple(child for child, _ in below))

    weights = np.array([child.weight for child in kept.children])
    heaviest = kept.children[rule.at_least(weights, weights.max()).nonzero()[0][-1]]
    raised = estimate(run(recounted(heaviest, node, divide)), rule) if rule.subtree_raising else inf
    figures = estimate(leaf, rule), estimate(kept, rule), raised
    cut, lift = rule.decide(*map(np.array, figures))

    own = Estimates(node.trail, kept, *figures, "cut" if cut else "raise" if lift else "keep")
    decisions = *chain.from_iterable(earlier for _, earlier in below), own
    if not lift:
        return leaf if cut else kept, decisions
    result, later = yield pruned(heaviest, node, rule)
    return result, decisions + later


def estimate(tree: Tree[L], rule: ErrorBased) -> float:
    """The sum of the estimates of a tree's leaves."""
    return fsum(rule.estimate(np.array([leaf.counts for leaf in leaves(tree)]), tree.schema.costs))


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
