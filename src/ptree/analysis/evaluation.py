"""How often a tree is right and what it mistakes for what or, for a numeric target, how far off it is."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import fsum, nan, sqrt
from statistics import fmean
from typing import Generic, NamedTuple

import numpy as np
from attrs import field, frozen
from toolz import merge_with

from ptree.analysis.probability_scores import brier_score, mean_auc
from ptree.arrays import Floats
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.formats.wording import aligned, percent, show, show_weight
from ptree.prediction.batch import answers_for, positions_for
from ptree.spec.costs import listed, with_costs
from ptree.spec.numeric import loss, moments, require_rates
from ptree.spec.weights import sums_by
from ptree.tree.ensemble import Model, require_model
from ptree.tree.schema import L, L_co, NumericCriterion

WIDEST_TABLE = 30
"""With more classes than this, the confusion table is printed as a list of its filled cells."""


class Errors(NamedTuple):
    """The weight of some rows with a numeric target, and weighted means over them."""

    weight: float
    squared: float
    absolute: float
    own: float
    """The loss of the tree's own criterion."""
    target: float
    variance: float


class ProbabilityScores(NamedTuple):
    """How good the predicted probabilities were."""

    auc: float | None
    """`None` if all the rows have one class."""
    brier: float


@frozen
class Evaluation(Generic[L_co]):
    """The weight of the rows of each actual class that got each predicted class; or the errors of a regression tree."""

    classes: tuple[L_co, ...]
    """The tree's, followed by any that only the data has."""
    outcomes: tuple[tuple[L_co, L_co, float], ...]
    """Actual class, predicted class and weight, for the pairs that occur."""
    cost: float | None = None
    """If mistakes have costs: the sum of weight × cost."""
    errors: Errors | None = None
    """If the target is a number."""
    probability_scores: ProbabilityScores | None = field(default=None, repr=False)
    """`None` if the target is a number, or if the tree has no counts."""
    weighted: bool = field(default=False, eq=False, repr=False)
    """Whether the rows have weights, so that the figures are not numbers of rows."""

    @property
    def weight(self) -> float:
        """The weight of all the rows."""
        return self.errors.weight if self.errors else fsum(weight for _, _, weight in self.outcomes)

    @property
    def error(self) -> float:
        """What the tree tries to keep low: its share of mistakes, their mean cost, or its criterion's mean loss."""
        return self.errors.own if self.errors else 1 - self.accuracy if self.cost is None else self.cost / self.weight

    @property
    def correct(self) -> float:
        """The weight of the rows that got their own class."""
        return fsum(weight for (actual, predicted), weight in self._by_pair().items() if actual == predicted)

    @property
    def accuracy(self) -> float:
        return self.correct / self.weight

    @property
    def confusion(self) -> tuple[tuple[float, ...], ...]:
        """`confusion[i][j]` is the weight of `classes[i]` that was predicted as `classes[j]`."""
        weights = self._by_pair()
        return tuple(tuple(weights.get((i, j), 0.0) for j in self.classes) for i in self.classes)

    @property
    def precision(self) -> Mapping[L_co, float]:
        """For each class, the share of the rows that got it that have it; NaN if none got it."""
        return self._right_among(side=1)

    @property
    def recall(self) -> Mapping[L_co, float]:
        """For each class, the share of its rows that got it; NaN if it has none."""
        return self._right_among(side=0)

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have rows."""
        return float(np.nanmean(list(self.recall.values())))

    @property
    def auc(self) -> float:
        """The area under the ROC curve. With over two classes, it is the mean of each class against the rest.

        It is NaN if all the rows have one class, or if the tree has no counts.
        """
        self._require_classes()
        auc = self.probability_scores.auc if self.probability_scores else None
        return nan if auc is None else auc

    @property
    def brier(self) -> float:
        """The mean squared error of the probabilities. With over two classes, it is summed over the classes."""
        self._require_classes()
        return self.probability_scores.brier if self.probability_scores else nan

    @property
    def mean_squared_error(self) -> float:
        return self._errors().squared

    @property
    def root_mean_squared_error(self) -> float:
        return sqrt(self.mean_squared_error)

    @property
    def mean_absolute_error(self) -> float:
        return self._errors().absolute

    @property
    def r_squared(self) -> float:
        """The share of the target's variance that the tree explains; NaN if there is none."""
        return 1 - self.mean_squared_error / (self._errors().variance or nan)

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, by_class: bool = False) -> str:
        """The headline figures and the confusion table; with `by_class`, each class's precision and recall too."""
        if self.errors:
            return (
                f"root mean squared error {self.root_mean_squared_error:.4g}, mean absolute error "
                f"{self.mean_absolute_error:.4g}, R² {self.r_squared:.3f} (weight {show_weight(self.weight)})"
            )
        among = set(self.classes)
        names = {label: show(label, among) for label in self.classes}
        if len(names) > WIDEST_TABLE:
            table = [["actual", "predicted", "weight" if self.weighted else "rows"]]
            table += [[names[actual], names[guess], show_weight(weight)] for actual, guess, weight in self.outcomes]
        else:
            table = [["actual \\ predicted", *names.values()]]
            table += [[name, *map(show_weight, row)] for name, row in zip(names.values(), self.confusion, strict=True)]
        rows = [["class", "precision", "recall"]]
        for name, *rates in zip(names.values(), self.precision.values(), self.recall.values(), strict=True):
            rows.append([name, *(percent(rate) if rate == rate else "-" for rate in rates)])
        balanced = f"balanced accuracy {percent(self.balanced_accuracy)}"
        return f"{self._summary()}\n\n{aligned(table)}" + f"\n\n{aligned(rows)}\n{balanced}" * by_class

    def _summary(self) -> str:
        right = f"{'weight ' * self.weighted}{show_weight(self.correct)} of {show_weight(self.weight)}"
        summary = f"accuracy {percent(self.accuracy)} ({right})"
        if self.cost is not None:
            each = "a unit of weight" if self.weighted else "a row"
            summary += f", cost {show_weight(self.cost)} ({self.error:.4g} {each})"
        if scores := self.probability_scores:
            auc = "" if scores.auc is None else f"AUC {scores.auc:.3f}, "
            summary += f"\n{auc}Brier score {scores.brier:.3g}"
        return summary

    def _require_classes(self) -> None:
        if self.errors:
            raise PtreeError("the target is a number, so there are no classes to get right; see mean_squared_error")

    def _by_pair(self) -> dict[tuple[L_co, L_co], float]:
        self._require_classes()
        return {(actual, predicted): weight for actual, predicted, weight in self.outcomes}

    def _right_among(self, side: int) -> dict[L_co, float]:
        weights = self._by_pair()
        totals = merge_with(fsum, *({pair[side]: weight} for pair, weight in weights.items()))
        return {label: weights.get((label, label), 0) / totals.get(label, nan) for label in self.classes}

    def _errors(self) -> Errors:
        if not self.errors:
            raise PtreeError("the target is a class, so there are no errors to measure; see accuracy")
        return self.errors


def evaluate(tree: Model[L], data: Dataset[object], costs: Mapping[tuple[L, L], float] | None = None) -> Evaluation[L]:
    """How the answers of `predict` compare with the data's, by weight. The `costs` of mistakes default to the tree's.

    `tree` may be an `Ensemble`.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2]], ["low", "high"]))
    >>> result = evaluate(tree, ptree.dataset([[0], [1], [3]], ["low", "high", "high"], weights=[2, 1, 1]))
    >>> print(result.to_text(by_class=True))
    accuracy 75.0% (weight 3 of 4)
    AUC 0.750, Brier score 0.25
    <BLANKLINE>
    actual \\ predicted  high  low
    high                   1    1
    low                    0    2
    <BLANKLINE>
    class  precision  recall
    high      100.0%   50.0%
    low        66.7%  100.0%
    balanced accuracy 75.0%
    """
    require_model(tree)
    held = align(data, tree.schema)
    held = held if held.weights.all() else held.take(held.weights > 0)  # such a row is as if absent (rule 1.2)
    matrix = tree.schema.costs if costs is None else with_costs(held.schema, listed(costs) or ()).costs
    if tree.schema.criterion:
        return Evaluation((), (), errors=_errors(tree.schema.criterion, held, answers_for(tree, held.cells)[:, 0]))

    classes = held.classes
    pairs, pair = np.unique(held.targets * len(classes) + positions_for(tree, held.cells), return_inverse=True)
    actual, predicted = (each.tolist() for each in np.divmod(pairs, len(classes)))
    found = list(zip(actual, predicted, sums_by(pair, held.weights, len(pairs)).tolist(), strict=True))
    cost = fsum(weight * (matrix[i][j] if matrix and i < len(matrix) else i != j) for i, j, weight in found)
    outcomes = tuple((classes[i], classes[j], weight) for i, j, weight in found)
    has_costs, weighted = matrix or costs is not None, bool((held.weights != 1).any())
    return Evaluation(classes, outcomes, cost if has_costs else None, None, _probability_scores(tree, held), weighted)


def _probability_scores(tree: Model[L], data: Dataset[L]) -> ProbabilityScores | None:
    with suppress(PtreeError):  # a tree without counts has labels but no probabilities (rule 14.4)
        known = answers_for(tree, data.cells)
        probabilities = np.pad(known, [(0, 0), (0, len(data.classes) - known.shape[1])])
        rows = data.targets, probabilities, data.weights
        return ProbabilityScores(mean_auc(*rows), brier_score(*rows))
    return None


def _errors(criterion: NumericCriterion, data: Dataset[object], predicted: Floats) -> Errors:
    if criterion == "poisson":
        require_rates(data)
    weight, together = fsum(data.weights), np.zeros(len(data), np.intp)
    names: tuple[NumericCriterion, ...] = "squared_error", "absolute_error", criterion
    means = [sums_by(together, data.weights / weight * loss(name, data.numbers, predicted), 1).item() for name in names]
    target = moments(False, data.numbers, data.weights, together, np.array([weight]))
    return Errors._make([weight, *means, target.mean.item(), target.impurity.item()])


def pooled(evaluations: Sequence[Evaluation[L]]) -> Evaluation[L]:
    """The evaluation of all their rows together."""
    if evaluations[0].errors:
        weights, *means = np.array([each.errors for each in evaluations]).T
        squared, absolute, own, target, variance = np.average(means, axis=1, weights=weights).tolist()
        variance += np.average(np.square(means[3] - target), weights=weights).item()
        return Evaluation((), (), errors=Errors(fsum(weights), squared, absolute, own, target, variance))
    classes = tuple(dict.fromkeys(label for each in evaluations for label in each.classes))
    position = {label: i for i, label in enumerate(classes)}
    by_pair = merge_with(fsum, *(each._by_pair() for each in evaluations))
    pairs = sorted(by_pair, key=lambda pair: (position[pair[0]], position[pair[1]]))
    costs = [each.cost for each in evaluations if each.cost is not None]
    outcomes, weighted = tuple((*pair, by_pair[pair]) for pair in pairs), any(each.weighted for each in evaluations)
    return Evaluation(classes, outcomes, fsum(costs) if costs else None, None, _pooled_scores(evaluations), weighted)


def _pooled_scores(evaluations: Sequence[Evaluation[L]]) -> ProbabilityScores | None:
    """AUC is the mean of the folds' AUCs, because probabilities from different trees do not rank against each other."""
    scores = [each.probability_scores for each in evaluations if each.probability_scores]
    if len(scores) < len(evaluations):
        return None
    aucs = [each.auc for each in scores if each.auc is not None]
    brier = fmean([each.brier for each in scores], [each.weight for each in evaluations])
    return ProbabilityScores(fmean(aucs) if aucs else None, brier)
