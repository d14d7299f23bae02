"""Every tree that cost-complexity pruning can give (rule 13.3).

Cutting the weakest link again and again is quadratic. Instead one pass from the bottom up finds the alpha at which each
split falls, and the path is those alphas in order.
"""

from collections.abc import Callable
from functools import partial
from heapq import heappop, heappush
from math import fsum, inf
from typing import Generic, TypeAlias

from attrs import field, frozen

from ptree.pruning.cost_complexity import Cost, as_leaves, link, prune_cost_complexity
from ptree.pruning.outline import Outline, outline
from ptree.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.schema import L, L_co

Fall: TypeAlias = tuple[float, float, int]
"""A split being cut: minus its link (so a heap gives the strongest first), the cost it saved, the leaves it added."""


@frozen
class AlphaStep(Generic[L_co]):
    """The pruned tree for every alpha from this one up to the next step's."""

    alpha: float
    cost: float
    leaves: int
    """Empty leaves are not counted (rule 13.1)."""
    _prune: Callable[[float], Tree[L_co]] = field(eq=False, repr=False, alias="prune")

    @property
    def tree(self) -> Tree[L_co]:
        """Made on demand, since all the trees of a path together would take quadratic memory."""
        return self._prune(self.alpha)


def cost_complexity_path(tree: Tree[L], cost: Cost = "error") -> tuple[AlphaStep[L], ...]:
    """The alphas at which the pruned tree changes, from 0 up to the one that leaves a single leaf (rule 13.3).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5], [6], [7], [8]], list("aaaabbba")))
    >>> path = cost_complexity_path(tree)
    >>> [(step.alpha, step.cost, step.leaves) for step in path]
    [(0.0, 0.0, 3), (0.125, 0.125, 2), (0.25, 0.375, 1)]
    >>> path[-1].tree
    Leaf(label='a', counts=(5.0, 3.0))
    """
    shape = outline(tree)
    costs, leaves = as_leaves(shape, cost)
    _, falls = weakest_links(shape, costs, leaves)

    # The whole tree, and then one fall after another. Those whose links are tied make one step.
    tips = [number for number, node in enumerate(shape.nodes) if not node.children]
    alpha, total, size = 0.0, fsum([costs[tip] for tip in tips]), sum([leaves[tip] for tip in tips])
    steps, prune = [], partial(prune_cost_complexity, tree, cost=cost)
    for minus_link, saving, extra_leaves in sorted(falls, reverse=True):
        if -minus_link - TOLERANCE > alpha:
            steps.append(AlphaStep(alpha, total, size, prune))
            alpha = -minus_link
        total, size = total + saving, size - extra_leaves
    return (*steps, AlphaStep(alpha, costs[0], leaves[0], prune))


def weakest_links(shape: Outline[L], costs: list[float], leaves: list[int]) -> tuple[list[float], list[Fall]]:
    """The alpha at which each node would become a leaf, and the falls of the splits that go before those above them."""
    alphas = [-inf] * len(shape.nodes)
    heaps: list[list[Fall]] = [[] for _ in shape.nodes]
    for node, children in shape.bottom_up:
        below = heaps[node] = _merged(heaps[children])
        saving, extra_leaves = costs[node] - fsum(costs[children]), sum(leaves[children]) - 1
        # The splits below with stronger links still stand when this one falls, so they fall with it.
        while below and -below[0][0] > link(saving, extra_leaves):
            _, its_saving, its_leaves = heappop(below)
            saving, extra_leaves = saving + its_saving, extra_leaves + its_leaves
        alphas[node] = link(saving, extra_leaves)
        heappush(below, (-alphas[node], saving, extra_leaves))
    return alphas, heaps[0]


def _merged(heaps: list[list[Fall]]) -> list[Fall]:
    """The smaller heaps are emptied into the largest, so that no fall moves more than log n times."""
    largest = max(heaps, key=len)
    for heap in heaps:
        while heap and heap is not largest:
            heappush(largest, heap.pop())
    return largest
