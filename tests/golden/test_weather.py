"""Quinlan's weather data, from "Induction of Decision Trees" (1986) and the C4.5 book."""

import attrs
import pytest

import ptree
from ptree.textbook import load
from tests.golden.drawings import WEATHER, WEATHER_WITH_A_GAP
from tests.golden.figures import assert_is_figure, blanked, by_path, part, six_places

TWO_CASES_A_BRANCH = attrs.evolve(ptree.C45, min_branch_weight=2)


@pytest.fixture
def with_a_gap():
    return blanked(load("weather-numeric"), outlook=[12])


def test_entropy():
    assert ptree.entropy(ptree.class_counts(load("weather"))) == six_places(0.940286)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("outlook", [0.246750, 1.577406, 0.156428]),
        ("temperature", [0.029223, 1.556657, 0.018773]),
        ("humidity", [0.151836, 1, 0.151836]),
        ("windy", [0.048127, 0.985228, 0.048849]),
    ],
)
def test_gain_intrinsic_value_and_ratio(name, expected):
    formulas = ptree.gain, ptree.intrinsic_value, ptree.gain_ratio
    assert [formula(load("weather"), name) for formula in formulas] == six_places(expected)


@pytest.mark.parametrize("options", [ptree.ID3, ptree.C45], ids=["id3", "c45"])
def test_the_tree(options):
    assert_is_figure(ptree.build(load("weather"), options), WEATHER)


def test_the_scores_of_outlook_with_a_gap(with_a_gap):
    known = with_a_gap.take([row[0] is not None for row in with_a_gap.rows])
    entropy = ptree.entropy(ptree.class_counts(known))
    assert (entropy, entropy - ptree.gain(known, "outlook")) == six_places((0.961237, 0.746885))
    formulas = ptree.gain, ptree.intrinsic_value, ptree.gain_ratio
    assert [formula(with_a_gap, "outlook") for formula in formulas] == six_places([0.199041, 1.809200, 0.110016])


@pytest.mark.parametrize(("outlook", "share"), [("sunny", 5 / 13), ("overcast", 3 / 13), ("rain", 5 / 13)])
def test_row_12_is_divided(with_a_gap, outlook, share):
    rows, weights = part(with_a_gap, ("outlook", outlook))
    assert weights[rows.index(12 - 1)] == pytest.approx(share)


def test_the_tree_with_a_gap(with_a_gap):
    assert_is_figure(ptree.build(with_a_gap, TWO_CASES_A_BRANCH), WEATHER_WITH_A_GAP)


def test_without_a_minimum_both_mixed_leaves_split_again(with_a_gap):
    nodes = by_path(ptree.build(with_a_gap, ptree.C45))
    assert nodes["sunny", ">"].children
    assert nodes["rain", "true"].children


def test_a_sunny_day_of_unknown_humidity(with_a_gap):
    tree = ptree.build(with_a_gap, TWO_CASES_A_BRANCH)
    day = {"outlook": "sunny", "temperature": 70, "humidity": None, "windy": "false"}
    assert ptree.predict_proba(tree, [day])[0, tree.schema.classes.index("yes")] == pytest.approx(31 / 70)


def test_a_gap_lets_gain_ratio_change_the_root():
    data = blanked(load("weather"), outlook=[12])
    assert ptree.gain_ratio(data, "humidity") == six_places(0.151836)
    assert (ptree.build(data, ptree.ID3).feature, ptree.build(data, ptree.C45).feature) == ("outlook", "humidity")
