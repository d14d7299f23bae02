"""Which of a node's candidates a ruling keeps, and how it finds a tree's test among them."""

from itertools import product

import numpy as np
import pytest
from attrs import evolve

import ptree
from ptree.oracle.contracts.ruling import MOST_KEPT, pairing, ruling
from ptree.oracle.contracts.textbook import contract_of
from ptree.spec.partition import Node
from ptree.tree.questions import NO_BRANCH, ThresholdTest
from tests.oracle.tables import table

CART = contract_of(ptree.CART)
# The cut after the first row is the best, and each later cut gains less than the one before.
FALLING = ptree.dataset([[x] for x in range(60)], ["+"] + ["-"] * 59)
LEVEL = ptree.dataset([[x // 2] for x in range(120)], list("+-") * 60)


def thresholds(batches):
    return [batch.test(i).threshold for batch in batches for i in range(len(batch.score))]


def test_of_many_candidates_the_best_ones_and_the_trees_own_are_kept():
    kept = ruling(CART, Node(FALLING), ThresholdTest("x0", 50.25))
    assert thresholds(kept.batches) == [x + 0.5 for x in [*range(MOST_KEPT), 50]]
    assert kept.listed == (("x0", 59),)


def test_all_the_candidates_are_kept_on_request():
    assert thresholds(ruling(CART, Node(FALLING), keep_all=True).batches) == [x + 0.5 for x in range(59)]


def test_a_learner_that_chooses_by_its_own_rule_sees_all_the_candidates():
    def last(node, batches):
        *_, batch = batches
        return ptree.Choice(batch.test(len(batch.score) - 1), batch.score[-1])

    mine = evolve(ptree.learner(ptree.CART), choose=last)
    assert ruling(contract_of(mine), Node(FALLING)).choice.test == ThresholdTest("x0", 58.5)


@pytest.mark.parametrize(("data", "tolerance"), [(LEVEL, 1e-12), (FALLING, 0.1)])
def test_every_candidate_that_ties_with_the_best_is_kept(data, tolerance):
    winners = ruling(CART.with_tolerance(tolerance), Node(data)).winners()
    assert thresholds(winners) == [x + 0.5 for x in range(59)]


def test_a_learners_own_choice_is_right_in_another_form_whatever_score_it_reports():
    data, cart = table("1+ 3-"), ptree.learner(ptree.CART)
    mine = evolve(cart, choose=lambda node, batches: cart.choose(node, batches)._replace(score=7))
    assert ptree.audit({"A": {"<=1": "+", ">1": "-"}}, data, mine).ok


def groups(branches):
    """The rows of each branch."""
    return {branch: [row for row, each in enumerate(branches) if each == branch] for branch in branches}


def test_branches_are_paired_exactly_if_they_hold_the_same_rows():
    for first, second in product(product([NO_BRANCH, 0, 1, 2], repeat=3), repeat=2):
        ours, theirs = groups(first), groups(second)
        is_alike = ours.pop(NO_BRANCH, []) == theirs.pop(NO_BRANCH, []) and [*ours.values()] == [*theirs.values()]
        expected = dict(zip(ours, theirs, strict=True)) if is_alike else None
        assert pairing(np.array(first), np.array(second)) == expected, (first, second)
