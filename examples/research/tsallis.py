"""A new criterion: Tsallis entropy, which tends to Shannon's (in nats) as q tends to 1, and is Gini at q = 2."""

import numpy as np
from numpy.typing import NDArray

import ptree


def tsallis(q: float) -> ptree.Vectorized:
    """(1 - Σ p^q) / (q - 1), for a positive q other than 1."""

    def impurity(shares: NDArray[np.float64]) -> NDArray[np.float64]:
        power_sum: NDArray[np.float64] = (shares**q).sum(axis=-1)
        return (1 - power_sum) / (q - 1)

    return ptree.Vectorized(impurity)


if __name__ == "__main__":
    points = np.random.default_rng(0).normal(size=(300, 3))
    data = ptree.dataset(points, points.argmax(axis=1), label_type=int)
    for q in 0.5, 2, 8:
        tree = ptree.build(data, ptree.Options(criterion=tsallis(q)))
        print(f"q = {q}: {ptree.size(tree)} nodes, depth {ptree.depth(tree)}")
