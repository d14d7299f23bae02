"""Dividing the rows of a node among the branches of its test (rule 6)."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Generic, NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.errors import PtreeError
from ptree.limits import MAX_CELLS, MAX_NODES, MAX_ROWS
from ptree.splits.fast.exact import sums_by
from ptree.splits.fast.order import Lineage
from ptree.splits.fast.segments import offsets, owners, ranges
from ptree.splits.fast.sorting import by_key
from ptree.splits.level import Level, Node
from ptree.splits.routing import Routes, routes
from ptree.tree.questions import NO_BRANCH, Test
from ptree.tree.schema import L, L_co

SMALLER_TREE = "set min_branch_weight or max_depth, or leave out columns that are ids or mostly gaps"


class Choice(NamedTuple, Generic[L_co]):
    """A test, and the node that it is to split."""

    test: Test
    level: Level[L_co]
    position: int


def partition(choices: Sequence[Choice[L]]) -> Iterator[list[Node[L]]]:
    """The children of some nodes of one level: for each node, one for each branch, empty ones included."""
    level, ways = choices[0].level, routes_of(choices)
    first_child = offsets(ways.width)
    _check_nodes(level, int(first_child[-1]))
    source, child, weights = enter_branches(level, ways)
    divided = not _are_whole(level, source, weights)

    # All first children come first, then all second ones: the layout in which they inherit their parent's order.
    parent, widest = owners(ways.width), int(ways.width.max())
    branch = np.arange(len(parent)) - first_child[parent]
    layout, entries = by_key(branch[None], widest)[0], by_key(branch.take(child)[None], widest)[0]
    source, sizes = source.take(entries), np.bincount(child, minlength=len(parent))[layout]
    lineage = Lineage(level.order, source, offsets(sizes)[offsets(np.bincount(branch))], divided)
    below = Level(
        level.data,
        level.columns,
        level.rows.take(source),
        weights.take(entries),
        sizes,
        level.depth + 1,
        level.nodes_above + len(level),
        lineage,
        level.whole and not divided,
        level.counts.take(parent[layout], axis=1),
    )

    place = np.empty_like(layout)
    place[layout] = np.arange(len(layout))
    asked = np.array([choice.position for choice in choices])
    children = below.nodes(place[ranges(first_child[asked], ways.width[asked])])
    return (list(islice(children, width)) for width in ways.width[asked].tolist())


def routes_of(choices: Sequence[Choice[L]]) -> Routes:
    """The tests of some nodes of one level. Its other nodes have none."""
    level = choices[0].level
    tests: list[Test | None] = [None] * len(level)
    for test, _, position in choices:
        tests[position] = test
    return routes(tests, level.data.schema)


def enter_branches(level: Level[L], ways: Routes) -> tuple[Indices, Indices, Floats]:
    """Send each node's entries through its test; see `divide`. Nodes without a test send nothing."""
    entries, node, _, branch = level_branches(level, ways)
    most = MAX_CELLS // max(1, len(level.data.features))
    source, child, weights = divide(ways.width, node, branch, level.weights[entries], most, level.data.least_share)
    return source if isinstance(entries, slice) else entries[source], child, weights


def level_branches(level: Level[L], ways: Routes) -> tuple[Indices | slice, Indices, Floats, Indices]:
    """The entries of the nodes that have a test, and for each its node, its tested cell and its branch."""
    entries = slice(None) if ways.width.all() else ways.width.repeat(level.sizes).nonzero()[0]
    node = level.node[entries]
    cells = level.data.cells.take((ways.feature * len(level.data)).take(node) + level.rows[entries])
    return entries, node, cells, ways.branches(node, cells)


def divide(
    widths: Indices,
    node: Indices,
    branch: Indices,
    weights: Floats,
    most: int = MAX_ROWS,
    least_share: float = 0,
) -> tuple[Indices, Indices, Floats]:
    """The entries of the children: the entry that each came from, its child, and its weight.

    Node `i` has `widths[i]` children, numbered on from those of the nodes before it. An entry with a branch enters it
    whole (rule 6.1). Any other enters every branch, with that child's share of the known weight (rule 6.2).

    >>> divide(np.array([2]), np.array([0, 0, 0]), np.array([0, 1, NO_BRANCH]), np.array([3.0, 1.0, 1.0]))
    (array([0, 1, 2, 2]), array([0, 1, 0, 1]), array([3.  , 1.  , 0.75, 0.25]))
    """
    child = offsets(widths).take(node) + branch
    (gaps,) = (branch == NO_BRANCH).nonzero()
    if not len(gaps):
        return np.arange(len(node)), child, weights
    (known,) = (branch != NO_BRANCH).nonzero()
    shares = branch_shares(widths, sums_by(child[known], weights[known], int(widths.sum())))

    (takers,) = (shares > least_share).nonzero()
    taker_count = np.bincount(owners(widths)[takers], minlength=len(widths))
    copies = taker_count[node[gaps]]
    if len(known) + copies.sum() > min(most, MAX_ROWS):
        raise PtreeError(f"dividing the rows with gaps makes over {min(most, MAX_ROWS):,} fragments; {SMALLER_TREE}")
    each = np.ones(len(node), np.intp)
    each[gaps] = copies
    source, places = owners(each), ranges(offsets(each)[gaps], copies)
    child, weights = child.take(source), weights.take(source)
    child[places] = takers[ranges(offsets(taker_count)[node[gaps]], copies)]
    weights[places] *= shares[child[places]]
    left = slice(None) if weights.all() else weights > 0  # a fragment can underflow
    return source[left], child[left], weights[left]


def branch_shares(widths: Indices, weights: Floats) -> Floats:
    """Each child's share of the weight of its family; equal shares in a family that has none (rule 12.2).

    >>> branch_shares(np.array([2, 2]), np.array([1.0, 3.0, 0.0, 0.0]))
    array([0.25, 0.75, 0.5 , 0.5 ])
    """
    parent = owners(widths)
    total = np.bincount(parent, weights, len(widths))[parent]
    shares: Floats = np.divide(weights, total, out=1 / widths[parent], where=total > 0)
    return shares


def _are_whole(level: Level[L], source: Indices, weights: Floats) -> bool:
    return bool((source[1:] > source[:-1]).all() and (weights == level.weights.take(source)).all())


def _check_nodes(level: Level[L], children: int) -> None:
    most = min(MAX_NODES, MAX_CELLS // 8 // len(level.data.classes))
    if level.nodes_above + len(level) + children > most:
        raise PtreeError(f"the tree is growing past the limit of {most:,} nodes; {SMALLER_TREE}")
