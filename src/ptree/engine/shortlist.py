"""For the audit of a large tree: which candidates are worth scoring at each of its nodes."""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ptree.arrays import Mask
from ptree.data.dataset import Dataset
from ptree.engine.choosing import best_of, scored_candidates
from ptree.engine.columns import Columns
from ptree.engine.flat import flat
from ptree.engine.growing import build, partition, roots_of
from ptree.engine.level import Level, levels_of
from ptree.engine.segments import largest_by
from ptree.spec.options import Options
from ptree.tree.nodes import Tree, record
from ptree.tree.questions import Test


class Shortlist(NamedTuple):
    """What the engine finds at one node."""

    winner: Test | None
    """The test that `build` would take."""
    features: frozenset[str] | None
    """That test's feature, and the feature with the most gain. `None` under gain ratio, where all features count."""
    gain: float
    """The highest gain of any candidate."""


def same_as_built(tree: Tree[object], data: Dataset[object], options: Options) -> Mask:
    """By node, in the order of `by_depth`: whether the node and its ancestors are as in ptree's own tree."""
    pairs: list[tuple[Tree[object], Tree[object] | None]] = [(tree, build(data, data.weights[None], options)[0])]
    same = []
    for theirs, ours in pairs:
        same.append(ours is not None and record(theirs) == record(ours))
        pairs += zip_longest(theirs.children, ours.children if ours and same[-1] else ())
    return np.array(same)


def shortlists(tree: Tree[object], data: Dataset[object], options: Options) -> dict[int, Shortlist]:
    """For each node whose rows differ in their target, by its place in `by_depth`. The data must be prepared."""
    given, found = flat(tree), dict[int, Shortlist]()
    roots, branch, lineage = roots_of(Columns(data), data.weights[None])
    pending = list(levels_of(roots, roots.mixed, branch, lineage, 0))
    while pending:
        numbers, level = pending.pop()
        found.update(zip(numbers.tolist(), _shortlists(level, options), strict=True))
        routes = given.routes.take(numbers)
        if routes.width.any():
            children, branch, lineage = partition(level, routes)
            below = given.first_child[numbers].repeat(routes.width) + branch
            parts = levels_of(children, children.mixed, branch, lineage, level.depth + 1)
            pending += [(below[positions], part) for positions, part in parts]
    return found


def _shortlists(level: Level, options: Options) -> list[Shortlist]:
    contenders, makers = scored_candidates(options, level)
    tests = list(best_of(options, level, contenders, makers).as_tests(level.data.schema))
    (best,) = (
        (contenders.gain == largest_by(contenders.node, contenders.gain)) & (contenders.gain > -np.inf)
    ).nonzero()
    best = best[np.unique(contenders.node[best], return_index=True)[1]]
    found = [Shortlist(test, None, -np.inf) for test in tests]
    if options.criterion != "gain_ratio":
        found = [Shortlist(None, frozenset(), -np.inf)] * len(level)
        for node, j, gain in zip(*(each[best].tolist() for each in contenders[:3]), strict=True):
            name, test = level.data.features[j], tests[node]
            found[node] = Shortlist(test, frozenset([name, test.feature if test else name]), gain)
    return found
