"""One tree as a SQL expression: a plain `CASE` for the rows that reach one leaf, and a sum for divided rows."""

from collections.abc import Callable, Mapping, Sequence

from attrs import frozen

from ptree.export.choices import Divided, Outcome
from ptree.export.conditions import branch_conditions, branch_shares, is_divided, missing_branch
from ptree.export.sql.dialects import Dialect
from ptree.export.sql.query import Query, Term, around, brackets_for, indented, total
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import Value
from ptree.tree.traverse import fold

NULL = Term("NULL")

INDENTED_NESTING = 24
"""Only the lowest levels of a sum are indented, or the spaces would grow with the square of the tree's depth."""


@frozen
class SqlSyntax:
    """Conditions on the columns of the first step, in which every missing or unseen value is NULL."""

    dialect: Dialect
    columns: Mapping[str, str]
    """The column of each feature."""
    texts: frozenset[str]
    """The features whose columns hold text."""

    def truth(self, value: bool) -> str:
        return self.dialect.literal(value)

    def either(self, conditions: Sequence[str]) -> str:
        return " OR ".join(conditions)

    def both(self, conditions: Sequence[str]) -> str:
        return conditions[0] if len(conditions) == 1 else " AND ".join(f"({each})" for each in conditions)

    def is_missing(self, feature: str) -> str:
        return f"{self.columns[feature]} IS NULL"

    def is_known(self, feature: str) -> str:
        return f"{self.columns[feature]} IS NOT NULL"

    def compare(self, feature: str, operator: str, number: float) -> str:
        return f"{self.columns[feature]} {operator} {self.dialect.number(number)}"

    def among(self, feature: str, values: Sequence[Value]) -> str:
        listed = self.listed(feature, values)
        return f"{self.columns[feature]} " + (f"= {listed}" if len(values) == 1 else f"IN ({listed})")

    def not_among(self, feature: str, values: Sequence[Value]) -> str:
        listed = self.listed(feature, values)
        return f"{self.columns[feature]} " + (f"<> {listed}" if len(values) == 1 else f"NOT IN ({listed})")

    def first_of(self, cases: Sequence[tuple[str, str]], otherwise: str) -> str:
        return f"CASE {' '.join(f'WHEN {condition} THEN {value}' for condition, value in cases)} ELSE {otherwise} END"

    def listed(self, feature: str, values: Sequence[Value]) -> str:
        return ", ".join(self.dialect.literal(str(value) if feature in self.texts else value) for value in values)


def case(outcome: Outcome, answer: Callable[[Leaf[object]], Term], query: Query) -> Term:
    """The answer of the leaf that a row reaches, or NULL if the row is divided on the way."""
    if isinstance(outcome, Leaf):
        return answer(outcome)
    if isinstance(outcome, Divided):
        return NULL
    terms = [query.with_room(case(arm.outcome, answer, query), 2) for arm in outcome]
    if len({term.text for term in terms}) == 1:  # most parts of a forest's tree give a class the probability 0
        return terms[0]
    lines = ["CASE"]
    for (condition, _, note), term in zip(outcome, terms, strict=True):
        if condition is not None:
            lines.append(f"WHEN {condition}{f' /* {note} */' if note else ''} THEN {term.text}")
        elif term is not NULL:
            lines.append(f"ELSE {term.text}")
    return around(indented("\n".join(lines)) + "\nEND", terms, nesting=2)


def blend(tree: Tree[object], number: Callable[[Leaf[object]], float], syntax: SqlSyntax, query: Query) -> Term:
    """The sum of the leaves' numbers, each times the row's share there (rule 9.3). Each subtree is written once."""
    zero = query.number(0.0)

    def combine(node: Tree[object], below: tuple[Term, ...]) -> Term:
        if isinstance(node, Leaf):
            return query.number(number(node))
        if all(term == zero for term in below):
            return zero
        divides = missing_branch(node) is None
        divided, shares = (is_divided(node, syntax), branch_shares(node)) if divides else ("", [0.0] * len(below))
        terms = []
        for condition, child, share in zip(branch_conditions(node, syntax), below, shares, strict=True):
            if child == zero:
                continue
            term = query.with_room(child, 2 + brackets_for(len(below)))
            if share:
                factor = f"* CASE WHEN {divided} THEN {query.number(share).text} ELSE 1 END"
                condition, term = syntax.either([condition, divided]), query.product(term, factor, share)
            body = indented(f"\n{term.text}") if term.nesting <= INDENTED_NESTING else f"\n{term.text}"
            terms.append(around(f"CASE WHEN {condition} THEN{body}\nELSE 0 END", [term], nesting=2))
        return total(terms)

    return fold(tree, combine)
