"""The adapters of examples/adapters/, and the faults of docs/faults.md. `make learners` runs those of libraries."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ptree.cli import main

ROOT = Path(__file__).parents[2]
ADAPTERS = ROOT / "examples/adapters"
PAGE = (ROOT / "docs/faults.md").read_text("utf-8").partition("\n## Converters\n")[0]  # `make converters` runs the rest
COMMANDS = re.findall(r"```sh\n(.*?)```\n```text\n(.*?)```", PAGE, re.DOTALL)

on_demand = pytest.mark.skipif("LEARNERS" not in os.environ, reason="needs the libraries: make learners")


def conform(learner, *flags, **variables):
    command = [ADAPTERS / "run", learner, "--quiet", "--json", "-", "--shrink-seconds", "0", *flags]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | variables, check=False).stdout)


@pytest.mark.parametrize("name", ["figure_4_2.py", "id3_every_attribute.py"])
def test_the_textbooks_id3_passes_with_no_switch_beyond_what_it_offers(name):
    offers = ["--algorithm", "id3", "--only-discrete", "--no-gaps", "--no-weights", "--preset-options"]
    cases = ["--only", "build/*", "--only", "generated/uneven-offers/*", "--generated", "200"]
    assert main(["conform", *offers, *cases, "--", sys.executable, str(ADAPTERS / name)]) == 0


@on_demand
@pytest.mark.parametrize(("command", "printed"), COMMANDS, ids=range(len(COMMANDS)))
def test_each_command_shows_its_fault(tmp_path, command, printed):
    installed = Path(os.environ["LEARNERS"])
    paths = {"PATH": f"{installed / 'bin'}:{os.environ['PATH']}", "NODE_PATH": str(installed / "node_modules")}
    done = subprocess.run(command, shell=True, cwd=tmp_path, env=os.environ | paths, capture_output=True, text=True)
    assert done.stdout == printed, done.stderr


@on_demand
@pytest.mark.parametrize(
    ("learner", "vector", "kind"),
    [
        ("decision-tree", "first-row-outvoted", "wrong_label"),
        ("ml-cart", "cut-after-a-mixed-value", "should_split"),
        ("ml-cart", "gain-equals-the-parents", "should_split"),
        ("opencv", "three-classes-two-values", "crashed"),
        ("opencv", "purest-value-alone", "not_best"),
        ("imodels", "shares-of-a-mixed-leaf", "wrong_prediction"),
        ("chefboost", "line-break-in-a-value", "crashed"),
        ("weka-reptree", "midpoint-overflows", "malformed"),
        ("weka-randomtree", "midpoint-overflows", "malformed"),
        ("weka-simplecart", "midpoint-overflows", "crashed"),
        ("lightgbm", "gain-only-below", "should_split"),
    ],
)
def test_each_fault_fails_its_vector(learner, vector, kind):
    assert [each["kind"] for each in conform(learner, "--only", f"*/{vector}*")["kinds"]] == [kind]


@on_demand
@pytest.mark.parametrize(
    ("learner", "kind"),
    [
        ("decision-tree", "wrong_label"),
        ("ml-cart", "not_best"),
        ("opencv", "crashed"),
        ("imodels", "wrong_prediction"),
        ("chefboost", "crashed"),
        ("weka-reptree", "crashed"),  # below the midpoint that overflows, the tree has no end
        ("lightgbm", "should_split"),
    ],
)
def test_the_true_fault_comes_first_and_no_convention_is_offered_for_it(learner, kind):
    report = conform(learner, "--generated", "300")
    assert (report["kinds"][0]["kind"], report["found"]) == (kind, None)


RIGHT = {
    "sklearn": {"missing_policy": "learned", "float32": True},
    "xgboost": {"missing_policy": "learned", "float32": True, "tolerance": 1e-6, "min_split_weight": 1e-6},
    "ydf": {"missing_policy": "impute", "impute_unweighted": True, "discrete": "ordered_subset"}
    | {"float32": True, "tolerance": 1e-6},
    # Its faults with huge numbers and with weights of 0 are left out.
    "weka-reptree --refuses huge-numbers --refuses zero-weights": (
        {"missing_in_gain": True, "min_gain": 1e-6, "min_split_weight": 1e-6}
    ),
}


@on_demand
@pytest.mark.parametrize("flags", RIGHT)
def test_a_right_library_passes_with_missing_values(flags):
    report = conform(*flags.split())
    assert (report["ok"], report["topics"]["missing values"]["result"]) == (True, "passed")


@on_demand
@pytest.mark.parametrize("flags", RIGHT)
def test_its_conventions_are_found_unaided(flags):
    found = conform(*flags.split(), UNAIDED="1")["found"]
    assert (found["conventions"], found["kinds"]) == (RIGHT[flags], [])
