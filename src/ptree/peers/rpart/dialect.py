"""How rpart differs from the textbook's CART.

- `table`: priors and losses change the weights of the classes.
- `splits`: a threshold is tested with `<`, and a factor is split into two subsets.
- `surrogates`, `missing`: a row with a missing value is never divided, but follows a surrogate.
- `complexity`: `cp` prunes the tree while it grows.
"""

from collections.abc import Iterator
from functools import cache, partial
from math import isclose, log
from typing import Literal

import numpy as np
from attrs import field, frozen

from ptree.arrays import Floats
from ptree.data.align import align
from ptree.data.dataset import Dataset
from ptree.data.values import as_value
from ptree.errors import PtreeError
from ptree.growing.learners import Dialect, Learner
from ptree.peers.inputs import is_whole, is_within, must_be, one_of
from ptree.peers.rpart import missing, splits, table
from ptree.peers.rpart.complexity import MAX_DEPTH, Pruner, require_shallow, risk
from ptree.pruning.recounting import node_counts
from ptree.spec.candidates import Candidates
from ptree.spec.gain import Impurity, entropy, gini
from ptree.spec.leaves import ONE_CLASS, ONE_VALUE, TOO_DEEP, Stop, leaf_for
from ptree.spec.missing import with_tests
from ptree.spec.partition import Node
from ptree.tree.nodes import Tree
from ptree.tree.schema import CostMatrix, Feature, L

FEW_ROWS = Stop("minsplit", "it has fewer rows than minsplit")


def _is_factor(given: object) -> bool:
    match given:
        case str(), tuple(levels):
            return bool(levels) and None not in map(as_value, levels)
    return isinstance(given, str)


def _are_amounts(values: object) -> bool:
    return isinstance(values, tuple) and all(is_within(each, 0) for each in values) and any(values)


def _is_prior(shares: tuple[float, ...] | None) -> bool:
    return shares is None or (_are_amounts(shares) and isclose(sum(shares), 1))


def _is_loss(rows: CostMatrix | None) -> bool:
    if rows is None:
        return True
    is_square = isinstance(rows, tuple) and all(_are_amounts(row) and len(row) == len(rows) for row in rows)
    return is_square and bool(rows) and not np.diagonal(rows).any()


_COUNT = must_be("a whole number, 0 or more", lambda value: is_whole(value, 0))
_DEPTH = must_be(f"a whole number from 1 to {MAX_DEPTH}", lambda value: is_whole(value, 1, MAX_DEPTH))
_FACTORS = must_be("names of features, alone or with their levels", lambda given: all(map(_is_factor, given)))
_PRIOR = must_be("a share for each class, as in [0.3, 0.7], with a sum of 1", _is_prior)
_LOSS = must_be("a row for each actual class, as in [[0, 1], [5, 0]], with 0 on the diagonal", _is_loss)


@frozen(kw_only=True)
class Rpart(Dialect):
    """Make one with `options`. The fields mean what the arguments of `rpart`, `rpart.control` and `parms` do."""

    split: Literal["gini", "information"] = field(default="gini", validator=one_of("gini", "information"))
    minsplit: int = field(default=20, validator=_COUNT)
    minbucket: int = field(default=7, validator=_COUNT)
    cp: float = field(default=0.01, validator=must_be("a finite number", is_within))
    maxdepth: int = field(default=MAX_DEPTH, validator=_DEPTH)
    ordered: table.Ordered = field(default=(), validator=_FACTORS)
    maxsurrogate: int = field(default=5, validator=_COUNT)
    method: Literal["class", "anova"] | None = field(default=None, validator=one_of(None, "class", "anova"))
    prior: tuple[float, ...] | None = field(default=None, validator=_PRIOR)
    loss: CostMatrix | None = field(default=None, validator=_LOSS)

    @property
    def learner(self) -> Learner:
        return Learner(
            stop=self.stop,
            candidates=self.candidates,
            score=partial(splits.score, self.impurity),
            choose=splits.choose,
            partition=partial(missing.partition, self.maxsurrogate),
            leaf=leaf_for,
            prepare=self.prepare,
        )

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        if self.method and (self.method == "anova") != data.schema.regression:
            needs = "classes" if data.schema.regression else "a numeric target; use regression=True"
            raise PtreeError(f"method {self.method!r} needs {needs}")
        if data.schema.regression and not self.minbucket:
            raise PtreeError("minbucket=0 is not supported for numbers, where it makes rpart lose splits; use 1")
        if not data.weights.all():
            problem = "rpart counts rows of weight 0 in some rules, which is not supported; leave them out, in R too"
            raise data.places.error("weights", int(data.weights.argmin()), problem)
        return table.prepare(data, self.prior, self.loss, self.ordered)

    def shortcut(self, data: Dataset[L]) -> None:
        table.require_orders(data, self.ordered)  # only `build` needs the orders; an audit has them in its tree

    def stop(self, node: Node[object]) -> Stop | None:
        if node.targets.min() == node.targets.max():
            return ONE_VALUE if node.moments else ONE_CLASS
        return TOO_DEEP if node.depth == self.maxdepth else FEW_ROWS if node.size < self.minsplit else None

    def candidates(self, node: Node[object], feature: Feature) -> Iterator[Candidates]:
        completed = cache(partial(missing.completed, self.maxsurrogate, node))
        for batch in splits.candidates(node, feature):
            yield with_tests(batch.take(batch.rows.min(axis=1) >= self.minbucket), completed)

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        node_counts(tree)  # refuses a tree without counts
        require_shallow(tree)
        root = Node(self.prepare(table.with_tree(align(data, tree.schema), tree)))
        return Pruner(self.learner, self.cp * risk(root)).prune(tree, root, cap=risk(root)).tree

    def improvement(self, node: Node[object], batch: Candidates) -> Floats:
        """What rpart prints as `improve`: weight times gain (in natural logarithms), or a share of the variance."""
        unit = 1 if self.split == "gini" else log(2)
        return batch.score if node.moments else batch.score * splits.altered_weight(node) * unit

    @property
    def impurity(self) -> Impurity:
        return gini if self.split == "gini" else entropy
