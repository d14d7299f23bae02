"""The screens must hold at sizes that the naive implementation cannot reach. The definition is the judge."""

import attrs
import numpy as np
import pytest

import ptree
from ptree.engine.columns import Columns
from ptree.engine.estimates import estimator
from ptree.engine.growing import roots_of
from ptree.engine.level import levels_of
from ptree.growing.definition import scored


def awkward(seed, gaps=(0, 0, 0.03)):
    """Thousands of rows with twin and mirrored columns, so that the best cuts tie or nearly tie."""
    rng = np.random.default_rng(seed)
    size, classes = rng.choice([1500, 6000]), rng.choice([2, 2, 3, 9, 40])
    x, few = rng.normal(size=size), rng.integers(rng.choice([2, 5, 20]), size=size)
    columns = [x, -x, x + rng.normal(size=size) * 1e-3, 1.7e9 + x.round(2), few, -few, rng.integers(4, size=size), few]
    X = np.column_stack(columns)[:, rng.permutation(len(columns))]
    y = np.where(rng.random(size) < rng.choice([0.002, 0.1]), rng.integers(classes, size=size), (x + few % 2) > 2)
    X[rng.random(X.shape) < rng.choice(gaps) * rng.integers(2, size=len(columns))] = np.nan
    weights = [np.ones(size), np.full(size, 0.1), rng.random(size), 10.0 ** rng.integers(-25, 5, size)][seed % 4]
    options = ptree.Options(
        criterion=("gain", "gini", "gain_ratio")[seed % 3],
        discrete=str(rng.choice(["multiway", "one_vs_rest"])),
        average_gain_filter=True,
        min_branch_weight=rng.choice([0, 0, 2]),
        max_depth=12,
    )
    discrete = [j for j, cells in enumerate(X.T) if np.nanmax(np.abs(cells)) < 20 and np.nanmin(cells) == 0]
    return ptree.dataset(X, y, weights, discrete=discrete[:2]), options


@pytest.mark.parametrize("seed", range(24))
def test_a_screen_changes_no_tree(seed):
    data, options = awkward(seed)
    options = attrs.evolve(options, max_depth=6)
    assert ptree.build(data, options) == ptree.grow(data, options)


@pytest.mark.parametrize("seed", range(24, 36))
def test_nor_does_it_under_the_learned_policy_or_a_limit_on_leaves(seed):
    data, options = awkward(seed, gaps=[0.03, 0.3])
    limit = {"max_depth": 4} if seed % 2 else {"max_leaves": 12}
    options = attrs.evolve(options, discrete="one_vs_rest", missing_policy="learned", **limit)
    assert ptree.build(data, options) == ptree.grow(data, options)


@pytest.mark.parametrize(
    "target", ["gain 2", "gain 12", "gain_ratio 3", "gini 2", "gini 6", "gini 12", "squared_error 6", "poisson 6"]
)
@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("spread", [0, 1, 12])
def test_an_estimate_is_within_half_its_margin(target, gaps, spread, monkeypatch):
    monkeypatch.setattr("ptree.engine.estimates.MANY_ROWS", 0)
    criterion, classes = target.split()
    rng, size, options = np.random.default_rng(int(classes)), 30_000, ptree.Options(criterion=criterion)
    y = 1 + rng.integers(int(classes), size=size)
    X = np.column_stack([y + rng.random(size), y + rng.normal(size=size), rng.random(size)])
    X[rng.random(X.shape) < gaps] = np.nan
    learner, numeric = ptree.learner(options), criterion in ("squared_error", "poisson")
    data = learner.prepare(ptree.dataset(X, y, 10 ** (spread * rng.random(size)), regression=numeric))
    roots, branch, lineage = roots_of(Columns(data), data.weights[None])
    ((_, level),) = levels_of(roots, roots.mixed, branch, lineage, 0)
    order, estimate = level.order.astype(np.intp), estimator(level, options)
    known = ~np.isnan(np.take_along_axis(X.T, order, axis=1))
    mask = known if gaps else None
    estimates = estimate.gains(order, mask, estimate.weights.sides(order, mask))

    every = np.concatenate([batch.score for batch in scored(ptree.Node(data), learner)])
    assert abs(estimates[:, :-1][known[:, 1:]] - every).max() < estimate.margin / 2


@pytest.mark.parametrize("seed", range(8))
def test_cuts_without_gain_change_no_tree_where_most_targets_are_equal(seed):
    rng, size = np.random.default_rng(seed), 90
    X = np.column_stack([rng.normal(size=size).round(1), rng.normal(size=size), rng.integers(3, size=size)])
    y = (rng.random(size) < 0.2) * rng.choice([-3, 1, 2.5, 1e12 if seed > 5 else 7], size)
    weights = [np.ones(size), rng.integers(1, 4, size), rng.random(size) + 0.5][seed % 3]
    data = ptree.dataset(X[:, rng.permutation(3)], y, weights, regression=True)
    options = ptree.Options(criterion="absolute_error", min_branch_rows=seed % 4 * 2, max_depth=8)
    assert ptree.build(data, options) == ptree.grow(data, options)
