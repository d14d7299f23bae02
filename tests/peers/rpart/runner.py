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
    """A table to fit."""

    train: ptree.Dataset
    options: dict | None = None
    """`split`, `prior`, `loss`, `ordered`, and any arguments of `rpart.control` but `xval`, which is 0."""
    test: np.ndarray | None = None
    """Features x rows to predict, coded as `train.cells`, which is the default."""
    prune: float | None = None
    """A `cp` to give to `prune` afterwards."""


class Fit(NamedTuple):
    json: str | None
    """From `ptree_json`, or `None` if that refused the fit; `refusal` then says why."""
    refusal: str | None
    labels: list
    """Or numbers, and then there are no probabilities."""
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
    test, targets = data.cells if job.test is None else job.test, data.targets if data.classes else data.numbers
    for suffix, array in (".train", data.cells), (".targets", targets), (".weights", data.weights), (".test", test):
        np.asarray(array, np.float64).tofile(stem.with_suffix(suffix))
    levels = [_levels(f.values) if isinstance(f, ptree.Discrete) else "NULL" for f in data.schema.features]
    parms, ordered = [f"split = {_texts([control.pop('split', 'gini')])}"], control.pop("ordered", ())
    if prior := control.pop("prior", None):
        parms.append(f"prior = {_numbers(prior)}")
    if loss := control.pop("loss", None):
        parms.append(f"loss = rbind({', '.join(map(_numbers, loss))})")
    prune = "NULL" if job.prune is None else _numbers([job.prune])
    settings = ", ".join(f"{name} = {_numbers([value])}" for name, value in control.items())
    return (
        f"list(names = {_texts(data.features)}, levels = list({', '.join(levels)}), classes = {_texts(data.classes)},\n"
        f"rows = {len(data)}, test_rows = {test.shape[1]}, parms = list({', '.join(parms)}), "
        f"ordered = {_texts(ordered)}, control = list({settings}), prune = {prune})"
    )


def _numbers(values):
    return f"c({', '.join(float(value).hex() for value in values)})"


def _levels(values):
    return "c(FALSE, TRUE)" if [*map(repr, values)] == ["False", "True"] else _texts(values)


def _texts(values):
    """An R vector of texts, written as code points so that none can be read as code."""
    return "c(" + ", ".join(f"intToUtf8(c({', '.join(str(ord(c)) for c in str(value))}))" for value in values) + ")"


def _read(job, stem):
    classes, answers = job.train.classes, np.fromfile(stem.with_suffix(".answers"))
    (fit_seconds, predict_seconds, leaves), rows = answers[:3].tolist(), (len(answers) - 3) // (len(classes) + 1)
    labels = [classes[int(k) - 1] if classes else k for k in answers[3 : 3 + rows].tolist()]
    json, refusal = (p.read_text() if p.exists() else None for p in map(stem.with_suffix, (".json", ".refusal")))
    return Fit(
        json,
        refusal,
        labels,
        answers[3 + rows :].reshape(rows, len(classes)),
        int(leaves),
        fit_seconds,
        predict_seconds,
    )
