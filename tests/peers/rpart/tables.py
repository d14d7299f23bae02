"""Seeded tables and settings for rpart, with all that it is said to support."""

import attrs
import numpy as np

import ptree
from tests.peers import tables


def generated(seed):
    """A table, its settings, and a random generator to go on with. `cp` is never negative."""
    rng = np.random.default_rng(seed)
    data = with_relatives(rng, tables.mixed_table(rng))
    if rng.random() < 0.1:
        data = with_last_bits(rng, data)
    if rng.random() < 0.35:
        data = with_numeric_target(rng, data)
    if rng.random() < 0.65:
        data = with_missing_values(rng, data)
    if rng.random() < 0.4:
        data = with_weights(rng, data)
    return data, settings(rng, data), rng


def with_relatives(rng, data):
    """More features, each a coarse and noisy copy of another, so that there are surrogates and ties between them."""
    features, columns = list(data.schema.features), list(data.cells)
    for j in range(rng.choice([0, 1, 2, 5])):
        ranks = np.unique(columns[rng.integers(len(columns))], return_inverse=True)[1]
        size = rng.choice([2, 2, 3, 5])
        codes = np.where(rng.random(len(data)) < rng.choice([0, 0.1, 0.3]), rng.permutation(ranks), ranks)
        codes = codes * size // (ranks.max() + 1)
        columns.append((codes if rng.random() < 0.5 else size - 1 - codes).astype(float))
        values = (False, True) if size == 2 and rng.random() < 0.5 else tuple("vwxyz"[:size])
        features.append(ptree.Continuous(f"r{j}") if rng.random() < 0.4 else ptree.Discrete(f"r{j}", values))
    return attrs.evolve(data, schema=ptree.Schema(tuple(features), data.classes), cells=np.array(columns))


def with_last_bits(rng, data):
    """Numbers such as 5.1 - 1.4 and 4.9 - 1.2, which print alike but differ."""
    cells, larger = data.cells.copy(), rng.integers(40, 80, len(data)) / 10
    for feature, column in zip(data.schema.features, cells, strict=True):
        if isinstance(feature, ptree.Continuous):
            column[:] = larger - (larger - np.unique(column, return_inverse=True)[1] % 30 / 10).round(1)
    return attrs.evolve(data, cells=cells)


def with_numeric_target(rng, data):
    signal, noise = data.targets.astype(float), rng.normal(size=len(data))
    kinds = signal, signal / 10, (signal + noise).round(), signal + noise, (signal + noise).round(1), np.exp(3 * noise)
    numbers = (kinds[rng.integers(len(kinds))] + rng.choice([0, 0, 0, 1000, 1e7])) * rng.choice([1, 1, 1, -1e-9, 1e12])
    schema = ptree.Schema(data.schema.features, (), "squared_error")
    return attrs.evolve(data, schema=schema, targets=0 * data.targets, numbers=numbers)


def with_missing_values(rng, data):
    rates = rng.choice([0, 0.05, 0.2, 0.5, 1], (len(data.cells), 1), p=[0.2, 0.3, 0.3, 0.18, 0.02])
    lost = rng.random(data.cells.shape) < rates
    lost[rng.integers(len(lost)), [data.targets.argmax(), data.targets.argmin()]] = False  # rpart needs two classes
    return attrs.evolve(data, cells=np.where(lost, np.nan, data.cells))


def with_weights(rng, data):
    size = len(data)
    kinds = [
        rng.integers(1, 4, size).astype(float),
        rng.integers(1, 9, size) / 4,
        rng.random(size) + 0.01,
        rng.integers(1, 4, size) / 10,
        np.full(size, 1 / size),
        rng.lognormal(0, 3, size),
    ]
    return attrs.evolve(data, weights=kinds[rng.integers(len(kinds))])


def settings(rng, data):
    """Some options, each set now and then."""
    choices = {
        "minsplit": [0 if data.classes else 2, 2, 2, 3, 5, 10, 10],
        "minbucket": [1, 1, 1, 2, 3, 5],
        "maxdepth": [1, 2, 4, 30, 30, 30],
        "cp": [0, 0, 0.001, 0.02, 0.05, 0.1, 0.25],
        "maxsurrogate": [0, 1, 2, 5, 5, 10],
    }
    if data.classes:
        size = int(data.targets.max()) + 1
        shares, prices = rng.integers(1, 6, size), rng.choice([1, 1, 2, 5, 0.3], (size, size))
        choices["split"] = ["information"]
        choices["prior"] = [None, None, [1 / size] * size, (shares / shares.sum()).tolist()]
        choices["loss"] = [None, (prices * (1 - np.eye(size))).tolist()]
    chosen = {name: values[rng.integers(len(values))] for name, values in choices.items() if rng.random() < 0.6}
    if chosen.get("prior") and np.cumsum(np.array(chosen["prior"], np.longdouble))[-1].astype(float) != 1:
        del chosen["prior"]  # R wants a sum of exactly 1
    factors = [each.name for each in data.schema.features if isinstance(getattr(each, "values", [0])[0], str)]
    return {**chosen, "ordered": [name for name in factors if rng.random() < 0.25]}


def new_rows(rng, data):
    """Features x rows: some of the table's, and new ones with absent levels and ever more missing values."""
    new = tables.unseen_rows(rng, data)
    new[rng.random(new.shape) < np.linspace(-0.2, 1, new.shape[1])] = np.nan
    return np.concatenate([data.cells[:, :300], new], axis=1)
