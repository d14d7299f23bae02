"""ptree against the real scikit-learn: predictions, audits and pruning. See `compare` for what must agree."""

from collections import Counter
from itertools import cycle

import numpy as np
import pytest

from tests.peers import numeric, tables
from tests.peers.sklearn.compare import NUMERIC, compare, compare_generated, needs_1_9

pytestmark = needs_1_9

SETTINGS = [
    {"criterion": "entropy", "max_depth": 3, "min_samples_leaf": 5},
    {"min_samples_split": 0.05, "min_impurity_decrease": 0.002, "class_weight": "balanced"},
    {"criterion": "entropy", "min_weight_fraction_leaf": 0.03, "ccp_alpha": 0.01},
    {"max_leaf_nodes": 8},
]


@pytest.mark.parametrize("seed", range(600, 620))
def test_a_generated_table(seed):
    compare_generated(seed)


@pytest.mark.live
def test_generated_tables():
    counts = sum((compare_generated(seed, thorough=seed % 4 == 0) for seed in range(600)), Counter())
    print(f"scikit-learn, generated tables: no disagreement in {dict(counts)}")


@pytest.mark.live
def test_public_tables():
    """Discrete values are given as their codes, and gaps stay."""
    rng, counts = np.random.default_rng(0), Counter()
    public = [*tables.weka_examples().values(), *tables.sklearn_examples().values(), tables.penguins()]
    for data, parameters in zip(public, cycle(SETTINGS)):
        counts += compare(data.cells.T, data.targets, None, {"random_state": 0}, rng, thorough=False)
        counts += compare(data.cells.T, data.targets, rng.random(len(data)), {**parameters, "random_state": 1}, rng)
    for X, y in (with_numbers := numeric.public()):
        counts += compare(X, y, None, {"criterion": "squared_error", "random_state": 0}, rng, thorough=False)
        for criterion in NUMERIC:
            parameters = {"criterion": criterion, "min_samples_leaf": 5, "max_leaf_nodes": 8, "random_state": 1}
            counts += compare(X, y, rng.random(len(y)), parameters, rng, thorough=False)
    print(f"scikit-learn, {len(public) + len(with_numbers)} public tables: no disagreement in {dict(counts)}")
