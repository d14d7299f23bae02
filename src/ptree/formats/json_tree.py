"""The tree format of rule 14, as JSON text and as the plain data that the text spells."""

import json
from collections.abc import Iterable
from typing import cast, overload

from attrs import evolve

from ptree import limits
from ptree.errors import PtreeError
from ptree.formats.json_fields import as_object, brief, distinct, required, wrong
from ptree.formats.json_nodes import read_nodes, write_nodes
from ptree.formats.json_schema import restore_classes
from ptree.formats.json_schema import schema_from_document as schema_from_document
from ptree.formats.json_schema import schema_to_document as schema_to_document
from ptree.formats.wording import printable
from ptree.tree.nodes import Tree, require_tree
from ptree.tree.schema import L, Schema, Value

FORMAT, FORMAT_2 = "ptree-tree/1", "ptree-tree/2"
"""The second is only for a tree that a reader of the first would misread (rule 14.8)."""

MAX_CHARACTERS = 200 * limits.MAX_NODES
"""Longer text is refused before it is parsed."""

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def to_json(tree: Tree[object]) -> str:
    """The tree as strict JSON, one node a line, with no line break at the end. One tree always gives one text.

    >>> import ptree
    >>> print(to_json(ptree.build(ptree.dataset([[1], [2]], ["a", "b"]))))
    {"format": "ptree-tree/1",
     "features": [
      {"name": "x0", "kind": "continuous"}],
     "classes": ["a", "b"],
     "nodes": [
      {"kind": "threshold", "feature": "x0", "threshold": 1.5, "children": [1, 2], "counts": [1, 1]},
      {"kind": "leaf", "label": "a", "counts": [1, 0]},
      {"kind": "leaf", "label": "b", "counts": [0, 1]}]}
    """

    def field(key: str, value: object) -> str:
        if key not in ("features", "nodes"):
            return f'"{key}": {_line(value)}'
        return f'"{key}": [' + ",".join(f"\n  {_line(entry)}" for entry in cast(list[object], value)) + "]"

    return "{" + ",\n ".join(field(key, value) for key, value in to_document(tree).items()) + "}"


def _line(value: object) -> str:
    try:
        return printable(_encode(value))
    except ValueError:
        raise PtreeError(f"JSON cannot hold the NaN or infinity in {value}") from None


def to_document(tree: Tree[object]) -> dict[str, object]:
    """What `json.loads(to_json(tree))` gives."""
    require_tree(tree)
    schema, nodes = tree.schema, write_nodes(tree)
    needs_2 = schema.regression or schema.costs or any("surrogates" in entry for entry in nodes)
    return {"format": FORMAT_2 if needs_2 else FORMAT, **schema_to_document(schema), "nodes": nodes}


@overload
def from_json(text: str | bytes, classes: None = None) -> Tree[Value]: ...
@overload
def from_json(text: str | bytes, classes: type[L]) -> Tree[L]: ...
@overload
def from_json(text: str | bytes, classes: Iterable[L]) -> Tree[L]: ...
def from_json(text: str | bytes, classes: type[object] | Iterable[object] | None = None) -> Tree[object]:
    """The tree that a JSON text holds. Anything wrong with it is a `PtreeError` that names the node.

    Labels come back as the strings, numbers or booleans that were stored. `classes` says what they are: the labels
    themselves in any order, an Enum, or a type such as `str`, which is checked.

    >>> import enum, ptree
    >>> Size = enum.Enum("Size", {"SMALL": "s", "LARGE": "l"})
    >>> text = to_json(ptree.build(ptree.dataset([[1], [2]], [Size.SMALL, Size.LARGE])))
    >>> ptree.predict_one(from_json(text), [1]), ptree.predict_one(from_json(text, classes=Size), [1])
    ('s', <Size.SMALL: 's'>)
    """
    return _tree(parse(text), classes)


@overload
def from_document(document: object, classes: None = None) -> Tree[Value]: ...
@overload
def from_document(document: object, classes: type[L]) -> Tree[L]: ...
@overload
def from_document(document: object, classes: Iterable[L]) -> Tree[L]: ...
def from_document(document: object, classes: type[object] | Iterable[object] | None = None) -> Tree[object]:
    """`from_json` for JSON that is already parsed."""
    return _tree(document, classes)


def _tree(document: object, classes: type[object] | Iterable[object] | None) -> Tree[object]:
    head = as_object(document, "a stored tree")
    if "format" not in head:
        raise PtreeError(f'this is not a stored tree: it lacks "format": "{FORMAT}"')
    if not isinstance(head["format"], str) or head["format"] not in (FORMAT, FORMAT_2):
        known = f"{FORMAT!r} and {FORMAT_2!r}"
        raise PtreeError(f"unknown format {brief(head['format'])}; this version of ptree reads {known}")
    found = schema_from_document(head)
    labels = found.classes if classes is None else restore_classes(found.classes, classes)
    schema: Schema[object] = found
    return read_nodes(required(head, "nodes"), evolve(schema, classes=labels), head["format"] == FORMAT_2)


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
