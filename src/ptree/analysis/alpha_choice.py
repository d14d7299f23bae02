"""Choosing the alpha of cost-complexity pruning by cross-validation, as Breiman does."""

from math import inf, sqrt
from typing import Generic

import numpy as np
from attrs import field, frozen

from ptree.analysis.alpha_scores import correct_by_alpha
from ptree.analysis.folds import Folds, hold_out
from ptree.data.labelled import Dataset
from ptree.formats.wording import aligned, percent
from ptree.growing import ID3, Dialect, Options, build
from ptree.pruning.alpha_path import cost_complexity_path
from ptree.pruning.cost_complexity import Cost, check_cost
from ptree.ties import at_least
from ptree.tree.nodes import Tree
from ptree.tree.schema import L, L_co

LONGEST_TABLE = 25
"""Of more trials than this, an even spread is printed, and the chosen one."""


@frozen
class AlphaTrial:
    """An alpha that was tried."""

    alpha: float
    leaves: int
    """Of the tree grown on all the data, when pruned with it. Empty leaves are not counted (rule 13.1)."""
    accuracy: float
    """On the held-out rows of all the folds together."""


@frozen
class AlphaChoice(Generic[L_co]):
    """The chosen alpha, the tree grown on all the data and pruned with it, and the evidence."""

    alpha: float
    tree: Tree[L_co] = field(repr=False)
    trials: tuple[AlphaTrial, ...] = field(repr=False)

    def __str__(self) -> str:
        spread = set(np.linspace(0, len(self.trials) - 1, LONGEST_TABLE).round().tolist())
        table = [["alpha", "leaves", "accuracy", ""]]
        for position, trial in enumerate(self.trials):
            if (chosen := trial.alpha == self.alpha) or position in spread:
                table.append([f"{trial.alpha:.4g}", str(trial.leaves), percent(trial.accuracy), "chosen" * chosen])
        hidden = len(self.trials) + 1 - len(table)
        return aligned(table) + (f"\n({hidden} more in .trials)" if hidden else "")


def choose_alpha(
    data: Dataset[L],
    options: Options | Dialect = ID3,
    *,
    folds: Folds = 10,
    seed: int | None = None,
    cost: Cost = "error",
    one_standard_error: bool = False,
) -> AlphaChoice[L]:
    """Grow a tree, and prune it with the alpha that does best on held-out rows; the largest, if some are tied.

    `folds` is a number, which needs a `seed`, or the name of each row's fold. With `one_standard_error`, the largest
    alpha that comes within one standard error of the best is taken, for a smaller tree that is about as good.

    >>> import ptree
    >>> data = ptree.dataset([[x] for x in range(20)], list("aaabaaaaaabbbbbbabbb"))
    >>> choice = choose_alpha(data, ptree.CART, folds=5, seed=0)
    >>> ptree.size(ptree.build(data, ptree.CART)), ptree.size(choice.tree)
    (11, 3)
    """
    check_cost(cost)
    parts = hold_out(data, folds, seed)
    path = cost_complexity_path(build(data, options), cost)

    # Each tree of the path is best for a range of alphas, and is tried at the geometric mean of its ends.
    ends = np.sqrt([step.alpha for step in path])
    alphas = np.append(ends[:-1] * ends[1:], inf)
    correct = sum((correct_by_alpha(build(rest, options), held, alphas, cost) for rest, held in parts), start=0.0)
    accuracies = np.clip(correct / data.weights.sum(), 0, 1)
    alphas[-1] = path[-1].alpha

    best = accuracies.max()
    shares = data.weights / data.weights.sum()
    standard_error = sqrt(best * (1 - best) * np.square(shares).sum()) if one_standard_error else 0
    chosen = at_least(accuracies + standard_error, best).nonzero()[0][-1]
    trials = tuple(map(AlphaTrial, alphas.tolist(), [step.leaves for step in path], accuracies.tolist()))
    return AlphaChoice(trials[chosen].alpha, path[chosen].tree, trials)
