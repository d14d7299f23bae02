"""A tree that `ptree_json` exported from R, read against the table that it was fitted on."""

from collections.abc import Collection
from os import PathLike
from typing import Any, cast

from attrs import evolve

from ptree.data.align import align
from ptree.data.dataset import Dataset, require_dataset
from ptree.errors import PtreeError
from ptree.files.opening import read_text
from ptree.formats.json_fields import as_list, as_object
from ptree.formats.json_tree import from_document, parse
from ptree.oracle.auditing.answers import check_answer
from ptree.oracle.following import follow
from ptree.oracle.loading.trees import translated
from ptree.peers.inputs import spelled_as
from ptree.peers.rpart import table
from ptree.peers.rpart.contract import contract
from ptree.peers.rpart.dialect import Rpart
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, Feature, L, Schema


def load(exported: str | PathLike[str], data: Dataset[L], *, ordered: Collection[str] = ()) -> Tree[L]:
    """The tree in the JSON text, or at the `Path`, that `ptree_json(fit)` wrote. `data` is what it was fitted on.

    A tree whose counts or means are not those of the data is refused. Classes and levels keep R's order, which settles
    rpart's ties, and take the data's types: R's `"1"` may become `1`. A tree cannot record that a factor is ordered, so
    name the ordered factors in `ordered`, both here and in `options`.

    >>> import ptree
    >>> text = '''{"format": "ptree-tree/1", "features": [{"name": "x0", "kind": "continuous"}], "classes": ["0", "1"],
    ...            "nodes": [{"kind": "leaf", "label": "1", "counts": [1, 2]}]}'''
    >>> load(text, ptree.dataset([[1], [2], [3]], [1, 0, 1]))
    Leaf(label=1, counts=(1.0, 2.0))
    """
    require_dataset(data)
    document = cast(dict[str, Any], parse(read_text(exported) if isinstance(exported, PathLike) else exported))
    theirs: Tree[object] = from_document(document)
    stated = [each["name"] for each in document["features"] if each.get("ordered")]
    if unnamed := [name for name in stated if name not in ordered]:
        raise PtreeError(
            f"rpart cut these factors in the order of their levels, which an audit must be told: {unnamed}; "
            "give their names as ordered=[...] to both load and options"
        )
    features = tuple(_feature(feature, position, data) for position, feature in enumerate(theirs.schema.features))
    schema = evolve(theirs.schema, features=features, classes=spelled_as(theirs.schema.classes, data.classes))
    tree = translated(theirs, cast(Schema[L], schema))
    _require_fit(tree, align(data, tree.schema), as_object(document.get("rpart", {}), '"rpart"'))
    return tree


def _feature(feature: Feature, position: int, data: Dataset[object]) -> Feature:
    """A factor, with its levels spelled as in the data. The levels "TRUE" and "FALSE" stay text, as they are in R."""
    position = data.schema.position(feature.name) if data.named else position
    match feature, data.schema.features[position : position + 1]:
        case Discrete(name, levels), [Discrete(_, values) as ours] if not table.is_logical(ours):
            return Discrete(name, spelled_as(levels, values))
    return feature


def _require_fit(tree: Tree[object], data: Dataset[object], stated: Any) -> None:
    """Refuse a tree whose counts or means are wrong when the rows go down it under the export's settings."""
    prior = tuple(as_list(stated["prior"], '"prior"')) if "prior" in stated else None
    fit = Rpart(prior=cast(Any, prior), maxsurrogate=stated.get("maxsurrogate", 5))
    checked = contract(fit)
    for visit in follow(tree, table.prepare(table.with_tree(data, tree), fit.prior, None, ()), fit.learner):
        for finding in check_answer(visit, checked):
            if finding.outcome == "fail" and (finding.kind == "wrong_counts" or tree.schema.regression):
                where = finding.at(visit.trail, tree.schema).where
                raise PtreeError(
                    f"the tree does not fit the data: at {where}, {finding.message}; give the rows and weights "
                    "that it was fitted on, written with ptree_csv"
                )
