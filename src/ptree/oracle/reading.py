"""A tree from anywhere and a table, put under one schema."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias, TypeVar, cast

from attrs import evolve

from ptree.data.align import align
from ptree.data.labelled import Dataset, require_dataset
from ptree.data.values import matcher, plain
from ptree.errors import PtreeError
from ptree.formats.json_tree import from_document, parse
from ptree.oracle.nested import from_nested
from ptree.tree.nodes import DiscreteSplit, Leaf, ThresholdSplit, Tree
from ptree.tree.schema import Continuous, Discrete, Feature, Schema, Value, unknown
from ptree.tree.traverse import fold, subtrees

K = TypeVar("K")
V = TypeVar("V")

AnyTree: TypeAlias = Tree[object] | str | Mapping[K, object]
"""A tree, JSON text, a parsed JSON document, or a tutorial's nested dictionary."""


def as_tree(source: AnyTree[K], data: Dataset[object] | None) -> Tree[object]:
    """Read any form of tree. A nested dictionary needs the data."""
    if isinstance(source, Leaf | DiscreteSplit | ThresholdSplit):
        return source
    parsed: object = source
    if isinstance(source, str) and source.lstrip().startswith("{"):
        parsed = parse(source)
    elif not isinstance(source, Mapping) and plain(source) is None:
        raise PtreeError(f"expected a tree, its JSON or a nested dictionary, not a {type(source).__name__}")
    if is_document(parsed):
        return from_document(parsed)
    if data is None:
        raise PtreeError("expected a tree or its JSON; a nested dictionary can be read only with its data")
    if not isinstance(parsed, Mapping) and matcher(data.classes)(parsed) is None:
        raise PtreeError(f"{reprlib.repr(parsed)} is neither the JSON of a tree nor one of the classes")
    return from_nested(parsed, data)


def is_document(parsed: object) -> bool:
    """Is this in the format of rule 14? In a nested dictionary, a feature of any name leads to another dictionary."""
    return isinstance(parsed, Mapping) and (
        isinstance(parsed.get("format"), str) or isinstance(parsed.get("nodes"), list)
    )


def together(
    source: AnyTree[K], data: Dataset[object], tree_order: bool = False
) -> tuple[Tree[object], Dataset[object]]:
    """The tree and the data under one schema (rule A6).

    The tree says which features are discrete. The data says which features, values and classes there are, and in what
    order; any others that the tree uses come after them. With `tree_order`, the tree's values and classes come first.
    """
    require_dataset(data)
    tree = as_tree(source, data)
    if tree.schema == data.schema:
        return tree, data
    data = _with_kinds_of(tree.schema, data, tree_order)
    labels = [node.label for node in subtrees(tree) if isinstance(node, Leaf)]
    if all(code is None for code in map(matcher(data.classes), (*tree.schema.classes, *labels))):
        theirs, ours = list(tree.schema.classes[:8]), list(data.classes[:8])
        raise PtreeError(f"no label matches a class of the tree: it has {theirs}, the data {ours}")
    schema = widened(data.schema, tree)
    if schema != data.schema:
        data = evolve(data, schema=schema)
    return translated(tree, schema), data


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
            features.append(Discrete(name, ours.values) if isinstance(ours, Discrete) else Continuous(name))
    return align(data, Schema(tuple(features), schema.classes if tree_order else data.classes))


def widened(schema: Schema[object], tree: Tree[object]) -> Schema[object]:
    """The schema, with the values and classes that only the tree uses after its own."""
    values: dict[str, dict[Value, None]] = {}
    classes: dict[object, None] = {}
    for node in subtrees(tree):
        classes.update((label, None) for label, count in zip(tree.schema.classes, node.counts, strict=False) if count)
        if isinstance(node, Leaf):
            classes[node.label] = None
        elif node.feature not in schema.positions:
            raise _no_such_feature(node, schema)
        elif isinstance(node, DiscreteSplit):
            values.setdefault(node.feature, {}).update((v, None) for group in node.values for v in group or ())

    def widen(feature: Feature) -> Feature:
        if not isinstance(feature, Discrete):
            return feature
        return Discrete(feature.name, _extended(feature.values, list(values.get(feature.name, ()))))

    return Schema(tuple(map(widen, schema.features)), _extended(schema.classes, list(classes)))


def translated(tree: Tree[object], schema: Schema[object]) -> Tree[object]:
    """The same tree, with its values and classes spelled and ordered as in a schema that has them all."""
    value_of = {each.name: _speller(each.values) for each in schema.features if isinstance(each, Discrete)}
    class_of, places = _speller(schema.classes), list(map(matcher(schema.classes), tree.schema.classes))

    def reordered(weights: tuple[float, ...]) -> tuple[float, ...]:
        by_place = dict(zip(places, weights, strict=False))
        return tuple(by_place.get(place, 0.0) for place in range(len(schema.classes))) if weights else ()

    def translate(node: Tree[object], children: tuple[Tree[object], ...]) -> Tree[object]:
        counts = reordered(node.counts)
        if isinstance(node, Leaf):
            return Leaf(class_of(node.label), counts, schema, reordered(node.inherited or ()) or None)
        if isinstance(node, ThresholdSplit):
            return ThresholdSplit(node.feature, node.threshold, children, counts, schema, node.missing)
        groups = tuple(group and tuple(map(value_of[node.feature], group)) for group in node.values)
        return DiscreteSplit(node.feature, groups, children, counts, schema, node.missing)

    return fold(tree, translate)


def _extended(known: tuple[V, ...], used: Sequence[V]) -> tuple[V, ...]:
    match = matcher(known)
    return (*known, *(each for each in used if match(each) is None))


def _speller(known: Sequence[V]) -> Callable[[V], V]:
    match = matcher(known)
    return lambda each: known[cast(int, match(each))]


def _no_such_feature(node: DiscreteSplit[object] | ThresholdSplit[object], schema: Schema[object]) -> PtreeError:
    if asks_for_the_class(node, schema.classes):
        return PtreeError(f"the tree splits on {node.feature!r}, which is the class and not a feature")
    return PtreeError(f"the tree does not fit the data: {unknown('feature', node.feature, schema.names)}")


def asks_for_the_class(node: Tree[object], classes: Sequence[object]) -> bool:
    """Are the values of this node's branches classes?"""
    values = [v for group in node.values for v in group or ()] if isinstance(node, DiscreteSplit) else []
    return bool(values) and None not in map(matcher(classes), values)
