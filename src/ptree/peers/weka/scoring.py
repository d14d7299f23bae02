"""J48's arithmetic. J48 treats two numbers as equal if they are within 1e-6, whatever their size."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.engine.segments import begins
from ptree.spec.weights import share, total

SLACK = 1e-6

LEAST_STEP = 1e-5
"""No cut falls between neighbours that are closer than this."""

SIDE_SHARE, SIDE_CAP = 0.1, 25
"""Each side of a cut needs this share of the known weight divided by the number of classes, but never more than
`SIDE_CAP`. It always needs `min_num_obj`."""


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
    """The majority class. J48 goes through the classes in order, and takes each one that exceeds the best so far.

    >>> majority([1, 2, 2.0000001])
    1
    """
    best, most = 0, 0.0
    for position, count in enumerate(counts):
        if exceeds(count, most):
            best, most = position, count
    return best


def scan(groups: Indices, scores: Floats) -> Indices:
    """The winner of each group of candidates. J48 starts from 0, and takes any score that exceeds its best so far.

    The winner need not have the highest score, nor be the first within the slack of the highest. A group in which no
    score exceeds 0 has no winner.

    >>> scan(np.array([0, 0, 0, 0, 1]), np.array([1, 1.0000007, 1.0000014, 1.0000021, 0]))
    array([2])
    """
    # Only a new high can replace the best. Complex numbers are ordered by their real part first: here, by group.
    highs = np.maximum.accumulate(groups + 1j * scores)
    (records,) = (begins(highs) & exceeds(scores, 0)).nonzero()
    highs, groups = highs[records], groups[records]
    successor = highs.searchsorted(highs + 1j * SLACK, side="right")
    successor = np.where(np.append(groups, -1)[successor] == groups, successor, np.arange(len(records)))
    # Follow the successors to the end, doubling the stride each time.
    while not np.array_equal(further := successor[successor], successor):
        successor = further
    return records[successor[begins(groups)]]


def allowed_cuts(counts: Floats, below: Floats, above: Floats, known_rows: Floats | int, min_num_obj: int) -> Mask:
    """Are the neighbours far enough apart, and both sides heavy enough?"""
    by_share = SIDE_SHARE * total(total(counts)) / counts.shape[-1]
    least = np.where(exceeds(by_share, min_num_obj), np.minimum(by_share, SIDE_CAP), min_num_obj)
    enough_rows = ~exceeds(2 * least, known_rows)  # this counts rows, and not their weight
    return (below + LEAST_STEP < above) & enough_rows & has_two_branches(counts, least[..., None])


def has_two_branches(counts: Floats, least: Floats | float) -> Mask:
    """Do two branches have at least this much known weight?"""
    return total(1.0 - exceeds(least, total(counts))) >= 2


def gain(counts: Floats, missing: Floats) -> Floats:
    """Rule 4.4, worked out from weights instead of shares: J48 drops tiny weights, and a tiny total of bits."""
    known = total(total(counts))
    bits = share(known, known + missing) * (_bits(total(counts.swapaxes(-1, -2))) - total(_bits(counts)))
    return share(_unless_tiny(bits), known)


def gain_ratio(gain: Floats, counts: Floats, missing: Floats) -> Floats:
    """A gain, after any MDL correction, over the intrinsic value of rule 5.2."""
    weights = np.concatenate([total(counts), missing[..., None]], axis=-1)
    bits = _unless_tiny(_bits(weights))
    return np.where(bits != 0, share(gain * total(weights), bits), 0)


def _bits(weights: Floats) -> Floats:
    """The total weight times the entropy."""

    def x_log_x(x: Floats) -> Floats:
        bits: Floats = x * np.log2(np.where(x < SLACK, 1, x))
        return bits

    return np.subtract(x_log_x(total(weights)), total(x_log_x(weights)))


def _unless_tiny(bits: Floats) -> Floats:
    return np.where(np.abs(bits) < SLACK, 0, bits)
