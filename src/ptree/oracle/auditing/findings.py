"""What a check has to say: a fault, a difference that it accepts, or a question that it could not decide."""

from collections.abc import Iterable
from typing import Literal, Self, TypeAlias

from attrs import evolve, frozen

from ptree.oracle import words
from ptree.spec.partition import Trail, path_of
from ptree.tree.schema import Schema
from ptree.tree.traverse import Path

Outcome: TypeAlias = Literal["pass", "fail", "undecided"]

AUDIT_RULES = {
    "not_best": "A7",
    "not_a_candidate": "A8",
    "should_split": "A9",
    "should_be_leaf": "A10",
    "wrong_label": "A11",
    "wrong_counts": "A12",
    "missing_branch": "A13",
    "not_canonical": "A14",
    "objection": "A15",
    "undecided": "A20",
}


@frozen
class Finding:
    """One fault, one accepted difference or one undecided question.

    >>> print(Finding("wrong_label", "7.7", "the label should be yes", where="the root"))
    at the root: the label should be yes (rules 7.7, A11)
    """

    kind: str
    rule: str
    """The rule of the specification or of the audit that applies. Under a peer's dialect, it may be an option."""
    message: str
    theirs: object = None
    """The tree's figure: a score, a label or counts. `None` if it has none, as when a leaf should be a split."""
    best: object = None
    """The right figure."""
    outcome: Outcome = "fail"
    """The outcome of an audit that finds only this. An accepted difference has `"pass"`."""
    path: Path = ()
    where: str = ""
    """The path in words."""
    count: int = 1
    """An accepted difference is reported once, at its first node, with the number of nodes that have it."""

    @property
    def audit_rule(self) -> str:
        """The rule in docs/reference/oracle.md that describes this kind of finding."""
        return AUDIT_RULES.get(self.kind, self.rule)

    def at(self, trail: Trail, schema: Schema[object]) -> Self:
        """The same finding, at one node of a tree."""
        return evolve(self, path=path_of(trail), where=words.place(trail, schema))

    def __str__(self) -> str:
        rules = [rule for rule in dict.fromkeys([self.rule, self.audit_rule]) if rule]
        cited = f" ({'rules' if len(rules) > 1 else 'rule'} {', '.join(rules)})" if rules else ""
        if not self.where:
            return self.message + cited
        if self.outcome == "pass":
            others = f" and {self.count - 1:,} more" if self.count > 1 else ""
            return f"{self.message}: at {self.where}{others}{cited}"
        return f"at {self.where}: {self.message}{cited}"


Note = Finding
"""A finding whose outcome is `"pass"`."""


def undecided(reason: object) -> Finding:
    return Finding("undecided", "A20", f"this node could not be checked, because {reason}", outcome="undecided")


def outcome_of(findings: Iterable[Finding]) -> Outcome:
    """One fault is enough to fail, so the findings after the first fault are never worked out."""
    outcome: Outcome = "pass"
    for finding in findings:
        if finding.outcome == "fail":
            return "fail"
        if finding.outcome == "undecided":
            outcome = "undecided"
    return outcome
