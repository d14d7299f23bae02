"""Answers that are figures, weights or predictions. One of the wrong form raises `PtreeError`."""

import json
from collections.abc import Mapping, Sequence

from ptree.conformance import reference
from ptree.conformance.cases import Case, Cells
from ptree.conformance.judging.standard import Standard
from ptree.conformance.learners import Answer
from ptree.conformance.verdicts import Verdict
from ptree.errors import PtreeError
from ptree.formats.json_fields import as_list, as_number, as_object, as_value, required
from ptree.formats.json_schema import identity
from ptree.formats.wording import show
from ptree.prediction import predict_proba_one
from ptree.prediction.one import reach, read_row
from ptree.tree import Tree, Value

RULES = {
    "known_share": "4.2",
    "impurity": "4.1",
    "remainder": "4.3",
    "gain": "4.4",
    "intrinsic_value": "5.2",
    "gain_ratio": "5.2",
}


def scores(case: Case, answer: Answer, standard: Standard) -> Verdict:
    theirs, ours = as_object(required(answer, "scores"), '"scores"'), reference.scores(case)
    given = [name for name in ours if theirs.get(name) is not None]
    if not given:
        raise PtreeError(f'"scores" must have at least one of {", ".join(ours)}')
    for name in given:
        if not standard.same_score(as_number(theirs[name], f'"{name}"'), ours[name]):
            return Verdict("wrong", f"{name} is {theirs[name]}, but should be {ours[name]}", RULES[name])
    return Verdict("passed")


def branches(case: Case, answer: Answer, standard: Standard) -> Verdict:
    assert case.test is not None
    ours = reference.branches(case)
    theirs = _matrix(answer, "branches", len(ours), len(case.rows))
    for branch, (given, right) in enumerate(zip(theirs, ours, strict=True)):
        for i, row in enumerate(case.rows):
            if not standard.same_weight(given[i], right[i]):
                rule = "6.2" if row.cells[case.schema.position(case.test.feature)] is None else "6.1"
                return Verdict("wrong", f"row {i} enters branch {branch} with weight {given[i]}, not {right[i]}", rule)
    return Verdict("passed")


def alphas(case: Case, answer: Answer, standard: Standard) -> Verdict:
    theirs = [as_number(each, "an alpha") for each in as_list(required(answer, "alphas"), '"alphas"')]
    ours = reference.alphas(case)
    if len(theirs) == len(ours) and all(map(standard.same_score, theirs, ours)):
        return Verdict("passed")
    return Verdict("wrong", f"the alphas are {theirs[:50]}, but should be {ours}", "13.3")


def predictions(
    tree: Tree[Value], queries: Sequence[Cells], answer: Answer, standard: Standard, whole_only: bool = False
) -> Verdict:
    """With `whole_only`, queries that are divided among branches are not judged."""
    classes = tree.schema.classes
    has_labels, has_probabilities = (answer.get(key) is not None for key in ("labels", "probabilities"))
    if not has_labels and not has_probabilities:
        raise PtreeError('"labels" and "probabilities" are both missing')
    labels = (
        [as_value(each, "a label") for each in _sized(answer["labels"], "labels", len(queries))] if has_labels else []
    )
    probabilities = _matrix(answer, "probabilities", len(queries), len(classes)) if has_probabilities else []
    for i, cells in enumerate(queries):
        is_whole = len(list(reach(tree, read_row(cells, tree.schema)))) == 1
        if whole_only and not is_whole:
            continue
        query, rule = f"for the query {json.dumps(cells, ensure_ascii=False)}", "9.1" if is_whole else "9.3"
        ours = predict_proba_one(tree, cells)
        right = [classes[k] for k in standard.labels(ours)]
        if probabilities and not all(map(standard.same_score, probabilities[i], ours)):
            return Verdict("wrong", f"{query} the probabilities are {probabilities[i]}, not {list(ours)}", rule)
        if labels and identity(labels[i]) not in map(identity, right):
            return Verdict(
                "wrong", f"{query} the label is {show(labels[i], classes)}, not {show(right[0], classes)}", rule
            )
    return Verdict("passed")


def _sized(found: object, key: str, size: int) -> Sequence[object]:
    items = as_list(found, f'"{key}"')
    if len(items) != size:
        raise PtreeError(f'a list in "{key}" has {len(items)} items where {size} are due')
    return items


def _matrix(answer: Mapping[str, object], key: str, height: int, width: int) -> list[list[float]]:
    lines = _sized(required(answer, key), key, height)
    return [[as_number(each, f'each of "{key}"') for each in _sized(line, key, width)] for line in lines]
