"""Why one row gets its answer."""

from collections.abc import Iterator, Mapping
from typing import Generic, NamedTuple, cast

import numpy as np
from attrs import evolve, field, frozen

from ptree.data.table import Row
from ptree.formats.text import leaf_labels, outcome
from ptree.formats.thresholds import exact_features, misleading_features
from ptree.formats.wording import describe_branch, describe_value, known_at_root, percent, show, show_apart, show_weight
from ptree.prediction.one import Cells, branches, own_branch, predict_one, predict_proba_one, read_row
from ptree.spec.costs import expected_costs
from ptree.tree.nodes import Leaf, Split, Tree, derived, preorder, require_tree
from ptree.tree.questions import Test
from ptree.tree.schema import L, L_co, Schema, Value

DEEPEST_INDENT = 40
"""Past this many divisions, lines are indented no further, so that the text does not grow with the square of depth."""


class StandIn(NamedTuple):
    """A surrogate's test, the row's value for it, and the branch of it that the value takes (rule 9.5)."""

    test: Test
    value: Value
    branch: int


@frozen
class Turn(Generic[L_co]):
    """The row, or a fragment of it, takes one branch of a test."""

    test: Test
    value: Value | None
    """The row's value; `None` for a missing value or one that training never saw."""
    branch: int
    share: float
    """How much of the whole row takes this branch."""
    divided: bool
    """Whether the row takes other branches here too (rule 9.2)."""
    divisions: int
    """How many times the row has been divided, up to and including here."""
    child: Tree[L_co] = field(repr=False)
    surrogate: StandIn | None = field(default=None, repr=False)
    """The surrogate that chose the branch, if one did."""


@frozen
class Reasons(Generic[L_co]):
    """An answer, and every turn that led to it, in the order of the printed tree."""

    label: L_co
    probabilities: tuple[float, ...]
    """In class order. Empty if the tree has no counts, or predicts a number."""
    turns: tuple[Turn[L_co], ...]
    schema: Schema[L_co] = field(repr=False)
    exact: frozenset[str] = field(repr=False)
    """The features whose thresholds print with every digit."""
    labels: Mapping[object, str] = field(repr=False, eq=False)
    """How the answer and the labels of the reached leaves are printed."""

    def __str__(self) -> str:
        classes = self.schema.classes
        pairs = zip(classes, self.probabilities, strict=False)
        chances = ", ".join(f"{show(label, classes)} {percent(p)}" for label, p in pairs if p)
        answer = f"answer: {self.labels[self.label]}" + (f" ({chances})" if chances else "")
        if self.schema.costs and self.probabilities:
            costs = zip(classes, expected_costs(np.array(self.probabilities), self.schema.costs), strict=True)
            listed = ", ".join(f"{show(label, classes)} {show_weight(cost)}" for label, cost in costs)
            answer = f"expected cost of each answer: {listed}\n{answer}"
        return "\n".join([*self._lines(), answer])

    def _lines(self) -> Iterator[str]:
        previous = 0
        for turn in self.turns:
            name, indent = show(turn.test.feature), "    " * min(turn.divisions, DEEPEST_INDENT)
            line, value = self._condition(turn), describe_value(turn.test, turn.value, self.schema)
            if turn.divided:
                if turn.divisions > previous:  # the first of its branches
                    reason = value if turn.value is None else f"{value}, which has no branch"
                    yield f"{indent[4:]}{name} is {reason}, so the row is divided:"
                line = f"{indent[2:]}- {percent(turn.share)} as if {line}"
            elif other := turn.surrogate:
                its_value = describe_value(other.test, other.value, self.schema)
                fact = f"{show(other.test.feature)} is {its_value}"
                line = f"{indent}{line} (it is {value}; the surrogate {self._condition(other)} decides, as {fact})"
            else:
                says_it = line in (f"{name} = {value}", f"{name} is {value}")
                line = indent + line + ("" if says_it else f" (it is {value})")
            yield f"{line}: {outcome(turn.child, self.labels)}" if isinstance(turn.child, Leaf) else line
            previous = turn.divisions

    def _condition(self, turn: Turn[object] | StandIn) -> str:
        by_surrogate = isinstance(turn, Turn) and turn.surrogate
        test = evolve(turn.test, missing=None) if by_surrogate else turn.test
        exact, known = test.feature in self.exact, turn.value is not None and test.feature in known_at_root(self.schema)
        return describe_branch(test, turn.branch, self.schema, exact=exact, known=known)


def why(tree: Tree[L], row: Row) -> Reasons[L]:
    """The tests that decide a row's answer, with every branch that a missing value sends a share of it down.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [2], [2]], list("abbb"), names=["size"]))
    >>> print(why(tree, [1.25]))
    size <= 1.5 (it is 1.25): a (1)
    answer: a (a 100.0%)
    >>> print(why(tree, [None]))
    size is missing, so the row is divided:
      - 25.0% as if size <= 1.5: a (1)
      - 75.0% as if size > 1.5: b (3)
    answer: b (a 25.0%, b 75.0%)
    """
    require_tree(tree)
    cells = read_row(row, tree.schema)

    def turns_at(node: Tree[L], share: float, divisions: int) -> list[Turn[L]]:
        if isinstance(node, Leaf):
            return []
        test, value, taken = node.test, cells[node.schema.position(node.feature)], branches(node, cells)
        divided, surrogate = len(taken) > 1, _stand_in(node, cells)
        return [
            Turn(test, value, i, share * part, divided, divisions + divided, node.children[i], surrogate)
            for i, part in taken
        ]

    def turns_after(turn: Turn[L]) -> list[Turn[L]]:
        return turns_at(turn.child, turn.share, turn.divisions)

    turns = tuple(turn for first in turns_at(tree, 1.0, 0) for turn in preorder(first, turns_after))
    reached, label = [tree, *(turn.child for turn in turns)], predict_one(tree, row)
    has_chances = not tree.schema.regression and all(node.counts for node in reached)
    asked = ((turn.surrogate or turn).test for turn in turns)
    exact = derived(tree, exact_features) | misleading_features(asked, cells, tree.schema)
    labels = _in_print(tree, [node.label for node in reached if isinstance(node, Leaf)], label)
    return Reasons(label, predict_proba_one(tree, row) if has_chances else (), turns, tree.schema, exact, labels)


def _stand_in(node: Split[object], cells: Cells) -> StandIn | None:
    for test in node.test, *(each.test for each in node.surrogates):
        value = cells[node.schema.position(test.feature)]
        if (branch := own_branch(test, value)) is not None:
            return None if test == node.test else StandIn(test, cast(Value, value), branch)
    return None


def _in_print(tree: Tree[object], reached: list[object], answer: object) -> Mapping[object, str]:
    """Leaves are written as in the tree's text. A blend of their numbers is told apart from each of them."""
    schema, labels = tree.schema, derived(tree, leaf_labels)
    if answer in labels:
        written = labels[answer]
    elif schema.regression:
        written = show_apart(cast(list[float], [*reached, answer]), schema.reading.unit)[cast(float, answer)]
    else:
        written = show(answer, schema.classes)
    return {answer: written} | {label: labels[label] for label in reached}
