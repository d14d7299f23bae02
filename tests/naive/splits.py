"""The candidates at a node (rules 2 and 3), their gains (rule 4), and the choice among them (rule 5)."""

from fractions import Fraction
from itertools import combinations, pairwise
from typing import NamedTuple

from .impurity import digits_to_resolve, entropy, impurity
from .table import counts_of, sort_out, weight_of
from .ties import best, score_at_least, weight_at_least


class Candidate(NamedTuple):
    test: dict
    branch_weights: list  # of the known rows, in the branches that have some
    missing_weight: Fraction
    known_share: Fraction
    impurity: Fraction
    remainder: Fraction
    barred: bool  # rule 7.5

    @property
    def gain(self):
        """Rule 4.4."""
        return self.known_share * (self.impurity - self.remainder)

    @property
    def intrinsic_value(self):
        """Rule 5.2."""
        digits = digits_to_resolve(min(self.branch_weights) / (sum(self.branch_weights) + self.missing_weight))
        return entropy([*self.branch_weights, self.missing_weight], digits)

    @property
    def gain_ratio(self):
        return self.gain / self.intrinsic_value


def threshold_between(a, b):
    """Rule 2.2. Adding 0.0 turns −0 into 0."""
    nearest = float((Fraction(a) + Fraction(b)) / 2)
    return (a if nearest == b else nearest) + 0.0


def groupings(style, values, present):
    """The `values` of each discrete candidate, in the order of rule 3."""
    if len(present) < 2:
        return
    if style == "multiway":  # rule 3.1
        yield [[value] for value in values]
    elif style == "one_vs_rest":  # rule 3.2
        for value in present:
            yield [[value], None]
    else:  # rule 3.3
        for size in range(1, len(present) // 2 + 1):
            for group in combinations(present, size):
                if 2 * size < len(present) or present[0] in group:
                    yield [list(group), [value for value in present if value not in group]]


def possible_tests(feature, rows, options):
    name = feature["name"]
    known = {row.cells[name] for row in rows} - {None}
    if feature["kind"] == "continuous":  # rule 2.1
        for a, b in pairwise(sorted(known)):
            yield {"kind": "threshold", "feature": name, "threshold": threshold_between(a, b)}
    else:
        present = [value for value in feature["values"] if value in known]
        for values in groupings(options["discrete"], feature["values"], present):
            yield {"kind": "discrete", "feature": name, "values": values}


def measure(schema, test, rows, criterion):
    """Rules 4.2 and 4.3."""
    branches, gaps = sort_out(schema, test, rows)
    branch_counts = [counts_of(schema, branch) for branch in branches if branch]
    branch_weights = [sum(counts) for counts in branch_counts]
    known_counts = [sum(column) for column in zip(*branch_counts, strict=True)]
    known_weight, missing_weight = sum(branch_weights), weight_of(gaps)
    total = known_weight + missing_weight
    # A very light branch has a very small intrinsic value, and dividing by that magnifies any error in the gain.
    digits = digits_to_resolve(min(branch_weights) / total)
    weighted_impurities = [
        weight * impurity(criterion, counts, digits)
        for weight, counts in zip(branch_weights, branch_counts, strict=True)
    ]
    return Candidate(
        test,
        branch_weights,
        missing_weight,
        known_share=known_weight / total,
        impurity=impurity(criterion, known_counts, digits),
        remainder=sum(weighted_impurities) / known_weight,
        barred=sum(1 for count in known_counts if count) == 1,
    )


def candidates_of(schema, feature, rows, options):
    """The feature's tests that rule 3.5 allows, measured."""
    minimum = Fraction(options["min_branch_weight"] or 0)
    found = []
    for test in possible_tests(feature, rows, options):
        candidate = measure(schema, test, rows, options["criterion"])
        if sum(weight_at_least(weight, minimum) for weight in candidate.branch_weights) >= 2:
            found.append(candidate)
    return found


def best_by_gain(candidates):
    return best(candidates, lambda candidate: candidate.gain)


def best_offers(offers, options):
    """The offers that are tied for the highest gain ratio, among those that compete (rules 5.2 and 5.3)."""
    competing = [offer for offer in offers if not offer.barred]
    if competing and options["average_gain_filter"]:
        mean = sum(offer.gain for offer in offers) / len(offers)
        competing = [offer for offer in competing if score_at_least(offer.gain, mean)]
    return best(competing, lambda offer: offer.gain_ratio)


def winners(schema, rows, options, pick):
    """The candidates that are tied for the win, when `pick` takes each feature's offer from its tied candidates."""
    by_feature = [candidates_of(schema, feature, rows, options) for feature in schema.features.values()]
    if options["criterion"] == "gain_ratio":
        return best_offers([pick(best_by_gain(found)) for found in by_feature if found], options)
    return best_by_gain([each for found in by_feature for each in found if not each.barred])  # rule 5.1


def possible_winners(schema, rows, options):
    """The candidates that some resolution of ties lets win."""
    if options["criterion"] != "gain_ratio":
        return winners(schema, rows, options, pick=None)
    by_feature = [candidates_of(schema, feature, rows, options) for feature in schema.features.values()]
    possible_offers = [best_by_gain(found) for found in by_feature if found]
    # An offer has its best chance when every other feature makes its weakest one.
    weakest = [min(offers, key=lambda offer: offer.gain_ratio) for offers in possible_offers]
    return [
        offer
        for position, offers in enumerate(possible_offers)
        for offer in offers
        if offer in best_offers([*weakest[:position], offer, *weakest[position + 1 :]], options)
    ]
