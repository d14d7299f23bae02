"""The tables of the benchmark suite. Generated ones are seeded, and made only when asked for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn import datasets


class Table(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None = None
    discrete: tuple[int, ...] = ()


def numbers(rows, columns=20, classes=2, noise=0.01, seed=0):
    informative = min(columns, 10)
    X, y = datasets.make_classification(
        rows, columns, n_informative=informative, n_redundant=0, n_classes=classes, flip_y=noise, random_state=seed
    )
    return Table(X, y)


def weighted(rows):
    return numbers(rows, seed=1)._replace(weights=np.random.default_rng(1).uniform(0.2, 3, rows))


def rounded(rows, columns, step, classes=2):
    table = numbers(rows, columns, classes, seed=2)
    return table._replace(X=np.round(table.X / step))


def one_hot(rows, columns, values):
    codes = categories(rows, columns, values)
    return Table((codes.X[:, :, None] == np.arange(values)).reshape(rows, -1).astype(float), codes.y)


def categories(rows, columns, values, noise=0.3):
    rng = np.random.default_rng(3)
    X = rng.integers(values, size=(rows, columns))
    effects = rng.normal(size=(columns, values)) * 0.8 ** np.arange(columns)[:, None]
    y = effects[np.arange(columns), X].sum(axis=1) + rng.normal(0, noise, rows)
    return Table(X.astype(float), (y > np.median(y)).astype(int), discrete=tuple(range(columns)))


def with_missing(table, share):
    return table._replace(X=np.where(np.random.default_rng(4).random(table.X.shape) < share, np.nan, table.X))


def mixed(rows, missing=0.05):
    """Ten columns of numbers and ten of five categories."""
    X, y, *_ = numbers(rows, noise=0.05, seed=5)
    X[:, 10:] = np.random.default_rng(5).permutation(5)[np.digitize(X[:, 10:], [-1.5, -0.5, 0.5, 1.5])]
    return with_missing(Table(X, y, discrete=tuple(range(10, 20))), missing)


def real(load):
    return Table(*load(return_X_y=True))


def two_decimals(rows):
    X, y = datasets.make_friedman1(rows, 10, noise=1, random_state=6)
    return Table(X.round(2), np.digitize(y, np.quantile(y, [0.2, 0.4, 0.6, 0.8])))


def friedman(rows, columns=20):
    """A numeric target."""
    return Table(*datasets.make_friedman1(rows, columns, noise=1, random_state=7))


SMALL: dict[str, Callable[[], Table]] = {
    "numbers, 1,000 x 18": lambda: numbers(1_000, 18, noise=0.1),
    "noisy and narrow, 800 x 3": lambda: numbers(800, 3, noise=0.5),
    "few values, 4 classes, 1,600 x 11": lambda: rounded(1_600, 11, 0.3, classes=4),
    "categories, 1,700 x 6": lambda: categories(1_700, 6, 4),
    "categories, 400 x 16": lambda: categories(400, 16, 3),
    "mixed, 1,000 x 20": lambda: mixed(1_000, missing=0),
    "mixed with 5% missing, 700 x 20": lambda: mixed(700),
    "30 categories, 3,000 x 5": lambda: categories(3_000, 5, 30),
}

SUITE: dict[str, Callable[[], Table]] = {
    "iris, 150 x 4": lambda: real(datasets.load_iris),
    "wine, 178 x 13": lambda: real(datasets.load_wine),
    "breast cancer, 569 x 30": lambda: real(datasets.load_breast_cancer),
    "digits, 1,797 x 64, 10 classes": lambda: real(datasets.load_digits),
    "numbers, 5,000 x 20": lambda: numbers(5_000),
    "numbers, 20,000 x 20": lambda: numbers(20_000),
    "numbers, 100,000 x 20": lambda: numbers(100_000),
    "narrow, 50,000 x 4": lambda: numbers(50_000, 4),
    "wide, 5,000 x 300": lambda: numbers(5_000, 300),
    "10 classes, 30,000 x 20": lambda: numbers(30_000, classes=10),
    "float weights, 30,000 x 20": lambda: weighted(30_000),
    "noisy labels, 30,000 x 20": lambda: numbers(30_000, noise=0.5),
    "two decimals, 5 classes, 30,000 x 10": lambda: two_decimals(30_000),
    "few values, 50,000 x 20": lambda: rounded(50_000, 20, 1.5),
    "few values, 10 classes, 20,000 x 50": lambda: rounded(20_000, 50, 1, classes=10),
    "few values, 10 classes, 20,000 x 16": lambda: rounded(20_000, 16, 0.75, classes=10),
    "one-hot, 30,000 x 100": lambda: one_hot(30_000, 10, 10),
    "categories, 50,000 x 12": lambda: categories(50_000, 12, 6),
    "noisy categories, 50,000 x 10": lambda: categories(50_000, 10, 4, noise=2),
    "200 categories, 30,000 x 6": lambda: categories(30_000, 6, 200),
    "5% missing, 30,000 x 20": lambda: with_missing(numbers(30_000), 0.05),
    "20% missing, 10,000 x 20": lambda: with_missing(numbers(10_000), 0.2),
}
