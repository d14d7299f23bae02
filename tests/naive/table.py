"""Rows and their weights (rules 1 and 11), and how a test divides them (rule 6)."""

from fractions import Fraction
from typing import NamedTuple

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


def schema_of(case_or_tree):
    return Schema({feature["name"]: feature for feature in case_or_tree["features"]}, case_or_tree["classes"])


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


def counts_of(schema, rows):
    counts = [ZERO] * len(schema.classes)
    for row in rows:
        counts[schema.classes.index(row.label)] += row.weight
    return counts


def require_weights_as_counts(rows):
    """Rule 11.1."""
    if len(rows) >= 2 and not weight_at_least(weight_of(rows), Fraction(3, 2)):
        raise ValueError("rule 11.1: the weights are read as numbers of cases, but come to less than 1.5")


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


def divide(schema, test, rows, weights=None):
    """The rows of each branch. Gaps are shared out by `weights` (rule 9.2), or else by known weight (rule 6.2)."""
    branches, gaps = sort_out(schema, test, rows)
    if not gaps:
        return branches
    if test.get("missing") is not None:  # rule 9.4
        branches[test["missing"]] += gaps
        return branches
    if weights is None:
        weights = [weight_of(branch) if any(branches) else 1 for branch in branches]  # equal shares: rule 12.2
    total = sum(weights)
    if total == 0:
        raise ValueError("rule 14.4: a split without counts cannot share out a row")
    for branch, weight in zip(branches, weights, strict=True):
        if weight > 0:
            branch += [row._replace(weight=row.weight * weight / total) for row in gaps]
    return branches
