"""Decides whether a target holds classes or measurements."""

from ptree.data.columns import Coded
from ptree.data.quantities import amount, any_number
from ptree.data.spelling import MISSING
from ptree.limits import MAX_CLASSES

_FEW_CLASSES, _MANY_CLASSES = 5, 20
"""Fewer than `_FEW_CLASSES` different numbers are always classes. More than `_MANY_CLASSES` are classes only if
they count from 0 or 1."""


def holds_measurements(target: Coded, guessing: bool = False) -> bool:
    """Are a target's cells prices, ages or the like, and not the names of classes?

    Whole numbers that count from 0 or 1 could be either, and are taken for classes by default. With `guessing`, more
    than 20 such numbers are classes only if there are at most 50, and the classes have similar sizes.

    >>> import numpy as np
    >>> prices = Coded("y", (10.5, 11.25, 30.75, 31.5, 29.1), np.arange(5))
    >>> ages = Coded("y", tuple(range(90)), np.arange(90))
    >>> holds_measurements(prices), holds_measurements(ages), holds_measurements(ages, guessing=True)
    (True, False, True)
    """
    counts = target.counts(MISSING, sample=len(target.values) > 2 * MAX_CLASSES)
    amounts = list(filter(None, map(amount, counts)))
    numbers = {float(any_number(text) or 0) for text, _ in amounts}
    if target.ordered or len(numbers) < _FEW_CLASSES or 2 * len(amounts) <= len(counts):
        return False
    many, whole = len(numbers) > _MANY_CLASSES, all(number % 1 == 0 for number in numbers)
    if many and all(unit != "{}" for _, unit in amounts):  # $1 to $99 are prices, although they count from 1
        return True
    if whole and min(numbers) in (0, 1) and max(numbers) <= 1.25 * len(numbers):
        return guessing and many and (len(numbers) > 50 or max(counts.values()) > 1.5 * min(counts.values()))
    return len(numbers) > min(_MANY_CLASSES if whole else _MANY_CLASSES / 2, 0.75 * counts.total())
