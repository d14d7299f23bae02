"""The columns that exported code reads, and the header comment that describes them."""

import json
from typing import Literal, TypeAlias, cast

from ptree.data.parsing import missing_numbers
from ptree.data.values import plain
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


def header(model: Model[object], features: list[Feature], type_names: dict[ColumnType, str]) -> list[str]:
    """The lines that say what the model is and which columns it needs. No name or value can break a line."""
    schema = model.schema
    if schema.regression:
        answer = "a number" + (f" in {_unit(schema.reading.unit)}" if schema.reading.unit else "")
    else:
        answer = f"one of {_listed(tuple(map(stored, schema.classes)))}"
    lines = [f"{_summary(model)}, exported by ptree.", f"The prediction is {answer}."]
    lines.append("It needs these columns:" if features else "It needs no column.")
    for feature in features:
        about = type_names[column_type(feature)]
        if isinstance(feature, Discrete):
            about += f", one of {_listed(feature.values)}" + f"; or {type_names['boolean']}" * bool(
                spelt_truths(feature)
            )
        elif feature.unit:
            about += f", in {_unit(feature.unit)}"
        if markers := missing_markers(feature, schema):
            about += f"; {' or '.join(map(repr, markers))} is a missing value"
        lines.append(f"  {_quoted(feature.name)}: {about}")
    for refused in model.refuses if isinstance(model, Ensemble) else ():
        inputs = "missing values" if refused == "missing" else "unseen categories"
        lines.append(f"The original model refuses {inputs}. This code answers anyway, so check for them first.")
    return lines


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
