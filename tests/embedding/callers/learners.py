"""A researcher's own learners, and regression trees, with the types that they must have."""

from collections.abc import Iterable
from typing import assert_type

import attrs
import numpy as np
from numpy.typing import NDArray

import ptree

X = [[1.0], [2.0], [3.0]]
classes = ptree.dataset(X, ["a", "b", "b"])
numbers = ptree.dataset(X, [1, 2.5, 4], regression=True)

regression = ptree.build(numbers, ptree.REGRESSION)
assert_type(regression, ptree.Tree[float])
assert_type(ptree.grow(numbers), ptree.Tree[float])
assert_type(ptree.build_many(numbers, np.ones((2, 3))), list[ptree.Tree[float]])
assert_type(ptree.predict(ptree.prune_cost_complexity(regression, 0.1), X), list[float])
assert_type(ptree.evaluate(regression, numbers).r_squared, float)
assert ptree.predict_one(regression, [2.0]) + 0.5 == 3

priced = ptree.Options(costs={("a", "b"): 5}, missing_policy="surrogate", max_leaves=4)
assert_type(ptree.build(classes, priced), ptree.Tree[str])


def balance(node: ptree.Node[object], batch: ptree.Candidates) -> NDArray[np.float64]:
    lightest: NDArray[np.float64] = batch.counts.sum(axis=2).min(axis=1)
    return lightest / node.weight


def first(node: ptree.Node[object], batches: Iterable[ptree.Candidates]) -> ptree.Choice | None:
    return next((ptree.Choice(batch.test(0), batch.score.item(0)) for batch in batches), None)


cart = ptree.learner(ptree.CART)
mine = attrs.evolve(cart, stop=lambda node: cart.stop(node) or len(node.rows) < 2, score=balance, choose=first)
assert_type(mine, ptree.Learner)
tree = ptree.build(classes, mine)
assert_type(tree, ptree.Tree[str])
assert_type(ptree.cross_validate(classes, mine, folds=[0, 1, 2]), ptree.CrossValidation[str])
assert ptree.audit(tree, classes, mine).ok
assert ptree.explain(tree, classes, mine).steps
