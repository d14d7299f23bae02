"""Is an answer right? Built trees are audited; all else is compared with ptree's own answer."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TypeAlias, cast

from attrs import evolve

import ptree
from ptree import (
    Dataset,
    DiscreteSplit,
    Leaf,
    Options,
    PtreeError,
    ThresholdSplit,
    Tree,
    Value,
)
from ptree.conformance import probes, reference
from ptree.conformance.cases import Case, Cells
from ptree.conformance.needs import lacks_branches
from ptree.conformance.protocol import Answer
from ptree.conformance.standard import Standard
from ptree.conformance.verdicts import Kind, Topic, Verdict, kind_of_breakdown
from ptree.formats.json_fields import as_list, as_number, as_object, as_value, identity, required
from ptree.formats.thresholds import print_alike
from ptree.formats.wording import describe_branch, show
from ptree.oracle.auditing.audit import audited
from ptree.oracle.contracts.budget import Budget
from ptree.oracle.loading.nested import possible_trees
from ptree.oracle.loading.trees import together, translated, widened

Faults: TypeAlias = Iterator[tuple[Kind, str]]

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


def judge(case: Case, answer: Answer | Verdict, standard: Standard) -> Verdict:
    """`answer` is a verdict already if none came."""
    try:
        verdict = answer if isinstance(answer, Verdict) else _judge(standard.applied(case), answer, standard)
    except PtreeError as error:
        verdict = Verdict("malformed", str(error))
    if case.optional and verdict.outcome == "crashed" and not verdict.fatal:
        return Verdict("skipped", "this input may be refused")
    if verdict.failed and not verdict.faults:
        return evolve(verdict, faults={kind_of_breakdown(verdict, case.names): verdict.message})
    return verdict


def _judge(case: Case, answer: Answer, standard: Standard) -> Verdict:
    for key in "skip", "skip_task":
        if answer.get(key) is not None:
            return Verdict("skipped", str(answer[key])[:200])
    if answer.get("error") is not None:
        return Verdict("crashed", str(answer["error"])[:2000])
    match case.task:
        case "build" if probes.has_only_labels(case, answer):
            return _probed(case, answer, standard)
        case "build":
            return _built(case, answer, standard)
        case "scores":
            return _verdict(_scores(case, answer, standard), "scores")
        case "partition":
            return _verdict(_branches(case, answer, standard))
        case "predict":
            return _verdict(_predictions(case.tree, case.queries, answer, standard), "prediction")
        case "cost_complexity_path":
            return _verdict(_alphas(case, answer, standard), "pruning")
        case _:
            return _verdict(_pruned(case, answer, standard), "pruning")


def _verdict(faults: Faults, *checked: Topic) -> Verdict:
    first: dict[Kind, str] = {}
    for kind, message in sorted(faults, key=lambda fault: fault[0].rank):
        first.setdefault(kind, message)
    return Verdict("wrong" if first else "passed", next(iter(first.values()), ""), first, frozenset(checked))


def read_tree(case: Case, answer: Answer, standard: Standard) -> Tree[Value]:
    """The answer's tree, under the case's features and classes, whose order settles ties."""
    trees = [_in_terms_of(case, each) for each in trees_in(case, answer)]
    if len(trees) == 1:
        return trees[0]
    return cast(Tree[Value], standard.judge_for(standard.applied(case).options).likeliest(trees, case.data))


def trees_in(case: Case, answer: Answer) -> list[Tree[Value]]:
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


def _built(case: Case, answer: Answer, standard: Standard) -> Verdict:
    tree = read_tree(case, answer, standard)
    try:
        audit = audited(tree, case.data, case.options, standard.switches, standard.canonical)
    except PtreeError as error:
        if isinstance(case.options, Options):
            raise
        return Verdict("skipped", str(error))  # another resolution of a tie can lead to what the peer cannot do
    checked: list[Topic] = ["stops", "labels"]
    if tree.children:
        checked.append("scores")
    if any(isinstance(node, ThresholdSplit) for node in ptree.subtrees(tree)):
        checked.append("thresholds")
    if audit.outcome == "undecided":
        return Verdict("skipped", f"unchecked: {audit.undecided[0]}")
    if not audit.ok:
        findings = ((Kind(each.kind, each.rule), str(each)) for each in audit.findings)
        return evolve(_verdict(findings, *checked), audit=audit)
    faults: Faults = iter(())
    if case.queries and any(answer.get(key) is not None for key in ("labels", "probabilities")):
        faults = _predictions_of_built(tree, case, answer, standard)
        checked.append("prediction")
    return evolve(_verdict(faults, *checked), notes=tuple(note.message for note in audit.notes))


def _predictions_of_built(tree: Tree[Value], case: Case, answer: Answer, standard: Standard) -> Faults:
    # Where an empty branch was left out, the literature does not say what its value predicts. And a tree that never
    # divides a row need not say where a missing value goes.
    whole_only = isinstance(options := case.options, Options) and (
        options.missing_policy != "divide" or (options.discrete == "multiway" and lacks_branches(tree))
    )
    return _predictions(_counted(tree, case, standard), case.queries, answer, standard, whole_only)


def _probed(case: Case, answer: Answer, standard: Standard) -> Verdict:
    queries = [standard.as_seen(each, case.schema) for each in cast(list[Cells], answer.get("probes", case.queries))]
    auditor = standard.judge_for(case.options)
    verdict = probes.verdict(case, queries, _sized(answer["labels"], "labels", len(queries)), auditor)
    if standard.canonical and verdict.outcome == "passed":
        return _verdict(
            _predictions(ptree.grow(case.data, auditor.contract.learner), queries, answer, standard), "prediction"
        )
    return verdict


def _counted(tree: Tree[Value], case: Case, standard: Standard) -> Tree[Value]:
    """With counts and prices to blend its leaves by. It keeps its own numbers, since any median is right."""
    data: Dataset[object] = case.data
    if isinstance(case.options, Options):
        auditor, (read, data) = standard.judge_for(case.options), together(tree, data)
        read, data = auditor.settled(read, data, Budget(data))
        tree, data = cast(Tree[Value], read), auditor.contract.learner.prepare(data)
        tree = translated(tree, evolve(tree.schema, costs=data.schema.costs))
    counted = ptree.recount(tree, data)
    for path, node in ptree.walk(tree) if case.schema.regression else ():
        if isinstance(node, Leaf):
            counted = ptree.replace(counted, path, evolve(node, counts=ptree.subtree(counted, path).counts))
    return counted


def _predictions(
    tree: Tree[Value], queries: Sequence[Cells], answer: Answer, standard: Standard, whole_only: bool = False
) -> Faults:
    """With `whole_only`, a query is not judged if it is divided, or has a known value that no branch takes."""
    classes, labels, probabilities = tree.schema.classes, answer.get("labels"), answer.get("probabilities")
    if tree.schema.regression:
        labels, probabilities = required(answer, "labels"), None
    if labels is None and probabilities is None:
        raise PtreeError('"labels" and "probabilities" are both missing')
    named = [] if labels is None else [as_value(each, "a label") for each in _sized(labels, "labels", len(queries))]
    shares = [] if probabilities is None else _matrix(answer, "probabilities", len(queries), len(classes))
    for i, cells in enumerate(queries):
        turns = ptree.why(tree, cells).turns
        is_whole = not any(turn.divided for turn in turns)
        if whole_only and (not is_whole or any(map(_has_no_branch, turns))):
            continue
        seen = standard.as_seen(cells, tree.schema)
        if seen != cells and [turn.branch for turn in turns] != [turn.branch for turn in ptree.why(tree, seen).turns]:
            continue  # a learner in float32 may or may not round its queries
        kind = Kind("wrong_prediction", "9.1" if is_whole else "9.3")
        query = json.dumps(cells, ensure_ascii=False)
        if tree.schema.regression:
            if not standard.same_number(named[i], number := ptree.predict_one(tree, cells), tree):
                yield kind, f"for the query {query} the number is {named[i]}, not {number}"
            continue
        ours = ptree.predict_proba_one(tree, cells)
        right = [classes[k] for k in standard.labels(ours, tree.schema.costs)]
        if named and identity(named[i]) not in map(identity, right):
            yield kind, f"for the query {query} the label is {show(named[i], classes)}, not {show(right[0], classes)}"
        if shares and not all(map(standard.same_score, shares[i], ours)):
            yield kind, f"for the query {query} the probabilities are {shares[i]}, not {list(ours)}"


def _has_no_branch(turn: ptree.Turn[Value]) -> bool:
    groups = turn.test.values if isinstance(turn.test, ptree.DiscreteTest) else (None,)
    return turn.value is not None and not any(group is None or turn.value in group for group in groups)


def _scores(case: Case, answer: Answer, standard: Standard) -> Faults:
    theirs, ours = as_object(required(answer, "scores"), '"scores"'), reference.scores(case)
    given = [name for name in ours if theirs.get(name) is not None]
    if not given:
        raise PtreeError(f'"scores" must have at least one of {", ".join(ours)}')
    for name in given:
        unit = 1 if name == "known_share" else reference.unit(case.data)
        if not standard.same_score(as_number(theirs[name], f'"{name}"'), ours[name], unit):
            yield Kind("wrong_score", RULES[name]), f"{name} is {theirs[name]}, but should be {ours[name]}"


def _branches(case: Case, answer: Answer, standard: Standard) -> Faults:
    assert case.test is not None
    ours, column = reference.branches(case), case.schema.position(case.test.feature)
    theirs = _matrix(answer, "branches", len(ours), len(case.rows))
    for branch, (given, right) in enumerate(zip(theirs, ours, strict=True)):
        for i, row in enumerate(case.rows):
            if not standard.same_weight(given[i], right[i]):
                kind = Kind("wrong_partition", "6.2" if row.cells[column] is None else "6.1")
                yield kind, f"row {i} enters branch {branch} with weight {given[i]}, not {right[i]}"


def _alphas(case: Case, answer: Answer, standard: Standard) -> Faults:
    theirs = [as_number(each, "an alpha") for each in as_list(required(answer, "alphas"), '"alphas"')]
    ours, same = reference.alphas(case), partial(standard.same_score, unit=case.tree.impurity or 1)
    if len(theirs) != len(ours) or not all(map(same, theirs, ours)):
        yield Kind("wrong_pruning", "13.3"), f"the alphas are {theirs[:50]}, but should be {ours}"


def _pruned(case: Case, answer: Answer, standard: Standard) -> Faults:
    pending = [(tuple[str, ...](), read_tree(case, answer, standard), reference.tree(case))]
    while pending:
        way, theirs, ours = pending.pop()
        if problem := _difference(theirs, ours, case.tree, standard):
            yield Kind("wrong_pruning", RULES[case.task]), f"at {', '.join(way) or 'the root'}, {problem}"
        elif not isinstance(ours, Leaf):
            ways = [(*way, describe_branch(ours.test, i, ours.schema)) for i in range(ours.test.width)]
            pending += reversed(list(zip(ways, theirs.children, ours.children, strict=True)))


def _difference(theirs: Tree[Value], ours: Tree[Value], given: Tree[Value], standard: Standard) -> str | None:
    if isinstance(theirs, Leaf) and isinstance(ours, Leaf):
        if ours.schema.regression:
            if not standard.same_number(theirs.label, ours.label, given):
                return f"the number is {theirs.label}, not {ours.label}"
        elif theirs.schema.classes.index(theirs.label) not in standard.labels(ours.probabilities, ours.schema.costs):
            return f"the label is {show(theirs.label)}, not {show(ours.label)}"
    elif isinstance(theirs, Leaf):
        return "a split was cut that should stay"
    elif isinstance(ours, Leaf):
        return "a split stays that should be cut"
    elif theirs.test != ours.test:
        exact = print_alike([theirs.test, ours.test], ours.schema)
        shown = (describe_branch(each.test, 0, ours.schema, exact=exact) for each in (theirs, ours))
        return "the first branch is {}, not {}; or else the other branches differ".format(*shown)
    if not all(map(standard.same_weight, theirs.counts, ours.counts)):
        return f"the counts are {list(theirs.counts)}, not {list(ours.counts)}"
    return None


def _sized(found: object, key: str, size: int) -> Sequence[object]:
    items = as_list(found, f'"{key}"')
    if len(items) != size:
        raise PtreeError(f'a list in "{key}" has {len(items)} items where {size} are due')
    return items


def _matrix(answer: Mapping[str, object], key: str, height: int, width: int) -> list[list[float]]:
    lines = _sized(required(answer, key), key, height)
    return [[as_number(each, f'each of "{key}"') for each in _sized(line, key, width)] for line in lines]
