"""What is printed with a failure: the case, both trees, and the worked solution."""

import json
from collections.abc import Iterator, Mapping
from textwrap import indent

from ptree import ID3, Discrete, Feature, Leaf, Options, Tree, Value, explain, grow, learner, subtrees, to_text
from ptree.conformance import reference
from ptree.conformance.cases import LIMITS, Case
from ptree.conformance.checks import possible_trees_in
from ptree.conformance.protocol import KEYS, SETTINGS, options_to_document
from ptree.conformance.results import Result
from ptree.conformance.settings import as_taken, judge_of
from ptree.formats.thresholds import misleading_features
from ptree.formats.wording import aligned, describe_branch, show, show_number
from ptree.oracle.diagnosing.observations import Settings

MOST_ROWS = 20
MOST_LINES = 40


def evidence(result: Result, settings: Settings, worked: bool) -> Iterator[str]:
    case = as_taken(result.case, settings)
    if options := _options(case):
        yield options
    if case.given:
        yield _titled("The given tree:", to_text(case.given))
    if case.rows:
        yield _table(case)
    if result.outcome != "wrong" or not isinstance(result.answer, Mapping):
        return
    if result.tree:
        yield _titled("Your tree:", _drawn(result.tree, case))
        if len(possible_trees_in(case, result.answer)) > 1:
            yield 'Your tree does not say whether a test means <= or <. If ptree misread it, give it an "operator".'
    is_tree_wrong = result.tree and any(each.kind != "wrong_prediction" for each in result.faults)
    if is_tree_wrong or (case.task == "build" and not result.tree):
        steps = judge_of(case, settings).contract.learner
        algorithm = steps if case.task == "build" and steps != learner(case.options) else case.options
        right = grow(case.data, steps) if algorithm is steps else reference.tree(case)
        yield _titled("A right tree:", _drawn(right, case))
        if worked and case.task == "build" and len(case.rows) <= MOST_ROWS:
            yield _titled("How the right tree is found:", str(explain(right, case.data, algorithm)))


def _drawn(tree: Tree[Value], case: Case) -> str:
    """A threshold is printed short, so among very close values it may seem to send a row the other way."""
    tests = dict.fromkeys(node.test for node in subtrees(tree) if not isinstance(node, Leaf))
    close = {name for row in case.rows[:MOST_ROWS] for name in misleading_features(tests, row.cells, case.schema)}
    exact = [describe_branch(test, 0, case.schema, exact=True) for test in tests if test.feature in close]
    return to_text(tree) + (f"\nWith all their digits, the tests are {', '.join(exact)}" if exact else "")


def _options(case: Case) -> str:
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
