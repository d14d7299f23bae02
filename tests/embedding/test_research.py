"""The examples in examples/research, against results that do not come from them."""

import numpy as np
import pytest
from attrs import evolve

import ptree
from examples.research.edit import ask_instead
from examples.research.forest import grow_forest, predict
from examples.research.minimum_error import prune_minimum_error
from examples.research.tsallis import tsallis
from tests.embedding.penguins import PATH
from tests.support import chain

PENGUINS = ptree.read_csv(PATH, "species")


@pytest.mark.parametrize(("q", "criterion"), [(2, "gini"), (1.001, "gain")])
def test_tsallis_meets_gini_and_entropy(q, criterion):
    ours, known = (evolve(ptree.CART, criterion=each, max_depth=3) for each in (tsallis(q), criterion))
    assert ptree.build(PENGUINS, ours) == ptree.build(PENGUINS, known)


@pytest.mark.parametrize(
    ("left", "right", "size"),
    [
        ("aaaa", "bbbb", 3),  # as a leaf 8 x 5/10, as a split 2 x 4 x 1/6
        ("aaab", "aaab", 1),  # as a leaf 8 x 3/10, as a split 2 x 4 x 2/6
    ],
)
def test_minimum_error_pruning_by_hand(left, right, size):
    tree = ptree.build(ptree.dataset([[0]] * 4 + [[1]] * 4, list(left + right)))
    pruned = prune_minimum_error(tree)
    assert (ptree.size(tree), ptree.size(pruned), pruned.counts) == (3, size, tree.counts)


def test_a_fold_takes_any_depth():
    assert prune_minimum_error(chain(3000)).weight == 3001


def test_an_edited_tree_is_counted_afresh():
    data = ptree.textbook.load("weather-numeric")
    tree = ptree.build(data)
    edited = ask_instead(tree, [2], "temperature", 77, data)
    # The sunny days: 69 yes, 72 no, 75 yes | 80 no, 85 no.
    assert [(each.label, each.counts) for each in edited.children[2].children] == [("yes", (1, 2)), ("no", (2, 0))]
    assert edited.children[:2] == tree.children[:2]


def test_the_forest_is_the_same_in_parallel_and_predicts_well():
    pairs = np.arange(344) // 2 % 2 == 0  # single rows alternate between the sexes
    training, held_out = PENGUINS.take(pairs), PENGUINS.take(~pairs)
    forest = grow_forest(training, trees=6, seed=1, jobs=2)
    assert forest == grow_forest(training, trees=6, seed=1, jobs=1)
    assert len(set(forest)) == 6
    assert np.mean(np.array(predict(forest, held_out)) == held_out.labels) > 0.9
