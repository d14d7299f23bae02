"""The reports that programs read."""

import json
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ptree.conformance.protocol import to_document
from ptree.conformance.report import Failure, Found, Report, Result
from ptree.conformance.reporting.text import Spelling, account, describe, summary
from ptree.formats.wording import safe


def to_json(report: Report, spell: Spelling) -> str:
    """One case a line."""
    head = {
        "format": "ptree-report/1",
        "ok": report.ok,
        "counts": report.counts | {"known": sum(each.known is not None for each in report.results)},
        "topics": {topic: grade._asdict() for topic, grade in report.topics.items()},
        "kinds": _kinds(report),
        "found": report.found and _found(report.found, spell),
        "unknown_tasks": report.unknown_tasks,
        "stopped": report.stopped,
        "expired": [{"id": entry.pattern, "reason": entry.reason, "why": why} for entry, why in report.expired],
    }
    cases = ",\n".join(json.dumps(_entry(result, failure, spell)) for result, failure in _with_worst_failures(report))
    return f'{json.dumps(head).removesuffix("}")}, "cases": [\n{cases}\n]}}'


def _kinds(report: Report) -> list[dict[str, object]]:
    return [
        {
            "kind": group.kind.name,
            "rule": group.kind.rule or None,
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


def _entry(result: Result, failure: Failure | None, spell: Spelling) -> dict[str, object]:
    case, verdict = result.case, result.verdict
    entry: dict[str, object] = {"id": case.id, "task": case.task, "outcome": verdict.outcome}
    rule = next((kind.rule for kind in verdict.faults), None)
    details = {"message": verdict.message, "rule": rule, "readings": verdict.notes}
    entry |= {key: value for key, value in details.items() if value} | {"seconds": round(result.seconds, 4)}
    if result.known:
        entry["known"] = result.known.reason
    if failure:
        entry["replay"] = spell.replay(failure)
        entry["smallest"] = {
            "shrunk": failure.shrunk is not None,
            "case": to_document(failure.smallest.case),
            "message": failure.smallest.verdict.faults[failure.kind],
        }
    return entry


def to_junit(report: Report, spell: Spelling) -> str:
    """A wrong answer is a failure, and a breakdown an error. A known failure is skipped."""
    suite = Element("testsuite", name="ptree conform")

    def add(group: str, name: str, seconds: float = 0) -> Element:
        return SubElement(suite, "testcase", classname=group, name=safe(name), time=f"{seconds:.4f}")

    for result, failure in _with_worst_failures(report):
        verdict, element = result.verdict, add(result.case.task, result.case.id, result.seconds)
        if failure:
            tag = "failure" if verdict.outcome == "wrong" else "error"
            problem = SubElement(element, tag, type=verdict.outcome, message=safe(verdict.message))
            problem.text = account(failure, spell)
        elif result.known or verdict.outcome == "skipped":
            message = f"known failure: {result.known.reason}" if result.known else verdict.message
            SubElement(element, "skipped", message=safe(message))
    for entry, why in report.expired:
        SubElement(add("known failures", entry.pattern), "failure", type="expired", message=why)
    if report.stopped or not report.counts["passed"]:
        SubElement(add("run", "complete"), "failure", type="incomplete", message=report.stopped or summary(report))

    suite.set("tests", str(len(suite)))
    for name, tag in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode")
