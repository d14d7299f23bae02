"""scikit-learn's options as a dialect: the steps of `Growth`, which the engine runs where it can."""

from attrs import frozen

from ptree.data.dataset import Dataset
from ptree.peers.sklearn import by_depth
from ptree.peers.sklearn.growth import Growth
from ptree.tree.nodes import Tree
from ptree.tree.schema import L


@frozen(kw_only=True)
class ScikitLearn(Growth):
    """Make one with `options`."""

    def shortcut(self, data: Dataset[L]) -> Tree[L] | None:
        return by_depth.grow(self, self.prepare(data))
