"""With a numeric target and no minimum, the default search finds the best subset under every criterion (rule 3.7)."""

import random

import numpy as np
import pytest
from attrs import evolve

import ptree
from ptree.estimator import TreeRegressor
from tests.support import refusal

SHOPS, DAYS = [["p"], ["q"], ["q"], ["q"], ["r"]], [3, 2, 8, 2, 2]
STUMP = evolve(ptree.REGRESSION, max_depth=1)


def loss_of(tree):
    return sum(leaf.weight * leaf.impurity for leaf in ptree.leaves(tree))


def test_absolute_error_groups_values_whose_means_are_far_apart():
    tree = ptree.build(ptree.dataset(SHOPS, DAYS, regression=True), evolve(STUMP, criterion="absolute_error"))
    assert (tree.values, loss_of(tree)) == ((("q", "r"), ("p",)), 6)
    assert TreeRegressor(criterion="absolute_error", max_depth=1).fit(SHOPS, DAYS).tree_ == tree


def test_poisson_puts_the_zeros_with_the_value_that_suits_them_best():
    data = ptree.dataset([["p"], ["q"], ["r"]], [0, 10, 11], weights=[1, 100, 1], regression=True)
    assert ptree.build(data, evolve(STUMP, criterion="poisson")).values == (("p", "r"), ("q",))


@pytest.mark.parametrize("policy", ["majority", "learned"])
@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
def test_no_subset_is_better(criterion, policy):
    for seed in range(25):
        rng = random.Random(seed)
        values, size = [*"pqrstu"[: rng.randint(3, 6)], *[None] * (policy == "learned")], rng.randint(6, 14)
        rows, targets = [[rng.choice(values)] for _ in range(size)], [1, *rng.choices([0, 0, 0, 2, 3, 30], k=size - 1)]
        data = ptree.dataset(rows, targets, rng.choices([1, 1, 2, 20], k=size), regression=True)
        options = evolve(STUMP, criterion=criterion, missing_policy=policy)
        by_trying_all = ptree.build(data, evolve(options, discrete="subset"))
        assert loss_of(ptree.build(data, options)) == pytest.approx(loss_of(by_trying_all), rel=1e-9)


def test_absolute_error_finds_the_best_of_too_many_subsets_to_try():
    """Each value has the targets m, m and one far outlier, which scrambles the means. Only the outliers cost."""
    medians, outliers = np.arange(200) % 2, np.random.default_rng(0).uniform(100, 900, 200)
    rows = [[f"v{value:03}"] for value in range(200)] * 3
    data = ptree.dataset(rows, np.concatenate([medians, medians, outliers]), regression=True)
    tree = ptree.build(data, evolve(STUMP, criterion="absolute_error"))
    assert loss_of(tree) == pytest.approx((outliers - medians).sum())


def test_a_search_past_the_limit_is_refused():
    data = ptree.dataset([[f"v{value}"] for value in range(7100)], range(7100), discrete=[0], regression=True)
    assert "one_vs_rest" in refusal(ptree.build, data, evolve(STUMP, criterion="absolute_error"))


@pytest.mark.parametrize("grow", [ptree.build, ptree.grow])
def test_the_limit_counts_missing_values_as_one_more_value(grow, monkeypatch):
    data = ptree.dataset([["p"], ["q"], ["r"], [None]], [1, 2, 3, 3], regression=True)
    options = evolve(STUMP, criterion="absolute_error", missing_policy="learned")
    monkeypatch.setattr("ptree.spec.extra_subsets.MAX_MEDIAN_PAIRS", 12)
    assert loss_of(grow(data, options)) == 1
    monkeypatch.setattr("ptree.spec.extra_subsets.MAX_MEDIAN_PAIRS", 11)
    assert refusal(grow, data, options).startswith("feature 'x0' has too many values (4) to find its best subset")
