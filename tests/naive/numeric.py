"""Rule 15: numeric targets. A *tally* maps each target that some rows have to the weight that has it."""

from decimal import Context
from fractions import Fraction
from math import inf

from .impurity import DIGITS, digits_to_resolve, ln
from .ties import first, weight_at_least


def mean(tally):
    return sum(Fraction(y) * weight for y, weight in tally.items()) / sum(tally.values())


def median(tally):
    half = sum(tally.values()) / 2

    def reaching_half(ys):
        so_far = 0
        for y in ys:
            so_far += tally[y]
            if weight_at_least(so_far, half):
                break
        return Fraction(y)

    low, high = reaching_half(sorted(tally)), reaching_half(sorted(tally, reverse=True))
    return first([(low + high) / 2, low, high])


def poisson_loss(y, m):
    if y < 0:
        raise ValueError("rule 15.1: under poisson, no target may be negative")
    if y in (0, m):
        return m - y
    if m == 0:
        return inf
    digits = digits_to_resolve(((y - m) / (y + m)) ** 2)  # the terms nearly cancel when y is near m
    ln_y, ln_m = (Fraction(ln(x.numerator, x.denominator, digits)) for x in (y, m))
    return y * (ln_y - ln_m) - y + m


# Rule 15.2: what a leaf says, and its loss.
CRITERIA = {
    "squared_error": (mean, lambda y, m: (y - m) ** 2),
    "absolute_error": (median, lambda y, m: abs(y - m)),
    "poisson": (mean, poisson_loss),
}


def answer(criterion, tally):
    return CRITERIA[criterion][0](tally)


def loss(criterion, y, m):
    return CRITERIA[criterion][1](Fraction(y), Fraction(m))


def mean_loss(criterion, tally):
    """The impurity."""
    m = answer(criterion, tally)
    return sum(weight * loss(criterion, y, m) for y, weight in tally.items()) / sum(tally.values())


def standard_deviation(tally):
    variance, context = mean_loss("squared_error", tally), Context(prec=DIGITS)
    return Fraction(context.sqrt(context.divide(variance.numerator, variance.denominator)))


def require_targets(criterion, targets):
    """Rule 15.1."""
    if not all(abs(y) <= 1e150 for y in targets):
        raise ValueError("rule 15.1: a target may be at most 1e150 in size")
    if criterion == "poisson" and (min(targets) < 0 or not any(targets)):
        raise ValueError("rule 15.1: under poisson, no target may be negative, and one must be positive")
