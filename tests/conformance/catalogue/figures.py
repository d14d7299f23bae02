"""Vectors for `scores` and `partition`. Each row is: id, rule, table, test, purpose, and the fault it catches."""

from .notation import PRESETS, cut, groups, table, vector

PQ, PQR = groups("A", "p", "q"), groups("A", "p", "q", "r")

# One vector a line, however long.
# ruff: noqa: E501
# fmt: off
SCORES = [
    ("perfect", "4.1", "p+ p+ q- q-", PQ, "Pure branches leave no impurity.", "Taking the logarithm of 0."),
    ("useless", "4.4", "p+ p- q+ q-", PQ, "Branches like their parent gain nothing.", "Returning the remainder as the gain."),
    ("uneven-branches", "4.3", "p+ p+ p+ p- q-", PQ, "Branches are averaged by weight.", "A plain mean of their impurities."),
    ("four-classes", "4.1", "pa pb qc qd", PQ, "Four equal classes have 2 bits, and Gini 3/4.", "A two-class formula, or logarithms to the number of classes."),
    ("weights", "4.3", "p+*3 p- q-*0.5 q+*0.25", PQ, "Shares come from weights.", "Counting rows."),
    ("weightless-row", "1.2", "p+ q- q+*0", PQ, "A row of weight 0 changes no figure.", "Counting it as a row."),
    ("gaps", "4.2", "p+ p+ q- ?- ?-", PQ, "Impurity is that of the known rows.", "Using the whole node's impurity."),
    ("weighted-gaps", "4.2", "p+ q- ?-*6", PQ, "The known share is of weight.", "Taking it from row counts."),
    ("threshold", "2.3", "1+ 2+ 2- 3- 4-", cut("A", 2.5), "All rows at or below the threshold go first.", "Parting rows of equal value."),
    ("threshold-with-gaps", "4.2", "1+ 2- 3- ?+", cut("A", 1.5), "A gap is on neither side of a cut.", "Sending it to the second side."),
]
SCORES_OF_CART = [
    ("both-sides", "4.3", "p+ q+ q- r-", groups("A", "p", None), "The rest counts in the Gini index.", "Scoring the chosen value's side only."),
    ("rest-without-gaps", "4.2", "p+ q- r- ?+", groups("A", "p", None), "A gap is not one of the other values.", "Putting gaps with the rest."),
]
PARTITIONS = [
    ("multiway", "6.1", "q+ p- r+ p+", PQR, "Each row enters its own branch.", "Ordering branches by first appearance."),
    ("threshold", "2.3", "3+ 1- 2+", cut("A", 1.5), "Lower values take the first branch.", "Swapping the sides."),
    ("at-the-threshold", "2.3", "0.3:+ 0.30000000000000004:-", cut("A", 0.3), "A value equal to the threshold goes first.", "A strict comparison, or a tolerance."),
    ("one-against-the-rest", "3.2", "p+ q- r-", groups("A", "q", None), "The second branch takes all other values.", "Dropping values that are not listed."),
    ("subsets", "3.3", "p+ q- r+ s-", groups("A", "pr", "qs"), "A branch can take several values.", "Comparing with the first value only."),
    ("weights-unchanged", "6.1", "p+*2.5 q-*0.25", PQ, "Known rows keep their weights.", "Resetting or normalising weights."),
    ("gap-in-thirds", "6.2", "p+ p+ q- ?-", PQ, "A gap is divided 2/3 and 1/3.", "Rounding the shares, or dividing equally."),
    ("gap-by-weight", "6.2", "p+*3 q- ?-", PQ, "Shares come from known weight.", "Taking them from row counts."),
    ("gap-keeps-its-weight", "6.2", "p+ q- ?-*0.5", PQ, "A fragment is divided into smaller fragments.", "Discarding the inherited weight."),
    ("two-gaps", "6.2", "?+ p+ q- q- ?-", PQ, "Every gap gets the same shares.", "Letting the first gap change the shares of the second."),
    ("gap-at-a-threshold", "6.2", "1+ 2+ 3+ 4- ?-", cut("A", 3.5), "A gap enters both sides of a cut.", "A NaN that compares false."),
    ("gap-and-the-rest", "6.2", "p+ q- r- ?+", groups("A", "p", None), "A gap enters both sides of a binary test.", "Putting it with the rest."),
    ("weightless-row", "1.2", "p+ q- q-*0 ?+", PQ, "A row of weight 0 adds nothing to a share.", "Counting it as a row."),
]
# fmt: on


def vectors():
    for algorithm, options in PRESETS.items():
        for name, rule, words, test, purpose, catches in SCORES + (SCORES_OF_CART if algorithm == "cart" else []):
            test = groups("A", "p", None) if algorithm == "cart" and test == PQ else test
            data = table(words)
            yield vector("scores", f"{name}/{algorithm}", rule, purpose, catches, options=options, **data, test=test)
    for name, rule, words, test, purpose, catches in PARTITIONS:
        yield vector("partition", name, rule, purpose, catches, **table(words), test=test)
