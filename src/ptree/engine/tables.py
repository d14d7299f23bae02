"""The definition's own batches of `Candidates`, for many nodes at once. A step then pays only for its own work."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.engine.candidates import Batch
from ptree.engine.choosing import batches, gains_of
from ptree.engine.columns import Columns
from ptree.engine.level import Level
from ptree.engine.missing import has_one_known_target, missing_weight
from ptree.engine.nodes import level_of
from ptree.engine.segments import begins, first_by, owners, uneven_blocks
from ptree.spec.candidates import MOST_CELLS, Candidates, midpoint, one_vs_rest_test
from ptree.spec.missing import with_missing_branch
from ptree.spec.options import Options
from ptree.spec.partition import Node
from ptree.spec.ties import reaches
from ptree.spec.weights import total
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature

MOST_FIGURES = 2**21
"""A node is tabulated only if its rows x features x classes come to no more than this. It bounds memory."""

Score = Callable[[Node[object], Candidates], Floats]


def can_tabulate(options: Options, data: Dataset[object]) -> bool:
    """Whether the engine can list the very batches that the textbook's `candidates` step lists."""
    in_subsets = options.discrete == "subset" or (options.discrete, options.criterion) == ("ordered_subset", "poisson")
    learns = options.missing_policy == "learned" and bool(np.isnan(data.cells).any())
    unknown = learns or (in_subsets and not data.schema.all_continuous) or options.criterion == "absolute_error"
    return options.reuse_continuous and not unknown


class Table:
    """The candidates of some nodes and features, in flat arrays. Batch `i` is `bounds[i]` up to `bounds[i + 1]`."""

    def __init__(self, options: Options, level: Level, nodes: Sequence[Node[object]], listed: Batch) -> None:
        self.options, self.level, self.nodes, self.listed = options, level, nodes, listed
        opens = begins(listed.node) | begins(listed.feature)
        if listed.runs:
            opens |= begins(listed.runs.order)
        figures = level.rounded(listed.sums)
        self.counts, self.missing = figures[0], missing_weight(level, listed)
        self.rows = total(self.counts) if _weights_count_rows(level) else figures[-1]
        self.residuals = figures[1] if level.moments else np.zeros_like(self.rows)
        self.score = np.zeros(len(opens))
        self.places: Indices = np.arange(len(opens))
        """By candidate: its position in `listed`, which also has the candidates that were dropped."""

        (starts,) = opens.nonzero()
        self.bounds: Indices = np.append(starts, len(opens))
        self.node, self.feature = listed.node.take(starts), listed.feature.take(starts)
        self.barred: Mask = ~level.mixed.take(self.node)
        (lacking,) = self.missing.take(starts).nonzero()
        self.barred[lacking] = has_one_known_target(level, self.node.take(lacking), self.feature.take(lacking))
        self.widths: Indices = np.full(len(starts), self.rows.shape[1])
        """By batch: its branches. The engine pads a multiway candidate with empty ones."""
        if self.rows.shape[1] > 2:
            self.widths = np.count_nonzero(self.counts.any(axis=2), axis=1)

    def only(self, wanted: Mask) -> "Table":
        """The table without the other candidates, and without the batches that are then empty."""
        (kept,), table = wanted.nonzero(), copy(self)
        vars(table).pop("_thresholds", None)
        tables = self.counts, self.rows, self.residuals
        table.counts, table.rows, table.residuals = (each.T.take(kept, axis=-1).T for each in tables)
        table.missing, table.score, table.places = self.missing[kept], self.score[kept], self.places[kept]
        bounds = kept.searchsorted(self.bounds)
        (left,) = np.diff(bounds).nonzero()
        table.bounds = np.append(bounds.take(left), len(kept))
        table.node, table.feature, table.widths = self.node[left], self.feature[left], self.widths[left]
        table.barred = self.barred[left]
        return table

    def batches(self, which: Indices) -> Iterator[Candidates]:
        """Some of the batches. They are views, so their scores are those of the table."""
        features, counts, rows, residuals = self.level.data.schema.features, self.counts, self.rows, self.residuals
        columns = self.node, self.feature, self.bounds[:-1], self.bounds[1:], self.widths, self.barred
        for node, j, start, stop, width, barred in zip(*(each.take(which).tolist() for each in columns), strict=True):
            own, test = slice(start, stop), partial(self._test, self.nodes[node], features[j], range(start, stop))
            part = own if width == rows.shape[1] else (own, slice(width))
            tables = counts[part], rows[part], residuals[part]
            yield Candidates(features[j].name, test, *tables, self.missing[own], barred, self.score[own])

    def score_by_gain(self) -> None:
        """Fill in the scores of the textbook's `score` step."""
        node = self.listed.node.take(self.places)
        self.score[:] = gains_of(self.options, self.level, node, self.counts, self.missing, self.residuals)

    def score_by(self, score: Score) -> None:
        """Fill in the scores of a learner's own step. An answer that is not a number for each candidate becomes NaN."""
        for node, batch in zip(self.node.tolist(), self.batches(np.arange(len(self.node))), strict=True):
            answer = np.asarray(score(self.nodes[node], batch))
            batch.score[:] = answer if answer.shape == batch.score.shape and answer.dtype.kind in "biuf" else np.nan

    @property
    def highest(self) -> Floats:
        """By batch: its highest score, once the scores are filled in."""
        return np.maximum.reduceat(self.score, self.bounds[:-1])

    def _test(self, node: Node[object], feature: Feature, batch: range, i: int) -> Test:
        """The test of a batch's candidate, as the definition makes it."""
        test: Test
        if not isinstance(feature, Discrete):
            test = ThresholdTest(feature.name, self._thresholds.item(batch[i]))
        elif self.listed.test:
            test = self.listed.test(self.places.item(batch[i]))
        else:
            test = one_vs_rest_test(feature, int(self.listed.low.item(self.places.item(batch[i]))))
        return with_missing_branch(self.options.missing_policy, node, test)

    @cached_property
    def _thresholds(self) -> Floats:
        return midpoint(self.listed.low.take(self.places), self.listed.high.take(self.places))


def scored_batches(
    options: Options, columns: Columns, nodes: Sequence[Node[object]], score: Score | None, leaders_only: bool
) -> Iterator[list[Candidates] | None]:
    """What `definition.scored` gives for each node, under a learner's own `score` or else the textbook's.

    It is `None` for a node that is left to the definition: a large one, or one with a score that is not a number.
    With `leaders_only`, a batch is left out if none of its candidates ties with the best that compete (rule 5.1).
    """
    for count, tables in _tabulated(options, columns, nodes, score):
        if tables is None:
            yield from [None] * count
            continue
        faulty = {node for table in tables for node in table.node[np.isnan(table.highest)].tolist()}
        allowed = [table if (wanted := table.score > -np.inf).all() else table.only(wanted) for table in tables]
        found = _by_node(allowed, count, _leaders(allowed, count) if leaders_only else None)
        yield from (None if node in faulty else own for node, own in enumerate(found))


class Shortened(NamedTuple):
    """The candidates of one node under the textbook's `score`, with the long batches cut short."""

    batches: tuple[Candidates, ...]
    leaders: tuple[Candidates, ...]
    """The batches with a candidate that ties with the best that compete. They keep every such candidate."""
    counts: dict[str, int]
    """How many candidates each feature had."""


def shortened(
    options: Options, columns: Columns, nodes: Sequence[Node[object]], long: int, few: int
) -> Iterator[Shortened | None]:
    """For each node that is not too large: its batches, of which those longer than `long` keep their `few` best."""
    for count, tables in _tabulated(options, columns, nodes, None):
        if tables is None:
            yield from [None] * count
            continue
        counts, leaders = np.zeros((count, len(columns.data.cells)), np.intp), _leaders(tables, count)
        short = []
        for table, leads in zip(tables, leaders, strict=True):
            sizes = np.diff(table.bounds)
            np.add.at(counts, (table.node, table.feature), sizes)
            tied = reaches(table.score, np.where(leads, table.highest, np.inf).repeat(sizes))
            short.append(table.only(tied | (sizes <= long).repeat(sizes) | _best_few(table, few)))
        found = zip(_by_node(short, count, None), _by_node(short, count, leaders), counts.tolist(), strict=True)
        for kept, leading, own in found:
            yield Shortened(tuple(kept), tuple(leading), dict(zip(columns.data.features, own, strict=True)))


def _tabulated(
    options: Options, columns: Columns, nodes: Sequence[Node[object]], score: Score | None
) -> Iterator[tuple[int, list[Table] | None]]:
    """The nodes in groups: how many there are, and their scored tables.

    Large nodes get none. The definition is quick on a large node, and holds only one of its batches at a time.
    """
    sizes, width = np.array([len(node.rows) for node in nodes]), len(columns.data.cells) * (columns.classes + 2)
    is_small = (sizes * (columns.classes + 2) <= MOST_CELLS) & (sizes * width <= MOST_FIGURES)
    start = 0
    for small, run in groupby(is_small.tolist()):
        own = slice(start, start := start + len(list(run)))
        for block in uneven_blocks(sizes[own] * width // 2):
            group = nodes[own][block]
            yield len(group), _tables(options, columns, group, score) if small else None


def _tables(options: Options, columns: Columns, nodes: Sequence[Node[object]], score: Score | None) -> list[Table]:
    level = level_of(columns, nodes)
    if not _weights_count_rows(level):
        level.count_rows()
    tables = [Table(options, level, nodes, listed) for listed in batches(level, options, screened=False)]
    if options.restricts_branches:
        tables = [table.only(options.allows(table.counts, table.rows)) for table in tables]
    for table in tables:
        if score:
            table.score_by(score)
        else:
            table.score_by_gain()
    return tables


def _weights_count_rows(level: Level) -> bool:
    return level.full is None and level.digits.places is None


def _leaders(tables: list[Table], count: int) -> list[Mask]:
    """For each table, by batch: whether a candidate ties with the best that compete at its node, or beats them."""
    best, highest = np.full(count, -np.inf), [table.highest for table in tables]
    for table, own in zip(tables, highest, strict=True):
        np.maximum.at(best, table.node[~table.barred], own[~table.barred])
    return [reaches(own, best.take(table.node)) for table, own in zip(tables, highest, strict=True)]


def _best_few(table: Table, few: int) -> Mask:
    """The best candidates of each batch. Of those that are equal to 12 places, the first ones are taken."""
    left, sizes = table.score.round(12), np.diff(table.bounds)
    batch = owners(sizes)
    for _ in range(few):
        left[first_by(batch, left == np.maximum.reduceat(left, table.bounds[:-1]).repeat(sizes))] = -np.inf
    taken: Mask = left == -np.inf
    return taken


def _by_node(tables: list[Table], count: int, wanted: list[Mask] | None) -> list[list[Candidates]]:
    """The batches of each node in tie order, or only the wanted ones."""
    found: list[list[tuple[int, Candidates]]] = [[] for _ in range(count)]
    for i, table in enumerate(tables):
        which = np.arange(len(table.node)) if wanted is None else wanted[i].nonzero()[0]
        places = table.node.take(which).tolist(), table.feature.take(which).tolist()
        for node, feature, batch in zip(*places, table.batches(which), strict=True):
            found[node].append((feature, batch))
    return [[batch for _, batch in sorted(own, key=itemgetter(0))] for own in found]
