"""Exact ID3, C4.5 and CART decision trees, as pure functions over immutable values."""

import importlib
from typing import TYPE_CHECKING

from ptree import textbook as textbook
from ptree.analysis import (
    AlphaChoice,
    AlphaTrial,
    CrossValidation,
    Evaluation,
    Interval,
    LeafShares,
    OneOf,
    Reasons,
    Rule,
    Rules,
    Turn,
    choose_alpha,
    cross_validate,
    evaluate,
    importances,
    leaf_indices,
    leaf_shares,
    replace,
    rules,
    subtree,
    why,
)
from ptree.data import Dataset, reweigh
from ptree.data.constructor import dataset
from ptree.errors import PtreeError
from ptree.export import probes, to_python, to_sql
from ptree.files import read_arff, read_csv, read_rows
from ptree.fitting import fit
from ptree.formats import from_json, to_dot, to_json, to_svg, to_text
from ptree.growing import (
    C45,
    CART,
    ID3,
    REGRESSION,
    Choice,
    Dialect,
    Learner,
    Options,
    build,
    build_many,
    grow,
    learner,
)
from ptree.growing.formulas import (
    Part,
    class_counts,
    entropy,
    gain,
    gain_ratio,
    gini,
    gini_index,
    intrinsic_value,
    known_share,
    partition,
    thresholds,
)
from ptree.oracle import Audit, Cause, Diff, Difference, Explanation, Finding, Note, audit, diff, explain, from_nested
from ptree.oracle.contracts.conventions import Conventions
from ptree.oracle.explaining.pruning import explain_pruning
from ptree.oracle.explaining.worked_pruning import Decision, WorkedPruning
from ptree.prediction import predict, predict_one, predict_proba, predict_proba_one
from ptree.pruning import (
    AlphaStep,
    Cost,
    cost_complexity_path,
    pre_prune,
    prune_cost_complexity,
    prune_error_based,
    prune_reduced_error,
    recount,
)
from ptree.spec.candidates import Candidates, measure
from ptree.spec.gain import Vectorized
from ptree.spec.leaves import Stop, leaf
from ptree.spec.partition import Node
from ptree.tree import (
    Continuous,
    Discrete,
    DiscreteSplit,
    DiscreteTest,
    Ensemble,
    Feature,
    Leaf,
    Path,
    Schema,
    Split,
    Surrogate,
    Test,
    ThresholdSplit,
    ThresholdTest,
    Tree,
    Value,
    depth,
    fold,
    leaves,
    size,
    subtrees,
    walk,
)

__all__ = [
    "C45",
    "CART",
    "ID3",
    "REGRESSION",
    "AlphaChoice",
    "AlphaStep",
    "AlphaTrial",
    "Audit",
    "Candidates",
    "Cause",
    "Choice",
    "Continuous",
    "Conventions",
    "Cost",
    "CrossValidation",
    "Dataset",
    "Decision",
    "Dialect",
    "Diff",
    "Difference",
    "Discrete",
    "DiscreteSplit",
    "DiscreteTest",
    "Ensemble",
    "Evaluation",
    "Explanation",
    "Feature",
    "Finding",
    "Interval",
    "Leaf",
    "LeafShares",
    "Learner",
    "Node",
    "Note",
    "OneOf",
    "Options",
    "Part",
    "Path",
    "PtreeError",
    "Reasons",
    "Rule",
    "Rules",
    "Schema",
    "Split",
    "Stop",
    "Surrogate",
    "Test",
    "ThresholdSplit",
    "ThresholdTest",
    "Tree",
    "Turn",
    "Value",
    "Vectorized",
    "WorkedPruning",
    "audit",
    "build",
    "build_many",
    "choose_alpha",
    "class_counts",
    "cost_complexity_path",
    "cross_validate",
    "dataset",
    "depth",
    "diff",
    "entropy",
    "evaluate",
    "explain",
    "explain_pruning",
    "fit",
    "fold",
    "from_json",
    "from_nested",
    "gain",
    "gain_ratio",
    "gini",
    "gini_index",
    "grow",
    "importances",
    "intrinsic_value",
    "known_share",
    "leaf",
    "leaf_indices",
    "leaf_shares",
    "learner",
    "leaves",
    "measure",
    "partition",
    "pre_prune",
    "predict",
    "predict_one",
    "predict_proba",
    "predict_proba_one",
    "probes",
    "prune_cost_complexity",
    "prune_error_based",
    "prune_reduced_error",
    "read_arff",
    "read_csv",
    "read_rows",
    "recount",
    "replace",
    "reweigh",
    "rules",
    "size",
    "subtree",
    "subtrees",
    "thresholds",
    "to_dot",
    "to_json",
    "to_python",
    "to_sql",
    "to_svg",
    "to_text",
    "walk",
    "why",
]

if TYPE_CHECKING:
    from ptree import estimator as estimator
    from ptree import peers as peers
    from ptree import plots as plots
    from ptree import testing as testing
else:

    def __getattr__(name: str) -> object:
        """Load on first use the parts that few programs need."""
        if name not in ("estimator", "peers", "plots", "testing"):
            raise AttributeError(f"module 'ptree' has no attribute {name!r}")
        return importlib.import_module(f"ptree.{name}")
