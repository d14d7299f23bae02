"""The reports that programs read."""

import json
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ptree.conformance.reporting.text import Replay, account, summary
from ptree.conformance.results import Report, Result
from ptree.conformance.wire import to_document
from ptree.formats.wording import safe


def to_json(report: Report, replay: Replay) -> str:
    """One case a line."""
    head = {
        "format": "ptree-report/1",
        "ok": report.ok,
        "counts": report.counts | {"known": sum(each.known is not None for each in report.results)},
        "stopped": report.stopped,
        "expired": [{"id": entry.pattern, "reason": entry.reason, "why": why} for entry, why in report.expired],
    }
    cases = ",\n".join(json.dumps(_entry(each, replay)) for each in report.results)
    return f'{json.dumps(head).removesuffix("}")}, "cases": [\n{cases}\n]}}'


def _entry(result: Result, replay: Replay) -> dict[str, object]:
    case, verdict, smallest = result.trial.case, result.trial.verdict, result.smallest
    entry: dict[str, object] = {"id": case.id, "task": case.task, "outcome": verdict.outcome}
    details = {"message": verdict.message, "rule": verdict.rule, "readings": verdict.readings}
    entry |= {key: value for key, value in details.items() if value} | {"seconds": round(result.trial.seconds, 4)}
    if result.known:
        entry["known"] = result.known.reason
    if result.failed:
        entry["replay"] = replay(result)
        entry["smallest"] = {
            "shrunk": result.shrunk is not None,
            "case": to_document(smallest.case),
            "message": smallest.verdict.message,
        }
    return entry


def to_junit(report: Report, replay: Replay) -> str:
    """A wrong answer is a failure, and a breakdown an error. A known failure is skipped."""
    suite = Element("testsuite", name="ptree conform")

    def add(group: str, name: str, seconds: float = 0) -> Element:
        return SubElement(suite, "testcase", classname=group, name=safe(name), time=f"{seconds:.4f}")

    for result in report.results:
        verdict = result.trial.verdict
        element = add(result.trial.case.task, result.trial.case.id, result.trial.seconds)
        if result.failed:
            tag = "failure" if verdict.outcome == "wrong" else "error"
            problem = SubElement(element, tag, type=verdict.outcome, message=safe(verdict.message))
            problem.text = account([result], replay, worked=False)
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
