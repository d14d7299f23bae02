"""Time and memory at a million rows."""

import tracemalloc
from functools import partial

from benchmarks.build import ours, theirs
from benchmarks.tables import numbers
from benchmarks.timing import duration, heading, row, side_by_side


def main():
    heading("Scale, entropy", "Table", "scikit-learn", "ptree", "Ratio", "Times 100,000 rows", "Peak memory over input")
    first = None
    for rows in 100_000, 1_000_000:
        table = numbers(rows)
        (peer,) = side_by_side(partial(theirs, table, "entropy"), least=1)
        (own,) = side_by_side(partial(ours, table, "entropy"))
        first = first or own
        tracemalloc.start()  # NumPy reports its arrays to it
        ours(table, "entropy")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        ratios = (f"{ratio:.1f}x" for ratio in (peer / own, own / first, peak / table.X.nbytes))
        row(f"numbers, {rows:,} x 20", duration(peer), duration(own), *ratios)
