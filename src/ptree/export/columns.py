"""The columns that exported code reads, and the header comment that describes them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, cast

from ptree.data.parsing import missing_numbers
from ptree.data.table import column_named
from ptree.data.values import in_order, plain
from ptree.errors import PtreeError
from ptree.formats.wording import printable
from ptree.tree.ensemble import Ensemble, Model, trees_of
from ptree.tree.nodes import Leaf
from ptree.tree.notation import TIME_OF_DAY
from ptree.tree.schema import Continuous, Discrete, Feature, Schema, Value
from ptree.tree.traverse import by_depth

ColumnType: TypeAlias = Literal["number", "date", "time", "boolean", "integer", "text"]

VALUES_IN_HEADER = 8

_TRUTHS = "true", "false"


def tested_features(model: Model[object]) -> list[Feature]:
    """The features that some split or surrogate tests, in the order of the schema."""
    splits = [node for tree in trees_of(model) for node in by_depth(tree) if not isinstance(node, Leaf)]
    names = {split.feature for split in splits} | {each.test.feature for split in splits for each in split.surrogates}
    return [feature for feature in model.schema.features if feature.name in names]


def names_in(argument: str, names: Iterable[str]) -> list[str]:
    """The names in one of a caller's arguments."""
    listed = in_order(argument, names)
    if not all(isinstance(name, str) for name in listed):
        raise PtreeError(f"{argument} must hold names, not {listed!r}")
    return listed


def is_matched_by_position(schema: Schema[object], columns: Sequence[str]) -> bool:
    """Whether a table has names, but the model was fitted on the same columns without any."""
    unnamed = tuple(f"x{j}" for j in range(len(columns)))
    return bool(columns) and schema.names == unnamed and not set(unnamed) & set(columns)


def column_names(schema: Schema[object], features: Iterable[Feature], columns: Iterable[str] | None) -> dict[str, str]:
    """What a table with these `columns` calls each of the features. By default it uses the model's own names."""
    given = schema.names if columns is None else names_in("columns", columns)
    if is_matched_by_position(schema, given):
        return {each.name: given[schema.position(each.name)] for each in features}
    distinct = dict.fromkeys(given)
    return {each.name: column_named(each.name, distinct) for each in features}


def column_type(feature: Feature) -> ColumnType:
    """The type of column that holds a feature's values. A mix of text and numbers needs a text column."""
    if isinstance(feature, Continuous):
        return "number" if not feature.dates else "time" if feature.dates == TIME_OF_DAY else "date"
    types = set(map(type, feature.values))
    if str in types or not types:
        return "text"
    return "boolean" if bool in types else "number" if float in types else "integer"


def spelt_truths(feature: Feature) -> dict[bool, str]:
    """A file's booleans are stored as text, such as `TRUE`. As in `predict`, a real boolean matches that text."""
    values = feature.values if isinstance(feature, Discrete) else ()
    truths = {text.lower() == "true": text for text in values if isinstance(text, str) and text.lower() in _TRUTHS}
    return truths if len(truths) == len(values) else {}


def missing_markers(feature: Feature, schema: Schema[object]) -> list[float]:
    """The numbers, such as -999, that the model reads as a missing value in this column."""
    if not isinstance(feature, Continuous) or feature.dates:
        return []
    return sorted(set(missing_numbers(schema.reading.missing, feature.decimal)))


def stored(label: object) -> Value:
    """A class as it is saved in JSON: a member of an Enum becomes its value."""
    return cast(Value, plain(label))


def header(model: Model[object], columns: Mapping[str, str], type_names: dict[ColumnType, str]) -> list[str]:
    """The lines that say what the model is and which columns it needs. No name or value can break a line."""
    schema = model.schema
    if schema.regression:
        answer = "a number" + (f" in {_unit(schema.reading.unit)}" if schema.reading.unit else "")
    else:
        answer = f"one of {_listed(tuple(map(stored, schema.classes)))}"
    lines = [f"{_summary(model)}, exported by ptree.", f"The prediction is {answer}."]
    lines.append("It needs these columns:" if columns else "It needs no column.")
    for name, column in columns.items():
        lines.append(f"  {_quoted(column)}: {_described(schema.features[schema.position(name)], schema, type_names)}")
    for refused in model.refuses if isinstance(model, Ensemble) else ():
        inputs = "missing values" if refused == "missing" else "unseen categories"
        lines.append(f"The original model refuses {inputs}. This code answers anyway, so check for them first.")
    return lines


def _described(feature: Feature, schema: Schema[object], type_names: dict[ColumnType, str]) -> str:
    kind = column_type(feature)
    about = type_names[kind]
    if isinstance(feature, Continuous) and feature.unit:
        about += f", in {_unit(feature.unit)}"
    if isinstance(feature, Discrete) and kind != "boolean":
        about += f", one of {_listed(feature.values)}"
    if spelt_truths(feature):
        about += f"; or {type_names['boolean']}"
    if markers := missing_markers(feature, schema):
        about += f"; {' or '.join(map(repr, markers))} is a missing value"
    return about


def _summary(model: Model[object]) -> str:
    if not isinstance(model, Ensemble):
        return "A decision tree"
    count = len(model.trees)
    return f"A {'forest' if model.combine == 'mean' else 'booster'} of {count:,} tree{'s' * (count != 1)}"


def _quoted(value: Value) -> str:
    return printable(json.dumps(value, ensure_ascii=False))


def _unit(unit: str) -> str:
    return _quoted(unit.replace("{}", "").strip())


def _listed(values: tuple[Value, ...]) -> str:
    more = len(values) - VALUES_IN_HEADER
    return ", ".join(map(_quoted, values[:VALUES_IN_HEADER])) + (f" and {more:,} more" if more > 0 else "")
