"""All that a right implementation of the textbook's algorithms might do, where ptree does one thing."""

import numpy as np

from ptree.arrays import Floats, Mask
from ptree.growing.dialect import NO_CANDIDATE, Ruling, Stop
from ptree.growing.options import Options
from ptree.growing.rivals import average_gain, best_of, near_best, pairs_of
from ptree.splits import scoring
from ptree.splits.candidates import Candidates
from ptree.splits.fast.segments import first_by
from ptree.splits.level import Level, Node
from ptree.ties import TOLERANCE

NOT_THE_OFFER = Stop("5.2", "another split of the same feature gains more")
BELOW_AVERAGE = Stop("5.3", "its gain is below the average")
BARRED = Stop("7.5", "the rows whose value is known have one class")
LOW_GAIN = Stop("7.6", "the best split gains less than min_gain")
ZERO_GAIN = Stop("7.5", "no split gains anything")

GAPS_WHOLE = Stop("6.2", "it sends the rows with a gap down one branch instead of dividing them")
LIGHT_BRANCHES = Stop("3.5", "fewer than two of its branches have min_branch_weight of known rows")
WRONG_SHAPE = {
    "multiway": Stop("3.1", "a multiway split has a branch for each value"),
    "one_vs_rest": Stop("3.2", "a one_vs_rest split sets one value against the others"),
    "subset": Stop("3.3", "a subset split makes two groups"),
}


def ruling(options: Options, level: Level[object], candidates: Candidates, score: Floats, tolerance: float) -> Ruling:
    """Who wins under some resolution of ties (rule A1), and where a leaf is right (rule A5)."""
    node, gain, mixed = candidates.node, candidates.gain, scoring.has_two_classes(candidates)
    obstacles = {BARRED: ~mixed}
    if options.criterion == "gain_ratio":
        contending = _by_ratio(candidates, score, mixed, options.average_gain_filter, tolerance, obstacles)
    else:
        contending = near_best(node, gain, mixed, tolerance)

    def anywhere(wanted: Mask) -> Mask:
        return np.bincount(node[wanted], minlength=len(level)) > 0

    # A wider tolerance blurs the edge of min_gain both ways.
    refused = gain < options.min_gain - TOLERANCE + (tolerance - TOLERANCE if options.min_gain else 0)
    flat = ~anywhere(mixed & (gain > tolerance))
    may_stop = {NO_CANDIDATE: ~anywhere(mixed), LOW_GAIN: anywhere(contending & refused), ZERO_GAIN: flat}
    may_win = (contending | (~mixed & flat[node])) & (gain >= options.min_gain - tolerance)
    return Ruling(may_win, may_stop, obstacles)


def _by_ratio(
    candidates: Candidates, ratio: Floats, mixed: Mask, filtered: bool, tolerance: float, obstacles: dict[Stop, Mask]
) -> Mask:
    """An offer can win if it does when every other feature makes the weakest of its tied offers."""
    pairs, gain = pairs_of(candidates), candidates.gain
    best_gain = best_of(pairs, gain, np.ones(len(gain), bool))
    offered = gain >= best_gain - tolerance
    surplus: Floats = np.full(len(gain), np.inf)
    if filtered:
        surplus = gain - average_gain(candidates, first_by(pairs, gain >= best_gain - TOLERANCE))
    obstacles |= {NOT_THE_OFFER: ~offered, BELOW_AVERAGE: surplus < -tolerance}

    # An offer that rounding might put below the average is as weak as can be.
    sure = surplus >= -TOLERANCE + (tolerance - TOLERANCE)
    weakest = -best_of(pairs, np.where(sure, -ratio, np.inf), offered)
    bar = best_of(candidates.node, weakest, mixed)
    return offered & mixed & (surplus >= -tolerance) & (ratio >= bar - tolerance)


def subsets_among(options: Options, level: Level[object], taken: Candidates) -> Candidates:
    """The tests that are candidates by rule 3.3, though the shortcut of rule 3.4 may not list them."""
    in_two = level.columns.discrete[taken.feature] & (taken.sum_branches(taken.branch_rows > 0) == 2)
    plain = np.array([test.missing is None for test in taken.tests()], bool)
    return taken.where(in_two & plain & (options.discrete == "subset" and not options.min_branch_weight))


def refusal(options: Options, node: Node[object], taken: Candidates) -> Stop:
    """Why a test that divides the rows is no candidate."""
    if taken.tests()[0].missing is not None and np.isnan(node.level.data.cells[taken.feature[0], node.rows]).any():
        return GAPS_WHOLE
    heavy = scoring.has_two_branches(taken, options.min_branch_weight)[0]
    return WRONG_SHAPE[options.discrete] if heavy else LIGHT_BRANCHES
