"""The definition of the tree: the textbook's TreeGenerate, a recursion over `(rows, weights)`."""

from collections.abc import Generator, Iterable, Iterator
from typing import TypeAlias, TypeVar

import numpy as np
from attrs import evolve

from ptree.data.dataset import Dataset, not_a_dataset
from ptree.errors import PtreeError
from ptree.growing.best_first import best_first
from ptree.growing.checks import Stalls
from ptree.growing.learners import Learner
from ptree.growing.textbook import Algorithm, default_for, learner
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import empty_leaf, split
from ptree.spec.partition import Node
from ptree.tree.nodes import Tree
from ptree.tree.schema import Feature, L

R = TypeVar("R")

Recursion: TypeAlias = Generator["Recursion[R]", R, R]
"""A function that calls itself as `yield f(x)` in place of `f(x)`, so that Python's call stack sets no limit."""


def grow(data: Dataset[L], options: Algorithm | None = None) -> Tree[L]:
    """Grow a tree by the definition, a node at a time. `build` gives the same tree faster.

    >>> import ptree
    >>> data = ptree.textbook.load("watermelon-2.0a")
    >>> grow(data, ptree.C45) == ptree.build(data, ptree.C45)
    True
    """
    if not isinstance(data, Dataset):
        raise not_a_dataset(data)
    steps = learner(default_for(data) if options is None else options)
    root = Node(steps.prepare(data))
    if isinstance(options, Learner):
        steps = evolve(steps, partition=Stalls(steps).partition)
    if steps.max_leaves is not None:
        steps = best_first(root, steps, lambda node: steps.choose(node, scored(node, steps)))
    return run(tree_generate(root, steps))


def tree_generate(node: Node[L], learner: Learner) -> Recursion[Tree[L]]:
    """The tree for some rows and their weights. Read `yield` as a plain recursive call."""
    leaf = learner.leaf(node)
    if learner.stop(node):
        return leaf

    choice = learner.choose(node, scored(node, learner))
    if choice is None:
        return leaf

    children: list[Tree[L]] = []
    for part in learner.partition(node, choice.test):
        if part is None:
            children.append(empty_leaf(leaf))
        else:
            children.append((yield tree_generate(part, learner)))
    return split(choice.test, leaf, tuple(children))


def scored(node: Node[object], learner: Learner, features: Iterable[Feature] | None = None) -> Iterator[Candidates]:
    """The candidates of every feature in turn, with their scores. A score of minus infinity rules one out."""
    for feature in node.data.schema.features if features is None else features:
        for candidates in learner.candidates(node, feature):
            if not len(candidates.score):
                continue
            score = np.asarray(learner.score(node, candidates))
            if score.shape != candidates.score.shape or score.dtype.kind not in "biuf" or np.isnan(score).any():
                raise PtreeError(f"score must give a number for each candidate of {feature.name!r}, not {score!r}")
            candidates = evolve(candidates, score=score.astype(np.float64))
            if (allowed := score > -np.inf).any():
                yield candidates if allowed.all() else candidates.take(allowed)


def run(call: Recursion[R]) -> R:
    """The result of a recursion, with a list in place of the call stack.

    >>> def count(n):
    ...     return 1 + (yield count(n - 1)) if n else 0
    >>> run(count(100_000))
    100000
    """
    calls, results = [call], list[R]()
    while calls:
        try:
            calls.append(calls[-1].send(results.pop()) if results else next(calls[-1]))
        except StopIteration as finished:
            calls.pop()
            results.append(finished.value)
    return results[0]
