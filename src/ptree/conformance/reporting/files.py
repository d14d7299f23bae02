"""The reports that programs read."""

import json
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from attrs import asdict

from ptree.conformance.protocol import to_document
from ptree.conformance.report import Failure, Found, Report
from ptree.conformance.reporting.text import Spelling, account, describe
from ptree.conformance.results import Result, in_words
from ptree.formats.wording import safe
from ptree.oracle.diagnosing.observations import Settings


def to_json(report: Report, spell: Spelling) -> str:
    """One object, written with each case on a line of its own."""
    head = {
        "format": "ptree-report/1",
        "ok": report.ok,
        "outcome": report.outcome,
        "counts": report.counts | {"known": sum(each.known is not None for each in report.results)},
        "topics": {topic: grade._asdict() for topic, grade in report.topics.items()},
        "kinds": _kinds(report),
        "found": report.found and _found(report.found, spell),
        "causes": [asdict(cause) for blame in report.blames for cause in blame.causes],
        "unknown_tasks": report.unknown_tasks,
        "stopped": report.stopped,
        "expired": [{"id": entry.pattern, "reason": entry.reason, "why": why} for entry, why in report.expired],
    }
    entries = (_entry(result, failure, report.settings, spell) for result, failure in _with_worst_failures(report))
    cases = ",\n".join(map(json.dumps, entries))
    return f'{json.dumps(head).removesuffix("}")}, "cases": [\n{cases}\n]}}'


def _kinds(report: Report) -> list[dict[str, object]]:
    return [
        {
            "kind": group.fault.kind,
            "rule": group.fault.rule or None,
            "description": describe(group),
            "only_with": group.only_with,
            "cases": [each.original.case.id for each in group.failures],
        }
        for group in report.groups
    ]


def _found(found: Found, spell: Spelling) -> dict[str, object]:
    declared = {"command": spell.command(found), "conventions": found.conventions, "without": found.without}
    return declared | {"counts": found.report.counts, "kinds": _kinds(found.report)}


def _with_worst_failures(report: Report) -> list[tuple[Result, Failure | None]]:
    worst = {each.original.case.id: each for each in reversed(report.failures)}
    return [(result, worst.get(result.case.id)) for result in report.results]


def _entry(result: Result, failure: Failure | None, settings: Settings, spell: Spelling) -> dict[str, object]:
    case = result.case
    entry: dict[str, object] = {"id": case.id, "task": case.task, "outcome": result.outcome}
    rule = next((fault.rule for fault in result.faults), None)
    details = {"message": result.message, "rule": rule, "readings": result.notes}
    entry |= {key: value for key, value in details.items() if value} | {"seconds": round(result.seconds, 4)}
    if result.known:
        entry["known"] = result.known.reason
    if failure:
        entry["replay"] = spell.replay(failure, settings)
        entry["smallest"] = {
            "shrunk": failure.shrunk is not None,
            "case": to_document(failure.smallest.case),
            "message": in_words(failure.smallest_fault),
        }
    return entry


def to_junit(report: Report, spell: Spelling) -> str:
    """A wrong answer is a failure. A breakdown or an undecided case is an error. A known failure is skipped."""
    suite = Element("testsuite", name="ptree conform")

    def add(group: str, name: str, seconds: float = 0) -> Element:
        return SubElement(suite, "testcase", classname=group, name=safe(name), time=f"{seconds:.4f}")

    for result, failure in _with_worst_failures(report):
        element = add(result.case.task, result.case.id, result.seconds)
        if failure:
            tag = "failure" if result.outcome == "wrong" else "error"
            problem = SubElement(element, tag, type=result.outcome, message=safe(result.message))
            problem.text = account(failure, report.settings, spell)
        elif result.outcome == "undecided":
            SubElement(element, "error", type="undecided", message=safe(result.message))
        elif result.known or result.outcome == "skipped":
            message = f"known failure: {result.known.reason}" if result.known else result.message
            SubElement(element, "skipped", message=safe(message))
    for entry, why in report.expired:
        SubElement(add("known failures", entry.pattern), "failure", type="expired", message=why)
    if report.stopped or not report.counts["passed"]:
        SubElement(add("run", "complete"), "failure", type="incomplete", message=report.stopped or str(report))

    suite.set("tests", str(len(suite)))
    for name, tag in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode")
