"""The checks of what a node says: its label or number, and its counts (rules A4, A11 and A12)."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from ptree.errors import PtreeError
from ptree.formats.wording import show, show_number
from ptree.oracle import words
from ptree.oracle.auditing import accepted, tolerances
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.contracts.contract import Contract, Errors
from ptree.oracle.following import Visit
from ptree.spec.leaves import cut, leaf_for
from ptree.spec.medians import medians
from ptree.spec.partition import Node
from ptree.tree.nodes import Counts, Leaf, shares


def check_answer(visit: Visit, contract: Contract) -> Iterator[Finding]:
    """Check a node's label or number, and its counts. An empty node answers as its parent would (rule 7.8)."""
    tree, node, schema = visit.tree, visit.node, visit.tree.schema
    learner, tolerance, errors = contract.learner, contract.tolerance, contract.score_error.of_figures(node)
    # `voters` is the node whose rows decide the answer. If a node's weight is within the program's error of 0, the
    # program treats the node as empty, and so the parent decides.
    voters = node if node and (schema.regression or node.weight > errors.weight or not visit.parent) else visit.parent
    assert voters
    right, allowed = learner.leaf(voters), tolerances.allowed(tolerance)

    def agree(theirs: Counts, ours: Counts) -> bool:
        if len(theirs) != len(ours):
            raise PtreeError(f"each node's counts must be empty or have one weight for each of {len(ours)} classes")
        return theirs == ours or all(
            abs(a - b) <= errors.weight + allowed * b for a, b in zip(theirs, ours, strict=True)
        )

    if schema.regression:
        yield from _of_number(visit, voters, right, tolerance, errors)
    elif isinstance(tree, Leaf):
        if tree.label != right.label:
            yield _of_label(visit, tree.label, voters, right, tolerance, errors.weight)
        if node is None and tree.inherited and not agree(tree.inherited, shares(right.counts)):
            theirs, ours = words.lists_apart(tree.inherited, shares(right.counts), schema)
            message = f"this empty leaf's probabilities are {theirs}, but its parent's are {ours}"
            yield Finding("wrong_counts", "7.8", message, tree.inherited, shares(right.counts))

    counts = right.counts if node is voters else learner.leaf(node).counts if node else (0.0,) * len(right.counts)
    if not tree.counts:
        yield accepted.NO_COUNTS
    elif not agree(tree.counts, counts):
        theirs, ours = words.lists_apart(tree.counts, counts, schema)
        message = f"the counts are {theirs}, but the rows that come here weigh {ours}"
        yield Finding("wrong_counts", "6", message, tree.counts, counts)


def _of_label(
    visit: Visit, label: object, voters: Node[object], right: Leaf[object], tolerance: float, slack: float
) -> Finding:
    """A label is right if its class has the same weight, or the same cost, as ptree's label."""
    schema, counts = right.schema, right.counts
    if label in (schema.classes[k] for k in tolerances.tied_labels(voters.counts, schema.costs, tolerance, slack)):
        return accepted.LABEL_TIE
    whose = "the rows here" if voters is visit.node else "no row comes here, and its parent's rows"
    close = len({f"{count:.6g}" for count in counts}) < len(set(counts))
    message = f"the label should be {show(right.label, schema.classes)}, not {show(label, schema.classes)}"
    message += f": {whose} weigh {words.by_class(counts, schema, 15 if close else 6)}"
    if schema.costs:
        message += f", which gives the {words.costs_of_labels(counts, schema)}"
    rule = "7.8" if voters is not visit.node else "17.2" if schema.costs else "7.7"
    return Finding("wrong_label", rule, message, label, right.label)


def right_numbers(node: Node[object]) -> tuple[float, float]:
    """The lowest and the highest exact number that a leaf with these rows may say. They differ only for a median."""
    if node.data.schema.criterion == "absolute_error":
        return medians(node.data.numbers[node.rows], node.weights)
    value = leaf_for(node).number
    return value, value


def _of_number(
    visit: Visit, voters: Node[object], right: Leaf[object], tolerance: float, errors: Errors
) -> Iterator[Finding]:
    theirs, value, criterion = cut(visit.tree), right.number, right.schema.criterion
    targets, weights = voters.data.numbers[voters.rows], voters.weights / voters.weight
    said = cast(float | None, theirs.label)
    room = 0 if said == value else tolerances.leaf_error(voters, value, tolerance)
    if said is not None and not abs(said - value) <= room + errors.value:
        low, high = right_numbers(voters)
        if criterion == "absolute_error" and low - room <= said <= high + room:
            yield accepted.OTHER_MEDIAN
        else:
            what = "median of" if criterion == "absolute_error" else "mean of"
            what = what if value == leaf_for(voters).label else "learner's answer for"
            whose = "the rows here" if voters is visit.node else "its parent's rows, since none comes here"
            message = f"the number should be {show_number(value)}, not {show_number(said)}: that is the {what} {whose}"
            yield Finding("wrong_label", "15.2", message, said, value)

    if theirs.impurity is not None and right.impurity is not None:
        impurity, allowed = right.impurity * (voters is visit.node), tolerances.allowed(tolerance)
        # A program may take a variance as the mean square minus the squared mean, which loses digits.
        rounding = tolerances.summing_error(voters, tolerance)
        cancelled = rounding * float(weights @ (targets * targets if criterion == "squared_error" else np.abs(targets)))
        if not abs(theirs.impurity - impurity) <= allowed * impurity + 40 * cancelled + errors.impurity:
            message = f"the impurity is {theirs.impurity:.12g}, but that of the rows here is {impurity:.12g}"
            yield Finding("wrong_counts", "15.2", message, theirs.impurity, impurity)
