"""The JavaScript example is written from the specification and the protocol alone, and must conform."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parent.parent / "examples" / "javascript"

pytestmark = pytest.mark.skipif(shutil.which("node") is None and "CI" not in os.environ, reason="needs node")


def conform(*flags, folder=EXAMPLE):
    """The exit code, and the outcome of each case."""
    command = [sys.executable, "-m", "ptree", "conform", "--quiet", "--json", "-", "--timeout", "30", *flags]
    run = subprocess.run([*command, "--", "node", folder / "adapter.js"], capture_output=True, text=True, check=False)
    assert run.stdout, run.stderr
    return run.returncode, json.loads(run.stdout)["cases"]


def assert_all_pass(*flags):
    code, cases = conform(*flags)
    assert [case for case in cases if case["outcome"] != "passed"] == []
    assert code == 0


def test_every_vector_and_mixed_options_get_the_canonical_answer():
    assert_all_pass("--canonical", "--generated", "200")


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_each_algorithm_conforms(algorithm):
    assert_all_pass("--algorithm", algorithm, "--only", "generated/*", "--generated", "60", "--seed", "1")


def test_numeric_targets_get_the_canonical_answer_under_each_criterion():
    also = [f"--also={name}" for name in ("absolute_error", "poisson", "min_branch_rows")]
    assert_all_pass("--algorithm", "regression", *also, "--canonical", "--generated", "120")


@pytest.mark.parametrize("weight", [1e-10, 1e-100])
def test_gain_ratio_of_a_very_light_branch(weight):
    case = {
        "id": "light-branch",
        "task": "scores",
        "options": {
            "criterion": "gain_ratio",
            "discrete": "multiway",
            "average_gain_filter": False,
            "max_depth": None,
            "min_branch_weight": 0,
            "min_gain": 0,
            "min_split_rows": 1,
        },
        "features": [{"name": "x", "kind": "continuous"}],
        "classes": ["a", "b"],
        "rows": [[0], [1], [1]],
        "labels": ["a", "a", "b"],
        "weights": [weight, 1, 2],
        "test": {"kind": "threshold", "feature": "x", "threshold": 0.5},
    }
    assert_all_pass("--case", json.dumps(case))


def test_a_copy_that_forgets_the_known_share_fails(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "copy")
    source = (folder / "grow.js").read_text(encoding="utf-8")
    (folder / "grow.js").write_text(source.replace("gain = known_share * ", "gain = "), encoding="utf-8")
    code, cases = conform("--only", "build/known-share/id3", folder=folder)
    assert (code, [case["outcome"] for case in cases]) == (1, ["wrong"])
