"""Judging a learner that shows no tree: queries to probe it with, and a verdict on its predictions alone.

`right_trees` lists what the audit accepts, and `conflicts` searches those trees for one that gives the answers.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, product
from math import isfinite, nan, prod
from numbers import Real
from random import Random

import numpy as np
from attrs import evolve

import ptree
from ptree import Discrete, Node, Options, Value
from ptree.conformance.cases import Case, Cells, Row, known
from ptree.conformance.probes.conflicts import Answers, Queries
from ptree.conformance.probes.right_trees import RightTrees
from ptree.conformance.protocol import Answer
from ptree.conformance.verdicts import Kind, Verdict
from ptree.data.values import is_amount
from ptree.formats.json_fields import identity
from ptree.formats.wording import show, show_number
from ptree.oracle.auditing.judge import Judge
from ptree.spec.candidates import midpoint

MOST_PROBES = 150
"""Besides the training rows."""

NO_PROBE = Verdict("skipped", "unchecked, as no probe tells a right tree from a wrong one")


def has_only_labels(case: Case, answer: Answer | Verdict) -> bool:
    if case.task != "build" or not isinstance(answer, Mapping):
        return False
    others = "tree", "skip", "skip_task", "error", "rows"  # with the last, the labels are the case's own, echoed
    return answer.get("labels") is not None and all(answer.get(key) is None for key in others)


def probed(ask: Callable[[Case, float], Answer | Verdict], case: Case, timeout: float) -> Answer | Verdict:
    """A learner that answers with only labels is asked again, with probes. Its answer then lists them as `probes`."""
    if not has_only_labels(case, answer := ask(case, timeout)):
        return answer
    answer = ask(evolve(case, queries=(queries := probes(case))), timeout)
    if has_only_labels(case, answer) and isinstance(answer, Mapping):
        return {**answer, "probes": queries}
    # A right tree may have no branch for a new row, so a learner that throws only on those may yet be right.
    seen = tuple(row.cells for row in case.rows if row.weight)
    if not case.schema.all_continuous and has_only_labels(case, ask(evolve(case, queries=seen), timeout)):
        return {"skip": "unchecked, as a probe got no answer; give null for a row that your tree has no branch for"}
    return answer


def probes(case: Case) -> tuple[Cells, ...]:
    """The training rows, then new rows made of their values. Trees that split differently part on those.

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


def verdict(case: Case, queries: Sequence[Cells], labels: Sequence[object], judge: Judge) -> Verdict:
    """The labels are wrong only if no tree that the audit accepts gives them all."""
    if not isinstance(case.options, Options):
        return Verdict("skipped", "a peer is judged by its tree, not by its predictions")
    if not queries:
        return NO_PROBE
    trees = RightTrees(judge, case.options, case.data)
    every, answers = Queries(range(len(queries))), _answers(case, queries, labels)
    if found := answers.conflict_in(trees, every):
        for i in sorted(found, reverse=True):  # keep only those that the conflict needs
            if i in found:
                found = answers.conflict_in(trees, found - {i}) or found
        message = _message(case, trees, [(queries[i], labels[i]) for i in sorted(found)])
        return Verdict("wrong", message, {Kind("no_right_tree", "9"): message}, frozenset(["prediction"]))
    if answers.undecided:
        return Verdict("skipped", "unchecked, as the right trees are too many to list")
    others = (_answers(case, queries, [label] * len(queries)) for label in case.schema.classes or [None])
    if len({*answers.given}) == 1 and not any(each.conflict_in(trees, every) for each in others):
        return NO_PROBE
    return Verdict("passed", checked=frozenset(["prediction"]))


def _message(case: Case, trees: RightTrees, wrong: Sequence[tuple[Cells, object]]) -> str:
    one = ptree.grow(case.data, trees.judge.contract.learner)
    ours = [ptree.predict_one(one, cells) for cells, _ in wrong]
    if len(wrong) > 1:
        theirs = ", ".join(f"{_shown(case, label)} for {_query(cells)}" for cells, label in wrong)
        return f"no right tree answers {theirs}; one answers {', '.join(_shown(case, label) for label in ours)}"
    ((cells, given),) = wrong
    leaves = (trees.judge.contract.learner.leaf(place.node).label for place in trees.places.values())
    tried: Sequence[object] = case.schema.classes or tuple(dict.fromkeys(chain(ours, leaves)))
    answers = _answers(case, [cells] * len(tried), tried)
    right = (_shown(case, label) for i, label in enumerate(tried) if not answers.conflict_in(trees, Queries([i])))
    theirs = f"for the query {_query(cells)} the answer is {_shown(case, given)}"
    return f"{theirs}, but a right tree gives {' or '.join(right)}"


def _answers(case: Case, queries: Sequence[Cells], labels: Sequence[object]) -> Answers:
    table = evolve(case, rows=tuple(Row(cells, case.rows[0].label) for cells in queries)).data
    return Answers(Node(table), np.array([_code(case, label) for label in labels], np.float64))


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
