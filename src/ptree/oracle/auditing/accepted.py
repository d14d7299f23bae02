"""How a tree may differ from ptree's own tree and still be right (rules A1 to A5, and A18)."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from ptree.growing.learners import Choice
from ptree.oracle import words
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.contracts.ruling import Ruling, pairing
from ptree.oracle.following import Visit
from ptree.spec.candidates import distinct_values
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node, branch_of_each_value, branches
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Discrete, Schema


def _accepted(kind: str, rule: str, message: str) -> Finding:
    return Finding(kind, rule, message, outcome="pass")


TIE = _accepted("tie", "A1", "the split ties with ptree's choice")
LABEL_TIE = _accepted("label_tie", "A1", "the label ties with ptree's label")
OTHER_MEDIAN = _accepted("other_median", "A1", "the number is another median of the same rows")
OTHER_FILL = _accepted("other_fill", "A1", "the value that is filled in ties with ptree's value")
OTHER_TURN = _accepted(
    "other_turn", "A1", "under max_leaves, the leaves that were split tie with the ones that ptree splits"
)
THRESHOLD = _accepted("threshold", "A2", "the threshold differs, but divides the rows alike")
BRANCH_ORDER = _accepted("branch_order", "A3", "the branches are in another order")
EMPTY_BRANCH = _accepted("empty_branch", "A3", "empty branches are left out")
ABSENT_VALUES = _accepted("absent_values", "A3", "values that no row here has go down other branches")
MISSING_BRANCH = _accepted("gap_branch", "A3", "a missing value would go down another branch, which is also right")
NO_COUNTS = _accepted("no_counts", "A4", "there are no counts to check")
OPTIONAL_LEAF = _accepted("optional_leaf", "A5", "a leaf stands where a split is right too")
OPTIONAL_SPLIT = _accepted("optional_split", "A5", "a split stands where a leaf is right too")
ONE_BRANCH = _accepted("one_branch", "A18", "a split sends every row the same way")
NEEDLESS_SPLIT = _accepted("needless_split", "A18", "a split stands where the rows have one class or value")
EARLY_LEAF = _accepted("early_leaf", "A9", "a leaf stands where growth would go on, as after pruning")
PRUNED = _accepted("pruned", "A15", "this is the tree that the learner's own pruning gives")

CANONICAL_RULES = {
    TIE.kind: "8.3",
    LABEL_TIE.kind: "8.4",
    OTHER_MEDIAN.kind: "15.2",
    OTHER_FILL.kind: "16.3",
    OTHER_TURN.kind: "18.2",
    THRESHOLD.kind: "2.2",
    BRANCH_ORDER.kind: "3",
    EMPTY_BRANCH.kind: "3",
    ABSENT_VALUES.kind: "3",
    MISSING_BRANCH.kind: "9.4",
    OPTIONAL_LEAF.kind: "7.5",
    OPTIONAL_SPLIT.kind: "7.5",
    ONE_BRANCH.kind: "3",
    NEEDLESS_SPLIT.kind: "7.1",
}
"""The differences that are faults under `canonical`, each with the rule that gives ptree's own choice."""


def because(difference: Finding, stop: Stop | None) -> Finding:
    """An optional leaf or split, with the reason why a leaf is right."""
    return evolve(difference, message=f"{difference.message}, because {stop.reason}", best=stop) if stop else difference


def not_canonical(difference: Finding, schema: Schema[object]) -> Finding:
    """An accepted difference as a fault (rule A14)."""
    rule, message = CANONICAL_RULES[difference.kind], f"right, but not ptree's own tree: {difference.message}"
    match difference.theirs, difference.best:
        case DiscreteTest() | ThresholdTest() as theirs, DiscreteTest() | ThresholdTest() as ours:
            message += f" ({words.in_full(theirs, schema)}; ptree has {words.in_full(ours, schema)})"
            return Finding("not_canonical", rule, message, theirs, ours)
        case _, Stop() as stop:
            rule = stop.rule
    return Finding("not_canonical", rule, message)


def of_split(visit: Visit, ruling: Ruling, choice: Choice | None) -> Iterator[Finding]:
    """How a right split differs from ptree's own choice."""
    test = ruling.test
    if test is None or ruling.theirs is None or (choice and choice.test == test):
        return
    ours = ruling.theirs.test(0)
    if choice and _divide_alike(ruling.node, ours, choice.test):
        ours = choice.test  # rule 3.6 lists the same two groups in both orders, which is no tie
    if choice is None:
        yield because(OPTIONAL_SPLIT, ruling.may_stop)
    elif ours != choice.test:
        yield evolve(TIE, theirs=test, best=choice.test)
    if test == ours or visit.lacks_branches:  # a missing branch is a finding of its own
        return
    found, feature = list[Finding](), visit.tree.schema[test.feature]
    match test, ours, feature:
        case ThresholdTest(threshold=cut), ThresholdTest(threshold=own_cut), _ if cut != own_cut:
            found.append(THRESHOLD)
        case DiscreteTest() as mine, DiscreteTest() as right, Discrete() as discrete:
            present, _ = distinct_values(ruling.node.cells(test.feature))
            found += _regrouped(mine, right, discrete, present.astype(np.intp).tolist())
    if (test.missing, test.surrogates) != (ours.missing, ours.surrogates) and BRANCH_ORDER not in found:
        found.append(MISSING_BRANCH)
    yield from (evolve(each, theirs=test, best=ours) for each in found)


def _divide_alike(node: Node[object], test: Test, other: Test) -> bool:
    return test.feature == other.feature and pairing(branches(node, test), branches(node, other)) is not None


def _regrouped(test: DiscreteTest, ours: DiscreteTest, feature: Discrete, present: list[int]) -> list[Finding]:
    """The differences between two tests that group the node's values alike. `present` has the codes of those values."""
    # For each value, its branch in ptree's test and in the tree's.
    by_value = list(zip(*(branch_of_each_value(each.values, feature) for each in (ours, test)), strict=True))
    pairs = {pair for pair in by_value if NO_BRANCH not in pair}
    partner = dict(pairs)
    if len(pairs) == len(set(partner.values())):  # the branches match one to one
        is_added = any(own == NO_BRANCH and theirs != NO_BRANCH for own, theirs in by_value)
        is_dropped = any(own in partner and theirs == NO_BRANCH for own, theirs in by_value)
        regrouped = is_added or is_dropped
    else:
        regrouped, pairs = True, {by_value[code] for code in present}
    order = [theirs for _, theirs in sorted(pairs)]
    applies = {
        BRANCH_ORDER: order != sorted(order),
        ABSENT_VALUES: regrouped or test.width > ours.width,
        EMPTY_BRANCH: not regrouped and test.width < ours.width,
    }
    return [difference for difference, seen in applies.items() if seen]
