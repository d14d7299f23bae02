"""The checks of an audit, a depth at a time. They follow the tree's own choices, so one fault hides no other."""

from collections.abc import Iterator
from numbers import Real
from typing import TypeAlias, cast

import numpy as np
from attrs import frozen

from ptree.data.labelled import Dataset
from ptree.errors import PtreeError
from ptree.growing.dialect import Dialect, Stop
from ptree.oracle import faults, words
from ptree.oracle.contest import NONE, Contest, contest
from ptree.oracle.findings import Finding, Reading
from ptree.oracle.following import Partition, Stage, Visit, follow
from ptree.oracle.leeway import Seen, readings
from ptree.splits.partition import partition
from ptree.ties import TOLERANCE
from ptree.tree.nodes import DiscreteSplit, Leaf, Tree, shares
from ptree.tree.questions import DiscreteTest, Test

COUNT_TOLERANCE = 1e-9
"""Relative. Other programs add fragments of rows one by one, with a rounding error each time (rule A4)."""


Remark: TypeAlias = Finding | Seen


@frozen
class Judge:
    """A dialect, and how strictly to hold a tree to it."""

    dialect: Dialect
    canonical: bool = False
    allow_early_leaves: bool = False
    tolerance: float = TOLERANCE
    divide: Partition = partition

    def __attrs_post_init__(self) -> None:
        given: object = self.tolerance
        if not isinstance(given, Real) or not TOLERANCE <= float(given) < 1:
            raise PtreeError(f"tolerance must be a number from {TOLERANCE} up to 1, not {given!r}")

    def remarks(self, tree: Tree[object], data: Dataset[object]) -> Iterator[Remark]:
        """All that there is to say, from the root down. The data must have been prepared by the dialect."""
        for stage in follow(tree, data, self.dialect, self.divide):
            for remarks in self.choices(stage), self.labels(stage), self.counts(stage):
                yield from map(self._strictly, remarks) if self.canonical else remarks

    def choices(self, stage: Stage) -> Iterator[Remark]:
        """Whether each node should be a split, and whether its test is a best one."""
        judged = [True] * len(stage.open)
        for visit in stage.visits:
            if visit.stop and visit.tree.children and not any(visit.node.counts):
                yield faults.should_be_leaf(visit, visit.stop)
        for i, visit in enumerate(stage.open):
            if visit.stop and (excuse := self.dialect.excuse(visit.node, visit.stop)):
                yield Seen(Reading.OPTIONAL_SPLIT, visit, Stop(visit.stop.rule, excuse))
            elif visit.stop:
                judged[i] = False
                yield faults.should_be_leaf(visit, visit.stop)
            if isinstance(visit.tree, DiscreteSplit) and faults.lacks_branches(visit, stage.tests[i]):
                yield faults.missing_branch(visit, cast(DiscreteTest, stage.tests[i]))
        if not any(judged):
            return

        # Those that might win settle nearly every node. Only the others need all their candidates scored.
        quick = contest(self.dialect, stage.level, stage.tests, stage.present, self.tolerance, complete=False)
        for i, stop in self.dialect.objections(stage.level, quick.taken):
            yield faults.finding("objection", stage.open[i], stop.rule, f"this split is wrong, because {stop.reason}")
        doubtful = []
        for i, (visit, test) in enumerate(zip(stage.open, stage.tests, strict=True)):
            if not judged[i] or quick.same[i]:
                continue
            if test is None:
                yield from self._leaf(visit, quick, i)
            elif quick.allows(i):
                yield from readings(visit, test, stage.present[i], quick, i)
            else:
                doubtful.append(i)
        if doubtful:
            tests, present = [stage.tests[i] for i in doubtful], [stage.present[i] for i in doubtful]
            level = stage.level.select(np.array(doubtful))
            full = contest(self.dialect, level, tests, present, self.tolerance, complete=True)
            for j, i in enumerate(doubtful):
                visit, test = stage.open[i], cast(Test, tests[j])
                yield from (
                    readings(visit, test, present[j], full, j)
                    if full.allows(j)
                    else faults.of_split(visit, test, full, j)
                )

    def _leaf(self, visit: Visit, rivals: Contest, i: int) -> Iterator[Remark]:
        stop, best = rivals.may_stop(i), rivals.best(i)
        if best == NONE or (stop and rivals.winner[i] == NONE):
            return
        if stop:
            yield Seen(Reading.OPTIONAL_LEAF, visit, stop)
        elif self.allow_early_leaves or self.dialect.prunes:
            yield Seen(Reading.EARLY_LEAF, visit)
        else:
            score, test = rivals.scores.item(best), words.name(rivals.test(best), visit.node.schema)
            message = f"this leaf should be split: {test} has {self.dialect.score_name} {words.figure(score)}"
            yield faults.finding("should_split", visit, "7", message, best=score)

    def labels(self, stage: Stage) -> Iterator[Remark]:
        """A label is a heaviest class: of the leaf's rows or, if it has none, of its parent's."""
        for visit in stage.visits:
            leaf, node = visit.tree, visit.node
            if not isinstance(leaf, Leaf):
                continue
            schema, empty = node.schema, not any(node.counts)
            counts = node.parent if empty else node.counts
            right = self.dialect.label(node)
            if leaf.label != schema.classes[right]:
                own = counts[schema.classes.index(leaf.label)] if leaf.label in schema.classes else 0
                if own and own >= max(counts) * (1 - self.tolerance):
                    yield Seen(Reading.LABEL_TIE, visit)
                else:
                    yield faults.wrong_label(visit, leaf.label, schema.classes[right], counts, empty)
            if empty and leaf.inherited and not self._agree([leaf.inherited], [shares(counts)])[0]:
                theirs, ours = faults.lists_apart(leaf.inherited, shares(counts), schema)
                message = f"this empty leaf's probabilities are {theirs}, but its parent's are {ours}"
                yield faults.finding("wrong_counts", visit, "7.8", message, leaf.inherited, shares(counts))

    def counts(self, stage: Stage) -> Iterator[Remark]:
        """Counts, where the tree has any, are the weights of the rows that come (rule A4)."""
        counted = [visit for visit in stage.visits if visit.tree.counts]
        yield from (Seen(Reading.NO_COUNTS, visit) for visit in stage.visits if not visit.tree.counts)
        unequal = [visit for visit in counted if visit.tree.counts != visit.node.counts]
        agree = self._agree([visit.tree.counts for visit in unequal], [visit.node.counts for visit in unequal])
        for visit in (visit for visit, right in zip(unequal, agree, strict=True) if not right):
            theirs, ours = faults.lists_apart(visit.tree.counts, visit.node.counts, visit.node.schema)
            message = f"the counts are {theirs}, but the rows that come here weigh {ours}"
            yield faults.finding("wrong_counts", visit, "6", message, visit.tree.counts, visit.node.counts)

    def _agree(self, theirs: list[tuple[float, ...]], ours: list[tuple[float, ...]]) -> list[bool]:
        if not theirs:
            return []
        if any(len(each) != len(ours[0]) for each in theirs):
            raise PtreeError(f"each node's counts must be empty or have one weight for each of {len(ours[0])} classes")
        tolerance = np.full(len(ours), max(self.tolerance, COUNT_TOLERANCE))
        return list(self.dialect.counts_agree(np.array(theirs, float).T, np.array(ours).T, tolerance).tolist())

    def _strictly(self, remark: Remark) -> Remark:
        """Under `canonical`, a reading is a fault (rule A14)."""
        if isinstance(remark, Finding) or remark.reading in (Reading.NO_COUNTS, Reading.EARLY_LEAF):
            return remark
        if remark.reading is Reading.OPTIONAL_LEAF and (self.allow_early_leaves or self.dialect.prunes):
            return remark
        _, rule, what = remark.reading.value
        message, schema = f"right, but not ptree's own tree: {what}", remark.visit.node.schema
        if remark.tests:
            theirs, ours = (words.in_full(test, schema) for test in remark.tests)
            return faults.finding(
                "not_canonical", remark.visit, rule, f"{message} ({theirs}; ptree has {ours})", *remark.tests
            )
        return faults.finding("not_canonical", remark.visit, remark.because.rule if remark.because else rule, message)
