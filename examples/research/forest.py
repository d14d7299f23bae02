"""Breiman's random forest. A node's features follow from a seed and its path, so a tree can be regrown and audited."""

from collections.abc import Iterable, Sequence
from typing import TypeVar, cast

import numpy as np
from attrs import evolve
from joblib import Parallel, delayed

import ptree
from ptree import Candidates, Dataset, Feature, Learner, Node, Tree

L = TypeVar("L")


def random_features(base: Learner, count: int, seed: int) -> Learner:
    """At each node only `count` features compete, drawn afresh."""

    def candidates(node: Node[object], feature: Feature) -> Iterable[Candidates]:
        random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=node.path))
        drawn = random.permutation(node.data.features)[:count]
        return base.candidates(node, feature) if feature.name in drawn else ()

    return evolve(base, candidates=candidates)


def random_tree(data: Dataset[L], count: int, seed: int) -> Tree[L]:
    """On a bootstrap sample. `take` keeps all the classes, so the probabilities of different trees line up."""
    sample = data.take(np.random.default_rng([seed, 1]).integers(len(data), size=len(data)))
    return ptree.build(sample, random_features(ptree.learner(ptree.CART), count, seed))


def grow_forest(data: Dataset[L], count: int, seeds: Iterable[int], jobs: int = 1) -> list[Tree[L]]:
    """A tree for each seed. Data and trees pickle and nothing is global, so any number of jobs gives the same."""
    return cast(list[Tree[L]], Parallel(jobs)(delayed(random_tree)(data, count, seed) for seed in seeds))


def predict(forest: Sequence[Tree[L]], rows: Dataset[object]) -> list[L]:
    """The class of the highest mean probability."""
    probabilities = np.mean([ptree.predict_proba(tree, rows) for tree in forest], axis=0)
    return [forest[0].schema.classes[position] for position in probabilities.argmax(axis=1)]


if __name__ == "__main__":
    points = np.random.default_rng(0).normal(size=(1000, 5))
    data = ptree.dataset(points, points.sum(axis=1) > 0, label_type=bool)
    training, held_out = data.take(range(200)), data.take(range(200, 1000))
    right = np.array(predict(grow_forest(training, count=2, seeds=range(15)), held_out)) == np.array(held_out.labels)
    print(f"one tree: {ptree.evaluate(ptree.build(training, ptree.CART), held_out).accuracy:.0%}")
    print(f"15 trees: {right.mean():.0%}")
