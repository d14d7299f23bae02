"""A short way to write tables."""

import csv
import re
from pathlib import Path

from tests.naive.growing import ID3
from tests.naive.numeric import CRITERIA

C45 = ID3 | {"criterion": "gain_ratio", "average_gain_filter": True}
CART = ID3 | {"criterion": "gini", "discrete": "one_vs_rest"}
PRESETS = {"id3": ID3, "c45": C45, "cart": CART}


def cell(text):
    if text in ("?", ""):
        return None
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text


def cells(words):
    """`pq? 1.5,q,?`: a word is a row, of one character a cell unless it has commas or a point."""
    return [list(map(cell, word.strip(",").split(",") if {",", "."} & set(word) else word)) for word in words.split()]


def table(words, classes=None, names=None):
    """`pq+ p?-*2 1.5,q:b`: each word is cells, then a class (after a colon, if cells are long), then `*weight`."""
    rows, labels, weights = [], [], []
    for word in words.split():
        body, _, weight = word.partition("*")
        rows.append(list(map(cell, body.split(":")[0].split(",") if ":" in body else body[:-1])))
        labels.append(body[-1])
        weights.append(cell(weight or "1"))
    return table_of(rows, labels, weights, classes, names)


def table_under(options, words):
    """`pq=3 1.5,q=-2*4`: under a criterion for numbers, each word has its target after `=`."""
    if options["criterion"] not in CRITERIA:
        return table(words)
    parts = [re.fullmatch(r"(.*)=([^*]*)(.*)", word).groups() for word in words.split()]
    data = table(" ".join(f"{row}{':' * bool({',', '.'} & set(row))}+{weight}" for row, _, weight in parts))
    head = {"features": data["features"], "criterion": options["criterion"], "rows": data["rows"]}
    return head | {"labels": [cell(target) for _, target, _ in parts], "weights": data["weights"]}


def table_of(rows, labels, weights=None, classes=None, names=None, discrete=()):
    weights, features = weights or [1] * len(rows), []
    for j, name in enumerate(names or "ABCDEFGHIJKLMNOP"[: len(rows[0])]):
        values = sorted({row[j] for row, weight in zip(rows, weights, strict=True) if weight} - {None})
        is_discrete = name in discrete or any(isinstance(value, str | bool) for value in values)
        features.append(
            {"name": name} | ({"kind": "discrete", "values": values} if is_discrete else {"kind": "continuous"})
        )
    classes = list(classes or sorted({label for label, weight in zip(labels, weights, strict=True) if weight}))
    return {"features": features, "classes": classes, "rows": rows, "labels": list(labels), "weights": weights}


def book(name, first=None, blank=(), only=None):
    """One of the textbook's tables. `blank` lists (row, column) cells, and `only` rows, counting rows from 1."""
    with (Path(__file__).parents[3] / f"src/ptree/textbook/{name}.csv").open(encoding="utf-8") as file:
        (*names, target), records = (reader := csv.DictReader(file)).fieldnames, list(reader)
    names.sort(key=lambda each: each != first)
    for number, column in blank:
        records[number - 1][column] = ""
    records = [records[number - 1] for number in only] if only else records
    rows, labels = [[cell(record[each]) for each in names] for record in records], [each[target] for each in records]
    return table_of(rows, labels, classes=None if name.startswith("weather") else "是否", names=names)


def vector(task, name, rule, purpose, catches, **case):
    return {"id": f"{task}/{name}", "task": task, "purpose": purpose, "rule": rule, "catches": catches} | case


def multiway(data, name):
    (values,) = (feature["values"] for feature in data["features"] if feature["name"] == name)
    return groups(name, *([value] for value in values))


def groups(name, *values):
    return {"kind": "discrete", "feature": name, "values": [each and list(each) for each in values]}


def cut(name, threshold):
    return {"kind": "threshold", "feature": name, "threshold": threshold}
