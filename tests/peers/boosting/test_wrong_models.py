"""A model fails if its library could not have trained it with those parameters on that table."""

import numpy as np
import pytest

import ptree
from ptree.peers import audit
from ptree.peers.loading import read
from tests.peers.boosting import planted
from tests.peers.boosting.generated import LIBRARIES, model_of

X, y, _ = planted.table(np.random.default_rng(11))
X, y = X[:300, :4], y[:300] * 1.0
DATA = ptree.dataset(X, y, regression=True)


@pytest.mark.parametrize(("library", "fault"), planted.CASES)
def test_a_planted_fault_is_caught(library, fault):
    """A few faults give a tree that is just as right, such as a threshold that divides the same rows."""
    assert any(planted.is_caught(library, fault, seed) for seed in range(2))


@pytest.mark.parametrize(
    ("library", "name", "one", "other", "common"),
    [
        *[(library, "learning_rate", 0.3, 0.3001, {}) for library in LIBRARIES],
        *[(library, "max_depth", 2, 3, {}) for library in LIBRARIES],
        *[(library, "reg_lambda", 1, 1.01, {}) for library in LIBRARIES[:3]],
        *[(library, "reg_alpha", 0, 0.01, {}) for library in LIBRARIES[:3]],
        *[(library, "max_delta_step", 0, 0.3, {}) for library in LIBRARIES[:3]],
        *[(library, "colsample_bytree", 0.5, 1, {}) for library in LIBRARIES[:3]],
        ("hist", "gamma", 1, 8, {}),
        ("hist", "min_child_weight", 1, 6, {}),
        ("hist", "max_leaves", 6, 7, {"grow_policy": "lossguide"}),
        ("hist", "grow_policy", "lossguide", "depthwise", {"max_leaves": 7}),
        ("lightgbm", "min_split_gain", 1, 8, {}),
        ("lightgbm", "min_child_samples", 10, 20, {}),
        ("lightgbm", "num_leaves", 6, 7, {}),
        ("sklearn", "l2_regularization", 1, 1.01, {}),
        ("sklearn", "min_samples_leaf", 10, 20, {}),
        ("sklearn", "max_leaf_nodes", 6, 7, {}),
    ],
)
def test_a_wrong_parameter_fails_either_way(library, name, one, other, common):
    for true, wrong in (one, other), (other, one):
        model = model_of(library, True, 4, **common, **{name: true}).fit(X, y)
        assert audit(model, DATA).ok
        assert audit(model, DATA, **{name: wrong}).outcome == "fail"


@pytest.mark.parametrize(("library", "limit"), [("lightgbm", "num_leaves"), ("sklearn", "max_leaf_nodes")])
def test_a_tree_that_is_not_grown_best_first_fails(library, limit):
    """Best first, the upper half of the rows would get three of the four leaves."""
    rows, target = np.arange(240.0)[:, None], np.repeat([0.0, 0, 1, 1, 100, 120, 140, 160], 30)
    model = model_of(library, True, 1, max_depth=2).fit(rows, target)
    result = audit(model, ptree.dataset(rows, target, regression=True), max_depth=99, **{limit: 4})
    assert [each.rule for each in result.findings] == ["18.2"]


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_wrong_table_is_named_as_the_likely_cause(library):
    model = model_of(library, True, 2).fit(X, y)
    for rows, target, weights in (X[:, ::-1], y, None), (X, y[::-1], None), (X[1:], y[1:], None), (X, y, 1 + y**2):
        report = str(audit(model, ptree.dataset(rows, target, weights, regression=True)))
        assert report.startswith("FAIL")
        assert "the table is not the one that the model was fitted on" in report
        assert len(report.splitlines()) <= 24


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_later_fault_is_reported_at_its_tree_and_node(library):
    model = model_of(library, True, 3).fit(X, y)
    leaf = int(np.flatnonzero(read(model).trees[2].left < 0)[0])
    result = audit(planted.edited(model, library, 2, leaf, "value", lambda value: value * 1.001), DATA)
    assert [each.ok for each in result.trees] == [True, True, False]
    assert [(each.kind, each.where) for each in result.findings] == [("wrong_label", f"tree 2, node {leaf}")]
    assert "Likely causes" not in str(result)


@pytest.mark.parametrize(
    ("library", "params"), [("hist", {"subsample": 0.5}), ("lightgbm", {"subsample": 0.5, "subsample_freq": 1})]
)
def test_under_row_sampling_a_leaf_must_still_be_within_the_range_of_its_rows(library, params):
    model = model_of(library, True, 2, **params).fit(X, y)
    leaf = int(np.flatnonzero(read(model).trees[1].left < 0)[0])
    assert audit(planted.edited(model, library, 1, leaf, "value", lambda value: value + 10), DATA).outcome == "fail"


def test_feature_sampling_is_listed_as_left_to_chance():
    result = audit(model_of("hist", True, 2, colsample_bytree=0.75, colsample_bynode=0.7).fit(X, y), DATA)
    assert result.ok
    assert result.chance == ("which 3 of 4 features each tree draws", "which 2 of 3 features each node draws")


@pytest.mark.parametrize("library", LIBRARIES[1:])
def test_bad_input_is_refused_with_its_cause(library):
    model, classifier = model_of(library, True, 1).fit(X, y), model_of(library, False, 1).fit(X, (y > 0) * 1)
    for arguments, params, message in [
        ((model_of(library, True, 1), DATA), {}, "fitted"),
        ((model, X), {}, "expected a Dataset"),
        ((model, ptree.dataset(X[:, :2], y, regression=True)), {}, "4 features, but the data has 2"),
        ((model, ptree.dataset(X, np.where(y > 0, "up", "down"))), {}, "predicts a number"),
        ((classifier, ptree.dataset(X, np.digitize(y, [0, 1]))), {}, "has the class 2"),
        ((model, DATA), {"depth": 2}, "depth is not a parameter"),
        ((model, DATA), {"learning_rate": "fast"}, "learning_rate"),
    ]:
        with pytest.raises(ptree.PtreeError, match=message):
            audit(*arguments, **params)


def test_a_changed_private_interface_is_refused(monkeypatch):
    booster, histogram = (model_of(library, True, 1).fit(X, y) for library in ("lightgbm", "sklearn"))
    monkeypatch.delattr("lightgbm.Dataset._dump_text")
    del histogram._bin_mapper
    for model in booster, histogram:
        with pytest.raises(ptree.PtreeError, match="this version of"):
            audit(model, DATA)
