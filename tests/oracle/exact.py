"""What the audit must accept (docs/reference/oracle.md), by trying every resolution of ties in exact arithmetic."""

from collections import defaultdict
from itertools import chain, permutations, product
from typing import NamedTuple

from tests.naive import growing, missing, nodes, splits, table, ties


class Place(NamedTuple):
    """A node of a naive tree, and how it is reached."""

    node: nodes.Node
    rows: list
    path: tuple = ()
    parent: "Place | None" = None

    @property
    def tested(self):
        """The continuous features that are tested above."""
        above = self.parent
        return (
            above.tested | ({above.node.test["feature"]} if "threshold" in above.node.test else set())
            if above
            else set()
        )


def places(schema, place):
    """A place, and all those below it."""
    yield place
    if place.node.children:
        parts = zip(place.node.children, table.divide(schema, place.node.test, place.rows), strict=True)
        for branch, (child, rows) in enumerate(parts):
            yield from places(schema, Place(child, rows, (*place.path, branch), place))


def possible_offers(schema, feature, rows, options):
    """The candidates that may be the feature's best, with `None` if it may have none."""
    name = feature["name"]
    present = [value for value in feature.get("values", ()) if any(row.cells[name] == value for row in rows)]
    if options["discrete"] != "ordered_subset" or len(present) < 2:
        return splits.best_by_gain(splits.candidates_of(schema, feature, rows, options)) or [None]

    # Without a minimum, rule 3.7 finds a best subset, and any other best subset is as right.
    if (
        schema.criterion in ("absolute_error", "poisson")
        and not options["min_branch_rows"] + options["min_branch_weight"]
    ):
        return possible_offers(schema, feature, rows, options | {"discrete": "subset"})

    # Rule 3.6 lists one set of prefixes for each way to order the tied values, under each class.
    measured = {}

    def best_prefixes(order):
        prefixes = [frozenset(order[:size]) for size in range(1, len(order))]
        for prefix in set(prefixes) - set(measured):
            groups = [[value for value in present if (value in prefix) == side] for side in (True, False)]
            test = {"kind": "discrete", "feature": name, "values": groups}
            measured[prefix] = splits.candidates_of(schema, feature, rows, options, [test])
        return splits.best_by_gain([each for prefix in prefixes for each in measured[prefix]])

    def distinct(lists):
        return {frozenset(map(id, each)): each for each in lists}.values()

    by_class = [
        distinct(best_prefixes(list(chain(*order))) for order in product(*map(permutations, runs)))
        for runs in splits.sortings(schema, name, present, rows)
    ]
    extra = splits.extra_groupings(schema, name, present, rows, options)
    tests = [{"kind": "discrete", "feature": name, "values": groups} for groups in extra]
    offers = [splits.candidates_of(schema, feature, rows, options, tests)]
    for choices in by_class:
        offers = distinct(splits.best_by_gain(some + more) for some, more in product(offers, choices))
    return list({id(each): each for best in offers for each in best or [None]}.values())


def right_choices(schema, options, place):
    """The candidates that may stand at a node whose rows differ, with `None` if a leaf may (rules A1 and A5)."""
    rows, depth = place.rows, len(place.path)
    if growing.stops(rows, depth, options | {"min_split_rows": 0}):
        return [None]
    by_ratio, spent = options["criterion"] == "gain_ratio", () if options["reuse_continuous"] else place.tested

    def alike(offers):
        groups = defaultdict(list)
        for offer in offers:
            groups[offer and (offer.barred, float(offer.gain), by_ratio and float(offer.gain_ratio))].append(offer)
        return groups.values()

    features = [feature for name, feature in schema.features.items() if name not in spent]
    right = [None] * growing.stops(rows, depth, options)
    for groups in product(*(alike(possible_offers(schema, feature, rows, options)) for feature in features)):
        offers = [group[0] for group in groups if group[0]]
        if all(ties.score_at_least(0, offer.gain, offer.unit) for offer in offers):
            winners, right = offers, [*right, None]
        elif by_ratio:
            winners = splits.best_offers(offers, options)
        else:
            winners = splits.best_by_gain([offer for offer in offers if not offer.barred])
        for group in (group for group in groups if any(group[0] is winner for winner in winners)):
            right += group if growing.gains_enough(group[0], options) else [None]
    return list({id(each): each for each in right}.values())


def is_right(schema, options, fills, place, choices, test):
    """May this test, or a leaf if it is `None`, stand at a node that has these right choices?"""
    rows, policy = place.rows, options["missing_policy"]
    if test is None or len({row.label for row in rows}) < 2:  # rule A18
        return test is not None or None in choices
    if sum(map(bool, table.divide(schema, test, rows))) < 2:  # rule A18
        return True
    branches, gaps = table.sort_out(schema, test, rows)
    if not sends_gaps_rightly(schema, policy, fills, test, branches, gaps):
        return False
    if policy == "learned" and gaps:
        branches[test["missing"]] += gaps
    own = [each for each in choices if each and each.test["feature"] == test["feature"]]
    return division(branches) in [division(each.branches) for each in own]


def division(branches):
    return {frozenset(row.position for row in rows) for rows in branches if rows}


def sends_gaps_rightly(schema, policy, fills, test, branches, gaps):
    """Rule A3. What no row needs may be left out."""
    way, listed = test.get("missing"), test.get("surrogates", [])
    if policy in ("divide", "learned"):
        return not gaps or (not listed and (way is None) == (policy == "divide"))
    if policy == "impute":
        ways = [table.branch_of(schema, test, fill) for fill in fills[test["feature"]]]
        return way is None or way in ways or None in ways
    if way is None and any(table.whole_branch(schema, test, row) is None for row in gaps):
        return False
    if way is not None and way not in ties.heaviest(list(map(table.weight_of, branches))):
        return False
    if policy == "majority":
        return not listed
    return not (gaps or listed) or are_best_surrogates(schema, test, branches)


def are_best_surrogates(schema, test, branches):
    others = (feature for name, feature in schema.features.items() if name != test["feature"])
    offers = filter(None, (missing.offer_of(schema, feature, branches) for feature in others))
    to_beat = max(map(table.weight_of, branches))
    left = {
        each.surrogate["feature"]: each.agreement for each in offers if ties.weight_more_than(each.agreement, to_beat)
    }
    for surrogate in test.get("surrogates", []):
        alone = {"surrogates": [surrogate]}
        agreed = [row for i, rows in enumerate(branches) for row in rows if table.whole_branch(schema, alone, row) == i]
        if surrogate["feature"] not in left or not ties.weight_at_least(table.weight_of(agreed), max(left.values())):
            return False
        del left[surrogate["feature"]]
    return not left or len(test.get("surrogates", [])) == missing.MOST_SURROGATES


def grows_best_first(schema, options, root, choices):
    """Whether rule 18 can give this tree, whose splits are right. `choices` has the right ones at each path."""
    unit = root.node.impurity if schema.criterion else 1
    at = {place.path: place for place in places(schema, root) if place.rows}

    def turns(place):
        """Each way for a node to wait: with its priority and the leaves that it would add; or not at all."""
        found = choices[place.path]
        if test := place.node.test:
            found = [splits.measure(schema, test, place.rows, options)]
        share = place.node.weight / root.node.weight
        return {frozenset([(place.path, each.gain * share, len(each.branches) - 1)] if each else []) for each in found}

    seen, pending = set(), [(waiting, options["max_leaves"] - 1) for waiting in turns(root)]
    while pending:
        waiting, room = state = pending.pop()
        if not waiting:
            return True
        if state not in seen:
            seen.add(state)
            for turn in ties.best(list(waiting), lambda turn: turn[1], unit):
                path, _, added = turn
                if bool(at[path].node.test) == (added <= room):
                    below = [turns(place) for place in at.values() if place.parent is at[path]]
                    left = room - added if at[path].node.test else room
                    pending += [(waiting.difference([turn]).union(*more), left) for more in product(*below)]
    return False
