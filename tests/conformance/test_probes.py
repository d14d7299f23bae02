"""Judging by predictions alone. The long proof: `make test-long`."""

import json
import os
import sys
from functools import cache, partial

import pytest

import ptree
from ptree.cli import main
from ptree.conformance.offer import Offer
from ptree.conformance.probes import probed
from ptree.conformance.protocol import from_document, vector_cases
from ptree.conformance.results import judged
from ptree.conformance.selection import Selection
from ptree.testing.checking import ask

from . import disguises, regressor
from .catalogue.notation import CART, ID3, cells, table
from .learner import HARD_INPUTS, MISTAKES, ONLY_CANONICAL, UNLISTED, Learner, predictions

VECTORS = {case.id: case for case in vector_cases()}
CLASSES, NUMBERS = (
    Offer(tasks=("build",)),
    Offer(ptree.REGRESSION, ("build",), also=frozenset({"absolute_error", "poisson"})),
)

on_demand = pytest.mark.skipif("LONG" not in os.environ, reason="takes minutes: make test-long")


@cache
def cases(offer, seed=0, count=1000):
    return list(filter(None, (plan.make() for plan in Selection(offer=offer, seed=seed, count=count).plans())))


def answer(case, fault):
    kind = regressor.Regressor if case.schema.regression else Learner
    return probed(partial(ask, partial(predictions, fault=fault, kind=kind)), case, 60)


@pytest.mark.parametrize(
    ("words", "options", "queries", "labels", "outcome"),
    [
        ("1a 5b", ID3, "1 2 4 5", "abbb", "passed"),  # any threshold
        ("1a 5b", ID3, "1 2 4 5", "aaab", "passed"),
        ("1a 5b", ID3, "1 2 4 5", "abab", "wrong"),  # but only one
        ("ppa qqb", ID3, "pq qp", "ab", "passed"),  # either of two tied features
        ("ppa qqb", ID3, "pq qp", "ba", "passed"),
        ("ppa qqb", CART, "pq qp", "aa", "wrong"),  # but only one
        ("1a 1b 2a 2a 3c", CART | {"max_depth": 1}, "1 2 3", "abc", "wrong"),
        ("1a 1b 2c", ID3, "1 2", "bc", "passed"),  # either of two tied labels
        ("1a 1b 2c", ID3, "1 1", "ab", "wrong"),
        ("ppa pqb qpb qpb qrb", ID3, "pp pq pr", ["a", "b", None], "passed"),  # no branch for r
        ("ppa pqb qpb qpb qrb", ID3, "pp pq pr", ["a", None, "a"], "wrong"),
        ("pa pa pb qb qb ?a", ID3, "p ?", "ab", "passed"),  # a tied blend
        ("pa pa pb qb qb ?b", ID3, "p ?", "aa", "wrong"),
        ("pa qb", ID3, "", "", "skipped"),
        ("pa qa", ID3, "p q", "aa", "skipped"),
        ("11a 22a 33b ?3b 4?b", CART | {"missing_policy": "surrogate"}, "11 33", "ab", "skipped"),
        ("pa qb", ID3, "p q", "a", "malformed"),
    ],
)
def test_one_right_tree_must_give_all_the_answers(words, options, queries, labels, outcome):
    case = from_document({"id": "x", "task": "build", "options": options, **table(words), "queries": cells(queries)})
    assert judged(case, {"labels": list(labels)}).outcome == outcome


def test_a_failure_names_only_the_queries_that_are_in_conflict():
    answers = {"labels": list("+-+-"), "probes": [(1,), (2,), (3,), (4,)]}
    message = judged(VECTORS["build/one-cut/id3"], answers).message
    assert message == (
        "the answers are - for [2], + for [3], but no right tree gives them all; one right tree gives +, -"
    )


def test_no_accepted_tree_is_called_wrong():
    outcomes = [result.outcome for result in map(disguises.checked, range(60)) if result]
    assert outcomes.count("passed") > 50
    assert set(outcomes) <= {"passed", "skipped"}


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=on_demand) for seed in range(10)])
@pytest.mark.parametrize(("offer", "readings"), [(CLASSES, ONLY_CANONICAL), (NUMBERS, regressor.OTHER_READINGS)])
def test_every_right_learner_passes(offer, readings, seed):
    for case in cases(offer, seed):
        for given in {json.dumps(each): each for each in (answer(case, fault) for fault in (None, *readings))}.values():
            assert not judged(case, given).failed, case.id


@on_demand
def test_how_many_faults_are_caught():
    def missed(offer, faults):
        right = {case: answer(case, None) for case in cases(offer)}

        def fails(case, fault):
            return (given := answer(case, fault)) != right[case] and judged(case, given).failed

        return {fault for fault in faults if not any(fails(case, fault) for case in right)}

    faults = {*MISTAKES.values(), *HARD_INPUTS, *UNLISTED} - ONLY_CANONICAL
    assert (len(faults), len(regressor.FAULTS)) == (70, 14)
    unseen = {MISTAKES[15], "unseen value takes the first branch", "empty leaf takes the first class"}
    assert (missed(CLASSES, faults), missed(NUMBERS, regressor.FAULTS)) == (unseen, set())


def test_canonical_predictions_can_be_demanded():
    case = VECTORS["build/feature-tie/id3"]
    results = (judged(case, answer(case, fault), {"canonical": True}) for fault in (None, "last tie wins"))
    assert [each.outcome for each in results] == ["passed", "wrong"]


def test_a_learner_that_throws_only_on_a_new_row_is_unchecked():
    def lookup(case):
        known = dict(zip(map(tuple, case["rows"]), case["labels"], strict=True))
        return {"labels": [known[tuple(row)] for row in case["queries"]]}

    names = "build/second-column-best/id3", "build/one-cut/id3"
    results = (judged(VECTORS[name], probed(partial(ask, lookup), VECTORS[name], 60)) for name in names)
    assert [each.outcome for each in results] == ["skipped", "crashed"]


def test_an_adapter_may_answer_with_labels_alone(tmp_path, capsys):
    (script := tmp_path / "adapter.py").write_text(
        "import json, sys\n"
        "for case in map(json.loads, sys.stdin):\n"
        "    print(json.dumps({'id': case['id'], 'labels': case['labels'][:1] * len(case['queries'])}), flush=True)\n"
    )
    only = ["--only", "build/last-cut/id3", "--only", "build/one-class/id3", "--timeout", "60"]
    assert main(["conform", "-q", *only, "--", sys.executable, str(script)]) == 1
    text = capsys.readouterr().out
    assert "shrunk from 5 rows to 2" in text
    assert "the answer is a, but a right tree gives b" in text
    assert text.endswith("FAIL: 0 passed, 1 skipped, 1 wrong\n")
