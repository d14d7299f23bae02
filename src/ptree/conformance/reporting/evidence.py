"""What is printed with a failure: the case, both trees, and the worked solution."""

import json
from collections.abc import Iterator, Mapping
from textwrap import indent

from ptree import ID3, Discrete, Feature, Options, Value, explain, grow, learner, to_text
from ptree.conformance import reference
from ptree.conformance.cases import LIMITS, Case
from ptree.conformance.judging import read_tree
from ptree.conformance.protocol import KEYS, SETTINGS, options_to_document
from ptree.conformance.report import Result
from ptree.formats.wording import aligned, describe_branch, show, show_number

MOST_ROWS = 20
MOST_LINES = 40


def evidence(result: Result, worked: bool) -> Iterator[str]:
    case = result.standard.applied(result.case)
    if settings := _settings(case):
        yield settings
    if case.given:
        yield _titled("The given tree:", to_text(case.given))
    if case.rows:
        yield _table(case)
    is_tree = case.task not in ("scores", "partition", "predict", "cost_complexity_path")
    if is_tree and result.verdict.outcome == "wrong" and isinstance(result.answer, Mapping):
        if has_tree := result.answer.get("tree") is not None:
            yield _titled("Your tree:", to_text(read_tree(case, result.answer)))
        if case.task != "build" or result.verdict.audit is not None or not has_tree:  # else only a prediction is wrong
            steps = result.standard.judge_for(case.options).learner
            algorithm = steps if case.task == "build" and steps != learner(case.options) else case.options
            right = grow(case.data, steps) if algorithm is steps else reference.tree(case)
            yield _titled("A right tree:", to_text(right))
            if worked and case.task == "build" and len(case.rows) <= MOST_ROWS:
                yield _titled("How that one is found:", str(explain(right, case.data, algorithm)))


def _settings(case: Case) -> str:
    given: dict[str, object] = {name: getattr(case, name) for name in SETTINGS if name in KEYS[case.task]}
    if "options" in KEYS[case.task]:
        unset = {name: getattr(ID3, name) for name in LIMITS} if isinstance(case.options, Options) else {}
        given |= {
            name: value for name, value in options_to_document(case.options).items() if unset.get(name, ...) != value
        }
    if case.test:
        given["test"] = " | ".join(describe_branch(case.test, i, case.schema) for i in range(case.test.width))
    return ", ".join(f"{name}: {each if isinstance(each, str) else json.dumps(each)}" for name, each in given.items())


def _table(case: Case) -> str:
    features, weighted = case.schema.features, any(row.weight != 1 for row in case.rows)
    lines = [[*map(show, case.schema.names), "target" if case.schema.regression else "class", *["weight"] * weighted]]
    for row in case.rows[:MOST_ROWS]:
        cells = map(_cell, features, row.cells)
        label = show_number(float(row.label)) if case.schema.regression else show(row.label, case.schema.classes)
        lines.append([*cells, label, *[show_number(row.weight)] * weighted])
    more = [f"... and {len(case.rows) - MOST_ROWS} more rows"] * (len(case.rows) > MOST_ROWS)
    return "\n".join([aligned(lines), *more])


def _cell(feature: Feature, cell: Value | None) -> str:
    if cell is None:
        return "?"
    return show(cell).replace("?", '"?"') if isinstance(feature, Discrete) else show_number(float(cell))


def _titled(title: str, text: str) -> str:
    lines = text.strip("\n").split("\n")
    return f"{title}\n" + indent("\n".join([*lines[:MOST_LINES], *["..."] * (len(lines) > MOST_LINES)]), "  ")
