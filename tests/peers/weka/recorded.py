"""Outputs of the real J48 on our own tables. `python -m tests.peers.weka.recorded` records them again."""

import json
from pathlib import Path

import numpy as np

import ptree
from ptree import textbook
from tests.peers.weka.runner import Result, real_j48

FILE = Path(__file__).with_name("recorded.jsonl")
FLAGS = ("", "-U", "-S", "-U -O -J -M 1", "-C 0.05 -M 3", "-doNotMakeSplitPointActualValue")


def survey(gaps):
    """90 noisy rows. They come from whole-number arithmetic, so no version of NumPy changes them."""
    rows, labels = [], []
    for i in range(90):
        draws = [pow(48271, 7 * i + j + 2773, 2**31 - 1) % 1000 for j in range(7)]
        row = ["pqr"[draws[0] % 3], draws[1] / 7, draws[2] % 5 + draws[2] % 3 * 1e-7, "uv"[draws[3] % 2]]
        labels.append("abc"[draws[4] % 3 if draws[5] < 350 else (row[1] > 60) + (row[0] == "p" and row[2] > 1.5)])
        rows.append([None if gaps and j == draws[6] % 7 else cell for j, cell in enumerate(row)])
    return ptree.dataset(rows, labels, names=["kind", "size", "step", "side"])


def cases():
    """By name: a table and flags."""
    sets = {"survey": survey(False), "survey with gaps": survey(True)}
    sets |= {name: textbook.load(name) for name in ("weather-numeric", "watermelon-2.0a")}
    return {
        f"{name} {flags}".strip(): (data, flags)
        for name, data in sets.items()
        for flags in (FLAGS if name.startswith("survey") else FLAGS[:2])
    }


def queries(data):
    return data.take(np.arange(12))


def record(j48):
    return {name: j48(data, flags, queries(data))._replace(seconds=[]) for name, (data, flags) in cases().items()}


def read():
    return {name: Result(*fields) for name, *fields in map(json.loads, FILE.read_text("utf-8").splitlines())}


if __name__ == "__main__":
    with real_j48() as fit:
        lines = [json.dumps([name, *result], ensure_ascii=False) for name, result in record(fit).items()]
    FILE.write_text("\n".join([*lines, ""]), "utf-8")
