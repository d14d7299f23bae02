"""Cases as the JSON of docs/protocol.md, and the vectors, which are shipped as files of it."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal, NotRequired, TypeAlias, TypedDict, cast

from attrs import AttrsInstance, asdict, evolve, fields_dict

from ptree import ID3, Continuous, Finding, Leaf, Options, PtreeError, Schema, Test, Value, peers
from ptree.conformance.cases import LIMITS, TASKS, Algorithm, Case, Cells, Row, Task
from ptree.formats import json_tree
from ptree.formats.json_fields import as_list, as_number, as_object, as_text, as_value, required, wrong
from ptree.formats.json_nodes import read_nodes, write_nodes
from ptree.spec.leaves import split
from ptree.tree.schema import unknown

TABLE = ("rows", "labels", "weights")
KEYS: dict[Task, tuple[str, ...]] = {
    "build": ("options", *TABLE, "queries"),
    "scores": ("options", *TABLE, "test"),
    "partition": (*TABLE, "test"),
    "predict": ("tree", "queries"),
    "pre_prune": ("tree", *TABLE),
    "prune_reduced_error": ("tree", *TABLE),
    "prune_error_based": ("tree", *TABLE, "confidence", "subtree_raising"),
    "prune_cost_complexity": ("tree", "alpha", "cost"),
    "cost_complexity_path": ("tree", "cost"),
}
"""What each task's case has, besides its id, task, features and classes."""

SETTINGS = ("confidence", "subtree_raising", "alpha", "cost")
OPTIONS = ("criterion", "discrete", "average_gain_filter", *LIMITS)
"""These options are in every case. Any other option is sent only if it is set."""
IF_SET = ("max_leaf_nodes", "maxsurrogate", "method", "prior", "loss")
"""These options of the peers are also sent only if they are set, so an adapter need not know them."""

Answer: TypeAlias = Mapping[str, object]
RESULTS = frozenset({"tree", "skip", "skip_task", "error", "scores", "branches", "labels", "probabilities", "alphas"})
"""An answer has at least one of these keys."""

LONGEST_INLINE = 4000
"""A case whose JSON is longer does not fit on a command line."""


class FeatureDocument(TypedDict):
    name: str
    kind: Literal["discrete", "continuous"]
    values: NotRequired[list[Value]]


class CaseDocument(TypedDict):
    """A case as a learner gets it. It has only the keys that docs/protocol.md lists for its task."""

    id: str
    task: Task
    features: list[FeatureDocument]
    classes: list[Value]
    """For a numeric target, `criterion` takes its place."""
    options: dict[str, Value | None]
    rows: list[list[Value | None]]
    labels: list[Value]
    weights: list[float]
    queries: list[list[Value | None]]
    algorithm: NotRequired[str]
    criterion: NotRequired[str]
    costs: NotRequired[list[list[float]]]
    test: NotRequired[dict[str, object]]
    tree: NotRequired[dict[str, object]]
    confidence: NotRequired[float]
    subtree_raising: NotRequired[bool]
    alpha: NotRequired[float]
    cost: NotRequired[str]


def breakdown(kind: str, message: str) -> Finding:
    """The finding for a case that got no usable answer."""
    return Finding(kind, "", message)


def skipped(reason: str) -> Finding:
    return Finding("skipped", "", reason, outcome="undecided")


def sized(found: object, key: str, size: int) -> Sequence[object]:
    items = as_list(found, f'"{key}"')
    if len(items) != size:
        raise PtreeError(f'a list in "{key}" has {len(items)} items, but should have {size}')
    return items


def matrix_in(answer: Answer, key: str, height: int, width: int) -> list[list[float]]:
    lines = sized(required(answer, key), key, height)
    return [[as_number(each, f'each of "{key}"') for each in sized(line, key, width)] for line in lines]


def vector_files() -> dict[str, str]:
    """The text of each file, by name. The vectors are stored, not generated, so every platform has the same bytes."""
    paths = [f"v1/{name}.json" for name in (TASKS[0], "libraries", "stumps", *TASKS[1:], "schema")]
    paths += [f"v2/{name}.json" for name in ("regression", "options", "schema")]
    return {path.removeprefix("v1/"): files("ptree.conformance").joinpath(path).read_text("utf-8") for path in paths}


@cache
def vector_documents() -> dict[str, dict[str, object]]:
    """Each vector as it is in its file, by id."""
    return {each["id"]: each for text in vector_files().values() for each in json.loads(text).get("vectors", ())}


@cache
def vector_cases() -> tuple[Case, ...]:
    return tuple(map(from_document, vector_documents().values()))


def to_line(case: Case) -> str:
    return json.dumps(to_document(case), allow_nan=False)


def to_word(case: Case) -> str | None:
    """The case as one argument of a command, if it is short enough."""
    text = json.dumps(to_document(case), separators=(",", ":"))
    return text if len(text) <= LONGEST_INLINE else None


def to_document(case: Case) -> dict[str, object]:
    everything = {
        "options": options_to_document(case.options),
        "rows": [row.cells for row in case.rows],
        "labels": [row.label for row in case.rows],
        "weights": [row.weight for row in case.rows],
        "queries": case.queries,
        "test": case.test and _write_test(case.test, case.schema),
        "tree": case.given and _without_reading(json_tree.to_document(case.given)),
    } | {key: getattr(case, key) for key in SETTINGS}
    peer = {"algorithm": name} if (name := peer_name(case.options)) else {}
    header = {"id": case.id, "task": case.task, **peer, **_without_reading(json_tree.schema_to_document(case.schema))}
    return header | {key: everything[key] for key in KEYS[case.task]}


def _without_reading(document: dict[str, object]) -> dict[str, object]:
    """An adapter neither reads files nor shows trees, so it has no use for the settings of rule 14.12."""
    return {key: value for key, value in document.items() if key != "reading"}


def options_to_document(options: Algorithm) -> dict[str, object]:
    every = asdict(cast(AttrsInstance, options))
    if peer := peer_name(options):
        usual = peers.dialect(peer)
        return {name: value for name, value in every.items() if name not in IF_SET or value != getattr(usual, name)}
    return {name: value for name, value in every.items() if name in OPTIONS or value != getattr(ID3, name)}


def peer_name(algorithm: Algorithm) -> str | None:
    if isinstance(algorithm, Options):
        return None
    for name, module in peers.MODULES.items():
        if type(algorithm).__module__.startswith(f"{peers.__name__}.{module}"):
            return name
    raise PtreeError(f"a {type(algorithm).__name__} cannot be sent to a learner; give a name, Options or a peer's")


def from_document(document: object) -> Case:
    """A case, or a vector without its results."""
    entry = as_object(document, "a case")
    task, schema = as_text(required(entry, "task"), '"task"'), json_tree.schema_from_document(entry)
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    found = {key: required(entry, key) for key in KEYS[task] if key != "queries"}
    case = Case(as_text(required(entry, "id"), '"id"'), task, schema, optional=entry.get("optional") is True)
    if "rows" in found:
        case = evolve(case, rows=_read_rows(found, schema))
    if "options" in found:
        case = evolve(case, options=_read_options(as_object(found["options"], '"options"'), entry.get("algorithm")))
    if "test" in found:
        case = evolve(case, test=_read_test(as_object(found["test"], '"test"'), schema))
    if "tree" in found:
        case = evolve(case, given=read_nodes(required(as_object(found["tree"], '"tree"'), "nodes"), schema))
    queries = tuple(_read_cells(cells, schema) for cells in as_list(entry.get("queries", ()), '"queries"'))
    settings = {name: as_value(found[name], f'"{name}"') for name in SETTINGS if name in found}
    return evolve(case, queries=queries, **settings)  # type: ignore[arg-type]  # the pruners check them


def _read_rows(found: Mapping[str, object], schema: Schema[Value]) -> tuple[Row, ...]:
    columns = [as_list(found[key], f'"{key}"') for key in TABLE]
    if len(set(map(len, columns))) > 1:
        raise PtreeError('"rows", "labels" and "weights" must have one length')
    read_label = _read_number if schema.regression else as_value
    return tuple(
        Row(_read_cells(cells, schema), read_label(label, "a label"), _read_number(weight, "a weight"))
        for cells, label, weight in zip(*columns, strict=True)
    )


def _read_cells(found: object, schema: Schema[Value]) -> Cells:
    cells = as_list(found, "a row")
    if len(cells) != len(schema.features):
        raise wrong("the length of a row", str(len(schema.features)), len(cells))
    return tuple(
        None if cell is None else (_read_number if isinstance(each, Continuous) else as_value)(cell, "a cell")
        for each, cell in zip(schema.features, cells, strict=True)
    )


def _read_number(found: object, what: str) -> float:
    """A whole number stays as it was written, so that the case that is sent is the one in the file."""
    as_number(found, what)
    return cast(float, found)


def _read_options(found: Mapping[str, object], algorithm: object) -> Algorithm:
    if algorithm is not None:
        return peers.dialect(as_text(algorithm, '"algorithm"'), **{key: _frozen(value) for key, value in found.items()})
    for name in found.keys() - fields_dict(Options).keys():
        raise unknown("option", name, tuple(fields_dict(Options)))
    return Options(**found)  # type: ignore[arg-type]  # Options checks them


def _frozen(value: object) -> object:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _write_test(test: Test, schema: Schema[Value]) -> dict[str, object]:
    leaf = Leaf(_any_label(schema), (), schema)
    stump = split(test, leaf, (leaf,) * test.width)
    return {key: value for key, value in write_nodes(stump)[0].items() if key not in ("children", "value")}


def _read_test(found: Mapping[str, object], schema: Schema[Value]) -> Test:
    width = len(as_list(found["values"], '"values"')) if "values" in found else 2
    leaves: Sequence[object] = [{"kind": "leaf", "label": _any_label(schema)}] * width
    stump = read_nodes([{**found, "children": list(range(1, width + 1))}, *leaves], schema)
    if isinstance(stump, Leaf):
        raise PtreeError('"test" must be a split')
    return stump.test


def _any_label(schema: Schema[Value]) -> Value:
    return 0.0 if schema.regression else schema.classes[0]
