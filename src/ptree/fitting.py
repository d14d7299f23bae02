"""A small, accurate tree with no settings. `benchmarks/accuracy.py` measures it."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np
from attrs import evolve

from ptree.analysis import AlphaChoice, choose_alpha
from ptree.analysis.folds import part_of
from ptree.data import Dataset, reweigh
from ptree.data.dataset import require_dataset
from ptree.data.ids import emptied, ids
from ptree.growing import C45, CART, REGRESSION, Options, Progress, build
from ptree.pruning import prune_cost_complexity, prune_error_based, recount
from ptree.spec.ties import TOLERANCE
from ptree.tree import Discrete, Leaf, Tree
from ptree.tree.schema import L

FEW_ROWS = 40
"""With fewer, held-out rows say too little about a tree of classes."""

MANY_VALUES = 10
"""With more, a feature has so many subsets that one may beat every true split by chance."""

MOST_LOST = 0.01
"""Of accuracy, for a smaller tree's sake. On a small table, one standard error is several times this."""

LEAST_SAVING = 0.003
"""The share of a numeric target's variance that a leaf must explain. Hundreds can each help a little."""

SURE = 4
"""Standard errors. The best of many trees beats a lone leaf by two on a third of the tables of pure noise."""


def fit(data: Dataset[L], *, costs: Mapping[tuple[L, L], float] | None = None, progress: Progress = None) -> Tree[L]:
    """A small, accurate tree for classes or numbers: CART's, pruned by cross-validation.

    Ids, names and free text are left out; `tree.schema.left_out` lists them. Neither the order of the rows nor the
    scale of the weights changes the tree. `costs` are as in `Options`, and `progress` is as in `build`.

    >>> import ptree
    >>> rows = [{"name": f"guest {age}", "age": age, "fare": "full" if age > 15 else "half"} for age in range(60)]
    >>> tree = fit(ptree.dataset(rows, "fare"))
    >>> print(ptree.to_text(tree))
    age <= 15.5: half (16)
    age > 15.5: full (44)
    >>> tree.schema.left_out, ptree.predict_one(tree, {"age": 9})
    (('name',), 'half')
    """
    require_dataset(data)
    data = _sorted(emptied(data, ids(data)))
    if data.schema.regression:
        return _for_numbers(data, evolve(REGRESSION, min_branch_rows=_least_rows(data) + 1, costs=costs), progress)
    if len(data) < FEW_ROWS:
        return _for_few_rows(emptied(data, _many_valued(data)), evolve(C45, min_branch_rows=2, costs=costs))
    options = evolve(CART, discrete="ordered_subset", min_branch_rows=_least_rows(data), costs=costs)
    return _cross_validated(data, options, progress).tree if costs else _for_accuracy(data, options, progress)


def _for_numbers(data: Dataset[L], options: Options, progress: Progress) -> Tree[L]:
    tree = _cross_validated(data, options, progress).tree if len(data) > 1 else build(data, options)
    return prune_cost_complexity(tree, LEAST_SAVING * (tree.impurity or 0))


def _for_few_rows(data: Dataset[L], options: Options) -> Tree[L]:
    cases = evolve(data, weights=data.weights / data.weights.mean())  # this pruner reads weights as counts (rule 11.1)
    return recount(prune_error_based(build(cases, options), cases), data)


def _for_accuracy(data: Dataset[L], options: Options, progress: Progress) -> Tree[L]:
    choice = _cross_validated(data, options, progress)
    best = max(trial.accuracy for trial in choice.trials)
    near = max(trial.alpha for trial in choice.trials if trial.accuracy >= best - MOST_LOST - TOLERANCE)
    tree = prune_cost_complexity(choice.grown, min(choice.alpha, near))
    if isinstance(tree, Leaf) and max(tree.probabilities) > 2 / 3:
        # A rare class may be the likeliest nowhere. The tree can still show where it is plainly less rare.
        balanced = _cross_validated(reweigh(data, "balanced"), options, progress)
        if any(trial.error + SURE * trial.standard_error < balanced.trials[-1].error for trial in balanced.trials):
            return recount(balanced.tree, data)
    return tree


def _cross_validated(data: Dataset[L], options: Options, progress: Progress) -> AlphaChoice[L]:
    """With or without the features of many values, whichever does better; for classes, within one standard error."""
    folds = min(len(data), 10, max(3, 50_000 // len(data)))  # the more rows, the fewer folds are needed
    tables = [emptied(data, names), data] if (names := _many_valued(data)) else [data]
    choices = []
    for i, table in enumerate(tables):
        step, smaller = part_of(progress, i / len(tables), (i + 1) / len(tables)), not data.schema.regression
        choices.append(choose_alpha(table, options, folds=folds, seed=0, one_standard_error=smaller, progress=step))
    return min(choices, key=lambda choice: min(trial.error for trial in choice.trials))


def _least_rows(data: Dataset[object]) -> int:
    """For a branch. Tiny leaves cost much and gain little if there are very many rows, or many that get divided."""
    missing = [share for share in np.isnan(data.cells).mean(axis=1).tolist() if share < 1]
    return 1 + int(max((len(data) - 20_000) / 2_000, len(data) * fmean(missing or [0]) / 400))


def _many_valued(data: Dataset[object]) -> list[str]:
    return [each.name for each in data.schema.features if isinstance(each, Discrete) and len(each.values) > MANY_VALUES]


def _sorted(data: Dataset[L]) -> Dataset[L]:
    """The rows that have weight, in an order of their own, so that they fall into the same folds however they came."""
    order = np.lexsort([*data.cells, data.weights, data.numbers if data.schema.regression else data.targets])
    return data.take(order[data.weights[order] > 0])
