"""Answers that are trees. One of the wrong form raises `PtreeError`."""

from collections.abc import Mapping
from typing import cast

from attrs import evolve

from ptree.conformance.cases import Case
from ptree.conformance.judging import numbers
from ptree.conformance.judging.standard import Standard
from ptree.conformance.learners import Answer
from ptree.conformance.reference import right_tree
from ptree.conformance.verdicts import Verdict
from ptree.errors import PtreeError
from ptree.formats.json_fields import required
from ptree.formats.json_nodes import read_nodes
from ptree.formats.json_schema import schema_from_document, schema_to_document
from ptree.formats.wording import describe_branch, show
from ptree.growing import Dialect, Options
from ptree.oracle import audit, from_nested
from ptree.oracle.reading import translated, widened
from ptree.pruning import recount
from ptree.spec.partition import branch_of_each_value
from ptree.tree import Discrete, DiscreteSplit, Leaf, ThresholdSplit, Tree, Value, subtrees
from ptree.tree.questions import NO_BRANCH

RULES = {
    "pre_prune": "10.3",
    "prune_reduced_error": "10.4",
    "prune_error_based": "12.4",
    "prune_cost_complexity": "13.2",
}


def read_tree(case: Case, answer: Answer) -> Tree[Value]:
    """The answer's tree, under the case's features and classes, whose order settles ties."""
    found = required(answer, "tree")
    if isinstance(found, Mapping) and "nodes" in found:
        classes = found.get("classes", case.schema.classes)
        own = schema_from_document(schema_to_document(case.schema) | {"classes": classes})
        found = read_nodes(found["nodes"], own)
    tree = found if isinstance(found, Leaf | DiscreteSplit | ThresholdSplit) else from_nested(found, case.schema)
    for node in (node for node in subtrees(tree) if not isinstance(node, Leaf)):
        if isinstance(node, DiscreteSplit) != isinstance(feature := case.schema[node.feature], Discrete):
            way = "by a threshold" if isinstance(feature, Discrete) else "by its values"
            raise PtreeError(f"the {type(feature).__name__.lower()} feature {node.feature!r} cannot be split {way}")
    return cast(Tree[Value], tree if tree.schema == case.schema else translated(tree, widened(case.schema, tree)))


def built(case: Case, answer: Answer, standard: Standard) -> Verdict:
    tree, data = read_tree(case, answer), case.data
    try:
        found = audit(tree, data, case.options, canonical=standard.canonical, tolerance=standard.tolerance)
    except PtreeError as error:
        if isinstance(case.options, Dialect):  # another resolution of a tie can lead to what the peer cannot do
            return Verdict("skipped", str(error))
        raise
    if not found.ok:
        return Verdict("wrong", str(found.findings[0]), found.findings[0].rule, audit=found)
    if case.queries and any(answer.get(key) is not None for key in ("labels", "probabilities")):
        # Where an empty branch was left out, the literature does not say what its value predicts.
        whole_only = isinstance(case.options, Options) and case.options.discrete == "multiway" and _lacks_branches(tree)
        verdict = numbers.predictions(recount(tree, data), case.queries, answer, standard, whole_only)
        if verdict.failed:
            return evolve(verdict, message=f"the tree is right, but {verdict.message}")
    return Verdict("passed", readings=tuple(note.message for note in found.notes))


def _lacks_branches(tree: Tree[Value]) -> bool:
    splits = (node for node in subtrees(tree) if isinstance(node, DiscreteSplit))
    return any(
        NO_BRANCH in branch_of_each_value(each.values, cast(Discrete, tree.schema[each.feature])) for each in splits
    )


def pruned(case: Case, answer: Answer, standard: Standard) -> Verdict:
    pending = [("the root", read_tree(case, answer), right_tree(case))]
    while pending:
        place, theirs, ours = pending.pop()
        if problem := _difference(theirs, ours, standard):
            return Verdict("wrong", f"at {place}, {problem}", RULES[case.task])
        if not isinstance(ours, Leaf):
            above = "" if place == "the root" else f"{place}, "
            places = [above + describe_branch(ours.test, i, ours.schema) for i in range(ours.test.width)]
            pending += reversed(list(zip(places, theirs.children, ours.children, strict=True)))
    return Verdict("passed")


def _difference(theirs: Tree[Value], ours: Tree[Value], standard: Standard) -> str | None:
    if isinstance(theirs, Leaf) and isinstance(ours, Leaf):
        if theirs.schema.classes.index(theirs.label) not in standard.labels(ours.probabilities):
            return f"the label is {show(theirs.label)}, not {show(ours.label)}"
    elif isinstance(theirs, Leaf):
        return "a split was cut that should stay"
    elif isinstance(ours, Leaf):
        return "a split stays that should be cut"
    elif theirs.test != ours.test:
        shown = (describe_branch(each.test, 0, ours.schema) for each in (theirs, ours))
        return "the first branch is {}, not {}; or else the other branches differ".format(*shown)
    if not all(map(standard.same_weight, theirs.counts, ours.counts)):
        return f"the counts are {list(theirs.counts)}, not {list(ours.counts)}"
    return None
