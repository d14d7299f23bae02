"""The limits that are worth trying: the tightest that all of a program's trees keep to."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_FLOOR, Context
from typing import NamedTuple

import numpy as np
from attrs import evolve

from ptree.growing.textbook import gain_unit, learner
from ptree.oracle.contracts.textbook import as_scored
from ptree.oracle.diagnosing.observations import Observation, Settings
from ptree.oracle.following import follow
from ptree.oracle.loading.trees import together
from ptree.spec.options import Options
from ptree.spec.weights import total
from ptree.tree.traverse import depth, leaves

EPSILON = 1e-6
"""The limit that programs write when they mean "more than 0"."""
MOST_ROWS = 150
"""In a run, the splits of larger tables are not measured, since that is slow."""

SPLIT = "split"
"""The trait of an answer whose predictions differ, which shows that at least the root was split."""

USUAL: dict[str, Sequence[float]] = {
    "max_depth": (*range(1, 11), 15, 20),
    "min_branch_rows": (2, 3, 4, 5, 10),
    "min_split_weight": (2, 4),
    "min_gain": (EPSILON, 0.001, 0.01),
}
"""The limits that are tried for a program that shows no trees to measure."""


class Sizes(NamedTuple):
    """The figures of a split that a minimum can apply to. The branch is the second largest (rule 3.5)."""

    rows: float
    weight: float
    branch_rows: float
    branch_weight: float
    gain: float


def limits(observations: Sequence[Observation], criterion: object = None) -> Iterator[Settings]:
    """Each limit, with its roundest value first. Gains are measured under `criterion`, if one is given."""
    if not (trees := [each.tree for each in observations if each.tree]):
        yield from ({name: limit} for name, usual in USUAL.items() for limit in usual)
        # C4.5 and its ports state this one minimum twice: for a branch, and doubled for the node.
        yield from ({"min_branch_weight": least, "min_split_weight": 2 * least} for least in (1, 2, 5))
        rows = min((np.count_nonzero(each.data.weights) for each in observations if SPLIT in each.traits), default=0)
        yield from [{"min_split_rows": int(rows) - 1}] * int(rows > 2)
        return
    if len(observations) > 1 and not any(tree.children for tree in trees):
        return  # a program that never splits is broken, whatever limit would describe it
    yield {"max_depth": max(map(depth, trees))}
    # How a program treats missing values and weights is not known yet, so tables without them are measured if possible.
    plain = [
        each for each in observations if each.traits.isdisjoint(["gaps", "weights"]) and len(each.data) <= MOST_ROWS
    ]
    if splits := [sizes for each in plain or observations for sizes in _splits(each, criterion)]:
        yield from _minimums(Sizes(*np.min(splits, axis=0).tolist()))
    else:
        yield {"min_branch_weight": 2}  # C4.5's default, which leaves many small tables as one leaf
    yield {"max_leaves": max(sum(not leaf.counts or any(leaf.counts) for leaf in leaves(tree)) for tree in trees)}


def _minimums(least: Sizes) -> Iterator[Settings]:
    rows, weight, branch_rows, branch_weight = (int(each + 1e-9) for each in least[:-1])
    branches: list[Settings] = [{"min_branch_rows": branch_rows}] * (branch_rows > 1)
    branches += [{"min_branch_weight": each} for each in sorted({min(2, branch_weight), branch_weight}) if each]
    yield from branches
    yield from ({**each, "stop_at_small_branch": True} for each in branches)
    yield from [{"min_split_rows": rows - 1}] * (rows > 2)
    yield from ({"min_gain": each} for each in _round_below(least.gain))
    yield from ({"min_split_weight": each} for each in (EPSILON, weight) if each)


def _splits(observation: Observation, criterion: object) -> Iterator[Sizes]:
    if not (observation.tree and isinstance(options := observation.algorithm, Options)):
        return
    options = evolve(options, criterion=criterion or options.criterion)  # type: ignore[arg-type]  # Options checks it
    steps, (tree, data) = learner(options), together(observation.tree, observation.data)
    for visit in follow(tree, steps.prepare(data), steps):
        if (node := visit.node) and visit.test and visit.test.width > 1 and not visit.is_idle:
            table = as_scored(options, node, visit.test)
            rows, weights = np.sort(table.rows[0]), np.sort(total(table.counts[0]))
            yield Sizes(
                node.size, node.weight, rows[-2], weights[-2], steps.score(node, table).item() * gain_unit(node)
            )


def _round_below(gain: float) -> list[float]:
    """Round numbers up to a gain. A program that wants more than a round gain has a minimum just above that number.

    >>> _round_below(0.07345)
    [1e-06, 0.001, 0.001000001, 0.01, 0.010000001, 0.05, 0.050000001, 0.07, 0.073, 0.0734]
    """
    if gain <= 1e-12:
        return []
    cut_off = [Context(digits, ROUND_FLOOR).create_decimal(gain * (1 + 1e-12)) for digits in (1, 2, 3)]
    usual = [float(f"{digit}e{cut_off[0].adjusted() + shift}") for digit, shift in ((1, -1), (1, 0), (5, 0))]
    ladder = [EPSILON, *(each for least in usual for each in (least, round(least + 1e-9, 9))), *map(float, cut_off)]
    return [each for each in dict.fromkeys(ladder) if min(EPSILON, float(cut_off[0])) <= each <= gain * (1 + 1e-12)]
