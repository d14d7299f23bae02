"""The findings about one answer. A built tree is audited; any other answer is compared with ptree's own."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import isclose
from typing import cast

import ptree
from ptree import DiscreteSplit, Finding, Leaf, Options, PtreeError, ThresholdSplit, Tree, Value
from ptree.conformance import predictions, probes, reference
from ptree.conformance.cases import Case, Cells
from ptree.conformance.protocol import Answer, breakdown, matrix_in, sized, skipped
from ptree.conformance.settings import as_seen, as_taken, judge_of, tolerance_in
from ptree.formats.json_fields import as_list, as_number, as_object, required
from ptree.formats.thresholds import print_alike
from ptree.formats.wording import describe_branch, show
from ptree.oracle.auditing.findings import outcome_of
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.auditing.tolerances import allowed
from ptree.oracle.contracts.contract import Change
from ptree.oracle.diagnosing.observations import Settings
from ptree.oracle.loading.nested import possible_trees
from ptree.oracle.loading.trees import read_under, translated, widened

RULES = {
    "known_share": "4.2",
    "impurity": "4.1",
    "remainder": "4.3",
    "gain": "4.4",
    "intrinsic_value": "5.2",
    "gain_ratio": "5.2",
    "pre_prune": "10.3",
    "prune_reduced_error": "10.4",
    "prune_error_based": "12.4",
    "prune_cost_complexity": "13.2",
}


def findings(
    case: Case, answer: Answer, tree: Tree[Value] | None, settings: Settings, mistake: Change | None = None
) -> Iterator[Finding]:
    """The findings about an answer and the `tree_in` it, one at a time. Raises `PtreeError` if it is malformed.

    A diagnosis passes the `mistake` that it is trying out. It wants only the kind of fault, so messages may be brief.
    """
    if excuse := _excuse(answer):
        return iter([excuse])
    case = as_taken(case, settings)
    match case.task:
        case "build" if tree:
            return _built(case, answer, tree, judge_of(case, settings, mistake), settings)
        case "build":
            return _probed(case, answer, judge_of(case, settings, mistake), settings, brief=mistake is not None)
        case "scores":
            return _scores(case, answer, allowed(tolerance_in(settings)))
        case "partition":
            return _branches(case, answer, allowed(tolerance_in(settings)))
        case "predict":
            return predictions.findings(case.tree, case.queries, answer, settings)
        case "cost_complexity_path":
            return _alphas(case, answer, allowed(tolerance_in(settings)))
    assert tree
    return _pruned(case, tree, settings)


def tree_in(case: Case, answer: Answer, settings: Settings) -> Tree[Value] | None:
    """The answer's tree, under the case's features and classes. `None` if the answer need not have one."""
    wants_tree = case.task == "build" or case.task.startswith(("pre_prune", "prune"))
    if not wants_tree or _excuse(answer) or probes.has_only_labels(case, answer):
        return None
    trees = [_in_terms_of(case, each) for each in possible_trees_in(case, answer)]
    if len(trees) == 1:
        return trees[0]
    return cast(Tree[Value], judge_of(as_taken(case, settings), settings).likeliest(trees, case.data))


def has_predictions(case: Case, answer: Answer) -> bool:
    return bool(case.queries) and any(answer.get(key) is not None for key in ("labels", "probabilities"))


def _excuse(answer: Answer) -> Finding | None:
    """Why an answer has no result, if it says so."""
    for key in "skip", "skip_task":
        if answer.get(key) is not None:
            return skipped(str(answer[key])[:200])
    return None if answer.get("error") is None else breakdown("crashed", str(answer["error"])[:2000])


def possible_trees_in(case: Case, answer: Answer) -> list[Tree[Value]]:
    """Each tree that the answer may mean."""
    found = required(answer, "tree")
    if isinstance(found, Leaf | DiscreteSplit | ThresholdSplit):
        return [found]
    return possible_trees(found, case.schema if case.given else case.data)


def _in_terms_of(case: Case, tree: Tree[Value]) -> Tree[Value]:
    for node in (node for node in ptree.subtrees(tree) if not isinstance(node, Leaf)):
        if isinstance(node, DiscreteSplit) != isinstance(feature := case.schema[node.feature], ptree.Discrete):
            way = "by its values" if isinstance(node, DiscreteSplit) else "by a threshold"
            raise PtreeError(f"the {type(feature).__name__.lower()} feature {node.feature!r} cannot be split {way}")
    return cast(Tree[Value], tree if tree.schema == case.schema else translated(tree, widened(case.schema, tree)))


def _built(case: Case, answer: Answer, tree: Tree[Value], judge: Judge, settings: Settings) -> Iterator[Finding]:
    found: list[Finding] = []
    try:
        for finding in judge.findings(*read_under(case.options, tree, case.data)):
            found.append(finding)
            yield finding
    except PtreeError as error:
        if isinstance(case.options, Options):
            raise
        yield skipped(str(error))  # another resolution of a tie can lead to a node that the peer refuses
        return
    if outcome_of(found) == "pass" and has_predictions(case, answer):
        yield from predictions.of_built_tree(case, answer, tree, judge, settings)


def _probed(case: Case, answer: Answer, judge: Judge, settings: Settings, brief: bool) -> Iterator[Finding]:
    queries, seen = cast(Sequence[Cells], answer.get("probes", case.queries)), partial(as_seen, case.schema, settings)
    found = list(probes.findings(case, queries, sized(answer["labels"], "labels", len(queries)), judge, seen, brief))
    yield from found
    if judge.canonical and not found:
        yield from predictions.findings(ptree.grow(case.data, judge.contract.learner), queries, answer, settings)


def _scores(case: Case, answer: Answer, error: float) -> Iterator[Finding]:
    theirs, ours = as_object(required(answer, "scores"), '"scores"'), reference.scores(case)
    given = [name for name in ours if theirs.get(name) is not None]
    if not given:
        raise PtreeError(f'"scores" must have at least one of {", ".join(ours)}')
    for name in given:
        unit = 1 if name == "known_share" else reference.unit(case.data)
        if abs(as_number(theirs[name], f'"{name}"') - ours[name]) > error * unit:
            yield Finding("wrong_score", RULES[name], f"{name} is {theirs[name]}, but should be {ours[name]}")


def _branches(case: Case, answer: Answer, error: float) -> Iterator[Finding]:
    assert case.test is not None
    ours, column = reference.branches(case), case.schema.position(case.test.feature)
    theirs = matrix_in(answer, "branches", len(ours), len(case.rows))
    for branch, (given, right) in enumerate(zip(theirs, ours, strict=True)):
        for i, row in enumerate(case.rows):
            if not isclose(given[i], right[i], rel_tol=error):
                message = f"row {i} enters branch {branch} with weight {given[i]}, not {right[i]}"
                yield Finding("wrong_partition", "6.2" if row.cells[column] is None else "6.1", message)


def _alphas(case: Case, answer: Answer, error: float) -> Iterator[Finding]:
    theirs = [as_number(each, "an alpha") for each in as_list(required(answer, "alphas"), '"alphas"')]
    ours, same = reference.alphas(case), partial(isclose, rel_tol=0, abs_tol=error * (case.tree.impurity or 1))
    if len(theirs) != len(ours) or not all(map(same, theirs, ours)):
        yield Finding("wrong_pruning", "13.3", f"the alphas are {theirs[:50]}, but should be {ours}")


def _pruned(case: Case, tree: Tree[Value], settings: Settings) -> Iterator[Finding]:
    pending = [(tuple[str, ...](), tree, reference.tree(case))]
    while pending:
        way, theirs, ours = pending.pop()
        if problem := _difference(theirs, ours, case.tree, settings):
            yield Finding("wrong_pruning", RULES[case.task], f"at {', '.join(way) or 'the root'}, {problem}")
        elif not isinstance(ours, Leaf):
            ways = [(*way, describe_branch(ours.test, i, ours.schema)) for i in range(ours.test.width)]
            pending += reversed(list(zip(ways, theirs.children, ours.children, strict=True)))


def _difference(theirs: Tree[Value], ours: Tree[Value], given: Tree[Value], settings: Settings) -> str | None:
    if isinstance(theirs, Leaf) and isinstance(ours, Leaf):
        if ours.schema.regression:
            if not predictions.is_same_number(theirs.label, ours.label, given, settings):
                return f"the number is {theirs.label}, not {ours.label}"
        elif theirs.label not in predictions.right_labels(ours.probabilities, ours.schema, settings):
            return f"the label is {show(theirs.label)}, not {show(ours.label)}"
    elif isinstance(theirs, Leaf):
        return "a split was cut that should stay"
    elif isinstance(ours, Leaf):
        return "a split stays that should be cut"
    elif theirs.test != ours.test:
        exact = print_alike([theirs.test, ours.test], ours.schema)
        shown = (describe_branch(each.test, 0, ours.schema, exact=exact) for each in (theirs, ours))
        return "the first branch is {}, not {}; or else the other branches differ".format(*shown)
    if not all(map(partial(isclose, rel_tol=allowed(tolerance_in(settings))), theirs.counts, ours.counts)):
        return f"the counts are {list(theirs.counts)}, not {list(ours.counts)}"
    return None
