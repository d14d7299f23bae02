"""Vectors with a numeric target. Each row is: id, rule, table, purpose, the fault it catches, and any options."""

from .notation import ID3, cells, cut, groups, table_under, vector
from .predicting import grown

FAR = 2**40
STUMP, TWO_LEVELS = "p=1 p=3 q=8", "pp=1 pq=3 qp=10 qq=10 qq=16"

# One vector a line, however long.
# ruff: noqa: E501
# fmt: off
EVERY_CRITERION = [
    ("one-value", "7.1", "1=5 2=5 3=5", "A node of one value is a leaf.", "Dividing by an impurity of 0."),
    ("one-cut", "15.2", "1=2 4=7", "Each leaf says its own row's number.", "Giving both leaves the parent's number."),
    ("mixed-leaf", "15.2", "1=1 1=2 1=9", "A leaf says the mean or the median, as the criterion has it.", "One formula for all criteria; a mean in whole numbers."),
    ("weighted-leaf", "15.2", "1=1 1=2 1=9*5", "Weights enter a leaf's number.", "An unweighted mean or median."),
    ("even-median", "15.2", "1=1 1=2 1=6 1=7", "Where several numbers are medians, a leaf says their midpoint.", "Taking the lower one (wrong only canonically)."),
    ("unsorted-median", "15.2", "1=9 1=1 1=4", "Row order does not change a leaf's number.", "Taking the middle row without sorting."),
    ("uneven-branches", "4.3", "1=1 2=1 3=2 4=6 5=4 6=9", "The branches' impurities are averaged by weight.", "Adding them up as they are.", {"max_depth": 1}),
    ("criteria-disagree", "15.2", "1=1 2=1 3=6 4=6 5=10 6=10 7=10 8=21", "Each criterion has its own best cut.", "Choosing by squared error under all of them.", {"max_depth": 1}),
    ("weights-choose-the-split", "4.3", "1=1 2=5*9 3=8*30", "Weights enter the gain.", "Ignoring weights while choosing.", {"max_depth": 1}),
    ("zero-weight", "1.2", "1=2 2=90*0 5=4", "A row of weight 0 adds no cut and moves no number.", "Counting it in a mean."),
    ("zeros", "15.4", "1=0 2=0 3=4 4=6", "Only under Poisson may no branch be all zeros.", "Taking the logarithm of 0, or a leaf that says 0."),
    ("xor", "7.5", "pp=1 pq=3 qp=3 qq=1", "A split of zero gain is made.", "Stopping at zero gain (wrong only canonically)."),
    ("threshold-tie", "8.3", "1=0.1 2=0.7 3=0.7 4=0.1", "The lowest of two tied thresholds wins.", "Leaving a tie to rounding (wrong only canonically)."),
    ("values-by-mean", "3.6", "p=1 q=8 r=2 s=9", "Values are sorted by their means, and the list is cut.", "Cutting them in the order of their names.", {"max_depth": 1}),
    ("values-by-weighted-mean", "3.6", "p=1*9 p=12 q=5 r=2*4", "The means that sort the values are weighted.", "Sorting by unweighted means.", {"max_depth": 1}),
    ("empty-branch", "15.2", "pp=1 pq=3 qp=20 qr=20", "An empty leaf says what its parent would.", "A mean of no rows.", {"discrete": "multiway"}),
    ("gap-fragments", "6.2", "1=2 1=2 2=8 ?=5", "A row with a missing value enters both leaves' numbers, by its share.", "Dropping it, or counting it whole."),
    ("known-share", "4.4", "pp=1 ?p=2 ?q=7 ?q=8 qq=9", "The gain is multiplied by the known share.", "Comparing the gains of the known rows."),
    ("min-gain-met", "7.6", "1=1 2=9", "min_gain is in the unit of the impurity.", "Comparing it with a share of the impurity.", {"min_gain": 1.5}),
    ("min-gain-missed", "7.6", "1=1 2=1 3=3 4=3", "The gain is that of the mean loss.", "Comparing min_gain with a sum of losses.", {"min_gain": 1.01}),
    ("far-from-zero", "15.2", f"1={FAR} 2={FAR + 1} 3={FAR + 4} 4={FAR + 5}", "With 2**40 added to the target, the splits are the same.", "A variance from the sum of squares, which cancels."),
    ("tiny-unit", "15.3", "1=1e-20 2=2e-20 3=7e-20 4=9e-20", "The target's unit changes no split.", "An absolute epsilon on impurity or gain."),
    ("huge-unit", "15.1", "1=1e140 2=2e140 3=7e140 4=9e140", "A target may be huge.", "Keeping targets in float32."),
]
SIGNED = [
    ("negative-targets", "15.1", "1=-3 2=-1 3=0 4=4", "Negative numbers and 0 are ordinary targets.", "Reading 0 as no answer; a mean of 0 as an empty node."),
]
SCORES = [
    ("uneven-branches", "4.3", "p=1 p=2 p=6 q=4", groups("A", "p", "q"), "Branches are averaged by weight.", "A variance that divides by n - 1."),
    ("weights", "15.2", "1=1*3 1=5 2=2*0.5 2=8", cut("A", 1.5), "Impurity is the weighted mean loss.", "Counting rows; the Poisson deviance not halved."),
    ("gaps", "4.2", "p=1 p=3 q=8 ?=20", groups("A", "p", "q"), "Impurity is that of the known rows.", "Using the whole node's."),
]
PREDICTIONS = [
    ("leaves", "9.1", STUMP, "p q", "A row gets its leaf's number.", "Reading the label as a class."),
    ("gap", "15.5", STUMP, "?", "A missing value gets the leaves' numbers, averaged by training weight.", "The heaviest branch, or a plain mean."),
    ("gap-then-known", "15.5", TWO_LEVELS, "?p ?q", "Below a missing value, known ones are still followed.", "Answering with the split's own number."),
]
ON_VALIDATION = [
    ("split-helps", "15.6", STUMP, "p=2 q=7", "A split with less loss stays.", "Reversing the comparison."),
    ("split-hurts", "15.6", STUMP, "p=7 q=2", "A split with more loss is cut, and the leaf says the split's number.", "Taking that number from the validation rows."),
    ("criteria-disagree", "15.6", STUMP, "q=8 q=8 q=8 q=8 p=60", "The loss is that of the tree's own criterion.", "Squared error under all of them."),
    ("weights", "15.6", STUMP, "q=8 q=3*9", "Losses are weighted.", "Counting validation rows."),
    ("gap-in-fragments", "10.1", STUMP, "?=4", "A row with a missing value is scored fragment by fragment.", "Scoring its blended number."),
]
# fmt: on


def vectors():
    for criterion in "squared_error", "absolute_error", "poisson":
        for task, name, rule, purpose, catches, case in cases(
            ID3 | {"criterion": criterion, "discrete": "ordered_subset"}
        ):
            yield vector(task, f"{criterion}/{name}", rule, purpose, catches, **case)


def cases(preset):
    for name, rule, words, purpose, catches, *limits in EVERY_CRITERION + SIGNED * (preset["criterion"] != "poisson"):
        yield (
            "build",
            name,
            rule,
            purpose,
            catches,
            {"options": preset | dict(*limits), **table_under(preset, words), "queries": []},
        )
    for name, rule, words, test, purpose, catches in SCORES:
        yield "scores", name, rule, purpose, catches, {"options": preset, **table_under(preset, words), "test": test}
    for name, rule, words, queries, purpose, catches in PREDICTIONS:
        yield "predict", name, rule, purpose, catches, grown(words, preset) | {"queries": cells(queries)}
    for task in "pre_prune", "prune_reduced_error":
        for name, rule, words, validation, purpose, catches in ON_VALIDATION:
            yield task, name, rule, purpose, catches, table_under(preset, validation) | grown(words, preset)
    about = "15.6", "A node costs its impurity times its share of the weight.", "A cost that is a sum of losses."
    yield "cost_complexity_path", "two-levels", *about, grown(TWO_LEVELS, preset) | {"cost": "error"}
    yield "prune_cost_complexity", "two-levels", *about, grown(TWO_LEVELS, preset) | {"alpha": 0.5, "cost": "error"}
    about = "15.3", "Alphas tie within a share of the root's impurity.", "An absolute epsilon on alphas."
    yield (
        "cost_complexity_path",
        "tiny-unit",
        *about,
        grown("1=1e-20 2=2e-20 3=7e-20 4=9e-20", preset) | {"cost": "error"},
    )
