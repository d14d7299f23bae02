"""How J48 compares numbers: one exceeds another only by more than a millionth, whatever their size."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.splits.fast.segments import begins

SLACK = 1e-6


@overload
def exceeds(a: float, b: float) -> bool: ...
@overload
def exceeds(a: Floats, b: Floats | float) -> Mask: ...
@overload
def exceeds(a: float, b: Floats) -> Mask: ...
def exceeds(a: Floats | float, b: Floats | float) -> Mask | bool:
    """Is `a` greater than `b` by more than the slack? If not, `b` is "at least" `a`.

    >>> exceeds(1.00001, 1), exceeds(1.0000001, 1)
    (True, False)
    """
    return a - b > SLACK


def majority(counts: Sequence[float]) -> int:
    """The first class, replaced only by a later one that exceeds it.

    >>> majority([1, 2, 2.0000001])
    1
    """
    best, most = 0, 0.0
    for position, count in enumerate(counts):
        if exceeds(count, most):
            best, most = position, count
    return best


def scan(rivals: Indices, scores: Floats) -> Indices:
    """Who is left after reading each run of rivals from a best of 0, replacing the best by any score that exceeds it.

    That is not always the highest score, nor the first within the slack of it. A run that never exceeds 0 has no one.

    >>> scan(np.array([0, 0, 0, 0, 1]), np.array([1, 1.0000007, 1.0000014, 1.0000021, 0]))
    array([2])
    """
    # Only a new high can replace the best. Complex numbers are ordered by their real part first: here, by run.
    highs = np.maximum.accumulate(rivals + 1j * scores)
    (records,) = (begins(highs) & exceeds(scores, 0)).nonzero()
    highs, rivals = highs[records], rivals[records]
    successor = highs.searchsorted(highs + 1j * SLACK, side="right")
    successor = np.where(np.append(rivals, -1)[successor] == rivals, successor, np.arange(len(records)))
    # Follow the successors to the end, doubling the stride each time.
    while not np.array_equal(further := successor[successor], successor):
        successor = further
    return records[successor[begins(rivals)]]
