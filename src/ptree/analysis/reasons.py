"""Why one row gets its answer."""

from collections.abc import Iterator
from typing import Generic

from attrs import field, frozen

from ptree.data.table import Row
from ptree.formats.text import to_text
from ptree.formats.thresholds import DAY, bound, continuous, exact_features, has_days
from ptree.formats.wording import describe_branch, percent, show, show_quantity
from ptree.prediction.one import branches, predict_one, predict_proba_one, read_row
from ptree.tree.nodes import Leaf, Tree, derived, preorder, require_tree
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import L, L_co, Schema, Value

DEEPEST_INDENT = 40
"""Past this many divisions, lines are indented no further, so that the text does not grow with the square of depth."""


@frozen
class Turn(Generic[L_co]):
    """The row, or a fragment of it, takes one branch of a test."""

    test: Test
    value: Value | None
    """The row's value; `None` for a gap or a value that training never saw."""
    branch: int
    share: float
    """How much of the whole row takes this branch."""
    divided: bool
    """Whether the row takes other branches here too (rule 9.2)."""
    divisions: int
    """How many times the row has been divided, up to and including here."""
    child: Tree[L_co] = field(repr=False)


@frozen
class Reasons(Generic[L_co]):
    """An answer, and every turn on the way to it, in the order of the printed tree."""

    label: L_co
    probabilities: tuple[float, ...]
    """In class order. Empty if the tree has no counts."""
    turns: tuple[Turn[L_co], ...]
    schema: Schema[L_co] = field(repr=False)
    exact: frozenset[str] = field(default=frozenset(), repr=False)
    """The features whose thresholds print with every digit."""

    def __str__(self) -> str:
        classes = self.schema.classes
        pairs = zip(classes, self.probabilities, strict=False)
        odds = ", ".join(f"{show(label, classes)} {percent(p)}" for label, p in pairs if p)
        answer = f"answer: {show(self.label, classes)}" + (f" ({odds})" if odds else "")
        return "\n".join([*self._lines(), answer])

    def _lines(self) -> Iterator[str]:
        previous = 0
        for turn in self.turns:
            name, indent = show(turn.test.feature), "    " * min(turn.divisions, DEEPEST_INDENT)
            line = describe_branch(turn.test, turn.branch, self.schema, exact=turn.test.feature in self.exact)
            numeric = isinstance(turn.test, ThresholdTest)
            if turn.value is None:
                fact = "is missing" if numeric else "is missing or new"
            elif numeric:
                fact = f"is {show_quantity(float(turn.value), continuous(turn.test.feature, self.schema))}"
            else:
                fact = f"is {show(turn.value)}"
            if turn.divided:
                if turn.divisions > previous:  # the first of its branches
                    reason = fact if turn.value is None else f"{fact}, which has no branch"
                    yield f"{indent[4:]}{name} {reason}, so the row is divided:"
                line = f"{indent[2:]}- {percent(turn.share)} as if {line}"
            else:
                line = indent + line + ("" if line == f"{name} = {fact[3:]}" else f" (it {fact})")
            yield f"{line}: {to_text(turn.child)}" if isinstance(turn.child, Leaf) else line
            previous = turn.divisions


def why(tree: Tree[L], row: Row) -> Reasons[L]:
    """The tests that decide a row's answer, with every branch that a gap sends a share of it down.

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
        value = cells[node.schema.position(node.feature)]
        taken = branches(node, cells)
        divided = len(taken) > 1
        return [
            Turn(node.test, value, i, share * part, divided, divisions + divided, node.children[i]) for i, part in taken
        ]

    def turns_after(turn: Turn[L]) -> list[Turn[L]]:
        return turns_at(turn.child, turn.share, turn.divisions)

    turns = tuple(turn for first in turns_at(tree, 1.0, 0) for turn in preorder(first, turns_after))
    counted = all(node.counts for node in (tree, *(turn.child for turn in turns)))
    exact = derived(tree, exact_features) | {turn.test.feature for turn in turns if _is_too_fine(turn)}
    return Reasons(predict_one(tree, row), predict_proba_one(tree, row) if counted else (), turns, tree.schema, exact)


def _is_too_fine(turn: Turn[object]) -> bool:
    """Would the threshold as people write it seem to send this value the other way?"""
    if turn.value is None or not isinstance(turn.test, ThresholdTest):
        return False
    feature, value = continuous(turn.test.feature, turn.child.schema), float(turn.value)
    short = bound(turn.test.threshold, feature)
    is_time_against_day = has_days(feature) and value % DAY != 0 and short.number % DAY == 0
    return is_time_against_day or short.admits(value) != (turn.branch == 0)
