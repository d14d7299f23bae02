"""Sixteen mistakes that tutorial code makes, each with the smallest table that shows it, and the right answer."""

import random

import attrs
import pytest

import ptree
from ptree.textbook import load
from tests.golden.figures import blanked, by_path, gains, outline, part, six_places, words

PRESETS = pytest.mark.parametrize("options", [ptree.ID3, ptree.C45, ptree.CART], ids=["id3", "c45", "cart"])


def test_1_branch_shares_use_weights_not_row_counts():
    data = words("ppp+ qpp- ?qp+ ?qq-")
    assert by_path(ptree.build(data))["q",].feature == "B"
    assert gains(data, part(data, ("A", "q"))) == six_places({"A": 0, "B": 0.311278, "C": 0.122556})
    melons = blanked(load("watermelon-2.0"), 色泽=[1, 5, 13], 纹理=[8, 10])
    assert ptree.gain(melons, "根蒂", part(melons, ("纹理", "清晰"))) == six_places(0.387776)  # not 0.365949


def test_2_a_split_keeps_inherited_weights():
    leaf = by_path(ptree.build(words("pp+ pp+ q?- ?p- ?q+")))["q", "q"]
    assert (leaf.label, leaf.counts) == ("-", pytest.approx((1 / 3, 1 / 2)))


def test_3_shares_are_not_rounded():
    leaf = by_path(ptree.build(words("q+ q+ p- ?- ?- ?-")))["q",]
    assert (leaf.label, leaf.counts) == ("+", pytest.approx((2, 2), rel=1e-12))


def test_4_class_shares_are_of_the_known_weight():
    data = words("pp+ pp+ p?- qq+")
    assert ptree.build(data).feature == "A"
    assert gains(data) == six_places({"A": 0.122556, "B": 0})
    assert ptree.gain(load("watermelon-2.0a"), "色泽") == six_places(0.251966)  # not 0.298753


def test_5_repeated_values_are_kept():
    data = words("1+ 1+ 2-")
    assert ptree.build(data).threshold == 1.5
    assert gains(data) == six_places({"A≤1.5": 0.918296})


def test_6_midpoints_are_not_rounded():
    data = ptree.dataset([[0.001], [0.002]], ["+", "-"])
    tree = ptree.build(data)
    assert (tree.threshold, ptree.gain(data, tree.test)) == (0.0015, 1)


@PRESETS
def test_7_no_best_column_makes_a_leaf(options):
    assert outline(ptree.build(words("p+ p-"), options)) == {(): "+"}


def test_8_every_value_has_a_branch():
    tree = ptree.build(words("pp+ pq- qp- qr-"))
    assert outline(tree)["p", "r"] == "+∅"
    assert ptree.predict_one(tree, ["p", "r"]) == "+"


def test_9_the_threshold_itself_takes_the_first_branch():
    tree = ptree.build(words("1+ 3-"))
    assert ptree.predict_one(tree, [2]) == "+"
    (caption,) = (line for line in ptree.to_text(tree).splitlines() if "+" in line and "2" in line)
    assert "<=" in caption or "≤" in caption


def test_10_binary_gini_counts_both_sides():
    data = words("pp+ qp+ qq-")
    indices = [ptree.gini_index(data, ptree.DiscreteTest(name, (("p",), None))) for name in "AB"]
    assert indices == pytest.approx([1 / 3, 0])
    assert ptree.build(data, ptree.CART).feature == "B"


def test_11_gini_is_one_minus_the_sum_of_squares():
    assert ptree.build(words("pp+ qp+ qq-"), ptree.Options(criterion="gini")).feature == "B"
    assert ptree.build(load("watermelon-2.0"), ptree.CART).feature == "纹理"  # not 色泽


def test_12_entropy_is_of_the_classes():
    data = words("pp+ qp+ qq-")
    assert gains(data) == six_places({"A": 0.251629, "B": 0.918296})
    assert ptree.build(data).feature == "B"


def test_13_c45_filters_by_average_gain():
    data = words("pp+ pp- pq+ qr-")
    assert gains(data) == six_places({"A": 0.311278, "B": 0.5})
    assert [ptree.gain_ratio(data, name) for name in "AB"] == six_places([0.383689, 1 / 3])
    assert ptree.build(data, ptree.C45).feature == "B"
    assert ptree.build(data, attrs.evolve(ptree.C45, average_gain_filter=False)).feature == "A"


@PRESETS
def test_14_a_constant_column_is_not_scored(options):
    assert ptree.build(words("pp+ pq-"), options).feature == "B"


def test_15_pruning_allows_nodes_without_validation_rows():
    order = ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"]
    tree = ptree.build(load("watermelon-2.0-train", features=order, classes=["是", "否"]))
    assert ptree.prune_reduced_error(tree, load("watermelon-2.0").take([11 - 1])) == tree


@pytest.mark.parametrize("seed", range(10))
def test_16_rounding_does_not_decide_a_tie(seed):
    """Renaming values changes the order in which the branches' terms are added."""
    data, rng = load("watermelon-2.0-train"), random.Random(seed)
    names = {value: f"{rng.random()}" for feature in data.schema.features for value in feature.values}
    rows = [[names[value] if seed else value for value in row] for row in data.rows]
    assert ptree.build(ptree.dataset(rows, data.labels, names=data.features)).feature == "色泽"
