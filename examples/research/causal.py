"""An honest causal tree, after Athey and Imbens (2016). Each leaf estimates the effect of a randomised treatment."""

from functools import partial

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

import ptree
from ptree import Dataset, Leaf, Learner, Node, Tree

REGRESSION = evolve(ptree.REGRESSION, min_branch_rows=50)


def trial(X: NDArray[np.float64], treated: NDArray[np.bool_], outcome: NDArray[np.float64]) -> Dataset[float]:
    """A trial in which a fair coin chose who was treated.

    Nobody's own effect can be seen. The target is the transformed outcome, whose expected value is that effect.
    """
    transformed = np.where(treated, 2 * outcome, -2 * outcome)
    return ptree.dataset(X, transformed, regression=True, extra={"treated": treated, "outcome": outcome})


def effect_leaf(node: Node[float]) -> Leaf[float]:
    """The difference between the mean outcomes of the treated and the untreated rows, if the node has both."""
    leaf = ptree.learner(REGRESSION).leaf(node)
    treated, outcome = node.extra["treated"].astype(np.bool_), node.extra["outcome"].astype(np.float64)
    if treated.all() or not treated.any():
        return leaf
    with_it, without_it = (float(np.average(outcome[arm], weights=node.weights[arm])) for arm in (treated, ~treated))
    return evolve(leaf, label=with_it - without_it)


def causal_learner(depth: int) -> Learner:
    return evolve(ptree.learner(evolve(REGRESSION, max_depth=depth)), leaf=effect_leaf)


def honest_tree(data: Dataset[float], depth: int) -> Tree[float]:
    """Half of the rows choose the splits, and the other half estimate the effects, so the search cannot bias them."""
    learner, for_splits = causal_learner(depth), np.arange(len(data)) % 2 == 0
    return ptree.recount(ptree.build(data.take(for_splits), learner), data.take(~for_splits), learner)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    X, treated = random.normal(size=(2000, 3)).round(2), random.random(2000) < 0.5
    effects = np.where(X[:, 0] > 0, 2.0, 0.0)
    data = trial(X, treated, X[:, 1] / 2 + effects * treated + random.normal(size=2000))

    # The squared error on the transformed outcome ranks trees as their error on the unseen effects would.
    results = {depth: ptree.cross_validate(data, partial(honest_tree, depth=depth), seed=0) for depth in (0, 1, 3)}
    best = min(results, key=lambda depth: results[depth].error)
    miss = np.abs(np.array(results[best].predictions) - effects).mean()
    print(f"cross-validation chose depth {best}; its held-out effects are off by {miss:.2f} on average")
    print(ptree.to_text(honest_tree(data, best)))
