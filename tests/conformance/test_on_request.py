"""Numeric targets and further options: sent only on request, right by exact arithmetic, and able to catch faults."""

import hashlib
import json
import re
from functools import cache, partial

import pytest
from attrs import evolve

import ptree
from ptree.conformance.cases import TASKS
from ptree.conformance.generating import generated
from ptree.conformance.offer import ON_REQUEST, Offer, requested_by
from ptree.conformance.protocol import (
    from_document,
    options_to_document,
    to_line,
    vector_cases,
    vector_documents,
    vector_files,
)
from ptree.conformance.results import judged
from ptree.conformance.selection import Selection
from ptree.testing import check_learner
from ptree.testing.checking import ask
from tests import naive

from .catalogue.expected import expected
from .regressor import FAULTS, OTHER_READINGS, answer

VECTORS = {case.id: case for case in vector_cases()}
NEW = {
    each["id"]
    for name in ("regression", "options")
    for each in json.loads(vector_files()[f"v2/{name}.json"])["vectors"]
}
CRITERIA = frozenset({"absolute_error", "poisson"})
FOR_CLASSES = Offer(also=frozenset(ON_REQUEST) - CRITERIA)
FOR_NUMBERS = Offer(ptree.REGRESSION, also=frozenset(ON_REQUEST) - {"costs"})


@cache
def cases(offer, count):
    return list(filter(None, (plan.make() for plan in generated(offer, 0, count))))


def vectors_for(offer):
    return {plan.id for plan in Selection(offer=offer).vectors}


def test_a_seed_gives_the_cases_that_it_gave_in_the_first_release():
    lines = (json.loads(to_line(case), parse_float=lambda text: f"{float(text):.9g}") for case in cases(Offer(), 150))
    assert hashlib.sha256(json.dumps(list(lines), sort_keys=True).encode()).hexdigest()[:16] == "702a67ae9caed621"


@pytest.mark.parametrize("algorithm", [None, ptree.ID3, ptree.CART, evolve(ptree.C45, min_branch_weight=2)])
def test_a_learner_that_does_not_ask_gets_no_new_vector(algorithm):
    assert not [name for name in vectors_for(Offer(algorithm)) if name in NEW or "squared_error" in name]


@pytest.mark.parametrize(("peer", "name"), [("sklearn", "max_leaf_nodes"), ("rpart", "maxsurrogate")])
def test_a_peers_later_option_is_sent_only_if_it_is_set(peer, name):
    assert name not in options_to_document(ptree.peers.dialect(peer))
    assert options_to_document(ptree.peers.dialect(peer, **{name: 3}))[name] == 3


def test_every_new_vector_goes_to_a_learner_that_asks():
    multiway = Offer(evolve(ptree.REGRESSION, discrete="multiway"), also=CRITERIA)
    assert NEW - vectors_for(FOR_CLASSES) - vectors_for(FOR_NUMBERS) - vectors_for(multiway) == set()
    assert vectors_for(FOR_NUMBERS) <= NEW


@pytest.mark.parametrize(
    ("offer", "words"),
    [
        (Offer(ptree.REGRESSION), {"squared_error"}),
        (Offer(ptree.CART, also=frozenset(["costs"])), {"costs"}),
        (Offer(evolve(ptree.CART, missing_policy="learned")), {"learned"}),
    ],
)
def test_a_learner_gets_only_what_it_asks_for(offer, words):
    offer = evolve(offer, tasks=("build", "pre_prune"))
    assert {name.split("/")[1] for name in vectors_for(offer) & NEW} == words
    assert set().union(*(requested_by(case.options) for case in cases(offer, 20))) == {
        *requested_by(offer.algorithm),
        *offer.also,
    }


@pytest.mark.parametrize(
    ("algorithm", "name"), [("cart", "poisson"), ("regression", "costs"), ("j48", "costs"), (None, "x")]
)
def test_an_option_that_cannot_apply_is_refused(algorithm, name):
    with pytest.raises(ptree.PtreeError, match=name):
        check_learner(answer, algorithm, also=[name])


@pytest.mark.parametrize("offer", [FOR_CLASSES, FOR_NUMBERS], ids=["classes", "numbers"])
def test_exact_arithmetic_finds_the_cases_clear_and_passes_them(offer):
    small = [case for case in cases(offer, 90) if len(case.rows) <= 12]
    assert set().union(*(requested_by(case.options) for case in small)) >= offer.also
    for case in small:
        document = json.loads(to_line(case))
        assert from_document(document) == evolve(case, optional=False)
        assert naive.clear(expected, document), case.id
        assert judged(case, expected(document), {"canonical": True}).outcome == "passed", case.id


def test_targets_far_from_zero_are_an_extreme():
    def largest(offer):
        return max(abs(row.label) for plan in Selection(offer=offer, count=30).plans() for row in plan.make().rows)

    offer = Offer(ptree.REGRESSION, ("build",))
    assert largest(offer) >= 2**40 > 1e6 >= largest(evolve(offer, without=frozenset(["extremes"])))


@pytest.mark.parametrize("task", [task for task in TASKS if task not in ("partition", "prune_error_based")])
def test_the_answer_under_another_criterion_is_not_accepted(task):
    names = [name for name in NEW if name.startswith(f"{task}/squared_error/")]
    answers = {name: vector_documents()[name.replace("squared", "absolute")]["expected"] for name in names}
    if task == "predict":  # these trees have the same leaves under both
        answers = {name: {"labels": [y + 1e-7 for y in each["labels"]]} for name, each in answers.items()}
    assert "wrong" in {judged(VECTORS[name], each).outcome for name, each in answers.items()}


@pytest.mark.parametrize("fault", [None, *OTHER_READINGS])
def test_a_right_regressor_passes(fault):
    for case in cases(Offer(ptree.REGRESSION, ("build",), also=CRITERIA), 40):
        given = ask(partial(answer, fault=fault), case, 60)
        assert judged(case, given).outcome == "passed", case.id


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_regressor_fails_its_vector_and_a_generated_case(fault):
    def is_wrong(case):
        return judged(case, ask(partial(answer, fault=fault), case, 60)).outcome == "wrong"

    criterion, name = FAULTS[fault]
    assert is_wrong(VECTORS[f"build/{criterion}/{name}"])
    if fault != "values sorted by unweighted mean":  # that one takes hundreds of cases
        plans = generated(Offer(evolve(ptree.REGRESSION, criterion=criterion), ("build",)), 0, 200)
        assert any(map(is_wrong, filter(None, (plan.make() for plan in plans))))


def test_a_failure_shrinks_to_plain_targets_and_replays():
    faulty = partial(answer, fault="unweighted mean")
    with pytest.raises(AssertionError, match=r"A +target +weight\n +\w+ +[01] +[12]\n +\w+ +[01] +[12]\n\n") as failure:
        check_learner(faulty, "regression", only="generated/weights/*", max_failures=1, timeout=60)
    (case,) = re.findall(r"case='(.*)'", str(failure.value))
    with pytest.raises(AssertionError, match="1 wrong"):
        check_learner(faulty, case=case)
