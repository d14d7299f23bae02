"""Runs the real rpart on many tables in one R process."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ptree
from ptree.peers import rpart


class Job(NamedTuple):
    """A table to fit, gaps allowed. Weights are not passed on."""

    train: ptree.Dataset
    options: dict | None = None
    """`split`, `ordered`, and any arguments of `rpart.control` but `xval`, which is 0."""
    test: np.ndarray | None = None
    """Features x rows to predict, coded as `train.cells`, which is the default."""


class Fit(NamedTuple):
    json: str | None
    """From `ptree_json`, or `None` if that refused the fit; `refusal` then says why."""
    refusal: str | None
    labels: list
    probabilities: np.ndarray
    leaves: int
    fit_seconds: float
    predict_seconds: float


def rscript(*arguments):
    """What R prints. It is a failure, never a skip, if there is no R."""
    assert shutil.which("Rscript"), "R is missing: run .ci/install-rpart"
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    done = subprocess.run(["Rscript", "--vanilla", *arguments], capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run(jobs):
    """One `Fit` for each `Job`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        described = [_write(job, folder / str(i)) for i, job in enumerate(jobs)]
        (folder / "jobs.R").write_text("list(" + ",\n".join(described) + ")\n")
        rscript(Path(__file__).with_suffix(".R"), rpart.EXPORT, folder)
        return [_read(job, folder / str(i)) for i, job in enumerate(jobs)]


def _write(job, stem):
    data, control = job.train, dict(job.options or {})
    test = data.cells if job.test is None else job.test
    for suffix, array in (".train", data.cells), (".targets", data.targets), (".test", test):
        np.asarray(array, np.float64).tofile(stem.with_suffix(suffix))
    levels = [_texts(f.values) if isinstance(f, ptree.Discrete) else "NULL" for f in data.schema.features]
    split, ordered = control.pop("split", "gini"), control.pop("ordered", ())
    settings = ", ".join(f"{name} = {float(value).hex()}" for name, value in control.items())
    return (
        f"list(names = {_texts(data.features)}, levels = list({', '.join(levels)}), classes = {_texts(data.classes)},\n"
        f"rows = {len(data)}, test_rows = {test.shape[1]}, split = {_texts([split])}, ordered = {_texts(ordered)}, "
        f"control = list({settings}))"
    )


def _texts(values):
    """An R vector of texts, written as code points so that none can be read as code."""
    return "c(" + ", ".join(f"intToUtf8(c({', '.join(str(ord(c)) for c in str(value))}))" for value in values) + ")"


def _read(job, stem):
    classes, answers = job.train.classes, np.fromfile(stem.with_suffix(".answers"))
    (fit_seconds, predict_seconds, leaves), rows = answers[:3].tolist(), (len(answers) - 3) // (len(classes) + 1)
    labels = [classes[int(k)] for k in answers[3 : 3 + rows]]
    json, refusal = (p.read_text() if p.exists() else None for p in map(stem.with_suffix, (".json", ".refusal")))
    return Fit(json, refusal, labels, answers[3 + rows :].reshape(rows, -1), int(leaves), fit_seconds, predict_seconds)
