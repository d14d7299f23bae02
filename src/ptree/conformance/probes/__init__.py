"""Checking a learner that shows no tree: the queries to probe it with, and the findings about its predictions."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import product
from math import isfinite, nan, prod
from numbers import Real
from random import Random

import numpy as np
from attrs import evolve

import ptree
from ptree import Discrete, Finding, Node, Options, Schema, Value
from ptree.conformance.cases import Case, Cells, Row, known
from ptree.conformance.needs import needs
from ptree.conformance.probes.conflicts import Conflicts, Queries
from ptree.conformance.protocol import Answer, skipped
from ptree.data.values import is_amount
from ptree.formats.json_fields import identity
from ptree.formats.wording import show, show_number
from ptree.oracle.auditing.findings import undecided
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.contracts.budget import Budget
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.spec.candidates import midpoint

MOST_PROBES = 150
"""Besides the training rows."""

NO_PROBE = skipped("no prediction on this table could tell a right tree from a wrong one")
NO_RIGHT_TREE = Finding("no_right_tree", "9", "no right tree makes these predictions")


def has_only_labels(case: Case, answer: Answer | Finding) -> bool:
    if case.task != "build" or not isinstance(answer, Mapping):
        return False
    others = "tree", "skip", "skip_task", "error", "rows"  # an answer with rows only echoes the case and its labels
    return answer.get("labels") is not None and all(answer.get(key) is None for key in others)


def probed(ask: Callable[[Case, float], Answer | Finding], case: Case, timeout: float) -> Answer | Finding:
    """A learner that answers with only labels is asked again, with probes. Its answer then lists them as `probes`."""
    if not has_only_labels(case, answer := ask(case, timeout)):
        return answer
    answer = ask(evolve(case, queries=(queries := probes(case))), timeout)
    if has_only_labels(case, answer) and isinstance(answer, Mapping):
        return {**answer, "probes": queries}
    # A right tree may have no branch for a new row, so a learner that throws only on those may yet be right.
    seen = tuple(row.cells for row in case.rows if row.weight)
    if not case.schema.all_continuous and has_only_labels(case, ask(evolve(case, queries=seen), timeout)):
        return {"skip": "a new row got no answer; give null for a row that your tree has no branch for"}
    return answer


def probes(case: Case) -> tuple[Cells, ...]:
    """The training rows, then new rows made of their values. Trees that split differently disagree on some.

    >>> from ptree.conformance.protocol import vector_cases
    >>> probes(next(case for case in vector_cases() if case.id == "build/second-column-best/id3"))
    (('p', 'p'), ('q', 'p'), ('q', 'q'), ('p', 'q'))
    """
    live, pools = [row for row in case.rows if row.weight], list[list[Value | None]]()
    for j, feature in enumerate(case.schema.features):
        pools.append(list(dict.fromkeys(row.cells[j] for row in live)))
        if not isinstance(feature, Discrete):
            values = np.unique(np.array(known(live, j), np.float64))
            pools[-1] += midpoint(values[:-1], values[1:]).tolist()
    if prod(map(len, pools)) <= MOST_PROBES:
        new = list(product(*pools))
    else:
        random = Random(0)
        new = [tuple(map(random.choice, pools)) for _ in range(MOST_PROBES)]
    return tuple(dict.fromkeys([*(row.cells for row in live), *case.queries, *new]))


def findings(
    case: Case,
    queries: Sequence[Cells],
    labels: Sequence[object],
    judge: Judge,
    seen: Callable[[Cells], Cells],
    brief: bool,
) -> Iterator[Finding]:
    """The labels are wrong only if no one right tree gives them all. `seen` is how the learner holds a query.

    With `brief`, a fault does not name the queries that conflict, which are slow to narrow down.
    """
    if reason := _why_not_checked(case, queries):
        yield reason
        return
    search = partial(_search, case, judge, RightTrees(judge.contract, Budget(case.data)))
    held, every = list(map(seen, queries)), Queries(range(len(queries)))
    conflicts = search(held, labels)
    if (found := conflicts.among(every)) and brief:
        yield NO_RIGHT_TREE
    elif found:
        for i in sorted(found, reverse=True):  # keep only the queries that the conflict needs
            if i in found:
                found = conflicts.among(found - {i}) or found
        yield evolve(
            NO_RIGHT_TREE,
            message=_message(case, judge, [(queries[i], held[i], labels[i]) for i in sorted(found)], search),
        )
    elif conflicts.gave_up:
        yield undecided(conflicts.gave_up)
    elif len(set(conflicts.given)) == 1:
        others = (search(held, [label] * len(held)) for label in case.schema.classes or [None])
        if not any(each.among(every) for each in others):
            yield NO_PROBE


def _why_not_checked(case: Case, queries: Sequence[Cells]) -> Finding | None:
    if not isinstance(case.options, Options):
        return skipped("a peer is judged by its tree, not by its predictions")
    if case.options.missing_policy == "surrogate" and "gaps" in needs(case):
        return skipped("surrogate splits can be checked only in a tree, not by its predictions")
    return None if queries else NO_PROBE


def _search(
    case: Case, judge: Judge, trees: RightTrees, queries: Sequence[Cells], labels: Sequence[object]
) -> Conflicts:
    given = np.array([_code(case, label) for label in labels], np.float64)
    return Conflicts(judge, trees, case.data, _as_node(case.schema, case.rows[0].label, tuple(queries)), given)


@lru_cache(maxsize=256)  # a diagnosis asks about the same queries under many variants
def _as_node(schema: Schema[Value], any_label: Value, queries: tuple[Cells, ...]) -> Node[Value]:
    return Node(Case("", "build", schema, tuple(Row(cells, any_label) for cells in queries)).data)


def _message(
    case: Case,
    judge: Judge,
    wrong: Sequence[tuple[Cells, Cells, object]],
    search: Callable[[Sequence[Cells], Sequence[object]], Conflicts],
) -> str:
    """`wrong` has each query as it was sent, the query as the learner holds it, and the learner's answer."""
    one = ptree.grow(case.data, judge.contract.learner)
    ours: Sequence[object] = [ptree.predict_one(one, held) for _, held, _ in wrong]
    if len(wrong) > 1:
        theirs = ", ".join(f"{_shown(case, label)} for {_query(query)}" for query, _, label in wrong)
        right = ", ".join(_shown(case, label) for label in ours)
        return f"the answers are {theirs}, but no right tree gives them all; one right tree gives {right}"
    ((query, held, given),) = wrong
    if classes := case.schema.classes:
        conflicts = search([held] * len(classes), classes)
        ours = [label for i, label in enumerate(classes) if not conflicts.among(Queries([i]))]
    right = " or ".join(_shown(case, label) for label in ours)
    return f"for the query {_query(query)} the answer is {_shown(case, given)}, but a right tree gives {right}"


def _code(case: Case, label: object) -> float:
    if case.schema.regression:
        return float(label) if isinstance(label, Real) and is_amount(abs(label)) else nan
    classes: list[object] = list(map(identity, case.schema.classes))
    return classes.index(key) if (key := (isinstance(label, bool), label)) in classes else nan


def _shown(case: Case, label: object) -> str:
    if not isfinite(code := _code(case, label)):
        return "missing" if label is None else repr(label)[:50]
    return show_number(code) if case.schema.regression else show(label, case.schema.classes)


def _query(cells: Cells) -> str:
    return json.dumps(cells, ensure_ascii=False)
