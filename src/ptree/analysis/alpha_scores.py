"""What a tree gets right when pruned with each of many alphas, without pruning it once for each.

As alpha grows, the leaf that answers a row, or a fragment of it, moves up the tree a few times. So the rows go down
once, and only those moves are followed.
"""

import numpy as np

from ptree.analysis.destinations import arrivals_by_block
from ptree.arrays import Floats, Indices
from ptree.data.align import align
from ptree.data.labelled import Dataset
from ptree.prediction.flat import Arrivals, flat
from ptree.pruning.alpha_path import weakest_links
from ptree.pruning.cost_complexity import Cost, as_leaves
from ptree.pruning.outline import Outline, outline
from ptree.splits.fast.segments import begins
from ptree.ties import TOLERANCE, first_heaviest_in_rows
from ptree.tree.nodes import Tree


def correct_by_alpha(tree: Tree[object], data: Dataset[object], alphas: Floats, cost: Cost) -> Floats:
    """`evaluate(prune_cost_complexity(tree, alpha, cost), data).correct` for each of some rising alphas."""
    shape, held = outline(tree), align(data, tree.schema)
    falls_at, _ = weakest_links(shape, *as_leaves(shape, cost))
    since = alphas.searchsorted(np.array(falls_at) - TOLERANCE)  # the first alpha that makes a leaf of each node
    heir = _heirs(shape, since.tolist())
    probabilities = np.array([node.probabilities for node in shape.nodes])

    changes = np.zeros(len(alphas) + 1)
    for arrivals in arrivals_by_block(flat(tree), held.cells, room=32 * len(tree.schema.classes)):
        row, start, label = _answers(arrivals, since, heir, probabilities)
        right = held.weights[row] * (label == held.targets[row])
        right_before = np.where(begins(row), 0, np.roll(right, 1))
        changes += np.bincount(start, right - right_before, len(changes))
    return changes[:-1].cumsum()


def _heirs(shape: Outline[object], since: list[int]) -> Indices:
    """The ancestor of each node that is the first to become a leaf, or the highest of those tied; -1 for the root."""
    heir = [-1] * len(since)
    for node, children in reversed(shape.bottom_up):
        first = heir[node] if node and since[heir[node]] <= since[node] else node
        heir[children] = [first] * (children.stop - children.start)
    return np.array(heir)


def _answers(at: Arrivals, since: Indices, heir: Indices, probabilities: Floats) -> tuple[Indices, Indices, Indices]:
    """Rows in order, each with the alphas at which its probabilities change and its label from then on (rule 9.3)."""
    row, node, share = at
    moves = [(row, since[node], share[:, None] * probabilities[node])]
    while len(below_root := node.nonzero()[0]):
        row, old, share = row[below_root], node[below_root], share[below_root]
        node = heir[old]
        moves.append((row, since[node], share[:, None] * (probabilities[node] - probabilities[old])))
    rows, starts, steps = zip(*moves, strict=True)
    row, start, step = np.concatenate(rows), np.concatenate(starts), np.concatenate(steps)

    order = np.lexsort((start, row))
    (firsts,) = (begins(row[order]) | begins(start[order])).nonzero()
    row, start, step = row[order[firsts]], start[order[firsts]], np.add.reduceat(step[order], firsts)

    # A running sum for each row. Taking off the total of the row before keeps it small, and so precise.
    (opens,) = begins(row).nonzero()
    restarted = step.copy()
    restarted[opens[1:]] -= np.add.reduceat(step, opens)[:-1]
    running = restarted.cumsum(axis=0)
    drift = (running[opens] - step[opens]).repeat(np.diff(opens, append=len(row)), axis=0)
    return row, start, first_heaviest_in_rows(running - drift)
