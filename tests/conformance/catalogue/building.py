"""Vectors for `build`. Each row is: id, rule, table, purpose, the fault it catches and, if any, options."""

from .notation import C45, CART, ID3, PRESETS, cells, table, table_of, vector

# One vector a line, however long.
# ruff: noqa: E501
# fmt: off
EVERY_ALGORITHM = [
    ("one-row", "7.1", "p+", "A table of one row is a leaf.", "Assuming that there are two rows or two classes."),
    ("one-class", "7.1", "1+ 2+ 3+", "A pure node is a leaf, though its rows differ.", "Splitting before checking purity."),
    ("one-cut", "2.2", "1+ 4-", "The threshold is the midpoint.", "A threshold that leaves both rows on one side."),
    ("identical-rows", "7.4", "k+ k+ k-", "Rows that nothing tells apart make one leaf.", "Recursing without end on a split that divides nothing."),
    ("identical-numbers", "7.4", "5+ 5- 5-", "A constant number has no cut.", "A cut between equal values."),
    ("no-best-column", "7.4", "p+ p-", "With no candidate, the node is a leaf.", "Storing 'no best column' as -1, which then splits on the class."),
    ("constant-column", "3.1", "pp+ pq-", "A constant column is no candidate.", "Dividing by its intrinsic value of 0, or by an empty side."),
    ("second-column-best", "5.1", "pp+ qp+ qq-", "The purer split wins, though it is not the first.", "Gini of one side only; the least sum of squares; entropy over column names."),
    ("repeated-values", "2.1", "1+ 1+ 2-", "Rows that share a value all count.", "Keying rows by value in a dictionary."),
    ("cut-beside-repeats", "2.1", "1+ 1- 5- 5-", "The cut between two runs of equal values is a candidate.", "Cutting only where neighbouring rows differ in class."),
    ("cut-beside-repeats-reordered", "1.3", "5- 1- 5- 1+", "Row order does not hide a cut.", "Depending on the order of rows with equal values."),
    ("first-cut", "2.1", "1+ 2- 3- 4- 5-", "The lowest cut can be the best.", "Starting the scan one row late."),
    ("last-cut", "2.1", "1+ 2+ 3+ 4+ 5-", "The highest cut can be the best.", "Ending the scan one row early."),
    ("feature-used-again", "2.4", "1+ 2- 3+", "A continuous feature can be cut twice on a path.", "Removing a feature once it is used."),
    ("cuts-from-the-node", "2.1", "p1+ p7- q3- q3- q5- q0-", "Cuts come from the values at the node.", "Taking midpoints from the whole table."),
    ("numeric-order", "2.1", "9:+ 10:+ 100:- 20:-", "Numbers are sorted by size.", "Sorting numbers as text."),
    ("negative-values", "2.1", "-3:+ -1:+ 0:- 2:-", "Negative numbers and 0 are ordinary values.", "Reading 0 or -1 as missing."),
    ("signed-zero", "2.1", "-0.0:+ 0.0:- 0.0:-", "-0 and 0 are one value.", "Telling floats apart by their bits."),
    ("small-midpoint", "2.2", "0.001:+ 0.002:-", "The midpoint keeps all its digits.", "Rounding midpoints to three places."),
    ("printed-threshold", "14.2", "0.001:+ 0.003:-", "The written threshold still separates the rows.", "Writing thresholds with two decimals."),
    ("close-large-values", "2.1", "1700000000:+ 1700000060:-", "Timestamps a minute apart are two values.", "Casting to float32."),
    ("close-small-values", "2.1", "2e-8:+ 6e-8:-", "Tiny values are not merged.", "Merging values within 1e-7."),
    ("small-units", "2.1", "1.4e-6:a 1.7e-6:a 4.5e-6:b 4.7e-6:b 5.1e-6:c", "Petal lengths times 1e-6 divide as the lengths do.", "Merging values within 1e-5."),
    ("midpoint-rounds-up", "2.2", "0.3:+ 0.30000000000000004:-", "Where the midpoint rounds to b, the threshold is a.", "A threshold equal to b, and endless recursion."),
    ("midpoint-overflows", "2.2", "1e308:+ 1.7e308:-", "The midpoint of huge values is finite.", "(a + b) / 2 overflowing."),
    ("range-overflows", "2.2", "-1.7e308:+ 1.7e308:-", "The midpoint of far-apart values is finite.", "a + (b - a) / 2 overflowing."),
    ("large-integers", "2.1", "9007199254740992:+ 9007199254740994:-", "Neighbouring floats at 2**53 are two values.", "Keeping fewer than 16 digits."),
    ("xor", "7.5", "pp+ pq- qp- qq+", "A split of zero gain is made, so XOR is learned.", "Stopping at zero gain (wrong only canonically)."),
    ("xor-of-numbers", "7.5", "11+ 12- 21- 22+", "A cut of zero gain is made.", "Starting the search from a best gain of 0 (wrong only canonically)."),
    ("empty-branch", "7.8", "pp+ pq- qp- qr-", "A value that is absent at a node still has a branch.", "Branches only for the values at the node."),
    ("empty-branch-label", "7.8", "pp+ pq- pq- qr+ qq+ qq+ qq+ qp+", "An absent value gets the parent's label.", "Giving an empty leaf the first class, or the root's label."),
    ("feature-tie", "8.3", "pp+ qq-", "The first of two tied features wins.", "Letting a later equal score replace the best."),
    ("threshold-tie", "8.3", "1+ 2- 3+ 4-", "The lowest of two tied thresholds wins.", "Scanning from the top."),
    ("kinds-tie", "8.3", "1p+ 2q-", "Feature order settles a tie between a number and a category.", "Scoring all discrete features first."),
    ("label-tie", "8.4", "0b 0a", "The first class wins a tied leaf.", "Letting row order, or a hash seed, decide."),
    ("three-classes", "4.1", "1a 2a 3b 4b 5b 6c", "Impurity counts every class.", "A two-class formula."),
    ("majority-not-half", "7.7", "pa pb pc pc pd", "The label is the heaviest class, even below one half.", "Looking for a class with more than half."),
    ("value-used-again", "3.2", "pa qb rc sd", "Four values of one feature are all told apart.", "Removing a discrete feature after a binary split."),
    ("weights-choose-the-label", "7.7", "p+ p+ p-*3", "Weight, not the number of rows, decides a label.", "Counting rows."),
    ("weights-choose-the-split", "4.3", "pp+ pq+*5 qp-*5 pp- qq+", "Weights enter the gain.", "Ignoring weights while choosing."),
    ("zero-weight", "1.2", "1+ 2-*0 5-", "A row of weight 0 adds no cut.", "Taking midpoints beside weightless rows."),
    ("zero-weight-keeps-pure", "1.2", "1+ 2-*0 3+ 4-", "A row of weight 0 does not make a node impure.", "Judging purity by the labels of all rows."),
    ("pure-despite-rounding", "7.1", "1+*0.1 2-*0.2 3-*0.3", "A pure node is a leaf whatever its weights.", "Testing purity with a rounded impurity."),
    ("tie-despite-rounding", "8.1", "1+*0.1 2-*0.1 3+*0.1 4-*0.1", "Scaling the weights leaves a tie a tie.", "Letting rounding decide a tie."),
    ("tie-despite-subtraction", "8.1", "1+*0.1 2-*0.1 4+*0.1 5-*0.1 5-*0.1 6+*0.1", "The first and last cuts tie.", "Letting the error of 'whole minus left side' decide."),
    ("near-tie", "8.1", "pq+ qp+*1.00000001 qq- qq-", "A split that is better by about 1e-9 wins.", "Scores in float32, or an epsilon of 1e-6."),
    ("label-tie-despite-rounding", "8.2", "p+*0.3 p-*0.1 p-*0.2", "0.1 + 0.2 ties with 0.3.", "Comparing sums of weights exactly."),
    ("tiny-weights", "1.1", "1+*1e-9 2-*1e-9 3-*1e-9", "The scale of the weights changes nothing.", "Treating weights below some epsilon as 0."),
    ("gap-shares-by-weight", "4.3", "ppp+ qpp- ?qp+ ?qq-", "Below a division, branch shares come from weights.", "Using row counts for the branch shares."),
    ("gap-keeps-its-fraction", "6.2", "pp+ pp+ q?- ?p- ?q+", "A row that is divided twice keeps the product of its shares.", "Discarding inherited weights at each split."),
    ("gap-shares-exact", "6.2", "q+ q+ p- ?- ?- ?-", "Three rows times two thirds tie with two rows.", "Rounding shares to three places."),
    ("gap-shares-decide", "6.2", "q+ q+ p- ?-*2.9999", "A fragment of 1.99993 is lighter than two rows.", "Rounding shares to three places."),
    ("gap-class-shares", "4.2", "pp+ pp+ p?- qq+", "Class shares are taken among the known rows.", "Dividing them by the whole node's weight."),
    ("known-share", "4.4", "?p+ pp+ qq-", "Gain is scaled by the known share.", "Leaving out that factor."),
    ("gap-by-share", "6.2", "?+ ?+ p+ p- q-", "A gap is divided in proportion to known weight.", "Dividing it equally, or sending it one way."),
    ("gaps-at-depth", "6.2", "???+ ?p?+ ?q?- p?p- p?q+ q?p+", "Fragments are divided again at each level.", "Dropping fragments below the first levels."),
    ("gap-in-a-number", "6.2", "1+ 2+ 3- ?- ?+", "A gap enters both sides of a cut.", "Reading it as 0, or as a NaN that compares false."),
    ("column-of-gaps", "3.1", "?1+ ?2-", "A feature with no known value is no candidate.", "Dividing by a known weight of 0."),
    ("known-rows-of-one-class", "7.5", "1+ 2+ 3+ ?-", "A feature whose known rows share a class is barred.", "Growing splits that all give one answer."),
    ("fragments-stop", "7.2", "pp+ qp- qp- qp- ?q- ?r+", "Fragments of rows count their fractions.", "Counting each fragment as a row (wrong only canonically)."),
    ("depth-0", "7.3", "1+ 2- 3-", "max_depth 0 gives one leaf.", "Reading 0 as 'no limit'.", {"max_depth": 0}),
    ("depth-1", "7.3", "1+ 2- 3+ 4+", "max_depth 1 gives a stump.", "Counting the root as depth 1.", {"max_depth": 1}),
    ("branch-weight-met", "3.5", "1+ 2+ 3- 4-", "A branch of exactly the minimum weight is allowed.", "A strict comparison.", {"min_branch_weight": 2}),
    ("branch-weight-next-best", "3.5", "1+ 2- 3- 4- 5-", "Light branches remove a candidate, and the next best is taken.", "Making a leaf when the best split is too light.", {"min_branch_weight": 2}),
    ("branch-weight-known-only", "3.5", "p+ q- q- ?+ ?+ ?+", "Only known weight counts towards the minimum.", "Adding the fragments of gaps.", {"min_branch_weight": 2}),
    ("branch-weight-not-rows", "3.5", "p+*2 q-*2", "The minimum is of weight.", "Counting rows.", {"min_branch_weight": 2}),
    ("split-rows-met", "7.2", "1+ 2+ 3-", "A node of exactly min_split_rows rows is a leaf.", "A strict comparison (wrong only canonically).", {"min_split_rows": 3}),
    ("split-rows-exceeded", "7.2", "1+*0.5 2+*0.5 3-*0.5", "A whole row counts 1 whatever its weight.", "Comparing min_split_rows with weight.", {"min_split_rows": 2}),
    ("gain-too-small", "7.6", "p+ p+ p- q+ q- q-", "A gain below min_gain gives a leaf.", "Ignoring min_gain.", {"min_gain": 0.125}),
]

SUBSET = CART | {"discrete": "subset"}
ONE_ALGORITHM = [
    ("entropy-is-not-gini/id3", "4.1", "pp+ pp+ pp+ pp- pq+ pq- qp+", "Entropy prefers the small pure branch.", "Using Gini.", ID3),
    ("entropy-is-not-gini/cart", "4.1", "pp+ pp+ pp+ pp- pq+ pq- qp+", "Gini prefers the larger mixed branch.", "Using entropy.", CART),
    ("many-values/id3", "5.1", "pp+ qp+ rq- sq- tq+", "Plain gain prefers an id column.", "Dividing by the intrinsic value under ID3.", ID3),
    ("many-values/c45", "5.2", "pp+ qp+ rq- sq-", "The ratio penalises an id column.", "Choosing by gain under C4.5.", C45),
    ("average-gain-filter/c45", "5.3", "pp+ pp- pq+ qr-", "An offer of below-average gain does not compete.", "Leaving out the filter.", C45),
    ("average-gain-filter/off", "5.3", "pp+ pp- pq+ qr-", "Without the filter the best ratio wins.", "Ignoring the option.", C45 | {"average_gain_filter": False}),
    ("gain-at-the-average/c45", "5.3", "pp+ qq- qq-", "Offers exactly at the average compete.", "A strict filter, which leaves none.", C45),
    ("winner-at-the-average/c45", "5.3", "ppq- pqp+ pqp- pqq+ pqq+ prp- qpp+", "An offer exactly at the average can beat one above it.", "A strict filter that falls back on the best gain.", C45),
    ("barred-offer-in-the-average/c45", "5.3", "?pq+ ?qp+ ppr- qpq-", "A barred offer counts in the average.", "Averaging only the offers that compete.", C45),
    ("cut-by-gain/c45", "5.2", "1+ 3+ 4+ 4- 5-", "A feature offers its best cut by gain.", "Choosing the cut by ratio.", C45),
    ("gaps-in-the-intrinsic-value/c45", "5.2", "?p- ?q- pp+ pq+ pq- qp+", "Missing weight is one more branch of the intrinsic value.", "Leaving it out.", C45),
    ("min-gain-met/id3", "7.6", "p+ q-", "A gain of exactly min_gain is enough.", "A strict comparison, or natural logarithms.", ID3 | {"min_gain": 1}),
    ("min-gain-met/cart", "7.6", "p+ q-", "min_gain is compared with the fall in Gini.", "Comparing it with the Gini index.", CART | {"min_gain": 0.5}),
    ("min-gain-not-ratio/c45", "7.6", "p+ q- s-", "min_gain is compared with the gain.", "Comparing it with the ratio.", C45 | {"min_gain": 0.75}),
    ("min-gain-no-second-try", "7.6", "prp+ qpp- rpp+ rrq-", "If the chosen split gains too little, no other is tried.", "Filtering by min_gain before choosing.", C45 | {"average_gain_filter": False, "min_gain": 0.4}),
    ("min-gain-no-second-try/c45", "7.6", "ppq- qqp+ qqq- rpq+ sqq-", "The best ratio gains too little, and the offer that gains enough is not tried.", "Filtering by min_gain before choosing.", C45 | {"min_gain": 0.5}),
    ("two-heavy-branches/id3", "3.5", "p+ p+ q- q- r+", "Two branches of the minimum weight are enough.", "Demanding it of every branch.", ID3 | {"min_branch_weight": 2}),
    ("two-heavy-branches/c45", "3.5", "p+ p+ p+ q- r-", "One heavy branch is not enough.", "Adding the light branches together.", C45 | {"min_branch_weight": 2}),
    ("tie-in-another-order/id3", "8.1", "pq+ pr- pr- qp+ qp- rr+", "Scores tie whatever order their terms are added in.", "Comparing floats exactly.", ID3),
    ("tie-in-another-order/c45", "8.1", "pr- pr- qq+ qq- qq- rp-", "Ratios tie whatever order their terms are added in.", "Comparing floats exactly.", C45),
    ("tie-in-another-order/cart", "8.1", "qq+ qq- qq- qr+ rq+ rr-", "Gini indices tie whatever order their terms are added in.", "Comparing floats exactly.", CART),
    ("last-value-alone/cart", "3.2", "p+ q+ r-", "The last value can be the one against the rest.", "Skipping it as a mirror image.", CART),
    ("value-tie/cart", "8.3", "pa qb rc", "The first of the tied values goes alone.", "Taking values in hash order.", CART),
    ("multiway-gini", "3.1", "p+ q- r+ r-", "Gini can score a multiway split.", "Tying the shape of splits to the criterion.", CART | {"discrete": "multiway"}),
    ("binary-entropy", "3.2", "p+ q- r+ r-", "Entropy can score a binary split.", "Tying the shape of splits to the criterion.", ID3 | {"discrete": "one_vs_rest"}),
    ("subset-of-two", "3.3", "p- q- r+ s+", "The best subset can hold two values.", "Trying single values only.", SUBSET),
    ("subset-not-a-prefix", "3.3", "p+ q- r+ s-", "The best subset need not be neighbours.", "Cutting the list of values as if it were ordered.", SUBSET),
    ("subset-smaller-first", "3.3", "p+ q+ r+ s- t-", "The smaller group takes the first branch.", "Putting the first value first (wrong only canonically).", SUBSET),
    ("subset-three-classes", "3.4", "pa pb qc qc ra rb sc sa", "With three classes all subsets are tried.", "Sorting values by one class's share.", SUBSET),
    ("subset-many-values", "3.4", "p+ q- r+ s- t+ u- v+ w- x- x+ x-", "Nine values and two classes have a best subset among the prefixes.", "Giving up above eight values.", SUBSET),
    ("subset-many-values-three-classes", "3.4", "pb qa rc sb tb ua vb wc xc", "With three classes, all subsets of nine values are tried too.", "Sorting many values by the first class's share.", SUBSET),
    ("subset-many-values-branch-weight", "3.4", "p+ p- q- r+ s- t- u+ v+ w- x+", "Under a min_branch_weight, the best subset that is heavy enough need not be a prefix.", "Trying only the prefixes despite a min_branch_weight.", SUBSET | {"min_branch_weight": 5}),
    ("subset-many-values-single", "3.4", "p+ p- q+*1.00000001 q- r+ r-*1.00000001 s+ s- t+ t- u+ u- v+ v- w+ w- x+ x-", "Among tied subsets the first single value wins, though it is no prefix.", "Trying the prefixes without the single values (wrong only canonically).", SUBSET),
    ("subset-by-ratio", "5.2", "pp+ qp+ rp- sq- sq-", "Under gain ratio a feature offers its best subset by gain.", "Ranking subsets by ratio.", C45 | {"discrete": "subset"}),
]

TEXTS = ["1,5", "<b>", "O'Neil", 'say "no"', "two\nlines"]
WRITTEN_OUT = [
    ("declared-class-order", "8.4", table("pa pb", classes="ba"), "The order of `classes` settles a tie.", "Sorting the classes again."),
    ("awkward-text", "14.2", table_of([[text] for text in TEXTS], "+-+-+"), "Values stay text.", "Pasting values into code, or splitting them at commas."),
    ("values-like-gaps", "14.2", table_of([[""], ["?"], ["NA"], ["null"]], "+-+-"), "Only null is a gap.", "Reading '', '?' or 'NA' as missing."),
    ("numbers-as-categories", "3.1", table_of([[1], [2], [3]], "+-+", discrete="A"), "A feature's kind is declared, not guessed.", "Cutting category codes with thresholds."),
    ("booleans", "14.2", table_of([[False], [True], [True]], [True, False, False]), "Booleans can be values and classes.", "Reading false as missing, or as no label."),
    ("chain", "2.4", table_of([[x] for x in range(36)], "+-" * 18), "Alternating labels make a tree of depth 35.", "A hidden limit on depth."),
]
# fmt: on


def vectors():
    for algorithm, preset in PRESETS.items():
        for name, rule, data, purpose, catches, *limits in EVERY_ALGORITHM + WRITTEN_OUT:
            data, options = table(data) if isinstance(data, str) else data, preset | dict(*limits)
            yield vector("build", f"{name}/{algorithm}", rule, purpose, catches, options=options, **data, queries=[])
        yield vector(
            "build",
            f"query-at-the-threshold/{algorithm}",
            "2.3",
            "A value equal to the threshold takes the first branch.",
            "Captioning that branch 'less than'.",
            options=preset,
            **table("1+ 3-"),
            queries=cells("2 1 3"),
        )
        yield vector(
            "build",
            f"labels-that-read-alike/{algorithm}",
            "14.2",
            "1 and '1' are two classes, or else refused.",
            "Merging labels by turning them into text.",
            options=preset,
            **table_of([[1], [2], [3]], [1, "1", "b"], classes=[1, "1", "b"]),
            queries=[],
            optional=True,
        )
    for name, rule, words, purpose, catches, options in ONE_ALGORITHM:
        yield vector("build", name, rule, purpose, catches, options=options, **table(words), queries=[])
