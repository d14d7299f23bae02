"""A bagged forest on joblib. Data and trees pickle and nothing is global, so the workers need no care."""

from collections.abc import Sequence
from typing import TypeVar, cast

import numpy as np
from joblib import Parallel, delayed

import ptree
from ptree import Dataset, Tree

L = TypeVar("L")


def bootstrap_tree(data: Dataset[L], seed: np.random.SeedSequence) -> Tree[L]:
    """`take` keeps all the classes, so the probabilities of different trees line up."""
    return ptree.build(data.take(np.random.default_rng(seed).integers(len(data), size=len(data))), ptree.CART)


def grow_forest(data: Dataset[L], trees: int, seed: int, jobs: int) -> list[Tree[L]]:
    """The same forest for any number of jobs."""
    seeds = np.random.SeedSequence(seed).spawn(trees)
    return cast(list[Tree[L]], Parallel(jobs)(delayed(bootstrap_tree)(data, each) for each in seeds))


def predict(forest: Sequence[Tree[L]], rows: Dataset[object]) -> list[L]:
    """The class of the highest mean probability."""
    probabilities = np.mean([ptree.predict_proba(tree, rows) for tree in forest], axis=0)
    return [forest[0].schema.classes[position] for position in probabilities.argmax(axis=1)]


if __name__ == "__main__":
    points = np.random.default_rng(0).normal(size=(1000, 5))
    data = ptree.dataset(points, points.sum(axis=1) > 0, label_type=bool)
    training, held_out = data.take(range(500)), data.take(range(500, 1000))
    forest = grow_forest(training, trees=30, seed=0, jobs=2)
    right = np.array(predict(forest, held_out)) == np.array(held_out.labels)
    print(f"one tree: {ptree.evaluate(ptree.build(training, ptree.CART), held_out).accuracy:.0%}")
    print(f"30 trees: {right.mean():.0%}")
