"""A score of the whole split: Cieslak and Chawla's Hellinger distance, which unbalanced classes do not sway."""

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

import ptree
from ptree import Candidates, Node


def hellinger(node: Node[object], batch: Candidates) -> NDArray[np.float64]:
    """How far apart the two classes' distributions over the branches are, from 0 to √2."""
    by_class = batch.counts.sum(axis=1, keepdims=True)  # the counts are candidates x branches x classes
    first, second = np.sqrt(batch.counts / np.where(by_class > 0, by_class, 1)).T
    distances: NDArray[np.float64] = np.sqrt(((first - second) ** 2).sum(axis=0))
    return distances


HELLINGER = evolve(ptree.learner(ptree.CART), score=hellinger)

if __name__ == "__main__":
    data = ptree.textbook.load("weather")
    print(ptree.explain(ptree.build(data, HELLINGER), data, HELLINGER, max_depth=0))
