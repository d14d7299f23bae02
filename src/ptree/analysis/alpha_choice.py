"""Choosing the alpha of cost-complexity pruning by cross-validation, as Breiman does."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Generic

import numpy as np
from attrs import field, frozen

from ptree.analysis.cross_validation import fold_trees
from ptree.analysis.folds import Folds, held_out
from ptree.arrays import Floats, Indices
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.engine.alphas import Answers, answers_by_alpha
from ptree.engine.flat import flat
from ptree.engine.segments import begins
from ptree.formats.wording import aligned, percent
from ptree.growing import Algorithm, Progress, or_default
from ptree.pruning.cost_complexity import (
    AlphaStep,
    Cost,
    alpha_tolerance,
    check_cost,
    cost_complexity_path,
    costs_as_leaves,
    weakest_links,
)
from ptree.pruning.recounting import node_counts
from ptree.spec.costs import cheapest
from ptree.spec.gain import proportions
from ptree.spec.numeric import loss
from ptree.spec.ties import reaches
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import L, L_co

LONGEST_TABLE = 25
"""If there are more trials than this, only an even spread of them is printed, with the chosen trial."""


@frozen
class AlphaTrial:
    """An alpha that was tried, and how it did on the held-out rows of all the folds together."""

    alpha: float
    leaves: int
    """The leaves of the tree grown on all the data and pruned with this alpha, less empty ones (rule 13.1)."""
    accuracy: float
    """NaN if the target is a number."""
    error: float
    """As in `Evaluation.error`: the share of mistakes, their mean cost, or the mean loss of a numeric target."""
    standard_error: float


@frozen
class AlphaChoice(Generic[L_co]):
    """The chosen alpha, the tree grown on all the data and pruned with it, and the evidence."""

    alpha: float
    tree: Tree[L_co] = field(repr=False)
    trials: tuple[AlphaTrial, ...] = field(repr=False)
    grown: Tree[L_co] = field(repr=False)
    """The tree before it was pruned."""

    def __str__(self) -> str:
        schema, spread = self.tree.schema, set(np.linspace(0, len(self.trials) - 1, LONGEST_TABLE).round().tolist())
        measure = "cost" if schema.costs else (schema.criterion or "accuracy").replace("_", " ")
        table = [["alpha", "leaves", measure, ""]]
        for position, trial in enumerate(self.trials):
            if (chosen := trial.alpha == self.alpha) or position in spread:
                figure = percent(trial.accuracy) if measure == "accuracy" else f"{trial.error:.4g}"
                table.append([f"{trial.alpha:.4g}", str(trial.leaves), figure, "chosen" * chosen])
        hidden = len(self.trials) + 1 - len(table)
        return aligned(table) + (f"\n({hidden} more in .trials)" if hidden else "")


def choose_alpha(
    data: Dataset[L],
    options: Algorithm | None = None,
    *,
    folds: Folds = 10,
    seed: int | None = None,
    cost: Cost = "error",
    one_standard_error: bool = False,
    progress: Progress = None,
) -> AlphaChoice[L]:
    """Grow a tree, and prune it with the alpha that does best on held-out rows; the largest, if some are tied.

    `folds` is a number, which needs a `seed`, or the name of each row's fold. With `one_standard_error`, the largest
    alpha that comes within one standard error of the best is taken, for a smaller tree that is about as good. The
    `options` are `ID3` by default, or `REGRESSION` if the target is a number. `progress` is as in `build`.

    >>> import ptree
    >>> data = ptree.dataset([[x] for x in range(20)], list("aaabaaaaaabbbbbbabbb"))
    >>> choice = choose_alpha(data, ptree.CART, folds=5, seed=0)
    >>> ptree.size(ptree.build(data, ptree.CART)), ptree.size(choice.tree)
    (11, 3)
    """
    held = held_out(data, folds, seed)
    check_cost(cost, data.schema.regression)
    (whole, _), *parts = fold_trees(data, [np.zeros(len(data), bool), *held], or_default(options, data), progress)
    path = cost_complexity_path(whole, cost)

    alphas, unit = alphas_to_try(path), alpha_tolerance(whole, "error") * 1e12 or 1
    sums = sum((losses_by_alpha(tree, rows, alphas, cost, unit) for tree, rows in parts if rows), start=np.zeros(1))
    mistakes, error, squared = np.maximum(sums / data.weights.sum(), 0)
    alphas[-1] = path[-1].alpha

    shares = data.weights / data.weights.sum()
    standard_error = np.sqrt(np.maximum(squared - error * error, 0) * np.square(shares).sum())
    best = error.argmin()
    chosen = reaches(-error, -error[best] - standard_error[best] * one_standard_error).nonzero()[0][-1]
    accuracy = np.full(len(path), np.nan) if data.schema.regression else 1 - np.minimum(mistakes, 1)
    figures = (each.tolist() for each in (accuracy, error * unit, standard_error * unit))
    trials = tuple(map(AlphaTrial, alphas.tolist(), [step.leaves for step in path], *figures))
    return AlphaChoice(trials[chosen].alpha, path[chosen].tree, trials, whole)


def alphas_to_try(path: Sequence[AlphaStep[object]]) -> Floats:
    """Each tree of a path is best for a range of alphas, and is tried at the geometric mean of that range's ends."""
    ends = np.sqrt([step.alpha for step in path])
    return np.append(ends[:-1] * ends[1:], inf)


def losses_by_alpha(tree: Tree[object], data: Dataset[object], alphas: Floats, cost: Cost, unit: float = 1) -> Floats:
    """For the tree pruned with each of some rising alphas: the weighted sums of its mistakes, losses and losses²."""
    held, schema = align(data, tree.schema), tree.schema
    is_whole = np.ones(len(held), bool)
    for row, _, share in flat(tree).descend(held.cells):
        is_whole[row[share < 1]] = False

    changes = np.zeros((3, len(alphas) + 1))
    answers = node_numbers(tree) if schema.regression else _probabilities_and_labels(tree)
    for row, since, answer in pruned_answers(tree, answers, held, alphas, cost):
        if schema.criterion:
            wrong = losses = loss(schema.criterion, held.numbers[row], answer[:, 0]) / unit
        else:
            # A row that is not divided gets its leaf's own label (rule 9.1), which a learner may choose as it likes.
            labels = np.where(is_whole[row], answer[:, -1].astype(np.intp), cheapest(answer[:, :-1], schema.costs))
            actual = held.targets[row]
            wrong = (actual != labels).astype(np.float64)
            losses = np.array(schema.costs)[actual, labels] / unit if schema.costs else wrong
        for total, figures in zip(changes, (wrong, losses, losses * losses), strict=True):
            total += np.bincount(since, changes_within_rows(row, held.weights[row] * figures), len(total))
    return changes[:, :-1].cumsum(axis=1)


def pruned_answers(
    tree: Tree[object], answers: Floats, data: Dataset[object], alphas: Floats, cost: Cost
) -> Iterator[Answers]:
    """What the tree answers for each row when pruned with each of some rising alphas.

    `answers` has what each node would say as a leaf, in the order of `by_depth`. The data has the tree's schema.
    """
    arrays = flat(tree)
    since = np.where(arrays.routes.width > 0, len(alphas), 0)
    if links := weakest_links(tree, costs_as_leaves(tree, cost)):
        falls_at = -np.array([link.minus_alpha for link in links])
        since[[link.position for link in links]] = alphas.searchsorted(falls_at - alpha_tolerance(tree, cost))
    return answers_by_alpha(arrays, data.cells, since, answers)


def node_numbers(tree: Tree[object]) -> Floats:
    """Nodes x 1: the number that each node of a regression tree would say as a leaf."""
    return np.array([[node.label if isinstance(node, Leaf) else node.value] for node in flat(tree).nodes], np.float64)


def _probabilities_and_labels(tree: Tree[object]) -> Floats:
    """For each node as a leaf: its probabilities, followed by the position of its label."""
    arrays, counts = flat(tree), node_counts(tree)
    probabilities = proportions(np.where(counts.any(axis=1, keepdims=True), counts, counts[arrays.parent]))
    labels = np.where(arrays.routes.width > 0, cheapest(counts, tree.schema.costs), arrays.labels)
    return np.column_stack([probabilities, labels])


def changes_within_rows(row: Indices, figures: Floats) -> Floats:
    """Given a figure for each of `Answers`: each row's first figure, and then how each later one differs from the last.

    >>> changes_within_rows(np.array([0, 0, 1]), np.array([2.0, 5.0, 1.0])).tolist()
    [2.0, 3.0, 1.0]
    """
    return figures - np.where(begins(row), 0, np.roll(figures, 1))
