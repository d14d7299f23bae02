"""Understanding a tree: what it says, why it says so, and how often it is right."""

from ptree.analysis.alpha_choice import AlphaChoice, AlphaTrial, choose_alpha
from ptree.analysis.cross_validation import CrossValidation, cross_validate
from ptree.analysis.destinations import LeafShares, leaf_indices, leaf_shares
from ptree.analysis.editing import replace, subtree
from ptree.analysis.evaluation import Evaluation, evaluate
from ptree.analysis.importance import importances
from ptree.analysis.reasons import Reasons, Turn, why
from ptree.analysis.rulebook import Interval, OneOf, Rule, Rules, rules

__all__ = [
    "AlphaChoice",
    "AlphaTrial",
    "CrossValidation",
    "Evaluation",
    "Interval",
    "LeafShares",
    "OneOf",
    "Reasons",
    "Rule",
    "Rules",
    "Turn",
    "choose_alpha",
    "cross_validate",
    "evaluate",
    "importances",
    "leaf_indices",
    "leaf_shares",
    "replace",
    "rules",
    "subtree",
    "why",
]
