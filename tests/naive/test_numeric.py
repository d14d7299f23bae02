"""Numeric targets (rule 15): against cases worked by hand, and against scikit-learn where the two must agree."""

import math
import random

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from tests import naive
from tests.naive.test_naive import make_case, sketch
from tests.peers.sklearn.compare import needs_1_9

CRITERIA = ["squared_error", pytest.param("absolute_error", marks=needs_1_9), "poisson"]


def numbers(text, weights=None, criterion="squared_error", **options):
    """Each word is a row: one character for each of the features A, B and C, then `=` and the target."""
    lines = [[*cells, float(target)] for cells, target in (word.split("=") for word in text.split())]
    return make_case("ABC"[: len(lines[0]) - 1], lines, [], weights, criterion=criterion, **options)


@pytest.mark.parametrize(
    ("criterion", "weights", "label", "impurity"),
    [
        ("squared_error", [1, 1, 2], 2.5, (6.25 + 0.25 + 2 * 2.25) / 4),
        ("absolute_error", [1, 1, 1], 2, 4 / 3),
        ("absolute_error", [1, 1, 2], 3, (3 + 1 + 2) / 4),
        ("absolute_error", [0.1, 0.2, 0.3], 3, (0.3 + 0.2 + 0.3) / 0.6),  # half only by rule 8.2
        ("absolute_error", [1, 1, 3], 4, (4 + 2) / 5),
        ("poisson", [1, 1, 1], 2, 4 * math.log(2) / 3),
    ],
)
def test_a_leaf(criterion, weights, label, impurity):
    [leaf] = naive.build(numbers("p=0 p=2 p=4", weights, criterion))["nodes"]
    assert (leaf["label"], leaf["impurity"]) == (label, pytest.approx(impurity, rel=1e-15))


def test_the_format():
    case = numbers("p=1 q=4 r=9 ?=7", [2, 1, 0, 3])
    assert naive.build(case) == {
        "format": "ptree-tree/2",
        "features": case["features"],
        "criterion": "squared_error",
        "nodes": [
            {"kind": "discrete", "feature": "A", "values": [["p"], ["q"], ["r"]], "children": [1, 2, 3]}
            | {"counts": [6], "value": 4.5, "impurity": 7.25},
            {"kind": "leaf", "label": 4, "counts": [4], "impurity": 9},
            {"kind": "leaf", "label": 5.5, "counts": [2], "impurity": 2.25},
            {"kind": "leaf", "label": 4.5, "counts": [0], "impurity": 0},
        ],
    }
    [test] = naive.candidates(case, "A")
    figures = {"known_share": 0.5, "impurity": 2, "remainder": 0, "gain": 1}
    assert figures.items() <= naive.scores(case, test).items()
    assert [naive.predict(naive.build(case), [value]) for value in ("q", "r", None)] == [5.5, 4.5, 4.5]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (numbers("1=0 2=0 3=4 4=6"), "A≤2.5(0 A≤3.5(4 6))"),
        (numbers("1=0 2=0 3=4 4=6", criterion="poisson"), "A≤3.5(1.33333 6)"),
        (numbers("1=0 2=0 3=4 4=6", min_gain=2), "A≤2.5(0 5)"),
        (numbers("1=0 2=0 3=4e-20 4=6e-20", min_gain=2e-40), "A≤2.5(0 5e-20)"),
        (numbers("1=0 2=0 3=5 4=5 5=14", max_depth=1), "A≤4.5(2.5 14)"),
        (numbers("1=0 2=0 3=5 4=5 5=14", criterion="absolute_error", max_depth=1), "A≤2.5(0 5)"),
        (numbers("1=3 2=3 ?=9"), "5"),
        (numbers("p=9 q=1 r=8 s=2", discrete="ordered_subset", max_depth=1), "A(q,s:1.5 p,r:8.5)"),
        (numbers("1=0 2=1e-9 3=5e-8 4=5.4e-8", max_leaves=3), "A≤2.5(5e-10 A≤3.5(5e-08 5.4e-08))"),
        (numbers("1=0 2=4 ?=2", criterion="poisson", missing_policy="learned"), "A≤1.5(1? 4)"),
    ],
)
def test_small_tables(case, expected):
    assert sketch(naive.build(case)) == expected


@pytest.mark.parametrize("unit", [1, 2.0**-100, 2.0**100])
@pytest.mark.parametrize(
    ("excess", "first", "is_clear"), [(1e-14, "p", True), (4e-13, "p", False), (3e-12, "q", False), (1e-9, "q", True)]
)
def test_near_means_keep_their_value_order(unit, excess, first, is_clear):
    """The standard deviation is about one unit."""
    case = numbers(f"p={excess * unit} q=0 r={2 * unit}", [1, 1, 2], discrete="ordered_subset")
    assert naive.candidates(case, "A")[0]["values"][0] == [first]
    assert naive.clear(naive.candidates, case, "A") == is_clear


def test_poisson_loss_of_near_targets():
    """It tends to the variance over twice the mean."""
    [leaf] = naive.build(numbers(f"p={2**52 - 1} p={2**52 + 1}", criterion="poisson"))["nodes"]
    assert leaf["impurity"] == 2.0**-53


def test_pruning_on_validation_data():
    tree = naive.build(numbers("1=0 2=0 3=4 4=6"))
    worse, level, mixed = numbers("1=0 3=6"), numbers("1=0 3=4.5"), numbers("1=3 3=4")
    assert [naive.validation_score(tree, each) for each in (worse, level, mixed)] == [-4, -0.25, -9]
    assert naive.validation_score(tree, numbers("?=2 1=0")) == -(4 / 2 + 4 / 4 + 16 / 4)
    whole, stump = "A≤2.5(0 A≤3.5(4 6))", "A≤2.5(0 5)"
    assert [sketch(naive.pre_prune(tree, each)) for each in (worse, level, mixed)] == [stump, stump, "2.5"]
    assert [sketch(naive.prune_reduced_error(tree, each)) for each in (worse, level, mixed)] == [stump, whole, "2.5"]
    nearly_level = numbers("1=0 3=4.500000000000001")
    assert naive.prune_reduced_error(tree, nearly_level) == tree


def test_a_poisson_leaf_of_zero_is_infinitely_wrong():
    tree = naive.recount(naive.build(numbers("1=1 2=3", criterion="poisson")), numbers("1=0 2=4"))
    assert sketch(tree) == "A≤1.5(0 4)"
    assert naive.validation_score(tree, numbers("1=1")) == -math.inf
    assert [sketch(naive.prune_reduced_error(tree, numbers(row))) for row in ("1=0", "1=1e-9")] == ["A≤1.5(0 4)", "2"]


@pytest.mark.parametrize("unit", [1, 2.0**-100])
def test_the_alpha_path(unit):
    path = naive.cost_complexity_path(naive.build(numbers(f"1=0 2=0 3={4 * unit} 4={6 * unit}")))
    assert [(alpha / unit**2, len(tree["nodes"])) for alpha, tree in path] == [(0, 5), (0.5, 3), (6.25, 1)]


def test_a_tree_without_impurities_must_be_recounted():
    case = numbers("1=0 2=4")
    tree = naive.build(case)
    bare = tree | {
        "nodes": [{k: v for k, v in node.items() if k not in ("value", "impurity")} for node in tree["nodes"]]
    }
    assert naive.predict(bare, [None]) == 2
    assert naive.recount(bare, case) == tree
    with pytest.raises(ValueError, match=r"rule 14\.9"):
        naive.prune_cost_complexity(bare, 0)
    with pytest.raises(ValueError, match=r"rule 15\.6"):
        naive.prune_error_based(tree, case)


@pytest.mark.parametrize("text", ["1=1 2=-1", "1=0 2=0", "1=1 2=2e150"])
def test_bad_targets_are_refused(text):
    with pytest.raises(ValueError, match=r"rule 15\.1"):
        naive.build(numbers(text, criterion="poisson"))


def random_table(seed, criterion, gaps=0, **options):
    """Weights and targets are random floats, so that only tests that divide the rows alike are tied."""
    rng = random.Random(seed)
    case = numbers("11=1", criterion=criterion, **options)
    return case | {
        "rows": [[None if rng.random() < gaps else rng.randrange(8) for _ in "AB"] for _ in range(20)],
        "labels": [rng.uniform(0.1, 9) for _ in range(20)],
        "weights": [rng.uniform(0.5, 2) for _ in range(20)],
    }


def assert_as_scikit_learn(case, tree, **settings):
    X = np.array(case["rows"], float)
    model = DecisionTreeRegressor(criterion=tree["criterion"], random_state=0, **settings)
    model.fit(X, case["labels"], sample_weight=case["weights"])
    assert [naive.predict(tree, row) for row in case["rows"]] == pytest.approx(model.predict(X), rel=1e-12)
    assert sorted(node["impurity"] for node in tree["nodes"]) == pytest.approx(sorted(model.tree_.impurity), abs=1e-11)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"max_depth": 3}, {"max_depth": 3}),
        ({"min_branch_rows": 3}, {"min_samples_leaf": 3}),
        ({"max_leaves": 5}, {"max_leaf_nodes": 5}),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_growing_as_scikit_learn(criterion, ours, theirs, seed):
    case = random_table(seed, criterion, **ours)
    assert_as_scikit_learn(case, naive.build(case), **theirs)


@needs_1_9
@pytest.mark.parametrize("seed", range(3))
def test_learned_gaps_as_scikit_learn(seed):
    case = random_table(seed, "squared_error", gaps=0.25, missing_policy="learned", max_depth=3)
    assert_as_scikit_learn(case, naive.build(case), max_depth=3)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(2))
def test_cost_complexity_as_scikit_learn(criterion, seed):
    case = random_table(seed, criterion, max_depth=3)
    tree = naive.build(case)
    model = DecisionTreeRegressor(criterion=criterion, max_depth=3, random_state=0)
    alphas = model.cost_complexity_pruning_path(case["rows"], case["labels"], case["weights"]).ccp_alphas
    assert [alpha for alpha, _ in naive.cost_complexity_path(tree)] == pytest.approx(alphas, rel=1e-9)
    between = (alphas[1] + alphas[2]) / 2
    assert_as_scikit_learn(case, naive.prune_cost_complexity(tree, between), max_depth=3, ccp_alpha=between)
