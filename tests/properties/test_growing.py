"""What holds of every tree that `build` grows, and which changes to a table leave the tree alone."""

import math

import attrs
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ptree
from ptree.testing.strategies import datasets, numbers, options
from tests import naive
from tests.properties.drawn import problems, remade
from tests.support import assert_same_tree, close, naive_case

presets = st.sampled_from([ptree.ID3, ptree.C45, ptree.CART])


def picked(data, positions, weights=None):
    rows, labels = data.rows, data.labels
    weights = data.weights[positions] if weights is None else weights
    return remade(data, [rows[i] for i in positions], [labels[i] for i in positions], weights)


def parts(tree, data, at=None):
    """Each node, with the `(rows, weights)` that the public `partition` brings to it."""
    yield tree, at
    if tree.children:
        for child, part in zip(tree.children, ptree.partition(data, tree.test, at), strict=True):
            yield from parts(child, data, part)


@given(problems(numeric=st.just(False)))
def test_every_split_conserves_the_weight_of_each_class(problem):
    data, chosen = problem
    tree = ptree.build(data, chosen)
    assert close(tree.counts, [math.fsum(data.weights[[each == c for each in data.labels]]) for c in data.classes])
    for node, at in parts(tree, data):
        assert close(node.counts, ptree.class_counts(data, at))
        if node.children:
            assert close(
                node.counts, list(map(math.fsum, zip(*(child.counts for child in node.children), strict=True)))
            )


@given(datasets(max_rows=10), st.sampled_from([("gain", ptree.entropy), ("gini", ptree.gini)]))
def test_gain_lies_between_zero_and_the_impurity_of_the_node(data, measure):
    criterion, impurity = measure
    for node, at in parts(ptree.build(data, ptree.Options(max_depth=1)), data):
        for feature in data.schema.features:
            if isinstance(feature, ptree.Continuous):
                tests = [ptree.ThresholdTest(feature.name, t) for t in ptree.thresholds(data, feature.name, at)]
            else:
                tests = [feature.name] if len(feature.values) > 1 else []
            for test in tests:
                assert 0 <= ptree.gain(data, test, at, criterion) <= impurity(node.counts) + 1e-12
                # As a function, the criterion's gain is not clipped at zero.
                assert ptree.gain(data, test, at, impurity) >= -1e-12
                assert 0 <= ptree.gain_ratio(data, test, at) <= 1 + 1e-12


@given(problems(), st.data())
def test_row_order_changes_no_byte(problem, more):
    data, chosen = problem
    shuffled = picked(data, more.draw(st.permutations(range(len(data)))))
    assert ptree.to_json(ptree.build(shuffled, chosen)) == ptree.to_json(ptree.build(data, chosen))


@given(problems())
def test_a_row_of_weight_zero_changes_no_byte(problem):
    data, chosen = problem
    strange = [0.123 if isinstance(feature, ptree.Continuous) else "strange" for feature in data.schema.features]
    padded = remade(
        data, [strange, *data.rows], [-0.123 if data.schema.regression else "strange", *data.labels], [0, *data.weights]
    )
    assert ptree.to_json(ptree.build(padded, chosen)) == ptree.to_json(ptree.build(data, chosen))


@given(datasets(), options(), st.data())
def test_a_strictly_increasing_change_of_a_column_changes_no_partition(data, chosen, more):
    columns = list(zip(*data.rows, strict=True))
    for j, feature in enumerate(data.schema.features):
        if isinstance(feature, ptree.Continuous):
            old = sorted(set(columns[j]) - {None})
            new = sorted(more.draw(st.sets(numbers(), min_size=len(old), max_size=len(old))))
            columns[j] = list(map(dict(zip(old, new, strict=True)).get, columns[j]))
    other = remade(data, list(zip(*columns, strict=True)))
    tree, other_tree = ptree.build(data, chosen), ptree.build(other, chosen)
    assert_same_tree(other_tree, tree, ignore=["threshold"])
    assert [at for _, at in parts(other_tree, other)] == [at for _, at in parts(tree, data)]


@given(datasets(max_rows=14), presets, st.sampled_from([3, 0.1, 1 / 7, 1e-60, 1e60]) | st.floats(1e-3, 1e3))
def test_scaling_the_weights_changes_no_split_or_label(data, preset, factor):
    assume(naive.is_clear(naive_case(data, preset)))
    scaled = remade(data, weights=data.weights * factor)
    assert_same_tree(ptree.build(scaled, preset), ptree.build(data, preset), ignore=["counts"])


@given(datasets(gaps=False, weights=False), options(), st.data())
def test_on_complete_data_a_weight_is_a_number_of_repeats(data, chosen, more):
    chosen = attrs.evolve(chosen, min_split_rows=1)
    times = more.draw(st.lists(st.integers(1, 3), min_size=len(data), max_size=len(data)))
    repeated = picked(data, np.arange(len(data)).repeat(times))
    assert ptree.build(repeated, chosen) == ptree.build(remade(data, weights=times), chosen)


@given(datasets(gaps=False), options(limits=False))
def test_consistent_complete_data_is_fitted_exactly(data, chosen):
    data = picked(data, data.weights.nonzero()[0])
    label_of = dict(zip(data.rows, data.labels, strict=True))
    labels = [label_of[row] for row in data.rows]
    assert ptree.predict(ptree.build(remade(data, labels=labels), chosen), data.rows) == labels


@given(datasets(), options(), st.integers(0, 3))
def test_a_depth_limit_only_cuts_the_tree_short(data, chosen, limit):
    full, short = (ptree.build(data, attrs.evolve(chosen, max_depth=depth)) for depth in (None, limit))
    top = {path: node for path, node in ptree.walk(full) if len(path) <= limit}
    assert [path for path, _ in ptree.walk(short)] == list(top)
    for path, node in ptree.walk(short):
        assert node.counts == pytest.approx(top[path].counts, rel=1e-12, abs=0)
        assert not node.children or node.test == top[path].test
