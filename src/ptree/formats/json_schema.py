"""Features and classes as plain data: the head of a stored tree (rule 14), and of a conformance case."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import cast, get_args

from attrs import asdict

from ptree import limits
from ptree.data.values import plain
from ptree.errors import PtreeError
from ptree.formats.json_fields import as_list, as_number, as_object, as_text, as_value, brief, distinct, required, wrong
from ptree.tree.schema import (
    NO_FILE,
    Continuous,
    Discrete,
    Feature,
    L,
    Mark,
    NumericCriterion,
    Prices,
    Reading,
    Schema,
    Spelling,
    Value,
)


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
    reading = {} if schema.reading == NO_FILE else {"reading": _given(asdict(schema.reading))}
    if schema.regression:
        return {"features": features, "criterion": schema.criterion, **reading}
    classes = list(distinct([stored(label) for label in schema.classes], "the class"))
    costs = {"costs": list(map(list, schema.costs))} if schema.costs else {}
    return {"features": features, "classes": classes, **costs, **reading}


def _given(fields: dict[str, object]) -> dict[str, object]:
    given = {key: each for key, each in fields.items() if each not in (None, False)}
    return {key: list(each) if isinstance(each, tuple) else each for key, each in given.items()}


def stored(value: object) -> Value:
    """A class or a discrete value as JSON holds it."""
    simple = plain(value)
    return as_value(value if simple is None else simple, "a class or value to be stored")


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
    reading = NO_FILE if head.get("reading") is None else _reading(as_object(head["reading"], '"reading"'))
    version_1 = head.get("format") == "ptree-tree/1"  # to which the keys of rule 14.8 are unknown (rule 14.7)
    if "criterion" in head and not version_1:
        for criterion in get_args(NumericCriterion):
            if as_text(head["criterion"], '"criterion"') == criterion:
                return Schema(tuple(features), (), criterion, reading=reading)
        raise wrong('"criterion"', '"squared_error", "absolute_error" or "poisson"', head["criterion"])
    classes = as_list(required(head, "classes"), '"classes"')
    if not 0 < len(classes) <= limits.MAX_CLASSES:
        raise PtreeError(f"there must be from 1 to {limits.MAX_CLASSES:,} classes, not {len(classes):,}")
    labels = distinct([as_value(label, "a class") for label in classes], "the class")
    costs = None if version_1 or head.get("costs") is None else _prices(head["costs"], len(labels))
    return Schema(tuple(features), labels, costs=costs, reading=reading)


def _prices(found: object, classes: int) -> Prices:
    rows = [as_list(row, 'each of "costs"') for row in as_list(found, '"costs"')]
    prices = tuple(tuple(as_number(price, "a cost") for price in row) for row in rows)
    if {len(prices), *map(len, prices)} != {classes} or any(min(row) < 0 or row[i] for i, row in enumerate(prices)):
        raise PtreeError(f'"costs" must be {classes} x {classes} numbers, none negative and 0 on the diagonal')
    return prices


def _feature(found: object) -> Feature:
    entry = as_object(found, "it")
    name, kind = as_text(required(entry, "name"), '"name"'), as_text(required(entry, "kind"), '"kind"')
    if kind == "continuous":
        dates = _optional(entry, "dates", r"iso|time|(d(.)m\2y|m(.)d\3y|y(.)m\4d)", '"iso", "time" or such as "d/m/y"')
        return Continuous(name, _unit(entry), dates, _decimal(entry), entry.get("clock") is True)
    if kind != "discrete":
        raise wrong('"kind"', '"continuous" or "discrete"', kind)
    values = [as_value(value, "a value") for value in as_list(required(entry, "values"), '"values"')]
    return Discrete(name, distinct(values, "the value"))


def _reading(entry: Mapping[str, object]) -> Reading:
    """Rule 14.12."""
    markers = None
    if entry.get("missing") is not None:
        markers = tuple(as_text(marker, 'each of "missing"') for marker in as_list(entry["missing"], '"missing"'))
    spelling = cast(Spelling | None, _optional(entry, "spelling", "exact|loose", '"exact" or "loose"'))
    return Reading(_optional(entry, "target", ".*", "a string"), markers, spelling, _unit(entry), _decimal(entry))


def _unit(entry: Mapping[str, object]) -> str | None:
    return _optional(entry, "unit", r"[^{}]*\{\}[^{}]*", "a string with {} in the number's place")


def _decimal(entry: Mapping[str, object]) -> Mark | None:
    return cast(Mark | None, _optional(entry, "decimal", "[.,]", '"." or ","'))


def _optional(entry: Mapping[str, object], key: str, pattern: str, expected: str) -> str | None:
    text = entry.get(key)
    if text is None or (isinstance(text, str) and re.fullmatch(pattern, text, re.DOTALL)):
        return text
    raise wrong(f'"{key}"', expected, text)


def identity(value: Value | None) -> tuple[bool, Value | None]:
    """What makes two values the same: 1 and 1.0 are one value, but `true` is another."""
    return isinstance(value, bool), value


def restore_classes(found: tuple[Value, ...], classes: type[L] | Iterable[L]) -> tuple[L, ...]:
    """The caller's own labels for the stored classes, in the stored order."""
    labels: Iterable[L]
    if isinstance(classes, type) and not issubclass(classes, Enum):
        labels = [cast(L, label) for label in found if type(label) is classes]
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
