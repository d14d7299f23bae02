"""The candidates at a node (rules 2 and 3), their gains (rule 4), and the choice among them (rule 5)."""

from collections import Counter
from fractions import Fraction
from itertools import chain, combinations, combinations_with_replacement
from typing import NamedTuple

from .impurity import digits_to_resolve, entropy, impurity
from .missing import learned_tests
from .numeric import loss, mean, mean_loss, standard_deviation
from .table import number_of, sort_out, tally_of, threshold_tests, weight_of
from .ties import best, first, in_turn, score_at_least, weight_at_least


class Candidate(NamedTuple):
    test: dict
    branches: list  # the known rows, in the branches that have some
    branch_weights: list
    missing_weight: Fraction
    known_share: Fraction
    impurity: Fraction
    remainder: Fraction
    barred: bool  # rule 7.5
    unit: Fraction = Fraction(1)  # of the tolerance for its gain (rule 15.3)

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


def runs_of(figures, unit=1):
    """Rule 3.6: values from the lowest figure to the highest, in runs of near ones. Each run is in value order."""
    runs = []
    for value in sorted(figures, key=figures.get):
        if runs and score_at_least(before := figures[runs[-1][-1]], figures[value], max(unit, abs(before))):
            runs[-1].append(value)
        else:
            runs.append([value])
    return [[value for value in figures if value in run] for run in runs]


def sortings(schema, name, present, rows):
    """Rule 3.6: the runs of the values by their mean, or by the share of each class in turn."""
    tallies = {value: tally_of(row for row in rows if row.cells[name] == value) for value in present}
    if schema.criterion:
        means = {value: mean(tally) - mean(tally_of(rows)) for value, tally in tallies.items()}
        return [runs_of(means, standard_deviation(tally_of(rows)))]
    return [
        runs_of({value: tally[label] / tally.total() for value, tally in tallies.items()})
        for label in schema.classes
        if any(label in tally for tally in tallies.values())
    ]


def ordered_groupings(schema, name, present, rows):
    """Rule 3.6: the `values` of each candidate."""
    for runs in sortings(schema, name, present, rows):
        order = [value for run in runs for value in in_turn(run)]
        for size in range(1, len(order)):
            yield [sorted(side, key=present.index) for side in (order[:size], order[size:])]


def extra_groupings(schema, name, present, rows, options):
    """Rule 3.7: the `values` of each candidate."""
    tallies = {value: tally_of(row for row in rows if row.cells[name] == value) for value in [*present, None]}
    counted, firsts = [*present, None] if options["missing_policy"] == "learned" else present, []
    if schema.criterion == "poisson" and any(set(tallies[value]) == {0} for value in counted):
        zeros = [value for value in present if set(tallies[value]) == {0}]
        firsts = [[*zeros, value] for value in present if value not in zeros]
    if schema.criterion == "absolute_error" and len(present) > 2:
        targets = sorted({y for value in counted for y in tallies[value]})
        losses = {
            m: [sum(w * loss("absolute_error", y, m) for y, w in tallies[value].items()) for value in counted]
            for m in targets
        }
        unit = mean_loss("absolute_error", tally_of(rows)) * weight_of(rows)
        pairs = list(combinations_with_replacement(targets, 2))
        a, b = best(pairs, lambda pair: -sum(map(min, losses[pair[0]], losses[pair[1]])), unit)[0]
        firsts = [[value for i, value in enumerate(present) if score_at_least(losses[b][i], losses[a][i], unit)]]
    for group in firsts:
        if 0 < len(group) < len(present):
            yield [[value for value in present if (value in group) == side] for side in (True, False)]


def groupings(style, values, present):
    """The `values` of each discrete candidate, in the order of rules 3.1 to 3.3."""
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


def possible_tests(feature, rows, options, schema=None):
    """The tests of rules 2 and 3, before rule 3.5. Only rules 3.6 and 3.7 need the schema."""
    name = feature["name"]
    known = {row.cells[name] for row in rows} - {None}
    if feature["kind"] == "continuous":
        return threshold_tests(name, known)
    present = [value for value in feature["values"] if value in known]
    if options["discrete"] == "ordered_subset":
        prefixes = ordered_groupings(schema, name, present, rows)
        found = chain(prefixes, extra_groupings(schema, name, present, rows, options))
    else:
        found = groupings(options["discrete"], feature["values"], present)
    return [{"kind": "discrete", "feature": name, "values": values} for values in found]


def measure(schema, test, rows, options):
    """Rules 4.2 and 4.3."""
    branches, gaps = sort_out(schema, test, rows)
    if options["missing_policy"] == "learned" and "missing" in test:  # rule 16.2: the gaps count as known
        branches[test["missing"]] += gaps
        gaps = []
    branches = [branch for branch in branches if branch]
    tallies = [tally_of(branch) for branch in branches]
    known = sum(tallies, Counter())
    branch_weights, known_weight, missing_weight = [tally.total() for tally in tallies], known.total(), weight_of(gaps)
    total = known_weight + missing_weight
    # A very light branch has a very small intrinsic value, and dividing by that magnifies any error in the gain.
    digits = digits_to_resolve(min(branch_weights) / total)

    def impurity_of(tally):
        if schema.criterion:
            return mean_loss(schema.criterion, tally)
        return impurity(options["criterion"], [tally[label] for label in schema.classes], digits)

    return Candidate(
        test,
        branches,
        branch_weights,
        missing_weight,
        known_share=known_weight / total,
        impurity=impurity_of(known),
        remainder=sum(tally.total() * impurity_of(tally) for tally in tallies) / known_weight,
        barred=len(known) == 1,
    )


def is_allowed(candidate, options):
    """Rules 15.4 and 3.5."""
    if options["criterion"] == "poisson" and any(all(row.label == 0 for row in rows) for rows in candidate.branches):
        return False
    min_weight, min_rows = Fraction(options["min_branch_weight"] or 0), Fraction(options["min_branch_rows"] or 0)
    large_enough = [
        weight_at_least(weight, min_weight) and (not min_rows or weight_at_least(number_of(rows), min_rows))
        for rows, weight in zip(candidate.branches, candidate.branch_weights, strict=True)
    ]
    return sum(large_enough) >= 2


def candidates_of(schema, feature, rows, options, tests=None):
    """The feature's candidates, measured; or those that some given tests make."""
    tests = possible_tests(feature, rows, options, schema) if tests is None else tests
    if options["missing_policy"] == "learned":
        tests = learned_tests(schema, feature, tests, rows)
    unit = mean_loss(schema.criterion, tally_of(rows)) if schema.criterion else 1
    measured = [measure(schema, test, rows, options)._replace(unit=unit) for test in tests]
    return [candidate for candidate in measured if is_allowed(candidate, options)]


def best_by_gain(candidates):
    return best(candidates, lambda candidate: candidate.gain, candidates[0].unit) if candidates else []


def best_offers(offers, options):
    """The offers that are tied for the highest gain ratio, among those that compete (rules 5.2 and 5.3)."""
    competing = [offer for offer in offers if not offer.barred]
    if competing and options["average_gain_filter"]:
        mean = sum(offer.gain for offer in offers) / len(offers)
        competing = [offer for offer in competing if score_at_least(offer.gain, mean)]
    return best(competing, lambda offer: offer.gain_ratio)


def winners(schema, rows, options, spent=()):
    """The candidates that are tied for the win."""
    features = [feature for name, feature in schema.features.items() if name not in spent]  # rule 2.4
    by_feature = [candidates_of(schema, feature, rows, options) for feature in features]
    if options["criterion"] == "gain_ratio":
        return best_offers([first(best_by_gain(found)) for found in by_feature if found], options)
    return best_by_gain([each for found in by_feature for each in found if not each.barred])  # rule 5.1


def possible_winners(schema, rows, options):
    """The candidates that some resolution of ties lets win."""
    if options["criterion"] != "gain_ratio":
        return winners(schema, rows, options)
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
