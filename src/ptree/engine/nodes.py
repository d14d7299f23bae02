"""From the engine's arrays to the definition's `Node` objects, and back."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ptree.data.dataset import Dataset
from ptree.engine.columns import Columns
from ptree.engine.level import Children, Level
from ptree.engine.segments import offsets, owners
from ptree.engine.sorting import by_key
from ptree.spec.medians import Medians
from ptree.spec.numeric import Moments
from ptree.spec.partition import Node, Trail
from ptree.tree.schema import L, L_co


class EngineNode(Node[L_co]):
    """A node whose figures the engine has filled in. Few steps need its `terms` and `columns`, so those wait."""

    __slots__ = ()

    def __getattr__(self, name: str) -> object:
        if name in ("terms", "columns"):
            self.__attrs_post_init__()
        return object.__getattribute__(self, name)


def nodes_of(data: Dataset[L], children: Children, trails: Sequence[Trail], depth: int) -> list[Node[L] | None]:
    """What `spec.partition` would give for each of these children: a node, or `None` if it has no rows."""
    entries, moments = by_key(children.node, len(children)), children.moments
    rows, weights = children.rows.take(entries), children.weights.take(entries)
    targets = (data.numbers if moments else data.targets).take(rows)
    counts, weight, size = children.counts.T.copy(), children.weight.tolist(), children.size.tolist()
    moments = moments and moments.take(np.arange(len(children)), entries)
    medians = children.medians and children.medians.take(np.arange(len(children)), entries)

    nodes: list[Node[L] | None] = [None] * len(children)
    fill = object.__setattr__
    for i, (start, stop) in enumerate(pairwise(offsets(children.entries).tolist())):
        if start == stop:
            continue
        nodes[i] = node = object.__new__(EngineNode)
        fill(node, "data", data)
        fill(node, "rows", rows[start:stop])
        fill(node, "weights", weights[start:stop])
        fill(node, "depth", depth)
        fill(node, "trail", trails[i])
        fill(node, "targets", targets[start:stop])
        fill(node, "counts", counts[i])
        fill(node, "weight", weight[i])
        fill(node, "size", size[i])
        fill(node, "moments", moments and _moments_of_one(moments, i, start, stop))
        fill(node, "medians", medians and _medians_of_one(medians, i, start, stop))
    return nodes


def _moments_of_one(moments: Moments, i: int, start: int, stop: int) -> Moments:
    by_node = [each[i : i + 1] for each in moments[:-2]]
    return Moments._make([*by_node, moments.residuals[start:stop], moments.terms[start:stop]])


def _medians_of_one(medians: Medians, i: int, start: int, stop: int) -> Medians:
    by_node = [each[i : i + 1] for each in medians[:5]]
    return Medians._make([*by_node, medians.ranks[start:stop], medians.shares[start:stop], medians.distances])


def level_of(columns: Columns, nodes: Sequence[Node[object]]) -> Level:
    """Some nodes of one table as a level, in the same order. They may come from different depths."""
    rows, weights = np.concatenate([node.rows for node in nodes]), np.concatenate([node.weights for node in nodes])
    owner, full = owners(np.array([len(node.rows) for node in nodes])), columns.data.weights.take(rows)
    children = Children(columns, owner, len(nodes), rows, weights, None if (full == weights).all() else full)
    return Level(children, np.arange(len(nodes)), np.arange(len(rows)), None, 0)
