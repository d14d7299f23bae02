"""Hypothesis strategies for tables with either kind of target, under every option."""

from hypothesis import strategies as st

import ptree
from ptree.testing.strategies import datasets
from tests.properties import sizes, tables


def remade(data, rows=None, labels=None, weights=None, regression=None):
    """The table made afresh, with other rows, labels or weights."""
    return ptree.dataset(
        rows or data.rows,
        data.labels if labels is None else labels,
        data.weights if weights is None else weights,
        discrete=tables.discrete_features(data),
        regression=data.schema.regression if regression is None else regression,
    )


@st.composite
def problems(draw, sources=datasets(), numeric=st.booleans(), **fixed):  # noqa: B008
    """A table and options that suit it."""
    data, rng = draw(sources), draw(st.randoms(use_true_random=True))
    if draw(numeric):
        data = tables.with_numbers(rng, data)
    return data, tables.random_options(rng, data, **fixed)


def any_trees():
    return problems().map(lambda problem: ptree.build(*problem))


def any_sizes():
    return st.fixed_dictionaries({}, optional={name: st.sampled_from(v) for name, v in sizes.OTHER_SIZES.items()})
