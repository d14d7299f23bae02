import re
from functools import partial

import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import ptree
from ptree.estimator import TreeClassifier
from ptree.testing import check_classifier, check_regressor
from tests.peers.sklearn.compare import needs_1_9

from . import models

FEW = {"only": "generated/[smu]*", "generated": 40, "timeout": 60}


@pytest.mark.parametrize(
    ("check", "model", "algorithm", "left_out"),
    [
        (check_classifier, models.ArrayCart, "cart", "weights discrete gaps"),
        (check_classifier, models.WeightedCart(), "cart", "gaps"),
        (check_classifier, models.ListId3, "id3", "weights continuous gaps"),
        (check_classifier, models.ColumnCart, "cart", "weights discrete gaps"),
        (check_classifier, models.TextId3, "id3", "weights continuous gaps"),
        (check_classifier, models.OneRowId3, "id3", "weights continuous gaps"),
        (check_classifier, models.FrameId3, "id3", "weights continuous gaps"),
        (check_classifier, lambda: models.Figure42(), "id3", "weights continuous gaps"),
        (check_classifier, TreeClassifier, "cart", ""),
        (check_regressor, models.ArrayRegressor, "regression", "weights discrete gaps"),
        pytest.param(check_regressor, DecisionTreeRegressor, "regression", "discrete", marks=needs_1_9),
    ],
)
def test_a_right_model_passes_on_all_that_it_takes(check, model, algorithm, left_out, caplog):
    assert check(model, algorithm, **FEW).counts["passed"] >= 8
    assert re.findall(r"(\w+)=False", caplog.text) == left_out.split()


@pytest.mark.parametrize(
    ("check", "model", "algorithm"),
    [
        (check_classifier, models.UnweightedBranches(99), "cart"),
        (check_classifier, models.OneSide(99), "cart"),
        (check_classifier, models.ErrorForGini(99), "cart"),
        (check_classifier, models.FirstLabel(99), "cart"),
        (check_classifier, models.UnweightedEntropies, "id3"),
        (check_regressor, models.DeviationForVariance(99), "regression"),
    ],
)
def test_a_faulty_model_fails_with_a_call_that_replays_it(check, model, algorithm):
    with pytest.raises(AssertionError, match="no right tree makes these predictions") as failure:
        check(model, algorithm, only="generated/[smu]*", max_failures=1, shrink_seconds=0, timeout=60)
    (name,) = re.findall(r"WRONG: (\S+)", str(failure.value))
    assert f"{check.__name__}(..., " in str(failure.value)
    with pytest.raises(AssertionError, match="0 passed, 1 wrong"):
        check(model, algorithm, only=name, shrink_seconds=0, timeout=60)


@pytest.mark.parametrize("model", [models.SwappedWeights, models.FirstColumnOnly, models.OneSide])
def test_a_faulty_model_of_numbers_is_not_thought_to_take_categories(model, caplog):
    assert check_classifier(model, only="build/one-cut/*").ok
    assert caplog.messages == [
        "check_classifier assumes weights=False, discrete=False, gaps=False, "
        "because the model does not seem to take weights or discrete features or missing values"
    ]


def test_an_answer_that_is_no_class_is_shown():
    class Shares(models.ArrayCart):
        def leaf(self, y):
            return 0.75

    with pytest.raises(AssertionError, match=r"the answer is 'no class: 0\.75'"):
        check_classifier(Shares, only="build/one-cut/*")


def test_a_second_limit_is_found_though_the_first_leaves_many_tables_unchecked():
    with pytest.raises(AssertionError, match=re.escape("conventions={'min_split_rows': 9, 'max_depth': 2}")):
        check_classifier(models.CautiousCart(2), generated=30, extremes=False, shrink_seconds=0, timeout=60)


def test_a_depth_limit_is_passed_on_and_checked():
    assert check_classifier(models.ArrayCart, only="build/depth-1/*").ok
    with pytest.raises(AssertionError, match="1 wrong"):
        check_classifier(lambda max_depth: models.ArrayCart(max_depth + 1), only="build/depth-1/*")


@pytest.mark.parametrize(
    ("model", "switches", "conventions"),
    [
        (DecisionTreeClassifier, {"only": "generated/extreme*", "generated": 200, "gaps": False}, {"float32": True}),
        pytest.param(  # earlier versions have real faults with missing values
            DecisionTreeClassifier, {"only": "generated/extreme*", "generated": 200}, {"float32": True}, marks=needs_1_9
        ),
        pytest.param(
            DecisionTreeClassifier,
            {"only": "generated/divided*", "generated": 100, "gaps": True},
            {"missing_policy": "learned"},
            marks=needs_1_9,
        ),
        (DecisionTreeClassifier(max_depth=1), {"only": "generated/medium/*", "generated": 100}, {"max_depth": 1}),
    ],
)
def test_scikit_learn_passes_with_the_conventions_that_the_message_names(model, switches, conventions):
    check = partial(check_classifier, model, "cart", **switches, shrink_seconds=0, timeout=60)
    with pytest.raises(AssertionError, match=re.escape(f"check_classifier(..., conventions={conventions})")):
        check()
    assert check(conventions=conventions).ok


def test_a_declared_policy_for_missing_values_is_never_replaced_by_an_assumed_one(caplog):
    few = {"only": "generated/divided*", "generated": 50, "shrink_seconds": 0, "timeout": 60}
    with pytest.raises(AssertionError):
        check_classifier(DecisionTreeClassifier, conventions={"missing_policy": "divide"}, **few)
    assert "assumes missing_policy" not in caplog.text


@pytest.mark.parametrize(
    ("model", "algorithm", "switches", "message"),
    [
        (dict, "cart", {}, "needs the methods fit and predict"),
        (None, "cart", {}, "needs the methods fit and predict"),
        (lambda rate: models.ArrayCart(), "cart", {}, "cannot make a model"),
        (models.ArrayCart, "sklearn", {}, "id3, c45, cart"),
        (models.ArrayCart, "regression", {}, "is for check_regressor"),
        (models.ArrayCart, "cart", {"tasks": ["predict"]}, "only asked to fit and predict"),
    ],
)
def test_bad_input_gets_a_clear_error(model, algorithm, switches, message):
    with pytest.raises(ptree.PtreeError, match=message):
        check_classifier(model, algorithm, **switches)
