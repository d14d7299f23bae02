"""A new pruner, as a fold: Niblett and Bratko's minimum-error pruning."""

from math import fsum
from typing import TypeVar

from attrs import evolve

import ptree
from ptree import Leaf, Tree

L = TypeVar("L")


def prune_minimum_error(tree: Tree[L]) -> Tree[L]:
    """From the bottom up, make a leaf wherever Laplace's rule expects no more errors of it than of the subtree."""

    def combine(node: Tree[L], below: tuple[tuple[Tree[L], float], ...]) -> tuple[Tree[L], float]:
        """The pruned node, and the errors expected of it."""
        as_leaf = node.weight * (1 - (max(node.counts) + 1) / (node.weight + len(node.counts)))
        if isinstance(node, Leaf):
            return node, as_leaf
        as_split = fsum(errors for _, errors in below)
        if as_leaf <= as_split * (1 + 1e-12):  # rounding must not decide a tie
            return ptree.leaf(node.counts, node.schema), as_leaf
        return evolve(node, children=tuple(child for child, _ in below)), as_split

    return ptree.fold(tree, combine)[0]


if __name__ == "__main__":
    noisy = ptree.dataset([[x] for x in range(24)], list("aaaaabaaaaaabbbbbbabbbbb"))
    tree = ptree.build(noisy, ptree.Options(min_branch_weight=2))
    print(f"{ptree.size(tree)} nodes, pruned to:")
    print(ptree.to_text(prune_minimum_error(tree)))
