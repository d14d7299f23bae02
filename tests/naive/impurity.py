"""Rule 4.1: impurities of class counts, as fractions."""

from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

DIGITS = 50


def digits_to_resolve(share):
    """Enough digits to leave about 40 good ones in a result that is as small as `share`."""
    leading_zeros = (share.denominator // share.numerator).bit_length() // 3
    return DIGITS + 10 * (leading_zeros // 10)


def to_decimal(fraction):
    return Decimal(fraction.numerator) / fraction.denominator


@lru_cache(maxsize=1 << 17)
def ln(numerator, denominator, digits):
    context = Context(prec=digits)
    return context.ln(context.divide(numerator, denominator))


def shares(counts):
    total = sum(counts)
    return [count / total for count in counts]


def entropy(counts, digits=DIGITS):
    """−Σ p log₂ p, to `digits` digits."""
    present = [Fraction(count) for count in counts if count]
    if len(present) < 2:
        return Fraction(0)
    with localcontext(Context(prec=digits)):
        nats = -sum(to_decimal(p) * ln(p.numerator, p.denominator, digits) for p in shares(present))
        return Fraction(nats / ln(2, 1, digits))


def gini(counts):
    """1 − Σ p², exactly."""
    present = [Fraction(count) for count in counts if count]
    return 1 - sum(p * p for p in shares(present)) if present else Fraction(0)


def impurity(criterion, counts, digits=DIGITS):
    if criterion == "gini":
        return gini(counts)
    if criterion in ("gain", "entropy", "gain_ratio"):
        return entropy(counts, digits)
    return Fraction(criterion(shares(counts)))
