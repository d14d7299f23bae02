"""A stopping rule: Quinlan's ID3 of 1986 asks about a feature only if chance would not explain what it separates."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve
from numpy.typing import NDArray
from scipy.stats import chi2

import ptree
from ptree import Candidates, Feature, Learner, Node


def p_value(counts: NDArray[np.float64]) -> float:
    """Pearson's test that branch and class are independent, on a table of branches x classes."""
    observed = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    freedom = (observed.shape[0] - 1) * (observed.shape[1] - 1)
    return float(chi2.sf(((observed - expected) ** 2 / expected).sum(), freedom)) if freedom else 1.0


def chi_square(base: Learner, level: float = 0.01) -> Learner:
    """Only the candidates that pass the test compete. A node that has none is a leaf."""

    def candidates(node: Node[object], feature: Feature) -> Iterator[Candidates]:
        for batch in base.candidates(node, feature):
            yield batch.take(np.array([p_value(counts) <= level for counts in batch.counts]))

    return evolve(base, candidates=candidates)


if __name__ == "__main__":
    data = ptree.textbook.load("watermelon-2.0")
    for level in 1, 0.05, 0.01:
        learner = chi_square(ptree.learner(ptree.ID3), level)
        tree, held_out = ptree.build(data, learner), ptree.cross_validate(data, learner, folds=range(17))
        print(f"level {level}: size {ptree.size(tree)}, leave-one-out accuracy {held_out.accuracy:.0%}")
