"""The definition's own batches of `Candidates`, for many nodes at once. A step then pays only for its own work."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.engine.candidates import Batch
from ptree.engine.choosing import batches, gains_of
from ptree.engine.columns import Columns
from ptree.engine.level import Level
from ptree.engine.missing import has_one_known_target, missing_weight
from ptree.engine.nodes import level_of
from ptree.engine.segments import begins, uneven_blocks
from ptree.spec.candidates import MOST_CELLS, Candidates, midpoint, one_vs_rest_test
from ptree.spec.missing import with_missing_branch
from ptree.spec.options import Options
from ptree.spec.partition import Node
from ptree.spec.ties import reaches
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Discrete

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
        figures, self.missing = [*level.rounded(listed.sums)], missing_weight(level, listed)
        self.places: Indices = np.arange(len(opens))
        """By candidate: its position in `listed`, which also has the candidates that a minimum rules out."""
        if options.restricts_branches:
            (self.places,) = options.allows(figures[0], figures[-1]).nonzero()
            figures = [each.T.take(self.places, axis=-1).T for each in figures]
            self.missing, opens = self.missing.take(self.places), begins(opens.cumsum().take(self.places))
        self.counts, self.rows = figures[0], figures[-1]
        self.residuals = figures[1] if level.moments else np.zeros_like(self.rows)
        self.score = np.zeros(len(opens))

        (starts,) = opens.nonzero()
        self.bounds = np.append(starts, len(opens))
        self.node, self.feature = (each.take(self.places.take(starts)) for each in (listed.node, listed.feature))
        self.barred: Mask = ~level.mixed.take(self.node)
        (lacking,) = self.missing.take(starts).nonzero()
        self.barred[lacking] = has_one_known_target(level, self.node.take(lacking), self.feature.take(lacking))
        self.widths: Indices = np.full(len(starts), self.rows.shape[1])
        """By batch: its branches. The engine pads a multiway candidate with empty ones."""
        if self.rows.shape[1] > 2:
            self.widths = np.count_nonzero(self.counts.any(axis=2), axis=1)

    def batches(self, which: Indices) -> Iterator[Candidates]:
        """Some of the batches. They are views, so their scores are those of the table."""
        names, counts, rows, residuals = self.level.data.features, self.counts, self.rows, self.residuals
        columns = self.feature, self.bounds[:-1], self.bounds[1:], self.widths, self.barred
        for feature, start, stop, width, barred in zip(*(each.take(which).tolist() for each in columns), strict=True):
            own = slice(start, stop)
            part = own if width == rows.shape[1] else (own, slice(width))
            test = partial(self._test_in, range(start, stop))
            yield Candidates(
                names[feature],
                test,
                counts[part],
                rows[part],
                residuals[part],
                self.missing[own],
                barred,
                self.score[own],
            )

    def score_by_gain(self) -> None:
        """Fill in the scores of the textbook's `score` step."""
        node = self.listed.node.take(self.places)
        self.score[:] = gains_of(self.options, self.level, node, self.counts, self.missing, self.residuals)

    def score_by(self, score: Score) -> None:
        """Fill in the scores of a learner's own step. An answer that is not a number for each candidate becomes NaN."""
        for node, batch in zip(self.node.tolist(), self.batches(np.arange(len(self.node))), strict=True):
            answer = np.asarray(score(self.nodes[node], batch))
            batch.score[:] = answer if answer.shape == batch.score.shape and answer.dtype.kind in "biuf" else np.nan

    @cached_property
    def highest(self) -> Floats:
        """By batch: its highest score, once the scores are filled in."""
        return np.maximum.reduceat(self.score, self.bounds[:-1])

    def test(self, candidate: int) -> Test:
        """The test of a candidate, as the definition makes it."""
        listed, at = self.listed, self.places.item(candidate)
        feature = self.level.data.schema.features[listed.feature.item(at)]
        test: Test
        if listed.test:
            test = listed.test(at)
        elif isinstance(feature, Discrete):
            test = one_vs_rest_test(feature, int(listed.low.item(at)))
        else:
            test = ThresholdTest(feature.name, self._thresholds.item(at))
        return with_missing_branch(self.options.missing_policy, self.nodes[listed.node.item(at)], test)

    def _test_in(self, batch: range, i: int) -> Test:
        return self.test(batch[i])

    @cached_property
    def _thresholds(self) -> Floats:
        return midpoint(self.listed.low, self.listed.high)


def in_groups(columns: Columns, nodes: Sequence[Node[object]]) -> Iterator[tuple[slice, bool]]:
    """The nodes in groups, each with whether to tabulate it. A large node is left to the definition, which is quick on
    large nodes and holds only one batch at a time."""
    sizes, width = np.array([len(node.rows) for node in nodes]), len(columns.data.cells) * (columns.classes + 2)
    is_small = (sizes * (columns.classes + 2) <= MOST_CELLS) & (sizes * width <= MOST_FIGURES)
    start = 0
    for small, run in groupby(is_small.tolist()):
        stop = start + len(list(run))
        for block in uneven_blocks(sizes[start:stop] * width // 2):
            yield slice(start + block.start, start + block.stop), small
        start = stop


def tables_of(options: Options, columns: Columns, nodes: Sequence[Node[object]], score: Score | None) -> list[Table]:
    """Every candidate of some nodes, scored by a learner's own step or, by default, by the textbook's."""
    level = level_of(columns, nodes)
    level.count_rows()
    tables = [Table(options, level, nodes, listed) for listed in batches(level, options, screened=False)]
    for table in (tables := [table for table in tables if len(table.score)]):
        table.score_by(score) if score else table.score_by_gain()
    return tables


def scored_batches(tables: list[Table], count: int, leaders_only: bool) -> list[list[Candidates] | None]:
    """What `definition.scored` gives for each of `count` nodes, or `None` if a score is not a number.

    With `leaders_only`, a batch is left out if none of its candidates ties with the best that compete (rule 5.1).
    """
    best = np.full(count, -np.inf)
    for table in tables:
        np.fmax.at(best, table.node[~table.barred], table.highest[~table.barred])
    found: list[list[Candidates]] = [[] for _ in range(count)]
    for table in tables:
        wanted = table.highest > -np.inf
        if leaders_only:
            wanted &= reaches(table.highest, best.take(table.node))
        (which,) = wanted.nonzero()
        is_whole = np.minimum.reduceat(table.score, table.bounds[:-1]).take(which) > -np.inf
        for node, batch, whole in zip(table.node.take(which).tolist(), table.batches(which), is_whole, strict=True):
            found[node].append(batch if whole else batch.take(batch.score > -np.inf))

    positions = tables[0].level.data.schema.positions if tables else {}
    faulty = {node for table in tables for node in table.node[np.isnan(table.highest)].tolist()}
    return [
        None if node in faulty else sorted(own, key=lambda batch: positions[batch.feature])
        for node, own in enumerate(found)
    ]
