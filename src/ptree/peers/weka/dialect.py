"""J48's options as a dialect: the steps of `Growth`, which the engine runs."""

from attrs import frozen

from ptree.data.dataset import Dataset
from ptree.peers.weka import by_depth
from ptree.peers.weka.growth import Growth
from ptree.tree.nodes import Tree
from ptree.tree.schema import L


@frozen(kw_only=True)
class J48(Growth):
    """Weka 3.9.7's J48. Make one with `options`; docs/reference/peers.md lists the fields."""

    def shortcut(self, data: Dataset[L]) -> Tree[L]:
        return by_depth.grow(self.prepare(data), self)
