"""What the Python adapters here share: the loop of docs/protocol.md, and tables and trees in the forms they need."""

import json
import math
import os
import sys


def serve(build):
    """`build` takes a case and returns the answer."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints is then a log
    for line in sys.stdin:
        case = json.loads(line)
        try:
            answer = build(case) if case["task"] == "build" else {"skip_task": "this learner only builds"}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps({"id": case["id"], **answer}), file=answers, flush=True)


def coded(case, rows):
    """Rows of numbers: a discrete value becomes its position, and a missing one NaN."""

    def code(feature, cell):
        return math.nan if cell is None else feature["values"].index(cell) if "values" in feature else cell

    return [[float(code(*pair)) for pair in zip(case["features"], row, strict=True)] for row in rows]


def targets(case):
    return [case["classes"].index(label) for label in case["labels"]]


def leaf(case, position):
    return {"kind": "leaf", "label": case["classes"][position]}, []


def threshold(feature, number, children, **more):
    return {"kind": "threshold", "feature": feature["name"], "threshold": float(number), **more}, children


def subset(feature, codes, children, **more):
    """The values with these codes take the first branch, and all others the second."""
    first = [feature["values"][code] for code in codes]
    return {"kind": "discrete", "feature": feature["name"], "values": [first, None], **more}, children


def flat(root, read):
    """The flat list of nodes. `read` takes one of the library's nodes, and returns its entry and its children."""
    nodes, pending = [], [root]
    for node in pending:
        entry, children = read(node)
        nodes.append(entry | {"children": list(range(len(pending), len(pending) + len(children)))})
        pending += children
    return {"nodes": nodes}
