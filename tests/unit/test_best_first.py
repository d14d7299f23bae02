"""Which leaves are split when a tree may have only so many (rule 18)."""

from functools import cache
from math import log

import pytest
from attrs import evolve

import ptree
from ptree import Options
from ptree.growing.best_first import priorities
from tests import naive
from tests.golden.figures import words
from tests.support import assert_same_tree, naive_case, refusal

ID3 = ptree.learner(ptree.ID3)


@cache
def limited(criterion, unit):
    targets = [unit * y for y in (1, 2, 4, 3, 40, 47, 41, 60)]
    data = ptree.dataset([[x] for x in range(8)], targets, [9, 5, 7, 9, 1, 1, 2, 1], regression=True)
    options = Options(criterion=criterion, max_leaves=4)
    return data, options, naive.build(naive_case(data, options))


@pytest.mark.parametrize("grow", [ptree.build, ptree.grow])
@pytest.mark.parametrize("unit", [1, 2.0**-70])
@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
def test_the_leaves_of_a_regression_tree_compete_by_the_loss_that_they_save(criterion, unit, grow):
    data, options, expected = limited(criterion, unit)
    assert_same_tree(grow(data, options), expected)


@pytest.mark.parametrize(
    ("criterion", "of_node", "of_root"),
    [
        ("squared_error", 2, 70),
        ("absolute_error", 2, 12),
        ("poisson", log(1 / 2) + 3 * log(3 / 2), log(1 / 5) + 3 * log(3 / 5) + 4 * log(4 / 5) + 12 * log(12 / 5)),
    ],
)
def test_a_priority_is_a_share_of_the_loss_at_the_root(criterion, of_node, of_root):
    """A score of 1/2 saves half of the loss of the node, which has the targets 1 and 3."""
    data = ptree.dataset([[1], [2], [3], [4]], [1, 3, 4, 12], regression=True)
    steps = ptree.learner(Options(criterion=criterion))
    root = ptree.Node(steps.prepare(data))
    node, _ = steps.partition(root, ptree.ThresholdTest("x0", 2.5))
    assert priorities(root)(node, 0.5) == pytest.approx(0.5 * of_node / of_root)


@pytest.mark.parametrize("grow", [ptree.build, ptree.grow])
@pytest.mark.parametrize(("max_leaves", "size"), [(2, 1), (3, 4)])
def test_a_split_with_too_many_branches_is_not_made(grow, max_leaves, size):
    assert ptree.size(grow(words("pa qb rc"), Options(max_leaves=max_leaves))) == size


def test_a_learner_chooses_only_once_at_each_node():
    asked = []

    def choose(node, batches):
        asked.append(node.path)
        return ID3.choose(node, batches)

    ptree.build(words("1a 2b 3b 4a"), evolve(ID3, choose=choose, max_leaves=3))
    assert asked == [(), (1,)]


def test_a_learner_needs_a_whole_number_of_leaves():
    message = refusal(ptree.grow, words("1a 2b"), evolve(ID3, max_leaves=0))
    assert message == "max_leaves must be None or a whole number, 1 or more, not 0"
