"""Conventions are declared, or found from the answers; and none is found for a learner that only has a fault."""

import json
import shlex
import sys
from functools import partial
from pathlib import Path

import pytest

import ptree
from ptree.cli import main
from ptree.conformance.diagnosis import diagnosed
from ptree.conformance.needs import needs
from ptree.conformance.offer import Offer
from ptree.conformance.protocol import to_document
from ptree.conformance.report import Report
from ptree.conformance.results import judged
from ptree.conformance.running import Run
from ptree.conformance.selection import Selection
from ptree.testing import check_learner
from ptree.testing.checking import ask
from tests.peers.sklearn.compare import needs_1_9

from . import students
from .learner import HARD_INPUTS, MISTAKES, ONLY_CANONICAL, TASKS, UNLISTED, answer

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
OFFER = Offer(tasks=TASKS)

ARE_CONVENTIONS = {
    "no average-gain filter": {"average_gain_filter"},
    "values in float32": {"float32"},
    "nodes of two rows are leaves": {"min_split_rows"},
    "hidden depth limit": {"max_depth"},
    "small gains stop": {"min_gain"},
    "feature used once a path": {"reuse_continuous"},
}
"""The faults of the catalogue that are just what some convention says."""

CAUSES = {
    MISTAKES[1]: ["row_counts"],
    MISTAKES[2]: ["weights_reset"],
    MISTAKES[3]: ["rounded_shares"],
    MISTAKES[4]: ["shares_of_whole_node"],
    MISTAKES[10]: ["one_side_only"],
    MISTAKES[11]: ["worst_split"],
    "no known-share factor": ["no_known_share"],
    "gaps left out of the intrinsic value": ["intrinsic_value_of_known"],
    "intrinsic value never reset": ["intrinsic_value_not_reset"],
    "impurities added without weights": ["unweighted_branches"],
    "cut chosen by ratio": ["cut_by_ratio"],
    "max_depth off by one": ["max_depth_too_deep"],
}
"""The faults of the catalogue that are known mistakes."""

QUICK = ["values in float32", "max_depth off by one"]
TEMPTING = ["values within 1e-5 merged", "last cut skipped", "no known-share factor", "filter is strict"]
"""They look like float32, a minimum size, a policy for missing values and a wider tolerance."""


def run(learner, algorithm, without, count, exclude=("*/long/*", "*/close-counts/*", "*/textbook/*")):
    selection = Selection(offer=Offer(algorithm, ("build",), frozenset(without)), count=count, exclude=exclude)
    return Run(ask=partial(ask, learner), selection=selection, timeout=60, shrink_seconds=0).report()


@pytest.mark.parametrize(
    ("student", "algorithm", "lacks", "conventions", "refused"),
    [
        (
            students.shallow_cart,
            ptree.CART,
            ["discrete", "weights", "limits"],
            {"max_depth": 5, "min_branch_rows": 2, "min_gain": 0.01, "missing_policy": "majority"},
            set(),
        ),
        (
            students.mitchells_id3,
            ptree.ID3,
            ["continuous"],
            {"min_split_rows": 3, "missing_policy": "majority", "missing_in_gain": True},
            {"limits", "weights"},
        ),
        (
            students.mean_filling_id3,
            ptree.ID3,
            ["discrete", "weights", "limits"],
            {"missing_policy": "impute", "reuse_continuous": False, "min_branch_rows": 3, "stop_at_small_branch": True},
            {"empty-columns"},
        ),
    ],
)
def test_a_students_conventions_are_found_together(student, algorithm, lacks, conventions, refused):
    found = run(student, algorithm, [*lacks, "extremes"], 120).found
    assert (found.conventions, set(found.without), found.report.failures) == (conventions, refused, ())


def test_no_policy_is_found_for_a_learner_whose_missing_values_just_compare_false():
    found = run(students.unaware_of_gaps, ptree.ID3, ["discrete", "extremes"], 60).found
    assert (found.conventions, found.without) == ({}, ("limits", "weights"))
    assert all("gaps" in group.only_with for group in found.report.groups)


def test_the_report_leads_with_a_command_that_passes(capsys):
    adapter = [sys.executable, str(HERE / "learner.py"), "nodes of two rows are leaves"]
    flags = "-a cart --task build --generated 0 --shrink-seconds 0"
    assert main(["conform", *flags.split(), "--", *adapter]) == 1
    title, command, *_ = capsys.readouterr().out.splitlines()
    assert title.startswith("Conventions explain all")
    assert "--algorithm cart --task build --generated 0 --min-split-rows 2 -- " in command
    assert main(shlex.split(command)[1:]) == 0


def test_a_fault_is_shown_under_the_conventions_which_the_learner_is_not_sent():
    sent = []

    def learner(case):
        sent.append(case["options"])
        return answer(case | {"options": case["options"] | {"max_depth": 1}}, "label by row count")

    with pytest.raises(AssertionError) as failure:
        check_learner(learner, "id3", limits=False, generated=30, shrink_seconds=0.5)
    lead, left, *rest = str(failure.value).split("\n\n")
    assert lead.endswith("check_learner(..., conventions={'max_depth': 1})")
    assert ("wrong label" in left, "should be a split" in left) == (True, False)
    assert any("failure without them" in part and "should be a split" in part for part in rest)
    assert {options["max_depth"] for options in sent} == {None}


def test_early_leaves_are_found_for_a_learner_that_prunes():
    def learner(case):
        discrete = [feature["name"] for feature in case["features"] if feature["kind"] == "discrete"]
        names = [feature["name"] for feature in case["features"]]
        data = ptree.dataset(case["rows"], case["labels"], None, names, discrete, case["classes"])
        return ptree.prune_error_based(ptree.build(data), data, subtree_raising=False)

    found = run(learner, ptree.ID3, ["weights", "limits", "gaps", "extremes"], 40).found
    assert (found.conventions, found.report.failures) == ({"allow_early_leaves": True}, ())


@needs_1_9
def test_scikit_learns_conventions_are_found_and_it_passes_under_them(capsys):
    def conform(*words):
        return main(["conform", "--json", "-", *words]), json.loads(capsys.readouterr().out)

    flags = "-a cart --only-continuous --preset-options --generated 60 --timeout 60 --shrink-seconds 0"
    _, report = conform(*flags.split(), "--", sys.executable, str(HERE.parents[1] / "examples/adapters/for_sklearn.py"))
    assert report["found"]["conventions"] == {"missing_policy": "learned", "float32": True}
    code, report = conform(*shlex.split(report["found"]["command"])[2:])
    assert (code, report["topics"]["missing values"]["result"]) == (0, "passed")


def test_float32_removes_only_the_tables_that_it_cannot_hold():
    def cases(conventions):
        plans = Selection(offer=Offer(ptree.CART, ("build",)).under(conventions), count=0).plans()
        return {plan.id: plan.make() for plan in plans}

    every, kept = cases({}), cases({"float32": True})
    assert (
        every.keys() - kept.keys() == {name for name, case in every.items() if "huge-numbers" in needs(case)} != set()
    )
    assert sum("extremes" in needs(case) for case in kept.values()) > 5
    assert all(to_document(case) == to_document(every[name]) for name, case in kept.items())


def test_a_learner_that_never_divides_a_row_is_given_no_tree_that_does():
    def ids(conventions):
        return {plan.id for plan in Selection(offer=Offer(tasks=("predict",)).under(conventions), count=0).plans()}

    assert {"predict/gap", "predict/two-levels"} - ids({"missing_policy": "majority"}) == {"predict/gap"}
    assert "predict/gap" in ids({"max_depth": 9})


def is_long(config):
    return config.getoption("--hypothesis-profile") == "long"


def pytest_generate_tests(metafunc):
    """The whole catalogue, on a whole run, is for `make test-long`."""
    if "fault" in metafunc.fixturenames:
        faults = [each for each in (*MISTAKES.values(), *HARD_INPUTS, *UNLISTED) if each not in ONLY_CANONICAL]
        metafunc.parametrize("fault", faults if is_long(metafunc.config) else TEMPTING + QUICK)


@pytest.fixture(scope="module")
def right(pytestconfig):
    plans = Selection(offer=OFFER, count=1000 * is_long(pytestconfig)).plans()
    return [judged(case, ask(answer, case, 60)) for case in filter(None, (plan.make() for plan in plans))]


def test_no_convention_excuses_a_fault_and_no_other_mistake_is_blamed(fault, right):
    def again(result):
        given = ask(partial(answer, fault=fault), result.case, 60)
        return result if given.items() <= result.answer.items() else judged(result.case, given)

    report = diagnosed(Report().of(map(again, right)), OFFER)
    assert report.failures
    found = {*report.found.conventions, *report.found.without} if report.found else set()
    assert found == ARE_CONVENTIONS.get(fault, set())
    assert [cause.name for blame in report.blames for cause in blame.causes] == CAUSES.get(fault, [])
