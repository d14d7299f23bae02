"""The exported statement: its header, the step that reads the table, and the columns of the result."""

from collections.abc import Iterable, Mapping, Sequence

from ptree.data.values import shown
from ptree.errors import PtreeError
from ptree.export.columns import (
    ColumnType,
    column_names,
    column_type,
    header,
    missing_markers,
    names_in,
    spelt_truths,
    stored,
    tested_features,
)
from ptree.export.sql.answers import Answers
from ptree.export.sql.dialects import DIALECTS, Dialect, DialectName
from ptree.export.sql.query import Query, indented
from ptree.export.sql.trees import SqlSyntax
from ptree.formats.wording import show
from ptree.prediction.one import require_classes
from ptree.tree.ensemble import Model, require_model, trees_of
from ptree.tree.schema import Discrete, Feature, Schema, Value, unknown
from ptree.tree.traverse import size

TYPE_NAMES: dict[ColumnType, str] = {
    "number": "a finite number",
    "date": "a date or timestamp, in UTC if it has no time zone",
    "time": "a time of day",
    "boolean": "a boolean",
    "integer": "an integer",
    "text": "text",
}

MISSING_VALUES = "NULL and NaN are missing values, and so is a category that is not among those of its column."

SMALL_TREE = 200
"""Up to so many nodes, a query needs no protection from the planner, so it is plainer and can use an index."""


def to_sql(
    model: Model[object],
    table: str | Sequence[str],
    dialect: DialectName = "postgres",
    keep: Sequence[str] = (),
    probabilities: bool = False,
    *,
    columns: Iterable[str] | None = None,
) -> str:
    """A `SELECT` of the `keep` columns of `table` and `prediction` or, with `probabilities`, a column for each class.

    The query sends every row to the same leaves as `ptree.predict`. `dialect` is `"postgres"`, `"sqlite"` or
    `"duckdb"`. `table` may be `"schema.table"`; give a name that holds a dot as a tuple of its parts. `columns` lists
    the table's column names. It is needed if LightGBM changed those names, or if the model was fitted on an array.

    >>> import ptree, sqlite3
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3]], ["low", "high", "high"], names=["size"]))
    >>> database = sqlite3.connect(":memory:")
    >>> _ = database.execute("CREATE TABLE parts AS SELECT 1.2 AS size UNION ALL SELECT NULL")
    >>> database.execute(to_sql(tree, "parts", "sqlite", keep=["size"])).fetchall()
    [(1.2, 'low'), (None, 'high')]
    >>> database.close()
    """
    (require_classes if probabilities else require_model)(model)
    if not isinstance(dialect, str) or dialect not in DIALECTS:
        raise unknown("dialect", dialect, tuple(DIALECTS))
    database, features, kept = DIALECTS[dialect], tested_features(model), names_in("keep", keep)
    parts = table.split(".") if isinstance(table, str) else names_in("table", table)
    if not parts or not all(parts):
        raise PtreeError(f"table must be a name, such as 'customers' or 'sales.customers', not {table!r}")
    results = [_as_text(stored(label)) for label in model.schema.classes] if probabilities else ["prediction"]
    sources = column_names(model.schema, features, columns)
    _check_distinct(database, list(sources.values()), "the model's columns")
    _check_distinct(database, [*kept, *results], "the result's columns")
    _check_mixed(model.schema, features)

    query = Query(database, taken=set(map(database.name_as_read, parts)))
    syntax = _read_features(features, sources, model.schema, query)
    outputs = []
    for number, name in enumerate(kept, 1):
        column = query.new_name(f"kept_{number}")
        query.steps[0][column] = f"source.{database.quoted(name)}"
        outputs.append(f"{column} AS {database.quoted(name)}")
    answers = Answers(model, syntax, query)
    terms = answers.probabilities() if probabilities else [answers.prediction()]
    is_large = sum(map(size, trees_of(model))) > SMALL_TREE
    if is_large and database.compiles_expressions:  # only a step can keep an expression from being compiled
        terms = [query.column(term) for term in terms]
    outputs += [f"{indented(term.text)} AS {database.quoted(name)}" for term, name in zip(terms, results, strict=True)]

    comments = "".join(f"-- {line}\n" for line in [*header(model, sources, TYPE_NAMES), MISSING_VALUES])
    return comments + query.text(".".join(map(database.quoted, parts)), outputs, is_large) + "\n"


def _read_features(
    features: Sequence[Feature], sources: Mapping[str, str], schema: Schema[object], query: Query
) -> SqlSyntax:
    """Fill the first step, which turns numbers and dates into float64, and every missing or unseen value into NULL."""
    dialect, columns = query.dialect, dict[str, str]()
    syntax = SqlSyntax(dialect, columns, frozenset(each.name for each in features if column_type(each) == "text"))
    casts: dict[ColumnType, str] = {
        "number": dialect.as_number,
        "date": dialect.as_date,
        "time": dialect.as_time,
        "boolean": dialect.as_integer,
        "integer": dialect.as_integer,
        "text": "CAST({0} AS TEXT)",
    }
    for feature in features:
        # SQLite takes an unknown name in quotes for text, unless the name of its table comes first.
        value = casts[column_type(feature)].format(f"source.{dialect.quoted(sources[feature.name])}")
        if truths := spelt_truths(feature):  # as text, a boolean is 'true' or, in SQLite, '1'
            spellings = {text: (text, str(truth).lower(), str(int(truth))) for truth, text in truths.items()}
            cases = [
                (f"{value} IN ({syntax.listed(feature.name, list(dict.fromkeys(each)))})", dialect.literal(text))
                for text, each in spellings.items()
            ]
            value = syntax.first_of(cases, "NULL")
        elif isinstance(feature, Discrete):
            known = syntax.listed(feature.name, feature.values) or "NULL"
            value = f"CASE WHEN {value} IN ({known}) THEN {value} END"
        for marker in missing_markers(feature, schema):
            value = f"NULLIF({value}, {dialect.number(marker)})"
        is_usable = feature.name.isprintable() and 0 < len(feature.name.encode()) <= 50
        name = feature.name if is_usable else f"column_{schema.position(feature.name)}"
        columns[feature.name] = dialect.quoted(query.new_name(name))
        query.steps[0][columns[feature.name]] = value
    return syntax


def _as_text(label: Value) -> str:
    return label if isinstance(label, str) else show(label)


def _check_distinct(dialect: Dialect, names: Sequence[str], where: str) -> None:
    first: dict[bytes, int] = {}
    for position, name in enumerate(names):
        if (other := first.setdefault(dialect.name_as_read(name), position)) != position:
            pair = f"{shown(names[other])} and {shown(name)}"
            raise PtreeError(f"among {where}, {pair} are the same name to {dialect.title}; rename one of them")


def _check_mixed(schema: Schema[object], features: Sequence[Feature]) -> None:
    """A SQL column has one type, so it cannot tell the number 1 from the text `1`."""
    groups = {f"the values of {shown(each.name)}": each.values for each in features if isinstance(each, Discrete)}
    for where, values in (groups | {"the classes": tuple(map(stored, schema.classes))}).items():
        texts = {value for value in values if isinstance(value, str)}
        for value in values:
            if not isinstance(value, str) and str(value) in texts:
                raise PtreeError(f"{where} include both {value!r} and {str(value)!r}, which SQL cannot tell apart")
