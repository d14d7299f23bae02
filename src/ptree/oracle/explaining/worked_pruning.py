"""Worked pruning as frozen data, and as tables to lay beside the book's."""

from collections.abc import Callable, Mapping, Sequence
from math import isfinite
from textwrap import indent
from typing import Generic, Literal, Self, TypeAlias

from attrs import asdict, evolve, field, frozen

from ptree.formats.json_tree import to_document
from ptree.formats.text import check_max_depth, to_text
from ptree.formats.wording import aligned, percent, show_weight
from ptree.oracle import words
from ptree.oracle.explaining.explanation import MOST_BRANCHES, escaped, markdown_table
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test
from ptree.tree.schema import L_co
from ptree.tree.traverse import Path, size

Action: TypeAlias = Literal["cut", "raise", "keep"]
Rows: TypeAlias = Sequence[Sequence[str]]

ABOUT_LINKS = "The weakest links in order: the alpha that cuts each, and the tree that is then left (rule 13.3)."


@frozen
class Decision:
    """What a pruner does with one split, and the figures that it goes by."""

    path: Path
    """In the tree as it is at that moment: raising moves the splits below."""
    where: str
    test: Test
    action: Action
    figures: Mapping[str, float] = field(hash=False)
    """By the title of their column, such as `before` and `after`; `L`, `T` and `B`; or `link`."""
    terms: tuple[float, ...] = ()
    """In error-based pruning: the estimate of each branch. They add up to T."""


@frozen(repr=False)
class WorkedPruning(Generic[L_co]):
    """The result of `explain_pruning`."""

    about: tuple[str, ...]
    """The rule, and what the figures mean."""
    tree: Tree[L_co]
    pruned: Tree[L_co]
    decisions: tuple[Decision, ...]
    measure: str
    """What `before` and `after` are, such as "accuracy"."""
    before: float
    after: float
    links: tuple[Decision, ...] = ()
    """In cost-complexity pruning: the splits that a rising alpha cuts, in order, each with its step of the path."""
    max_depth: int | None = None

    def down_to(self, max_depth: int | None) -> Self:
        """The same, to be written without the splits below this depth."""
        check_max_depth(max_depth)
        return evolve(self, max_depth=max_depth)

    def to_text(self) -> str:
        """The tree, a line for each decision, and the pruned tree."""
        return self._write(str, str, _text_table, "\n")

    def to_markdown(self) -> str:
        """The same in Markdown."""
        return self._write(escaped, lambda text: indent(text, "    "), markdown_table, "\n\n")

    def to_document(self) -> dict[str, object]:
        """The same as plain data, ready for `json.dumps`. An infinite figure is `None`."""

        def finite(figures: Mapping[str, float]) -> dict[str, object]:
            return {name: number if isfinite(number) else None for name, number in figures.items()}

        def listed(decisions: Sequence[Decision]) -> object:
            return words.as_plain([asdict(each) | {"figures": finite(each.figures)} for each in self._shown(decisions)])

        return {
            "about": list(self.about),
            "measure": self.measure,
            **finite({"before": self.before, "after": self.after}),
            "decisions": listed(self.decisions),
            "links": listed(self.links),
            "tree": to_document(self.tree),
            "pruned": to_document(self.pruned),
        }

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<WorkedPruning: {words.counted(len(self.decisions), 'decision')}>"

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _write(
        self, line: Callable[[str], str], code: Callable[[str], str], table: Callable[[Rows], str], separator: str
    ) -> str:
        def drawn(title: str, tree: Tree[object], figure: float) -> str:
            about = f"{title}: {words.counted(size(tree), 'node')}, {self.measure} {self._figure('after', figure)}"
            depth = None if self.max_depth is None else self.max_depth + 1
            return line(about) + separator + code(to_text(tree, max_depth=depth))

        def listed(about: Sequence[str], decisions: Sequence[Decision]) -> str:
            parts = list(map(line, about))
            if shown := self._shown(decisions):
                parts.append(table(self._rows(shown)))
            if hidden := len(decisions) - len(shown):
                parts.append(f"Not listed: {hidden:,} more below depth {self.max_depth}.")
            return separator.join(parts)

        parts = [drawn("Before pruning", self.tree, self.before)]
        parts.append(listed(self.about, self.decisions) if self.decisions else "There is no split to prune.")
        if self.links:
            parts.append(listed([ABOUT_LINKS], self.links))
        return "\n\n".join([*parts, drawn("After pruning", self.pruned, self.after)])

    def _shown(self, decisions: Sequence[Decision]) -> Sequence[Decision]:
        return [each for each in decisions if self.max_depth is None or len(each.path) <= self.max_depth]

    def _rows(self, decisions: Sequence[Decision]) -> Rows:
        has_terms = bool(decisions[0].terms)
        titles = [name.replace("_", " ") for name in decisions[0].figures]
        rows = [["at", "split", *titles, *["T by branch"] * has_terms, "decision"]]
        for each in decisions:
            figures = [self._figure(name, number) for name, number in each.figures.items()]
            terms = [self._figure("T", term) for term in each.terms[:MOST_BRANCHES]]
            terms += ["..."] * (len(each.terms) > MOST_BRANCHES)
            name = words.name(each.test, self.tree.schema)
            rows.append([each.where, name, *figures, *[" + ".join(terms)] * has_terms, each.action])
        return rows

    def _figure(self, name: str, number: float) -> str:
        if self.measure == "accuracy" and name in ("before", "after"):
            return percent(number)
        if self.measure == "accuracy" or name in ("weight", "wrong", "leaves"):
            return show_weight(number)
        if not number < 1e12:
            return f"{number:.6g}"
        if self.measure == "estimated errors":
            return f"{number:.3f}"
        if self.tree.schema.regression:  # the unit is the user's, so it is digits that count and not places
            return f"{number:.6g}" if abs(number) < 1e5 else f"{number:.0f}"
        return show_weight(number) if self.measure == "mean cost" and name.startswith("as_") else words.figure(number)


def _text_table(rows: Rows) -> str:
    """The place goes last, where a long one pushes no figure off the screen."""
    lines = aligned([row[1:] for row in rows]).split("\n")
    return "\n".join(f"{line}  {row[0]}" for line, row in zip(lines, rows, strict=True))
