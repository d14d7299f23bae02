"""`build` and prediction agree with the naive implementation."""

import random

import attrs
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ptree
from ptree.spec.gain import impurity_of
from ptree.testing.strategies import datasets, rows, trees
from tests import naive
from tests.properties import agreement, sizes, tables
from tests.properties.drawn import any_sizes, problems
from tests.properties.tables import FAMILIES
from tests.support import assert_same_tree, difference, naive_case, naive_tree


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_seeded_tables(family):
    numbers = [number for number in range(200) if agreement.SCHEDULE[number % len(agreement.SCHEDULE)] is family]
    outcomes = [agreement.compare(number) for number in numbers]
    assert [outcome.problem for outcome in outcomes if outcome.problem] == []
    assert sum(outcome.nodes > 1 for outcome in outcomes) > len(outcomes) / 2  # not mostly skipped, or single leaves


@given(problems(datasets(max_rows=14)), any_sizes())
def test_drawn_tables(problem, other_sizes):
    data, chosen = problem
    expected = agreement.clear_result(naive.build, naive_case(data, chosen))
    assume(expected)
    with sizes.resized(other_sizes):
        assert_same_tree(ptree.build(data, chosen), expected)


@given(trees(), st.data())
def test_predictions(tree, more):
    X, document = more.draw(st.lists(rows(tree.schema), min_size=1, max_size=6)), naive_tree(tree)
    assume(all(naive.clear(naive.predict, document, row) for row in X))
    assert ptree.predict(tree, X) == [naive.predict(document, row) for row in X]
    for row, probabilities in zip(X, ptree.predict_proba(tree, X).tolist(), strict=True):
        assert probabilities == pytest.approx(naive.predict_proba(document, row), rel=1e-12, abs=0)


@pytest.mark.parametrize("seed", range(8))
def test_shortcuts_change_no_tree_too_large_for_the_naive_implementation(seed):
    """An impurity function is never screened: every candidate is scored in full."""
    rng = random.Random(seed)
    pools = [tables.fractions(rng, 2000), *tables.any_pools(rng, 6, 8, rng.choice([6, 2000]))]
    size, classes, gaps = rng.randint(600, 2000), rng.choice([2, 3, 9]), rng.choice([0, 0, 0.05])
    data = tables.table(rng, size, pools, classes, tables.any_weights(rng), gaps)
    chosen = tables.random_options(rng, data, criterion=rng.choice(["gain", "gini"]), max_depth=5 if gaps else 12)
    impurity = ptree.Vectorized(lambda shares: impurity_of(chosen.criterion)(shares))
    assert_same_tree(ptree.build(data, chosen), ptree.build(data, attrs.evolve(chosen, criterion=impurity)))


def test_every_size_constant_is_listed():
    found = sizes.constants() - sizes.NOT_SIZES
    assert found == set(sizes.OTHER_SIZES), "list each constant of the engine in tests/properties/sizes.py"


def test_a_size_that_is_gone_is_noticed():
    with pytest.raises(AssertionError, match="no longer has GONE"), sizes.resized({"GONE": 1}):
        pass


def test_a_wrong_builder_is_noticed(monkeypatch):
    build = ptree.build
    monkeypatch.setattr(ptree, "build", lambda data, chosen: build(data, attrs.evolve(chosen, max_depth=1)))
    assert any(agreement.compare(number).problem for number in range(10))


def test_the_comparison_sees_each_field():
    tree = ptree.build(ptree.dataset([[1], [2]], ["a", "b"]))
    first, second = tree.children
    assert difference(tree, attrs.evolve(tree, counts=(1 + 1e-15, 1.0))) is None
    assert "counts" in difference(tree, attrs.evolve(tree, counts=(1 + 1e-11, 1.0)))
    assert "threshold" in difference(tree, attrs.evolve(tree, threshold=1.5 + 1e-15))
    assert "missing" in difference(tree, attrs.evolve(tree, missing=0))
    assert "label" in difference(tree, attrs.evolve(tree, children=(attrs.evolve(first, label="b"), second)))
    assert "children" in difference(tree, attrs.evolve(tree, children=(first, second, second)))


def test_the_command_reports_its_counts(capsys):
    assert agreement.main(["5"]) == 0
    report = capsys.readouterr().out
    assert "4 tables compared" in report
    assert "1 skipped" in report


@pytest.mark.parametrize("policy", ["divide", "learned", "surrogate"])
@pytest.mark.parametrize("pools", [[tables.fractions], [tables.fractions, tables.words]], ids=["numbers", "mixed"])
@pytest.mark.parametrize("batch", [7, 64, 2**14])
def test_the_trees_of_an_ensemble_answer_together_as_they_do_alone(policy, pools, batch):
    rng = random.Random(batch)
    data = tables.table(rng, 20, [kind(rng, 6) for kind in pools * 2], 3, [1], 0.2)
    options = [attrs.evolve(ptree.CART, missing_policy=policy, max_depth=depth) for depth in (3, 0, 1, 9, 2)]
    forest = ptree.Ensemble(tuple(ptree.build(data, each) for each in options), data.schema)
    documents = [naive_tree(tree) for tree in forest.trees]
    for X in data.rows, [row for row in data.rows if None not in row]:
        expected = [np.mean([naive.predict_proba(tree, row) for tree in documents], axis=0) for row in X]
        with sizes.resized({"BATCH": batch}):
            assert ptree.predict_proba(forest, X) == pytest.approx(np.array(expected, float), rel=1e-12)
