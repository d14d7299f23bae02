"""J48's rules on the engine, for speed only. `Growth.learner` is the definition, and gives the same tree."""

from functools import cache, reduce

import numpy as np

from ptree.arrays import Mask
from ptree.data.dataset import Dataset
from ptree.engine import growing
from ptree.engine.candidates import Batch
from ptree.engine.choosing import Maker, Scored, batches, in_tie_order, joined, splits_of
from ptree.engine.forest import Splits
from ptree.engine.level import Children, Level
from ptree.engine.missing import missing_weight
from ptree.engine.segments import begins
from ptree.peers.weka import scoring
from ptree.peers.weka.growth import Growth
from ptree.spec.options import ID3
from ptree.spec.weights import ONES, total
from ptree.tree.nodes import Tree
from ptree.tree.schema import L


def grow(data: Dataset[L], j48: Growth) -> Tree[L]:
    rising = cache(lambda feature: np.sort(data.cells[feature]))

    def may_split(nodes: Children, depth: int) -> Mask:
        stopped: Mask = reduce(np.logical_or, j48.stops(nodes.counts.T).values())
        return ~stopped

    def choose(level: Level) -> Splits:
        level.extras.append(ONES)  # J48 also counts rows, and a fragment counts as a whole row
        parts: list[Scored] = []
        makers: list[Maker] = []
        for batch in batches(level, ID3, screened=False):
            parts.append(_offers(j48, level, batch, len(makers)))
            makers.append(batch.test)
        offers = joined(parts)
        offers = offers.take(in_tie_order(offers, np.arange(len(offers.node))))
        average = j48.average_gains(data, offers.node, offers.feature, offers.gain)
        splits = splits_of(level, offers.take(j48.winners(offers.node, offers.gain, offers.score, average)), makers)
        if not j48.do_not_make_split_point_actual_value:
            feature, threshold = splits.routes.feature, splits.routes.high
            for j in set(feature[np.isfinite(threshold)].tolist()):
                own = np.isfinite(threshold) & (feature == j)
                threshold[own] = rising(j)[rising(j).searchsorted(threshold[own], side="right") - 1] + 0.0
        return splits

    return growing.grow(data, data.weights[None], may_split, choose, scoring.SLACK)[0]


def _offers(j48: Growth, level: Level, batch: Batch, number: int) -> Scored:
    (counts, rows), missing = level.rounded(batch.sums), missing_weight(level, batch)
    gains = scoring.gain(counts, missing)
    if batch.test:
        (kept,) = scoring.has_two_branches(counts, j48.min_num_obj).nonzero()
    else:
        (kept,) = scoring.allowed_cuts(counts, batch.low, batch.high, total(rows), j48.min_num_obj).nonzero()
        pairs = begins(batch.feature[kept] * len(level) + batch.node[kept]).cumsum()
        costs = j48.mdl_cost(np.bincount(pairs)[pairs], level.weight[batch.node[kept]])
        gains[kept] -= costs
        kept = kept[j48.best_cuts(pairs, gains[kept], costs)]
    ratios = scoring.gain_ratio(gains[kept], counts[kept], missing[kept])
    node, feature, low, high = batch.node[kept], batch.feature[kept], batch.low[kept], batch.high[kept]
    return Scored(node, feature, gains[kept], ratios, low, high, np.full(len(kept), number), kept)
