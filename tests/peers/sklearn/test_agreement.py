"""ptree against the real scikit-learn: predictions, audits and pruning. See `compare` for what must agree."""

from collections import Counter

import numpy as np
import pytest

from tests.peers import tables
from tests.peers.sklearn.compare import compare, compare_generated

SETTINGS = [
    {},
    {"criterion": "entropy", "max_depth": 3, "min_samples_leaf": 5},
    {"min_samples_split": 0.05, "min_impurity_decrease": 0.002, "class_weight": "balanced"},
    {"criterion": "entropy", "min_weight_fraction_leaf": 0.01, "ccp_alpha": 0.01},
]


@pytest.mark.parametrize("seed", range(30))
def test_a_generated_table(seed):
    compare_generated(seed)


@pytest.mark.live
def test_generated_tables(capsys):
    counts = sum(map(compare_generated, range(600)), Counter())
    with capsys.disabled():
        print(f"\nscikit-learn, generated tables: no disagreement in {dict(counts)}")


@pytest.mark.live
def test_public_tables(capsys):
    """Discrete values are given as their codes, and gaps stay."""
    rng, counts = np.random.default_rng(0), Counter()
    public = [*tables.weka_examples().values(), *tables.sklearn_examples().values(), tables.penguins()]
    for data in public:
        for seed, parameters in enumerate(SETTINGS):
            weights = rng.random(len(data)) if seed == 1 else None
            counts += compare(data.cells.T, data.targets, weights, {**parameters, "random_state": seed}, rng)
    with capsys.disabled():
        print(f"\nscikit-learn, {len(public)} public tables: no disagreement in {dict(counts)}")
