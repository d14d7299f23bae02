"""What holds of using any tree: predicting, storing, and leaving inputs alone."""

import copy
import math
import pickle
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ptree
from ptree.testing.strategies import datasets, options, rows, trees
from tests.properties.drawn import any_trees
from tests.support import naive_tree


@st.composite
def trees_and_rows(draw, grown):
    """Rows with gaps and unseen values, and rows on each threshold and just past it."""
    tree = draw(grown)
    X = draw(st.lists(rows(tree.schema), min_size=1, max_size=6))
    for node in ptree.subtrees(tree):
        if isinstance(node, ptree.ThresholdSplit):
            j = tree.schema.position(node.feature)
            just_past = math.nextafter(node.threshold, sys.float_info.max)
            X += [(*X[0][:j], x, *X[0][j + 1 :]) for x in (node.threshold, just_past)]
    return tree, X


@given(trees_and_rows(trees()))
def test_probabilities_sum_to_one_and_favour_the_label(drawn):
    tree, X = drawn
    for probabilities, label in zip(ptree.predict_proba(tree, X), ptree.predict(tree, X), strict=True):
        assert probabilities.min() >= 0
        assert probabilities.sum() == pytest.approx(1, abs=1e-12)
        assert probabilities[tree.schema.classes.index(label)] == pytest.approx(probabilities.max(), abs=1e-12)


@given(trees_and_rows(any_trees()))
def test_one_row_and_batch_prediction_agree(drawn):
    tree, X = drawn
    named = [dict(zip(tree.schema.names, row, strict=True)) for row in X]
    answers = [ptree.predict_one(tree, row) for row in X]
    assert answers == [ptree.predict_one(tree, row) for row in named]
    assert ptree.predict(tree, X) == ptree.predict(tree, named)
    if tree.schema.regression:
        largest = max(abs(leaf.label) for leaf in ptree.leaves(tree))
        assert ptree.predict(tree, X) == pytest.approx(answers, rel=0, abs=1e-14 * largest)
    else:
        assert ptree.predict(tree, X) == answers
        one_by_one = np.array([ptree.predict_proba_one(tree, row) for row in X])
        assert ptree.predict_proba(tree, X) == pytest.approx(one_by_one, rel=1e-12, abs=0)


@given(trees())
def test_a_row_of_gaps_gets_the_class_shares_of_the_training_data(tree):
    blended = ptree.predict_proba_one(tree, [None] * len(tree.schema.features))
    assert blended == pytest.approx(tree.probabilities, rel=1e-12, abs=0)


@given(any_trees())
def test_every_subtree_survives_json(tree):
    for node in [tree, *tree.children, *ptree.leaves(tree)]:
        text = ptree.to_json(node)
        back = ptree.from_json(text)
        assert (back, naive_tree(back), ptree.to_json(back)) == (node, naive_tree(node), text)


@given(any_trees())
def test_a_tree_survives_pickle_and_deepcopy(tree):
    for back in pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree):
        assert (back, hash(back), naive_tree(back)) == (tree, hash(tree), naive_tree(tree))


@given(datasets(min_rows=2), options(), st.booleans())
def test_inputs_are_unchanged(source, chosen, as_array):
    X = source.cells.T.copy() if as_array else [list(row) for row in source.rows]
    y, weights = source.targets.copy(), source.weights.copy()
    raw = pickle.dumps((X, y, weights, chosen))
    data = ptree.dataset(X, y, weights)
    snapshot = copy.deepcopy(data)
    tree = ptree.build(data, chosen)
    document = naive_tree(tree)

    for prune in ptree.pre_prune, ptree.prune_reduced_error, ptree.prune_error_based:
        prune(tree, data)
    ptree.prune_cost_complexity(tree, 0.05)
    for each in X, data:
        ptree.predict(tree, each).clear()
        ptree.predict_proba(tree, each).fill(0)  # results are the caller's to change

    assert pickle.dumps((X, y, weights, chosen)) == raw
    assert y.flags.writeable
    assert weights.flags.writeable
    assert not as_array or X.flags.writeable
    assert (data, naive_tree(tree)) == (snapshot, document)
    assert ptree.predict_proba(tree, X).sum(axis=1) == pytest.approx(1)
