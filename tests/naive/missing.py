"""Rule 16: the ways with missing values that divide no row."""

import sys
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from .numeric import mean
from .table import branch_of, sort_out, threshold_tests, weight_of
from .ties import first, first_heaviest, heaviest, weight_more_than

MOST_SURROGATES = 5


def learned_tests(schema, feature, tests, rows):
    """Rule 16.2: what becomes of a feature's tests."""
    name = feature["name"]
    if len({row.cells[name] is None for row in rows}) == 1:  # no gaps, or nothing else
        yield from tests
        return
    for test in tests:
        branches, _ = sort_out(schema, test, rows)
        yield from (test | {"missing": position} for position, branch in enumerate(branches) if branch)
    if feature["kind"] == "continuous":
        yield {"kind": "threshold", "feature": name, "threshold": sys.float_info.max, "missing": 1}
    else:
        yield {"kind": "discrete", "feature": name, "values": [None, []], "missing": 1}


def fill_for(feature, rows):
    """Rule 16.3: the value that fills a feature's gaps, or None if it has no known value."""
    weights = Counter()
    for row in rows:
        if row.cells[feature["name"]] is not None:
            weights[row.cells[feature["name"]]] += row.weight
    if not weights:
        return None
    if feature["kind"] == "continuous":
        return float(mean(weights))
    return first_heaviest(feature["values"], lambda value: weights[value])


def filled(row, fills):
    return row._replace(cells={name: fills.get(name) if x is None else x for name, x in row.cells.items()})


class Offer(NamedTuple):
    surrogate: dict
    agreement: Fraction


def offer_of(schema, feature, branches):
    """Rule 16.4: a feature's offer to stand in for a split whose known rows are in `branches`, or None."""
    name = feature["name"]
    known = {row.cells[name] for branch in branches for row in branch} - {None}

    def lead(belongs):
        """The branch that most of the weight with certain values takes, and the weight that takes it."""
        weights = [
            weight_of(row for row in branch if row.cells[name] is not None and belongs(row.cells[name]))
            for branch in branches
        ]
        position = first(heaviest(weights))
        return position, weights[position]

    def with_threshold(test):
        (low, below), (high, above) = lead(lambda x: x <= test["threshold"]), lead(lambda x: x > test["threshold"])
        return Offer(test | {"branches": [low, high]}, below + above)

    if len(known) < 2:
        return None
    if feature["kind"] == "continuous":
        return first_heaviest(list(map(with_threshold, threshold_tests(name, known))), lambda offer: offer.agreement)
    groups, agreement = {}, 0
    for value in sorted(known, key=feature["values"].index):
        position, weight = lead(lambda x, value=value: x == value)
        groups.setdefault(position, []).append(value)
        agreement += weight
    test = {"kind": "discrete", "feature": name, "values": [groups[position] for position in sorted(groups)]}
    return Offer(test | {"branches": sorted(groups)}, agreement)


def surrogates(schema, test, branches):
    """Rule 16.4."""
    to_beat = weight_of(first_heaviest(branches, weight_of))
    offers = [
        offer_of(schema, feature, branches) for name, feature in schema.features.items() if name != test["feature"]
    ]
    kept = [
        offer
        for offer in offers
        if offer and len(set(offer.surrogate["branches"])) > 1 and weight_more_than(offer.agreement, to_beat)
    ]
    listed = []
    while kept and len(listed) < MOST_SURROGATES:
        listed.append(first_heaviest(kept, lambda offer: offer.agreement))
        kept.remove(listed[-1])
    return [offer.surrogate for offer in listed]


def with_policy(schema, test, rows, policy, fills):
    """A chosen test, with the missing branch and the surrogates that the policy gives it."""
    if policy == "divide" or "missing" in test:  # rule 16.2 has named it
        return test
    if policy == "impute":
        position = branch_of(schema, test, fills[test["feature"]])
        return test if position is None else test | {"missing": position}
    branches, _ = sort_out(schema, test, rows)
    test = test | {"missing": first(heaviest(list(map(weight_of, branches))))}  # rule 16.1
    listed = surrogates(schema, test, branches) if policy == "surrogate" else []
    return test | {"surrogates": listed} if listed else test
