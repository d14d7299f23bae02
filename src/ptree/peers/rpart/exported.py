"""A tree that `ptree_json` exported from R, read against the table that it was fitted on."""

import json
import warnings
from collections.abc import Collection
from os import PathLike
from pathlib import Path

from attrs import evolve

from ptree.data.align import align
from ptree.data.labelled import Dataset, require_dataset
from ptree.errors import PtreeError
from ptree.formats import from_json
from ptree.peers.inputs import spelled_as
from ptree.peers.rpart.dialect import require_plain
from ptree.spec.leaves import split
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import DiscreteTest
from ptree.tree.schema import Discrete, Feature, L, Schema, Value
from ptree.tree.traverse import fold


def load(exported: str | PathLike[str], data: Dataset[L], *, ordered: Collection[str] = ()) -> Tree[L]:
    """The tree in the JSON text, or at the `Path`, that `ptree_json(fit)` wrote. `data` is what it was fitted on.

    Classes and levels keep R's order, which settles rpart's ties, and take the data's types: R's `"1"` may become `1`.
    A tree cannot record that a factor is ordered, so name those in `ordered`, both here and in `options`.

    On complete rows it predicts as rpart does, with one exception, which it warns of: rpart sends a level that had no
    row at a node by a surrogate split, if it kept one. Fit with `maxsurrogate = 0` and there is none.

    >>> import ptree
    >>> text = '''{"format": "ptree-tree/1", "features": [{"name": "x0", "kind": "continuous"}], "classes": ["0", "1"],
    ...            "nodes": [{"kind": "leaf", "label": "1", "counts": [1, 2]}]}'''
    >>> load(text, ptree.dataset([[1], [2], [3]], [1, 0, 1]))
    Leaf(label=1, counts=(1.0, 2.0))
    """
    require_dataset(data)
    text = Path(exported).read_text(encoding="utf-8") if isinstance(exported, PathLike) else exported
    theirs: Tree[object] = from_json(text)
    document = json.loads(text)
    if unnamed := [
        each["name"] for each in document["features"] if each.get("ordered") and each["name"] not in ordered
    ]:
        raise PtreeError(
            f"rpart cut these factors in the order of their levels, which an audit must be told: {unnamed}; "
            "give their names as ordered=[...] to both load and options"
        )

    features = tuple(_feature(feature, position, data) for position, feature in enumerate(theirs.schema.features))
    schema = Schema(features, spelled_as(theirs.schema.classes, data.classes))
    require_plain(align(data, schema))

    if node := next((node for node in document["nodes"] if node.get("by_surrogate")), None):
        warnings.warn(
            f"a new row with {node['feature']!r} = {node['by_surrogate'][0]!r} can reach a split that had no such row. "
            "rpart sends it by a surrogate, which is not supported; fit with maxsurrogate = 0 to predict it alike",
            stacklevel=2,
        )
    return _respelled(theirs, schema)


def _feature(feature: Feature, position: int, data: Dataset[object]) -> Feature:
    """A factor, with its levels as the data has them."""
    position = data.schema.position(feature.name) if data.named else position
    match feature, data.schema.features[position : position + 1]:
        case Discrete(name, levels), [Discrete(_, values)]:
            return Discrete(name, spelled_as(levels, values))
    return feature


def _respelled(tree: Tree[object], schema: Schema[L]) -> Tree[L]:
    labels = dict(zip(tree.schema.classes, schema.classes, strict=True))
    values: dict[str, dict[Value, Value]] = {
        old.name: dict(zip(old.values, new.values, strict=True))
        for old, new in zip(tree.schema.features, schema.features, strict=True)
        if isinstance(old, Discrete) and isinstance(new, Discrete)
    }

    def respell(node: Tree[object], children: tuple[Tree[L], ...]) -> Tree[L]:
        if isinstance(node, Leaf):
            return Leaf(labels[node.label], node.counts, schema, node.inherited)
        test = node.test
        if isinstance(test, DiscreteTest):
            groups = (group and tuple(map(values[test.feature].__getitem__, group)) for group in test.values)
            test = evolve(test, values=tuple(groups))
        return split(test, Leaf(schema.classes[0], node.counts, schema), children)

    return fold(tree, respell)
