"""A query as a chain of steps. Each step adds columns to the one before, so that no expression is written twice."""

from collections.abc import Sequence
from itertools import count
from math import inf, ulp
from typing import NamedTuple

from attrs import define, field

from ptree.errors import PtreeError
from ptree.export.sql.dialects import GROUP, Dialect, grouped

SMALLEST = ulp(0.0)

OTHER_EXPORTS = "prune the model, or use another dialect or to_python"


class Term(NamedTuple):
    """An expression, with what must be known to put it into a larger one."""

    text: str
    nesting: int = 0
    """A bracket counts 1, and a `CASE` counts 2."""
    step: int = 0
    """The last step whose columns the expression uses. Step 0 reads the table."""
    grain: float = inf
    """For a number: every value is a multiple of this. So a value is 0, or at least this large."""


def around(text: str, parts: Sequence[Term], nesting: int = 0) -> Term:
    """The term for some text that holds these parts, and adds this much nesting to them."""
    return Term(
        text,
        nesting + max((part.nesting for part in parts), default=0),
        max((part.step for part in parts), default=0),
        min((part.grain for part in parts), default=inf),
    )


def indented(text: str) -> str:
    """Literals and the names of the steps' columns hold no line break, so this changes only the layout."""
    return text.replace("\n", "\n  ")


def total(terms: Sequence[Term]) -> Term:
    """A sum in brackets, in any order."""
    text = grouped([term.text for term in terms], lambda group: "(" + "\n+ ".join(group) + ")")
    return around(text, terms, nesting=brackets_for(len(terms)))


def brackets_for(operands: int) -> int:
    """How deep the brackets of a `total` of so many terms go."""
    return next(levels for levels in count() if GROUP**levels >= operands)


@define
class Query:
    """The steps so far."""

    dialect: Dialect
    taken: set[bytes]
    """The names in use, as the database reads them."""
    steps: list[dict[str, str]] = field(factory=lambda: [{}])
    """The columns that each step adds: their names and their expressions."""
    helpers: "count[int]" = field(factory=lambda: count(1))

    def new_name(self, name: str) -> str:
        """A name for a step or a column, which differs from all the others and from the user's own."""
        choices = (f"{name}_{number}" if number > 1 else name for number in count(1))
        chosen = next(each for each in choices if self.dialect.name_as_read(each) not in self.taken)
        self.taken.add(self.dialect.name_as_read(chosen))
        return chosen

    def column(self, term: Term, name: str | None = None) -> Term:
        """Compute a term once, in the first step that can. The result stands for the new column."""
        name, step = self.new_name(name or f"part_{next(self.helpers)}"), term.step + 1
        self.steps += [{} for _ in range(len(self.steps), step + 1)]
        self.steps[step][name] = indented(indented(term.text))
        return Term(name, 0, step, term.grain)

    def with_room(self, term: Term, nesting: int) -> Term:
        """The term or, if more nesting around it would pass the database's limit, a column that holds it."""
        return self.column(term) if term.nesting + nesting > self.dialect.max_nesting else term

    def number(self, number: float) -> Term:
        return Term(self.dialect.number(float(number)), grain=ulp(number) if number else inf)

    def product(self, term: Term, operation: str, factor: float) -> Term:
        """A term followed by an `operation`, such as `* 0.5`, that multiplies it by `factor` or more."""
        text = term.text
        if self.dialect.fails_on_underflow and term.grain * factor < 4 * SMALLEST:
            # Adding and subtracting this turns a value into 0 if its product would underflow, and changes no other.
            guard = self.dialect.number(2.0**55 * SMALLEST / factor)
            text = f"({text} + {guard} - {guard})"
        return term._replace(text=f"{text} {operation}", grain=term.grain * factor / 2**53)

    def extreme(self, function: str, terms: Sequence[Term]) -> Term:
        """The largest or the least of some terms."""
        return around(grouped([term.text for term in terms], lambda group: f"{function}({', '.join(group)})"), terms)

    def text(self, table: str, outputs: Sequence[str], is_large: bool) -> str:
        """The whole query. `outputs` may use the columns of every step."""
        self._check_size(len(outputs))
        parts, source = list[str](), f"{table} AS source"
        fence = f"\n  {self.dialect.fence}" if self.dialect.fence and (is_large or len(self.steps) > 1) else ""
        for number, columns in enumerate(self.steps):
            if not columns:  # a tree that is one leaf reads nothing
                continue
            if parts and is_large and self.dialect.compiles_expressions:
                select = _never_compiled(columns, source)
            else:
                items = ["*"] * bool(parts) + [f"{text} AS {name}" for name, text in columns.items()]
                select = "SELECT\n    " + ",\n    ".join(items) + f"\n  FROM {source}"
            source = self.new_name(f"step_{number}" if number else "inputs")
            parts.append(f"{source} AS (\n  {select}{fence}\n)")
        listed = ",\n  ".join(outputs)
        return ("WITH " + ",\n".join(parts) + "\n" if parts else "") + f"SELECT\n  {listed}\nFROM {source}"

    def _check_size(self, outputs: int) -> None:
        dialect, columns = self.dialect, max(outputs, sum(map(len, self.steps)))
        for what, size, limit in (
            ("columns", columns, dialect.max_columns),
            ("steps", len(self.steps), dialect.max_steps),
        ):
            if size > limit:
                problem = f"the query needs {size:,} {what}, but the limit for {dialect.title} is {limit:,}"
                raise PtreeError(f"{problem}; {OTHER_EXPORTS}")


def _never_compiled(columns: dict[str, str], source: str) -> str:
    """A step whose expressions PostgreSQL interprets. Its JIT compiler would need minutes for a large model.

    The server never compiles a VALUES list. The last item keeps the planner from dissolving the list, since `random` is
    volatile. It also makes the server prepare the list once and not for each row, since it is a correlated subquery.
    """
    last = f"-- This unused value keeps the JIT compiler away.\n    (SELECT random() WHERE {source}.* IS NULL)"
    values = ",\n    ".join([*columns.values(), last])
    names = ", ".join(columns)
    return f"SELECT {source}.*, {names} FROM {source}, LATERAL (VALUES (\n    {values}\n  )) AS added ({names})"
