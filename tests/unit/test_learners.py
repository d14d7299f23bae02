"""A learner knows which of its steps are the textbook's, and a mistake in any other is reported by its name."""

import pickle
from functools import partial, wraps

import numpy as np
import pytest
from attrs import evolve

import ptree
from tests.golden.figures import words
from tests.support import refusal

CART, ID3 = ptree.learner(ptree.CART), ptree.learner(ptree.ID3)
STEPS = ["stop", "candidates", "score", "choose", "partition", "leaf", "prepare"]


def test_an_unchanged_learner_has_its_options():
    assert pickle.loads(pickle.dumps(CART)).textbook_options() == ptree.CART
    assert evolve(CART, max_leaves=3).textbook_options() == evolve(ptree.CART, max_leaves=3)
    assert evolve(CART, max_leaves=3).textbook_options("score") == evolve(ptree.CART, max_leaves=3)


@pytest.mark.parametrize("name", STEPS)
@pytest.mark.parametrize("wrap", [partial, lambda step: wraps(step)(lambda *arguments: step(*arguments))])
def test_a_wrapped_step_counts_as_changed(name, wrap):
    mine = evolve(CART, **{name: wrap(getattr(CART, name))})
    assert mine.textbook_options() is None
    assert mine.textbook_options(*set(STEPS) - {name}) == ptree.CART


def test_a_borrowed_step_keeps_its_own_options():
    mine = evolve(CART, score=ID3.score)
    assert mine.textbook_options("score") == ptree.ID3
    assert mine.textbook_options("score", "choose") is None


def test_a_borrowed_score_decides_the_split():
    all_tied = ptree.learner(ptree.Options(criterion=lambda shares: 0))
    for mine in evolve(CART, score=all_tied.score), evolve(CART, score=all_tied.score, choose=all_tied.choose):
        assert ptree.build(words("1a 2a 3b"), mine).threshold == 1.5


@pytest.mark.parametrize("grow", [ptree.build, ptree.grow])
def test_choose_never_sees_a_candidate_that_scores_minus_infinity(grow):
    seen = []

    def choose(node, batches):
        seen.extend(batch.test(i).threshold for batch in batches for i in range(len(batch.score)))

    grow(words("1a 2b 3a 4b"), evolve(CART, score=lambda *_: np.array([0, -np.inf, 0]), choose=choose))
    assert seen == [1.5, 3.5]


def test_a_step_in_the_place_of_another_counts_as_changed():
    assert evolve(CART, score=CART.choose).textbook_options("score") is None
    assert evolve(CART, stop=CART.leaf).textbook_options("stop", "score") is None


DATA = ptree.dataset([[i % 7, "pqr"[i % 3]] for i in range(3000)], [i % 5 < 2 for i in range(3000)])
CUT = ptree.ThresholdTest("x0", 2.5)
WRONG_ANSWERS = {
    "stop": [DATA.weights > 0],
    "candidates": [None, 3, [CUT], "ab"],
    "score": [None, "high", 1.0, [None] * 6, ["1"] * 6, {}],
    "choose": [
        CUT,
        (CUT, 1.0),
        0,
        ptree.Choice("x0", 1.0),
        ptree.Choice(CUT, None),
        ptree.Choice(ptree.ThresholdTest("x9", 1), 1.0),
        ptree.Choice(ptree.DiscreteTest("x1", (("z",), None)), 1.0),
    ],
    "partition": [None, [], [None], [[0], [1]], ptree.partition(DATA, CUT)],
    "leaf": [None, True, 0.5],
    "prepare": [None, [[1]]],
}


@pytest.mark.parametrize("grow", [ptree.build, ptree.grow])
@pytest.mark.parametrize("name", STEPS)
def test_a_step_that_gives_the_wrong_type_is_named(grow, name):
    for answer in WRONG_ANSWERS[name]:
        assert refusal(grow, DATA, evolve(CART, **{name: lambda *_, answer=answer: answer})).startswith(f"{name} ")
    assert refusal(grow, DATA, evolve(CART, **{name: 3})) == f"the learner's {name} must be a function, not 3"


def far_cuts(node, feature):
    for batch in CART.candidates(node, feature):
        yield evolve(batch, test=lambda _: ptree.ThresholdTest("x0", 99))


@pytest.mark.parametrize("grow", [ptree.build, ptree.grow])
@pytest.mark.parametrize("max_leaves", [None, 4])
@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("choose", lambda node, _: ptree.Choice(ptree.ThresholdTest("x0", 99 + node.depth), 1)),
        ("partition", lambda node, test: [node, None]),
        ("candidates", far_cuts),
    ],
)
def test_a_split_that_never_shrinks_its_node_is_refused(grow, max_leaves, name, step):
    assert f"its {name} step" in refusal(grow, DATA, evolve(CART, max_leaves=max_leaves, **{name: step}))


def test_a_few_splits_that_shrink_nothing_are_allowed():
    def choose(node, batches):
        return ptree.Choice(ptree.ThresholdTest("x0", 99), 0) if node.depth < 5 else None

    assert ptree.depth(ptree.build(DATA, evolve(CART, choose=choose))) == 5


def test_one_such_split_for_each_feature_and_a_hundred_more_are_allowed():
    def stalling(splits):
        choice = ptree.Choice(ptree.ThresholdTest("A", 99), 0)
        return evolve(CART, candidates=lambda *_: [], choose=lambda node, _: choice if node.depth < splits else None)

    assert ptree.depth(ptree.grow(words("1a 2b"), stalling(101))) == 101
    assert "its candidates or choose step keeps giving a split" in refusal(ptree.grow, words("1a 2b"), stalling(102))


def test_stop_says_whether_the_rows_have_one_class_or_one_value():
    tables = words("1a 2a"), ptree.dataset([[1], [2]], [5, 5], regression=True)
    assert [CART.stop(ptree.Node(data)).reason for data in tables] == [
        "its rows have one class",
        "its rows have one value",
    ]


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("stop", np.array([1, 0]), "stop must give one true or false answer, not array([1, 0])"),
        ("candidates", 3, "candidates must give a list of Candidates, not 3"),
        ("candidates", [3], "candidates must give only Candidates, not 3"),
        ("choose", 3, "choose must give a Choice(test, score) or None, not 3"),
        (
            "choose",
            ptree.Choice(ptree.DiscreteTest("A", (("p", "z"), None)), 1.0),
            "choose gave a test that cannot be used: feature 'A' has no value 'z'",
        ),
        ("partition", 3, "partition must give a Node or None for each of the test's 2 branches, not 3"),
        ("leaf", 3, "leaf must give a Leaf, not 3"),
        ("prepare", 3, "prepare must give a Dataset, not 3"),
    ],
)
def test_a_wrong_answer_is_shown_beside_what_was_expected(name, answer, message):
    assert refusal(ptree.grow, words("pa qb"), evolve(CART, **{name: lambda *_: answer})) == message


def test_stop_may_answer_with_an_array_of_one():
    assert ptree.size(ptree.grow(words("1a 2b 3a"), evolve(CART, stop=lambda node: np.array([node.depth == 1])))) == 3


def test_learners_are_equal_if_their_options_are():
    again = ptree.learner(evolve(ptree.CART))
    assert (again == CART, hash(again) == hash(CART)) == (True, True)
    assert CART.score not in (ID3.score, CART.choose, partial(CART.score.func, ptree.CART))
