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


def cases():
    melons = ptree.textbook.load("watermelon-3.0")
    return {
        "melons": (melons, SMALL),
        "discrete melons": (ptree.textbook.load("watermelon-2.0"), {**SMALL, "split": "information"}),
        "weather": (ptree.textbook.load("weather"), {**SMALL, "minbucket": 2}),
        "grid": (grid(), {**SMALL, "minsplit": 10}),
        "pruned grid": (grid(), {**SMALL, "minsplit": 10, "cp": 0.06}),
        "ordered grid": (grid(), {**SMALL, "minsplit": 10, "ordered": ["f", "g"]}),
    }


def rows_for(data):
    """Rows that mix the table's values in new ways."""
    places = np.arange(1, len(data.features) + 1)[:, None] * np.arange(40) * 5 // 3 % len(data)
    cells = np.take_along_axis(data.cells, places, axis=1)
    return ptree.Dataset(data.schema, cells, np.zeros(40, np.intp), np.ones(40))


def fit_all():
    fits = run([Job(data, options, rows_for(data).cells) for data, options in cases().values()])
    return {
        name: {"tree": json.loads(fit.json), "labels": fit.labels, "shares": fit.probabilities.round(9).tolist()}
        for name, fit in zip(cases(), fits, strict=True)
    }


if __name__ == "__main__":
    FILE.write_text("{\n" + ",\n".join(f'"{name}": {json.dumps(fit)}' for name, fit in fit_all().items()) + "\n}\n")
