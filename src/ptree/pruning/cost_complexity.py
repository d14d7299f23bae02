"""Breiman's cost-complexity pruning, and every tree that it can give (rule 13)."""

from collections.abc import Callable, Sequence
from functools import partial
from heapq import heappop, heappush
from math import fsum
from numbers import Real
from typing import Generic, Literal, NamedTuple, TypeAlias

import numpy as np
from attrs import field, frozen

from ptree.errors import PtreeError
from ptree.pruning.cutting import Verdict, Verdicts, bottom_up, splits, with_cuts
from ptree.pruning.recounting import node_counts
from ptree.spec.costs import errors
from ptree.spec.gain import ImpurityFunction, impurity_of, proportions
from ptree.spec.leaves import cut
from ptree.spec.ties import TOLERANCE
from ptree.spec.weights import total
from ptree.tree.nodes import Tree
from ptree.tree.schema import L, L_co
from ptree.tree.traverse import by_depth

Cost: TypeAlias = Literal["error", "gini", "entropy"] | ImpurityFunction
"""What a leaf costs for each unit of its weight: its error, as in Breiman's book, or an impurity of its classes.
The error of a regression tree is its own impurity. The error of a tree with costs is the mean cost of its mistakes."""

Subtree: TypeAlias = tuple[float, int]
"""The cost of a subtree, and its number of leaves. Empty leaves are not counted (rule 13.1)."""


def prune_cost_complexity(tree: Tree[L], alpha: float, cost: Cost = "error") -> Tree[L]:
    """The smallest subtree that minimises cost + alpha x leaves (rule 13.2).

    The cost is a share of the training weight, so `alpha=0.01` asks each further leaf to get 1% more of it right.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [4], [5], [6], [7]], list("aaabbba")))
    >>> [ptree.size(prune_cost_complexity(tree, alpha)) for alpha in (0.1, 0.2, 0.3)]
    [5, 3, 1]
    """
    return with_cuts(tree, link_verdicts(tree, alpha, cost))


def link_verdicts(tree: Tree[L], alpha: float, cost: Cost) -> Verdicts[Subtree]:
    """From the bottom up, a split is cut if its link is at most alpha."""
    if not isinstance(alpha, Real) or isinstance(alpha, bool) or not alpha >= 0:
        raise PtreeError(f"alpha must be a number, 0 or more, not {alpha!r}")
    if isinstance(alpha, np.floating):
        alpha = float(alpha)  # or a float32 would round each link that it is compared with
    as_leaves, tolerance = zip(costs_as_leaves(tree, cost), have_rows(tree), strict=True), alpha_tolerance(tree, cost)

    def judge(as_leaf: Subtree, children: Sequence[Subtree]) -> Verdict[Subtree]:
        costs, leaves = zip(*children, strict=True)
        as_split, count = fsum(costs), sum(leaves)
        return link(as_leaf[0] - as_split, count - 1) - tolerance <= alpha, as_leaf, (as_split, count)

    return bottom_up(tree, as_leaves, judge)


def link(saving: float, extra_leaves: int) -> float:
    """The cost that a subtree saves for each leaf that it adds (rule 13.2)."""
    return saving / extra_leaves if extra_leaves > 0 else 0.0


def have_rows(tree: Tree[L]) -> list[bool]:
    """Whether each node would count as a leaf, in the order of `by_depth`."""
    filled: list[bool] = (total(node_counts(tree)) > 0).tolist()
    return filled


def costs_as_leaves(tree: Tree[L], cost: Cost) -> list[float]:
    """R: what each node would cost as a leaf, in the order of `by_depth` (rules 13.1, 15.6 and 17.3)."""
    counts = node_counts(tree)
    check_cost(cost, tree.schema.regression)
    if tree.schema.regression:
        rates = np.array([node.impurity for node in by_depth(tree)], np.float64)
        if tree.children and rates[0] < np.finfo(float).tiny / TOLERANCE and len({*map(cut, tree.children)}) > 1:
            raise PtreeError("the target is so small that its impurity underflows; scale it up")
    elif cost == "error":
        _, rates = errors(proportions(counts), tree.schema.costs)
    else:
        rates = impurity_of(cost)(proportions(counts))
    costs: list[float] = (rates * (total(counts) / total(counts[0]))).tolist()
    return costs


def alpha_tolerance(tree: Tree[L], cost: Cost) -> float:
    """How near two alphas must be to tie. It scales with the costs (rules 8.1, 15.3 and 17.3)."""
    matrix = tree.schema.costs if cost == "error" else None
    return TOLERANCE * (max(map(max, matrix)) if matrix else 1 if tree.impurity is None else tree.impurity)


def check_cost(cost: Cost, regression: bool) -> None:
    """Refuse what is not a `Cost`."""
    if not callable(cost) and not (isinstance(cost, str) and cost in ("error", "gini", "entropy")):
        raise PtreeError(f"cost must be 'error', 'gini', 'entropy' or an impurity function, not {cost!r}")
    if regression and cost != "error":
        raise PtreeError(f"cost {cost!r} needs classes; a regression tree's cost is 'error', its own impurity")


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


class Link(NamedTuple):
    """A split, at the moment when it is the weakest link."""

    minus_alpha: float
    """The alpha that cuts the split, negated so that a heap gives the strongest link first."""
    saving: float
    extra_leaves: int
    position: int
    """In the order of `by_depth`."""


Heap: TypeAlias = list[tuple[float, float, int, int]]
"""Links, as plain tuples, which are far quicker to make."""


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
    costs, tolerance = costs_as_leaves(tree, cost), alpha_tolerance(tree, cost)
    is_split = splits(tree)
    tips = [costs[node] for node, filled in enumerate(have_rows(tree)) if filled and node not in is_split]

    # Start from the whole tree, and make one cut after another. Cuts whose links are tied make one step.
    alpha, whole, leaves = 0.0, fsum(tips), len(tips)
    steps, prune = [], partial(prune_cost_complexity, tree, cost=cost)
    for weakest in weakest_links(tree, costs):
        if -weakest.minus_alpha - tolerance > alpha:
            steps.append(AlphaStep(alpha, whole, leaves, prune))
            alpha = -weakest.minus_alpha
        whole, leaves = whole + weakest.saving, leaves - weakest.extra_leaves
    return (*steps, AlphaStep(alpha, costs[0], int(tree.weight > 0), prune))


def weakest_links(tree: Tree[L], costs: list[float]) -> list[Link]:
    """The splits that a rising alpha cuts, in order. Every other split disappears when a split above it is cut.

    Searching for the weakest link after every cut would take quadratic time, so one pass up the tree finds all.
    """
    filled = have_rows(tree)
    heaps: list[Heap] = [[] for _ in costs]
    for node, children in reversed(splits(tree).items()):
        heap = heaps[node] = _merged(heaps[children])
        saving, extra_leaves = costs[node] - fsum(costs[children]), sum(filled[children]) - 1
        # A split below with a stronger link is still there when this split is cut, so its saving is lost too.
        while heap and -heap[0][0] > link(saving, extra_leaves):
            _, its_saving, its_leaves, _ = heappop(heap)
            saving, extra_leaves = saving + its_saving, extra_leaves + its_leaves
        heappush(heap, (-link(saving, extra_leaves), saving, extra_leaves, node))
    return list(map(Link._make, sorted(heaps[0], reverse=True)))


def _merged(heaps: list[Heap]) -> Heap:
    """The smaller heaps are emptied into the largest, so that no link moves more than log n times."""
    largest = max(heaps, key=len)
    for heap in heaps:
        while heap and heap is not largest:
            heappush(largest, heap.pop())
    return largest
