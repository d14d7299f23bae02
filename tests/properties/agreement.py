"""`build` against the naive implementation, node for node, on as many generated tables as you like.

    python -m tests.properties.agreement 100000 --jobs 2

Table number N is the same on every run, so `--first N 1` repeats one.
"""

import argparse
import random
import sys
import warnings
from collections import Counter
from multiprocessing import Pool
from typing import NamedTuple

import numpy as np

import ptree
from tests import naive
from tests.properties.sizes import random_sizes, resized
from tests.properties.tables import FAMILIES
from tests.support import difference, naive_case

SCHEDULE = [family for family, count in FAMILIES.items() for _ in range(count)]


class Outcome(NamedTuple):
    family: str
    nodes: int
    """How many were compared; 0 if the table came too near the edge of the tolerance (rule 8)."""
    problem: str | None = None


def clear_result(function, *arguments, **keywords):
    """What a naive function returns, or None if rounding might decide it."""
    results = []
    return results[0] if naive.clear(lambda: results.append(function(*arguments, **keywords))) else None


def compare(number):
    """Build table `number` with the real sizes and with shrunken ones, and compare both with the naive tree."""
    family, rng = SCHEDULE[number % len(SCHEDULE)], random.Random(number)
    data, options, repeats = family(rng)
    case = naive_case(data, options) | {"weights": (data.weights * repeats).tolist()}
    expected = clear_result(naive.build, case)
    if expected is None:
        return Outcome(family.__name__, 0)
    data = data.take(np.tile(np.arange(len(data)), repeats))
    for sizes in [{}] if repeats > 1 else [{}, random_sizes(rng), random_sizes(rng)]:
        with resized(sizes), warnings.catch_warnings(action="error", category=RuntimeWarning):
            try:
                problem = difference(ptree.build(data, options), expected)
            except Exception as error:
                problem = f"build raised {error!r}"
        if problem:
            return Outcome(family.__name__, len(expected["nodes"]), f"table {number}, {options}, {sizes}: {problem}")
    return Outcome(family.__name__, len(expected["nodes"]))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("count", type=int, help="how many tables to generate")
    parser.add_argument("--first", type=int, default=0, help="the number of the first table")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    given = parser.parse_args(arguments)

    compared, nodes, skipped, wrong = Counter(), 0, 0, 0
    with Pool(given.jobs) as pool:
        outcomes = pool.imap(compare, range(given.first, given.first + given.count), chunksize=10)
        for done, outcome in enumerate(outcomes, start=1):
            compared[outcome.family] += bool(outcome.nodes)
            nodes, skipped, wrong = nodes + outcome.nodes, skipped + (not outcome.nodes), wrong + bool(outcome.problem)
            if outcome.problem:
                print(outcome.problem, flush=True)
            if done % 1000 == 0:
                print(f"{done:,} tables, {wrong:,} differ", file=sys.stderr)
    print(f"{compared.total():,} tables compared ({nodes:,} nodes): {wrong:,} differ")
    print(", ".join(f"{count:,} {family.replace('_', ' ')}" for family, count in compared.items()))
    print(f"{skipped:,} skipped as near the edge of the tolerance")
    return int(wrong > 0 or not nodes)


if __name__ == "__main__":
    sys.exit(main())
