"""Large and hard tables, under a cap on memory."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

PRELUDE = """
import resource, numpy as np, ptree, ptree.engine.level
taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (taken + 100 * 2**20,) * 2)
rng = np.random.default_rng(0)
"""


def with_100_megabytes(code):
    """The last line that a program prints, or that of its traceback."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", PRELUDE + code], capture_output=True, text=True, env=environment)
    return (done.stdout + done.stderr).splitlines()[-1]


@pytest.mark.parametrize("shape", [(30_000_001, 1), (1_000_000, 401)])
def test_a_table_past_the_limits_is_refused_before_it_is_copied(shape):
    said = with_100_megabytes(f"ptree.dataset(np.broadcast_to(0.0, {shape}), np.broadcast_to(0, {shape[0]}))")
    assert said.startswith("ptree.errors.PtreeError")
    assert "past the limit" in said


def test_a_column_of_ids_gives_each_row_a_leaf():
    code = "print(ptree.size(ptree.build(ptree.dataset([[f'id{i}'] for i in range(20000)], [0, 1] * 10000))))"
    assert with_100_megabytes(code) == "20001"


def test_ids_with_gaps_are_refused_before_the_rows_are_divided():
    rows = "[[f'id{i}' if i % 2 else None] for i in range(20000)]"
    said = with_100_megabytes(f"ptree.build(ptree.dataset({rows}, rng.integers(2, size=20000)))")
    assert said.startswith("ptree.errors.PtreeError: dividing the rows with missing values")


HALF_MISSING = """
ptree.engine.level.MOST_ENTRIES = {}
X = np.where(rng.random((3000, 3)) < 0.5, np.nan, rng.random((3000, 3)))
print(ptree.build(ptree.dataset(X, rng.integers(2, size=3000))).weight)
"""


def test_a_crowded_depth_fits_in_memory_only_a_part_at_a_time():
    assert with_100_megabytes(HALF_MISSING.format(2**15)) == "3000.0"
    assert "MemoryError" in with_100_megabytes(HALF_MISSING.format(2**30))
