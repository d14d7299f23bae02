"""Which branch a value takes, for many values and tests at once. Training and prediction both ask here."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices
from ptree.errors import PtreeError
from ptree.tree.questions import NO_BRANCH, DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Continuous, Discrete, Schema


@frozen(eq=False)
class Routes:
    """A list of tests as arrays, each with one element for each test."""

    feature: Indices
    width: Indices
    """The number of branches; 0 where there is no test."""
    threshold: Floats
    """NaN for a discrete test."""
    missing: Indices
    """The branch of a gap, or `NO_BRANCH` if it is divided."""
    window: Floats
    """For a discrete test: its feature's number of values, and the shift, low and high that find a code in `table`."""
    table: Indices
    """Not by test: for each discrete test, the branches of the codes from its first listed value to its last, between
    two copies of the branch of all the others. So one value against thousands takes three places."""

    def branches(self, tests: Indices, cells: Floats) -> Indices:
        """The branch that each cell takes at its test, or `NO_BRANCH` if its row is to be divided."""
        branch = (cells > self.threshold.take(tests)).astype(np.intp)
        lost = np.isnan(cells)
        if len(self.table) > 1:
            value_count, place, low, high = self.window.take(tests, axis=0).T
            place = np.fmax(cells + place, low)
            branch += self.table.take(np.minimum(place, high, out=place).astype(np.intp))
            lost |= (cells >= value_count) | (branch == NO_BRANCH)  # a value never seen, or in no group
        (at,) = lost.nonzero()
        if len(at):
            branch[at] = self.missing[tests[at]]
        return branch


def routes(tests: Sequence[Test | None], schema: Schema[object]) -> Routes:
    """Tests as arrays. `None` stands for a leaf, where every cell takes branch 0."""
    size, features, positions = len(tests), schema.features, schema.positions
    feature, width, threshold, missing = [0] * size, [0] * size, [np.nan] * size, [0] * size
    kind, kinds = [0] * size, dict[tuple[str, object], int]()
    windows, table = [(np.inf, 0.0, 0.0, 0.0)], [0]  # all that a threshold finds in the table is 0
    for i, test in enumerate(tests):
        if test is None:
            continue
        feature[i] = positions[test.feature] if test.feature in positions else schema.position(test.feature)
        if isinstance(test, ThresholdTest):
            if not isinstance(features[feature[i]], Continuous):
                raise PtreeError(f"feature {test.feature!r} is discrete, so it takes no threshold")
            width[i], threshold[i] = 2, test.threshold
        else:
            width[i], kind[i] = len(test.values), kinds.setdefault((test.feature, test.values), len(windows))
            if kind[i] == len(windows):
                windows.append(_add_to(table, test, schema))
        missing[i] = NO_BRANCH if test.missing is None else test.missing
    by_test = np.array([feature, width, missing], np.intp)
    window = np.array(windows).take(kind, axis=0) if kinds else np.empty((0, 4))
    return Routes(by_test[0], by_test[1], np.array(threshold, np.float64), by_test[2], window, np.array(table, np.intp))


def _add_to(table: list[int], test: DiscreteTest, schema: Schema[object]) -> tuple[float, float, float, float]:
    feature = schema[test.feature]
    if not isinstance(feature, Discrete):
        raise PtreeError(f"feature {test.feature!r} is continuous, so it needs a threshold")
    listed = {feature.code(value): branch for branch, group in enumerate(test.values) for value in group or ()}
    others = test.values.index(None) if None in test.values else NO_BRANCH
    low, before = len(table), min(listed, default=0) - 1
    table += [listed.get(code, others) for code in range(before, max(listed, default=0) + 2)]
    return len(feature.values), low - before, low, len(table) - 1
