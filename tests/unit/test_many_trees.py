"""`build_many` grows one tree for each list of weights."""

from functools import partial

import pytest
from attrs import evolve

import ptree
from ptree import Options
from tests import naive
from tests.golden.figures import words
from tests.support import assert_same_tree, naive_case, refusal

DATA = words("1a 2b 4a 9b ?b")
WEIGHTINGS = [[9, 1, 1, 1, 1], [1, 0, 1, 9, 2]]


@pytest.mark.parametrize(
    "options", [Options(max_depth=1), Options(missing_policy="impute"), Options(reuse_continuous=False)]
)
def test_each_tree_is_that_of_its_own_weights(options):
    for count in range(3):
        trees = ptree.build_many(DATA, WEIGHTINGS[:count], options)
        for tree, weights in zip(trees, WEIGHTINGS[:count], strict=True):
            assert_same_tree(tree, naive.build(naive_case(DATA, options) | {"weights": weights}))


def test_a_learner_keeps_its_own_steps():
    stumps = evolve(ptree.learner(ptree.ID3), stop=lambda node: node.depth == 1)
    assert [ptree.depth(tree) for tree in ptree.build_many(DATA, WEIGHTINGS, stumps)] == [1, 1]


def test_a_numeric_target_gets_regression_trees_by_default():
    data = ptree.dataset([[1], [1]], [0, 4], regression=True)
    assert [tree.label for tree in ptree.build_many(data, [[1, 1], [1, 3]])] == [2, 3]


@pytest.mark.parametrize("grow", [ptree.build, partial(ptree.build_many, weightings=WEIGHTINGS)])
def test_progress_is_reported_for_one_tree_or_for_all_together(grow):
    shares = []
    grow(DATA, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] <= 1


def test_a_row_of_no_weight_cannot_be_given_one():
    assert refusal(ptree.build_many, words("1a 2b 3a", [1, 0, 1]), [[1, 0, 2], [1, 1, 1]]) == (
        "weighting 1: row 1 (counting from 0), column 'weights': it has weight 0 in the data, so is absent"
    )
