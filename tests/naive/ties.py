"""Rule 8: every comparison that has a tolerance, and a way to learn whether one came near its edge."""

from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction

TOLERANCE = Fraction(1, 10**12)
EDGE_STARTS, EDGE_ENDS = TOLERANCE / 10, TOLERANCE * 10

close_calls = ContextVar("close_calls", default=None)
lots = ContextVar("lots", default=None)


def tolerated(shortfall):
    if shortfall > EDGE_ENDS:
        return False
    if shortfall > EDGE_STARTS and close_calls.get() is not None:
        close_calls.get().append(shortfall)
    return shortfall <= TOLERANCE


def score_at_least(x, y, unit=1):
    """Rule 8.1: x is above y, or tied with it. Rules 3.6, 15.3 and 17.3 multiply the tolerance by a `unit`."""
    return x >= y or (unit > 0 and tolerated((y - x) / unit))


def weight_at_least(x, y):
    """Rule 8.2: x is above y, or tied with it."""
    return x >= y or tolerated(1 - x / y)


def weight_at_most(x, y):
    return weight_at_least(y, x)


def weight_more_than(x, y):
    return not weight_at_most(x, y)


def best(things, score, unit=1):
    """The things whose score is tied with the highest, in their order."""
    scores = [score(thing) for thing in things]
    highest = max(scores, default=None)
    return [thing for thing, its_score in zip(things, scores, strict=True) if score_at_least(its_score, highest, unit)]


def heaviest(weights):
    """The positions of the weights that are tied with the largest."""
    largest = max(weights)
    return [position for position, weight in enumerate(weights) if weight_at_least(weight, largest)]


def first(tied):
    """Rules 8.3 and 8.4: the first of some tied things. While lots are drawn, it is any of them."""
    return lots.get().choice(tied) if lots.get() else tied[0]


def in_turn(tied):
    """All of them, each time the `first` of those left."""
    left = list(tied)
    return [left.pop(first(range(len(left)))) for _ in tied]


@contextmanager
def drawing_lots(rng):
    """Settle every tie as another right program might: with this `random.Random`, unless it is None."""
    token = lots.set(rng)
    try:
        yield
    finally:
        lots.reset(token)


def first_heaviest(things, weight):
    return things[first(heaviest([weight(thing) for thing in things]))]


def clear(function, *args, **kwargs):
    """Whether the call makes no comparison so near the edge of the tolerance that rounding might decide it."""
    token = close_calls.set([])
    try:
        function(*args, **kwargs)
        return not close_calls.get()
    finally:
        close_calls.reset(token)
