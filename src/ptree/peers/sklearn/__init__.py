"""scikit-learn's trees: their `options`, for `build`, `explain` and `audit`, and `load` for a fitted model.

Nothing here imports scikit-learn.
"""

from collections.abc import Mapping
from typing import Literal

from ptree.peers.inputs import refuse_others
from ptree.peers.sklearn import contract as contract  # registers what an audit accepts of scikit-learn
from ptree.peers.sklearn.dialect import ScikitLearn
from ptree.peers.sklearn.fitted import load
from ptree.peers.sklearn.parameters import Criterion, Unstated
from ptree.tree.schema import L

__all__ = ["ScikitLearn", "load", "options"]


def options(
    *,
    criterion: Criterion | None = None,
    max_depth: int | None = None,
    min_samples_split: float = 2,
    min_samples_leaf: float = 1,
    min_weight_fraction_leaf: float = 0.0,
    min_impurity_decrease: float = 0.0,
    class_weight: Mapping[L, float] | Literal["balanced"] | None = None,
    ccp_alpha: float = 0.0,
    max_leaf_nodes: int | None = None,
    **others: object,
) -> ScikitLearn:
    """The dialect of a `DecisionTreeClassifier` or `DecisionTreeRegressor`; `options(**model.get_params())` works.

    The criterion defaults to `"gini"`, or to `"squared_error"` if the target is a number. `random_state` only settles
    ties, so it is ignored: `build` takes the first feature, and `audit` accepts any. `splitter`, `max_features`,
    `monotonic_cst` and `categorical_features` (new in 1.10) are refused unless they have their defaults.

    >>> import ptree
    >>> data = ptree.dataset([[1], [2], [3], [4], [5]], ["a", "b", "b", "b", "b"])
    >>> ptree.build(data, options(min_samples_leaf=2)).test
    ThresholdTest(feature='x0', threshold=2.5000001192092896, missing=1)
    """
    unset = dict.fromkeys(["max_features", "monotonic_cst", "categorical_features"])
    fixed = {"splitter": "best", **unset}
    refuse_others("scikit-learn", others, ["random_state"], fixed)
    return ScikitLearn(
        criterion=Unstated("gini") if criterion is None else criterion,
        max_depth=max_depth,
        min_samples_split=min_samples_split,
        min_samples_leaf=min_samples_leaf,
        min_weight_fraction_leaf=min_weight_fraction_leaf,
        min_impurity_decrease=min_impurity_decrease,
        class_weight=tuple(class_weight.items()) if isinstance(class_weight, Mapping) else class_weight,
        ccp_alpha=ccp_alpha,
        max_leaf_nodes=max_leaf_nodes,
    )
