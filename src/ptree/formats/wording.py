"""How names, values, numbers and tests are written for people. Whatever a user's text holds, it stays text."""

import json
import re
import sys
from collections.abc import Container, Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Context, Decimal
from enum import Enum
from math import floor
from unicodedata import category, east_asian_width

from ptree.data.values import plain
from ptree.formats.thresholds import Bound, bound, continuous, has_days
from ptree.tree.notation import DAY
from ptree.tree.questions import DiscreteTest, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Continuous, Discrete, Schema, Value

_READS_AS_SYNTAX = re.compile(r'["\\,{}=<>│├└]|:( |$)|^[ \[]|[ !]$|^$|^\.\.\.| (or|in|is|not)( |$)')
_NUMBER_OR_BOOLEAN = re.compile(r"true|false|-?(0|[1-9][0-9]{0,400})(\.[0-9]+)?(e[-+][0-9]+)?")

LONG_LIST = 8
"""A branch with more values than this lists those that it does not take, if that is as true and is shorter."""


def printable(text: str) -> str:
    r"""Text on one line, with control characters and invisible ones escaped as JSON would escape them.

    >>> print(printable("好\n\x1b[2J"))
    好\n\u001b[2J
    """
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else json.dumps(character)[1:-1] for character in text)


def safe(text: str) -> str:
    """Each line made `printable`: whatever a file or a learner wrote, it cannot steer a terminal or break XML."""
    return "\n".join(map(printable, text.split("\n")))


def show(value: object, among: Container[object] = ()) -> str:
    """A name, value or label: bare where that cannot be misread, and otherwise as a JSON string.

    `among` holds its fellow values or classes. Text is also quoted if a number or boolean there is spelt the same.

    >>> print(show("O'Neil"), show("1,5"), show(""), show(True), show("1"), show("1", among=[1, "1"]))
    O'Neil "1,5" "" true 1 "1"
    """
    if isinstance(value, Enum) and not isinstance(value.value, str):
        value = value.name  # it says more than a serial number
    if (simple := plain(value)) is None:
        simple = str(value)
    if not isinstance(simple, str):
        return json.dumps(simple)
    has_twin = _NUMBER_OR_BOOLEAN.fullmatch(simple) and json.loads(simple) in among
    if has_twin or not simple.isprintable() or _READS_AS_SYNTAX.search(simple):
        return printable(json.dumps(simple, ensure_ascii=False))
    return simple


def show_number(number: float) -> str:
    """The shortest spelling that reads back as the very same float.

    >>> show_number(75.0), show_number(0.3815), show_number(0.1 + 0.2), show_number(4e-8)
    ('75', '0.3815', '0.30000000000000004', '4e-08')
    """
    return repr(float(number)).removesuffix(".0")


def show_quantity(number: float, feature: Continuous, clock: bool = False) -> str:
    """A value of a continuous feature, exactly: with its unit, or as a date. `clock` spells out midnight too.

    >>> show_quantity(-5, Continuous("x", unit="${}")), show_quantity(86400, Continuous("x", dates="iso"))
    ('-$5', '1970-01-02')
    """
    if feature.dates and (moment := _show_moment(number, feature, clock)):
        return moment
    before, _, after = printable(feature.unit or "").partition("{}")
    return f"{'-' * (number < 0)}{before}{show_number(abs(number))}{after}"


def _show_moment(seconds: float, feature: Continuous, clock: bool) -> str | None:
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=floor(seconds))
    except OverflowError:  # before the year 1, or after 9999
        return None
    fraction = Context(prec=400).subtract(Decimal(show_number(seconds)), floor(seconds))
    day, time = moment.isoformat(timespec="seconds" if moment.second or fraction else "minutes").split("T")
    time += f"{fraction:f}"[1:]
    if not has_days(feature):
        return time if 0 <= seconds < DAY else None
    return f"{day} {time}" if clock or feature.clock or seconds % DAY else day


def show_bound(threshold: float, feature: Continuous, exact: bool = False) -> tuple[bool, str]:
    """Whether a threshold is written with `<` and not `<=`; and its number, as people write it unless `exact`."""
    number, strict = Bound(float(threshold)) if exact else bound(threshold, feature)
    return strict, show_quantity(number, feature, clock=exact)


def show_apart(numbers: Iterable[float], unit: str | None = None) -> dict[float, str]:
    """Each number rounded for reading, to four digits or to as many more as tell it from the others.

    >>> list(show_apart([2 / 3, 1.00001, 1.00002, 2**40 + 1]).values())
    ['0.6667', '1.00001', '1.00002', '1099511627777']
    """

    def rounded(number: float, digits: int) -> float:
        whole = len(f"{abs(number):.0f}") if abs(number) < 1e16 else 0  # never rounded to tens
        return float(f"{number:.{max(digits, whole)}g}")

    ordered, target, shown = sorted(set(numbers)), Continuous("", unit), {}
    for i, number in enumerate(ordered):
        digits, neighbours = 4, ordered[max(i - 1, 0) : i] + ordered[i + 1 : i + 2]
        while any(rounded(other, digits) == rounded(number, digits) for other in neighbours):
            digits += 1
        shown[number] = show_quantity(rounded(number, digits), target)
    return shown


def show_weight(weight: float) -> str:
    """A weight, rounded for reading. One that is not 0 never shows as 0.

    >>> show_weight(12345.0), show_weight(44 / 13), show_weight(7 / 15), show_weight(1e-9)
    ('12345', '3.38', '0.467', '1e-09')
    """
    return f"{weight:.2f}".rstrip("0").rstrip(".") if 1 <= weight < 1e15 else f"{weight:.3g}"


def percent(share: float, places: int = 1) -> str:
    """A share, rounded for reading. Only none shows as 0%, and only all as 100%.

    >>> [percent(share) for share in (0, 1e-9, 0.5, 0.99999, 1)], percent(0.999, places=0)
    (['0.0%', '<0.1%', '50.0%', '>99.9%', '100.0%'], '>99%')
    """
    least = 0.01 / 10**places
    if 0 < share <= least / 2:
        return f"<{least:.{places}%}"
    return f">{1 - least:.{places}%}" if 1 - least / 2 <= share < 1 else f"{share:.{places}%}"


def show_values(values: Iterable[Value], feature: Discrete) -> str:
    """Some of a feature's values, as a set.

    >>> show_values(["rain", "sun, mostly"], Discrete("outlook", ("rain", "sun, mostly")))
    '{rain, "sun, mostly"}'
    """
    return "{" + ", ".join(show(value, feature.codes) for value in values) + "}"


def describe_branch(
    test: Test, branch: int, schema: Schema[object], *, exact: bool = False, known: bool = False
) -> str:
    """The condition under which a row takes one branch of a test.

    `exact` keeps every digit of a threshold. If the value is `known` not to be missing, "or missing" is left out.

    >>> schema = Schema((Discrete("outlook", ("overcast", "rain", "sunny")),), ("no", "yes"))
    >>> [describe_branch(DiscreteTest("outlook", (("rain",), None)), branch, schema) for branch in (0, 1)]
    ['outlook = rain', 'outlook != rain']
    >>> describe_branch(ThresholdTest("humidity", 82.5, missing=1), 1, schema)
    'humidity > 82.5 or missing'
    >>> [describe_branch(ThresholdTest("x", (42.3 + 42.4) / 2), 0, schema, exact=exact) for exact in (False, True)]
    ['x < 42.35', 'x <= 42.349999999999994']
    """
    return f"{show(test.feature)} {describe_answer(test, branch, schema, exact=exact, known=known)}"


def describe_answer(
    test: Test, branch: int, schema: Schema[object], *, exact: bool = False, known: bool = False
) -> str:
    """`describe_branch` without the feature's name."""
    takes_missing = test.missing == branch
    missing = "still missing" if test.surrogates else "missing"
    if isinstance(test, ThresholdTest):
        if test.missing == 1 and test.threshold >= sys.float_info.max:  # no number is greater
            return f"is {missing}" if takes_missing else "is known"
        strict, number = show_bound(test.threshold, continuous(test.feature, schema), exact)
        answer = f"{(('<', '>=') if strict else ('<=', '>'))[branch]} {number}"
    else:
        feature = schema.discrete(test.feature)
        values, negated = _values_to_list(test, branch, feature)
        if not values and not negated and takes_missing:
            return f"is {missing}"
        if not values and negated and test.missing is not None and not takes_missing:
            return "is known"
        if len(values) == 1:
            answer = f"{'!=' if negated else '='} {show(values[0], feature.codes)}"
        else:
            answer = f"{'not in' if negated else 'in'} {show_values(values, feature)}"
    return f"{answer} or {missing}" if takes_missing and not known else answer


def known_at_root(schema: Schema[object]) -> frozenset[str]:
    """The features whose missing values need no mention, because training had none."""
    return frozenset(schema.reading.complete or ())


def known_below(test: Test, branch: int, known: frozenset[str]) -> frozenset[str]:
    """The features that cannot be missing below a branch: those `known` above it, and perhaps the test's own."""
    takes_no_missing = test.missing not in (None, branch) and not test.surrogates
    return known | {test.feature} if takes_no_missing and test.feature not in known else known


def describe_value(test: Test, value: Value | None, schema: Schema[object]) -> str:
    """A row's value for a test, as `read_row` gives it."""
    if isinstance(test, ThresholdTest):
        return "missing" if value is None else show_quantity(float(value), continuous(test.feature, schema))
    return "missing or new" if value is None else show(value)


def describe_surrogate(surrogate: Surrogate, width: int, schema: Schema[object]) -> str:
    """A surrogate's answers, in the order of the `width` branches that they lead to. A dash is for one with none.

    >>> describe_surrogate(Surrogate(ThresholdTest("age", 30), (1, 0)), 2, Schema((Continuous("age"),), ()))
    'age > 30 | <= 30'
    """
    answers: list[list[str]] = [[] for _ in range(width)]
    for own, branch in enumerate(surrogate.branches):
        answers[branch].append(describe_answer(surrogate.test, own, schema))
    return f"{show(surrogate.test.feature)} " + " | ".join(" or ".join(each) or "-" for each in answers)


def describe_surrogates(test: Test, schema: Schema[object]) -> str:
    """What a test asks in place of a missing value (rule 9.5)."""
    surrogates = ", then ".join(describe_surrogate(each, test.width, schema) for each in test.surrogates)
    return f"if {show(test.feature)} is missing: {surrogates}"


def _values_to_list(test: DiscreteTest, branch: int, feature: Discrete) -> tuple[tuple[Value, ...], bool]:
    """The values that a branch takes or, if that is shorter, those that it does not; and which of the two it is."""
    group = test.values[branch]
    if group is not None and (len(group) <= LONG_LIST or test.missing != branch or test.surrogates):
        return group, False
    # The missing branch also takes each value that no branch lists (rule 9.4).
    named = dict.fromkeys(value for i, other in enumerate(test.values) if i != branch for value in other or ())
    if group is not None:
        return (tuple(named), True) if len(named) < len(group) and None not in test.values else (group, False)
    if 2 * len(named) < len(feature.values):
        return tuple(named), True
    return tuple(value for value in feature.values if value not in named), False


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table, with its first column to the left and the others to the right.

    >>> print(aligned([["", "好瓜"], ["bad", "1"]]))
         好瓜
    bad     1
    """
    widths = [max(map(_columns, cells)) for cells in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        padding = [" " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True)]
        return "  ".join([row[0] + padding[0], *map(str.__add__, padding[1:], row[1:])]).rstrip()

    return "\n".join(map(line, rows))


def _columns(text: str) -> int:
    """The width on a terminal, where a Chinese character takes two columns and an accent none."""
    return sum(0 if category(each) in ("Mn", "Me") else 2 if east_asian_width(each) in "WF" else 1 for each in text)
