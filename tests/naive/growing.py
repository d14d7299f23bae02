"""Growing a tree (rules 7 and 18), and looking at what happens at its root."""

from fractions import Fraction

from .missing import fill_for, filled, with_policy
from .nodes import cut, empty_leaf, leaf_of, split, write
from .numeric import require_targets
from .prediction import send_down, split_helps
from .splits import candidates_of, measure, possible_winners, winners
from .table import divide, number_of, require_weights_as_counts, rows_of, schema_of, weight_of
from .ties import best, clear, drawing_lots, first, score_at_least, weight_at_least, weight_at_most

ID3 = {
    "criterion": "gain",
    "discrete": "multiway",
    "average_gain_filter": False,
    "max_depth": None,
    "min_branch_weight": 0,
    "min_gain": 0,
    "min_split_rows": 1,
}
# The options that every preset leaves alone, and that the vectors of version 1 do not name.
OTHER_DEFAULTS = {
    "min_split_weight": 0,
    "min_branch_rows": 0,
    "reuse_continuous": True,
    "missing_policy": "divide",
    "costs": None,
    "max_leaves": None,
}


def options_of(case):
    return ID3 | OTHER_DEFAULTS | case.get("options", {})


def at_the_root(case):
    """The schema, the options, the rows, and the values with which rule 16.3 has filled their gaps."""
    schema, options, rows, fills = schema_of(case), options_of(case), rows_of(case), {}
    if options["missing_policy"] == "impute":
        fills = {name: fill_for(feature, rows) for name, feature in schema.features.items()}
        rows = [filled(row, fills) for row in rows]
    return schema, options, rows, fills


def stops(rows, depth, options):
    return (
        len({row.label for row in rows}) == 1  # rule 7.1
        or weight_at_most(number_of(rows), Fraction(options["min_split_rows"] or 0))  # rule 7.2
        or not weight_at_least(weight_of(rows), Fraction(options["min_split_weight"] or 0))
        or depth == options["max_depth"]  # rule 7.3
    )


def gains_enough(candidate, options):
    """Rule 7.6."""
    return score_at_least(candidate.gain, Fraction(options["min_gain"] or 0), candidate.unit)


def best_first(root, max_leaves, unit):
    """Rule 18: the part of a fully grown tree that best-first growth makes."""
    waiting = {(): root} if root.children else {}  # by path: the branches taken from the root
    made, leaf_count = set(), 1

    def priority(path):
        return waiting[path].gain * waiting[path].weight / root.weight

    while waiting:
        path = first(best(sorted(waiting), priority, unit))  # sorted paths are in the order of printing
        children = waiting.pop(path).children
        added = sum(child.weight > 0 for child in children) - 1
        if leaf_count + added <= max_leaves:
            leaf_count += added
            made.add(path)
            waiting |= {(*path, i): child for i, child in enumerate(children) if child.children}

    def part(node, path):
        if path not in made:
            return cut(node)
        return split(node, node.test, [part(child, (*path, i)) for i, child in enumerate(node.children)])

    return part(root, ())


def build(case, rng=None, validation=None):
    """The case's tree. With `rng`, ties are resolved at random. With `validation`, growth stops early by rule 10.3."""
    if rng:
        with drawing_lots(rng):
            return build(case, validation=validation)
    schema, options, all_rows, fills = at_the_root(case)

    def grow(node, rows, held_out, depth, spent):
        if stops(rows, depth, options):
            return node
        tied_winners = winners(schema, rows, options, spent)
        if not tied_winners:  # rule 7.4
            return node
        chosen = first(tied_winners)
        if not gains_enough(chosen, options):
            return node
        test = with_policy(schema, chosen.test, rows, options["missing_policy"], fills)
        branches = divide(schema, test, rows)
        stump = split(node, test, [leaf_of(schema, each) if each else empty_leaf(node) for each in branches])
        if validation is not None and not split_helps(schema, stump, held_out):
            return node
        if test["kind"] == "threshold" and not options["reuse_continuous"]:  # rule 2.4
            spent = {*spent, test["feature"]}
        below = zip(stump.children, branches, send_down(schema, stump, held_out), strict=True)
        children = [grow(child, each, held, depth + 1, spent) if each else child for child, each, held in below]
        return split(node, test, children)._replace(gain=chosen.gain)

    if max(options["min_branch_weight"], options["min_split_weight"]) >= 0.01:
        require_weights_as_counts(all_rows)
    if schema.criterion:
        require_targets(schema.criterion, [row.label for row in all_rows])
    held_out = [] if validation is None else rows_of(validation)
    root = grow(leaf_of(schema, all_rows), all_rows, held_out, depth=0, spent=())
    if options["max_leaves"] is not None:
        root = best_first(root, options["max_leaves"], unit=root.impurity if schema.criterion else 1)
    return write(schema, root)


def is_clear(case):
    """Whether building the case's tree keeps clear of the edge of the tolerance."""
    return clear(build, case)


def candidates(case, feature_name):
    """The feature's tests at the root, in order, including those that rule 7.5 bars."""
    schema, options, rows, _ = at_the_root(case)
    return [candidate.test for candidate in candidates_of(schema, schema.features[feature_name], rows, options)]


def scores(case, test):
    """The figures of one of the root's candidates."""
    schema, options, rows, _ = at_the_root(case)
    candidate = measure(schema, test, rows, options)
    names = ("known_share", "impurity", "remainder", "gain", "intrinsic_value", "gain_ratio")
    return {name: float(getattr(candidate, name)) for name in names}


def tied(case):
    """The tests that some resolution of ties puts at the root: none if the root is always a leaf."""
    schema, options, rows, fills = at_the_root(case)
    if stops(rows, 0, options):
        return []
    tests = [each.test for each in possible_winners(schema, rows, options) if gains_enough(each, options)]
    return [with_policy(schema, test, rows, options["missing_policy"], fills) for test in tests]


def partition(case, test):
    """For each branch of a test at the root, its (row index, weight) pairs in row order."""
    schema, _, rows, _ = at_the_root(case)
    branches = divide(schema, test, rows)
    return [sorted((row.position, float(row.weight)) for row in branch) for branch in branches]
