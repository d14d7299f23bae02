"""When a node is a leaf, and what it says (rule 7)."""

from math import fsum
from typing import NamedTuple, cast

import numpy as np

from ptree.arrays import Floats, Mask
from ptree.spec.costs import cheapest
from ptree.spec.options import Options
from ptree.spec.partition import Node
from ptree.spec.ties import TOLERANCE, at_least, first_heaviest, heaviest
from ptree.tree.nodes import Counts, DiscreteSplit, Leaf, Split, ThresholdSplit, Tree, shares
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import L, Schema


class Stop(NamedTuple):
    """Why a node is a leaf, or why a test is not taken: a rule, and a clause that can follow "because"."""

    rule: str
    reason: str


ONE_CLASS = Stop("7.1", "its rows have one class")
ONE_VALUE = Stop("7.1", "its rows have one value")
FEW_ROWS = Stop("7.2", "it holds no more than min_split_rows rows")
LIGHT = Stop("7.2", "it weighs less than min_split_weight")
TOO_DEEP = Stop("7.3", "it is at the greatest depth allowed")
NO_CANDIDATE = Stop("7.4", "no candidate competes")
TOO_LIGHT = Stop("3.5", "it is too light for two branches of min_branch_weight")
TOO_SMALL = Stop("3.5", "it is too small for two branches of min_branch_rows")
NO_ROWS = Stop("7.8", "no row reaches it")


def stops(options: Options, depth: int, size: Floats, weight: Floats) -> dict[Stop, Mask | bool]:
    """The limits that can make a leaf of a node whose rows differ, and whether each does."""
    # The last two foresee rule 7.4: no candidate could have two such branches, even by a tie.
    half = 0.5 + TOLERANCE
    return {
        TOO_DEEP: depth == options.max_depth,
        LIGHT: options.min_split_weight > 0 and ~at_least(weight, options.min_split_weight),
        FEW_ROWS: at_least(options.min_split_rows, size),
        TOO_LIGHT: options.min_branch_weight > 0 and weight * half < options.min_branch_weight,
        TOO_SMALL: options.min_branch_rows > 0 and size * half < options.min_branch_rows,
    }


def leaf(counts: Counts, schema: Schema[L], parent: Counts = ()) -> Leaf[L]:
    """The leaf for these counts (rule 7.7) or, if they are all 0, one that answers as its parent would (rule 7.8).

    >>> schema = Schema((), ("no", "yes"))
    >>> leaf((1, 3), schema).label, leaf((0, 0), schema, parent=(3, 1)).probabilities
    ('yes', (0.75, 0.25))
    """
    voters, inherited = (counts, None) if any(counts) else (parent, shares(parent))
    label = int(cheapest(np.array(voters), schema.costs)) if schema.costs else first_heaviest(voters)
    return Leaf(schema.classes[label], counts, schema, inherited)


def leaf_for(node: Node[L]) -> Leaf[L]:
    """The leaf for a node's rows: their heaviest class, or their mean or median (rule 15.2)."""
    schema = node.data.schema
    if node.moments is None:
        label = cheapest(node.counts, schema.costs) if schema.costs else heaviest(node.counts)
        return Leaf(schema.classes[label], tuple(node.counts.tolist()), schema)
    if node.medians:
        value, impurity = node.medians.value.item(), node.medians.impurity.item()
    else:
        value, impurity = node.moments.mean.item(), node.moments.impurity.item()
    return Leaf(cast(L, value), (node.weight,), schema, impurity=impurity)


def empty_leaf(parent: Leaf[L]) -> Leaf[L]:
    """The leaf for a branch without rows, which answers as its parent would (rule 7.8)."""
    if parent.schema.criterion:
        return Leaf(parent.label, (0.0,), parent.schema, impurity=0.0)
    weight = fsum(parent.counts)
    return Leaf(parent.label, (0.0,) * len(parent.counts), parent.schema, tuple([n / weight for n in parent.counts]))


def split(test: Test, as_leaf: Leaf[L], children: tuple[Tree[L], ...]) -> Split[L]:
    """The node that asks this test in place of a leaf, and keeps its figures."""
    value = as_leaf.number if as_leaf.schema.criterion else None
    rest = children, as_leaf.counts, as_leaf.schema, test.missing, test.surrogates, value, as_leaf.impurity
    if isinstance(test, ThresholdTest):
        return ThresholdSplit(test.feature, test.threshold, *rest)
    return DiscreteSplit(test.feature, test.values, *rest)


def cut(node: Tree[L]) -> Leaf[L]:
    """The leaf that a split would be (rule 10.2).

    >>> import ptree
    >>> cut(ptree.build(ptree.dataset([[1], [2]], [1, 4], regression=True), ptree.REGRESSION))
    Leaf(label=2.5, counts=(2.0,), impurity=2.25)
    """
    if isinstance(node, Leaf):
        return node
    if node.schema.criterion:
        return Leaf(cast(L, node.value), node.counts, node.schema, impurity=node.impurity)
    return leaf(node.counts, node.schema)
