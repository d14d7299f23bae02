"""A tree from anywhere and a table, put under one schema."""

import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import singledispatch
from typing import TypeAlias, TypeVar, cast

from attrs import evolve

from ptree.data.align import align, require_same_target
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.values import matcher, plain
from ptree.errors import PtreeError
from ptree.formats.json_tree import from_document, parse
from ptree.growing import Algorithm
from ptree.oracle.loading.nested import possible_trees, with_classes
from ptree.oracle.loading.shapes import parse_printed, unreadable
from ptree.spec.leaves import split
from ptree.tree.nodes import DiscreteSplit, Leaf, ThresholdSplit, Tree
from ptree.tree.questions import DiscreteTest, Surrogate, Test
from ptree.tree.schema import CostMatrix, Discrete, Feature, L, Schema, Value, unknown
from ptree.tree.traverse import fold, subtrees

K = TypeVar("K")
V = TypeVar("V")

AnyTree: TypeAlias = Tree[object] | str | Mapping[K, object]
"""A tree, its JSON or a tutorial's nested dictionary. The JSON and the dictionary may be text or already parsed."""


def as_tree(source: AnyTree[K], data: Dataset[object] | None) -> Tree[object]:
    """Read any form of tree. A nested dictionary needs the data; ptree's own JSON does not."""
    return as_trees(source, data)[0]


def as_trees(source: AnyTree[K], data: Dataset[object] | None) -> list[Tree[object]]:
    """Each tree that the source may mean, the likeliest first."""
    if isinstance(source, Leaf | DiscreteSplit | ThresholdSplit):
        return [source]
    if not (isinstance(source, Mapping) or hasattr(source, "__dict__") or plain(source) is not None):
        raise unreadable(f"expected a tree, its JSON or a nested dictionary, not a {type(source).__name__}")
    parsed = parse_any(source) if isinstance(source, str) and source.lstrip().startswith("{") else source
    if is_document(parsed):
        return [from_document(parsed)]
    if data is None:
        raise PtreeError("expected a tree or its JSON; a nested dictionary can be read only with its data")
    if isinstance(parsed, str) and matcher(data.classes)(parsed) is None:
        raise unreadable(f"{reprlib.repr(parsed)} is neither the JSON of a tree nor one of the classes")
    return possible_trees(parsed, data)


def parse_any(text: str) -> object:
    """JSON, or what Python's `print` writes."""
    try:
        return parse(text)
    except PtreeError as error:
        if re.match(r'\s*\{\s*"format"', text):
            raise
        try:
            return parse_printed(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise unreadable(f"{error}; nor is it a Python literal") from None


def is_document(parsed: object) -> bool:
    """Is this a stored tree (rule 14)? In a nested dictionary, a feature named "format" has branches, not text."""
    return isinstance(parsed, Mapping) and isinstance(parsed.get("format"), str)


def together(
    source: AnyTree[K], data: Dataset[object], tree_order: bool = False
) -> tuple[Tree[object], Dataset[object]]:
    """The tree and the data under one schema (rule A6).

    The tree says which features are discrete. The data says which features, values and classes there are, and in what
    order; any others that the tree uses come last. With `tree_order`, the tree's values and classes come first.
    """
    require_dataset(data)
    tree = as_tree(source, data)
    if tree.schema == data.schema:
        return tree, data
    require_same_target(data.schema, tree.schema)
    data = _with_kinds_of(tree.schema, data, tree_order)
    labels = [node.label for node in subtrees(tree) if isinstance(node, Leaf)]
    if data.classes and all(code is None for code in map(matcher(data.classes), (*tree.schema.classes, *labels))):
        theirs, ours = list(tree.schema.classes[:8]), list(data.classes[:8])
        raise PtreeError(f"no label matches a class of the tree: the tree has {theirs}, but the data has {ours}")
    schema = widened(data.schema, tree)
    schema = evolve(schema, criterion=tree.schema.criterion, costs=_costs_under(schema, tree.schema))
    if schema != data.schema:
        data = evolve(data, schema=schema)
    return translated(tree, schema), data


@singledispatch
def read_under(algorithm: Algorithm, tree: AnyTree[K], data: Dataset[object]) -> tuple[Tree[object], Dataset[object]]:
    """`together`, for a tree of this algorithm. rpart has its own version, which takes the levels from the tree."""
    return together(tree, data)


def _with_kinds_of(schema: Schema[object], data: Dataset[object], tree_order: bool) -> Dataset[object]:
    names = data.features
    if not data.named and len(names) == len(schema.names) and set(names) != set(schema.names):
        names = schema.names
    features: list[Feature] = []
    for name, ours in zip(names, data.schema.features, strict=True):
        theirs = schema[name] if name in schema.positions else ours
        if tree_order or type(theirs) is not type(ours):
            features.append(theirs)
        else:
            features.append(evolve(ours, name=name))
    return align(data, evolve(schema if tree_order else data.schema, features=tuple(features)))


def _costs_under(schema: Schema[object], own: Schema[object]) -> CostMatrix | None:
    """The costs of `own`, reordered to match the classes of `schema`."""
    if not own.costs:
        return None
    padded = with_classes(own, _extended(own.classes, schema.classes))
    order = [cast(int, place) for place in map(matcher(padded.classes), schema.classes)]
    return padded.costs and tuple(tuple(padded.costs[i][j] for j in order) for i in order)


def widened(schema: Schema[object], tree: Tree[object]) -> Schema[object]:
    """The schema, extended by the values and classes that only the tree uses."""
    values: dict[str, dict[Value, None]] = {}
    classes: dict[object, None] = {}
    for node in subtrees(tree):
        classes.update((label, None) for label, count in zip(tree.schema.classes, node.counts, strict=False) if count)
        if isinstance(node, Leaf):
            classes[node.label] = None
            continue
        for test in node.test, *(each.test for each in node.surrogates):
            if test.feature not in schema.positions:
                raise _no_such_feature(node, test.feature, schema)
            if isinstance(test, DiscreteTest):
                values.setdefault(test.feature, {}).update((v, None) for group in test.values for v in group or ())

    def widen(feature: Feature) -> Feature:
        if not isinstance(feature, Discrete):
            return feature
        return Discrete(feature.name, _extended(feature.values, list(values.get(feature.name, ()))))

    wider = evolve(schema, features=tuple(map(widen, schema.features)))
    return wider if schema.regression else with_classes(wider, _extended(schema.classes, list(classes)))


def translated(tree: Tree[object], schema: Schema[L]) -> Tree[L]:
    """The same tree, with its values and classes spelled and ordered as in a schema that has them all."""
    value_of = {each.name: _speller(each.values) for each in schema.features if isinstance(each, Discrete)}
    class_of, places = _speller(schema.classes), list(map(matcher(schema.classes), tree.schema.classes))

    def reordered(weights: tuple[float, ...]) -> tuple[float, ...]:
        if schema.regression or not weights:
            return weights
        by_place = dict(zip(places, weights, strict=False))
        return tuple(by_place.get(place, 0.0) for place in range(len(schema.classes)))

    def respelled(test: Test) -> Test:
        if test.surrogates:
            test = evolve(test, surrogates=tuple(Surrogate(respelled(s.test), s.branches) for s in test.surrogates))
        if not isinstance(test, DiscreteTest):
            return test
        return evolve(test, values=tuple(group and tuple(map(value_of[test.feature], group)) for group in test.values))

    def translate(node: Tree[object], children: tuple[Tree[L], ...]) -> Tree[L]:
        if not isinstance(node, Leaf):
            as_leaf = Leaf(cast(L, node.value), reordered(node.counts), schema, impurity=node.impurity)
            return split(respelled(node.test), as_leaf, children)
        label = cast(L, node.label) if schema.regression else class_of(node.label)
        return Leaf(label, reordered(node.counts), schema, reordered(node.inherited or ()) or None, node.impurity)

    return fold(tree, translate)


def _extended(known: tuple[V, ...], used: Sequence[V]) -> tuple[V, ...]:
    match = matcher(known)
    return (*known, *(each for each in used if match(each) is None))


def _speller(known: Sequence[V]) -> Callable[[object], V]:
    match = matcher(known)
    return lambda each: known[cast(int, match(each))]


def _no_such_feature(node: Tree[object], name: str, schema: Schema[object]) -> PtreeError:
    if asks_for_the_class(node, schema.classes):
        return PtreeError(f"the tree splits on {name!r}, which is the class and not a feature")
    return PtreeError(f"the tree does not fit the data: {unknown('feature', name, schema.names)}")


def asks_for_the_class(node: Tree[object], classes: Sequence[object]) -> bool:
    """Does this node split on the class? It does if each branch is labelled with a class."""
    values = [v for group in node.values for v in group or ()] if isinstance(node, DiscreteSplit) else []
    return bool(values) and None not in map(matcher(classes), values)
