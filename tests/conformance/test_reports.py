"""What a report says of a run: every kind of failure, worst first; a grade for each topic; advice that holds."""

import json
import runpy
from functools import partial
from pathlib import Path

import pytest
from attrs import evolve

import ptree
from ptree.conformance.generating.margins import is_clear
from ptree.conformance.offer import Offer
from ptree.conformance.reporting import files, text
from ptree.conformance.running import Run
from ptree.conformance.selection import Selection
from ptree.testing import check_learner
from ptree.testing.checking import ask

from . import students
from .learner import answer

pytestmark = pytest.mark.slow

TUTORIAL = runpy.run_path(str(Path(__file__).parents[2] / "examples/adapter.py"))["answer"]
PLAIN_ID3 = {"continuous", "gaps", "weights", "limits"}
PLAIN_NUMBERS = {"discrete", "gaps", "weights", "limits"}
SPELL = text.Spelling(lambda failure, settings: "again", lambda need: f"no {need}", str)


def report(learner, algorithm=ptree.ID3, without=("limits",), count=0, tasks=("build",), shrink=0, **more):
    selection = Selection(offer=Offer(algorithm, tasks, frozenset(without)), count=count, **more)
    return Run(ask=partial(ask, learner), selection=selection, timeout=60, shrink_seconds=shrink).report()


def faulty(fault):
    return partial(answer, fault=fault)


def grades(found):
    return {topic: grade.result for topic, grade in found.topics.items()}


def test_two_exceptions_stay_two_kinds_and_shrinking_keeps_each():
    def learner(case):
        if len(case["rows"]) > 3:
            raise KeyError(case["rows"][0][0])
        raise IndexError(f"row {len(case['rows'])} is missing")

    found = report(learner, without=PLAIN_ID3 | {"awkward-text"}, shrink=60)
    assert {group.fault.theirs: len(group.failures[0].smallest.case.rows) for group in found.groups} == {
        "KeyError": 4,
        "IndexError row missing": 2,
    }
    assert sum(len(group.failures) for group in found.groups) == found.counts["crashed"]


@pytest.mark.parametrize("threshold", ["inf", "nan"])
def test_a_threshold_that_is_no_number_is_called_so(threshold):
    tree = {"feature": 0, "threshold": float(threshold), "left": "+", "right": "-"}
    (group,) = report(lambda case: tree, only=("build/one-cut/id3",)).groups
    assert text.describe(group).endswith(f"must be a finite number, not {threshold}")


def test_errors_that_quote_the_learners_own_data_are_one_kind():
    def learner(case):
        raise ValueError(f"cannot split {dict.fromkeys(['one', 'two', 'three'][: len(case['rows']) % 4])}")

    assert len(report(learner, without=PLAIN_ID3).groups) == 1


def test_a_switch_is_suggested_for_a_feature_that_is_lacking_and_not_for_a_fault():
    def learner(case):
        return 1 / 0 if case["id"] == "build/booleans/id3" else TUTORIAL(case)

    assert "If that is not offered" not in text.to_text(report(learner, without=PLAIN_ID3), SPELL)
    assert "add no gaps" in text.to_text(report(TUTORIAL, without=PLAIN_ID3 - {"gaps"}, count=10), SPELL)


def test_a_wrong_label_comes_first_though_its_case_has_another_fault_above_it():
    def learner(case):
        """It splits once, on the first feature, and a leaf takes its first row's class."""
        return {
            case["features"][0]["name"]: {
                row[0]: y for row, y in zip(case["rows"][::-1], case["labels"][::-1], strict=True)
            }
        }

    found = report(learner, evolve(ptree.ID3, max_depth=1), without=PLAIN_ID3, count=40, shrink=0.5)
    assert [group.fault.kind for group in found.groups][:2] == ["wrong_label", "not_best"]
    assert {each.original.case.id for each in found.groups[0].failures} & {
        each.original.case.id for each in found.groups[1].failures
    }
    first_screen = text.to_text(found, SPELL).split("\n\n")[0].splitlines()[1:]
    assert [int(line.split()[0]) for line in first_screen] == [len(group.failures) for group in found.groups]
    assert "the label should be" in text.to_text(found, SPELL).split("WRONG")[1]


def test_the_purpose_of_a_vector_is_not_offered_as_the_cause():
    said = text.to_text(report(lambda case: case["classes"][0], only=("build/one-cut/id3",)), SPELL)
    assert "WRONG: build/one-cut/id3\n\n  at the root: this leaf should be split" in said
    assert "many reasons. It was written to show:\n  The threshold is the midpoint.\n\n  To replay it:" in said


def test_a_report_prints_as_its_verdict():
    found = check_learner(TUTORIAL, "id3", only="build/second-column-best/*")
    assert (str(found), repr(found)) == ("PASS: 1 passed", "<Report: PASS: 1 passed>")


def test_a_pass_says_what_was_never_checked():
    found = report(TUTORIAL, without=PLAIN_ID3)
    unchecked = {topic for topic, result in grades(found).items() if result != "passed"}
    assert unchecked == {"thresholds", "missing values", "weights", "prediction", "pruning"}
    assert text.to_text(found, SPELL).count("never checked") == 5
    assert json.loads(files.to_json(found, SPELL))["topics"]["prediction"] == {
        "result": "unchecked",
        "passed": 0,
        "failed": 0,
        "hidden": 0,
    }


@pytest.mark.parametrize(
    ("fault", "topic"),
    [
        ("no known-share factor", "missing values"),
        ("midpoint overflows", "thresholds"),
        ("empty leaf takes the first class", "labels"),
        ("nodes of two rows are leaves", "stops"),
        ("less-than caption", "prediction"),
    ],
)
def test_a_fault_fails_its_own_topic_and_no_other(fault, topic):
    assert [each for each, result in grades(report(faulty(fault))).items() if result == "failed"] == [topic]


def test_a_topic_that_another_fault_hides_is_not_passed():
    found = grades(report(faulty("entropy of column names"), count=20, exclude=("*/textbook/*",)))
    assert (found["scores"], found["missing values"], found["labels"]) == ("failed", "unchecked", "passed")


def test_a_minimum_weight_gets_its_setting_and_no_switch():
    def learner(case):
        return answer(case | {"options": case["options"] | {"min_branch_weight": 2}})

    found = report(learner, without=("limits", "extremes"), count=30)
    assert found.found[:2] == ({"min_branch_weight": 2}, ())
    assert "If that is not offered" not in text.to_text(found, SPELL)


def test_a_setting_that_explains_only_the_failures_is_not_suggested():
    """Each table that float32 spoils gives a leaf, as `max_depth` 0 would."""
    assert report(faulty("values in float32")).found.conventions == {"float32": True}


def test_a_task_that_the_learner_does_not_know_is_sent_once():
    found = report(TUTORIAL, without=PLAIN_ID3, count=60, tasks=("build", "scores", "predict"))
    assert (found.unknown_tasks, found.counts["skipped"], found.ok) == (("scores", "predict"), 2, True)


def test_tables_that_a_learner_refuses_can_be_declared():
    def learner(case):
        assert len(case["classes"]) > 1
        return answer(case)

    with pytest.raises(AssertionError, match=r"check_learner\(\.\.\., refuses=\['one-class'\]\)"):
        check_learner(learner, "id3", only="build/one-*")
    assert check_learner(learner, "id3", only="build/one-*", refuses=["one-class"]).ok
    with pytest.raises(ptree.PtreeError, match="did you mean 'one-class'"):
        check_learner(learner, refuses=["one_class"])


def test_a_borrowed_vector_can_be_a_known_failure_and_an_entry_for_no_case_is_refused():
    def learner(case):
        return answer(case) if len(case["classes"]) > 1 else 1 / 0

    check = partial(check_learner, learner, evolve(ptree.ID3, min_gain=0.01), only="*/one-c*")
    assert check(known_failures={"generated/borrowed/one-class": "refused"}).ok
    with pytest.raises(ptree.PtreeError, match="no vector has the id 'build/one-class/id3' among those"):
        check(known_failures={"build/one-class/id3": "refused"})


def test_a_learners_less_than_is_shown_as_it_wrote_it():
    nodes = [{"kind": "threshold", "feature": "A", "threshold": 24, "operator": "<", "children": [1, 2]}]
    nodes += [{"kind": "leaf", "label": "+"}, {"kind": "leaf", "label": "-"}]
    said = text.to_text(report(lambda case: {"nodes": nodes}, only=("build/one-cut/id3",)), SPELL)
    assert "A < 24" in said
    assert "23.9" not in said


def test_an_unstated_less_than_passes_and_a_failure_says_that_it_was_guessed():
    run = partial(report, algorithm=evolve(ptree.ID3, max_depth=1), without=PLAIN_NUMBERS, count=60)
    assert run(students.less_than_stump).ok
    worst = run(partial(students.less_than_stump, impurity=lambda rows: -students.entropy(rows)), count=0)
    assert 'give it an "operator"' in text.to_text(worst, SPELL)


def test_a_threshold_is_shown_in_full_where_its_short_form_would_mislead():
    said = text.to_text(report(lambda case: case["labels"][0], only=("build/large-integers/id3",)), SPELL)
    assert "With all their digits, the tests are A <= 9007199254740992" in said


def test_a_table_that_rounding_would_decide_is_never_a_failure():
    selection = Selection(offer=Offer(tasks=("build",)), only=("generated/near-ties/*", "generated/limits/*"))
    plan = next(plan for plan in selection.plans() if not is_clear(plan.draft()))
    (result,) = report(lambda case: 1 / 0, None, without=(), count=1000, only=(plan.id,)).results
    assert result.case == plan.make() != plan.draft()
