"""Growing a tree (rule 7), and looking at what happens at its root."""

from fractions import Fraction

from .nodes import empty_leaf, leaf, split, write
from .prediction import send_down, split_helps
from .splits import candidates_of, measure, possible_winners, winners
from .table import counts_of, divide, require_weights_as_counts, rows_of, schema_of
from .ties import clear, first, score_at_least, weight_at_most

ID3 = {
    "criterion": "gain",
    "discrete": "multiway",
    "average_gain_filter": False,
    "max_depth": None,
    "min_branch_weight": 0,
    "min_gain": 0,
    "min_split_rows": 1,
}


def options_of(case):
    return ID3 | case.get("options", {})


def stops(rows, depth, options):
    row_count = sum(row.weight / row.root_weight for row in rows)
    return (
        len({row.label for row in rows}) == 1  # rule 7.1
        or weight_at_most(row_count, Fraction(options["min_split_rows"] or 0))  # rule 7.2
        or depth == options["max_depth"]  # rule 7.3
    )


def gains_enough(candidate, options):
    """Rule 7.6."""
    return score_at_least(candidate.gain, Fraction(options["min_gain"] or 0))


def build(case, rng=None, validation=None):
    """The case's tree. With `rng`, ties are resolved at random. With `validation`, growth stops early by rule 10.3."""
    schema, options = schema_of(case), options_of(case)
    pick = first if rng is None else rng.choice

    def leaf_of(rows):
        return leaf(schema, counts_of(schema, rows), pick)

    def grow(node, rows, held_out, depth):
        if stops(rows, depth, options):
            return node
        tied_winners = winners(schema, rows, options, pick)
        if not tied_winners:  # rule 7.4
            return node
        chosen = pick(tied_winners)
        if not gains_enough(chosen, options):
            return node
        branches = divide(schema, chosen.test, rows)
        stump = split(node, chosen.test, [leaf_of(branch) if branch else empty_leaf(node) for branch in branches])
        if validation is not None and not split_helps(schema, stump, held_out):
            return node
        below = zip(stump.children, branches, send_down(schema, stump, held_out), strict=True)
        children = [grow(child, branch, held, depth + 1) if branch else child for child, branch, held in below]
        return split(node, chosen.test, children)

    rows = rows_of(case)
    if options["min_branch_weight"]:
        require_weights_as_counts(rows)
    return write(schema, grow(leaf_of(rows), rows, [] if validation is None else rows_of(validation), depth=0))


def is_clear(case):
    """Whether building the case's tree keeps clear of the edge of the tolerance."""
    return clear(build, case)


def candidates(case, feature_name):
    """The feature's tests at the root, in order, including those that rule 7.5 bars."""
    schema = schema_of(case)
    found = candidates_of(schema, schema.features[feature_name], rows_of(case), options_of(case))
    return [candidate.test for candidate in found]


def scores(case, test):
    """The figures of one of the root's candidates."""
    candidate = measure(schema_of(case), test, rows_of(case), options_of(case)["criterion"])
    names = ("known_share", "impurity", "remainder", "gain", "intrinsic_value", "gain_ratio")
    return {name: float(getattr(candidate, name)) for name in names}


def tied(case):
    """The tests that some resolution of ties puts at the root: none if the root is always a leaf."""
    rows, options = rows_of(case), options_of(case)
    if stops(rows, 0, options):
        return []
    return [each.test for each in possible_winners(schema_of(case), rows, options) if gains_enough(each, options)]


def partition(case, test):
    """For each branch of a test at the root, its (row index, weight) pairs in row order."""
    branches = divide(schema_of(case), test, rows_of(case))
    return [sorted((row.position, float(row.weight)) for row in branch) for branch in branches]
