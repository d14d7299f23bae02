"""Is a tree one of the right trees for the data and options? The rules are in docs/reference/oracle.md."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from attrs import asdict, field, frozen

from ptree.data.dataset import Dataset, require_dataset
from ptree.formats.wording import printable, show
from ptree.growing import Algorithm, or_default
from ptree.oracle import words
from ptree.oracle.auditing.diagnosis import Cause, Diagnosis
from ptree.oracle.auditing.findings import Finding, Note, Reading, Remark, Seen
from ptree.oracle.auditing.judge import Judge, all_right
from ptree.oracle.contracts.conventions import Conventions, checked
from ptree.oracle.loading.trees import AnyTree, K, as_trees, together
from ptree.spec.leaves import Stop
from ptree.spec.partition import path_of
from ptree.spec.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.schema import Continuous, Discrete, Schema
from ptree.tree.traverse import size

MOST_SHOWN = 20


def _as_arguments(changes: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in changes.items())


@frozen(repr=False)
class Audit:
    """The result of `audit`. It is true if the tree passes, and `str` gives the whole report."""

    findings: tuple[Finding, ...]
    """The faults, in the order in which the tree is printed."""
    notes: tuple[Note, ...]
    """The accepted readings that the tree follows."""
    _diagnosis: Diagnosis = field(eq=False)

    @property
    def ok(self) -> bool:
        return not self.findings

    @cached_property
    def causes(self) -> tuple[Cause, ...]:
        """The known mistakes that would give this tree. Worked out when first asked for, as is `passes_under`."""
        return () if self.ok else self._diagnosis.causes()

    @cached_property
    def passes_under(self) -> tuple[Mapping[str, object], ...]:
        """Changes to the options, or to the arguments of `audit`, with any one of which the tree would pass."""
        return () if self.ok else self._diagnosis.alternatives()

    def to_text(
        self, limit: int | None = MOST_SHOWN, spell: Callable[[Mapping[str, object]], str] = _as_arguments
    ) -> str:
        """The report, with at most `limit` findings. `spell` writes each of `passes_under`."""
        nodes, shown = words.counted(size(self._diagnosis.tree), "node"), self.findings[:limit]
        if self.ok:
            own = self._diagnosis.judge.canonical
            lines = [f"PASS: this is {'the canonical tree' if own else 'one of the right trees'} ({nodes})"]
        else:
            lines = [f"FAIL: {words.counted(len(self.findings), 'finding')} in {nodes}", *(f"  {f}" for f in shown)]
            lines += [f"  ... and {len(self.findings) - len(shown):,} more"] * (len(shown) < len(self.findings))
        # A lone leaf, or a tree that only stops too soon, fits too much by chance.
        is_telling = self._diagnosis.tree.children and any(each.kind != "should_split" for each in self.findings)
        blame = "Likely cause:" if len(self.causes) == 1 else "Any of these mistakes would give this tree:"
        blame = blame if is_telling else "Many mistakes would give a tree that only stops too soon, such as:"
        sections = {
            "It would pass with:": map(printable, map(spell, self.passes_under)),
            blame: map(str, self.causes),
            "Accepted readings:": map(str, self.notes),
        }
        for title, entries in sections.items():
            if listed := [f"  {entry}" for entry in entries]:
                lines += [title, *listed]
        return "\n".join(lines + [words.WHERE_RULES_ARE] * (not self.ok))

    def to_document(self) -> dict[str, object]:
        """The report as plain data, ready for `json.dumps`."""
        return {
            "ok": self.ok,
            "findings": [words.as_plain(asdict(each) | {"audit_rule": each.audit_rule}) for each in self.findings],
            "notes": [words.as_plain(asdict(each)) for each in self.notes],
            "causes": [asdict(each) for each in self.causes],
            "passes_under": words.as_plain(self.passes_under),
        }

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        first = f"; the first is {self.findings[0]}" if self.findings else ""
        return f"<Audit: {'ok' if self.ok else words.counted(len(self.findings), 'finding')}{first}>"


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

    Every right reading passes, such as any resolution of a tie. `canonical` demands ptree's own tree,
    `allow_early_leaves` is for pruned trees, and a `tolerance` of 1e-6 suits a learner that works in float32.
    `conventions` says what else the program always does.

    >>> import ptree
    >>> data = ptree.dataset([["p", "p"], ["q", "p"], ["q", "q"]], ["+", "+", "-"], names=["A", "B"])
    >>> audit({"B": {"p": "+", "q": "-"}}, data, ptree.ID3).ok
    True
    >>> print(audit({"A": {"p": "+", "q": {"B": {"p": "+", "q": "-"}}}}, data, ptree.ID3).findings[0])
    at the root: A has gain 0.251629, but B has 0.918296 (rules 5.1, A7)
    """
    require_dataset(data)
    judge = Judge(or_default(options, data), bool(canonical), bool(allow_early_leaves), tolerance)
    judge = judge.under(checked(conventions))
    return audited(meant(as_trees(tree, data), data, judge), data, judge)


def meant(trees: Sequence[Tree[object]], data: Dataset[object], judge: Judge) -> Tree[object]:
    """Of the ways to read a tree, the one with the fewest faults. Wrong labels are the surest sign of a misreading."""

    def faults(tree: Tree[object]) -> tuple[bool, int]:
        findings = audited(tree, data, judge).findings
        return any(each.kind == "wrong_label" for each in findings), len(findings)

    is_settled = len(trees) == 1 or all_right(judge.verdict(*together(trees[0], data)))
    return trees[0] if is_settled else min(trees, key=faults)


def audited(given: Tree[object], data: Dataset[object], judge: Judge) -> Audit:
    """`audit`, of a tree that has been read."""
    read, table = together(given, data, judge.acceptance.follows_tree_order)
    listed = tuple(name for name in given.schema.names if name in table.schema.positions)
    findings, notes = _gathered(judge.verdict(read, table), read.schema)
    return Audit(findings, (*_kinds_changed(data, table), *notes), Diagnosis(read, table, judge, listed, findings))


def _kinds_changed(given: Dataset[object], read: Dataset[object]) -> Iterator[Note]:
    """A tree may take numbers for codes, but that changes what is right, so it is never done silently (rule A6)."""
    pairs = zip(given.schema.features, read.schema.features, strict=True)
    if names := [show(new.name) for old, new in pairs if isinstance(old, Continuous) and isinstance(new, Discrete)]:
        message = f"the numbers of {', '.join(names)} are read as discrete values, as the tree has them"
        yield Note("discrete_numbers", (), "the root", "A6", message, 1)


def _gathered(remarks: Iterable[Remark], schema: Schema[object]) -> tuple[tuple[Finding, ...], tuple[Note, ...]]:
    """The findings in the order of the tree, and one note for each reading."""
    findings: list[Finding] = []
    first: dict[tuple[Reading, Stop | None], Seen] = {}
    times: Counter[tuple[Reading, Stop | None]] = Counter()
    for remark in remarks:
        if isinstance(remark, Finding):
            findings.append(remark)
        else:
            first.setdefault((remark.reading, remark.because), remark)
            times[remark.reading, remark.because] += 1

    def note(seen: Seen) -> Note:
        rule, _, what = seen.reading.value
        where, because = words.place(seen.trail, schema), seen.because
        message = f"{what}, because {because.reason}" if because else what
        return Note(seen.reading.name.lower(), path_of(seen.trail), where, rule, message, times[seen.reading, because])

    notes = sorted(first.values(), key=lambda seen: list(Reading).index(seen.reading))
    return tuple(sorted(findings, key=attrgetter("path"))), tuple(map(note, notes))
