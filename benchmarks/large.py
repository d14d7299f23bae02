"""Other kinds of table at 100,000 rows, against scikit-learn."""

from functools import partial

from benchmarks.build import ours, theirs
from benchmarks.tables import numbers, one_hot, rounded, weighted, with_missing
from benchmarks.timing import compare, heading

ROWS = 100_000


def main():
    heading("100,000 rows, entropy", "Table", "scikit-learn", "ptree", "Ratio")
    for name, table in (
        ("10 classes, 20 columns", numbers(ROWS, classes=10)),
        ("float weights, 20 columns", weighted(ROWS)),
        ("narrow, 4 columns", numbers(ROWS, 4)),
        ("one-hot, 100 columns", one_hot(ROWS, 10, 10)),
        ("5% missing, 20 columns", with_missing(numbers(ROWS), 0.05)),
        ("few values, 20 columns", rounded(ROWS, 20, 1.5)),
    ):
        compare(name, partial(theirs, table, "entropy"), partial(ours, table, "entropy"))
