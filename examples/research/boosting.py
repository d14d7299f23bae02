"""Friedman's gradient boosting under squared loss: each small tree is fitted to what those before it leave."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

import ptree
from ptree import Dataset, Learner, Options, Tree

RATE = 0.1
SMALL = evolve(ptree.REGRESSION, max_depth=3)


def boost(data: Dataset[float], rounds: int, learner: Options | Learner = SMALL) -> list[Tree[float]]:
    """A lone leaf, which says the mean, and then a tree for each round."""
    trees = [ptree.build(data, evolve(ptree.REGRESSION, max_depth=0))]
    residuals = data.numbers - predict(trees, data)
    for _ in range(rounds):
        trees.append(ptree.build(evolve(data, numbers=residuals), learner))
        residuals = residuals - RATE * np.array(ptree.predict(trees[-1], data))
    return trees


def predict(trees: Sequence[Tree[float]], rows: Dataset[object]) -> NDArray[np.float64]:
    """The mean, and a small step in the direction of each later tree."""
    answers = np.array([ptree.predict(tree, rows) for tree in trees])
    total: NDArray[np.float64] = answers[0] + RATE * answers[1:].sum(axis=0)
    return total


if __name__ == "__main__":
    points = np.random.default_rng(0).normal(size=(1000, 3))
    data = ptree.dataset(points, np.sin(2 * points[:, 0]) + np.abs(points[:, 1]), regression=True)
    trees, held_out = boost(data.take(range(500)), rounds=100), data.take(range(500, 1000))
    for rounds in 0, 10, 100:
        errors = predict(trees[: rounds + 1], held_out) - held_out.numbers
        print(f"{rounds} rounds: mean squared error {np.mean(errors**2):.3f}")
