"""Sending rows down a finished tree: to predict (rule 9), and to score it (rule 10.1)."""

from fractions import Fraction

from .costs import best_labels, price
from .nodes import cut, read, split
from .numeric import loss
from .table import Row, divide, rows_of, schema_of, weight_of
from .ties import first, weight_more_than


def send_down(schema, node, rows):
    """The rows and fragments that reach each child of a split (rule 9.2)."""
    return divide(schema, node.test, rows, [child.weight for child in node.children])


def arrivals(schema, node, rows):
    """Each leaf that is reached, with a row or fragment that ends there."""
    if not node.children:
        return [(node, row) for row in rows]
    found = []
    for child, branch in zip(node.children, send_down(schema, node, rows), strict=True):
        if branch:
            found += arrivals(schema, child, branch)
    return found


def leaves_reached(tree, cells):
    schema, root = read(tree)
    row = Row(0, dict(zip(schema.features, cells, strict=True)), None, Fraction(1), Fraction(1))
    return arrivals(schema, root, [row])


def blend(reached):
    """Rule 9.3."""
    parts = [[fragment.weight * p for p in leaf.probabilities] for leaf, fragment in reached]
    return [sum(column) for column in zip(*parts, strict=True)]


def predict_proba(tree, row):
    if "criterion" in tree:
        raise ValueError("rule 15: a numeric target has no probabilities")
    return [float(p) for p in blend(leaves_reached(tree, row))]


def predict(tree, row):
    schema, reached = schema_of(tree), leaves_reached(tree, row)
    if schema.criterion:  # rule 15.5
        return float(sum(fragment.weight * Fraction(leaf.label) for leaf, fragment in reached))
    if len(reached) == 1:  # rule 9.1
        [(leaf, _)] = reached
        return leaf.label
    return first(best_labels(schema, blend(reached)))


def score(schema, node, rows):
    """Rule 10.1."""
    ends = arrivals(schema, node, rows)
    if schema.criterion:  # rule 15.6
        return -sum(row.weight * loss(schema.criterion, row.label, leaf.label) for leaf, row in ends)
    if schema.costs:  # rule 17.3
        return -sum(row.weight * price(schema, row.label, leaf.label) for leaf, row in ends)
    return weight_of(row for leaf, row in ends if leaf.label == row.label)


def scores_more(schema, one, other, rows):
    """Whether one subtree scores more than another. Scores below 0 are tied when their sizes are (rule 8.2)."""
    x, y = score(schema, one, rows), score(schema, other, rows)
    return weight_more_than(x, y) if min(x, y) >= 0 else weight_more_than(-y, -x)


def split_helps(schema, node, rows):
    """Rule 10.3: whether the split, with its children cut, scores more than it would if cut itself."""
    stump = split(node, node.test, map(cut, node.children))
    return scores_more(schema, stump, cut(node), rows)


def validation_score(tree, case):
    """The weight that the tree gets right, or minus its loss or cost; not divided by the total weight."""
    schema, root = read(tree)
    return float(score(schema, root, rows_of(case)))
