"""Every other interface, on a small table, a usual one and one ten times the usual size."""

import csv
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import ptree
from benchmarks.tables import mixed
from benchmarks.timing import duration, heading, row, side_by_side
from ptree.estimator import TreeClassifier, TreeRegressor

SIZES = (150, 5_000, 50_000)
OPTIONS = attrs.evolve(ptree.C45, min_branch_weight=2)
ADAPTER = Path(__file__).parents[1] / "examples" / "javascript" / "adapter.js"
FLAGS = ("--algorithm", "c45", "--min-branch-weight", "2")


def jobs(size, folder):
    """Each interface's name, and a call of it."""
    X, y, _, discrete = mixed(2 * size)
    names = [f"x{j}" for j in range(X.shape[1])]
    every = [[None if x != x else f"v{x:.0f}" if j in discrete else x for j, x in enumerate(r)] for r in X.tolist()]
    rows, labels = every[:size], y[:size].tolist()
    mappings = [dict(zip(names, each, strict=True)) for each in rows]
    frames = pd.DataFrame(mappings), pl.DataFrame(mappings), pa.Table.from_pylist(mappings)
    path = Path(folder, f"{size}.csv")
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([[*names, "y"], *([*each, label] for each, label in zip(rows, labels, strict=True))])

    data, validation = ptree.dataset(rows, labels), ptree.dataset(every[size:], y[size:])
    tree = ptree.build(data, OPTIONS)
    text, pickled = ptree.to_json(tree), pickle.dumps(tree)
    amounts = y[:size] + np.random.default_rng(0).normal(size=size)
    twin = ptree.from_json(text)

    def fresh():  # a tree keeps its hash and its arrays; a new root has neither
        return attrs.evolve(tree)

    return {
        "`dataset`, array": lambda: ptree.dataset(X[:size], y[:size], discrete=discrete),
        "`dataset`, lists": lambda: ptree.dataset(rows, labels),
        "`dataset`, dicts": lambda: ptree.dataset(mappings, labels),
        "`dataset`, pandas": lambda: ptree.dataset(frames[0], labels),
        "`dataset`, polars": lambda: ptree.dataset(frames[1], labels),
        "`dataset`, Arrow": lambda: ptree.dataset(frames[2], labels),
        "`read_csv`": lambda: ptree.read_csv(path),
        "`build`": lambda: ptree.build(data, OPTIONS),
        "`grow`": lambda: ptree.grow(data, OPTIONS),
        "`fit`": lambda: ptree.fit(data),
        "`pre_prune`": lambda: ptree.pre_prune(fresh(), validation),
        "`prune_reduced_error`": lambda: ptree.prune_reduced_error(fresh(), validation),
        "`prune_error_based`": lambda: ptree.prune_error_based(fresh(), data),
        "`prune_cost_complexity`": lambda: ptree.prune_cost_complexity(fresh(), 0.001),
        "`cost_complexity_path`": lambda: ptree.cost_complexity_path(fresh()),
        "`predict_proba`, with missing values": lambda: ptree.predict_proba(fresh(), validation),
        "`audit`": lambda: ptree.audit(tree, data, OPTIONS),
        "`explain`": lambda: ptree.explain(tree, data, OPTIONS),
        "`explain_pruning`": lambda: ptree.explain_pruning(ptree.prune_error_based, fresh(), data),
        "`diff`": lambda: ptree.diff(tree, twin),
        "`rules`": lambda: ptree.rules(tree),
        "`to_json`": lambda: ptree.to_json(tree),
        "`from_json`": lambda: ptree.from_json(text),
        "`to_text`": lambda: ptree.to_text(tree),
        "`to_svg`": lambda: ptree.to_svg(tree),
        "`==`": lambda: tree == twin,
        "`hash`": lambda: hash(fresh()),
        "`pickle.dumps`": lambda: pickle.dumps(tree),
        "`pickle.loads`": lambda: pickle.loads(pickled),
        "`TreeClassifier.fit`, pandas": lambda: TreeClassifier("c45", min_branch_weight=2).fit(frames[0], labels),
        "`TreeRegressor.fit`, pandas": lambda: TreeRegressor(min_branch_rows=5).fit(frames[0], amounts),
        "`ptree build`, start-up included": lambda: python("-m", "ptree", "build", path, *FLAGS),
    }


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def main():
    heading("Interfaces", "Interface", *(f"{size:,} rows" for size in SIZES))
    with tempfile.TemporaryDirectory() as folder:
        by_size = [jobs(size, folder) for size in SIZES]
        for name in by_size[0]:
            row(name, *(duration(*side_by_side(each[name], seconds=1, least=1)) for each in by_size))

    heading("Start-up", "Command", "Time")
    for name, arguments in {
        'python -c "import numpy"': ("-c", "import numpy"),
        'python -c "import ptree"': ("-c", "import ptree"),
        "ptree build textbook:weather": ("-m", "ptree", "build", "textbook:weather"),
        "ptree conform -- node examples/javascript/adapter.js": ("-m", "ptree", "conform", "--", "node", ADAPTER),
    }.items():
        row(f"`{name}`", duration(*side_by_side(lambda arguments=arguments: python(*arguments), least=1)))
