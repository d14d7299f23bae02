"""What is printed with a failure: the case, both trees, and the worked solution."""

import json
from collections.abc import Iterator, Mapping
from textwrap import indent

from ptree.conformance.cases import LIMITS, Case
from ptree.conformance.judging.trees import read_tree
from ptree.conformance.reference import right_tree
from ptree.conformance.results import Trial
from ptree.conformance.wire import KEYS, SETTINGS, options_to_document
from ptree.formats import to_text
from ptree.formats.wording import aligned, describe_branch, show, show_number
from ptree.growing import ID3, Options
from ptree.oracle import explain
from ptree.tree import Discrete

MOST_ROWS = 20
MOST_LINES = 40


def evidence(trial: Trial, worked: bool) -> Iterator[str]:
    case = trial.case
    if settings := _settings(case):
        yield settings
    if case.given:
        yield _titled("The given tree:", to_text(case.given))
    if case.rows:
        yield _table(case)
    if trial.answer is None or case.task in ("scores", "partition", "predict", "cost_complexity_path"):
        return
    yield _titled("Your tree:", to_text(read_tree(case, trial.answer)))
    yield _titled("A right tree:", to_text(right_tree(case)))
    if worked and case.task == "build" and len(case.rows) <= MOST_ROWS:
        yield _titled("How that one is found:", str(explain(right_tree(case), case.data, case.options)))


def _settings(case: Case) -> str:
    given: dict[str, object] = {name: getattr(case, name) for name in SETTINGS if name in KEYS[case.task]}
    if "options" in KEYS[case.task]:
        unset = {name: getattr(ID3, name) for name in LIMITS} if isinstance(case.options, Options) else {}
        given |= {
            name: value for name, value in options_to_document(case.options).items() if unset.get(name, ...) != value
        }
    if case.test:
        given["test"] = " | ".join(describe_branch(case.test, i, case.schema) for i in range(case.test.width))
    return as_settings(given)


def as_settings(given: Mapping[str, object]) -> str:
    """Spelled as in a case, whatever the learner's language.

    >>> as_settings({"criterion": "gini", "average_gain_filter": False, "max_depth": None})
    'criterion: gini, average_gain_filter: false, max_depth: null'
    """
    return ", ".join(f"{name}: {each if isinstance(each, str) else json.dumps(each)}" for name, each in given.items())


def _table(case: Case) -> str:
    features, weighted = case.schema.features, any(row.weight != 1 for row in case.rows)
    lines = [[*map(show, case.schema.names), "class", *["weight"] * weighted]]
    for row in case.rows[:MOST_ROWS]:
        cells = [
            "?"
            if cell is None
            else show(cell).replace("?", '"?"')
            if isinstance(each, Discrete)
            else show_number(float(cell))
            for each, cell in zip(features, row.cells, strict=True)
        ]
        lines.append([*cells, show(row.label, case.schema.classes), *[show_number(row.weight)] * weighted])
    more = [f"... and {len(case.rows) - MOST_ROWS} more rows"] * (len(case.rows) > MOST_ROWS)
    return "\n".join([aligned(lines), *more])


def _titled(title: str, text: str) -> str:
    lines = text.strip("\n").split("\n")
    return f"{title}\n" + indent("\n".join([*lines[:MOST_LINES], *["..."] * (len(lines) > MOST_LINES)]), "  ")
