"""How the oracle writes places, tests and figures."""

from collections.abc import Iterable, Mapping

from ptree.data.values import plain
from ptree.formats.wording import describe_answer, describe_branch, show
from ptree.spec.partition import Trail
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Schema

WHERE_RULES_ARE = "Rules with an A are in docs/oracle.md, and plain numbers in docs/specification.md."

MOST_STEPS = 8
"""A longer way to a node is written with only its last steps."""


def place(trail: Trail, schema: Schema[object]) -> str:
    """The conditions on the way to a node."""
    steps: list[str] = []
    while trail and len(steps) < MOST_STEPS:
        trail, test, branch = trail
        steps.append(describe_branch(test, branch, schema))
    return ", ".join(["..."] * bool(trail) + steps[::-1]) or "the root"


def name(test: Test, schema: Schema[object], exact: bool = False) -> str:
    """A test in a few words: its feature if each value has its own branch, else how its first branch is chosen."""
    if isinstance(test, ThresholdTest) or (test.width == 2 and None in test.values):
        return describe_branch(test, 0, schema, exact=exact)
    if all(group is not None and len(group) == 1 for group in test.values):
        return show(test.feature)
    return in_full(test, schema)


def in_full(test: Test, schema: Schema[object]) -> str:
    """A test with every branch, in order, and every digit: this is for setting it beside another."""
    answers = (describe_answer(test, branch, schema, exact=True) for branch in range(test.width))
    return f"{show(test.feature)} " + " | ".join(answers)


def figure(number: float) -> str:
    """A score to six places, as in a worked example. Rounding error does not show as -0.000000.

    >>> figure(0.3805919), figure(-1e-17), figure(2e-9)
    ('0.380592', '0.000000', '2e-09')
    """
    if abs(number) >= 1e12:
        return f"{number:.6g}"
    return f"{number:.3g}" if 1e-13 < abs(number) < 5e-7 else f"{round(number, 6) + 0.0:.6f}"


def apart(theirs: float, best: float) -> tuple[str, str]:
    """Two scores, with as many digits as it takes to tell them apart.

    >>> apart(0.25, 0.5), apart(0.25, 0.250000001)
    (('0.250000', '0.500000'), ('0.250000000', '0.250000001'))
    """
    texts = figure(theirs), figure(best)
    for places in range(7, 14):
        if texts[0] == texts[1] and abs(theirs - best) > 1e-13:
            texts = f"{theirs:.{places}f}", f"{best:.{places}f}"
    return texts


def by_class(weights: Iterable[float], schema: Schema[object], digits: int = 6) -> str:
    """Counts or probabilities, each with its class."""
    if schema.regression:
        return ", ".join(f"{weight:.{digits}g}" for weight in weights)
    pairs = zip(schema.classes, weights, strict=False)
    return ", ".join(f"{show(label, schema.classes)} {weight:.{digits}g}" for label, weight in pairs)


def lists_apart(theirs: Iterable[float], ours: Iterable[float], schema: Schema[object]) -> tuple[str, str]:
    """Two lists of weights, with digits enough to tell them apart."""
    digits = 6 if by_class(theirs, schema) != by_class(ours, schema) else 12
    return f"({by_class(theirs, schema, digits)})", f"({by_class(ours, schema, digits)})"


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "node"), counted(1200, "node")
    ('1 node', '1,200 nodes')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_plain(thing: object) -> object:
    """A small value as JSON would hold it."""
    if isinstance(thing, Mapping):
        return {key: as_plain(value) for key, value in thing.items()}
    return list(map(as_plain, thing)) if isinstance(thing, tuple | list) else plain(thing)
