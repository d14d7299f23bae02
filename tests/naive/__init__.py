"""A second implementation of docs/specification.md: slow, exact, and sharing no code with ptree.

Weights are fractions, and logarithms have at least 50 digits. Everything that goes in or comes out is plain data:

- a *case* is a dict of `features`, `classes`, `rows` (None is a gap), `labels`, `weights` and `options`, where an
  option that is left out is as in ID3. With a criterion of rule 15.2, the labels are numbers and there are no classes;
- a *tree* is the dict of rule 14;
- a *test* is a split of that format without its `children` and `counts`.

It departs from the specification in one way: it tries every subset, and never takes the shortcut of rule 3.4.
"""

from .growing import build, candidates, is_clear, partition, scores, tied
from .impurity import entropy, gini
from .prediction import predict, predict_proba, validation_score
from .pruning import (
    all_prunings,
    cost_complexity_path,
    pre_prune,
    prune_cost_complexity,
    prune_error_based,
    prune_reduced_error,
    recount,
)
from .ties import clear

__all__ = [
    "all_prunings",
    "build",
    "candidates",
    "clear",
    "cost_complexity_path",
    "entropy",
    "gini",
    "is_clear",
    "partition",
    "pre_prune",
    "predict",
    "predict_proba",
    "prune_cost_complexity",
    "prune_error_based",
    "prune_reduced_error",
    "recount",
    "scores",
    "tied",
    "validation_score",
]
