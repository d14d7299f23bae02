"""Checking the predictions that a learner makes with a tree that ptree can see (rule 9)."""

import json
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from attrs import evolve

import ptree
from ptree import Dataset, Finding, Leaf, Options, PtreeError, Schema, Tree, Value
from ptree.conformance.cases import Case, Cells
from ptree.conformance.needs import lacks_branches
from ptree.conformance.protocol import Answer, matrix_in, sized
from ptree.conformance.settings import as_seen, tolerance_in
from ptree.formats.json_fields import as_number, as_value, identity, required
from ptree.formats.wording import show
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.auditing.tolerances import allowed, prediction_error, tied_labels
from ptree.oracle.contracts.budget import Budget
from ptree.oracle.diagnosing.observations import Settings
from ptree.oracle.loading.trees import together, translated
from ptree.spec.ties import TOLERANCE


def findings(
    tree: Tree[Value], queries: Sequence[Cells], answer: Answer, settings: Settings, whole_only: bool = False
) -> Iterator[Finding]:
    """With `whole_only`, a query is not judged if it is divided, or has a known value that no branch takes."""
    classes, labels, probabilities = tree.schema.classes, answer.get("labels"), answer.get("probabilities")
    if tree.schema.regression:
        labels, probabilities = required(answer, "labels"), None
    if labels is None and probabilities is None:
        raise PtreeError('"labels" and "probabilities" are both missing')
    named = [] if labels is None else [as_value(each, "a label") for each in sized(labels, "labels", len(queries))]
    shares = [] if probabilities is None else matrix_in(answer, "probabilities", len(queries), len(classes))
    for i, cells in enumerate(queries):
        turns = ptree.why(tree, cells).turns
        is_whole = not any(turn.divided for turn in turns)
        if whole_only and (not is_whole or any(map(_has_no_branch, turns))):
            continue
        seen = as_seen(tree.schema, settings, cells)
        if seen != cells and [turn.branch for turn in turns] != [turn.branch for turn in ptree.why(tree, seen).turns]:
            continue  # a learner in float32 may or may not round its queries
        wrong = Finding("wrong_prediction", "9.1" if is_whole else "9.3", "")
        query = f"for the query {json.dumps(cells, ensure_ascii=False)}"
        if tree.schema.regression:
            if not is_same_number(named[i], number := ptree.predict_one(tree, cells), tree, settings):
                yield evolve(wrong, message=f"{query} the number is {named[i]}, not {number}")
            continue
        ours = ptree.predict_proba_one(tree, cells)
        right = right_labels(ours, tree.schema, settings)
        if named and identity(named[i]) not in map(identity, right):
            yield evolve(
                wrong, message=f"{query} the label is {show(named[i], classes)}, not {show(right[0], classes)}"
            )
        if shares and np.abs(np.subtract(shares[i], ours)).max() > allowed(tolerance_in(settings)):
            yield evolve(wrong, message=f"{query} the probabilities are {shares[i]}, not {list(ours)}")


def of_built_tree(case: Case, answer: Answer, tree: Tree[Value], judge: Judge, settings: Settings) -> Iterator[Finding]:
    """The findings about the predictions that come with a tree that has passed its audit."""
    # Where an empty branch was left out, the literature does not say what its value predicts. And a tree that never
    # divides a row need not say where a missing value goes.
    whole_only = isinstance(options := case.options, Options) and (
        options.missing_policy != "divide" or (options.discrete == "multiway" and lacks_branches(tree))
    )
    return findings(_counted(tree, case, judge), case.queries, answer, settings, whole_only)


def right_labels(probabilities: Sequence[float], schema: Schema[Value], settings: Settings) -> list[Value]:
    """Any of the tied labels is right. Under `canonical` only the first is, unless a wider tolerance blurs the tie."""
    tolerance = tolerance_in(settings)
    tied = [schema.classes[k] for k in tied_labels(probabilities, schema.costs, tolerance)]
    return tied[:1] if settings.get("canonical") and tolerance == TOLERANCE else tied


def is_same_number(theirs: object, ours: Value, tree: Tree[Value], settings: Settings) -> bool:
    """Whether an answer is the number that a tree predicts, apart from rounding."""
    numbers = np.array([leaf.label for leaf in ptree.leaves(tree)], np.float64)
    return abs(as_number(theirs, "a label") - float(ours)) <= prediction_error(numbers, tolerance_in(settings))


def _counted(tree: Tree[Value], case: Case, judge: Judge) -> Tree[Value]:
    """The tree, with the counts and costs that blending needs. It keeps its own numbers, since any median is right."""
    data: Dataset[object] = case.data
    if isinstance(case.options, Options):
        read, data = judge.settled(*together(tree, data), Budget(data))
        tree, data = cast(Tree[Value], read), judge.contract.learner.prepare(data)
        tree = translated(tree, evolve(tree.schema, costs=data.schema.costs))
    counted = ptree.recount(tree, data)
    for path, node in ptree.walk(tree) if case.schema.regression else ():
        if isinstance(node, Leaf):
            counted = ptree.replace(counted, path, evolve(node, counts=ptree.subtree(counted, path).counts))
    return counted


def _has_no_branch(turn: ptree.Turn[Value]) -> bool:
    groups = turn.test.values if isinstance(turn.test, ptree.DiscreteTest) else (None,)
    return turn.value is not None and not any(group is None or turn.value in group for group in groups)
