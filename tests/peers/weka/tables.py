"""Seeded tables, and J48 flags, that lean on its tolerances."""

import numpy as np

from ptree import Continuous, Dataset, Discrete, Schema

KINDS = ("mixed", "near-equal", "many values", "many classes", "heavy gaps", "tiny", "weighted", "fragments")
LARGE_EVERY = 241


def generated(seed):
    """The kind of table that this seed gives, the table, and the flags to fit it with."""
    random, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    size = random.integers(1, 13) if kind == "tiny" else int(np.exp(random.uniform(3, 6)))
    if seed % LARGE_EVERY == LARGE_EVERY - 1:
        size = random.integers(2000, 6000)
    classes = random.integers(6, 25) if kind == "many classes" else random.choice([2, 2, 3, 4])

    features, columns = [], []
    for j in range(random.integers(5, 10) if kind == "fragments" else random.integers(1, 8)):
        if random.random() < {"near-equal": 0.1, "many values": 0.7, "fragments": 0.8}.get(kind, 0.4):
            width = random.integers(1, 6)
            if kind in ("many values", "fragments") and random.random() < 0.7:
                width = random.integers(5, min(60, size // 2) + 6)
            features.append(Discrete(f"d {j}", tuple(f"v{i}" for i in random.permutation(width))))
            columns.append(random.choice(width, size, p=random.dirichlet(np.ones(width))).astype(float))
        else:
            features.append(Continuous(f"x{j}"))
            columns.append(_numbers(random, size, kind == "near-equal"))
    if random.random() < 0.15:  # a twin ties with its original everywhere
        features.append(
            Discrete("twin", features[0].values) if isinstance(features[0], Discrete) else Continuous("twin")
        )
        columns.append(columns[0])

    cells = np.array(columns)
    targets = _targets(random, cells, classes)
    most_gaps = 0.8 if kind in ("heavy gaps", "fragments") else random.choice([0, 0, 0.1, 0.3])
    cells[random.random(cells.shape) < random.uniform(0, most_gaps, (len(cells), 1))] = np.nan
    weights = np.ones(size)
    if kind == "weighted":
        choices = random.integers(1, 6, size), random.uniform(0.1, 3, size), np.exp(random.normal(0, 3, size))
        weights = choices[random.integers(3)].astype(float)
    schema = Schema(tuple(features), tuple(f"c{i}" for i in random.permutation(classes + (random.random() < 0.2))))
    return kind, Dataset(schema, cells, targets, weights), _flags(random, size)


def queries(data, seed=0):
    """Some of the rows; then the same with each column shuffled, some cells blanked, and numbers moved by a hair."""
    random = np.random.default_rng(seed)
    rows = random.permutation(len(data))[:150]
    moved = random.permuted(data.cells[:, rows], axis=1)
    for feature, cells in zip(data.schema.features, moved, strict=True):
        if isinstance(feature, Continuous):
            cells += random.choice([0, 0, 1e-9, -1e-9, 5e-7, 2e-6], len(rows))
        else:
            cells[::5] = random.integers(len(feature.values), size=len(cells[::5]))
    moved[random.random(moved.shape) < 0.15] = np.nan
    cells = np.concatenate([data.cells[:, rows], moved], axis=1)
    return Dataset(data.schema, cells, np.tile(data.targets[rows], 2), np.ones(2 * len(rows)))


def _numbers(random, size, near_equal):
    whole = random.integers(-3, random.choice([0, 4, 30]), size).astype(float)
    if near_equal:
        step = random.choice([1e-8, 1e-7, 5e-7, 1e-6, 5e-6, 1e-5, 2e-5])
        return whole * random.choice([1, 0.1, 1e-5, 3e-5]) + random.integers(0, 5, size) * step
    normal = random.normal(size=size)
    choices = whole, whole / 128, normal, normal.round(1), normal.round(3), normal * 10.0 ** random.integers(-5, 20)
    return choices[random.integers(len(choices))]


def _targets(random, cells, classes):
    """Classes that follow a few of the columns, with noise."""
    scores = random.gumbel(size=(classes, cells.shape[1])) * random.choice([0.01, 0.3, 0.6, 1, 2])
    for column in cells[random.integers(len(cells), size=3)]:
        values, rank = np.unique(column, return_inverse=True)
        bands = min(len(values), random.integers(2, 12))
        effects = random.normal(size=(classes, bands))
        scores += (effects - effects.mean(axis=1, keepdims=True))[:, rank * bands // len(values)]
    return scores.argmax(axis=0)


def _flags(random, size):
    chances = {"-O": 0.25, "-J": 0.35, "-doNotMakeSplitPointActualValue": 0.05}
    flags = [flag for flag, chance in chances.items() if random.random() < chance]
    if random.random() < 0.5:
        flags.append(f"-M {random.choice([1, 1, 1, 3, 5, 10, 30, 0 if size < 40 else 1])}")
    if random.random() < 0.3:
        return " ".join(["-U", *flags])
    if random.random() < 0.5:
        flags.append(f"-C {random.choice([0.001, 0.01, 0.05, 0.1, 0.15, 0.33, 0.4, 0.5])}")
    return " ".join(flags + ["-S"] * (random.random() < 0.25))
