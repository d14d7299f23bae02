"""The ID3 of many tutorials: it stops only at one class, or when its attributes run out."""

from figure_4_2 import entropy, majority
from serving import serve


def branches(rows, name):
    groups = {}
    for cells, label in rows:
        groups.setdefault(cells[name], []).append((cells, label))
    return groups


def id3(rows, names):
    if len({label for _, label in rows}) == 1 or not names:
        return majority(rows)
    best = min(names, key=lambda name: sum(len(part) * entropy(part) for part in branches(rows, name).values()))
    rest = [name for name in names if name != best]
    return {best: {value: id3(part, rest) for value, part in branches(rows, best).items()}}


def build(case):
    names = [feature["name"] for feature in case["features"]]
    cells = [dict(zip(names, row, strict=True)) for row in case["rows"]]
    return {"tree": id3(list(zip(cells, case["labels"], strict=True)), names)}


if __name__ == "__main__":
    serve(build)
