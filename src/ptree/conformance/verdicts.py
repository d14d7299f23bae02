"""What became of one case, and the kinds of fault that an answer can have."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias, get_args

from attrs import field, frozen

from ptree.oracle import Audit

Outcome: TypeAlias = Literal["passed", "skipped", "wrong", "crashed", "timed out", "malformed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

Topic: TypeAlias = Literal[
    "scores", "thresholds", "missing values", "weights", "stops", "labels", "prediction", "pruning", "answering"
]
TOPICS: tuple[Topic, ...] = get_args(Topic)

FAULTS: dict[str, tuple[Topic, str]] = {
    "wrong_label": ("labels", "a leaf has the wrong label"),
    "wrong_prediction": ("prediction", "a prediction is wrong"),
    "no_right_tree": ("prediction", "no right tree makes these predictions"),
    "missing_branch": ("scores", "some rows have no branch"),
    "crashed": ("answering", "crashed"),
    "timed out": ("answering", "timed out"),
    "malformed": ("answering", "malformed"),
    "not_best": ("scores", "a split is not the best"),
    "not_a_candidate": ("scores", "a split is not a candidate"),
    "wrong_score": ("scores", "a score is wrong"),
    "wrong_partition": ("scores", "rows are divided wrongly"),
    "wrong_pruning": ("pruning", "a tree is pruned wrongly"),
    "objection": ("scores", "the peer would not make this node"),
    "should_split": ("stops", "a leaf should be a split"),
    "should_be_leaf": ("stops", "a split should be a leaf"),
    "wrong_counts": ("labels", "a node's counts are wrong"),
    "not_canonical": ("scores", "right, but not the canonical tree"),
}
"""The topic and the description of each, worst first. Those of a built tree are the audit's findings."""

_TOPIC_OF_RULE: dict[str, Topic] = {"2.1": "thresholds", "2.2": "thresholds", "7.5": "stops", "8.4": "labels"}


class Kind(NamedTuple):
    """Failures of one kind are reported together, and shrinking one keeps its kind."""

    name: str
    rule: str = ""
    error: str = ""
    """Of a breakdown: the words of its message that do not come from the case."""

    @property
    def rank(self) -> int:
        return list(FAULTS).index(self.name)

    @property
    def topic(self) -> Topic:
        by_name = FAULTS[self.name][0]
        return _TOPIC_OF_RULE.get(self.rule, by_name) if by_name == "scores" else by_name


@frozen
class Verdict:
    outcome: Outcome
    message: str = ""
    faults: Mapping[Kind, str] = field(factory=dict)
    """The first fault of each kind that the answer has, worst first."""
    checked: frozenset[Topic] = frozenset()
    notes: tuple[str, ...] = ()
    """The ways in which a right answer differs from the canonical one."""
    audit: Audit | None = field(default=None, eq=False, repr=False)
    """Of a wrong tree. It works out the known mistakes that would give it only when asked."""
    fatal: bool = False
    """The adapter ends even if it is sent nothing, so no case is to blame and none can pass."""

    @property
    def failed(self) -> bool:
        return self.outcome not in ("passed", "skipped")


def breakdown(outcome: Outcome, message: str, log: str = "", fatal: bool = False) -> Verdict:
    return Verdict(outcome, f"{message}\nIts standard error ends:\n{log}" if log else message, fatal=fatal)


def headline(message: str) -> str:
    r"""The line of a message that names an exception, or else its first.

    >>> headline("Traceback (most recent call last):\n  raise KeyError(value)\nKeyError: 'p'")
    "KeyError: 'p'"
    """
    naming = re.findall(r"^\S.*(?:Error|Exception)\b.*|^(?:Error|Exception|panic)\b.*", message, re.MULTILINE)
    return re.sub(r"(?<=recursion depth exceeded).*", "", naming[-1] if naming else message.strip().partition("\n")[0])


def kind_of_breakdown(verdict: Verdict, names: Iterable[object]) -> Kind:
    """`names` are those of the case's features, values and classes, which an error is apt to quote.

    >>> kind_of_breakdown(Verdict("crashed", "IndexError: no column 12 for 'sunny'"), ["sunny"]).error
    'IndexError column for'
    """
    own = re.findall(r"\w+", " ".join(map(str, names)))
    without_data = re.sub(r"\{.*\}|\[.*\]", "", headline(verdict.message))
    words = re.findall(r"\b[^\W\d]{3,}\b", without_data)
    return Kind(verdict.outcome, error=" ".join(word for word in words if word not in own))
