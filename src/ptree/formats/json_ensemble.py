"""The ensemble format of rule 20, as the plain data that its JSON text spells."""

from collections.abc import Iterable, Mapping
from typing import get_args

from ptree import limits
from ptree.errors import PtreeError
from ptree.formats.json_fields import as_choice, as_list, as_number, as_object, as_position, required
from ptree.formats.json_nodes import read_nodes, write_nodes
from ptree.formats.json_tree import ENSEMBLE_FORMAT, labelled_schema, schema_to_document
from ptree.tree.ensemble import Combine, Ensemble, Link, Precision, Refused, for_numbers
from ptree.tree.schema import Schema
from ptree.tree.traverse import size


def ensemble_to_document(ensemble: Ensemble[object]) -> dict[str, object]:
    """What `json.loads(to_json(ensemble))` gives."""
    if sum(map(size, ensemble.trees)) > limits.MAX_NODES:
        raise PtreeError(f"the ensemble is past the limit of {limits.MAX_NODES:,} nodes for JSON; pickle it instead")
    document = {"format": ENSEMBLE_FORMAT, **schema_to_document(ensemble.schema), "combine": ensemble.combine}
    trees: list[dict[str, object]] = [{"nodes": write_nodes(tree)} for tree in ensemble.trees]
    if ensemble.combine == "sum":
        document |= {"start": list(map(float, ensemble.start)), "link": ensemble.link}
        trees = [{"output": int(output)} | tree for output, tree in zip(ensemble.outputs, trees, strict=True)]
    return document | {"precision": ensemble.precision, "refuses": list(ensemble.refuses), "trees": trees}


def ensemble_from_document(
    head: Mapping[str, object], classes: type[object] | Iterable[object] | None
) -> Ensemble[object]:
    """The ensemble that a parsed document holds. `classes` is as in `from_json`."""
    schema = labelled_schema(head, classes)
    combine = as_choice(required(head, "combine"), '"combine"', get_args(Combine))
    start: tuple[float, ...] = ()
    link: Link = "identity"
    tree_schema: Schema[object] = schema
    if combine == "sum":
        start = tuple([as_number(each, 'each of "start"') for each in as_list(required(head, "start"), '"start"')])
        link, tree_schema = as_choice(required(head, "link"), '"link"', get_args(Link)), for_numbers(schema)
    elif "start" in head or "link" in head:
        raise PtreeError('a forest has no "start" or "link"; for a booster, "combine" must be "sum"')

    trees, outputs = [], []
    for number, found in enumerate(as_list(required(head, "trees"), '"trees"')):
        try:
            entry = as_object(found, "it")
            trees.append(read_nodes(required(entry, "nodes"), tree_schema))
            if start:
                outputs.append(as_position(required(entry, "output"), '"output"', len(start)))
        except PtreeError as error:
            raise PtreeError(f"tree {number}: {error}") from None

    precision = as_choice(head.get("precision", "float64"), '"precision"', get_args(Precision))
    listed = as_list(head.get("refuses", ()), '"refuses"')
    refuses = tuple([as_choice(each, 'each of "refuses"', get_args(Refused)) for each in listed])
    return Ensemble(tuple(trees), schema, combine, start, tuple(outputs), link, precision, refuses)
