"""Other programs: J48, scikit-learn and rpart as algorithms, and fitted forests and boosters to load and audit."""

from importlib import import_module
from typing import TYPE_CHECKING

from ptree.growing.learners import Dialect
from ptree.peers.auditing import audit as audit
from ptree.peers.loading import load as load
from ptree.peers.report import ModelAudit as ModelAudit
from ptree.tree.schema import unknown

MODULES = {"j48": "weka", "sklearn": "sklearn", "rpart": "rpart"}
"""Each peer's name as an algorithm, and its module. XGBoost grows many trees, so it is no such algorithm."""


def dialect(algorithm: str, **options: object) -> Dialect:
    """A peer's dialect by name, with the peer's own options."""
    if algorithm not in MODULES:
        raise unknown("peer", algorithm, tuple(MODULES))
    result: Dialect = import_module(f"ptree.peers.{MODULES[algorithm]}").options(**options)
    return result


if TYPE_CHECKING:
    from ptree.peers import lightgbm as lightgbm
    from ptree.peers import rpart as rpart
    from ptree.peers import sklearn as sklearn
    from ptree.peers import weka as weka
    from ptree.peers import xgboost as xgboost
else:

    def __getattr__(name: str) -> object:
        """Load each peer on first use."""
        if name not in (*MODULES.values(), "xgboost", "lightgbm"):
            raise AttributeError(f"module 'ptree.peers' has no attribute {name!r}")
        return import_module(f"ptree.peers.{name}")
