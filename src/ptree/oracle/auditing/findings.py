"""What an audit has to say about one node: a fault, or a reading that it accepts."""

from enum import Enum
from typing import Literal, NamedTuple, TypeAlias

from attrs import frozen

from ptree.spec.leaves import Stop
from ptree.spec.partition import Trail
from ptree.tree.questions import Test
from ptree.tree.traverse import Path

Kind: TypeAlias = Literal[
    "not_best",
    "not_a_candidate",
    "should_split",
    "should_be_leaf",
    "wrong_label",
    "wrong_counts",
    "missing_branch",
    "not_canonical",
    "objection",
]

AUDIT_RULES: dict[Kind, str] = {
    "not_best": "A7",
    "not_a_candidate": "A8",
    "should_split": "A9",
    "should_be_leaf": "A10",
    "wrong_label": "A11",
    "wrong_counts": "A12",
    "missing_branch": "A13",
    "not_canonical": "A14",
    "objection": "A15",
}


@frozen
class Finding:
    """One fault at one node."""

    kind: Kind
    path: Path
    where: str
    """The path in words."""
    rule: str
    """The rule of the specification that is broken or, under a peer's dialect, the peer's option."""
    message: str
    theirs: object = None
    """The tree's figure: a score, a label or counts. `None` if it has none, as when a leaf should be a split."""
    best: object = None
    """The right figure."""

    @property
    def audit_rule(self) -> str:
        """The rule in docs/reference/oracle.md that describes this kind of finding."""
        return AUDIT_RULES[self.kind]

    def __str__(self) -> str:
        return f"at {self.where}: {self.message} (rules {self.rule}, {self.audit_rule})"


class Reading(Enum):
    """A way to differ from ptree's own tree and still be right: the audit's rule, ptree's rule, and what was done."""

    TIE = "A1", "8.3", "another of the tied best splits is taken"
    LABEL_TIE = "A1", "8.4", "another of the tied classes is the label"
    OTHER_MEDIAN = "A1", "15.2", "another of the medians is the number"
    OTHER_FILL = "A1", "16.3", "another of the tied values is filled in"
    OTHER_TURN = "A1", "18.2", "other leaves are split, whose turn is tied"
    THRESHOLD = "A2", "2.2", "the threshold is another that parts the same rows"
    BRANCH_ORDER = "A3", "3", "the branches are in another order"
    EMPTY_BRANCH = "A3", "3", "empty branches are left out"
    ABSENT_VALUES = "A3", "3", "values that no row here has are placed otherwise"
    GAP_BRANCH = "A3", "9.4", "a missing value would go another way, which is as right for the rows here"
    NO_COUNTS = "A4", "14.4", "there are no counts to check"
    OPTIONAL_LEAF = "A5", "7.5", "a leaf stands where a split is right too"
    OPTIONAL_SPLIT = "A5", "7.5", "a split stands where a leaf is right too"
    ONE_BRANCH = "A18", "3", "a split sends every row the same way"
    NEEDLESS_SPLIT = "A18", "7.1", "a split stands where the rows have one class or value"
    EARLY_LEAF = "A9", "7", "a leaf stands where growth would go on, as after pruning"
    PRUNED = "A15", "7", "this is the tree that the learner's own pruning gives"


class Seen(NamedTuple):
    """A reading at one node."""

    reading: Reading
    trail: Trail
    because: Stop | None = None
    tests: tuple[Test, Test] | None = None
    """The tree's test and ptree's."""


Remark: TypeAlias = Finding | Seen


@frozen
class Note:
    """A reading that the tree follows, at one node or more."""

    kind: str
    path: Path
    """The first such node."""
    where: str
    rule: str
    message: str
    count: int

    def __str__(self) -> str:
        others = f" and {self.count - 1:,} more" if self.count > 1 else ""
        return f"{self.message}: at {self.where}{others} (rule {self.rule})"
