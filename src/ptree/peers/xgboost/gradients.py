"""The table that the next tree of a booster is grown on. The arithmetic is XGBoost's, in float32."""

from typing import TypeAlias

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from ptree.arrays import Floats
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.peers.inputs import is_within

Float32s: TypeAlias = NDArray[np.float32]

IS_LOGISTIC = {"reg:squarederror": False, "binary:logistic": True, "reg:logistic": True}
"""The objectives that are supported."""

LEAST_HESSIAN = np.float32(1e-16)

LARGEST = 1e19
"""XGBoost squares a sum of gradients in float32, so past this its gains are infinite."""


def base_margins(data: Dataset[float], base_score: float, logistic: bool) -> Float32s:
    """What each row's margin is before the first tree."""
    if not is_within(base_score, -LARGEST, LARGEST) or (logistic and not 0 < np.float32(base_score) < 1):
        raise PtreeError(f"base_score must be a number{' between 0 and 1' * logistic}, not {base_score!r}")
    score = np.float32(base_score)
    return np.full(len(data), -np.log(np.float64(1 / score - 1)) if logistic else score, np.float32)


def gradients(data: Dataset[float], margins: Float32s, logistic: bool) -> tuple[Dataset[float], Floats | None]:
    """The table with -g/h as each row's target and h as its weight; and by row, how far XGBoost's g and h can differ.

    >>> import ptree
    >>> table, _ = gradients(ptree.dataset([[1], [2]], [0, 1], regression=True), np.zeros(2, np.float32), True)
    >>> table.labels, table.weights.tolist()
    ((-2.0, 2.0), [0.25, 0.25])
    """
    for row in np.flatnonzero(logistic & ((data.numbers < 0) | (data.numbers > 1)))[:1].tolist():
        raise data.places.error("y", row, f"the logistic loss needs a target from 0 to 1, not {data.numbers[row]}")
    with np.errstate(over="ignore", invalid="ignore"):
        y, weights = data.numbers.astype(np.float32), data.weights.astype(np.float32)
        p = 1 / (1 + np.exp(np.minimum(-margins, 88.7), dtype=np.float64).astype(np.float32)) if logistic else margins
        g = ((p - y) * weights).astype(np.float64)
        h = (np.maximum(p * (1 - p), LEAST_HESSIAN) * weights if logistic else weights).astype(np.float64)
    if not np.abs(g).sum() + h.sum() < LARGEST or not h.any():
        raise PtreeError("the targets or weights are out of the range of XGBoost's float32; scale them")
    # Libraries differ in the last digit of an exponential.
    errors = np.spacing(p).astype(np.float64) * weights * (margins != 0) if logistic else None
    return evolve(data, numbers=np.where(h > 0, -g, 0) / (h + (h == 0)), weights=h), errors
