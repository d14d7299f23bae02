"""One tree as a Python function of `if` statements, and the tables through which a divided row is followed."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from ptree.export.choices import Divided, Outcome, choices
from ptree.export.columns import stored
from ptree.export.conditions import branch_conditions, branch_shares
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import Continuous, Schema, Value

INDENT = "    "


@frozen
class PythonSyntax:
    """Conditions on a `row` in which a missing number is NaN, and a missing category is `None`."""

    schema: Schema[object]

    def truth(self, value: bool) -> str:
        return repr(value)

    def either(self, conditions: Sequence[str]) -> str:
        return " or ".join(conditions)

    def both(self, conditions: Sequence[str]) -> str:
        return conditions[0] if len(conditions) == 1 else " and ".join(f"({each})" for each in conditions)

    def is_missing(self, feature: str) -> str:
        is_number = isinstance(self.schema[feature], Continuous)
        return f"math.isnan(row[{feature!r}])" if is_number else f"row[{feature!r}] is None"

    def is_known(self, feature: str) -> str:
        is_number = isinstance(self.schema[feature], Continuous)
        return f"not math.isnan(row[{feature!r}])" if is_number else f"row[{feature!r}] is not None"

    def compare(self, feature: str, operator: str, number: float) -> str:
        return f"row[{feature!r}] {operator} {number!r}"

    def among(self, feature: str, values: Sequence[Value]) -> str:
        return f"row[{feature!r}] == {values[0]!r}" if len(values) == 1 else f"row[{feature!r}] in {as_set(values)}"

    def not_among(self, feature: str, values: Sequence[Value]) -> str:
        return f"row[{feature!r}] not in {as_set([*values, None])}"

    def first_of(self, cases: Sequence[tuple[str, str]], otherwise: str) -> str:
        return "(" + "".join(f"{value} if {condition} else " for condition, value in cases) + otherwise + ")"


def as_set(values: Sequence[Value | None]) -> str:
    return "{" + ", ".join(map(repr, values)) + "}" if values else "()"


def tree_function(name: str, tree: Tree[object], numbers: dict[int, int]) -> str:
    """A function that returns a number, or a label with its probabilities. `numbers` has the nodes of `tables`."""

    def statements(outcome: Outcome, indent: str) -> Iterator[str]:
        if isinstance(outcome, Leaf):
            yield f"{indent}return {_answer(outcome)!r}"
        elif isinstance(outcome, Divided):
            blend = f"_divided(row, {numbers[id(outcome.split)]})"
            yield f"{indent}return {blend}[0]" if tree.schema.regression else f"{indent}return _labelled({blend})"
        else:
            # Every arm returns, so `elif` is not needed. Python would count a long chain of them as nesting.
            for condition, inner, note in outcome:
                if condition is None and isinstance(inner, Divided):
                    yield from statements(inner, indent)
                    continue
                opening = "else:" if condition is None else f"if {condition}:"
                yield indent + opening + (f"  # {note}" if note else "")
                yield from statements(inner, indent + INDENT)

    return "\n".join([f"def {name}(row):", *statements(choices(tree, PythonSyntax(tree.schema)), INDENT)])


def tables(nodes: Sequence[Tree[object]], numbers: dict[int, int]) -> str:
    """The nodes once more, as data. Nested statements would have to repeat a subtree for each way into it."""
    splits, leaves = [], []
    for number, node in enumerate(nodes):
        if isinstance(node, Leaf):
            leaves.append(f"    {number}: {(node.label,) if node.schema.regression else _probabilities(node)!r},")
            continue
        shares, syntax = branch_shares(node), PythonSyntax(node.schema)
        branches = [
            f"        (lambda row: {condition}, {numbers[id(child)]}, {share!r}),"
            for condition, child, share in zip(branch_conditions(node, syntax), node.children, shares, strict=True)
        ]
        splits += [f"    {number}: [", *branches, "    ],"]
    about_splits = "# For each branch of each split: its condition, its child, and its share of a divided row."
    return "\n".join([about_splits, "_SPLITS = {", *splits, "}", "_LEAVES = {", *leaves, "}"])


def _answer(leaf: Leaf[object]) -> object:
    return float(leaf.number) if leaf.schema.regression else (stored(leaf.label), _probabilities(leaf))


def _probabilities(leaf: Leaf[object]) -> tuple[float, ...]:
    """Empty if the tree has no counts (rule 14.4)."""
    return tuple(map(float, leaf.probabilities)) if leaf.weight or leaf.inherited else ()
