"""Trees in the making. They stay arrays until all are grown, and only then become frozen nodes."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import Generic, NamedTuple

import numpy as np
from attrs import fields
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.engine.estimates import FEW_CLASSES
from ptree.engine.level import Children
from ptree.engine.missing import ANY_VALUE
from ptree.engine.routes import SMALLER_TREE, Routes
from ptree.engine.segments import offsets, owners
from ptree.errors import PtreeError
from ptree.limits import most_nodes
from ptree.spec.candidates import one_vs_rest_test
from ptree.spec.costs import cheapest
from ptree.spec.leaves import empty_leaf
from ptree.tree.collector import collector_paused
from ptree.tree.nodes import Counts, DiscreteSplit, Leaf, ThresholdSplit, Tree
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Groups, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Discrete, L, Schema

FEW_NODES = 300
"""Below this, it is quicker to make every node afresh than to find the equal ones."""

Objects = NDArray[np.object_]


class Splits(NamedTuple):
    """The tests of the nodes of a level."""

    routes: Routes
    gains: Floats
    tests: Sequence[DiscreteTest] = ()
    """The discrete tests that `routes.listed` refers to, numbered from 1."""
    surrogates: Sequence[tuple[Surrogate, ...]] = ()
    """By node, under the policy `surrogate`."""

    def as_tests(self, schema: Schema[object]) -> Iterator[Test | None]:
        routes = self.routes
        for i, (position, high) in enumerate(zip(routes.feature.tolist(), routes.high.tolist(), strict=True)):
            if not routes.width[i]:
                yield None
                continue
            feature = schema.features[position]
            missing = None if routes.missing is None or routes.missing[i] == NO_BRANCH else routes.missing.item(i)
            surrogates = self.surrogates[i] if self.surrogates else ()
            if isinstance(feature, Discrete):
                place = 0 if routes.listed is None else routes.listed[i]
                groups = self.tests[place - 1].values if place else _one_value(feature, high)
                yield DiscreteTest(feature.name, groups, missing, surrogates)
            else:
                yield ThresholdTest(feature.name, high, missing, surrogates)


def _one_value(feature: Discrete, code: float) -> Groups:
    return (None, ()) if code == ANY_VALUE else one_vs_rest_test(feature, int(code)).values


def too_many_nodes(limit: int, branches: Counter[str]) -> PtreeError:
    """The refusal of a tree, which names the feature whose splits have the most branches."""
    ((feature, count),) = branches.most_common(1)
    return PtreeError(
        f"the tree is growing past the limit of {limit:,} nodes, with {count:,} branches for {feature!r}; "
        f"{SMALLER_TREE}"
    )


class Forest(Generic[L]):
    """Nodes are numbered as they come: the roots, then the children of each split, side by side."""

    def __init__(self, schema: Schema[L], roots: Children) -> None:
        self.schema, self.roots, self.size = schema, len(roots), 0
        self.figures: list[Floats] = []
        self.splits: list[tuple[Indices, Indices, Indices, Indices, Indices]] = []
        self.thresholds: list[Floats] = []
        self.tests: list[DiscreteTest] = []
        self.surrogates: dict[int, tuple[Surrogate, ...]] = {}
        self.add_nodes(roots)

    def add_tests(self, numbers: Indices, splits: Splits) -> None:
        """Give these nodes their tests, if there is room for their children."""
        routes = splits.routes
        missing = np.full(len(numbers), NO_BRANCH) if routes.missing is None else routes.missing
        listed = 0 * numbers if routes.listed is None else routes.listed + len(self.tests) * (routes.listed > 0)
        self.splits.append((numbers, routes.feature, routes.width, missing, listed))
        self.thresholds.append(routes.high)
        self.tests += splits.tests
        if splits.surrogates:
            self.surrogates.update(zip(numbers.tolist(), splits.surrogates, strict=True))
        if self.size + routes.width.sum() > (limit := most_nodes(len(self.schema.classes))) * self.roots:
            _, feature, width, _, _ = map(np.concatenate, zip(*self.splits, strict=True))
            branches = np.bincount(feature, width).astype(np.intp).tolist()
            raise too_many_nodes(limit, Counter(dict(zip(self.schema.names, branches, strict=False))))

    def add_nodes(self, nodes: Children) -> int:
        """The children of the latest tests. The result is the number of the first."""
        if medians := nodes.medians:
            self.figures.append(np.array([nodes.weight, medians.value * (nodes.weight > 0), medians.impurity]))
        elif moments := nodes.moments:
            self.figures.append(np.array([nodes.weight, moments.mean, moments.impurity]))
        else:
            self.figures.append(nodes.counts)
        self.size += len(nodes)
        return self.size - len(nodes)

    @collector_paused()
    def trees(self) -> list[Tree[L]]:
        """The frozen nodes. They are made a field at a time, which is several times quicker than one by one."""
        figures, schema = np.concatenate(self.figures, axis=1), self.schema
        columns = [np.concatenate(each) for each in zip(*self.splits, strict=True)] or [np.empty(0, np.intp)] * 5
        (tested,) = columns[2].nonzero()
        number, feature, width, missing, listed = (each.take(tested) for each in columns)
        high = np.concatenate([*self.thresholds, []]).take(tested)
        first = self.roots + offsets(width)[:-1]

        nodes, is_leaf = np.empty(self.size, object), np.logical_or.reduce(figures != 0)
        (empty,) = (~is_leaf).nonzero()
        is_leaf[number] = False
        nodes[is_leaf] = self._leaves(figures[:, is_leaf])
        if len(empty):
            parents, parent = np.unique(number[owners(width)[empty - self.roots]], return_inverse=True)
            nodes[empty] = _objects(map(empty_leaf, self._leaves(figures[:, parents]).tolist()), len(parents))[parent]

        is_discrete = np.array([isinstance(each, Discrete) for each in schema.features], bool)[feature]
        kinds = [(kind, (is_discrete == (kind is DiscreteSplit)).nonzero()[0]) for kind in _SPLITS]
        for kind, own in kinds:
            nodes[number[own]] = _blank(kind, len(own))
        names = _objects(schema.names, len(schema.names))
        for kind, own in kinds:
            if not len(own):
                continue
            asks = self._groups(feature[own], high[own], listed[own]) if kind is DiscreteSplit else high[own].tolist()
            sides = [None if side < 0 else side for side in missing[own].tolist()] if missing.max() >= 0 else _NONE
            counts, value, impurity = self._fields(figures.take(number[own], axis=1))
            children = _children(nodes, first[own], width[own])
            surrogates = map(self.surrogates.get, number[own].tolist()) if self.surrogates else repeat(())
            own_fields = names[feature[own]].tolist(), asks, children, counts, repeat(schema), sides, surrogates
            _fill(kind, nodes[number[own]].tolist(), *own_fields, value, impurity)
        trees: list[Tree[L]] = nodes[: self.roots].tolist()
        return trees

    def _fields(self, figures: Floats) -> tuple[Iterable[object], Iterable[object], Iterable[object]]:
        """The counts, value and impurity of some nodes."""
        counts = figures[:1] if self.schema.regression else figures
        examples, which = _distinct(counts)
        shared = _objects(_tuples(counts.take(examples, axis=1)), len(examples)).take(which).tolist()
        return (shared, *figures[1:].tolist()) if self.schema.regression else (shared, _NONE, _NONE)

    def _leaves(self, figures: Floats) -> Objects:
        if not (classes := self.schema.classes):
            leaves, (counts, labels, impurity) = _blank(Leaf, figures.shape[1]), self._fields(figures)
            _fill(Leaf, leaves.tolist(), labels, counts, repeat(self.schema), _NONE, impurity)
            return leaves
        examples, which = _distinct(figures)
        leaves, figures = _blank(Leaf, len(examples)), figures.take(examples, axis=1)
        labels = _objects(classes, len(classes))[cheapest(figures.T, self.schema.costs)].tolist()
        _fill(Leaf, leaves.tolist(), labels, _tuples(figures), repeat(self.schema), _NONE, _NONE)
        return leaves.take(which)

    def _groups(self, feature: Indices, code: Floats, listed: Indices) -> Iterable[object]:
        @cache
        def groups(position: int, code: float, place: int) -> object:
            if place:
                return self.tests[place - 1].values
            return _one_value(self.schema.discrete(self.schema.names[position]), code)

        return map(groups, feature.tolist(), code.tolist(), listed.tolist())


_SPLITS = ThresholdSplit, DiscreteSplit
_NONE = repeat(None)


def _distinct(counts: Floats) -> tuple[Indices, Indices]:
    """One node with each distinct list of counts, and which of those each node has.

    Most small nodes have the counts of another. Sharing them leaves far fewer objects for the garbage collector.
    """
    everyone = np.arange(counts.shape[1])
    if len(everyone) < FEW_NODES:
        return everyone, everyone
    _, examples, which = np.unique(np.cos(np.arange(len(counts))) @ counts, True, True)
    (clashes,) = np.nonzero((counts != counts.take(examples.take(which), axis=1)).any(axis=0))
    which[clashes] = np.arange(len(clashes)) + len(examples)
    return np.concatenate([examples, clashes]), which


def _tuples(counts: Floats) -> Iterable[Counts]:
    """The counts of each node. With many classes, nearly all the counts are 0, and those share one float."""
    if len(counts) <= FEW_CLASSES:
        return zip(*counts.tolist(), strict=True)
    floats = np.full(counts.T.shape, 0.0, object)
    floats[counts.T > 0] = counts.T[counts.T > 0]
    return map(tuple, floats)


def _objects(items: Iterable[object], count: int) -> Objects:
    return np.fromiter(items, object, count)


def _blank(kind: type, count: int) -> Objects:
    return _objects(map(object.__new__, repeat(kind)), count)


def _fill(kind: type, nodes: list[object], *columns: Iterable[object]) -> None:
    for field, column in zip(fields(kind), columns, strict=True):
        deque(map(getattr(kind, field.name).__set__, nodes, column), maxlen=0)


def _children(nodes: Objects, first: Indices, width: Indices) -> Iterable[tuple[object, ...]]:
    if (width == 2).all():
        return zip(nodes.take(first).tolist(), nodes.take(first + 1).tolist(), strict=True)
    return map(tuple(nodes.tolist()).__getitem__, map(slice, first.tolist(), (first + width).tolist()))
