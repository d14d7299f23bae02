"""What a report advises: the true cause or convention, and never a switch that only hides a fault."""

import json
import re
import sys
import time
from functools import partial

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import ptree
from ptree import progress
from ptree.cli import main
from ptree.conformance.probes import conflicts
from ptree.estimator import TreeClassifier
from ptree.testing import check_classifier, check_learner, check_regressor
from tests.peers.sklearn.compare import needs_1_9

from . import learner, models, regressor

pytestmark = pytest.mark.slow

QUICK = {"shrink_seconds": 0, "timeout": 60}


def failure(check, *arguments, **switches):
    with pytest.raises(AssertionError) as raised:
        check(*arguments, **QUICK | switches)
    return str(raised.value)


def shifted(error):
    class Shifted(models.ArrayRegressor):
        def leaf(self, y):
            return y.mean() + error

    return Shifted


def test_the_tolerance_of_a_prediction_scales_with_the_targets():
    few = {"only": ["build/*/zeros", "generated/small/*"], "generated": 40}
    assert check_regressor(shifted(1e-15), **few, **QUICK).ok
    assert "no right tree" in failure(check_regressor, shifted(1e-4), **few, max_failures=1)


def test_a_leaf_of_zeros_may_be_off_by_rounding_in_an_audit_too():
    data = ptree.dataset([[1], [2]], [0, 3], names=["A"], regression=True)
    assert [ptree.audit({"A": {"<=1.5": y, ">1.5": 3}}, data).ok for y in (1e-15, 1e-6)] == [True, False]


def test_a_probe_is_shown_with_every_digit():
    class InFloat64(models.ArrayCart):
        def grow(self, X, y, depth):
            return 0, 25.125000000000004, 0, 1

    rows = {"rows": [[25], [25.25]], "labels": list("ab"), "weights": [1, 1]}
    case = {
        "id": "x",
        "task": "build",
        "features": [{"name": "A", "kind": "continuous"}],
        "classes": ["a", "b"],
        **rows,
    }
    case |= {"options": {"criterion": "gini"}, "queries": [[25.125000000000004]]}
    said = failure(check_classifier, InFloat64, conventions={"float32": True}, case=json.dumps(case))
    assert "the answers are b for [25.125000000000004], a for [25.125], but no right tree" in said


@needs_1_9
def test_scikit_learns_way_with_missing_values_is_found_and_checked(caplog):
    few = {"only": ["build/one-cut/cart", "generated/divided-rows/*"], "generated": 40, "discrete": False}
    report = check_classifier(DecisionTreeClassifier, "cart", conventions={"float32": True}, **few, **QUICK)
    assert report.topics["missing values"].passed >= 3
    assert "assumes missing_policy='learned'" in caplog.text
    assert "gaps=False" not in caplog.text


@pytest.mark.parametrize(
    ("check", "model", "levels", "words"),
    [
        (check_classifier, models.ArrayCart, 1, "one level too deep"),
        (check_regressor, models.ArrayRegressor, -1, "one level too soon"),
    ],
)
def test_a_depth_that_is_off_by_one_fails_the_shortest_run_and_is_named(check, model, levels, words):
    said = failure(check, lambda max_depth: model(max_depth + levels), generated=0, only="generated/*")
    assert re.search(f"Likely cause.*\n  max_depth is off by one.*{words}", said)
    assert "limits=False" not in said


def test_a_declared_depth_that_is_off_by_one_is_named():
    said = failure(check_classifier, models.ArrayCart(5), conventions={"max_depth": 4}, generated=0, only="*/depth/*")
    assert "one level too deep" in said


def test_a_model_that_takes_a_limit_and_ignores_it_is_not_told_to_leave_limits_out():
    said = failure(check_classifier, lambda max_depth: models.ArrayCart(99), generated=0, only="generated/*")
    assert ("max_depth are ignored" in said, "limits=False" in said) == (True, False)


def test_early_leaves_are_suggested_only_with_a_caution():
    def stopping(case):
        """Like a learner that tests `if not best_column`, it makes the root a leaf if column 0 is the best."""
        nodes = learner.answer(case)["tree"]["nodes"]
        if nodes[0].get("feature") == case["features"][0]["name"]:
            return max(case["classes"], key=case["labels"].count)
        return {"nodes": nodes}

    plain = {"gaps": False, "weights": False, "limits": False, "extremes": False, "generated": 60}
    _, command, caution = failure(check_learner, stopping, "id3", **plain).splitlines()[:3]
    assert "'allow_early_leaves': True" in command
    assert caution.startswith("Allow early leaves only if your learner prunes.")


def test_minimum_weights_are_found_from_predictions():
    model = TreeClassifier("c45", min_branch_weight=1, min_split_weight=2)
    few = {"only": ["generated/weights/*", "generated/divided-rows/*"], "generated": 200, "extremes": False}
    said = failure(check_classifier, model, "c45", **few)
    assert said.startswith("Conventions explain all")
    assert all(each in said.splitlines()[1] for each in ("'min_branch_weight': 1", "'min_split_weight': 2"))
    assert "gaps=False" not in said
    assert "weights=False" not in said


def test_a_run_goes_on_past_a_learner_that_hangs_on_identical_rows():
    def hanging(case):
        rows = {(*row, y) for row, y in zip(case["rows"], case["labels"], strict=True)}
        time.sleep(60 * (len({row[:-1] for row in rows}) < len(rows)))
        return learner.answer(case)

    plain = {"gaps": False, "weights": False, "limits": False, "only": "generated/small/*", "generated": 150}
    said = failure(check_learner, hanging, "id3", **plain, timeout=0.5)
    assert "Such rows need a leaf" in said
    assert re.search(r"Skipped \d+ build: .* identical rows", said)
    assert "Stopped early" not in said


@pytest.mark.parametrize("criterion", ["poisson", "absolute_error"])
def test_a_known_mistake_is_tried_under_every_criterion(criterion):
    faulty = partial(regressor.answer, fault="variances added unweighted")
    plain = {"gaps": False, "limits": False, "discrete": False, "only": "generated/medium/*", "generated": 80}
    said = failure(check_learner, faulty, "regression", conventions={"criterion": criterion}, **plain)
    assert re.search("Likely cause.*\n.*added up or averaged without their weights", said)


def test_a_run_in_which_a_check_gave_up_is_undecided(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(conflicts, "DEEPEST", 5)
    (script := tmp_path / "adapter.py").write_text(
        f"import json, runpy, sys\npredictions = runpy.run_path({learner.__file__!r})['predictions']\n"
        "for case in map(json.loads, sys.stdin):\n"
        "    print(json.dumps({'id': case['id']} | predictions(case)), flush=True)\n"
    )
    only = ["--only", "build/chain/id3", "--only", "build/one-cut/id3", "--timeout", "60"]
    assert main(["conform", "-q", *only, "--", sys.executable, str(script)]) == 3
    assert capsys.readouterr().out.endswith("UNDECIDED: 1 passed, 1 undecided\n")


def test_a_model_is_given_the_vectors_first():
    assert "WRONG: build/" in failure(check_classifier, models.FirstLabel(99), max_failures=1)


def test_a_model_is_checked_with_a_progress_bar_on_a_terminal(monkeypatch, capsys):
    class Slow(models.ArrayCart):
        def fit(self, X, y):
            time.sleep(0.3 * (len(np.unique(y)) > 1 and len(y) < 5))
            super().fit(X, y)

    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert check_classifier(Slow, only="build/one-cut/*", **QUICK).ok
    assert re.search(r"running the cases: \d+% done", capsys.readouterr().err)
