"""Generated cases, capability switches, and the judging of each task."""

import json
from collections import Counter
from functools import cache

import pytest
from attrs import evolve

import ptree
from ptree.conformance.cases import TASKS
from ptree.conformance.generating import generated
from ptree.conformance.generating.margins import is_clear
from ptree.conformance.offer import Offer
from ptree.conformance.protocol import from_document, to_line, vector_cases, vector_documents
from ptree.conformance.results import judged
from ptree.conformance.selection import Selection
from tests import naive
from tests.conformance.catalogue.expected import expected

VECTORS = {case.id: case for case in vector_cases()}


@cache
def cases(offer=None, seed=0, count=150):
    return list(filter(None, (plan.make() for plan in generated(offer or Offer(), seed, count))))


def test_a_seed_gives_the_same_cases_however_many_are_asked_for():
    assert cases(count=30) == cases()[:30]
    assert not {case.rows for case in cases(count=30)} & {case.rows for case in cases(seed=1, count=30)} - {()}


def test_a_case_survives_the_wire():
    assert {case.task for case in cases()} == set(TASKS)
    assert [from_document(json.loads(to_line(case))) for case in cases()] == [
        evolve(case, optional=False) for case in cases()
    ]


def test_exact_arithmetic_finds_the_cases_clear_and_passes_them():
    for case in (case for case in cases() if len(case.rows) <= 16):
        document = json.loads(to_line(case))
        assert naive.clear(expected, document), case.id
        assert judged(case, expected(document), {"canonical": True}).outcome == "passed", case.id


@pytest.mark.parametrize(("change", "usable"), [(0, True), (1e-11, False), (1e-8, True)])
def test_a_case_at_the_edge_of_the_tolerance_is_not_used(change, usable):
    case = VECTORS["build/threshold-tie/id3"]
    first, *rest = case.rows
    assert is_clear(evolve(case, rows=(evolve(first, weight=1 + change), *rest))) == usable


@pytest.mark.parametrize(("algorithm", "kind"), [(ptree.ID3, "discrete"), (ptree.CART, "continuous")])
def test_a_plain_learner_gets_many_cases_and_only_what_it_offers(algorithm, kind):
    lacks = {"gaps", "weights", "limits", "many_classes", "extremes", "discrete", "continuous"} - {kind}
    plans = Selection(offer=Offer(algorithm, ("build",), frozenset(lacks)), count=60).plans()
    sent = [json.loads(to_line(case)) for plan in plans if (case := plan.make())]
    kinds = Counter(document["id"].split("/")[0] for document in sent)
    assert kinds["build"] >= 15
    assert kinds["generated"] >= 58
    for document in sent:
        assert {feature["kind"] for feature in document["features"]} == {kind}
        assert set(document["weights"]) == {1}
        assert len(document["classes"]) <= 2
        assert not any(None in row for row in document["rows"] + document["queries"])
        assert ptree.Options(**document["options"]) == algorithm


@pytest.mark.parametrize(
    ("lacks", "gone", "kept"),
    [
        ("extremes", "build/close-large-values/id3", "build/awkward-text/id3"),
        ("awkward-text", "build/awkward-text/id3", "build/close-large-values/id3"),
        ("gaps", "predict/gap", "predict/unseen-value"),
        ("unseen-values", "predict/unseen-value", "predict/gap"),
        ("one-class", "build/one-class/id3", "build/identical-rows/id3"),
        ("zero-weights", "build/zero-weight/id3", "build/weights-choose-the-label/id3"),
        ("empty-columns", "build/column-of-gaps/id3", "build/gap-by-share/id3"),
    ],
)
def test_a_switch_removes_only_what_it_must(lacks, gone, kept):
    sent = {plan.id for plan in Selection(offer=Offer(without=frozenset([lacks])), count=0).plans()}
    assert (gone in VECTORS, gone in sent, kept in sent) == (True, False, True)


def test_unseen_values_are_generated_for_a_learner_without_missing_values():
    offer = Offer(tasks=("predict",), without=frozenset(["gaps"]))
    cells = {cell for case in cases(offer, count=20) for query in case.queries for cell in query}
    assert ("unseen" in cells, None in cells) == (True, False)


def test_the_deep_case_is_sent_only_on_request():
    (plan,) = Selection(deep=True, only=("generated/deep/*",)).plans()
    assert len(plan.make().rows) == 3000
    with pytest.raises(ptree.PtreeError, match="no case"):
        Selection(only=("generated/deep/*",)).plans()


def test_a_limit_that_the_caller_sets_is_in_every_case():
    offer = Offer(evolve(ptree.C45, min_branch_weight=2), ("build",))
    sent = list(filter(None, (plan.make() for plan in Selection(offer=offer, count=30).plans())))
    assert len(sent) > 60
    assert {case.options.min_branch_weight for case in sent} == {2}


@pytest.mark.parametrize("task", TASKS[1:])
def test_another_vectors_answer_is_not_accepted(task):
    """Among vectors that share features and classes, so that the form of the answer is no clue."""
    same = [case for case in vector_cases() if case.task == task]
    results = {case.id: vector_documents()[case.id]["expected"] for case in same}
    pairs = [(one, other) for one in same for other in same if one.schema == other.schema]
    outcomes = Counter(judged(one, results[other.id], {"canonical": True}).outcome for one, other in pairs)
    assert outcomes["wrong"]
    assert outcomes["passed"] <= sum(results[one.id] == results[other.id] for one, other in pairs)


STUMP = [
    {"kind": "threshold", "feature": "A", "threshold": 2.5, "children": [1, 2], "counts": [1, 1]},
    {"kind": "leaf", "label": "+", "counts": [0, 1]},
    {"kind": "leaf", "label": "-", "counts": [1, 0]},
]


@pytest.mark.parametrize(
    ("name", "answer", "outcome"),
    [
        ("build/one-cut/id3", {"tree": {"classes": ["-", "+"], "nodes": STUMP}}, "passed"),
        ("build/one-cut/id3", {"tree": {"nodes": STUMP}}, "wrong"),
        ("build/one-cut/id3", {"tree": {"A": {"<=1": "+", ">1": "-"}}}, "passed"),
        ("build/one-cut/id3", {"tree": {"A": {"<=4": "+", ">4": "-"}}}, "wrong"),
        ("build/one-cut/id3", {"tree": {"Z": {"<=1": "+", ">1": "-"}}}, "malformed"),
        ("build/one-cut/id3", {"tree": {"nodes": [STUMP[0] | {"children": [0, 0]}]}}, "malformed"),
        ("build/one-cut/id3", {"tree": {"A": {"1": "+", "4": "-"}}}, "malformed"),
        ("build/numbers-as-categories/id3", {"tree": {"A": {"<=1": "+", ">1": "-"}}}, "malformed"),
        ("build/one-cut/id3", {"tree": None}, "malformed"),
        ("build/one-cut/id3", {"tree": {}}, "malformed"),
        ("build/query-at-the-threshold/id3", {"tree": {"A": {"<=1": "+", ">1": "-"}}, "labels": list("-+-")}, "passed"),
        ("build/query-at-the-threshold/id3", {"tree": {"A": {"<=2": "+", ">2": "-"}}, "labels": list("-+-")}, "wrong"),
        ("build/labels-that-read-alike/id3", {"error": "1 and '1' read the same"}, "skipped"),
        ("scores/perfect/id3", {"scores": {"gain": 1 - 1e-10}}, "passed"),
        ("scores/perfect/id3", {"scores": {"gain": 1 - 1e-8}}, "wrong"),
        ("scores/perfect/id3", {"scores": {"gain": float("nan")}}, "malformed"),
        ("scores/perfect/id3", {"scores": {"Gain": 1}}, "malformed"),
        ("partition/gap-in-thirds", {"branches": [[1, 1, 0, 0.667], [0, 0, 1, 0.333]]}, "wrong"),
        ("partition/gap-in-thirds", {"branches": [[1, 1, 0, 2 / 3]]}, "malformed"),
        ("predict/blend-ties", {"labels": ["-"]}, "passed"),
        ("predict/gap", {"labels": ["-"], "probabilities": [[0, 1]]}, "wrong"),
        ("predict/gap", {"labels": []}, "malformed"),
        ("predict/gap", {}, "malformed"),
        ("cost_complexity_path/no-negative-alpha", {"alphas": [0, -1e-17]}, "wrong"),
    ],
)
def test_judging(name, answer, outcome):
    assert judged(VECTORS[name], answer).outcome == outcome
