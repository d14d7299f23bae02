"""C4.5's pessimistic estimate of the errors of a leaf (rule 12.1)."""

from math import log
from statistics import NormalDist

import numpy as np

from ptree.arrays import Floats
from ptree.pruning.outline import errors


def estimates(counts: Floats, confidence: float, z: float | None = None) -> Floats:
    """The estimate of a leaf with each row of counts: its errors, and as many more as chance could have hidden.

    `z` is for a peer that has its own normal quantile.

    >>> estimates(np.array([[6.0, 0.0], [15.0, 1.0], [9.0, 5.0], [0.0, 0.0]]), 0.25).round(6)
    array([1.237797, 2.475715, 6.76112 , 0.      ])
    """
    n, e = counts.sum(axis=1), errors(counts)
    none = -n * np.expm1(log(confidence) / np.maximum(n, 1e-300))  # N (1 - CF^(1/N)), with no cancellation
    some = _extra_errors(n, np.maximum(e, 1), -NormalDist().inv_cdf(confidence) if z is None else z)
    return e + np.where(e < 1, none + np.minimum(e, 1) * (some - none), some)


def _extra_errors(n: Floats, e: Floats, z: float) -> Floats:
    """X(N, e) for e of 1 or more. N U is multiplied out, so that no N² can overflow."""
    corrected = e + 0.5
    cases = np.maximum(n, corrected)
    upper = (corrected + z * z / 2 + z * np.sqrt(corrected * (1 - corrected / cases) + z * z / 4)) / (1 + z * z / cases)
    return np.where(corrected >= n, np.maximum(n - e, 0), upper - e)
