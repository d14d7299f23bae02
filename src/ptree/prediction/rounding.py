"""How far a correct copy of an ensemble may be from ptree's answer, since a sum depends on its order and its type."""

import numpy as np

from ptree.arrays import Floats
from ptree.prediction.batch import margins_for
from ptree.spec.ensembles import linked
from ptree.tree.ensemble import Ensemble, Precision

EXTRA_ROUNDINGS = 8
"""Besides one for each addition: for storing and scaling the leaves, for the starting value and for the link."""


def answers_with_error(ensemble: Ensemble[object], cells: Floats, precision: Precision) -> tuple[Floats, Floats]:
    """Each row's probabilities or number, and a bound on their rounding error if the trees are added in `precision`.

    `cells` is features x rows. A sum of *n* terms, in any order, is off by at most *n* roundings of the sum of the
    terms' sizes.
    """
    epsilon = float(np.finfo(precision).eps)
    exact = linked(ensemble, margins_for(ensemble, cells))
    start = np.array(ensemble.start or 0.0)
    sizes = margins_for(ensemble, cells, np.abs) + (np.abs(start) - start)  # the starting values count by size too
    terms = len(ensemble.trees) / max(1, len(ensemble.start))
    error = sizes * (terms + EXTRA_ROUNDINGS) * epsilon
    if ensemble.link == "identity":
        return exact, error
    # The other links are exponential, so the margins' absolute error becomes a relative one.
    relative = np.expm1(2 * error.max(axis=1, keepdims=True))
    return exact, exact * relative + EXTRA_ROUNDINGS * epsilon * (exact if ensemble.link == "exp" else 1)
