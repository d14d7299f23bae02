"""The public strategies keep to their switches, reach the hard cases, and shrink."""

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import ptree
from ptree.conformance.offer import ON_REQUEST, requested_by
from ptree.testing.strategies import datasets, datasets_like, options, rows, trees

NO_SHRINKING = settings(max_examples=500, phases=[Phase.generate])


@given(st.data(), st.booleans(), st.booleans(), st.sampled_from([ptree.Discrete, ptree.Continuous]))
def test_tables_keep_to_their_switches(more, gaps, weights, kind):
    kinds = {"discrete": kind is ptree.Discrete, "continuous": kind is ptree.Continuous}
    sizes = {"min_rows": 3, "max_rows": 6, "min_features": 2, "max_features": 3, "max_classes": 2, "max_values": 3}
    data = more.draw(datasets(gaps=gaps, weights=weights, extreme=False, **kinds, **sizes))
    assert (len(data) in range(3, 7), len(data.features) in (2, 3), len(data.classes) <= 2) == (True, True, True)
    assert all(type(each) is kind and len(getattr(each, "values", ())) <= 3 for each in data.schema.features)
    assert gaps or not np.isnan(data.cells[:, data.weights > 0]).any()
    assert weights or set(data.weights) == {1}
    assert not (np.abs(data.cells) > 12).any()


@given(trees(datasets(gaps=False)), st.data())
def test_rows_keep_to_their_switches(tree, more):
    assert None not in more.draw(rows(tree.schema, gaps=False))
    assert more.draw(datasets_like(tree.schema, unseen=False)).schema == tree.schema


@given(trees(datasets(regression=True, max_rows=8)), st.data())
def test_a_numeric_table_suits_any_numeric_options(tree, more):
    assert tree.schema.regression
    assert ptree.size(ptree.prune_reduced_error(tree, more.draw(datasets_like(tree.schema)))) <= ptree.size(tree)


@pytest.mark.parametrize("name", [name for name in ON_REQUEST if name not in ("absolute_error", "poisson")])
def test_a_further_option_is_drawn_on_request(name):
    assert requested_by(find(options(also=[name]), requested_by, settings=NO_SHRINKING)) == {name}


@given(options())
def test_no_further_option_is_drawn_unasked(chosen):
    assert not requested_by(chosen)


def test_targets_far_from_zero_are_reached():
    data = find(datasets(regression=True), lambda data: 1e9 < data.numbers.min() < 1e15, settings=NO_SHRINKING)
    assert np.ptp(data.numbers) <= 12


@pytest.mark.parametrize(
    "is_hard",
    [
        lambda data: np.isnan(data.cells).any(),
        lambda data: (np.abs(data.cells) > 1e300).any(),
        lambda data: not data.weights.all(),
        lambda data: 0 < data.weights.min() < 1e-9 * data.weights.max(),
        lambda data: ptree.depth(ptree.build(data)) >= 4,
    ],
    ids=["gaps", "huge values", "weight 0", "uneven weights", "depth"],
)
def test_hard_tables_are_reached(is_hard):
    assert is_hard(find(datasets(), is_hard, settings=NO_SHRINKING))


def test_a_failure_shrinks_to_a_small_plain_case():
    def splits(drawn):
        return ptree.size(ptree.build(*drawn)) > 1

    data, chosen = find(
        st.tuples(datasets(), options()), splits, settings=settings(phases=[Phase.generate, Phase.shrink])
    )
    assert (len(data), len(data.features), set(data.weights), chosen) == (2, 1, {1}, ptree.ID3)


@pytest.mark.parametrize(
    "switches", [{"discrete": False, "continuous": False}, {"min_rows": 0}, {"max_features": 0}, {"max_classes": 27}]
)
def test_impossible_switches_are_refused(switches):
    with pytest.raises(ptree.PtreeError, match=next(iter(switches))):
        datasets(**switches)
