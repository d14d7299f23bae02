"""What holds of every regression tree (rule 15)."""

import math
from fractions import Fraction

import attrs
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ptree
from ptree.growing.definition import scored
from ptree.testing.strategies import datasets
from tests import naive
from tests.properties.drawn import problems, remade
from tests.support import assert_same_tree, naive_case

numeric_problems = problems(datasets(min_rows=3, max_rows=16), numeric=st.just(True), min_gain=0)


def splits_of(tree):
    return [(path, node.test) for path, node in ptree.walk(tree) if node.children]


def with_whole_targets(data):
    """Small whole numbers, in the order of the targets."""
    return remade(data, labels=[sorted(set(data.labels)).index(y) + 1 for y in data.labels])


@given(numeric_problems, st.sampled_from([2.0**-560, 2.0**-30, 3, 1e12, 2.0**480]))
def test_scaling_the_target_changes_no_split(problem, factor):
    data, options = with_whole_targets(problem[0]), problem[1]
    assume(naive.is_clear(naive_case(data, options)) if math.frexp(factor)[0] != 0.5 else True)
    tree, scaled = ptree.build(data, options), ptree.build(remade(data, labels=data.numbers * factor), options)
    assert splits_of(scaled) == splits_of(tree)
    expected = [leaf.label * factor for leaf in ptree.leaves(tree)]
    assert [leaf.label for leaf in ptree.leaves(scaled)] == pytest.approx(expected, rel=1e-14, abs=0)


@given(numeric_problems, st.sampled_from([2**40, -(2**40), 2**52, -3]))
def test_shifting_the_target_changes_no_split(problem, shift):
    data, options = with_whole_targets(problem[0]), problem[1]
    options = attrs.evolve(options, criterion=options.criterion.replace("poisson", "squared_error"))
    assume(naive.is_clear(naive_case(data, options)))
    assert splits_of(ptree.build(remade(data, labels=data.numbers + shift), options)) == splits_of(
        ptree.build(data, options)
    )


@given(numeric_problems)
def test_gain_is_never_negative_nor_more_than_the_impurity(problem):
    learner = ptree.learner(problem[1])
    root = ptree.Node(learner.prepare(problem[0]))
    for batch in scored(root, learner):
        assert 0 <= batch.score.min() <= batch.score.max() <= 1 + 1e-12


@given(numeric_problems)
def test_every_split_conserves_the_weight_and_the_weighted_sum(problem):
    data, options = problem
    tree = ptree.build(data, attrs.evolve(options, criterion=options.criterion.replace("absolute", "squared")))

    def weighted_sum(node):
        return Fraction(node.weight) * Fraction(node.value if node.children else node.label)

    exact = sum(Fraction(weight) * Fraction(y) for weight, y in zip(data.weights, data.labels, strict=True))
    assert abs(weighted_sum(tree) - exact) <= 1e-15 * (data.weights @ abs(data.numbers))
    for node in ptree.subtrees(tree):
        if node.children:
            terms = [weighted_sum(child) for child in node.children]
            assert math.fsum(child.weight for child in node.children) == pytest.approx(node.weight, rel=1e-12)
            size = node.weight * (abs(node.value) + math.sqrt(node.impurity) * (options.criterion != "poisson"))
            assert abs(sum(terms) - weighted_sum(node)) <= 1e-14 * size


@given(
    problems(datasets(max_rows=14, max_classes=2, extreme=False), numeric=st.just(False), criterion="gini", min_gain=0)
)
def test_a_target_of_zeros_and_ones_splits_as_two_classes_do_under_gini(problem):
    data, options = problem
    # Rule 3.6 lists the same groups for both, but in another order.
    options = attrs.evolve(options, discrete=options.discrete.replace("ordered_", ""), costs=None)
    numbers = remade(data, labels=data.targets.clip(0), regression=True)
    by_variance = attrs.evolve(options, criterion="squared_error")
    assume(naive.is_clear(naive_case(data, options)) and naive.is_clear(naive_case(numbers, by_variance)))
    assert splits_of(ptree.build(numbers, by_variance)) == splits_of(ptree.build(data, options))


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
def test_two_to_the_fortieth_on_top_of_small_whole_targets(criterion):
    options = attrs.evolve(ptree.REGRESSION, criterion=criterion)
    for seed in range(8):
        rows = [[(i * 7 + seed) % 11, (i * i + seed * i) % 5] for i in range(12)]
        data = ptree.dataset(rows, [2**40 + (i * i * i + seed) % 4 for i in range(12)], regression=True)
        tree = ptree.build(data, options)
        assert ptree.size(tree) > 5
        assert_same_tree(tree, naive.build(naive_case(data, options)))
