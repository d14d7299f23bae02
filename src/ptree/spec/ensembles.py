"""How the answers of an ensemble's trees become one answer (rule 19)."""

from collections.abc import Iterable

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.errors import PtreeError
from ptree.tree.ensemble import Ensemble, Link
from ptree.tree.schema import Discrete


def margins(ensemble: Ensemble[object], answers: Iterable[Floats], rows: int) -> Floats:
    """A forest's means, or a booster's sums before the link. `answers` has each tree's probabilities or numbers."""
    if ensemble.combine == "mean":
        return sum(answers, np.zeros((rows, 1))) / len(ensemble.trees)
    sums = np.tile(np.array(ensemble.start, np.float64), (rows, 1)).copy(order="F")
    for output, numbers in zip(ensemble.outputs, answers, strict=True):
        sums[:, output] += numbers[:, 0]
    return sums


def inverse_link(link: Link, sums: Floats) -> Floats:
    """The mean of the target that some margins stand for.

    >>> inverse_link("logistic", np.array([[0.0]])).item(), inverse_link("softmax", np.zeros((1, 4))).tolist()
    (0.5, [[0.25, 0.25, 0.25, 0.25]])
    """
    if link == "identity":
        return sums
    with np.errstate(over="ignore"):
        if link == "exp":
            means: Floats = np.exp(sums)
        elif link == "logistic":
            means = 1 / (1 + np.exp(-sums))
        else:
            powers = np.exp(sums - sums.max(axis=1, keepdims=True))
            means = powers / powers.sum(axis=1, keepdims=True)
    return means


def linked(ensemble: Ensemble[object], sums: Floats) -> Floats:
    """The probabilities, or the one number, that some margins stand for."""
    if ensemble.link == "logistic" and not ensemble.schema.regression:
        sums = np.hstack([-sums, sums])
    return inverse_link(ensemble.link, sums)


def label_positions(ensemble: Ensemble[object], sums: Floats) -> Indices:
    """The position of each row's label among the classes. As in the libraries, only equal margins are tied."""
    positions: Indices = (sums[:, 0] > 0).astype(np.intp) if ensemble.link == "logistic" else sums.argmax(axis=1)
    return positions


def require_accepted(ensemble: Ensemble[object], cells: Floats) -> None:
    """Refuse the rows for which the original program has no answer. `cells` is features x rows."""
    for feature, column in zip(ensemble.schema.features if ensemble.refuses else (), cells, strict=False):
        if "missing" in ensemble.refuses and (is_missing := np.isnan(column)).any():
            where = f"row {is_missing.argmax()} (counting from 0) has no {feature.name!r}"
            raise PtreeError(f"{where}, and the model takes no missing values; fill in the value")
        if "unseen" in ensemble.refuses and isinstance(feature, Discrete):
            for row in np.flatnonzero(column >= len(feature.values))[:1]:
                where = f"row {row} (counting from 0) has a value of {feature.name!r} that the model never saw"
                raise PtreeError(f"{where}, and the model has no answer for it; make the value a missing one")
