"""chefboost's ID3. It writes its tree as a Python function, in the current folder."""

import ast
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from chefboost import Chefboost
from serving import serve


def read(body, names):
    """A chain of `if` and `elif` as nested dictionaries."""
    if isinstance(body[0], ast.Return):
        return body[0].value.value
    name, branches = names[body[0].test.left.slice.value], {}
    while body and isinstance(body[0], ast.If):
        branches[body[0].test.comparators[0].value] = read(body[0].body, names)
        body = body[0].orelse
    return {name: branches}


def build(case):
    if not all(isinstance(label, str) for label in case["classes"]):
        return {"skip": "classes that are not text mean regression"}
    names = [feature["name"] for feature in case["features"]]
    rows = [[*map(str, row), label] for row, label in zip(case["rows"], case["labels"], strict=True)]
    table = pd.DataFrame(rows, columns=[*names, "Decision"], dtype=object)
    Chefboost.fit(table, {"algorithm": "ID3", "enableParallelism": False, "max_depth": 1000}, silent=True)
    return {"tree": read(ast.parse(Path("outputs/rules/rules.py").read_text()).body[0].body, names)}


sys.dont_write_bytecode = True  # or Python would load an earlier case's rules
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    sys.path.insert(0, folder)
    serve(build)
