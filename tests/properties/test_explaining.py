"""An explanation is the same whether its scores come from the engine or from the definition."""

from unittest import mock

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ptree
from tests.properties import sizes
from tests.properties.drawn import any_sizes, problems


@given(problems(), st.booleans(), st.booleans(), any_sizes())
def test_the_engine_changes_no_explanation(problem, is_own_tree, in_full, other_sizes):
    data, options = problem
    other = attrs.evolve(options, min_branch_rows=2, min_gain=0, missing_policy="majority")
    tree = ptree.build(data, options if is_own_tree else other)
    with mock.patch("ptree.oracle.explaining.listing.can_tabulate", return_value=False):
        expected = ptree.explain(tree, data, options, all_candidates=in_full)
    with sizes.resized(other_sizes):
        assert ptree.explain(tree, data, options, all_candidates=in_full) == expected


@pytest.mark.parametrize(
    ("criterion", "values", "impurities"),
    [("squared_error", [3, 20], [14 / 3, 0]), ("absolute_error", [2, 20], [5 / 3, 0])],
)
def test_the_branches_of_a_numeric_target(criterion, values, impurities):
    data = ptree.dataset([[1], [1], [1], [2], [None]], [1, 2, 6, 20, 7], regression=True)
    options = ptree.Options(criterion=criterion, max_depth=1)
    (only,) = ptree.explain(ptree.build(data, options), data, options).steps[0].candidates
    assert [branch.value for branch in only.branches] == values
    assert [branch.impurity for branch in only.branches] == pytest.approx(impurities)
    assert only.remainder == pytest.approx(impurities[0] * 3 / 4)
