"""Saving a tree or an ensemble as JSON text, and reading it back."""

import json
from collections.abc import Iterable, Mapping
from typing import Literal, overload

from ptree.errors import PtreeError
from ptree.formats.json_ensemble import ensemble_from_document, ensemble_to_document
from ptree.formats.json_tree import ENSEMBLE_FORMAT, from_document, parse, to_document
from ptree.formats.wording import printable
from ptree.tree.collector import collector_paused
from ptree.tree.ensemble import Ensemble, Model
from ptree.tree.nodes import Tree
from ptree.tree.schema import L, Value

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def to_json(tree: Model[object]) -> str:
    """A tree or an ensemble as strict JSON, one node a line, with no line break at the end.

    The same model always gives the same text.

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
    document = ensemble_to_document(tree) if isinstance(tree, Ensemble) else to_document(tree)
    return "{" + ",\n ".join(_field(key, value, indent="  ") for key, value in document.items()) + "}"


def _field(key: str, value: object, indent: str) -> str:
    """A key and its value. The long lists have one entry on each line."""
    if key not in ("features", "nodes", "trees") or not isinstance(value, list):
        return f'"{key}": {_line(value)}'
    entries = map(_tree_entry if key == "trees" else _line, value)
    return f'"{key}": [' + ",".join(f"\n{indent}{entry}" for entry in entries) + "]"


def _tree_entry(entry: Mapping[str, object]) -> str:
    return "{" + ", ".join(_field(key, value, indent="   ") for key, value in entry.items()) + "}"


def _line(value: object) -> str:
    try:
        return printable(_encode(value))
    except ValueError:
        raise PtreeError(f"JSON cannot hold the NaN or infinity in {value}") from None


@overload
def from_json(text: str | bytes, classes: None = None, *, ensemble: Literal[False] | None = None) -> Tree[Value]: ...
@overload
def from_json(text: str | bytes, classes: type[L], *, ensemble: Literal[False] | None = None) -> Tree[L]: ...
@overload
def from_json(text: str | bytes, classes: Iterable[L], *, ensemble: Literal[False] | None = None) -> Tree[L]: ...
@overload
def from_json(text: str | bytes, classes: None = None, *, ensemble: Literal[True]) -> Ensemble[Value]: ...
@overload
def from_json(text: str | bytes, classes: type[L], *, ensemble: Literal[True]) -> Ensemble[L]: ...
@overload
def from_json(text: str | bytes, classes: Iterable[L], *, ensemble: Literal[True]) -> Ensemble[L]: ...
def from_json(
    text: str | bytes, classes: type[object] | Iterable[object] | None = None, *, ensemble: bool | None = None
) -> Model[object]:
    """The tree or the ensemble that a JSON text holds. Anything wrong with it is a `PtreeError` that names the node.

    Labels come back as the strings, numbers or booleans that were stored. `classes` says what they are: the labels
    themselves in any order, an Enum, or a type such as `str`, which is checked.

    `ensemble=True` refuses a single tree, and `ensemble=False` refuses an ensemble. A type checker cannot see what the
    text holds, so it takes the result for a tree unless you say `ensemble=True`.

    >>> import enum, ptree
    >>> Size = enum.Enum("Size", {"SMALL": "s", "LARGE": "l"})
    >>> text = to_json(ptree.build(ptree.dataset([[1], [2]], [Size.SMALL, Size.LARGE])))
    >>> ptree.predict_one(from_json(text), [1]), ptree.predict_one(from_json(text, classes=Size), [1])
    ('s', <Size.SMALL: 's'>)
    """
    with collector_paused():
        document = parse(text)
        if isinstance(document, dict) and document.get("format") == ENSEMBLE_FORMAT and ensemble is not False:
            return ensemble_from_document(document, classes)
        tree: Tree[object] = from_document(document, classes)
    if ensemble:
        raise PtreeError("the JSON holds a single tree, not an ensemble; leave out ensemble=True")
    return tree
