"""Bagging. A bootstrap sample is a weight for each row, so `build_many` grows all the trees together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import ptree
from ptree import Dataset, Tree


def bootstrap(rows: int, samples: int, seed: int) -> NDArray[np.float64]:
    """Samples x rows: how often each row is drawn."""
    return np.random.default_rng(seed).multinomial(rows, np.full(rows, 1 / rows), samples).astype(np.float64)


def out_of_bag(trees: Sequence[Tree[object]], data: Dataset[object], drawn: NDArray[np.float64]) -> float:
    """The accuracy when each row is put to the trees that never saw it."""
    unseen = drawn == 0
    votes = (np.array([ptree.predict_proba(tree, data) for tree in trees]) * unseen[:, :, None]).sum(axis=0)
    right = [data.classes[best] == label for best, label in zip(votes.argmax(axis=1), data.labels, strict=True)]
    return float(np.average(right, weights=data.weights * unseen.any(axis=0)))


if __name__ == "__main__":
    points = np.random.default_rng(0).normal(size=(300, 5))
    data = ptree.dataset(points, points.sum(axis=1) > 0, label_type=bool)
    drawn = bootstrap(len(data), samples=50, seed=0)
    trees = ptree.build_many(data, drawn * data.weights, ptree.CART)
    print(f"50 trees, out of bag: {out_of_bag(trees, data, drawn):.0%}")
