"""What differs between the databases: exact numbers, text, dates, and limits."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import ldexp, nextafter, ulp
from typing import Literal, TypeAlias

from attrs import frozen
from toolz import partition_all

from ptree.data.values import shown
from ptree.errors import PtreeError
from ptree.tree.schema import Value

DialectName: TypeAlias = Literal["postgres", "sqlite", "duckdb"]

GROUP = 8
"""A long list of operands is put in brackets of this many, since databases limit the depth of an expression."""

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_FRAGILE = re.compile(r"([\\\x01-\x1f\x7f-\x9f])")
"""Editors change line ends, and a PostgreSQL setting changes what a backslash means. So these are written as codes."""


@frozen
class Dialect:
    name: DialectName
    title: str
    number: Callable[[float], str]
    """A literal that the database reads as exactly this float64."""
    infinity: str
    as_number: str
    """Each `as_` field is an expression with `{0}` for a column. This one gives a float64, or NULL for NaN."""
    as_integer: str
    """For categories that are integers or booleans."""
    as_date: str
    as_time: str
    character: str
    """The function that gives the character with a code."""
    greatest: str
    least: str
    fence: str
    """Keeps the planner from copying a step's expressions into every place that uses them."""
    fails_on_underflow: bool
    name_bytes: int | None
    """The length at which the database cuts a name."""
    ignores_case: bool
    max_nesting: int
    """In the units of `Term.nesting`."""
    max_terms: int
    """The longest chain of additions to write in one step."""
    max_columns: int
    max_steps: int
    compiles_expressions: bool = False

    def quoted(self, name: str) -> str:
        """The name of a column or a table."""
        if not name and self.name != "sqlite":
            raise PtreeError(f"{self.title} has no empty names; give the column or class a name")
        return _quoted(_storable(name), self.name, is_name=True)

    def name_as_read(self, name: str) -> bytes:
        """Two names that are the same to the database give the same result."""
        encoded = _storable(name).encode()[: self.name_bytes].decode(errors="ignore").encode()
        return encoded.lower() if self.ignores_case else encoded

    def literal(self, value: Value) -> str:
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if not isinstance(value, str):
            return self.number(value) if isinstance(value, float) else str(value)
        pieces = [
            f"{self.character}({ord(piece)})" if _FRAGILE.match(piece) else _quoted(piece, self.name, is_name=False)
            for piece in _FRAGILE.split(_storable(value))
            if piece
        ]
        return grouped(pieces or ["''"], lambda group: f"({' || '.join(group)})")


def grouped(operands: Sequence[str], join: Callable[[Sequence[str]], str]) -> str:
    """Operands joined a few at a time, and then those groups, until one expression is left.

    >>> grouped("abcdefghij", lambda group: f"({'+'.join(group)})")
    '((a+b+c+d+e+f+g+h)+(i+j))'
    """
    while len(operands) > 1:
        operands = [join(group) if len(group) > 1 else group[0] for group in partition_all(GROUP, operands)]
    return operands[0]


def _storable(text: str) -> str:
    if found := _UNSTORABLE.search(text):
        raise PtreeError(f"SQL cannot hold the character {found[0]!r} in {shown(text)}; remove it from the table")
    return text


@lru_cache(maxsize=4096)
def _quoted(text: str, dialect: DialectName, is_name: bool) -> str:
    try:
        from sqlglot import exp
    except ModuleNotFoundError:
        raise PtreeError("SQL needs sqlglot, the `sql` extra; in ptree's folder run: pip install '.[sql]'") from None
    return (exp.to_identifier(text, quoted=True) if is_name else exp.Literal.string(text)).sql(dialect)


def _postgres_number(number: float) -> str:
    """A bare literal is a NUMERIC, whose arithmetic is not that of float64."""
    return f"{number!r}::float8"


def _duckdb_number(number: float) -> str:
    """Without an exponent a literal is a DECIMAL, which is not always converted to the nearest float64."""
    return repr(number) if "e" in repr(number) else f"{number!r}e0"


@lru_cache(maxsize=4096)
def _sqlite_number(number: float) -> str:
    """SQLite can misread a decimal that lies almost halfway between two floats, or that is very near zero."""
    if 0 < abs(number) < 1e-280:
        return f"({_sqlite_number(ldexp(number, 200))} * {_sqlite_number(ldexp(1, -200))})"
    is_clear = abs(Fraction(repr(number)) - Fraction(number)) * 100 <= 47 * Fraction(ulp(nextafter(number, 0)))
    return repr(number) if is_clear else f"{number:#.18g}"


def _sqlite_seconds(julian_day: float) -> str:
    """SQLite's dates are text, and its date functions stop at milliseconds. So the fraction is read from the text."""
    fraction = "CAST(substr({0}, instr({0} || '.', '.')) AS REAL)"
    return f"(round((julianday({{0}}) - {julian_day}) * 86400 - {fraction}) * 1e6 + round({fraction} * 1e6)) / 1e6"


POSTGRES = Dialect(
    name="postgres",
    title="PostgreSQL",
    number=_postgres_number,
    infinity="'Infinity'::float8",
    as_number="NULLIF(CAST({0} AS float8), 'NaN')",
    as_integer="{0}",
    as_date="CAST(EXTRACT(EPOCH FROM {0}) AS float8)",
    as_time="CAST(EXTRACT(EPOCH FROM {0}) AS float8)",
    character="chr",
    greatest="GREATEST",
    least="LEAST",
    fence="OFFSET 0",
    fails_on_underflow=True,
    name_bytes=63,
    ignores_case=False,
    max_nesting=600,
    max_terms=500,
    max_columns=1664,
    max_steps=20,  # the planner's memory grows with the cube of their number
    compiles_expressions=True,
)

SQLITE = Dialect(
    name="sqlite",
    title="SQLite",
    number=_sqlite_number,
    infinity="1e999",
    # SQLite stores NaN as NULL. Any of its columns can hold text, such as '' or 'NaN', which a cast would read as 0.
    as_number="CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) END",
    as_integer="CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS NUMERIC) END",
    as_date=_sqlite_seconds(2440587.5),
    as_time=_sqlite_seconds(2451544.5),  # a time of day falls on the first day of 2000
    character="char",
    greatest="max",
    least="min",
    fence="LIMIT -1 OFFSET 0",
    fails_on_underflow=False,
    name_bytes=None,
    ignores_case=True,
    max_nesting=20,  # before version 3.46, the parser's stack has 100 places
    max_terms=500,
    max_columns=2000,
    max_steps=300,
)

DUCKDB = Dialect(
    name="duckdb",
    title="DuckDB",
    number=_duckdb_number,
    infinity="'Infinity'::DOUBLE",
    as_number="NULLIF(CAST({0} AS DOUBLE), 'NaN'::DOUBLE)",
    as_integer="{0}",
    as_date="epoch_us({0}) / 1e6",
    as_time="epoch_us({0}) / 1e6",
    character="chr",
    greatest="GREATEST",
    least="LEAST",
    fence="",
    fails_on_underflow=False,
    name_bytes=None,
    ignores_case=True,
    max_nesting=100,  # an expression and the steps before it may be 1,000 levels deep in all
    max_terms=20,  # planning takes time with the square of a chain's length
    max_columns=10_000,
    max_steps=200,
)

DIALECTS: dict[str, Dialect] = {each.name: each for each in (POSTGRES, SQLITE, DUCKDB)}
