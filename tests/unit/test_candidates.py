"""Every candidate at a root, and not only the winner: its place in the order, its branches and its gain."""

import random
from functools import cache

import numpy as np
import pytest
from attrs import evolve

import ptree
from ptree import Options
from ptree.growing import definition
from ptree.spec.absolute_error import branch_losses
from ptree.spec.extra_subsets import joining_the_zeros
from tests import naive
from tests.golden.figures import words
from tests.support import naive_case, naive_test

NUMERIC = ["squared_error", "absolute_error", "poisson"]


def batches(data, options):
    steps = ptree.learner(options)
    return list(definition.scored(ptree.Node(steps.prepare(data)), steps))


def found(data, options):
    """The tests, and their gains as shares of the root's impurity."""
    listed = batches(data, options)
    tests = [naive_test(batch.test(i)) for batch in listed for i in range(len(batch.score))]
    return tests, [score for batch in listed for score in batch.score]


def expected(data, options):
    case = naive_case(data, options)
    tests = naive.candidates(case, "x0")
    impurity = naive.build(naive_case(data, evolve(options, max_depth=0)))["nodes"][0]["impurity"]
    return tests, pytest.approx([naive.scores(case, test)["gain"] / impurity for test in tests], abs=1e-13)


def numbers(cells, targets, weights=None):
    """A table with one feature, whose cells are letters. `?` is a missing value."""
    return ptree.dataset([[None if cell == "?" else cell] for cell in cells], targets, weights, regression=True)


@cache
def drawn(seed, options):
    """A small table with many ties and zeros, and its candidates. The value `a` is listed, but no row has it."""
    rng = random.Random(seed)
    size = rng.randint(5, 9)
    cells = ["a", "p", "q", *rng.choices("pqrrss?", k=size - 3), "?"]
    targets = [0, *rng.sample([0, 5, *rng.choices([0, 0, 1, 2, 3, 9], k=size - 2)], size)]
    data = numbers(cells, targets, rng.choices([0.5, 1, 1, 3], k=size + 1)).take(range(1, size + 1))
    return data, expected(data, options)


@pytest.mark.parametrize("policy", ["divide", "learned"])
@pytest.mark.parametrize("shape", ["multiway", "one_vs_rest", "subset"])
@pytest.mark.parametrize("criterion", NUMERIC)
def test_the_candidates_for_a_numeric_target(criterion, shape, policy, monkeypatch):
    monkeypatch.setattr("ptree.spec.missing.MOST_CELLS", 1)
    options = Options(criterion=criterion, discrete=shape, missing_policy=policy)
    for seed in range(3):
        data, wanted = drawn(seed, options)
        assert found(data, options) == wanted


@pytest.mark.parametrize("policy", ["divide", "learned"])
@pytest.mark.parametrize("criterion", ["absolute_error", "poisson"])
def test_the_subsets_that_sorting_misses_follow_the_prefixes(criterion, policy, monkeypatch):
    options = Options(criterion=criterion, discrete="ordered_subset", missing_policy=policy)
    for seed in range(16):
        monkeypatch.setattr("ptree.spec.extra_subsets.FEW_LOSSES", [0, 1000][seed % 2])
        data, wanted = drawn(seed, options)
        assert found(data, options) == wanted


@pytest.mark.parametrize(
    ("cells", "targets", "weights"),
    [
        ("pqr?", [1, 2, 3, 0], [1, 1, 1, 0.5]),  # only the row with a missing value is 0
        ("pqr??", [1, 2, 3, 0, 1], None),  # another such row is not 0
        ("pqr?", [1, 2, 3, 4], None),
        ("pq?", [0, 2, 3], None),  # the zeros and the one other value leave nothing for the second branch
        ("??", [1, 2], None),
    ],
)
def test_which_zeros_are_joined_under_poisson(cells, targets, weights):
    data = numbers(cells, targets, weights)
    options = Options(criterion="poisson", discrete="ordered_subset", missing_policy="learned")
    assert found(data, options) == expected(data, options)


@pytest.mark.parametrize(
    ("cells", "targets", "weights"),
    [
        ("pqrs", [1, 2, 4, 1e15], [1, 1, 1, 1e-15]),  # ties are measured by the impurity, not by the range
        ("pqr", [1, 2, 4], [1e200, 2e200, 1e200]),
        ("ppqqrr", [1, 2, 1, 2, 1, 2], None),  # every value takes the first branch, so there is no such candidate
        ("pq", [1, 2], None),  # two values have only their prefix
        ("pqrr", [0, 1e150, 1e-300, 0], None),
        ("ppqr?", [0, 2, 2, 2, -5], None),  # the targets of rows with a missing value are not medians
    ],
)
def test_which_two_medians_are_taken_under_absolute_error(cells, targets, weights):
    data, options = numbers(cells, targets, weights), Options(criterion="absolute_error", discrete="ordered_subset")
    assert found(data, options) == expected(data, options)


@pytest.mark.parametrize("criterion", NUMERIC[:2])
@pytest.mark.parametrize(("origin", "unit"), [(0, 5e-324), (0, 2.0**490), (2**50, 1)])
@pytest.mark.parametrize("targets", [[-3, 1, 0, 3, -1, 2], [0, 1, 0, 1, 0, 1]])
def test_the_origin_and_unit_of_the_target_change_no_candidate(criterion, origin, unit, targets):
    cells, weights = "ppqrrs", [1, 2, 4, 1, 3, 2]
    options = Options(criterion=criterion, discrete="ordered_subset")
    moved = numbers(cells, origin + unit * np.array(targets), weights)
    assert found(moved, options) == expected(numbers(cells, targets, weights), options)


@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
@pytest.mark.parametrize(
    ("targets", "weights"),
    [
        ([2**50, 2**50 + 1, 2**50 + 5, 2**50 + 3], [1, 2, 3, 1]),
        ([3e12, 3e12 + 1, 3e12 + 5, 3e12 + 3], [1, 2, 3, 1]),
        ([0.1, 0.1, 0.01, 9], [0.7, 2.3, 1e-90, 1e-90]),
        ([700.7, 700.7, 1, 9000], [0.1, 0.6, 1e-90, 1e-90]),
        ([0.1, 0.1, 0.01, 9], [1, 2, 1e-90, 1e-90]),
    ],
)
def test_gains_stay_precise_when_the_spread_is_far_below_the_mean(criterion, targets, weights):
    data, options = numbers("pqrs", targets, weights), Options(criterion=criterion, discrete="one_vs_rest")
    assert found(data, options) == expected(data, options)


@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
@pytest.mark.parametrize(("tolerances", "first_two"), [(0.8, ["p", "r"]), (1.25, ["q", "r"])])
def test_means_are_tied_within_a_share_of_the_standard_deviation(criterion, tolerances, first_two):
    """The standard deviation is √0.5. The mean of p is a little above that of q, so p goes first only if they tie."""
    data = numbers("pqrs", [2 + tolerances * 1e-12 * 0.5**0.5, 2, 1, 3])
    tests, _ = found(data, Options(criterion=criterion, discrete="ordered_subset"))
    assert tests[1]["values"][0] == first_two


@pytest.mark.parametrize(("shape", "losses"), [("multiway", [[2, 0, 3]]), ("one_vs_rest", [[2, 5], [0, 15], [3, 5]])])
def test_the_loss_of_each_branch_around_its_own_median(shape, losses):
    """All five rows together lose 15 around their median, 5."""
    options = Options(criterion="absolute_error", discrete=shape)
    data = ptree.learner(options).prepare(numbers("ppqrr", [0, 2, 5, 7, 10]))
    node, (batch,) = ptree.Node(data), batches(data, options)
    assert branch_losses(node, node.medians, batch) * 15 == pytest.approx(np.array(losses, float))


def test_under_learned_the_loss_of_a_branch_includes_its_missing_values():
    """All three rows together lose 9 around their median, 4. The missing value takes each branch in turn."""
    options = Options(criterion="absolute_error", discrete="ordered_subset", missing_policy="learned")
    data = ptree.learner(options).prepare(numbers("pq?", [0, 9, 4]))
    node, batch = ptree.Node(data), batches(data, options)[0]
    assert branch_losses(node, node.medians, batch) * 9 == pytest.approx(np.array([[4, 0], [0, 5]]))


def test_under_majority_only_the_known_rows_are_scored():
    """The split saves all the loss of the known rows, which is 9. The root loses 12."""
    options = Options(criterion="absolute_error", missing_policy="majority")
    assert found(numbers("pq?", [0, 9, 12]), options)[1] == pytest.approx([9 / 12])


def test_rows_of_one_value_have_only_prefixes_and_no_gain():
    tests, gains = found(numbers("pqr", [4, 4, 4]), Options(criterion="absolute_error", discrete="ordered_subset"))
    assert ([test["values"][0] for test in tests], gains) == ([["p"], ["p", "q"]], [0, 0])


def test_each_node_of_a_depth_joins_its_own_zeros():
    zeros, positive, absent = [2, 0], [1, 1], [0, 0]
    nodes = [[zeros, positive, positive], [absent, positive, positive], [zeros, positive, absent]]
    is_zero, joins = joining_the_zeros(np.array(nodes, float), np.zeros((3, 2)))
    assert is_zero.tolist() == [[1, 0, 0], [0, 0, 0], [1, 0, 0]]
    assert joins.tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 0]]


def test_a_branch_without_rows_neither_counts_nor_is_all_zeros():
    """Rules 3.5 and 15.4. The two columns of a branch are the weight of its zeros and of its other targets."""
    counts = np.array([[[[1, 1], [0, 1], [0, 0]], [[1, 1], [0, 0], [0, 0]], [[1, 1], [0, 1], [1, 0]]]], float)
    assert Options(criterion="poisson").allows(counts, counts.sum(axis=-1)).tolist() == [[True, False, False]]


@pytest.mark.parametrize(("table", "barred"), [("1a 2a ?a", True), ("1a 2a ?b", False)])
def test_under_learned_the_rows_with_a_missing_value_can_lift_the_bar(table, barred):
    assert [batch.barred for batch in batches(words(table), Options(missing_policy="learned"))] == [barred] * 2
