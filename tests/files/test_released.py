"""Trees that each release saved open, and read their own files as that release did.

The releases wrote everything in `released`, with the probabilities that they gave. Never write those files again.
"""

import json
import pickle
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import ptree

RELEASED = Path(__file__).with_name("released")
CASES = {
    f"{version} {name}": (version, name, case)
    for version in ("0.1.0", "0.2.0")
    for name, case in json.loads((RELEASED / f"{version}.json").read_text()).items()
}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@cache
def unpickled(version):
    return pickle.loads((RELEASED / f"{version}.pickle").read_bytes())


@pytest.mark.parametrize(("version", "name", "case"), CASES.values(), ids=CASES)
def test_a_released_tree_reads_its_file_as_before(version, name, case):
    for tree in ptree.from_json(case["tree"]), unpickled(version)[name]:
        assert ptree.to_json(tree) == case["tree"]
        rows = ptree.read_rows(RELEASED / case["file"], tree, **case["arguments"])
        assert ptree.predict_proba(tree, rows).tolist() == case["probabilities"]
        data = ptree.read_csv(RELEASED / case["file"], like=tree, **case["arguments"])
        assert (data.classes, ptree.predict_proba(tree, data).tolist()) == (tree.schema.classes, case["probabilities"])


def test_a_released_estimator_reads_its_frame():
    frame = pd.read_csv(RELEASED / "units.csv")
    assert unpickled("0.2.0")["estimator"].predict(frame.drop(columns="y"))[:4].tolist() == list("abcd")
