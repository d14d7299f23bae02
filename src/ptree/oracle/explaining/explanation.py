"""A worked solution as frozen data, and as tables to lay beside the book's."""

import re
from collections.abc import Callable, Sequence
from math import fsum

from attrs import asdict, frozen

from ptree.formats.thresholds import continuous, print_alike
from ptree.formats.wording import aligned, describe_answer, show, show_bound, show_weight
from ptree.oracle import words
from ptree.spec.leaves import Stop
from ptree.tree.nodes import Counts
from ptree.tree.questions import Test, ThresholdTest, bare
from ptree.tree.schema import Schema
from ptree.tree.traverse import Path

MOST_BRANCHES = 6
"""Branches shown in one cell of a table."""

_MARKDOWN = re.compile(r"[\\`*\[\]|~$&#@]|(?<!\w)_|_(?!\w)|__|<(?!= )|:(?=\S)|(?<=www)\.")


@frozen
class Branch:
    """The known rows that take one branch of a candidate."""

    position: int
    """Among the branches of the candidate's test."""
    counts: Counts
    impurity: float
    value: float | None = None
    """If the target is a number: their mean or median."""


@frozen
class Candidate:
    """One way to split a node, with the figures of rules 4 and 5."""

    test: Test
    branches: tuple[Branch, ...]
    """Those that have known rows, in order."""
    known_share: float
    known_impurity: float
    remainder: float
    """Under Gini, the Gini index."""
    gain: float
    intrinsic_value: float
    score: float
    """What features are compared by: the gain, or the gain ratio."""
    taken: bool
    """Whether this is the tree's split."""
    may_win: bool
    """Whether some resolution of ties lets it win."""
    obstacle: Stop | None
    """Why it does not compete, if it does not."""
    with_missing: bool = False
    """Whether the rows with a missing value count as known, in the test's missing branch (rule 16.2)."""

    @property
    def gain_ratio(self) -> float:
        return self.gain / self.intrinsic_value


@frozen
class Step:
    """One node."""

    path: Path
    where: str
    counts: Counts
    impurity: float
    candidates: tuple[Candidate, ...]
    """In tie order. A node that stops before any are weighed has none."""
    omitted: tuple[tuple[str, int], ...]
    """Each feature with more candidates than are listed, and how many more."""
    rule: str
    decision: str
    """Which split was chosen and why, or why this is a leaf."""
    value: float | None = None
    """If the target is a number: what a leaf here says."""
    missing: str = ""
    """Where the split sends a missing value, unless it divides the row."""

    @property
    def weight(self) -> float:
        return fsum(self.counts)


@frozen(repr=False)
class Explanation:
    """The result of `explain`: a step for each node, in the order in which the tree is printed."""

    steps: tuple[Step, ...]
    schema: Schema[object]
    impurity_name: str
    score_name: str

    def to_text(self) -> str:
        """A table for each node, in aligned columns."""
        return self._write(lambda title: title, str, lambda rows: aligned(rows), "\n")

    def to_markdown(self) -> str:
        """The same tables in Markdown."""
        return self._write(lambda title: f"### {escaped(title)}", escaped, markdown_table, "\n\n")

    def to_document(self) -> dict[str, object]:
        """The steps as plain data, ready for `json.dumps`."""
        names = {"classes": self.schema.classes, "impurity": self.impurity_name, "score": self.score_name}
        return {
            name: words.as_plain(value) for name, value in (names | {"steps": list(map(asdict, self.steps))}).items()
        }

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Explanation: {words.counted(len(self.steps), 'node')}>"

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _write(
        self,
        title: Callable[[str], str],
        line: Callable[[str], str],
        table: Callable[[Sequence[Sequence[str]]], str],
        separator: str,
    ) -> str:
        ranked_by = "score" if self.score_name == "score" else "gain"

        def parts(step: Step) -> list[str]:
            about, unit = f"Weight {step.weight:.6g}", step.impurity if self.schema.regression else None
            if not self.schema.regression:
                about += f" ({words.by_class(step.counts, self.schema)})"
                if self.schema.costs and step.weight:
                    about += f", {words.costs_of_labels(step.counts, self.schema)}"
            elif step.value is not None:
                about += f", {'median' if self.schema.criterion == 'absolute_error' else 'mean'} {step.value:.15g}"
            about += f", {self.impurity_name} {words.figure(step.impurity, unit)}" * bool(step.weight)
            more = ", ".join(f"{count:,} more for {show(feature)}" for feature, count in step.omitted)
            return [
                title(f"At {step.where}"),
                line(about),
                *([table(self._rows(step.candidates, unit))] if step.candidates else []),
                *[line(f"Not listed, none with more {ranked_by}: {more}.")] * bool(more),
                line(step.decision),
                *[line(step.missing)] * bool(step.missing),
            ]

        return "\n\n".join(separator.join(parts(step)) for step in self.steps)

    def _rows(self, candidates: Sequence[Candidate], unit: float | None) -> list[list[str]]:
        """A row of titles, then one for each candidate. Columns that would say nothing are left out."""
        impurity, figures = self.impurity_name, dict[str, str]()
        if any(each.known_share < 1 for each in candidates):
            figures |= {"known share": "known_share", f"known {impurity}": "known_impurity"}
        if self.score_name != "score":  # a caller's own score does not follow from these
            figures |= {"Gini index" if impurity == "Gini" else "remainder": "remainder", "gain": "gain"}
        if self.score_name == "gain ratio":
            figures["intrinsic value"] = "intrinsic_value"
        figures.setdefault(self.score_name, "score")
        rows = [["candidate", f"branch: weight ({impurity})", *figures, ""]]
        is_tie = sum(each.may_win for each in candidates) > 1
        exact = print_alike((each.test for each in candidates), self.schema)
        for each in candidates:
            test = each.test if each.with_missing else bare(each.test)
            units = {"known_share": None, "score": 0 if unit and self.score_name == "score" else unit}
            numbers = [words.figure(getattr(each, name), units.get(name, unit)) for name in figures.values()]
            name, branches = words.name(test, self.schema, exact), _branches(test, each.branches, self.schema, exact)
            rows.append([name, branches, *numbers, _status(each, is_tie)])
        return rows


def _branches(test: Test, branches: Sequence[Branch], schema: Schema[object], exact: bool) -> str:
    def shown(branch: Branch) -> str:
        answer = describe_answer(test, branch.position, schema, exact=exact).removeprefix("= ")
        if isinstance(test, ThresholdTest):  # the first column has the number
            answer = answer.replace(show_bound(test.threshold, continuous(test.feature, schema), exact)[1], "t", 1)
        return (
            f"{answer}: {show_weight(fsum(branch.counts))} ({branch.impurity:{'.4g' if schema.regression else '.3f'}})"
        )

    return ", ".join([*map(shown, branches[:MOST_BRANCHES]), *["..."] * (len(branches) > MOST_BRANCHES)])


def _status(candidate: Candidate, is_tie: bool) -> str:
    if candidate.taken or candidate.may_win:
        return "chosen" if candidate.taken else "tied" if is_tie else "best"
    return f"out (rule {candidate.obstacle.rule})" if candidate.obstacle else ""


def escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _MARKDOWN.sub(lambda found: "".join(f"\\{character}" for character in found[0]), text)


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row has the titles. Its figures start in the third column."""
    header, *body = ([escaped(cell) for cell in row] for row in rows)
    rule = ["---", "---", *["---:"] * (len(header) - 3), "---"]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
