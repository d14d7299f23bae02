"""Growing trees a depth at a time. All the trees of a forest share their depths."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from operator import or_
from typing import TypeAlias

import numpy as np
from attrs import evolve

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.engine.choosing import choose
from ptree.engine.columns import Columns
from ptree.engine.forest import Forest, Splits
from ptree.engine.level import Children, Level, levels_of
from ptree.engine.routes import Cells, Routes, divide
from ptree.engine.segments import offsets, owners, uneven_blocks
from ptree.engine.sorting import Lineage
from ptree.spec.leaves import stops
from ptree.spec.options import Options
from ptree.spec.turns import Waiting, impurity_shares, split_in_turn
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, L, Schema

Progress: TypeAlias = Callable[[float], object] | None
"""A function that is called after each depth with the share of the weight that has reached a leaf."""

FOREST_ENTRIES = 2**15
"""Trees are grown together until they have this many rows between them. More would only spill out of the cache."""

MOST_BRANCHES = 64
"""The search for surrogates keeps a sum for each branch and entry of a depth, which wider splits make too many."""


def knows(options: Options, schema: Schema[object]) -> bool:
    """Whether the engine can grow under these options. The definition grows under any."""
    values = max((len(each.values) for each in schema.features if isinstance(each, Discrete)), default=0)
    branches = values if options.discrete == "multiway" else 2
    in_runs = options.discrete in ("one_vs_rest", "ordered_subset") or schema.all_continuous
    return (
        options.reuse_continuous
        and (options.missing_policy != "learned" or options.discrete != "multiway" or schema.all_continuous)
        and (options.missing_policy != "surrogate" or branches <= MOST_BRANCHES)
        and (options.criterion != "absolute_error" or in_runs)
    )


def build(data: Dataset[L], weightings: Floats, options: Options, progress: Progress = None) -> list[Tree[L]]:
    """The textbook's tree for each row of weights. The data must have been prepared."""
    if options.max_leaves:
        columns = Columns(data)
        return [best_first(columns, data.schema, weights, options) for weights in weightings]
    return grow(data, weightings, partial(may_split, options), partial(choose, options), progress=progress)


def may_split(options: Options, nodes: Children, depth: int) -> Mask:
    """Rules 7.1 to 7.3."""
    stopped: Mask = reduce(or_, stops(options, depth, nodes.size, nodes.weight).values(), ~nodes.mixed)
    return ~stopped


def grow(
    data: Dataset[L],
    weightings: Floats,
    may_split: Callable[[Children, int], Mask],
    choose: Callable[[Level], Splits],
    least_share: float = 0,
    progress: Progress = None,
) -> list[Tree[L]]:
    """Choose, partition and stop, for all the nodes of a depth at once, until none is left to split."""
    columns, trees = Columns(data), list[Tree[L]]()
    for block in uneven_blocks(np.count_nonzero(weightings, axis=1), FOREST_ENTRIES):
        roots, tree, lineage = roots_of(columns, weightings[block])
        forest = Forest(data.schema, roots)
        pending = list(levels_of(roots, may_split(roots, 0), tree, lineage, 0))
        while pending:
            numbers, level = pending.pop()
            splits = choose(level)
            if splits.routes.width.any():
                forest.add_tests(numbers, splits)
                children, branch, lineage = partition(level, splits.routes, least_share)
                first, depth = forest.add_nodes(children), level.depth + 1
                below = levels_of(children, may_split(children, depth), branch, lineage, depth)
                pending += [(first + positions, part) for positions, part in below]
            if progress:
                waiting = weightings[block.stop :].sum() + sum(part.weight.sum() for _, part in pending)
                progress(max(0.0, 1 - waiting / weightings.sum()))
        trees += forest.trees()
    return trees


def best_first(columns: Columns, schema: Schema[L], weights: Floats, options: Options) -> Tree[L]:
    """Under `max_leaves`, one node is partitioned at a time, and only its children are searched together."""
    root, tree, lineage = roots_of(columns, weights[None])
    forest = Forest(schema, root)

    def waiting(nodes: Children, branch: Indices, lineage: Lineage | None, first: int, depth: int) -> Iterator[Waiting]:
        for positions, level in levels_of(nodes, may_split(options, nodes, depth), branch, lineage, depth):
            splits = choose(options, level)
            shares = impurity_shares(schema.criterion, level, root)
            priorities, branches = splits.gains * shares * level.weight / root.weight, _filled(level, splits.routes)
            for i in splits.routes.width.nonzero()[0].tolist():
                alone = evolve(splits.routes, width=splits.routes.width * (np.arange(len(level)) == i))
                make = partial(split, first + positions, level, splits._replace(routes=alone))
                yield Waiting(priorities.item(i), branches.item(i), make)

    def split(numbers: Indices, level: Level, splits: Splits) -> Iterator[Waiting]:
        forest.add_tests(numbers, splits)
        children, branch, lineage = partition(level, splits.routes)
        return waiting(children, branch, lineage, forest.add_nodes(children), level.depth + 1)

    split_in_turn(waiting(root, tree, lineage, 0, 0), options.max_leaves or 1)
    return forest.trees()[0]


def _filled(level: Level, routes: Routes) -> Indices:
    """By node: the number of branches that have rows."""
    if routes.width.max() <= 2:
        return routes.width
    branch = routes.branches(level.node, level.rows, Cells.of(level.data.cells))
    return np.bincount(np.unique((branch * len(level) + level.node)[branch >= 0]) % len(level), minlength=len(level))


def roots_of(columns: Columns, weightings: Floats) -> tuple[Children, Indices, Lineage | None]:
    """The root of each tree, as if they were the branches of a node that held the whole table (rule 1.2)."""
    tree, rows = weightings.nonzero()
    roots = Children(columns, tree, len(weightings), rows, weightings[tree, rows])
    return roots, np.arange(len(weightings)), Lineage(None, rows, [], len(weightings) > 1)


def partition(level: Level, routes: Routes, least_share: float = 0) -> tuple[Children, Indices, Lineage | None]:
    """The children of the nodes that have a test, the branch that each is below, and where their entries came from."""
    if routes.width.all():
        entries, node, rows, weights = np.arange(len(level.rows)), level.node, level.rows, level.weights
    else:
        (entries,) = routes.width.repeat(level.sizes).nonzero()
        node, rows, weights = level.node.take(entries), level.rows.take(entries), level.weights.take(entries)
    branch = routes.branches(node, rows, Cells.of(level.data.cells))
    source, child, weights = divide(routes.width, node, branch, weights, least_share, features=len(level.data.cells))

    first = offsets(routes.width)
    count = first.item(-1)
    if source is None:
        full = None if level.full is None else level.full.take(entries)
        children = Children(level.columns, child, count, rows, weights, full, level.digits.take(entries))
    else:
        entries = entries.take(source)
        full = (level.weights if level.full is None else level.full).take(entries)
        children = Children(level.columns, child, count, rows.take(source), weights, full)
    lineage = Lineage(level.order, entries, [], source is not None) if level.is_sorted else None
    return children, np.arange(count) - first.take(owners(routes.width)), lineage
