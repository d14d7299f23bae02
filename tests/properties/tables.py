"""Seeded tables and options, in families that between them reach every way in which `build` searches."""

import math
from typing import NamedTuple

import attrs
import numpy as np

import ptree


def error_rate(shares):
    return 1 - max(shares)


def cubic(shares):
    return 1 - sum(p**3 for p in shares)


def lopsided(shares):
    """Tells the classes apart by position, so absent ones must keep their place."""
    return sum(p * (1 - p) / (position + 1) for position, p in enumerate(shares))


def purity(shares):
    """Convex, so its gains are negative."""
    return sum(p * p for p in shares)


def error_rates(shares):
    return 1 - np.max(shares, axis=-1)


BUILT_IN = ["gain", "gain_ratio", "gini"]
NUMERIC = ["squared_error", "absolute_error", "poisson"]
SHAPES = ["multiway", "one_vs_rest", "subset", "ordered_subset"]
POLICIES = ["divide", "majority", "learned", "impute", "surrogate"]
CUSTOM = [error_rate, cubic, lopsided, purity, ptree.Vectorized(error_rates)]
"""Each takes floats from ptree, and fractions from the naive implementation."""

HARD_NUMBERS = [0.0, -0.0, 5e-324, 1e-323, 0.3, 0.1 + 0.2, 1.0, math.nextafter(1, 2), 1e308, 1.7e308, -1.7e308, -1e308]
EVEN_WEIGHTS = [[1], [1], [1], [0.1], [3]]
UNEVEN_WEIGHTS = [[0, 1, 2, 3], [0.1, 0.2, 0.3, 0.7], [1, 1, 1, 2], None]
EXTREME_WEIGHTS = [[1, 1, 1e-6, 1e6], [1, 1, 1e-9], [1, 1e-20, 1e20], [1e-30, 3e-30], [1e150, 2e150]]


class Problem(NamedTuple):
    data: ptree.Dataset
    options: ptree.Options
    repeats: int = 1
    """`build` gets each row this many times, and the naive implementation gets it once with that much more weight."""


def words(rng, count):
    return [f"v{i:02}" for i in range(count)]


def whole_numbers(rng, count):
    return list(range(count))


def fractions(rng, count):
    return [rng.uniform(-1, 1) for _ in range(count)]


def hard_numbers(rng, count):
    return rng.choices(HARD_NUMBERS, k=count)


def table(rng, size, pools, classes, weights, gaps):
    """Each column goes through its pool of values before it repeats one. The class leans on one or two columns."""
    codes = [rng.sample([i % len(pool) for i in range(size)], size) if rng.random() < 0.5 else None for pool in pools]
    codes = [each or rng.choices(range(len(pool)), k=size) for each, pool in zip(codes, pools, strict=True)]
    columns = []
    for pool, each in zip(pools, codes, strict=True):
        gap_rate = rng.choice([0, gaps, gaps])
        columns.append([None if rng.random() < gap_rate else pool[code] for code in each])
    if rng.random() < 0.15:  # a twin ties with its column at every node
        columns.insert(rng.randrange(len(columns) + 1), rng.choice(columns))
    noise, first, second = rng.choice([0.1, 0.5, 1, 1]), rng.choice(codes), rng.choice(codes)
    labels = [
        rng.randrange(classes) if rng.random() < noise else (a // 2 + b // 3) % classes
        for a, b in zip(first, second, strict=True)
    ]
    row_weights = rng.choices(weights, k=size) if weights else [rng.uniform(0.01, 3) for _ in range(size)]
    row_weights[0] = row_weights[0] or 1
    declared = rng.sample(range(classes), classes) if rng.random() < 0.3 or classes > 9 else None
    return ptree.dataset(list(zip(*columns, strict=True)), labels, row_weights, classes=declared)


def with_numbers(rng, data):
    """The table with a numeric target that leans on its class."""
    origin, unit = rng.choice([(0, 1)] * 3 + [(0, 0.1), (2**40, 1), (-1, 1), (0, 1e-9), (1e12, 1e12), (0, 1e-120)])
    noise = rng.choice([lambda: 0, lambda: 0, lambda: rng.randrange(3), rng.random, lambda: 10 ** rng.randint(-9, 9)])
    numbers = [origin + unit * (position + noise()) for position in data.targets.clip(0).tolist()]
    return ptree.dataset(data.rows, numbers, data.weights, discrete=discrete_features(data), regression=True)


def discrete_features(data):
    return [feature.name for feature in data.schema.features if isinstance(feature, ptree.Discrete)]


def any_target(rng, data):
    return with_numbers(rng, data) if rng.random() < 0.4 else data


def other_rows(rng, data):
    """Rows like the table's, but with some cells and targets from other rows, and more missing values."""
    live = data.weights.nonzero()[0].tolist()
    some, others = (data.take(rng.choices(live, k=len(data) + 2)) for _ in range(2))
    draws = np.random.default_rng(rng.getrandbits(32)).random((len(data.features) + 1, len(some)))
    cells = np.where(draws[1:] < rng.choice([0, 0.15]), np.nan, np.where(draws[1:] < 0.3, others.cells, some.cells))
    name = "numbers" if data.schema.regression else "targets"
    targets = np.where(draws[0] < 0.3, getattr(others, name), getattr(some, name))
    return attrs.evolve(some, cells=cells, originals={}, **{name: targets})


def random_criterion(rng, data):
    if not data.schema.regression:
        return rng.choice(BUILT_IN if rng.random() < 0.8 else CUSTOM)
    targets = data.numbers[data.weights > 0]
    return rng.choice(NUMERIC if targets.min() >= 0 and targets.any() else NUMERIC[:2])  # rule 15.1


def random_costs(rng, classes):
    prices = rng.choice([[2, 5], [0, 1, 3], [0.1, 0.3, 0.7], [1e-9, 3e-9], [1e9, 2e9]])
    return {(a, b): rng.choice(prices) for a in classes for b in classes if a != b and rng.random() < 0.8}


def random_options(rng, data, **fixed):
    are_counts = data.weights.sum() > 2  # rule 11.1
    chosen = {
        "criterion": random_criterion(rng, data),
        "discrete": rng.choice(SHAPES),
        "average_gain_filter": rng.random() < 0.5,
        "reuse_continuous": rng.random() < 0.9,
        "missing_policy": rng.choice(POLICIES) if rng.random() < 0.6 else "divide",
        "costs": random_costs(rng, data.classes) if rng.random() < 0.2 else None,
    }
    limits = {
        "max_depth": [1, 2, 3],
        "max_leaves": [2, 3, 4, 5, 8],
        "min_branch_weight": [0.3, 1, 2, 3] if are_counts else [0],
        "min_branch_rows": [1, 1.5, 2],
        "min_gain": [0.01, 0.125, 0.25],
        "min_split_rows": [0.5, 2, 3.5],
        "min_split_weight": [0.8, 3] if are_counts else [0],
    }
    chosen |= {name: rng.choice(values) for name, values in limits.items() if rng.random() < 0.15}
    return ptree.Options(**chosen | fixed)


def any_weights(rng):
    return rng.choice(rng.choice([EVEN_WEIGHTS, EVEN_WEIGHTS, UNEVEN_WEIGHTS, UNEVEN_WEIGHTS, EXTREME_WEIGHTS]))


def any_pools(rng, most_features, most_words, most_numbers):
    kinds = rng.choices([words, whole_numbers, fractions, hard_numbers], [4, 3, 2, 1], k=rng.randint(1, most_features))
    return [kind(rng, rng.randint(2, most_words if kind is words else most_numbers)) for kind in kinds]


def small(rng):
    """Ties everywhere, under every option."""
    size, gaps = rng.randint(3, 16), rng.choice([0, 0, 0.15, 0.4])
    data = table(rng, size, any_pools(rng, 4, 4, size), rng.choice([2, 2, 3, 4]), any_weights(rng), gaps)
    data = any_target(rng, data)
    endless = {"min_split_rows": 0, "max_depth": rng.randint(0, 4)} if rng.random() < 0.1 else {}
    return Problem(data, random_options(rng, data, **endless))


def tied_weights(rng):
    """Leaves and branches of a few rows, where 0.1 + 0.7 meets 0.8 and only rule 8.2 makes them equal."""
    pools = [rng.choice([words, whole_numbers])(rng, 7), *[words(rng, 3)] * rng.randint(0, 1)]
    data = any_target(rng, table(rng, 21, pools, 2, [0.1, 0.7, 0.8], rng.choice([0, 0, 0.1])))
    return Problem(data, random_options(rng, data, min_branch_weight=rng.choice([0, 0.8, 1.6]), min_gain=0))


def many_classes(rng):
    data = table(rng, rng.randint(10, 24), any_pools(rng, 3, 5, 16), rng.randint(5, 12), any_weights(rng), 0)
    if rng.random() < 0.5:
        data = table(rng, len(data), any_pools(rng, 2, 5, 16), rng.randint(5, 40), any_weights(rng), 0.15)
    return Problem(data, random_options(rng, data, max_depth=4))


def many_branches(rng):
    """Columns that must stay sorted through a wide split."""
    pools = [words(rng, rng.randint(9, 40)), *any_pools(rng, 2, 12, 30)]
    data = table(rng, rng.randint(25, 60), pools, rng.choice([2, 3, 6]), any_weights(rng), rng.choice([0, 0.05]))
    data, shape = any_target(rng, data), rng.choice(["multiway", "multiway", "ordered_subset"])
    return Problem(data, random_options(rng, data, discrete=shape, max_depth=3))


def many_features(rng):
    """Missing values, and more stand-ins for a split than rule 16.4 lists."""
    pools = [rng.choice([words, whole_numbers])(rng, rng.randint(2, 3)) for _ in range(rng.randint(7, 12))]
    data = any_target(rng, table(rng, rng.randint(7, 11), pools, 2, any_weights(rng), 0.15))
    return Problem(data, random_options(rng, data, missing_policy="surrogate"))


def many_values(rng):
    """Subsets of 9 to 12 values: mostly where rule 3.4 orders them, and sometimes where it must not."""
    count, ordered = rng.choices([9, 10, 11, 12], [12, 4, 1, 1])[0], rng.random() < 0.7
    weights = rng.choice(EVEN_WEIGHTS + UNEVEN_WEIGHTS)  # rule 3.4 may pass over a value too light to matter
    pools = [words(rng, count), *any_pools(rng, 1, 3, 3)[: rng.randint(0, 1)]]
    data = table(rng, rng.randint(count, 3 * count), pools, 2 if ordered else rng.choice([2, 3]), weights, 0.05)
    data = any_target(rng, data)
    criterion = "squared_error" if data.schema.regression else rng.choice(BUILT_IN)
    fixed = {"criterion": criterion, "min_branch_weight": 0, "min_branch_rows": 0} if ordered else {}
    return Problem(data, random_options(rng, data, discrete="subset", **fixed))


def large(rng):
    """Enough rows that numbers with few values are counted, not swept."""
    pools = [whole_numbers(rng, rng.randint(2, 4)), *any_pools(rng, 2, 5, rng.choice([8, 40]))]
    data = table(rng, rng.randint(130, 400), pools, rng.choice([2, 3, 6]), any_weights(rng), rng.choice([0, 0.1]))
    data = any_target(rng, data)
    return Problem(data, random_options(rng, data, max_depth=rng.randint(2, 4)))


def huge(rng):
    """Tens of thousands of rows, so several blocks of the real size."""
    size, weights = rng.randint(10, 20), rng.choice([[1], [0.5, 1, 3]])
    data = table(rng, size, any_pools(rng, 6, 5, 20), rng.choice([2, 3, 6]), weights, rng.choice([0, 0.2]))
    data = any_target(rng, data)
    # Rules 3.5 and 7.2 would tell a repeated row from a heavy one.
    options = random_options(rng, data, min_split_rows=0, min_branch_rows=0, max_depth=3)
    return Problem(data, options, repeats=rng.choice([256, 4096]))


FAMILIES = {
    small: 74,
    tied_weights: 10,
    many_classes: 5,
    many_features: 3,
    many_branches: 3,
    many_values: 2,
    large: 2,
    huge: 1,
}
"""How many of each hundred tables. The naive implementation is slow on all but the first two."""
