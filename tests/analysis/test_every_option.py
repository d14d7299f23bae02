"""Evaluation, cross-validation and importances under every option and target, against doing it the long way."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from attrs import evolve
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeRegressor

import ptree
from tests import naive
from tests.naive.prediction import leaves_reached
from tests.properties import tables
from tests.support import naive_tree

SEEDS = range(25)


def problem(seed):
    rng = random.Random(seed)
    pools = [tables.words(rng, 6), tables.whole_numbers(rng, 9), tables.words(rng, 3)]
    data = tables.any_target(rng, tables.table(rng, 27, pools, 3, rng.choice([[1], [1, 2, 0.5]]), 0.15))
    return data, tables.random_options(rng, data), tables.other_rows(rng, data)


def afresh(data, mask):
    """Some rows as a table of their own, which knows nothing of the others."""
    rows, labels = np.array(data.rows, object)[mask].tolist(), np.array(data.labels)[mask].tolist()
    target = {"regression": True} if data.schema.regression else {"classes": data.classes}
    return ptree.dataset(rows, labels, data.weights[mask], discrete=tables.discrete_features(data), **target)


def losses(tree, data):
    """What the naive implementation's answer for each row costs."""
    document, schema = naive_tree(tree), naive.table.schema_of(naive_tree(tree))
    pairs = [(label, naive.predict(document, row)) for row, label in zip(data.rows, data.labels, strict=True)]
    if schema.criterion:
        return np.array([float(naive.numeric.loss(schema.criterion, *pair)) for pair in pairs])
    return np.array([float(naive.costs.price(schema, *pair) if schema.costs else pair[0] != pair[1]) for pair in pairs])


def approx(expected, data):
    """Answers are floats, and far from 0 their last digit is a fair share of their errors."""
    blur = np.abs(data.numbers).max() * 1e-14 / np.std(data.numbers) if data.schema.regression else 0
    return pytest.approx(expected, rel=1e-9 + blur, abs=0)


@pytest.mark.parametrize("seed", SEEDS)
def test_evaluate(seed):
    data, options, other = problem(seed)
    tree = ptree.build(data, options)
    result, arguments = ptree.evaluate(tree, other), (other.labels, ptree.predict(tree, other))
    weights = {"sample_weight": other.weights}
    assert result.error == approx(np.average(losses(tree, other), weights=other.weights), data)
    if data.schema.regression:
        assert result.root_mean_squared_error == approx(metrics.root_mean_squared_error(*arguments, **weights), data)
        assert result.mean_absolute_error == approx(metrics.mean_absolute_error(*arguments, **weights), data)
        assert 1 - result.r_squared == approx(1 - metrics.r2_score(*arguments, **weights), data)
    else:
        by_class = metrics.precision_recall_fscore_support(
            *arguments, labels=data.classes, zero_division=np.nan, **weights
        )
        found = [list(result.precision.values()), list(result.recall.values())]
        assert np.array(found) == pytest.approx(np.array(by_class[:2]), nan_ok=True)
        assert result.balanced_accuracy == pytest.approx(np.nanmean(by_class[1]))


@pytest.mark.parametrize("seed", SEEDS)
def test_cross_validation_and_the_choice_of_alpha(seed):
    data, options, _ = problem(seed)
    folds, whole = np.arange(len(data)) % 3, ptree.build(data, options)
    grown = [(ptree.build(afresh(data, folds != k), options), data.take(folds == k)) for k in range(3)]
    weights = np.concatenate([held.weights for _, held in grown])

    def losses_with(prune):
        return np.concatenate([losses(prune(tree), held) for tree, held in grown])

    result = ptree.cross_validate(data, options, folds=folds)
    assert result.error == approx(np.average(losses_with(lambda tree: tree), weights=weights), data)
    if data.schema.regression:
        variance = np.cov(data.numbers - data.numbers[0], aweights=data.weights, ddof=0)
        assert 1 - result.overall.r_squared == approx(result.overall.mean_squared_error / variance, data)

    steps = [alpha for alpha, _ in naive.cost_complexity_path(naive_tree(whole))]
    alphas = [*(math.sqrt(a) * math.sqrt(b) for a, b in pairwise(steps)), math.inf]
    by_alpha = [losses_with(lambda tree, alpha=alpha: ptree.prune_cost_complexity(tree, alpha)) for alpha in alphas]
    errors = np.average(by_alpha, weights=weights, axis=1)
    choice = ptree.choose_alpha(data, options, folds=folds)
    assert [trial.error for trial in choice.trials] == approx(errors.tolist(), data)
    chosen = [trial.alpha for trial in choice.trials].index(choice.alpha)
    assert errors[chosen] == approx(errors.min(), data)
    assert all(errors[chosen + 1 :] > errors.min())
    assert choice.tree == ptree.prune_cost_complexity(whole, choice.alpha)


@pytest.mark.parametrize("seed", SEEDS)
def test_leaf_shares(seed):
    data, options, other = problem(seed)
    tree = ptree.build(data, options)
    row, leaf, share = ptree.leaf_shares(tree, other)
    for i, cells in enumerate(other.rows):
        reached = leaves_reached(naive_tree(tree), cells)
        assert [ptree.leaves(tree)[j].label for j in leaf[row == i]] == [end.label for end, _ in reached]
        assert share[row == i].tolist() == pytest.approx([float(fragment.weight) for _, fragment in reached])


@pytest.mark.parametrize("criterion", tables.NUMERIC)
@pytest.mark.parametrize("unit", [1, 1e-9, 1e12])
def test_the_importances_of_a_regression_tree_are_scikit_learns(criterion, unit):
    X, y = load_diabetes(return_X_y=True)
    theirs = DecisionTreeRegressor(criterion=criterion, max_depth=2).fit(X, y).feature_importances_
    tree = ptree.build(ptree.dataset(X, y * unit, regression=True), ptree.Options(criterion=criterion, max_depth=2))
    assert list(ptree.importances(tree).values()) == pytest.approx(theirs.tolist())


def test_alphas_are_scored_with_the_labels_that_a_learner_gives_its_leaves():
    cart = ptree.learner(ptree.CART)
    contrary = evolve(cart, leaf=lambda node: evolve(cart.leaf(node), label="ab"[node.counts.argmin()]))
    data = ptree.dataset([[0]] * 6 + [[1]] * 2 + [[None]] * 2, list("aaaaaabbaa"))
    # Each leaf is wrong on its own rows. Only the two divided rows are right, since they blend probabilities.
    assert ptree.choose_alpha(data, contrary, folds=[0, 1] * 5).trials[0].accuracy == pytest.approx(0.2)
