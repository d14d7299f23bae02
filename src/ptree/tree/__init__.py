"""What a tree is: its features and classes, its tests, its three kinds of node, and how to traverse it."""

from ptree.tree.ensemble import Ensemble
from ptree.tree.nodes import DiscreteSplit, Leaf, Split, ThresholdSplit, Tree
from ptree.tree.questions import DiscreteTest, Surrogate, Test, ThresholdTest
from ptree.tree.schema import Continuous, Discrete, Feature, Schema, Value
from ptree.tree.traverse import Path, depth, fold, leaves, size, subtrees, walk

__all__ = [
    "Continuous",
    "Discrete",
    "DiscreteSplit",
    "DiscreteTest",
    "Ensemble",
    "Feature",
    "Leaf",
    "Path",
    "Schema",
    "Split",
    "Surrogate",
    "Test",
    "ThresholdSplit",
    "ThresholdTest",
    "Tree",
    "Value",
    "depth",
    "fold",
    "leaves",
    "size",
    "subtrees",
    "walk",
]
