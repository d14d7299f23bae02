"""Vectors for the pruners. Each tree is ID3's, from the table in its row."""

from .notation import table, vector
from .predicting import grown

STUMP, XOR, TWO_LEVELS = "p+ p+ q-", "pp+ pq- qp- qq+", "pp+ pp+ pq- qp- qp- qq- qq-"
CHAIN = "1+ 1+ 1+ 1+ 2- 2- 2- 3+"

# One vector a line, however long.
# ruff: noqa: E501
# fmt: off
ON_VALIDATION = [
    ("split-helps", "10.1", STUMP, "p+ q-", "A split that gets more right stays.", "Reversing the comparison."),
    ("split-hurts", "10.1", STUMP, "p+ q+", "A split that gets less right is cut.", "Never cutting the root."),
    ("equal-scores", "8.2", STUMP, "q+ q-", "On equal scores pre-pruning cuts, and reduced-error pruning keeps.", "A comparison that is not strict."),
    ("labels-from-training", "10.2", STUMP, "p- p- q-", "A cut split takes its label from training.", "Labelling it by the validation rows."),
    ("weights", "10.1", STUMP, "q+*3 q- q-", "Scores are weights.", "Counting validation rows."),
    ("equal-despite-rounding", "8.2", STUMP, "q+*0.1 q+*0.2 q-*0.3", "0.1 + 0.2 scores the same as 0.3.", "Comparing sums exactly."),
    ("unreached-split", "10.1", TWO_LEVELS, "qp- pp+*0", "A split that no validation row reaches scores 0 either way.", "A key error, or dividing by 0."),
    ("xor", "10.1", XOR, XOR, "Pre-pruning stops XOR at the root; reduced-error pruning keeps it.", "Judging a split with, or without, its subtrees when the rule says otherwise."),
    ("lower-split-hurts", "10.2", TWO_LEVELS, "pp+ pq+ qp-", "A lower split is cut and the root stays.", "Judging the root before its children are settled."),
    ("gap-in-fragments", "10.1", STUMP, "?+ q- ?+", "A validation gap is scored fragment by fragment.", "Scoring its blended label, or dropping the row."),
    ("gap-by-training-weight", "10.1", "p+ p+ p+ q-", "?+ ?+ ?+ q-", "Fragments follow the training weights.", "Taking shares from the validation rows."),
    ("unseen-value", "10.1", STUMP, "u+ p+", "An unseen value is divided like a gap.", "A key error, or dropping the row."),
    ("unseen-class", "10.1", STUMP, "pz qz q-", "A row of an unknown class is never right.", "Mapping it to the first class."),
    ("at-the-threshold", "2.3", "1+ 1+ 3-", "2- 3+ 3-", "A validation value equal to the threshold goes first.", "A strict comparison."),
]

ERROR_BASED = [
    ("pure-leaves-stay", "12.1", "p+ p+ p+ q- q- q-", {}, "Large pure leaves are kept.", "Reversing the comparison."),
    ("small-leaves-go", "12.1", "p+ p+ p+ p+ p+ p+ q+ q+ q+ q+ q+ q+ q+ q+ q+ r-", {}, "Quinlan's leaves of 6, 9 and 1 cases.", "The normal approximation for leaves without errors."),
    ("no-errors-saved", "12.4", "p+ p+ p- q+ q+ q-", {}, "A split that saves no errors is cut.", "Comparing training errors, strictly."),
    ("allowance", "12.4", "q+ q- q- r+ r+ r+ r+ r+ r- r- r- r-", {}, "A leaf wins when it is within 0.1.", "Leaving out the allowance."),
    ("high-confidence", "12.1", "q+ q- q- r+ r+ r+ r+ r+ r- r- r- r-", {"confidence": 0.5}, "A confidence of 0.5 prunes less.", "A fixed z."),
    ("low-confidence", "12.1", "p+ p+ q+ q- q-", {"confidence": 0.05}, "A low confidence prunes more.", "Taking the quantile at CF, not 1 - CF."),
    ("raising", "12.4", "pp- pq+ pq- pr+ pr+ qr-", {}, "The heaviest child replaces its parent.", "Leaving out subtree raising."),
    ("raising-off", "12.3", "pp- pq+ pq- pr+ pr+ qr-", {"subtree_raising": False}, "Without raising, the same tree ends otherwise.", "Ignoring the option."),
    ("raising-a-cut", "12.2", "1- 2+ 2- 2- 3+ 4+ 6-", {}, "A raised cut keeps its threshold, and is recounted.", "Keeping its old counts."),
    ("raising-with-gaps", "12.2", "?p+ ?p+ ?q+ ?q+ p?+ p?+ p?+ p?- p?- pq+ q?+ q?- q?- qp- qp- qp- qp-", {}, "Raising works out the shares of gaps afresh.", "Reusing the old shares."),
    ("raised-and-pruned-again", "12.4", "ppp- ppq- pqp+ pqp- pqp- pqq+ pqq- pqq- pqq- qpp- qpq- qqp- qqp- qqp- qqq+ qqq+ qqq+", {}, "A raised subtree is pruned again.", "Stopping after raising."),
    ("last-heaviest-child", "12.3", "pq+ pq+ pq+ pq+ qp- qq+ qq+ qq-", {}, "Of equally heavy children the last is tried.", "Trying the first."),
    ("fractional-errors", "12.1", "p+ p+ p+ q- q- ?-", {}, "Errors between 0 and 1 are interpolated.", "Rounding the errors."),
    ("weights-as-counts", "11.1", "p+*20 q-*3", {}, "A weight is a number of cases.", "Counting rows."),
    ("empty-leaf", "12.1", "pp+ pp+ pp+ pq- pq- pq- qp- qp- qp- qp- qr-", {}, "An empty leaf has the estimate 0.", "Dividing by its weight."),
]

COST_COMPLEXITY = [
    ("below-the-link", "13.2", "p+ p+ p+ q-", 0.24, "error", "A split stays while alpha is below its link.", "Reversing the comparison."),
    ("at-the-link", "13.2", "p+ p+ p+ q-", 0.25, "error", "At its link a split is cut: the smaller tree wins a tie.", "A strict comparison, or costs that are not shares."),
    ("alpha-0", "13.2", "p+ p+ p- q+", 0, "error", "Alpha 0 cuts a split that saves no errors.", "Skipping pruning at alpha 0."),
    ("alpha-0-by-gini", "13.1", "p+ p+ p- q+", 0, "gini", "By Gini that same split saves something.", "Ignoring the cost."),
    ("entropy-in-bits", "13.1", "p+ q-", 0.9, "entropy", "Entropy costs are in bits.", "Natural logarithms."),
    ("multiway", "13.2", "p+ p+ q- r-", 0.3, "error", "A split into three adds two leaves.", "Counting splits, not leaves."),
    ("empty-leaf", "13.1", "pp+ pq- qp- qp- qr-", 0.09, "error", "Empty leaves are not counted.", "Counting them, which weakens the link."),
    ("xor-stays", "13.2", XOR, 0.15, "error", "A useless split stays for the sake of those below it.", "Pruning top-down, one split at a time."),
    ("xor-goes", "13.2", XOR, 0.2, "error", "A subtree is cut whole, though its lower splits are strong.", "Cutting only splits whose children are leaves."),
    ("children-first", "13.2", CHAIN, 0.3, "error", "A link is worked out after the children are pruned.", "Using the links of the unpruned tree."),
    ("weights", "13.1", "p+*9 q-", 0.2, "error", "Costs are weights.", "Counting rows."),
]

PATHS = [
    ("single-leaf", "13.3", "p+ p-", "error", "A leaf has a path of one step.", "Assuming that there is a split."),
    ("two-steps", "13.3", CHAIN, "error", "Links are worked out afresh after each cut.", "Sorting the links of the unpruned tree."),
    ("gini", "13.1", CHAIN, "gini", "The path by Gini.", "Leaving out the node's share of the weight."),
    ("entropy", "13.1", CHAIN, "entropy", "The path by entropy.", "Natural logarithms."),
    ("no-negative-alpha", "13.3", "1+ 1+ 1- 1- 1- 2+ 2+ 2+ 2+ 2- 2- 2- 2- 2- 2-", "gini", "A split that saves nothing goes at alpha 0.", "A second alpha, slightly negative, from rounding."),
    ("tied-links", "13.3", "ppa ppa ppa pqb qpc qpc qpc qqd", "error", "Splits with tied links go in one step.", "Listing an alpha twice."),
    ("empty-leaf", "13.1", "pp+ pq- qp- qp- qr-", "error", "Empty leaves are not counted in a link.", "Counting them, which gives a smaller alpha."),
    ("whole-subtree", "13.3", XOR, "error", "The weakest link can be the root.", "Cutting only splits whose children are leaves."),
]
# fmt: on


def rows_of(words):
    data = table(words)
    return {key: data[key] for key in ("rows", "labels", "weights")}


def vectors():
    for task in ("pre_prune", "prune_reduced_error"):
        for name, rule, words, validation, purpose, catches in ON_VALIDATION:
            yield vector(task, name, rule, purpose, catches, **grown(words), **rows_of(validation))
    for name, rule, words, changes, purpose, catches in ERROR_BASED:
        settings = {"confidence": 0.25, "subtree_raising": True} | changes
        yield vector("prune_error_based", name, rule, purpose, catches, **grown(words), **rows_of(words), **settings)
    yield vector(
        "prune_error_based",
        "no-row-known",
        "12.2",
        "Recounted on rows that all have a gap there, a split's branches take equal shares.",
        "Dividing by a known weight of 0, or dropping the rows.",
        **grown(TWO_LEVELS),
        **rows_of("p?+ p?+ p?+ p?+ p?+ p?- q?- q?- q?- q?-"),
        confidence=0.25,
        subtree_raising=True,
    )
    for name, rule, words, alpha, cost, purpose, catches in COST_COMPLEXITY:
        yield vector("prune_cost_complexity", name, rule, purpose, catches, **grown(words), alpha=alpha, cost=cost)
    for name, rule, words, cost, purpose, catches in PATHS:
        yield vector("cost_complexity_path", name, rule, purpose, catches, **grown(words), cost=cost)
