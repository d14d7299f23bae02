"""Pruning: functions from a tree to a smaller one (rules 10 to 13).

`validation`, `error_based` and `cost_complexity` hold the rules. `outline` and `draft` hold the arrays they work on.
"""

from ptree.pruning.alpha_path import AlphaStep, cost_complexity_path
from ptree.pruning.cost_complexity import Cost, prune_cost_complexity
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
