"""The screens must hold at sizes that the naive implementation cannot reach. Scoring every cut is the judge."""

import numpy as np
import pytest

import ptree
from ptree.growing.textbook import Textbook
from ptree.splits import scoring
from ptree.splits.fast.estimates import estimator
from ptree.splits.impurity import entropy, gini
from ptree.splits.level import root
from tests.properties.sizes import resized

UNSCREENED = {"FEW_CUTS": 10**12, "FEW_COUNTERS": 10**12}


def awkward(seed):
    """Thousands of rows with twin and mirrored columns, so that the best cuts tie or nearly tie."""
    rng = np.random.default_rng(seed)
    size, classes = rng.choice([1500, 6000]), rng.choice([2, 2, 3, 9, 40])
    x, few = rng.normal(size=size), rng.integers(rng.choice([2, 5, 20]), size=size)
    columns = [x, -x, x + rng.normal(size=size) * 1e-3, 1.7e9 + x.round(2), few, -few, rng.integers(4, size=size), few]
    X = np.column_stack(columns)[:, rng.permutation(len(columns))]
    y = np.where(rng.random(size) < rng.choice([0.002, 0.1]), rng.integers(classes, size=size), (x + few % 2) > 2)
    X[rng.random(X.shape) < rng.choice([0, 0, 0.03]) * rng.integers(2, size=len(columns))] = np.nan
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
    with resized(UNSCREENED):
        expected = ptree.build(data, options)
    assert ptree.build(data, options) == expected


@pytest.mark.parametrize("impurity", [entropy, gini])
@pytest.mark.parametrize("classes", [2, 6, 12])
@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("spread", [0, 1, 12])
def test_an_estimate_is_within_half_its_margin(impurity, classes, gaps, spread):
    rng, size = np.random.default_rng(classes), 30_000
    y = rng.integers(classes, size=size)
    X = np.column_stack([y + rng.random(size), y + rng.normal(size=size), rng.random(size)])
    X[rng.random(X.shape) < gaps] = np.nan
    level = root(ptree.dataset(X, y, 10 ** (spread * rng.random(size)))).level
    order, estimate = level.order.astype(np.intp), estimator(level, impurity)
    known = ~np.isnan(np.take_along_axis(X.T, order, axis=1))
    mask = known if gaps else None
    estimates = estimate.gains(order, mask, estimate.sides(order, mask))

    every = Textbook(ptree.ID3).candidates(level)
    errors = estimates[:, :-1][known[:, 1:]] - scoring.gain(every, impurity)
    assert abs(errors).max() < estimate.margin / 2
