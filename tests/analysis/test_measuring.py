"""Evaluation and cross-validation, against scikit-learn's metrics and against doing it the long way."""

import math
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, brier_score_loss, confusion_matrix, roc_auc_score

import ptree
from ptree.analysis.alpha_choice import losses_by_alpha
from tests import naive
from tests.pruning.cases import OPTIONS, case, table
from tests.support import naive_tree

LINE = ptree.dataset([[x] for x in range(12)], list("aaaaaaaabbbb"))


def afresh(data, mask):
    """Some rows as a table of their own, which knows nothing of the others."""
    rows, labels = np.array(data.rows, object)[mask].tolist(), np.array(data.labels)[mask].tolist()
    return ptree.dataset(rows, labels, data.weights[mask], discrete=[1, 3], classes=data.classes)


@pytest.mark.parametrize("seed", range(15))
def test_evaluate_agrees_with_scikit_learn(seed):
    tree, _, data = case(seed)
    predicted = [naive.predict(naive_tree(tree), row) for row in data.rows]
    result = ptree.evaluate(tree, data)
    assert result.accuracy == pytest.approx(accuracy_score(data.labels, predicted, sample_weight=data.weights))
    expected = confusion_matrix(data.labels, predicted, labels=result.classes, sample_weight=data.weights)
    assert np.array(result.confusion) == pytest.approx(expected)


@pytest.mark.parametrize("classes", [2, 3])
def test_auc_and_brier_agree_with_scikit_learn(classes):
    random = np.random.default_rng(classes)
    training, data = (table(random, 80, 0.1, [1, 2], classes) for _ in range(2))
    tree = ptree.build(training, ptree.Options(max_depth=2))
    result, probabilities = ptree.evaluate(tree, data), ptree.predict_proba(tree, data)
    columns = [(np.array(data.labels) == label, probabilities[:, i]) for i, label in enumerate(tree.schema.classes)]
    assert len(columns) == classes
    briers = [brier_score_loss(actual, p.clip(0, 1), sample_weight=data.weights) for actual, p in columns]
    assert result.brier == pytest.approx(briers[1] if classes == 2 else sum(briers))
    assert result.auc == pytest.approx(np.mean([roc_auc_score(*each, sample_weight=data.weights) for each in columns]))


def test_scores_that_do_not_exist():
    tree = ptree.build(LINE)
    one_class = ptree.evaluate(tree, LINE.take(range(3)))
    assert (math.isnan(one_class.auc), one_class.brier, "AUC" in str(one_class)) == (True, 0, False)
    without_counts = ptree.evaluate(ptree.Leaf("a", (), tree.schema), LINE)
    assert (without_counts.correct, math.isnan(without_counts.brier)) == (8, True)
    numbers = ptree.cross_validate(ptree.dataset([[1], [2]], [1, 5], regression=True), folds=[0, 1])
    assert numbers.predictions == (5, 1)
    for name in "auc", "brier", "probabilities":
        with pytest.raises(ptree.PtreeError, match="a number"):
            getattr(numbers, name)


@pytest.mark.parametrize("reverse_classes", [False, True])
def test_held_out_answers_are_in_row_order(reverse_classes):
    data, folds = table(np.random.default_rng(0), 60, 0.1, [1, 2], 3), np.arange(60) * 7 % 3
    options = ptree.Options(max_depth=2)

    def learn(rows):
        return ptree.build(ptree.dataset(rows.rows, rows.labels, rows.weights, discrete=[1, 3], classes=order), options)

    order = data.classes[::-1] if reverse_classes else data.classes
    result = ptree.cross_validate(data, learn if reverse_classes else options, folds=folds)
    for k in range(3):
        tree, own = learn(data.take(folds != k)), data.take(folds == k)
        assert np.array(result.predictions)[folds == k].tolist() == ptree.predict(tree, own)
        expected = ptree.predict_proba(tree, own)[:, [order.index(label) for label in data.classes]]
        assert result.probabilities[folds == k] == pytest.approx(expected)
    assert result.auc == pytest.approx(np.mean([fold.auc for fold in result.folds]))
    errors = np.square(result.probabilities - np.eye(3)[data.targets]).sum(axis=1)
    assert result.brier == pytest.approx(np.average(errors, weights=data.weights))


def test_the_confusion_table_lines_up_and_lists_foreign_classes():
    tree = ptree.build(ptree.dataset([[1], [2]], ["好瓜", "e\u0301"]))
    data = ptree.dataset([[1], [2], [2], [9]], ["好瓜", "好瓜", "\x1b", "absent"], [2.5, 1, 1, 0])
    assert str(ptree.evaluate(tree, data)).splitlines() == [
        "accuracy 55.6% (weight 2.5 of 4.5)",
        "AUC 0.679, Brier score 0.889",  # the mean of 6/7 and 1/2; and 2 for each of the two mistakes, over 4.5
        "",
        'actual \\ predicted  e\u0301  好瓜  "\\u001b"',
        "e\u0301                   0     0         0",
        "好瓜                1   2.5         0",
        '"\\u001b"            1     0         0',
    ]


def test_many_classes_print_as_a_list():
    data = ptree.dataset([[str(i)] for i in range(100)], range(100))
    assert len(str(ptree.evaluate(ptree.build(data), data))) < 100 * 40


@pytest.mark.parametrize("seed", range(20))
def test_scores_by_alpha_equal_pruning_with_each(seed):
    tree, _, data = case(seed, rows=80)
    cost = ["error", "gini"][seed % 2]
    steps = np.array([step.alpha for step in ptree.cost_complexity_path(tree, cost)])
    alphas = np.sort([*steps, *(steps * 0.9), 5])
    expected = [ptree.evaluate(ptree.prune_cost_complexity(tree, alpha, cost), data).correct for alpha in alphas]
    assert data.weights.sum() - losses_by_alpha(tree, data, alphas, cost)[0] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("seed", range(8))
def test_choose_alpha_the_long_way(seed):
    data, options = table(np.random.default_rng(seed), 60, 0.1, [1, 2], 3), OPTIONS[seed % 4]
    folds, full = np.arange(60) % 3, ptree.build(data, options)
    steps = [alpha for alpha, _ in naive.cost_complexity_path(naive_tree(full))]
    alphas = [*(math.sqrt(a * b) for a, b in zip(steps, steps[1:], strict=False)), math.inf]  # noqa: RUF007
    grown = [(ptree.build(afresh(data, folds != k), options), data.take(folds == k)) for k in range(3)]
    right = [sum(ptree.evaluate(ptree.prune_cost_complexity(t, a), held).correct for t, held in grown) for a in alphas]
    accuracies = np.array(right) / data.weights.sum()

    choice = ptree.choose_alpha(data, options, folds=folds)
    assert [trial.accuracy for trial in choice.trials] == pytest.approx(accuracies)
    assert [trial.alpha for trial in choice.trials] == pytest.approx([*alphas[:-1], steps[-1]])
    assert choice.alpha == choice.trials[max(i for i, each in enumerate(right) if each == max(right))].alpha
    assert choice.tree == ptree.prune_cost_complexity(full, choice.alpha)

    rows = data.weights.sum() ** 2 / (data.weights**2).sum()
    floor = accuracies.max() - math.sqrt(accuracies.max() * (1 - accuracies.max()) / rows)
    cautious = ptree.choose_alpha(data, options, folds=folds, one_standard_error=True)
    assert cautious.alpha == choice.trials[(accuracies >= floor).nonzero()[0][-1]].alpha


def test_a_value_that_only_held_out_rows_have_is_new_to_the_tree():
    # Were "r" known, it would be one of the "other values", and get b. As a new value it is blended, and gets a.
    data = ptree.dataset([["p"], ["p"], ["q"], ["r"]], list("aaba"))
    assert ptree.cross_validate(data, ptree.CART, folds=["x", "x", "x", "y"]).folds[1].accuracy == 1


def test_seeded_folds_are_stratified_repeatable_and_cover_each_row_once():
    def held_out(seed):
        seen = []
        ptree.cross_validate(LINE, lambda rest: seen.append(rest) or ptree.build(rest), folds=4, seed=seed)
        assert all(Counter(rest.labels) == {"a": 6, "b": 3} for rest in seen)
        return [sorted(set(LINE.rows) - set(rest.rows)) for rest in seen]

    assert sorted(row for fold in held_out(1) for row in fold) == list(LINE.rows)
    assert held_out(1) == held_out(1) != held_out(2)


def test_rows_of_weight_zero_change_no_fold():
    padded = ptree.dataset([[99], *LINE.rows], ["c", *LINE.labels], [0] + [1] * 12)
    assert ptree.cross_validate(padded, folds=12, seed=3) == ptree.cross_validate(LINE, folds=12, seed=3)
    assert ptree.cross_validate(padded, folds=12, seed=3).predictions[:2] == ("b", "a")


@pytest.mark.parametrize("function", [ptree.cross_validate, ptree.choose_alpha])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs a seed"),
        ({"seed": 1.5}, "needs a seed"),
        ({"folds": 1, "seed": 0}, "from 2 to the number of rows"),
        ({"folds": 13, "seed": 0}, "from 2 to the number of rows"),
        ({"folds": 2.5, "seed": 0}, "whole number"),
        ({"folds": [0, 1]}, "each of the 12 rows"),
        ({"folds": [0] * 12}, "two folds"),
        ({"folds": [0, 1] * 6, "seed": 0}, "leave it out"),
        ({"folds": [0, None] * 6}, "row 1 .* no fold"),
    ],
)
def test_bad_folds_are_refused(function, arguments, message):
    with pytest.raises(ptree.PtreeError, match=message):
        function(LINE, **arguments)


def test_a_held_out_row_is_blended_though_its_largest_share_rounds_to_1():
    """To say b costs nothing, and to say a costs the row's 1e-20 at the other leaf. So a row of b is right."""
    tree = ptree.build(ptree.dataset([["p"], ["q"]], ["a", "b"], [1, 1e-20]), ptree.Options(costs={("a", "b"): 0}))
    held = ptree.dataset([[None]], ["b"], discrete=[0])
    assert losses_by_alpha(tree, held, np.array([-1.0]), "error")[0].tolist() == [0]
