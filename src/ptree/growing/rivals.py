"""Comparing candidates with their rivals: those of the same node, or of the same node and feature."""

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.splits.candidates import Candidates
from ptree.splits.fast.segments import begins, largest_by
from ptree.ties import TOLERANCE


def pairs_of(candidates: Candidates) -> Indices:
    """A number for each node and feature."""
    return (begins(candidates.node) | begins(candidates.feature)).cumsum()


def best_of(rivals: Indices, score: Floats, competing: Mask) -> Floats:
    """For each candidate, the highest score among its rivals that compete."""
    return largest_by(rivals, np.where(competing, score, -np.inf))


def near_best(rivals: Indices, score: Floats, competing: Mask, tolerance: float = TOLERANCE) -> Mask:
    """Who competes and is tied with the best of their rivals (rule 8.1)."""
    return competing & (score >= best_of(rivals, score, competing) - tolerance)


def average_gain(candidates: Candidates, offers: Indices) -> Floats:
    """For each candidate, the mean gain of its node's offers (rule 5.3)."""
    node = candidates.node[offers]
    average: Floats = np.bincount(node, candidates.gain[offers])[candidates.node] / np.bincount(node)[candidates.node]
    return average
