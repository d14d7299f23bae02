"""Rows and their weights (rules 1 and 11), and how a test divides them (rules 2, 6, 9.4 and 9.5)."""

from collections import Counter
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from .costs import price_table
from .numeric import CRITERIA
from .ties import weight_at_least

ZERO = Fraction(0)


class Row(NamedTuple):
    position: int  # in the case
    cells: dict  # by feature name; None is a gap
    label: object
    weight: Fraction  # what is left of it here
    root_weight: Fraction


class Schema(NamedTuple):
    features: dict  # by name, in order
    classes: list
    criterion: str | None = None  # only for a numeric target
    costs: list | None = None  # as in rule 14.8


def schema_of(case_or_tree):
    features = {feature["name"]: feature for feature in case_or_tree["features"]}
    classes, options = list(case_or_tree.get("classes") or ()), case_or_tree.get("options", {})
    criterion = case_or_tree.get("criterion") or options.get("criterion")
    costs = case_or_tree.get("costs") or price_table(classes, options.get("costs"))
    return Schema(features, classes, criterion if criterion in CRITERIA else None, costs)


def rows_of(case):
    """The rows of positive weight (rules 1.1 and 1.2)."""
    names = [feature["name"] for feature in case["features"]]
    weights = [Fraction(weight) for weight in case.get("weights") or [1] * len(case["rows"])]
    if any(weight < 0 for weight in weights) or not any(weights):
        raise ValueError("rule 1.1: no weight may be negative, and one must be positive")
    return [
        Row(position, dict(zip(names, cells, strict=True)), label, weight, weight)
        for position, (cells, label, weight) in enumerate(zip(case["rows"], case["labels"], weights, strict=True))
        if weight > 0
    ]


def weight_of(rows):
    return sum((row.weight for row in rows), ZERO)


def number_of(rows):
    """Rule 7.2."""
    return sum(row.weight / row.root_weight for row in rows)


def tally_of(rows):
    """The weight of each class or number that the rows have."""
    tally = Counter()
    for row in rows:
        tally[row.label] += row.weight
    return tally


def counts_of(schema, rows):
    counts = [ZERO] * len(schema.classes)
    for row in rows:
        counts[schema.classes.index(row.label)] += row.weight
    return counts


def require_weights_as_counts(rows):
    """Rule 11.1."""
    if len(rows) >= 2 and not weight_at_least(weight_of(rows), Fraction(3, 2)):
        raise ValueError("rule 11.1: the weights are read as numbers of cases, but come to less than 1.5")


def threshold_between(a, b):
    """Rule 2.2. Adding 0.0 turns −0 into 0."""
    nearest = float((Fraction(a) + Fraction(b)) / 2)
    return (a if nearest == b else nearest) + 0.0


def threshold_tests(name, known):
    """Rule 2.1, for a set of known values."""
    for a, b in pairwise(sorted(known)):
        yield {"kind": "threshold", "feature": name, "threshold": threshold_between(a, b)}


def branch_of(schema, test, value):
    """The position of the branch that a value belongs to, or None if it has none (rules 2.3, 9.2 and 14.3)."""
    if value is None:
        return None
    if test["kind"] == "threshold":
        return 0 if value <= test["threshold"] else 1
    for position, group in enumerate(test["values"]):
        if group is not None and value in group:
            return position
    if None in test["values"] and value in schema.features[test["feature"]]["values"]:
        return test["values"].index(None)
    return None


def sort_out(schema, test, rows):
    """The known rows of each branch, and the rows that belong to none."""
    branches = [[] for _ in range(2 if test["kind"] == "threshold" else len(test["values"]))]
    gaps = []
    for row in rows:
        position = branch_of(schema, test, row.cells[test["feature"]])
        (gaps if position is None else branches[position]).append(row)
    return branches, gaps


def whole_branch(schema, test, row):
    """The branch that a row with no branch of its own takes whole, or None (rules 9.5 and 9.4)."""
    for surrogate in test.get("surrogates", ()):
        position = branch_of(schema, surrogate, row.cells[surrogate["feature"]])
        if position is not None:
            return surrogate["branches"][position]
    return test.get("missing")


def divide(schema, test, rows, weights=None):
    """The rows of each branch. Gaps are shared out by `weights` (rule 9.2), or else by known weight (rule 6.2)."""
    branches, gaps = sort_out(schema, test, rows)
    if gaps and weights is None:
        weights = [weight_of(branch) if any(branches) else 1 for branch in branches]  # equal shares: rule 12.2
    for row in gaps:
        if (position := whole_branch(schema, test, row)) is not None:
            branches[position].append(row)
            continue
        if (total := sum(weights)) == 0:
            raise ValueError("rule 14.4: a split without counts cannot share out a row")
        for branch, weight in zip(branches, weights, strict=True):
            if weight > 0:
                branch.append(row._replace(weight=row.weight * weight / total))
    return branches
