"""A learner knows which of its steps are the textbook's."""

import pickle
from functools import partial, wraps

import pytest
from attrs import evolve

import ptree

CART, ID3 = ptree.learner(ptree.CART), ptree.learner(ptree.ID3)
STEPS = ["stop", "candidates", "score", "choose", "partition", "leaf", "prepare"]


def test_an_unchanged_learner_has_its_options():
    assert pickle.loads(pickle.dumps(CART)).textbook_options() == ptree.CART
    assert evolve(CART, max_leaves=3).textbook_options() == evolve(ptree.CART, max_leaves=3)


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


def test_a_step_in_the_place_of_another_counts_as_changed():
    assert evolve(CART, score=CART.choose).textbook_options("score") is None
    assert evolve(CART, stop=CART.leaf).textbook_options("stop", "score") is None
