"""When a row takes each branch of a split (rule 9), as a condition in any language."""

from collections.abc import Collection, Sequence
from math import fsum, inf, nextafter
from sys import float_info
from typing import Protocol

from ptree.tree.nodes import Split
from ptree.tree.questions import Surrogate, Test, ThresholdTest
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
    """Each branch's share of a divided row (rule 9.2). All are 0 if the tree has no counts to divide by."""
    weights = [child.weight for child in split.children]
    total = fsum(weights)
    return [weight / total if total else 0.0 for weight in weights]


def branch_conditions(split: Split[object], syntax: Syntax) -> list[str]:
    """For each branch, the condition under which a row takes it whole."""
    test, schema, missing = split.test, split.schema, missing_branch(split)
    conditions = [_leads_to(test, [branch], syntax) for branch in range(test.width)]
    if split.surrogates:  # rule 9.5: the first test that can place the row decides
        placed = [_placed(each, schema, syntax) for each in (test, *(other.test for other in split.surrogates))]
        for branch, own in enumerate(conditions):
            answers = [own, *(_leads_to(other.test, _leading(other, branch), syntax) for other in split.surrogates)]
            conditions[branch] = syntax.first_of([*zip(placed, answers, strict=True)], syntax.truth(branch == missing))
    elif missing is not None:
        known = [] if conditions[missing] == syntax.truth(False) else [conditions[missing]]
        conditions[missing] = syntax.either([*known, _unplaced(test, schema, syntax)])
    return conditions


def is_divided(split: Split[object], syntax: Syntax) -> str:
    """The condition under which a row is divided among the branches, for a split that has no `missing_branch`."""
    tests = split.test, *(surrogate.test for surrogate in split.surrogates)
    return syntax.both([_unplaced(test, split.schema, syntax) for test in tests])


def _leading(surrogate: Surrogate, branch: int) -> list[int]:
    """The surrogate's own branches that lead to this branch of its split."""
    return [own for own, target in enumerate(surrogate.branches) if target == branch]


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
