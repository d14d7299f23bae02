"""Cases in which a choice is close: ties, near ties, scores that disagree, and limits that are just met or missed."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from ptree import ID3, Options, Value
from ptree.conformance.cases import LIMITS, Case, Row
from ptree.conformance.generating.margins import at_root, gains, rounded, steps
from ptree.conformance.generating.tables import Draw
from ptree.growing.textbook import gain_unit
from ptree.spec.candidates import measure
from ptree.spec.gain import entropy, gain, gain_ratio, gini

TRIES = 30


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
    missing = (
        [Row((None,), other, here + there)] if draw.chance(0.5, "weights") else [Row((None,), other)] * (here + there)
    )
    return draw.case(rows + missing)


def zero_gain(draw: Draw) -> Case:
    """XOR."""
    first, second = draw.pool(2), draw.pool(2)
    return draw.case([Row((first[i], second[j]), "ab"[i ^ j]) for i in (0, 1) for j in (0, 1)])


def nudged(draw: Draw) -> Case:
    """An exact tie, broken by changing one weight by less than float32 or a usual epsilon can see."""
    with_missing = [tied_labels] * 2 if draw.offer.has("gaps") else []
    make = draw.random.choice([*[tied_splits] * 4, zero_gain, *with_missing])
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
    counts = np.stack([first.T, totals - first.T], axis=1).astype(np.float64)
    none = np.zeros(len(counts))
    score = gain(counts, none, gini if criterion in ("gini", "squared_error") else entropy)
    score = gain_ratio(score, counts, none) if criterion == "gain_ratio" else score
    order = score.round(12).argsort(kind="stable")  # rounded, so that every platform finds the same pair
    leads = np.diff(score[order]).round(12)
    nearest = int(np.where(leads >= 1e-10, leads, np.inf).argmin())

    columns = []
    for counts in random.sample(first.T[order[nearest : nearest + 2]].tolist(), 2):
        low, high = draw.pool(2)
        parts = ([low] * count + [high] * (total - count) for count, total in zip(counts, totals.tolist(), strict=True))
        columns.append([cell for part in parts for cell in random.sample(part, len(part))])
    labels = "a" * totals[0] + "b" * totals[1]
    return draw.case([Row(cells, label) for cells, label in zip(zip(*columns, strict=True), labels, strict=True)])


def uneven_offers(draw: Draw) -> Case:
    """If one can be found, a table whose root has its best ratio and its best gain in different splits."""
    by_ratio = isinstance(draw.options, Options) and draw.options.criterion == "gain_ratio"
    despite_filter = draw.chance(0.6)
    for _ in range(TRIES):
        case = _columns_of_all_sorts(draw)
        if not by_ratio or _ratio_overrules_gain(case, despite_filter):
            break
    return case


def _ratio_overrules_gain(case: Case, despite_filter: bool) -> bool:
    root = at_root(case)
    if not root.choice:
        return False
    ratios = np.hstack([gain_ratio(each.score, each.counts, each.missing) for each in root.batches])
    taken = root.choice.score if despite_filter else gains(root)[ratios.round(9).argmax()]
    return bool(taken < gains(root).max() - 1e-9)


def _columns_of_all_sorts(draw: Draw) -> Case:
    """Fine ones, lopsided ones, and ones that offer nothing."""
    random, labels = draw.random, [*"ab", *draw.random.choices("ab", k=draw.random.randint(3, 9))]

    def column(kind: str) -> Sequence[Value | None]:
        pool = draw.pool(random.randint(3, 6) if kind == "fine" else 2)
        if kind == "lopsided":
            return random.sample([pool[0], *[pool[1]] * (len(labels) - 1)], len(labels))
        if kind == "idle" and draw.chance(0.6, "gaps"):  # known in one class only (rule 7.5)
            return [random.choice(pool) if label == "a" else None for label in labels]
        if kind == "even" and draw.chance(0.7, "gaps"):
            return random.choices([*pool, *pool, None], k=len(labels))
        return [pool[0]] * len(labels) if kind == "idle" else random.choices(pool, k=len(labels))

    kinds = ["fine", "lopsided", *random.choices(["idle", "idle", "fine", "even", "even"], k=random.randint(0, 2))]
    columns = map(column, random.sample(kinds, len(kinds)))
    return draw.case([Row(cells, label) for cells, label in zip(zip(*columns, strict=True), labels, strict=True)])


def at_a_limit(draw: Draw) -> Case:
    """Each limit is a figure that some node of the unlimited tree really has."""
    random = draw.random
    case = uneven_offers(draw) if draw.chance(0.35) else draw.table((4, 16), (1, 3), (2, 5), gaps=0.5, weights=0.5)
    assert isinstance(case.options, Options)
    options = drawn = case.options
    figures: dict[str, list[float]] = {name: [] for name in LIMITS}
    seen = sorted(steps(case), key=lambda step: step.node.depth)
    figures["max_depth"] += sorted({node.depth for node, _, choice in seen if choice})
    for node, _, choice in seen:
        figures["min_split_rows"] += [node.size] * (node.size > 1 and node.depth in figures["max_depth"])
        if choice:
            figures["min_branch_weight"] += filter(None, measure(node, choice.test).counts[0].sum(axis=1).tolist())
            figures["min_gain"] += [rounded(choice.score, gain_unit(node))] * (choice.score > 1e-6)

    free = [name for name in LIMITS if getattr(options, name) == getattr(ID3, name) and figures[name]]
    subtle = [name for name in free if name in ("min_branch_weight", "min_gain")]
    for name in dict.fromkeys(random.choices(free + subtle, k=random.choice([1, 1, 1, 2])) if free else ()):
        figure = figures[name][0] if name == "min_gain" and draw.chance(0.5) else random.choice(figures[name])
        if name == "min_gain":
            figure += random.choice([0, 1e-8]) * gain_unit(seen[0].node)
        elif name == "min_split_rows":
            figure = max(1, round(figure) - random.choice([0, 1]))
        elif name == "min_branch_weight":
            figure = random.choice([figure, figure * (1 + 1e-7), int(figure) + 1, 2])
        options = evolve(options, **{name: figure})  # type: ignore[arg-type]
    if "min_gain" in free and (least := _gain_passed_over(case)) and draw.chance(0.8):
        options = evolve(drawn, min_gain=least)
    return evolve(case, options=options)


def _gain_passed_over(case: Case) -> float | None:
    """A `min_gain` that the root's chosen split misses and another meets, which must not be tried (rule 7.6)."""
    root = at_root(case)
    if root.choice and (highest := float(gains(root).max())) - root.choice.score > 1e-3:
        return round((root.choice.score + highest) / 2, 6)
    return None
