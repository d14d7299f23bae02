"""`build` gives the definition's tree faster, by handing the engine every step that the engine knows."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from attrs import evolve

from ptree.arrays import Floats
from ptree.data.dataset import Dataset, require_dataset
from ptree.data.infer import Weights, checked_weights
from ptree.engine import growing as engine
from ptree.engine.forest import too_many_nodes
from ptree.engine.growing import Progress as Progress
from ptree.errors import PtreeError
from ptree.growing.by_depth import grow_by_depth
from ptree.growing.definition import grow
from ptree.growing.learners import Dialect
from ptree.growing.textbook import Algorithm, known_options, learner, or_default
from ptree.limits import most_nodes
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import L


def build(data: Dataset[L], options: Algorithm | None = None, *, progress: Progress = None) -> Tree[L]:
    """Grow a tree, unpruned. `options` is a preset such as `ID3`, your own `Options` or `Learner`, or a peer's dialect.

    By default it is `ID3`, or `REGRESSION` if the target is a number. `progress` may be called now and then with the
    share of the work that is done.

    >>> import ptree
    >>> build(ptree.dataset([[1], [2], [4]], ["a", "a", "b"]), ptree.CART).test
    ThresholdTest(feature='x0', threshold=3.0, missing=None)
    """
    require_dataset(data)
    options = or_default(options, data)
    steps = learner(options)
    if (known := known_options(options)) and engine.knows(known, data.schema):
        prepared = steps.prepare(data)
        return engine.build(prepared, prepared.weights[None], known, progress)[0]
    if isinstance(options, Dialect) and (tree := options.shortcut(data)):
        return tree
    return _within_limit(grow_by_depth(data, steps) or grow(data, options))


def build_many(
    data: Dataset[L],
    weightings: Iterable[Weights] | Floats,
    options: Algorithm | None = None,
    *,
    progress: Progress = None,
) -> list[Tree[L]]:
    """One tree for each list of weights, which replaces the data's own weights. Small trees grow faster together.

    Each tree is the one that `build` gives with those weights, but all the trees have the classes and values of `data`.

    >>> import ptree
    >>> data = ptree.dataset([[1], [2], [4]], ["a", "b", "b"])
    >>> [tree.threshold for tree in build_many(data, [[1, 1, 1], [2, 0, 1]])]
    [1.5, 2.5]
    """
    require_dataset(data)
    if not isinstance(weightings, Iterable):
        raise PtreeError(f"weightings must have a list of weights for each tree, not be {weightings!r}")
    options = or_default(options, data)
    steps, known, columns = learner(options), known_options(options), data.table
    tables = []
    for position, given in enumerate(weightings):
        try:
            weights = checked_weights(given, columns)
            if (revived := (weights > 0) & (data.weights == 0)).any():
                raise data.places.error("weights", int(revived.argmax()), "it has weight 0 in the data, so is absent")
        except PtreeError as error:
            raise PtreeError(f"weighting {position}: {error}") from None
        tables.append(evolve(data, weights=weights))
    # The engine's trees share their cells, which under `impute` depend on the weights.
    if not tables or not known or not engine.knows(known, data.schema) or known.missing_policy == "impute":
        return [build(each, options) for each in tables]
    prepared = [steps.prepare(each) for each in tables]
    return engine.build(prepared[0], np.array([each.weights for each in prepared]), known, progress)


def _within_limit(tree: Tree[L]) -> Tree[L]:
    """Refuse a tree that the engine would have refused as too large."""
    branches, splits = Counter[str](), [tree]
    for node in splits:
        if not isinstance(node, Leaf):
            branches[node.feature] += len(node.children)
            splits += [child for child in node.children if not isinstance(child, Leaf)]
    if branches.total() >= (limit := most_nodes(len(tree.schema.classes))):
        raise too_many_nodes(limit, branches)
    return tree
