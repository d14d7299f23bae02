"""`Options`, and what each field does to a tree."""

import pickle

import attrs
import numpy as np
import pytest

import ptree
from ptree import Options
from tests.golden.figures import outline, words

XOR = "pp+ pq- qp- qq+"


def test_the_presets():
    limits = {"max_depth": None, "min_branch_weight": 0, "min_gain": 0, "min_split_rows": 1}
    limits |= {"min_split_weight": 0, "min_branch_rows": 0, "max_leaves": None}
    limits |= {"reuse_continuous": True, "missing_policy": "divide", "costs": None}
    assert [attrs.asdict(preset) for preset in (ptree.ID3, ptree.C45, ptree.CART)] == [
        {"criterion": "gain", "discrete": "multiway", "average_gain_filter": False, **limits},
        {"criterion": "gain_ratio", "discrete": "multiway", "average_gain_filter": True, **limits},
        {"criterion": "gini", "discrete": "one_vs_rest", "average_gain_filter": False, **limits},
    ]


def test_options_are_values():
    assert len({Options(), ptree.ID3, pickle.loads(pickle.dumps(ptree.ID3))}) == 1
    assert attrs.evolve(ptree.ID3, criterion="gini", discrete="one_vs_rest") == ptree.CART
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        ptree.ID3.max_depth = 1


@pytest.mark.parametrize(
    ("table", "fields", "size"),
    [
        (XOR, {}, 7),
        (XOR, {"max_depth": 0}, 1),
        (XOR, {"max_depth": np.int64(1)}, 3),
        (XOR, {"min_gain": 1e-9}, 1),
        (XOR, {"min_branch_weight": 2}, 3),
        (XOR, {"min_branch_weight": 2.001}, 1),
        (XOR, {"min_split_rows": 2}, 3),
        (XOR, {"min_split_rows": 4}, 1),
        ("p+ q-", {"min_gain": 1}, 3),
        ("p+ q+ r- s-", {"criterion": "gain_ratio", "min_gain": 0.75}, 5),  # the gain is 1 and the ratio 1/2
        ("p+ p+ q- q- r+", {"min_branch_weight": 2}, 4),  # only two branches need the weight
        ("p+ q- ?+ ?-", {"min_branch_weight": 2}, 1),  # and it must be known weight
        ("1+ 2+ 3+ ?-", {}, 1),  # rule 7.5
    ],
)
def test_where_growth_stops(table, fields, size):
    assert ptree.size(ptree.build(words(table), Options(**fields))) == size


@pytest.mark.parametrize("kind", [float, np.float32])
def test_a_limit_is_met_by_a_tie(kind):
    data = words("p+ p+ q-", [0.7, 0.3 - 1e-15, 1])
    assert ptree.size(ptree.build(data, Options(min_branch_weight=kind(1)))) == 3


def test_a_row_counts_once_whatever_its_weight():
    assert ptree.size(ptree.build(words("p+ q-", [0.001, 0.001]))) == 3
    assert ptree.size(ptree.build(words("p+ q-", [1000, 1000]), Options(min_split_rows=2))) == 1


@pytest.mark.parametrize(
    ("style", "values"),
    [
        ("multiway", (("p",), ("q",), ("r",), ("s",))),
        ("one_vs_rest", (("p",), None)),
        ("subset", (("p", "s"), ("q", "r"))),
    ],
)
def test_the_ways_to_split_a_discrete_feature(style, values):
    assert ptree.build(words("p+ q- r- s+"), Options(discrete=style)).values == values


def test_two_classes_allow_subsets_of_many_values():
    data = ptree.dataset([[i] for i in range(100)], [i % 3 == 0 for i in range(100)], discrete=[0])
    assert ptree.build(data, Options(discrete="subset")).values[0] == tuple(range(0, 100, 3))


def test_an_impurity_function_gets_the_shares_of_all_the_classes():
    asked = set()

    def error_rate(shares):
        asked.add(tuple(shares.tolist()))
        return 1 - shares.max()

    data = ptree.dataset([["p"], ["q"]], ["a", "c"], [1, 3], classes=["a", "b", "c"])
    assert outline(ptree.build(data, Options(criterion=error_rate))) == {(): "x0", ("p",): "a", ("q",): "c"}
    assert asked == {(0.25, 0, 0.75), (1, 0, 0), (0, 0, 1)}
