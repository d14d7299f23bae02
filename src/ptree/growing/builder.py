"""The one builder. `grow` is the textbook's TreeGenerate: stop, choose, partition, recurse."""

from functools import partial

from ptree.data.labelled import Dataset, require_dataset
from ptree.growing.dialect import Dialect
from ptree.growing.options import ID3, Options
from ptree.growing.textbook import dialect_of
from ptree.recursion import Fork, Recursion, ask, run
from ptree.splits.level import Node, root
from ptree.splits.partition import partition
from ptree.tree.nodes import Tree, leaf, split
from ptree.tree.schema import L


def grow(node: Node[L], dialect: Dialect) -> Recursion[Tree[L]]:
    """The tree for one node: some `rows`, and the `weights` that are left of them.

    Read `yield from ask(f, x)` as `f(x)`, and `Fork(calls, join)` as `join(calls)`. Written so, depth is no limit, and
    the nodes of one depth share their array work.
    """
    # Stop: a branch without rows answers as its parent would; a node of one class, or at a limit, for itself.
    if not node.size:
        return leaf(node.counts, node.schema, node.parent)
    if dialect.stop(node):
        return leaf(node.counts, node.schema)

    # Choose the best test, if any tells the rows apart.
    choice = yield from ask(dialect.choose, node)
    if choice is None:
        return leaf(node.counts, node.schema)

    # Partition the rows among its branches. A row with a gap enters each with a share of its weight.
    parts = yield from ask(partition, choice)

    # Recurse, and hang the subtrees under the test.
    subtrees = [grow(part, dialect) for part in parts]
    return Fork(subtrees, partial(split, choice.test, node.counts, node.schema), node.entries)


def build(data: Dataset[L], options: Options | Dialect = ID3) -> Tree[L]:
    """Grow a tree, unpruned. `options` is `ID3`, `C45`, `CART`, your own `Options`, or a peer's dialect.

    >>> import ptree
    >>> build(ptree.dataset([[1], [2], [4]], ["a", "a", "b"]), ptree.CART).test
    ThresholdTest(feature='x0', threshold=3.0, missing=None)
    """
    require_dataset(data)
    dialect = dialect_of(options)
    # mypy joins the three kinds of node into their private base class.
    return run(grow(root(dialect.prepare(data)), dialect))  # type: ignore[return-value, arg-type]
