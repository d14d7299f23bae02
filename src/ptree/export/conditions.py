"""When a row takes each branch of a split (rule 9), as a condition in any language."""

from collections.abc import Collection, Sequence
from math import fsum, inf, nextafter
from sys import float_info
from typing import Protocol

from ptree.tree.nodes import Split
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Schema, Value


class Syntax(Protocol):
    """How a language writes conditions. An unseen value has been read as missing, and fails every comparison."""

    def truth(self, value: bool) -> str: ...
    def either(self, conditions: Sequence[str]) -> str: ...
    def both(self, conditions: Sequence[str]) -> str: ...
    def is_missing(self, feature: str) -> str: ...
    def is_known(self, feature: str) -> str: ...
    def compare(self, feature: str, operator: str, number: float) -> str: ...
    def among(self, feature: str, values: Sequence[Value]) -> str: ...
    def not_among(self, feature: str, values: Sequence[Value]) -> str: ...
    def first_of(self, cases: Sequence[tuple[str, str]], otherwise: str) -> str: ...


def missing_branch(split: Split[object]) -> int | None:
    """The branch that takes a missing value whole. A row is not divided if only one branch has any weight."""
    if split.missing is not None:
        return split.missing
    weighted = [branch for branch, child in enumerate(split.children) if child.weight]
    return weighted[0] if len(weighted) == 1 else None


def branch_shares(split: Split[object]) -> list[float]:
    """Each branch's share of a divided row (rule 9.2). The list is empty if the tree has no counts to divide by."""
    weights = [child.weight for child in split.children]
    total = fsum(weights)
    return [weight / total for weight in weights] if total else []


def takes(split: Split[object], branch: int, syntax: Syntax) -> str:
    """The condition under which a row takes this branch whole."""
    test, schema, takes_missing = split.test, split.schema, missing_branch(split) == branch
    own = _leads_to(test, [branch], syntax)
    if not split.surrogates:
        ways = [own, _unplaced(test, schema, syntax)] if takes_missing else [own]
        return syntax.either([way for way in ways if way != syntax.truth(False)] or ways)
    cases = [(_placed(test, schema, syntax), own)]
    for surrogate in split.surrogates:  # rule 9.5
        leading = [each for each, target in enumerate(surrogate.branches) if target == branch]
        cases.append((_placed(surrogate.test, schema, syntax), _leads_to(surrogate.test, leading, syntax)))
    return syntax.first_of(cases, syntax.truth(takes_missing))


def is_divided(split: Split[object], syntax: Syntax) -> str:
    """The condition under which a row is divided among the branches, for a split that has no `missing_branch`."""
    tests = split.test, *(surrogate.test for surrogate in split.surrogates)
    return syntax.both([_unplaced(test, split.schema, syntax) for test in tests])


def _leads_to(test: Test, branches: Collection[int], syntax: Syntax) -> str:
    """The value is known, and belongs to one of these branches."""
    if len(branches) in (0, test.width) and isinstance(test, ThresholdTest):
        return syntax.is_known(test.feature) if branches else syntax.truth(False)
    if isinstance(test, ThresholdTest):
        return _side(test, 0 in branches, syntax)
    if not any(test.values[branch] is None for branch in branches):
        values = [value for branch in branches for value in test.values[branch] or ()]
        return syntax.among(test.feature, values) if values else syntax.truth(False)
    others = [value for branch, group in enumerate(test.values) if branch not in branches for value in group or ()]
    return syntax.not_among(test.feature, others) if others else syntax.is_known(test.feature)


def _side(test: ThresholdTest, is_first: bool, syntax: Syntax) -> str:
    threshold = float(test.threshold)
    if threshold == float_info.max:  # the split asks only whether the value is missing (rule 16.2)
        return syntax.is_known(test.feature) if is_first else syntax.truth(False)
    # For every float64, `x < 42.35` means the same as `x <= 42.349999999999994`, and it is easier to review.
    following = nextafter(threshold, inf) + 0.0
    if len(repr(following)) + 2 < len(repr(threshold)):
        return syntax.compare(test.feature, "<" if is_first else ">=", following)
    return syntax.compare(test.feature, "<=" if is_first else ">", threshold)


def _listed_only(test: Test, schema: Schema[object]) -> list[Value] | None:
    """The values that have a branch, if the feature also has values that have none."""
    if isinstance(test, ThresholdTest) or None in test.values:
        return None
    if sum(len(group or ()) for group in test.values) == len(schema.discrete(test.feature).values):
        return None
    return [value for group in test.values for value in group or ()]


def _placed(test: Test, schema: Schema[object], syntax: Syntax) -> str:
    if _listed_only(test, schema) is None:
        return syntax.is_known(test.feature)
    return _leads_to(test, range(test.width), syntax)


def _unplaced(test: Test, schema: Schema[object], syntax: Syntax) -> str:
    if (listed := _listed_only(test, schema)) is None:
        return syntax.is_missing(test.feature)
    if not listed:
        return syntax.truth(True)
    return syntax.either([syntax.is_missing(test.feature), syntax.not_among(test.feature, listed)])
