"""The figures and worked numbers of Zhou's *Machine Learning*, chapter 4, and of Quinlan's weather data."""

from tests import naive

from .notation import C45, CART, ID3, book, cut, groups, multiway, vector

MELONS, NUMERIC, GAPPY = book("watermelon-2.0"), book("watermelon-3.0"), book("watermelon-2.0a")
TRAIN, VALIDATION = book("watermelon-2.0-train", first="脐部"), book("watermelon-2.0-validation", first="脐部")
FIVE_BLANKS = book("watermelon-2.0", blank=[(1, "色泽"), (5, "色泽"), (13, "色泽"), (8, "纹理"), (10, "纹理")])
WEATHER, BLANKED = book("weather"), book("weather-numeric", blank=[(12, "outlook")])
COLUMNS = {"colour": "色泽", "root": "根蒂", "sound": "敲声", "texture": "纹理", "navel": "脐部", "touch": "触感"}

# One vector a line, however long.
# ruff: noqa: E501
# fmt: off
TREES = [
    ("figure-4.4", "5.1", MELONS, ID3, "Figure 4.4, from watermelon 2.0.", "Any departure from ID3; a missing empty branch."),
    ("figure-4.5", "8.4", TRAIN, ID3, "Figure 4.5, from the training rows, with the navel first.", "Breaking class ties by sorted order."),
    ("training-rows", "8.1", book("watermelon-2.0-train"), ID3, "In table order, colour ties with navel and wins.", "Leaving ties to floating point."),
    ("figure-4.8", "2.2", NUMERIC, ID3, "Figure 4.8, with density and sugar.", "Rounding the threshold 0.3815."),
    ("figure-4.9", "6.2", GAPPY, ID3, "Figure 4.9, from watermelon 2.0 alpha.", "A minimum weight that the book does not have."),
    ("five-blanks", "4.3", FIVE_BLANKS, ID3, "Five blanks give figure 4.9 again, with a three-way tie.", "Row counts in place of weights."),
    ("students", "2.4", book("students"), ID3, "Grade average is cut twice on one path.", "Removing a continuous feature once it is used."),
    ("watermelon-c45", "5.3", NUMERIC, C45, "Watermelon 3.0 by gain ratio.", "Comparing a number's gain with a category's ratio."),
    ("watermelon-cart", "3.2", MELONS, CART, "Watermelon 2.0 by Gini starts with clear texture.", "Taking the least sum of squares, which starts with green colour."),
    ("weather", "5.1", WEATHER, ID3, "Quinlan's ID3 tree.", "Any departure from ID3."),
    ("weather-blanked", "5.2", book("weather", blank=[(12, "outlook")]), C45, "With one outlook blank, humidity has the best ratio.", "Leaving the gap out of the intrinsic value."),
    ("weather-c45", "3.5", BLANKED, C45 | {"min_branch_weight": 2}, "The C4.5 book's tree with an unknown outlook.", "Splitting leaves whose branches would weigh under 2."),
]
# fmt: on


def vectors():
    for name, rule, data, options, purpose, catches in TREES:
        yield vector("build", f"textbook/{name}", rule, purpose, catches, options=options, **data, queries=[])
    yield from scores()
    test = multiway(GAPPY, "纹理")
    purpose = "Rows 8 and 10 enter the three textures with 7/15, 5/15 and 3/15."
    yield vector("partition", "textbook/texture", "6.2", purpose, "Shares over all 17 rows.", **GAPPY, test=test)
    test, purpose = multiway(BLANKED, "outlook"), "Row 12 is divided 3 : 5 : 5."
    yield vector(
        "partition", "textbook/outlook", "6.2", purpose, "Giving it the commonest value.", **BLANKED, test=test
    )

    tree = naive.build(BLANKED | {"options": C45 | {"min_branch_weight": 2}})
    purpose, queries = (
        "A sunny day of unknown humidity is 'yes' with probability 31/70.",
        [["sunny", 70, None, "false"]],
    )
    yield with_tree("predict", "weather", "9.3", purpose, "Blending labels, not probabilities.", tree, queries=queries)

    tree, held_out = naive.build(TRAIN), {key: VALIDATION[key] for key in ("rows", "labels", "weights")}
    purpose, catches = "Pre-pruning figure 4.5 gives figure 4.6.", "Keeping a split that only equals the leaf."
    yield with_tree("pre_prune", "figure-4.6", "10.3", purpose, catches, tree, **held_out)
    purpose, catches = "Post-pruning figure 4.5 gives figure 4.7.", "Cutting a split that the leaf only equals."
    yield with_tree("prune_reduced_error", "figure-4.7", "10.4", purpose, catches, tree, **held_out)
    purpose, catches = "With only row 11 to validate on, nothing is cut.", "Expecting validation rows at every node."
    row_11 = {key: values[4:5] for key, values in held_out.items()}
    yield with_tree("prune_reduced_error", "row-11", "10.4", purpose, catches, tree, **row_11)


def with_tree(task, name, rule, purpose, catches, tree, **more):
    header = {"features": tree["features"], "classes": tree["classes"]}
    return vector(task, f"textbook/{name}", rule, purpose, catches, **header, tree=tree, **more)


def scores():
    def scored(name, rule, purpose, catches, data, test, options=ID3):
        return vector("scores", f"textbook/{name}", rule, purpose, catches, options=options, **data, test=test)

    for english, name in COLUMNS.items():
        purpose, catches = f"The book's gain of {english} on watermelon 2.0.", "Another base of logarithm."
        yield scored(f"watermelon-{english}", "4.4", purpose, catches, MELONS, multiway(MELONS, name))
        purpose, catches = f"The book's gain of {english} with gaps.", "Class shares over the whole node."
        yield scored(f"gaps-{english}", "4.2", purpose, catches, GAPPY, multiway(GAPPY, name))
    for name in ("outlook", "temperature", "humidity", "windy"):
        purpose, catches = f"Quinlan's gain ratio of {name}.", "An intrinsic value taken over classes."
        yield scored(f"weather-{name}", "5.2", purpose, catches, WEATHER, multiway(WEATHER, name), C45)
    purpose, catches = "A blank outlook is a fourth outcome of the split information.", "Leaving it out."
    yield scored("weather-blanked", "5.2", purpose, catches, BLANKED, multiway(BLANKED, "outlook"), C45)
    yield scored("density", "4.4", "Density gains 0.262.", "Unweighted branches.", NUMERIC, cut("密度", 0.3815))
    yield scored("sugar", "4.4", "Sugar gains 0.349.", "Unweighted branches.", NUMERIC, cut("含糖率", 0.126))
    purpose, test = "Clear texture against the rest has Gini index 0.286.", groups("纹理", ["清晰"], None)
    yield scored("gini-texture", "4.3", purpose, "Leaving out the other side.", MELONS, test, CART)
