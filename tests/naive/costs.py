"""Rule 17: the prices of mistakes, and the labels that they favour."""

from fractions import Fraction
from math import inf

from .ties import heaviest, weight_at_most


def price_table(classes, costs):
    """Rule 17.1, in the form of rule 14.8, or None if every mistake costs 1."""
    if not costs:
        return None
    plain = [[float(actual != predicted) for predicted in classes] for actual in classes]
    table = list(map(list, plain))
    for (actual, predicted), given in costs.items() if isinstance(costs, dict) else costs:
        if not 0 <= given < inf or (actual == predicted and given):
            raise ValueError("rule 17.1: a price is finite and not negative, and a right answer has none")
        table[classes.index(actual)][classes.index(predicted)] = float(given)
    return None if table == plain else table


def price(schema, actual, predicted):
    if actual not in schema.classes:  # rule 17.3
        return 1
    return Fraction(schema.costs[schema.classes.index(actual)][schema.classes.index(predicted)])


def expected_cost(schema, counts, label):
    """Rule 17.2."""
    return sum(count * price(schema, actual, label) for actual, count in zip(schema.classes, counts, strict=True))


def best_labels(schema, counts):
    """The classes that are tied to be the label of these counts or probabilities (rules 7.7, 9.3 and 17.2)."""
    if not schema.costs:
        return [schema.classes[position] for position in heaviest(counts)]
    expected = {label: expected_cost(schema, counts, label) for label in schema.classes}
    return [label for label in schema.classes if weight_at_most(expected[label], min(expected.values()))]
