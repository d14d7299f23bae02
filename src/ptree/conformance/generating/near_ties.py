"""Tables on which the right choice wins by a hair, or ties exactly in a way that rounding can spoil."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
from attrs import evolve

from ptree import entropy, gini
from ptree.arrays import Floats
from ptree.conformance.cases import Case, Row
from ptree.conformance.generating.tables import Draw
from ptree.growing import Options


def tied_splits(draw: Draw) -> Case:
    """Each column is the first one shuffled within each class, so their scores tie, but are added up differently."""
    random, pool, labels = draw.random, draw.pool(draw.random.randint(2, 4)), draw.labels((2, 3))
    weight, rows = 0.1 if draw.chance(0.3, "weights") else 1, []
    width = random.randint(2, 3)
    renamings = [
        random.sample(pool, len(pool)) if isinstance(pool[0], str) else pool[:: random.choice([1, -1])]
        for _ in range(width)
    ]
    for label in labels:
        codes = random.choices(range(len(pool)), k=random.randint(2, 4))
        columns = [[values[code] for code in random.sample(codes, len(codes))] for values in renamings]
        rows += [Row(cells, label, weight) for cells in zip(*columns, strict=True)]
    return draw.case(rows)


def tied_labels(draw: Draw) -> Case:
    """One branch's rows are all of one class, and the fragments that it gets weigh just as much."""
    first, second = draw.pool(2)
    here, there = draw.random.choice([(2, 1), (1, 2), (2, 1), (1, 2), (1, 5), (3, 4)])
    mine, other = draw.random.sample("ab", 2)
    rows = [Row((first,), mine)] * here + [Row((second,), other)] * there
    gaps = (
        [Row((None,), other, here + there)] if draw.chance(0.5, "weights") else [Row((None,), other)] * (here + there)
    )
    return draw.case(rows + gaps)


def zero_gain(draw: Draw) -> Case:
    """XOR."""
    first, second = draw.pool(2), draw.pool(2)
    return draw.case([Row((first[i], second[j]), "ab"[i ^ j]) for i in (0, 1) for j in (0, 1)])


def nudged(draw: Draw) -> Case:
    """An exact tie, broken by changing one weight by less than float32 or a usual epsilon can see."""
    gappy = [tied_labels] * 2 if draw.offer.has("gaps") else []
    make = draw.random.choice([*[tied_splits] * 4, zero_gain, *gappy])
    case = make(draw)
    # A gain that starts at 0 grows with the square of the change.
    exponent = draw.random.choice([2, 3, 4] if make is zero_gain else [5, 6, 7, 8, 8, 9])
    first, *rest = case.rows
    weight = first.weight * (1 + draw.random.choice([1, -1]) * 10.0**-exponent)
    return evolve(case, rows=(evolve(first, weight=weight), *rest))


def close_counts(draw: Draw) -> Case:
    """No weights: of all the two-way splits of some rows, two whose scores are nearest without being tied."""
    random, criterion = draw.random, draw.options.criterion if isinstance(draw.options, Options) else "gain"
    totals = np.array([random.randint(30, 70), random.randint(30, 70)])
    first = np.indices(totals + 1).reshape(2, -1)[:, 1:-1]
    second, impurities = totals[:, None] - first, _impurities(gini if criterion == "gini" else entropy)
    remainder = sum(side.sum(axis=0) * impurities[*side] for side in (first, second)) / totals.sum()
    score = impurities[*totals] - remainder
    if criterion == "gain_ratio":
        sizes = range(totals.sum() + 1)
        score /= np.array([entropy([size, sizes[-1] - size]) for size in sizes])[first.sum(axis=0)]
    order = score.round(12).argsort(kind="stable")  # rounded, so that every platform finds the same pair
    steps = np.diff(score[order]).round(12)
    nearest = int(np.where(steps >= 1e-10, steps, np.inf).argmin())

    columns = []
    for counts in random.sample(first.T[order[nearest : nearest + 2]].tolist(), 2):
        low, high = draw.pool(2)
        parts = ([low] * count + [high] * (total - count) for count, total in zip(counts, totals.tolist(), strict=True))
        columns.append([cell for part in parts for cell in random.sample(part, len(part))])
    labels = "a" * totals[0] + "b" * totals[1]
    return draw.case([Row(cells, label) for cells, label in zip(zip(*columns, strict=True), labels, strict=True)])


@cache
def _impurities(impurity: Callable[[Iterable[float]], float]) -> Floats:
    """For every two counts up to 70."""
    return np.array([[impurity([a, b]) for b in range(71)] for a in range(71)])
