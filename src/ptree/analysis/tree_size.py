"""How `fit` chooses the size of its tree: by the squared error of its predictions for held-out rows.

For classes, that error is the Brier score of the probabilities. The constants were chosen on the tuning tables of
`benchmarks/accuracy.py`.
"""

from typing import Generic, NamedTuple, cast

import numpy as np

from ptree.analysis.alpha_choice import alphas_to_try, changes_within_rows, node_numbers, pruned_answers
from ptree.analysis.cross_validation import fold_trees
from ptree.analysis.folds import assigned
from ptree.analysis.probability_scores import squared_errors
from ptree.arrays import Floats, Indices
from ptree.data.dataset import Dataset
from ptree.growing import Options, Progress
from ptree.pruning import Cost, cost_complexity_path
from ptree.pruning.recounting import node_counts
from ptree.spec.gain import proportions
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.schema import L

PRIOR_CASES = 20
"""A small leaf's class shares are too extreme. Scored as they are, they would make useful splits look harmful. So each
leaf is scored as if it also held this many cases with the whole table's class shares."""

LEAF_PENALTY, LARGEST_PENALTY = 0.0005, 0.15
"""Each leaf raises a tree's loss by the first share, since on a large table hundreds of leaves can each help a little.
The penalty stops at the second share, so that a tree can be large where that is far better."""

MARGIN = 0.25
"""A smaller tree is preferred if it is within this many standard errors of the best tree."""

LONE_LEAF_MARGIN = 1.5
"""A lone leaf gets a wider margin, because the best of many trees often beats it even if the labels are noise."""


class Pruned(NamedTuple, Generic[L]):
    """A pruned tree, and its held-out loss with the penalty for its leaves."""

    tree: Tree[L]
    loss: float


class Changes(NamedTuple):
    """Held-out losses along a pruning path. A row's loss changes at only a few steps, so only changes are listed."""

    row: Indices
    step: Indices
    amount: Floats


def best_pruning(data: Dataset[L], groups: Indices, options: Options, progress: Progress) -> Pruned[L]:
    """Grow a tree, and take the step of its cost-complexity path that does best on held-out groups of rows."""
    fold = assigned(data, groups, min(10, max(3, 10_000 // len(data))), seed=0)  # more rows need fewer folds
    held = [fold == each for each in np.unique(fold)]
    (whole, _), *folds = fold_trees(data, [np.zeros(len(data), bool), *held], options, progress)
    cost: Cost = "error" if data.schema.regression else "gini"
    path = cost_complexity_path(whole, cost)

    found, case_weight = [], whole.weight / (groups.max() + 1)
    for rows, (tree, own) in zip(held, cast(list[tuple[Tree[L], Dataset[L]]], folds), strict=True):
        # Alpha is a share of the training weight. A leaf must save the same weight in a fold's smaller table.
        alphas = alphas_to_try(path) * (whole.weight / tree.weight)
        by_node = node_numbers(tree) if data.schema.regression else _smoothed(tree, case_weight)
        for row, step, answers in pruned_answers(tree, by_node, own, alphas, cost):
            found.append((rows.nonzero()[0][row], step, changes_within_rows(row, _losses(own, row, answers, whole))))
    changes = Changes._make(map(np.concatenate, zip(*found, strict=True)))

    shares = data.weights / data.weights.sum()
    losses = np.bincount(changes.step, shares[changes.row] * changes.amount, len(path)).cumsum()
    penalised = losses * [1 + min(LEAF_PENALTY * each.leaves, LARGEST_PENALTY) for each in path]
    best = first_least(penalised)
    margins = np.append(np.full(len(path) - 1, MARGIN), LONE_LEAF_MARGIN)
    allowed = losses[best] + margins * _standard_errors(changes, best, len(path), shares, groups)
    chosen = (losses <= allowed + TOLERANCE).nonzero()[0][-1]
    return Pruned(path[chosen].tree, penalised[chosen])


def first_least(losses: Floats) -> int:
    """The position of the first loss that ties with the least."""
    return int((losses <= losses.min() + TOLERANCE).argmax())


def _smoothed(tree: Tree[L], case_weight: float) -> Floats:
    """Nodes x classes: the m-estimate of each node's probabilities, with the root's class shares as the prior."""
    cases = node_counts(tree) / case_weight
    return proportions(cases + PRIOR_CASES * proportions(cases[0]))


def _losses(data: Dataset[L], rows: Indices, answers: Floats, whole: Tree[L]) -> Floats:
    """The squared error of each answer. For a number it is a share of the variance, so the unit changes nothing."""
    if data.schema.regression:
        return np.square(data.numbers[rows] - answers[:, 0]) / (whole.impurity or 1)
    return squared_errors(data.targets[rows], answers)


def _standard_errors(changes: Changes, best: int, steps: int, shares: Floats, groups: Indices) -> Floats:
    """For each step after the best: the standard error of the paired difference between its loss and the best loss.

    A group counts as one observation.
    """
    group_shares = np.bincount(groups, shares)
    differences, errors = np.zeros(len(group_shares)), np.zeros(steps)
    by_step = np.split(changes.step.argsort(kind="stable"), np.bincount(changes.step, minlength=steps).cumsum())
    for step in range(best + 1, steps):
        rows = changes.row[by_step[step]]
        np.add.at(differences, groups[rows], shares[rows] * changes.amount[by_step[step]])
        errors[step] = np.linalg.norm(differences - group_shares * differences.sum())
    return errors
