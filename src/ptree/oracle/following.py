"""Sending the data down a given tree, one depth at a time, with the builder's own partition."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np

from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.growing.dialect import Dialect, Stop
from ptree.splits.fast.segments import begins, ranges
from ptree.splits.level import Level, Node, gather, root
from ptree.splits.partition import Choice, partition
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import DiscreteTest, Test
from ptree.tree.schema import Discrete, Value
from ptree.tree.traverse import Path

MOST_FRAGMENTS = 2**19
"""A depth with more fragments of rows than this is finished a part at a time, to bound the memory."""

Partition: TypeAlias = Callable[[Sequence[Choice[object]]], Iterable[list[Node[object]]]]

Present: TypeAlias = tuple[Value | None, ...]
"""The values that a node's rows have for one discrete feature, in order; `None` last if some have a gap."""

Trail: TypeAlias = "tuple[Trail, Test, int] | None"
"""The way to a node, last step first: the way to its parent, the parent's test, and the branch taken."""


class Visit(NamedTuple):
    """A node of the tree, with the rows that reach it."""

    tree: Tree[object]
    node: Node[object]
    stop: Stop | None
    path: Path
    trail: Trail


class Stage(NamedTuple):
    """Nodes of one depth. The *open* ones are those with rows that either the tree or the dialect might split."""

    visits: list[Visit]
    open: list[Visit]
    level: Level[object]
    """The rows of the open nodes. The lists below are by open node too."""
    tests: list[Test | None]
    """The tree's tests, with one more branch for each value that has rows but no branch."""
    present: list[Present]


def follow(
    tree: Tree[object], data: Dataset[object], dialect: Dialect, divide: Partition = partition, max_depth: float = inf
) -> Iterator[Stage]:
    """Every node that rows reach, and its empty children, parents first. The tree and data must have one schema."""
    top = root(data)
    pending = [[Visit(tree, top, dialect.stop(top), (), None)]]
    while pending:
        visits = pending.pop()
        if len(visits) > 1 and sum(visit.node.entries for visit in visits) > MOST_FRAGMENTS:
            pending += [visits[len(visits) // 2 :], visits[: len(visits) // 2]]
            continue
        yield (stage := stage_of(visits))
        choices = [Choice(test, stage.level, position) for position, test in enumerate(stage.tests) if test]
        if choices and stage.level.depth < max_depth:
            children = [
                Visit(child, node, dialect.stop(node), (*parent.path, branch), (parent.trail, choice.test, branch))
                for choice, nodes in zip(choices, divide(choices), strict=True)
                for parent in [stage.open[choice.position]]
                for branch, (child, node) in enumerate(zip(parent.tree.children, nodes, strict=False))
            ]
            pending.append(children)


def stage_of(visits: list[Visit]) -> Stage:
    """Some nodes of one level, ready to be judged."""
    opened = [visit for visit in visits if not visit.stop or (visit.tree.children and any(visit.node.counts))]
    if not opened:
        return Stage(visits, [], visits[0].node.level, [], [])
    opened.sort(key=lambda visit: visit.node.position)
    level, _ = gather([visit.node for visit in opened])
    own = [_test_of(visit) for visit in opened]
    present = present_values(level, own)
    tests = [completed(test, values) if test and values else test for test, values in zip(own, present, strict=True)]
    return Stage(visits, opened, level, tests, present)


def present_values(level: Level[object], tests: Sequence[Test | None]) -> list[Present]:
    """For each node with a discrete test, the values of that feature among its rows."""
    schema, found = level.data.schema, list[list[Value | None]]([] for _ in tests)
    asked = {i: schema[test.feature] for i, test in enumerate(tests) if isinstance(test, DiscreteTest)}
    values = {i: feature.values for i, feature in asked.items() if isinstance(feature, Discrete)}
    if values:
        nodes, gap = np.array(list(values)), max(map(len, values.values()))
        features, sizes = np.array([schema.positions[asked[i].name] for i in values]), level.sizes[nodes]
        cells = level.data.cells[features.repeat(sizes), level.rows[ranges(level.starts[nodes], sizes)]]
        keys = np.sort(nodes.repeat(sizes) * (gap + 1) + np.fmin(cells, gap).astype(np.intp))
        for key in keys[begins(keys)].tolist():
            i, code = divmod(key, gap + 1)
            found[i].append(None if code == gap else values[i][code])
    return list(map(tuple, found))


def completed(test: Test, present: Present) -> Test:
    """The test with a branch added for each present value that has none, so that those rows disturb no other."""
    if not isinstance(test, DiscreteTest) or test.missing is not None or None in test.values:
        return test
    listed = {value for group in test.values for value in group or ()}
    added = tuple((value,) for value in present if value is not None and value not in listed)
    return DiscreteTest(test.feature, test.values + added) if added else test


def _test_of(visit: Visit) -> Test | None:
    if isinstance(visit.tree, Leaf):
        return None
    test, width = visit.tree.test, len(visit.tree.children)
    if test.width != width or not (test.missing is None or 0 <= test.missing < width):
        raise PtreeError(f"the node at path {visit.path} has {width} children, which does not fit {test}")
    return test
