"""The exported module: its header, `predict` and `predict_proba`, the reading of a row, and the trees."""

from collections.abc import Iterable, Mapping

from ptree.export.choices import can_divide
from ptree.export.columns import (
    ColumnType,
    column_names,
    column_type,
    header,
    missing_markers,
    spelt_truths,
    stored,
    tested_features,
)
from ptree.export.python import helpers
from ptree.export.python.trees import as_set, tables, tree_function
from ptree.tree.ensemble import Ensemble, Model, require_model, trees_of
from ptree.tree.nodes import Tree
from ptree.tree.schema import Discrete, Feature, Schema
from ptree.tree.traverse import subtrees

TYPE_NAMES: dict[ColumnType, str] = {
    "number": "float",
    "date": "date or datetime, in UTC if it has no time zone",
    "time": "time of day",
    "boolean": "bool",
    "integer": "int",
    "text": "str",
}

MISSING_VALUES = "None and NaN are missing values, and so is a category that is not among those of its column."


def to_python(model: Model[object], *, columns: Iterable[str] | None = None) -> str:
    """The source of a module with `predict(row)` and, for classes, `predict_proba(row)`. A row is a mapping.

    The module imports only the standard library, and sends every row to the same leaves as `ptree.predict`.
    `columns` lists a row's names. It is needed if LightGBM changed those names, or if the model was fitted on an array.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3]], ["low", "high", "high"], names=["size"]))
    >>> module = {}
    >>> exec(to_python(tree), module)
    >>> module["predict"]({"size": 1.2}), module["predict"]({"size": None})
    ('low', 'high')
    """
    require_model(model)
    schema, features = model.schema, tested_features(model)
    sources = column_names(schema, features, columns)
    has_dates = any(column_type(feature) in ("date", "time") for feature in features)
    parts = [
        "\n".join(f"# {line}" for line in [*header(model, sources, TYPE_NAMES), MISSING_VALUES])
        + ("\n\nimport datetime\nimport math" if has_dates else "\n\nimport math")
        + ("" if schema.regression else f"\n\nCLASSES = {tuple(map(stored, schema.classes))!r}"),
        *(_of_ensemble(model) if isinstance(model, Ensemble) else _of_tree(model)),
        *_trees(model),
        *_reading(features, sources, schema),
    ]
    return "\n\n\n".join(part.strip("\n") for part in parts) + "\n"


def _entry_points(prediction: str, probabilities: str | None = None) -> list[str]:
    """The two public functions, from expressions in `row`."""
    bodies = {"predict": ("The prediction for one row, which maps the names of columns to values.", prediction)}
    if probabilities:
        bodies["predict_proba"] = "The probability of each class, in the order of CLASSES.", probabilities
    return [
        f'def {name}(row):\n    """{about}"""\n    row = _read(row)\n    return {expression}'
        for name, (about, expression) in bodies.items()
    ]


def _of_tree(tree: Tree[object]) -> list[str]:
    if tree.schema.regression:
        return _entry_points("_tree(row)")
    return _entry_points("_tree(row)[0]", "_tree(row)[1]" if tree.counts else None)


def _of_ensemble(ensemble: Ensemble[object]) -> list[str]:
    """How the trees' answers combine (rule 19). They are added in order, as in `predict`, so ties fall alike."""
    is_forest, first, label = ensemble.combine == "mean", "_scores(row)[0]", "_first_largest(_scores(row))"
    if ensemble.schema.regression:
        number = {"identity": first, "exp": f"_exp({first})", "logistic": f"1 / (1 + _exp(-{first}))"}[ensemble.link]
        scores = helpers.FOREST_OF_NUMBERS if is_forest else helpers.BOOSTER
        return [*_entry_points(number), scores, *[helpers.EXP] * (ensemble.link != "identity")]
    if is_forest:
        return [*_entry_points(label, "_scores(row)"), helpers.FOREST_OF_CLASSES, helpers.FIRST_LARGEST]
    if ensemble.link == "softmax":
        return [
            *_entry_points(label, "_softmax(_scores(row))"),
            helpers.BOOSTER,
            helpers.FIRST_LARGEST,
            helpers.SOFTMAX,
        ]
    probabilities = f"_softmax([0.0, {first}])"
    return [*_entry_points(f"CLASSES[{first} > 0]", probabilities), helpers.BOOSTER, helpers.SOFTMAX]


def _trees(model: Model[object]) -> list[str]:
    trees = trees_of(model)
    names = [f"_tree_{number}" for number in range(len(trees))] if isinstance(model, Ensemble) else ["_tree"]
    divided = [node for tree in trees if can_divide(tree) for node in subtrees(tree)]
    numbers = {id(node): number for number, node in enumerate(divided)}
    parts = [tree_function(name, tree, numbers) for name, tree in zip(names, trees, strict=True)]
    if isinstance(model, Ensemble):
        booster = f"\n_OUTPUTS = {model.outputs!r}\n_START = {tuple(map(float, model.start))!r}"
        parts.append(f"_TREES = [{', '.join(names)}]" + booster * (model.combine == "sum"))
    if divided:
        parts += [tables(divided, numbers), helpers.DIVIDED]
    if divided and model.schema.costs:
        parts += [f"# By actual class, then by predicted class.\n_COSTS = {model.schema.costs!r}", helpers.CHEAPEST]
    elif divided and not trees[0].schema.regression:
        parts.append(helpers.MOST_LIKELY)
    return parts


def _reading(features: list[Feature], sources: Mapping[str, str], schema: Schema[object]) -> list[str]:
    """The function that turns a caller's row into the one that the conditions test, and what it calls."""
    cells, known, needed = [], [], list[str]()
    for feature in features:
        cell = f"row[{sources[feature.name]!r}]"
        if isinstance(feature, Discrete):
            cell = f"{truths!r}.get({cell}, {cell})" if (truths := spelt_truths(feature)) else cell
            reading, uses = f"_category({cell}, _VALUES[{feature.name!r}])", [helpers.CATEGORY]
            known.append(f"    {feature.name!r}: {as_set(feature.values)},")
        elif feature.dates:
            reading, uses = f"_seconds({cell})", [helpers.SECONDS, helpers.NUMBER, helpers.MISSING]
        else:
            arguments = ", ".join([cell, *map(repr, missing_markers(feature, schema))])
            reading, uses = f"_number({arguments})", [helpers.NUMBER, helpers.MISSING]
        cells.append(f"        {feature.name!r}: {reading},")
        needed += uses
    values = ["\n".join(["_VALUES = {", *known, "}"])] if known else []
    return ["\n".join(["def _read(row):", "    return {", *cells, "    }"]), *values, *dict.fromkeys(needed)]
