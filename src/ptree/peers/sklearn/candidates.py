"""scikit-learn's candidates. No row is divided, so each says which branch takes the gaps, and counts them there."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from attrs import evolve

from ptree.arrays import Indices
from ptree.peers.sklearn.floats import NO_LIMIT, can_part, last_to_go_left
from ptree.splits import thresholds
from ptree.splits.candidates import Candidates, measure
from ptree.splits.level import Level
from ptree.splits.tally import tallies
from ptree.tree.questions import ThresholdTest

LEFT, RIGHT = 0, 1


def batches(level: Level[object]) -> Iterator[Candidates]:
    """For each feature: every cut with the gaps on the right, the known against the gaps, every cut with them left."""
    with_gaps = []
    for tally in tallies(level):
        cuts = thresholds.cuts(tally)
        cuts = cuts.where(can_part(cuts.below, cuts.above))
        left_rows, right_rows = cuts.branch_rows.reshape(2, -1)
        yield _with_gaps(level, cuts, np.where(cuts.missing_rows > 0, RIGHT, larger_side(left_rows, right_rows)))
        with_gaps.append(cuts.where(cuts.missing_rows > 0))

    for name, cells in zip(level.data.features, level.data.cells, strict=True):
        has_gap = np.bincount(level.node[np.isnan(cells[level.rows])], minlength=len(level)) > 0
        if has_gap.any():
            test = ThresholdTest(name, NO_LIMIT, RIGHT)
            yield measure(level, [test if wanted else None for wanted in has_gap.tolist()])

    for cuts in with_gaps:
        yield _with_gaps(level, cuts, np.full(len(cuts), LEFT))


def larger_side(left_rows: Indices, right_rows: Indices) -> Indices:
    """Where a gap goes if the node had none: to the side with more rows, whatever they weigh."""
    return np.where(left_rows > right_rows, LEFT, RIGHT)


def _with_gaps(level: Level[object], cuts: Candidates, side: Indices) -> Candidates:
    """Cuts whose gaps all take one side."""
    each = np.arange(len(cuts))
    taker, branches, rows = side * len(cuts) + each, cuts.branches.copy(), cuts.branch_rows.copy()
    branches[:, taker] += cuts.missing
    rows[taker] += cuts.missing_rows
    names, feature, middle = level.data.features, cuts.feature, cuts.below / 2 + cuts.above / 2
    limits = cache(lambda: last_to_go_left(middle))

    def test(i: int) -> ThresholdTest:
        return ThresholdTest(names[feature.item(i)], limits().item(i), side.item(i))

    return evolve(
        cuts,
        known=cuts.known + cuts.missing,
        missing=np.zeros_like(cuts.missing),
        missing_rows=np.zeros_like(cuts.missing_rows),
        branches=branches,
        branch_rows=rows,
        maker=np.full(len(cuts), test, object),
        tag=each,
    )
