"""Weka 3.9.7's J48, with no Java: the same trees, counts and predictions."""

from ptree.data.dataset import Dataset
from ptree.growing import build
from ptree.peers.weka import contract as contract  # registers what an audit accepts of J48
from ptree.peers.weka.dialect import J48
from ptree.peers.weka.loading import load
from ptree.peers.weka.settings import options
from ptree.tree.nodes import Tree
from ptree.tree.schema import L

__all__ = ["J48", "fit", "load", "options"]


def fit(data: Dataset[L], flags: str = "", **settings: float | bool) -> Tree[L]:
    """J48's tree: grown, collapsed and, unless `unpruned=True`, pruned. For the settings, see `options`.

    >>> import ptree
    >>> data = ptree.dataset([[x] for x in range(12)], list("aaabaabbbbbb"))
    >>> fit(data).threshold, ptree.size(fit(data, "-U -M 1 -J"))
    (5.0, 7)
    """
    dialect = options(flags, **settings)
    return dialect.finish(build(data, dialect), data)
