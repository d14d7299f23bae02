"""The tree format of rule 14, as the plain data that its JSON text spells."""

import json
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import get_args, overload

from attrs import asdict, evolve

from ptree import limits
from ptree.data.values import plain
from ptree.errors import PtreeError
from ptree.formats.json_fields import (
    as_choice,
    as_list,
    as_number,
    as_object,
    as_text,
    as_value,
    brief,
    distinct,
    identity,
    required,
    stored,
    wrong,
)
from ptree.formats.json_nodes import read_nodes, write_nodes
from ptree.tree.nodes import Tree, require_tree
from ptree.tree.notation import NO_SETTINGS, Mark, Spelling, TableSettings
from ptree.tree.schema import Continuous, CostMatrix, Discrete, Feature, L, NumericCriterion, Schema, Value

FORMAT, FORMAT_2 = "ptree-tree/1", "ptree-tree/2"
"""The second is only for a tree that a reader of the first would misread (rule 14.8)."""

ENSEMBLE_FORMAT = "ptree-ensemble/1"

MAX_CHARACTERS = 200 * limits.MAX_NODES
"""Longer text is refused before it is parsed."""


def to_document(tree: Tree[object]) -> dict[str, object]:
    """What `json.loads(to_json(tree))` gives."""
    require_tree(tree)
    schema, nodes = tree.schema, write_nodes(tree)
    needs_2 = schema.regression or schema.costs or any("surrogates" in entry for entry in nodes)
    return {"format": FORMAT_2 if needs_2 else FORMAT, **schema_to_document(schema), "nodes": nodes}


@overload
def from_document(document: object, classes: None = None) -> Tree[Value]: ...
@overload
def from_document(document: object, classes: type[L]) -> Tree[L]: ...
@overload
def from_document(document: object, classes: Iterable[L]) -> Tree[L]: ...
def from_document(document: object, classes: type[object] | Iterable[object] | None = None) -> Tree[object]:
    """`from_json` for a single tree whose JSON is already parsed."""
    head = as_object(document, "a stored tree")
    if "format" not in head:
        raise PtreeError(f'this is not a stored tree: it lacks "format": "{FORMAT}"')
    if head["format"] == ENSEMBLE_FORMAT:
        raise PtreeError("the JSON holds an ensemble, but a single tree is needed; save one of the ensemble's trees")
    if not isinstance(head["format"], str) or head["format"] not in (FORMAT, FORMAT_2):
        known = f"{FORMAT!r}, {FORMAT_2!r} and {ENSEMBLE_FORMAT!r}"
        raise PtreeError(f"unknown format {brief(head['format'])}; this version of ptree reads {known}")
    schema = labelled_schema(head, classes)
    return read_nodes(required(head, "nodes"), schema, head["format"] == FORMAT_2)


def labelled_schema(head: Mapping[str, object], classes: type[object] | Iterable[object] | None) -> Schema[object]:
    """A document's schema, with the caller's own labels for its classes."""
    found = schema_from_document(head)
    schema: Schema[object] = found
    return schema if classes is None else evolve(schema, classes=_own_classes(found.classes, classes))


def parse(text: str | bytes) -> object:
    """JSON text as plain data. NaN and infinity pass, so that the check that meets one can say where it is."""
    if not isinstance(text, str | bytes):
        raise wrong("JSON", "given as text", text)
    if len(text) > MAX_CHARACTERS:
        raise PtreeError(f"the JSON is longer than the limit of {MAX_CHARACTERS:,} characters")
    try:
        text = text.decode(json.detect_encoding(text)) if isinstance(text, bytes) else text.removeprefix("\ufeff")
        _check_nodes(text)
        return json.loads(text, object_pairs_hook=_without_repeats)
    except PtreeError:
        raise
    except json.JSONDecodeError as error:
        raise PtreeError(f"not valid JSON: {error}") from None
    except UnicodeDecodeError as error:
        raise PtreeError(f"the JSON is not {error.encoding} text at byte {error.start}") from None
    except ValueError:
        raise PtreeError("the JSON holds a number with too many digits") from None
    except RecursionError:
        raise PtreeError("the JSON is nested too deeply; a stored tree is a flat list of nodes") from None
    except MemoryError:
        raise PtreeError("the JSON does not fit in memory") from None


def _check_nodes(text: str) -> None:
    """Refuse too many nodes before parsing them, which takes many times the memory of their text."""

    def count(key: str) -> int:
        return text.count(f'"{key}":') + text.count(f'"{key}" :')

    if count("kind") - count("name") > limits.MAX_NODES:  # a feature has both keys, and a node only the first
        raise PtreeError(f"the tree is past the limit of {limits.MAX_NODES:,} nodes")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Readers disagree on which of two equal keys counts, so neither does."""
    entry = dict(pairs)
    if len(entry) < len(pairs):
        distinct([key for key, _ in pairs], "in one JSON object, the key")
    return entry


def schema_to_document(schema: Schema[object]) -> dict[str, object]:
    """The `features` and `classes` of a document. An Enum member is written as its value, or else as its name.

    >>> schema_to_document(Schema((Continuous("x"),), ("a", "b")))
    {'features': [{'name': 'x', 'kind': 'continuous'}], 'classes': ['a', 'b']}
    """
    features = [
        {"name": feature.name, "kind": "discrete", "values": [stored(value) for value in feature.values]}
        if isinstance(feature, Discrete)
        else {"name": feature.name, "kind": "continuous"} | _given(asdict(feature))
        for feature in schema.features
    ]
    reading = {} if schema.reading == NO_SETTINGS else {"reading": _given(asdict(schema.reading))}
    if schema.regression:
        return {"features": features, "criterion": schema.criterion, **reading}
    classes = list(distinct([stored(label) for label in schema.classes], "the class"))
    costs = {"costs": list(map(list, schema.costs))} if schema.costs else {}
    return {"features": features, "classes": classes, **costs, **reading}


def _given(fields: dict[str, object]) -> dict[str, object]:
    given = {key: each for key, each in fields.items() if each not in (None, False)}
    return {key: list(each) if isinstance(each, tuple) else each for key, each in given.items()}


def schema_from_document(document: object) -> Schema[Value]:
    """The checked `features` and `classes` of a document.

    >>> schema_from_document({"features": [{"name": "x", "kind": "continuous"}], "classes": [0, 1]})
    Schema(features=(Continuous(name='x'),), classes=(0, 1))
    """
    head = as_object(document, "the document")
    features = []
    for position, entry in enumerate(as_list(required(head, "features"), '"features"')):
        try:
            features.append(_feature(entry))
        except PtreeError as error:
            raise PtreeError(f"feature {position}: {error}") from None
    distinct([feature.name for feature in features], "the feature")
    reading = NO_SETTINGS if head.get("reading") is None else _reading(as_object(head["reading"], '"reading"'))
    version_1 = head.get("format") == "ptree-tree/1"  # to which the keys of rule 14.8 are unknown (rule 14.7)
    if "criterion" in head and not version_1:
        criterion = as_choice(head["criterion"], '"criterion"', get_args(NumericCriterion))
        return Schema(tuple(features), (), criterion, reading=reading)
    classes = as_list(required(head, "classes"), '"classes"')
    if not 0 < len(classes) <= limits.MAX_CLASSES:
        raise PtreeError(f"there must be from 1 to {limits.MAX_CLASSES:,} classes, not {len(classes):,}")
    labels = distinct([as_value(label, "a class") for label in classes], "the class")
    costs = None if version_1 or head.get("costs") is None else _cost_matrix(head["costs"], len(labels))
    return Schema(tuple(features), labels, costs=costs, reading=reading)


def _cost_matrix(found: object, classes: int) -> CostMatrix:
    rows = [as_list(row, 'each of "costs"') for row in as_list(found, '"costs"')]
    matrix = tuple(tuple(as_number(cost, "a cost") for cost in row) for row in rows)
    if {len(matrix), *map(len, matrix)} != {classes} or any(min(row) < 0 or row[i] for i, row in enumerate(matrix)):
        raise PtreeError(f'"costs" must be {classes} x {classes} numbers, none negative and 0 on the diagonal')
    return matrix


def _feature(found: object) -> Feature:
    entry = as_object(found, "it")
    name = as_text(required(entry, "name"), '"name"')
    if as_choice(required(entry, "kind"), '"kind"', ("continuous", "discrete")) == "continuous":
        dates = _optional(entry, "dates", r"iso|time|(d(.)m\2y|m(.)d\3y|y(.)m\4d)", '"iso", "time" or such as "d/m/y"')
        return Continuous(name, _unit(entry), dates, _decimal(entry), entry.get("clock") is True)
    values = [as_value(value, "a value") for value in as_list(required(entry, "values"), '"values"')]
    return Discrete(name, distinct(values, "the value"))


def _reading(entry: Mapping[str, object]) -> TableSettings:
    """Rule 14.12."""
    target, markers = _optional(entry, "target", ".*", "a string"), _texts(entry, "missing")
    spelling = as_choice(entry.get("spelling"), '"spelling"', (None, *get_args(Spelling)))
    weighted, complete = entry.get("weighted") is True, _texts(entry, "complete")
    return TableSettings(target, markers, spelling, _unit(entry), _decimal(entry), weighted, complete)


def _texts(entry: Mapping[str, object], key: str) -> tuple[str, ...] | None:
    if entry.get(key) is None:
        return None
    return tuple(as_text(each, f'each of "{key}"') for each in as_list(entry[key], f'"{key}"'))


def _unit(entry: Mapping[str, object]) -> str | None:
    return _optional(entry, "unit", r"[^{}]*\{\}[^{}]*", "a string with {} in the number's place")


def _decimal(entry: Mapping[str, object]) -> Mark | None:
    return as_choice(entry.get("decimal"), '"decimal"', (None, ".", ","))


def _optional(entry: Mapping[str, object], key: str, pattern: str, expected: str) -> str | None:
    text = entry.get(key)
    if text is None or (isinstance(text, str) and re.fullmatch(pattern, text, re.DOTALL)):
        return text
    raise wrong(f'"{key}"', expected, text)


def _own_classes(found: tuple[Value, ...], classes: type[L] | Iterable[L]) -> tuple[L, ...]:
    """The caller's own labels for the stored classes, in the stored order."""
    labels: Iterable[L]
    if isinstance(classes, type) and not issubclass(classes, Enum):
        labels = [label for label in found if type(label) is classes]
        described = f"of type {classes.__name__}"
    elif isinstance(classes, Iterable) and not isinstance(classes, str | bytes):
        labels, described = classes, "among the given classes"
    else:
        raise wrong("classes", "a type or a collection of labels", classes)
    own = {identity(plain(label)): label for label in labels}
    for label in found:
        if identity(label) not in own:
            raise PtreeError(f"the tree's class {brief(label)} is not {described}")
    return tuple(own[identity(label)] for label in found)
