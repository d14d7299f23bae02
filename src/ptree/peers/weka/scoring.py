"""What J48 makes of a candidate: whether it is allowed, its gain, and its gain ratio."""

import numpy as np

from ptree.arrays import Floats, Mask
from ptree.peers.weka.slack import SLACK, exceeds
from ptree.splits.candidates import Candidates
from ptree.splits.scoring import share

LEAST_STEP = 1e-5
"""No cut falls between neighbours that are closer than this."""

SIDE_SHARE, SIDE_CAP = 0.1, 25
"""Each side of a cut needs this share of the known weight per class, up to the cap; and always `min_num_obj`."""


def allowed_cuts(cuts: Candidates, min_num_obj: int) -> Mask:
    """Are the neighbours far enough apart, and both sides heavy enough?"""
    by_share = SIDE_SHARE * cuts.known_weight / len(cuts.known)
    least = np.where(exceeds(by_share, min_num_obj), np.minimum(by_share, SIDE_CAP), min_num_obj)
    enough_rows = ~exceeds(2 * least, cuts.sum_branches(cuts.branch_rows.astype(np.float64)))  # whatever they weigh
    return (cuts.below + LEAST_STEP < cuts.above) & enough_rows & has_two_branches(cuts, least[cuts.owner])


def has_two_branches(candidates: Candidates, least: Floats | float) -> Mask:
    """Do two branches have at least this much known weight?"""
    return candidates.sum_branches(~exceeds(least, candidates.branch_weight)) >= 2


def gain(candidates: Candidates) -> Floats:
    """Rule 4.4, worked out from weights instead of shares: J48 drops tiny weights, and a tiny total of bits."""
    before = _x_log_x(candidates.known_weight) - _x_log_x(candidates.known).sum(axis=0)
    after = candidates.sum_branches(_x_log_x(candidates.branch_weight) - _x_log_x(candidates.branches).sum(axis=0))
    bits = share(candidates.known_weight, weight(candidates)) * (before - after)
    return share(_unless_tiny(bits), candidates.known_weight)


def gain_ratio(candidates: Candidates) -> Floats:
    """The candidates' own gain, so after the MDL correction, over the intrinsic value of rule 5.2."""
    total = weight(candidates)
    parts = candidates.sum_branches(_x_log_x(candidates.branch_weight)) + _x_log_x(candidates.missing_weight)
    bits = _unless_tiny(_x_log_x(total) - parts)
    ratio: Floats = np.divide(candidates.gain * total, bits, out=np.zeros(len(bits)), where=bits != 0)
    return ratio


def weight(candidates: Candidates) -> Floats:
    """The weight of each candidate's node."""
    return candidates.known_weight + candidates.missing_weight


def _x_log_x(weights: Floats) -> Floats:
    bits: Floats = weights * np.log2(np.where(weights < SLACK, 1, weights))
    return bits


def _unless_tiny(bits: Floats) -> Floats:
    return np.where(np.abs(bits) < SLACK, 0, bits)
