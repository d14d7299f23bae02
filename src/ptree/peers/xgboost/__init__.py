"""XGBoost: `load` gives a booster's trees, and `audit` gives the audit of each one.

`ptree.peers.load` and `ptree.peers.audit` do the same jobs for a whole model of any library.
"""

from attrs import evolve

from ptree.data.dataset import Dataset
from ptree.oracle.auditing.audit import Audit
from ptree.oracle.auditing.findings import undecided
from ptree.oracle.words import counted
from ptree.peers.boosting.rules import early_leaves_allowed, only_if
from ptree.peers.xgboost.auditing import audit_model
from ptree.peers.xgboost.fitted import load

__all__ = ["Audits", "audit", "load"]


class Audits(tuple[Audit, ...]):
    """The audit of each tree of a booster. It is true if all pass, and `str` reports on the first that does not."""

    __slots__ = ()

    @property
    def ok(self) -> bool:
        return all(self)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        trees = counted(len(self), "tree")
        for outcome in "fail", "undecided":
            if found := [number for number, each in enumerate(self) if each.outcome == outcome]:
                return f"{outcome.upper()}: {len(found):,} of {trees}. Tree {found[0]}:\n{self[found[0]]}"
        return f"PASS: {trees}"


def audit(booster: object, data: Dataset[object], /, *, allow_early_leaves: bool = False, **params: object) -> Audits:
    """`ptree.peers.audit`, as a tuple with one `Audit` for each tree.

    `params` are those of `xgboost.train`, or a model's `get_params()`. They take the place of the model's own.

    >>> import ptree, xgboost
    >>> X, y = [[1], [2], [3]], [0, 0, 6]
    >>> model = xgboost.XGBRegressor(tree_method="exact", n_estimators=2, learning_rate=0.5).fit(X, y)
    >>> data = ptree.dataset(X, y, regression=True)
    >>> print(audit(model, data))
    PASS: 2 trees
    >>> [each.ok for each in audit(model, data, reg_lambda=2)]
    [False, False]
    """
    result = audit_model(booster, data, params, only_if(allow_early_leaves, early_leaves_allowed))
    unchecked = tuple(map(undecided, result.undecided))
    return Audits(evolve(each, undecided=each.undecided + unchecked) for each in result.trees)
