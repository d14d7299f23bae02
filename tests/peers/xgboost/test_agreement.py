"""ptree against the real XGBoost. See `compare` for what must agree."""

from collections import Counter

import numpy as np
import pytest

from tests.peers import numeric, tables
from tests.peers.xgboost.compare import compare, compare_generated


@pytest.mark.parametrize("seed", range(500, 515))
def test_a_generated_table(seed):
    compare_generated(seed)


@pytest.mark.live
def test_generated_tables():
    counts = sum(map(compare_generated, range(500)), Counter())
    print(f"XGBoost, generated tables: no disagreement in {dict(counts)}")


@pytest.mark.live
def test_public_tables():
    """A table with classes asks whether a row has the first. Discrete values are given as their codes."""
    rng, counts = np.random.default_rng(0), Counter()
    public = [*tables.weka_examples().values(), *tables.sklearn_examples().values(), tables.penguins()]
    for data in public:
        params = {"objective": "binary:logistic", "max_depth": 3, "gamma": 0.5}
        counts += compare(data.cells.T, (data.targets == 0) * 1.0, None, 3, params, rng)
    for X, y in (with_numbers := numeric.public()):
        counts += compare(X, y, rng.random(len(y)), 3, {}, rng)
    print(f"XGBoost, {len(public) + len(with_numbers)} public tables: no disagreement in {dict(counts)}")
