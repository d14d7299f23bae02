"""Growing, pruning and prediction against the naive implementation, on as many generated tables as you like.

    python -m tests.properties.agreement 100000 --jobs 2

Table number N is the same on every run, so `--first N 1` repeats one.
"""

import argparse
import random
import sys
import traceback
import warnings
from collections import Counter
from itertools import chain
from multiprocessing import Pool
from typing import NamedTuple

import numpy as np

import ptree
from tests import naive
from tests.properties.learners import with_wrapped_steps
from tests.properties.sizes import random_sizes, resized
from tests.properties.tables import FAMILIES, other_rows
from tests.support import difference, naive_case, naive_tree

SCHEDULE = [family for family, count in FAMILIES.items() for _ in range(count)]
MOST_ROWS_TO_USE = 30
"""The trees of larger tables are only grown, since naive pruning is slow."""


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
    """Grow the tree of table `number` in every way, put it to every use, and compare each result with the naive one."""
    family, rng = SCHEDULE[number % len(SCHEDULE)], random.Random(number)
    data, options, repeats = family(rng)
    case = naive_case(data, options) | {"weights": (data.weights * repeats).tolist()}
    expected = clear_result(naive.build, case)
    if expected is None:
        return Outcome(family.__name__, 0)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        try:
            tree = ptree.build(table := data.take(np.tile(np.arange(len(data)), repeats)), options)
            problems = chain(
                [("build", difference(tree, expected))],
                other_ways_to_grow(rng, table, options, tree) if repeats == 1 else [],
                uses(rng, tree, data) if len(data) <= MOST_ROWS_TO_USE and repeats == 1 else [],
            )
            problem = next((f"{name}: {problem}" for name, problem in problems if problem), None)
        except Exception:
            problem = traceback.format_exc()
    return Outcome(family.__name__, len(expected["nodes"]), problem and f"table {number}, {options}, {problem}")


def other_ways_to_grow(rng, data, options, tree):
    """The definition, and the paths that large tables take, must give the very same tree."""
    sizes = random_sizes(rng)
    with resized(sizes):
        trees = {"grow": ptree.grow(data, options), "build": ptree.build(data, options)}
        trees["build with wrapped steps"] = ptree.build(data, with_wrapped_steps(rng, options))
    return [
        (f"{name} with {sizes}", difference(each, tree) or "in a last digit")
        for name, each in trees.items()
        if each != tree
    ]


def uses(rng, tree, data):
    """Each thing that can be done with a tree, and how its result differs from the naive one, if it does."""
    other, document = other_rows(rng, data), naive_tree(tree)
    calls = [("pre_prune", other), ("prune_reduced_error", other)]
    if tree.schema.criterion != "poisson" or other.numbers.any():
        calls.append(("recount", other))
    if not tree.schema.regression and min(data.weights.sum(), other.weights.sum()) > 2:
        calls.append(
            ("prune_error_based", rng.choice([data, other]), rng.choice([0.05, 0.25, 0.5]), rng.random() < 0.7)
        )
    for name, rows, *settings in calls:
        if expected := clear_result(getattr(naive, name), document, naive_case(rows), *settings):
            yield name, difference(getattr(ptree, name)(tree, rows, *settings), expected)

    cost = "error" if tree.schema.regression else rng.choice(["error", "error", "gini", "entropy"])
    if expected := clear_result(naive.cost_complexity_path, document, cost):
        path = ptree.cost_complexity_path(tree, cost)
        yield "the alpha path", len(path) != len(expected) and f"{path}, not {[alpha for alpha, _ in expected]}"
        for step, (alpha, pruned) in zip(path, expected, strict=True):
            yield f"the step at {alpha}", difference(step.tree, pruned)
            yield f"alpha {alpha}", difference(ptree.prune_cost_complexity(tree, alpha, cost), pruned)

    rows = [row for row in [*other.rows[:6], unseen_row(other)] if naive.clear(naive.predict, document, row)]
    for row, in_a_batch in zip(rows, ptree.predict(tree, rows), strict=True):
        answers, expected = [in_a_batch, ptree.predict_one(tree, row)], naive.predict(document, row)
        room = 1e-14 * naive.predict(sizes_only(document), row) if tree.schema.regression else 0
        agree = all(each == expected or (room and abs(each - expected) <= room) for each in answers)
        yield f"the answers for {row}", not agree and f"{answers}, not {expected}"


def unseen_row(data):
    return [
        "new" if isinstance(f, ptree.Discrete) else x for f, x in zip(data.schema.features, data.rows[0], strict=True)
    ]


def sizes_only(document):
    """A regression tree without its leaves' signs. It says how large the terms of a blended answer are."""
    return document | {"nodes": [node | {"label": abs(node.get("label", 0))} for node in document["nodes"]]}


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
