"""An adapter to copy: put your own learner in place of `id3`.

ptree conform --algorithm id3 --only-discrete --no-gaps --no-weights --preset-options -- python examples/adapter.py
"""

import json
import sys
from collections import Counter
from math import log2


def entropy(rows):
    shares = [count / len(rows) for count in Counter(label for _, label in rows).values()]
    return -sum(share * log2(share) for share in shares)


def branches(rows, name):
    groups = {}
    for cells, label in rows:
        groups.setdefault(cells[name], []).append((cells, label))
    return groups


def id3(rows, names):
    """A leaf is a label, and a split is {feature: {value: subtree}}."""
    labels = Counter(label for _, label in rows)
    useful = [name for name in names if len(branches(rows, name)) > 1]
    if len(labels) == 1 or not useful:
        return labels.most_common(1)[0][0]
    best = min(useful, key=lambda name: sum(len(part) * entropy(part) for part in branches(rows, name).values()))
    return {best: {value: id3(part, useful) for value, part in branches(rows, best).items()}}


def answer(case):
    if case["task"] != "build":
        return {"skip_task": "this learner only builds"}
    names = [feature["name"] for feature in case["features"]]
    cells = [dict(zip(names, row, strict=True)) for row in case["rows"]]
    return {"tree": id3(list(zip(cells, case["labels"], strict=True)), names)}


if __name__ == "__main__":
    for line in sys.stdin:
        case = json.loads(line)
        print(json.dumps({"id": case["id"], **answer(case)}), flush=True)
