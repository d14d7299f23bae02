"""Sending rows down a finished tree: to predict (rule 9), and to score it (rule 10.1)."""

from fractions import Fraction

from .nodes import cut, read, split
from .table import Row, divide, rows_of, weight_of
from .ties import first, heaviest, weight_more_than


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
    return [float(p) for p in blend(leaves_reached(tree, row))]


def predict(tree, row):
    reached = leaves_reached(tree, row)
    if len(reached) == 1:  # rule 9.1
        [(leaf, _)] = reached
        return leaf.label
    return tree["classes"][first(heaviest(blend(reached)))]


def score(schema, node, rows):
    """Rule 10.1."""
    return weight_of(row for leaf, row in arrivals(schema, node, rows) if leaf.label == row.label)


def split_helps(schema, node, rows):
    """Rule 10.3: whether the split, with its children cut, scores more than it would if cut itself."""
    stump = split(node, node.test, map(cut, node.children))
    return weight_more_than(score(schema, stump, rows), score(schema, cut(node), rows))


def validation_score(tree, case):
    """The weight that the tree gets right; not divided by the total weight."""
    schema, root = read(tree)
    return float(score(schema, root, rows_of(case)))
