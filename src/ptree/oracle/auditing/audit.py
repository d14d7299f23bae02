"""The `audit` function and its report. The rules are in docs/reference/oracle.md."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from operator import attrgetter
from typing import Self

from attrs import asdict, field, frozen

from ptree.data.dataset import Dataset, require_dataset
from ptree.formats.wording import printable, show
from ptree.growing import Algorithm, or_default
from ptree.oracle import words
from ptree.oracle.auditing.findings import Finding, Outcome, outcome_of
from ptree.oracle.auditing.judge import judge_for
from ptree.oracle.contracts.conventions import Conventions, checked
from ptree.oracle.diagnosing.observations import Cause
from ptree.oracle.diagnosing.one_tree import Diagnosis
from ptree.oracle.loading.trees import AnyTree, K, as_trees, read_under
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.schema import Continuous, Discrete
from ptree.tree.traverse import size

MOST_SHOWN = 20


def _as_arguments(changes: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in changes.items())


@frozen(repr=False)
class Audit:
    """The result of `audit`. It is true if the tree passes, and `str` gives the whole report."""

    findings: tuple[Finding, ...]
    """The faults, in the order in which the tree is printed."""
    undecided: tuple[Finding, ...]
    """The nodes that could not be checked, each with the reason."""
    notes: tuple[Finding, ...]
    """The accepted differences from ptree's own tree."""
    _nodes: int
    _canonical: bool = field(default=False, eq=False)
    _diagnosis: Diagnosis | None = field(default=None, eq=False)

    @classmethod
    def of(
        cls, found: Iterable[Finding], nodes: int, canonical: bool = False, diagnosis: Diagnosis | None = None
    ) -> Self:
        """The report on a tree with this many nodes, from findings of any outcome."""
        found = list(found)
        in_order = sorted(found, key=attrgetter("path"))
        faults = tuple(each for each in in_order if each.outcome == "fail")
        undecided = tuple(each for each in in_order if each.outcome == "undecided")
        notes = tuple(each for each in found if each.outcome == "pass")
        return cls(faults, undecided, notes, nodes, canonical, diagnosis if faults else None)

    @property
    def outcome(self) -> Outcome:
        """`"fail"` if there is a fault; otherwise `"undecided"` if some check gave up; otherwise `"pass"`."""
        return outcome_of((*self.findings, *self.undecided))

    @property
    def ok(self) -> bool:
        """True only for a pass."""
        return self.outcome == "pass"

    @cached_property
    def causes(self) -> tuple[Cause, ...]:
        """The known mistakes that would give this tree. They are worked out when this is first read."""
        return self._diagnosis.causes() if self._diagnosis else ()

    @cached_property
    def passes_under(self) -> tuple[Mapping[str, object], ...]:
        """Changes to the options, or to the arguments of `audit`. The tree would pass with any one of them."""
        return self._diagnosis.alternatives() if self._diagnosis else ()

    def to_text(
        self, limit: int | None = MOST_SHOWN, spell: Callable[[Mapping[str, object]], str] = _as_arguments
    ) -> str:
        """The report, with at most `limit` findings. `spell` writes each entry of `passes_under`."""

        def first_few(findings: tuple[Finding, ...]) -> list[str]:
            more = len(findings) - len(findings[:limit])
            return [*map(str, findings[:limit]), *[f"... and {more:,} more"] * bool(more)]

        lines = [self._headline(), *(f"  {line}" for line in first_few(self.findings))]
        sections = {
            "Not checked:": first_few(self.undecided),
            "It would pass with:": map(printable, map(spell, self.passes_under)),
            self._title_of_causes(): map(str, self.causes),
            "Accepted differences:": map(str, self.notes),
        }
        for title, entries in sections.items():
            if listed := [f"  {entry}" for entry in entries]:
                lines += [title, *listed]
        return "\n".join(lines + [words.WHERE_RULES_ARE] * (not self.ok))

    def _headline(self) -> str:
        nodes = words.counted(self._nodes, "node")
        if self.findings:
            return f"FAIL: {words.counted(len(self.findings), 'finding')} in {nodes}"
        if self.undecided:
            return f"UNDECIDED: no fault was found in {nodes}, but a check gave up"
        return f"PASS: this is {'the canonical tree' if self._canonical else 'one of the right trees'} ({nodes})"

    def _title_of_causes(self) -> str:
        if self._nodes == 1 or all(each.kind == "should_split" for each in self.findings):
            return "Many mistakes would give a tree that only stops too soon, such as:"
        return f"{'This mistake' if len(self.causes) == 1 else 'Any of these mistakes'} would give this tree:"

    def to_document(self) -> dict[str, object]:
        """The report as plain data, ready for `json.dumps`."""

        def listed(findings: tuple[Finding, ...]) -> object:
            return words.as_plain([asdict(each) | {"audit_rule": each.audit_rule} for each in findings])

        return {
            "ok": self.ok,
            "outcome": self.outcome,
            "findings": listed(self.findings),
            "undecided": listed(self.undecided),
            "notes": listed(self.notes),
            "causes": [asdict(each) for each in self.causes],
            "passes_under": words.as_plain(self.passes_under),
        }

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        if self.findings:
            return f"<Audit: {words.counted(len(self.findings), 'finding')}; the first is {self.findings[0]}>"
        return f"<Audit: undecided {self.undecided[0]}>" if self.undecided else "<Audit: ok>"


def audit(
    tree: AnyTree[K],
    data: Dataset[object],
    options: Algorithm | None = None,
    canonical: bool = False,
    allow_early_leaves: bool = False,
    tolerance: float = TOLERANCE,
    conventions: Conventions | None = None,
) -> Audit:
    """Judge a tree, its JSON, or a tutorial's nested dictionary, on the data that it was grown from.

    Every right tree passes, however its ties were settled. `canonical` demands ptree's own tree.
    `allow_early_leaves` is for pruned trees. A `tolerance` of 1e-6 suits a learner that works in float32.
    `conventions` says where the program always departs from the specification.

    >>> import ptree
    >>> data = ptree.dataset([["p", "p"], ["q", "p"], ["q", "q"]], ["+", "+", "-"], names=["A", "B"])
    >>> audit({"B": {"p": "+", "q": "-"}}, data, ptree.ID3).ok
    True
    >>> print(audit({"A": {"p": "+", "q": {"B": {"p": "+", "q": "-"}}}}, data, ptree.ID3).findings[0])
    at the root: A has gain 0.251629, but B has 0.918296 (rules 5.1, A7)
    """
    require_dataset(data)
    algorithm = or_default(options, data)
    declared = Conventions(allow_early_leaves=bool(allow_early_leaves), tolerance=tolerance) | checked(conventions)
    judge = judge_for(algorithm, declared, bool(canonical))
    return audited(judge.likeliest(as_trees(tree, data), data), data, algorithm, declared, bool(canonical))


def audited(
    given: Tree[object], data: Dataset[object], algorithm: Algorithm, conventions: Conventions, canonical: bool
) -> Audit:
    """The rest of `audit`, once its arguments are checked and the tree has been read."""
    tree, table = read_under(algorithm, given, data)
    found = [*_kinds_changed(data, table), *judge_for(algorithm, conventions, canonical).findings(tree, table)]
    listed = tuple(name for name in given.schema.names if name in table.schema.positions)
    diagnosis = Diagnosis(tree, table, algorithm, conventions, canonical, listed, tuple(found))
    return Audit.of(found, size(tree), canonical, diagnosis)


def _kinds_changed(given: Dataset[object], read: Dataset[object]) -> Iterator[Finding]:
    """Note each numeric column that the tree treats as discrete, since that changes the right splits (rule A6)."""
    pairs = zip(given.schema.features, read.schema.features, strict=True)
    if names := [show(new.name) for old, new in pairs if isinstance(old, Continuous) and isinstance(new, Discrete)]:
        message = f"the numbers of {', '.join(names)} are read as discrete values, as the tree has them"
        yield Finding("discrete_numbers", "A6", message, outcome="pass").at(None, read.schema)
