"""The report on a whole model."""

from collections import Counter
from collections.abc import Iterable, Iterator
from textwrap import fill

from attrs import evolve, frozen

from ptree.oracle.auditing.audit import Audit
from ptree.oracle.auditing.findings import Finding, Outcome
from ptree.oracle.words import counted
from ptree.progress import progress

MOST_SHOWN = 4

WRONG_TABLE = (
    "the table is not the one that the model was fitted on: check its rows, the order of its columns, "
    "its target and its weights"
)


@frozen(kw_only=True, repr=False)
class ModelAudit:
    """The result of `ptree.peers.audit`. It is true if the model passes, and `str` gives the report."""

    model: str
    trees: tuple[Audit, ...]
    """The audit of each tree, in the model's order, with all of that tree's findings."""
    nodes: int
    checked: tuple[str, ...]
    chance: tuple[str, ...] = ()
    """What the algorithm leaves to chance. Any outcome of those draws is accepted."""
    undecided: tuple[str, ...] = ()
    """The settings that could not be replayed, and what went unchecked because of each."""
    causes: tuple[str, ...] = ()
    """What may be wrong besides the table, if the first tree already fails."""

    @property
    def outcome(self) -> Outcome:
        """`"fail"` if a tree has a fault; otherwise `"undecided"` if something went unchecked; otherwise `"pass"`."""
        outcomes = {each.outcome for each in self.trees}
        if "fail" in outcomes:
            return "fail"
        return "undecided" if self.undecided or "undecided" in outcomes else "pass"

    @property
    def ok(self) -> bool:
        """True only for a pass."""
        return self.outcome == "pass"

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The faults of all the trees, in order."""
        return tuple(self._in_all_trees("findings"))

    @property
    def notes(self) -> tuple[Finding, ...]:
        """The accepted differences, such as a library's known shortcuts. Each comes once, at its first node."""
        first, counts = dict[str, Finding](), Counter[str]()
        for note in self._in_all_trees("notes"):
            first.setdefault(note.message, note)
            counts[note.message] += note.count
        return tuple(evolve(note, count=counts[message]) for message, note in first.items())

    def _in_all_trees(self, kind: str) -> Iterator[Finding]:
        for number, tree in enumerate(self.trees):
            yield from (evolve(each, where=f"tree {number}, {each.where}") for each in getattr(tree, kind))

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        starts_wrong = bool(self.trees and self.trees[0].findings)
        sections = {
            "First findings:": _first_few(self.findings),
            "The first tree already disagrees. Likely causes:": [WRONG_TABLE, *self.causes] * starts_wrong,
            "Not checked:": [*self.undecided, *_first_few(tuple(self._in_all_trees("undecided")))],
            "Checked:": self.checked,
            "Left to chance:": self.chance,
            "Accepted differences:": _first_few(self.notes),
        }
        lines = [self._headline()]
        for title, entries in sections.items():
            lines += [title] * bool(entries)
            lines += (fill(entry, 116, initial_indent="  ", subsequent_indent="    ") for entry in entries)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<ModelAudit: {self._headline()}>"

    def _headline(self) -> str:
        trees = counted(len(self.trees), "tree")
        if failed := sum(bool(each.findings) for each in self.trees):
            findings = counted(sum(len(each.findings) for each in self.trees), "finding")
            return f"FAIL: {self.model}, {findings} in {failed:,} of {trees}"
        headline = f"{self.outcome.upper()}: {self.model}, {trees}, {counted(self.nodes, 'node')}"
        return headline if self.ok else f"{headline}; no fault was found, but not everything could be checked"


def _first_few(findings: tuple[Finding, ...]) -> list[str]:
    shown = [str(each) for each in findings[:MOST_SHOWN]]
    return shown + [f"... and {len(findings) - len(shown):,} more"] * (len(shown) < len(findings))


def audited_in_turn(audits: Iterable[Audit], total: int) -> tuple[Audit, ...]:
    """Run the audits of a model's trees. A long run shows its progress, if standard error is a terminal."""
    done: list[Audit] = []
    with progress(f"Auditing {counted(total, 'tree')}") as tell:
        for each in audits:
            done.append(each)
            tell(len(done) / total)
    return tuple(done)
