"""How the oracle writes places, tests and figures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from ptree.data.values import plain
from ptree.formats.wording import describe_answer, describe_branch, describe_surrogates, show, show_number
from ptree.spec.costs import expected_costs
from ptree.spec.partition import Trail
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Schema

WHERE_RULES_ARE = "Rules with an A are in docs/reference/oracle.md, and plain numbers in docs/specification.md."

NOISE = 1e-13
"""A score nearer to 0 than this is only rounding error."""

MOST_STEPS = 8
"""A longer path is written with only its last steps."""


def place(trail: Trail, schema: Schema[object]) -> str:
    """The conditions that lead to a node."""
    return place_by(partial(describe_branch, schema=schema), trail)


def place_by(describe: Callable[[Test, int], str], trail: Trail) -> str:
    """`place`, with a function that describes a branch. A caller that writes many places can cache that function."""
    steps: list[str] = []
    while trail and len(steps) < MOST_STEPS:
        trail, test, branch = trail
        steps.append(describe(test, branch))
    return ", ".join(["..."] * bool(trail) + steps[::-1]) or "the root"


def name(test: Test, schema: Schema[object], exact: bool = False) -> str:
    """A test in a few words: its feature if each value has its own branch, else how its first branch is chosen."""
    if isinstance(test, ThresholdTest) or (test.width == 2 and None in test.values):
        return describe_branch(test, 0, schema, exact=exact)
    if all(group is not None and len(group) == 1 for group in test.values):
        missing = "" if test.missing is None else f" ({describe_answer(test, test.missing, schema)})"
        return show(test.feature) + missing
    return in_full(test, schema)


def in_full(test: Test, schema: Schema[object]) -> str:
    """A test with every branch and every digit, so that a reader can compare it with another test."""
    answers = (describe_answer(test, branch, schema, exact=True) for branch in range(test.width))
    surrogates = f" ({describe_surrogates(test, schema)})" if test.surrogates else ""
    return f"{show(test.feature)} {' | '.join(answers)}{surrogates}"


def answer(label: object, schema: Schema[object]) -> str:
    """What a leaf says."""
    return show_number(label) if schema.regression and isinstance(label, float) else show(label, schema.classes)


def figure(number: float, unit: float | None = None, digits: int = 6) -> str:
    """A score to six places, as in a worked example. Rounding error does not show as -0.000000.

    For a numeric target, `unit` is the node's impurity, and the score has six significant digits instead.

    >>> figure(0.3805919), figure(-1e-17), figure(2e-9), figure(3.805919e-19, unit=1e-18), figure(2e-5, unit=1e12)
    ('0.380592', '0.000000', '2e-09', '3.80592e-19', '0')
    """
    if unit is not None or abs(number) >= 1e12:
        return f"{number:.{digits}g}" if abs(number) > NOISE * (unit or 0) else "0"
    if NOISE < abs(number) < 10**-digits / 2:
        return f"{number:.3g}"
    return f"{round(number, digits) + 0.0:.{digits}f}"


def apart(theirs: float, best: float, unit: float | None = None) -> tuple[str, str]:
    """Two scores, with as many digits as it takes to tell them apart.

    >>> apart(0.25, 0.5), apart(0.25, 0.250000001)
    (('0.250000', '0.500000'), ('0.250000000', '0.250000001'))
    """
    digits, differ = 6, abs(theirs - best) > NOISE * (unit or 1)
    while differ and digits < 15 and figure(theirs, unit, digits) == figure(best, unit, digits):
        digits += 1
    return figure(theirs, unit, digits), figure(best, unit, digits)


def by_class(weights: Iterable[float], schema: Schema[object], digits: int = 6) -> str:
    """Counts or probabilities, each with its class."""
    if schema.regression:
        return ", ".join(f"{weight:.{digits}g}" for weight in weights)
    names = [show(label, schema.classes) for label in schema.classes]
    between = ": " if any(name[-1:].isdigit() for name in names) else " "  # "0 1, 1 39" would be hard to read
    return ", ".join(f"{name}{between}{weight:.{digits}g}" for name, weight in zip(names, weights, strict=False))


def costs_of_labels(counts: Sequence[float], schema: Schema[object]) -> str:
    """What each label would cost, under a schema that has costs (rule 17.2)."""
    return f"cost of each label ({by_class(expected_costs(np.array(counts), schema.costs or ()), schema)})"


def lists_apart(theirs: Iterable[float], ours: Iterable[float], schema: Schema[object]) -> tuple[str, str]:
    """Two lists of weights, with enough digits to tell them apart."""
    digits = 6 if by_class(theirs, schema) != by_class(ours, schema) else 12
    return f"({by_class(theirs, schema, digits)})", f"({by_class(ours, schema, digits)})"


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "node"), counted(1200, "node")
    ('1 node', '1,200 nodes')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_plain(thing: object) -> object:
    """A small value as JSON would hold it."""
    if isinstance(thing, Mapping) and not all(isinstance(key, str) for key in thing):  # costs
        thing = list(thing.items())
    if isinstance(thing, Mapping):
        return {key: as_plain(value) for key, value in thing.items()}
    return list(map(as_plain, thing)) if isinstance(thing, tuple | list) else plain(thing)
