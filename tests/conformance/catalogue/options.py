"""Vectors for the options that a learner must ask for. Each row is: id, rule, table, options, purpose, and the fault."""

from .notation import CART, ID3, PRESETS, cells, table, vector
from .predicting import grown
from .pruning import rows_of

MAJORITY, LEARNED, IMPUTE, SURROGATE = (
    {"missing_policy": name} for name in ("majority", "learned", "impute", "surrogate")
)
ORDERED, DEAR_A = {"discrete": "ordered_subset", "max_depth": 1}, {"costs": [[["a", "b"], 3.0]]}
STAND_IN = "11a 22a 33a 44b 55b ?5b ??a"

# One vector a line, however long.
# ruff: noqa: E501
# fmt: off
BUILDS = [
    ("majority/heaviest-branch", "16.1", "1a 2b 2b ?a", MAJORITY, "A row with a missing value takes the heaviest branch, whole.", "Dividing it, or sending it to the first branch."),
    ("majority/by-weight", "16.1", "1a*3 2b 2b ?b", MAJORITY, "The heaviest branch is that of most weight.", "Counting rows."),
    ("majority/tied-branches", "16.1", "pa qb ?b", MAJORITY, "Of equally heavy branches the first is taken.", "Taking the last (wrong only canonically)."),
    ("majority/known-share", "16.1", "ppa ?pa ?pa ?qb ?qb qqb ?qa", MAJORITY, "Candidates are scored on their known rows, times the known share.", "Leaving out the known share."),
    ("learned/better-side", "16.2", "1a 1a 2b ?b", LEARNED, "Missing values take the side that gains more, though it is the lighter.", "Taking the heaviest branch."),
    ("learned/first-side", "16.2", "1a 2b 2b ?a", LEARNED, "Both sides are tried.", "A NaN that compares false."),
    ("learned/is-it-missing", "16.2", "1a 2a 3a ?b ?b", LEARNED, "'Is it missing?' is a candidate.", "Trying only the cuts between known values."),
    ("learned/one-known-value", "16.2", "pa pa ?b", LEARNED, "A feature with one known value can still be asked whether it is missing.", "Passing over it as constant."),
    ("learned/none-missing", "16.2", "1a 2b 2b", LEARNED, "Where no value is missing, the missing branch is the heaviest.", "Leaving it at the first (wrong only canonically)."),
    ("impute/mean", "16.3", "1a 2a 9b ?b", IMPUTE, "A missing number becomes the mean, and cuts lie on both sides of it.", "Filling in the median, or 0."),
    ("impute/weighted-mean", "16.3", "1a 5a 9b*6 ?b", IMPUTE, "The mean is weighted.", "An unweighted mean."),
    ("impute/heaviest-value", "16.3", "pa qb qb ?a", IMPUTE, "A missing category becomes the heaviest value.", "Making it a value of its own."),
    ("impute/whole-table", "16.3", "p1a p3b p?b q8c q9c q9c", IMPUTE, "Values are filled in once, from the whole table.", "Filling them in at each node."),
    ("surrogate/stand-in", "16.4", STAND_IN, SURROGATE, "A row with a missing value follows a feature that agrees with the split; with none, the heaviest branch.", "Always taking the heaviest branch."),
    ("surrogate/reversed", "16.4", "15a 24a 33a 42b 51b ?1b ?1a", SURROGATE, "A surrogate's low side may lead to the high branch.", "Trying only one direction."),
    ("surrogate/no-better-than-majority", "16.4", "1pa 2pa 3qa 4qb ?qb", SURROGATE, "A surrogate must agree more than the heaviest branch does.", "Keeping one that only ties with it."),
    ("max_leaves/best-first", "18.1", "11a 12a 12b 21c 21c 22d 22d", {"max_leaves": 3}, "The leaf whose split gains most is split first.", "Growing depth-first until the leaves run out."),
    ("max_leaves/gain-times-weight", "18.1", "11a 12b 21c 21c 21c 21c 22d 22d 22d 22c", {"max_leaves": 3}, "A leaf's priority is its gain times its weight.", "Going by gain alone."),
    ("max_leaves/tie", "18.2", "11a 12b 21c 22d", {"max_leaves": 3}, "Of tied leaves, the one that is printed first is split.", "Leaving the tie to a heap (wrong only canonically)."),
    ("max_leaves/too-wide", "18.2", "pa qb rc", {"max_leaves": 2}, "A split that would pass the limit is not made.", "Counting each split as one more leaf."),
    ("max_leaves/one", "18.1", "1a 2b 2b", {"max_leaves": 1}, "A limit of 1 leaves the root a leaf.", "Always making the first split."),
    ("min_branch_rows/just-met", "3.5", "1a 2b 3b 4b", {"min_branch_rows": 2}, "A branch of just the minimum is allowed, and the best cut is not.", "A strict comparison; stopping because the best cut is too small."),
    ("min_branch_rows/not-weight", "3.5", "1a*9 2b 3b", {"min_branch_rows": 2}, "A heavy row counts as one.", "Adding up weights."),
    ("min_branch_rows/known-rows", "3.5", "1a 2b 2b ?a ?a ?a", {"min_branch_rows": 2}, "Only known rows count.", "Counting the fragments of the others."),
    ("min_branch_rows/two-branches", "3.5", "pa pa qb qb ra", {"min_branch_rows": 2}, "Two branches must be large enough, not all.", "Asking it of every branch."),
    ("ordered_subset/by-share", "3.6", "pa qb ra sb", ORDERED, "Values are sorted by a class's share, and the list is cut.", "Cutting them in the order of their names."),
    ("ordered_subset/each-class", "3.6", "pb pb qa qc qc qc ra rb rb sa sc", ORDERED, "Each class gives an order of its own.", "Sorting by the first class alone."),
    ("costs/cheapest-label", "17.2", "pa pb pb", DEAR_A, "A leaf has the label of least expected cost.", "Taking the heaviest class; reading a price as (predicted, actual)."),
    ("costs/tied-labels", "17.2", "pa pb pb pb", DEAR_A, "Of equally cheap labels the first is taken.", "Falling back on the heaviest (wrong only canonically)."),
    ("costs/same-splits", "17.1", "1a 2a 3b 4a 5a 6b", {"costs": [[["b", "a"], 9.0]], "max_depth": 1}, "Prices change labels, and no split.", "Weighting the rows by their prices."),
    ("costs/other-mistakes", "17.1", "pa pb pb pc pc pc", DEAR_A, "A mistake with no price costs 1.", "Taking it to be free."),
]
PREDICTIONS = [
    ("missing-branch", "9.4", "1a 2b 2b", ID3 | MAJORITY, "? 1", "A missing value takes the missing branch, whole.", "Blending the branches."),
    ("surrogate/stand-in", "9.5", STAND_IN, CART | SURROGATE, "?5 ?1 ?? 15", "A surrogate comes before the missing branch, and after a known value.", "Ignoring surrogates."),
    ("costs/blend", "17.2", "pa qb qb", ID3 | DEAR_A, "?", "A divided row gets the label of least expected cost.", "Taking the likeliest class."),
]
# fmt: on


def vectors():
    for algorithm, preset in PRESETS.items():
        for name, rule, words, options, purpose, catches in BUILDS:
            yield vector(
                "build",
                f"{name}/{algorithm}",
                rule,
                purpose,
                catches,
                options=preset | options,
                **table(words),
                queries=[],
            )
    for name, rule, words, options, queries, purpose, catches in PREDICTIONS:
        yield vector("predict", name, rule, purpose, catches, **grown(words, options), queries=cells(queries))

    priced = grown("pa pa qb qb qb qb qb qb qb", ID3 | DEAR_A)
    about = "17.3", "Validation mistakes count by their prices.", "Counting mistakes."
    for task in "pre_prune", "prune_reduced_error":
        yield vector(task, "costs/priced-mistakes", *about, **priced, **rows_of("pa pb pb"))
    about = "17.3", "A node costs the expected cost of its label.", "Counting its errors."
    yield vector("cost_complexity_path", "costs/priced-errors", *about, **priced, cost="error")
    yield vector("prune_cost_complexity", "costs/priced-errors", *about, **priced, alpha=0.5, cost="error")
    words, settings = "pa pa pb pb pb qb qb qb qb qb qb", {"confidence": 0.25, "subtree_raising": True}
    about = "17.4", "The estimate of a leaf is in prices.", "Estimating errors against the heaviest class."
    yield vector(
        "prune_error_based",
        "costs/priced-estimates",
        *about,
        **grown(words, ID3 | DEAR_A),
        **rows_of(words),
        **settings,
    )
