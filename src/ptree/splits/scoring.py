"""What candidates are worth (rules 4 and 5). Building, explaining and auditing all score with these functions."""

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.splits.candidates import Candidates
from ptree.splits.impurity import Impurity, information
from ptree.ties import at_least


def known_share(candidates: Candidates) -> Floats:
    """ρ: the share of the node's weight whose value is known (rule 4.2)."""
    return share(candidates.known_weight, candidates.known_weight + candidates.missing_weight)


def known_impurity(candidates: Candidates, impurity: Impurity) -> Floats:
    """The impurity of the rows whose value is known."""
    return impurity(share(candidates.known, candidates.known_weight))


def branch_impurity(candidates: Candidates, impurity: Impurity) -> Floats:
    """The impurity of each branch."""
    return impurity(share(candidates.branches, candidates.branch_weight))


def remainder(candidates: Candidates, impurity: Impurity) -> Floats:
    """The impurities of the branches, averaged by known weight (rule 4.3)."""
    branch_share = share(candidates.branch_weight, candidates.known_weight[candidates.owner])
    return candidates.sum_branches(branch_share * branch_impurity(candidates, impurity))


def gain(candidates: Candidates, impurity: Impurity) -> Floats:
    """ρ × the impurity that the split removes from the known rows (rule 4.4)."""
    return known_share(candidates) * (known_impurity(candidates, impurity) - remainder(candidates, impurity))


def intrinsic_value(candidates: Candidates) -> Floats:
    """The entropy of the branch weights, with the missing weight as one more branch (rule 5.2)."""
    owner = np.concatenate([candidates.owner, np.arange(len(candidates))])
    return _entropy_by(owner, np.concatenate([candidates.branch_weight, candidates.missing_weight]), len(candidates))


def gain_ratio(candidates: Candidates) -> Floats:
    """Information gain over intrinsic value (rule 5.2); 0 for a test that does not divide the rows.

    If one branch is tiny, both are tiny, and the rounding error of `gain` would decide ties between ratios. But gain is
    mutual information, so it is also what the class tells about the branch: a difference of two terms that are
    themselves no larger than the intrinsic value.
    """
    owner, size = candidates.owner, len(candidates)
    told = _entropy_by(owner, candidates.branch_weight, size)
    for class_weight, in_branches in zip(candidates.known, candidates.branches, strict=True):
        told -= share(class_weight, candidates.known_weight) * _entropy_by(owner, in_branches, size)
    return share(known_share(candidates) * np.maximum(told, 0), intrinsic_value(candidates))


def has_two_branches(candidates: Candidates, least_weight: float) -> Mask:
    """Do two branches have known rows, of at least this weight? (Rule 3.5.)"""
    heavy = (candidates.branch_rows > 0) & at_least(candidates.branch_weight, least_weight)
    return candidates.sum_branches(heavy) >= 2


def has_two_classes(candidates: Candidates) -> Mask:
    """Do the known rows differ in class? If not, the feature is barred (rule 7.5)."""
    mixed: Mask = (candidates.known > 0).sum(axis=0) >= 2
    return mixed


def share(part: Floats, whole: Floats) -> Floats:
    """part / whole, and 0 where the whole is 0."""
    shares: Floats = part / (whole + (whole == 0))
    return shares


def _entropy_by(owner: Indices, weights: Floats, size: int) -> Floats:
    """The entropy of each owner's weights, to full relative precision however near it is to 0."""
    shares = share(weights, np.bincount(owner, weights, size).astype(np.float64)[owner])
    # A share near 1 has lost the digits that matter, so its term is worked out from the sum of the others.
    dominant = shares > 0.75
    rest = np.bincount(owner, np.where(dominant, 0, shares), size)[owner[dominant]]
    bits = information(shares)
    bits[dominant] = (rest - 1) * np.log1p(-rest) / np.log(2)
    return np.bincount(owner, bits, size).astype(np.float64)
