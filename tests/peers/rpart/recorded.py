"""What rpart made of our own tables, for tests that need no R. `python -m tests.peers.rpart.recorded` records anew."""

import json
from pathlib import Path

import numpy as np

import ptree
import ptree.textbook
from tests.peers.rpart.runner import Job, run

FILE = Path(__file__).with_suffix(".json")

SMALL = {"minsplit": 2, "cp": -1, "maxsurrogate": 0}


def grid():
    """Three classes that depend untidily on a number and two factors."""
    rows = [[i * 7 % 23 / 10, "pqrst"[i * i % 7 % 5], "lmnh"[i // 3 % 4]] for i in range(60)]
    labels = ["abc"[(int(x) + (f in "ps") + (g == "m") + (i % 11 == 0)) % 3] for i, (x, f, g) in enumerate(rows)]
    return ptree.dataset(rows, labels, names=["x", "f", "g"])


def survey(regression=False):
    """Weighted rows whose features follow one another, with some values missing."""
    rows, targets = [], []
    for i in range(70):
        draws = [pow(48271, 7 * i + j + 1900, 2**31 - 1) % 100 for j in range(7)]
        row = [draws[0] / 4, (draws[0] + draws[1] // 2) // 10, "pqrs"[(draws[0] + draws[2]) // 50], draws[3] > 60]
        targets.append(draws[0] // 30 + row[3] + draws[4] / 50)
        rows.append([None if j == draws[5] % 7 or j == draws[6] % 9 else cell for j, cell in enumerate(row)])
    y = targets if regression else ["abc"[int(each) % 3] for each in targets]
    return ptree.dataset(rows, y, [1 + i % 3 for i in range(70)], ["x", "z", "f", "on"], regression=regression)


def cases():
    stakes = {"prior": [0.25, 0.25, 0.5], "loss": [[0, 1, 2], [3, 0, 1], [1, 1, 0]]}
    melons = ptree.textbook.load("watermelon-3.0")
    return {
        "melons": (melons, SMALL),
        "discrete melons": (ptree.textbook.load("watermelon-2.0"), {**SMALL, "split": "information"}),
        "weather": (ptree.textbook.load("weather"), {**SMALL, "minbucket": 2}),
        "grid": (grid(), {**SMALL, "minsplit": 10}),
        "pruned grid": (grid(), {**SMALL, "minsplit": 10, "cp": 0.06}),
        "ordered grid": (grid(), {**SMALL, "minsplit": 10, "ordered": ["f", "g"]}),
        "survey": (survey(), {"minsplit": 12}),
        "survey with stakes": (survey(), {"minsplit": 12, **stakes}),
        "numeric survey": (survey(regression=True), {"minsplit": 10}),
    }


def rows_for(data):
    """Rows that mix the table's values in new ways. The later ones have ever more missing."""
    places = np.arange(1, len(data.features) + 1)[:, None] * np.arange(40) * 5 // 3 % len(data)
    cells = np.take_along_axis(data.cells, places, axis=1)
    cells[(places + np.arange(40) // 2) % 20 < np.arange(-16, 24)] = np.nan
    return ptree.Dataset(data.schema, cells, np.zeros(40, np.intp), np.ones(40))


def fit_all():
    fits = run([Job(data, options, rows_for(data).cells) for data, options in cases().values()])
    return {
        name: {"tree": json.loads(fit.json), "labels": fit.labels, "shares": fit.probabilities.round(9).tolist()}
        for name, fit in zip(cases(), fits, strict=True)
    }


if __name__ == "__main__":
    FILE.write_text("{\n" + ",\n".join(f'"{name}": {json.dumps(fit)}' for name, fit in fit_all().items()) + "\n}\n")
