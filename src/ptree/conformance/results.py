"""What became of one case, and the kinds of fault that an answer can have."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Literal, TypeAlias, get_args

from attrs import evolve, field, frozen
from toolz import unique

from ptree import Finding, PtreeError, ThresholdSplit, Tree, Value, subtrees
from ptree.conformance import checks
from ptree.conformance.cases import Case
from ptree.conformance.needs import Need, needs
from ptree.conformance.protocol import Answer, breakdown, skipped
from ptree.conformance.selection import Known
from ptree.oracle.diagnosing.observations import Settings

Outcome: TypeAlias = Literal["passed", "skipped", "undecided", "wrong", "crashed", "timed out", "malformed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

BREAKDOWNS: dict[str, Outcome] = {
    "cannot_load": "crashed",
    "crashed": "crashed",
    "timed out": "timed out",
    "malformed": "malformed",
}
"""The kinds of finding that mean that no usable answer came, each with the outcome of its case."""

Topic: TypeAlias = Literal[
    "scores", "thresholds", "missing values", "weights", "stops", "labels", "prediction", "pruning", "answering"
]
TOPICS: tuple[Topic, ...] = get_args(Topic)

FAULTS: dict[str, tuple[Topic, str]] = {
    "wrong_label": ("labels", "a leaf has the wrong label"),
    "wrong_prediction": ("prediction", "a prediction is wrong"),
    "no_right_tree": ("prediction", "no right tree makes these predictions"),
    "missing_branch": ("scores", "some rows have no branch"),
    "cannot_load": ("answering", "crashed"),
    "crashed": ("answering", "crashed"),
    "timed out": ("answering", "timed out"),
    "malformed": ("answering", "malformed"),
    "not_best": ("scores", "a split is not the best"),
    "not_a_candidate": ("scores", "a split is not a candidate"),
    "wrong_score": ("scores", "a score is wrong"),
    "wrong_partition": ("scores", "rows are divided wrongly"),
    "wrong_pruning": ("pruning", "a tree is pruned wrongly"),
    "objection": ("scores", "the algorithm would not make this node"),
    "should_split": ("stops", "a leaf should be a split"),
    "should_be_leaf": ("stops", "a split should be a leaf"),
    "wrong_counts": ("labels", "a node's counts are wrong"),
    "not_canonical": ("scores", "right, but not the canonical tree"),
}
"""The topic and the description of each kind of fault, worst first."""

_TOPIC_OF_RULE: dict[str, Topic] = {"2.1": "thresholds", "2.2": "thresholds", "7.5": "stops", "8.4": "labels"}
_TOPICS_OF_TASK: dict[str, set[Topic]] = {"scores": {"scores"}, "partition": set(), "predict": {"prediction"}}


@frozen
class Result:
    """A case, the learner's answer to it, and the findings about that answer."""

    case: Case
    answer: Answer | Finding = field(repr=False)
    findings: tuple[Finding, ...]
    tree: Tree[Value] | None = field(default=None, repr=False)
    """The tree in the answer, if it has one."""
    seconds: float = 0
    known: Known | None = None
    """The known failure that allows this case to fail."""

    @cached_property
    def faults(self) -> tuple[Finding, ...]:
        """The first fault with each signature, worst first."""
        return tuple(unique(sorted((each for each in self.findings if each.outcome == "fail"), key=rank), signature))

    @cached_property
    def outcome(self) -> Outcome:
        if self.faults:
            return BREAKDOWNS.get(self.faults[0].kind, "wrong")
        unchecked = {each.kind for each in self.findings if each.outcome == "undecided"}
        return "skipped" if "skipped" in unchecked else "undecided" if unchecked else "passed"

    @property
    def failed(self) -> bool:
        return bool(self.faults) and self.known is None

    @property
    def is_checked(self) -> bool:
        return self.outcome not in ("skipped", "undecided")

    @property
    def message(self) -> str:
        """Why the case did not pass."""
        return next((in_words(each) for each in (*self.faults, *self.findings) if each.outcome != "pass"), "")

    @property
    def notes(self) -> tuple[str, ...]:
        """The ways in which a right answer differs from the canonical one."""
        return () if self.faults else tuple(each.message for each in self.findings if each.outcome == "pass")

    @cached_property
    def needs(self) -> frozenset[Need]:
        return needs(self.case)

    @property
    def topics(self) -> set[Topic]:
        """The topics that this answer put to the test."""
        if self.outcome not in ("passed", "wrong") or isinstance(self.answer, Finding):
            return set()
        if self.case.task != "build":
            return _TOPICS_OF_TASK.get(self.case.task, {"pruning"})
        if self.tree is None:
            return {"prediction"}
        is_right = all(each.kind == "wrong_prediction" for each in self.faults)
        tested: dict[Topic, bool] = {
            "scores": bool(self.tree.children),
            "thresholds": any(isinstance(node, ThresholdSplit) for node in subtrees(self.tree)),
            "prediction": is_right and checks.has_predictions(self.case, self.answer),
        }
        return {"stops", "labels", *(topic for topic in tested if tested[topic])}


def judged(case: Case, answer: Answer | Finding, settings: Settings | None = None) -> Result:
    """Check an answer. If no answer came, `answer` is the finding that says why."""
    tree, settings = None, settings or {}
    try:
        if isinstance(answer, Mapping):
            tree = checks.tree_in(case, answer, settings)
        findings = (answer,) if isinstance(answer, Finding) else tuple(checks.findings(case, answer, tree, settings))
    except PtreeError as error:
        findings = (breakdown("malformed", str(error)),)
    if findings and findings[0].kind == "crashed" and case.optional:
        findings = (skipped("this input may be refused"),)
    elif findings and findings[0].kind in BREAKDOWNS:
        findings = (evolve(findings[0], theirs=_own_words(findings[0].message, case)),)
    return Result(case, answer, findings, tree)


def signature(fault: Finding) -> tuple[str, object]:
    """Faults with one signature are reported together, and shrinking a failure keeps its signature."""
    return fault.kind, fault.theirs if fault.kind in BREAKDOWNS else fault.rule


def rank(fault: Finding) -> int:
    return list(FAULTS).index(fault.kind)


def topic_of(fault: Finding) -> Topic:
    topic = FAULTS[fault.kind][0]
    return _TOPIC_OF_RULE.get(fault.rule, topic) if topic == "scores" else topic


def in_words(finding: Finding) -> str:
    return str(finding) if finding.where else finding.message


def headline(message: str) -> str:
    r"""The line of a message that names an exception, or else its first line.

    >>> headline("Traceback (most recent call last):\n  raise KeyError(value)\nKeyError: 'p'")
    "KeyError: 'p'"
    """
    naming = re.findall(r"^\S.*(?:Error|Exception)\b.*|^(?:Error|Exception|panic)\b.*", message, re.MULTILINE)
    return re.sub(r"(?<=recursion depth exceeded).*", "", naming[-1] if naming else message.strip().partition("\n")[0])


def _own_words(error: str, case: Case) -> str:
    """An error without the numbers and names that it quotes from the case, so that it reads the same for every case."""
    quoted = re.findall(r"\w+", " ".join(map(str, case.names)))
    without_data = re.sub(r"\{.*\}|\[.*\]", "", headline(error))
    return " ".join(word for word in re.findall(r"\b[^\W\d]{3,}\b", without_data) if word not in quoted)
