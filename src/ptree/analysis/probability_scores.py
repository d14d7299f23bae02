"""Scores of predicted probabilities, which are rows x classes. `actual` has the position of each row's class."""

from statistics import fmean

import numpy as np

from ptree.arrays import Floats, Indices, Mask


def brier_score(actual: Indices, probabilities: Floats, weights: Floats) -> float:
    """The mean squared error of the probabilities, summed over the classes. Of two classes, only one is counted.

    >>> brier_score(np.array([0, 1]), np.array([[1.0, 0.0], [0.5, 0.5]]), np.ones(2))
    0.125
    """
    summed = float(squared_errors(actual, probabilities) @ (weights / weights.sum()))
    return summed / 2 if probabilities.shape[1] == 2 else summed


def squared_errors(actual: Indices, probabilities: Floats) -> Floats:
    """For each row, the squared error of its probabilities, summed over the classes."""
    errors = probabilities.copy()
    errors[np.arange(len(actual)), actual] -= 1
    summed: Floats = np.square(errors).sum(axis=1)
    return summed


def mean_auc(actual: Indices, probabilities: Floats, weights: Floats) -> float | None:
    """The mean AUC of each class that has rows, against the rest. There is none if all the rows have one class.

    >>> mean_auc(np.array([0, 0, 1]), np.array([[1.0, 0.0], [0.5, 0.5], [0.5, 0.5]]), np.ones(3))
    0.75
    """
    present = np.unique(actual).tolist()
    if len(present) < 2:
        return None
    # Two classes have the same AUC, but the first one's probabilities may have rounded to 1.
    scored = [1] if probabilities.shape[1] == 2 else present
    return fmean(_auc(actual == each, probabilities[:, each], weights) for each in scored)


def _auc(is_positive: Mask, scores: Floats, weights: Floats) -> float:
    """The chance that a positive row scores higher than a negative row. A tie counts half."""
    _, rank = np.unique(scores, return_inverse=True)
    positive, negative = np.bincount(rank, weights * is_positive), np.bincount(rank, weights * ~is_positive)
    positive, negative = positive / positive.sum(), negative / negative.sum()
    return min(1.0, float(positive @ (negative.cumsum() - negative / 2)))
