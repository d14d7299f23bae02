"""The audit of whole models: single trees, forests and GradientBoosting."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.datasets import load_diabetes, load_wine

import ptree
from ptree.oracle.contracts import shortcuts
from ptree.peers.sklearn import clearing, tree_audit
from tests.peers.sklearn import planted
from tests.peers.sklearn.models import FAMILIES, random_case, unfitted

needs_1_9 = pytest.mark.skipif(
    tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 9), reason="older versions have other rules, and faults"
)
X, y = planted.table(np.random.default_rng(0), regression=False, missing=False)
DATA = ptree.dataset(X, y)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("load", [load_wine, load_diabetes])
def test_default_settings_pass_on_public_tables(family, load):
    frame, target = load(return_X_y=True, as_frame=True)
    model = unfitted(family, load is load_diabetes).fit(frame, target)
    result = ptree.peers.audit(model, ptree.dataset(frame.iloc[:, ::-1], target, regression=load is load_diabetes))
    assert result.ok, result


@needs_1_9
@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 160), marks=pytest.mark.live)], ids=str)
def test_random_settings_pass_on_random_tables(seeds):
    for seed in seeds:
        result = ptree.peers.audit(*random_case(seed, most_rows=100))
        assert result.ok, (seed, str(result))


@needs_1_9
@pytest.mark.parametrize("seeds", [range(10), pytest.param(range(10, 40), marks=pytest.mark.live)], ids=str)
def test_clearing_nodes_in_bulk_changes_no_finding(seeds, monkeypatch):
    monkeypatch.setattr(tree_audit, "MOST_FINDINGS", 10**6)
    monkeypatch.setattr(shortcuts, "SHORTLIST_CELLS", 0)
    wrong = [{"max_features": None, "min_samples_leaf": 1}, {"min_samples_leaf": 2}, {"min_impurity_decrease": 0.003}]
    cases = [(*random_case(seed, most_rows=40), wrong[seed % 3]) for seed in seeds]
    quick = [ptree.peers.audit(model, data, **params).findings for model, data, params in cases]
    monkeypatch.setattr(clearing.Clearing, "cleared", lambda self, routed: np.zeros(len(routed.size), bool))
    assert [ptree.peers.audit(model, data, **params).findings for model, data, params in cases] == quick
    assert any(quick)
    assert not all(quick)


@pytest.mark.live
@pytest.mark.parametrize("fault", planted.FAULTS)
def test_planted_faults_are_caught(fault):
    assert planted.outcome(fault, "RandomForest", seed=0) == "fail"
    if fault is not planted.fewer_features:  # that shows only after an unlucky draw, and small trees make few draws
        assert planted.outcome(fault, "GradientBoosting", seed=0) == "fail"


@pytest.mark.parametrize(
    ("family", "fault"),
    [("ExtraTree", planted.leaf), ("DecisionTree", planted.threshold), ("ExtraTree", planted.missing_direction)],
)
def test_a_fault_in_a_single_tree_is_caught(family, fault):
    assert planted.outcome(fault, family, seed=3) == "fail"


def test_a_threshold_that_moves_no_training_row_is_a_fault():
    model = unfitted("DecisionTree", False).fit([[1], [3]], [0, 1])
    model.tree_.threshold[0] = 2.5
    assert "not midway" in str(ptree.peers.audit(model, ptree.dataset([[1], [3]], [0, 1])))


def test_a_split_must_beat_all_the_other_features_of_some_draw():
    """The three features are perfect, good and poor. The poor one wins only if it is drawn alone."""
    rows, labels = np.array([[0, 0, 0], [0, 0, 0], [0, 0, 1], [1, 0, 0], [1, 1, 1], [1, 1, 1]]), [0, 0, 0, 1, 1, 1]
    for feature in range(3):
        model = unfitted("DecisionTree", False, max_depth=1).fit(rows * np.eye(3)[feature], labels)
        passes = [ptree.peers.audit(model, ptree.dataset(rows, labels), max_features=k).ok for k in (1, 2, 3)]
        assert passes == [k <= 3 - feature for k in (1, 2, 3)]


def test_constant_features_do_not_excuse_a_leaf():
    rows, labels = np.array([[0, 0, 0], [0, 0, 1]]), [0, 1]
    model = unfitted("DecisionTree", False, max_features=1).fit(rows * 0, labels)
    assert [each.kind for each in ptree.peers.audit(model, ptree.dataset(rows, labels)).findings] == ["should_split"]


@needs_1_9
def test_the_known_fault_of_extra_trees_passes_with_a_note():
    rows, labels = [[1], [np.nan]] * 50, [0, 1] * 50
    model = unfitted("ExtraTrees", False, n_estimators=10).fit(rows, labels)
    result = ptree.peers.audit(model, ptree.dataset(rows, labels))
    lone_leaves = sum(tree.get_depth() == 0 for tree in model.estimators_)
    assert result.ok
    assert [note.count for note in result.notes if "one value and missing values" in note.message] == [lone_leaves]


@pytest.mark.parametrize("family", ["RandomForest", "GradientBoosting"])
@pytest.mark.parametrize(("rows", "labels"), [(X[:, ::-1], y), (X, y[::-1]), (X[:200], y[:200]), (X[::-1] * 2, y)])
def test_another_table_is_named_as_the_likely_cause(family, rows, labels):
    result = ptree.peers.audit(unfitted(family, False).fit(X, y), ptree.dataset(rows, labels))
    assert result.outcome == "fail"
    assert "the table is not the one" in str(result)


def test_a_column_that_looks_like_an_id_is_audited():
    frame = pd.DataFrame({"id": np.arange(300), "x": X[:, 0]})
    assert ptree.peers.audit(unfitted("RandomForest", False).fit(frame, y), ptree.dataset(frame, y)).ok


@pytest.mark.parametrize(
    ("family", "regression", "params"),
    [
        ("GradientBoosting", False, {"subsample": 0.5}),
        ("GradientBoosting", False, {"n_iter_no_change": 2, "random_state": None, "min_samples_leaf": 0.1}),
        ("GradientBoosting", True, {"loss": "huber"}),
        ("RandomForest", True, {"monotonic_cst": [1] + [0] * 8}),
    ],
)
def test_a_setting_that_cannot_be_replayed_is_named_and_the_limits_are_still_checked(family, regression, params):
    model, data = unfitted(family, regression, **params).fit(X, y), ptree.dataset(X, y, regression=regression)
    result = ptree.peers.audit(model, data)
    assert result.outcome == "undecided"
    assert next(iter(params)) in result.undecided[0]
    assert ptree.peers.audit(model, data, max_depth=1).outcome == "fail"
    assert ptree.peers.audit(model, ptree.dataset(X[:100], y[:100], regression=regression)).outcome == "fail"


def test_pruning_with_random_thresholds_is_undecided_unless_a_split_should_have_gone():
    model = unfitted("ExtraTree", False, ccp_alpha=0.01).fit(X, y)
    result = ptree.peers.audit(model, DATA)
    assert (result.outcome, "ccp_alpha" in str(result)) == ("undecided", True)
    assert ptree.peers.audit(model, DATA, ccp_alpha=0.1).outcome == "fail"


@pytest.mark.parametrize("regression", [False, True])
def test_the_rows_that_early_stopping_holds_out_are_found_again(regression):
    model = unfitted("GradientBoosting", regression, n_iter_no_change=2).fit(X, y)
    assert ptree.peers.audit(model, ptree.dataset(X, y, regression=regression)).ok


@pytest.mark.parametrize("loss", ["log_loss", "exponential", "squared_error", "absolute_error", "quantile"])
def test_a_wrong_step_or_starting_value_is_caught_under_each_loss(loss):
    regression = "error" in loss or loss == "quantile"
    target = X[:, 0] + X[:, 1] if regression else y
    model = unfitted("GradientBoosting", regression, loss=loss, max_depth=1).fit(X, target)
    data = ptree.dataset(X, target, regression=regression)
    assert ptree.peers.audit(model, data).ok
    model.estimators_[-1, 0].tree_.value[1] += 0.5
    assert [each.where[:6] for each in ptree.peers.audit(model, data).findings] == ["tree 2"]
    model.init_.fit(X[:20], target[:20] + 1 if regression else [0] * 19 + [1])
    assert "starting value" in ptree.peers.audit(model, data).findings[0].message


def test_trees_from_two_calls_of_fit_keep_their_own_parameters():
    model = unfitted("RandomForest", False, max_depth=2, warm_start=True).fit(X, y)
    assert ptree.peers.audit(model.set_params(n_estimators=5, max_depth=4).fit(X, y), DATA).ok


@pytest.mark.parametrize("params", [{"max_dept": 3}, {"max_depth": 0}, {"max_features": 1.5}, {"criterion": "best"}])
def test_a_bad_parameter_is_refused_by_name(params):
    with pytest.raises(ptree.PtreeError, match=next(iter(params))):
        ptree.peers.audit(unfitted("RandomForest", False, max_depth=2).fit(X, y), DATA, **params)


def test_reordered_rows_are_named_as_a_cause_under_bootstrap():
    X = np.random.default_rng(0).normal(size=(50, 2))
    model = unfitted("RandomForest", regression=True).fit(X, X[:, 0])
    result = ptree.peers.audit(model, ptree.dataset(X[::-1], X[::-1, 0], regression=True))
    assert result.outcome == "fail"
    assert "the rows are in another order" in str(result)
