"""C4.5's error-based pruning, with subtree raising (rules 12.3 and 12.4)."""

from functools import partial
from numbers import Real

import numpy as np

from ptree.data.labelled import Dataset, require_counts, require_dataset
from ptree.errors import PtreeError
from ptree.pruning.estimates import estimates
from ptree.pruning.outline import require_tree_counts
from ptree.pruning.recounting import AtLeast, counted
from ptree.pruning.surgery import Surgery
from ptree.ties import at_least
from ptree.tree.nodes import Tree
from ptree.tree.schema import L

ALLOWANCE = 0.1
"""The smaller tree is taken even if it is estimated to make this many more errors (rule 12.4)."""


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
    if not isinstance(confidence, Real) or not 0 < confidence <= 0.5:
        raise PtreeError(f"confidence must be more than 0 and at most 0.5, not {confidence!r}")
    if not isinstance(subtree_raising, bool | np.bool_):
        raise PtreeError(f"subtree_raising must be True or False, not {subtree_raising!r}")
    require_tree_counts(tree)
    require_dataset(data)
    require_counts(data, "error-based pruning")
    return prune_by_estimates(tree, data, float(confidence), subtree_raising, at_least)


def prune_by_estimates(
    tree: Tree[L],
    data: Dataset[object],
    confidence: float,
    subtree_raising: bool,
    at_least: AtLeast,
    z: float | None = None,
) -> Tree[L]:
    """Rules 12.3 and 12.4, with `at_least` deciding every tie: of estimates, of heaviest children and of labels.

    Each round takes all the splits whose children are pruned.
    """
    estimate = partial(estimates, confidence=confidence, z=z)
    work = Surgery(tree, data, estimate)
    while len(splits := work.ready()):
        as_leaf = estimate(work.counts[splits])  # L
        as_it_is = work.estimates[splits]  # T
        trial = work.try_raising(splits, as_leaf, at_least) if subtree_raising else None
        raised = trial.estimates if trial else np.full(len(splits), np.inf)  # B

        cut = at_least(np.minimum(as_it_is, raised) + ALLOWANCE, as_leaf)
        lift = ~cut & at_least(as_it_is + ALLOWANCE, raised)

        final = work.unshaken(splits, cut | lift)
        work.cut(splits[cut & final], as_leaf[cut & final])
        if trial:
            work.lift(trial, lift & final)  # these are then pruned again
    return counted(work.draft, at_least)
