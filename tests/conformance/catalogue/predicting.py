"""Vectors for `predict`. Each row is: id, rule, training table, options, queries, purpose, and the fault it catches."""

from tests import naive

from .notation import CART, ID3, cells, table_under, vector

SUBSET = CART | {"discrete": "subset"}

# One vector a line, however long.
# ruff: noqa: E501
# fmt: off
PREDICTIONS = [
    ("single-leaf", "7.7", "p+ p- p-", ID3, "p", "A tree can be one leaf.", "Assuming that the root is a split."),
    ("two-levels", "9.1", "pp+ pq- qp- qq-", ID3, "pp pq qp", "A row follows each test by its feature's name.", "Reading cells by depth."),
    ("mixed-leaf", "7.7", "p+ p+ p- q-", ID3, "p", "Probabilities are the leaf's counts over their sum.", "All probability on the label, or smoothing."),
    ("weighted-leaf", "7.7", "p+*0.5 p-*1.5 q+", ID3, "p", "Counts need not be whole.", "Rounding counts."),
    ("at-the-threshold", "2.3", "1+ 3-", ID3, "2", "A value equal to the threshold goes first.", "Captioning that branch 'less than'."),
    ("at-a-long-threshold", "2.3", "0.1:+ 0.2:-", ID3, "0.15000000000000002", "The tree's own threshold goes first.", "Casting the query to float32."),
    ("at-a-short-threshold", "2.3", "42.3:+ 42.4:-", ID3, "42.35", "42.35 is just above the threshold 42.349999999999994.", "Predicting from a rounded threshold."),
    ("just-above", "2.3", "1+ 3-", ID3, "2.0000000000000004", "The next float above the threshold goes second.", "Comparing with a tolerance."),
    ("outside-the-range", "9.1", "1+ 3-", ID3, "-100.0 0 100.0", "Values beyond those of training take the outer branches.", "Reading 0 as missing."),
    ("gap", "9.2", "p+ p+ p- q- q-", ID3, "?", "A gap blends the branches: 2/5 and 3/5.", "Following the heaviest branch."),
    ("gap-in-a-number", "9.2", "1+ 1+ 1+ 2-", ID3, "?", "A gap takes both sides of a cut.", "A NaN that compares false."),
    ("gap-by-weight", "9.2", "p+*5 q- q-", ID3, "?", "Branches are blended by training weight.", "Blending them equally."),
    ("gap-then-known", "9.3", "pp+ pp+ pq- qp- qp- qq- qq-", ID3, "?p ?q", "Below a gap, known values are still followed.", "Answering with the counts of the split."),
    ("two-gaps", "9.3", "pp+ pp+ pq- qp- qp- qq- qq-", ID3, "??", "Shares multiply down the tree.", "Forgetting the share from above."),
    ("gap-off-the-path", "9.1", "pp+ qp-", ID3, "p?", "A gap that no test asks about changes nothing.", "Refusing incomplete rows."),
    ("blend-ties", "9.3", "p- q+", ID3, "?", "The first class wins a tied blend.", "Taking the first branch's label."),
    ("unseen-value", "9.2", "r+ r+ g-", ID3, "u", "An unseen value is blended: 2/3 and 1/3.", "A key error, or the first branch."),
    ("unseen-is-not-the-rest", "9.2", "p+ p+ q-", CART, "u", "An unseen value is not among the feature's other values.", "Sending it to the second branch."),
    ("the-rest", "3.2", "p+ q- r-", CART, "q r", "null stands for the feature's other values.", "Reading null as a gap."),
    ("value-in-no-group", "9.2", "pp+ pp+ pq- qr- qp- qp- qp- qp-", SUBSET, "pr", "A value that belongs to no branch is blended.", "Sending it to the second branch."),
    ("empty-leaf", "7.8", "pp+ pq- qp- qr-", ID3, "pr", "An empty leaf answers as its parent would.", "Dividing by its weight of 0."),
    ("gap-beside-an-empty-leaf", "9.2", "pp+ pq- qp- qr-", ID3, "p?", "An empty branch gets no share of a gap.", "Giving it an equal share."),
    ("three-classes", "9.3", "pa pa pc qb qb qc rc", ID3, "?", "A class can win the blend and few of the leaves.", "Blending labels, not probabilities."),
]
# fmt: on


def grown(words, options=ID3):
    """The keys of a case that has a tree."""
    tree = naive.build(table_under(options, words) | {"options": options})
    return {key: each for key, each in tree.items() if key not in ("format", "nodes")} | {"tree": tree}


def vectors():
    for name, rule, words, options, queries, purpose, catches in PREDICTIONS:
        yield vector("predict", name, rule, purpose, catches, **grown(words, options), queries=cells(queries))
