"""Pruning: functions from a tree to a smaller one (rules 10 to 13)."""

from ptree.pruning.cost_complexity import AlphaStep, Cost, cost_complexity_path, prune_cost_complexity
from ptree.pruning.error_based import prune_error_based
from ptree.pruning.recounting import recount
from ptree.pruning.validation import pre_prune, prune_reduced_error

__all__ = [
    "AlphaStep",
    "Cost",
    "cost_complexity_path",
    "pre_prune",
    "prune_cost_complexity",
    "prune_error_based",
    "prune_reduced_error",
    "recount",
]
