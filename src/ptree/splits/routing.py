"""Which branch a value takes, for many values and tests at once. Training and prediction both ask here."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices
from ptree.errors import PtreeError
from ptree.tree.schema import Continuous, Discrete, Schema
from ptree.tree.tests import NO_BRANCH, DiscreteTest, Test, ThresholdTest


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
    others: Indices
    """The branch of the values that a discrete test does not list."""
    first_key: Indices
    """A discrete test finds the value with code `c` under `first_key + c` in `keys`; -1 for a threshold."""
    value_count: Indices
    keys: Indices
    """Not by test: the listed values of all the tests, sorted. `listed` has their branches."""
    listed: Indices

    def branches(self, tests: Indices, cells: Floats) -> Indices:
        """The branch that each cell takes at its test, or `NO_BRANCH` if its row is to be divided."""
        branch = (cells > self.threshold.take(tests)).astype(np.intp)
        if len(self.keys) > 1:
            (at,) = (cells < self.value_count.take(tests)).nonzero()
            at = at[self.first_key[tests[at]] >= 0]
            branch[self.first_key.take(tests) >= 0] = NO_BRANCH  # stays so for a value that training never saw
            wanted = self.first_key[tests[at]] + cells[at].astype(np.intp)
            found = self.keys.searchsorted(wanted)
            branch[at] = np.where(self.keys[found] == wanted, self.listed[found], self.others[tests[at]])
        (lost,) = (np.isnan(cells) | (branch == NO_BRANCH)).nonzero()
        branch[lost] = self.missing[tests[lost]]
        return branch


def routes(tests: Sequence[Test | None], schema: Schema[object]) -> Routes:
    """Tests as arrays. `None` stands for a leaf."""
    continuous = {each.name: j for j, each in enumerate(schema.features) if isinstance(each, Continuous)}
    lookup = _Lookup(schema)
    feature, width, threshold = [0] * len(tests), [0] * len(tests), [np.nan] * len(tests)
    missing, others, first_key, value_count = np.full((4, len(tests)), NO_BRANCH)
    for i, test in enumerate(tests):
        if test is None:
            continue
        if isinstance(test, ThresholdTest):
            if test.feature not in continuous:
                raise PtreeError(f"feature {schema[test.feature].name!r} is discrete, so it takes no threshold")
            feature[i], width[i], threshold[i] = continuous[test.feature], 2, test.threshold
        else:
            feature[i], width[i] = schema.position(test.feature), test.width
            others[i], first_key[i], value_count[i] = lookup.add(test)
        if test.missing is not None:
            missing[i] = test.missing
    keys, listed = np.array([*sorted(lookup.branches.items()), (lookup.next_key, NO_BRANCH)], np.intp).T.copy()
    arrays = np.array(feature, np.intp), np.array(width, np.intp), np.array(threshold, np.float64)
    return Routes(*arrays, missing, others, first_key, value_count, keys, listed)


class _Lookup:
    """Collects the values that discrete tests list. Equal tests share their entries."""

    def __init__(self, schema: Schema[object]) -> None:
        self.schema = schema
        self.branches: dict[int, int] = {}
        self.next_key = 0
        self.added: dict[tuple[str, object], tuple[int, int, int]] = {}

    def add(self, test: DiscreteTest) -> tuple[int, int, int]:
        if known := self.added.get((test.feature, test.values)):
            return known
        feature = self.schema[test.feature]
        if not isinstance(feature, Discrete):
            raise PtreeError(f"feature {test.feature!r} is continuous, so it needs a threshold")
        for branch, group in enumerate(test.values):
            self.branches.update((self.next_key + feature.code(value), branch) for value in group or ())
        others = test.values.index(None) if None in test.values else NO_BRANCH
        self.added[test.feature, test.values] = entry = others, self.next_key, len(feature.values)
        self.next_key += len(feature.values)
        return entry
