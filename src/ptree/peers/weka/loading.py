"""From J48's printout to a tree. The printout rounds thresholds and counts; the training data has them exactly."""

from bisect import bisect_left, bisect_right
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cached_property
from typing import Generic

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats
from ptree.data.dataset import Dataset, require_dataset
from ptree.errors import PtreeError
from ptree.growing import build
from ptree.growing.definition import Recursion, run
from ptree.peers.weka import pruning, settings
from ptree.peers.weka.dialect import J48
from ptree.peers.weka.printout import Printed, misfit, parse, stated_flags
from ptree.peers.weka.scoring import LEAST_STEP, SLACK
from ptree.spec.candidates import midpoint
from ptree.spec.leaves import leaf_for, split
from ptree.spec.partition import Node, partition
from ptree.spec.weights import share
from ptree.tree.nodes import Counts, Leaf, ThresholdSplit, Tree, preorder
from ptree.tree.questions import DiscreteTest, Test, ThresholdTest
from ptree.tree.schema import Discrete, L, Schema
from ptree.tree.traverse import subtrees

ROUNDING = 0.005
"""Weights are printed with two decimals."""

OTHER_RUN = "was the tree trained on other rows, or with other options?"


def load(printout: str, data: Dataset[L], options: J48 | None = None) -> Tree[L]:
    """The tree that J48 printed, with exact thresholds and counts from the `data` that it was trained on.

    A printout that does not fit the data is refused. `options` are the options of the run, and by default they are
    read from the printout. They matter only if a printed threshold could stand for several numbers. If the options
    are needed to choose the number but are not known, the printout is refused.

    >>> import ptree
    >>> data = ptree.dataset([[0.1], [1 / 3], [0.5], [0.6]], ["a", "a", "b", "b"])
    >>> load("x0 <= 0.333333: a (2.0)\\nx0 > 0.333333: b (2.0)", data).threshold
    0.3333333333333333
    """
    if not isinstance(printout, str):
        raise PtreeError(f"load needs the text that J48 printed, not a {type(printout).__name__}")
    if not isinstance(options, J48 | None):
        raise PtreeError(f"options must come from ptree.peers.weka.options, not be {options!r}")
    require_dataset(data)
    flags = stated_flags(printout)
    dialect = options or settings.options(flags or "")
    loader = _Loader(parse(printout, data.schema), dialect.prepare(data), dialect, bool(options) or flags is not None)
    recursion: Recursion[Tree[L]] = loader.load(loader.top, Node(loader.data), ())
    return run(recursion)


@frozen(eq=False, slots=False)
class _Loader(Generic[L]):
    top: Printed
    data: Dataset[L]
    dialect: J48
    is_stated: bool
    """Whether `dialect` has the options of the run, and not just the defaults."""

    def load(self, printed: Printed, node: Node[L] | None, parent: Counts) -> Recursion[Tree[L]]:
        """The builder's recursion, with the printout making the choices."""
        schema = self.data.schema
        counts = tuple(node.counts.tolist()) if node else (0.0,) * len(parent)
        if not printed.test:
            return _checked_leaf(printed, counts, schema, parent)
        if node is None:
            raise misfit(printed.line, "no row of the data reaches this split")
        position, shown, _ = printed.test
        feature = schema.features[position]
        if isinstance(feature, Discrete):
            test: Test = DiscreteTest(feature.name, tuple(zip(feature.values)))
        else:
            test = ThresholdTest(feature.name, self._threshold(printed, position, shown or 0.0, node))
        children: list[Tree[L]] = []
        for branch, part in enumerate(partition(node, test, SLACK)):
            children.append((yield self.load(printed.children[branch], part, counts)))
        return split(test, leaf_for(node), tuple(children))

    def _threshold(self, printed: Printed, feature: int, shown: float, node: Node[L]) -> float:
        """The exact threshold that prints as `shown`. Nearly always, just one training value has those six decimals."""
        values, midpoints = self._rising[feature], self.dialect.do_not_make_split_point_actual_value
        matches = values[bisect_left(values, shown, key=_as_printed) : bisect_right(values, shown, key=_as_printed)]
        if len(matches) == 1 and not midpoints:
            return float(matches[0])
        if (len(matches) or midpoints) and self.is_stated and printed.line in self._refitted:
            return self._refitted[printed.line]

        cells = self.data.cells[feature, node.rows]
        if midpoints:
            middle = _midpoint_around(shown, cells)
            matches = np.array([middle] if _as_printed(middle) == shown else [])
        if not len(matches):
            problem = f"no threshold that J48 could take for {self.data.features[feature]!r} prints as {shown}"
            raise misfit(printed.children[0].line, f"{problem}; {OTHER_RUN}")
        # Keep the matches that send the printed weight to the first branch. Take the last one not above the midpoint.
        order = cells.argsort()[: np.count_nonzero(~np.isnan(cells))]
        running = np.append(0, node.weights[order].cumsum())
        first_weight = share(running[cells[order].searchsorted(matches, side="right")], running[-1]) * node.weight
        miss = abs(first_weight - printed.children[0].weight)
        matches = matches[miss <= max(miss.min(), ROUNDING * printed.children[0].leaves)]
        may_be_raised = self.dialect.subtree_raising and not self.dialect.unpruned
        if len(matches) > 1 and may_be_raised and _has_midpoint_within(cells[order], matches[0], matches[-1]):
            fix = OTHER_RUN if self.is_stated else "give the flags of the run: load(text, data, options(flags))"
            problem = f"{shown} could stand for {matches[0].item()!r} or for {matches[-1].item()!r}"
            raise misfit(printed.children[0].line, f"{problem}; {fix}")
        return float(matches[matches.searchsorted(_midpoint_around(matches[-1], cells), side="right") - 1])

    @cached_property
    def _rising(self) -> list[Floats]:
        """Each feature's distinct values."""
        return [np.unique(cells[~np.isnan(cells)]) + 0.0 for cells in self.data.cells]

    @cached_property
    def _refitted(self) -> dict[int, float]:
        """The thresholds of ptree's own J48 tree by line number, or nothing if that tree has other tests.

        A raised subtree has more rows than it was grown on, so only growing it again shows where its midpoints were.
        """
        ours = subtrees(self.dialect.finish(build(self.data, self.dialect), self.data))
        theirs = preorder(self.top, lambda printed: [printed.children[i] for i in range(len(printed.children))])
        thresholds = {}
        for node, printed in zip(ours, theirs, strict=True):
            shown = _as_printed(node.threshold) if isinstance(node, ThresholdSplit) else None
            test = None if isinstance(node, Leaf) else (node.schema.position(node.feature), shown)
            if test != (printed.test and printed.test[:2]):
                return {}
            if isinstance(node, ThresholdSplit):
                thresholds[printed.line] = node.threshold
        return thresholds


def _checked_leaf(printed: Printed, counts: Counts, schema: Schema[L], parent: Counts) -> Leaf[L]:
    """The leaf for a node's rows, with the printed label. A label or a figure that does not fit is refused."""
    assert printed.answer
    label, weight, errors = printed.answer
    ours = pruning.labelled_leaf(counts, schema, parent or counts)
    voters = counts if ours.inherited is None else parent
    spare = SLACK * (1 + sum(parent))  # J48 prints the fragments that it drops, too
    miss = max(abs(weight - ours.weight), abs(errors - pruning.errors(counts)))
    if miss > ROUNDING + spare or voters[label] < max(voters) - spare:
        found = f"{ours.label!r} ({ours.weight:.2f}/{pruning.errors(counts):.2f})"
        raise misfit(printed.line, f"the data gives this leaf {found}; {OTHER_RUN}")
    return evolve(ours, label=schema.classes[label])


def _as_printed(number: float) -> float:
    if abs(number) == 5e-7:  # this float is just below 0.0000005, but Java rounds it up
        return 2 * number
    return float(Decimal(number).quantize(Decimal("0.000001"), ROUND_HALF_UP, Context(prec=400)))


def _midpoint_around(threshold: float, cells: Floats) -> float:
    """The midpoint of the two cells around a threshold. If one side has no cells, the threshold itself."""
    below, above = cells[cells <= threshold], cells[cells > threshold]
    return midpoint(below.max(), above.min()).item() if len(below) and len(above) else threshold


def _has_midpoint_within(rising: Floats, low: float, high: float) -> bool:
    """Do any two of these cells have a midpoint from `low` to `high`? A raised subtree may have cut there."""
    below, spare = rising[rising <= high], 4 * np.spacing(np.abs(rising).max(initial=0))
    first = rising.searchsorted(np.maximum(2 * low - below - spare, below + LEAST_STEP))
    return bool((first < rising.searchsorted(2 * high - below + spare, side="right")).any())
