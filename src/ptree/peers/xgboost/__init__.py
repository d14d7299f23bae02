"""XGBoost with `tree_method="exact"`: `load` gives a booster's trees, and `audit` judges every one.

Nothing here imports XGBoost.
"""

import numpy as np
from attrs import evolve

from ptree import oracle
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.oracle.words import counted
from ptree.peers.float32 import in_float32
from ptree.peers.xgboost.fitted import load, read
from ptree.peers.xgboost.gradients import IS_LOGISTIC, base_margins, gradients
from ptree.peers.xgboost.parameters import stated
from ptree.prediction import predict

__all__ = ["Audits", "audit", "load"]


class Audits(tuple[oracle.Audit, ...]):
    """The audit of each tree of a booster. It is true if all pass, and `str` reports on the first that fails."""

    __slots__ = ()

    @property
    def ok(self) -> bool:
        return all(self)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        if failed := [number for number, each in enumerate(self) if not each]:
            return f"FAIL: {len(failed):,} of {counted(len(self), 'tree')}. Tree {failed[0]}:\n{self[failed[0]]}"
        return f"PASS: {counted(len(self), 'tree')}"


def audit(booster: object, data: Dataset[float], /, *, allow_early_leaves: bool = False, **params: object) -> Audits:
    """Judge every tree, and its leaves' numbers, on the gradients that the trees before it leave.

    `params` are those of `xgboost.train`, or a model's `get_params()`. One that is left out has XGBoost's default; but
    `objective` and `base_score` are then the booster's own.

    >>> import ptree, xgboost
    >>> X, y = [[1], [2], [3]], [0, 0, 6]
    >>> model = xgboost.XGBRegressor(tree_method="exact", n_estimators=2, learning_rate=0.5).fit(X, y)
    >>> data = ptree.dataset(X, y, regression=True)
    >>> print(audit(model, data, **model.get_params()))
    PASS: 2 trees
    >>> print(audit(model, data, eta=0.5, reg_lambda=2).ok)
    False
    """
    model = read(booster, data)
    peer, objective, base_score = stated(params, model)
    rows, logistic = in_float32(align(data, model.schema), "XGBoost"), IS_LOGISTIC[objective]
    margins, audits = base_margins(rows, base_score, logistic), []
    for tree in (nodes[0] for nodes in model.trees):
        table, errors = gradients(rows, margins, logistic)
        judge = evolve(peer, row_errors=errors)
        audits.append(oracle.audit(tree, table, judge, allow_early_leaves=allow_early_leaves, tolerance=1e-6))
        margins = margins + np.array(predict(tree, rows), np.float32)
    return Audits(audits)
