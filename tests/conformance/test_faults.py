"""The proof: every faulty learner is caught, with a small table, and the faultless one is not."""

import os
from functools import cache, partial
from itertools import islice

import pytest

import ptree
from ptree.conformance.protocol import vector_cases
from ptree.conformance.results import judged
from ptree.conformance.running import Run
from ptree.conformance.selection import Selection
from ptree.testing.checking import ask

from .learner import HARD_INPUTS, MISTAKES, ONLY_CANONICAL, TASKS, UNLISTED, answer

pytestmark = pytest.mark.slow

LISTED = (*MISTAKES.values(), *HARD_INPUTS)

FEWEST_ROWS = {
    "values past the eighth ignored": 9,
    "at most 32 cuts": 34,
    "subsets by prefixes despite min_branch_weight": 9,
    "subsets by prefixes despite three classes": 9,
    "hidden depth limit": 32,
    "only the first 100 rows are scored": 101,
}
"""These faults cannot show on a smaller table."""

VECTOR_OF_MISTAKE = {
    1: "build/gap-shares-by-weight/id3",
    2: "build/gap-keeps-its-fraction/id3",
    3: "build/gap-shares-exact/id3",
    4: "build/gap-class-shares/id3",
    5: "build/repeated-values/id3",
    6: "build/small-midpoint/id3",
    7: "build/no-best-column/id3",
    8: "build/empty-branch/id3",
    9: "build/query-at-the-threshold/id3",
    10: "build/second-column-best/cart",
    11: "build/second-column-best/cart",
    12: "build/second-column-best/id3",
    13: "build/average-gain-filter/c45",
    14: "build/constant-column/cart",
    15: "prune_reduced_error/textbook/row-11",
    16: "build/tie-in-another-order/id3",
}


def learner(fault):
    return partial(ask, partial(answer, fault=fault))


@cache
def default_cases():
    """Those of the default run that this learner answers, smallest first, each with the faultless answer."""
    plans = (plan for plan in Selection().plans() if plan.task in TASKS)
    cases = sorted(filter(None, (plan.make() for plan in plans)), key=lambda case: case.size)
    return [(case, learner(None)(case, 60)) for case in cases]


def failures(fault, prefix):
    """Only answers that differ from the faultless one need judging, which is what takes the time."""
    settings = {"canonical": fault in ONLY_CANONICAL}
    for case, right in default_cases():
        if case.id.startswith(prefix):
            given = learner(fault)(case, 60)
            if any(right.get(key) != value for key, value in given.items()) and judged(case, given, settings).failed:
                yield case.id


def smallest_table(fault, name):
    settings = {"canonical": fault in ONLY_CANONICAL}
    run = Run(ask=learner(fault), selection=Selection(only=(name,)), settings=settings, timeout=60, shrink_seconds=60)
    return min((each.smallest.case.rows for each in run.report().failures), key=len)


def test_the_faultless_learner_passes_canonically():
    results = {case.id: judged(case, right, {"canonical": True}) for case, right in default_cases()}
    assert len(results) > 700
    assert {name: result for name, result in results.items() if result.outcome != "passed"} == {}


@pytest.mark.parametrize("fault", [each for each in (*LISTED, *UNLISTED) if each not in FEWEST_ROWS])
def test_generated_cases_alone_catch_the_fault_and_shrink_it(fault):
    sizes = []
    for name in failures(fault, "generated/"):
        sizes.append(len(smallest_table(fault, name)))
        if sizes[-1] <= 8:
            return
    pytest.fail(f"the smallest tables have {sizes} rows")


@pytest.mark.parametrize("fault", FEWEST_ROWS)
def test_generated_cases_catch_a_fault_that_needs_a_large_table(fault):
    sizes = {case.id: len(case.rows) for case, _ in default_cases()}
    assert sizes[next(failures(fault, "generated/"))] >= FEWEST_ROWS[fault]


@pytest.mark.skipif("LONG" not in os.environ, reason="takes minutes: make test-long")
@pytest.mark.parametrize("fault", FEWEST_ROWS)
def test_a_large_table_shrinks_to_about_the_fewest_rows_that_show_the_fault(fault):
    size = len(smallest_table(fault, next(failures(fault, "generated/"))))
    assert FEWEST_ROWS[fault] <= size <= 1.25 * FEWEST_ROWS[fault]


@pytest.mark.parametrize("fault", LISTED)
def test_the_vectors_alone_catch_a_listed_fault(fault):
    assert next(failures(fault, ("build/", "predict/", "prune_reduced_error/")), None)


@pytest.mark.parametrize(("number", "name"), VECTOR_OF_MISTAKE.items())
def test_a_mistake_fails_the_vector_that_was_written_for_it(number, name):
    (case,) = (case for case in vector_cases() if case.id == name)
    assert judged(case, learner(MISTAKES[number])(case, 60), {"canonical": True}).failed


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("subsets by prefixes despite min_branch_weight", "build/subset-many-values-branch-weight"),
        ("subsets by prefixes despite three classes", "build/subset-many-values-three-classes"),
        ("subsets by prefixes without single values", "build/subset-many-values-single"),
        ("min_gain tries the next candidate", "build/min-gain-no-second-try/c45"),
    ],
)
def test_a_subtle_fault_fails_the_vector_that_was_written_for_it(fault, name):
    (case,) = (case for case in vector_cases() if case.id == name)
    assert judged(case, learner(fault)(case, 60), {"canonical": "single" in name}).outcome == "wrong"


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        (MISTAKES[1], "row_counts"),
        ("impurities added without weights", "unweighted_branches"),
        ("intrinsic value never reset", "intrinsic_value_not_reset"),
    ],
)
def test_a_known_mistake_is_named_for_its_own_faulty_learner(fault, name):
    names = set(islice(failures(fault, "generated/"), 8))
    cases = [case for case, _ in default_cases() if case.id in names]
    results = [judged(case, learner(fault)(case, 60)) for case in cases]
    audits = [ptree.audit(each.tree, each.case.data, each.case.options) for each in results]
    assert sum(name in [cause.name for cause in audit.causes] for audit in audits) >= 7


def test_several_generated_cases_catch_a_second_try_at_min_gain():
    assert len(list(failures("min_gain tries the next candidate", "generated/limits/"))) >= 3


def test_the_first_failure_is_fully_shrunk_though_the_time_has_run_out():
    selection = Selection(only=("generated/outer-cuts/*",))
    run = Run(ask=learner("last cut skipped"), selection=selection, timeout=60, shrink_seconds=1e-9)
    first, *others = (failure for group in run.report().groups for failure in group.failures)
    assert (len(first.smallest.case.rows), first.cut_short) == (4, False)
    assert {each.shrunk for each in others} == {None}


@pytest.mark.parametrize("fault", sorted(ONLY_CANONICAL))
def test_another_reading_of_the_literature_is_no_false_alarm(fault):
    cases = [(case, right) for case, right in default_cases()[::4] if case.task == "build"]
    answers = ((case, learner(fault)(case, 60), right) for case, right in cases)
    results = [judged(case, given) for case, given, right in answers if given.get("tree") != right.get("tree")]
    assert results
    assert [result for result in results if result.outcome != "passed"] == []
