"""Tables on which the rules themselves make much work: many missing values, and ids."""

import time
import tracemalloc

import attrs
import numpy as np

import ptree
from benchmarks.tables import numbers, with_missing
from benchmarks.timing import duration, heading, row

REAL_DATA = attrs.evolve(ptree.C45, min_branch_weight=2)


def with_ids(table):
    return table._replace(X=np.column_stack([np.arange(len(table.X)), table.X]), discrete=(0,))


def main():
    heading("Hard tables", "Table", "Options", "Nodes", "Build", "Its peak memory", "Error-based pruning")
    for name, table, settings in (
        ("1% missing, 20,000 x 10", with_missing(numbers(20_000, 10), 0.01), "C4.5, minimum 2"),
        ("50% missing, 2,000 x 10", with_missing(numbers(2_000, 10), 0.5), "ID3"),
        ("50% missing, 20,000 x 10", with_missing(numbers(20_000, 10), 0.5), "ID3"),
        ("50% missing, 20,000 x 10", with_missing(numbers(20_000, 10), 0.5), "C4.5, minimum 2"),
        ("ids, 20,000 x 11", with_ids(numbers(20_000, 10)), "ID3"),
        ("ids, 20,000 x 11", with_ids(numbers(20_000, 10)), "CART"),
    ):
        data = ptree.dataset(table.X, table.y, discrete=table.discrete)
        options = {"ID3": ptree.ID3, "CART": ptree.CART}.get(settings, REAL_DATA)
        tree, build_time = timed(ptree.build, data, options)
        tracemalloc.start()
        ptree.build(data, options)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        pruning = duration(timed(ptree.prune_error_based, tree, data)[1]) if options is REAL_DATA else ""
        row(name, settings, f"{ptree.size(tree):,}", duration(build_time), f"{peak / 1e6:.0f} MB", pruning)


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start
